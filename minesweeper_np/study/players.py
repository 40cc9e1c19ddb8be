"""The players of the built-in strategies.

All but "random" play the cheap single-number rules first. A board on which they give nothing waits
until most others are stuck too, so that the costly solver gets large stacks. Waiting changes no
move: each board gets the rules until they fail, then the solver, whatever else is on the table.
"""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.engine.batch import PASS
from minesweeper_np.engine.codes import COVERED
from minesweeper_np.solver.analysis import Analysis, analyze_stack
from minesweeper_np.solver.deduction import obvious_cells
from minesweeper_np.solver.safest import safest_cells
from minesweeper_np.study.own_players import checked_guesses
from minesweeper_np.study.tables import Player, Table, Turn

Guess = Callable[[Bytes, int, Analysis], Any]
# For the stuck boards of a table: a mask of the cells to reveal, and which boards guess.
Unstick = Callable[[Table, Ints], tuple[Bools, Bools]]

_MOVING_SHARE = 0.3  # the stuck boards wait until no more than this share still moves


def _any_cell(masks: Bools) -> Bools:
    found: Bools = masks.reshape(len(masks), -1).any(axis=1)
    return found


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
        table.count_guesses(cells != PASS)
        table.batch.reveal(cells)
        yield Turn(cells, True)
        table.drop_finished()


def _play_rules(unstick: Unstick, table: Table) -> Iterator[Turn]:
    table.drop_finished()
    while len(table):
        moving = np.arange(len(table))
        while len(moving) > _MOVING_SHARE * len(table):
            safe, _ = obvious_cells(table.batch.view(moving))
            mask = np.zeros((len(table), *safe.shape[1:]), dtype=bool)
            mask[moving] = safe
            moving = np.flatnonzero((table.batch.reveal_mask(mask) > 0) & table.playing())
            yield Turn(mask, False)
        is_stuck = table.playing()
        is_stuck[moving] = False
        if len(stuck := np.flatnonzero(is_stuck)):
            mask = np.zeros((len(table), *table.batch.shape), dtype=bool)
            mask[stuck], guessed = unstick(table, stuck)
            table.count_guesses(stuck[guessed])
            table.batch.reveal_mask(mask)
            yield Turn(mask, guessed)
        table.drop_finished()


def _guess_at_random(table: Table, stuck: Ints) -> tuple[Bools, Bools]:
    views = table.batch.view(stuck)
    _, mines = obvious_cells(views)
    cells = _random_cells((views == COVERED) & ~mines, table.streams.random(stuck))
    mask = np.zeros(views.shape, dtype=bool)
    mask.reshape(len(mask), -1)[np.arange(len(mask)), cells] = True
    return mask, np.ones(len(stuck), dtype=bool)


def _part(analysis: Analysis, positions: Ints) -> Analysis:
    parts = {field.name: getattr(analysis, field.name)[positions] for field in fields(analysis)}
    return replace(analysis, **parts)


def _solve(guess: Guess, table: Table, stuck: Ints) -> tuple[Bools, Bools]:
    views = table.batch.view(stuck)
    analysis = analyze_stack(views, table.mines)
    table.estimated += int(np.count_nonzero(~analysis.exact))
    covered = views == COVERED
    mask = (analysis.probabilities == 0) & covered
    guessed = ~_any_cell(mask)
    if len(open_ := np.flatnonzero(guessed)):

        def ask(games: Ints) -> Any:
            return guess(views[open_[games]], table.mines, _part(analysis, open_[games]))

        cells = checked_guesses(ask, covered[open_], table.indices[stuck[open_]])
        mask.reshape(len(mask), -1)[open_, cells] = True
    return mask, guessed


def play_certain(guess: Guess, table: Table) -> Iterator[Turn]:
    """Every certainly safe cell, and where there is none, the cell that `guess` picks."""
    return _play_rules(partial(_solve, guess), table)


def _safest(views: Bytes, mines: int, analysis: Analysis) -> Ints:
    return safest_cells(views, analysis.probabilities)


PLAYERS: dict[str, Player] = {
    "random": play_random,
    "simple": partial(_play_rules, _guess_at_random),
    "greedy": partial(play_certain, _safest),
}
