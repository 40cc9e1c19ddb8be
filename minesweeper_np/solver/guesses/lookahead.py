"""The look-ahead: the numbers that each plausible guess may show, and what each is worth.

Each guess has a group: the clusters that it touches, or all of them when the interior is so small
that the total of mines ties them together. The group's joint solutions are summed into buckets, by
their mines beside the guess and their mines in all. The buckets are then weighted for each count of
mines on the guess's interior neighbours. Both steps are sparse matrix products. The result is exact
for the cells of the group; the other clusters are taken to keep their risks.

A score is the chance of surviving the guess, with allowance for 50/50s, times the mean value of the
positions that it could give. One with a safe cell is worth about 1: more if it has many, or if they
may open further. Any other is worth about the safety of its three safest cells.

That formula is the whole look-ahead of revision 1, so its weights can never change. Revision 2
starts from its value, which `network.py` corrects.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from minesweeper_np.core.arrays import (
    Bools,
    Floats,
    Ints,
    Words,
    fold,
    segment_members,
    segment_starts,
    sums,
)
from minesweeper_np.core.spans import ranges
from minesweeper_np.solver.guesses.clusters import (
    CHOICES,
    ONE,
    WORD,
    Clusters,
    Groups,
    Ways,
    count_bits,
    unpack,
)
from minesweeper_np.solver.guesses.stack import Stack

_SMALL_INTERIOR = 30
_PAIRS_AT_ONCE = 1 << 16  # of a guess and a solution; keeps the work in the cache
_PAIRS_A_GUESS = 60  # what its outcomes cost, in such pairs
CERTAIN = 1e-6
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


class Outcomes(NamedTuple):
    """A row for each guess and each number that it can show. Columns are the bits of its group."""

    groups: Groups
    places: Ints  # (groups, width): the place of each column, or 0, which is on the border
    group: Ints
    guess: Ints  # an index into the places that were asked about
    shown: Ints  # the mines on the guess's undecided neighbours
    chance: Floats  # of the number, if the guess is safe
    risks: Floats  # (rows, width)
    near: tuple[Ints, Floats]  # how many interior neighbours the guess has, and their risk
    far: tuple[Ints, Floats]  # the same for the rest of the interior
    variances: Floats  # like `risks`: of the group's mines in the cell's 3x3 box, if asked for


def group_bits(clusters: Clusters, groups: Groups, group: Ints, places: Ints) -> Words:
    """The bit of each of `places` in the solutions of its `group`, or 0. The two broadcast."""
    shifts = np.where(groups.members == clusters.blank, WORD, groups.shifts(clusters))
    slots = group * shifts.shape[1] + clusters.slot_at.take(places)
    bits: Words = clusters.bit_at.take(places) << shifts.take(slots)  # a whole word leaves 0
    return bits


def _extent(clusters: Clusters, members: Ints) -> tuple[Floats, Ints]:
    """The joint solutions and the cells of each row of `members`."""
    solutions = clusters.solutions[members].prod(axis=1, dtype=np.float64)
    return solutions, clusters.size[members].sum(axis=1)


def _choose_groups(
    stack: Stack, clusters: Clusters, places: Ints, limit: int
) -> tuple[Groups, Ints, Ints]:
    """The groups, narrowest first, then the guesses that fit in one and their groups, sorted."""
    position, slots = places // stack.places.stride, clusters.slots.shape[1]
    box = stack.places.boxes(places)
    touched = (clusters.bit_at[box] > 0).astype(np.int64) << clusters.slot_at[box]
    solutions, cells = _extent(clusters, clusters.slots)
    is_tied = (stack.interior_cells <= _SMALL_INTERIOR) & (solutions <= limit) & (cells <= WORD)
    masks = np.where(is_tied[position], (1 << slots) - 1, np.bitwise_or.reduce(touched))
    is_member = masks[:, None] >> np.arange(slots) & 1
    members = np.where(is_member, clusters.slots[position], clusters.blank)
    solutions, cells = _extent(clusters, members)
    fitting = ((solutions <= limit) & (cells <= WORD)).nonzero()[0]
    keys = ((cells * len(stack.mines) + position) << slots | masks)[fitting]
    order = keys.argsort(kind="stable")
    guess, is_first = fitting[order], np.diff(keys[order], prepend=-1) > 0
    return Groups(position[guess[is_first]], members[guess[is_first]]), guess, is_first.cumsum() - 1


def _column_places(clusters: Clusters, groups: Groups) -> Ints:
    sizes = clusters.size[groups.members]
    member, bit = segment_members(sizes.ravel())
    places = np.zeros((len(sizes), sizes.sum(axis=1).max()), dtype=np.int64)
    first_cells = clusters.first_cell[groups.members].ravel()
    places[segment_members(sizes.sum(axis=1))] = clusters.place[first_cells[member] + bit]
    return places


def _boxes(stack: Stack, clusters: Clusters, groups: Groups, places: Ints) -> Words:
    """The group's bits in the 3x3 box of each of its columns."""
    boxes, (group, column) = np.zeros(places.shape, dtype=np.uint64), places.nonzero()
    around = stack.places.boxes(places[group, column])
    boxes[group, column] = group_bits(clusters, groups, group, around).sum(axis=0)
    return boxes


def _buckets(
    clusters: Clusters, groups: Groups, group: Ints, own: Words, beside: Words, boxes: Words
) -> tuple[Ints, Ints, Ints, Floats]:
    """The guess, mines beside it and extra mines of each bucket that is not empty, and its sums.

    The sums are over its solutions: of the mine on each bit, of the mines in each of `boxes`, of
    the squares of those, and in a last column of 1.
    """
    of_solution, bits = groups.solutions(clusters)
    extra = count_bits(bits) - clusters.fewest[groups.members].sum(axis=1)[of_solution]
    span = clusters.spread[groups.members].sum(axis=1)[group] + 1
    sizes = (count_bits(beside) + 1) * span
    guesses = np.bincount(group)
    bounds = np.append(0, (pairs := guesses.take(of_solution)).cumsum())
    firsts = segment_starts(guesses).take(of_solution)
    solution = np.arange(len(bits)).repeat(pairs)
    guess, paired = ranges(firsts, firsts + pairs), bits.take(solution)
    bucket = np.bitwise_count(paired & beside.take(guess)) * span.take(guess)
    bucket += segment_starts(sizes).take(guess) + extra.take(solution)
    width = int(clusters.size[groups.members].sum(axis=1).max())
    in_boxes = boxes.take(of_solution, axis=0)
    boxed = np.bitwise_count(np.bitwise_and(in_boxes, bits[:, None], out=in_boxes))
    terms = [unpack(bits, width), boxed, boxed * boxed, np.ones((len(bits), 1), dtype=np.uint8)]
    # The product is quickest in the narrowest integers that hold every sum.
    kind = np.min_scalar_type(int(np.bincount(bucket).max()) * int(boxed.max(initial=1)) ** 2)
    is_safe = (paired & own.take(guess) == 0).astype(kind)
    matrix = csc_array((is_safe, bucket, bounds), shape=(sizes.sum(), len(bits)))
    totals = matrix @ np.hstack(terms, dtype=kind)
    filled = totals[:, -1].nonzero()[0]
    guess, rank = (each[filled] for each in segment_members(sizes))
    return guess, *np.divmod(rank, span[guess]), totals.take(filled, axis=0).astype(np.float64)


def _outcomes(
    ways: Ways, groups: Groups, group: Ints, places: Ints, with_variances: bool
) -> Outcomes:
    stack, clusters = ways.stack, ways.clusters
    columns = _column_places(clusters, groups)
    boxes = _boxes(stack, clusters, groups, columns if with_variances else columns[:, :0])
    own = group_bits(clusters, groups, group, places)
    beside = group_bits(clusters, groups, group, stack.places.around(places)).sum(axis=0)
    of_bucket, mines_beside, extra, totals = _buckets(clusters, groups, group, own, beside, boxes)
    near = stack.interior_beside[places].astype(np.int64)
    taken, position = near + stack.interior[places], groups.position[group]

    options = near[of_bucket] + 1
    bucket, near_mines = segment_members(options)
    guess = of_bucket[bucket]
    weights = ways.outside(groups, group, taken)[guess, extra[bucket] + near_mines]
    weights *= CHOICES[near[guess], near_mines]
    keys, counted = 9 * guess + mines_beside[bucket] + near_mines, weights * totals[bucket, -1]
    by_key = sums(keys, counted, 9 * len(places))
    shown = by_key.nonzero()[0]
    row = np.maximum((by_key > 0).cumsum() - 1, 0)[keys]
    shares = 1 / np.maximum(by_key, np.finfo(float).tiny)[keys]
    shape = max(len(shown), 1), len(totals)
    means = csc_array((weights * shares, row, np.append(0, options.cumsum())), shape=shape) @ totals
    counted *= shares
    near_total = sums(row, counted * near_mines, shape[0])[: len(shown)]
    spent = sums(row, counted * extra[bucket], shape[0])[: len(shown)] + near_total

    guess = shown // 9
    elsewhere = ways.mean_extra[groups.others(clusters)].sum(axis=1)[group]
    far = (stack.interior_cells[position] - taken)[guess]
    far_total = (ways.spare[position] - elsewhere)[guess] - spent
    chance = by_key[shown] / by_key.reshape(-1, 9).sum(axis=1)[guess]
    near_part = near[guess], near_total / np.maximum(near[guess], 1)
    far_part = far, far_total / np.maximum(far, 1)
    risks, boxed = np.hsplit(means[: len(shown), :-1], [columns.shape[1]])
    counts, squares = np.hsplit(boxed, 2)
    parts = shown % 9, chance, risks.copy(), near_part, far_part, squares - counts * counts
    return Outcomes(groups, columns, group[guess], guess, *parts)


def list_outcomes(
    ways: Ways, places: Ints, limit: int, *, with_variances: bool = False
) -> Iterator[Outcomes]:
    """The outcomes, a part at a time, of the guesses whose groups have up to `limit` solutions."""
    stack, clusters = ways.stack, ways.clusters
    groups, guess, group = _choose_groups(stack, clusters, places, limit)
    pairs = (_extent(clusters, groups.members)[0] + _PAIRS_A_GUESS) * np.bincount(group)
    part = (pairs.cumsum() - pairs) // _PAIRS_AT_ONCE
    bounds = np.diff(part, prepend=-1, append=np.inf).nonzero()[0]
    for low, high in pairwise(bounds):
        rows = slice(*group.searchsorted([low, high]))
        some = Groups(groups.position[low:high], groups.members[low:high])
        found = _outcomes(ways, some, group[rows] - low, places[guess[rows]], with_variances)
        yield found._replace(guess=guess[rows][found.guess])


def _least(keys: Floats, count: int) -> Ints:
    """The places of the `count` least finite keys of each row, (rows, count); -1 past the last."""
    rounded, rows = keys.astype(np.float32), np.arange(len(keys))
    places = np.empty((count, len(keys)), dtype=np.int64)
    for found in places:
        columns = rounded.argmin(axis=1)
        found[:] = np.where(rounded[rows, columns] < np.inf, rows * keys.shape[1] + columns, -1)
        rounded[rows, columns] = np.inf
    return places.T


def plausible_guesses(stack: Stack, safety: Floats, margin: float, most: tuple[int, int]) -> Ints:
    """The places that are worth a look, a row a position, with -1 in the gaps.

    `safety` is by place, and 0 where no guess is wanted. A plausible guess has over `margin` times
    the best safety, and `most` limits those on the frontiers and those in the interior.
    """
    rows = stack.rows(safety)
    is_close = (rows > margin * rows.max(axis=1, keepdims=True)).ravel()
    # A number says the most where it has few neighbours that nothing is known of.
    fresh, undecided = stack.interior_beside, stack.undecided_beside
    frontier = np.where(is_close & ~stack.interior, 0.002 * fresh - safety, np.inf)
    interior = np.where(is_close & stack.interior, fresh + 0.3 * undecided - 20 * safety, np.inf)
    return np.hstack([_least(stack.rows(frontier), most[0]), _least(stack.rows(interior), most[1])])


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
    risks = np.where(stack.interior.take(around), outcomes.far[1][rows], stack.risks.take(around))
    members = np.flatnonzero(in_group := bits > 0)
    spots = rows * outcomes.risks.shape[1] + np.bitwise_count(bits - ONE)
    risks.put(members, outcomes.risks.take(spots.take(members)))
    return around, in_group, risks


def outcome_values(
    ways: Ways, outcomes: Outcomes, guesses: Ints, live: Bools, elsewhere: Floats
) -> Floats:
    """The formula's value of each outcome, whose guess is on the place in `guesses`."""
    stack, places, count = ways.stack, outcomes.places.take(outcomes.group, axis=0), len(guesses)
    usable = live.take(places) & (places != guesses[:, None])
    risks = _next_risks(outcomes, usable, elsewhere)

    spots = np.flatnonzero((outcomes.risks < CERTAIN) & usable)
    rows, places = spots // max(places.shape[1], 1), places.take(spots)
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
    rows, cols = stack.places.grid[1:3]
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
