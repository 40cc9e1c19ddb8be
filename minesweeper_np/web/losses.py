"""What the player could have known at the move that lost."""

from dataclasses import replace

import numpy as np

from minesweeper_np.core.arrays import Ints
from minesweeper_np.core.windows import around
from minesweeper_np.core.words import percent
from minesweeper_np.game import Game
from minesweeper_np.play.grades import Grades, Verdict, grade_solved
from minesweeper_np.web.fields import MAX_WINDOW_SIDE
from minesweeper_np.web.solver_window import SolverWindow


def _graded(solved: SolverWindow, rows: Ints, cols: Ints) -> tuple[Grades, bool]:
    """The grades of a stack of the one move that reveals these cells, and if its risk is exact."""
    (top, left), view = solved.corner, solved.view
    cells, analysis = (rows - top) * view.shape[1] + cols - left, solved.analysis.take(np.newaxis)
    grades, exact = grade_solved(
        view[np.newaxis], solved.total, analysis, cells, cut_edges=solved.cut_edges
    )
    return grades, exact.item() and solved.total is not None


def _what_happened(action: str, grades: Grades, exact: bool) -> str:
    is_certain, risk = grades.verdict.item() == Verdict.CERTAIN_MINE, percent(grades.risk.item())
    if action == "chord":
        cause = "That chord hit a mine, because a flag beside it was wrong."
        if is_certain:
            return f"{cause} The numbers proved that it would."
        return f"{cause} Its risk was {risk}." if exact else cause
    if is_certain:
        return "The numbers proved that this was a mine."
    return f"That was a mine, at a risk of {'' if exact else 'about '}{risk}."


def _what_was_open(solved: SolverWindow, grades: Grades) -> tuple[bool | None, str]:
    """Whether the move was needless, which is unknown unless all was solved, and why."""
    least = grades.least_risk.item()
    if least == 0:
        return True, "It was needless: another cell was certainly safe."
    if solved.total is None or not solved.analysis.exact:
        return None, "No cell near it was known to be safe."
    if grades.verdict.item() == Verdict.SAFEST_GUESS:
        return False, "No cell was certainly safe, so you had to guess."
    return False, f"No cell was certainly safe, but the safest had a risk of {percent(least)}."


class Loss:
    """The game `before` an `action` on `cell` revealed `cells` and lost, and a `report` on that."""

    def __init__(
        self, before: Game, action: str, cell: tuple[int, int], cells: tuple[Ints, Ints]
    ) -> None:
        # However the page was scrolled, all that it showed lies in this window.
        solved = SolverWindow.seeking_safety(before, around(*cell, MAX_WINDOW_SIDE, before.shape))
        grades, exact = _graded(solved, *cells)
        needless, verdict = _what_was_open(solved, grades)
        self.before, self.safe = before, solved.nearest(solved.safe_cells, cell)
        self.solved = replace(solved)  # without its analysis, which is large
        message = f"{_what_happened(action, grades, exact)} {verdict}"
        self.report = {"cell": cell, "needless": needless, "safe": self.safe, "message": message}
