"""Checkpoints: a line of settings, then a line for each finished chunk.

Each chunk's line carries a checksum of itself and the header, and is appended as the chunk ends.
So whatever cuts a write short costs one chunk, which is played again, and nothing ever has to be
repaired or locked. When the header changes, as it does for more games, the whole file is replaced
in one step.
"""

import base64
import json
import os
import time
import zlib
from typing import Any, BinaryIO

import numpy as np

from minesweeper_np.core.atomic import is_checkpoint, replacing
from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.runs.scoreboard import ALWAYS_KNOWN, COLUMNS, SCORE, Chunk, Tally
from minesweeper_np.runs.settings import MAX_GAMES, Settings

FORMAT_VERSION = 2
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


def saved_seed(path: str) -> int | None:
    """The seed of the checkpoint at `path`, if there is one."""
    if not is_started(path):
        return None
    with open(path, "rb") as file:
        return Settings.from_fields(_read_header(file, path)["runs"][0]).seed


class Checkpoint:
    """A checkpoint that is open for more chunks. `tallies` have those that it holds already."""

    def __init__(
        self, path: str, runs: list[dict[str, Any]], saved: Header | None, tallies: list[Tally]
    ) -> None:
        header: Header = {"format": "minesweeper-np checkpoint", "format_version": FORMAT_VERSION}
        header["runs"] = runs
        self._first_line, self._salt = json.dumps(header).encode() + b"\n", _salt(header)
        self._path, self._synced = os.path.abspath(path), time.monotonic()
        if header != saved and any(tally.games < tally.settings.games for tally in tallies):
            with replacing(path, over_checkpoint=True) as file:
                file.write(self._first_line)
                file.writelines(_line(c, self._salt) for tally in tallies for c in tally.chunks)

    def add(self, chunk: Chunk) -> None:
        """Append a finished chunk."""
        try:
            with open(self._path, "a+b") as file:
                if not file.tell():  # it was removed during the run
                    file.write(self._first_line)
                file.seek(-1, os.SEEK_END)
                after_torn_line = file.read(1) != b"\n"
                file.write(b"\n" * after_torn_line + _line(chunk, self._salt))
                file.flush()
                if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                    os.fsync(file.fileno())
                    self._synced = time.monotonic()
        except OSError as error:
            advice = f"{error.strerror}; the chunks saved so far are kept for the next run"
            raise OSError(error.errno, advice, self._path) from error
