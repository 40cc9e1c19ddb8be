"""Where chunks are played: this process, local processes, or any executor.

Local workers outlive neither their parent nor a run that is cut short. Each has a pipe of its own,
so one that dies, even in mid-answer, is seen at once as the end of its pipe. `ProcessPoolExecutor`
shares one queue, and has no public way to stop its workers.
"""

import multiprocessing
import os
import secrets
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from itertools import islice
from multiprocessing import connection, resource_tracker
from types import ModuleType
from typing import Any

from minesweeper_np.core.atomic import unwound_before_stops
from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.extras import require
from minesweeper_np.play.pipes import kill_programs
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.runs.shipping import Parcel, clear_shelf

Work = Callable[[Any], Any]  # turns a task into a chunk; a worker must be able to import it
Collect = Callable[[Any], None]

_UNSAFE_TO_FORK = ("jax", "tensorflow", "torch")  # they run threads that Python does not see
_SECONDS_TO_END = 2  # that workers get before they are killed
MAX_WORKERS = 61 if sys.platform == "win32" else 4096
_CHUNKS_PER_WORKER = 2  # in flight: one in play, and one waiting
_WORKER = "minesweeper-np worker"
_CONNECT_SECONDS = 10
_ROUND_TRIP_SECONDS = 0.05


def core_count() -> int:
    """The cores that this process may use."""
    has_affinity = hasattr(os, "sched_getaffinity")
    return min(len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1, MAX_WORKERS)


class _WorkerTraceback(Exception):
    """The traceback of an error in a worker, which pickling would lose."""


def _can_fork() -> bool:
    """A fork starts in milliseconds, but is safe only in a process with one thread."""
    is_alone = threading.active_count() == 1 and sys.modules.keys().isdisjoint(_UNSAFE_TO_FORK)
    return sys.platform == "linux" and is_alone


def _exit_now() -> None:
    kill_programs()
    os._exit(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _exit_now()


def _serve(work: Work, pipe: connection.Connection, prints_to_stderr: bool) -> None:
    """A worker's life: it answers each task with a chunk or an error, until it is sent None."""
    if prints_to_stderr:  # a spawned process would not know that its parent keeps stdout clean
        sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=_exit_now).start())
    if hasattr(signal, "SIGHUP"):  # a closed terminal is the parent's too
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent is gone
        while (task := pipe.recv()) is not None:
            try:
                answer: Any = work(task), ""
            except BaseException as error:
                answer = error, traceback.format_exc()
            pipe.send(answer)
    clear_shelf()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C back, so that it meets no half-started worker, here or in the worker."""
    pressed: list[int] = []
    with ExitStack() as undo:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT):
            handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
            undo.callback(signal.signal, signal.SIGINT, handler)
        if sys.platform != "win32":  # a new process inherits the mask, and not the handler
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if pressed:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def _script_hidden() -> Iterator[None]:
    """Keep a spawned process from running the main script again, which may have no guard."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


@contextmanager
def _started(count: int, work: Work, forks: bool) -> Iterator[list[connection.Connection]]:
    """The pipes to `count` new workers."""
    if multiprocessing.current_process().name == _WORKER:
        raise MinesweeperError("a worker cannot start workers: put the run under a main guard")
    if not forks and sys.platform != "win32":
        resource_tracker.ensure_running()  # its start would let Ctrl-C through again
    context: Any = multiprocessing.get_context("fork" if forks else "spawn")
    workers, pipes = [], []
    try:
        for _ in range(count):
            with _interrupts_held():
                ours, theirs = context.Pipe()
                with theirs, _script_hidden():
                    arguments = work, theirs, sys.stdout is sys.stderr
                    worker = context.Process(target=_serve, name=_WORKER, args=arguments)
                    worker.start()
                workers.append(worker)
                pipes.append(ours)
        yield pipes
        for worker in workers:
            worker.join(_SECONDS_TO_END)
    finally:
        with _interrupts_held():
            for worker in workers:
                worker.terminate()
            deadline = time.monotonic() + _SECONDS_TO_END
            for worker, pipe in zip(workers, pipes, strict=True):
                worker.join(max(deadline - time.monotonic(), 0))
                worker.kill()
                worker.join()
                pipe.close()


def _send(pipe: connection.Connection, task: object) -> None:
    with suppress(ConnectionError):  # a dead worker shows when its answer is read
        pipe.send(task)


def _answer(pipe: connection.Connection) -> Any:
    try:
        answer, trace = pipe.recv()
    except (EOFError, OSError):
        raise BrokenExecutor from None
    if not trace:
        return answer
    raise answer from _WorkerTraceback(trace)


def _play_in_processes(
    most: int, forks: bool, work: Work, tasks: Iterator[Any], collect: Collect
) -> None:
    """Play every task in at most `most` new processes, and hand each chunk to `collect`."""
    if not (first := list(islice(tasks, most))):
        return
    with _started(len(first), work, forks) as pipes:
        for pipe, task in zip(pipes, first, strict=True):
            _send(pipe, task)
        busy: list[Any] = list(pipes)
        while busy:
            ready = connection.wait(busy, timeout=0.5)  # the timeout lets Ctrl-C in on Windows
            for pipe in [pipe for pipe in busy if pipe in ready]:
                chunk = _answer(pipe)
                _send(pipe, next_task := next(tasks, None))
                if next_task is None:
                    busy.remove(pipe)
                collect(chunk)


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
        self._forks = True  # until it is given a researcher's own code
        self.width = 1 if self._is_here else count or core_count()

    def pack(self, strategies: list[Strategy]) -> list[Parcel]:
        """The strategies, ready for the way to these workers."""
        self._forks &= not any(strategy.is_own_code for strategy in strategies)
        call, is_lent = secrets.token_hex(8), self._executor is not None
        travels = not self._is_here and not isinstance(self._executor, ThreadPoolExecutor)
        if travels and self._forks and not is_lent:  # so that the workers start with these
            import_module("scipy.ndimage")
            if any(strategy.solves for strategy in strategies):
                import_module("minesweeper_np.play.deducing")
        parcels = {s: Parcel(call, s, travels=travels, is_lent=is_lent) for s in set(strategies)}
        return [parcels[strategy] for strategy in strategies]

    def play(self, work: Work, tasks: Iterable[Any], collect: Collect) -> None:
        """Hand `work(task)` to `collect` as each finishes. Like a chunk, it has `busy` seconds."""
        if self._is_here:
            with unwound_before_stops(), ExitStack() as ending:  # so that no program is left
                ending.callback(clear_shelf)
                for task in tasks:
                    collect(work(task))
            return
        try:
            if self._executor is None:
                forks = self._forks and _can_fork()
                _play_in_processes(self.width, forks, work, iter(tasks), collect)
            else:
                _play_on(self._executor, self._count, work, iter(tasks), collect)
        except Exception as error:
            if not _is_lost_worker(error):
                raise
            raise MinesweeperError(
                "a worker died or was lost: it was killed, ran out of memory or crashed. With a "
                "checkpoint, the same command goes on from the finished chunks"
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
