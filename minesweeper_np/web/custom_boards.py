"""Whether a board that a player made up can be played from any first click, in a player's words."""

from minesweeper_np.core.checks import as_choice, as_int
from minesweeper_np.core.codes import FIRST_CLICKS, MAX_SPARSE_SIDE, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.web.fields import as_switch
from minesweeper_np.web.setups import MAX_NO_GUESS_CELLS, MAX_UNIFORM_CELLS, Setup, board_fields

_TOO_LARGE = "That board is too large to play here. Give it fewer cells or fewer mines."
_TOO_CROWDED = (
    "That is too many mines for a board of this shape that needs no guess. "
    "Use fewer, or switch “No guessing” off."
)
_TRIAL_SIDE = 100
_MOST_UNTRIED_DENSITY = 0.25  # repair slows down past this, which a smaller trial would not show


def _problem_with_numbers(shape: Shape, mines: int, first_click: str, no_guess: bool) -> str | None:
    rows, cols = shape
    if not 1 <= min(shape) <= max(shape) <= MAX_SPARSE_SIDE:
        return f"A board can have from 1 to {MAX_SPARSE_SIDE:,} rows, and the same for columns."
    kept_free, reason = {
        "any": (0, ""),
        "safe": (1, ", so that the first click is safe"),
        "opening": (min(rows, 3) * min(cols, 3), ", so that the first click can open an area"),
    }[first_click]
    if not 0 <= mines <= (most := rows * cols - kept_free):
        return f"A {rows:,} by {cols:,} board can have from 0 to {most:,} mines{reason}."
    if no_guess and rows * cols > MAX_NO_GUESS_CELLS:
        return f"With “No guessing”, a board can have up to {MAX_NO_GUESS_CELLS:,} cells."
    return None


def _can_avoid_guesses(setup: Setup) -> bool:
    """Try it from a corner, two sides and the middle; for a large board, on a piece of it."""
    rows, cols = setup.shape
    if setup.cells > MAX_UNIFORM_CELLS:
        if setup.mines > _MOST_UNTRIED_DENSITY * setup.cells:
            return False
        rows = min(rows, _TRIAL_SIDE) if cols > _TRIAL_SIDE else MAX_UNIFORM_CELLS // cols
        cols = min(cols, MAX_UNIFORM_CELLS // rows)
    mines = setup.mines * rows * cols // setup.cells
    try:
        trial = Setup((rows, cols), mines, setup.first_click, True, method=setup.method)
        for start in {(row, col) for row in (0, rows // 2) for col in (0, cols // 2)}:
            trial.no_guess_layout(0, 0, start)
    except MinesweeperError:
        return False
    return True


def problem_with(board: object, default: Setup, most_bytes: int) -> str | None:
    """What is wrong with the `board` of a request, or `None` if nothing is."""
    fields = board_fields(board, default)
    rows, cols, mines = (as_int(fields[name], name) for name in ("rows", "cols", "mines"))
    first_click = as_choice(fields["first_click"], "first_click", FIRST_CLICKS)
    no_guess = as_switch(fields["no_guess"], "no_guess")
    if problem := _problem_with_numbers((rows, cols), mines, first_click, no_guess):
        return problem
    try:
        setup = default.with_board(board)
    except MinesweeperError:  # what is left to object is repair, or the limits of the storages
        return _TOO_CROWDED if no_guess else _TOO_LARGE
    if setup.peak_bytes > most_bytes:
        return _TOO_LARGE
    return _TOO_CROWDED if no_guess and not _can_avoid_guesses(setup) else None
