"""A set of cells that is cheap to change however large it is.

The set is the exclusive or of a few levels of spans, each far smaller than the one before, and of a
Python set of single cells. A change lands in the smallest level, and a level is merged into the one
before when it nears its size. Levels are never written to, so copies share them.
"""

from functools import reduce

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.spans import Spans

LEVEL_RATIO = 16
SMALLEST_LEVEL = 1024  # merging this many edges costs less than searching one more level
MOST_SINGLES = 1024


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
        if len(self._singles) > MOST_SINGLES:
            self.levels()

    def toggle(self, cells: Spans) -> None:
        """Add those of `cells` that are out, and take out those that are in."""
        levels = self._levels.copy()
        while levels and len(levels[-1]) < max(LEVEL_RATIO * len(cells), SMALLEST_LEVEL):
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
