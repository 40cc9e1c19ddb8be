"""Summing a product of many small tables, by joining them two at a time.

A table has an axis for each of its variables. Two tables are joined by one product of matrices,
which also sums out the variables that no other table has. The cost is set by the largest table on
the way, so it is small for any web that is nearly a tree, however wide that is along a line.

The way back down the tree of joins gives the weight outside each entry, or else draws entries. The
first axis of every table holds separate sums, which are all made at once.
"""

import math
from collections import Counter
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Ints

_HOPELESS_BITS = 32  # the logarithm of a table that no memory holds
_GREED = 0.7  # gave the smallest tables on scattered clues
_JOINS_UNSCALED = 16  # so few cannot take a table out of the range of a float

Pair = tuple[int, int, float]  # two tables, and the entries of their join, which is the next table


class Factor(NamedTuple):
    """How a table is laid out as matrices for its join."""

    table: int
    shape: list[int]
    axes: list[int]
    matrices: tuple[int, int, int, int]

    def of(self, table: Array) -> Array:
        return table.reshape(self.shape).transpose(self.axes).reshape(self.matrices)

    def undo(self, matrices: Array) -> Array:
        shape, axes = self.shape, self.axes
        back = sorted(range(len(axes)), key=axes.__getitem__)
        return matrices.reshape([shape[axis] for axis in axes]).transpose(back)


class Tree(NamedTuple):
    """The joins of some leaves. It is the whole sum if its roots have no variables."""

    bounds: list[int]  # of the leaves, which lie end to end
    joins: list[tuple[int, Factor, Factor, bool]]  # the result, its factors, and whether to scale
    roots: dict[int, list[int]]  # the variables of each table that is not joined
    entries: int  # in all its tables


class Sums(NamedTuple):
    """The way up a tree."""

    roots: list[Array]  # (sums, entries)
    log_scale: Array  # of each sum: what the product of the roots was divided by
    factors: list[tuple[Array, Array, Array | None]]  # of each join, and what it was divided by


def choose_pairs(leaves: list[list[int]], lengths: list[int]) -> list[Pair]:
    """An order of joins. Next is always the smallest, less a part of what its factors free."""
    bits = [math.log2(length) for length in lengths]
    sharers = Counter(variable for leaf in leaves for variable in leaf)
    holders: list[set[int]] = [set() for _ in lengths]
    scopes: dict[int, set[int]] = {}
    widths: list[float] = []
    offers: list[tuple[float, int, int, float]] = []

    def enter(scope: set[int], width: float) -> None:
        table, saved = len(widths), dict[int, float]()
        scopes[table] = scope
        widths.append(width)
        for variable in scope:
            saving = bits[variable] * (2 if sharers[variable] == 2 else 1)
            for other in holders[variable]:
                saved[other] = saved.get(other, 0) + saving
            holders[variable].add(table)
        for other, saving in saved.items():
            if (joined := width + widths[other] - saving) < _HOPELESS_BITS:
                freed = math.log2(2**width + 2 ** widths[other])
                heappush(offers, (joined - _GREED * freed, other, table, joined))

    for leaf in leaves:
        enter(set(leaf), sum(map(bits.__getitem__, leaf)))
    pairs = []
    while offers:
        _, first, second, width = heappop(offers)
        if first in scopes and second in scopes:
            left, right = scopes.pop(first), scopes.pop(second)
            scope = left | right
            for variable in scope:
                holders[variable].discard(first)
                holders[variable].discard(second)
            for variable in left & right:
                sharers[variable] -= 1
                if sharers[variable] == 1:
                    scope.remove(variable)
            pairs.append((first, second, 2**width))
            enter(scope, width)
    return pairs if not any(scopes.values()) else [*pairs, (-1, -1, math.inf)]


def plan_tree(leaves: list[list[int]], lengths: list[int], pairs: list[Pair], cap: float) -> Tree:
    """The joins of those `pairs` that need no table of more than `cap` entries."""
    sharers = Counter(variable for leaf in leaves for variable in leaf)
    roots, joins, unscaled, length = dict(enumerate(leaves)), [], {}, lengths.__getitem__

    def factor(table: int, kept: list[int], rows: list[int], cols: list[int]) -> Factor:
        scope = roots.pop(table)
        axes = [0] + [scope.index(variable) + 1 for variable in kept + rows + cols]
        matrices = -1, size(kept), size(rows), size(cols)
        return Factor(table, [-1, *map(length, scope)], axes, matrices)

    def size(scope: list[int]) -> int:
        return math.prod(map(length, scope))

    bounds = np.cumsum([0, *map(size, leaves)]).tolist()
    entries = bounds[-1]
    for table, (first, second, joined) in enumerate(pairs, len(leaves)):
        if joined > cap or first not in roots or second not in roots:
            continue
        rows, kept, summed = [], list[int](), list[int]()
        for variable in roots[first]:
            if variable in roots[second]:
                sharers[variable] -= 1
                (summed if sharers[variable] == 1 else kept).append(variable)
            else:
                rows.append(variable)
        cols = [variable for variable in roots[second] if variable not in roots[first]]
        since = unscaled.get(first, 0) + unscaled.get(second, 0) + 1
        unscaled[table] = since = since * (since < _JOINS_UNSCALED)
        factors = factor(first, kept, rows, summed), factor(second, kept, summed, cols)
        joins.append((table, *factors, not since))
        roots[table] = kept + rows + cols
        entries += round(joined)
    return Tree(bounds, joins, roots, entries)


def sum_up(tree: Tree, leaves: Array, *, possible_only: bool = False) -> Sums:
    """Join `leaves`, (sums, entries). With `possible_only`, an entry is 1 unless it is 0."""
    tables = dict(enumerate(leaves[:, low:high] for low, high in pairwise(tree.bounds)))
    log_scale, factors = np.zeros(len(leaves)), []
    for table, first, second, is_scaled in tree.joins:
        left, right = first.of(tables.pop(first.table)), second.of(tables.pop(second.table))
        tables[table] = product = left @ right
        scale = None
        if possible_only:
            np.minimum(product, 1, out=product)
        elif is_scaled:
            scale = np.abs(product).max(axis=(1, 2, 3), keepdims=True, initial=1e-300)
            product *= 1 / scale
            log_scale += np.log(scale.ravel())
        factors.append((left, right, scale))
    return Sums([tables[root].reshape(len(leaves), -1) for root in tree.roots], log_scale, factors)


def weigh_down(tree: Tree, sums: Sums, roots: list[Array], *, possible_only: bool = False) -> Array:
    """Given the weight outside each entry of the `roots`, that outside each entry of the leaves."""
    outside, count = dict(zip(tree.roots, roots, strict=True)), len(sums.log_scale)
    for table, first, second, _ in reversed(tree.joins):
        left, right, scale = sums.factors.pop()
        above = outside.pop(table).reshape(*left.shape[:3], -1)
        if possible_only:
            above = np.minimum(above, 1)
        elif scale is not None:
            above = above / scale
        outside[first.table] = first.undo(above @ right.mT)
        outside[second.table] = second.undo(left.mT @ above)
    return np.concatenate([outside[leaf].reshape(count, -1) for leaf in sorted(outside)], axis=1)


def draw_down(tree: Tree, sums: Sums, count: int, rng: np.random.Generator) -> Ints:
    """Draw an entry of each leaf, (leaves, count), in proportion to the terms of one whole sum."""
    drawn = dict.fromkeys(tree.roots, np.zeros(count, dtype=np.int64))
    for (table, *factors, _), (left, right, _) in zip(
        tree.joins[::-1], sums.factors[::-1], strict=True
    ):
        kept, row, col = np.unravel_index(drawn.pop(table), (*left.shape[1:3], right.shape[3]))
        weights = (left[0, kept, row] * right[0, kept, :, col]).cumsum(axis=1)
        summed = (weights <= rng.random((count, 1)) * weights[:, -1:]).sum(axis=1)
        for factor, at in zip(factors, [(kept, row, summed), (kept, summed, col)], strict=True):
            drawn[factor.table] = factor.of(np.arange(math.prod(factor.shape[1:])))[0][at]
    return np.array([drawn[leaf] + low for leaf, low in enumerate(tree.bounds[:-1])])
