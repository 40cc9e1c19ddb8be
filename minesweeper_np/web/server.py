"""Serving: the socket, the guard that keeps other websites away, and the page's files."""

import errno
import os
import re
import socket
from collections.abc import Collection
from http import HTTPStatus
from pathlib import Path

import uvicorn
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import MinesweeperError

_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[^:]+))(?::\d+)?")
_CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; "
    # The page evaluates nothing, but tools that drive a browser do so in order to wait on it.
    "script-src 'self' 'unsafe-eval'"
)
_RESPONSE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _CONTENT_POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

# Not from `mimetypes`: Windows may call .js plain text, which browsers will not run as a module.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FOLDER = Path(__file__).with_name("static")


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Opened first, it makes a busy port a plain error and port 0 work."""
    port = as_int(port, "port", 0, 65535)
    try:
        family, _, _, _, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise MinesweeperError(f"cannot find the host {quote(host)}") from None
    try:
        listener = socket.create_server(place, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise MinesweeperError(
                f"port {port} is in use; choose another with --port, or --port 0 for any free one"
            ) from None
        reason = os.strerror(error.errno) if error.errno else error
        raise MinesweeperError(f"cannot listen on {quote(host)}, port {port}: {reason}") from None
    # Connections inherit this. Without it each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The address for a browser on this machine."""
    host, port = listener.getsockname()[:2]
    host = _LOOPBACK_OF_WILDCARD.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def names_of(host: str) -> tuple[str, ...]:
    """The names by which a server listening on `host` may be asked for."""
    return (socket.gethostname(),) if host in _LOOPBACK_OF_WILDCARD else (host,)


def server_for(app: ASGIApp) -> uvicorn.Server:
    """A quiet server; `run(sockets=[listener])` serves until it is interrupted."""
    config = uvicorn.Config(
        app, log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    return uvicorn.Server(config)


class Guard:
    """Middleware that answers 403 unless the request is for this server, from its own page.

    A foreign `Host` is a site whose name was pointed at this machine; a foreign `Origin` is a
    script on another site. The port in `Host` is not checked, so that tunnels work.
    """

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = {name.lower() for name in (*_LOOPBACK_NAMES, *names)}

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        parts = _HOST.fullmatch(host)
        own_address = (scope.get("server") or ("",))[0]  # the one that this connection came in on
        if not parts or (parts["address"] or parts["name"]) not in {*self._names, own_address}:
            return f"the Host {quote(host)} is not this server"
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return f"the Origin {quote(origin)} is not this server's page"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (objection := self._objection(scope)):
            app = JSONResponse({"error": objection}, HTTPStatus.FORBIDDEN)
        await app(scope, receive, send_with_headers)


def _route(file: Path) -> Route:
    content = file.read_bytes()

    async def send(request: object) -> Response:
        return Response(content, media_type=_MEDIA_TYPES[file.suffix])

    name = file.relative_to(_FOLDER).as_posix()
    return Route("/" if name == "index.html" else f"/static/{name}", send)


def page_routes() -> list[Route]:
    """A route for each file. They are small, so they are read once and kept."""
    return [_route(file) for file in _FOLDER.rglob("*") if file.suffix in _MEDIA_TYPES]
