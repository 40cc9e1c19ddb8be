"""Local worker processes, which outlive neither their parent nor a run that is cut short.

Each has a pipe of its own, so one that dies, even in mid-answer, is seen at once as the end of its
pipe. `ProcessPoolExecutor` shares one queue, and has no public way to stop its workers.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from multiprocessing import connection, resource_tracker
from typing import Any

from minesweeper_np.play.pipes import kill_programs
from minesweeper_np.runs.shipping import clear_shelf

Work = Callable[[Any], Any]  # turns a task into a chunk; a worker must be able to import it
Collect = Callable[[Any], None]

_UNSAFE_TO_FORK = ("jax", "tensorflow", "torch")  # they run threads that Python does not see
_SECONDS_TO_END = 2  # that workers get before they are killed


class _WorkerTraceback(Exception):
    """The traceback of an error in a worker, which pickling would lose."""


def _start_method() -> str:
    """A fork starts in milliseconds, but is safe only in a process with one thread."""
    is_alone = threading.active_count() == 1 and sys.modules.keys().isdisjoint(_UNSAFE_TO_FORK)
    return "fork" if sys.platform == "linux" and is_alone else "spawn"


def _exit_now(*_: object) -> None:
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
    signal.signal(signal.SIGTERM, _exit_now)
    if hasattr(signal, "SIGHUP"):  # so is a closed terminal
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
        if threading.current_thread() is threading.main_thread() and signal.getsignal(
            signal.SIGINT
        ):
            handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
            undo.callback(signal.signal, signal.SIGINT, handler)
        if sys.platform != "win32":  # a new process inherits the mask, and not the handler
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if pressed:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def _started(count: int, work: Work) -> Iterator[list[connection.Connection]]:
    """The pipes to `count` new workers."""
    method = _start_method()
    if method == "spawn" and sys.platform != "win32":
        resource_tracker.ensure_running()  # its start would let Ctrl-C through again
    context: Any = multiprocessing.get_context(method)
    workers, pipes, prints_to_stderr = [], [], sys.stdout is sys.stderr
    try:
        for _ in range(count):
            with _interrupts_held():
                ours, theirs = context.Pipe()
                with theirs:
                    worker = context.Process(target=_serve, args=(work, theirs, prints_to_stderr))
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


def play_in_processes(most: int, work: Work, tasks: Iterator[Any], collect: Collect) -> None:
    """Play every task in at most `most` new processes, and hand each chunk to `collect`."""
    if not (first := list(islice(tasks, most))):
        return
    with _started(len(first), work) as pipes:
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
