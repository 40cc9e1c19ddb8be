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
from minesweeper_np.core.arrays import Array
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.given import GivenBoards
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.play.judge import Judge
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import StrategyError, tables
from minesweeper_np.runs.records import ALWAYS_KNOWN, COLUMNS, Chunk, Settings, Tally, first_errors
from minesweeper_np.runs.shipping import Parcel

_PACED_SECONDS = 0.25


class Task(NamedTuple):
    """Consecutive games to play."""

    run: int
    games: range  # their places in the run
    settings: Settings
    parcel: Parcel
    given: GivenBoards | None  # of just these games
    review: bool
    forfeits: bool


class Run(NamedTuple):
    """One strategy on one set of boards."""

    strategy: Strategy
    settings: Settings
    given: GivenBoards | None  # perhaps more than it plays
    review: bool
    forfeits: bool

    def task(self, number: int, games: range, parcel: Parcel) -> Task:
        """Some of its games, where it is run `number` of a call."""
        given = None if self.given is None else self.given[games.start : games.stop]
        return Task(number, games, self.settings, parcel, given, self.review, self.forfeits)

    def cut(self, tally: Tally, width: int, is_saved: bool) -> Iterator[range]:
        """The games that `tally` lacks, in chunks that keep `width` workers busy to the end."""
        fitting = self.strategy.chunk_cells // self.settings.cells
        most = max(min(self.strategy.chunk_games, fitting), 1)
        longest = max(gaps := list(tally.gaps()), key=len, default=None)
        for gap in gaps:
            if self.strategy.is_slow:
                yield from _paced(gap, tally, 1 if is_saved else most)
                continue
            shares = width if gap is longest else 1
            count = min(math.ceil(len(gap) / (most * shares)) * shares, len(gap))
            for n in range(count):
                yield gap[len(gap) * n // count : len(gap) * (n + 1) // count]


def _paced(games: range, tally: Tally, most: int) -> Iterator[range]:
    """Single games at first, and more at once only as the finished ones prove to be quick."""
    while games:
        quick = _PACED_SECONDS * tally.games / tally.busy if tally.busy else 0
        size = max(min(most, 4 * tally.games, int(quick)), 1)
        yield games[:size]
        games = games[size:]


def _replay_advice(task: Task, index: int, strategy: str | None) -> str:
    settings, given, place = task.settings, task.given, index - task.settings.index
    start: object = settings.start
    if given is None:
        board = f"{settings.shape}, {settings.mines}, first_click={settings.first_click!r}"
    else:
        board = f"layout=layouts[{place}]" + f", view=views[{place}]" * (given.views is not None)
        start = start if given.starts is None else f"start[{place}]"
    board += f", topology={settings.topology!r}" * (settings.topology != SQUARE)
    return (
        f"Replay it with list(ms.replay({'strategy' if strategy is None else repr(strategy)}, "
        f"{board}, start={start}, seed={settings.seed}, index={index}))"
    )


def play_chunk(task: Task) -> Chunk:
    """Play the games to their end."""
    settings = task.settings
    if settings.version != __version__:
        raise MinesweeperError(
            f"a worker has minesweeper_np {__version__}, and this process {settings.version}: "
            "install the same version on both"
        )
    given, columns, errors = task.given, dict[str, Array](), dict[int, str]()
    sampled = given.views[0] if given and given.are_samples and given.views is not None else None
    with task.parcel.opened() as (strategy, player):
        estimated, began = 0, time.perf_counter()
        is_judged = task.review or (strategy.solves and (given is None or given.are_samples))
        for places, table in tables(settings, task.games, given):
            table.forfeits = task.forfeits
            table.start()
            judge = Judge(table, settings, task.review, sampled) if is_judged else None
            try:
                deque(player(table), maxlen=0)
            except StrategyError as error:
                error.strategy, error.deal = settings.strategy, settings
                if sampled is None:  # the caller has never seen the samples
                    error.advice = _replay_advice(task, error.index, strategy.text)
                raise
            names = (*ALWAYS_KNOWN, "guesses") if strategy.counts_guesses else ALWAYS_KNOWN
            scores = {name: table.scores[name] for name in names}
            scores |= {"left": table.left} if table.left.any() else {}
            for name, values in (scores | (judge.columns() if judge else {})).items():
                columns.setdefault(name, np.zeros(len(task.games), COLUMNS[name]))[places] = values
            estimated, errors = estimated + table.estimated, errors | table.errors
    busy = time.perf_counter() - began
    return Chunk(task.run, task.games.start, columns, estimated, first_errors(errors), busy)
