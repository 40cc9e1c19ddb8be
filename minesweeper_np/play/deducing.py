"""The players that deduce: the patterns until they fail, and then the solver or a guess.

A board on which the patterns give nothing waits until most others are stuck too, so that the costly
solver gets large stacks. Waiting changes no move, whatever else is on the table.

A replay wants to see each link of a chain of deductions. A run wants only the positions that need a
guess, which are the same by any route, so it may take short cuts to them.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints, sorted_distinct
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import QUICK_PAIRS, WITH_PAIRS, Rule
from minesweeper_np.deduction.risks import Risks
from minesweeper_np.play.answers import checked_guesses
from minesweeper_np.play.table import Guess, Table, Turn
from minesweeper_np.solver.analysis import Analysis, analyze_stack
from minesweeper_np.solver.guesses.safest import safest_cells

Choose = Callable[[Bytes, int, Analysis], Any]
ChooseListed = Callable[[Risks, Bools, int], Ints]  # the same guesses, with no need of a view
# Given the stuck boards, it decides what more it can prove, and gives guesses for the other boards.
Unstick = Callable[[Ints], list[Guess]]

_MOVING_SHARE = 0.2  # the stuck boards wait until no more than this share still moves
_BOARDS_AT_ONCE = 12_000  # the other stuck ones wait, to take the places of the games that end
_LEAST_LISTED_CELLS = 1 << 16  # smaller boards are quicker whole, since they can share a call


def _make_guesses(table: Table, knowledge: Knowledge, guesses: list[Guess]) -> tuple[Ints, Bools]:
    """The flat cells of the stack that were guessed, and which of them are mines."""
    rows, cols = table.shape
    for guess in guesses:
        table.note(guess)
    cells = np.concatenate(
        [np.empty(0, np.int64), *(g.boards * rows * cols + g.move for g in guesses)]
    )
    spots = knowledge.tiling.spots_of(cells)
    are_mines = knowledge.tiling.read(knowledge.layout, spots)
    knowledge.give_up(cells[are_mines] // (rows * cols))
    knowledge.decide_spots(spots[~are_mines])
    return cells, are_mines


def _play_watched(
    table: Table, knowledge: Knowledge, rules: Sequence[Rule], unstick: Unstick
) -> Iterator[Turn]:
    """Make every move on the batch too, with one rule per move."""
    batch, area = table.batch, table.shape[0] * table.shape[1]
    while table.playing().any():
        for cells in knowledge.steps(rules):
            # A flood may have opened some of them already.
            if len(cells) and len(cells := cells[batch.view_at(cells) == COVERED]):
                batch.reveal_many(cells)
                yield Turn(cells, False)
        if len(stuck := np.flatnonzero(table.playing())):
            before = knowledge.undecided.copy()
            guesses, _ = _make_guesses(table, knowledge, unstick(stuck))
            cells = sorted_distinct(np.append(knowledge.opened_since(before), guesses))
            batch.reveal_many(cells)
            yield Turn(cells, np.isin(stuck, guesses // area))
            if not batch.view_at(cells).all():  # a zero has flooded
                playing = np.flatnonzero(table.playing())
                knowledge.decide_masks(playing, batch.view(playing) < COVERED)
    table.drop_finished()


def play_rules(
    table: Table,
    knowledge: Knowledge,
    rules: Sequence[Rule],
    unstick: Unstick,
    short_cut: Callable[[], None] | None = None,
) -> Iterator[Turn]:
    """Play the rules, and `unstick` where they fail. A run tries the `short_cut` before that."""
    if table.is_watched:
        yield from _play_watched(table, knowledge, rules, unstick)
        return
    playing, area = np.ones(len(table), dtype=bool), table.shape[0] * table.shape[1]
    while playing.any():
        knowledge.apply_patterns(rules, _MOVING_SHARE * np.count_nonzero(playing))
        if short_cut:
            short_cut()
        stuck = np.flatnonzero(playing & ~knowledge.moving())
        is_won = knowledge.undecided_counts(stuck)[0] == 0
        table.scores["won"][table.places[stuck]], playing[stuck] = is_won, ~is_won
        if len(stuck := stuck[~is_won][:_BOARDS_AT_ONCE]):
            cells, are_mines = _make_guesses(table, knowledge, unstick(stuck))
            playing[cells[are_mines] // area] = False
            playing &= table.left[table.places] == 0
    table.scores["opened"][table.places] = table.opened(np.arange(len(table)))


class _Solver:
    """Moves on the boards of a table where the patterns are stuck."""

    def __init__(self, table: Table, choose: Choose | None, listed: ChooseListed | None) -> None:
        rows, cols = table.shape
        self._table, self._choose = table, choose
        self.deducer = table.start_deducing(Deducer)
        is_listed = rows * cols >= _LEAST_LISTED_CELLS and table.topology == SQUARE
        self._listed = listed if is_listed else None

    def _safest(self, views: Bytes, mines: int, analysis: Analysis) -> Ints:
        return safest_cells(views, analysis.probabilities, self._table.topology)

    def _ask(self, boards: Ints, analysis_of: Callable[[Ints], Analysis]) -> Ints:
        """The function's cell on each board. It gets new arrays, which it may keep or change."""
        table, choose = self._table, self._choose or self._safest

        def ask(games: Ints) -> Any:
            return choose(table.views(boards[games]), table.mines, analysis_of(games))

        return checked_guesses(ask, self.deducer, table, boards)

    def _guess(self, boards: Ints, risks: Risks, unsure: Bools) -> list[Guess]:
        def analysis_of(games: Ints) -> Analysis:
            return risks.analysis(np.isin(np.arange(len(unsure)), unsure.nonzero()[0][games]))

        if self._listed:
            cells = self._listed(risks, unsure, self._table.mines)
        else:
            cells = self._ask(boards, analysis_of) if self._choose else risks.safest(unsure)
        unsure[unsure] = stays = cells >= 0  # a game that was left has no guess
        if not stays.any():
            return []
        risk, least = risks.at(unsure, cells[stays]), risks.least[unsure]
        return [Guess(boards[stays], cells[stays], None, risk, risks.doubts(unsure), least)]

    def _estimate(self, boards: Ints) -> list[Guess]:
        """Move on boards that are too tangled to solve exactly."""
        views = self.deducer.views(boards)
        analysis = analyze_stack(
            views, self._table.mines, trust_flags=True, topology=self._table.topology
        )
        self._table.estimated += int(np.count_nonzero(~analysis.exact))
        safe = (analysis.probabilities == 0) & (views == COVERED)
        self.deducer.decide_masks(boards, safe | (analysis.probabilities == 1))
        if not len(unsure := np.flatnonzero(~safe.any(axis=(1, 2)))):
            return []
        boards, analysis = boards[unsure], analysis.take(unsure)
        cells = self._ask(boards, analysis.take)
        if not (stays := cells >= 0).any():
            return []
        boards, cells, analysis = boards[stays], cells[stays], analysis.take(stays)
        risks = analysis.probabilities.reshape(len(boards), -1)[np.arange(len(boards)), cells]
        return [Guess(boards, cells, analysis, np.where(analysis.exact, risks, np.nan))]

    def unstick(self, stuck: Ints) -> list[Guess]:
        """Decide what the solver proves, and guess on the boards where no cell is safe."""
        risks, guesses = Risks(self.deducer, stuck, thrifty=self._choose is None), []
        unsure = risks.exact & (risks.least > 0)
        if self._choose and self.deducer.tiling.is_cut:
            # A run and a replay prove mines in different orders here. Solving again with all of
            # them known gives both the same rounding, which a chooser's ties may hang on.
            unsure &= ~risks.found_mines()
        if unsure.any():
            guesses += self._guess(stuck[unsure], risks, unsure)
        if not risks.exact.all():
            guesses += self._estimate(stuck[~risks.exact])
        return guesses


def play_solved(
    table: Table, choose: Choose | None, listed: ChooseListed | None = None
) -> Iterator[Turn]:
    """Every certainly safe cell, and where there is none, the guess of `choose` or the safest."""
    solver = _Solver(table, choose, listed)
    deducer = solver.deducer
    # On a small board it is quicker to solve the whole position once than its changes first.
    short_cut = deducer.solve_changes if deducer.tiling.is_cut else None
    # More patterns would change the last bits of a chooser's chances.
    rules = WITH_PAIRS if table.is_watched else QUICK_PAIRS if choose else deducer.quickest_rules
    return play_rules(table, deducer, rules, solver.unstick, short_cut)
