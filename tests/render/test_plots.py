import numpy as np
import pytest

from minesweeper_np import MinesweeperError
from minesweeper_np.render import plots

pytest.importorskip("matplotlib")


def bars(counts):
    (ax,) = plots.histogram(counts, title="").axes
    return [(round(bar.get_center()[0], 6), bar.get_height()) for bar in ax.patches]


def test_a_bar_stands_on_its_value():
    assert bars([0, 0, 5, 0, 2, 0]) == [(2, 5), (3, 0), (4, 2)]


def test_a_wide_range_is_grouped_and_loses_no_board():
    grouped = bars(np.ones(100_001, int))
    assert len(grouped) <= 250
    assert sum(height for _, height in grouped) == 100_001


def test_error_bars_span_the_intervals_in_order_of_density():
    figure = plots.win_rate_chart([0.2, 0.1], [0.5, 1], [(0.25, 0.75), (0.875, 1)], title="")
    (lines,) = figure.axes[0].collections
    assert np.allclose(lines.get_segments(), [[(10, 87.5), (10, 100)], [(20, 25), (20, 75)]])


def test_charts_are_written_whatever_the_title(tmp_path):
    plots.save_histogram(tmp_path / "a.png", [0, 1], title="$^$ \udcff " + "long " * 99)
    plots.save_win_rates(tmp_path / "b.SVG", [0.1], [0.5], [(0.4, 0.6)], title="<b>&")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "<b>" not in (tmp_path / "b.SVG").read_text(encoding="utf-8")


@pytest.mark.parametrize("counts", [[], [0, 0], [[1]], [-1, 2], [np.nan], "12"])
def test_bad_counts(counts):
    with pytest.raises(MinesweeperError, match="counts"):
        plots.histogram(counts, title="")


def test_rates_must_match_densities():
    with pytest.raises(MinesweeperError, match="shapes"):
        plots.win_rate_chart([0.1, 0.2], [0.5], [(0.4, 0.6)], title="")


def test_a_bad_path_is_refused_beforehand(tmp_path):
    with pytest.raises(MinesweeperError, match=r"plot\.jpg"):
        plots.check_picture_path("plot.jpg")
    with pytest.raises(FileNotFoundError):
        plots.check_picture_path(tmp_path / "absent" / "plot.png")
