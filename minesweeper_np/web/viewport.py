"""The part of a board that travels to the page."""

from typing import NamedTuple, Self

from minesweeper_np.core.checks import as_int
from minesweeper_np.core.codes import MAX_SPARSE_SIDE, Shape
from minesweeper_np.web.fields import as_fields

MAX_WINDOW_SIDE = 128
MAX_WHOLE_CELLS = 4096  # a board this small scrolls in the browser, which is smoother than panning


class Window(NamedTuple):
    """A rectangle of cells."""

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

    def on_board(self, shape: Shape) -> "Window":
        """The window that the page is sent for this one, which is all of a small board."""
        if shape[0] * shape[1] <= MAX_WHOLE_CELLS and max(shape) <= MAX_WINDOW_SIDE:
            return Window(0, 0, *shape)
        return self.moved_onto(shape)

    def moved_onto(self, shape: Shape) -> "Window":
        """This window moved and cut to lie on the board."""
        rows, cols = min(self.rows, shape[0]), min(self.cols, shape[1])
        return Window(min(self.top, shape[0] - rows), min(self.left, shape[1] - cols), rows, cols)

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
