"""Playing runs: cut what is left of them into chunks, hand those out, and count what comes back.

A game depends only on its run's settings and its index. So chunks may be cut anywhere, played
anywhere and finish in any order, and a checkpoint suits any number of workers.
"""

import heapq
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from minesweeper_np.core.checks import as_int, as_path, as_seed, as_switch
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.progress import progress_bar
from minesweeper_np.runs.checkpoints import saved_seed
from minesweeper_np.runs.chunks import Run, Task
from minesweeper_np.runs.result import FilePath, Result, result_of
from minesweeper_np.runs.resuming import resume
from minesweeper_np.runs.scoreboard import Chunk, Tally, records_of
from minesweeper_np.runs.settings import MAX_GAMES
from minesweeper_np.runs.shipping import Parcel
from minesweeper_np.runs.workers import Workers

MAX_RUNS = 10_000
_CHUNK_CELLS = 1 << 22


class _OutOfMemory(MinesweeperError, MemoryError):
    """The memory ran out during a run. Callers can catch it as either of its base classes."""


class Interrupted(KeyboardInterrupt):
    """A run was stopped by Ctrl-C.

    `results` has one `Result` per strategy or mine count, with the games that were finished.
    """

    def __init__(self, results: list[Result]) -> None:
        super().__init__(results)
        self.results = results

    def __str__(self) -> str:
        return f"so far {'; '.join(map(str, self.results))}, with seed {self.results[0].seed}"


def chosen_seed(seed: object, checkpoint: FilePath | None) -> int:
    """The seed given, or else the checkpoint's, or else a fresh one."""
    if seed is None and checkpoint is not None:
        seed = saved_seed(as_path(checkpoint, "checkpoint"))
    return as_seed(seed)


def _cut(gap: range, most: int, width: int) -> Iterator[range]:
    """Even chunks, as many as keeps `width` workers busy to the end."""
    count = min(math.ceil(len(gap) / (most * width)) * width, len(gap))
    return (gap[len(gap) * n // count : len(gap) * (n + 1) // count] for n in range(count))


def _tasks(number: int, run: Run, parcel: Parcel, gaps: list[range], width: int) -> Iterator[Task]:
    most = max(min(run.strategy.chunk_games, _CHUNK_CELLS // math.prod(run.settings.shape)), 1)
    longest = max(gaps, key=len, default=None)
    for gap in gaps:
        for games in _cut(gap, most, width if gap is longest else 1):
            yield run.task(number, games, parcel)


def _results(tallies: list[Tally]) -> list[Result]:
    return list(map(result_of, records_of(tallies)))


def play_runs(
    runs: list[Run],
    *,
    workers: object,
    executor: Any,
    checkpoint: FilePath | None,
    progress: bool | None,
    review: object,
) -> list[Result]:
    """The result of each run. They advance together, so a stopped comparison is still paired."""
    planned = as_int(
        sum(run.settings.games for run in runs), "the total number of games", 1, MAX_GAMES
    )
    review = as_switch(review, "review")
    progress = None if progress is None else as_switch(progress, "progress")
    for run in runs:
        run.strategy.check_boards(run.settings)
    runs = [
        Run(strategy, replace(settings, revision=strategy.revision), layouts, review)
        for strategy, settings, layouts, _ in runs
    ]
    crew = Workers(workers, executor)
    if checkpoint is None:
        parcels, saved = crew.pack([run.strategy for run in runs]), None
        tallies = [Tally(run.settings) for run in runs]
    else:
        runs, parcels, tallies, saved = resume(as_path(checkpoint, "checkpoint"), runs, crew)
    queues = [
        _tasks(number, run, parcels[number], list(tallies[number].gaps()), crew.width)
        for number, run in enumerate(runs)
    ]
    latest = time.perf_counter()

    def collect(chunk: Chunk) -> None:
        nonlocal latest
        chunk = chunk._replace(waited=time.perf_counter() - latest)
        latest += chunk.waited
        if saved:
            saved.add(chunk)
        tallies[chunk.run].add(chunk)
        rates = [f"{tally.wins / tally.games:.2%}" for tally in tallies[:4] if tally.games]
        show(sum(tally.games for tally in tallies), f"won {' / '.join(rates)}")

    try:
        try:
            with progress_bar(planned, "games", progress, sum(t.games for t in tallies)) as show:
                crew.play(heapq.merge(*queues, key=lambda task: task.games.start), collect)
        except KeyboardInterrupt:
            raise Interrupted(_results(tallies)) from None
        return _results(tallies)
    except MemoryError:
        raise _OutOfMemory(
            f"the memory ran out after {sum(tally.games for tally in tallies):,} games: use "
            "smaller boards or fewer workers, or split the games into several runs by `index`"
        ) from None
