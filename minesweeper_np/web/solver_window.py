"""The part of a position that the solver is given. It holds only what the player sees.

That is a whole board with its total of mines, while the board is small enough to solve at every
move. Of a larger board it is a window with a margin, where each cell is taken to be a mine at the
board's density. What is certain there is certain on the whole board too.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.windows import EDGES, Window, grown, within
from minesweeper_np.game import Game
from minesweeper_np.solver.analysis import Analysis, analyze
from minesweeper_np.solver.proofs.proof import explain
from minesweeper_np.solver.proofs.steps import Place, Proof

MAX_SOLVED_CELLS = 250_000
MAX_SEARCHED_CELLS = 9_000_000  # a board this large is solved whole once in a while
MARGIN = 24


@dataclass(frozen=True, eq=False)
class SolverWindow:
    """The `view` of a `window`. Cells and windows go in and come out as the board counts them."""

    window: Window
    view: Bytes
    board_shape: Shape
    total: int | None
    density: float

    @classmethod
    def of(cls, game: Game, window: Window, most_cells: int = MAX_SOLVED_CELLS) -> Self:
        """All of a small board, or else `window` and the margin round it."""
        rows, cols = game.shape
        if rows * cols > most_cells:
            return cls.cut(game, grown(window, MARGIN, game.shape))
        return cls((slice(0, rows), slice(0, cols)), game.view(), game.shape, game.mines, 0.5)

    @classmethod
    def seeking_safety(cls, game: Game, window: Window) -> Self:
        """The same, but if that has no safe cell, all of the board unless it is far too large."""
        near = cls.of(game, window)
        is_enough = near.total is not None or near.safe_cells.any()
        return near if is_enough else cls.of(game, window, MAX_SEARCHED_CELLS)

    @classmethod
    def cut(cls, game: Game, window: Window) -> Self:
        """Just `window`, with no total."""
        density = np.clip(game.mines / (game.shape[0] * game.shape[1]), 1e-9, 1 - 1e-9)
        return cls(window, game.view(*window), game.shape, None, float(density))

    @property
    def corner(self) -> Place:
        return self.window[0].start, self.window[1].start

    @property
    def cut_edges(self) -> list[str]:
        """The sides where the board goes on."""
        (rows, cols), (height, width) = self.window, self.board_shape
        beyond = rows.start, height - rows.stop, cols.start, width - cols.stop
        return [name for name, cells in zip(EDGES, beyond, strict=True) if cells]

    @cached_property
    def analysis(self) -> Analysis:
        return analyze(self.view, self.total, density=self.density, cut_edges=self.cut_edges)

    @property
    def safe_cells(self) -> Bools:
        """The covered cells that are certainly safe, as a mask like `view`."""
        safe: Bools = is_covered(self.view) & (self.analysis.probabilities == 0)
        return safe

    def part(self, grid: Array, window: Window) -> Array:
        """What `grid`, which is shaped like `view`, holds in `window`."""
        return grid[within(window, self.window)]

    def nearest(self, mask: Bools, to: Place) -> Place | None:
        """The cell of `mask`, which is shaped like `view`, that is nearest to another."""
        cells = np.argwhere(mask) + self.corner
        if not len(cells):
            return None
        row, col = cells[np.hypot(*(cells - to).T).argmin()].tolist()
        return row, col

    def proof(self, cell: Place | None = None) -> Proof | None:
        """The proof of `cell`, or of the easiest safe cell; `None` if none can be found."""
        top, left = self.corner
        place = None if cell is None else (cell[0] - top, cell[1] - left)
        try:
            proof = explain(self.view, self.total, place, cut_edges=self.cut_edges)
        except TooComplex:
            return None
        return proof and proof.shifted(top, left)
