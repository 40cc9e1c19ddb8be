"""Keeps other websites away from the server.

A foreign `Host` is a site whose name was pointed at this machine; a foreign `Origin` is a script
on another site. The port in `Host` is not checked, so that tunnels work.
"""

import re
from collections.abc import Collection
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from minesweeper_np.core.checks import quote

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


class Guard:
    """Middleware that answers 403 unless the request is for this server, from its own page."""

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
