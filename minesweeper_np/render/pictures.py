"""Pictures of boards: cell by cell where the cells can be read, and zoomed out where not.

A game, a view or a layout is first reduced to a `Scene`, which reads any window of it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from minesweeper_np.core import extras
from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints
from minesweeper_np.core.atomic import FilePath
from minesweeper_np.core.checks import (
    as_array,
    as_cell,
    as_layouts,
    as_shape,
    as_switch,
    as_views,
    flat_mines,
    is_sparse,
    quote,
)
from minesweeper_np.core.codes import COVERED, MINE, Shape, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.core.windows import Window, as_window, grown, shape_of, within
from minesweeper_np.core.words import counted
from minesweeper_np.engine.game import BareGame
from minesweeper_np.engine.sparse.board import SparseBoard
from minesweeper_np.render.figures import check_picture_path, png_bytes, save_figure
from minesweeper_np.solver.proofs.steps import Proof

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from minesweeper_np.render.overview import Overview

_MOST_SPARSE_CELLS_READ = 8192 * 8192
OVERVIEW_ABOVE_SIDE = 100
MAX_DETAILED_SIDE = 256
NOTEBOOK_PIXELS = 900
_NOTEBOOK_CELLS = 4096 * 4096  # more would keep the user waiting
_NOTEBOOK_CORNER = slice(0, 24), slice(0, 40)


@dataclass(frozen=True)
class Scene:
    """A board as it may be seen. A layout is seen with every cell shown."""

    shape: Shape
    read: Callable[[Window], Bytes]
    caption: str = ""
    sparse: BareGame | Ints | None = None  # the game or flat mines, maybe too large to read
    topology: Topology = SQUARE

    def zoomed_out(self, window: Window, risks: Floats | None) -> "Overview":
        """The overview that suits the board."""
        from minesweeper_np.render import overview

        if risks is not None:
            return overview.risk_overview(self.read, window, risks)
        if self.sparse is not None and math.prod(shape_of(window)) > _MOST_SPARSE_CELLS_READ:
            return overview.census_overview(self.sparse, self.shape[1], window)
        if self.topology == SQUARE:
            return overview.openings_overview(self.read, window)
        wraps = self.topology.wrap and shape_of(window) == self.shape  # a window has no seams
        steps = Topology(self.topology.offsets, wrap=wraps)
        return overview.labelled_overview(self.read, window, steps)


def size_caption(shape: Shape, mines: int | None, topology: Topology = SQUARE) -> str:
    """The usual title of a picture."""
    size = topology.sized(f"{shape[0]:,}", f"{shape[1]:,}")
    return size + ("" if mines is None else f", {counted(mines, 'mine')}")


def _game_scene(game: BareGame) -> Scene:
    caption = f"{size_caption(game.shape, game.mines, game.topology)}: {game.status.name.lower()}"
    if game.status < Status.WON and game.mines_left != game.mines:
        caption += f", {game.mines_left:,} left"
    sparse = game if game.storage == "sparse" else None
    return Scene(game.shape, lambda window: game.view(*window), caption, sparse, game.topology)


def _solution(layout: Bools, topology: Topology, window: Window) -> Bytes:
    shape = as_shape(layout.shape)
    context = grown(window, max(shape) if topology.wrap else topology.reach, shape)
    view = topology.count_neighbours(layout[context])[within(window, context)]
    return np.maximum(view, layout[window] * np.uint8(MINE))


def _could_be_window(grid: Array, topology: Topology) -> bool:
    """Whether each 1 among 0s could count a mine that lies outside the grid, and beside no 0."""
    steps, reach = Topology(topology.offsets), topology.reach
    if grid[reach:-reach, reach:-reach].any():
        return False
    ones, zeros = (np.pad(grid == number, reach) for number in (1, 0))
    return not (ones & ~steps.dilate(~(ones | steps.dilate(zeros)))).any()


def _is_layout(grid: Array, topology: Topology, has_risks: bool) -> bool:
    if grid.dtype.kind == "b" or grid.ndim != 2 or not grid.size or grid.max() > 1:
        return grid.dtype.kind == "b"
    if grid.dtype != np.uint8 or not _could_be_window(grid, topology):
        return True
    if grid.any() and not has_risks:  # only a view has risks, and blank boards look alike
        raise MinesweeperError(
            "this uint8 board of 0s and 1s could be a layout or a window of a view: give a layout "
            "as board.astype(bool), or give the whole view or the game with window="
        )
    return False


def as_scene(board: object, topology: Topology = SQUARE, *, has_risks: bool = False) -> Scene:
    """A `Game`, a view, or a dense or sparse layout."""
    if isinstance(board, BareGame):
        if topology not in (SQUARE, board.topology):
            raise MinesweeperError(f"the game's topology is {board.topology!r}, not {topology!r}")
        return _game_scene(board)
    if is_sparse(board) and topology != SQUARE:
        board = as_layouts(board)
    if is_sparse(board):
        shape, cells = flat_mines(board)
        solution = SparseBoard(shape, cells).solution
        return Scene(shape, solution, size_caption(shape, len(cells)), cells)
    grid = as_array(board, "board", masked=COVERED)
    if grid.dtype.kind not in "biuf":
        raise MinesweeperError(f"board must be a Game, a view or a layout, got {quote(board)}")
    if _is_layout(grid, topology, has_risks):
        layout = as_layouts(grid, "board")
        shape = as_shape(layout.shape)
        mines = int(np.count_nonzero(layout))
        read = partial(_solution, layout, as_topology(topology, shape))
        return Scene(shape, read, size_caption(shape, mines, topology), None, topology)
    view = as_views(grid, "board")
    return Scene(as_shape(view.shape), view.__getitem__, topology=topology)


def _wants_overview(overview: object, shape: Shape) -> bool:
    if overview is None:
        return max(shape) > OVERVIEW_ABOVE_SIDE
    if not as_switch(overview, "overview") and max(shape) > MAX_DETAILED_SIDE:
        raise MinesweeperError(
            f"{shape[0]} x {shape[1]} cells are too many to draw one by one: draw an "
            f"overview, or a window of at most {MAX_DETAILED_SIDE} cells per side"
        )
    return bool(overview)


def _as_risks(probabilities: object, shape: Shape, window: Window) -> Floats:
    """The window's share of chances that were given for the board or for the window."""
    risks = as_array(probabilities, "probabilities")
    if risks.dtype.kind not in "biuf":
        raise MinesweeperError(f"probabilities must be numbers, got {quote(probabilities)}")
    if risks.shape == shape:
        risks = risks[window]
    if risks.shape != shape_of(window):
        raise MinesweeperError(
            f"probabilities must have the shape of the board, {shape}, or of the window; "
            f"got {risks.shape}"
        )
    for extreme in (risks.min(), risks.max()):
        if not 0 <= extreme <= 1:
            raise MinesweeperError(f"probabilities must be from 0 to 1, got {quote(extreme)}")
    return risks.astype(np.float64, copy=False)


def draw(
    board: object,
    *,
    topology: str = "square",
    window: tuple[slice, slice] | None = None,
    probabilities: object = None,
    move: tuple[int, int] | None = None,
    proof: Proof | None = None,
    overview: bool | None = None,
    title: str | None = None,
    ax: "Axes | None" = None,
) -> "Figure":
    """Draw a `Game`, a uint8 view, or a dense or sparse layout, and return the Matplotlib figure.

    A game is drawn as its player sees it. `window` is two slices, such as `np.s_[:20, 100:160]`.
    `probabilities`, shaped like the board or the window, colours the covered cells, and `move`
    marks one cell. `proof`, from `explain`, frames its clues and the cells that they decide.
    `overview` zooms out, as is done by default when a side has more than 100 cells. `ax` is an axes
    of your own to draw on. `topology` is that of a view or a layout; a game knows its own.
    """
    extras.require("plot")
    from minesweeper_np.render.compose import compose

    scene = as_scene(board, as_topology(topology), has_risks=probabilities is not None)
    if proof is not None and not isinstance(proof, Proof):
        raise MinesweeperError(f"proof must be a Proof from explain, got {quote(proof)}")
    if proof is not None:
        as_cell(proof.cell, scene.shape, "the proof's cell")
    part = as_window(window, scene.shape)
    zooms_out = _wants_overview(overview, shape_of(part))
    risks = None if probabilities is None else _as_risks(probabilities, scene.shape, part)
    cell = None if move is None else as_cell(move, scene.shape, "move")
    shown = scene.zoomed_out(part, risks) if zooms_out else scene.read(part)
    title = scene.caption if title is None else title
    hexagonal = scene.topology.is_hexagonal
    return compose(shown, part, hexagonal, risks=risks, move=cell, proof=proof, title=title, ax=ax)


def save_picture(path: FilePath, board: object, **options: Any) -> None:
    """Write `draw(board, **options)` to a .png, .svg or .pdf file."""
    check_picture_path(path)
    save_figure(path, draw(board, **options))


def notebook_png(game: BareGame) -> bytes:
    """What a notebook shows for `game`: all of it, or the top left corner of a very large one."""
    is_large = game.shape[0] * game.shape[1] > _NOTEBOOK_CELLS
    title = f"The top left corner of {as_scene(game).caption}" if is_large else None
    figure = draw(game, window=_NOTEBOOK_CORNER if is_large else None, title=title)
    return png_bytes(figure, NOTEBOOK_PIXELS)
