"""The move to make in one position, and why."""

from dataclasses import dataclass

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.checks import as_int
from minesweeper_np.engine.codes import FLAG
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.engine.views import is_covered
from minesweeper_np.solver.analysis import Analysis, analyze_consistent
from minesweeper_np.solver.guesses.choice import MAX_EFFORT, Guesses, Plan, Rule, choose_guesses
from minesweeper_np.solver.guesses.safest import safest_cells
from minesweeper_np.solver.percents import percent
from minesweeper_np.solver.positions import Positions, as_positions

_LEADERS = 5
_REASONS = {
    Rule.SEALED: (
        "This region is sealed off, so it needs a guess sooner or later. This one has a risk of "
        "{risk} and the best chance of clearing the region, {score}."
    ),
    Rule.FIFTY_FIFTY: (
        "No cell is certainly safe. This one has a risk of {risk}, but that risk is part of a "
        "50/50 that waiting will not settle."
    ),
    Rule.ENDGAME: (
        "No cell is certainly safe. This one has a risk of {risk} and, by a search of all "
        "{layouts} layouts, the best chance of winning, {score}."
    ),
    Rule.LOOKAHEAD: (
        "No cell is certainly safe. This one has a risk of {risk} and the best score, {points}, "
        "for surviving both this move and the next."
    ),
    Rule.SAFEST: "No cell is certainly safe. This one is the safest, with a risk of {risk}.",
}
_ESTIMATED = (
    "The position is too tangled to solve exactly. This cell seems the safest, with an estimated "
    "risk of {risk}."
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


def _safe_advice(view: Bytes, safe: Bools, exact: bool) -> Advice:
    unflagged = safe & (view != FLAG)
    move = divmod(int((unflagged if unflagged.any() else safe).argmax()), view.shape[1])
    return Advice(move, 0.0, exact, "This cell is certainly safe.", ())


def _choose(views: Bytes, mines: int | None, analysis: Analysis, plan: Plan, count: int) -> Guesses:
    """The leading guesses. The rules that look ahead need a total; with none, the safest wins."""
    if mines is not None:
        return choose_guesses(views, mines, analysis, plan, count)
    cells = safest_cells(views, analysis.probabilities)[:, np.newaxis]
    risks = np.take_along_axis(analysis.probabilities.reshape(len(views), -1), cells, axis=1)
    return Guesses(np.full(len(views), Rule.SAFEST), cells, 1 - risks)


def _guess_advice(
    view: Bytes, mines: int | None, analysis: Analysis, plan: Plan, count: int
) -> Advice:
    guesses = _choose(view[np.newaxis], mines, analysis.take(np.newaxis), plan, count)
    candidates = tuple(
        Candidate(divmod(cell, view.shape[1]), analysis.probabilities.item(cell), score)
        for cell, score in zip(guesses.cells[0].tolist(), guesses.scores[0].tolist(), strict=True)
        if cell >= 0
    )
    first, rule, exact = candidates[0], Rule(guesses.rules[0]), bool(analysis.exact)
    reason = (_REASONS[rule] if exact else _ESTIMATED).format(
        risk=percent(first.risk),
        score=percent(first.score),
        points=f"{first.score:.3f}",
        layouts=f"{np.exp(analysis.log_layouts):,.0f}" if rule == Rule.ENDGAME else "",
    )
    return Advice(first.cell, first.risk, exact, reason, candidates)


def advice_from(
    view: Bytes, mines: int | None, analysis: Analysis, effort: int = 1, count: int = _LEADERS
) -> Advice | None:
    """The advice for one consistent position with this `analysis`; None if no move is left."""
    covered, chances = is_covered(view), analysis.probabilities
    if not (covered & (chances < 1)).any():
        return None
    if (safe := covered & (chances == 0)).any():
        return _safe_advice(view, safe, bool(analysis.exact))
    return _guess_advice(view, mines, analysis, Plan(effort), count)


def _advise(given: Positions, effort: object, count: int) -> Advice:
    level = as_int(effort, "effort", 1, MAX_EFFORT)
    analysis = analyze_consistent(given)
    if advice := advice_from(given.inside(given.views[0]), given.total, analysis, level, count):
        return advice
    raise MinesweeperError("the position has no move left: no covered cell can be safe")


def advise(
    view: object, mines: object, *, effort: int = 1, density: float = 0.5, cut_edges: object = False
) -> Advice:
    """The move of the strategy "best" in a 2-D `view` with `mines` in all, and why.

    With `mines=None` a guess is the safest cell; `probabilities` describes `density` and
    `cut_edges`. Flags count as covered.

    Raises `InconsistentPosition`, or `MinesweeperError` if no move is left.

    >>> advice = advise([[9, 9, 9, 9]], 1)
    >>> advice.move, advice.risk, advice.candidates[0].score
    ((0, 0), 0.25, 0.75)
    """
    given = as_positions(view, mines, False, None, (2,), density=density, cut_edges=cut_edges)
    return _advise(given, effort, _LEADERS)


def best_move(
    view: object, mines: object, *, effort: int = 1, density: float = 0.5, cut_edges: object = False
) -> tuple[int, int]:
    """The `(row, col)` that `advise` gives: a certainly safe cell, or else the best guess.

    >>> best_move([[1, 9, 9]], 1)
    (0, 2)
    """
    given = as_positions(view, mines, False, None, (2,), density=density, cut_edges=cut_edges)
    return _advise(given, effort, 1).move
