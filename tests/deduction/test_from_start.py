"""`deduce`, against a plain player for each level."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.deduction.deducer import Deducer
from tests.deduction.plain_player import plain_deduce
from tests.reference import COVERED, FLAG
from tests.solver.brute import fitting_layouts

LEVELS = ["single", "numbers", "total"]


def clicked(shape, start):
    revealed = np.zeros(shape, dtype=bool)
    revealed[start] = True
    return revealed


def assert_plain(layouts, start, level):
    found = ms.deduce(layouts, start, level=level)
    views = np.array([plain_deduce(each, clicked(each.shape, start), level) for each in layouts])
    assert np.array_equal(found.views, views)
    assert np.array_equal(found.opened, (views < COVERED).sum(axis=(1, 2)))
    assert np.array_equal(found.flagged, (views == FLAG).sum(axis=(1, 2)))
    assert np.array_equal(found.cleared, ((views < COVERED) | layouts).all(axis=(1, 2)))
    assert found.exact.all()
    return found


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("shape", "density", "boards"),
    [
        ((1, 1), 0, 1),
        ((5, 6), 0.2, 30),
        ((9, 14), 0.18, 10),
        ((16, 30), 0.2, 5),
        ((12, 62), 0.16, 2),  # the widest board that is not cut
        ((12, 63), 0.16, 2),
        ((113, 9), 0.12, 2),  # one row in the last tile
        ((1, 200), 0.01, 3),
        ((200, 1), 0.01, 3),
        ((3, 300), 0.06, 3),
        ((116, 70), 0.14, 1),
        ((116, 70), 0.21, 1),
        ((116, 70), 0.28, 2),
    ],
)
def test_deduce_stops_where_a_plain_player_does(shape, density, boards, level):
    start = (min(55, shape[0] // 2), min(56, shape[1] // 2))  # where four tiles meet
    mines = round(density * shape[0] * shape[1])
    layouts = ms.generate(boards, shape, mines, seed=4, first_click="opening", start=start)
    assert_plain(layouts, start, level)


def test_the_levels_differ_and_the_last_agrees_with_brute_force():
    layouts = ms.generate(60, (4, 5), 4, seed=2, first_click="opening")
    single, numbers, total = (ms.deduce(layouts, (0, 0), level=level) for level in LEVELS)
    assert single.opened.sum() < numbers.opened.sum() < total.opened.sum()
    for view in total.views:
        chances = fitting_layouts(np.minimum(view, COVERED), 4).mean(axis=0)
        assert np.array_equal(chances == 1, view == FLAG)
        assert np.array_equal(chances == 0, view < COVERED)


def test_one_layout_gives_scalars_and_a_mine_at_the_start_opens_nothing():
    found = ms.deduce([[1, 1], [1, 1]], (0, 0))
    assert (found.opened, found.flagged, found.cleared, found.exact) == (0, 0, False, True)
    assert found.views.tolist() == [[COVERED] * 2] * 2
    assert ms.deduce([[[1, 0, 0]], [[0, 0, 1]]], (0, 0)).opened.tolist() == [0, 2]
    assert ms.deduce(np.zeros((0, 3, 3)), (0, 0)).views.shape == (0, 3, 3)


def test_strided_input_is_read_rightly_and_left_alone():
    layout = ms.generate(1, (70, 130), 1300, seed=1, first_click="opening")[0]
    layout.flags.writeable = False
    assert np.array_equal(ms.deduce(layout.T, (0, 0)).views, ms.deduce(layout, (0, 0)).views.T)


def test_a_view_that_is_written_in_bands():
    layout = ms.generate(1, (1200, 1000), 120_000, seed=2, first_click="opening", start=(9, 9))[0]
    view = ms.deduce(layout, (9, 9), level="single").views
    assert (view < ms.Cell.COVERED).mean() > 0.85
    assert (
        (view == ms.Cell.COVERED) | (view == np.where(layout, ms.Cell.FLAG, ms.count_mines(layout)))
    ).all()


def test_a_frontier_past_the_budget_is_marked_and_the_rest_is_done():
    layout = ms.generate(1, (150, 150), 5200, seed=3, first_click="opening", start=(75, 75))[0]
    whole, cut = (ms.deduce(layout, (75, 75), max_states=states) for states in (None, 40))
    patterns_only = ms.deduce(layout, (75, 75), max_states=1)
    assert (whole.exact, cut.exact, patterns_only.exact) == (True, False, False)
    assert patterns_only.opened < cut.opened < whole.opened
    assert np.array_equal(cut.views[cut.views != COVERED], whole.views[cut.views != COVERED])


@pytest.mark.parametrize("shape", [(12, 12), (120, 70)])
def test_deduction_goes_on_after_more_cells_are_revealed(shape):
    layouts = ms.generate(2, shape, shape[0] * shape[1] // 4, seed=6)
    deducer, rng = Deducer.of(layouts), np.random.default_rng(0)
    revealed = np.zeros(layouts.shape, dtype=bool)
    for _ in range(3):
        more = ~layouts & (rng.random(layouts.shape) < 0.02)
        deducer.decide(np.flatnonzero(more))
        deducer.run("total")
        revealed |= more
    afresh = Deducer.of(layouts, ~revealed)
    afresh.run("total")
    assert np.array_equal(deducer.views(), afresh.views())
    assert (deducer.views() < COVERED).sum() > 2 * revealed.sum()


def test_the_progress_bar_counts_cells(capsys):
    ms.deduce(np.zeros((200, 200)), (0, 0), progress=True)
    assert "40000/40000" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "all"}, "level must be one of 'single', 'numbers', 'total', got 'all'"),
        ({"max_states": 0}, "max_states must be at least 1"),
        ({"progress": "no"}, "progress must be True or False"),
        ({"start": (0, 2)}, "col must be from 0 to 1"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.deduce(**{"layouts": [[0, 1]], "start": (0, 0), **options})
