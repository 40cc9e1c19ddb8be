"""The move to make in one position, and why."""

from dataclasses import dataclass

from minesweeper_np.engine.checks import as_views
from minesweeper_np.engine.codes import COVERED, FLAG
from minesweeper_np.engine.errors import InconsistentPosition, MinesweeperError
from minesweeper_np.solver.analysis import analyze
from minesweeper_np.solver.safest import safest_cells


@dataclass(frozen=True)
class Candidate:
    """A cell that was weighed as a guess. The higher its `score`, the better."""

    cell: tuple[int, int]
    risk: float
    score: float


@dataclass(frozen=True)
class Advice:
    """A move, its chance of a mine, whether that is exact, and the reason for it."""

    move: tuple[int, int]
    risk: float
    exact: bool
    reason: str
    candidates: tuple[Candidate, ...]


def advise(view: object, mines: int) -> Advice:
    """The move to make in a 2-D `view` with `mines` in all, and why."""
    views = as_views(view)[None]
    analysis = analyze(views, mines)
    if not analysis.consistent[0]:
        raise InconsistentPosition(f"no layout of {mines} mines fits the position")
    if not (((views == COVERED) | (views == FLAG)) & (analysis.probabilities < 1)).any():
        raise MinesweeperError("the position has no move left: no covered cell can be safe")
    move = divmod(int(safest_cells(views, analysis.probabilities)[0]), views.shape[2])
    risk, exact = float(analysis.probabilities[0][move]), bool(analysis.exact[0])
    if risk == 0:
        return Advice(move, risk, exact, "This cell is certainly safe.", ())
    reason = "No cell is certainly safe, and this is the safest."
    return Advice(move, risk, exact, reason, (Candidate(move, risk, 1 - risk),))


def best_move(view: object, mines: int) -> tuple[int, int]:
    """The `(row, col)` that `advise` gives."""
    return advise(view, mines).move
