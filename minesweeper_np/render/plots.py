"""Charts: the 3BV histogram, and win rate against mine density."""

from typing import TYPE_CHECKING

import numpy as np

from minesweeper_np.core.arrays import Floats
from minesweeper_np.core.checks import as_array, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.render import look
from minesweeper_np.render.figures import (
    FilePath,
    check_picture_path,
    new_figure,
    save_figure,
    set_title,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["check_picture_path", "save_histogram", "save_win_rates"]

_MOST_BARS = 250


def _as_numbers(values: object, name: str) -> Floats:
    array = as_array(values, name)
    if array.dtype.kind not in "iuf" or not (np.isfinite(array) & (array >= 0)).all():
        raise MinesweeperError(f"{name} must be finite numbers from 0 up, got {quote(values)}")
    return array.astype(np.float64)


def _new_chart(title: str, across: str, upward: str) -> tuple["Figure", "Axes"]:
    figure = new_figure(7, 4.2, layout="constrained")
    ax = figure.add_subplot(facecolor=look.PAPER, axisbelow=True)
    set_title(ax, title, inches=6)
    ax.set_xlabel(across, color=look.INK)
    ax.set_ylabel(upward, color=look.INK)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(look.FAINT_INK)
    ax.tick_params(colors=look.FAINT_INK, labelsize=9, left=False)
    ax.grid(axis="y", color=look.GRID)
    return figure, ax


def histogram(counts: object, *, title: str) -> "Figure":
    """The chart that `save_histogram` writes."""
    boards = _as_numbers(counts, "counts")
    if boards.ndim != 1 or not boards.any():
        raise MinesweeperError(f"counts must be 1-D and not all zero, got {quote(counts)}")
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


def save_histogram(path: FilePath, counts: object, *, title: str) -> None:
    """Draw the distribution of 3BV, where `counts[v]` boards have a 3BV of `v`."""
    save_figure(path, histogram(counts, title=title))


def win_rate_chart(
    densities: object, win_rates: object, intervals: object, *, title: str, adjusted: object = None
) -> "Figure":
    """The chart that `save_win_rates` writes."""
    across, rates = _as_numbers(densities, "densities"), _as_numbers(win_rates, "win_rates")
    ends = _as_numbers(intervals, "intervals")
    points = across.size
    if not points or (across.shape, rates.shape, ends.shape) != ((points,), (points,), (points, 2)):
        raise MinesweeperError(
            "there must be at least one density, and each needs a win rate and a (low, high) "
            f"interval, got shapes {across.shape}, {rates.shape} and {ends.shape}"
        )
    order = across.argsort()
    across, rates, ends = 100 * across[order], 100 * rates[order], 100 * ends[order]

    figure, ax = _new_chart(title, "mine density", "win rate, with its 95% interval")
    # An interval round a rate of 0 or 1 can miss it by a rounding error.
    bars = np.maximum([rates - ends[:, 0], ends[:, 1] - rates], 0)
    plain = ax.errorbar(
        across, rates, bars, fmt="o-", color=look.BLUE, markersize=3.5, elinewidth=1, capsize=3
    )
    if adjusted is not None:
        ends = _as_numbers(adjusted, "adjusted")
        if ends.shape != (points, 2):
            raise MinesweeperError(f"adjusted must have shape {(points, 2)}, got {ends.shape}")
        low, high = 100 * ends[order].T
        band = ax.errorbar(
            across,
            (low + high) / 2,
            abs(high - low) / 2,
            fmt="_",
            color=look.ORANGE,
            elinewidth=2.5,
        )
        names = ["win rate", "adjusted for luck"]
        ax.legend([plain, band], names, frameon=False, labelcolor=look.INK, fontsize=9)
    ax.set_ylim(-2, 102)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:g}%")
    return figure


def save_win_rates(
    path: FilePath,
    densities: object,
    win_rates: object,
    intervals: object,
    *,
    title: str,
    adjusted: object = None,
) -> None:
    """Draw win rates against densities, as fractions, each with a `(low, high)` error bar.

    `adjusted` holds the intervals of the luck-adjusted rates, which are drawn over the others.
    """
    save_figure(
        path, win_rate_chart(densities, win_rates, intervals, title=title, adjusted=adjusted)
    )
