"""Endgames: positions with so few layouts that the best play can be found exactly."""

import math

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.engine.checks import as_int
from minesweeper_np.engine.codes import COVERED, EXPLODED
from minesweeper_np.engine.errors import TooComplex
from minesweeper_np.engine.stencils import dilate
from minesweeper_np.solver.guesses.endgame_search import Search
from minesweeper_np.solver.layouts import list_layouts
from minesweeper_np.solver.positions import as_positions

MAX_LAYOUTS = 1_500
MAX_CELLS = 4_000  # that are still in question
_HIGHEST_LIMIT = 6_000
_MOST_LISTED = 200_000_000  # layouts times the cells of the board


def has_few_layouts(log_counts: Floats | float, limit: int) -> Bools:
    """Whether at most `limit` layouts fit, whatever the rounding of their logarithm."""
    return np.less(log_counts, math.log(limit + 0.5))


def search_cells(cells: Ints, cols: int, mined: Bools) -> Search:
    """The search of `mined`, whose columns are these flat `cells` of a board with `cols`."""
    near = [np.abs(line[:, None] - line) <= 1 for line in np.divmod(cells.astype(np.int32), cols)]
    return Search(mined, near[0] & near[1])


def list_endgame(view: Bytes, mines: int | None, limit: int) -> tuple[Ints, Bools]:
    """The flat cells that bear on the result, and the layouts on them: (layouts, cells)."""
    layouts = list_layouts(view, mines, limit=max(min(limit, _MOST_LISTED // view.size), 1))
    possible = ~layouts.all(axis=0) & (view >= COVERED)
    cells = np.flatnonzero(dilate(possible & layouts.any(axis=0)) & possible)
    if len(cells) > MAX_CELLS:
        raise TooComplex(f"{len(cells):,} cells are still in question, more than {MAX_CELLS:,}")
    return cells, layouts.reshape(len(layouts), -1)[:, cells]


def win_chance(view: object, mines: object, *, limit: int = MAX_LAYOUTS) -> float:
    """The exact chance of winning a position, a 2-D `view` with `mines` in all, by the best play.

    Flags count as covered. With `mines=None`, all the layouts that fit are equally likely. Raises
    `InconsistentPosition`, or `TooComplex` if more than `limit` layouts fit.
    `limit` can be up to 6,000.

    >>> win_chance([[9, 9, 9, 9]], 1)
    0.75
    """
    given = as_positions(view, mines, False, None, (2,))
    view, limit = given.views[0], as_int(limit, "limit", 1, _HIGHEST_LIMIT)
    cells, mined = list_endgame(view, given.total, limit)
    if (view == EXPLODED).any():
        return 0.0
    return search_cells(cells, view.shape[1], mined).wins() / len(mined) if len(cells) else 1.0
