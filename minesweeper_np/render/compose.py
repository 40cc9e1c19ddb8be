"""Putting a picture together from checked parts: its size, its cells or overview, and its key."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from minesweeper_np.core.arrays import Floats
from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import COVERED, FLAG, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.windows import Window, shape_of
from minesweeper_np.render import look
from minesweeper_np.render.detail import draw_cells, mark_cells, mark_move
from minesweeper_np.render.figures import DPI, new_figure, set_title
from minesweeper_np.render.frame import (
    SCALE_INCHES,
    add_key,
    add_scale,
    fit_margins,
    label_axes,
    swatch,
)
from minesweeper_np.render.overview import MOST_BLOCKS, Overview, zoom_out
from minesweeper_np.render.scales import RISK_SCALE
from minesweeper_np.render.scene import Scene
from minesweeper_np.solver.proofs.steps import Proof

_CELL_PIXELS, _FEWEST_CELL_PIXELS = 40, 16
_BOARD_PIXELS = 1800  # cells shrink to keep within this, while they can
_FEWEST_OVERVIEW_PIXELS = 80


def _pixels(shape: Shape, zoomed: Overview | None) -> tuple[float, float]:
    """The height and width of the board. A cell, or a block, is a whole number of pixels."""
    if zoomed is None:
        cell = min(max(_BOARD_PIXELS // max(shape), _FEWEST_CELL_PIXELS), _CELL_PIXELS)
        return shape[0] * cell, shape[1] * cell
    blocks = np.divide(shape, zoomed.block)
    height, width = np.maximum(blocks * round(MOST_BLOCKS / blocks.max()), _FEWEST_OVERVIEW_PIXELS)
    return height, width


def _draw_overview(ax: Axes, zoomed: Overview) -> list[Line2D]:
    bottom, right = np.multiply(zoomed.image.shape[:2], zoomed.block) - 0.5
    pixels = np.rint(zoomed.image * 255).astype(np.uint8)
    ax.imshow(pixels, extent=(-0.5, right, bottom, -0.5), origin="upper", interpolation="none")
    return [swatch(colour, meaning) for colour, meaning in zoomed.key.items()]


def _draw_move(ax: Axes, window: Window, move: tuple[int, int], overview: bool) -> list[Line2D]:
    if not all(span.start <= place < span.stop for span, place in zip(window, move, strict=True)):
        return []
    row, col = move[0] - window[0].start, move[1] - window[1].start
    if overview:
        ax.plot(col, row, "s", ms=9, mfc="none", mec=look.INK, mew=1.6, clip_on=False)
    else:
        mark_move(ax, row, col)
    return [swatch(look.INK, f"move ({move[0]:,}, {move[1]:,})", hollow=True)]


def _draw_proof(ax: Axes, window: Window, proof: Proof, overview: bool) -> list[Line2D]:
    """Frames round the clues, and round the cells that they decide."""
    kinds = [
        ("clue", look.ORANGE, proof.clues),
        ("proved mine", look.FLAG_RED, [cell for step in proof.steps for cell in step.mines]),
        ("proved safe", look.BLUE, [cell for step in proof.steps for cell in step.safe]),
    ]
    key, shape = [], shape_of(window)
    for meaning, colour, cells in kinds:
        places = np.array(cells, dtype=np.int64).reshape(-1, 2) - [span.start for span in window]
        rows, cols = places[((places >= 0) & (places < shape)).all(axis=1)].T
        if not len(rows):
            continue
        if overview:
            ax.plot(cols, rows, "s", ms=5, mfc="none", mec=colour, mew=1.2)
        else:
            where = np.zeros(shape, dtype=bool)
            where[rows, cols] = True
            mark_cells(ax, where, colour)
        key.append(swatch(colour, meaning, hollow=True))
    return key


def compose(
    scene: Scene,
    window: Window,
    *,
    overview: bool,
    risks: Floats | None,
    move: tuple[int, int] | None,
    proof: Proof | None,
    title: str,
    ax: Axes | None,
) -> Figure:
    """The figure that `draw` returns."""
    if ax is not None and not isinstance(ax, Axes):
        raise MinesweeperError(f"ax must be a Matplotlib axes, got {quote(ax)}")
    rows, cols = shape = shape_of(window)
    zoomed = zoom_out(scene, window, risks) if overview else None
    height, width = _pixels(shape, zoomed)
    is_ours = ax is None
    if ax is None:
        ax = new_figure(width / DPI, height / DPI, layout="none").add_axes((0, 0, 1, 1))
    set_title(ax, title, inches=max(ax.bbox.width / ax.figure.dpi, 4))

    if zoomed is None:
        draw_cells(ax, scene.read(window), risks)
    key, scale = ([], None) if zoomed is None else (_draw_overview(ax, zoomed), zoomed.scale)
    if risks is not None:
        scale = RISK_SCALE
        if overview or (risks[np.isin(scene.read(window), (COVERED, FLAG))] == 0).any():
            key.insert(0, swatch(look.LIGHT_BLUE, "safe"))
    if proof is not None:
        key += _draw_proof(ax, window, proof, overview)
    if move is not None:
        key += _draw_move(ax, window, move, overview)
    label_axes(ax, window, stretch=(height / rows) / (width / cols))
    if scale:
        add_scale(ax, scale)
    if key:
        add_key(ax, key, left=SCALE_INCHES + 0.4 if scale else 0)

    figure: Figure = ax.figure.figure  # the whole figure, also from within a subfigure
    if is_ours:
        fit_margins(figure, ax)
    return figure
