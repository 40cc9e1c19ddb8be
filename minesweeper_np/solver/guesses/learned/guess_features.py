"""What the network is told about each plausible guess, and about the position that it is in.

No feature names a direction, and counts that grow with the board are given as logarithms, so that
one network serves boards of every shape and size.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints, sums
from minesweeper_np.engine.sparse.span_regions import Regions
from minesweeper_np.solver.guesses.cluster_groups import Ways
from minesweeper_np.solver.guesses.fifty_fifties import Allowance
from minesweeper_np.solver.guesses.learned.outcome_features import (
    NO_GUESS,
    OutcomeFacts,
    describe_outcomes,
    doubt_of,
)
from minesweeper_np.solver.guesses.lookahead import (
    handicaps,
    least_risks,
    outcome_values,
    risks_elsewhere,
)
from minesweeper_np.solver.guesses.outcomes import Outcomes, list_outcomes
from minesweeper_np.solver.guesses.stack import Stack

_GROUP_FEATURES = 11
_APART = 2  # guesses that are further apart than this share no neighbour


class Features(NamedTuple):
    """Some guesses and their outcomes. A guess that is too costly to weigh has no outcome."""

    of_guesses: Array  # (guesses, features)
    of_outcomes: Array  # (outcomes, features); the last is the formula's value, less 1
    guess: Ints  # of each outcome
    chance: Floats  # of each outcome, if its guess is safe
    shown: Ints  # of each outcome: the mines on the undecided neighbours of its guess


def _group_features(
    ways: Ways, outcomes: Outcomes, facts: OutcomeFacts, firsts: Ints, risk: Floats, others: Floats
) -> list[Array]:
    """Sums over the outcomes of each guess, which begin at `firsts`, and the facts of its group."""
    stack, clusters, chance = ways.stack, ways.clusters, outcomes.chance
    members, group = outcomes.groups.members, outcomes.group[firsts]
    # A cell that is safe whatever the guess shows is at least as good a guess.
    always_safe = np.logical_and.reduceat(facts.is_safe, firsts)
    safer = np.where(always_safe, stack.risks[outcomes.places[group]], 1).min(axis=1, initial=1)
    exposed = (stack.interior_beside[outcomes.places] > 0) & (outcomes.places > 0)
    return [
        np.add.reduceat(chance * (1 - facts.next_risk), firsts),
        np.add.reduceat(chance * (facts.next_risk == 0), firsts),
        np.add.reduceat(-chance * np.log(chance), firsts),
        *others[group].T,
        np.maximum(risk - safer, 0) ** 0.5,
        safer < 1,
        np.log1p(clusters.size[members].sum(axis=1))[group],
        np.log(clusters.solutions[members].prod(axis=1))[group],
        np.log1p(clusters.spread[members].sum(axis=1))[group],
        np.log1p(exposed.sum(axis=1))[group],
    ]


def _rival_features(stack: Stack, table: Ints, two_moves: Floats, members: Ints) -> list[Array]:
    """The best chance of surviving two moves: by any guess, and by one that this leaves as it is.

    `members` has a bit for each cluster that a guess touches.
    """
    is_guess = table >= 0
    chances, touched = np.zeros(table.shape), np.zeros(table.shape, dtype=np.int64)
    chances[is_guess], touched[is_guess] = two_moves, members
    lines = np.divmod(stack.places.flat(table), stack.places.width)
    gaps = [abs(line[:, None] - line[..., None]) for line in lines]
    is_apart = (np.maximum(*gaps) > _APART) & (touched[:, None] & touched[..., None] == 0)
    apart = (chances[:, None] * is_apart).max(axis=2)[is_guess]
    return [chances.max(axis=1)[is_guess.nonzero()[0]], np.maximum(apart, 0.5), apart == 0]


def _box_features(stack: Stack, places: Ints) -> list[Array]:
    """Counts of each kind of cell in the 3x3 box of each place, and in the boxes of that box."""
    inside, box_sums = stack.places.on_board(), stack.places.box_sums
    frontier, mined = stack.undecided & ~stack.interior, (stack.risks == 1) & inside
    features = []
    for mask in (inside, stack.undecided, frontier, mined):
        boxed = box_sums(mask)
        features += [boxed[places], box_sums(boxed * inside)[places]]
    return features


def _regions(stack: Stack, places: Ints) -> tuple[Ints, Ints, Ints]:
    """The cells and the frontier cells of each place's region, and the regions of each position."""
    starts, stops = stack.all_undecided[::2], stack.all_undecided[1::2]
    regions = Regions(starts, stops, stack.places.width, spaced=True)
    of_spans, positions = regions.of_spans(), regions.first_cells() // stack.places.grid.stride
    own, on_frontier = (
        of_spans[starts.searchsorted(stack.places.flat(each), "right") - 1]
        for each in (places, stack.frontiers.place)
    )
    return (
        sums(of_spans, stops - starts, len(positions))[own],
        np.bincount(on_frontier, minlength=len(positions))[own],
        np.bincount(positions, minlength=len(stack.mines)),
    )


def _place_features(stack: Stack, places: Ints) -> list[Array]:
    """The region of undecided cells that each place is in, its neighbours, and its position."""
    grid, position = stack.places.grid, places // stack.places.stride
    (size, edge, regions), undecided = _regions(stack, places), stack.undecided_cells
    nooks = stack.interior & stack.eligible & (stack.undecided_beside <= 3)
    around = stack.risks[stack.places.around(places)]
    around *= around < 1
    of_positions = [
        np.log(undecided),
        undecided / (grid.rows * grid.cols),
        np.log1p(stack.interior_cells),
        np.log1p(undecided - stack.interior_cells),
        np.log(stack.mines + 1),
        stack.mines / undecided,
        stack.rows(stack.risks * stack.interior).max(axis=1),
        np.log(np.maximum(regions, 1)),
        np.count_nonzero(stack.rows(nooks), axis=1),
    ]
    return [
        np.log(size),
        size / undecided[position],
        np.log1p(edge),
        edge / size,
        stack.interior[places],
        nooks[places],
        stack.interior_beside[places],
        around.sum(axis=0),
        doubt_of(around).sum(axis=0),
        (1 - around).prod(axis=0),
        around.max(axis=0),
        *(each[position] for each in of_positions),
    ]


def _columns(features: list[Array]) -> Array:
    return np.array(features, dtype=np.float32).T


def describe_guesses(
    ways: Ways, table: Ints, live: Bools, allowance: Allowance, limit: int
) -> Features | None:
    """Describe the guesses whose places are in `table`, a row for each position, -1 in the gaps.

    A guess is weighed if its group has at most `limit` solutions. If none is, the result is None.
    """
    stack, clusters, places = ways.stack, ways.clusters, table[table >= 0]
    risk, least, handicap = stack.risks[places], least_risks(ways, live), handicaps(stack, places)
    of_groups, members = np.zeros((_GROUP_FEATURES, len(places))), np.zeros_like(places)
    parts = []
    for outcomes in list_outcomes(ways, places, limit, with_variances=True):
        guess, elsewhere = outcomes.guess, risks_elsewhere(ways, outcomes, least)
        others = np.minimum(elsewhere[:, :2], NO_GUESS)
        facts = describe_outcomes(ways, outcomes, places[guess], live, others[outcomes.group, 0])
        formula = outcome_values(ways, outcomes, places[guess], live, elsewhere) - handicap[guess]
        features = _columns([*facts.features, formula - 1])
        parts.append((features, guess, outcomes.chance, outcomes.shown))
        firsts = np.flatnonzero(np.diff(guess, prepend=-1))
        own, is_member = guess[firsts], outcomes.groups.members != clusters.blank
        of_groups[:, own] = _group_features(ways, outcomes, facts, firsts, risk[own], others)
        members[own] = is_member[outcomes.group[firsts]] @ (1 << np.arange(is_member.shape[1]))
    if not parts:
        return None
    safest = stack.rows(np.where(live, stack.risks, 1)).min(axis=1)[places // stack.places.stride]
    of_guesses = [
        *of_groups,
        risk,
        np.sqrt(risk),
        risk - safest,
        *_rival_features(stack, table, of_groups[0] * (1 - risk), members),
        np.arcsinh(20 * allowance.own[places]),
        np.arcsinh(20 * np.log(allowance.boost[places])),
        *_box_features(stack, places),
        *_place_features(stack, places),
    ]
    return Features(_columns(of_guesses), *map(np.concatenate, zip(*parts, strict=True)))
