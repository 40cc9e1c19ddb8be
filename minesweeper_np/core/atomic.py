"""Writing a file so that a failure or a stop leaves the old one whole, and no draft behind."""

import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from minesweeper_np.core.errors import MinesweeperError

FilePath = str | os.PathLike[str]

_CHECKPOINT_START = b'{"format": "minesweeper-np checkpoint"'
_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_MOST_LINKS = 40


@contextmanager
def stops_as_interrupts() -> Iterator[list[int]]:
    """Let SIGTERM and SIGHUP unwind the block as Ctrl-C does. The list gets the ones that came.

    A signal that is ignored, as under `nohup`, or that has a handler already is left alone.
    """
    received: list[int] = []
    process = os.getpid()

    def interrupt(number: int, _: object) -> None:
        if os.getpid() != process:  # a forked child has the handler, but nothing to tidy
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        received.append(number)
        if not isinstance(sys.exception(), KeyboardInterrupt):  # or it would cut the tidying short
            raise KeyboardInterrupt

    may_handle = threading.current_thread() is threading.main_thread()
    taken = [
        number for number in _STOPS if may_handle and signal.getsignal(number) == signal.SIG_DFL
    ]
    try:
        for number in taken:
            signal.signal(number, interrupt)
        yield received
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def unwound_before_stops() -> Iterator[None]:
    """Let SIGTERM and SIGHUP end the process only once the block has tidied up."""
    stops: list[int] = []
    try:
        with stops_as_interrupts() as stops:
            yield
    finally:
        if stops:
            signal.raise_signal(stops[0])


def is_checkpoint(path: FilePath) -> bool:
    """Whether there is a file at `path` that starts as a checkpoint does."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(64).removeprefix(b"\xef\xbb\xbf").startswith(_CHECKPOINT_START)


def check_no_checkpoint(path: FilePath) -> None:
    """Refuse to write over a checkpoint, which may hold days of play."""
    with suppress(PermissionError):  # a file that may only be written is nobody's checkpoint
        if is_checkpoint(path):
            raise MinesweeperError(f"{path} is a checkpoint, and is kept: write to another file")


def named_descriptor(path: FilePath) -> int | None:
    """The open file of this process that a path such as /dev/stdout or /dev/fd/3 stands for."""
    link = Path(path)
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == os.path.realpath("/dev/fd"):
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None


def is_stream(path: FilePath) -> bool:
    """Whether `path` is written in place: a pipe, a device, or a file that the shell opened."""
    return named_descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


@contextmanager
def replacing(path: FilePath, *, over_checkpoint: bool = False) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block ends without an error."""
    if not over_checkpoint:
        check_no_checkpoint(path)
    if is_stream(path):
        descriptor = named_descriptor(path)  # to open it afresh would erase what `>>` adds to
        with open(path if descriptor is None else os.dup(descriptor), "wb") as file:
            yield file
        return
    with unwound_before_stops(), _drafted(path) as file:
        yield file


@contextmanager
def _drafted(path: FilePath) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # name the caller's file
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        with suppress(OSError):  # it is gone, or was never made
            draft.unlink()
