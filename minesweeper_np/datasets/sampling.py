"""`positions`: going through the games of a seed in order, until enough positions are found.

Workers finish their samples in any order. They are put back in the order of their games before
repeats are dropped, so the data set is the same for any number of workers. A repeat is known by its
fingerprint. Two different views almost never share one, and then the later is merely left out.
"""

import math
import os
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Words
from minesweeper_np.core.checks import as_path, check_dense_size
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.progress import ShowProgress, progress_bar
from minesweeper_np.datasets.data_set import Positions
from minesweeper_np.datasets.files import (
    Columns,
    Sink,
    empty_columns,
    is_lines_path,
    jsonl_lines,
    taken,
    writing,
)
from minesweeper_np.datasets.labelling import labelled, record
from minesweeper_np.datasets.request import USUAL_PER_GAME, Request
from minesweeper_np.play.choosing import as_strategy
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import StrategyError, tables
from minesweeper_np.runs.shipping import Parcel
from minesweeper_np.runs.workers import Workers

_CELLS_PER_TASK, _FEWEST_GAMES, _MOST_GAMES = 1 << 20, 16, 4096
_LINES_COST = 8  # how many times as long a position takes when its proof is worded
_WHOLE_GAME = 32  # about how many positions a game has
_SPARE = 1.12  # for short games and for repeats
_TASKS_PER_TRIAL = 2  # the yield is judged over the games of so many full tasks
_GAMES_PER_POSITION = 1000  # a request that would need more is given up


class TooFewPositions(MinesweeperError):
    """The games did not hold enough of the positions that were asked for.

    `found` is how many there were. From `positions`, `data` holds them as a data set.
    """

    found: int = 0
    data: Positions | None = None


class _Enough(Exception):
    """Stops the workers."""


class _Share(NamedTuple):
    """A worker's task: consecutive games to sample."""

    request: Request
    games: range  # counted from the request's first
    parcel: Parcel
    wants_lines: bool


class _Sample(NamedTuple):
    """The distinct positions that some games offer, in order."""

    games: range
    columns: Columns
    fingerprints: Words
    lines: list[bytes]  # for a `.jsonl` file, whose proofs are most of the work
    busy: float  # seconds


def _sample_of(task: _Share) -> _Sample:
    request, deal, began = task.request, task.request.deal, time.perf_counter()
    ((_, table),) = tables(deal, task.games)
    with task.parcel.opened() as (_, player):
        try:
            history = record(player, table)
        except StrategyError as error:
            error.strategy = request.strategy
            raise
    columns, marks = labelled(history, request)
    lines = jsonl_lines(columns, request.settings(), request.count) if task.wants_lines else []
    return _Sample(task.games, columns, marks, lines, time.perf_counter() - began)


def _games_per_task(request: Request, wants_lines: bool) -> int:
    most = min(_CELLS_PER_TASK // request.deal.cells, _MOST_GAMES) // (
        _LINES_COST if wants_lines else 1
    )
    # A game offers many times as many positions when all are kept, and they must fit in memory.
    return max(most * USUAL_PER_GAME // max(request.per_game or _WHOLE_GAME, USUAL_PER_GAME), 1)


def _ranges(request: Request, most: int) -> Iterator[range]:
    """The games of each task. They depend on the request alone, and not on the workers.

    Equal tasks cover the games that are likely to be enough. Any later ones start small and grow,
    so that little is played in vain.
    """
    first = 0
    is_rare = request.easiest > 1 or request.hardest == 0  # most positions have difficulty 1
    per_game = 1 if is_rare else request.per_game or _WHOLE_GAME
    likely = int(_SPARE * request.count / per_game) + _FEWEST_GAMES
    size = math.ceil(likely / math.ceil(likely / most))
    while first != request.max_games:
        if first >= likely:
            size = min(max(2 * (first - likely), likely // 16, _FEWEST_GAMES), most)
        yield range(first, first := min(first + size, request.max_games or first + size))


class _Seen:
    """A set of fingerprints, as sorted arrays of which each is at most half as long as the last."""

    def __init__(self) -> None:
        self._levels: list[Words] = []

    def add(self, marks: Words) -> Bools:
        """Add distinct fingerprints, and return which of them are new."""
        is_new = np.ones(len(marks), dtype=bool)
        for level in self._levels:
            is_new &= level.take(level.searchsorted(marks), mode="clip") != marks
        if len(fresh := marks[is_new]):
            while self._levels and len(self._levels[-1]) < 2 * len(fresh):
                fresh = np.concatenate([self._levels.pop(), fresh])
            self._levels.append(np.sort(fresh))
        return is_new


class _Collector:
    """Takes samples in any order, and hands their new positions to `sink` in order."""

    def __init__(self, request: Request, sink: Sink, show: ShowProgress) -> None:
        self._request, self._sink, self._show, self._seen = request, sink, show, _Seen()
        self._early: dict[int, _Sample] = {}
        self.games = self.found = 0
        self._trial_start = (0, 0)  # the games and the positions when the latest trial began

    def __call__(self, sample: _Sample) -> None:
        self._early[sample.games.start] = sample
        while (due := self._early.pop(self.games, None)) is not None:
            is_new = self._seen.add(due.fingerprints)
            is_new &= is_new.cumsum() <= self._request.count - self.found
            columns = due.columns if is_new.all() else taken(due.columns, is_new)
            self._sink(columns, list(compress(due.lines, is_new)))
            self.games, self.found = due.games.stop, self.found + int(is_new.sum())
            self._show(self.found, f"{self.games:,} games")
            if self.found == self._request.count or self._is_hopeless():
                raise _Enough

    def _is_hopeless(self) -> bool:
        """Whether the rest would take too many games, at the yield of the trial that just ended."""
        request, (games_before, found_before) = self._request, self._trial_start
        games, found = self.games - games_before, self.found - found_before
        if request.max_games or games * request.deal.cells < _trial_cells(request):
            return False
        self._trial_start = self.games, self.found
        games_left = _GAMES_PER_POSITION * request.count + games
        return (request.count - self.found) * games > found * games_left


def _trial_cells(request: Request) -> int:
    return _TASKS_PER_TRIAL * min(_CELLS_PER_TASK, _MOST_GAMES * request.deal.cells)


def _sample(
    request: Request,
    strategy: Strategy,
    sink: Sink,
    *,
    wants_lines: bool,
    workers: Workers,
    progress: bool | None,
) -> None:
    """Hand the positions of `request` to `sink`."""
    (parcel,) = workers.pack([strategy])
    ranges = _ranges(request, _games_per_task(request, wants_lines))
    tasks = (_Share(request, games, parcel, wants_lines) for games in ranges)
    with progress_bar(request.count, "positions", progress) as show, suppress(_Enough):
        workers.play(_sample_of, tasks, collector := _Collector(request, sink, show))
    if collector.found < request.count:
        error = TooFewPositions(
            f"the first {collector.games:,} games held {collector.found:,} such positions, and "
            f"{request.count:,} were asked for. Ask for fewer or for a wider range of difficulty, "
            "or set a larger max_games to search further"
        )
        error.found = collector.found
        raise error


def positions(
    count: int,
    shape: Shape,
    mines: int,
    *,
    seed: int | None = None,
    kind: str = "any",
    difficulty: int | tuple[int, int | None] | range | None = None,
    strategy: Any = "greedy",
    per_game: int | None = USUAL_PER_GAME,
    index: int = 0,
    first_click: str = "safe",
    topology: str = "square",
    start: tuple[int, int] | None = None,
    revision: int | None = None,
    effort: int = 1,
    max_games: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Positions:
    """Draw `count` labelled positions from the games that `simulate` plays with `strategy`.

    `kind` is "safe" for positions with a certainly safe cell, "guess" for those with none, or
    "any". `difficulty` is a number, a `range`, or a pair `(least, greatest)` with both included.
    Each game gives at most `per_game` of its positions that fit, drawn uniformly, or all of them
    if that is `None`. No position repeats another, even turned, reflected or, where the edges wrap,
    shifted.

    The moves are those of the strategy "best" at `effort`, in its latest `revision` by default.
    The result is the same for any `workers` or `executor`.

    Raises `TooFewPositions` if the positions prove too rare, or after `max_games` if that is set.

    >>> data = positions(100, (9, 9), 10, seed=1, kind="safe")
    >>> data.views.shape, data.moves.shape, int(data.difficulty.min())
    ((100, 9, 9), (100, 2), 1)
    """
    player = as_strategy(strategy)
    deal = Deal.random(
        shape, mines, seed=seed, index=index, first_click=first_click, topology=topology
    )
    request = Request.checked(
        count,
        deal,
        player,
        start=start,
        kind=kind,
        difficulty=difficulty,
        per_game=per_game,
        max_games=max_games,
        revision=revision,
        effort=effort,
    )
    pool = Workers(workers, executor)
    check_dense_size((request.count, *deal.shape), "the positions command writes more, to a file")
    whole, done = empty_columns(request.count, deal.shape), 0

    def keep(columns: Columns, _: list[bytes]) -> None:
        nonlocal done
        rows = slice(done, done := done + len(columns["index"]))
        for name, values in columns.items():
            whole[name][rows] = values

    try:
        _sample(request, player, keep, wants_lines=False, workers=pool, progress=progress)
    except TooFewPositions as error:
        error.data = Positions(**taken(whole, np.arange(done)), settings=request.settings())
        raise
    return Positions(**whole, settings=request.settings())


def write_positions(
    path: str | os.PathLike[str], request: Request, strategy: Strategy, workers: Workers
) -> None:
    """Sample straight into a file, in bounded memory."""
    wants_lines = is_lines_path(name := as_path(path))
    with writing(name, request.count, request.settings()) as sink:
        _sample(request, strategy, sink, wants_lines=wants_lines, workers=workers, progress=None)
