"""What a picture is of: a game, a view or a layout, each reduced to a reader of windows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints
from minesweeper_np.core.checks import (
    as_array,
    as_layouts,
    as_shape,
    as_views,
    flat_mines,
    is_sparse,
    quote,
)
from minesweeper_np.core.codes import COVERED, MINE, Shape, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.stencils import count_neighbours
from minesweeper_np.core.windows import Window, grown, within
from minesweeper_np.core.words import counted
from minesweeper_np.engine.game import BareGame
from minesweeper_np.engine.sparse.board import SparseBoard

Reader = Callable[[Window], Bytes]


@dataclass(frozen=True)
class Scene:
    """A board as it may be seen. A layout is seen with every cell shown."""

    shape: Shape
    read: Reader
    caption: str = ""
    sparse: BareGame | Ints | None = None  # the game or flat mines, maybe too large to read


def size_caption(shape: Shape, mines: int | None) -> str:
    """The usual title of a picture."""
    return f"{shape[0]:,} x {shape[1]:,}" + ("" if mines is None else f", {counted(mines, 'mine')}")


def _game_scene(game: BareGame) -> Scene:
    caption = f"{size_caption(game.shape, game.mines)}: {game.status.name.lower()}"
    if game.status < Status.WON and game.mines_left != game.mines:
        caption += f", {game.mines_left:,} left"
    sparse = game if game.storage == "sparse" else None
    return Scene(game.shape, lambda window: game.view(*window), caption, sparse)


def _solution(layout: Bools, window: Window) -> Bytes:
    context = grown(window, 1, as_shape(layout.shape))
    view = count_neighbours(layout[context])[within(window, context)]
    return np.maximum(view, layout[window] * np.uint8(MINE))


def _is_layout(grid: Array) -> bool:
    """A view of only 0 and 1 is a window, with its 1s on the rim: their mines lie outside it."""
    if grid.dtype.kind not in "iuf" or grid.ndim != 2 or not grid.size:
        return grid.dtype.kind == "b"
    return bool(grid.max() <= 1 and (grid.dtype != np.uint8 or grid[1:-1, 1:-1].any()))


def as_scene(board: object) -> Scene:
    """A `Game`, a view, or a dense or sparse layout."""
    if isinstance(board, BareGame):
        return _game_scene(board)
    if is_sparse(board):
        shape, cells = flat_mines(board)
        return Scene(
            shape, SparseBoard(shape, cells).solution, size_caption(shape, len(cells)), cells
        )
    grid = as_array(board, "board", masked=COVERED)
    if grid.dtype.kind not in "biuf":
        raise MinesweeperError(f"board must be a Game, a view or a layout, got {quote(board)}")
    if _is_layout(grid):
        layout = as_layouts(grid, "board")
        shape = as_shape(layout.shape)
        mines = int(np.count_nonzero(layout))
        return Scene(shape, partial(_solution, layout), size_caption(shape, mines))
    view = as_views(grid, "board")
    return Scene(as_shape(view.shape), view.__getitem__)
