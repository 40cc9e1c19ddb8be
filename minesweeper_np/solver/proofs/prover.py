"""One proof in one position: search until the cell is decided, then trace, _prune and word it.

The steps are first gathered backward from the cell, each bringing in those that decided the cells
beside its numbers. Then, from the last to the first, a step is dropped if the cell still follows
without it. No clue needs that test, because the search takes only steps that can spare none.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.codes import FLAG
from minesweeper_np.solver.counting.single_numbers import UNDECIDED
from minesweeper_np.solver.proofs.clues import (
    TOTAL,
    Clue,
    Exhausted,
    Findings,
    Forced,
    Reason,
    Rest,
    Work,
    forced,
)
from minesweeper_np.solver.proofs.search import EXHAUSTIVE, StepSearch
from minesweeper_np.solver.proofs.steps import Proof, Wording

_MAX_WORK = 500_000  # for the search, and again for pruning; a unit is about one state or one cell
_RIVALS = 4  # equally easy safe cells whose chains are compared

# The masks of the cells that are (safe, mines) in every layout, or None if they are unknown.
Certain = tuple[Bools, Bools] | None
_SKIPS_PER_UNIT = 10  # passing over a step that a loss does not touch is cheap


@dataclass(slots=True)
class Link:
    """One step of a chain."""

    reason: Reason
    first_clues: list[Clue]  # as they were before any cell was decided
    decides: set[int]


@dataclass
class Prover:
    """Proves `goal`, or else the easiest safe cell among the places that are `wanted`."""

    known: Findings
    goal: int | None
    wanted: Bools  # flat and bordered
    minimal: bool = True

    def is_done(self) -> bool:
        """Whether there is a proof already. If so, it becomes the `goal`."""
        known = self.known
        if self.goal is not None:
            return not known.is_undecided(self.goal)
        codes, cells, time = known.arrays
        safe = ((cells == 0) & (time > 0) & self.wanted).nonzero()[0]
        if len(safe):
            safe = safe[np.lexsort((time[safe], codes[safe] == FLAG))[:_RIVALS]]
            safe = safe[(codes[safe] == codes[safe[0]]) & (time[safe] == time[safe[0]])]
            # After a search, all of these come from its last step, and so have the same chain.
            self.goal = int(safe[0]) if known.reasons else self._with_shortest_chain(safe.tolist())
        return self.goal is not None

    def _with_shortest_chain(self, cells: list[int]) -> int:
        lengths = {}
        for cell in cells:
            lengths[cell] = len(_gather(self.known, cell))
            if lengths[cell] <= self.known.time[cell]:  # one step per round cannot be beaten
                return cell
        return min(lengths, key=lengths.__getitem__)

    def search(self, certain: Certain) -> bool:
        """Take steps until there is a proof, and return whether there is one."""
        known, provable, focus = self.known, None, self.goal
        if certain is not None:
            values = known.grid.pad(certain[0] | certain[1] * np.uint8(2), 0)
            values *= known.arrays[1] == UNDECIDED
            provable = set(values.nonzero()[0].tolist())
            if focus is None:
                focus = int(((values == 1) & self.wanted).argmax())
            if focus not in provable:
                return False
        try:
            search = StepSearch(known, focus, provable, Work(_MAX_WORK))
            while decided := search.advance():
                if any(map(self._ends_search, decided)):
                    break
        except Exhausted:
            self.minimal = False
            if certain is not None and focus is not None:
                self._leap(focus, bool(values[focus] == 2))
        return self.is_done()

    def _ends_search(self, cell: int) -> bool:
        if self.goal is None:
            return bool(self.wanted[cell]) and not self.known.is_mine(cell)
        return cell == self.goal

    def _leap(self, cell: int, is_mine: bool) -> None:
        """Decide a certain cell in one step, from all that the exact solver used."""
        known = self.known
        if known.total is None:
            reason = tuple(known.linked(known.numbers_beside([cell])))
        else:
            reason = (*known.open_numbers(), TOTAL)
        known.decide(reason, Forced({cell: is_mine}))

    def chain(self) -> list[Link]:
        """The steps of the proof that `is_done` found."""
        assert self.goal is not None
        if not self.known.time[self.goal]:
            return []
        chain = _gather(self.known, self.goal)
        if self.minimal:
            chain, self.minimal = _prune(self.known, chain, self.goal, Work(_MAX_WORK))
        return chain

    def difficulty(self) -> int:
        """The difficulty of that proof, which seldom needs its chain."""
        sizes = [1, *map(len, self.known.reasons.values())]
        # The search goes past easier steps only when it must, and its last step is always needed.
        if max(sizes) <= EXHAUSTIVE or max(sizes) == sizes[-1]:
            return max(sizes)
        return max(len(link.reason) for link in self.chain())

    def proof(self) -> Proof:
        """That proof, with its words."""
        known, chain = self.known, self.chain()
        assert self.goal is not None
        is_used, steps = _later_uses(chain, self.goal), []
        for index, (link, clues, rest) in enumerate(_replayed(known, chain)):
            cells = sorted(link.decides)
            numbers = link.reason[: len(clues)]
            # Steps that argue cell by cell name only the cells that the proof goes on to use.
            if rest or (len(clues) > 2 and not Wording(known, numbers, clues, cells).two_sides()):
                cells = [cell for cell in cells if is_used(cell, index)] or cells
            steps.append(Wording(known, numbers, clues, cells).step(rest))
        return Proof(known.cell(self.goal), known.is_mine(self.goal), tuple(steps), self.minimal)


def _later_uses(chain: list[Link], goal: int) -> Callable[[int, int], bool]:
    """A test of whether a cell is the goal, or is counted by a step after some index."""
    last_use = {
        cell: index
        for index, link in enumerate(chain)
        for clue in link.first_clues
        for cell in clue.cells
    }
    last_total = max((i for i, link in enumerate(chain) if TOTAL in link.reason), default=0)
    return lambda cell, index: cell == goal or index < max(last_use.get(cell, 0), last_total)


def _gather(known: Findings, goal: int) -> list[Link]:
    """The steps that led to `goal`, in their order. Some may be spare."""
    time, links = known.time, dict[tuple[int, Reason], Link]()
    wanted, seen, single_times = [goal], {goal}, dict[int, int]()
    for cell in wanted:
        now = time[cell]
        reason = known.reasons.get(now) or (_number_for(known, cell, single_times),)
        if (now, reason) not in links:
            clues = [known.first_clue(number) for number in reason if number != TOTAL]
            near = {other for clue in clues for other in clue.cells}
            if TOTAL in reason:
                near = set(np.flatnonzero(known.arrays[2]).tolist())
            links[now, reason] = Link(reason, clues, {c for c in near if time[c] == now})
            needs = {other for other in near if 0 < time[other] < now}
            if len(reason) == 1:  # mines follow from safe cells alone, and safe cells from mines
                needs = {other for other in needs if known.is_mine(other) != known.is_mine(cell)}
                single_times[reason[0]] = now
            wanted += sorted(needs - seen)
            seen |= needs
    chain = [links[key] for key in sorted(links)]
    _claim_cells(known, chain)
    return chain


def _number_for(known: Findings, cell: int, single_times: dict[int, int]) -> int:
    """A number that decided `cell` in its round: one in the chain, or else the least dependent."""
    time, now, is_mine, choices = known.time, known.time[cell], known.is_mine(cell), []
    for number in known.numbers_beside([cell]):
        if single_times.get(number) == now:
            return number
        opposite = [
            c for c in known.first_clue(number).cells if known.cells[c] != known.cells[cell]
        ]
        if all(0 < time[other] < now and known.is_mine(other) != is_mine for other in opposite):
            choices.append((sum(time[other] for other in opposite), number))
    return min(choices)[1]


def _claim_cells(known: Findings, chain: list[Link]) -> None:
    """Give each step the cells that it decides when only the chain comes before it."""
    decided: set[int] = set()
    for link in chain:
        if len(link.reason) == 1 and link.first_clues:
            link.decides = set(link.first_clues[0].cells) - decided
        decided |= link.decides


def _reduced(known: Findings, clue: Clue, is_known: Callable[[int], bool]) -> Clue:
    """What is left of `clue` once the cells that are known have been taken out."""
    gone = list(filter(is_known, clue.cells))
    return Clue(clue.cells.difference(gone), clue.missing - sum(map(known.is_mine, gone)))


def _prune(known: Findings, chain: list[Link], goal: int, work: Work) -> tuple[list[Link], bool]:
    """`chain` without its spare steps, and whether the budget let every step be tested."""
    step_of = {cell: index for index, link in enumerate(chain) for cell in link.decides}
    try:
        for index in reversed(range(len(chain))):
            if (changes := _without(known, chain, index, goal, step_of, work)) is not None:
                for changed in changes:
                    for cell in chain[changed].decides:
                        del step_of[cell]
                for changed, decides in changes.items():
                    chain[changed].decides = decides
                    step_of.update(dict.fromkeys(decides, changed))
    except Exhausted:
        return [link for link in chain if link.decides], False
    return [link for link in chain if link.decides], True


def _without(
    known: Findings,
    chain: list[Link],
    dropped: int,
    goal: int,
    step_of: dict[int, int],
    work: Work,
) -> dict[int, set[int]] | None:
    """What the steps that change would decide without step `dropped`; None if `goal` is lost."""
    lost, changes = set(chain[dropped].decides), {dropped: set[int]()}

    def is_known(cell: int) -> bool:
        return step_of.get(cell, index) < index and cell not in lost

    for index in range(dropped + 1, len(chain)):
        link = chain[index]
        work.spend(1 / _SKIPS_PER_UNIT)
        if not link.decides or (
            TOTAL not in link.reason and all(lost.isdisjoint(c.cells) for c in link.first_clues)
        ):
            continue
        clues = [_reduced(known, clue, is_known) for clue in link.first_clues]
        rest = None
        if TOTAL in link.reason:
            work.spend(len(step_of) / _SKIPS_PER_UNIT)
            rest = _rest_after(known, list(filter(is_known, step_of)))
        found = forced(clues, rest, work)
        if not found:
            return None  # every later step has been shown to be needed
        decides, lost = set(found.cells), lost | link.decides
        if found.outside is not None:
            decides |= lost.difference(*(clue.cells for clue in clues))
        changes[index], lost = decides, lost - decides
    return None if goal in lost else changes


def _rest_after(known: Findings, decided: list[int] | set[int]) -> Rest:
    cells, mines = known.first_rest
    return Rest(cells - len(decided), mines - sum(map(known.is_mine, decided)))


def _replayed(known: Findings, chain: list[Link]) -> Iterator[tuple[Link, list[Clue], Rest | None]]:
    """Each step with what its numbers, and the total if it is used, say at that point."""
    decided: set[int] = set()
    for link in chain:
        clues = [_reduced(known, clue, decided.__contains__) for clue in link.first_clues]
        yield link, clues, _rest_after(known, decided) if TOTAL in link.reason else None
        decided |= link.decides
