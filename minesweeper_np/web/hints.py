"""The solver's help: a hint with its proof, and the chance of a mine on each cell."""

import numpy as np

import minesweeper_np as ms
from minesweeper_np.core.codes import FLAG, Status
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.windows import around, grown
from minesweeper_np.core.words import percent, whole_percents
from minesweeper_np.game import Game
from minesweeper_np.solver.proofs.steps import Place, Proof, told_steps
from minesweeper_np.web.fields import Fields, Viewport
from minesweeper_np.web.losses import Loss
from minesweeper_np.web.setups import Setup
from minesweeper_np.web.solver_window import MARGIN, MAX_SOLVED_CELLS, SolverWindow
from minesweeper_np.web.unfinished import cells_left, next_cell

_TOO_COMPLEX = "This position is too tangled for the solver to work out exactly."
_SAFE_START = "The first click is always safe."
_NO_TOTAL = "Only this part of the board was used, without the total of mines."
_SEARCH_ALL = "“Play certain” searches all of it."
_ALIKE = 0.02  # a guess out of view must be this much safer to be worth the journey


def _first_click_is_safe(setup: Setup, game: Game) -> bool:
    """Whether the next reveal is protected, which the solver cannot tell from the view."""
    is_protected = setup.layout is None and (setup.no_guess or setup.first_click != "any")
    return is_protected and game.status == Status.READY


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
        for step in (told_steps(proof) if proof else ())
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
    exact, place = near.analysis.exact, "near here " if near.total is None else ""
    message = (
        f"No cell {place}{'is certainly' if exact else 'could be proved'} safe. This is the "
        f"safest in view, with a risk of {'' if exact else 'about '}{percent(risk)}."
    )
    return _hint(
        near.nearest(in_view & (risks <= risk * (1 + 1e-9)), visible.centre), risk, message
    )


def _guess(near: SolverWindow, visible: Viewport) -> Fields:
    in_view = _safest_in_view(near, visible)
    if near.total is None or near.view.size > MAX_SOLVED_CELLS:
        return in_view
    advice = ms.advise(near.view, near.total)
    is_as_good = in_view["cell"] and in_view["risk"] < advice.risk + _ALIKE
    if is_as_good and not visible.holds(advice.move):
        return in_view
    return _hint(advice.move, float(advice.risk), advice.reason)


def _solver_hint(game: Game, visible: Viewport) -> tuple[Fields, bool]:
    """The easiest safe cell in view, or the nearest, or a guess; and if a huge board was cut."""
    is_all_visible = (visible.rows, visible.cols) == game.shape
    if not is_all_visible and (proof := SolverWindow.cut(game, visible.inner(game.shape)).proof()):
        return _safe_hint(proof.cell, proof), game.shape[0] * game.shape[1] > MAX_SOLVED_CELLS
    near = SolverWindow.seeking_safety(game, visible.slices)
    if safe := near.nearest(near.safe_cells, visible.centre):
        return _safe_hint(safe, near.proof(None if is_all_visible else safe)), near.total is None
    return _guess(near, visible), near.total is None


def hint(setup: Setup, game: Game, visible: Viewport, loss: Loss | None) -> Fields:
    """The `cell` to reveal, its `risk`, a `message`, and the `steps` of its proof if it is safe.

    A cell that is `visible` is preferred, unless a `loss` has named one. Where there is no hint,
    the message says why.
    """
    if game.status >= Status.WON:
        return _hint(None, None, "The game is over.")
    if setup.deal.cells == setup.deal.mines:
        return _hint(None, None, "Every cell is a mine.")
    if loss and loss.safe:
        return _safe_hint(loss.safe, loss.solved.proof(loss.safe))
    notes: list[str] = []
    if _first_click_is_safe(setup, game):
        found = _hint(_first_cell(setup, visible), 0.0, _SAFE_START)
    else:
        found, is_cut = _solver_hint(game, _worth_seeing(game, visible))
        notes += [_NO_TOTAL] * is_cut + [_SEARCH_ALL] * (is_cut and found["risk"] != 0)
    cell = found["cell"]
    if cell and not loss and game.view(*around(cell[0], cell[1], 0, game.shape)).item() == FLAG:
        notes.insert(0, "Take your flag off it first.")
    return found | {"message": " ".join([found["message"], *notes]), "note": " ".join(notes)}


def overlay(setup: Setup, game: Game, window: Viewport) -> Fields:
    """The `percents` of the window's cells, if there are any, and a `message` about them."""
    if game.status >= Status.WON:
        return {"percents": None, "message": None}
    if _first_click_is_safe(setup, game):
        return {"percents": None, "message": f"{_SAFE_START} The probabilities appear after it."}
    near = SolverWindow.of(game, window.slices)
    if not near.analysis.exact and near.total is not None:  # the tangle may be far from here
        near = SolverWindow.cut(game, grown(window.slices, MARGIN, game.shape))
    if not near.analysis.exact:
        return {"percents": None, "message": _TOO_COMPLEX}
    percents = whole_percents(near.part(near.analysis.probabilities, window.slices))
    return {"percents": percents.tolist(), "message": _NO_TOTAL if near.total is None else None}
