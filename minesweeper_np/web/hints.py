"""The solver's help: a hint with its proof, and the chance of a mine on each cell."""

import numpy as np

import minesweeper_np as ms
from minesweeper_np.core.arrays import Array
from minesweeper_np.core.codes import Status
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.windows import grown
from minesweeper_np.core.words import percent
from minesweeper_np.game import Game
from minesweeper_np.solver.proofs.steps import Place, Proof
from minesweeper_np.web.fields import Fields, Viewport
from minesweeper_np.web.hosted_game import HostedGame
from minesweeper_np.web.setups import Setup
from minesweeper_np.web.solver_window import MARGIN, MAX_SOLVED_CELLS, SolverWindow
from minesweeper_np.web.unfinished import cells_left, next_cell

_TOO_COMPLEX = "This position is too tangled for the solver to work out exactly."
_SAFE_START = "The first click is always safe."
_NO_TOTAL = "Only this part of the board was used, without the total of mines."
_ALIKE = 0.02  # a guess out of view must be this much safer to be worth the journey


def _first_click_is_safe(hosted: HostedGame) -> bool:
    """Whether the next reveal is protected, which the solver cannot tell from the view."""
    setup = hosted.setup
    is_protected = setup.layout is None and (setup.no_guess or setup.first_click != "any")
    return is_protected and hosted.game.status == Status.READY


def _first_cell(setup: Setup, visible: Viewport) -> Place:
    """The usual start of what is in view, or a corner if a full 3x3 opening may not fit."""
    if setup.deal.cells - setup.deal.mines < 9:
        return 0, 0
    if visible.top or visible.left:
        return visible.centre
    return divmod(setup.deal.flat_start, setup.deal.shape[1])


def _hint(cell: Place | None, risk: float | None, message: str, *steps: Fields) -> Fields:
    return {"cell": cell, "risk": risk, "message": message, "steps": steps, "note": ""}


def _safe_hint(cell: Place, proof: Proof | None) -> Fields:
    steps = (
        {"clues": step.clues, "safe": step.safe, "mines": step.mines, "text": str(step)}
        for step in (proof.steps if proof else ())
    )
    return _hint(proof.cell if proof else cell, 0.0, "This cell is certainly safe.", *steps)


def _worth_seeing(game: Game, visible: Viewport) -> Viewport:
    """`visible`, or a window on the next unfinished place if it has none."""
    if game.status == Status.READY or cells_left(game, visible.slices, on_frontier=True).any():
        return visible
    row, col = next_cell(game, *visible.centre) or visible.centre
    top, left = max(row - visible.rows // 2, 0), max(col - visible.cols // 2, 0)
    return visible._replace(top=top, left=left).moved_onto(game.shape)


def _safest_in_view(near: SolverWindow, visible: Viewport) -> Fields:
    risks = np.where(is_covered(near.view), near.analysis.probabilities, 1)
    in_view = np.zeros(risks.shape, bool)
    near.part(in_view, visible.slices)[:] = True
    risk = float(risks[in_view].min())
    if risk == 1:
        return _hint(None, None, "Every covered cell here is a mine. Look somewhere else.")
    message = (
        f"No cell {'near here ' if near.total is None else ''}is certainly safe. This is the "
        f"safest in view, with a risk of {'' if near.analysis.exact else 'about '}{percent(risk)}."
    )
    return _hint(
        near.nearest(in_view & (risks <= risk * (1 + 1e-9)), visible.centre), risk, message
    )


def _solver_hint(game: Game, visible: Viewport) -> Fields:
    """The easiest safe cell in view, or else the nearest safe cell, or else a guess."""
    is_all_visible = (visible.rows, visible.cols) == game.shape
    if not is_all_visible and (proof := SolverWindow.cut(game, visible.inner(game.shape)).proof()):
        return _safe_hint(proof.cell, proof)
    near = SolverWindow.of(game, visible.slices)
    if safe := near.nearest(near.safe_cells, visible.centre):
        return _safe_hint(safe, near.proof(None if is_all_visible else safe))
    in_view = _safest_in_view(near, visible)
    if near.total is None:
        return in_view
    advice = ms.advise(near.view, near.total)
    if (
        not visible.holds(advice.move)
        and in_view["cell"]
        and in_view["risk"] < advice.risk + _ALIKE
    ):
        return in_view
    return _hint(advice.move, float(advice.risk), advice.reason)


def hint(hosted: HostedGame, visible: Viewport) -> Fields:
    """The `cell` to reveal, its `risk`, a `message`, and the `steps` of its proof if it is safe.

    A cell that is `visible` is preferred. Where there is no hint, the message says why.
    """
    setup, game = hosted.setup, hosted.game
    if hosted.is_over:
        return _hint(None, None, "The game is over.")
    if setup.deal.cells == setup.deal.mines:
        return _hint(None, None, "Every cell is a mine.")
    notes = []
    if _first_click_is_safe(hosted):
        found = _hint(_first_cell(setup, visible), 0.0, _SAFE_START)
    else:
        found = _solver_hint(game, _worth_seeing(game, visible))
        if setup.deal.cells > MAX_SOLVED_CELLS:
            notes.append(_NO_TOTAL)
    if found["cell"] in hosted.flags:
        notes.insert(0, "Take your flag off it first.")
    return found | {"message": " ".join([found["message"], *notes]), "note": " ".join(notes)}


def as_percents(probabilities: Array) -> Array:
    """Whole percents, where only certainty rounds to 0 or 100.

    >>> as_percents(np.array([0.0, 0.001, 0.5, 0.999, 1.0])).tolist()
    [0, 1, 50, 99, 100]
    """
    percents: Array = np.rint(100 * probabilities).astype(np.uint8)
    return percents.clip(probabilities > 0, 99 + (probabilities == 1))


def overlay(hosted: HostedGame, window: Viewport) -> Fields:
    """The `percents` of the window's cells, if there are any, and a `message` about them."""
    if hosted.is_over:
        return {"percents": None, "message": None}
    if _first_click_is_safe(hosted):
        return {"percents": None, "message": f"{_SAFE_START} The probabilities appear after it."}
    near = SolverWindow.of(hosted.game, window.slices)
    if not near.analysis.exact and near.total is not None:  # the tangle may be far from here
        near = SolverWindow.cut(hosted.game, grown(window.slices, MARGIN, hosted.setup.deal.shape))
    if not near.analysis.exact:
        return {"percents": None, "message": _TOO_COMPLEX}
    percents = as_percents(near.part(near.analysis.probabilities, window.slices))
    return {"percents": percents.tolist(), "message": _NO_TOTAL if near.total is None else None}
