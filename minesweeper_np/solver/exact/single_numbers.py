"""The two single-number rules, on a whole stack.

A number whose mines are all known makes its other neighbours safe. A number with just as many
undecided neighbours as missing mines makes them all mines.

The stack lies in one flat array with a border round each position, so that neighbours are fixed
offsets and a 3x3 box is four shifted operations on one long line.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Array, Bools, Bytes, Ints, sorted_distinct
from minesweeper_np.engine.codes import COVERED, FLAG, MINE
from minesweeper_np.engine.stencils import bordered_box

# What is known of a cell; 0 is safe. One box sum counts both kinds, each in a half of the byte.
UNDECIDED, KNOWN_MINE = 1, 16
_TO_MINE = UNDECIDED ^ KNOWN_MINE  # XORed onto an undecided cell; UNDECIDED makes it safe
_NO_NUMBER = 64  # stays above any count when mines are taken from it
_CELLS_PER_VISIT = 400  # a stencil passes this many cells in the time that one visit takes
_FEWEST_VISITS = 100  # a round of visits costs this many even when it makes none


class Grid(NamedTuple):
    """Where the cells of a stack lie in its flat, bordered array."""

    positions: int
    rows: int
    cols: int

    @property
    def stride(self) -> int:
        """The length of one position."""
        return (self.rows + 2) * (self.cols + 1)

    @property
    def offsets(self) -> Ints:
        """The steps to the eight neighbours, in row-major order."""
        down = self.cols + 1
        return np.array([-down - 1, -down, 1 - down, -1, 1, down - 1, down, down + 1])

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
        """`combine` folded over the 3x3 box of each cell. The border of `flat` must be 0."""
        return bordered_box(combine, flat, self.cols + 1)


class Deduction(NamedTuple):
    """A stack once the rules give no more. All arrays are flat and bordered."""

    grid: Grid
    cells: Bytes  # 0, UNDECIDED or KNOWN_MINE
    is_number: Bools
    missing: Bytes  # a number's mines that are not known yet; wraps round if it has too many
    undecided: Bytes  # how many undecided neighbours a number has


def deduce(views: Bytes, *, trust_flags: bool = False) -> Deduction:
    """Apply both rules to checked views, (positions, rows, cols), until nothing changes."""
    grid = Grid(*views.shape)
    codes = grid.pad(views, _NO_NUMBER)
    is_number = codes < COVERED
    first_mine_code = FLAG if trust_flags else MINE
    is_mine = (codes >= first_mine_code) & (codes < _NO_NUMBER)
    cells = is_mine.view(np.uint8) * np.uint8(KNOWN_MINE)
    cells |= ((codes < first_mine_code) ^ is_number).view(np.uint8)
    codes |= (~is_number).view(np.uint8) * np.uint8(_NO_NUMBER)
    return Deduction(grid, cells, is_number, *_settle(grid, codes, cells))


def _shortfalls(numbers: Bytes, box_sums: Bytes) -> tuple[Bytes, Bytes]:
    """The missing mines and the undecided neighbours of each number."""
    return numbers - box_sums // np.uint8(KNOWN_MINE), box_sums & np.uint8(KNOWN_MINE - 1)


def _verdicts(missing: Bytes, undecided: Bytes) -> Bytes:
    """What each number does to its undecided neighbours. In a conflict, ORing makes it a mine."""
    verdicts: Bytes = (missing == undecided).view(np.uint8) * np.uint8(_TO_MINE)
    verdicts |= (missing == 0).view(np.uint8)
    return verdicts


def _settle(grid: Grid, numbers: Bytes, cells: Bytes) -> tuple[Bytes, Bytes]:
    """Decide `cells` in place, and return the shortfalls that remain."""
    while True:
        missing, undecided = _shortfalls(numbers, grid.box(np.add, cells))
        changes = grid.box(np.bitwise_or, _verdicts(missing, undecided) * (undecided != 0))
        changes *= cells & np.uint8(UNDECIDED)
        changed = np.count_nonzero(changes)
        if not changed:
            return missing, undecided
        cells ^= changes
        if (changed + _FEWEST_VISITS) * _CELLS_PER_VISIT < len(cells):
            _follow_changes(grid.offsets, numbers, cells, np.flatnonzero(changes != 0))
            return _shortfalls(numbers, grid.box(np.add, cells))


def _follow_changes(offsets: Ints, numbers: Bytes, cells: Bytes, changed: Ints) -> None:
    """The same rounds as the stencils make, visiting only the numbers beside a change."""
    while len(changed):
        beside = (changed[:, None] + offsets).ravel()
        visited = sorted_distinct(beside[numbers[beside] < COVERED])
        around = offsets[:, None] + visited
        known = cells[around]
        verdicts = _verdicts(*_shortfalls(numbers[visited], known.sum(axis=0, dtype=np.uint8)))
        changes = verdicts * (known & np.uint8(UNDECIDED))
        changed = around[changes != 0]
        cells[changed] = 0
        cells[around[changes == _TO_MINE]] = KNOWN_MINE
