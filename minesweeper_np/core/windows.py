"""Rectangles of a board, as pairs of slices."""

from collections.abc import Iterator
from typing import Any

from minesweeper_np.core.checks import as_choice, as_switch, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError

Window = tuple[slice, slice]  # step 1, with 0 <= start <= stop <= side; may be empty

EDGES = ("top", "bottom", "left", "right")
_BLOCK_CELLS = 1 << 18  # a few arrays of this many bytes fit a core's cache


def as_margins(cut_edges: object) -> tuple[int, ...]:
    """1 for each edge that is cut, and 0 for each other."""
    if isinstance(cut_edges, str):
        cut_edges = cut_edges.split(",")
    if not isinstance(cut_edges, list | tuple | set | frozenset):
        return (int(as_switch(cut_edges, "cut_edges, unless it names the edges,")),) * len(EDGES)
    names = [as_choice(name, "each of cut_edges", EDGES) for name in cut_edges]
    return tuple(int(edge in names) for edge in EDGES)


def as_span(span: object, side: int, name: str) -> slice:
    """A slice with step 1, cut to `0 <= start <= stop <= side` as NumPy cuts it."""
    try:
        if isinstance(span, slice) and span.step in (None, 1):
            start, stop, _ = span.indices(side)
            return slice(start, max(start, stop))
    except TypeError:
        pass
    shown = repr(span) if isinstance(span, slice) else quote(span)
    raise MinesweeperError(f"{name} must be a slice of integers with step 1, got {shown}")


def as_window(window: Any, shape: Shape) -> Window:
    """Two slices that hold some cell of the board; `None` is all of it."""
    if window is None:
        window = slice(None), slice(None)
    if not isinstance(window, tuple | list) or len(window) != 2:
        raise MinesweeperError(
            f"window must be two slices, such as np.s_[0:20, 100:160], got {quote(window)}"
        )
    rows = as_span(window[0], shape[0], "the window's rows")
    cols = as_span(window[1], shape[1], "the window's columns")
    if 0 in shape_of((rows, cols)):
        ends = (["" if end is None else quote(end) for end in (s.start, s.stop)] for s in window)
        raise MinesweeperError(
            f"the window {' '.join(map(':'.join, ends))} holds no cell of the "
            f"{shape[0]} x {shape[1]} board"
        )
    return rows, cols


def shape_of(window: Window) -> Shape:
    """The rows and columns of `window`."""
    rows, cols = window
    return rows.stop - rows.start, cols.stop - cols.start


def around(row: int, col: int, margin: int, shape: Shape) -> Window:
    """The cells within `margin` of one cell."""
    return grown((slice(row, row + 1), slice(col, col + 1)), margin, shape)


def grown(window: Window, margin: int, shape: Shape) -> Window:
    """`window` with `margin` more cells on each side, as far as the board goes."""
    rows, cols = window
    return (
        slice(max(rows.start - margin, 0), min(rows.stop + margin, shape[0])),
        slice(max(cols.start - margin, 0), min(cols.stop + margin, shape[1])),
    )


def within(inner: Window, outer: Window) -> Window:
    """Where `inner` lies in an array that holds `outer`."""
    top, left = outer[0].start, outer[1].start
    rows, cols = inner
    return slice(rows.start - top, rows.stop - top), slice(cols.start - left, cols.stop - left)


def inner_edges(window: Window, shape: Shape) -> Iterator[tuple[slice | int, slice | int]]:
    """Indices of the window's edges that are not edges of the board."""
    rows, cols = window
    if rows.start > 0:
        yield 0, slice(None)
    if rows.stop < shape[0]:
        yield -1, slice(None)
    if cols.start > 0:
        yield slice(None), 0
    if cols.stop < shape[1]:
        yield slice(None), -1


def blocks(shape: Shape) -> Iterator[Window]:
    """Windows of cache size that cover a board. Their left edges are multiples of 64."""
    width = min(shape[1], _BLOCK_CELLS // min(shape[0], 16) // 64 * 64) if all(shape) else 1
    height = _BLOCK_CELLS // width
    for top in range(0, shape[0], height):
        for left in range(0, shape[1], width):
            yield slice(top, min(top + height, shape[0])), slice(left, min(left + width, shape[1]))
