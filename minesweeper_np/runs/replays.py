"""One game of a run again, a move at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minesweeper_np.core.checks import as_int, as_layouts
from minesweeper_np.core.codes import MAX_SEED, Shape
from minesweeper_np.play.custom import StrategyError
from minesweeper_np.play.games_in_play import Player, Table, Turn
from minesweeper_np.play.moves import Move, Recorder
from minesweeper_np.play.strategy import Strategy, as_strategy
from minesweeper_np.runs.chunks import tables
from minesweeper_np.runs.settings import Settings, checked_settings


def _turns(player: Player, table: Table, start: tuple[int, int]) -> Iterator[Turn]:
    """The player is called only after the first turn, since it may drop a finished game at once."""
    yield table.start(start)
    yield from player(table)


def _moves(strategy: Strategy, settings: Settings, table: Table) -> Iterator[Move]:
    recorder, table.is_watched = Recorder(table.batch), True
    try:
        with strategy.playing() as player:
            for cells, guessed in _turns(player, table, settings.start):
                if len(cells):
                    yield recorder.move(cells, None if guessed is None else bool(np.any(guessed)))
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
