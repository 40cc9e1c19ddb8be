"""The two single-number rules, on a whole stack.

A number whose mines are all known makes its other neighbours safe. A number with just as many
undecided neighbours as missing mines makes them all mines.

The stack lies in one flat array with a border round each position. `Bordered` is all the geometry
that the solver has. On a square board, neighbours are fixed offsets in that array, and a 3x3 box is
four shifted operations on one long line.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, sorted_distinct
from minesweeper_np.core.codes import COVERED, FLAG, MINE
from minesweeper_np.core.stencils import bordered_box
from minesweeper_np.core.topology import SQUARE, Topology

# What is known of a cell; 0 is safe. One box sum counts both kinds, each in a half of the byte.
UNDECIDED, KNOWN_MINE = 1, 16
_TO_MINE = UNDECIDED ^ KNOWN_MINE  # XORed onto an undecided cell; UNDECIDED makes it safe
# A safe cell that gives no clue, as on the border. Less 8 mines, it is still above any count.
NO_NUMBER = 64
_CELLS_PER_VISIT = 400  # a stencil passes this many cells in the time that one visit takes
_FEWEST_VISITS = 100  # a round of visits costs this many even when it makes none


class Bordered(NamedTuple):
    """Where the cells of a stack lie in its flat, bordered array."""

    positions: int
    rows: int
    cols: int
    topology: Topology = SQUARE

    @property
    def stride(self) -> int:
        """The length of one position."""
        return (self.rows + 2) * (self.cols + 1)

    @property
    def offsets(self) -> Ints:
        """The steps to the eight neighbours of a square board, in row-major order."""
        down = self.cols + 1
        return np.array([-down - 1, -down, 1 - down, -1, 1, down - 1, down, down + 1])

    def around(self, places: Ints) -> Ints:
        """The neighbours, as (places, steps). One off the board is the border or the place."""
        if self.topology == SQUARE:
            return places[:, None] + self.offsets
        around = self.topology.moves(self.stack_index(places), self[1:3], self.cols + 1)
        around += places[:, None]
        return around

    def pad(self, stack: Array, border: int) -> Bytes:
        flat = np.full(self.positions * self.stride, border, dtype=np.uint8)
        self.unpad(flat)[...] = stack
        return flat

    def unpad(self, flat: Array) -> Array:
        """The cells of `flat` as (positions, rows, cols), sharing its memory."""
        return flat.reshape(self.positions, self.rows + 2, self.cols + 1)[:, 1:-1, :-1]

    def stack_index(self, places: Ints) -> Ints:
        """The flat indices in the stack itself of `places` in the bordered array."""
        lines = places // (self.cols + 1)
        index: Ints = places - lines - (2 * (lines // (self.rows + 2)) + 1) * self.cols
        return index

    def box(self, combine: np.ufunc, flat: Bytes) -> Bytes:
        """`combine` folded over each cell's neighbours, and on a square board the cell too.

        The border of `flat` must be 0.
        """
        if self.topology != SQUARE:
            return self.pad(self.topology.fold(combine, self.unpad(flat)), 0)
        return bordered_box(combine, flat, self.cols + 1)


class Settled(NamedTuple):
    """A stack once the rules give no more. All arrays are flat and bordered."""

    grid: Bordered
    cells: Bytes  # 0, UNDECIDED or KNOWN_MINE
    is_number: Bools
    missing: Bytes  # a number's mines that are not known yet; wraps round if it has too many
    undecided: Bytes  # how many undecided neighbours a number has

    def take(self, low: int, high: int) -> "Settled":
        """A range of the positions."""
        own = slice(low * self.grid.stride, high * self.grid.stride)
        flats: list[Array] = [flat[own] for flat in self[1:]]
        return Settled(self.grid._replace(positions=high - low), *flats)


def settle_singles(
    views: Bytes,
    topology: Topology = SQUARE,
    *,
    trust_flags: bool = False,
    rounds: Array | None = None,
) -> Settled:
    """Apply both rules to checked views, (positions, rows, cols), until nothing changes.

    `rounds`, a flat and bordered array of zeros, gets the round in which each cell was decided.
    """
    grid = Bordered(len(views), views.shape[1], views.shape[2], topology)
    codes = grid.pad(views, NO_NUMBER)
    is_number = codes < COVERED
    first_mine_code = FLAG if trust_flags else MINE
    is_mine = (codes >= first_mine_code) & (codes < NO_NUMBER)
    cells = is_mine.view(np.uint8) * np.uint8(KNOWN_MINE)
    cells |= ((codes < first_mine_code) ^ is_number).view(np.uint8)
    codes |= (~is_number).view(np.uint8) * np.uint8(NO_NUMBER)
    return Settled(grid, cells, is_number, *_settle(grid, codes, cells, rounds))


def _shortfalls(numbers: Bytes, box_sums: Bytes) -> tuple[Bytes, Bytes]:
    """The missing mines and the undecided neighbours of each number."""
    return numbers - box_sums // np.uint8(KNOWN_MINE), box_sums & np.uint8(KNOWN_MINE - 1)


def _verdicts(missing: Bytes, undecided: Bytes) -> Bytes:
    """What each number does to its undecided neighbours. In a conflict, ORing makes it a mine."""
    verdicts: Bytes = (missing == undecided).view(np.uint8) * np.uint8(_TO_MINE)
    verdicts |= (missing == 0).view(np.uint8)
    return verdicts


def _settle(
    grid: Bordered, numbers: Bytes, cells: Bytes, rounds: Array | None
) -> tuple[Bytes, Bytes]:
    """Decide `cells` in place, and return the shortfalls that remain."""
    clock = count(1)
    while True:
        missing, undecided = _shortfalls(numbers, grid.box(np.add, cells))
        changes = grid.box(np.bitwise_or, _verdicts(missing, undecided) * (undecided != 0))
        changes *= cells & np.uint8(UNDECIDED)
        changed = np.count_nonzero(changes)
        if not changed:
            return missing, undecided
        cells ^= changes
        if rounds is not None:
            rounds[changes != 0] = next(clock)
        if (changed + _FEWEST_VISITS) * _CELLS_PER_VISIT < len(cells):
            for places in _follow_changes(grid, numbers, cells, np.flatnonzero(changes != 0)):
                if rounds is not None:
                    rounds[places] = next(clock)
            return _shortfalls(numbers, grid.box(np.add, cells))


def _follow_changes(grid: Bordered, numbers: Bytes, cells: Bytes, changed: Ints) -> Iterator[Ints]:
    """The same rounds as the stencils make, visiting only the numbers beside a change."""
    while len(changed):
        beside = grid.around(changed).ravel()
        visited = sorted_distinct(beside[numbers[beside] < COVERED])
        around = np.ascontiguousarray(grid.around(visited).T)
        known = cells[around]
        verdicts = _verdicts(*_shortfalls(numbers[visited], known.sum(axis=0, dtype=np.uint8)))
        changes = verdicts * (known & np.uint8(UNDECIDED))
        changed = around[changes != 0]
        cells[changed] = 0
        cells[around[changes == _TO_MINE]] = KNOWN_MINE
        yield changed
