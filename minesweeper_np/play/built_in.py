"""The players of the built-in strategies."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Floats, Ints
from minesweeper_np.core.codes import COVERED
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import SINGLES
from minesweeper_np.play.games_in_play import Guess, Player, Table, Turn
from minesweeper_np.play.rule_play import play_rules


def _random_cells(masks: Bools, draws: Floats) -> Ints:
    """One flat cell of each mask, uniformly by its draw in [0, 1)."""
    area = masks[0].size
    spots = np.flatnonzero(masks)
    edges = spots.searchsorted(np.arange(len(masks) + 1) * area)
    cells: Ints = spots[edges[:-1] + (draws * np.diff(edges)).astype(np.int64)] % area
    return cells


def play_random(table: Table) -> Iterator[Turn]:
    """Any covered cell."""
    table.drop_finished()
    while len(table):
        cells = _random_cells(table.batch.view() == COVERED, table.streams.random())
        table.note(Guess(np.arange(len(table)), cells))
        yield table.reveal(cells, True)[0]
        table.drop_finished()


def play_simple(table: Table) -> Iterator[Turn]:
    """What single numbers prove, and where they prove nothing, any undecided cell."""

    def guess(stuck: Ints) -> list[Guess]:
        draws = table.streams.random(stuck)
        return [Guess(stuck, _random_cells(knowledge.undecided_masks(stuck), draws))]

    knowledge = table.start_deducing(Knowledge)
    return play_rules(table, knowledge, SINGLES, guess)


def play_certain(
    choose: Callable[..., Any] | None, table: Table, listed: Callable[..., Ints] | None = None
) -> Iterator[Turn]:
    """Every certainly safe cell, and then the guess of `choose`, or the safest cell without one."""
    from minesweeper_np.play.solver_play import play_solved  # loads SciPy

    return play_solved(table, choose, listed)


PLAYERS: dict[str, Player] = {
    "random": play_random,
    "simple": play_simple,
    "greedy": partial(play_certain, None),
}
