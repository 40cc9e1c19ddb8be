"""A worker's task: play some games, choose among their positions, and label those.

What a game offers depends on that game alone, so the way that games are shared out changes nothing.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints, Words
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.core.streams import SAMPLING, game_keys, stream_words
from minesweeper_np.datasets import lines_file
from minesweeper_np.datasets.columns import Columns, joined, taken
from minesweeper_np.datasets.history import History, record
from minesweeper_np.datasets.repeats import fingerprints
from minesweeper_np.datasets.request import Request
from minesweeper_np.play.best import Guesser
from minesweeper_np.play.table import StrategyError, tables
from minesweeper_np.runs.shipping import Parcel
from minesweeper_np.solver.analysis import analyze_stack, certain_cells
from minesweeper_np.solver.counting.single_numbers import settle_singles
from minesweeper_np.solver.proofs.difficulty import difficulty

_CELLS_AT_ONCE = 1 << 20
_TOO_TANGLED = -1


class Task(NamedTuple):
    """Consecutive games to draw from."""

    request: Request
    games: range  # counted from the request's first
    parcel: Parcel
    wants_lines: bool


class Sample(NamedTuple):
    """The distinct positions that some games offer, in order."""

    games: range
    columns: Columns
    fingerprints: Words
    lines: list[bytes]  # for a `.jsonl` file, whose proofs are most of the work
    busy: float  # seconds


def _blocks(positions: Ints, cells: int) -> Iterator[Ints]:
    step = max(_CELLS_AT_ONCE // cells, 1)
    return (positions[low : low + step] for low in range(0, len(positions), step))


def _grades(views: Bytes, request: Request) -> Ints:
    """The difficulty of each position. Single numbers settle most, with no need of the solver."""
    deduction = settle_singles(views)
    is_easy = ((deduction.grid.unpad(deduction.cells) == 0) & (views == COVERED)).any(axis=(1, 2))
    grades: Ints = is_easy.astype(np.int64)
    grades[~is_easy] = _solved_grades(views[~is_easy], request)
    return grades


def _solved_grades(views: Bytes, request: Request) -> Ints:
    """The same by the solver. Halving finds the few positions that are too tangled for it."""
    mines = request.play.mines
    try:
        if request.hardest == 0:  # a position with a safe cell is dropped, so it needs no proof
            return np.asarray(certain_cells(views, mines)[0].any(axis=(1, 2)), dtype=np.int64)
        return np.asarray(difficulty(views, mines))
    except TooComplex:
        if len(views) == 1:
            return np.array([_TOO_TANGLED])
        return np.concatenate([_solved_grades(half, request) for half in np.array_split(views, 2)])


def _some_of_each_game(history: History, positions: Ints, request: Request) -> Ints:
    """At most `per_game` of `positions` from each game, drawn uniformly by its own stream."""
    if request.per_game is None:
        return positions
    games = history.game[positions]
    keys = game_keys(request.play.seed, history.indices, SAMPLING)
    order = np.lexsort((stream_words(keys[games], history.move[positions]), games))
    ranks = np.arange(len(games)) - games.searchsorted(games)
    return np.sort(positions[order[ranks < request.per_game]])


def _choose(history: History, request: Request) -> tuple[Ints, Ints]:
    """The positions that the games offer, and the difficulty of every position that was graded."""
    positions = np.arange(len(history.game))
    if request.hardest == 0:
        positions = positions[~history.has_safe_cell]
    elif request.easiest == 0 and request.hardest is None:  # only those drawn need a grade
        positions = _some_of_each_game(history, positions, request)
    grades = np.full(len(history.game), _TOO_TANGLED)
    for block in _blocks(positions, request.cells):
        grades[block] = _grades(history.views(block), request)
    hardest = grades.max(initial=0) if request.hardest is None else request.hardest
    fitting = np.flatnonzero((grades >= request.easiest) & (grades <= hardest))
    return _some_of_each_game(history, fitting, request), grades


def _label(
    history: History, positions: Ints, grades: Ints, mines: int, guesser: Guesser
) -> tuple[Columns, Bools]:
    """The columns of those of `positions` whose probabilities are exact, and which those are."""
    views, games = history.views(positions), history.game[positions]
    analysis = analyze_stack(views, mines)
    cells = ((analysis.probabilities == 0) & (views == COVERED)).reshape(len(views), -1).argmax(1)
    if len(unsure := np.flatnonzero((grades == 0) & analysis.exact)):
        cells[unsure] = guesser(views[unsure], mines, analysis.take(unsure))
    columns: Columns = {
        "probabilities": analysis.probabilities,
        "views": views,
        "layouts": history.layouts.take(games, axis=0),
        "moves": np.stack(np.divmod(cells, views.shape[2]), axis=1),
        "difficulty": grades,
        "index": history.indices[games],
    }
    return columns if analysis.exact.all() else taken(columns, analysis.exact), analysis.exact


def draw_sample(task: Task) -> Sample:
    """Play the games of `task`, and label the positions that they offer."""
    request, play, began = task.request, task.request.play, time.perf_counter()
    ((_, table),) = tables(play, task.games)
    with task.parcel.opened() as (_, player):
        try:
            history = record(player, table, play)
        except StrategyError as error:
            error.strategy = request.strategy
            raise
    positions, grades = _choose(history, request)
    marks = np.zeros(len(grades), dtype=np.uint64)
    for block in _blocks(positions, request.cells):
        marks[block] = fingerprints(history.views(block))
    firsts = np.unique(marks[positions], return_index=True)[1]
    # With as many distinct positions as the whole request, no later one can be needed.
    positions = positions[np.sort(firsts)[: request.count]]
    guesser = Guesser(revision=request.revision, effort=request.effort)
    parts, is_kept = [], np.zeros(len(grades), dtype=bool)
    for block in _blocks(positions, request.cells):
        part, is_kept[block] = _label(history, block, grades[block], table.mines, guesser)
        parts.append(part)
    columns = joined(parts, play.shape)
    lines = lines_file.lines(columns, request.settings()) if task.wants_lines else []
    return Sample(task.games, columns, marks[is_kept], lines, time.perf_counter() - began)
