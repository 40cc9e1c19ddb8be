"""The result of a run: a few numbers for each game, and the settings that repeat them."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Array, Bools, Words
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.results.intervals import wilson_interval
from minesweeper_np.results.settings import Settings

FilePath = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The games of one strategy, in order of index. Each array has one value a game.

    Results are equal when their settings and games are, however long they took.
    """

    settings: Settings
    won: Bools
    opened: Array  # int32: the safe cells that play opened
    bbbv: Array  # int32
    guesses: Array | None  # int32; None for a strategy that does not say what it has proved
    estimated: int = 0  # the positions that were too tangled to solve exactly
    seconds: float | None = None  # on the clock; not kept in result files
    _indices: Words | None = None  # only where games are missing

    @property
    def index(self) -> Words:
        """Each game's index, which replays it."""
        if self._indices is not None:
            return self._indices
        return np.arange(self.games, dtype=np.uint64) + np.uint64(self.settings.index)

    @property
    def games(self) -> int:
        """How many games were played."""
        return len(self.won)

    @property
    def complete(self) -> bool:
        """Whether all the games asked for were played."""
        return self.games == self.settings.games

    @property
    def wins(self) -> int:
        """How many games were won."""
        return int(np.count_nonzero(self.won))

    @property
    def win_rate(self) -> float:
        """`wins / games`; NaN for a run that was stopped before its first game ended."""
        return self.wins / self.games if self.games else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the win rate."""
        return wilson_interval(self.wins, self.games)

    @property
    def seed(self) -> int:
        """The seed that repeats the run."""
        return self.settings.seed

    @property
    def games_per_second(self) -> float | None:
        """The speed of all workers together, where the time is known."""
        return self.games / self.seconds if self.seconds else None

    def columns(self) -> dict[str, Array]:
        """The arrays by name, as `pandas.DataFrame` takes them."""
        columns = {"index": self.index, "won": self.won, "opened": self.opened, "bbbv": self.bbbv}
        return columns if self.guesses is None else {**columns, "guesses": self.guesses}

    def summary(self) -> dict[str, Any]:
        """The totals and the settings as plain values: what `simulate --json` prints."""
        has_guesses = self.guesses is not None and self.games > 0
        return {
            "games": self.games,
            "wins": self.wins,
            "win_rate": self.win_rate if self.games else None,
            "interval": list(self.interval),
            "mean_guesses": float(self.columns()["guesses"].mean()) if has_guesses else None,
            "estimated": self.estimated,
            "complete": self.complete,
            "seconds": self.seconds,
            "games_per_second": self.games_per_second,
            **self.settings.fields(),
        }

    def save(self, path: FilePath) -> None:
        """Write the games and the settings to a `.csv` or `.json` file."""
        self.save_all(path, [self])

    @staticmethod
    def save_all(path: FilePath, results: Iterable["Result"]) -> None:
        """Write several results, such as those of a sweep, as one table."""
        from minesweeper_np.results.files import write_results

        write_results(path, list(results))

    @staticmethod
    def load(path: FilePath) -> "Result":
        """Read a result file, or the finished games of a checkpoint."""
        results = Result.load_all(path)
        if len(results) != 1:
            raise FormatError(f"{path} holds {len(results)} results: read it with Result.load_all")
        return results[0]

    @staticmethod
    def load_all(path: FilePath) -> list["Result"]:
        """Read every result in a file or checkpoint, such as those of a sweep."""
        from minesweeper_np.results.files import read_results

        return read_results(path)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        ours, theirs = self.columns(), other.columns()
        return (
            (self.settings, self.estimated) == (other.settings, other.estimated)
            and ours.keys() == theirs.keys()
            and all(np.array_equal(ours[name], theirs[name]) for name in ours)
        )

    def __repr__(self) -> str:
        return f"<Result: {self}, seed {self.seed}>"

    def __str__(self) -> str:
        low, high = self.interval
        score = f"{self.settings.strategy} won {self.wins:,} of {self.games:,} games"
        if not self.games:
            return score
        return f"{score}: {self.win_rate:.2%} (95% interval {low:.2%} to {high:.2%})"
