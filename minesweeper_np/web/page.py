"""The page's files. They are small, so they are read once and no request touches the disk."""

from pathlib import Path

from starlette.responses import Response
from starlette.routing import Route

# Not from `mimetypes`: Windows may call .js plain text, which browsers will not run as a module.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FOLDER = Path(__file__).with_name("static")


def _route(file: Path) -> Route:
    content = file.read_bytes()

    async def send(request: object) -> Response:
        return Response(content, media_type=_MEDIA_TYPES[file.suffix])

    name = file.relative_to(_FOLDER).as_posix()
    return Route("/" if name == "index.html" else f"/static/{name}", send)


def page_routes() -> list[Route]:
    """A route for each file."""
    return [_route(file) for file in _FOLDER.rglob("*") if file.suffix in _MEDIA_TYPES]
