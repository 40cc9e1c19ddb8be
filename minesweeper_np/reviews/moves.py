"""The moves of one game: checked, played on a `Game`, and each set beside the others on offer.

The layout says only whether a mine was hit. Flags count as covered cells, since they may be wrong.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import as_cell, as_choice, quote
from minesweeper_np.core.codes import COVERED, Shape, Status
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.topology import Topology
from minesweeper_np.core.views import chord_cells, is_covered
from minesweeper_np.game import Game
from minesweeper_np.play.grades import grade_solved
from minesweeper_np.solver.advice import best_cells
from minesweeper_np.solver.analysis import Analysis, analyze
from minesweeper_np.solver.guesses.endgame import MAX_LAYOUTS, has_few_layouts, move_chances
from minesweeper_np.solver.proofs.proof import explain
from minesweeper_np.solver.proofs.steps import Place, Proof

KINDS = ("reveal", "flag", "chord")
FIRST = "first click"
# A review's words for each `Verdict`, in order.
VERDICTS = ("safe", "guess", "riskier guess", "needless guess", "certain mine")
SAFE, GUESS, RISKIER, NEEDLESS, CERTAIN_MINE = VERDICTS


class Action(NamedTuple):
    """A checked move. Only a reveal can have several cells."""

    kind: str
    cells: tuple[Place, ...]
    seconds: float | None = None


class Played(NamedTuple):
    """A move that revealed something."""

    number: int  # among all the moves, flags included, counted from 1
    action: Action
    view: Bytes  # before the move
    cells: tuple[Place, ...]  # the covered cells that the move revealed, without their floods
    hit: bool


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
    cell: Place
    cells: tuple[Place, ...]
    seconds: float | None
    hit: bool
    verdict: str
    risk: float
    least_risk: float
    exact: bool
    best: Place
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


def _as_action(move: Any, shape: Shape) -> Action:
    if hasattr(move, "cells"):  # a move of `replay`
        return Action("reveal", tuple(as_cell(cell, shape) for cell in move.cells))
    parts = tuple(move) if isinstance(move, tuple | list | np.ndarray) and np.iterable(move) else ()
    if len(parts) == 2:
        return Action("reveal", (as_cell(parts, shape),))
    if len(parts) == 3 or hasattr(move, "seconds"):  # the second is a move of a recording
        kind, seconds = as_choice(parts[0], "its kind", KINDS), getattr(move, "seconds", None)
        return Action(kind, (as_cell(parts[1:3], shape),), seconds)
    raise MinesweeperError(f"it must be (row, col) or (kind, row, col), got {quote(move)}")


def as_actions(moves: object, shape: Shape, most: int) -> tuple[Action, ...]:
    """Up to `most` moves, each of them on a board of `shape`."""
    if not isinstance(moves, Iterable) or isinstance(moves, str | bytes) or not np.iterable(moves):
        raise MinesweeperError(f"moves must be a list such as [(0, 0), (2, 5)], got {quote(moves)}")
    actions = []
    for number, move in enumerate(moves, 1):
        if number > most:
            raise MinesweeperError(
                f"a review of a {shape[0]} x {shape[1]} board takes at most {most:,} moves"
            )
        try:
            actions.append(_as_action(move, shape))
        except MinesweeperError as error:
            raise MinesweeperError(f"move {number}: {error}") from None
    return tuple(actions)


def play(game: Game, actions: Iterable[Action]) -> Iterator[Played]:
    """Play `actions`, and give those that revealed a cell."""
    for number, action in enumerate(actions if game.status < Status.WON else (), 1):
        if action.kind == "flag":
            game.flag(*action.cells[0])
            continue
        view, cells = game.view(), action.cells
        if action.kind == "chord":
            rows, cols = chord_cells(view.__getitem__, *cells[0], game.shape, game.topology)
            cells = tuple(zip(rows.tolist(), cols.tolist(), strict=True))
        if cells := tuple(cell for cell in dict.fromkeys(cells) if view[cell] == COVERED):
            game.reveal_many(*np.transpose(cells))
            yield Played(number, action, view, cells, game.status == Status.LOST)
            if game.status >= Status.WON:
                return


def _with_findings(
    move: ReviewedMove, view: Bytes, mines: int, analysis: Analysis, topology: Topology
) -> ReviewedMove:
    """`move` with the proof that it passed up, and the results of an exact search if in reach."""
    if is_covered(view).all():  # most games keep the first click safe, and then it risks nothing
        risk = move.risk * move.hit
        return replace(move, verdict=FIRST, risk=risk, least_risk=risk, chance_lost=0.0)
    if move.verdict == SAFE:
        return replace(move, chance_lost=0.0)
    if move.least_risk == 0:
        move = replace(move, proof=explain(view, mines, topology=topology))
    if not (analysis.exact and has_few_layouts(analysis.log_layouts, MAX_LAYOUTS)):
        return move
    (row, col), *others = (cell for cell in move.cells if analysis.probabilities[cell] > 0)
    cells = np.array([-1, row * view.shape[1] + col])
    try:
        chances = move_chances(view, mines, MAX_LAYOUTS, cells, topology=topology)
    except TooComplex:
        return move
    before, after = chances.tolist()
    # The search plays one uncertain cell at a time, so it cannot price a move on several.
    lost = before if move.risk == 1 else None if others else before - after
    return replace(move, chance_before=before, chance_lost=lost)


def reviewed(moves: list[Played], mines: int, topology: Topology) -> Iterator[ReviewedMove]:
    """The review of each of `moves`, whose positions are solved as one stack."""
    views = np.stack([move.view for move in moves])
    analysis = analyze(views, mines, topology=topology)
    cells = [(place, *cell) for place, move in enumerate(moves) for cell in move.cells]
    flat_cells = np.ravel_multi_index(tuple(np.transpose(cells)), views.shape)
    grades, exact = grade_solved(views, mines, analysis, np.asarray(flat_cells), topology)
    # A board that is all mines has no best move, and then any cell will do.
    best = best_cells(views, np.full(len(views), mines), analysis, topology=topology).clip(0)
    for place, move in enumerate(moves):
        graded = ReviewedMove(
            number=move.number,
            kind=move.action.kind,
            cell=move.action.cells[0],
            cells=move.cells,
            seconds=move.action.seconds,
            hit=move.hit,
            verdict=VERDICTS[grades.verdict[place]],
            risk=grades.risk.item(place),
            least_risk=grades.least_risk.item(place),
            exact=exact.item(place),
            best=divmod(best.item(place), views.shape[2]),
        )
        yield _with_findings(graded, move.view, mines, analysis.take(place), topology)
