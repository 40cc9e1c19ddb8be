"""A running program that answers each request with one line.

One loop writes the requests and reads the answers and the standard error, so no full pipe can
block it, and the program never waits for its next request. Each program has a process group of its
own, so that killing it also kills whatever it has started.
"""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

_KEPT_ERROR_BYTES = 2000
_READ_BYTES = 1 << 16
_SECONDS_TO_END, _SECONDS_FOR_LAST_WORDS = 1.0, 0.25
_RUNNING: set[int] = set()  # the process groups of this process's programs
_STARTING = threading.Lock()  # held while a program runs that is not yet listed

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_RUNNING.clear)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def kill_programs() -> None:
    """Kill every program that this process has started. Call it from a thread of its own."""
    _STARTING.acquire()  # and kept, since this process is ending
    for group in list(_RUNNING):
        _kill(group)


class NoAnswer(Exception):
    """What a program did in place of giving a line."""


class Pipe:
    """A new process of `command`, which is run with no shell."""

    def __init__(self, command: Sequence[str], folder: str, variables: dict[str, str]) -> None:
        with _STARTING:
            self._process = process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder if os.path.isdir(folder) else None,
                env=os.environ | variables,
                start_new_session=True,
            )
            _RUNNING.add(process.pid)
        self._input, self._output, self._errors = (
            stream for stream in (process.stdin, process.stdout, process.stderr) if stream
        )
        self._selector = selectors.PollSelector()
        for stream in (self._input, self._output, self._errors):
            os.set_blocking(stream.fileno(), False)
            if stream is not self._input:
                self._selector.register(stream, selectors.EVENT_READ)
        self._unfinished = b""  # the start of the next line
        self._lines, self._seconds = 0, 0.0  # that it has answered, and that they took
        self.last_errors = b""  # the end of the program's standard error

    def _write(self, unsent: memoryview) -> memoryview:
        """Write as much as the pipe takes, and return the rest."""
        try:
            unsent = unsent[self._input.write(unsent) or 0 :]
        except BrokenPipeError:  # its answers, or its end, will tell what happened
            unsent = unsent[:0]
        is_waiting = self._input in self._selector.get_map()
        if unsent and not is_waiting:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        elif is_waiting and not unsent:
            self._selector.unregister(self._input)
        return unsent

    def _read_errors(self) -> None:
        text = self._errors.read(_READ_BYTES)
        if text:
            self.last_errors = (self.last_errors + text)[-_KEPT_ERROR_BYTES:]
        elif text is not None and self._errors in self._selector.get_map():
            self._selector.unregister(self._errors)

    def _ending(self) -> str:
        try:
            status = self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            return "closed its standard output before it answered"
        if status < 0:
            return f"was ended by signal {-status} ({signal.strsignal(-status)}) before it answered"
        return f"exited with status {status} before it answered"

    def ask(
        self, requests: bytes, count: int, answers: list[bytes], timeout: float, longest: int
    ) -> None:
        """Send `count` requests, and append the lines that come back to `answers`.

        Each line may take `timeout` seconds and `longest` bytes. After `NoAnswer`, the length of
        `answers` tells which request went unanswered.
        """
        began = time.monotonic()
        unsent, deadline = self._write(memoryview(requests)), began + timeout
        while len(answers) < count or unsent:
            left = deadline - time.monotonic()
            ready = [key.fileobj for key, _ in self._selector.select(max(left, 0))]
            if self._errors in ready:
                self._read_errors()
            if self._input in ready:
                unsent = self._write(unsent)
            answered = len(answers)
            if self._output in ready and (text := self._output.read(_READ_BYTES)) is not None:
                if not text:
                    raise NoAnswer(self._ending())
                *lines, self._unfinished = (self._unfinished + text).split(b"\n")
                answers += lines
                if len(self._unfinished) > longest:
                    raise NoAnswer(f"wrote over {longest:,} bytes without ending the line")
            if len(answers) > count:
                return
            if len(answers) > answered:
                deadline = time.monotonic() + timeout
            elif left <= 0 and self._process.poll() is not None:  # a child holds its output open
                raise NoAnswer(self._ending())
            elif left <= 0:
                raise NoAnswer(
                    f"gave no answer within the timeout of {timeout:g} s (each answer must end "
                    "with a newline, and be flushed)"
                )
        self._lines, self._seconds = self._lines + count, self._seconds + time.monotonic() - began

    def says_more(self) -> bool:
        """Whether a line comes unasked, in the time of a few answers.

        After one line too many, a program is for ever an answer behind, and only this shows it.
        """
        lines: list[bytes] = []
        with suppress(NoAnswer):
            self.ask(b"", 1, lines, 3 * self._seconds / max(self._lines, 1), _READ_BYTES)
        return any(map(bytes.strip, lines))

    def last_words(self) -> bytes:
        """What it writes within a moment after a failure, which may say what went wrong."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_FOR_LAST_WORDS)
        return self._unfinished + (self._output.read(_READ_BYTES) or b"")

    def close(self, is_patient: bool = False) -> None:
        """End the program. If `is_patient`, it first gets a moment to end with its input."""
        if self._process.pid not in _RUNNING:
            return
        try:
            self._input.close()
            if is_patient:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(_SECONDS_TO_END)
        finally:
            _kill(self._process.pid)
            self._process.wait()
            _RUNNING.discard(self._process.pid)
            self._read_errors()
            self._output.close()
            self._errors.close()
