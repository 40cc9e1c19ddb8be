"""From all that was decided to the chain of steps that one cell needs.

The steps are first gathered backward from the cell, each bringing in those that decided the cells
beside its numbers. Then, from the last to the first, a step is dropped if the cell still follows
without it. No clue needs that test, because the search takes only steps that can spare none.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from minesweeper_np.solver.proofs.forcing import Clue, Exhausted, Rest, Work, forced
from minesweeper_np.solver.proofs.knowledge import TOTAL, Knowledge, Reason

_SKIPS_PER_UNIT = 10  # passing over a step that a loss does not touch is cheap


@dataclass(slots=True)
class Link:
    """One step of a chain."""

    reason: Reason
    first_clues: list[Clue]  # as they were before any cell was decided
    decides: set[int]


def gather(known: Knowledge, goal: int) -> list[Link]:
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


def _number_for(known: Knowledge, cell: int, single_times: dict[int, int]) -> int:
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


def _claim_cells(known: Knowledge, chain: list[Link]) -> None:
    """Give each step the cells that it decides when only the chain comes before it."""
    decided: set[int] = set()
    for link in chain:
        if len(link.reason) == 1 and link.first_clues:
            link.decides = set(link.first_clues[0].cells) - decided
        decided |= link.decides


def reduced(known: Knowledge, clue: Clue, is_known: Callable[[int], bool]) -> Clue:
    """What is left of `clue` once the cells that are known have been taken out."""
    gone = list(filter(is_known, clue.cells))
    return Clue(clue.cells.difference(gone), clue.missing - sum(map(known.is_mine, gone)))


def prune(known: Knowledge, chain: list[Link], goal: int, work: Work) -> tuple[list[Link], bool]:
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
    known: Knowledge,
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
        clues = [reduced(known, clue, is_known) for clue in link.first_clues]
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


def _rest_after(known: Knowledge, decided: list[int] | set[int]) -> Rest:
    cells, mines = known.first_rest
    return Rest(cells - len(decided), mines - sum(map(known.is_mine, decided)))


def replay(known: Knowledge, chain: list[Link]) -> Iterator[tuple[Link, list[Clue], Rest | None]]:
    """Each step with what its numbers, and the total if it is used, say at that point."""
    decided: set[int] = set()
    for link in chain:
        clues = [reduced(known, clue, decided.__contains__) for clue in link.first_clues]
        yield link, clues, _rest_after(known, decided) if TOTAL in link.reason else None
        decided |= link.decides
