"""The result of a run: a few numbers for each game, and the settings that repeat them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Words
from minesweeper_np.core.atomic import FilePath
from minesweeper_np.core.checks import as_path, quote
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.core.words import printable
from minesweeper_np.play.table import LEAVINGS, LEFT_BY_FORFEIT, LEFT_BY_GIVING_UP, LOSSES
from minesweeper_np.runs.files import read_records, write_records
from minesweeper_np.runs.intervals import if_narrower, mean_and_interval, wilson_interval
from minesweeper_np.runs.records import COLUMNS, Record, Settings

_GAMES_TO_REPLAY = 3  # that a summary names for each kind of loss


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The games of one strategy, in order of index.

    Each array has one value per game, and is `None` if its values are not known. Two results are
    equal if they have the same settings and the same games, however long they took.
    """

    settings: Settings
    won: Bools
    opened: Array  # int32: the safe cells that play opened
    bbbv: Array  # int32
    guesses: Array | None = None  # int32: the moves after the first that were not proved safe
    needless: Array | None = None  # int32: the guesses made while some cell was certainly safe
    loss: Array | None = None  # uint8: 0 for a win, or the place in `losses` counted from 1
    left: Array | None = None  # uint8: 1 if given up, 2 if forfeited; None if no game was left
    errors: dict[int, str] = field(default_factory=dict)  # of the first forfeits, by index
    adjusted: Array | None = None  # float32: 1 or 0 for the win, less the game's luck
    estimated: int = 0  # the positions that were too tangled to solve exactly
    seconds: float | None = None  # on the clock; not kept in result files
    resumed: int = 0  # the games that came from a checkpoint and were not played again
    _indices: Words | None = None  # only where games are missing

    @property
    def index(self) -> Words:
        """The index of each game. Give one to `replay` to see that game again."""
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
    def gave_up(self) -> int:
        """How many games the strategy gave up. They count as lost."""
        return int(np.count_nonzero(self.left == LEFT_BY_GIVING_UP))

    @property
    def forfeited(self) -> int:
        """How many games were lost to an error, with `on_error="forfeit"`."""
        return int(np.count_nonzero(self.left == LEFT_BY_FORFEIT))

    @property
    def win_rate(self) -> float:
        """The share of the games that were won. It is NaN if no game was finished."""
        return self.wins / self.games if self.games else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the win rate."""
        return wilson_interval(self.wins, self.games)

    @property
    def adjusted_rate(self) -> float | None:
        """The mean of `adjusted`, which estimates the same thing as `win_rate` with less noise."""
        return self._adjustment()[0]

    @property
    def adjusted_interval(self) -> tuple[float, float] | None:
        """The 95% interval for `adjusted_rate`."""
        return self._adjustment()[1]

    def _adjustment(self) -> tuple[float, tuple[float, float]] | tuple[None, None]:
        if self.adjusted is None or not self.games:
            return None, None
        return mean_and_interval(self.adjusted)

    def reported_adjustment(self) -> tuple[float, tuple[float, float]] | None:
        """The adjusted rate and its interval, unless that is no narrower than the plain one."""
        return if_narrower(self.adjusted_rate, self.adjusted_interval, self.interval)

    @property
    def losses(self) -> dict[str, Words] | None:
        """The indices of the lost games of a reviewed run, grouped by the move that lost them.

        The keys are "certain_mine", "needless_guess", "riskier_guess" and "bad_luck", and also
        "gave_up" and "forfeited" if any game was left. A run that was not reviewed gives `None`.
        """
        if self.loss is None:
            return None
        index, kinds = self.index, LOSSES + LEAVINGS * (self.left is not None)
        return {name: index[self.loss == code] for code, name in enumerate(kinds, 1)}

    @property
    def seed(self) -> int:
        """The seed that repeats the run."""
        return self.settings.seed

    @property
    def games_per_second(self) -> float | None:
        """The speed of all the workers together, or `None` if the time is not known."""
        return self.games / self.seconds if self.seconds else None

    def _scores(self) -> dict[str, Array]:
        return {name: column for name in COLUMNS if (column := getattr(self, name)) is not None}

    def _mean(self, name: str) -> float | None:
        column = getattr(self, name)
        return None if column is None or not self.games else float(column.mean(dtype=np.float64))

    def columns(self) -> dict[str, Array]:
        """A dict of the arrays that are known, which `pandas.DataFrame` takes as it is."""
        return {"index": self.index, **self._scores()}

    def summary(self) -> dict[str, Any]:
        """The totals and the settings as a dict of plain values, as `simulate --json` prints it."""
        adjusted_rate, adjusted_interval = self.reported_adjustment() or (None, None)
        losses = {
            name: {"games": len(games), "replay": games[:_GAMES_TO_REPLAY].tolist()}
            for name, games in (self.losses or {}).items()
        }
        return {
            "games": self.games,
            "wins": self.wins,
            "win_rate": self.win_rate if self.games else None,
            "interval": list(self.interval),
            "adjusted_rate": adjusted_rate,
            "adjusted_interval": adjusted_interval and list(adjusted_interval),
            "gave_up": self.gave_up,
            "forfeited": self.forfeited,
            "errors": [{"index": index, "message": text} for index, text in self.errors.items()],
            "mean_guesses": self._mean("guesses"),
            "mean_needless": self._mean("needless"),
            "losses": losses or None,
            "estimated": self.estimated,
            "complete": self.complete,
            "resumed": self.resumed,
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
        given = as_results(results, "only results can be saved")
        rows = [Record(r.settings, r._scores(), r._indices, r.estimated, r.errors) for r in given]
        write_records(as_path(path), rows)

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
        return list(map(result_of, read_records(as_path(path))))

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
        better = self.reported_adjustment()
        adjusted = f", adjusted {rate_text(*better)}" if better else ""
        return f"<Result: {self}{adjusted}, seed {self.seed}>"

    def __str__(self) -> str:
        text = f"{printable(self.settings.strategy)} won {self.wins:,} of {self.games:,} games"
        if self.resumed:
            text += f" ({self.resumed:,} of the games from a checkpoint)"
        if self.games:
            text += f": {rate_text(self.win_rate, self.interval)}"
        if self.left is not None:
            text += f"; it gave up {self.gave_up:,} and forfeited {self.forfeited:,}"
        return text


def rate_text(rate: float, interval: tuple[float, float]) -> str:
    """A rate and its interval, in words."""
    return f"{rate:.2%} (95% interval {interval[0]:.2%} to {interval[1]:.2%})"


def result_of(record: Record) -> Result:
    """The result that a record holds."""
    fields = record._asdict()
    columns, indices = fields.pop("columns"), fields.pop("indices")
    return Result(**fields, **columns, _indices=indices)


def as_results(results: object, rule: str) -> list[Result]:
    """`results` as a list, or an error that states `rule`."""
    listed = []
    for result in results if np.iterable(results) else [None]:
        if not isinstance(result, Result):
            raise MinesweeperError(f"{rule}: give a list of them, got {quote(results)}")
        listed.append(result)
    return listed
