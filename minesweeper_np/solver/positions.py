"""Positions as users give them: checked, turned into constraints, solved, or refused with a cause.

The single-number rules settle the easy cells of each view, and what is left goes to the solver.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, bands, count_cells, sums
from minesweeper_np.core.checks import as_int, as_ints, as_switch, as_views, quote
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.errors import InconsistentPosition, MinesweeperError, TooComplex
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.core.windows import as_margins
from minesweeper_np.solver.counting.alone import solve_alone
from minesweeper_np.solver.counting.constraints import (
    EVEN,
    Constraints,
    Counting,
    solve_constraints,
)
from minesweeper_np.solver.counting.frontiers import find_frontiers
from minesweeper_np.solver.counting.single_numbers import (
    KNOWN_MINE,
    UNDECIDED,
    Settled,
    settle_singles,
)
from minesweeper_np.solver.counting.sweep import default_max_states

_MOST_COUNT = 2**62
_CELLS_AT_ONCE = 1 << 20
_NO_CELL = -1


class Solution(NamedTuple):
    """What the solver found in some views. The chances mean something only where it is `exact`."""

    settled: Settled
    place: Ints  # of each frontier cell, in the bordered array
    counting: Counting
    consistent: Bools  # false where it is proved that no layout fits
    culprit: Ints  # of each position: its own place where the numbers cannot be met, or _NO_CELL

    @property
    def exact(self) -> Bools:
        """Of each position: whether it is consistent, and was solved within the budget."""
        return self.consistent & self.counting.chances.precise

    def write_probabilities(self, out: Floats) -> None:
        """Fill `out`, a C-contiguous (positions, rows, cols), with the chances of a mine."""
        grid, chances = self.settled.grid, self.counting.chances
        cells = np.ascontiguousarray(grid.unpad(self.settled.cells)).reshape(len(out), -1)
        lines = out.reshape(cells.shape)
        lines[...] = cells == UNDECIDED
        lines *= chances.interior[:, None]
        lines += cells == KNOWN_MINE
        lines.ravel()[grid.stack_index(self.place)] = chances.frontier

    def mask_of(self, chance: int) -> Bools:
        """The cells, revealed or not, whose chance of a mine is `chance`: 0 or 1."""
        (grid, cells), (constraints, chances) = self.settled[:2], self.counting[:2]
        mask = cells == chance * KNOWN_MINE
        whole = (chances.interior == chance) & (constraints.interior > 0)
        if whole.any():
            by_position = (grid.positions, -1)
            mask.reshape(by_position)[whole] |= cells.reshape(by_position)[whole] == UNDECIDED
        mask[self.place] = chances.frontier == chance
        return grid.unpad(mask)


class GivenPositions(NamedTuple):
    """Checked positions as a stack, with how they are to be solved.

    A window gains a line of covered cells beyond each cut edge, because the numbers on that edge
    count mines there too. `inside` takes those lines off a result.
    """

    views: Bytes  # (positions, rows, cols), with those lines
    mines: Ints | None
    trust_flags: bool
    max_states: int
    is_single: bool  # whether the caller gave one 2-D view
    density: float = EVEN
    margins: tuple[int, ...] = (0, 0, 0, 0)  # the lines added at the top, bottom, left and right
    topology: Topology = SQUARE

    @property
    def total(self) -> int | None:
        """The total of mines of the first position."""
        return None if self.mines is None else int(self.mines[0])

    def take(self, which: slice | Ints | list[int]) -> "GivenPositions":
        """Some positions of the stack."""
        return self._replace(
            views=self.views[which], mines=None if self.mines is None else self.mines[which]
        )

    def inside(self, grids: Array) -> Array:
        """The part of `grids`, (..., rows, cols), that the caller's views cover."""
        top, bottom, left, right = self.margins
        return grids[..., top : -bottom or None, left : -right or None]

    def as_given(self, stack: Array) -> Array:
        """A result that is shaped like `views`, in the shape that the caller gave."""
        return np.ascontiguousarray(self.inside(stack[0] if self.is_single else stack))

    def solve(self, *, certainty_only: bool = False) -> Iterator[tuple[slice, Solution]]:
        """Solve the stack in parts that bound the memory."""
        for band in bands(len(self.views), self.views[:1].size, _CELLS_AT_ONCE):
            low = band.start
            for solution in _solve_views(self.take(band), certainty_only):
                yield slice(low, low := low + len(solution.consistent)), solution

    def solve_alone(self) -> tuple[Floats, float] | None:
        """The probabilities and log count of a lone small position, or None for any other."""
        if len(self.views) != 1 or self.mines is None:
            return None
        view, mines = self.views[0], self.mines.item()
        return solve_alone(view, mines, self.trust_flags, self.max_states, self.topology)

    def solve_exactly(self, *, certainty_only: bool = False) -> Iterator[tuple[slice, Solution]]:
        """Solve in parts, and raise at the first position that is inconsistent or too complex."""
        for part, solution in self.solve(certainty_only=certainty_only):
            if not solution.exact.all():
                raise self.failure(solution, part.start, int(solution.exact.argmin()))
            yield part, solution

    def failure(self, solution: Solution, first: int, local: int) -> MinesweeperError:
        """Why position `local` of a part that starts at `first` has no exact answer."""
        index = first + local
        name = "the position" if self.is_single else f"position {index}"
        if solution.consistent[local]:
            return TooComplex(
                f"{name} is too tangled to solve exactly within max_states={self.max_states:,}: "
                "raise that, or use analyze for an estimate"
            )
        if self.mines is not None and solution.culprit[local] == _NO_CELL:
            cause = _wrong_total(solution.counting, local, int(self.mines[index]))
        else:
            cause = _wrong_numbers(solution, local, self.views[index], self.margins)
        flags = ", with its flags taken as mines" if self.trust_flags else ""
        return InconsistentPosition(f"no layout fits {name}{flags}: {cause}")


def as_positions(
    views: object,
    mines: object,
    trust_flags: object,
    max_states: object,
    ndims: Collection[int] = (2, 3),
    density: object = EVEN,
    cut_edges: object = False,
    topology: object = SQUARE,
) -> GivenPositions:
    """Check the arguments that all of the solver's functions share."""
    checked = as_views(views, "views" if 3 in ndims else "view", ndims)
    stack = checked[None] if checked.ndim == 2 else checked
    totals, margins = _as_totals(mines, len(stack)), as_margins(cut_edges)
    steps = as_topology(topology, stack.shape)
    if any(margins):
        steps.require_square("cut_edges")
        if totals is not None:
            raise MinesweeperError("a window has no total of its own: cut_edges needs mines=None")
        stack = np.pad(stack, [(0, 0), margins[:2], margins[2:]], constant_values=COVERED)
    if max_states is None:
        max_states = default_max_states(stack.shape[1] * stack.shape[2])
    return GivenPositions(
        stack,
        totals,
        as_switch(trust_flags, "trust_flags"),
        as_int(max_states, "max_states", 1, _MOST_COUNT),
        checked.ndim == 2,
        _as_density(density, has_total=totals is not None),
        margins,
        steps,
    )


def _as_totals(mines: object, count: int) -> Ints | None:
    if mines is None:
        return None
    if isinstance(mines, int) or np.isscalar(mines):
        return np.array([as_int(mines, "mines", 0, _MOST_COUNT)]).repeat(count)
    totals = as_ints(mines, "mines", 0, _MOST_COUNT)
    if totals.shape not in ((), (count,)):
        raise MinesweeperError(
            f"mines must be one total, or one for each of the {count:,} positions, "
            f"got shape {totals.shape}"
        )
    return np.broadcast_to(totals, count)


def _as_density(density: object, has_total: bool) -> float:
    if not (isinstance(density, float | np.floating) and 0 < density < 1):
        raise MinesweeperError(f"density must be above 0 and below 1, got {quote(density)}")
    if has_total and density != EVEN:
        raise MinesweeperError(
            f"a total of mines leaves no use for density={density}: drop it, or give mines=None"
        )
    return float(density)


def _solve_views(given: GivenPositions, certainty_only: bool) -> Iterator[Solution]:
    """Solve a stack whose cells fit in memory, in the parts that the solver takes."""
    settled = settle_singles(given.views, given.topology, trust_flags=given.trust_flags)
    broken = _set_aside_broken_numbers(settled)
    frontiers, by_position = find_frontiers(settled), settled.cells.reshape(len(broken), -1)
    undecided = count_cells(by_position == UNDECIDED)
    interior = undecided - sums(frontiers.position, frontiers.size, len(broken))
    fits, left = broken == _NO_CELL, None
    if given.mines is not None:
        left = given.mines - count_cells(by_position == KNOWN_MINE)
        fits &= (left >= 0) & (left <= undecided)
    whole, low = Constraints(frontiers, interior, left, given.density), 0
    for counting in solve_constraints(whole, given.max_states, certainty_only=certainty_only):
        high, chances = low + len(counting.constraints.interior), counting.chances
        failed, places = counting.contradictions()
        culprit, consistent = broken[low:high], fits[low:high]
        culprit[failed], consistent[failed] = places % settled.grid.stride, False
        consistent &= ~chances.in_budget | (chances.log_layouts > -np.inf)
        place = counting.constraints.frontiers.place - low * settled.grid.stride
        yield Solution(settled.take(low, high), place, counting, consistent, culprit)
        low = high


def _set_aside_broken_numbers(settled: Settled) -> Ints:
    """The first number of each position that cannot be met. Such a position loses its numbers."""
    grid = settled.grid
    culprit = np.full(grid.positions, _NO_CELL)
    broken = (settled.missing > settled.undecided) & settled.is_number
    if broken.any():
        broken = broken.reshape(grid.positions, -1)
        failed = np.flatnonzero(broken.any(axis=1))
        culprit[failed] = broken[failed].argmax(axis=1)
        settled.is_number.reshape(broken.shape)[failed] = False
    return culprit


def _wrong_numbers(solution: Solution, position: int, view: Bytes, margins: tuple[int, ...]) -> str:
    flat = solution.settled.grid.stack_index(solution.culprit[position])
    row, col = divmod(int(flat), view.shape[1])
    cell = row - margins[0], col - margins[2]
    if view[row, col] < COVERED:
        return f"the {view[row, col]} at {cell} cannot have that many mines beside it"
    return f"the numbers near {cell} contradict each other"


def _wrong_total(counting: Counting, position: int, total: int) -> str:
    assert counting.constraints.mines is not None
    known = total - int(counting.constraints.mines[position])
    low, high = (known + bound for bound in counting.mine_range(position))
    if total < low:
        return f"the total of mines is {total:,}, but it holds at least {low:,}"
    if total > high:
        return f"the total of mines is {total:,}, but it has room for at most {high:,}"
    return f"the total of mines is {total:,}, but its numbers allow only fewer or more"
