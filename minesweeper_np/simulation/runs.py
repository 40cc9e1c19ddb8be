"""Playing runs: cut what is left of them into chunks, hand those out, and count what comes back.

A game depends only on its run's settings and its index. So chunks may be cut anywhere, played
anywhere and finish in any order, and a checkpoint suits any number of workers.
"""

import heapq
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from minesweeper_np.engine.arrays import Bools
from minesweeper_np.engine.checks import as_int, as_seed
from minesweeper_np.results.checkpoints import Checkpoint, saved_seed
from minesweeper_np.results.result import FilePath, Result
from minesweeper_np.results.scoreboard import Chunk, Tally, results_of
from minesweeper_np.results.settings import MAX_GAMES, Settings
from minesweeper_np.simulation.chunks import Task
from minesweeper_np.simulation.fingerprints import fingerprint, source_digest
from minesweeper_np.simulation.shipping import Parcel
from minesweeper_np.simulation.workers import Workers
from minesweeper_np.strategies.strategy import Strategy

MAX_RUNS = 10_000
_CHUNK_CELLS = 1 << 22


class Run(NamedTuple):
    """One strategy on one set of boards."""

    strategy: Strategy
    settings: Settings
    layouts: Bools | None


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `results` has the whole chunks that were done, a `Result` a run."""

    def __init__(self, results: list[Result]) -> None:
        super().__init__(results)
        self.results = results

    def __str__(self) -> str:
        return f"so far {'; '.join(map(str, self.results))}, with seed {self.results[0].seed}"


def chosen_seed(seed: object, checkpoint: FilePath | None) -> int:
    """The seed given, or else the checkpoint's, or else a fresh one."""
    return as_seed(saved_seed(checkpoint) if seed is None and checkpoint is not None else seed)


def _cut(gap: range, most: int, width: int) -> Iterator[range]:
    """Even chunks, as many as keeps `width` workers busy to the end."""
    count = min(math.ceil(len(gap) / (most * width)) * width, len(gap))
    return (gap[len(gap) * n // count : len(gap) * (n + 1) // count] for n in range(count))


def _tasks(number: int, run: Run, parcel: Parcel, gaps: list[range], width: int) -> Iterator[Task]:
    most = max(min(run.strategy.chunk_games, _CHUNK_CELLS // math.prod(run.settings.shape)), 1)
    longest = max(gaps, key=len, default=None)
    for gap in gaps:
        for games in _cut(gap, most, width if gap is longest else 1):
            layouts = None if run.layouts is None else run.layouts[games.start : games.stop]
            yield Task(number, games, run.settings, parcel, layouts)


@contextmanager
def _progress_bar(tallies: list[Tally], shown: bool | None) -> Iterator[Callable[[], None]]:
    """A function that brings the bar up to date."""
    if not (sys.stderr and sys.stderr.isatty() if shown is None else shown):
        yield lambda: None
        return
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # its thread would keep the workers from being forked

    def played() -> int:
        return sum(tally.games for tally in tallies)

    def refresh() -> None:
        rates = [f"{tally.wins / tally.games:.2%}" for tally in tallies[:4] if tally.games]
        bar.set_postfix_str(f"won {' / '.join(rates)}" if rates else "", refresh=False)
        bar.update(played() - bar.n)

    total = sum(tally.settings.games for tally in tallies)
    with Bar(total=total, initial=played(), unit=" games", smoothing=0, miniters=1) as bar:
        yield refresh


def _opened(path: FilePath, runs: list[Run], tallies: list[Tally], stack: ExitStack) -> Checkpoint:
    strategies = {id(run.strategy): run.strategy for run in runs}
    codes = {
        key: stack.enter_context(fingerprint(s.function))[:16] + source_digest(s.sources)[:16]
        for key, s in strategies.items()
    }
    return Checkpoint(path, tallies, [codes[id(run.strategy)] for run in runs])


def play_runs(
    runs: list[Run],
    *,
    workers: object,
    executor: Any,
    checkpoint: FilePath | None,
    progress: bool | None,
) -> list[Result]:
    """The result of each run. They advance together, so a stopped comparison is still paired."""
    as_int(sum(run.settings.games for run in runs), "the games of all runs", 1, MAX_GAMES)
    crew = Workers(workers, executor)
    parcels = crew.pack([run.strategy for run in runs])
    tallies = [Tally(run.settings, run.strategy.counts_guesses) for run in runs]
    with ExitStack() as stack:
        saved = None if checkpoint is None else _opened(checkpoint, runs, tallies, stack)
        refresh = stack.enter_context(_progress_bar(tallies, progress))
        latest = time.perf_counter()

        def collect(chunk: Chunk) -> None:
            nonlocal latest
            chunk = chunk._replace(waited=time.perf_counter() - latest)
            latest += chunk.waited
            if saved:
                saved.add(chunk)
            tallies[chunk.run].add(chunk)
            refresh()

        queues = [
            _tasks(number, run, parcels[number], list(tallies[number].gaps()), crew.width)
            for number, run in enumerate(runs)
        ]
        try:
            crew.play(heapq.merge(*queues, key=lambda task: task.games.start), collect)
        except KeyboardInterrupt:
            raise Interrupted(results_of(tallies)) from None
    return results_of(tallies)
