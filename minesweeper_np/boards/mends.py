"""The small changes to a layout that let stuck deduction go on.

A pattern that decides some cells holds whatever the other undecided cells contain. So undecided
cells can be rewritten freely, and no earlier deduction is lost. A mend takes one stuck number and
makes its undecided neighbours all safe or all mines, whichever brings the total of mines closer to
the one asked for. Mines are thus never pushed ahead of the play, and they stay evenly spread.

Where known mines wall off the rest of a board, one of them is removed to make a gate. That may
spoil an earlier deduction, so the board must then be played again.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, Words, fold, sorted_distinct
from minesweeper_np.core.streams import stream_words
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import spread

_BLOCK_SIDE = 32  # each block of a board gets one change per round
_STEPS = np.array([-1, 0, 1])
_CELL_BITS, _NOISE_BITS = 10, 40  # of a score: the place in a block, and what breaks ties


class Draft(Knowledge):
    """Boards in play whose layouts may still change."""

    def flip(self, cells: Ints) -> None:
        """Turn mines into safe cells and the reverse. `cells` are distinct."""
        tiles, words = self.tiling.words_at(self.tiling.spots_of(cells))
        self.layout[tiles] ^= words
        self._wake(tiles)
        for others, rows, bits in self.tiling.copies(tiles, words):
            self.layout[others, rows] ^= bits
            self._wake(others)

    def cover(self, boards: Ints) -> None:
        """Forget all that is decided on some boards."""
        tiles = self.tiling.tiles_of(boards)
        self.undecided[tiles] = self.tiling.on_board()[tiles]

    def spots_near_unopened(self, boards: Ints, mines: bool) -> Ints:
        """The numbers, or the known mines, that touch an undecided safe cell."""
        tiles = self.tiling.tiles_of(boards)
        undecided, layout = self.undecided[tiles], self.layout[tiles]
        kind = layout if mines else ~(layout | self.no_clues[tiles])
        near = spread((undecided & ~layout).reshape(-1)).reshape(layout.shape)
        return self.tiling.spots_in(tiles, near & kind & ~undecided & self.tiling.owned)

    def unopened_spots(self, boards: Ints) -> Ints:
        """The undecided safe cells."""
        tiles = self.tiling.tiles_of(boards)
        safe = self.undecided[tiles] & ~self.layout[tiles] & self.tiling.owned
        return self.tiling.spots_in(tiles, safe)

    def count_around(self, plane: Array, spots: Ints) -> Bytes:
        """How many bits of `plane` are set in the 3x3 box of each spot."""
        width, words = self.tiling.width, plane.reshape(-1)
        lines, shifts = spots // width, ((spots & (width - 1)) - 1).astype(plane.dtype)
        above, level, below = ((words.take(lines + step) >> shifts) & 7 for step in _STEPS)
        counts: Bytes = np.bitwise_count(above) + np.bitwise_count(level) + np.bitwise_count(below)
        return counts


class Candidates:
    """Some cells of a stack, grouped by the blocks that they lie in."""

    def __init__(self, draft: Draft, spots: Ints) -> None:
        (rows, cols), self.spots = draft.tiling.shape, spots
        self.board, self._cell = np.divmod(draft.tiling.cells_at(spots), rows * cols)
        row, col = np.divmod(self._cell, cols)
        down, across = -(-rows // _BLOCK_SIDE), -(-cols // _BLOCK_SIDE)
        self._block = (self.board * down + row // _BLOCK_SIDE) * across + col // _BLOCK_SIDE
        self._place = row % _BLOCK_SIDE * _BLOCK_SIDE + col % _BLOCK_SIDE
        self._blocks = draft.tiling.boards, down * across

    def to_fill(self, missing: Ints) -> Bools:
        """Whether each cell's block should gain mines, given how many each board is `missing`.

        A change nearly always adds or removes a single mine. The blocks that gain one are evenly
        spaced, and are as many as would make the total right.
        """
        is_used = np.zeros(self._blocks, dtype=bool)
        is_used.reshape(-1)[self._block] = True
        ranks = is_used.cumsum(axis=1)
        used = np.maximum(ranks[:, -1:], 1)
        gaining = np.clip((used + missing[:, None]) // 2, 0, used)
        gains = ranks * gaining // used > (ranks - 1) * gaining // used
        fills: Bools = gains.take(self._block)
        return fills

    def cheapest(self, costs: Array | int, keys: Words) -> Ints:
        """The index of the cheapest cell in each block. Each board's key breaks its ties."""
        noise = stream_words(keys[self.board], self._cell) >> np.uint64(64 - _NOISE_BITS)
        scores = (np.int64(costs) << _NOISE_BITS | noise.view(np.int64)) << _CELL_BITS | self._place
        blocks = self._blocks[0] * self._blocks[1]
        least = fold(np.minimum, self._block, scores, blocks, np.iinfo(np.int64).max)
        return np.flatnonzero(scores == least[self._block])


def mend(draft: Draft, clues: Ints, missing: Ints, keys: Words) -> tuple[Ints, Ints]:
    """The cells that gain a mine and those that lose one, so that some stuck `clues` speak."""
    tiling, found = draft.tiling, Candidates(draft, clues)
    fills = found.to_fill(missing)
    undecided = draft.count_around(draft.undecided, clues)
    mines = draft.count_around(draft.undecided & draft.layout, clues)
    number = draft.count_around(draft.layout, clues)
    # Change few cells, and rather add a mine where there are few, lest the mines form clumps.
    chosen = found.cheapest(np.where(fills, 2 * (undecided - mines) + number, 2 * mines), keys)
    boxes = (clues[chosen, None, None] + _STEPS[:, None] * tiling.width + _STEPS).reshape(-1)
    is_undecided = tiling.read(draft.undecided, boxes)
    boxes, to_fill = boxes[is_undecided], fills[chosen].repeat(9)[is_undecided]
    cells, is_mine = tiling.cells_at(boxes), tiling.read(draft.layout, boxes)
    # Where two mends meet, the one that clears wins, so each round decides some cell.
    gained = np.setdiff1d(cells[to_fill & ~is_mine], cells[~to_fill])
    return gained, sorted_distinct(cells[~to_fill & is_mine])


def open_walls(draft: Draft, boards: Ints, keys: Words) -> tuple[Ints, Ints]:
    """The cells that gain a mine and those that lose one, on boards with no stuck number left.

    A safe cell that is shut in alone becomes a mine, as do those behind a wall two mines thick.
    """
    tiling, safe = draft.tiling, draft.undecided & ~draft.layout
    unopened = draft.unopened_spots(boards)
    is_filled = draft.count_around(safe, unopened) == 1
    has_lone = np.isin(boards, tiling.boards_at(unopened[is_filled]))
    walls = Candidates(draft, draft.spots_near_unopened(boards[~has_lone], mines=True))
    is_filled |= np.isin(tiling.boards_at(unopened), np.setdiff1d(boards[~has_lone], walls.board))
    gates = walls.spots[walls.cheapest(0, keys)]
    return tiling.cells_at(unopened[is_filled]), tiling.cells_at(gates)
