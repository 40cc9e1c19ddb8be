"""Exactly solved positions that have no safe cell, in the form that the rules of a guess read.

A *place* is an index into the list of the cells that the rules look at. On small boards the list is
simply every cell of a stack, with a border round each position. On a large board it holds only the
cells near those that matter, so that a guess costs no pass over the board. Both lists are in
row-major order, so a tie goes to the same cell in either.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, sums
from minesweeper_np.core.codes import MINE
from minesweeper_np.core.stencils import threes
from minesweeper_np.solver.counting.frontiers import Frontiers, find_frontiers
from minesweeper_np.solver.counting.single_numbers import UNDECIDED, Bordered, settle_singles

REACH = 3  # no rule looks further than this from the cell that it scores


class Places:
    """Every cell of the flat, bordered array of `grid`. Place 0 is on the border."""

    def __init__(self, grid: Bordered) -> None:
        self.grid, self.width = grid, grid.cols + 1
        self.stride = grid.stride  # the places of one position

    def flat(self, places: Ints) -> Ints:
        """Where each place lies in the bordered array."""
        return places

    def cells(self, places: Ints) -> Ints:
        """The flat cell of each place, within its own position."""
        cells: Ints = self.grid.stack_index(self.flat(places)) % (self.grid.rows * self.grid.cols)
        return cells

    def on_board(self) -> Bools:
        """By place: whether it is a cell, and no part of the border."""
        return self.grid.pad(np.ones(self.grid[:3], dtype=np.uint8), 0).view(np.bool_)

    def below(self, places: Ints, rows: int) -> Ints:
        """The place that is `rows` further down, from -1 to 2. One to the right is 1 more."""
        return places + rows * self.width

    def moved_up(self, by_place: Array, rows: int) -> Array:
        """By place: the value that is `rows` below it."""
        return np.roll(by_place, -rows * self.width)

    def around(self, places: Ints) -> Ints:
        """The eight neighbours of each place in row-major order, as (8, places)."""
        return self.grid.offsets[:, None] + places

    def boxes(self, places: Ints) -> Ints:
        """The neighbours of each place and then the place itself, as (9, places)."""
        return np.vstack([self.around(places), places])

    def box_sums(self, counts: Array) -> Bytes:
        """By place: the sum of the one-byte `counts` over its 3x3 box. The border must hold 0."""
        return self.grid.box(np.add, counts.view(np.uint8))


class NearbyPlaces(Places):
    """The cells of one position that lie within `REACH` of some spans of its bordered array.

    Towards the rim of the list, a step may lead to the wrong place. It never leads into the spans.
    """

    def __init__(self, grid: Bordered, wanted: spans.Spans) -> None:
        super().__init__(grid)
        rows = np.arange(-REACH, REACH + 1)[:, None] * self.width
        ends = np.array([0, grid.stride - 1])  # a step that finds no place lands on this border
        starts = spans.merged([ends, *(wanted[::2] - REACH + rows)])
        stops = spans.merged([ends + 1, *(wanted[1::2] + REACH + rows)])
        listed = spans.joined(starts, stops).clip(0, grid.stride)
        self.listed = spans.ranges(listed[::2], listed[1::2])
        self.stride = len(self.listed)
        self._up, self._down = np.zeros((2, self.stride), dtype=np.int64)
        lower = self.find(self.listed + self.width).clip(max=self.stride - 1)
        upper = np.flatnonzero(self.listed[lower] == self.listed + self.width)
        self._down[upper], self._up[lower[upper]] = lower[upper], upper

    def find(self, flat: Ints) -> Ints:
        """The place of each of some listed indices of the bordered array."""
        return self.listed.searchsorted(flat)

    def flat(self, places: Ints) -> Ints:
        return self.listed[places]

    def on_board(self) -> Bools:
        rows, cols = np.divmod(self.listed, self.width)
        return (rows > 0) & (rows <= self.grid.rows) & (cols < self.grid.cols)

    def below(self, places: Ints, rows: int) -> Ints:
        for _ in range(abs(rows)):
            places = (self._down if rows > 0 else self._up)[places]
        return places

    def moved_up(self, by_place: Array, rows: int) -> Array:
        return by_place[self.below(np.arange(self.stride), rows)]

    def around(self, places: Ints) -> Ints:
        up, down = self._up[places], self._down[places]
        return np.array([up - 1, up, up + 1, places - 1, places + 1, down - 1, down, down + 1])

    def box_sums(self, counts: Array) -> Bytes:
        across = np.zeros(self.stride, dtype=np.uint8)
        threes(np.add, counts.view(np.uint8), 1, out=across[1:-1])
        return across + across.take(self._up) + across.take(self._down)


@dataclass(frozen=True)
class Stack:
    """Some positions on boards of one shape, with one total of mines."""

    places: Places
    risks: Floats  # by place; 1 on the border. They pass through float32, so rounding breaks no tie
    undecided: Bools  # by place
    eligible: Bools  # by place: undecided, and listed with all that lies within reach of it
    frontiers: Frontiers
    all_undecided: spans.Spans  # in the bordered array, whether they are listed as places or not
    mines: Ints  # of each position: those on its undecided cells
    total: int
    view: Callable[[int], Bytes]  # of a position; on a large board this is a pass over every cell

    def rows(self, by_place: Array) -> Array:
        """The same memory, with a row for each position."""
        return by_place.reshape(len(self.mines), -1)

    @cached_property
    def interior(self) -> Bools:
        """By place: undecided, and beside no number."""
        interior = self.undecided.copy()
        interior[self.frontiers.place] = False
        return interior

    @cached_property
    def undecided_beside(self) -> Bytes:
        """By place: how many of its neighbours are undecided."""
        return self.places.box_sums(self.undecided) - self.undecided

    @cached_property
    def interior_beside(self) -> Bytes:
        """By place: how many of its neighbours are in the interior."""
        return self.places.box_sums(self.interior) - self.interior

    @cached_property
    def undecided_cells(self) -> Ints:
        """Of each position: how many cells are undecided."""
        starts, stops = self.all_undecided[::2], self.all_undecided[1::2]
        return sums(starts // self.places.grid.stride, stops - starts, len(self.mines))

    @cached_property
    def interior_cells(self) -> Ints:
        """Of each position: how many cells are in the interior."""
        frontiers = self.frontiers
        return self.undecided_cells - sums(frontiers.position, frontiers.size, len(self.mines))


def stack_of_views(views: Bytes, mines: int, probabilities: Floats) -> Stack:
    """From whole views, (positions, rows, cols), and their chances of a mine."""
    mined = probabilities == 1
    settled = settle_singles(np.where(mined, np.uint8(MINE), views))
    risks, undecided = np.ones(len(settled.cells)), settled.cells == UNDECIDED
    settled.grid.unpad(risks)[...] = probabilities.astype(np.float32)
    return Stack(
        places=Places(settled.grid),
        risks=risks,
        undecided=undecided,
        eligible=undecided,
        frontiers=find_frontiers(settled),
        all_undecided=spans.from_mask(undecided),
        mines=mines - np.count_nonzero(mined, axis=(1, 2)),
        total=mines,
        view=views.__getitem__,
    )
