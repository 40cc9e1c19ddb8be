"""Tying the frontiers of each position together by its total of mines.

If the frontiers hold j mines, the rest lie in the interior, the undecided cells beside no number,
in a binomial number of ways. So the layouts number the sum over j of that binomial times
coefficient j of the product of the frontiers' polynomials, whose coefficient k weighs the ways to
hold k mines.

On a large board the peak of the product and the peak of the binomial can lie too far apart for a
float. Coefficient k of each frontier is then multiplied by exp(tilt * k) and the binomial divided
by as much, which changes no term of the sum and brings the peaks together.

The polynomials of all the positions are multiplied at once, by a tree of pairs. Each is scaled to a
peak of 1, and a coefficient that is not 0 is never let below `FLOOR`. No product of two can then
underflow, so 0 always means impossible, at the price of an error near `FLOOR`.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, logit

from minesweeper_np.core.arrays import (
    Bools,
    Floats,
    Ints,
    fold,
    segment_members,
    segment_starts,
    sums,
)
from minesweeper_np.solver.counting.frontiers import Frontiers
from minesweeper_np.solver.counting.sweep import Endings

FLOOR = 1e-150
_MOST_UNTILTED_CELLS = 300  # their coefficients are within 2**300 of each other, far from the floor
_MOST_TILT, _TILT_HALVINGS = 40.0, 20
_LEAST_PRECISE_SUM = FLOOR * 1e30
_MOST_LISTED_TERMS = 1024  # a pair with more is worth a call of its own


class Polynomials(NamedTuple):
    """Polynomials end to end, sorted by position."""

    position: Ints
    length: Ints
    values: Floats


class Level(NamedTuple):
    """Pairs of factors. One that has no partner is paired with the polynomial 1."""

    values: Floats  # the factors' coefficients, and then that 1
    left: Ints  # of each pair: the index of its first factor
    starts: Ints  # (3, pairs): of the left and right factors in `values`, and of their product
    lengths: Ints  # (3, pairs)
    terms: tuple[Ints, Ints, Ints]  # of the short pairs: the same three indices for each term
    long_pairs: list[tuple[slice, ...]]  # the same three, for each other pair


class Totals(NamedTuple):
    """The weights of each position under its total."""

    log_layouts: Floats  # minus infinity where none fits
    precise: Bools  # false where the floor of the products could show in the result
    interior_shares: Floats  # (2, positions): the weight of a cell being safe, and a mine
    log_chances: Floats  # of each ending
    # What a sampler needs to walk down the tree:
    levels: list[Level]
    root_weights: Floats  # of each number of mines that a position's frontiers hold above the least
    leaf: Ints  # of each frontier, in the tree; -1 if its number of mines is fixed
    fewest: Ints  # of each frontier: the least mines that it can hold


def weigh_totals(frontiers: Frontiers, endings: Endings, mines: Ints, interior: Ints) -> Totals:
    """Weigh the endings, given each position's undecided `mines` and its `interior` cells.

    A frontier that has no ending is left out.
    """
    positions, count = len(mines), len(frontiers.size)
    most = fold(np.maximum, endings.frontier, endings.mines, count, 0)
    fewest = most.copy()
    np.minimum.at(fewest, endings.frontier, endings.mines)
    extra = endings.mines - fewest[endings.frontier]
    spare = mines - sums(frontiers.position, fewest, positions)
    varies = most > fewest

    tilted = endings.log_count
    tilt = np.zeros(positions)
    is_large = sums(frontiers.position, frontiers.size * varies, positions) > _MOST_UNTILTED_CELLS
    if is_large.any():
        tilt = is_large * _balancing_tilt(frontiers, endings, extra, spare, interior)
        tilted = tilted + tilt[frontiers.position[endings.frontier]] * extra
    peaks = fold(np.maximum, endings.frontier, tilted, count, 0)  # the first is a count, so >= 0
    coefficients = _floored_exp(tilted - peaks[endings.frontier])

    leaves, leaf = _empty_leaves(frontiers.position, most - fewest + 1, positions)
    in_tree = varies[endings.frontier].nonzero()[0]
    entries = segment_starts(leaves.length)[leaf[endings.frontier[in_tree]]] + extra[in_tree]
    leaves.values[entries] = coefficients[in_tree]
    roots = Products(leaves, positions)

    position, held = segment_members(roots.length)
    binomials, log_peak = _interior_ways(position, held, spare, interior, tilt)
    weights = roots.values * binomials
    total = sums(position, weights, positions)
    inside = spare[position] - held
    shares = [sums(position, weights * n, positions) for n in (interior[position] - inside, inside)]

    coefficients[in_tree] *= roots.outside_weights(binomials)[entries]
    with np.errstate(divide="ignore"):
        log_layouts = np.log(total) + log_peak + roots.log_scale
        log_chances = _log_chances(endings.frontier, coefficients, count)
    log_layouts += sums(frontiers.position, peaks, positions)
    return Totals(
        np.where(total > 0, np.maximum(log_layouts, 0), -np.inf),
        (total == 0) | (total > _LEAST_PRECISE_SUM),
        np.array(shares),
        log_chances,
        roots.levels,
        weights,
        leaf,
        fewest,
    )


def weigh_by_density(
    frontiers: Frontiers, endings: Endings, density: float, interior: Ints
) -> Totals:
    """Weigh the endings with no total, when each cell is a mine by itself with chance `density`.

    The frontiers are then independent, so there is no tree. `log_layouts` counts every layout once.
    """
    positions, count = len(interior), len(frontiers.size)

    def over_peak(logs: Floats) -> tuple[Floats, Floats]:
        peaks = fold(np.maximum, endings.frontier, logs, count, -np.inf)
        return _floored_exp(logs - peaks[endings.frontier]), peaks

    weights, _ = over_peak(endings.log_count + logit(density) * endings.mines)
    counts, log_peaks = over_peak(endings.log_count)
    log_counts = log_peaks + np.log(np.maximum(sums(endings.frontier, counts, count), 1))
    return Totals(
        sums(frontiers.position, log_counts, positions) + interior * np.log(2),
        np.ones(positions, dtype=bool),
        np.array([[1 - density], [density]]).repeat(positions, axis=1),
        np.log(weights),
        [],
        np.empty(0),
        np.full(count, -1),
        np.zeros(count, dtype=np.int64),
    )


def _log_chances(frontier: Ints, weights: Floats, count: int) -> Floats:
    """The logs of `weights` scaled to a peak of 1 in each frontier, and _floored."""
    peaks = fold(np.maximum, frontier, weights, count, np.finfo(float).tiny)
    return np.log(_floored(weights / peaks[frontier]))


def _empty_leaves(position: Ints, length: Ints, positions: int) -> tuple[Polynomials, Ints]:
    """Zeros for each frontier longer than 1, and the polynomial 1 for a position that has none.

    Also the index of each frontier among them, or -1.
    """
    varying = (length > 1).nonzero()[0]
    members = np.bincount(position[varying], minlength=positions)
    leaf = np.full(len(length), -1)
    leaf[varying] = np.arange(len(varying)) + (members == 0).cumsum()[position[varying]]
    owners = np.arange(positions).repeat(np.maximum(members, 1))
    lengths = np.ones_like(owners)
    lengths[leaf[varying]] = length[varying]
    return Polynomials(owners, lengths, (lengths == 1).repeat(lengths).astype(float)), leaf


def _interior_ways(
    position: Ints, held: Ints, spare: Ints, interior: Ints, tilt: Floats
) -> tuple[Floats, Floats]:
    """The tilted ways to lay `spare - held` mines in the interior, over their peak; and its log.

    They are built from the ratios of neighbours: on a million cells, differences of `gammaln`
    would be good to only eight digits.
    """
    inside, room = spare[position] - held, interior[position]
    fits = (inside >= 0) & (inside <= room)
    follows = (fits & (held > 0) & (inside < room)).nonzero()[0]
    log_ratios = np.log((inside[follows] + 1) / (room[follows] - inside[follows]))
    steps = np.zeros((len(spare), held.max() + 1))
    steps[position[follows], held[follows]] = log_ratios - tilt[position[follows]]
    logs = np.where(fits, steps.cumsum(axis=1)[position, held], -np.inf)
    peak = fold(np.maximum, position, logs, len(spare), 0)
    first = np.minimum(np.maximum(spare, 0), interior)  # the mines inside at the first that fits
    log_first = gammaln(interior + 1) - gammaln(first + 1) - gammaln(interior - first + 1)
    return _floored_exp(logs - peak[position]), log_first - tilt * (spare - first) + peak


def _balancing_tilt(
    frontiers: Frontiers, endings: Endings, extra: Ints, spare: Ints, interior: Ints
) -> Floats:
    """The tilt at which frontiers and interior, taken as independent, expect the right total."""
    frontier, count = endings.frontier, len(frontiers.size)
    position = frontiers.position[frontier]
    tilt = np.zeros(len(spare))
    for halving in range(1, _TILT_HALVINGS + 1):
        logs = endings.log_count + tilt[position] * extra
        weights = _floored_exp(logs - fold(np.maximum, frontier, logs, count, 0)[frontier])
        all_weight = np.maximum(sums(frontier, weights, count), 1)
        means = sums(frontier, weights * extra, count) / all_weight
        expected = sums(frontiers.position, means, len(spare)) + interior * expit(tilt)
        tilt += np.where(expected < spare, _MOST_TILT, -_MOST_TILT) / 2**halving
    return tilt


def _floored(values: Floats) -> Floats:
    """`values`, with those between 0 and `FLOOR` raised to it."""
    raised: Floats = np.maximum(values, FLOOR * (values > 0))
    return raised


def _floored_exp(logs: Floats) -> Floats:
    """`exp(logs)`, which is 0 only at minus infinity."""
    values: Floats = np.exp(np.maximum(logs, np.log(FLOOR))) * (logs > -np.inf)
    return values


class Products:
    """The product of each position's factors, of which it must have at least one.

    Most positions have only one, and stay out of the tree.
    """

    def __init__(self, factors: Polynomials, positions: int) -> None:
        self.length = sums(factors.position, factors.length - 1, positions) + 1
        self.log_scale = np.zeros(positions)  # of what each product was divided by
        self.levels: list[Level] = []  # from the leaves
        in_tree = np.bincount(factors.position) > 1
        is_leaf = in_tree.take(factors.position)
        self._leaves, self._lone = _true_and_false(is_leaf.repeat(factors.length))
        self._roots, self._kept = _true_and_false(in_tree.repeat(self.length))
        position, length = factors.position.compress(is_leaf), factors.length.compress(is_leaf)
        values = factors.values.take(self._leaves)
        while len(position) > np.count_nonzero(in_tree):
            self.levels.append(level := _pair_up(Polynomials(position, length, values)))
            products = _multiply(level)
            position, length = position[level.left], level.lengths[2]
            peaks = np.maximum.reduceat(products, level.starts[2])
            self.log_scale += sums(position, np.log(peaks), positions)
            values = _floored(products / peaks.repeat(length))
        self.values = np.empty(self.length.sum())
        self.values[self._roots], self.values[self._kept] = values, factors.values.take(self._lone)

    def outside_weights(self, weights: Floats) -> Floats:
        """Given a weight for each coefficient of the products, that of each one of the factors."""
        outside = np.empty(len(self._leaves) + len(self._lone))
        outside[self._lone], weights = weights.take(self._kept), weights.take(self._roots)
        for level in reversed(self.levels):
            values, (in_left, in_right, in_product) = level.values, level.terms
            above = weights[in_product]
            below = sums(in_left, above * values[in_right], len(values))
            np.add.at(below, in_right, above * values[in_left])
            for left, right, product in level.long_pairs:
                for own, other in ((left, right), (right, left)):
                    full = _convolve_long(weights[product], values[other][::-1])
                    below[own] = full[other.stop - other.start - 1 : product.stop - product.start]
            weights = _floored(below[:-1])
        outside[self._leaves] = weights
        return outside


def _true_and_false(mask: Bools) -> tuple[Ints, Ints]:
    return mask.nonzero()[0], (~mask).nonzero()[0]


def _pair_up(factors: Polynomials) -> Level:
    members = np.bincount(factors.position)
    _, rank = segment_members(members)
    left = (rank & 1 == 0).nonzero()[0]
    right = np.where(rank[left] + 1 < members[factors.position[left]], left + 1, -1)
    length = np.concatenate([factors.length, [1]])
    start = segment_starts(length)
    product_length = length[left] + length[right] - 1
    starts = np.array([start[left], start[right], segment_starts(product_length)])
    lengths = np.array([length[left], length[right], product_length])

    term_counts = lengths[0] * lengths[1]
    is_long = term_counts > _MOST_LISTED_TERMS
    pair, term = segment_members(np.where(is_long, 0, term_counts))
    in_left, in_right = np.divmod(term, lengths[1][pair])
    terms = (
        starts[0][pair] + in_left,
        starts[1][pair] + in_right,
        starts[2][pair] + in_left + in_right,
    )
    long_pairs = [
        tuple(map(slice, starts[:, pair], starts[:, pair] + lengths[:, pair]))
        for pair in is_long.nonzero()[0]
    ]
    return Level(np.concatenate([factors.values, [1.0]]), left, starts, lengths, terms, long_pairs)


def _multiply(level: Level) -> Floats:
    values, (in_left, in_right, in_product) = level.values, level.terms
    products = sums(in_product, values[in_left] * values[in_right], level.lengths[2].sum())
    for left, right, product in level.long_pairs:
        products[product] = _convolve_long(values[left], values[right])
    return products


def _convolve_long(first: Floats, second: Floats) -> Floats:
    """A convolution that spends no time on the long tails which lie at the floor."""
    size = len(first) + len(second) - 1
    if first.all() and second.all():
        result = np.full(size, FLOOR)
    else:  # counts of terms are whole numbers, so the rounding of an FFT cannot mislead
        padded = 1 << size.bit_length()
        spectrum = np.fft.rfft(first > 0, padded) * np.fft.rfft(second > 0, padded)
        result = FLOOR * (np.fft.irfft(spectrum, padded)[:size] > 0.5)
    in_first, in_second = (first > 2 * FLOOR).nonzero()[0], (second > 2 * FLOOR).nonzero()[0]
    if len(in_first) and len(in_second):
        core = np.convolve(
            first[in_first[0] : in_first[-1] + 1], second[in_second[0] : in_second[-1] + 1]
        )
        result[in_first[0] + in_second[0] :][: len(core)] += core
    return result
