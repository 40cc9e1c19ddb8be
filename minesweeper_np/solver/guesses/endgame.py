"""Endgames: positions with so few layouts that the best play can be found exactly."""

import math

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.core.checks import as_cell, as_int
from minesweeper_np.core.codes import COVERED, EXPLODED
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.arguments import as_positions
from minesweeper_np.solver.guesses.endgame_search import Search
from minesweeper_np.solver.layouts import list_layouts

MAX_LAYOUTS = 1_500
MAX_CELLS = 4_000  # that are still in question
MAX_STEPS = 30_000_000  # a step is one cell looked at in one set of layouts
_HIGHEST_LIMIT = 6_000
_MOST_LISTED = 200_000_000  # layouts times the cells of the board


def has_few_layouts(log_counts: Floats | float, limit: int) -> Bools:
    """Whether at most `limit` layouts fit, whatever the rounding of their logarithm."""
    return np.less(log_counts, math.log(limit + 0.5))


def search_cells(
    cells: Ints, cols: int, mined: Bools, max_steps: int, order_pockets: bool = True
) -> Search:
    """The search of `mined`, whose columns are these flat `cells` of a board with `cols`."""
    near = [np.abs(line[:, None] - line) <= 1 for line in np.divmod(cells.astype(np.int32), cols)]
    return Search(mined, near[0] & near[1], max_steps, order_pockets)


def list_endgame(view: Bytes, mines: int | None, limit: int) -> tuple[Ints, Bools, Bools]:
    """The flat cells that bear on the result, the layouts on them, and the cells that can be safe.

    The layouts are (layouts, cells), and the last array is shaped like `view`.
    """
    layouts = list_layouts(view, mines, limit=max(min(limit, _MOST_LISTED // view.size), 1))
    possible = ~layouts.all(axis=0) & (view >= COVERED)
    cells = np.flatnonzero(dilate(possible & layouts.any(axis=0)) & possible)
    if len(cells) > MAX_CELLS:
        raise TooComplex(f"{len(cells):,} cells are still in question, more than {MAX_CELLS:,}")
    return cells, layouts.reshape(len(layouts), -1)[:, cells], possible


def move_chances(view: Bytes, mines: int | None, limit: int, moves: Ints) -> Floats:
    """The chance of winning after each of `moves`, which are flat cells, from one shared search.

    A move of -1 stands for the best move. The arguments are not checked, and the errors are those
    of `win_chance`.
    """
    cells, mined, possible = list_endgame(view, mines, limit)
    if (view == EXPLODED).any():
        return np.zeros(len(moves))
    wins = (possible.ravel()[moves] | (moves < 0)).astype(np.int64)
    if len(cells):
        search = search_cells(cells, view.shape[1], mined, MAX_STEPS)
        is_searched = np.isin(moves, cells)
        if wins[~is_searched].any():  # a cell that is safe and far from any doubt changes nothing
            wins *= search.wins()
        columns = cells.searchsorted(moves[is_searched]).tolist()
        wins[is_searched] = [search.wins_after(column) for column in columns]
    return wins / len(mined)


def win_chance(
    view: object, mines: object, *, move: object = None, limit: int = MAX_LAYOUTS
) -> float:
    """The exact chance of winning a position by the best play.

    `view` is 2-D, and `mines` is the total. With `mines=None`, all the layouts that fit are equally
    likely. Flags count as covered. If `move` is a covered cell, `(row, col)`, the result is the
    chance for a player who reveals that cell first and plays the best way after it.

    Raises `InconsistentPosition` if no layout fits, and `TooComplex` if more than `limit` do.
    `limit` can be up to 6,000.

    >>> win_chance([[9, 9, 9]], 1), win_chance([[9, 9, 9]], 1, move=(0, 1))
    (0.6666666666666666, 0.3333333333333333)
    """
    given = as_positions(view, mines, False, None, (2,))
    view, limit = given.views[0], as_int(limit, "limit", 1, _HIGHEST_LIMIT)
    flat = -1
    if move is not None:
        row, col = as_cell(move, view.shape, "move")
        if not is_covered(view)[row, col]:
            raise MinesweeperError(f"move must be a covered cell, but {(row, col)} is revealed")
        flat = row * view.shape[1] + col
    return move_chances(view, given.total, limit, np.array([flat])).item()
