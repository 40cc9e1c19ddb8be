"""Many games of one shape, played a move at a time in one array.

Every move comes down to a sorted list of covered *spots* (flat indices into the whole stack), which
are opened together. A finished board shows every cell, so it has no covered spot and no move can
change it. Only the boards that start or end are touched as a whole.
"""

from typing import Any, Self

import numpy as np

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Bytes,
    Ints,
    Words,
    count_cells,
    sorted_distinct,
)
from minesweeper_np.core.checks import (
    as_array,
    as_int,
    as_ints,
    as_layouts,
    as_seed,
    as_views,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import (
    COVERED,
    EXPLODED,
    FLAG,
    LOST,
    MAX_SEED,
    MINE,
    PLAYING,
    READY,
    WON,
    Shape,
)
from minesweeper_np.core.deal import MIXED, Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import game_keys
from minesweeper_np.core.topology import Topology, as_topology
from minesweeper_np.core.views import check_views
from minesweeper_np.engine.batch.cells import BatchCells
from minesweeper_np.engine.placement import place_dense

PASS = -1


def game_indices(index: object, count: int) -> Words:
    """`count` indices from `index` on, modulo 2**64."""
    return np.arange(count, dtype=np.uint64) + np.uint64(as_int(index, "index", 0, MAX_SEED))


def as_words(values: object, name: str, count: int) -> Words:
    """A new array of `count` seeds or indices, from one integer or one per board."""
    # As objects: NumPy makes floats of a list with integers on both sides of 2**63.
    array = as_array(values, name) if isinstance(values, np.ndarray) else np.array(values, object)
    if array.shape not in ((), (count,)):
        raise MinesweeperError(
            f"{name} must be one integer, or one for each of {count} boards, got {quote(values)}"
        )
    if array.dtype.kind == "u":
        return np.full(count, array, dtype=np.uint64)
    if array.dtype.kind == "i" and array.size:
        as_int(array.min(), name, 0, MAX_SEED)
    else:
        array = np.array([as_int(value, name, 0, MAX_SEED) for value in array.flat], np.uint64)
    return np.full(count, array, dtype=np.uint64)


def as_boards(which: object, name: str, size: int) -> Ints:
    """The boards that a boolean mask or a list of indices names."""
    array = as_array(which, name)
    if array.dtype.kind == "b":
        if array.shape != (size,):
            raise MinesweeperError(
                f"{name} as a mask must have shape ({size},), got shape {array.shape}"
            )
        return array.nonzero()[0]
    if array.ndim > 1:
        raise MinesweeperError(f"{name} must be 1-D, got shape {array.shape}")
    return as_ints(which, name, 0, size - 1).reshape(-1)


def as_cell_per_board(cells: object, name: str, size: int, low: int, high: int) -> Ints:
    """One flat cell per board."""
    array = as_ints(cells, name, low, high)
    if array.shape != (size,):
        raise MinesweeperError(
            f"{name} must be one flat index per board, of shape ({size},), got shape {array.shape}"
        )
    return array


def _check_shape(stack: Bools, name: str, shape: tuple[int, ...]) -> None:
    if stack.shape != shape:
        raise MinesweeperError(f"{name} must have shape {shape}, got shape {stack.shape}")


def show_views(batch: "Batch", views: Bytes) -> None:
    """Put a new batch in mid-game, at views that are known to fit its layouts."""
    batch._cells.shown[...] = views
    batch._opened, batch._flags = count_cells(views < COVERED), count_cells(views == FLAG)
    batch._settle(batch._opened, np.flatnonzero(views == EXPLODED))


class Batch:
    """A stack of `size` random games that are played together.

    Board i is `Game(shape, mines, seed=seed, index=index + i)`. `seed` is one integer, or a list
    with one per board. A cell is named by its flat index, `row * cols + col`. Every array that a
    batch hands out is a new one.

    >>> batch = Batch(3, (9, 9), 10, seed=1)
    >>> batch.reveal([0, 40, -1]) > 0
    array([ True,  True, False])
    >>> batch.status
    array([1, 1, 0], dtype=uint8)
    """

    _seeds: Words | None  # None, like the indices, when the layouts were given
    _indices: Words | None

    def __init__(
        self,
        size: int,
        shape: Shape,
        mines: int,
        *,
        seed: Any = None,
        index: int = 0,
        first_click: str = "safe",
        topology: str = "square",
    ) -> None:
        size = as_int(size, "size")
        self._start(
            size, Deal.random(shape, mines, seed=0, first_click=first_click, topology=topology)
        )
        self._seeds = as_words(as_seed(None) if seed is None else seed, "seed", size)
        self._indices = game_indices(index, size)

    def _start(self, size: int, deal: Deal) -> None:
        check_dense_size((max(size, 1), *deal.shape))
        self._deal = deal  # but for its seed and index, since each board has its own
        self._cells = BatchCells.covered(size, deal.shape, deal.topology)
        self._index_step = size
        self._status = np.full(size, READY, dtype=np.uint8)
        self._mines = np.full(size, deal.mines, dtype=np.int64)
        self._opened = np.zeros(size, dtype=np.int64)
        self._flags = np.zeros(size, dtype=np.int64)

    @classmethod
    def from_layouts(cls, layouts: Any, *, views: Any = None, topology: str = "square") -> Self:
        """Games on `layouts`, of shape (size, rows, cols). Their numbers of mines may differ.

        `views`, of the same shape, starts them in mid-game, and must agree with the layouts.
        """
        layouts = as_layouts(layouts, "layouts", ndims=(3,))
        batch = object.__new__(cls)
        steps = as_topology(topology, layouts.shape)
        batch._start(len(layouts), Deal(layouts.shape[1:], MIXED, topology=steps))
        batch._mines, batch._seeds, batch._indices = count_cells(layouts), None, None
        batch._cells.lay(np.arange(len(layouts)), layouts)
        if views is not None:
            check_views(layouts, shown := as_views(views, "views", ndims=(3,)), steps)
            show_views(batch, shown)
        return batch

    def __len__(self) -> int:
        return len(self._status)

    def __repr__(self) -> str:
        size = self.topology.sized(*self.shape)
        finished = np.count_nonzero(self._status >= WON)
        return f"<Batch of {len(self):,} boards of {size}, {finished:,} finished>"

    @property
    def size(self) -> int:
        """The number of boards."""
        return len(self)

    @property
    def shape(self) -> Shape:
        """The size of each board, as `(rows, cols)`."""
        return self._deal.shape

    @property
    def topology(self) -> Topology:
        """Which cells are neighbours, on every board."""
        return self._deal.topology

    @property
    def mines(self) -> Ints:
        """The number of mines on each board, as an int64 array."""
        return self._mines.copy()

    @property
    def status(self) -> Bytes:
        """The `Status` of each board, as a uint8 array."""
        return self._status.copy()

    @property
    def opened(self) -> Ints:
        """How many safe cells play has opened on each board, as an int64 array."""
        return self._opened.copy()

    @property
    def mines_left(self) -> Ints:
        """Each board's mines minus its flags, but never less than 0, as an int64 array."""
        left: Ints = np.maximum(self._mines - self._flags, 0)
        return left

    @property
    def seeds(self) -> Words | None:
        """Each game's seed, as a uint64 array. It is None if the layouts were given."""
        return None if self._seeds is None else self._seeds.copy()

    @property
    def indices(self) -> Words | None:
        """Each game's index, as a uint64 array. It is None if the layouts were given."""
        return None if self._indices is None else self._indices.copy()

    @property
    def layouts(self) -> Bools:
        """The mines, as a (size, rows, cols) bool array. A board has none until they are placed."""
        layouts = self._cells.layouts()
        if self._seeds is not None:
            layouts[self._status == READY] = False  # the last game's mines may still lie there
        return layouts

    def view(self, which: Any = None) -> Bytes:
        """What the players see, as a (size, rows, cols) uint8 array. `which` picks some boards."""
        if which is None:
            return self._cells.shown.copy()
        return self._cells.shown.take(as_boards(which, "which", len(self)), axis=0)

    def view_at(self, spots: Any) -> Bytes:
        """What the players see at some flat indices into the whole stack."""
        return self._cells.shown.take(as_ints(spots, "spots", 0, self._cells.shown.size - 1))

    def reveal(self, cells: Any) -> Ints:
        """Reveal one cell per board (-1 passes). Returns how many safe cells each board opened."""
        return self._open(self._cells.covered_among(self._spots(cells)))

    def reveal_mask(self, mask: Any) -> Ints:
        """Reveal the cells of a (size, rows, cols) mask, as one move on each board."""
        mask, shown = as_layouts(mask, "mask", ndims=(3,)), self._cells.shown
        _check_shape(mask, "mask", shown.shape)
        chosen = shown == COVERED
        chosen &= mask
        return self._open(np.flatnonzero(chosen))

    def reveal_many(self, spots: Any) -> Ints:
        """Reveal cells given as flat indices into the whole stack, as one move on each board."""
        spots = as_ints(spots, "spots", 0, len(self) * self._cells.area - 1).reshape(-1)
        return self._open(self._cells.covered_among(sorted_distinct(spots.copy())))

    def chord(self, cells: Any) -> Ints:
        """Chord on one cell per board (-1 passes). Returns how many safe cells each one opened."""
        spots, shown = self._spots(cells), self._cells.shown
        spots = spots[shown.take(spots) < COVERED]
        around = self._cells.neighbours(spots)
        satisfied = (shown.take(around) == FLAG).sum(axis=1) == shown.take(spots)
        return self._open(self._cells.covered_among(around[satisfied].reshape(-1)))

    def flag(self, cells: Any) -> Bools:
        """Toggle the flag on one cell per board (-1 passes). Returns which cells now have one."""
        spots, shown = self._spots(cells), self._cells.shown.reshape(-1)
        planted, lifted = spots[shown[spots] == COVERED], spots[shown[spots] == FLAG]
        shown[planted], shown[lifted] = FLAG, COVERED
        flagged = np.zeros(len(self), dtype=bool)
        flagged[planted // self._cells.area] = True
        self._flags += flagged
        self._flags[lifted // self._cells.area] -= 1
        return flagged

    def reset(
        self, which: Any = None, *, seed: Any = None, index: Any = None, layouts: Any = None
    ) -> None:
        """Start the boards `which` afresh. It is a mask or a list of indices, and by default all.

        A random board goes on by `size` games, or to the game `index`, and takes `seed` if that is
        given. Each of these is one integer, or a list with one for each board that is named. A
        given layout stays, unless `layouts` holds a new one for each board that is named.
        """
        boards = np.arange(len(self)) if which is None else as_boards(which, "which", len(self))
        if self._seeds is not None and self._indices is not None:
            if layouts is not None:
                raise MinesweeperError("a batch of random games takes no layouts")
            seeds = self._seeds[boards] if seed is None else as_words(seed, "seed", len(boards))
            if index is None:
                index = self._indices[boards] + np.uint64(self._index_step)
            self._indices[boards] = as_words(index, "index", len(boards))
            self._seeds[boards] = seeds
        elif seed is not None or index is not None:
            raise MinesweeperError("a batch of given layouts takes no seed or index")
        elif layouts is not None:
            layouts = as_layouts(layouts, "layouts", ndims=(3,))
            _check_shape(layouts, "layouts", (len(boards), *self.shape))
            self._mines[boards] = count_cells(layouts)
            self._cells.lay(boards, layouts)
        self._cells.shown[boards] = COVERED
        self._status[boards] = READY
        self._opened[boards] = self._flags[boards] = 0

    def take(self, indices: Any) -> Self:
        """Copy some boards, as they stand, into a new batch.

        `indices` is a mask, or a list that may name a board more than once. Each board goes on as
        it would have here, so a reset still raises its index by the size of this batch.
        """
        boards = as_boards(indices, "indices", len(self))
        check_dense_size((len(boards), *self.shape))
        taken = object.__new__(type(self))
        for name, value in vars(self).items():  # every array has one entry per board
            is_per_board = isinstance(value, np.ndarray | BatchCells)
            setattr(taken, name, value.take(boards) if is_per_board else value)
        return taken

    def copy(self) -> Self:
        """An independent batch in the same state."""
        return self.take(np.arange(len(self)))

    __copy__ = copy

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Out-of-band pickling, as worker pools use it, may hand back shared or read-only buffers.
        vars(self).update(state)
        vars(self).update(vars(self.copy()))

    def _spots(self, cells: Any) -> Ints:
        """The spots of the boards that do not pass."""
        area = self._cells.area
        moves = as_cell_per_board(cells, "cells", len(self), PASS, area - 1)
        spots: Ints = moves + np.arange(0, len(self) * area, area)
        return spots.compress(moves != PASS)

    def _open(self, spots: Ints) -> Ints:
        """One move on ascending, covered spots: the safe cells it opened on each board."""
        area = self._cells.area
        opened = np.bincount(spots // area, minlength=len(self))
        self._place_mines(spots, opened)
        values = self._cells.uncover(spots)
        hits = spots.compress(values == MINE)
        if len(hits):
            opened -= np.bincount(hits // area, minlength=len(self))
        self._cells.flood(spots.compress(values == 0), opened)
        self._opened += opened
        self._settle(opened, hits)
        return opened

    def _place_mines(self, spots: Ints, spots_per_board: Ints) -> None:
        """Give their mines to the random boards whose first move this is."""
        if self._seeds is None or self._indices is None:
            return
        boards = ((self._status == READY) & (spots_per_board > 0)).nonzero()[0]
        if len(boards):
            starts = boards * self._cells.area
            firsts = spots[spots.searchsorted(starts)] - starts
            keys = game_keys(self._seeds[boards], self._indices[boards])
            self._cells.lay(boards, place_dense(self._deal, keys, firsts))

    def _settle(self, opened: Array, hits: Ints) -> None:
        """Set the status after a move, and show every cell of the boards that it ended."""
        cells, moved = self._cells, opened > 0
        np.maximum(self._status, moved.view(np.uint8) * np.uint8(PLAYING), out=self._status)
        won = (moved & (self._opened + self._mines == cells.area)).nonzero()[0]
        if len(won):
            self._status[won] = WON
            cells.show_all(won)
        if len(hits):
            lost = sorted_distinct(hits // cells.area)
            self._status[lost] = LOST
            cells.show_all(lost)
            cells.shown.reshape(-1)[hits] = EXPLODED
