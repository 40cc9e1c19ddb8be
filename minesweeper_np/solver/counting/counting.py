"""The stages of the solver, joined up, for views that have been checked.

`single_numbers` settles the easy cells, `frontiers` groups the cells that are left, `sweep`
counts each group's solutions, `totals` weighs them by the total of mines, and the sweep's way back
gives each cell its share. No stage loops over positions, and none lets one position touch the
rounding of another.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints, segment_starts, sums
from minesweeper_np.solver.counting.frontiers import Frontiers, find_frontiers
from minesweeper_np.solver.counting.single_numbers import (
    KNOWN_MINE,
    UNDECIDED,
    Settled,
    settle_singles,
)
from minesweeper_np.solver.counting.sweep import (
    Budget,
    Crowded,
    Endings,
    Sweep,
    all_endings,
    cell_shares,
    dead_ends,
    default_max_states,
    sweep_frontiers,
)
from minesweeper_np.solver.counting.totals import Totals, weigh_by_density, weigh_totals

_CELLS_AT_ONCE = 1 << 20
NO_CELL = -1
EVEN = 0.5  # the density at which all layouts weigh the same, whatever their mines
# The chances nearest to 0 and 1 that a cell can have without being certain.
LEAST_CHANCE, GREATEST_CHANCE = 1e-300, 1 - 2.0**-53


class Solution(NamedTuple):
    """All that the stages found. The chances mean something only where `exact` is true."""

    consistent: Bools  # false where it is proved that no layout fits
    exact: Bools  # consistent, and solved within the budget
    culprit: Ints  # of each position: a place where its numbers cannot be met, or NO_CELL
    frontier_chances: Floats  # of a mine, on each of `frontiers.place`
    interior_chances: Floats  # of a mine, on any other undecided cell of each position
    mines: Ints  # of each position: those among its undecided cells; 0 if there is no total
    interior: Ints  # of each position: how many undecided cells touch no number
    settled: Settled
    frontiers: Frontiers
    sweeps: list[Sweep]
    endings: Endings
    totals: Totals
    density: float | None  # set if there is no total

    def write_probabilities(self, out: Floats) -> None:
        """Fill `out`, a C-contiguous (positions, rows, cols), with the chances of a mine."""
        grid = self.settled.grid
        cells = np.ascontiguousarray(grid.unpad(self.settled.cells)).reshape(len(out), -1)
        lines = out.reshape(cells.shape)
        lines[...] = cells == UNDECIDED
        lines *= self.interior_chances[:, None]
        lines += cells == KNOWN_MINE
        lines.ravel()[grid.stack_index(self.frontiers.place)] = self.frontier_chances

    def mask_of(self, chance: int) -> Bools:
        """The cells, revealed or not, whose chance of a mine is `chance`: 0 or 1."""
        grid, cells = self.settled[:2]
        mask = cells == chance * KNOWN_MINE
        whole = (self.interior_chances == chance) & (self.interior > 0)
        if whole.any():
            by_position = (grid.positions, -1)
            mask.reshape(by_position)[whole] |= cells.reshape(by_position)[whole] == UNDECIDED
        mask[self.frontiers.place] = self.frontier_chances == chance
        return grid.unpad(mask)


def solve_in_parts(
    views: Bytes,
    mines: Ints | None,
    *,
    density: float = EVEN,
    trust_flags: bool = False,
    max_states: int | None = None,
    certainty_only: bool = False,
) -> Iterator[tuple[slice, Solution]]:
    """Solve a stack, (positions, rows, cols), in order, in parts that bound the memory.

    With no `mines`, each covered cell is a mine by itself with chance `density`.
    With `certainty_only`, a chance means no more than 0, 1, or neither, and counts mean nothing.
    """
    cells = views.shape[1] * views.shape[2]
    if max_states is None:
        max_states = default_max_states(cells)
    low, step = 0, max(_CELLS_AT_ONCE // cells, 1)
    while low < len(views):
        part = slice(low, min(low + step, len(views)))
        try:
            settled = settle_singles(views[part], trust_flags=trust_flags)
            own = None if mines is None else mines[part]
            solution = solve(
                settled, own, max_states, certainty_only=certainty_only, density=density
            )
        except Crowded:
            step = max((part.stop - low) // 4, 1)
            continue
        yield part, solution
        low, step = part.stop, max(min(step + step // 4 + 1, _CELLS_AT_ONCE // cells), 1)


def solve(
    settled: Settled,
    mines: Ints | None,
    max_states: int,
    *,
    certainty_only: bool,
    density: float = EVEN,
) -> Solution:
    """Run the stages that follow the single-number rules."""
    positions = settled.grid.positions
    culprit = _set_aside_broken_numbers(settled)
    by_position = settled.cells.reshape(positions, -1)
    undecided = _count_rows(by_position == UNDECIDED)
    frontiers = find_frontiers(settled)
    interior = undecided - sums(frontiers.position, frontiers.size, positions)

    if mines is None:
        left = np.zeros(positions, dtype=np.int64)
        counts_mines = np.full(positions, density != EVEN and not certainty_only)
    else:
        left = mines - _count_rows(by_position == KNOWN_MINE)
        counts_mines = np.ones(positions, dtype=bool)
        if certainty_only:
            counts_mines = _total_may_matter(frontiers, left, interior)
    budget = Budget(positions, max_states)
    sweeps = sweep_frontiers(frontiers, counts_mines, budget)
    endings = all_endings(sweeps)
    blame_dead_ends(culprit, frontiers, sweeps, endings, ~budget.exceeded)

    if mines is None:
        totals = weigh_by_density(frontiers, endings, density, interior)
    else:
        totals = weigh_totals(frontiers, endings, left, interior)
    shares = cell_shares(sweeps, totals.log_chances, len(frontiers.place))
    consistent = (culprit == NO_CELL) & (left >= 0) & (left <= undecided)
    consistent &= budget.exceeded | (totals.log_layouts > -np.inf)
    return Solution(
        consistent,
        consistent & totals.precise & ~budget.exceeded,
        culprit,
        mine_chances(shares),
        mine_chances(totals.interior_shares),
        left,
        interior,
        settled,
        frontiers,
        sweeps,
        endings,
        totals,
        density if mines is None else None,
    )


def mine_chances(shares: Floats) -> Floats:
    """The chance of a mine from the weights of (safe, mine): 0 or 1 only if one of them is 0."""
    safe, mine = shares
    chances: Floats = mine / np.maximum(safe + mine, np.finfo(float).tiny)
    np.maximum(chances, LEAST_CHANCE * (mine > 0), out=chances)
    np.minimum(chances, GREATEST_CHANCE, out=chances)
    chances[(safe == 0) & (mine > 0)] = 1
    return chances


def _count_rows(masks: Bools) -> Ints:
    if len(masks) == 1:
        return np.array([np.count_nonzero(masks)])
    counts: Ints = np.einsum("ij->i", np.bitwise_count(np.packbits(masks, axis=1)), dtype=np.int64)
    return counts


def _set_aside_broken_numbers(settled: Settled) -> Ints:
    """The first number of each position that cannot be met. Such a position loses its numbers."""
    grid = settled.grid
    culprit = np.full(grid.positions, NO_CELL)
    broken = (settled.missing > settled.undecided) & settled.is_number
    if broken.any():
        broken = broken.reshape(grid.positions, -1)
        failed = np.flatnonzero(broken.any(axis=1))
        culprit[failed] = failed * grid.stride + broken[failed].argmax(axis=1)
        settled.is_number.reshape(broken.shape)[failed] = False
    return culprit


def blame_dead_ends(
    culprit: Ints, frontiers: Frontiers, sweeps: list[Sweep], endings: Endings, finished: Bools
) -> None:
    """Give each `finished` position the place where its first unsolvable frontier gave out."""
    is_dead = finished[frontiers.position]
    is_dead[endings.frontier] = False
    if is_dead.any():
        dead = is_dead.nonzero()[0]
        failed, first = np.unique(frontiers.position[dead], return_index=True)
        culprit[failed] = frontiers.place[dead_ends(sweeps, frontiers)[dead[first]]]


def _total_may_matter(frontiers: Frontiers, mines: Ints, interior: Ints) -> Bools:
    """False where the interior keeps a mine and a safe cell, whatever the frontiers hold."""
    number_frontier = frontiers.frontier[frontiers.link_cell[segment_starts(frontiers.degree)]]
    all_missing = sums(number_frontier, frontiers.missing, len(frontiers.size))
    most = sums(frontiers.position, np.minimum(all_missing, frontiers.size - 1), len(mines))
    return (mines <= most) | (mines >= interior)
