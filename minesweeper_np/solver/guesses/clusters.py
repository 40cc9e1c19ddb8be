"""Clusters: the frontiers of positions that need a guess, with all their solutions listed.

Such a position has few frontiers, and most have a few dozen solutions. Once they are listed, a
`uint64` of mines each, any question about the position after a click is a weighted sum over a list.
The lists of a whole stack grow together, by one number of each cluster a step.

A group of clusters is a row of `Clusters.slots` with blanks in place of the clusters that it leaves
out. Its cells lie end to end in one word. A joint solution's weight is the number of ways to put
the other mines on the other clusters and the interior. Frontiers that are not listed hold their
mean mines.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Bytes,
    Floats,
    Ints,
    Words,
    fold,
    segment_members,
    segment_starts,
    sums,
)
from minesweeper_np.core.spans import ranges
from minesweeper_np.solver.counting.frontiers import Frontiers
from minesweeper_np.solver.guesses.stack import Stack

MAX_CLUSTERS = 12  # listed in one position: those with the safest cells
WORD = 64  # the most cells of a listed cluster
ONE = np.uint64(1)

# CHOICES[n, k] is n choose k. A negative k, down to -8, wraps round to a 0.
CHOICES = np.array([[math.comb(n, k) for k in range(17)] for n in range(9)])
# _SUBSETS[k] holds the bytes with k bits set, in order, so those that fit in n bits come first.
_SUBSETS = np.array(
    [np.resize([byte for byte in range(256) if byte.bit_count() == k], 70) for k in range(9)],
    dtype=np.uint64,
)
_MOST_TAKEN = 9  # a guess and its neighbours


class Clusters(NamedTuple):
    """The listed clusters. The last is a blank, with no cell and one solution, that fills gaps."""

    slots: Ints  # (positions, most clusters): the clusters of each position
    position: Ints  # of each cluster but the blank
    size: Ints  # of each cluster, in cells
    first_cell: Ints
    solutions: Ints  # of each cluster: how many it has
    first_solution: Ints
    fewest: Ints  # of each cluster: the mines of its sparest solution
    spread: Ints  # of each cluster: how many more its fullest has
    place: Ints  # of each cell
    bits: Words  # of each solution: its mines
    cluster_at: Array  # by place; the blank where no listed cell is
    slot_at: Bytes  # by place: the slot of its cluster, or 0
    bit_at: Words  # by place: its bit in its cluster's solutions, or 0

    @property
    def blank(self) -> int:
        """The index of the blank cluster."""
        return len(self.position)

    def solutions_of(self, clusters: Ints) -> tuple[Ints, Ints]:
        """Each pair of an index into `clusters` and a solution of that cluster."""
        firsts, counts = self.first_solution[clusters], self.solutions[clusters]
        return np.arange(len(counts)).repeat(counts), ranges(firsts, firsts + counts)

    def listing(self, cluster: int) -> tuple[Ints, Bools]:
        """The places of one cluster, and its solutions as (solutions, places)."""
        size, bits = self.size[cluster], self.bits[self.first_solution[cluster] :]
        places = self.place[self.first_cell[cluster] :][:size]
        return places, unpack(bits[: self.solutions[cluster]], size).view(np.bool_)


def unpack(bits: Words, width: int) -> Bytes:
    """The lowest `width` bits of each word, as (words, width)."""
    as_bytes = bits.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8)
    return np.unpackbits(as_bytes, axis=1, count=width, bitorder="little")


def count_bits(bits: Words) -> Ints:
    """How many bits of each word are set."""
    return np.bitwise_count(bits).astype(np.int64)


def _ranks(owners: Ints) -> Ints:
    """The rank of each of the sorted `owners` among its equals."""
    return np.arange(len(owners)) - owners.searchsorted(owners)


def _safest_frontiers(frontiers: Frontiers, risks: Floats) -> Bools:
    least = fold(np.minimum, frontiers.frontier, risks[frontiers.place], len(frontiers.size), 1)
    order = np.lexsort((least, frontiers.position))
    chosen = frontiers.size <= WORD
    chosen[order] &= _ranks(frontiers.position[order]) < MAX_CLUSTERS
    return chosen


class _Numbers(NamedTuple):
    """The numbers by frontier, in the order of listing. Each brings in the next few bits."""

    per_frontier: Ints
    cells: Words  # of each number
    missing: Ints
    fresh: Ints  # how many of its cells no earlier number has
    first_fresh: Words  # the bit of the first of those


def _order_numbers(frontiers: Frontiers) -> tuple[_Numbers, Ints]:
    """The numbers in the order of their last cells, and the cells' places in that of their bits."""
    cells, numbers = len(frontiers.place), len(frontiers.missing)
    last_cell = fold(np.maximum, frontiers.link_number, frontiers.link_cell, numbers, 0)
    order = last_cell.argsort(kind="stable")
    link_rank, owner = order.argsort()[frontiers.link_number], frontiers.frontier[last_cell[order]]
    introducer = fold(np.minimum, frontiers.link_cell, link_rank, cells, numbers)
    by_bit, first_cell = introducer.argsort(kind="stable"), segment_starts(frontiers.size)
    bit = (by_bit.argsort() - first_cell[frontiers.frontier]).astype(np.uint64)
    fresh = np.bincount(introducer, minlength=numbers)
    return _Numbers(
        np.bincount(owner, minlength=len(first_cell)),
        sums(link_rank, ONE << bit[frontiers.link_cell], numbers),
        frontiers.missing[order],
        fresh,
        (segment_starts(fresh) - first_cell[owner]).astype(np.uint64),
    ), frontiers.place[by_bit]


def _list_solutions(numbers: _Numbers, limit: int) -> tuple[Ints, Words]:
    """How many solutions each frontier has, and them all. A list past `limit` is dropped."""
    frontiers = len(numbers.per_frontier)
    owner_of = np.arange(frontiers).repeat(numbers.per_frontier)
    is_last = np.diff(owner_of, append=frontiers) > 0
    number, bits = segment_starts(numbers.per_frontier), np.zeros(frontiers, dtype=np.uint64)
    owners, solutions = [number[:0]], [bits[:0]]
    while len(number):
        wanted = numbers.missing.take(number) - np.bitwise_count(bits & numbers.cells.take(number))
        branches = CHOICES.take((numbers.fresh * CHOICES.shape[1]).take(number) + wanted)
        if (is_long := sums(number, branches, len(is_last)) > limit).any():
            branches *= ~is_long.take(number)
        parent, branch = segment_members(branches)
        number = number.take(parent)
        subsets = _SUBSETS.take((wanted * _SUBSETS.shape[1]).take(parent) + branch)
        bits = bits.take(parent) | subsets << numbers.first_fresh.take(number)
        if (done := is_last.take(number)).any():
            owners.append(owner_of[number[done]])
            solutions.append(bits[done])
            number, bits = number[~done], bits[~done]
        number += 1
    owner = np.concatenate(owners)
    by_owner = owner.argsort(kind="stable")
    return np.bincount(owner, minlength=frontiers), np.concatenate(solutions)[by_owner]


def list_clusters(stack: Stack, limit: int) -> Clusters:
    """The safest clusters of each position, less those with more than `limit` solutions."""
    frontiers = stack.frontiers.select(_safest_frontiers(stack.frontiers, stack.risks))
    numbers, place = _order_numbers(frontiers)
    count, bits = _list_solutions(numbers, limit)
    listed = count > 0
    position, place = frontiers.position[listed], place[listed[frontiers.frontier]]
    size, count = np.append(frontiers.size[listed], 0), np.append(count[listed], 1)
    bits = np.append(bits, np.uint64(0))
    ranks = _ranks(position)
    slots = np.full((len(stack.mines), ranks.max(initial=0) + 1), len(position))
    slots[position, ranks] = np.arange(len(position))
    mines, first_solution = count_bits(bits), segment_starts(count)
    fewest = np.minimum.reduceat(mines, first_solution)
    spread = np.maximum.reduceat(mines, first_solution) - fewest
    cluster_at = np.full(len(stack.risks), len(position), dtype=np.int32)
    bit_at = np.zeros(len(cluster_at), dtype=np.uint64)
    cluster_at[place], bit = segment_members(size)
    bit_at[place] = ONE << bit.astype(np.uint64)
    slot_at = np.zeros(len(cluster_at), dtype=np.uint8)
    slot_at[place] = ranks.repeat(size[:-1])
    extents = size, segment_starts(size), count, first_solution, fewest, spread
    return Clusters(slots, position, *extents, place, bits, cluster_at, slot_at, bit_at)


def dead_and_sealed(stack: Stack, clusters: Clusters) -> tuple[Bools, Bools]:
    """Which places can show only one number, and which clusters are games of their own.

    A cluster is sealed if it holds a fixed number of mines and touches no other undecided cell.
    """
    place, owner = clusters.place, clusters.cluster_at[clusters.place]
    around = stack.places.around(place)
    beside = (clusters.bit_at[around] * (clusters.cluster_at[around] == owner)).sum(axis=0)
    enclosed = np.bitwise_count(beside) == stack.undecided_beside[place]
    sealed = clusters.spread == 0
    sealed[owner[~enclosed]] = sealed[clusters.blank] = False
    place, owner, beside = place[enclosed], owner[enclosed], beside[enclosed]
    cell, solution = clusters.solutions_of(owner)
    bits = clusters.bits[solution]
    is_safe = bits & clusters.bit_at[place][cell] == 0
    shown = is_safe.astype(np.uint16) << np.bitwise_count(bits & beside[cell])
    all_shown = np.bitwise_or.reduceat(shown, segment_starts(clusters.solutions[owner]))
    dead = np.zeros(len(stack.risks), dtype=bool)
    dead[place] = np.bitwise_count(all_shown) == 1
    return dead, sealed


class Groups(NamedTuple):
    """Groups of clusters, each from one position."""

    position: Ints
    members: Ints  # (groups, slots)

    def others(self, clusters: Clusters) -> Ints:
        """The clusters that each group leaves out, in the form of `members`."""
        return np.where(
            self.members == clusters.blank, clusters.slots[self.position], clusters.blank
        )

    def shifts(self, clusters: Clusters) -> Words:
        """The first bit of each member."""
        sizes = clusters.size[self.members]
        shifts: Words = (sizes.cumsum(axis=1) - sizes).astype(np.uint64)
        return shifts

    def solutions(self, clusters: Clusters) -> tuple[Ints, Words]:
        """The group and the mines of each joint solution, sorted by group."""
        # The longest lists come last, so that the steps before them stay short.
        order = clusters.solutions[self.members].argsort(axis=1, kind="stable")
        members = np.take_along_axis(self.members, order, axis=1).T
        shifts = np.take_along_axis(self.shifts(clusters), order, axis=1).T
        group, bits = np.arange(len(order)), np.zeros(len(order), dtype=np.uint64)
        for member, shift in zip(members, shifts, strict=True):
            if (member != clusters.blank).any():
                parent, solution = clusters.solutions_of(member.take(group))
                group = group.take(parent)
                bits = bits.take(parent) | clusters.bits.take(solution) << shift.take(group)
        return group, bits


class Ways:
    """Counts of the ways to place mines outside groups, in proportion within each position."""

    def __init__(self, stack: Stack, clusters: Clusters) -> None:
        self.stack, self.clusters = stack, clusters
        # Of each solution: its cluster, and its mines beyond that cluster's fewest.
        self._owner = owner = segment_members(clusters.solutions)[0]
        self._extra = extra = count_bits(clusters.bits) - clusters.fewest[owner]
        width = int(clusters.spread.max()) + 1
        counts = np.bincount(owner * width + extra, minlength=len(clusters.solutions) * width)
        self._by_extra = counts.reshape(-1, width).astype(np.float64)
        unlisted = stack.undecided & ~stack.interior & (clusters.bit_at == 0)
        held = stack.rows(stack.risks * unlisted).sum(axis=1).round().astype(np.int64)
        # Of each position: the mines left for its interior when every cluster is at its sparest.
        self.spare = stack.mines - held - clusters.fewest[clusters.slots].sum(axis=1)
        mines = sums(
            segment_members(clusters.size)[0], stack.risks[clusters.place], len(clusters.size)
        )
        self.mean_extra = mines - clusters.fewest  # of each cluster
        self._interior = self._interior_ways(stack.interior_cells)

    def _interior_ways(self, cells: Ints) -> Floats:
        """[position, taken, spent]: the ways to put `spare - spent` mines on `cells - taken`."""
        most = self.clusters.spread[self.clusters.slots].sum(axis=1)[:, None] + _MOST_TAKEN
        spent = np.arange(most.max())
        rest = self.spare[:, None] - spent
        logs = -gammaln(rest + 1) - gammaln(cells[:, None] - rest + 1)
        logs[spent >= most] = -np.inf
        ways = np.empty((len(cells), _MOST_TAKEN + 1, len(spent)))
        ways[:, 0] = np.exp(logs - logs.max(axis=1, keepdims=True, initial=-1e300))
        for taken in range(_MOST_TAKEN):
            room = cells[:, None] - taken
            ways[:, taken + 1] = ways[:, taken] * np.maximum(room - rest, 0) / np.maximum(room, 1)
        return ways

    def outside(self, groups: Groups, group: Ints, taken: Ints) -> Floats:
        """A row for each `group` with `taken` cells out of the interior.

        Its columns count the mines on those cells and in the group, beyond the group's fewest.
        """
        clusters = self.clusters
        ways = self._interior[groups.position[group], taken]
        for others in groups.others(clusters)[group].T:
            rows = clusters.spread[others].nonzero()[0]
            if len(rows):
                counts, before = self._by_extra[others[rows]], ways[rows]
                after = before * counts[:, :1]
                for extra in range(1, clusters.spread[others].max() + 1):
                    after[:, :-extra] += before[:, extra:] * counts[:, extra, None]
                ways[rows] = after
        return ways

    def solution_chances(self) -> Floats:
        """The chance of each solution of each cluster."""
        clusters = self.clusters
        slots, each = clusters.slots[clusters.position], np.arange(clusters.blank)
        alone = Groups(clusters.position, np.where(slots == each[:, None], slots, clusters.blank))
        ways = self.outside(alone, each, np.zeros_like(each))
        owner = self._owner[:-1]
        weights = ways[owner, self._extra[:-1]]
        totals = np.maximum(np.bincount(owner, weights), np.finfo(float).tiny)
        return np.append(weights / totals[owner], 1.0)
