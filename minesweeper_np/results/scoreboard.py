"""Finished chunks, and their assembly into results in whatever order they come."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Array
from minesweeper_np.results.result import Result
from minesweeper_np.results.settings import Settings

# Checkpoints hold these bytes, so a change here is a new checkpoint format.
SCORE = np.dtype([("won", "?"), ("opened", "<i4"), ("bbbv", "<i4"), ("guesses", "<i4")])


class Chunk(NamedTuple):
    """Consecutive finished games of one run."""

    run: int  # the run's place among those of one call
    first: int  # the first game's place in the run
    scores: Array  # a SCORE a game
    estimated: int
    busy: float  # the seconds that playing it took
    waited: float = 0.0  # the seconds on the clock since the chunk before it came in


class Tally:
    """The games of one run that have finished so far."""

    def __init__(self, settings: Settings, counts_guesses: bool) -> None:
        self.settings, self.counts_guesses = settings, counts_guesses
        names = ("won", "opened", "bbbv", "guesses")[: 3 + counts_guesses]
        self._columns = {name: np.zeros(settings.games, SCORE[name]) for name in names}
        self._done = np.zeros(settings.games, dtype=bool)
        self.games = self.wins = self.estimated = 0
        self.busy = self.waited = 0.0

    def add(self, chunk: Chunk) -> None:
        """Count a chunk, unless any of its games is counted already."""
        games = slice(chunk.first, chunk.first + len(chunk.scores))
        if self._done[games].any():
            return
        for name, column in self._columns.items():
            column[games] = chunk.scores[name]
        self._done[games] = True
        self.games += len(chunk.scores)
        self.wins += int(np.count_nonzero(chunk.scores["won"]))
        self.estimated += chunk.estimated
        self.busy += chunk.busy
        self.waited += chunk.waited

    def gaps(self) -> Iterator[range]:
        """The stretches of games that are still to play."""
        if not self.games:
            return iter([range(self.settings.games)])
        edges = np.flatnonzero(np.diff(self._done, prepend=True, append=True)).tolist()
        return map(range, edges[::2], edges[1::2])

    def result(self, seconds: float) -> Result:
        """The finished games."""
        columns, indices = self._columns, None
        if not self._done.all():
            columns = {name: column[self._done] for name, column in columns.items()}
            indices = np.flatnonzero(self._done).astype(np.uint64) + np.uint64(self.settings.index)
        return Result(
            self.settings,
            columns["won"],
            columns["opened"],
            columns["bbbv"],
            columns.get("guesses"),
            self.estimated,
            seconds,
            indices,
        )


def results_of(tallies: list[Tally]) -> list[Result]:
    """The results of runs that were played together. They share the clock's time by their work."""
    busy, waited = sum(t.busy for t in tallies), sum(t.waited for t in tallies)
    return [tally.result(waited * tally.busy / busy if busy else 0.0) for tally in tallies]
