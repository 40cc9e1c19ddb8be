"""Endgames and small boards: positions with so few layouts that the best play can be found exactly.

This turns a position into what the search needs: its layouts, its cells that touch, and its
symmetries. An untouched board has one search for all first clicks, under any first-click rule.
"""

import math

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.core.checks import as_cell, as_choice, as_int
from minesweeper_np.core.codes import COVERED, EXPLODED, FIRST_CLICKS, Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError, TooComplex, TooManyLayouts
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.guesses.best_play import BestPlay
from minesweeper_np.solver.layouts import list_layouts
from minesweeper_np.solver.positions import as_positions

MAX_LAYOUTS = 1_500
MAX_CELLS = 4_000  # that are still in question
MAX_STEPS = 30_000_000  # up to a limit of `MAX_LAYOUTS`, and in proportion to a higher one
BEST_MOVE = -1  # in place of a flat cell
_MOST_LISTED = 200_000_000  # layouts times the cells of the board


def has_few_layouts(log_counts: Floats | float, limit: int) -> Bools:
    """Whether at most `limit` layouts fit, whatever the rounding of their logarithm."""
    return np.less(log_counts, math.log(limit + 0.5))


def adjacency(cells: Ints, shape: Shape, topology: Topology = SQUARE) -> Bools:
    """Which of some flat cells are neighbours, or are the same: (cells, cells)."""
    around, order = topology.neighbours(cells, shape), cells.argsort()
    found = order.take(cells.searchsorted(around, sorter=order), mode="clip")
    is_listed, touch = cells[found] == around, np.eye(len(cells), dtype=bool)
    touch[is_listed.nonzero()[0], found[is_listed]] = True
    return touch


def _symmetries(view: Bytes, cells: Ints, topology: Topology) -> Ints:
    """For each turn or flip that leaves the view as it is, where in `cells` each of them goes."""
    flat = np.arange(view.size).reshape(view.shape)
    images = [
        flat[:: 1 - 2 * rows, :: 1 - 2 * cols].swapaxes(0, int(transposes))
        for rows, cols, transposes in topology.symmetries(view.shape)
    ]
    kept = [image.take(cells) for image in images if np.array_equal(view.take(image), view)]
    return cells.searchsorted(kept)


def list_endgame(
    view: Bytes, mines: int | None, limit: int, topology: Topology = SQUARE
) -> tuple[Ints, Bools, Bools]:
    """The flat cells that bear on the result, the layouts on them, and the cells that can be safe.

    The layouts are (layouts, cells), and the last array is shaped like `view`.
    """
    room = max(_MOST_LISTED // view.size, 1)
    try:
        layouts = list_layouts(view, mines, limit=min(limit, room), topology=topology)
    except TooManyLayouts:
        if limit <= room:
            raise
        raise TooComplex(f"the search has room for {room:,} layouts, and more fit") from None
    possible = ~layouts.all(axis=0) & (view >= COVERED)
    cells = np.flatnonzero(topology.dilate(possible & layouts.any(axis=0)) & possible)
    if len(cells) > MAX_CELLS:
        raise TooComplex(f"{len(cells):,} cells are still in question, more than {MAX_CELLS:,}")
    return cells, layouts.reshape(len(layouts), -1)[:, cells], possible


def move_chances(
    view: Bytes,
    mines: int | None,
    limit: int,
    moves: Ints,
    first_click: str = "any",
    topology: Topology = SQUARE,
) -> Floats:
    """The chance of winning after each of `moves`, flat cells or `BEST_MOVE`, from one search.

    Any rule but "any" needs an untouched board, and gives NaN for a cell that it cannot protect.
    `BEST_MOVE` does not go with "opening", under which each cell has layouts of its own.
    The arguments are not checked, and the errors are those of `win_chance`.
    """
    cells, mined, possible = list_endgame(view, mines, limit, topology)
    if (view == EXPLODED).any():
        return np.zeros(len(moves))
    chances: Floats = (possible.ravel()[moves] | (moves == BEST_MOVE)).astype(float)
    if not len(cells):
        return chances
    adjacent = adjacency(cells, view.shape, topology)
    symmetries = _symmetries(view, cells, topology)
    steps = MAX_STEPS * max(limit, MAX_LAYOUTS) // MAX_LAYOUTS
    search = BestPlay(mined, adjacent, steps, symmetries)
    is_searched = np.isin(moves, cells)
    if chances[~is_searched].any():  # a cell that is safe and far from any doubt changes nothing
        chances *= search.wins() / _dealt(mined, [0] if first_click == "safe" else [])
    columns = symmetries.min(axis=0)[cells.searchsorted(moves[is_searched])].tolist()
    by_column = {}
    for column in sorted(set(columns)):
        dealt = _dealt(mined, {"any": [], "safe": [0], "opening": adjacent[column]}[first_click])
        is_zero = first_click == "opening"
        by_column[column] = search.wins(column, is_zero=is_zero) / dealt if dealt else np.nan
    chances[is_searched] = [by_column[column] for column in columns]
    return chances


def _dealt(mined: Bools, kept_free: Bools | list[int]) -> int:
    """How many layouts have no mine on those cells. On an untouched board, any one cell will do."""
    return int(np.count_nonzero(~mined[:, kept_free].any(axis=1)))


def _checked(
    view: object, mines: object, first_click: object, limit: object, topology: str
) -> tuple[Bytes, int | None, int, str, Topology]:
    """The view, the total, the limit, the first-click rule that is still to act, and the steps."""
    given = as_positions(view, mines, False, None, (2,), topology=topology)
    rule, checked = as_choice(first_click, "first_click", FIRST_CLICKS), given.views[0]
    if not is_covered(checked).all():
        rule = "any"
    elif rule != "any" and given.total is not None:
        # The mines must fit.
        Deal.random(checked.shape, given.total, seed=0, first_click=rule, topology=topology)
    return checked, given.total, as_int(limit, "limit", 1, 2**62), rule, given.topology


def win_chances(
    view: object,
    mines: object,
    *,
    first_click: str = "any",
    limit: int = MAX_LAYOUTS,
    topology: str = "square",
) -> Floats:
    """For each cell, the exact chance of winning if you reveal it and then play the best way.

    The result is shaped like `view`. It has NaN on the revealed cells, and on a first click round
    which the mines leave no room for an opening. The arguments and errors are those of
    `win_chance`.

    >>> win_chances([[9, 9, 9]], 1, first_click="safe")
    array([[1. , 0.5, 1. ]])
    """
    view, total, limit, rule, steps = _checked(view, mines, first_click, limit, topology)
    chances, moves = np.full(view.shape, np.nan), np.flatnonzero(is_covered(view))
    chances.put(moves, move_chances(view, total, limit, moves, rule, steps))
    return chances


def win_chance(
    view: object,
    mines: object,
    *,
    move: object = None,
    first_click: str = "any",
    limit: int = MAX_LAYOUTS,
    topology: str = "square",
) -> float:
    """The exact chance of winning a position by the best play.

    `view` is 2-D, and `mines` is the total. With `mines=None`, all the layouts that fit are equally
    likely. Flags count as covered. If `move` is a covered cell, `(row, col)`, the result is the
    chance for a player who reveals that cell first and plays the best way after it.

    `first_click` is the rule that an untouched board is dealt by. Under the default, the first
    click can hit a mine. The rule has no effect once a cell is revealed.

    Raises `InconsistentPosition` if no layout fits, `TooManyLayouts` if more than `limit` do, and
    `TooComplex` if the search runs out of its steps, which grow with `limit`, or its memory.

    >>> win_chance([[9, 9, 9]], 1), win_chance([[9, 9, 9]], 1, move=(0, 1))
    (0.6666666666666666, 0.3333333333333333)
    """
    view, total, limit, rule, steps = _checked(view, mines, first_click, limit, topology)
    moves = np.arange(view.size) if rule == "opening" else np.array([BEST_MOVE])
    if move is not None:
        row, col = as_cell(move, view.shape, "move")
        if not is_covered(view)[row, col]:
            raise MinesweeperError(f"move must be a covered cell, but {(row, col)} is revealed")
        moves = np.array([row * view.shape[1] + col])
        if rule == "opening" and total is not None:
            Deal(view.shape, total, rule, topology=steps).protected(moves)  # the mines must fit
    return float(np.nanmax(move_chances(view, total, limit, moves, rule, steps)))
