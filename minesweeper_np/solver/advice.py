"""The move to make in a position, and why."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints, bands
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.codes import FLAG, MINE
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.words import percent
from minesweeper_np.solver.analysis import Analysis, analyze_consistent, analyze_given
from minesweeper_np.solver.guesses.choice import (
    MAX_EFFORT,
    GuessRule,
    Leaders,
    Plan,
    choose_guesses,
)
from minesweeper_np.solver.guesses.safest import safest_cells
from minesweeper_np.solver.positions import GivenPositions, as_positions
from minesweeper_np.solver.proofs.proof import prove
from minesweeper_np.solver.proofs.steps import Place, Proof

_LEADERS = 5
_CELLS_AT_ONCE = 1 << 21  # bounds the memory that the probabilities of a stack take
_NO_MOVE = "has no move left: no covered cell can be safe"
_ESTIMATED = (
    "The position is too tangled to solve exactly. This cell seems the safest, with an estimated "
    "risk of {risk}."
)
_BY_RULE = {
    GuessRule.SEALED: (
        "This region is sealed off, so it needs a guess sooner or later. This cell has a risk of "
        "{risk}, and gives the best chance of clearing the region, which is {chance}."
    ),
    GuessRule.FIFTY_FIFTY: (
        "No cell is certainly safe. This one has a risk of {risk}, but that risk is part of a "
        "50/50 that waiting will not settle."
    ),
    GuessRule.ENDGAME: (
        "No cell is certainly safe. This one has a risk of {risk} and, by a search of all "
        "{layouts} layouts, the best chance of winning, {chance}."
    ),
    GuessRule.SAFEST: "No cell is certainly safe. This one is the safest, with a risk of {risk}.",
}
# Any other rule weighs what the cell may reveal.
_AMONG_THE_SAFEST = (
    "No cell is certainly safe. This one has the lowest risk, {risk}, and no other is likelier to "
    "get you through both this move and the next."
)
_WORTH_MORE_RISK = (
    "No cell is certainly safe. This one has a risk of {risk}, and the safest has {least}. But the "
    "number that this one reveals is likelier to help with the next move."
)


@dataclass(frozen=True)
class Candidate:
    """A cell that was weighed as a guess. The higher its `score`, the better."""

    cell: tuple[int, int]
    risk: float
    score: float


@dataclass(frozen=True)
class Advice:
    """A move, its chance of a mine, whether that chance is exact, and the reason for the move."""

    move: tuple[int, int]
    risk: float
    exact: bool
    reason: str
    candidates: tuple[Candidate, ...]  # the leading guesses, `move` first; none for a safe move
    proof: Proof | None  # of a safe move; `reason` is its text


def _first_safe_cells(views: Bytes, safe: Bools) -> Ints:
    """The first safe cell of each position, flat. A cell with no flag comes before one with."""
    ranks = safe.view(np.uint8) + (safe & (views != FLAG))
    cells: Ints = ranks.reshape(len(views), math.prod(views.shape[1:])).argmax(axis=1)
    return cells


def _safe_advice(given: GivenPositions, move: Place, exact: bool) -> Advice:
    proof = None
    with suppress(TooComplex):  # only where the analysis is an estimate too
        proof = prove(given, move)
    return Advice(move, 0.0, exact, str(proof or "This cell is certainly safe."), (), proof)


def _choose(
    views: Bytes, mines: int | None, analysis: Analysis, plan: Plan, count: int, topology: Topology
) -> Leaders:
    """The leading guesses. The rules that look ahead need a total; with none, the safest wins."""
    if mines is not None:
        return choose_guesses(views, mines, analysis, plan, count, topology)
    cells = safest_cells(views, analysis.probabilities, topology)[:, np.newaxis]
    risks = np.take_along_axis(analysis.probabilities.reshape(len(views), -1), cells, axis=1)
    return Leaders(np.full(len(views), GuessRule.SAFEST), cells, 1 - risks)


def _guess_advice(view: Bytes, given: GivenPositions, analysis: Analysis, plan: Plan) -> Advice:
    stacked = analysis.take(np.newaxis)
    guesses = _choose(view[np.newaxis], given.total, stacked, plan, _LEADERS, given.topology)
    candidates = tuple(
        Candidate(divmod(cell, view.shape[1]), analysis.probabilities.item(cell), score)
        for cell, score in zip(guesses.cells[0].tolist(), guesses.scores[0].tolist(), strict=True)
        if cell >= 0
    )
    first = candidates[0]
    reason = _guess_reason(GuessRule(guesses.rules[0]), first.risk, first.score, view, analysis)
    return Advice(first.cell, first.risk, bool(analysis.exact), reason, candidates, None)


def advice_from(given: GivenPositions, analysis: Analysis, effort: int = 1) -> Advice | None:
    """The advice for one consistent position with this `analysis`; None if no move is left."""
    view = given.inside(given.views[0])
    if given.trust_flags:
        view = np.where(view == FLAG, np.uint8(MINE), view)
    covered, chances = is_covered(view), analysis.probabilities
    if not (covered & (chances < 1)).any():
        return None
    if (safe := covered & (chances == 0)).any():
        move = divmod(_first_safe_cells(view[np.newaxis], safe[np.newaxis]).item(), view.shape[1])
        return _safe_advice(given, move, bool(analysis.exact))
    return _guess_advice(view, given, analysis, Plan(effort))


def advise(
    view: object,
    mines: object,
    *,
    effort: int = 1,
    density: float = 0.5,
    cut_edges: object = False,
    topology: str = "square",
) -> Advice:
    """The move of the strategy "best" in a 2-D `view` with `mines` in all, and why.

    A safe move is the first safe cell in row-major order, and comes with its `proof`. A guess comes
    with the `candidates` that were weighed. With `mines=None`, a guess is simply the safest cell.
    `probabilities` describes `density`, `cut_edges` and `topology`. Flags count as covered cells.

    Raises `InconsistentPosition`, or `MinesweeperError` if no move is left.

    >>> advice = advise([[9, 9, 9, 9]], 1)
    >>> advice.move, advice.risk, advice.candidates[0].score
    ((0, 0), 0.25, 0.75)
    """
    given = as_positions(view, mines, False, None, (2,), density, cut_edges, topology)
    level = as_int(effort, "effort", 0, MAX_EFFORT)
    if advice := advice_from(given, analyze_consistent(given), level):
        return advice
    raise MinesweeperError(f"the position {_NO_MOVE}")


def best_cells(
    views: Bytes,
    mines: Ints | None,
    analysis: Analysis,
    plan: Plan | None = None,
    topology: Topology = SQUARE,
) -> Ints:
    """The flat cell that `advice_from` gives each position of a stack, or -1 if it has no move."""
    covered, chances = is_covered(views), analysis.probabilities
    safe = covered & (chances == 0)
    cells = _first_safe_cells(views, safe)
    unsure = np.flatnonzero(~safe.any(axis=(1, 2)))
    cells[unsure] = -1
    unsure = unsure[(covered[unsure] & (chances[unsure] < 1)).any(axis=(1, 2))]
    totals = np.zeros(len(unsure), dtype=np.int64) if mines is None else mines[unsure]
    for total in np.unique(totals).tolist():  # the rules of guessing take one total per stack
        rows = unsure[totals == total]
        known = None if mines is None else total
        leaders = _choose(views[rows], known, analysis.take(rows), plan or Plan(), 1, topology)
        cells[rows] = leaders.cells[:, 0]
    return cells


def _best_moves(given: GivenPositions, effort: int) -> Ints:
    views = given.inside(given.views)
    cells = np.empty(len(views), dtype=np.int64)
    for part in bands(len(views), views[:1].size, _CELLS_AT_ONCE):
        some = given.take(part)
        analysis = analyze_given(some)
        if not analysis.consistent.all():
            raise _inconsistency(given, part.start + int(analysis.consistent.argmin()))
        cells[part] = best_cells(views[part], some.mines, analysis, Plan(effort), given.topology)
    if (cells < 0).any():
        name = "the position" if given.is_single else f"position {cells.argmin()}"
        raise MinesweeperError(f"{name} {_NO_MOVE}")
    return np.stack(np.divmod(cells, views.shape[2]), axis=1)


def _inconsistency(given: GivenPositions, index: int) -> MinesweeperError:
    """The error that says why no layout fits position `index`."""
    _, solution = next(given.take([index]).solve())
    return given.failure(solution, index, 0)


def best_move(
    view: object,
    mines: object,
    *,
    effort: int = 1,
    density: float = 0.5,
    cut_edges: object = False,
    topology: str = "square",
) -> Any:
    """The move that `advise` gives: a certainly safe cell, or else the best guess.

    One view gives `(row, col)`. A stack of views, (positions, rows, cols), gives an int64 array of
    shape (positions, 2), in which each position has the move that it would get alone. `mines` is
    then one total, or one per position.

    Raises `InconsistentPosition`, or `MinesweeperError` if a position has no move left.

    >>> best_move([[1, 9, 9]], 1)
    (0, 2)
    >>> best_move([[[1, 9, 9]], [[9, 9, 1]]], 1)
    array([[0, 2],
           [0, 0]])
    """
    given = as_positions(view, mines, False, None, (2, 3), density, cut_edges, topology)
    moves = _best_moves(given, as_int(effort, "effort", 0, MAX_EFFORT))
    return tuple(moves[0].tolist()) if given.is_single else moves


def _guess_reason(
    rule: GuessRule, risk: float, score: float, view: Bytes, analysis: Analysis
) -> str:
    """The reason for a guess that `rule` chose with this `risk` and `score`."""
    least = percent(float(np.min(analysis.probabilities, where=is_covered(view), initial=1)))
    ahead = _AMONG_THE_SAFEST if least == percent(risk) else _WORTH_MORE_RISK
    words = _BY_RULE.get(rule, ahead) if analysis.exact else _ESTIMATED
    layouts = f"{np.exp(analysis.log_layouts):,.0f}" if rule == GuessRule.ENDGAME else ""
    return words.format(risk=percent(risk), chance=percent(score), least=least, layouts=layouts)
