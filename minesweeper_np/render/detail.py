"""A view cell by cell, in vector shapes, with or without its probability map.

All the cells that show one shape are one Matplotlib collection. Shapes and text alike are sized in
cells, so they fit whatever axes they are drawn on.
"""

from functools import cache
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, AffineDeltaTransform

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats
from minesweeper_np.core.codes import COVERED, EXPLODED, FLAG, MINE
from minesweeper_np.render import look
from minesweeper_np.render.scales import risk_colours

_DARK_FROM = 0.58  # the risk from which white is the easier to read


def percent_labels(risks: Floats) -> Array:
    """Whole percentages, where only a certain cell reads 0 or 100.

    >>> percent_labels(np.array([0, 0.001, 0.5, 0.999, 1])).tolist()
    ['0', '<1', '50', '>99', '100']
    """
    labels = np.rint(risks * 100).astype(int).astype("U3")
    labels[(labels == "0") & (risks > 0)] = "<1"
    labels[(labels == "100") & (risks < 1)] = ">99"
    return labels


def _outline(polygon: Floats) -> Path:
    return Path(np.vstack([polygon, polygon[:1]]), closed=True)


@cache
def _lettering(text: str, size: float, bold: bool) -> Path:
    font = FontProperties(family="DejaVu Sans", weight="bold" if bold else "normal")
    letters = TextPath((0, 0), text, size=100, prop=font)
    corners = np.asarray(letters.vertices)[letters.codes != Path.CLOSEPOLY]
    centre_x, centre_y = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return letters.transformed(
        Affine2D().translate(-centre_x, -centre_y).scale(size / 100, -size / 100)
    )


def _stamp(ax: Axes, shape: Path, where: Bools, colours: str | Floats) -> None:
    """Draw `shape` on each cell of `where`."""
    if where.any():
        stamps = PathCollection(
            [shape],
            offsets=np.argwhere(where)[:, ::-1],
            offset_transform=ax.transData,
            transform=AffineDeltaTransform(cast(Any, ax.transData)),
            facecolors=colours,
            linewidths=0,
            snap=False,
        )
        ax.add_collection(stamps, autolim=False)


def _stamp_symbol(ax: Axes, symbol: look.Symbol, where: Bools, *, pale: bool = False) -> None:
    for colour, polygon in symbol:
        _stamp(ax, _outline(polygon), where, look.PAPER if pale else colour)


def _draw_risks(ax: Axes, view: Bytes, risks: Floats) -> None:
    dark = risks >= _DARK_FROM
    covered, flagged = view == COVERED, view == FLAG
    unknown = covered | flagged
    _stamp(ax, _outline(look.rounded_square()), unknown, risk_colours(risks[unknown]))
    for pale in (False, True):
        _stamp_symbol(ax, look.FLAG_SYMBOL, flagged & (dark == pale), pale=pale)
    labels = percent_labels(risks)
    for label in np.unique(labels[covered]):
        cells = covered & (labels == label)
        letters = _lettering(str(label), 0.42 if len(label) < 3 else 0.36, bold=False)
        _stamp(ax, letters, cells & dark, look.PAPER)
        _stamp(ax, letters, cells & ~dark, look.INK)


def draw_cells(ax: Axes, view: Bytes, risks: Floats | None) -> None:
    """Draw `view` with cell (row, col) centred on x = col, y = row."""
    rows, cols = view.shape
    ax.set_facecolor(look.REVEALED_TILE)
    grid: dict[str, Any] = {"colors": look.GRID, "linewidths": 0.5, "zorder": 0.5}
    ax.hlines(np.arange(rows - 1) + 0.5, -0.5, cols - 0.5, **grid)
    ax.vlines(np.arange(cols - 1) + 0.5, -0.5, rows - 0.5, **grid)
    for number, colour in look.NUMBER_COLOURS.items():
        _stamp(ax, _lettering(str(number), 0.66, bold=True), view == number, colour)
    for code in (COVERED, FLAG, MINE, EXPLODED) if risks is None else (MINE, EXPLODED):
        _stamp_symbol(ax, look.TILES[code], view == code)
    if risks is not None:
        _draw_risks(ax, view, risks)


def _frame(outer: float, inner: float) -> Path:
    return Path.make_compound_path(
        _outline(look.rounded_square(outer, 0.24)), _outline(look.rounded_square(inner, 0.12)[::-1])
    )


def mark_move(ax: Axes, row: int, col: int) -> None:
    """A frame round one cell."""
    placed = _frame(1.14, 0.9).transformed(Affine2D().translate(col, row))
    ax.add_artist(PathPatch(placed, facecolor=look.INK, linewidth=0, zorder=3, clip_on=False))


def mark_cells(ax: Axes, where: Bools, colour: str) -> None:
    """A frame just inside each cell of `where`."""
    _stamp(ax, _frame(1.0, 0.76), where, colour)
