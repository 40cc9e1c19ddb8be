"""The solver's help: a hint, and the chance of a mine on each cell. It sees only the view."""

import numpy as np

import minesweeper_np as ms
from minesweeper_np.engine.arrays import Array
from minesweeper_np.engine.codes import FLAG, Status
from minesweeper_np.engine.errors import TooComplex
from minesweeper_np.engine.placement import as_start
from minesweeper_np.web.fields import Fields
from minesweeper_np.web.hosted_game import Table
from minesweeper_np.web.setups import Setup
from minesweeper_np.web.viewport import Window

MAX_SOLVER_CELLS = 250_000

_TOO_LARGE = (
    "This board is too large for hints and probabilities, "
    f"which work on up to {MAX_SOLVER_CELLS:,} cells."
)
_TOO_COMPLEX = "This position is too tangled for the solver to work out exactly."
_SAFE_START = "The first click is always safe."


def _first_click_is_safe(table: Table) -> bool:
    """Whether the next reveal is protected, which the solver cannot tell from the view."""
    setup = table.setup
    is_protected = setup.layout is None and (setup.no_guess or setup.first_click != "any")
    return is_protected and table.game.status == Status.READY


def _first_cell(setup: Setup) -> tuple[int, int]:
    """The usual start, or a corner if the mines may leave no room for a full 3x3 opening."""
    is_roomy = setup.cells - setup.mines >= 9
    return as_start(None, setup.shape, setup.first_click) if is_roomy else (0, 0)


def _no_hint(message: str) -> Fields:
    return {"cell": None, "risk": None, "message": message}


def hint(table: Table) -> Fields:
    """The `cell` to reveal, its `risk` and a `message`; or only a message, saying why not."""
    setup = table.setup
    if setup.cells > MAX_SOLVER_CELLS:
        return _no_hint(_TOO_LARGE)
    if table.is_over:
        return _no_hint("The game is over.")
    if setup.cells == setup.mines:
        return _no_hint("Every cell is a mine.")
    view = table.game.view()
    if _first_click_is_safe(table):
        cell, risk, message = _first_cell(setup), 0.0, _SAFE_START
    else:
        advice = ms.advise(view, setup.mines)
        cell, risk, message = advice.move, float(advice.risk), advice.reason
    if view[cell] == FLAG:
        message += " Take your flag off it first."
    return {"cell": [int(cell[0]), int(cell[1])], "risk": risk, "message": message}


def as_percents(probabilities: Array) -> Array:
    """Whole percents, where only certainty rounds to 0 or 100.

    >>> as_percents(np.array([0.0, 0.001, 0.5, 0.999, 1.0])).tolist()
    [0, 1, 50, 99, 100]
    """
    percents: Array = np.rint(100 * probabilities).astype(np.uint8)
    return percents.clip(probabilities > 0, 99 + (probabilities == 1))


def overlay(table: Table, window: Window) -> Fields:
    """The `percents` of the window's cells; or a `message`, saying why there are none."""
    if table.setup.cells > MAX_SOLVER_CELLS:
        return {"percents": None, "message": _TOO_LARGE}
    if table.is_over:
        return {"percents": None, "message": None}
    if _first_click_is_safe(table):
        return {"percents": None, "message": f"{_SAFE_START} The probabilities appear after it."}
    try:
        probabilities = ms.probabilities(table.game.view(), table.setup.mines)
    except TooComplex:
        return {"percents": None, "message": _TOO_COMPLEX}
    return {"percents": as_percents(probabilities[window.slices]).tolist(), "message": None}
