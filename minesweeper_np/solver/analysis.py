"""The chance of a mine on every cell, when all the layouts that fit are equally likely.

Each function takes one view, (rows, cols), or a stack, (positions, rows, cols), with one total of
mines or one a position. Flags count as covered unless `trust_flags` takes them as mines.
`max_states` bounds the work on each position: by default 2,000,000, and 10 more for each cell.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.engine.codes import MINE
from minesweeper_np.engine.views import is_covered
from minesweeper_np.solver.exact.counting import Solution, solve_in_parts
from minesweeper_np.solver.exact.estimate import estimate_position
from minesweeper_np.solver.exact.single_numbers import UNDECIDED
from minesweeper_np.solver.positions import Positions, as_positions

_UNKNOWN = 0.5


@dataclass(frozen=True, eq=False)
class Analysis:
    """What `analyze` found. The last three are arrays for a stack, and scalars for one view."""

    probabilities: Floats  # shaped like the views; 0.5 on the covered cells of an inconsistent one
    consistent: Any  # false where it is proved that no layout fits
    exact: Any  # false where the figures are estimates, or the position is inconsistent
    log_layouts: Any  # the natural logarithm of how many layouts fit; minus infinity for none

    def take(self, positions: Any) -> "Analysis":
        """What was found for some positions of a stack, which are indexed as in NumPy."""
        return Analysis(**{name: values[positions] for name, values in vars(self).items()})


def analyze(
    views: object, mines: object, *, trust_flags: bool = False, max_states: int | None = None
) -> Analysis:
    """Solve each position, and mark those that are inconsistent or estimated instead of raising.

    >>> analysis = analyze([[[1, 9, 9]], [[2, 9, 9]]], 1)
    >>> analysis.consistent, analysis.probabilities[0]
    (array([ True, False]), array([[0., 1., 0.]]))
    """
    given = as_positions(views, mines, trust_flags, max_states)
    found = analyze_stack(given.views, given.mines, given.trust_flags, given.max_states)
    return found.take(0) if given.is_single else found


def probabilities(
    views: object, mines: object, *, trust_flags: bool = False, max_states: int | None = None
) -> Floats:
    """The exact chance of a mine on each cell, as float64 shaped like `views`.

    Only certain cells get 0.0 or 1.0. Raises `InconsistentPosition` or `TooComplex`.

    >>> probabilities([[9, 1, 9, 9, 9, 9, 9]], 2)
    array([[0.5 , 0.  , 0.5 , 0.25, 0.25, 0.25, 0.25]])
    """
    given = as_positions(views, mines, trust_flags, max_states)
    chances = np.empty(given.views.shape)
    for part, solution in given.solve_exactly():
        solution.write_probabilities(chances[part])
    return chances[0] if given.is_single else chances


def log_layouts(
    views: object, mines: object, *, trust_flags: bool = False, max_states: int | None = None
) -> Any:
    """The natural logarithm of how many layouts fit: a float, or float64 (positions,).

    Raises `InconsistentPosition` or `TooComplex`.

    >>> round(float(np.exp(log_layouts([[9, 1, 9, 9, 9, 9, 9]], 2))))
    8
    """
    given = as_positions(views, mines, trust_flags, max_states)
    logs = np.empty(len(given.views))
    for part, solution in given.solve_exactly():
        logs[part] = solution.totals.log_layouts
    return float(logs[0]) if given.is_single else logs


def certain_cells(
    views: object, mines: object, *, trust_flags: bool = False, max_states: int | None = None
) -> tuple[Bools, Bools]:
    """The covered or flagged cells that are (safe, mines) in every layout, as masks like `views`.

    Raises `InconsistentPosition` or `TooComplex`.

    >>> certain_cells([[1, 9, 9]], 1)
    (array([[False, False,  True]]), array([[False,  True, False]]))
    """
    given = as_positions(views, mines, trust_flags, max_states)
    safe = is_covered(given.views)
    mined = safe.copy()
    for part, solution in given.solve_exactly(certainty_only=True):
        safe[part] &= solution.mask_of(0)
        mined[part] &= solution.mask_of(1)
    return (safe[0], mined[0]) if given.is_single else (safe, mined)


def analyze_consistent(given: Positions) -> Analysis:
    """`analyze` for one checked position, which raises with the cause if no layout fits it."""
    found = analyze_stack(given.views, given.mines, given.trust_flags, given.max_states).take(0)
    if not found.consistent:
        next(given.solve_exactly())  # raises
    return found


def analyze_stack(
    views: Bytes, mines: Ints | int, trust_flags: bool = False, max_states: int | None = None
) -> Analysis:
    """`analyze` without its checks, for uint8 views of (positions, rows, cols)."""
    count = len(views)
    consistent, exact = np.empty((2, count), dtype=bool)
    found = Analysis(np.empty(views.shape), consistent, exact, np.empty(count))
    totals = np.broadcast_to(mines, count)
    parts = solve_in_parts(views, totals, trust_flags=trust_flags, max_states=max_states)
    for part, solution in parts:
        chances, logs = found.probabilities[part], found.log_layouts[part]
        solution.write_probabilities(chances)
        logs[:] = np.where(solution.consistent, solution.totals.log_layouts, -np.inf)
        for position in (solution.consistent & ~solution.exact).nonzero()[0].tolist():
            logs[position] = _write_estimate(solution, position, chances[position])
        found.exact[part] = solution.exact
    found.consistent[:] = found.log_layouts > -np.inf
    if not found.consistent.all():
        failed = views[~found.consistent]
        found.probabilities[~found.consistent] = np.where(
            is_covered(failed), _UNKNOWN, failed >= MINE
        )
    return found


def _write_estimate(solution: Solution, position: int, chances: Floats) -> float:
    """Overwrite the undecided cells of one position's `chances`, and return its log count."""
    estimate, grid = estimate_position(solution, position), solution.deduction.grid
    chances[grid.unpad(solution.deduction.cells)[position] == UNDECIDED] = estimate.interior_chance
    chances.ravel()[grid.stack_index(estimate.place) % chances.size] = estimate.frontier_chances
    return estimate.log_layouts
