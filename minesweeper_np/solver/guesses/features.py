"""What the network is told of each guess and of each of its outcomes.

No feature names a direction, and counts that grow with the board are given as logarithms, so that
one network serves boards of every shape and size.

Three things decide what an outcome is worth: the cells that it proves safe and how much they could
tell, the guess that would come next, and the doubt that it settles or leaves stranded.

The doubt of a cell is its risk times its safety. The near cells of a guess are its neighbours in
the interior, which its number ties together. Any other cell of the interior is fresh.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints, fold, sums
from minesweeper_np.core.regions import Regions
from minesweeper_np.solver.guesses.clusters import Ways
from minesweeper_np.solver.guesses.fifty_fifties import Allowance
from minesweeper_np.solver.guesses.lookahead import (
    CERTAIN,
    Outcomes,
    handicaps,
    least_risks,
    list_outcomes,
    outcome_values,
    risks_around,
    risks_elsewhere,
)
from minesweeper_np.solver.guesses.stack import Stack

_GROUP_FEATURES = 11
_APART = 2  # guesses that are further apart than this share no neighbour
_NO_GUESS = 0.6  # stands for the risk of a next guess where there is none, or none better
_NEAR = -1  # in place of a column, for a near cell


class Features(NamedTuple):
    """Some guesses and their outcomes. A guess that is too costly to weigh has no outcome."""

    of_guesses: Array  # (guesses, features)
    of_outcomes: Array  # (outcomes, features); the last is the formula's value, less 1
    guess: Ints  # of each outcome
    chance: Floats  # of each outcome, if its guess is safe
    shown: Ints  # of each outcome: the mines on the undecided neighbours of its guess


class _OutcomeFacts(NamedTuple):
    """Each array has a row for each outcome."""

    features: list[Array]
    is_safe: Bools  # (outcomes, width): the cells of the group that the outcome proves safe
    next_risk: Floats  # of the next move, which is 0 if a safe cell can tell anything


class _Surroundings(NamedTuple):
    """The undecided neighbours of some cells, each after one outcome."""

    fresh: Ints
    near: Ints
    tied: Ints  # how many are on a frontier
    clear: Floats  # the chance that all are safe, were they independent
    mines: Floats  # their mean number of mines
    variance: Floats  # of the mines on the tied ones


def _doubt_of(risks: Array) -> Array:
    """The variance of the mine on each cell."""
    doubt: Array = risks * (1 - risks)
    return doubt


def _row_sums(values: Array) -> Array:
    """Summed in order, so that the columns that pad a row cannot change its rounding.

    NumPy adds whole columns in turn where they are contiguous, but a lone row in pairs.
    """
    if len(values) == 1 and values.size:
        return values.cumsum(axis=1)[:, -1]
    totals: Array = np.asfortranarray(values).sum(axis=1)
    return totals


def _surroundings(
    ways: Ways, outcomes: Outcomes, guesses: Ints, rows: Ints, places: Ints, columns: Ints
) -> _Surroundings:
    stack = ways.stack
    around, in_group, risks = risks_around(ways, outcomes, rows, places)
    interior, flat = stack.interior[around], stack.places.flat
    step = np.abs(flat(around) - flat(guesses[rows]))
    is_near = interior & ((step <= 1) | (np.abs(step - stack.places.width) <= 1))
    np.copyto(risks, outcomes.near[1][rows], where=is_near)
    is_open = (risks > CERTAIN) & (risks < 1 - CERTAIN) & (step > 0)
    risks *= is_open
    # The variance is exact within the group. Other cells are taken as independent.
    variance = (_doubt_of(risks) * ~interior * (~in_group | (columns == _NEAR))).sum(axis=0)
    known = (columns != _NEAR).nonzero()[0]
    variance[known] += outcomes.variances[rows[known], columns[known]]
    kinds = is_open & np.array([interior & ~is_near, is_near, ~interior])
    fresh, near, tied = kinds.sum(axis=1, dtype=np.uint8).astype(np.int64)
    return _Surroundings(fresh, near, tied, (1 - risks).prod(axis=0), risks.sum(axis=0), variance)


def _safe_cells(
    ways: Ways, outcomes: Outcomes, guesses: Ints, is_safe: Bools
) -> tuple[Ints, _Surroundings]:
    """The outcome and the surroundings of each cell of a group, or near cell, that proves safe."""
    rows, columns = np.divmod(np.flatnonzero(is_safe), max(is_safe.shape[1], 1))
    places = outcomes.places[outcomes.group[rows], columns]
    opened = ((outcomes.near[0] > 0) & (outcomes.near[1] < CERTAIN)).nonzero()[0]
    around = ways.stack.places.around(guesses[opened]).T
    row, side = ways.stack.interior[around].nonzero()
    rows, places = np.append(rows, opened[row]), np.append(places, around[row, side])
    columns = np.append(columns, np.full(len(row), _NEAR))
    return rows, _surroundings(ways, outcomes, guesses, rows, places, columns)


def _safe_cell_features(
    outcomes: Outcomes, rows: Ints, cells: _Surroundings
) -> tuple[Bools, list[Array]]:
    """Whether each outcome has a safe cell that can tell anything, and the features of them all."""
    count = len(outcomes.chance)

    def total(values: Array | None) -> Array:
        return np.bincount(rows, values, count)

    def most(values: Array) -> Array:
        return fold(np.maximum, rows, values, count, 0)

    varies, unknown = cells.variance > CERTAIN, cells.fresh + cells.near
    tells = varies | (unknown > 0)
    far_safe = outcomes.far[0] * (outcomes.far[1] < CERTAIN)
    telling, clear = total(tells) + far_safe, cells.clear * tells
    kinds = [
        varies & (unknown == 0),
        tells & (cells.fresh == 0),
        *(cells.fresh == fresh for fresh in (1, 2, 3)),
        cells.fresh > 3,
        cells.near > 0,
        varies * 0.5**unknown,
        cells.variance,
    ]
    return telling > 0, [
        np.log1p(total(None) + far_safe),
        np.log1p(telling),
        telling == 0,
        telling == 1,
        *(np.log1p(total(kind)) for kind in kinds),
        most(cells.variance * (unknown == 0)) ** 0.5,
        most(cells.variance / (cells.variance + 0.16 * unknown + 0.01)),  # signal against noise
        most(clear),
        1 - fold(np.multiply, rows, 1 - clear, count, 1),
        most(tells / (1 + cells.mines)),
        np.log1p(total((cells.tied + cells.near == 0) * clear)),
    ]


def _next_guess_features(
    ways: Ways, outcomes: Outcomes, guesses: Ints, usable: Bools, elsewhere: Floats
) -> tuple[Floats, list[Array]]:
    """The least risk of a guess after each outcome, and the features of the guesses on offer."""
    risks = np.ones((len(usable), usable.shape[1] + 3), dtype=np.float32)
    risks[:, :-3] = np.maximum(outcomes.risks, ~usable | (outcomes.risks <= CERTAIN))
    least = np.minimum(np.sort(risks, axis=1)[:, :3], _NO_GUESS)
    rows = (least[:, 0] < _NO_GUESS).nonzero()[0]
    columns = risks.argmin(axis=1)[rows]
    places = outcomes.places[outcomes.group[rows], columns]
    safest = np.zeros((len(_Surroundings._fields), len(risks)))
    safest[:, rows] = _surroundings(ways, outcomes, guesses, rows, places, columns)
    near, far = (
        np.where((cells > 0) & (risk > CERTAIN), np.minimum(risk, _NO_GUESS), _NO_GUESS)
        for cells, risk in (outcomes.near, outcomes.far)
    )
    local = np.minimum(least[:, 0], near)
    best = np.minimum(np.minimum(local, far), elsewhere)
    return best, [*least.T, near, far, local, best, np.sqrt(best), *safest]


def _doubt_features(
    outcomes: Outcomes, before: Floats, enclosed: Bools, live: Bools
) -> list[Array]:
    """What each outcome does to the risks. The arguments are (outcomes, width)."""
    risks, variances, before = map(np.asfortranarray, (outcomes.risks, outcomes.variances, before))
    enclosed, live = map(np.asfortranarray, (enclosed, live))
    doubt, (near, near_risk) = _doubt_of(risks), outcomes.near
    settled = _doubt_of(before) - doubt
    halves, halves_before = (_row_sums(abs(each - 0.5) < CERTAIN) for each in (risks, before))
    return [
        near_risk,
        near * _doubt_of(near_risk),
        (near > 0) & (near_risk > 1 - CERTAIN),
        (near == 2) & (abs(near_risk - 0.5) < CERTAIN),
        np.log1p(_row_sums(risks > 1 - CERTAIN)),
        np.log1p(_row_sums(doubt > CERTAIN)),
        np.log1p(_row_sums(doubt)),
        np.arcsinh(_row_sums(settled * enclosed)),
        np.arcsinh(_row_sums(settled * ~enclosed)),
        _row_sums(settled * ~live),
        _row_sums(doubt * (enclosed & live & (variances < CERTAIN))),
        np.arcsinh(_row_sums(doubt * (enclosed & (variances < 0.15)))),
        np.arcsinh(halves - halves_before),
        np.arcsinh(_row_sums((risks - before) * (before < 1))),
    ]


def _describe_outcomes(
    ways: Ways, outcomes: Outcomes, guesses: Ints, live: Bools, elsewhere: Floats
) -> _OutcomeFacts:
    """Describe each outcome, whose guess is on the place in `guesses`.

    `live` is by place. `elsewhere` is the least risk in the clusters outside each outcome's group.
    """
    stack, columns = ways.stack, outcomes.places
    places, before = columns[outcomes.group], stack.risks[columns][outcomes.group]
    enclosed = (stack.interior_beside[columns] == 0)[outcomes.group]
    live = live[columns][outcomes.group]
    is_other = (places > 0) & (places != guesses[:, None])
    is_safe = (outcomes.risks < CERTAIN) & is_other
    usable = is_other & live & ~(enclosed & (outcomes.variances < CERTAIN))
    moves, of_safe = _safe_cell_features(outcomes, *_safe_cells(ways, outcomes, guesses, is_safe))
    next_risk, of_next = _next_guess_features(ways, outcomes, guesses, usable, elsewhere)
    of_chance = np.log(outcomes.chance + 0.002), outcomes.chance
    of_doubt = _doubt_features(outcomes, before, enclosed, live)
    return _OutcomeFacts([*of_safe, *of_next, *of_chance, *of_doubt], is_safe, next_risk * ~moves)


def _group_features(
    ways: Ways, outcomes: Outcomes, facts: _OutcomeFacts, firsts: Ints, risk: Floats, others: Floats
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
        _doubt_of(around).sum(axis=0),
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
        others = np.minimum(elsewhere[:, :2], _NO_GUESS)
        facts = _describe_outcomes(ways, outcomes, places[guess], live, others[outcomes.group, 0])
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
