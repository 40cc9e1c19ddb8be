"""Listening. The socket is opened first, so that a busy port is a plain error and port 0 works."""

import errno
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import MinesweeperError

_LOOPBACK_OF_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Connections wait on it until a server runs."""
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
