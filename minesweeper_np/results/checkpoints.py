"""Checkpoints: a line of settings, then a line for each finished chunk.

The header is written in one step and the file is only appended to after that. Each chunk's line
carries a checksum of itself and the header. So whatever cuts a write short costs one chunk, which
is played again, and nothing ever has to be repaired or locked.
"""

import base64
import json
import os
import time
import zlib
from typing import Any, BinaryIO

import numpy as np

from minesweeper_np.atomic import replacing
from minesweeper_np.engine.checks import as_int, quote
from minesweeper_np.engine.errors import FormatError, MinesweeperError
from minesweeper_np.results.result import FilePath, Result
from minesweeper_np.results.scoreboard import SCORE, Chunk, Tally, results_of
from minesweeper_np.results.settings import MAX_GAMES, Settings

FORMAT_VERSION = 1
_SIGNATURE = b'{"format": "minesweeper-np checkpoint"'
_LONGEST_HEADER = 1 << 24
_SECONDS_BETWEEN_SYNCS = 1.0  # only a power cut can lose what is written and not yet synced


def is_checkpoint(path: FilePath) -> bool:
    """Whether the file starts as a checkpoint does."""
    with open(path, "rb") as file:
        return file.read(64).removeprefix(b"\xef\xbb\xbf").startswith(_SIGNATURE)


def _read_header(file: BinaryIO, path: FilePath) -> dict[str, Any]:
    if not is_checkpoint(path):
        raise FormatError(f"{path} is not a checkpoint, and is left as it is: choose another path")
    try:
        header: dict[str, Any] = json.loads(file.readline(_LONGEST_HEADER))
        version = header["format_version"]
        if version == FORMAT_VERSION:
            games = sum(Settings.from_fields(run).games for run in header["runs"])
            as_int(games, "its games", 1, MAX_GAMES)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FormatError(f"the first line of checkpoint {path} is damaged: {error}") from None
    if version != FORMAT_VERSION:
        raise FormatError(
            f"{path} is a checkpoint of format {quote(version)}, and this version of "
            f"minesweeper_np reads format {FORMAT_VERSION}: upgrade it"
        )
    return header


def _checksum(text: bytes, header: dict[str, Any]) -> bytes:
    return b"%08x" % zlib.crc32(text, zlib.crc32(json.dumps(header).encode()))


def _line(chunk: Chunk, header: dict[str, Any]) -> bytes:
    scores = base64.b64encode(zlib.compress(chunk.scores.tobytes(), 1)).decode()
    text = json.dumps({**chunk._asdict(), "scores": scores}).encode()
    return b"%s %s\n" % (_checksum(text, header), text)


def _chunk(line: bytes, header: dict[str, Any]) -> Chunk | None:
    """The chunk on a line, or None if the line is damaged."""
    checksum, _, text = line.strip().partition(b" ")
    if checksum != _checksum(text, header):
        return None
    try:
        record = json.loads(text)
        run = as_int(record["run"], "run", 0, len(header["runs"]) - 1)
        games = header["runs"][run]["planned_games"]
        packed = base64.b64decode(record["scores"])
        scores = np.frombuffer(
            zlib.decompressobj().decompress(packed, games * SCORE.itemsize), SCORE
        )
        first = as_int(record["first"], "first", 0, games - len(scores))
        estimated = as_int(record["estimated"], "estimated")
        return Chunk(run, first, scores, estimated, float(record["busy"]), float(record["waited"]))
    except (ValueError, KeyError, TypeError, zlib.error):
        return None


def _read_chunks(file: BinaryIO, header: dict[str, Any], tallies: list[Tally]) -> None:
    for line in file:
        if chunk := _chunk(line, header):
            tallies[chunk.run].add(chunk)


def read_checkpoint(path: FilePath) -> list[Result]:
    """The finished games of each run."""
    with open(path, "rb") as file:
        header = _read_header(file, path)
        runs = header["runs"]
        tallies = [Tally(Settings.from_fields(r), bool(r.get("counts_guesses"))) for r in runs]
        _read_chunks(file, header, tallies)
    return results_of(tallies)


def _is_started(path: FilePath) -> bool:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise MinesweeperError(f"checkpoint must be the path of a file, got {quote(path)}")
    if os.path.exists(path) and not os.path.isfile(path):
        raise MinesweeperError(f"checkpoint must be the path of a file, and {path} is not one")
    return os.path.exists(path) and os.path.getsize(path) > 0


def saved_seed(path: FilePath) -> int | None:
    """The seed of the checkpoint at `path`, if there is one."""
    if not _is_started(path):
        return None
    with open(path, "rb") as file:
        return int(_read_header(file, path)["runs"][0]["seed"])


def _difference(saved: list[dict[str, Any]], wanted: list[dict[str, Any]]) -> str | None:
    """The first thing that keeps the saved runs from being the wanted ones."""
    if len(saved) != len(wanted):
        return f"it is for {len(saved)} strategies or mine counts, not {len(wanted)}"
    for old, new in zip(saved, wanted, strict=True):
        for name, value in new.items():
            if old.get(name) == value:
                continue
            if name in ("code", "counts_guesses"):
                return f"the code of strategy {new['strategy']}, or a value it uses, has changed"
            return f"it was made with {name.replace('_', ' ')} {old.get(name)!r}, not {value!r}"
    return None


class Checkpoint:
    """The checkpoint of some runs. Opening it adds the chunks that it holds to their tallies."""

    def __init__(self, path: FilePath, tallies: list[Tally], fingerprints: list[str]) -> None:
        runs = [
            {**tally.settings.fields(), "code": code, "counts_guesses": tally.counts_guesses}
            for tally, code in zip(tallies, fingerprints, strict=True)
        ]
        self._header: dict[str, Any] = {
            "format": "minesweeper-np checkpoint",
            "format_version": FORMAT_VERSION,
            "runs": runs,
        }
        is_started = _is_started(path)
        self._path, self._synced = os.path.abspath(path), time.monotonic()
        if not is_started:
            with replacing(path) as file:
                file.write(json.dumps(self._header).encode() + b"\n")
            return
        with open(path, "rb") as file:
            self._header = _read_header(file, path)
            if difference := _difference(self._header["runs"], runs):
                raise MinesweeperError(
                    f"checkpoint {path} is not resumed: {difference}. It is left as it is, and "
                    "Result.load reads it; give another path to start afresh"
                )
            _read_chunks(file, self._header, tallies)

    def add(self, chunk: Chunk) -> None:
        """Append a finished chunk."""
        try:
            with open(self._path, "a+b") as file:
                if not file.tell():  # it was removed during the run
                    file.write(json.dumps(self._header).encode() + b"\n")
                file.seek(-1, os.SEEK_END)
                after_torn_line = file.read(1) != b"\n"
                file.write(b"\n" * after_torn_line + _line(chunk, self._header))
                file.flush()
                if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
                    os.fsync(file.fileno())
                    self._synced = time.monotonic()
        except OSError as error:
            advice = f"{error.strerror}; the chunks saved so far are kept for the next run"
            raise OSError(error.errno, advice, self._path) from error
