"""Groups of a position's clusters: their joint solutions, and the weight of all the rest.

A group is a row of `Clusters.slots` with blanks in place of the clusters that it leaves out. Its
cells lie end to end in one word. A joint solution's weight is the number of ways to put the other
mines on the other clusters and the interior. Frontiers that are not listed hold their mean mines.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Floats, Ints, Words, segment_members, sums
from minesweeper_np.solver.guesses.clusters import Clusters, count_bits
from minesweeper_np.solver.guesses.stack import Stack

_MOST_TAKEN = 9  # a guess and its neighbours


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
                parent, solution = clusters.solutions_of(member[group])
                group = group[parent]
                bits = bits[parent] | clusters.bits[solution] << shift[group]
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
        from scipy.special import gammaln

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
