"""Checkpoints: a line of settings, then a line for each finished chunk.

Each chunk's line carries a checksum of itself and the header, and is appended as the chunk ends.
So whatever cuts a write short costs one chunk, which is played again, and nothing ever has to be
repaired. When the header changes, as it does for more games, the whole file is replaced in one
step. A run holds a lock on the file, which the system lifts however that run ends.
"""

import base64
import json
import os
import sys
import time
import zlib
from contextlib import suppress
from typing import Any, BinaryIO, Self

import numpy as np

from minesweeper_np.core.atomic import is_checkpoint, replacing
from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.play.table import SCORE
from minesweeper_np.runs.records import ALWAYS_KNOWN, COLUMNS, MAX_GAMES, Chunk, Settings, Tally

FORMAT_VERSION = 3
_LONGEST_HEADER = 1 << 24
_SECONDS_BETWEEN_SYNCS = 1.0  # only a power cut can lose what is written and not yet synced

Header = dict[str, Any]


def _read_header(file: BinaryIO, path: str) -> Header:
    if not is_checkpoint(path):
        raise FormatError(f"{path} is not a checkpoint, and is left as it is: choose another path")
    try:
        header: Header = json.loads(file.readline(_LONGEST_HEADER))
        version = header["format_version"]
        if is_known := version in range(1, FORMAT_VERSION + 1):
            games = sum(Settings.from_fields(run).games for run in header["runs"])
            as_int(games, "its games", 1, MAX_GAMES)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FormatError(f"the first line of checkpoint {path} is damaged: {error}") from None
    if not is_known:
        raise FormatError(
            f"{path} is a checkpoint of format {quote(version)}, and this version of "
            f"minesweeper_np reads formats up to {FORMAT_VERSION}: upgrade it"
        )
    return header


def _salt(header: Header) -> int:
    """Where each checksum starts, which ties a line to its header."""
    return zlib.crc32(json.dumps(header).encode())


def _line(chunk: Chunk, salt: int) -> bytes:
    scores = np.empty(len(chunk.games), [(name, COLUMNS[name]) for name in chunk.columns])
    for name, column in chunk.columns.items():
        scores[name] = column
    packed = base64.b64encode(zlib.compress(scores.tobytes(), 1)).decode()
    text = json.dumps({**chunk._asdict(), "columns": [*chunk.columns], "scores": packed}).encode()
    return b"%08x %s\n" % (zlib.crc32(text, salt), text)


def _chunk(line: bytes, header: Header, salt: int) -> Chunk | None:
    """The chunk on a line, or None if the line is damaged."""
    checksum, _, text = line.strip().partition(b" ")
    if checksum != b"%08x" % zlib.crc32(text, salt):
        return None
    try:
        entry = json.loads(text)
        number = as_int(entry["run"], "run", 0, len(header["runs"]) - 1)
        run = header["runs"][number]
        if header["format_version"] == 1:  # it has room for the guesses, counted or not
            stored, known = SCORE, ["guesses"] * bool(run.get("counts_guesses"))
        else:
            known = entry["columns"]
            stored = np.dtype([(name, COLUMNS[name]) for name in known])
        games = int(run["planned_games"])
        packed = base64.b64decode(entry["scores"])
        content = zlib.decompressobj().decompress(packed, games * stored.itemsize)
        scores = np.frombuffer(content, stored)
        return Chunk(
            number,
            as_int(entry["first"], "first", 0, games - as_int(len(scores), "games", 1)),
            {name: scores[name].copy() for name in (*ALWAYS_KNOWN, *known)},
            as_int(entry["estimated"], "estimated"),
            {int(index): str(text) for index, text in entry.get("errors", {}).items()},
            float(entry["busy"]),
            float(entry["waited"]),
        )
    except (ValueError, KeyError, TypeError, zlib.error):
        return None


def read_checkpoint(path: str) -> tuple[Header, list[Tally]]:
    """The header, and the finished games of each run."""
    with open(path, "rb") as file:
        header = _read_header(file, path)
        tallies, salt = [Tally(Settings.from_fields(run)) for run in header["runs"]], _salt(header)
        for line in file:
            if chunk := _chunk(line, header, salt):
                tallies[chunk.run].add(chunk)
    return header, tallies


def is_started(path: str) -> bool:
    """Whether there is a file to go on from. An empty one is none."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise MinesweeperError(f"checkpoint must be the path of a file, and {path} is not one")
    return os.path.exists(path) and os.path.getsize(path) > 0


def saved_settings(path: str) -> Settings | None:
    """The settings of the first run in the checkpoint at `path`, if there is one."""
    if not is_started(path):
        return None
    with open(path, "rb") as file:
        return Settings.from_fields(_read_header(file, path)["runs"][0])


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        file.seek(1 << 30)  # a locked byte cannot be read, so lock one that is not there
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Checkpoint:
    """A checkpoint file, which one run at a time holds from `with` on."""

    def __init__(self, path: str) -> None:
        self.path, self._full_path, self._synced = path, os.path.abspath(path), time.monotonic()
        self._header: Header = {}

    def __enter__(self) -> Self:
        self._file = self._locked()
        return self

    def __exit__(self, *_: object) -> None:
        is_ours = not self._file.closed and self._is_at_path(self._file)
        is_empty = is_ours and not os.path.getsize(self._full_path)
        self._file.close()
        if is_empty:
            os.remove(self._full_path)

    def _is_at_path(self, file: BinaryIO) -> bool:
        with suppress(FileNotFoundError):
            return os.path.samestat(os.fstat(file.fileno()), os.stat(self._full_path))
        return False

    def _locked(self) -> BinaryIO:
        file = open(self._full_path, "a+b", buffering=0)  # noqa: SIM115
        with suppress(OSError):  # some network disks have no locks
            try:
                _lock(file)
            except (BlockingIOError, PermissionError):
                file.close()
        if file.closed or not self._is_at_path(file):
            file.close()
            raise MinesweeperError(
                f"checkpoint {self.path} is in use by another run: let that end, or give another"
            )
        return file

    def begin(self, runs: list[dict[str, Any]], saved: Header | None, chunks: list[Chunk]) -> None:
        """Make ready for more chunks of `runs`. It holds `chunks`, under the header `saved`."""
        self._header = {"format": "minesweeper-np checkpoint", "format_version": FORMAT_VERSION}
        self._header["runs"] = runs
        self._salt, self._chunks = _salt(self._header), chunks
        if self._header != saved:
            self._write_whole()

    def _write_whole(self) -> None:
        with self._file:  # the old file stays locked until the new one is
            if sys.platform == "win32":  # where an open file cannot be replaced
                self._file.close()
            with replacing(self._full_path, over_checkpoint=True) as file:
                file.write(json.dumps(self._header).encode() + b"\n")
                file.writelines(_line(chunk, self._salt) for chunk in self._chunks)
            self._file = self._locked()

    def add(self, chunk: Chunk) -> None:
        """Append a finished chunk."""
        try:
            if not self._is_at_path(self._file):
                if is_started(self._full_path):
                    raise MinesweeperError(f"checkpoint {self.path} was replaced during the run")
                self._write_whole()  # it was removed
            self._chunks.append(chunk)
            self._file.seek(-1, os.SEEK_END)
            after_torn_line = self._file.read(1) != b"\n"
            unwritten = b"\n" * after_torn_line + _line(chunk, self._salt)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
            if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            advice = f"{error.strerror}; the chunks saved so far are kept for the next run"
            raise OSError(error.errno, advice, self.path) from error
