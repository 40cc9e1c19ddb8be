"""Scores for the plausible guesses, by what each could lead to.

A score is the chance of surviving the guess, with allowance for 50/50s, times the mean value of the
positions that it could give. One with a safe cell is worth about 1: more if it has many, or if they
may open further. Any other is worth about the safety of its three safest cells.

That formula is the whole look-ahead of revision 1, so its weights can never change. Revision 2
starts from its value, which the network in `learned/` corrects.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Floats, Ints, fold, segment_members, sums
from minesweeper_np.solver.guesses.cluster_groups import Ways
from minesweeper_np.solver.guesses.clusters import ONE
from minesweeper_np.solver.guesses.outcomes import Outcomes, group_bits, list_outcomes
from minesweeper_np.solver.guesses.stack import Stack

CERTAIN = 1e-6
_MARGIN = 0.88  # a guess is plausible if its safety is this share of the best
_FRONTIER_GUESSES, _INTERIOR_GUESSES = 10, 6
_NEXT = 3  # how many of the next guesses count

# Fitted by least squares to the results of expert games that were played on from rival guesses.
_STUCK = 1.045
_NEXT_RISKS = np.array([0.086, 0.378, 0.245])
_ROOT_RISK = 0.256  # times the root of the next risk, where no safe cell can tell anything
_MORE_SAFE = 0.011  # times the logarithm of the count of safe cells
_RISK_PER_SAFE, _RISK_BACK = 0.516, 0.142  # times the next risk, over that count and alone
_OPENING = 0.02
_EXPOSED = 0.011  # if a safe cell touches the interior
_CORNER = 0.007
_DENSITY, _USUAL_DENSITY = 0.19, 0.21  # a guess in the interior is worth less where mines are dense


def _least(keys: Floats, count: int) -> Ints:
    """The places of the `count` least finite keys of each row, (rows, count); -1 past the last."""
    rounded, rows = keys.astype(np.float32), np.arange(len(keys))
    places = np.empty((count, len(keys)), dtype=np.int64)
    for found in places:
        columns = rounded.argmin(axis=1)
        found[:] = np.where(rounded[rows, columns] < np.inf, rows * keys.shape[1] + columns, -1)
        rounded[rows, columns] = np.inf
    return places.T


def plausible_guesses(stack: Stack, safety: Floats, width: int) -> Ints:
    """The places that are worth a look, a row a position, with -1 in the gaps.

    `safety` is by place, and 0 where no guess is wanted. `width` multiplies how many there are.
    """
    rows = stack.rows(safety)
    is_close = (rows > _MARGIN * rows.max(axis=1, keepdims=True)).ravel()
    # A number says the most where it has few neighbours that nothing is known of.
    fresh, undecided = stack.interior_beside, stack.undecided_beside
    frontier = np.where(is_close & ~stack.interior, 0.002 * fresh - safety, np.inf)
    interior = np.where(is_close & stack.interior, fresh + 0.3 * undecided - 20 * safety, np.inf)
    kinds = (frontier, _FRONTIER_GUESSES), (interior, _INTERIOR_GUESSES)
    return np.hstack([_least(stack.rows(keys), count * width) for keys, count in kinds])


def least_risks(ways: Ways, live: Bools) -> Floats:
    """The least few risks on the live cells of each cluster, or 1."""
    stack, clusters = ways.stack, ways.clusters
    risks = np.ones((len(clusters.size), max(clusters.size.max(), _NEXT)))
    risks[segment_members(clusters.size)] = np.where(
        live[clusters.place], stack.risks[clusters.place], 1
    )
    return np.sort(risks, axis=1)[:, :_NEXT]


def risks_elsewhere(ways: Ways, outcomes: Outcomes, least: Floats) -> Floats:
    """The least few risks outside each group, from the `least` of each cluster."""
    others = least[outcomes.groups.others(ways.clusters)]
    return np.sort(others.reshape(len(others), -1), axis=1)[:, :_NEXT]


def _next_risks(outcomes: Outcomes, usable: Bools, elsewhere: Floats) -> Floats:
    """The least few risks that are not 0. Where too few are left, the last stands for the rest."""
    parts = [np.maximum(outcomes.risks, ~usable), elsewhere[outcomes.group]]
    for cells, risk in (outcomes.near, outcomes.far):
        parts.append(np.maximum(risk[:, None], cells[:, None] <= np.arange(_NEXT)))
    risks = np.concatenate(parts, axis=1)
    risks += risks < CERTAIN
    risks.sort(axis=1)
    least = risks[:, :_NEXT]
    return np.maximum.accumulate(least * (least < 1 - CERTAIN), axis=1)


def risks_around(
    ways: Ways, outcomes: Outcomes, rows: Ints, places: Ints
) -> tuple[Ints, Bools, Floats]:
    """The neighbours of each place, which of them are in the group, and their risks: (8, places).

    Each place has its own row of `outcomes`. The interior has the risk of its far part throughout.
    """
    stack = ways.stack
    around = stack.places.around(places)
    bits = group_bits(ways.clusters, outcomes.groups, outcomes.group[rows], around)
    risks = np.where(stack.interior[around], outcomes.far[1][rows], stack.risks[around])
    members = bits.nonzero()
    risks[members] = outcomes.risks[rows[members[1]], np.bitwise_count(bits[members] - ONE)]
    return around, bits > 0, risks


def outcome_values(
    ways: Ways, outcomes: Outcomes, guesses: Ints, live: Bools, elsewhere: Floats
) -> Floats:
    """The formula's value of each outcome, whose guess is on the place in `guesses`."""
    stack, places, count = ways.stack, outcomes.places[outcomes.group], len(guesses)
    usable = live[places] & (places != guesses[:, None])
    risks = _next_risks(outcomes, usable, elsewhere)

    rows, columns = ((outcomes.risks < CERTAIN) & usable).nonzero()
    places = places[rows, columns]
    around, _, beside = risks_around(ways, outcomes, rows, places)
    beside *= (beside < 1 - CERTAIN) & (around != guesses[rows])
    inner = sum(cells * (risk < CERTAIN) for cells, risk in (outcomes.near, outcomes.far))
    safe = np.bincount(rows, minlength=count) + inner
    telling = np.bincount(rows[beside.any(axis=0)], minlength=count) + inner
    no_opening = fold(np.multiply, rows, 1 - (1 - beside).prod(axis=0), count, 1)
    exposed = fold(np.maximum, rows, stack.interior_beside[places] > 0, count, 0)

    stuck = _STUCK - (risks * _NEXT_RISKS).sum(axis=1)
    moving = 1 + _MORE_SAFE * np.log(np.maximum(safe, 1))
    moving += (_RISK_BACK - _RISK_PER_SAFE / np.maximum(safe, 1)) * risks[:, 0]
    moving += _OPENING * (1 - no_opening) - _EXPOSED * exposed
    values: Floats = np.where(safe > 0, moving, stuck)
    values -= _ROOT_RISK * np.sqrt(risks[:, 0]) * (telling == 0)
    return values


def handicaps(stack: Stack, guesses: Ints) -> Floats:
    """What a guess loses by where it lies."""
    _, rows, cols = stack.places.grid
    row, col = np.divmod(stack.places.cells(guesses), cols)
    is_corner = ((row == 0) | (row == rows - 1)) & ((col == 0) | (col == cols - 1))
    density = stack.mines / np.maximum(stack.undecided_cells, 1)
    excess = density[guesses // stack.places.stride] - _USUAL_DENSITY
    handicaps: Floats = _CORNER * is_corner + _DENSITY * excess * stack.interior[guesses]
    return handicaps


def mean_values(ways: Ways, guesses: Ints, live: Bools, limit: int) -> Floats:
    """The formula's mean value of the outcomes of a guess on each place of `guesses`.

    It is 0 where the guess touches clusters with over `limit` joint solutions.
    """
    means, least = np.zeros(len(guesses)), least_risks(ways, live)
    for outcomes in list_outcomes(ways, guesses, limit):
        elsewhere = risks_elsewhere(ways, outcomes, least)
        values = outcome_values(ways, outcomes, guesses[outcomes.guess], live, elsewhere)
        means += sums(outcomes.guess, outcomes.chance * values, len(guesses))
    return np.where(means > 0, means - handicaps(ways.stack, guesses), 0)
