"""Reviewed moves and a recording's scores, in a player's words."""

from minesweeper_np.core.words import percent
from minesweeper_np.formats import Recording
from minesweeper_np.reviews.verdicts import (
    CERTAIN_MINE,
    FIRST,
    GUESS,
    NEEDLESS,
    RISKIER,
    SAFE,
    ReviewedMove,
)

_VERDICTS = {
    FIRST: "was the first click",
    SAFE: "was certainly safe",
    GUESS: "was a guess with a risk of {risk}, the least on offer",
    RISKIER: "was a guess with a risk of {risk}, where the least on offer was {least}",
    NEEDLESS: "was a needless guess with a risk of {risk}",
    CERTAIN_MINE: "was certain to hit a mine",
}


def name_move(move: ReviewedMove) -> str:
    """The move and its verdict, as one sentence."""
    if move.kind == "chord":
        what = f"the chord on {move.cell}"
    else:
        others = len(move.cells) - 1
        what = f"revealing {move.cells[0]}" + (f" and {others:,} more" if others else "")
    about = "" if move.exact else "about "
    verdict = _VERDICTS[move.verdict].format(
        risk=about + percent(move.risk), least=about + percent(move.least_risk)
    )
    when = "" if move.seconds is None else f", at {move.seconds:.2f} s"
    return f"Move {move.number}{when}: {what} {verdict}."


def describe_move(move: ReviewedMove) -> str:
    """A paragraph on one move: its risk, what it cost, and what would have been better."""
    sentences = [name_move(move)]
    if move.chance_before is not None and move.chance_lost:
        before, after = move.chance_before, move.chance_before - move.chance_lost
        sentences.append(
            f"It cut the chance of winning from {percent(before)} to {percent(after)}."
        )
    if move.hit and move.verdict != CERTAIN_MINE:
        sentences.append("It hit a mine." if move.is_mistake else "It hit a mine by bad luck.")
    if move.proof:
        return f"{' '.join(sentences)} There was a safe cell to take:\n{move.proof}"
    if move.verdict not in (FIRST, SAFE):
        choice = "the same cell" if move.cells == (move.best,) else move.best
        sentences.append(f'The strategy "best" takes {choice}.')
    return " ".join(sentences)


def describe_scores(recording: Recording) -> str:
    """The player, the time and the scores of a recorded game."""
    speed, efficiency = recording.bbbv_per_second, recording.efficiency
    parts = [
        f"Player: {recording.player}" if recording.player else "",
        f"Time: {recording.seconds:.2f} s",
        f"3BV cleared: {recording.bbbv_solved} of {recording.bbbv}",
        "" if speed is None else f"3BV/s: {speed:.2f}",
        f"Clicks: {recording.clicks} ({recording.left} left, {recording.right} right, "
        f"{recording.double} double)",
        "" if efficiency is None else f"Efficiency: {efficiency:.0%}",
    ]
    return ". ".join(filter(None, parts)) + "."
