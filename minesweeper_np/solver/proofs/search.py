"""The search for steps, which always takes one with the fewest clues.

Deciding a cell never makes another step harder, so it does no harm to take every easy step first.
All the steps of one, two and three clues are tried, and so a cell is reached with the least
difficulty whenever three clues suffice. Past that, a set of numbers is grown round a certain cell
until it forces something, and then every number that it can spare is dropped.
"""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import combinations, islice

from minesweeper_np.solver.proofs.clues import TOTAL, Clue, Findings, Forced, Reason, Work, forced

EXHAUSTIVE = 3  # every step of up to so many clues is tried
_MOST_MISSING = 7  # of a number that decides nothing by itself
_FEW_CELLS = 1000  # a tangle of more is searched only near the focus
_SEEDS = 3  # the certain cells round which a hard step is sought
_FIRST_NUMBERS = 8  # round a seed; then twice as many, and so on

Found = tuple[Reason, Forced]


class StepSearch:
    """The steps that lead toward `focus`, a cell whose surroundings are tried first.

    `certain` holds the undecided cells that can be proved at all, or is None if they are unknown.
    """

    def __init__(
        self, known: Findings, focus: int | None, certain: set[int] | None, work: Work
    ) -> None:
        self.known, self.certain, self.work = known, certain, work
        self.has_total = known.total is not None
        self._focus = known.cell(focus or 0)
        self._seeds = [] if focus is None else [focus]
        # For steps of 1, 2 and 3 numbers: a heap of the numbers that may be part of a new one.
        self._untried: list[list[tuple[int, int]]] = [[] for _ in range(EXHAUSTIVE)]
        self._tried: set[frozenset[Clue]] = set()
        self._partners: dict[int, set[int]] = {}
        numbers: Iterable[int]
        if certain is not None:
            numbers = known.numbers_beside(certain)
        elif focus is None or known.rest.cells <= _FEW_CELLS:
            numbers = self._charged(known.open_numbers())
        else:
            numbers = self._charged(islice(known.linked(known.numbers_beside([focus])), _FEW_CELLS))
        self._reconsider(numbers, 1)

    def advance(self) -> list[int]:
        """Take the easiest step, and return the cells that it decides: none if there is no step."""
        for clues in range(1, EXHAUSTIVE + 1):
            if step := self._of_numbers(clues) or self._with_total(clues - 1):
                break
        else:
            step = self._hard_step()
        if step is None:
            return []
        decided = self.known.decide(*step)
        self._partners.clear()
        if self.certain is not None:
            self.certain.difference_update(decided)
        self._reconsider(self.known.numbers_beside(decided), 0)
        return decided

    def _charged(self, numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            self.work.spend(10)
            yield number

    def _distance(self, place: int) -> int:
        row, col = self.known.cell(place)
        return (row - self._focus[0]) ** 2 + (col - self._focus[1]) ** 2

    def _reconsider(self, numbers: Iterable[int], first_heap: int) -> None:
        for number in numbers:
            entry = self._distance(number), number
            for heap in self._untried[first_heap:]:
                heappush(heap, entry)

    def _forced(self, reason: Reason) -> Forced:
        clues = [self.known.clue(number) for number in reason if number != TOTAL]
        return forced(clues, self.known.rest if TOTAL in reason else None, self.work)

    def _beside(self, number: int) -> set[int]:
        """The other numbers that share an undecided cell with `number`."""
        if number not in self._partners:
            self._partners[number] = self.known.numbers_beside(self.known.clue(number).cells)
            self._partners[number].discard(number)
        return self._partners[number]

    def _of_numbers(self, count: int) -> Found | None:
        heap = self._untried[count - 1]
        while heap:
            self.work.spend(10)
            for reason in self._promising(heap[0][1], count):
                if found := self._forced(reason):
                    return reason, found  # the number stays, since it may be part of more
            heappop(heap)
        return None

    def _promising(self, number: int, count: int) -> Iterator[Reason]:
        """The linked sets of `count` numbers that include `number` and may force something."""
        clue = self.known.clue
        cells, missing = own = clue(number)
        if count == 1:
            yield (number,)
        elif count == 2:
            for other in sorted(self._beside(number)):
                # One needs more mines than the other by just the cells that it has to itself.
                their_cells, extra = clue(other).cells, missing - clue(other).missing
                if extra == len(cells - their_cells) or -extra == len(their_cells - cells):
                    yield number, other
        else:
            for second in sorted(self._beside(number)):
                thirds = sorted(self._beside(number) | self._beside(second))
                self.work.spend(len(thirds))
                for third in thirds:
                    clues = frozenset((own, clue(second), clue(third)))
                    if len(clues) == count and clues not in self._tried and self._may_force(clues):
                        yield number, second, third
                        self._tried.add(clues)

    def _may_force(self, clues: Iterable[Clue]) -> bool:
        certain = self.certain
        return certain is None or not all(certain.isdisjoint(clue.cells) for clue in clues)

    def _distinct_numbers(self) -> list[int]:
        """The open numbers, frontier by frontier, without those that repeat another's clue."""
        numbers = self._charged(self.known.linked(self.known.open_numbers()))
        return list({self.known.clue(number): number for number in numbers}.values())

    def _with_total(self, count: int) -> Found | None:
        """A step of the total and `count` numbers, which must hold all the mines or safe cells."""
        if not self.has_total:
            return None
        cells, mines = self.known.rest
        if min(mines, cells - mines) > _MOST_MISSING * count:
            return None
        for numbers in combinations(self._distinct_numbers() if count else (), count):
            clues = [self.known.clue(number) for number in numbers]
            held, room = sum(c.missing for c in clues), sum(len(c.cells) for c in clues)
            if (held >= mines or room - held >= cells - mines) and (
                found := self._forced((*numbers, TOTAL))
            ):
                return (*numbers, TOTAL), found
        return None

    def _hard_step(self) -> Found | None:
        seeds = self._seeds if self.certain is None else sorted(self.certain)
        best: Reason | None = None
        barren: set[int] = set()  # the numbers of frontiers that force nothing
        tries = 0
        for seed in sorted(seeds, key=self._distance):
            beside = sorted(self.known.numbers_beside([seed]))
            if not beside or beside[0] in barren:
                continue
            if reason := self._grown(beside, barren):
                best, tries = min(best or reason, reason, key=len), tries + 1
                if len(best) == EXHAUSTIVE + 1 or tries == _SEEDS:
                    break
        if best is None and self.has_total:
            everything = (*self._distinct_numbers(), TOTAL)
            if self._forced(everything):
                # The total's steps are shortest with the numbers that hold the most mines.
                order = sorted(everything[:-1], key=lambda n: self.known.clue(n).missing)
                best = self._shrunk(everything, [*order, TOTAL])
        return None if best is None else (best, self._forced(best))

    def _grown(self, beside: list[int], barren: set[int]) -> Reason | None:
        """A step among the numbers that are nearest to `beside`, with none to spare."""
        frontier, numbers = self._charged(self.known.linked(beside)), list[int]()
        while more := list(islice(frontier, len(numbers) or _FIRST_NUMBERS)):
            numbers += more
            reason = tuple({self.known.clue(number): number for number in numbers}.values())
            if self._forced(reason):
                return self._shrunk(reason, reversed(reason))
        barren.update(numbers)
        return None

    def _shrunk(self, reason: Reason, order: Iterable[int]) -> Reason:
        for number in order:
            fewer = tuple(other for other in reason if other != number)
            if len(fewer) > EXHAUSTIVE and self._forced(fewer):
                reason = fewer
        return reason
