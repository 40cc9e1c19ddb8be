"""The chance of a mine on every cell, when all the layouts that fit are equally likely.

Each function takes one view, (rows, cols), or a stack, (positions, rows, cols). `probabilities`
describes the arguments that they share.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.core.checks import as_array, quote
from minesweeper_np.core.codes import MINE
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.counting.single_numbers import UNDECIDED
from minesweeper_np.solver.counting.sweep import default_max_states
from minesweeper_np.solver.estimate import estimate_position
from minesweeper_np.solver.positions import GivenPositions, Solution, as_positions

_UNKNOWN = 0.5


class _NoSuchPosition(MinesweeperError, IndexError):
    """A bad index, which can be caught as the package's error or as NumPy's."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """What `analyze` found.

    `consistent`, `exact` and `log_layouts` are scalars for one view. For a stack they are arrays
    with one entry per position.
    """

    probabilities: Floats  # shaped like the views; 0.5 on the covered cells of an inconsistent one
    consistent: Any  # false where it is proved that no layout fits
    exact: Any  # false where the figures are estimates, or the position is inconsistent
    log_layouts: Any  # the natural logarithm of how many layouts fit; minus infinity for none

    def take(self, positions: Any) -> "Analysis":
        """What was found for some positions of a stack, which are indexed as in NumPy."""
        if isinstance(positions, np.ndarray):
            positions = as_array(positions, "positions")
        try:
            exact = np.asarray(self.exact)[positions]
        except (IndexError, TypeError, ValueError, OverflowError):
            if np.ndim(self.exact):
                raise _NoSuchPosition(
                    f"positions must be an index, a slice, a list of indices or a mask for a stack "
                    f"of {len(self.exact):,}, got {quote(positions)}"
                ) from None
            raise _NoSuchPosition("take needs the analysis of a stack, not of one view") from None
        return Analysis(
            self.probabilities[positions],
            self.consistent[positions],
            exact,
            self.log_layouts[positions],
        )


def analyze(
    views: object,
    mines: object,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Analysis:
    """Solve each position. One that is inconsistent or only estimated is marked, and is no error.

    >>> analysis = analyze([[[1, 9, 9]], [[2, 9, 9]]], 1)
    >>> analysis.consistent, analysis.probabilities[0]
    (array([ True, False]), array([[0., 1., 0.]]))
    """
    given = as_positions(
        views, mines, trust_flags, max_states, (2, 3), density, cut_edges, topology
    )
    found = analyze_given(given)
    return found.take(0) if given.is_single else found


def probabilities(
    views: object,
    mines: object,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Floats:
    """The exact chance of a mine on each cell, as float64 shaped like `views`.

    `views` is one view or a stack of them. `mines` is the total of mines: one integer, or a list
    with one per position. With `mines=None` there is no total, and each covered cell is a mine by
    itself with chance `density`; the default counts all the layouts that fit alike. Any other
    `density` is refused beside a total.

    If the view is a window of a larger board, give `mines=None` and name the edges where the board
    goes on, as in `cut_edges=["top", "left"]`, or give `cut_edges=True` for all four.

    Flags count as covered cells, unless `trust_flags` takes them as mines. `max_states` bounds the
    work on each position. `topology` says which cells are neighbours; a window must be square.

    Only certain cells get 0.0 or 1.0. Raises `InconsistentPosition` if no layout fits, and
    `TooComplex` if a position needs more than `max_states`.

    >>> probabilities([[9, 1, 9, 9, 9, 9, 9]], 2)
    array([[0.5 , 0.  , 0.5 , 0.25, 0.25, 0.25, 0.25]])
    >>> probabilities([[9, 1, 9, 9]], None, density=0.2)
    array([[0.5, 0. , 0.5, 0.2]])
    """
    given = as_positions(
        views, mines, trust_flags, max_states, (2, 3), density, cut_edges, topology
    )
    if alone := given.solve_alone():
        return given.as_given(alone[0][np.newaxis])
    chances = np.empty(given.views.shape)
    for part, solution in given.solve_exactly():
        solution.write_probabilities(chances[part])
    return given.as_given(chances)


def log_layouts(
    views: object,
    mines: object,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Any:
    """The natural logarithm of how many layouts fit: a float, or an array with one per position.

    Every layout counts once, whatever the `density`. The layouts of a window include the line of
    cells beyond each cut edge. Raises `InconsistentPosition` or `TooComplex`.

    >>> round(float(np.exp(log_layouts([[9, 1, 9, 9, 9, 9, 9]], 2))))
    8
    """
    given = as_positions(
        views, mines, trust_flags, max_states, (2, 3), density, cut_edges, topology
    )
    logs = np.empty(len(given.views))
    for part, solution in given.solve_exactly():
        logs[part] = solution.counting.chances.log_layouts
    return float(logs[0]) if given.is_single else logs


def certain_cells(
    views: object,
    mines: object,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> tuple[Bools, Bools]:
    """Two masks shaped like `views`: the cells that are certainly safe, and the certain mines.

    They mark only covered or flagged cells. Raises `InconsistentPosition` or `TooComplex`.

    >>> certain_cells([[1, 9, 9]], 1)
    (array([[False, False,  True]]), array([[False,  True, False]]))
    """
    given = as_positions(
        views, mines, trust_flags, max_states, (2, 3), density, cut_edges, topology
    )
    safe = is_covered(given.views)
    mined = safe.copy()
    for part, solution in given.solve_exactly(certainty_only=True):
        safe[part] &= solution.mask_of(0)
        mined[part] &= solution.mask_of(1)
    return given.as_given(safe), given.as_given(mined)


def analyze_consistent(given: GivenPositions) -> Analysis:
    """`analyze` for one checked position, which raises with the cause if no layout fits it."""
    found = analyze_given(given).take(0)
    if not found.consistent:
        next(given.solve_exactly())  # raises
    return found


def analyze_stack(
    views: Bytes,
    mines: Ints | int | None,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: Topology = SQUARE,
) -> Analysis:
    """`analyze` without its checks, for uint8 views of (positions, rows, cols)."""
    totals = None if mines is None else np.broadcast_to(mines, len(views))
    budget = max_states or default_max_states(views.shape[1] * views.shape[2])
    given = GivenPositions(views, totals, trust_flags, budget, is_single=False, topology=topology)
    return analyze_given(given)


def analyze_given(given: GivenPositions) -> Analysis:
    """`analyze` for a checked stack."""
    if alone := given.solve_alone():
        consistent, exact = np.ones((2, 1), dtype=bool)
        return Analysis(alone[0][np.newaxis], consistent, exact, np.array([alone[1]]))
    found = _collect(given.views, given.solve())
    return replace(found, probabilities=np.ascontiguousarray(given.inside(found.probabilities)))


def _collect(views: Bytes, parts: Iterable[tuple[slice, Solution]]) -> Analysis:
    count = len(views)
    consistent, exact = np.empty((2, count), dtype=bool)
    found = Analysis(np.empty(views.shape), consistent, exact, np.empty(count))
    for part, solution in parts:
        chances, logs = found.probabilities[part], found.log_layouts[part]
        solution.write_probabilities(chances)
        logs[:] = np.where(solution.consistent, solution.counting.chances.log_layouts, -np.inf)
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
    own = solution.counting.constraints.select(np.arange(len(solution.consistent)) == position)
    estimate = estimate_position(own, solution.counting.webs.get(position))
    grid, cells = solution.settled[:2]
    chances[grid.unpad(cells)[position] == UNDECIDED] = estimate.chances[-1]
    chances.ravel()[grid.stack_index(own.frontiers.place) % chances.size] = estimate.chances[:-1]
    return estimate.log_layouts
