"""All that logic proves on boards whose layout is known, at a cost that follows what changes.

There are three stages, and each runs only where the one before is stuck:

1. The patterns visit the tiles that are awake.
2. The exact solver gets the frontiers that have changed since it last saw them.
3. The total of mines is brought in, on the boards where it can matter.

Knowledge only grows, so the order of the work changes nothing about where it ends. Frontiers are
read straight from the tiles, from a list of numbers, and the `place` of each cell is its spot.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints, fold, sorted_distinct, sums
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import (
    BEFORE_SOLVER,
    QUICK_PAIRS,
    SINGLES,
    WITH_PAIRS,
    is_box,
    or_across,
    or_down,
    spread,
)
from minesweeper_np.deduction.tiling import Tiling, any_bits
from minesweeper_np.solver.counting.constraints import (
    Chances,
    Constraints,
    all_chances,
    solve_constraints,
)
from minesweeper_np.solver.counting.frontiers import Frontiers, join_frontiers
from minesweeper_np.solver.counting.sweep import default_max_states

_SPREADS_PER_VISIT = 3
_MOVING_SHARE = 0.05  # the solver waits until no more than this share of the boards still moves


def bits_around(plane: Array, spots: Ints, tiling: Tiling) -> Array:
    """The bits of each spot's neighbours as one byte, in row-major order from the lowest bit."""
    line, lines, topology = plane.reshape(-1), spots // tiling.width, tiling.topology
    shifts = ((spots & (tiling.width - 1)) - topology.reach).astype(plane.dtype)
    if not is_box(topology):
        rows = {down: line.take(lines + down) >> shifts for down in dict(topology.offsets)}
        bits = np.zeros(len(spots), dtype=np.uint8)
        for down, right in reversed(topology.offsets):
            bits += bits + ((rows[down] >> right + topology.reach).astype(np.uint8) & 1)
        return bits
    above, level, below = (
        (line.take(lines + step) >> shifts).astype(np.uint8) for step in (-1, 0, 1)
    )
    around: Array = (above & 7) + (level & 1) * 8 + (level & 4) * 4 + below * 32
    return around


def _read_frontiers(
    tiling: Tiling, undecided: Array, layout: Array, numbers: Ints, thrifty: bool
) -> Frontiers:
    """The frontiers of the numbers at some spots. A frontier's position is its board."""
    if not len(numbers):
        return Frontiers(*[numbers] * len(Frontiers._fields))
    around = bits_around(undecided, numbers, tiling)
    missing = np.bitwise_count(around & bits_around(layout, numbers, tiling))
    links = np.unpackbits(around, bitorder="little").view(bool).nonzero()[0]
    number, direction = links >> 3, links & 7
    down, right = np.transpose(tiling.topology.offsets)
    names = spots = numbers.take(number) + (down * tiling.width + right).take(direction)
    if is_far := tiling.has_copies and tiling.topology != SQUARE:  # a spot may lie in the ring
        cells = tiling.topology.neighbours(tiling.cells_at(numbers), tiling.shape)
        names = cells.take(number * len(down) + direction)
    elif tiling.is_cut:  # a cell in an overlap has several spots
        names = tiling.cells_at(numbers).take(number)
        names += (down * tiling.shape[1] + right).take(direction)
    order = names.argsort(kind="stable")
    names = names.take(order)
    is_first = np.concatenate([[True], names[1:] != names[:-1]])
    firsts = is_first.nonzero()[0]
    cell = np.empty_like(order)
    cell[order] = is_first.cumsum() - 1
    place = tiling.spots_of(names.take(firsts)) if is_far else spots.take(order.take(firsts))
    return join_frontiers(place, tiling.boards_at(place), missing, number, cell, thrifty)


def _repeated(numbers: Array, undecided: Array) -> Array:
    """The numbers whose 3x3 box has the same undecided cells as the one to the left, or above."""
    columns, rows = or_down(undecided), or_across(undecided)
    repeated: Array = (numbers & ~(columns << 1)) << 1 & ~(columns >> 1)
    repeated[:, 2:-1] |= numbers[:, 1:-2] & ~(rows[:, :-3] | rows[:, 3:])
    return repeated


def _are_certain(chances: Floats) -> Bools:
    certain: Bools = (chances == 0) | (chances == 1)
    return certain


class Deducer(Knowledge):
    """Knowledge that grows by the exact solver too. It can go on after any change."""

    def __init__(self, tiling: Tiling, layout: Array, undecided: Array) -> None:
        super().__init__(tiling, layout, undecided)
        self.quickest_rules = QUICK_PAIRS if tiling.is_cut else BEFORE_SOLVER
        if not is_box(tiling.topology):  # pairs cost more there, so they run less often
            self.quickest_rules = WITH_PAIRS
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

    def _undecided_and_numbers(self, tiles: Ints) -> tuple[Array, Array]:
        """The words of `tiles`. The numbers are the revealed cells that give a clue there."""
        undecided = self.undecided.take(tiles, 0)
        return undecided, ~(undecided | self.layout.take(tiles, 0) | self.no_clues.take(tiles, 0))

    def _spread(self, words: Array) -> Array:
        return spread(words, self.tiling.topology)

    def interior(self, tiles: Ints) -> Array:
        """The words of the undecided cells that `tiles` own and that touch no number."""
        undecided = self.undecided.take(tiles, 0)
        revealed = ~(undecided | self.layout.take(tiles, 0) | self.off_board.take(tiles, 0))
        return self.tiling.own(undecided & ~self._spread(revealed), tiles)

    def frontiers(self, tiles: Ints, near: Array | None = None, thrifty: bool = False) -> Frontiers:
        """The frontiers in `tiles`, or only those of the numbers that touch a cell of `near`.

        `thrifty` saves work on small square boards, but may change the last bits of a chance.
        """
        undecided, numbers = self._undecided_and_numbers(tiles)
        numbers = self.tiling.own(numbers & self._spread(undecided), tiles)
        if near is not None:
            numbers &= self._spread(near)
        if thrifty := thrifty and self.tiling.topology == SQUARE and not self.tiling.is_cut:
            numbers &= ~_repeated(numbers, undecided)
        spots = self.tiling.spots_in(tiles, numbers)
        if near is None and self.tiling.is_cut:  # in the order of a view, which ties can hang on
            spots = spots[self.tiling.cells_at(spots).argsort()]
        return _read_frontiers(self.tiling, self.undecided, self.layout, spots, thrifty)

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
            undecided, numbers = self._undecided_and_numbers(tiles)
            seen = before = self._seen[tiles]
            for _ in range(_SPREADS_PER_VISIT):
                touched = self._spread(seen ^ undecided) & numbers
                last, seen = seen, seen & ~(self._spread(touched) & undecided)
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
            self._solve_apart(frontiers)

    def _solve_apart(self, frontiers: Frontiers) -> None:
        """Decide the certain cells of each frontier, as a position with a budget of its own."""
        each = np.arange(len(frontiers.size))
        apart = Constraints(frontiers._replace(position=each), interior=np.zeros_like(each))
        chances = self._solve(apart, 0)
        last_cells = frontiers.place[frontiers.size.cumsum() - 1]
        self._tangles = np.append(self._tangles, last_cells[~chances.in_budget])
        decided = _are_certain(chances.frontier) & chances.in_budget[frontiers.frontier]
        self._take_verdicts(frontiers, decided)

    def _solve(self, constraints: Constraints, cells: int) -> Chances:
        budget = self.max_states or default_max_states(cells)
        return all_chances(solve_constraints(constraints, budget, certainty_only=True))

    def _take_verdicts(self, frontiers: Frontiers, decided: Bools) -> None:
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

    def interior_counts(self, boards: Ints, safe: Ints, mines: Ints) -> tuple[Ints, Ints]:
        """How many safe cells and mines are undecided, besides those of the frontiers."""
        all_safe, all_mines = self.undecided_counts(boards)
        return all_safe - safe, all_mines - mines

    def decide_interior(self, boards: Ints) -> None:
        """Decide all the cells of some boards that touch no number."""
        if len(tiles := self.tiling.tiles_of(boards)):
            interior = self.interior(tiles)
            filled = any_bits(interior)
            self._decide_words(tiles[filled], interior[filled])

    def constraints(self, boards: Ints, thrifty: bool = False) -> Constraints:
        """What the solver needs to know of some boards on which the patterns find no more."""
        frontiers = self.frontiers(self.tiling.tiles_of(boards), thrifty=thrifty)
        position, count = boards.searchsorted(frontiers.position), len(boards)
        is_mine = self.tiling.read(self.layout, frontiers.place)
        mines = np.bincount(frontiers.frontier.compress(is_mine), minlength=len(position))
        safe, outer_mines = frontiers.size - mines, sums(position, mines, count)
        inner_safe, inner_mines = self.interior_counts(
            boards, sums(position, safe, count), outer_mines
        )
        # The total says nothing if the interior can make up for any change to any one frontier.
        matters = inner_mines < fold(np.maximum, position, safe, count, 1)
        matters |= inner_safe < fold(np.maximum, position, mines, count, 1)
        left, interior = inner_mines + outer_mines, inner_safe + inner_mines
        return Constraints(
            frontiers._replace(position=position), interior, left, total_matters=matters
        )

    def take_chances(
        self, boards: Ints, stuck: Constraints, chances: Chances, usable: Bools
    ) -> None:
        """Decide the cells whose chance of a mine is 0 or 1, on the `usable` ones of `boards`."""
        self.decide_interior(boards[usable & _are_certain(chances.interior) & (stuck.interior > 0)])
        is_usable = usable[stuck.frontiers.position].repeat(stuck.frontiers.size)
        self._take_verdicts(stuck.frontiers, _are_certain(chances.frontier) & is_usable)

    def _weigh(self, boards: Ints, stuck: Constraints) -> Bools:
        """Decide all that the numbers and the total prove. Returns which boards were in budget."""
        chances = self._solve(stuck, len(stuck.frontiers.place) if self.tiling.is_cut else 0)
        solved = boards[chances.in_budget]
        tiles = self.tiling.tiles_of(solved)
        self._seen[tiles], self._changed[tiles] = self.undecided[tiles], False
        self._unweighed[solved] = self._overweight[solved] = False
        self.take_chances(boards, stuck, chances, chances.in_budget)
        return chances.in_budget

    def solve_wholes(self) -> None:
        """The last two stages in one call, which is quicker on small boards."""
        boards = (self._unweighed & ~self.moving() & self.exact()).nonzero()[0]
        if len(boards):
            self._weigh(boards, self.constraints(boards))

    def use_total(self) -> None:
        """Decide what the total of mines proves, on the boards where all else is stuck."""
        self._overweight &= ~self._unweighed
        boards = (self._unweighed & self.exact()).nonzero()[0]
        self._unweighed[:] = False
        if len(boards):
            stuck = self.constraints(boards)
            if (matters := stuck.total_matters) is not None and matters.any():
                boards = boards[matters]
                self._overweight[boards] = ~self._weigh(boards, stuck.select(matters))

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
