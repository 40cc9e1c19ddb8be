"""What stands round a board: its rows and columns, the key below it, and the margins.

The axes count from the window's corner, and the labels are written from Python integers, so they
are exact however far out the window lies.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation, Transform

from minesweeper_np.core.windows import Window
from minesweeper_np.render import look
from minesweeper_np.render.scales import Scale

FONT_SIZE = 8
SCALE_INCHES = 2.2
_LETTER_INCHES = 0.075
_MARGIN_PIXELS = 18


def round_numbers(span: slice, most: float) -> range:
    """The multiples in `span` of the least round step that gives about `most` of them."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if span.stop - span.start <= step * max(most, 1))
    multiples = range(-(-span.start // step) * step, span.stop, step)
    return multiples or range(span.start, span.start + 1)


def label_axes(ax: Axes, window: Window, stretch: float) -> None:
    """Show just the window, row 0 on top, with cells `stretch` times as tall as they are wide."""
    rows, cols = window
    ax.set_xlim(-0.5, cols.stop - cols.start - 0.5)
    ax.set_ylim(rows.stop - rows.start - 0.5, -0.5)
    ax.set_aspect(stretch)
    ax.apply_aspect()
    width, height = ax.bbox.width / ax.figure.dpi, ax.bbox.height / ax.figure.dpi
    label_width = len(f"{cols.stop - 1:,}") * _LETTER_INCHES + 0.1
    for axis, span, most in (
        (ax.xaxis, cols, min(width / label_width, 60)),
        (ax.yaxis, rows, min(height / 0.2, 60)),
    ):
        cells = span.stop - span.start
        numbers = round_numbers(span, most if cells <= most else min(most, 12))
        axis.set_ticks([n - span.start for n in numbers], [f"{n:,}" for n in numbers])
        axis.set_minor_locator(NullLocator())
    ax.xaxis.tick_top()
    ax.tick_params(colors=look.FAINT_INK, labelsize=FONT_SIZE, length=2.5, width=0.6, pad=2)
    ax.grid(False)
    ax.spines[:].set(color=look.GRID, linewidth=0.8)


def inches_from_corner(ax: Axes) -> Transform:
    """Places in inches from the board's lower left corner, wherever the axes are later moved."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(0, 0, cast(Any, ax.transAxes))


def swatch(colour: str, label: str, *, hollow: bool = False) -> Line2D:
    """An entry of the key."""
    fill, edge, line = ("none", colour, 1.6) if hollow else (colour, look.GRID, 0.6)
    return Line2D([], [], ls="", marker="s", ms=9, mfc=fill, mec=edge, mew=line, label=label)


def add_key(ax: Axes, swatches: Sequence[Line2D], *, left: float = 0) -> Legend:
    """A row of swatches below the board, starting `left` inches in."""
    return ax.legend(
        handles=swatches,
        loc="center left",
        bbox_to_anchor=(left, -0.22),
        bbox_transform=inches_from_corner(ax),
        ncols=len(swatches),
        frameon=False,
        fontsize=FONT_SIZE,
        labelcolor=look.INK,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1.4,
    )


def add_scale(ax: Axes, scale: Scale) -> None:
    """A colour bar below the board."""
    bar = ax.inset_axes((0.08, -0.27, SCALE_INCHES, 0.1), transform=inches_from_corner(ax))
    ax.figure.colorbar(ScalarMappable(cmap=scale.colours), bar, location="bottom")
    bar.set_xticks(list(scale.ticks), list(scale.ticks.values()))
    bar.set_xlabel(scale.meaning, size=FONT_SIZE, color=look.INK, labelpad=2)
    bar.spines[:].set_visible(False)
    bar.tick_params(colors=look.FAINT_INK, labelsize=FONT_SIZE, length=2, width=0.6, pad=2)


def fit_margins(figure: Figure, ax: Axes) -> None:
    """Grow a figure that `ax` fills until the labels fit, by whole pixels so cells stay sharp."""
    board, whole = ax.bbox.frozen(), ax.get_tightbbox()
    if whole is None:
        return
    left, bottom = (_MARGIN_PIXELS + round(gap) for gap in (-whole.x0, -whole.y0))
    width, height = (2 * _MARGIN_PIXELS + round(side) for side in whole.size)
    figure.set_size_inches(width / figure.dpi, height / figure.dpi)
    ax.set_position((left / width, bottom / height, board.width / width, board.height / height))
