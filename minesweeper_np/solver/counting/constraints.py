"""The one way into the exact solver. It knows no geometry, so views and tiles use it alike.

A position is its frontiers, the size of its interior and its total of mines. `sweep` counts each
frontier's solutions, `totals` weighs them by the total, and the sweep's way back gives each cell
its share. No stage loops over positions, and none lets one position touch the rounding of another.

A position that is too wide for the sweep goes by itself to `webs`.
"""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Floats, Ints, fold, segment_starts, sums
from minesweeper_np.solver.counting.frontiers import Frontiers, with_cells_fixed
from minesweeper_np.solver.counting.sweep import (
    Budget,
    Crowded,
    Endings,
    Sweep,
    affords_web,
    all_endings,
    cell_shares,
    last_cells,
    sweep_frontiers,
)
from minesweeper_np.solver.counting.totals import Totals, weigh_by_density, weigh_totals
from minesweeper_np.solver.counting.webs import Web, Weights, no_layouts

EVEN = 0.5  # the density at which all layouts weigh the same, whatever their mines
# The chances nearest to 0 and 1 that a cell can have without being certain.
_LEAST_CHANCE, _GREATEST_CHANCE = 1e-300, 1 - 2.0**-53
_CELLS_AT_ONCE = 1 << 18  # of frontiers; bounds the memory of the states


class Constraints(NamedTuple):
    """All that is known of the undecided cells of some positions."""

    frontiers: Frontiers  # sorted by position
    interior: Ints  # of each position: how many undecided cells touch no number
    mines: Ints | None = None  # of each position: those among its undecided cells
    density: float = EVEN  # with no `mines`, the chance that each cell is a mine by itself
    total_matters: Bools | None = None  # false where the caller knows that `mines` proves nothing

    def select(self, chosen: Bools) -> "Constraints":
        """The chosen positions alone, numbered from 0."""
        frontiers, interior, mines, density, matters = self
        renumbered = frontiers._replace(position=(chosen.cumsum() - 1)[frontiers.position])
        return Constraints(
            renumbered.select(chosen[frontiers.position]),
            interior[chosen],
            None if mines is None else mines[chosen],
            density,
            None if matters is None else matters[chosen],
        )


class Chances(NamedTuple):
    """The chances of a mine. All but the first have an entry for each position."""

    frontier: Floats  # of each frontier cell
    interior: Floats  # on an undecided cell that touches no number
    log_layouts: Floats  # minus infinity where none fits
    in_budget: Bools  # so that the chances of 0 and 1 are right
    precise: Bools  # so that the other chances are right too


class Counting(NamedTuple):
    """Some solved positions, with the workings that layouts are drawn from."""

    constraints: Constraints
    chances: Chances
    sweeps: list[Sweep]
    endings: Endings
    totals: Totals
    webs: dict[int, Web]  # by position. The three workings above mean nothing for these.

    def contradictions(self) -> tuple[Ints, Ints]:
        """The positions whose numbers cannot all be met, and the place where each gave out."""
        frontiers = self.constraints.frontiers
        is_dead = self.chances.in_budget[frontiers.position]
        is_dead[self.endings.frontier] = False
        if not is_dead.any():
            return (none := is_dead.nonzero()[0]), none
        cells = last_cells(self.sweeps, frontiers)
        for position, web in self.webs.items():
            own = (frontiers.position == position).nonzero()[0]
            is_dead[own] = False
            if web.culprit is not None:
                is_dead[own[0]] = True
                cells[own[0]] = np.isin(frontiers.frontier, own).nonzero()[0][web.culprit]
        dead = is_dead.nonzero()[0]
        failed, first = np.unique(frontiers.position[dead], return_index=True)
        return failed, frontiers.place[cells[dead[first]]]

    def mine_range(self, position: int) -> tuple[int, int]:
        """Bounds on the mines that the undecided cells of one position can hold."""
        frontiers, interior = self.constraints[:2]
        own = frontiers.position == position
        most = fold(np.maximum, self.endings.frontier, self.endings.mines, len(own), 0)
        # A frontier that was not finished, or whose mines were not counted, could hold any number.
        most = np.where(most > 0, most, frontiers.size)
        return int(self.totals.fewest[own].sum()), int(most[own].sum() + interior[position])


def solve_constraints(
    constraints: Constraints, max_states: int, *, certainty_only: bool
) -> Iterator[Counting]:
    """Solve the positions in order, in parts that bound the memory. Each has `max_states` to use.

    With `certainty_only`, a chance means no more than 0, 1, or neither, and counts mean nothing.
    """
    pending, most_positions = [constraints], len(constraints.interior)
    while pending:
        part = pending.pop()
        count = len(part.interior)
        if count > 1 and (count > most_positions or len(part.frontiers.place) > _CELLS_AT_ONCE):
            is_early = np.arange(count) < count // 2
            pending += part.select(~is_early), part.select(is_early)
            continue
        try:
            yield _count(part, max_states, certainty_only)
            most_positions += count // 4 + 1
        except Crowded:
            most_positions = count // 4
            pending.append(part)


def all_chances(parts: Iterator[Counting]) -> Chances:
    """The chances of all the parts, end to end. The states of each are let go before the next."""
    return Chances(*map(np.concatenate, zip(*map(attrgetter("chances"), parts), strict=True)))


def sweep_narrowed(alone: Constraints, web: Web, max_states: int) -> Counting:
    """Sweep one position, with the cells that its `web` has proved cut out of the frontiers."""
    can_be_safe, can_be_mine = web.possible()[:, :-1]
    narrowed = with_cells_fixed(alone.frontiers, can_be_safe != can_be_mine, ~can_be_safe)
    return _count(alone._replace(frontiers=narrowed), max_states, False, patient=True)


def _count(
    constraints: Constraints, max_states: int, certainty_only: bool, patient: bool = False
) -> Counting:
    frontiers, interior, mines, density, matters = constraints
    is_weighed = mines is not None or density != EVEN  # a solution, by how many mines it has
    counts_mines = np.full(len(interior), is_weighed and not certainty_only)
    if mines is not None and certainty_only:
        counts_mines = _total_may_matter(frontiers, mines, interior) if matters is None else matters
        # Where they are not counted, the frontiers hold no mines. Any uncertain interior will do.
        mines, interior = np.where(counts_mines, mines, 1), np.where(counts_mines, interior, 2)
    budget = Budget(len(interior), max_states)
    sweeps = sweep_frontiers(frontiers, counts_mines, budget, patient=patient)
    endings = all_endings(sweeps)
    if mines is None:
        totals = weigh_by_density(frontiers, endings, density, interior)
    else:
        totals = weigh_totals(frontiers, endings, mines, interior)
    chances = Chances(
        mine_chances(cell_shares(sweeps, totals.log_chances, len(frontiers.place))),
        mine_chances(totals.interior_shares),
        totals.log_layouts,
        ~budget.exceeded,
        totals.precise & ~budget.exceeded,
    )
    webs = {}
    if budget.exceeded.any() and not patient:
        owner = frontiers.position[frontiers.frontier]
        affords = affords_web(np.bincount(owner, minlength=len(interior)), max_states)
        for position in (budget.exceeded & affords).nonzero()[0].tolist():
            alone = constraints.select(np.arange(len(interior)) == position)
            webs[position] = web = Web(alone.frontiers)
            found = _solve_web(alone, web, max_states, counts_mines[position] or not certainty_only)
            chances.frontier[owner == position] = found.frontier
            for whole, part in zip(chances[1:], found[1:], strict=True):
                whole[position] = part[0]
    return Counting(constraints, chances, sweeps, endings, totals, webs)


def _solve_web(alone: Constraints, web: Web, max_states: int, is_weighed: bool) -> Chances:
    """The chances of one position. Unless it `is_weighed`, only those of 0 and 1 count."""
    frontiers, interior, mines, density, _ = alone
    web.narrow(max_states)
    weights = None
    if web.culprit is not None:
        weights = no_layouts(len(frontiers.place))
    elif web.is_whole and not is_weighed:
        weights = Weights(web.possible().astype(float), 0)
    elif web.is_whole:
        weights = web.weigh(None if mines is None else mines.item(), interior.item(), density)
    if weights is None:  # the sweep has no trouble with a total that decides cells
        narrowed, chances = sweep_narrowed(alone, web, max_states)[:2]
        own = np.empty_like(chances.frontier)
        own[frontiers.place.argsort()] = chances.frontier[narrowed.frontiers.place.argsort()]
        return chances._replace(frontier=own)
    own, solved = mine_chances(weights.shares), np.ones(1, dtype=bool)
    return Chances(own[:-1], own[-1:], np.array([weights.log_layouts]), solved, solved)


def _total_may_matter(frontiers: Frontiers, mines: Ints, interior: Ints) -> Bools:
    """False where the interior keeps a mine and a safe cell, whatever the frontiers hold."""
    number_frontier = frontiers.frontier[frontiers.link_cell[segment_starts(frontiers.degree)]]
    all_missing = sums(number_frontier, frontiers.missing, len(frontiers.size))
    most = sums(frontiers.position, np.minimum(all_missing, frontiers.size - 1), len(mines))
    return (mines <= most) | (mines >= interior)


def mine_chances(shares: Floats) -> Floats:
    """The chance of a mine from the weights of (safe, mine): 0 or 1 only if one of them is 0."""
    safe, mine = shares
    chances: Floats = mine / np.maximum(safe + mine, np.finfo(float).tiny)
    np.maximum(chances, _LEAST_CHANCE * (mine > 0), out=chances)
    np.minimum(chances, _GREATEST_CHANCE, out=chances)
    chances[(safe == 0) & (mine > 0)] = 1
    return chances
