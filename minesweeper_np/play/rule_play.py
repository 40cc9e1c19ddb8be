"""The loop of every player that deduces: the patterns until they fail, and then something else.

A board on which the patterns give nothing waits until most others are stuck too, so that the costly
solver gets large stacks. Waiting changes no move, whatever else is on the table.

A replay wants to see each link of a chain of deductions. A run wants only the positions that need a
guess, which are the same by any route, so it may take short cuts to them.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints, sorted_distinct
from minesweeper_np.core.codes import COVERED
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import Rule
from minesweeper_np.play.table import Guess, Table, Turn

# Given the stuck boards, it decides what more it can prove, and gives guesses for the other boards.
Unstick = Callable[[Ints], list[Guess]]

_MOVING_SHARE = 0.1  # the stuck boards wait until no more than this share still moves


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
        if not is_won.all():
            cells, are_mines = _make_guesses(table, knowledge, unstick(stuck[~is_won]))
            playing[cells[are_mines] // area] = False
    table.scores["opened"][table.places] = table.opened(np.arange(len(table)))
