"""The players that open every certainly safe cell, and differ only in their guesses."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.patterns import QUICK_PAIRS, WITH_PAIRS
from minesweeper_np.deduction.risks import Risks
from minesweeper_np.engine.arrays import Bytes, Ints
from minesweeper_np.engine.codes import COVERED
from minesweeper_np.solver.analysis import Analysis, analyze_stack
from minesweeper_np.solver.guesses.safest import safest_cells
from minesweeper_np.strategies.custom import checked_guesses
from minesweeper_np.strategies.games_in_play import Guess, Table, Turn
from minesweeper_np.strategies.rule_play import play_rules

Chooser = Callable[[Bytes, int, Analysis], Any]


def _safest(views: Bytes, mines: int, analysis: Analysis) -> Ints:
    return safest_cells(views, analysis.probabilities)


def _chosen(choose: Chooser, table: Table, boards: Ints, analysis: Analysis) -> Guess:
    views = table.views(boards)

    def ask(games: Ints) -> Any:
        return choose(views[games], table.mines, analysis.take(games))

    cells = checked_guesses(ask, views == COVERED, table.indices[boards])
    risks = analysis.probabilities.reshape(len(boards), -1)[np.arange(len(boards)), cells]
    return Guess(boards, cells, analysis, np.where(analysis.exact, risks, np.nan))


def _estimate(choose: Chooser, table: Table, deducer: Deducer, boards: Ints) -> list[Guess]:
    """Move on boards that are too tangled to solve exactly."""
    views = deducer.views(boards)
    analysis = analyze_stack(views, table.mines, trust_flags=True)
    table.estimated += int(np.count_nonzero(~analysis.exact))
    safe = (analysis.probabilities == 0) & (views == COVERED)
    deducer.decide_masks(boards, safe | (analysis.probabilities == 1))
    unsure = np.flatnonzero(~safe.any(axis=(1, 2)))
    return [_chosen(choose, table, boards[unsure], analysis.take(unsure))] if len(unsure) else []


def _solve(choose: Chooser | None, table: Table, deducer: Deducer, stuck: Ints) -> list[Guess]:
    risks, guesses = Risks(deducer, stuck, thrifty=choose is None), []
    unsure = risks.exact & (risks.least > 0)
    if choose and deducer.tiling.is_cut:
        # A run and a replay prove mines in different orders here. Solving again with all of them
        # known gives both the same rounding, which a chooser's ties may hang on.
        unsure &= ~risks.found_mines()
    if choose and unsure.any():
        guesses.append(_chosen(choose, table, stuck[unsure], risks.analysis(unsure)))
    elif unsure.any():
        cells, risk = risks.safest(unsure)
        guesses.append(Guess(stuck[unsure], cells, None, risk, risks.doubts(unsure)))
    if not risks.exact.all():
        guesses += _estimate(choose or _safest, table, deducer, stuck[~risks.exact])
    return guesses


def play_solved(choose: Chooser | None, table: Table) -> Iterator[Turn]:
    """Every certainly safe cell, and where there is none, the guess of `choose` or the safest."""
    deducer = table.start_deducing(Deducer)
    # On a small board it is quicker to solve the whole position once than its changes first.
    short_cut = deducer.solve_changes if deducer.tiling.is_cut else None
    # More patterns would change the last bits of a chooser's chances.
    rules = WITH_PAIRS if table.is_watched else QUICK_PAIRS if choose else deducer.quickest_rules
    return play_rules(table, deducer, rules, partial(_solve, choose, table, deducer), short_cut)
