"""Cutting a run into chunks of games, and playing one: the task that a worker is given.

A game depends only on its run's settings and its index. So chunks may be cut anywhere, played
anywhere and finish in any order, and a checkpoint suits any number of workers.
"""

import math
import time
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np import __version__
from minesweeper_np.core.arrays import Array, Bools
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.judge import Judge
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import StrategyError, tables
from minesweeper_np.runs.records import ALWAYS_KNOWN, COLUMNS, Chunk, Settings
from minesweeper_np.runs.shipping import Parcel

_CHUNK_CELLS = 1 << 22


class Task(NamedTuple):
    """Consecutive games to play."""

    run: int
    games: range  # their places in the run
    settings: Settings
    parcel: Parcel
    layouts: Bools | None  # of just these games
    review: bool


class Run(NamedTuple):
    """One strategy on one set of boards."""

    strategy: Strategy
    settings: Settings
    layouts: Bools | None
    review: bool = False

    def task(self, number: int, games: range, parcel: Parcel) -> Task:
        """Some of its games, where it is run `number` of a call."""
        layouts = None if self.layouts is None else self.layouts[games.start : games.stop]
        return Task(number, games, self.settings, parcel, layouts, self.review)

    def tasks(self, number: int, gaps: list[range], parcel: Parcel, width: int) -> Iterator[Task]:
        """The `gaps` in even chunks, as many as keeps `width` workers busy to the end."""
        most = max(min(self.strategy.chunk_games, _CHUNK_CELLS // self.settings.cells), 1)
        longest = max(gaps, key=len, default=None)
        for gap in gaps:
            shares = width if gap is longest else 1
            count = min(math.ceil(len(gap) / (most * shares)) * shares, len(gap))
            for n in range(count):
                games = gap[len(gap) * n // count : len(gap) * (n + 1) // count]
                yield self.task(number, games, parcel)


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
    columns: dict[str, Array] = {}
    with task.parcel.opened() as (strategy, player):
        estimated, began = 0, time.perf_counter()
        for places, table in tables(settings, task.games, task.layouts):
            table.start(settings)
            is_judged = task.review or (strategy.solves and not settings.is_given)
            judge = Judge(table, settings, task.review) if is_judged else None
            try:
                deque(player(table), maxlen=0)
            except StrategyError as error:
                error.strategy, error.deal = settings.strategy, settings
                error.advice = (
                    f"Replay it with {_replay_call(settings, error.index, strategy.text)}"
                )
                raise
            names = (*ALWAYS_KNOWN, "guesses") if strategy.counts_guesses else ALWAYS_KNOWN
            scores = {name: table.scores[name] for name in names}
            for name, values in (scores | (judge.columns() if judge else {})).items():
                columns.setdefault(name, np.empty(len(task.games), COLUMNS[name]))[places] = values
            estimated += table.estimated
    return Chunk(task.run, task.games.start, columns, estimated, time.perf_counter() - began)
