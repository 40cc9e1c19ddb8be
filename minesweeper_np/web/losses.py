"""What the player could have known at the move that lost."""

from minesweeper_np.core.codes import Status
from minesweeper_np.core.windows import around
from minesweeper_np.core.words import percent
from minesweeper_np.web.fields import Fields
from minesweeper_np.web.hosted_game import Attempt, Table


def _what_happened(attempt: Attempt, risk: float) -> str:
    if attempt.action == "chord":
        return "That chord hit a mine, because a flag beside it was wrong."
    if risk == 1:
        return "The numbers proved that this was a mine."
    about = "" if attempt.before.analysis.exact else "about "
    return f"That was a mine, at a risk of {about}{percent(risk)}."


def loss_report(table: Table) -> Fields | None:
    """Whether the losing move was `needless`, the nearest cell that was `safe`, and a `message`.

    `needless` is `None` where no safe cell was found, but not all of the board was solved.
    """
    attempt = table.last_attempt
    if attempt is None or table.game.status != Status.LOST:
        return None
    before = attempt.before
    place = around(*attempt.cell, 0, before.board_shape)
    risk = before.part(before.analysis.probabilities, place).item()
    safe = before.nearest(before.safe_cells, attempt.cell)
    needless: bool | None
    if safe is not None:
        needless, verdict = True, "It was needless: the ringed cell was certainly safe."
    elif before.total is not None and before.analysis.exact:
        needless, verdict = False, "No cell was certainly safe, so you had to guess."
    else:
        needless, verdict = None, "No cell near it was known to be safe."
    message = f"{_what_happened(attempt, risk)} {verdict}"
    return {"needless": needless, "safe": safe, "message": message}
