"""Making and saving Matplotlib figures, and the charts: of 3BV, of win rates and of players.

Nothing uses pyplot, so no window opens and no state is kept.
"""

import errno
import io
import os
import textwrap
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from minesweeper_np.core import extras
from minesweeper_np.core.arrays import Array
from minesweeper_np.core.atomic import FilePath, replacing
from minesweeper_np.core.checks import as_array, as_path, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import printable
from minesweeper_np.render import look

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DPI = 150
# Without a date, the same picture is the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}
_MOST_BARS = 250
Rate = tuple[float, tuple[float, float]]  # a mean and its interval


def check_picture_path(path: FilePath) -> str:
    """The format that `path` asks for. Raises now what saving a picture there would raise later."""
    target = Path(as_path(path))
    kind = target.suffix[1:].lower()
    if kind not in _METADATA:
        raise MinesweeperError(
            f"a picture's name must end in .png, .svg or .pdf, got {quote(target.name)}"
        )
    extras.require("plot")
    if target.is_dir() or not target.parent.is_dir():
        code = errno.EISDIR if target.is_dir() else errno.ENOENT
        raise OSError(code, os.strerror(code), os.fspath(path))
    return kind


def new_figure(width: float, height: float, **options: Any) -> "Figure":
    """An empty figure of so many inches."""
    extras.require("plot")
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure((width, height), dpi=DPI, facecolor=look.PAPER, **options)
    FigureCanvasAgg(figure)
    # A notebook shows a figure by itself only once pyplot has been used.
    vars(figure)["_repr_png_"] = partial(png_bytes, figure, 2000)
    return figure


def set_title(ax: "Axes", title: str, *, inches: float) -> None:
    """A title wrapped to about `inches`, as plain text: a `$` in it starts no formula."""
    if not isinstance(title, str):
        raise MinesweeperError(f"title must be a string, got {quote(title)}")
    plain = "".join(letter if letter.isprintable() else "?" for letter in " ".join(title.split()))
    lines = textwrap.fill(plain, int(inches * 13), max_lines=4, placeholder=" ...")
    ax.set_title(lines, loc="left", color=look.INK, size=10, pad=8, parse_math=False, usetex=False)


def _write(figure: "Figure", file: BinaryIO, kind: str, dpi: float) -> None:
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "minesweeper_np", "savefig.bbox": "standard"}):
        figure.savefig(file, format=kind, dpi=dpi, facecolor=look.PAPER, metadata=_METADATA[kind])


def save_figure(path: FilePath, figure: "Figure") -> None:
    """Write `figure` in the format of the ending. A failure leaves the old file whole."""
    kind = check_picture_path(path)
    with replacing(path) as file:
        _write(figure, file, kind, DPI)


def png_bytes(figure: "Figure", longest_side: int) -> bytes:
    """`figure` as a PNG, scaled down if a side would have more pixels than `longest_side`."""
    file = io.BytesIO()
    _write(figure, file, "png", min(DPI * 2 / 3, longest_side / max(figure.get_size_inches())))
    return file.getvalue()


def _new_chart(title: str, across: str, upward: str) -> tuple["Figure", "Axes"]:
    figure = new_figure(7, 4.2, layout="constrained")
    return figure, _add_chart(figure, (1, 1, 1), title, across, upward)


def _add_chart(figure: "Figure", place: Any, title: str, across: str, upward: str) -> "Axes":
    ax: Axes = figure.add_subplot(*place, facecolor=look.PAPER, axisbelow=True)
    set_title(ax, title, inches=6)
    ax.set_xlabel(across, color=look.INK)
    ax.set_ylabel(upward, color=look.INK)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(look.FAINT_INK)
    ax.tick_params(colors=look.FAINT_INK, labelsize=9, left=False)
    ax.grid(axis="y", color=look.GRID)
    return ax


def histogram(boards: Array, *, title: str) -> "Figure":
    """The distribution of 3BV, where `boards[v]` boards have a 3BV of `v`."""
    values = np.flatnonzero(boards)
    low, high, mean = values[0], values[-1], np.average(values, weights=boards[values])
    width = (high - low) // _MOST_BARS + 1
    heights = np.bincount((values - low) // width, weights=boards[values])
    centres = low + width * np.arange(len(heights)) + (width - 1) / 2

    figure, ax = _new_chart(
        title,
        "3BV (the fewest clicks that clear a board)",
        "boards" if width == 1 else f"boards in each range of {width:,}",
    )
    ax.bar(centres, heights, width * (0.85 if len(heights) < 50 else 1), color=look.BLUE, lw=0)
    ax.axvline(float(mean), color=look.ORANGE, linewidth=1.5, label=f"mean {mean:,.2f}")
    ax.legend(frameon=False, labelcolor=look.INK, fontsize=9, loc="upper right")
    ax.set_xlim(low - 3 * width, high + 3 * width)
    ax.margins(y=0.12)
    ax.locator_params(integer=True)
    ax.locator_params(axis="x", nbins=8 if high < 10**5 else 5)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 0 else "")
    return figure


def win_rate_chart(
    densities: ArrayLike,
    win_rates: ArrayLike,
    intervals: ArrayLike,
    *,
    title: str,
    adjusted: ArrayLike | None = None,
) -> "Figure":
    """Win rates against rising densities, as fractions, each with a `(low, high)` error bar.

    `adjusted` holds the intervals of the luck-adjusted rates, which are drawn over the others.
    """
    across, rates, ends = (np.multiply(100, each) for each in (densities, win_rates, intervals))
    figure, ax = _new_chart(title, "mine density", "win rate, with its 95% interval")
    # An interval round a rate of 0 or 1 can miss it by a rounding error.
    bars = np.maximum([rates - ends[:, 0], ends[:, 1] - rates], 0)
    plain = ax.errorbar(
        across, rates, bars, fmt="o-", color=look.BLUE, markersize=3.5, elinewidth=1, capsize=3
    )
    if adjusted is not None:
        low, high = np.multiply(100, adjusted).T
        middles, halves = (low + high) / 2, abs(high - low) / 2
        band = ax.errorbar(across, middles, halves, fmt="_", color=look.ORANGE, elinewidth=2.5)
        names = ["win rate", "adjusted for luck"]
        ax.legend([plain, band], names, frameon=False, labelcolor=look.INK, fontsize=9)
    ax.set_ylim(-2, 102)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}%")
    return figure


def level_charts(panels: dict[tuple[str, str], dict[str, dict[str, Rate]]]) -> "Figure":
    """For each title and measure, the rate of each player at each level, with its interval."""
    figure, looks = new_figure(10, 3.6 * len(panels), layout="constrained"), dict[str, str]()
    for row, ((title, measure), levels) in enumerate(panels.items(), 1):
        ax = _add_chart(figure, (len(panels), 1, row), title, "", measure)
        names, marks = list(next(iter(levels.values()))), []
        for place, name in enumerate(names):
            style = looks.setdefault(name, f"C{len(looks) % 10}{'osD^vP*'[len(looks) % 7]}")
            means, ends = map(np.array, zip(*(at[name] for at in levels.values()), strict=True))
            across = np.arange(len(levels)) + 0.6 * ((place + 0.5) / len(names) - 0.5)
            marks.append(ax.errorbar(across, means, abs(ends.T - means), fmt=style, elinewidth=1))
        ax.set_xticks(range(len(levels)), list(levels), parse_math=False)
        ax.yaxis.set_major_formatter("{x:.0%}")
        legend = ax.legend(marks, map(printable, names), frameon=False, fontsize=9, loc=(1.01, 0))
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure


def draw_win_rates(win_rates: ArrayLike, *, title: str = "win rate by first click") -> "Figure":
    """A heat map of a grid of win rates, such as `sweep_starts` gives. NaN is left blank."""
    rates = as_array(win_rates, "win_rates")
    if rates.ndim != 2 or rates.dtype.kind != "f" or not (np.abs(rates - 0.5) <= 0.5).any():
        raise MinesweeperError(f"win_rates must be a grid of rates, got {quote(win_rates)}")
    (rows, cols), percents = rates.shape, 100 * rates
    inches = min(0.55, 12 / max(rows, cols))  # of a cell
    figure = new_figure(max(cols * inches + 2, 5), rows * inches + 1.4, layout="compressed")
    ax = figure.add_subplot(xlabel="column", ylabel="row")
    set_title(ax, title, inches=figure.get_figwidth() - 1)
    image = ax.imshow(percents, cmap="Blues")
    figure.colorbar(image, format="{x:g}%")
    dark = np.average([np.nanmin(percents), np.nanmax(percents)], weights=[2, 3])
    ax.locator_params(integer=True)
    for row, col in np.argwhere(np.isfinite(rates)) if inches >= 0.35 else ():
        colour = look.PAPER if percents[row, col] > dark else look.INK
        ax.text(col, row, f"{percents[row, col]:.1f}", ha="center", va="center", size=7, c=colour)
    return figure
