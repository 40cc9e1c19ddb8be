"""Products of many polynomials, for many positions at once, by a tree of pairs.

Coefficient k of a polynomial weighs the ways to hold k mines. Each is scaled to a peak of 1, and
a coefficient that is not 0 is never let below `FLOOR`. No product of two can then underflow, so
0 always means impossible, at the price of an error near `FLOOR`.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Floats, Ints, segment_members, segment_starts, sums

FLOOR = 1e-150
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


def floored(values: Floats) -> Floats:
    """`values`, with those between 0 and `FLOOR` raised to it."""
    raised: Floats = np.maximum(values, FLOOR * (values > 0))
    return raised


def floored_exp(logs: Floats) -> Floats:
    """`exp(logs)`, which is 0 only at minus infinity."""
    values: Floats = np.exp(np.maximum(logs, np.log(FLOOR))) * (logs > -np.inf)
    return values


def multiply_all(factors: Polynomials, positions: int) -> tuple[Polynomials, Floats, list[Level]]:
    """Each position's product, the log of what it was divided by, and the tree from the leaves.

    Every position must have a factor.
    """
    log_scale, levels = np.zeros(positions), []
    while len(factors.position) > positions:
        level = _pair_up(factors)
        levels.append(level)
        products = _multiply(level)
        position, length = factors.position[level.left], level.lengths[2]
        peaks = np.maximum.reduceat(products, level.starts[2])
        log_scale += sums(position, np.log(peaks), positions)
        factors = Polynomials(position, length, floored(products / peaks.repeat(length)))
    return factors, log_scale, levels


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


def outside_weights(levels: list[Level], weights: Floats) -> Floats:
    """Given a weight for each coefficient of the products, that of each one of the factors."""
    for level in reversed(levels):
        values, (in_left, in_right, in_product) = level.values, level.terms
        above = weights[in_product]
        below = sums(in_left, above * values[in_right], len(values))
        np.add.at(below, in_right, above * values[in_left])
        for left, right, product in level.long_pairs:
            for own, other in ((left, right), (right, left)):
                full = _convolve_long(weights[product], values[other][::-1])
                below[own] = full[other.stop - other.start - 1 : product.stop - product.start]
        weights = floored(below[:-1])
    return weights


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
