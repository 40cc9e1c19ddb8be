"""Summing a product of many small tables, by joining them two at a time.

A table has an axis for each of its variables. Two tables are joined by one product of matrices,
which also sums out the variables that no other table has. The cost is set by the largest table on
the way, so it is small for any web that is nearly a tree, however wide that is along a line.

The way back down the tree of joins gives the weight outside each entry, or else draws entries. The
first axis of every table holds separate sums, which are all made at once.
"""

import math
from heapq import heappop, heappush
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Ints

_GREED = 0.7  # gave the smallest tables on scattered clues
_SCALED_DEPTHS = 4  # so few levels of joins cannot take a table out of the range of a float


class Factor(NamedTuple):
    """How a table is laid out as a stack of matrices for its join."""

    table: int
    shape: list[int]
    axes: list[int]
    matrices: tuple[int, int, int, int]

    def lay_out(self, table: Array) -> Array:
        return table.reshape(self.shape).transpose(self.axes).reshape(self.matrices)

    def undo(self, matrices: Array) -> Array:
        table = np.empty((len(matrices), *self.shape[1:]), matrices.dtype)
        laid_out = table.transpose(self.axes)
        laid_out[...] = matrices.reshape(laid_out.shape)
        return table


class Tree(NamedTuple):
    """The joins of some leaves. It makes the whole sum if its roots have no variables."""

    bounds: list[int]  # of the leaves, which lie end to end
    joins: list[tuple[int, Factor, Factor, bool]]  # the result, its factors, and whether to scale
    roots: dict[int, list[int]]  # the variables of each table that is not joined
    entries: int  # in all its tables


class Ascent(NamedTuple):
    """The way up a tree."""

    roots: list[Array]  # (sums, entries)
    log_scale: Array  # of each sum: what the product of the roots was divided by
    factors: list[tuple[Array, Array, Array | None]]  # of each join, and what it was divided by


class _Planner:
    """Chooses joins greedily: the smallest result is next, with some credit for what it frees."""

    def __init__(self, leaves: list[list[int]], lengths: list[int]) -> None:
        self.lengths, self.scopes = lengths, leaves.copy()
        self.sizes = [math.prod(map(lengths.__getitem__, leaf)) for leaf in leaves]
        self.is_free = [True] * len(leaves)
        self.holders: list[list[int]] = [[] for _ in lengths]  # the free tables of each variable
        self.offers: list[tuple[float, int, int, int]] = []
        for table, leaf in enumerate(leaves):
            for variable in leaf:
                self.holders[variable].append(table)
        for table in range(len(leaves)):
            self.offer(table)

    def offer(self, table: int) -> None:
        """Note the cost of joining `table` to each earlier one that shares a variable."""
        sizes, size, saved = self.sizes, self.sizes[table], dict[int, int]()
        for variable in self.scopes[table]:
            holders, length = self.holders[variable], self.lengths[variable]
            if len(holders) == 2:
                length *= length  # it is summed out
            for other in holders:
                if other == table:
                    break
                saved[other] = saved.get(other, 1) * length
        for other, saving in saved.items():
            joined = size * sizes[other] // saving
            heappush(self.offers, (joined / (size + sizes[other]) ** _GREED, other, table, joined))

    def join(self, first: int, second: int) -> tuple[Factor, Factor]:
        """Add the table that joins two others. Its axes are the shared, then those of each."""
        left, right, table = self.scopes[first], self.scopes[second], len(self.scopes)
        kept, summed, rows, cols = [], [], [], []
        stack = inner = 1
        for variable in left:
            (holders := self.holders[variable]).remove(first)
            if variable not in right:
                rows.append(variable)
            elif len(holders) == 1:
                summed.append(variable)
                inner *= self.lengths[variable]
            else:
                kept.append(variable)
                stack *= self.lengths[variable]
        for variable in right:
            self.holders[variable].remove(second)
            if variable not in left:
                cols.append(variable)
        for variable in (scope := kept + rows + cols):
            self.holders[variable].append(table)
        height, width = self.sizes[first] // (stack * inner), self.sizes[second] // (stack * inner)
        self.scopes.append(scope)
        self.sizes.append(stack * height * width)
        self.is_free[first] = self.is_free[second] = False
        self.is_free.append(True)
        self.offer(table)
        return (
            self._factor(first, kept + rows + summed, (-1, stack, height, inner)),
            self._factor(second, kept + summed + cols, (-1, stack, inner, width)),
        )

    def _factor(self, table: int, order: list[int], matrices: tuple[int, int, int, int]) -> Factor:
        scope = self.scopes[table]
        shape = [-1, *map(self.lengths.__getitem__, scope)]
        return Factor(table, shape, [0, *map([-1, *scope].index, order)], matrices)


def plan_tree(leaves: list[list[int]], lengths: list[int], cap: int, most_entries: int) -> Tree:
    """All the joins if they take at most so many entries, or else those with no more than `cap`.

    Each of `leaves` lists its variables, and `lengths` has the count of values of each variable.
    """
    planner, pairs, largest = _Planner(leaves, lengths), [], max(cap, most_entries)
    offers, is_free, sizes = planner.offers, planner.is_free, planner.sizes
    while offers:
        _, first, second, joined = heappop(offers)
        if is_free[first] and is_free[second] and joined <= largest:
            pairs.append(planner.join(first, second))
    is_whole = sum(sizes) <= most_entries and not any(planner.holders)
    depths, joins = dict.fromkeys(range(len(leaves)), 0), []  # of the roots
    for table, (left, right) in enumerate(pairs, len(leaves)):
        if (is_whole or sizes[table] <= cap) and left.table in depths and right.table in depths:
            depths[table] = (
                max(depths.pop(left.table), depths.pop(right.table)) + 1
            ) % _SCALED_DEPTHS
            joins.append((table, left, right, not depths[table]))
    bounds = [0, *accumulate(sizes[: len(leaves)])]
    entries = bounds[-1] + sum(sizes[join[0]] for join in joins)
    return Tree(bounds, joins, {root: planner.scopes[root] for root in depths}, entries)


def sum_up(tree: Tree, leaves: Array, *, possible_only: bool = False) -> Ascent:
    """Join `leaves`, (sums, entries). With `possible_only`, an entry is 0 or else at least 1."""
    tables = dict(enumerate(leaves[:, low:high] for low, high in pairwise(tree.bounds)))
    log_scale, factors = np.zeros(len(leaves)), []
    for table, first, second, is_scaled in tree.joins:
        left = first.lay_out(tables.pop(first.table))
        right = second.lay_out(tables.pop(second.table))
        tables[table] = product = left @ right
        scale = None
        if is_scaled and possible_only:
            np.minimum(product, 1, out=product)
        elif is_scaled:
            scale = np.abs(product).max(axis=(1, 2, 3), keepdims=True, initial=1e-300)
            product *= 1 / scale
            log_scale += np.log(scale.ravel())
        factors.append((left, right, scale))
    roots = [tables[root].reshape(len(leaves), -1) for root in tree.roots]
    return Ascent(roots, log_scale, factors)


def weigh_down(tree: Tree, up: Ascent, roots: list[Array], *, possible_only: bool = False) -> Array:
    """Given the weight outside each entry of the `roots`, that outside each entry of the leaves."""
    outside, count = dict(zip(tree.roots, roots, strict=True)), len(up.log_scale)
    for table, first, second, is_scaled in reversed(tree.joins):
        left, right, scale = up.factors.pop()  # frees the memory on the way
        above = outside.pop(table).reshape((*first.matrices[:3], second.matrices[3]))
        if is_scaled:
            above = np.minimum(above, 1) if possible_only else above / scale
        outside[first.table] = first.undo(above @ right.mT)
        outside[second.table] = second.undo(left.mT @ above)
    return np.concatenate([outside[leaf].reshape(count, -1) for leaf in sorted(outside)], axis=1)


def draw_down(tree: Tree, up: Ascent, count: int, rng: np.random.Generator) -> Ints:
    """Draw an entry of each leaf, (leaves, count), in proportion to the terms of one whole sum."""
    drawn = dict.fromkeys(tree.roots, np.zeros(count, dtype=np.int64))
    for table, first, second, _ in reversed(tree.joins):
        left, right, _ = up.factors.pop()
        kept, row, col = np.unravel_index(drawn.pop(table), (*left.shape[1:3], right.shape[3]))
        weights = (left[0, kept, row] * right[0, kept, :, col]).cumsum(axis=1)
        summed = (weights <= rng.random((count, 1)) * weights[:, -1:]).sum(axis=1)
        for factor, at in ((first, (0, kept, row, summed)), (second, (0, kept, summed, col))):
            drawn[factor.table] = factor.lay_out(np.arange(math.prod(factor.shape[1:])))[at]
    return np.array([drawn[leaf] + low for leaf, low in enumerate(tree.bounds[:-1])])
