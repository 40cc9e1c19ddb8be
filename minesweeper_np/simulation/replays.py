"""One game of a run again, a move at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Bytes
from minesweeper_np.engine.checks import as_int, as_layouts
from minesweeper_np.engine.codes import COVERED, MAX_SEED, Shape, Status
from minesweeper_np.results.settings import Settings, checked_settings
from minesweeper_np.simulation.chunks import tables
from minesweeper_np.strategies.custom import StrategyError
from minesweeper_np.strategies.games_in_play import Player, Table, Turn
from minesweeper_np.strategies.strategy import Strategy, as_strategy


class Move(NamedTuple):
    """One move of a replayed game, with the state of the game after it."""

    cells: list[tuple[int, int]]  # revealed together, as by `Game.reveal_many`
    guess: bool | None  # None for a strategy that does not say what it has proved
    view: Bytes
    opened: int  # the safe cells opened so far
    status: Status


def _turns(player: Player, table: Table, start: tuple[int, int]) -> Iterator[Turn]:
    """The player is called only after the first turn, since it may drop a finished game at once."""
    yield table.start(start)
    yield from player(table)


def _moves(strategy: Strategy, settings: Settings, table: Table) -> Iterator[Move]:
    before, table.is_watched = table.batch.view()[0], True
    try:
        with strategy.playing() as player:
            for move, guessed in _turns(player, table, settings.start):
                flat = np.flatnonzero(move) if move.ndim == 3 else move[move >= 0]
                flat = flat[before.reshape(-1)[flat] == COVERED]
                if len(flat):
                    before = table.batch.view()[0]
                    yield Move(
                        [divmod(cell, settings.shape[1]) for cell in flat.tolist()],
                        None if guessed is None else bool(np.any(guessed)),
                        before.copy(),
                        int(table.batch.opened[0]),
                        Status(table.batch.status[0]),
                    )
    except StrategyError as error:
        raise error.in_run(settings) from error.__cause__


def replay(
    strategy: Any,
    shape: Shape | None = None,
    mines: int | None = None,
    *,
    seed: int,
    index: int = 0,
    first_click: str = "safe",
    start: tuple[int, int] | None = None,
    layout: Any = None,
) -> Iterator[Move]:
    """Yield the moves that `simulate` makes in game `index` of `seed`, from the first click on.

    For a game on a given layout, pass that `layout` and its `start`. Each move is made only when it
    is asked for, so if the strategy fails, you have already seen the moves that led to the failure.

    >>> first, *_, last = replay("greedy", (9, 9), 10, seed=1, index=7)
    >>> first.cells, last.status.name in ("WON", "LOST")
    ([(0, 0)], True)
    """
    player = as_strategy(strategy)
    settings, stack = checked_settings(
        player.name,
        shape,
        mines,
        games=1,
        seed=as_int(seed, "seed", 0, MAX_SEED),
        index=index,
        first_click=first_click,
        start=start,
        layouts=None if layout is None else as_layouts(layout),
    )
    player.check_boards(settings)
    _, table = next(tables(settings, range(1), stack))
    return _moves(player, settings, table)
