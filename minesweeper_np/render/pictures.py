"""Pictures of boards: cell by cell where the cells can be read, and zoomed out where not."""

from typing import TYPE_CHECKING, Any

import numpy as np

from minesweeper_np.core import extras
from minesweeper_np.core.arrays import Floats
from minesweeper_np.core.checks import as_array, as_cell, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.windows import Window, as_window, shape_of
from minesweeper_np.engine.game import BareGame
from minesweeper_np.render.figures import FilePath, check_picture_path, png_bytes, save_figure
from minesweeper_np.render.scene import as_scene
from minesweeper_np.solver.proofs.steps import Proof

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

OVERVIEW_ABOVE_SIDE = 100
MAX_DETAILED_SIDE = 256
NOTEBOOK_PIXELS = 900
_NOTEBOOK_CELLS = 4096 * 4096  # more would keep the user waiting
_NOTEBOOK_CORNER = slice(0, 24), slice(0, 40)


def _wants_overview(overview: object, shape: Shape) -> bool:
    if overview is None:
        return max(shape) > OVERVIEW_ABOVE_SIDE
    if not isinstance(overview, bool | np.bool_):
        raise MinesweeperError(f"overview must be True, False or None, got {quote(overview)}")
    if not overview and max(shape) > MAX_DETAILED_SIDE:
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
    of your own to draw on.
    """
    extras.require("plot")
    from minesweeper_np.render.compose import compose

    scene = as_scene(board)
    if proof is not None and not isinstance(proof, Proof):
        raise MinesweeperError(f"proof must be a Proof from explain, got {quote(proof)}")
    if proof is not None:
        as_cell(proof.cell, scene.shape, "the proof's cell")
    shown = as_window(window, scene.shape)
    return compose(
        scene,
        shown,
        overview=_wants_overview(overview, shape_of(shown)),
        risks=None if probabilities is None else _as_risks(probabilities, scene.shape, shown),
        move=None if move is None else as_cell(move, scene.shape, "move"),
        proof=proof,
        title=scene.caption if title is None else title,
        ax=ax,
    )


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
