"""Where chunks are played: this process, local processes, or any executor."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from itertools import islice
from typing import Any

from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.extras import require
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.runs.chunks import play_chunk
from minesweeper_np.runs.processes import Collect, Work, play_in_processes
from minesweeper_np.runs.shipping import Parcel, clear_shelf, packed

MAX_WORKERS = 61 if sys.platform == "win32" else 4096
_CHUNKS_PER_WORKER = 2  # in flight: one in play, and one waiting
_CONNECT_SECONDS = 10
_ROUND_TRIP_SECONDS = 0.05


def core_count() -> int:
    """The cores that this process may use."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return min(len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1, MAX_WORKERS)


def _is_lost_worker(error: BaseException) -> bool:
    is_from_dask = type(error).__module__.startswith("distributed.")
    return is_from_dask or isinstance(error, BrokenExecutor | CancelledError)


def _play_on(
    executor: Executor, width: int | None, work: Work, tasks: Iterator[Any], collect: Collect
) -> None:
    """Keep a few chunks in flight for each of `width` workers.

    An executor cannot be asked for its width. Where that is not known, one more chunk is put in
    flight for each that comes back without having waited for a worker.
    """
    most = _CHUNKS_PER_WORKER * (width or core_count())
    flying: dict[Future[Any], float] = {}  # with when each was sent
    try:
        while True:
            for task in islice(tasks, most - len(flying)):
                flying[executor.submit(work, task)] = time.perf_counter()
            if not flying:
                return
            # The timeout lets Ctrl-C in on Windows, and shows futures that were cancelled.
            wait(flying, timeout=0.5, return_when=FIRST_COMPLETED)
            done, now = [future for future in flying if future.done()], time.perf_counter()
            for future in sorted(done, key=lambda f: f.cancelled() or f.exception() is not None):
                collect(chunk := future.result())  # the good ones first: a failure loses none
                has_waited = now - flying.pop(future) > 1.5 * chunk.busy + _ROUND_TRIP_SECONDS
                most += width is None and not has_waited and most < MAX_WORKERS
    finally:
        for future in flying:
            future.cancel()


class Workers:
    """The `workers` and `executor` arguments, checked. `width` is how many play at once."""

    def __init__(self, workers: object, executor: Any) -> None:
        count = None if workers is None else as_int(workers, "workers", 1, MAX_WORKERS)
        if hasattr(executor, "get_executor"):  # a Dask client
            count = count or sum(executor.nthreads().values())
            executor = executor.get_executor(pure=False)
        if executor is not None and not callable(getattr(executor, "submit", None)):
            raise MinesweeperError(
                f"executor must be a concurrent.futures.Executor, got {quote(executor)}"
            )
        self._executor: Executor | None = executor
        self._is_here = executor is None and count is None
        self._count = count or None
        self.width = 1 if self._is_here else count or core_count()

    def pack(self, strategies: list[Strategy]) -> list[Parcel]:
        """The strategies, ready for the way to these workers."""
        if self._executor is None:
            for strategy in strategies:
                strategy.import_needs()
        travels = not self._is_here and not isinstance(self._executor, ThreadPoolExecutor)
        return packed(strategies, travels=travels, is_remote=self._executor is not None)

    def play(self, tasks: Iterable[Any], collect: Collect, work: Work | None = None) -> None:
        """Play every task, and hand each chunk to `collect` as it finishes.

        `work` takes the place of `play_chunk`. Like a chunk, what it returns has `busy` seconds.
        """
        work = work or play_chunk
        if self._is_here:
            try:
                for task in tasks:
                    collect(work(task))
            finally:
                clear_shelf()
            return
        try:
            if self._executor is None:
                play_in_processes(self.width, work, iter(tasks), collect)
            else:
                _play_on(self._executor, self._count, work, iter(tasks), collect)
        except Exception as error:
            if not _is_lost_worker(error):
                raise
            raise MinesweeperError(
                "a worker died or was lost: it was killed, ran out of memory or crashed, or it was "
                "started by a script that lacks `if __name__ == '__main__':`. With a checkpoint, "
                "the same command goes on from the finished chunks"
            ) from error


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """A client of the Dask scheduler at `address`."""
    require("cluster")
    import distributed

    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise MinesweeperError(f"no Dask scheduler answers at {address!r}: {error}") from error
    with client:
        yield client
