"""Many games of one strategy: at one number of mines, or at each of several."""

from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import islice
from typing import Any

import numpy as np

from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.strategy import as_strategy
from minesweeper_np.runs.chunks import Run
from minesweeper_np.runs.result import FilePath, Result
from minesweeper_np.runs.runs import MAX_RUNS, chosen_seed, play_runs
from minesweeper_np.runs.settings import checked_settings


def simulate(
    strategy: Any,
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
) -> Result:
    """Play games `index` to `index + games - 1` of `seed`, with the first click at `start`.

    `strategy` is a name ("random", "simple", "greedy", "best", "best:effort=2" or
    "module:function"), a function `(view, mines, rng) -> (row, col)`, a function marked with
    `batched` or `guessing`, or a `program`. Give `layouts`, of shape `(games, rows, cols)`, to
    play those boards in place of random ones. They need a `start`.

    The games are played in this process, in `workers` local processes, or on an `executor`, and
    the result is the same in each case. If `checkpoint` is a path, each finished chunk of games is
    saved there. Repeating the call then plays only the games that are missing, even if it asks for
    more `games`. By default a progress bar is shown when standard error is a terminal.

    `review=True` checks every move against the exact solver. The result then counts the guesses
    and the needless guesses of any strategy, says why each game was lost, and is adjusted for luck.

    >>> result = simulate("greedy", (9, 9), 10, games=200, seed=1)
    >>> result.games, result.won.shape, result.interval[0] < result.win_rate < result.interval[1]
    (200, (200,), True)
    """
    player = as_strategy(strategy)
    settings, stack = checked_settings(
        player.name,
        shape,
        mines,
        games=games,
        seed=chosen_seed(seed, checkpoint),
        index=index,
        first_click=first_click,
        start=start,
        layouts=layouts,
    )
    runs = [Run(player, settings, stack)]
    return play_runs(
        runs,
        workers=workers,
        executor=executor,
        checkpoint=checkpoint,
        progress=progress,
        review=review,
    )[0]


def sweep(
    strategy: Any,
    shape: Shape,
    mines: Iterable[int],
    *,
    games: int,
    seed: int | None = None,
    index: int = 0,
    first_click: str = "safe",
    start: tuple[int, int] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    checkpoint: FilePath | None = None,
    progress: bool | None = None,
    review: bool = False,
) -> list[Result]:
    """Call `simulate` for each number in `mines`, and return the results in that order.

    The runs share one seed, one set of workers and one checkpoint. The other arguments are those of
    `simulate`.

    >>> [r.settings.mines for r in sweep("simple", (9, 9), range(5, 16, 5), games=50, seed=1)]
    [5, 10, 15]
    """
    counts = list(islice(mines, MAX_RUNS + 1)) if np.iterable(mines) else []
    if not 1 <= len(counts) <= MAX_RUNS:
        raise MinesweeperError(f"a sweep takes 1 to {MAX_RUNS:,} mine counts, got {quote(mines)}")
    player, seed = as_strategy(strategy), chosen_seed(seed, checkpoint)
    shared = {"games": games, "seed": seed, "index": index, "first_click": first_click}
    runs = [
        Run(player, *checked_settings(player.name, shape, n, start=start, layouts=None, **shared))
        for n in counts
    ]
    if len({run.settings for run in runs}) < len(runs):
        raise MinesweeperError(f"the mine counts of a sweep must differ, got {quote(counts)}")
    return play_runs(
        runs,
        workers=workers,
        executor=executor,
        checkpoint=checkpoint,
        progress=progress,
        review=review,
    )
