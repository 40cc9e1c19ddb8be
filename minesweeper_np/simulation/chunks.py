"""Playing one chunk of games: the task that a worker is given."""

import time
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np import __version__
from minesweeper_np.engine.arrays import Bools, Ints
from minesweeper_np.engine.batch.cells import count_cells
from minesweeper_np.engine.batch.games import Batch
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.results.scoreboard import SCORE, Chunk
from minesweeper_np.results.settings import Settings
from minesweeper_np.simulation.shipping import Parcel
from minesweeper_np.strategies.custom import StrategyError
from minesweeper_np.strategies.games_in_play import Table


class Task(NamedTuple):
    """Consecutive games to play."""

    run: int
    games: range  # their places in the run
    settings: Settings
    parcel: Parcel
    layouts: Bools | None  # of just these games


def tables(settings: Settings, games: range, layouts: Bools | None) -> Iterator[tuple[Ints, Table]]:
    """The games on tables, each with the places of its games among them.

    Given layouts get a table for each number of mines, so that a strategy is always told one.
    """
    first = settings.index + games.start
    indices = np.arange(len(games), dtype=np.uint64) + np.uint64(first)
    if layouts is None:
        batch = Batch(
            len(games),
            settings.shape,
            settings.mines or 0,
            seed=settings.seed,
            index=first,
            first_click=str(settings.first_click),
        )
        yield np.arange(len(games)), Table(batch, settings.seed, indices)
        return
    counts = count_cells(np.ascontiguousarray(layouts))
    for count in np.unique(counts):
        places = np.flatnonzero(counts == count)
        yield places, Table(Batch.from_layouts(layouts[places]), settings.seed, indices[places])


def _replay_call(settings: Settings, index: int, strategy: str | None) -> str:
    if settings.layouts is None:
        board = f"{settings.shape}, {settings.mines}, first_click={settings.first_click!r}"
    else:
        board = f"layout=layouts[{index - settings.index}]"
    return (
        f"list(ms.replay({'strategy' if strategy is None else repr(strategy)}, {board}, "
        f"start={settings.start}, seed={settings.seed}, index={index}))"
    )


def play_chunk(task: Task) -> Chunk:
    """Play the games to their end."""
    settings = task.settings
    if settings.version != __version__:
        raise MinesweeperError(
            f"a worker has minesweeper_np {__version__}, and this process {settings.version}: "
            "install the same version on both"
        )
    player, began = task.parcel.player(), time.perf_counter()
    scores, estimated = np.zeros(len(task.games), SCORE), 0
    for places, table in tables(settings, task.games, task.layouts):
        table.start(settings.start)
        try:
            deque(player(table), maxlen=0)
        except StrategyError as error:
            advice = f"Replay it with {_replay_call(settings, error.index, task.parcel.text)}"
            raise error.in_run(settings, advice) from error.__cause__
        scores[places] = table.scores
        estimated += table.estimated
    return Chunk(task.run, task.games.start, scores, estimated, time.perf_counter() - began)
