"""What a reader finds, and how it says that something is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, rows_and_cols
from minesweeper_np.core.checks import check_sparse_size, flat_mines, is_sparse, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError, MinesweeperError

# What the caller is after. It settles the grids that could be a layout or a position. "either"
# goes by the usual meaning of the marks, and takes a layout where that leaves a choice.
Wanted = Literal["layout", "position", "either"]


@dataclass(frozen=True, eq=False)
class Board:
    """The layout, the position or both that a source holds. Any field that it lacks is `None`."""

    layout: Any = None  # bool (rows, cols) or (count, rows, cols), or a coo_array
    view: Bytes | None = None  # uint8 (rows, cols)
    mines: int | None = None  # the total that goes with `view`
    click: tuple[int, int] | None = None  # the (row, col) that the source names
    flags_are_mines: bool = False  # the flags of `view` were written as mines, so they are true
    notes: tuple[str, ...] = ()  # the meanings that the numbers gave to unfamiliar marks
    cut_edges: tuple[str, ...] = ()  # of a view whose file says that it is a window

    @property
    def shape(self) -> Shape:
        """`(rows, cols)`."""
        cells: Any = self.view if self.layout is None else self.layout
        rows, cols = cells.shape[-2:]
        return rows, cols


def line_at(text: bytes, offset: int) -> int:
    """The number, from 1, of the line that holds `offset`."""
    return text.count(b"\n", 0, offset) + 1


def fault_at(text: bytes, offset: int, cause: str) -> FormatError:
    """The error for the line that holds `offset`."""
    return FormatError(f"line {line_at(text, offset)}: {cause}")


def shown(text: bytes) -> str:
    """A piece of a file as a message quotes it."""
    return quote(text[:200].decode(errors="replace"))


def size_words(shape: tuple[int, ...]) -> str:
    """A shape spelled out, since formats differ on which side comes first."""
    rows, cols = shape[-2:]
    return f"{rows} row{'s' * (rows != 1)} by {cols} column{'s' * (cols != 1)}"


def layout_with_mines(shape: Shape, rows: Array, cols: Array) -> Bools:
    """The layout of a file that lists each of its mines once."""
    if 0 in shape:
        raise FormatError(f"the header gives a board of {size_words(shape)}")
    layout = np.zeros(shape, bool)
    outside = (rows < 0) | (rows >= shape[0]) | (cols < 0) | (cols >= shape[1])
    if outside.any():
        mine = outside.argmax()
        raise FormatError(
            f"the mine at row {rows[mine]}, col {cols[mine]} is outside a board of "
            f"{size_words(shape)}"
        )
    layout[rows, cols] = True
    if layout.sum() != len(rows):
        raise FormatError(f"the header says {len(rows)} mines, but only {layout.sum()} differ")
    return layout


def sparse_layout(shape: Shape, cells: Ints) -> Any:
    """The bool `coo_array` with mines at these flat cells, which are sorted and distinct."""
    from scipy.sparse import coo_array

    check_sparse_size(shape, len(cells))
    return coo_array((np.ones(len(cells), bool), rows_and_cols(cells, shape[1])), shape=shape)


def as_sparse(layout: Any) -> Any:
    """A checked dense layout, or any SciPy sparse one, with each mine once, in row-major order."""
    if is_sparse(layout):
        return sparse_layout(*flat_mines(layout))
    check_sparse_size(layout.shape, int(np.count_nonzero(layout)))
    return sparse_layout(layout.shape, np.flatnonzero(layout))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Turn every complaint in the block into a `FormatError` that begins with `name`."""
    try:
        yield
    except MinesweeperError as error:
        raise FormatError(f"{name}: {error}") from None
