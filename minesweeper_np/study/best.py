"""The guesses of the strategy "best"."""

from minesweeper_np.engine.arrays import Bytes, Ints
from minesweeper_np.solver.analysis import Analysis
from minesweeper_np.solver.safest import safest_cells


class Guesser:
    """Picks a flat cell for each position that has no certainly safe one."""

    def __init__(self, *, effort: int = 1) -> None:
        self.effort = effort

    def __call__(self, views: Bytes, mines: object, analysis: Analysis) -> Ints:
        return safest_cells(views, analysis.probabilities)
