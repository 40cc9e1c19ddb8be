"""The one judge of a move, which goes by what the player could know and never by the layout.

`grade` is its public form. The review of a run, the review of a game and the page have solved their
positions already, and their moves can reveal several cells, so they enter at `grade_solved`.
"""

from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints, bands, fold
from minesweeper_np.core.checks import as_ints, as_switch, as_views
from minesweeper_np.core.codes import COVERED, FLAG, MINE
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.analysis import Analysis, analyze, probabilities
from minesweeper_np.solver.counting.constraints import EVEN
from minesweeper_np.solver.guesses.endgame import (
    BEST_MOVE,
    MAX_LAYOUTS,
    has_few_layouts,
    move_chances,
)
from minesweeper_np.solver.guesses.safest import TIE
from minesweeper_np.solver.positions import GivenPositions, as_positions

_CELLS_AT_ONCE = 1 << 16  # keeps the floats in the cache
_NEARLY_CERTAIN = np.nextafter(1, 0)


class Verdict(IntEnum):
    """What `grade` makes of a move."""

    SAFE = 0  # no layout that fits has a mine there
    SAFEST_GUESS = 1  # no cell was safe, and none had less risk
    RISKIER_GUESS = 2  # no cell was safe, but another had less risk
    NEEDLESS_GUESS = 3  # another cell was certainly safe
    CERTAIN_MINE = 4  # every layout that fits has a mine there
    NO_MOVE = 5  # the cell is open or has a flag, so nothing is revealed


@dataclass(frozen=True, eq=False)
class Grades:
    """What `grade` found: single values for one view, and arrays for a stack.

    Attributes:
        verdict: A `Verdict`, or an array of their values as uint8.
        risk: The chance that the move hits a mine. It is NaN for `NO_MOVE`.
        least_risk: The risk of the safest covered or flagged cell, or NaN if there is none.
        lost: The chance of winning that the move gave up, or NaN where it was not searched.
    """

    verdict: Any
    risk: Any
    least_risk: Any
    lost: Any


def verdicts(risk: Floats, least_risk: Floats) -> Bytes:
    """The value of each move's `Verdict`."""
    tests = {  # the first that holds
        Verdict.NO_MOVE: np.isnan(risk),
        Verdict.SAFE: risk == 0,
        Verdict.CERTAIN_MINE: risk == 1,
        Verdict.NEEDLESS_GUESS: least_risk == 0,
        Verdict.RISKIER_GUESS: risk > least_risk * (1 + TIE),
    }
    return np.select(list(tests.values()), list(tests), Verdict.SAFEST_GUESS).astype(np.uint8)


def _least_risks(views: Bytes, chances: Floats) -> Floats:
    least = np.empty(len(views))
    for part in bands(len(views), views.shape[1] * views.shape[2], _CELLS_AT_ONCE):
        least[part] = (chances[part] + ~is_covered(views[part]) * np.uint8(2)).min(axis=(1, 2))
    return np.where(least <= 1, least, np.nan)


def _count_survivors(
    views: Bytes, mines: int | None, chosen: Bools, topology: Topology, **options: Any
) -> tuple[Floats, Bools]:
    """The log of how many layouts that fit have no mine in `chosen`, and whether that is exact.

    A view has no code for a safe cell whose number is unknown. But those layouts match one to one
    the layouts with mines on all of `chosen`, once the numbers and the total count the new mines.
    """
    is_number = views < COVERED
    numbers = (views + topology.count_neighbours(chosen)) * is_number
    turned = np.where(chosen, np.uint8(MINE), np.where(is_number, numbers.clip(max=8), views))
    totals = None if mines is None else mines + chosen.sum(axis=(1, 2))
    found = analyze(turned, totals, topology=topology, **options)
    has_room = found.consistent & (numbers.max(axis=(1, 2)) <= 8)
    return np.where(has_room, found.log_layouts, -np.inf), found.exact


def grade_solved(
    views: Bytes,
    mines: int | None,
    analysis: Analysis,
    cells: Ints,
    topology: Topology = SQUARE,
    **options: Any,
) -> tuple[Grades, Bools]:
    """The grades of a solved stack, and which of their risks are exact.

    Each move reveals those of `cells`, which are distinct and flat in the whole stack, that lie in
    its position. Its risk is the chance that any of them is a mine. `options` are the solver's.
    """
    count, area = len(views), views.shape[1] * views.shape[2]
    cells = cells[views.take(cells) == COVERED]
    chances = analysis.probabilities.take(cells)
    risk = fold(np.fmax, cells // area, chances, count, np.nan)
    risky, exact = cells[chances > 0], np.array(analysis.exact)
    (several,) = np.nonzero((np.bincount(risky // area, minlength=count) > 1) & (risk < 1))
    if len(several):
        chosen = np.zeros(views.shape, dtype=bool)
        chosen.put(risky, True)
        logs, is_counted = _count_survivors(
            views[several], mines, chosen[several], topology, **options
        )
        # With no total, layouts are not equally likely. Their count then tells only if there are
        # any, and the riskiest cell stands for the move, as it does where counts are estimates.
        exact[several] &= is_counted & (mines is not None)
        joint = -np.expm1(np.minimum(logs - analysis.log_layouts[several], 0))
        is_higher = exact[several] & (joint > risk[several] + TIE)
        risk[several[is_higher]] = np.minimum(joint[is_higher], _NEARLY_CERTAIN)
        risk[several[logs == -np.inf]] = 1
    least = _least_risks(views, analysis.probabilities)
    grades = Grades(verdicts(risk, least), risk, least, np.full(count, np.nan))
    return grades, exact | (risk == 0) | (risk == 1)


def _chances_lost(given: GivenPositions, log_layouts: Floats, risk: Floats, cells: Ints) -> Floats:
    """What each move gave up, where that is known. A safe move gives up nothing in any position."""
    lost = np.where(risk == 0, 0.0, np.nan)
    if any(given.margins) or given.density != EVEN:  # the search takes no window or weights
        return lost
    for index in np.flatnonzero((risk > 0) & has_few_layouts(log_layouts, MAX_LAYOUTS)).tolist():
        view, mines = given.views[index], given.take([index]).total
        if given.trust_flags:
            view = np.where(view == FLAG, np.uint8(MINE), view)
        with suppress(TooComplex):
            moves = np.array([BEST_MOVE, cells[index] % view.size])
            before, after = move_chances(view, mines, MAX_LAYOUTS, moves, topology=given.topology)
            lost[index] = before - after
    return lost


def _as_flat_cells(moves: object, views: Bytes) -> Ints:
    """The cell of each position's move, flat in the whole stack."""
    *stack, rows, cols = views.shape
    pairs = as_ints(moves, "moves", -(2**62), 2**62)
    if pairs.shape not in ((2,), (*stack, 2)):
        each = f", or one such pair for each of the {stack[0]:,} positions" if stack else ""
        raise MinesweeperError(f"moves must be (row, col){each}, got shape {pairs.shape}")
    row = as_ints(pairs[..., 0], "the row of a move", 0, rows - 1)
    col = as_ints(pairs[..., 1], "the col of a move", 0, cols - 1)
    cells: Ints = np.arange(0, views.size, rows * cols) + row * cols + col
    return cells


def grade(
    views: object,
    mines: object,
    moves: object,
    *,
    search: bool = False,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Grades:
    """Judge a move in each position by its exact risk, and by the least risk that was on offer.

    `moves` is `(row, col)` for one view, and (positions, 2) for a stack. `search=True` fills in
    `lost` for safe moves, and wherever `win_chance` reaches. `probabilities` describes the other
    arguments. Raises `InconsistentPosition` or `TooComplex`, so that no verdict rests on an
    estimate.

    >>> grades = grade([[9, 1, 9, 9, 9, 9, 9]], 2, (0, 0))
    >>> grades.verdict, grades.risk, grades.least_risk
    (<Verdict.RISKIER_GUESS: 2>, 0.5, 0.25)
    """
    given = as_views(views, "views", (2, 3))
    cells, stack = _as_flat_cells(moves, given), given.reshape(-1, *given.shape[-2:])
    options: dict[str, Any] = {"density": density, "cut_edges": cut_edges, "topology": topology}
    options |= {"trust_flags": trust_flags, "max_states": max_states}
    search, analysis = as_switch(search, "search"), analyze(stack, mines, **options)
    if not analysis.exact.all():
        probabilities(given, mines, **options)  # raises, with the position and the cause
    found, _ = grade_solved(stack, None, analysis, cells)  # one cell needs no second count
    if search:
        positions = as_positions(stack, mines, **options)
        found.lost[:] = _chances_lost(positions, analysis.log_layouts, found.risk, cells)
    if given.ndim == 3:
        return found
    verdict, *chances = (field.item() for field in vars(found).values())
    return Grades(Verdict(verdict), *chances)
