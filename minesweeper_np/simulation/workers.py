"""Where chunks are played: this process, local processes, or any executor."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from itertools import chain, islice
from multiprocessing import connection
from typing import Any

from minesweeper_np.engine.checks import as_int, quote
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.extras import require
from minesweeper_np.results.scoreboard import Chunk
from minesweeper_np.simulation.chunks import Task, play_chunk
from minesweeper_np.simulation.shipping import Parcel, clear_shelf, packed
from minesweeper_np.strategies.strategy import Strategy

MAX_WORKERS = 61 if sys.platform == "win32" else 4096
_CHUNKS_A_WORKER = 2  # in flight: one in play, and one waiting
_CONNECT_SECONDS = 10
_UNSAFE_TO_FORK = ("jax", "tensorflow", "torch")  # they run threads that Python does not see


def core_count() -> int:
    """The cores that this process may use."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return min(len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1, MAX_WORKERS)


def _start_method() -> str:
    """A fork starts in milliseconds, but is safe only in a process with one thread."""
    is_alone = threading.active_count() == 1 and sys.modules.keys().isdisjoint(_UNSAFE_TO_FORK)
    return "fork" if sys.platform == "linux" and is_alone else "spawn"


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker(prints_to_stderr: bool) -> None:
    if prints_to_stderr:  # a spawned process would not know that its parent keeps stdout clean
        sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C back, so that it meets no half-started worker."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _LocalPool(ProcessPoolExecutor):
    """Processes that never outlive their parent, nor a run that is cut short."""

    def __init__(self, workers: int) -> None:
        context = multiprocessing.get_context(_start_method())
        super().__init__(workers, context, _start_worker, (sys.stdout is sys.stderr,))

    def submit(self, *arguments: Any, **options: Any) -> Future[Any]:
        with _interrupts_held():
            return super().submit(*arguments, **options)

    def check_alive(self) -> None:
        """The pool itself misses a death in mid-answer: it waits for the rest of the answer."""
        if connection.wait([process.sentinel for process in self._processes.values()], timeout=0):
            raise BrokenExecutor

    def __exit__(self, error_type: Any, *_: Any) -> None:
        if error_type is not None:
            for process in list(self._processes.values()):
                process.kill()
            # Ends the wait for an answer that was cut short.
            self._result_queue._writer.close()  # type: ignore[attr-defined]
        self.shutdown()


def _is_lost_worker(error: BaseException) -> bool:
    is_from_dask = type(error).__module__.startswith("distributed.")
    return is_from_dask or isinstance(error, BrokenExecutor | CancelledError)


def _play_on(
    executor: Executor, width: int, tasks: Iterator[Task], collect: Callable[[Chunk], None]
) -> None:
    flying: set[Future[Chunk]] = set()
    try:
        while True:
            for task in islice(tasks, _CHUNKS_A_WORKER * width - len(flying)):
                flying.add(executor.submit(play_chunk, task))
            if not flying:
                return
            # The timeout lets Ctrl-C in on Windows, and shows futures that were cancelled.
            wait(flying, timeout=0.5, return_when=FIRST_COMPLETED)
            done = [future for future in flying if future.done()]
            if not done and isinstance(executor, _LocalPool):
                executor.check_alive()
            flying.difference_update(done)
            for future in sorted(done, key=lambda f: f.cancelled() or f.exception() is not None):
                collect(future.result())  # the good chunks first, so that a failure loses none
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
        self.width = 1 if self._is_here else count or _width_of(executor)

    def pack(self, strategies: list[Strategy]) -> list[Parcel]:
        """The strategies, ready for the way to these workers."""
        if self._executor is None:
            for strategy in strategies:
                strategy.import_needs()
        travels = not self._is_here and not isinstance(self._executor, ThreadPoolExecutor)
        return packed(strategies, travels=travels, is_remote=self._executor is not None)

    def play(self, tasks: Iterable[Task], collect: Callable[[Chunk], None]) -> None:
        """Play every task, and hand each chunk to `collect` as it finishes."""
        if self._is_here:
            try:
                for task in tasks:
                    collect(play_chunk(task))
            finally:
                clear_shelf()
            return
        try:
            self._play_elsewhere(iter(tasks), collect)
        except Exception as error:
            if not _is_lost_worker(error):
                raise
            raise MinesweeperError(
                "a worker died or was lost: it was killed, ran out of memory or crashed, or it was "
                "started by a script that lacks `if __name__ == '__main__':`. With a checkpoint, "
                "the same command goes on from the finished chunks"
            ) from error

    def _play_elsewhere(self, tasks: Iterator[Task], collect: Callable[[Chunk], None]) -> None:
        if self._executor is not None:
            _play_on(self._executor, self.width, tasks, collect)
        elif first := list(islice(tasks, self.width)):  # no more processes than chunks
            with _LocalPool(len(first)) as pool:
                _play_on(pool, len(first), chain(first, tasks), collect)


def _width_of(executor: Any) -> int:
    """How many tasks an executor runs at once. The interface has no way to ask."""
    if client := getattr(executor, "_client", None):
        return sum(client.nthreads().values()) or core_count()
    return int(getattr(executor, "_max_workers", None) or core_count())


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
