"""Reading requests: a JSON object of bounded size with known fields, and the viewport in it."""

import json
from collections.abc import Collection
from http import HTTPStatus
from typing import Any, NamedTuple, Self

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.codes import MAX_SPARSE_SIDE, Shape
from minesweeper_np.core.errors import MinesweeperError

MAX_REQUEST_BYTES = 4096

Fields = dict[str, Any]

MAX_WINDOW_SIDE = 128
MAX_WHOLE_CELLS = 4096  # a board this small scrolls in the browser, which is smoother than panning


def as_fields(
    value: object, name: str, required: Collection[str], optional: Collection[str] = ()
) -> Fields:
    """A JSON object with all of `required`, and nothing that is not also `optional`."""
    if not isinstance(value, dict):
        raise MinesweeperError(f"{name} must be a JSON object, got {quote(value)}")
    for key in value:
        if key not in required and key not in optional:
            known = ", ".join([*required, *optional])
            raise MinesweeperError(f"{name} has no field {quote(key)}; its fields are {known}")
    for key in required:
        if key not in value:
            raise MinesweeperError(f"{name} lacks the field {key!r}")
    return value


async def _read_body(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                reason = f"a request may have up to {MAX_REQUEST_BYTES:,} bytes"
                raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
    except ClientDisconnect:
        raise MinesweeperError("the request was cut short") from None
    return body


async def read_fields(
    request: Request, required: Collection[str] = (), optional: Collection[str] = ()
) -> Fields:
    """The request's fields. An empty body has none."""
    body = await _read_body(request)
    try:
        value = json.loads(body or b"{}")
    except (ValueError, RecursionError) as error:
        raise MinesweeperError(f"the request is not JSON: {error}") from None
    return as_fields(value, "the request", required, optional)


class Viewport(NamedTuple):
    """The rectangle of cells that travels to the page."""

    top: int = 0
    left: int = 0
    rows: int = 32
    cols: int = 32

    @classmethod
    def from_json(cls, value: object) -> Self:
        """The window that a request asks for; it may overhang the board."""
        fields = cls()._asdict() | as_fields(value, "window", (), cls._fields)
        return cls(
            as_int(fields["top"], "the window's top", 0, MAX_SPARSE_SIDE),
            as_int(fields["left"], "the window's left", 0, MAX_SPARSE_SIDE),
            as_int(fields["rows"], "the window's rows", 1, MAX_WINDOW_SIDE),
            as_int(fields["cols"], "the window's cols", 1, MAX_WINDOW_SIDE),
        )

    def on_board(self, shape: Shape) -> "Viewport":
        """The window that the page is sent for this one, which is all of a small board."""
        if shape[0] * shape[1] <= MAX_WHOLE_CELLS and max(shape) <= MAX_WINDOW_SIDE:
            return Viewport(0, 0, *shape)
        return self.moved_onto(shape)

    def moved_onto(self, shape: Shape) -> "Viewport":
        """This window moved and cut to lie on the board."""
        rows, cols = min(self.rows, shape[0]), min(self.cols, shape[1])
        return Viewport(min(self.top, shape[0] - rows), min(self.left, shape[1] - cols), rows, cols)

    def holds(self, cell: tuple[int, int]) -> bool:
        return 0 <= cell[0] - self.top < self.rows and 0 <= cell[1] - self.left < self.cols

    def inner(self, shape: Shape) -> tuple[slice, slice]:
        """The window without its outermost cells, on the sides where the board goes on."""
        rows, cols = (
            slice(side.start + (side.start > 0), side.stop - (side.stop < end))
            if side.stop - side.start > 2
            else side
            for side, end in zip(self.slices, shape, strict=True)
        )
        return rows, cols

    @property
    def centre(self) -> tuple[int, int]:
        return self.top + self.rows // 2, self.left + self.cols // 2

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.rows), slice(self.left, self.left + self.cols)
