"""Putting a picture together: its cells or its overview, the marks on it, its labels and its key.

All the cells that show one shape are one Matplotlib collection. Shapes and text alike are sized in
cells, so they fit whatever axes they are drawn on. The axes count from the window's corner, and the
labels are written from Python integers, so they are exact however far out the window lies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Affine2D, AffineDeltaTransform, ScaledTranslation, Transform

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats
from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import COVERED, EXPLODED, FLAG, MINE, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.windows import Window, shape_of
from minesweeper_np.render import look
from minesweeper_np.render.figures import DPI, new_figure, set_title
from minesweeper_np.render.overview import MOST_BLOCKS, RISK_SCALE, Overview, Scale, risk_colours
from minesweeper_np.solver.proofs.steps import Proof

_DARK_FROM = 0.58  # the risk from which white is the easier to read
_FONT_SIZE = 8
_SCALE_INCHES = 2.2
_LETTER_INCHES = 0.075
_MARGIN_PIXELS = 18
_CELL_PIXELS, _FEWEST_CELL_PIXELS = 40, 16
_BOARD_PIXELS = 1800  # cells shrink to keep within this, while they can
_FEWEST_OVERVIEW_PIXELS = 80
_HEXAGON_ROW = 3**0.5 / 2  # the distance between rows, in widths of a cell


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


@dataclass(frozen=True)
class _Canvas:
    """Axes with cell (row, col) at y = row and x = col. A hexagon lies row / 2 further right."""

    ax: Axes
    hexagonal: bool

    @property
    def places(self) -> Transform:
        """From (col, row) to the display."""
        return Affine2D.from_values(1, 0, self.hexagonal / 2, 1, 0, 0) + self.ax.transData

    @property
    def upright(self) -> Affine2D:
        """Keeps a shape's proportions where the rows are closer than the columns."""
        return Affine2D().scale(1, 1 / _HEXAGON_ROW if self.hexagonal else 1)

    def tile(self, width: float = 0.92, corner: float = 0.13) -> Floats:
        return look.hexagon(width) if self.hexagonal else look.rounded_square(width, corner)

    def frame(self, outer: float, inner: float) -> Path:
        rings = self.tile(outer, 0.24), self.tile(inner, 0.12)[::-1]
        return Path.make_compound_path(*map(_outline, rings))

    def stamp(self, shape: Path, where: Bools, colours: str | Floats) -> None:
        """Draw `shape` on each cell of `where`."""
        if where.any():
            stamps = PathCollection(
                [shape.transformed(self.upright)],
                offsets=np.argwhere(where)[:, ::-1],
                offset_transform=self.places,
                transform=AffineDeltaTransform(cast(Any, self.ax.transData)),
                facecolors=colours,
                linewidths=0,
                snap=False,
            )
            self.ax.add_collection(stamps, autolim=False)

    def stamp_symbol(self, symbol: look.Symbol, where: Bools, *, pale: bool = False) -> None:
        for colour, polygon in symbol:
            self.stamp(_outline(polygon), where, look.PAPER if pale else colour)


def _draw_risks(canvas: _Canvas, view: Bytes, risks: Floats) -> None:
    dark = risks >= _DARK_FROM
    covered, flagged = view == COVERED, view == FLAG
    unknown = covered | flagged
    canvas.stamp(_outline(canvas.tile()), unknown, risk_colours(risks[unknown]))
    for pale in (False, True):
        canvas.stamp_symbol(look.FLAG_SYMBOL, flagged & (dark == pale), pale=pale)
    labels = percent_labels(risks)
    for label in np.unique(labels[covered]):
        cells = covered & (labels == label)
        letters = _lettering(str(label), 0.42 if len(label) < 3 else 0.36, bold=False)
        canvas.stamp(letters, cells & dark, look.PAPER)
        canvas.stamp(letters, cells & ~dark, look.INK)


def _draw_cells(canvas: _Canvas, view: Bytes, risks: Floats | None) -> None:
    ax, (rows, cols) = canvas.ax, view.shape
    if canvas.hexagonal:
        for width, colour in ((1.03, look.GRID), (0.97, look.REVEALED_TILE)):
            canvas.stamp(_outline(canvas.tile(width)), np.ones(view.shape, dtype=bool), colour)
    else:
        ax.set_facecolor(look.REVEALED_TILE)
        grid: dict[str, Any] = {"colors": look.GRID, "linewidths": 0.5, "zorder": 0.5}
        ax.hlines(np.arange(rows - 1) + 0.5, -0.5, cols - 0.5, **grid)
        ax.vlines(np.arange(cols - 1) + 0.5, -0.5, rows - 0.5, **grid)
    for number, colour in look.NUMBER_COLOURS.items():
        canvas.stamp(_lettering(str(number), 0.66, bold=True), view == number, colour)
    for code in (COVERED, FLAG, MINE, EXPLODED) if risks is None else (MINE, EXPLODED):
        (colour, _), *symbol = look.TILES[code]
        canvas.stamp_symbol([(colour, canvas.tile()), *symbol], view == code)
    if risks is not None:
        _draw_risks(canvas, view, risks)


def _round_numbers(span: slice, most: float) -> range:
    """The multiples in `span` of the least round step that gives about `most` of them."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if span.stop - span.start <= step * max(most, 1))
    multiples = range(-(-span.start // step) * step, span.stop, step)
    return multiples or range(span.start, span.start + 1)


def _extent(shape: Shape, hexagonal: bool) -> tuple[float, float]:
    """The rows and columns that a board covers. Hexagons slant, and their corners stand out."""
    rows, cols = shape
    return (rows + 0.4, cols + (rows - 1) / 2) if hexagonal else shape


def _label_axes(canvas: _Canvas, window: Window, stretch: float) -> None:
    """Show just the window, row 0 on top, with cells `stretch` times as tall as they are wide."""
    ax, (rows, cols), (tall, wide) = canvas.ax, window, _extent(shape_of(window), canvas.hexagonal)
    top = (rows.stop - rows.start - 1 - tall) / 2
    ax.set_xlim(-0.5, wide - 0.5)
    ax.set_ylim(top + tall, top)
    ax.set_aspect(stretch)
    ax.apply_aspect()
    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    label_width = len(f"{cols.stop - 1:,}") * _LETTER_INCHES + 0.1
    for axis, span, most in (
        (ax.xaxis, cols, min(width * (cols.stop - cols.start) / wide / label_width, 60)),
        (ax.yaxis, rows, min(height / 0.2, 60)),
    ):
        cells = span.stop - span.start
        numbers = _round_numbers(span, most if cells <= most else min(most, 12))
        axis.set_ticks([n - span.start for n in numbers], [f"{n:,}" for n in numbers])
        axis.set_minor_locator(NullLocator())
    ax.xaxis.tick_top()
    ax.tick_params(colors=look.FAINT_INK, labelsize=_FONT_SIZE, length=2.5, width=0.6, pad=2)
    ax.grid(False)
    ax.spines[:].set(color=look.GRID, linewidth=0.8, visible=not canvas.hexagonal)


def _inches_from_corner(ax: Axes) -> Transform:
    """Places in inches from the board's lower left corner, wherever the axes are later moved."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(0, 0, cast(Any, ax.transAxes))


def _swatch(colour: str, label: str, *, hollow: bool = False) -> Line2D:
    """An entry of the key."""
    fill, edge, line = ("none", colour, 1.6) if hollow else (colour, look.GRID, 0.6)
    return Line2D([], [], ls="", marker="s", ms=9, mfc=fill, mec=edge, mew=line, label=label)


def _add_key(ax: Axes, swatches: Sequence[Line2D], *, left: float = 0) -> Legend:
    """A row of swatches below the board, starting `left` inches in."""
    return ax.legend(
        handles=swatches,
        loc="center left",
        bbox_to_anchor=(left, -0.22),
        bbox_transform=_inches_from_corner(ax),
        ncols=len(swatches),
        frameon=False,
        fontsize=_FONT_SIZE,
        labelcolor=look.INK,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1.4,
    )


def _add_scale(ax: Axes, scale: Scale) -> None:
    """A colour bar below the board."""
    bar = ax.inset_axes((0.08, -0.27, _SCALE_INCHES, 0.1), transform=_inches_from_corner(ax))
    ax.figure.colorbar(ScalarMappable(cmap=scale.colours), bar, location="bottom")
    bar.set_xticks(list(scale.ticks), list(scale.ticks.values()))
    bar.set_xlabel(scale.meaning, size=_FONT_SIZE, color=look.INK, labelpad=2)
    bar.spines[:].set_visible(False)
    bar.tick_params(colors=look.FAINT_INK, labelsize=_FONT_SIZE, length=2, width=0.6, pad=2)


def _fit_margins(figure: Figure, ax: Axes) -> None:
    """Grow a figure that `ax` fills until the labels fit, by whole pixels so cells stay sharp."""
    board, whole = ax.bbox.frozen(), ax.get_tightbbox()
    if whole is None:
        return
    left, bottom = (_MARGIN_PIXELS + round(gap) for gap in (-whole.x0, -whole.y0))
    width, height = (2 * _MARGIN_PIXELS + round(side) for side in whole.size)
    figure.set_size_inches(width / figure.dpi, height / figure.dpi)
    ax.set_position((left / width, bottom / height, board.width / width, board.height / height))


def _pixels(shape: Shape, shown: Bytes | Overview) -> tuple[float, float]:
    """The height and width of the board. A cell, or a block, is a whole number of pixels."""
    if not isinstance(shown, Overview):
        cell = min(max(_BOARD_PIXELS // max(shape), _FEWEST_CELL_PIXELS), _CELL_PIXELS)
        return shape[0] * cell, shape[1] * cell
    blocks = np.divide(shape, shown.block)
    height, width = np.maximum(blocks * round(MOST_BLOCKS / blocks.max()), _FEWEST_OVERVIEW_PIXELS)
    return height, width


def _draw_overview(canvas: _Canvas, zoomed: Overview) -> list[Line2D]:
    bottom, right = np.multiply(zoomed.image.shape[:2], zoomed.block) - 0.5
    pixels = np.rint(zoomed.image * 255).astype(np.uint8)
    image = canvas.ax.imshow(
        pixels, extent=(-0.5, right, bottom, -0.5), origin="upper", interpolation="none"
    )
    if canvas.hexagonal:
        image.set_transform(canvas.places)
    return [_swatch(colour, meaning) for colour, meaning in zoomed.key.items()]


def _draw_move(
    canvas: _Canvas, window: Window, move: tuple[int, int], overview: bool
) -> list[Line2D]:
    if not all(span.start <= place < span.stop for span, place in zip(window, move, strict=True)):
        return []
    ax, row = canvas.ax, move[0] - window[0].start
    col = move[1] - window[1].start + canvas.hexagonal * row / 2
    if overview:
        ax.plot(col, row, "s", ms=9, mfc="none", mec=look.INK, mew=1.6, clip_on=False)
    else:
        placed = canvas.frame(1.14, 0.9).transformed(canvas.upright.translate(col, row))
        ax.add_artist(PathPatch(placed, facecolor=look.INK, linewidth=0, zorder=3, clip_on=False))
    return [_swatch(look.INK, f"move ({move[0]:,}, {move[1]:,})", hollow=True)]


def _draw_proof(canvas: _Canvas, window: Window, proof: Proof, overview: bool) -> list[Line2D]:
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
            canvas.ax.plot(
                cols + canvas.hexagonal * rows / 2, rows, "s", ms=5, mfc="none", mec=colour, mew=1.2
            )
        else:
            where = np.zeros(shape, dtype=bool)
            where[rows, cols] = True
            canvas.stamp(canvas.frame(1.0, 0.76), where, colour)
        key.append(_swatch(colour, meaning, hollow=True))
    return key


def compose(
    shown: Bytes | Overview,
    window: Window,
    hexagonal: bool,
    *,
    risks: Floats | None,
    move: tuple[int, int] | None,
    proof: Proof | None,
    title: str,
    ax: Axes | None,
) -> Figure:
    """The figure that `draw` returns. `shown` is the view of the window, or its overview."""
    if ax is not None and not isinstance(ax, Axes):
        raise MinesweeperError(f"ax must be a Matplotlib axes, got {quote(ax)}")
    rows, cols = shape = shape_of(window)
    overview = isinstance(shown, Overview)
    (height, width), (tall, wide) = _pixels(shape, shown), _extent(shape, hexagonal)
    row_height = height / rows * (_HEXAGON_ROW if hexagonal else 1)
    stretch = row_height / (width / cols)
    if hexagonal:
        height, width = row_height * tall, width / cols * wide
    is_ours = ax is None
    if ax is None:
        ax = new_figure(width / DPI, height / DPI, layout="none").add_axes((0, 0, 1, 1))
    set_title(ax, title, inches=max(ax.bbox.width / ax.figure.dpi, 4))

    canvas, key, scale = _Canvas(ax, hexagonal), [], None
    if risks is not None and (
        isinstance(shown, Overview) or (risks[np.isin(shown, (COVERED, FLAG))] == 0).any()
    ):
        key.append(_swatch(look.LIGHT_BLUE, "safe"))
    if isinstance(shown, Overview):
        key += _draw_overview(canvas, shown)
        scale = shown.scale
    else:
        _draw_cells(canvas, shown, risks)
    if risks is not None:
        scale = RISK_SCALE
    if proof is not None:
        key += _draw_proof(canvas, window, proof, overview)
    if move is not None:
        key += _draw_move(canvas, window, move, overview)
    _label_axes(canvas, window, stretch)
    if scale:
        _add_scale(ax, scale)
    if key:
        _add_key(ax, key, left=_SCALE_INCHES + 0.4 if scale else 0)

    figure: Figure = ax.figure.figure  # the whole figure, also from within a subfigure
    if is_ours:
        _fit_margins(figure, ax)
    return figure
