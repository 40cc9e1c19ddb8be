"""What the player could have known at the move that lost."""

import numpy as np

from minesweeper_np.core.codes import Status
from minesweeper_np.core.views import chord_cells
from minesweeper_np.core.words import percent
from minesweeper_np.play.grades import Grades, Verdict, grade_solved
from minesweeper_np.web.fields import Fields
from minesweeper_np.web.hosted_game import Attempt, HostedGame


def _graded(attempt: Attempt) -> tuple[Grades, bool]:
    """The grades of a stack of this one move, and whether its risk is exact."""
    before, view = attempt.before, attempt.before.view
    row, col = np.subtract(attempt.cell, before.corner)
    if attempt.action == "chord":
        row, col = chord_cells(view.__getitem__, row, col, (view.shape[0], view.shape[1]))
    cells, analysis = np.ravel(row * view.shape[1] + col), before.analysis.take(np.newaxis)
    grades, exact = grade_solved(
        view[np.newaxis], before.total, analysis, cells, cut_edges=before.cut_edges
    )
    return grades, exact.item()


def _what_happened(attempt: Attempt, grades: Grades, exact: bool) -> str:
    is_certain, risk = grades.verdict.item() == Verdict.CERTAIN_MINE, percent(grades.risk.item())
    if attempt.action == "chord":
        cause = "That chord hit a mine, because a flag beside it was wrong."
        if is_certain:
            return f"{cause} The numbers proved that it would."
        return f"{cause} Its risk was {risk}." if exact else cause
    if is_certain:
        return "The numbers proved that this was a mine."
    return f"That was a mine, at a risk of {'' if exact else 'about '}{risk}."


def loss_report(table: HostedGame) -> Fields | None:
    """Whether the losing move was `needless`, the nearest cell that was `safe`, and a `message`.

    `needless` is `None` where no safe cell was found, but not all of the board was solved.
    """
    attempt = table.last_attempt
    if attempt is None or table.game.status != Status.LOST:
        return None
    before, (grades, exact) = attempt.before, _graded(attempt)
    needless: bool | None
    if grades.least_risk.item() == 0:
        needless, verdict = True, "It was needless: the ringed cell was certainly safe."
    elif before.total is not None and before.analysis.exact:
        needless, verdict = False, "No cell was certainly safe, so you had to guess."
    else:
        needless, verdict = None, "No cell near it was known to be safe."
    safe = before.nearest(before.safe_cells, attempt.cell)
    message = f"{_what_happened(attempt, grades, exact)} {verdict}"
    return {"needless": needless, "safe": safe, "message": message}
