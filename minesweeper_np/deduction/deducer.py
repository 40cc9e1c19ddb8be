"""All that logic proves on boards whose layout is known, at a cost that follows what changes.

There are three stages, and each runs only where the one before is stuck:

1. The patterns visit the tiles that are awake.
2. The exact solver gets the frontiers that have changed since it last saw them.
3. The total of mines is brought in, on the boards where it can matter.

Knowledge only grows, so the order of the work changes nothing about where it ends.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints, fold, sorted_distinct, sums
from minesweeper_np.deduction.frontier_solving import (
    Chances,
    Stuck,
    prove_by_numbers,
    read_frontiers,
    weigh_boards,
)
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import BEFORE_SOLVER, QUICK_PAIRS, SINGLES, spread
from minesweeper_np.deduction.tiling import Tiling, any_bits
from minesweeper_np.solver.counting.frontiers import Frontiers
from minesweeper_np.solver.counting.sweep import default_max_states

_SPREADS_PER_VISIT = 3
_MOVING_SHARE = 0.05  # the solver waits until no more than this share of the boards still moves


class Deducer(Knowledge):
    """Knowledge that grows by the exact solver too. It can go on after any change."""

    def __init__(self, tiling: Tiling, layout: Array, undecided: Array) -> None:
        super().__init__(tiling, layout, undecided)
        self.quickest_rules = QUICK_PAIRS if tiling.is_cut else BEFORE_SOLVER
        self.max_states: int | None = None  # of a frontier, and of a board for its total
        # The undecided cells as the solver last saw them. Where the two differ, it must look again.
        self._seen = tiling.on_board()
        self._changed = self._awake.copy()  # of each tile: since the solver saw it
        self._unweighed = np.ones(tiling.boards, dtype=bool)  # changed since the total was tried
        self._overweight = np.zeros(tiling.boards, dtype=bool)  # the total was past the budget
        self._tangles = np.empty(0, dtype=np.int64)  # a spot in each frontier past the budget

    def exact(self) -> Bools:
        """Of each board: false if something was left unsolved because it was past the budget."""
        exact = ~self._overweight
        exact[self.tiling.boards_at(self._tangles)] = False
        return exact

    def _numbers(self, tiles: Ints) -> Array:
        """The revealed cells of `tiles` that give a clue there."""
        words: Array = ~(self.undecided[tiles] | self.layout[tiles] | self.no_clues[tiles])
        return words

    def interior(self, tiles: Ints) -> Array:
        """The words of the undecided cells that `tiles` own and that touch no number."""
        words: Array = self.undecided[tiles] & ~spread(self._numbers(tiles)) & self.tiling.owned
        return words

    def frontiers(self, tiles: Ints, near: Array | None = None) -> Frontiers:
        """The frontiers in `tiles`, or only those of the numbers that touch a cell of `near`."""
        numbers = self._numbers(tiles) & spread(self.undecided[tiles]) & self.tiling.owned
        if near is not None:
            numbers &= spread(near)
        spots = self.tiling.spots_in(tiles, numbers)
        if near is None and self.tiling.is_cut:  # in the order of a view, which ties can hang on
            spots = spots[self.tiling.cells_at(spots).argsort()]
        return read_frontiers(self.tiling, self.undecided, self.layout, spots)

    # Changes

    def _wake(self, tiles: Ints) -> None:
        super()._wake(tiles)
        self._changed[tiles] = True
        self._unweighed[self.tiling.board[tiles]] = True

    def give_up(self, boards: Ints) -> None:
        super().give_up(boards)
        self._changed[self.tiling.tiles_of(boards)] = self._unweighed[boards] = False

    # The exact solver

    def _spread_changes(self, tiles: Ints) -> None:
        """Take out of `_seen` every cell of each frontier that has changed."""
        while len(tiles):
            undecided, numbers = self.undecided[tiles], self._numbers(tiles)
            seen = before = self._seen[tiles]
            for _ in range(_SPREADS_PER_VISIT):
                last, seen = seen, seen & ~(spread(spread(seen ^ undecided) & numbers) & undecided)
            self._seen[tiles] = seen
            woken = [tiles[any_bits(seen ^ last)], *self._clear(self._seen, tiles, before ^ seen)]
            tiles = sorted_distinct(np.concatenate(woken))
            self._changed[tiles] = True

    def solve_changes(self) -> None:
        """Decide what the numbers prove together, on the boards where the patterns are stuck."""
        is_stuck = ~self.moving()[self.tiling.board]
        if not len(tiles := (self._changed & is_stuck).nonzero()[0]):
            return
        self._spread_changes(tiles)
        tiles = (self._changed & is_stuck).nonzero()[0]
        read, tangles = self.tiling.read, self._tangles
        self._tangles = tangles[read(self._seen, tangles) & read(self.undecided, tangles)]
        undecided = self.undecided[tiles]
        frontiers = self.frontiers(tiles, self._seen[tiles] ^ undecided)
        self._seen[tiles], self._changed[tiles] = undecided, False
        if len(frontiers.size):
            decided, tangled = prove_by_numbers(frontiers, self.max_states or default_max_states(0))
            last_cells = frontiers.place[frontiers.size.cumsum() - 1]
            self._tangles = np.append(self._tangles, last_cells[tangled])
            self.take_verdicts(frontiers, decided)

    def take_verdicts(self, frontiers: Frontiers, decided: Bools) -> None:
        """Decide all the certain cells of some frontiers."""
        spots = frontiers.place[decided]
        are_mines = self.tiling.read(self.layout, spots)
        if are_mines.any():  # the solver has drawn all that follows from them, so nothing wakes
            tiles, words = self.tiling.words_at(spots[are_mines])
            for plane in (self.undecided, self._seen):
                plane[tiles] &= ~words
                list(self._clear(plane, tiles, words))
        if not are_mines.all():
            self.decide_spots(spots[~are_mines])

    def interior_counts(self, boards: Ints) -> tuple[Ints, Ints]:
        """How many safe cells, and how many mines, are undecided and touch no number."""
        tiles = self.tiling.tiles_of(boards)
        interior = self.interior(tiles)
        mines = interior & self.layout[tiles]
        return self.tiling.count(interior ^ mines), self.tiling.count(mines)

    def decide_interior(self, boards: Ints) -> None:
        """Decide all the cells of some boards that touch no number."""
        if len(tiles := self.tiling.tiles_of(boards)):
            interior = self.interior(tiles)
            filled = any_bits(interior)
            self._decide_words(tiles[filled], interior[filled])

    def stuck_positions(self, boards: Ints) -> Stuck:
        """What the solver needs to know of some boards on which the patterns find no more."""
        inner_safe, inner_mines = self.interior_counts(boards)
        frontiers = self.frontiers(self.tiling.tiles_of(boards))
        position, count = boards.searchsorted(frontiers.position), len(boards)
        is_mine = self.tiling.read(self.layout, frontiers.place)
        mines = np.bincount(frontiers.frontier[is_mine], minlength=len(position))
        # The total says nothing if the interior can make up for any change to any one frontier.
        matters = inner_mines < fold(np.maximum, position, frontiers.size - mines, count, 1)
        matters |= inner_safe < fold(np.maximum, position, mines, count, 1)
        left, interior = inner_mines + sums(position, mines, count), inner_safe + inner_mines
        return Stuck(boards, frontiers._replace(position=position), left, interior, matters)

    def take_chances(self, stuck: Stuck, chances: Chances, usable: Bools) -> None:
        """Decide the cells whose chance of a mine is 0 or 1, on the `usable` boards."""
        is_certain = (chances.interior == 0) | (chances.interior == 1)
        self.decide_interior(stuck.boards[usable & is_certain & (stuck.interior > 0)])
        is_certain = (chances.frontier == 0) | (chances.frontier == 1)
        is_certain &= usable[stuck.frontiers.position].repeat(stuck.frontiers.size)
        self.take_verdicts(stuck.frontiers, is_certain)

    def _weigh(self, stuck: Stuck) -> Bools:
        """Decide all that the numbers and the total prove. Returns which boards were in budget."""
        cells = len(stuck.frontiers.place) if self.tiling.is_cut else 0
        budget = self.max_states or default_max_states(cells)
        chances = weigh_boards(stuck, budget, certainty_only=True)
        solved = stuck.boards[chances.counted]
        tiles = self.tiling.tiles_of(solved)
        self._seen[tiles], self._changed[tiles] = self.undecided[tiles], False
        self._unweighed[solved] = self._overweight[solved] = False
        self.take_chances(stuck, chances, chances.counted)
        return chances.counted

    def solve_wholes(self) -> None:
        """The last two stages in one call, which is quicker on small boards."""
        boards = (self._unweighed & ~self.moving() & self.exact()).nonzero()[0]
        if len(boards):
            self._weigh(self.stuck_positions(boards))

    def use_total(self) -> None:
        """Decide what the total of mines proves, on the boards where all else is stuck."""
        self._overweight &= ~self._unweighed
        boards = (self._unweighed & self.exact()).nonzero()[0]
        self._unweighed[:] = False
        if len(boards) and (stuck := self.stuck_positions(boards)).total_matters.any():
            stuck = stuck.select(stuck.total_matters)
            self._overweight[stuck.boards] = ~self._weigh(stuck)

    # All the stages

    def rounds(self, level: str) -> Iterator[None]:
        """Deduce all that `level` proves. It pauses where the patterns are mostly stuck."""
        rules = SINGLES if level == "single" else self.quickest_rules
        while True:
            self.apply_patterns(rules, _MOVING_SHARE * np.count_nonzero(self.moving()))
            yield
            if level == "total" and not self.tiling.is_cut:
                self.solve_wholes()
            if level != "single":
                self.solve_changes()
            if level == "total" and not self._awake.any():
                self.use_total()
            if not self._awake.any():
                return

    def run(self, level: str = "total") -> None:
        """Deduce all that `level` proves. It may be called again after any change."""
        for _ in self.rounds(level):
            pass
