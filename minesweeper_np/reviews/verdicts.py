"""Judging moves by what the player could know. The layout says only whether a mine was hit.

Flags count as covered cells, since a player's flags may be wrong.
"""

from dataclasses import dataclass, replace

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.codes import MINE
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.core.views import is_covered
from minesweeper_np.reviews.actions import Cell, Turn
from minesweeper_np.solver.advice import best_cells
from minesweeper_np.solver.analysis import Analysis, analyze_stack
from minesweeper_np.solver.guesses.endgame import MAX_LAYOUTS, has_few_layouts, move_chances
from minesweeper_np.solver.proofs.proof import explain
from minesweeper_np.solver.proofs.steps import Proof

FIRST, SAFE, GUESS = "first click", "safe", "guess"
RISKIER, NEEDLESS, CERTAIN_MINE = "riskier guess", "needless guess", "certain mine"

_MOST_JOINT_CELLS = 8  # as many as a chord can reveal
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ReviewedMove:
    """A reveal or a chord, and how it compares with the other moves that were on offer.

    Attributes:
        number: Its place among all the moves of the game, flags included, counted from 1.
        kind: "reveal" or "chord".
        cell: The cell that was clicked, or the first of them.
        cells: The covered cells that it revealed, not counting floods.
        seconds: When it was made, if the game was recorded.
        hit: Whether it hit a mine.
        verdict: "first click", "safe", "guess", "riskier guess", "needless guess" or
            "certain mine".
        risk: The chance that it would hit a mine.
        least_risk: The risk of the safest covered cell.
        exact: False if the risks are estimates.
        best: The move of the strategy "best".
        proof: The proof of the easiest safe cell, if the move passed one up to take a risk.
        chance_before: For a move with a risk, the chance of winning by the best play, if an exact
            search reaches it.
        chance_lost: How much of the chance of winning the move gave away, if that is known.
    """

    number: int
    kind: str
    cell: Cell
    cells: tuple[Cell, ...]
    seconds: float | None
    hit: bool
    verdict: str
    risk: float
    least_risk: float
    exact: bool
    best: Cell
    proof: Proof | None = None
    chance_before: float | None = None
    chance_lost: float | None = None

    @property
    def is_mistake(self) -> bool:
        """Whether it gave away some chance of winning or, where that is unknown, took extra risk.

        Extra risk does not count against the move that "best" makes too.
        """
        if self.chance_lost is not None:
            return self.chance_lost > 0
        return self.verdict != GUESS and self.cells != (self.best,)


def _joint_risk(view: Bytes, mines: int, cells: list[Cell], log_layouts: float) -> float:
    """The chance of a mine among `cells`, by inclusion and exclusion over their subsets."""
    subsets = (np.arange(1, 1 << len(cells))[:, None] >> np.arange(len(cells))) & 1
    views = np.repeat(view[np.newaxis], len(subsets), axis=0)
    rows, cols = np.transpose(cells)
    views[:, rows, cols] = np.where(subsets, MINE, view[rows, cols])
    all_mines = np.exp(analyze_stack(views, mines).log_layouts - log_layouts)
    risk = float(np.where(subsets.sum(axis=1) % 2, all_mines, -all_mines).sum())
    return 1.0 if risk > 1 - _ROUNDING else risk


def _risk(view: Bytes, mines: int, analysis: Analysis, cells: list[Cell]) -> tuple[float, bool]:
    """The risk of revealing uncertain `cells` together, and whether that figure is exact."""
    highest = max((analysis.probabilities.item(cell) for cell in cells), default=0.0)
    if len(cells) < 2 or highest == 1:
        return highest, bool(analysis.exact) or highest in (0, 1)
    if len(cells) > _MOST_JOINT_CELLS or not analysis.exact:
        return highest, False
    return _joint_risk(view, mines, cells, analysis.log_layouts), True


def _verdict(risk: float, least_risk: float) -> str:
    if risk in (0, 1):
        return CERTAIN_MINE if risk else SAFE
    if least_risk == 0:
        return NEEDLESS
    return RISKIER if risk > least_risk + _ROUNDING else GUESS


def _with_chances(move: ReviewedMove, view: Bytes, mines: int, unsure: list[Cell]) -> ReviewedMove:
    """`move` with the results of the exact search, if that reaches the position."""
    row, col = unsure[0]
    try:
        chances = move_chances(view, mines, MAX_LAYOUTS, np.array([-1, row * view.shape[1] + col]))
    except TooComplex:
        return move
    before, after = chances.tolist()
    if move.risk == 1:
        return replace(move, chance_before=before, chance_lost=before)
    # The search plays one uncertain cell at a time, so it cannot price a move on several.
    lost = before - after if len(unsure) == 1 else None
    return replace(move, chance_before=before, chance_lost=lost)


def _judged(turn: Turn, mines: int, analysis: Analysis, best: Cell) -> ReviewedMove:
    view, chances = turn.view, analysis.probabilities
    unsure = [cell for cell in turn.cells if chances[cell] > 0]
    least_risk = float(chances[is_covered(view)].min())
    risk, exact = _risk(view, mines, analysis, unsure)
    verdict = _verdict(risk, least_risk)
    if is_covered(view).all():  # most games keep the first click safe, and then it risks nothing
        verdict, risk = FIRST, risk * turn.hit
        least_risk = risk
    kind, (cell, *_), seconds = turn.action
    move = ReviewedMove(
        turn.number,
        kind,
        cell,
        turn.cells,
        seconds,
        turn.hit,
        verdict,
        risk,
        least_risk,
        exact,
        best,
    )
    if verdict in (FIRST, SAFE):
        return replace(move, chance_lost=0.0)
    if least_risk == 0:
        move = replace(move, proof=explain(view, mines))
    is_in_reach = analysis.exact and has_few_layouts(analysis.log_layouts, MAX_LAYOUTS)
    return _with_chances(move, view, mines, unsure) if is_in_reach else move


def judge(turns: list[Turn], mines: int) -> list[ReviewedMove]:
    """The review of each of `turns`, whose positions are solved as one stack."""
    views = np.stack([turn.view for turn in turns])
    analysis = analyze_stack(views, mines)
    # A board that is all mines has no best move, and then any cell will do.
    best = best_cells(views, np.full(len(views), mines), analysis).clip(0).tolist()
    return [
        _judged(turn, mines, analysis.take(place), divmod(best[place], views.shape[2]))
        for place, turn in enumerate(turns)
    ]
