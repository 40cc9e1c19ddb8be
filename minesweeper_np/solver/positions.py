"""Checking the positions that users give, and saying why one has no exact answer."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Bytes, Ints
from minesweeper_np.engine.checks import as_int, as_ints, as_views, quote
from minesweeper_np.engine.codes import COVERED
from minesweeper_np.engine.errors import InconsistentPosition, MinesweeperError, TooComplex
from minesweeper_np.solver.exact.budget import default_max_states
from minesweeper_np.solver.exact.counting import NO_CELL, Solution, solve_in_parts
from minesweeper_np.solver.ragged import fold

_MOST_COUNT = 2**62


class Positions(NamedTuple):
    """Checked positions as a stack, with how they are to be solved."""

    views: Bytes  # (positions, rows, cols)
    mines: Ints
    trust_flags: bool
    max_states: int
    is_single: bool  # whether the caller gave one 2-D view

    def solve_exactly(self, *, certainty_only: bool = False) -> Iterator[tuple[slice, Solution]]:
        """Solve in parts, and raise at the first position that is inconsistent or too complex."""
        parts = solve_in_parts(
            self.views,
            self.mines,
            trust_flags=self.trust_flags,
            max_states=self.max_states,
            certainty_only=certainty_only,
        )
        for part, solution in parts:
            if not solution.exact.all():
                raise self._failure(solution, part.start, int(solution.exact.argmin()))
            yield part, solution

    def _failure(self, solution: Solution, first: int, local: int) -> MinesweeperError:
        index = first + local
        name = "the position" if self.is_single else f"position {index}"
        if solution.consistent[local]:
            return TooComplex(
                f"{name} is too tangled to solve exactly within max_states={self.max_states:,}: "
                "raise that, or use analyze for an estimate"
            )
        if solution.culprit[local] == NO_CELL:
            cause = _wrong_total(solution, local, int(self.mines[index]))
        else:
            cause = _wrong_numbers(solution, local, self.views[index])
        flags = ", with its flags taken as mines" if self.trust_flags else ""
        return InconsistentPosition(f"no layout fits {name}{flags}: {cause}")


def as_positions(
    views: object,
    mines: object,
    trust_flags: object,
    max_states: object,
    ndims: Collection[int] = (2, 3),
) -> Positions:
    """Check the arguments that all of the solver's functions share."""
    checked = as_views(views, "views" if 3 in ndims else "view", ndims)
    stack = checked[None] if checked.ndim == 2 else checked
    if np.isscalar(mines) or mines is None:
        totals = np.full(len(stack), as_int(mines, "mines", 0, _MOST_COUNT))
    else:
        totals = as_ints(mines, "mines", 0, _MOST_COUNT)
        if totals.shape not in ((), (len(stack),)):
            raise MinesweeperError(
                f"mines must be one total, or one for each of the {len(stack):,} positions, "
                f"got shape {totals.shape}"
            )
        totals = np.broadcast_to(totals, len(stack))
    if not isinstance(trust_flags, bool | np.bool_):
        raise MinesweeperError(f"trust_flags must be True or False, got {quote(trust_flags)}")
    if max_states is None:
        max_states = default_max_states(stack.shape[1] * stack.shape[2])
    budget = as_int(max_states, "max_states", 1, _MOST_COUNT)
    return Positions(stack, totals, bool(trust_flags), budget, checked.ndim == 2)


def _wrong_numbers(solution: Solution, position: int, view: Bytes) -> str:
    flat = solution.deduction.grid.stack_index(solution.culprit[position])
    cell = divmod(int(flat) % view.size, view.shape[1])
    if view[cell] < COVERED:
        return f"the {view[cell]} at {cell} cannot have that many mines beside it"
    return f"the numbers near {cell} contradict each other"


def _wrong_total(solution: Solution, position: int, total: int) -> str:
    frontiers, endings = solution.frontiers, solution.endings
    own, known = frontiers.position == position, total - int(solution.mines[position])
    most = fold(np.maximum, endings.frontier, endings.mines, len(own), -1)[own]
    # A frontier that was not finished, or whose mines were not counted, could hold any number.
    low = known + int(solution.totals.fewest[own].sum())
    high = known + int(solution.interior[position])
    high += int(np.where(most > 0, most, frontiers.size[own]).sum())
    if total < low:
        return f"the total of mines is {total:,}, but it holds at least {low:,}"
    if total > high:
        return f"the total of mines is {total:,}, but it has room for at most {high:,}"
    return f"the total of mines is {total:,}, but its numbers allow only fewer or more"
