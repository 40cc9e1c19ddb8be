"""Finished chunks, and their assembly into the record of a run in whatever order they come.

Scores are columns with one value per game. A column that is not known is left out.
"""

import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Words
from minesweeper_np.runs.settings import Settings

# Checkpoints hold the bytes of these types, so a change here is a new checkpoint format.
COLUMNS = {
    "won": "?",
    "opened": "<i4",
    "bbbv": "<i4",
    "guesses": "<i4",
    "needless": "<i4",
    "loss": "u1",
    "adjusted": "<f4",
}
ALWAYS_KNOWN = ("won", "opened", "bbbv")
SCORE = np.dtype([(name, COLUMNS[name]) for name in (*ALWAYS_KNOWN, "guesses")])  # kept by play
# Why a game was lost. Its `loss` is the place here counted from 1, or 0 if it was won.
LOSSES = ("certain_mine", "needless_guess", "riskier_guess", "bad_luck")
ADJUSTED_DECIMALS = 5  # float32 holds these, and the order of the sums does not show in them


class Chunk(NamedTuple):
    """Consecutive finished games of one run."""

    run: int  # the run's place among those of one call
    first: int  # the first game's place in the run
    columns: dict[str, Array]
    estimated: int
    busy: float  # the seconds that playing it took
    waited: float = 0.0  # the seconds on the clock since the chunk before it came in

    @property
    def games(self) -> range:
        """The places of its games in the run."""
        return range(self.first, self.first + len(self.columns["won"]))


class Record(NamedTuple):
    """The finished games of a run, as files hold them. A `Result` is made from one."""

    settings: Settings
    columns: dict[str, Array]
    indices: Words | None  # only where games are missing
    estimated: int
    seconds: float | None = None
    resumed: int = 0


class Tally:
    """The games of one run that have finished so far. It takes memory only as they come."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.chunks: list[Chunk] = []  # in the order of their games
        self.games = self.wins = self.resumed = 0

    def add(self, chunk: Chunk) -> None:
        """Count a chunk, unless any of its games is counted already."""
        place = bisect.bisect(self.chunks, chunk.first, key=lambda other: other.first)
        for other in self.chunks[max(place - 1, 0) : place + 1]:
            if other.first < chunk.games.stop and chunk.first < other.games.stop:
                return
        self.chunks.insert(place, chunk)
        self.games += len(chunk.games)
        self.wins += int(np.count_nonzero(chunk.columns["won"]))

    def gaps(self) -> Iterator[range]:
        """The stretches of games that are still to play."""
        starts = [0, *(chunk.games.stop for chunk in self.chunks)]
        stops = [*(chunk.first for chunk in self.chunks), self.settings.games]
        return filter(None, map(range, starts, stops))

    def close(self, seconds: float) -> Record:
        """The finished games. The chunks give up each column as it is joined, to save memory."""
        indices = None
        if sum(len(chunk.games) for chunk in self.chunks) < self.settings.games:
            places = (np.arange(c.first, c.games.stop, dtype=np.uint64) for c in self.chunks)
            indices = np.concatenate([np.empty(0, np.uint64), *places])
            indices += np.uint64(self.settings.index)
        columns = {name: np.empty(0, COLUMNS[name]) for name in ALWAYS_KNOWN}
        for name in COLUMNS:
            if self.chunks and all(name in chunk.columns for chunk in self.chunks):
                columns[name] = np.concatenate([chunk.columns.pop(name) for chunk in self.chunks])
        estimated = sum(chunk.estimated for chunk in self.chunks)
        return Record(self.settings, columns, indices, estimated, seconds, self.resumed)


def records_of(tallies: list[Tally]) -> list[Record]:
    """Close runs that were played together. They share the clock's time by their work."""
    work = [sum(chunk.busy for chunk in tally.chunks) for tally in tallies]
    waited = sum(chunk.waited for tally in tallies for chunk in tally.chunks)
    pace = waited / sum(work) if any(work) else 0.0
    return [tally.close(busy * pace) for tally, busy in zip(tallies, work, strict=True)]
