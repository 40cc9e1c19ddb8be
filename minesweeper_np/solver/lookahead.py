"""Scores for the plausible guesses, by what each could lead to.

A score is the chance of surviving the guess, with allowance for 50/50s, times the mean value of the
positions that it could give. One with a safe cell is worth about 1: more if it has many, or if they
may open further. Any other is worth about the safety of its three safest cells.
"""

import numpy as np

from minesweeper_np.engine.arrays import Bools, Floats, Ints
from minesweeper_np.solver.cluster_groups import Ways
from minesweeper_np.solver.clusters import ONE, Clusters, Stack
from minesweeper_np.solver.outcomes import Outcomes, group_bits, list_outcomes
from minesweeper_np.solver.ragged import fold, run_members, sums

_CERTAIN = 1e-6
_MARGIN = 0.88  # a guess is plausible if its safety is this share of the best
_FRONTIER_GUESSES, _INTERIOR_GUESSES = 10, 6
_NEXT = 3  # how many of the next guesses count

# Fitted by least squares to the results of expert games that were played on from rival guesses.
_STUCK = 1.05
_NEXT_RISKS = np.array([0.2, 0.4, 0.2])
_ROOT_RISK = 0.22
_LONE_SAFE_RISK = 0.3
_MORE_SAFE = 0.017
_OPENING = 0.025
_EXPOSED = 0.013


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


def _least_risks(stack: Stack, clusters: Clusters, live: Bools) -> Floats:
    """The least few risks on the live cells of each cluster, or 1."""
    risks = np.ones((len(clusters.size), max(clusters.size.max(), _NEXT)))
    risks[run_members(clusters.size)] = np.where(
        live[clusters.place], stack.risks[clusters.place], 1
    )
    return np.sort(risks, axis=1)[:, :_NEXT]


def _column_places(clusters: Clusters, outcomes: Outcomes) -> Ints:
    """The place of each bit of each group; a border's past its last."""
    members = outcomes.groups.members
    member, bit = run_members(clusters.size[members].ravel())
    places = np.zeros((len(members), outcomes.risks.shape[1]), dtype=np.int64)
    columns = run_members(clusters.size[members].sum(axis=1))
    places[columns] = clusters.place[clusters.first_cell[members].ravel()[member] + bit]
    return places


def _next_risks(outcomes: Outcomes, usable: Bools, elsewhere: Floats) -> Floats:
    """The least few risks that are not 0. Where too few are left, the last stands for the rest."""
    parts = [np.maximum(outcomes.risks, ~usable), elsewhere[outcomes.group]]
    for cells, risk in (outcomes.near, outcomes.far):
        parts.append(np.maximum(risk[:, None], cells[:, None] <= np.arange(_NEXT)))
    risks = np.concatenate(parts, axis=1)
    risks += risks < _CERTAIN
    risks.sort(axis=1)
    least = risks[:, :_NEXT]
    return np.maximum.accumulate(least * (least < 1 - _CERTAIN), axis=1)


def _opening_chances(
    stack: Stack, clusters: Clusters, outcomes: Outcomes, rows: Ints, places: Ints, guesses: Ints
) -> Floats:
    """About the chance that no undecided mine is beside each safe cell, in its row of outcomes."""
    around = stack.grid.offsets[:, None] + places
    bits = group_bits(clusters, outcomes.groups, outcomes.group[rows], around)
    risks = np.where(stack.interior[around], outcomes.far[1][rows], stack.risks[around])
    members = bits.nonzero()
    risks[members] = outcomes.risks[rows[members[1]], np.bitwise_count(bits[members] - ONE)]
    chances: Floats = (1 - risks * ((risks < 1 - _CERTAIN) & (around != guesses))).prod(axis=0)
    return chances


def _values(
    stack: Stack, clusters: Clusters, outcomes: Outcomes, guesses: Ints, live: Bools, least: Floats
) -> Floats:
    """The value of each outcome, whose guess is on the place in `guesses`."""
    places = _column_places(clusters, outcomes)[outcomes.group]
    usable = live[places] & (places != guesses[:, None])
    elsewhere = least[outcomes.groups.others(clusters)].reshape(len(outcomes.groups.members), -1)
    risks = _next_risks(outcomes, usable, np.sort(elsewhere, axis=1)[:, :_NEXT])
    stuck = _STUCK - (risks * _NEXT_RISKS).sum(axis=1) - _ROOT_RISK * np.sqrt(risks[:, 0])

    rows, columns = ((outcomes.risks < _CERTAIN) & usable).nonzero()
    safe_places, count = places[rows, columns], len(guesses)
    safe = np.bincount(rows, minlength=count)
    for cells, risk in (outcomes.near, outcomes.far):
        safe += cells * (risk < _CERTAIN)
    opening = _opening_chances(stack, clusters, outcomes, rows, safe_places, guesses[rows])
    moving = (
        1 + _MORE_SAFE * np.log(np.maximum(safe, 1)) - _LONE_SAFE_RISK * risks[:, 0] * (safe == 1)
    )
    moving += _OPENING * (1 - fold(np.multiply, rows, 1 - opening, count, 1))
    moving -= _EXPOSED * fold(np.maximum, rows, stack.interior_beside[safe_places] > 0, count, 0)
    return np.where(safe > 0, moving, stuck)


def mean_values(
    stack: Stack, clusters: Clusters, ways: Ways, guesses: Ints, live: Bools, limit: int
) -> Floats:
    """The mean value of the outcomes of a guess on each place of `guesses`.

    It is 0 where the guess touches clusters with over `limit` joint solutions.
    """
    means, least = np.zeros(len(guesses)), _least_risks(stack, clusters, live)
    for outcomes in list_outcomes(stack, clusters, ways, guesses, limit):
        values = _values(stack, clusters, outcomes, guesses[outcomes.guess], live, least)
        means += sums(outcomes.guess, outcomes.chance * values, len(guesses))
    return means
