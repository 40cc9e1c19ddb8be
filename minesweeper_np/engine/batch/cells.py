"""The cells of a stack of boards, and floods on all of them at once.

A *spot* is a flat index into the whole stack. `shown` is the views as the players see them, with no
padding, so handing them out is one plain copy.

Small square boards are flooded whole, with each row held in the bits of one word, and the words
laid out as (rows, boards). Growing every region of every board by one ring then takes a few
operations on long lines of words, which costs less than listing the cells of the ring.

On other boards a flood expands only its frontier, by one ring per round, so that its cost follows
the cells that it opens. A wide or winding opening would take too many rounds. So once the rounds
have cost half of what it would cost to label the boards that are still flooding, they are labelled.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Bytes,
    Ints,
    bands,
    count_cells,
    sorted_distinct,
)
from minesweeper_np.core.codes import COVERED, MINE, Shape
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.topology import SQUARE, Topology

_WORD_BITS = 32  # of the boards that are flooded as bits
_ROUNDS_PER_CHECK = 7

_CELLS_AT_ONCE = 1 << 21  # keeps the bits of a flood in the cache

# Costs, in cells labelled.
_ROUND_COST = 3000
_FRONTIER_CELL_COST = 10
_LABEL_CALL_COST = 20_000
_PATIENCE = 0.5  # the share of the cost of labelling that rounds may take first


def _rows_as_items(masks: Bools) -> Array:
    """Each row as one item, so that NumPy copies it in one step and not cell by cell."""
    return masks.view(f"V{masks.shape[2]}")


def _pack(masks: Bools, word: np.dtype[np.unsignedinteger]) -> Array:
    """Words of (rows, boards), in which bit c stands for column c."""
    boards, rows, cols = masks.shape
    widened = np.zeros((rows, boards, 8 * word.itemsize), dtype=bool)
    _rows_as_items(widened[..., :cols])[...] = _rows_as_items(masks).swapaxes(0, 1)
    return np.packbits(widened, bitorder="little").view(word).reshape(rows, boards)


def _unpack(words: Array, cols: int) -> Bools:
    widened = np.unpackbits(words.view(np.uint8), bitorder="little").view(bool)
    rows = _rows_as_items(widened.reshape(*words.shape, -1)[..., :cols])
    masks: Bools = np.ascontiguousarray(rows.swapaxes(0, 1)).view(bool)
    return masks


def _grow(padded: Array) -> Array:
    """The set cells and their neighbours, without the blank rows at either end of `padded`."""
    tall: Array = padded[:-2] | padded[2:]
    tall |= padded[1:-1]
    grown: Array = tall + tall
    grown |= tall
    tall >>= 1
    grown |= tall
    return grown


def _spread(padded: Array, ground: Array) -> Array:
    """Grow the regions over `ground` until they stop, and return them with their borders."""
    regions = padded[1:-1]
    for _ in range(_ROUNDS_PER_CHECK):
        np.bitwise_and(_grow(padded), ground, out=regions)
    reached = _grow(padded)
    news = reached & ground ^ regions
    if len(busy := np.bitwise_or.reduce(news).nonzero()[0]):
        regions |= news
        reached[:, busy] = _spread(padded.take(busy, axis=1), ground.take(busy, axis=1))
    return reached


def _reached_by_bits(passable: Bools, spots: Ints) -> Bools:
    """The 8-connected regions of `passable` that hold any of `spots`, with their borders."""
    boards, rows, cols = passable.shape
    word = np.dtype("<u2" if cols <= 16 else "<u4")
    lines = spots // cols
    board = lines // rows
    padded = np.zeros((rows + 2, boards), dtype=word)  # a blank row above and below
    bits = 1 << (spots - lines * cols).astype(word)
    np.add.at(padded.reshape(-1), (lines - board * rows + 1) * boards + board, bits)
    return _unpack(_spread(padded, _pack(passable, word)), cols)


class BatchCells:
    """What each cell shows and hides: two C-contiguous uint8 arrays of (boards, rows, cols)."""

    def __init__(self, shown: Bytes, hidden: Bytes, topology: Topology) -> None:
        self.shown, self._hidden, self._topology = shown, hidden, topology
        self.area = shown.shape[1] * shown.shape[2]

    @classmethod
    def covered(cls, size: int, shape: Shape, topology: Topology) -> Self:
        """Boards whose mines are not yet placed."""
        shown = np.full((size, *shape), COVERED, dtype=np.uint8)
        return cls(shown, np.zeros(shown.shape, dtype=np.uint8), topology)

    def take(self, boards: Ints) -> Self:
        """A copy of some of the boards."""
        return type(self)(self.shown.take(boards, 0), self._hidden.take(boards, 0), self._topology)

    def lay(self, boards: Ints, layouts: Bools) -> None:
        """Put `layouts` under `boards`."""
        layouts = np.ascontiguousarray(layouts)
        hidden = (box_sum if self._topology == SQUARE else self._topology.count_neighbours)(layouts)
        np.maximum(hidden, layouts.view(np.uint8) * np.uint8(MINE), out=hidden)
        self._hidden[boards] = hidden

    def layouts(self) -> Bools:
        """A new array of the mines."""
        return np.equal(self._hidden, MINE)

    def solutions(self, boards: Ints) -> Bytes:
        """A new array of the numbers and MINE on `boards`."""
        return self._hidden.take(boards, axis=0)

    def show_all(self, boards: Ints) -> None:
        """Uncover every cell of `boards`."""
        self.shown[boards] = self.solutions(boards)

    def neighbours(self, spots: Ints) -> Ints:
        """(spots, steps). The spot itself stands in for the neighbours that are off its board."""
        return self._topology.neighbours(spots, self.shown.shape[1:])

    def covered_among(self, spots: Ints) -> Ints:
        """Those of `spots` (1-D) that are covered and unflagged."""
        return spots.compress(self.shown.take(spots) == COVERED)

    def uncover(self, spots: Ints) -> Bytes:
        """Show what `spots` hide, with no flood, and return it."""
        values = self._hidden.take(spots)
        self.shown.reshape(-1)[spots] = values
        return values

    def flood(self, frontier: Ints, opened: Ints) -> None:
        """Spread from ascending zeros, just uncovered, and add each board's cells to `opened`."""
        if self._topology == SQUARE and max(self.shown.shape[1:]) <= _WORD_BITS:
            for part in bands(len(opened), self.area, _CELLS_AT_ONCE):
                low, high = frontier.searchsorted((part.start * self.area, part.stop * self.area))
                if low < high:
                    self._flood_whole_boards(frontier[low:high], opened, _reached_by_bits)
            return
        rings, spent_per_board = [], 0.0
        while len(frontier):
            owners = frontier // self.area
            boards = 1 + np.count_nonzero(owners[1:] != owners[:-1])
            spent_per_board += (_ROUND_COST + _FRONTIER_CELL_COST * len(frontier)) / boards
            if spent_per_board > _PATIENCE * (self.area + _LABEL_CALL_COST / boards):
                self._flood_whole_boards(frontier, opened, self._reached_by_labels)
                break
            around = self.covered_among(self.neighbours(frontier).reshape(-1))
            # Spots fit in 32 bits, which sort twice as fast; indexing is faster with 64.
            ring = sorted_distinct(around.astype(np.int32)).astype(np.int64)
            frontier = ring.compress(self.uncover(ring) == 0)
            rings.append(ring)
        if rings:
            opened += np.bincount(np.concatenate(rings) // self.area, minlength=len(opened))

    def _reached_by_labels(self, passable: Bools, spots: Ints) -> Bools:
        return self._topology.dilate(self._topology.connected(passable, spots))

    def _flood_whole_boards(
        self, frontier: Ints, opened: Ints, reach: Callable[[Bools, Ints], Bools]
    ) -> None:
        owners = frontier // self.area
        is_first = np.ones(len(owners), dtype=bool)
        np.not_equal(owners[1:], owners[:-1], out=is_first[1:])
        boards = owners.compress(is_first)
        spots = frontier + (is_first.cumsum() - 1 - owners) * self.area
        shown, solutions = self.shown.take(boards, axis=0), self.solutions(boards)
        covered = shown == COVERED
        passable = solutions == 0
        passable &= covered
        passable.reshape(-1)[spots] = True
        reached = reach(passable, spots)
        reached &= covered
        # Arithmetic, since a masked copy is many times slower on a ragged mask.
        solutions -= shown
        solutions *= reached.view(np.uint8)
        shown += solutions
        self.shown[boards] = shown
        opened[boards] += count_cells(reached)
