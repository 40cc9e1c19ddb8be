"""Several strategies on the same boards.

Most boards are won by both or by neither, and only the others carry the difference. So a paired
interval is far narrower than the two win rates' own intervals suggest.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.strategy import as_strategy
from minesweeper_np.runs.chunks import Run
from minesweeper_np.runs.intervals import mean_interval, paired_interval
from minesweeper_np.runs.result import FilePath, Result, as_results
from minesweeper_np.runs.runs import MAX_RUNS, chosen_seed, play_runs
from minesweeper_np.runs.settings import Settings, checked_settings


class _PlainDifference(NamedTuple):
    strategy: str
    baseline: str
    games: int
    gained: int  # the games that only the strategy won
    lost: int  # and that only the baseline won
    difference: float
    interval: tuple[float, float]  # 95%


def _points(difference: float, interval: tuple[float, float]) -> str:
    low, high = interval
    return f"{100 * difference:+.2f} points (95% interval {100 * low:+.2f} to {100 * high:+.2f})"


class Difference(_PlainDifference):
    """A strategy's win rate minus a baseline's, over the games that both played.

    It is a named tuple of `strategy`, `baseline`, `games`, `gained`, `lost`, `difference` and
    `interval`. `gained` counts the games that only the strategy won, and `lost` those that only the
    baseline won. `adjusted_difference` and `adjusted_interval` have the luck taken out. They are
    `None` unless both results are adjusted.
    """

    adjusted_difference: float | None = None
    adjusted_interval: tuple[float, float] | None = None

    def __str__(self) -> str:
        if not self.games:
            return f"{self.strategy} - {self.baseline}: no game that both have finished"
        text = (
            f"{self.strategy} - {self.baseline}: {_points(self.difference, self.interval)}; "
            f"{self.gained:,} games gained, {self.lost:,} lost"
        )
        if self.adjusted_difference is None or self.adjusted_interval is None:
            return text
        adjusted = _points(self.adjusted_difference, self.adjusted_interval)
        return f"{text}\n  adjusted for luck: {adjusted}"


def _boards(settings: Settings) -> Settings:
    """The settings that decide what board an index stands for."""
    shared = replace(settings, strategy="", version="", revision=None, games=0)
    return replace(shared, index=0) if settings.layouts is None else replace(shared, seed=0)


def _distinct(names: Iterable[str]) -> list[str]:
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
        given = as_results(results, "a comparison needs two or more results")
        if len(given) < 2:
            raise MinesweeperError(f"a comparison needs two or more results, got {quote(given)}")
        first = _boards(given[0].settings).fields()
        for result in given:
            for name, value in _boards(result.settings).fields().items():
                if value != first[name]:
                    raise MinesweeperError(
                        f"the results are not on the same boards: {name} is {first[name]!r} in "
                        f"one and {value!r} in another"
                    )
        names = _distinct(result.settings.strategy for result in given)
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
        found = Difference(
            ours.settings.strategy,
            theirs.settings.strategy,
            len(won),
            gained,
            lost,
            (gained - lost) / len(won) if len(won) else math.nan,
            paired_interval(gained, lost, len(won)),
        )
        if len(won) and ours.adjusted is not None and theirs.adjusted is not None:
            changes = ours.adjusted[here] - theirs.adjusted[there]
            found.adjusted_difference = float(changes.mean(dtype=np.float64))
            found.adjusted_interval = mean_interval(changes)
        return found

    @property
    def differences(self) -> list[Difference]:
        """The `difference` of each later strategy, with the first as the baseline."""
        return [self.difference(place) for place in range(1, len(self))]

    def summary(self) -> dict[str, Any]:
        """The results and differences as a dict of plain values, as `compare --json` prints it."""
        differences = [
            d._asdict()
            | {"difference": d.difference if d.games else None, "interval": [*d.interval]}
            | {
                "adjusted_difference": d.adjusted_difference,
                "adjusted_interval": d.adjusted_interval and [*d.adjusted_interval],
            }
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
        return "\n".join(map(str, [*self.results, *self.differences]))

    def __repr__(self) -> str:
        return f"<Comparison, seed {self.seed}:\n{self}>"


def compare(
    strategies: Iterable[Any] | Mapping[str, Any],
    shape: Shape | None = None,
    mines: int | None = None,
    *,
    games: int | None = None,
    seed: int | None = None,
    index: int = 0,
    first_click: str = "safe",
    start: tuple[int, int] | None = None,
    layouts: Any = None,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: FilePath | None = None,
    progress: bool | None = None,
    review: bool = False,
) -> Comparison:
    """Play several strategies on the same boards, and compare each with the first.

    `strategies` is a list, or a dict whose keys are the names that the results should have. The
    other arguments are those of `simulate`.

    >>> comparison = compare(["simple", "greedy"], (9, 9), 10, games=500, seed=1)
    >>> comparison["greedy"].games, comparison.difference("greedy", "simple").interval[0] > 0
    (500, True)
    """
    is_named = isinstance(strategies, Mapping)
    given = strategies.values() if isinstance(strategies, Mapping) else strategies
    listed = (
        list(islice(given, MAX_RUNS + 1))
        if np.iterable(given) and not isinstance(given, str | set)
        else []
    )
    if not 2 <= len(listed) <= MAX_RUNS:
        raise MinesweeperError(f"give a list of two or more strategies, got {quote(strategies)}")
    players = [as_strategy(strategy) for strategy in listed]
    names = _distinct(map(str, strategies) if is_named else (player.name for player in players))
    if not all(name and name == name.strip() for name in names):
        raise MinesweeperError(
            f"a strategy's name cannot be empty, or start or end with a space, got {quote(names)}"
        )
    settings, stack = checked_settings(
        names[0],
        shape,
        mines,
        games=games,
        seed=chosen_seed(seed, checkpoint),
        index=index,
        first_click=first_click,
        start=start,
        layouts=layouts,
    )
    runs = [
        Run(player, replace(settings, strategy=name), stack)
        for player, name in zip(players, names, strict=True)
    ]
    return Comparison(
        play_runs(
            runs,
            workers=workers,
            executor=executor,
            checkpoint=checkpoint,
            progress=progress,
            review=review,
        )
    )
