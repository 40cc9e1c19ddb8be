"""Comparing moves by play: the candidates in a position, and the first click of a game."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats
from minesweeper_np.core.checks import (
    as_array,
    as_cell,
    as_int,
    as_shape,
    as_views,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import MAX_SEED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import SAMPLING, game_keys
from minesweeper_np.core.views import is_covered
from minesweeper_np.play.choosing import as_strategy
from minesweeper_np.runs.comparison import Comparison
from minesweeper_np.runs.result import Result
from minesweeper_np.runs.simulate import MAX_RUNS, one_per_run, play_runs, runs_of, with_defaults
from minesweeper_np.solver.layouts import sample_layouts

_CELLS_IN_A_BLOCK = 1 << 19  # the layouts of a seed depend on this


def _as_cells(cells: Any, shape: Shape, name: str) -> list[tuple[int, int]]:
    listed = one_per_run(cells)
    listed = [listed] if as_array(listed, name).shape == (2,) else listed
    found = [as_cell(cell, shape, f"each of {name}") for cell in listed]
    if not 1 <= len(found) == len(set(found)) <= MAX_RUNS:
        raise MinesweeperError(
            f"{name} must be 1 to {MAX_RUNS:,} different cells, got {quote(cells)}"
        )
    return found


def _refuse_options(options: dict[str, Any], *names: str) -> None:
    if given := [name for name in names if name in options]:
        raise MinesweeperError(f"the boards and their starts are chosen here: leave out {given[0]}")


def _samples(view: Bytes, mines: int, seed: int, games: range, topology: str) -> Bools:
    """The layout of each game. They come in fixed blocks, so more games keep the earlier ones."""
    size = max(_CELLS_IN_A_BLOCK // view.size, 1)
    blocks = np.arange(games.start // size, (games.stop - 1) // size + 1, dtype=np.uint64)
    keys = game_keys(seed, blocks, SAMPLING).tolist()
    drawn = np.concatenate(
        [sample_layouts(view, mines, size, seed=key, topology=topology) for key in keys]
    )
    return drawn[games.start % size :][: len(games)]


def rollouts(
    strategy: Any,
    view: Any,
    mines: int,
    moves: Iterable[tuple[int, int]],
    *,
    games: int,
    **options: Any,
) -> Comparison:
    """Compare `moves` in a position, by playing each and then `strategy` to the end of the game.

    All the moves meet the same `games` layouts, drawn uniformly from those that fit, so the results
    are paired and adjusted for luck. They are in the order of `moves`, and named as in "(2, 3)".
    Flags count as covered cells. The `options` are those of `simulate`.

    >>> found = rollouts("greedy", [[1, 9, 9, 9]], 2, [(0, 1), (0, 2)], games=99, seed=1)
    >>> list(found), found[0].wins, round(found[1].adjusted_rate, 1)
    (['(0, 1)', '(0, 2)'], 0, 0.5)
    """
    _refuse_options(options, "start", "first_click", "layouts", "views")
    shown, player = as_views(view), as_strategy(strategy)
    cells = _as_cells(moves, as_shape(shown.shape), "moves")
    if opened := [cell for cell in cells if not is_covered(shown)[cell]]:
        raise MinesweeperError(f"the move {opened[0]} is on a cell that is already open")
    asked = with_defaults(
        options, shape=None, mines=as_int(mines, "mines"), games=games, views=shown
    )
    check_dense_size((count := as_int(games, "games", 1), *shown.shape))
    first = as_int(asked.index, "index", 0, MAX_SEED - count)
    if (saved := asked.saved) and (saved.shape, saved.index) == (shown.shape, first):
        count = max(count, saved.games if saved.layouts else 0)  # it checks them all
    asked.layouts = _samples(
        shown, asked.mines, asked.seed, range(first, first + count), asked.topology
    )
    (run,) = runs_of({player.name: player}, asked)
    given = run.given and replace(run.given, are_samples=True)
    named = (replace(run.settings, strategy=str(cell), start=cell) for cell in cells)
    return Comparison(play_runs([run._replace(settings=s, given=given) for s in named], asked))


class StartSweep(NamedTuple):
    """The win rate from each first click. The grids hold NaN where they have no value."""

    win_rates: Floats
    adjusted_rates: Floats
    results: list[Result]

    @classmethod
    def of(cls, results: list[Result]) -> "StartSweep":
        """The grids of some results that differ only in their start."""
        grids = np.full((2, *results[0].settings.shape), np.nan)
        for result in results:
            grids[:, *result.settings.start or ()] = result.win_rate, result.adjusted_rate
        return cls(grids[0], grids[1], results)


def sweep_starts(
    strategy: Any,
    shape: Shape,
    mines: int,
    *,
    games: int,
    starts: Iterable[tuple[int, int]] | None = None,
    **options: Any,
) -> StartSweep:
    """Call `simulate` with the first click on each cell of `starts`, or of the whole board.

    `draw_win_rates` shows either grid of the result as a heat map.

    >>> sweep_starts("greedy", (2, 3), 1, games=50, seed=1).win_rates.shape
    (2, 3)
    """
    _refuse_options(options, "start", "layouts", "views")
    size, player = as_shape(shape), as_strategy(strategy)
    if starts is None:
        as_int(size[0] * size[1], "the cells of a board, unless you choose starts,", 1, MAX_RUNS)
    cells = _as_cells(np.ndindex(size) if starts is None else starts, size, "starts")
    asked = with_defaults(options, shape=size, mines=mines, games=games)
    runs = [run for cell in cells for run in runs_of({player.name: player}, asked, start=cell)]
    return StartSweep.of(play_runs(runs, asked))
