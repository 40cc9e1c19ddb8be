"""The overview of a sparse board too large to read: how many cells of each block are not clear.

Those are the mines where the board is shown whole, and the covered cells in a game in play. The
counts are exact, and come from spans of flat cells: a span holds the cells before its stop, less
those before its start. In play they depend on the view alone, as a covered mine counts like any
other covered cell.
"""

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Ints, bands, rows_and_cols
from minesweeper_np.core.codes import Shape, Status
from minesweeper_np.core.windows import Window, shape_of
from minesweeper_np.engine.game import BareGame, sparse_cells

_SPANS_AT_ONCE = 1 << 18


class Blocks:
    """A window of a board `width` cells wide, cut into blocks."""

    def __init__(self, window: Window, width: int, block: Shape) -> None:
        self.window, self.width, self.block = window, width, block
        self.heights, self.widths = (
            np.diff(np.arange(0, side, step), append=side)
            for side, step in zip(shape_of(window), block, strict=True)
        )

    def _cells_before(self, cells: Ints) -> Ints:
        """For each block, its cells that come before each of the flat `cells`, added up.

        A sum may wrap round, which the difference of two sums undoes.
        """
        height, breadth = shape_of(self.window)
        rows, cols = rows_and_cols(cells, self.width)
        rows -= self.window[0].start
        inside = (rows >= 0) & (rows < height)
        rows, cols = rows.clip(0, height), (cols[inside] - self.window[1].start).clip(0, breadth)
        whole_rows = _ramps(np.zeros_like(rows), 1, rows, self.heights)
        own_rows = _ramps(rows[inside] // self.block[0], len(self.heights), cols, self.widths)
        counts: Ints = whole_rows.T * self.widths + own_rows
        return counts

    def count(self, starts: Ints, stops: Ints) -> Ints:
        """The cells of each block that lie in these disjoint spans."""
        counts = np.zeros((len(self.heights), len(self.widths)), np.int64)
        for part in bands(len(starts), 1, _SPANS_AT_ONCE):
            counts += self._cells_before(stops[part]) - self._cells_before(starts[part])
        return counts


def _ramps(lines: Ints, count: int, places: Ints, lengths: Ints) -> Ints:
    """On each of `count` lines of stretches, how much of each lies before its `places`, added."""
    stretches, rests = np.divmod(places, lengths[0])
    slots, shape = lines * (len(lengths) + 1) + stretches, (count, len(lengths) + 1)
    parts = np.zeros(shape, np.int64)
    np.add.at(parts.reshape(-1), slots, rests)
    ending = np.bincount(slots, minlength=parts.size).reshape(shape)
    beyond = ending.sum(axis=1, keepdims=True) - ending.cumsum(axis=1)
    sums: Ints = beyond[:, :-1] * lengths + parts[:, :-1]
    return sums


def census(board: BareGame | Ints, blocks: Blocks) -> tuple[Ints, bool]:
    """The count of each block, and whether it is of covered cells. `board` may be flat mines."""
    if not isinstance(board, BareGame):
        return blocks.count(board, board + 1), False
    areas = np.outer(blocks.heights, blocks.widths)
    if board.status == Status.READY:
        return areas, True
    mines, passed = sparse_cells(board)
    if board.status != Status.PLAYING:
        return census(mines, blocks)
    mines = mines[spans.holds(passed, mines)]  # the revealed spans pass over these
    return areas - blocks.count(passed[::2], passed[1::2]) + blocks.count(mines, mines + 1), True
