"""Exactly solved positions that have no safe cell, in the form that the rules of a guess read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, sums
from minesweeper_np.core.codes import MINE
from minesweeper_np.solver.exact.frontiers import Frontiers, find_frontiers
from minesweeper_np.solver.exact.single_numbers import UNDECIDED, deduce
from minesweeper_np.solver.guesses.places import Places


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
    deduction = deduce(np.where(mined, np.uint8(MINE), views))
    risks, undecided = np.ones(len(deduction.cells)), deduction.cells == UNDECIDED
    deduction.grid.unpad(risks)[...] = probabilities.astype(np.float32)
    return Stack(
        places=Places(deduction.grid),
        risks=risks,
        undecided=undecided,
        eligible=undecided,
        frontiers=find_frontiers(deduction),
        all_undecided=spans.from_mask(undecided),
        mines=mines - np.count_nonzero(mined, axis=(1, 2)),
        total=mines,
        view=views.__getitem__,
    )
