"""One position whose numbers form a web that is too wide to sweep.

Cells beside the same numbers are alike, so each such group is one variable: its count of mines. A
number is a table over its groups, with an entry for each way to share out its mines, which is
called a split. `elimination` sums the product of these tables.

Joining only up to a cap admits more layouts, so a split that is impossible even then is struck
out. That fixes many groups, which cuts the web, until the whole sum is cheap.

With a total, each mine weighs z, and the sum is a polynomial in z. The coefficient of the total is
its mean over points on a circle. The radius makes that total the likely one, and then a dozen
points are enough: at the others, the interior's factor is next to nothing.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import comb, logit

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    bands,
    fold,
    segment_members,
    segment_starts,
    sorted_distinct,
    sums,
)
from minesweeper_np.solver.counting.elimination import (
    Ascent,
    draw_down,
    plan_tree,
    sum_up,
    weigh_down,
)
from minesweeper_np.solver.counting.frontiers import Frontiers
from minesweeper_np.solver.counting.totals import FLOOR

_ENTRIES_A_STATE = 16  # of the budget
_CAPS = (2**10, 2**12, 2**14, 2**16)  # of the entries of a table, in each round
_CHEAP_ENTRIES = 500  # for each number: a sum of no more costs less than another round
_FEW_ENTRIES = 50  # for each number: a smaller sum is not worth a new plan
_ENTRIES_AT_ONCE = 1 << 23
_MOST_TILTS, _MOST_POINTS = 12, 200
_LOG_NEGLIGIBLE = -31.0  # beside all the weight on the circle
_LEAST_LIKELY_TOTAL, _LEAST_SURE_SHARE = 1e-4, 1e-9  # far enough above what is neglected
_LOG_WAYS = np.log(np.maximum(comb(*np.ogrid[:9, :9]), 1))  # by cells and mines


class Weights(NamedTuple):
    """What the layouts of a web add up to."""

    shares: Floats  # (2, cells + 1): of each cell being safe, and a mine. The last is the interior.
    log_layouts: float


def no_layouts(cells: int) -> Weights:
    return Weights(np.full((2, cells + 1), 0.5), -math.inf)


class Web:
    """The splits that are still possible, and the tree that joins their tables."""

    def __init__(self, frontiers: Frontiers) -> None:
        self.group = _groups(frontiers)  # of each cell
        self.size = np.append(np.bincount(self.group), 0)  # the last group pads the tables
        links = sorted_distinct(frontiers.link_number << 32 | self.group[frontiers.link_cell])
        number, column = segment_members(np.bincount(links >> 32))
        self.groups = np.full((len(frontiers.degree), column.max() + 1), len(self.size) - 1)
        self.groups[number, column] = links & 0xFFFF_FFFF
        self.number, self.held = _splits(frontiers.missing, self.size[self.groups])
        self.entry = self.number  # of each split, among the leaves of the tree, once there is one
        self.is_whole = False  # whether the tree makes the whole sum, so that no split is in doubt
        self.culprit: int | None = None  # a cell near which the numbers contradict each other
        self.tilt: float | None = None  # the log of the weight of a mine, once it is weighed
        # One number of each group counts its mines and its ways.
        self._owns = np.zeros(self.groups.shape, dtype=bool)
        self._owns.ravel()[np.unique(self.groups, return_index=True)[1]] = True
        self._keep(np.ones(len(self.number), dtype=bool))

    # Which splits are possible

    def _keep(self, alive: Bools) -> None:
        """Keep some splits, less those that give a group a count which another number denies."""
        while True:
            self.number, self.held = self.number[alive], self.held[alive]
            self.entry = self.entry[alive]
            splits = np.bincount(self.number, minlength=len(self.groups))
            if not splits.all():
                self.culprit = int((self.group == self.groups[splits.argmin(), 0]).argmax())
                return
            bits = np.int16(1) << self.held
            allowed = np.bitwise_or.reduceat(bits, segment_starts(splits)).ravel()
            # Of each group: a bit for each count of mines that it can hold.
            self.counts = fold(np.bitwise_and, self.groups.ravel(), allowed, len(self.size), -1)
            alive = (self.counts[self.groups].repeat(splits, axis=0) & bits).all(axis=1)
            if alive.all():
                return

    def plan(self, cap: int, most_entries: int) -> None:
        """Plan the whole sum if it takes at most so many entries, or else the joins up to `cap`."""
        self.lengths = lengths = np.bitwise_count(self.counts).astype(np.int64)
        # A group beside one number needs no axis, because the others settle its count.
        is_shared = np.bincount(self.groups.ravel(), minlength=len(lengths)) > 1
        is_axis = (is_shared & (lengths > 1))[self.groups]
        shape = np.where(is_axis, lengths[self.groups], 1)
        spans = shape[:, ::-1].cumprod(axis=1)[:, ::-1]
        below = self.counts[self.groups][self.number] & (np.int16(1) << self.held) - 1
        steps = np.bitwise_count(below) * (spans // shape * is_axis)[self.number]
        variables, bounds = self.groups[is_axis].tolist(), is_axis.sum(axis=1).cumsum().tolist()
        leaves = [variables[low:high] for low, high in pairwise([0, *bounds])]
        self.entry = segment_starts(spans[:, 0])[self.number] + steps.sum(axis=1)
        self.tree = plan_tree(leaves, lengths.tolist(), cap, most_entries)
        self.is_whole = not any(self.tree.roots.values())

    def narrow(self, max_states: int, caps: tuple[int, ...] = _CAPS) -> None:
        """Strike out splits, in rounds, until the whole sum is made or is past the budget."""
        most_entries, cheap = _ENTRIES_A_STATE * max_states, _CHEAP_ENTRIES * len(self.groups)
        for turn, cap in enumerate(caps):
            if self.culprit is not None or self.is_whole:
                return
            is_last = cap == caps[-1]
            self.plan(cap, most_entries if is_last else min(cheap << turn, most_entries))
            if turn and self.tree.entries > most_entries:
                return
            tables = np.zeros((1, self.tree.bounds[-1]))
            tables[0, self.entry] = 1
            summed = sum_up(self.tree, tables, possible_only=True)
            roots = list(map(np.ones_like, summed.roots))
            self._keep(weigh_down(self.tree, summed, roots, possible_only=True)[0, self.entry] > 0)

    def possible(self) -> Bools:
        """Whether each cell, and then one in the interior, can be safe and can be a mine."""
        each = np.array([self.counts != 1 << self.size, self.counts != 1])
        return np.append(each[:, self.group], [[True], [True]], axis=1)

    # What they weigh

    def weigh_leaves(self, tilts: Array) -> tuple[Array, Array]:
        """The leaves if a mine weighs exp(tilt), for each tilt, and the log of their divisor."""
        owned = self.held * self._owns[self.number]
        ways = _LOG_WAYS[self.size[self.groups][self.number], owned].sum(axis=1)
        logs = ways + tilts[:, None] * owned.sum(axis=1)
        peaks = np.maximum.reduceat(logs.real, segment_starts(np.bincount(self.number)), axis=1)
        leaves = np.zeros((len(tilts), self.tree.bounds[-1]), dtype=logs.dtype)
        leaves[:, self.entry] = np.exp(logs - peaks[:, self.number])
        return leaves, peaks.sum(axis=1)

    def shares(self, weights: Floats) -> Floats:
        """The weight of each cell being safe, and a mine, given that of each entry of a leaf."""
        split, column = self._owns[self.number].nonzero()
        group, held = self.groups[self.number[split], column], self.held[split, column]
        size, weights = self.size[group], weights[self.entry[split]]
        both = [sums(group, weights * cells, len(self.size)) for cells in (size - held, held)]
        shares: Floats = np.array(both)[:, self.group] / self.size[self.group]
        return shares

    def _sum(self, tilts: Array) -> tuple[Array, Ascent, Array]:
        """The leaves, the way up, and the log of the whole sum, for each of `tilts`."""
        leaves, log_peaks = self.weigh_leaves(tilts)
        summed = sum_up(self.tree, leaves)
        return leaves, summed, log_peaks + summed.log_scale + np.log(summed.roots).sum(axis=(0, 2))

    def _log_sums(self, tilts: Floats) -> Floats:
        parts = bands(len(tilts), self.tree.entries, _ENTRIES_AT_ONCE)
        return np.concatenate([self._sum(tilts[part])[2] for part in parts])

    def _entry_shares(self, tilts: Array) -> tuple[Array, Array]:
        """For each of `tilts`, each entry's share of the whole sum, and the log of that sum."""
        shares, logs = [], []
        for part in bands(len(tilts), self.tree.entries, _ENTRIES_AT_ONCE):
            leaves, summed, log_sums = self._sum(tilts[part])
            shares.append(leaves * weigh_down(self.tree, summed, [1 / r for r in summed.roots]))
            logs.append(log_sums)
        return np.concatenate(shares), np.concatenate(logs)

    def weigh(self, mines: int | None, interior: int, density: float) -> Weights | None:
        """Weigh the layouts of a whole web. None if a float cannot tell them precisely."""
        with np.errstate(all="ignore"):
            if mines is None:
                found: Weights | None = self._weigh_by_density(density, interior)
            else:
                found = self._weigh_by_total(mines, interior)
        # Shares that do not add up show a sum which left the range of a float.
        if found is None or not (np.abs(found.shares.sum(axis=0) - 1) < _LEAST_SURE_SHARE).all():
            self.tilt = None
            return None
        return found._replace(shares=np.maximum(found.shares, FLOOR) * self.possible())

    def _weigh_by_density(self, density: float, interior: int) -> Weights:
        self.tilt = tilt = float(logit(density))
        entries, logs = self._entry_shares(np.array([tilt, 0] if tilt else [0.0]))
        shares = np.append(self.shares(entries[0]), [[1 - density], [density]], axis=1)
        return Weights(shares, max(logs[-1] + interior * math.log(2), 0))

    def _weigh_by_total(self, mines: int, interior: int) -> Weights | None:
        def log_rest(tilts: Array) -> Array:
            """The log of the interior's factor, over z to the power of the total."""
            logs: Array = interior * np.log1p(np.exp(tilts)) - mines * tilts
            return logs

        def mixed(terms: Array) -> Floats:
            """The shares, if each point of the circle has the weight of its term."""
            inside = (terms / (1 + np.exp([tilts, -tilts]))).real.sum(axis=1, keepdims=True)
            shares: Floats = np.hstack(
                [self.shares(np.einsum("i,ij", terms, entries).real), inside]
            )
            return shares

        self._plan_again()
        cells = len(self.group) + interior
        tilt, step = float(logit((mines + 0.5) / (cells + 1))), min(25 / math.sqrt(cells), 1)
        for _ in range(_MOST_TILTS):  # Newton's method, toward the least of the logs
            tilts = tilt + np.array([-step, 0, step])
            below, level, above = self._log_sums(tilts) + log_rest(tilts)
            if -math.inf < min(below, level, above) < -1:  # each bounds the count of layouts
                return no_layouts(len(self.group))
            excess, variance = (above - below) / (2 * step), (above + below - 2 * level) / step**2
            if excess**2 < variance + 0.01:
                break
            tilt -= np.clip(excess / max(variance, 0.01), -2, 2)
        else:
            return None
        # Totals that differ by the number of points are confused. Chernoff's bound makes them rare.
        points = int((max(below, above) - level - _LOG_NEGLIGIBLE) / step) + 1 | 1
        tilts = tilt + 2j * np.pi * np.arange(points // 2 + 1) / points  # the others are conjugates
        tilts = tilts[log_rest(tilts).real - log_rest(tilts[0]).real > _LOG_NEGLIGIBLE]
        if len(tilts) > _MOST_POINTS:
            return None
        entries, logs = self._entry_shares(tilts)
        terms = np.exp(logs + log_rest(tilts) - level) * np.where(tilts.imag, 2, 1) / points
        likelihood, shares, self.tilt = terms.sum().real, mixed(terms), tilt
        # A share that the total all but rules out cannot be told from 0.
        is_sure = (shares > _LEAST_SURE_SHARE * mixed(tilts.imag == 0)) | ~self.possible()
        if likelihood < _LEAST_LIKELY_TOTAL or not is_sure[:, :cells].all():
            return None
        return Weights(shares / likelihood, max(level + np.log(likelihood), 0))

    def _plan_again(self) -> None:
        """Seek a smaller whole tree, without what was struck out, before many sums are made."""
        if self.tree.entries > _FEW_ENTRIES * len(self.groups):
            before = self.tree, self.entry, self.is_whole
            self.plan(0, self.tree.entries)
            if not self.is_whole:
                self.tree, self.entry, self.is_whole = before

    def draw(self, count: int, rng: np.random.Generator) -> Bools:
        """The mines on the cells, (count, cells), as they fall at the tilt with no total."""
        summed = self._sum(np.array([self.tilt]))[1]
        split_at = np.empty(self.tree.bounds[-1], dtype=np.int64)
        split_at[self.entry] = np.arange(len(self.entry))
        splits = split_at[draw_down(self.tree, summed, count, rng)]
        number, column = self._owns.nonzero()
        held = np.empty((count, len(self.size)), dtype=np.int16)
        held[:, self.groups[number, column]] = self.held[splits[number], column[:, None]].T
        shuffled = (self.group + rng.random((count, len(self.group))) / 2).argsort(axis=1)
        ranks = shuffled.argsort(axis=1) - segment_starts(self.size)[self.group]
        mined: Bools = ranks < held[:, self.group]
        return mined


def _groups(frontiers: Frontiers) -> Ints:
    """A label for each cell, which the cells beside the same numbers share."""
    cell, column = segment_members(np.bincount(frontiers.link_cell))
    beside = np.full((column.max() + 1, len(frontiers.place)), -1)
    beside[column, cell] = frontiers.link_number[frontiers.link_cell.argsort(kind="stable")]
    order = np.lexsort(beside[::-1])
    group = np.zeros_like(order)
    group[order[1:]] = np.diff(beside[:, order]).any(axis=0).cumsum()
    return group


def _splits(missing: Ints, sizes: Ints) -> tuple[Ints, Array]:
    """Each way to share a number's mines among groups of `sizes`: the number, and their counts."""
    number, held = np.arange(len(missing)), np.zeros(sizes.shape, dtype=np.int16)
    room_after = sizes.sum(axis=1, keepdims=True) - sizes.cumsum(axis=1)
    for column in range(sizes.shape[1]):
        fewest = np.maximum(missing - room_after[number, column], 0)
        split, extra = segment_members(np.minimum(missing, sizes[number, column]) - fewest + 1)
        number, held, here = number[split], held[split], fewest[split] + extra
        held[:, column], missing = here, missing[split] - here
    return number, held
