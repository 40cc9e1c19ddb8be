import numpy as np
import pytest

from minesweeper_np import MinesweeperError
from minesweeper_np.render import figures

pytest.importorskip("matplotlib")


def bars(counts):
    (ax,) = figures.histogram(np.array(counts), title="").axes
    return [(round(bar.get_center()[0], 6), bar.get_height()) for bar in ax.patches]


def test_a_bar_stands_on_its_value():
    assert bars([0, 0, 5, 0, 2, 0]) == [(2, 5), (3, 0), (4, 2)]


def test_a_wide_range_is_grouped_and_loses_no_board():
    grouped = bars(np.ones(100_001, int))
    assert len(grouped) <= 250
    assert sum(height for _, height in grouped) == 100_001


def test_error_bars_span_the_intervals():
    figure = figures.win_rate_chart([0.1, 0.2], [1, 0.5], [(0.875, 1), (0.25, 0.75)], title="")
    (lines,) = figure.axes[0].collections
    assert np.allclose(lines.get_segments(), [[(10, 87.5), (10, 100)], [(20, 25), (20, 75)]])


def test_charts_are_written_whatever_the_title(tmp_path):
    bars = figures.histogram(np.array([0, 1]), title="$^$ \udcff " + "long " * 99)
    figures.save_figure(tmp_path / "a.png", bars)
    rates = figures.win_rate_chart([0.1], [0.5], [(0.4, 0.6)], title="<b>&")
    figures.save_figure(tmp_path / "b.SVG", rates)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "<b>" not in (tmp_path / "b.SVG").read_text(encoding="utf-8")


def test_a_bad_path_is_refused_beforehand(tmp_path):
    with pytest.raises(MinesweeperError, match=r"plot\.jpg"):
        figures.check_picture_path("plot.jpg")
    with pytest.raises(FileNotFoundError):
        figures.check_picture_path(tmp_path / "absent" / "plot.png")
