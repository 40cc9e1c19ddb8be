"""Several strategies on the same boards.

Most boards are won by both or by neither, and only the others carry the difference. So a paired
interval is far narrower than the two win rates' own intervals suggest.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.atomic import FilePath
from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import printable
from minesweeper_np.runs.intervals import if_narrower, mean_and_interval, paired_interval
from minesweeper_np.runs.records import Settings
from minesweeper_np.runs.result import Result, as_results

_ALONE = (
    "Each interval stands alone: the more strategies, the likelier that one differs only by chance."
)


def _points(difference: float, interval: tuple[float, float]) -> str:
    low, high = interval
    return f"{100 * difference:+.2f} points (95% interval {100 * low:+.2f} to {100 * high:+.2f})"


class Difference(NamedTuple):
    """A strategy's win rate minus a baseline's, over the games that both played.

    `gained` counts the games that only the strategy won, and `lost` those that only the baseline
    won. `adjusted_difference` and `adjusted_interval` have the luck taken out. They are `None`
    unless both results are adjusted. The intervals are 95% ones.
    """

    strategy: str
    baseline: str
    games: int
    gained: int
    lost: int
    difference: float
    interval: tuple[float, float]
    adjusted_difference: float | None
    adjusted_interval: tuple[float, float] | None

    def __str__(self) -> str:
        names = printable(f"{self.strategy} - {self.baseline}")
        if not self.games:
            return f"{names}: no game that both have finished"
        text = (
            f"{names}: {_points(self.difference, self.interval)}; "
            f"{self.gained:,} games gained, {self.lost:,} lost"
        )
        if better := if_narrower(self.adjusted_difference, self.adjusted_interval, self.interval):
            text += f"\n  adjusted for luck: {_points(*better)}"
        return text


def _boards(settings: Settings) -> Settings:
    """The settings that decide what board an index stands for."""
    shared = replace(settings, strategy="", version="", revision=None, games=0)
    if settings.layouts is None:
        return replace(shared, index=0)
    return replace(shared, seed=0, start=None)


def distinct_names(names: Iterable[str]) -> list[str]:
    """`names`, with its place added to each that repeats an earlier one."""
    distinct: list[str] = []
    for place, name in enumerate(names, 1):
        while name in distinct:
            name = f"{name} #{place}"
        distinct.append(name)
    return distinct


class Comparison(Mapping[str, Result]):
    """The results of several strategies on the same boards.

    Look up a result by its strategy's name, or by its place counted from 0. `compare` returns a
    comparison, and you can also make one from a list of results that were played separately.
    """

    def __init__(self, results: Iterable[Result]) -> None:
        given = as_results(results, "a comparison needs results")
        if not given:
            raise MinesweeperError(f"a comparison needs results, got {quote(given)}")
        first = _boards(given[0].settings).fields()
        for result in given:
            for name, value in _boards(result.settings).fields().items():
                if value != first[name]:
                    raise MinesweeperError(
                        f"the results are not on the same boards: {name} is {first[name]!r} in "
                        f"one and {value!r} in another"
                    )
        names = distinct_names(result.settings.strategy for result in given)
        self._results = {
            name: replace(result, settings=replace(result.settings, strategy=name))
            for name, result in zip(names, given, strict=True)
        }

    @property
    def results(self) -> list[Result]:
        """The results, in the order of the strategies."""
        return list(self._results.values())

    @property
    def seed(self) -> int:
        """The seed that repeats the comparison."""
        return self[0].seed

    def __getitem__(self, strategy: str | int) -> Result:
        try:
            return self._results[strategy] if isinstance(strategy, str) else self.results[strategy]
        except TypeError:
            raise MinesweeperError(
                f"a strategy is chosen by its name or its place, got {quote(strategy)}"
            ) from None

    def __contains__(self, strategy: object) -> bool:
        return isinstance(strategy, str) and strategy in self._results

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def _chosen(self, strategy: str | int) -> Result:
        if isinstance(strategy, str) and strategy not in self:
            raise MinesweeperError(f"the strategies are {list(self)}, got {quote(strategy)}")
        is_name = isinstance(strategy, str)
        return self[strategy if is_name else as_int(strategy, "a place", 0, len(self) - 1)]

    def difference(self, strategy: str | int = 1, baseline: str | int = 0) -> Difference:
        """The win rate of `strategy` minus that of `baseline`, each given by name or by place.

        By default it is the second strategy's minus the first's.
        """
        ours, theirs = self._chosen(strategy), self._chosen(baseline)
        here: Any = slice(None)
        there: Any = slice(None)
        in_step = (ours.games, ours.settings.index) == (theirs.games, theirs.settings.index)
        if not (in_step and ours.complete and theirs.complete):
            _, here, there = np.intersect1d(ours.index, theirs.index, True, return_indices=True)
        won, also_won = ours.won[here], theirs.won[there]
        gained, lost = int((won > also_won).sum()), int((won < also_won).sum())
        adjusted: Any = None, None
        if len(won) and ours.adjusted is not None and theirs.adjusted is not None:
            adjusted = mean_and_interval(ours.adjusted[here] - theirs.adjusted[there], lowest=-1)
        return Difference(
            ours.settings.strategy,
            theirs.settings.strategy,
            len(won),
            gained,
            lost,
            (gained - lost) / len(won) if len(won) else math.nan,
            paired_interval(gained, lost, len(won)),
            *adjusted,
        )

    @property
    def differences(self) -> list[Difference]:
        """The `difference` of each later strategy, with the first as the baseline."""
        return [self.difference(place) for place in range(1, len(self))]

    def difference_lines(self) -> list[str]:
        """The `differences` in words."""
        return [*map(str, self.differences), *[_ALONE] * (len(self) > 2)]

    def summary(self) -> dict[str, Any]:
        """The results and differences as a dict of plain values, as `compare --json` prints it."""
        differences = [
            d._asdict()
            | {"difference": d.difference if d.games else None, "interval": [*d.interval]}
            | {"adjusted_interval": d.adjusted_interval and [*d.adjusted_interval]}
            for d in self.differences
        ]
        return {
            "games": min(result.games for result in self.results),
            "seed": self.seed,
            "results": [result.summary() for result in self.results],
            "differences": differences,
        }

    def save(self, path: FilePath) -> None:
        """Write all the games to a `.csv` or `.json` file."""
        Result.save_all(path, self.results)

    @classmethod
    def load(cls, path: FilePath) -> "Comparison":
        """Read a result file or a checkpoint."""
        return cls(Result.load_all(path))

    def __str__(self) -> str:
        return "\n".join([*map(str, self.results), *self.difference_lines()])

    def __repr__(self) -> str:
        return f"<Comparison, seed {self.seed}:\n{self}>"
