"""Why a guess was chosen, in a player's words."""

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.words import percent
from minesweeper_np.solver.analysis import Analysis
from minesweeper_np.solver.guesses.choice import Rule

_ESTIMATED = (
    "The position is too tangled to solve exactly. This cell seems the safest, with an estimated "
    "risk of {risk}."
)
_BY_RULE = {
    Rule.SEALED: (
        "This region is sealed off, so it needs a guess sooner or later. This cell has a risk of "
        "{risk}, and gives the best chance of clearing the region, which is {chance}."
    ),
    Rule.FIFTY_FIFTY: (
        "No cell is certainly safe. This one has a risk of {risk}, but that risk is part of a "
        "50/50 that waiting will not settle."
    ),
    Rule.ENDGAME: (
        "No cell is certainly safe. This one has a risk of {risk} and, by a search of all "
        "{layouts} layouts, the best chance of winning, {chance}."
    ),
    Rule.SAFEST: "No cell is certainly safe. This one is the safest, with a risk of {risk}.",
}
# Any other rule weighs what the cell may reveal.
_AMONG_THE_SAFEST = (
    "No cell is certainly safe. This one has the lowest risk, {risk}, and no other is likelier to "
    "get you through both this move and the next."
)
_WORTH_MORE_RISK = (
    "No cell is certainly safe. This one has a risk of {risk}, and the safest has {least}. But the "
    "number that this one reveals is likelier to help with the next move."
)


def guess_reason(rule: Rule, risk: float, score: float, view: Bytes, analysis: Analysis) -> str:
    """The reason for a guess that `rule` chose with this `risk` and `score`."""
    least = percent(float(np.min(analysis.probabilities, where=is_covered(view), initial=1)))
    ahead = _AMONG_THE_SAFEST if least == percent(risk) else _WORTH_MORE_RISK
    words = _BY_RULE.get(rule, ahead) if analysis.exact else _ESTIMATED
    layouts = f"{np.exp(analysis.log_layouts):,.0f}" if rule == Rule.ENDGAME else ""
    return words.format(risk=percent(risk), chance=percent(score), least=least, layouts=layouts)
