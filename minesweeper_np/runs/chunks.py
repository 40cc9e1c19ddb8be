"""Playing one chunk of games: the task that a worker is given."""

import time
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np import __version__
from minesweeper_np.core.arrays import Array, Bools, Ints, count_cells
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.batch.games import Batch
from minesweeper_np.play.custom import StrategyError
from minesweeper_np.play.games_in_play import Table
from minesweeper_np.play.judge import Judge
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.runs.scoreboard import ALWAYS_KNOWN, COLUMNS, Chunk
from minesweeper_np.runs.settings import Settings
from minesweeper_np.runs.shipping import Parcel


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
    columns: dict[str, Array] = {}
    with task.parcel.player() as player:
        estimated, began = 0, time.perf_counter()
        for places, table in tables(settings, task.games, task.layouts):
            table.start(settings.start)
            is_judged = task.review or (task.parcel.solves and settings.layouts is None)
            judge = Judge(table, settings, task.review) if is_judged else None
            try:
                deque(player(table), maxlen=0)
            except StrategyError as error:
                advice = f"Replay it with {_replay_call(settings, error.index, task.parcel.text)}"
                raise error.in_run(settings, advice) from error.__cause__
            names = (*ALWAYS_KNOWN, "guesses") if task.parcel.counts_guesses else ALWAYS_KNOWN
            scores = {name: table.scores[name] for name in names}
            for name, values in (scores | (judge.columns() if judge else {})).items():
                columns.setdefault(name, np.empty(len(task.games), COLUMNS[name]))[places] = values
            estimated += table.estimated
    return Chunk(task.run, task.games.start, columns, estimated, time.perf_counter() - began)
