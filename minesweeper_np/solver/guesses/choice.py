"""The choice of a guess, for a stack of positions. The first rule that applies decides:

1. A sealed-off cluster is searched exactly, as a game of its own.
2. A 50/50 that no number can settle is taken now, while what it shows can still be of use.
3. A position with few layouts is searched exactly.
4. A cell that is a mine only as part of a 50/50 is taken.
5. The look-ahead scores the plausible guesses.
6. Where the safest cell is in a frontier too tangled to list, that cell is taken.

The first three never cost a win. No rule looks beyond its own position. Any board but
the square has only the third, and otherwise takes the safest cell.

Revision 2 has the rules of revision 1. Its look-ahead adds a network and chains of 50/50s, and its
exact search gives up sooner. Effort 0 does without the network and the chains in any revision.
"""

from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, bands
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.solver.analysis import Analysis
from minesweeper_np.solver.counting.single_numbers import Bordered
from minesweeper_np.solver.guesses import endgame
from minesweeper_np.solver.guesses.best_play import BestPlay
from minesweeper_np.solver.guesses.clusters import Ways, dead_and_sealed, list_clusters
from minesweeper_np.solver.guesses.features import Features, describe_guesses
from minesweeper_np.solver.guesses.fifty_fifties import (
    Allowance,
    allow_for_fifty_fifties,
    chain_boosts,
)
from minesweeper_np.solver.guesses.lookahead import mean_values, plausible_guesses
from minesweeper_np.solver.guesses.network import learned_values, trained_network
from minesweeper_np.solver.guesses.safest import safest_cells
from minesweeper_np.solver.guesses.stack import Stack, stack_of_views
from minesweeper_np.solver.layouts import join_solutions

# A revision never changes a move, so that its results repeat and its checkpoints resume. Stronger
# play is a new revision. tests/play/test_revisions.py pins each.
LATEST_REVISION = 2
_FIFTY_FIFTY_SHARE = 0.77  # of the allowance for 50/50s; fitted with the look-ahead's weights
_CELLS_AT_ONCE = 1 << 18
_LEAST_CELLS = 512  # a smaller position takes as much memory as one of so many


class GuessRule(IntEnum):
    """Which rule chose a guess."""

    SAFEST = 0
    SEALED = 1
    FIFTY_FIFTY = 2
    ENDGAME = 3
    LOOKAHEAD = 4


class _Effort(NamedTuple):
    """The limits of one level of effort."""

    layouts: int  # of a position that is searched exactly
    steps: int  # of one exact search, since revision 2
    solutions: int  # that are listed for one cluster or group
    margin: float  # these two are those of `plausible_guesses`
    guesses: tuple[int, int]


_EFFORTS = (
    _Effort(64, 2_000_000, 500, 0.92, (5, 3)),
    _Effort(1_500, 2_000_000, 6_000, 0.88, (10, 6)),
    _Effort(3_000, 8_000_000, 12_000, 0.88, (20, 12)),
    _Effort(6_000, 18_000_000, 18_000, 0.88, (30, 18)),
)
MAX_EFFORT = len(_EFFORTS) - 1


class Plan(NamedTuple):
    """How hard to think, and which parts to use."""

    effort: int = 1
    lookahead: bool = True
    fifty_fifties: bool = True
    endgame: bool = True
    revision: int = LATEST_REVISION


class Leaders(NamedTuple):
    """The leading guesses of each position, the best first."""

    rules: Ints  # (positions,)
    cells: Ints  # (positions, leaders): flat, or -1 past the last
    scores: Floats


class Chooser:
    """The rules, on exactly solved positions. Each fills in `found` where none has before it."""

    def __init__(self, stack: Stack, plan: Plan, leaders: int = 1) -> None:
        self.stack, self.plan, self.found = stack, plan, _no_guesses(len(stack.mines), leaders)
        self.limits, self.is_learned = _EFFORTS[plan.effort], plan.revision > 1 and plan.effort > 0
        self.clusters = list_clusters(stack, self.limits.solutions)
        dead, self.sealed = dead_and_sealed(stack, self.clusters)
        self.live = stack.eligible & ~dead
        self.ways = Ways(self.stack, self.clusters)
        self.allowance = _allowance(self.ways, plan)

    def choose(self, log_layouts: Floats) -> Leaders:
        """Apply the rules in their order."""
        if self.plan.endgame:
            self._search_sealed()
        self._take_fifty_fifties(self.allowance.forced)
        if self.plan.endgame:
            self._search_endgames(log_layouts)
        plain = (1 - self.stack.risks) * self.stack.undecided
        # These are the cells whose whole risk is a 50/50, and not merely tiny.
        is_tossed = (plain + self.allowance.own > 1 - 1e-6) & (plain < 0.999)
        self._take_fifty_fifties(is_tossed.nonzero()[0])
        self._look_ahead()
        return self.found

    def safeties(self) -> Floats:
        """By place: the chance of surviving a guess, with allowance for 50/50s."""
        plain = (1 - self.stack.risks) * self.stack.undecided
        allowed = (plain + self.allowance.own) * self.allowance.boost
        safety = plain + _FIFTY_FIFTY_SHARE * (allowed - plain)
        if self.is_learned and self.plan.fifty_fifties:
            safety *= chain_boosts(self.stack, self.clusters)
        return safety

    def plausible(self, safety: Floats) -> Ints:
        """The places that the look-ahead weighs, a row for each position, with -1 in the gaps."""
        stack = self.stack
        is_listed = stack.interior | (self.clusters.bit_at > 0)
        safest = stack.rows(safety * self.live).argmax(axis=1)
        pending = self._pending() & stack.rows(is_listed)[np.arange(len(safest)), safest]
        is_wanted = self.live & is_listed & pending.repeat(stack.places.stride)
        return plausible_guesses(stack, safety * is_wanted, self.limits.margin, self.limits.guesses)

    def describe(self, places: Ints) -> Features | None:
        """What the network is told of the `plausible` places."""
        return describe_guesses(self.ways, places, self.live, self.allowance, self.limits.solutions)

    def _pending(self) -> Bools:
        pending: Bools = self.found.rules == GuessRule.SAFEST
        return pending

    def _search(self, rule: GuessRule, position: int, cells: Ints, mined: Bools) -> None:
        _search(self.found, self.plan, self.stack.places.grid, rule, position, cells, mined)

    def _search_sealed(self) -> None:
        clusters, limit = self.clusters, min(self.limits.layouts, endgame.MAX_LAYOUTS)
        for cluster in (self.sealed & (clusters.solutions <= limit)).nonzero()[0].tolist():
            if self.found.rules[position := clusters.position[cluster]] == GuessRule.SAFEST:
                places, mined = clusters.listing(cluster)
                self._search(GuessRule.SEALED, position, self.stack.places.cells(places), mined)

    def _take_fifty_fifties(self, places: Ints) -> None:
        places = np.sort(places[self._pending()[places // self.stack.places.stride]])
        positions, first = np.unique(places // self.stack.places.stride, return_index=True)
        self.found.rules[positions] = GuessRule.FIFTY_FIFTY
        self.found.cells[positions, 0] = self.stack.places.cells(places[first])
        self.found.scores[positions, 0] = 1 - self.stack.risks[places[first]]

    def _search_endgames(self, log_layouts: Floats) -> None:
        stack, clusters = self.stack, self.clusters
        undecided, limit = stack.undecided_cells, self.limits.layouts
        is_few = endgame.has_few_layouts(log_layouts, limit) & (undecided <= endgame.MAX_CELLS)
        is_listed = clusters.size[clusters.slots].sum(axis=1) + stack.interior_cells == undecided
        for position in (is_few & self._pending()).nonzero()[0].tolist():
            if is_listed[position]:
                self._search(GuessRule.ENDGAME, position, *self._layouts(position))
                continue
            with suppress(TooComplex):
                listed = endgame.list_endgame(stack.view(position), stack.total, limit)
                self._search(GuessRule.ENDGAME, position, *listed[:2])

    def _layouts(self, position: int) -> tuple[Ints, Bools]:
        """The undecided cells of a position whose clusters are all listed, and its layouts."""
        stack, clusters = self.stack, self.clusters
        parts = [clusters.listing(c) for c in clusters.slots[position] if c != clusters.blank]
        interior = stack.rows(stack.interior)[position].nonzero()[0]
        cells = stack.places.cells(np.concatenate([*(places for places, _ in parts), interior]))
        solutions = [mined for _, mined in parts]
        return cells, join_solutions(solutions, len(interior), int(stack.mines[position]))

    def _mean_values(self, places: Ints) -> Floats | float:
        if not self.is_learned:
            return mean_values(self.ways, places[places >= 0], self.live, self.limits.solutions)
        features = self.describe(places)
        return 0.0 if features is None else learned_values(trained_network(), features)

    def _look_ahead(self) -> None:
        places = self.plausible(safety := self.safeties())
        is_guess, values = places >= 0, np.ones(places.shape)
        if self.plan.lookahead and is_guess.any():
            values[is_guess] = self._mean_values(places)
            # A guess that was too costly to weigh gets the least value of its rivals.
            least = values.min(axis=1, keepdims=True, where=values > 0, initial=1)
            values = np.where(values > 0, values, least)
        scores = np.where(is_guess, values * safety[places], -1).astype(np.float32)
        self._keep_leaders(places, scores)

    def _keep_leaders(self, places: Ints, scores: Array) -> None:
        is_guess = places >= 0
        rows = np.flatnonzero(is_guess.any(axis=1))[:, None]
        order = (-scores).argsort(axis=1, kind="stable")[rows[:, 0], : self.found.cells.shape[1]]
        self.found.rules[rows] = GuessRule.LOOKAHEAD
        cells = np.where(is_guess[rows, order], self.stack.places.cells(places[rows, order]), -1)
        self.found.cells[rows[:, 0]], self.found.scores[rows[:, 0]] = cells, scores[rows, order]


def _search(
    found: Leaders,
    plan: Plan,
    grid: Bordered,
    rule: GuessRule,
    position: int,
    cells: Ints,
    mined: Bools,
) -> None:
    """Fill in one position by the exact search of some layouts, unless that runs out of steps."""
    steps = endgame.MAX_STEPS if plan.revision == 1 else _EFFORTS[plan.effort].steps
    with suppress(TooComplex):
        leaders = []
        if len(mined) > 2:  # of two layouts, a cell is safe in only one, and so is dead
            adjacent = endgame.adjacency(cells, grid[1:3], grid.topology)
            leaders = BestPlay(mined, adjacent, steps).best_guesses(found.cells.shape[1])
        # Where every cell is dead, any one layout is all that can be won.
        columns, wins = np.array(leaders or [(mined.sum(axis=0).argmin(), 1)]).T
        found.rules[position] = rule
        found.cells[position, : len(wins)] = cells[columns]
        found.scores[position, : len(wins)] = wins / len(mined)


def _allowance(ways: Ways, plan: Plan) -> Allowance:
    if plan.fifty_fifties:
        return allow_for_fifty_fifties(ways.stack, ways.clusters, ways.solution_chances())
    places = len(ways.stack.risks)
    return Allowance(np.zeros(places), np.ones(places), np.empty(0, dtype=np.int64))


def _no_guesses(positions: int, leaders: int) -> Leaders:
    rules = np.full(positions, int(GuessRule.SAFEST))
    return Leaders(rules, np.full((positions, leaders), -1), np.zeros((positions, leaders)))


def choose_guesses(
    views: Bytes,
    mines: int,
    analysis: Analysis,
    plan: Plan,
    leaders: int = 1,
    topology: Topology = SQUARE,
) -> Leaders:
    """The leading guesses for each of a stack of positions that have no safe cell.

    The first is the same for any number of `leaders`.
    """
    chances, found = analysis.probabilities, _no_guesses(len(views), leaders)
    if topology != SQUARE and plan.endgame:
        grid, limit = (
            Bordered(1, views.shape[1], views.shape[2], topology),
            _EFFORTS[plan.effort].layouts,
        )
        is_few = analysis.exact & endgame.has_few_layouts(analysis.log_layouts, limit)
        for position in np.flatnonzero(is_few & (analysis.log_layouts > np.log(1.5))).tolist():
            with suppress(TooComplex):
                listed = endgame.list_endgame(views[position], mines, limit, topology)
                _search(found, plan, grid, GuessRule.ENDGAME, position, *listed[:2])
    exact = np.flatnonzero(analysis.exact & (topology == SQUARE))
    for band in bands(len(exact), max(views[:1].size, _LEAST_CELLS), _CELLS_AT_ONCE):
        block = exact[band]
        chooser = Chooser(stack_of_views(views[block], mines, chances[block]), plan, leaders)
        for whole, part in zip(found, chooser.choose(analysis.log_layouts[block]), strict=True):
            whole[block] = part
    if len(rest := (found.rules == GuessRule.SAFEST).nonzero()[0]):
        found.cells[rest, 0] = cells = safest_cells(views[rest], chances[rest], topology)
        found.scores[rest, 0] = 1 - chances.reshape(len(views), -1)[rest, cells]
    return found
