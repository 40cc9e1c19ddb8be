"""The players of the built-in strategies.

All but "random" play the cheap patterns first. A board on which they give nothing waits until most
others are stuck too, so that the costly solver gets large stacks. Waiting changes no move: each
board gets the patterns until they fail, then the solver, whatever else is on the table.
"""

from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from minesweeper_np.deduction.lanes import LANES, Patterns
from minesweeper_np.engine.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.engine.codes import COVERED, FLAG
from minesweeper_np.solver.guesses.safest import safest_cells
from minesweeper_np.strategies.custom import checked_guesses
from minesweeper_np.strategies.games_in_play import Guess, Player, Table, Turn

if TYPE_CHECKING:
    from minesweeper_np.solver.analysis import Analysis

Chooser = Callable[[Bytes, int, "Analysis"], Any]
# From a table, its stuck boards and their proved mines: the cells to reveal on those boards, the
# mines that are proved now, and which of the boards guess.
Unstick = Callable[[Table, Ints, Bools], tuple[Bools, Bools, Bools]]

_CELLS_AT_ONCE = 1 << 19  # keeps the patterns in the cache
_MOVING_SHARE = 0.25  # the stuck boards wait until no more than this share still moves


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
        table.batch.reveal(cells)
        yield Turn(cells, True)
        table.drop_finished()


def _reveal(table: Table, mask: Bools, guessed: Bools | bool) -> Turn:
    table.batch.reveal_mask(mask)
    return Turn(mask, guessed)


def _play_patterns(table: Table, found: Bools, pairs: bool) -> Generator[Turn, None, Bools]:
    """Play what the patterns prove, adding their mines to `found`. Returns the stuck boards."""
    layouts = table.batch.layouts
    safe, moving = (table.batch.view() == COVERED) ^ layouts, np.ones(len(table), dtype=bool)
    step = max(_CELLS_AT_ONCE // layouts[0].size, LANES)
    for low in range(0, len(table), step):
        part = slice(low, low + step)
        patterns = Patterns(safe[part], layouts[part] ^ found[part], layouts[part])
        while moving[part].mean() > _MOVING_SHARE:
            for _ in patterns.apply_rules(pairs=pairs):
                if table.is_watched:
                    yield _reveal(table, safe ^ patterns.undecided_safe(), False)
            moving[part] = patterns.changed()
        safe[part] ^= patterns.undecided_safe()
        found[part] = layouts[part] ^ patterns.undecided_mines()
    yield _reveal(table, safe, False)
    return ~moving & table.playing()


def _play_rules(unstick: Unstick, table: Table, *, pairs: bool) -> Iterator[Turn]:
    found = np.zeros((len(table), *table.batch.shape), dtype=bool)  # the mines that are proved
    while len(found := found[table.drop_finished()]):
        stuck = np.flatnonzero((yield from _play_patterns(table, found, pairs)))
        if len(stuck):
            mask = np.zeros(found.shape, dtype=bool)
            mask[stuck], found[stuck], guessed = unstick(table, stuck, found[stuck])
            yield _reveal(table, mask, guessed)


def _guess_at_random(table: Table, stuck: Ints, found: Bools) -> tuple[Bools, Bools, Bools]:
    undecided = (table.batch.view(stuck) == COVERED) ^ found
    cells = _random_cells(undecided, table.streams.random(stuck))
    table.note(Guess(stuck, cells))
    mask = np.zeros(found.shape, dtype=bool)
    mask.reshape(len(mask), -1)[np.arange(len(mask)), cells] = True
    return mask, found, np.ones(len(stuck), dtype=bool)


def _solve(guess: Chooser, table: Table, stuck: Ints, found: Bools) -> tuple[Bools, Bools, Bools]:
    from minesweeper_np.solver.analysis import analyze_stack

    views = table.batch.view(stuck)
    flagged = views + found.view(np.uint8) * np.uint8(FLAG - COVERED)
    analysis = analyze_stack(flagged, table.mines, trust_flags=True)
    table.estimated += int(np.count_nonzero(~analysis.exact))
    covered = views == COVERED
    mask = (analysis.probabilities == 0) & covered
    guessed = ~mask.reshape(len(mask), -1).any(axis=1)
    if len(unsure := np.flatnonzero(guessed)):

        def ask(games: Ints) -> Any:
            return guess(views[unsure[games]], table.mines, analysis.take(unsure[games]))

        cells = checked_guesses(ask, covered[unsure], table.indices[stuck[unsure]])
        table.note(Guess(stuck[unsure], cells, analysis.take(unsure)))
        mask.reshape(len(mask), -1)[unsure, cells] = True
    return mask, analysis.probabilities == 1, guessed


def play_certain(guess: Chooser, table: Table) -> Iterator[Turn]:
    """Every certainly safe cell, and where there is none, the cell that `guess` picks."""
    return _play_rules(partial(_solve, guess), table, pairs=True)


def _safest(views: Bytes, mines: int, analysis: "Analysis") -> Ints:
    return safest_cells(views, analysis.probabilities)


PLAYERS: dict[str, Player] = {
    "random": play_random,
    "simple": partial(_play_rules, _guess_at_random, pairs=False),
    "greedy": partial(play_certain, _safest),
}
