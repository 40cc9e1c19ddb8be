"""Reading views: which cells are covered, what a chord reveals, and whether a layout fits."""

from collections.abc import Callable

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints
from minesweeper_np.core.codes import COVERED, FLAG, MINE, Cell, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.windows import Window, around

_NO_CELLS = np.empty(0, dtype=np.int64)


def is_covered(views: Bytes) -> Bools:
    """Which cells are covered, with or without a flag."""
    return (views >= COVERED) & (views <= FLAG)


def chord_cells(
    view_of: Callable[[Window], Bytes],
    row: int,
    col: int,
    shape: Shape,
    topology: Topology = SQUARE,
) -> tuple[Ints, Ints]:
    """The rows and columns that a chord reveals: none, unless its number has that many flags."""
    if topology != SQUARE:  # its neighbours may lie in no small window
        spot = np.array([row * shape[1] + col])
        rows, cols = np.divmod(np.append(spot, topology.neighbours(spot, shape)), shape[1])
        cells = zip(rows.tolist(), cols.tolist(), strict=True)
        codes = np.array([view_of(around(*cell, 0, shape)).item() for cell in cells])
        chosen = (codes == COVERED) & (codes[0] == np.count_nonzero(codes == FLAG))
        return rows[chosen], cols[chosen]
    window = around(row, col, 1, shape)
    top, left, nearby = window[0].start, window[1].start, view_of(window)
    number = nearby.item(row - top, col - left)
    if number >= COVERED or number != np.count_nonzero(nearby == FLAG):
        return _NO_CELLS, _NO_CELLS
    rows, cols = (nearby == COVERED).nonzero()
    return rows + top, cols + left


def check_views(layouts: Bools, views: Bytes, topology: Topology) -> None:
    """Raise unless each view (2-D, or a stack) is one that its layout can show."""
    if views.shape != layouts.shape:
        raise MinesweeperError(f"the view has shape {views.shape}, the layout {layouts.shape}")
    counts = topology.count_neighbours(layouts)
    wrong = (views < COVERED) & (layouts | (views != counts)) | (views >= MINE) & ~layouts
    if wrong.any():
        place = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
        shown = int(views[place])
        raise MinesweeperError(
            f"the view shows {shown if shown < COVERED else Cell(shown).name} at {place}, where "
            f"the layout has {'a mine' if layouts[place] else f'a {counts[place]}'}"
        )
    shows_mine = (views == MINE).any(axis=(-2, -1))
    if shows_mine.any():
        hides_cell = is_covered(views).any(axis=(-2, -1))
        if (shows_mine & hides_cell).any():
            which = f" {(shows_mine & hides_cell).argmax()}" if views.ndim > 2 else ""
            raise MinesweeperError(
                f"the view{which} shows MINE beside covered cells, but mines show only at the end"
            )
