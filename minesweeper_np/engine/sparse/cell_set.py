"""A set of cells that is cheap to change however large it is, and dense windows of such sets.

The set is the exclusive or of a few levels of spans, each far smaller than the one before, and of a
Python set of single cells. A change lands in the smallest level, and a level is merged into the one
before when it nears its size. Levels are never written to, so copies share them.

What lies in a window is found by a search for each of its rows, unless its rows hold so little
across the whole board that it is quicker to take all of that.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Bytes, Ints, rows_and_cols
from minesweeper_np.core.codes import MINE, Shape
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.windows import Window, blocks, grown, shape_of, within

_LEVEL_RATIO = 16
_SMALLEST_LEVEL = 1024  # merging this many edges costs less than searching one more level
_MOST_SINGLES = 1024

_CELLS_AT_ONCE = 1 << 18  # a larger window is drawn in blocks
_ITEMS_A_SEARCH = 8  # as many cells or edges are sifted in the time that one row is searched


class CellSet:
    """Flat cells, changed by toggling."""

    def __init__(self, cells: Spans = spans.EMPTY) -> None:
        self._levels = [cells] if len(cells) else []
        self._singles: set[int] = set()

    def __contains__(self, cell: int) -> bool:
        edges_passed = int(cell in self._singles)
        for level in self._levels:
            edges_passed += int(level.searchsorted(cell, "right"))
        return edges_passed % 2 == 1

    def holds(self, cells: Ints) -> Bools:
        """Whether each of `cells` is in the set."""
        inside = np.zeros(len(cells), dtype=bool)
        for level in self.levels():
            inside ^= spans.holds(level, cells)
        return inside

    def toggle_cell(self, cell: int) -> None:
        """Add `cell`, or take it out if it is in."""
        self._singles ^= {cell}
        if len(self._singles) > _MOST_SINGLES:
            self.levels()

    def toggle(self, cells: Spans) -> None:
        """Add those of `cells` that are out, and take out those that are in."""
        levels = self._levels.copy()
        while levels and len(levels[-1]) < max(_LEVEL_RATIO * len(cells), _SMALLEST_LEVEL):
            cells = spans.toggled(levels.pop(), cells)
        self._levels = [*levels, cells] if len(cells) else levels

    def levels(self) -> list[Spans]:
        """Sets whose exclusive or is this one."""
        if self._singles:
            self.toggle(spans.from_cells(np.array(sorted(self._singles), dtype=np.int64)))
            self._singles = set()
        return self._levels

    def whole(self) -> Spans:
        """All the spans."""
        return reduce(spans.toggled, reversed(self.levels()), spans.EMPTY)

    def within(self, region: Spans) -> Spans:
        """A set that agrees with this one inside `region`, at a cost that follows `region`."""
        parts = [spans.meeting(level, region[::2], region[1::2]) for level in self.levels()]
        return reduce(spans.toggled, reversed(parts), spans.EMPTY)

    def copy(self) -> "CellSet":
        """A set that later changes to this one leave alone."""
        twin = CellSet()
        twin._levels, twin._singles = self._levels, self._singles.copy()
        return twin


def _ends(window: Window, width: int) -> tuple[int, int]:
    """The window's first flat cell, and the one after its last."""
    rows, cols = window
    return rows.start * width + cols.start, (rows.stop - 1) * width + cols.stop


def _row_stretches(window: Window, width: int) -> tuple[Ints, Ints]:
    rows, cols = window
    starts = np.arange(rows.start, rows.stop) * width + cols.start
    return starts, starts + (cols.stop - cols.start)


def mine_mask(mines: Ints, window: Window, width: int) -> Bools:
    """The mines of a window that is not empty."""
    mask = np.zeros(shape_of(window), dtype=bool)
    first, end = _ends(window, width)
    low, high = mines.searchsorted((first, end)).tolist()
    near = mines[low:high]
    if len(near) > _ITEMS_A_SEARCH * len(mask):
        near = spans.cells_inside(near, *_row_stretches(window, width))
    if len(near):
        rows, cols = rows_and_cols(near - first, width)
        mask.reshape(-1)[(rows * mask.shape[1] + cols)[cols < mask.shape[1]]] = True
    return mask


def solution(mines: Ints, window: Window, shape: Shape) -> Bytes:
    """The numbers and MINE in a window that is not empty."""
    padded = grown(window, 1, shape)
    mask, inner = mine_mask(mines, padded, shape[1]), within(window, padded)
    return np.maximum(box_sum(mask)[inner], mask[inner] * np.uint8(MINE))


def _window_edges(edges: Spans, window: Window, width: int) -> Ints:
    """The edges as flat places in the window, sorted. A span that misses it becomes empty."""
    height, breadth = shape_of(window)
    first, end = _ends(window, width)
    low, high = edges.searchsorted((first + 1, end)).tolist()
    near = edges[low & -2 : (high + 1) & -2]
    if len(near) > _ITEMS_A_SEARCH * height:
        near = spans.meeting(near, *_row_stretches(window, width))
    if not len(near):
        return near
    rows, cols = rows_and_cols(near - first, width)
    places = rows * breadth + np.minimum(cols, breadth)
    places[0], places[-1] = max(places[0], 0), min(places[-1], height * breadth)
    return places


def mask_of(levels: list[Spans], window: Window, width: int) -> Bools | bool:
    """The cells of a window that are in an odd number of `levels`; one bool if all agree."""
    shape = shape_of(window)
    cells = shape[0] * shape[1]
    parts = [part for level in levels if len(part := _window_edges(level, window, width))]
    if not parts:
        return False
    if len(parts) == 1 and parts[0][1] - parts[0][0] == cells:
        return True
    edges = spans.merged([np.array([0, cells]), *parts])
    inside = np.zeros(len(edges) - 1, dtype=bool)
    inside[1::2] = True
    return inside.repeat(edges[1:] - edges[:-1]).reshape(shape)


def in_blocks(draw: Callable[[Window], Bytes], window: Window) -> Bytes:
    """`draw(window)`, called only on windows that are neither large nor empty."""
    height, breadth = shape_of(window)
    if 0 < height * breadth <= _CELLS_AT_ONCE:
        return draw(window)
    picture = np.empty((height, breadth), dtype=np.uint8)
    top, left = window[0].start, window[1].start
    for rows, cols in blocks((height, breadth)):
        block = slice(top + rows.start, top + rows.stop), slice(left + cols.start, left + cols.stop)
        picture[rows, cols] = draw(block)
    return picture
