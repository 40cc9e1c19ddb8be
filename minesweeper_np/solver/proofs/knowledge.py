"""What is known of one position, and when and why each cell was decided.

NumPy applies the single-number rules to a whole stack, and notes the round that decides each cell.
Nothing else is read ahead: a number is looked at only when the search or the proof reaches it.
Cells are places in the solver's flat, bordered array.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes
from minesweeper_np.core.codes import COVERED
from minesweeper_np.solver.exact.single_numbers import (
    KNOWN_MINE,
    NO_NUMBER,
    UNDECIDED,
    Grid,
    deduce,
)
from minesweeper_np.solver.proofs.forcing import Clue, Forced, Rest
from minesweeper_np.solver.proofs.steps import Place

TOTAL = -1  # stands for the total among the numbers of a step
Reason = tuple[int, ...]  # the numbers of a step, and then TOTAL if it uses that


class Knowledge:
    """One position. `time` is 0 on a cell that was known from the start or is still undecided."""

    def __init__(
        self, grid: Grid, codes: Bytes, cells: Bytes, time: Array, total: int | None
    ) -> None:
        self.grid, self.total = grid, total
        self.arrays = codes, cells, time
        # A memoryview gives Python integers several times as fast as an array does.
        self.codes: Any = codes.data
        self.cells: Any = cells.data
        self.time: Any = time.data
        self.offsets: list[int] = grid.offsets.tolist()
        self.now = int(time.max())
        self.reasons: dict[int, Reason] = {}  # by time, for the steps after the rounds
        self._clues: dict[int, Clue] = {}
        self._first_clues: dict[int, Clue] = {}

    def place(self, cell: Place) -> int:
        return (cell[0] + 1) * (self.grid.cols + 1) + cell[1]

    def cell(self, place: int) -> Place:
        return divmod(place - self.grid.cols - 1, self.grid.cols + 1)

    def is_mine(self, place: int) -> bool:
        return bool(self.cells[place] == KNOWN_MINE)

    def is_undecided(self, place: int) -> bool:
        return bool(self.cells[place] == UNDECIDED)

    def numbers_beside(self, places: Iterable[int]) -> set[int]:
        codes, offsets = self.codes, self.offsets
        return {p + step for p in places for step in offsets if codes[p + step] < COVERED}

    def clue(self, number: int) -> Clue:
        """What `number` says now."""
        if (clue := self._clues.get(number)) is None:
            undecided, missing, cells = [], self.codes[number], self.cells
            for step in self.offsets:
                if known := cells[number + step]:
                    if known == UNDECIDED:
                        undecided.append(number + step)
                    else:
                        missing -= 1
            clue = self._clues[number] = Clue(frozenset(undecided), missing)
        return clue

    def first_clue(self, number: int) -> Clue:
        """What `number` said before any cell was decided."""
        if (clue := self._first_clues.get(number)) is None:
            undecided, missing, cells, time = [], self.codes[number], self.cells, self.time
            for step in self.offsets:
                if time[number + step] or cells[number + step] == UNDECIDED:
                    undecided.append(number + step)
                elif cells[number + step]:
                    missing -= 1
            clue = self._first_clues[number] = Clue(frozenset(undecided), missing)
        return clue

    @cached_property
    def rest(self) -> Rest:
        """What the total says now."""
        _, cells, _ = self.arrays
        found = int(np.count_nonzero(cells == KNOWN_MINE))
        return Rest(int(np.count_nonzero(cells == UNDECIDED)), (self.total or 0) - found)

    @cached_property
    def first_rest(self) -> Rest:
        """What the total said before any cell was decided."""
        _, cells, time = self.arrays
        decided = cells[time > 0]
        return Rest(
            self.rest.cells + len(decided), self.rest.mines + int(np.count_nonzero(decided))
        )

    def open_numbers(self) -> list[int]:
        """All the numbers that have an undecided neighbour."""
        codes, cells, _ = self.arrays
        beside = self.grid.box(np.bitwise_or, cells) & UNDECIDED
        numbers: list[int] = np.flatnonzero(beside & (codes < COVERED)).tolist()
        return numbers

    def linked(self, numbers: Iterable[int]) -> Iterator[int]:
        """Each of `numbers`, followed by the rest of its frontier in breadth-first order."""
        seen: set[int] = set()
        for origin in numbers:
            queue = [] if origin in seen else [origin]
            seen.add(origin)
            for number in queue:
                yield number
                fresh = self.numbers_beside(self.clue(number).cells) - seen
                seen |= fresh
                queue += sorted(fresh)

    def decide(self, reason: Reason, found: Forced) -> list[int]:
        """Record a step, and return the cells that it decided."""
        self.now += 1
        self.reasons[self.now] = reason
        verdicts = found.cells
        if found.outside is not None:
            inside = {cell for number in reason[:-1] for cell in self.clue(number).cells}
            outside = set(np.flatnonzero(self.arrays[1] == UNDECIDED).tolist()) - inside
            verdicts = verdicts | dict.fromkeys(outside, found.outside)
        self.rest = Rest(self.rest.cells - len(verdicts), self.rest.mines - sum(verdicts.values()))
        for cell, is_mine in verdicts.items():
            self.cells[cell], self.time[cell] = KNOWN_MINE * is_mine, self.now
        for number in self.numbers_beside(verdicts):
            self._clues.pop(number, None)
        return sorted(verdicts)


def know_each(views: Bytes, totals: Iterable[int | None], trust_flags: bool) -> Iterator[Knowledge]:
    """Each position of a stack, once the single-number rules give no more."""
    grid = Grid(*views.shape)
    time = np.zeros(grid.positions * grid.stride, dtype=np.int32)
    cells = deduce(views, trust_flags=trust_flags, rounds=time).cells
    rows = (flat.reshape(-1, grid.stride) for flat in (grid.pad(views, NO_NUMBER), cells, time))
    for arrays in zip(*rows, totals, strict=False):
        yield Knowledge(grid._replace(positions=1), *arrays)
