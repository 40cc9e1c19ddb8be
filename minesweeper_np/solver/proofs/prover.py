"""One proof in one position: search until the cell is decided, then trace, prune and word it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.codes import FLAG
from minesweeper_np.solver.exact.single_numbers import UNDECIDED
from minesweeper_np.solver.proofs.chains import Link, gather, prune, replay
from minesweeper_np.solver.proofs.forcing import Exhausted, Forced, Work
from minesweeper_np.solver.proofs.knowledge import TOTAL, Knowledge
from minesweeper_np.solver.proofs.search import EXHAUSTIVE, Search
from minesweeper_np.solver.proofs.steps import Proof, Step
from minesweeper_np.solver.proofs.wording import Wording

MAX_WORK = 500_000  # for the search, and again for pruning; a unit is about one state or one cell
_RIVALS = 4  # equally easy safe cells whose chains are compared

# The masks of the cells that are (safe, mines) in every layout, or None if they are unknown.
Certain = tuple[Bools, Bools] | None


@dataclass
class Prover:
    """Proves `goal`, or else the easiest safe cell among the places that are `wanted`."""

    known: Knowledge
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
            lengths[cell] = len(gather(self.known, cell))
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
            search = Search(known, focus, provable, Work(MAX_WORK))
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
        chain = gather(self.known, self.goal)
        if self.minimal:
            chain, self.minimal = prune(self.known, chain, self.goal, Work(MAX_WORK))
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
        for index, (link, clues, rest) in enumerate(replay(known, chain)):
            cells = sorted(link.decides)
            numbers = link.reason[: len(clues)]
            # Steps that argue cell by cell name only the cells that the proof goes on to use.
            if rest or (len(clues) > 2 and not Wording(known, numbers, clues, cells).two_sides()):
                cells = [cell for cell in cells if is_used(cell, index)] or cells
            steps.append(
                Step(
                    tuple(map(known.cell, sorted(numbers))),
                    rest is not None,
                    tuple(known.cell(cell) for cell in cells if not known.is_mine(cell)),
                    tuple(known.cell(cell) for cell in cells if known.is_mine(cell)),
                    Wording(known, numbers, clues, cells).text(rest),
                )
            )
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
