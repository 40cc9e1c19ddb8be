"""The exact search, against exhaustive play."""

import math

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.guesses.best_play import BestPlay
from minesweeper_np.solver.guesses.endgame import adjacency
from tests.reference import COVERED
from tests.solver.brute import fitting_layouts, picture, scattered
from tests.solver.plain_play import guess_positions, wins_by_cell


@pytest.mark.parametrize(
    ("shape", "mines", "start", "wins"), [((3, 3), 2, (1, 0), 24), ((4, 4), 3, (0, 0), 400)]
)
def test_known_values_of_the_best_play(shape, mines, start, wins):
    layouts = fitting_layouts(np.full(shape, COVERED, np.uint8), mines)
    layouts = layouts[~layouts[:, start[0], start[1]]]
    numbers, total = ms.count_mines(layouts)[:, start[0], start[1]], 0
    for number in np.unique(numbers):
        view = np.full(shape, COVERED)
        view[start] = number
        total += ms.win_chance(view, mines) * np.count_nonzero(numbers == number)
    assert total == pytest.approx(wins)
    assert ms.simulate("best", layouts=layouts, start=start).wins == wins


@pytest.mark.parametrize("shape", [(3, 4), (2, 6), (1, 10), (4, 4)])
def test_win_chance_agrees_with_exhaustive_play(shape):
    views, layouts = scattered(np.random.default_rng(1), 25, shape, 0.3, 0.35)
    for view, mines in zip(views, layouts.sum(axis=(1, 2)), strict=True):
        fitting = fitting_layouts(view, mines)
        if 1 < len(fitting) <= 100:
            wins = wins_by_cell(view, fitting)
            assert ms.win_chance(view, mines) == max(wins.values()) / len(fitting)
            grid = ms.win_chances(view, mines)
            assert np.isnan(grid[view != COVERED]).all()
            chances = grid[view == COVERED]
            assert chances.tolist() == [each / len(fitting) for each in wins.values()]
            assert ms.win_chance(view, mines, move=[*wins][-1]) == chances[-1]


def test_one_mine_among_pockets_agrees_with_exhaustive_play():
    rng = np.random.default_rng(2)
    for shape in [(1, 14), (2, 8), (3, 5), (4, 4)] * 8:
        view = np.where(rng.random(shape) < 0.55, COVERED, ms.Cell.MINE).astype(np.uint8)
        mines = np.count_nonzero(view != COVERED) + 1
        layouts = ms.list_layouts(view, mines)
        for move, wins in wins_by_cell(view, layouts).items():
            assert ms.win_chance(view, mines, move=move) == wins / len(layouts)


def test_one_mine_among_dozens_of_pockets_takes_few_steps():
    # With the pockets taken in every order, this would need more than 2,000,000 steps.
    view = np.tile([COVERED] * 4 + [ms.Cell.MINE], (1, 40))
    assert ms.win_chance(view, 41) == ms.advise(view, 41).candidates[0].score == 3 / 4


@pytest.mark.parametrize(("shape", "mines"), [((4, 5), 6), ((3, 7), 7), ((5, 5), 7), ((2, 9), 5)])
def test_the_advised_guess_is_optimal(shape, mines):
    views = guess_positions(shape, mines, 200)
    views = views[ms.log_layouts(views, mines) < math.log(50)][::2][:40]
    assert len(views) >= 15
    for view in views:
        layouts, advice = ms.list_layouts(view, mines), ms.advise(view, mines)
        wins = wins_by_cell(view, layouts)
        assert wins[advice.move] == max(wins.values())
        if "by a search" in advice.reason:
            for candidate in advice.candidates:
                assert candidate.score == wins[candidate.cell] / len(layouts)


def test_play_wins_what_the_search_promises_with_over_a_thousand_layouts():
    view = np.full((4, 4), COVERED, np.uint8)
    view[0, 0] = 1
    layouts = ms.list_layouts(view, 5)
    assert len(layouts) == 1485
    assert ms.simulate("best", layouts=layouts, start=(0, 0)).win_rate == ms.win_chance(view, 5)


def test_an_endgame_with_a_frontier_too_long_to_list_is_still_searched():
    layout = np.zeros((3, 101), dtype=bool)
    layout[0] = layout[1, ::3] = layout[1, 2::3] = True
    view = np.full(layout.shape, COVERED, np.uint8)
    view[0] = view[1, 2::3] = ms.Cell.MINE
    view[2] = ms.count_mines(layout)[2]
    advice = ms.advise(view, layout.sum())
    assert "all 2 layouts" in advice.reason
    assert advice.candidates[0].score == ms.win_chance(view, layout.sum()) == 0.5


def test_a_long_run_of_safe_cells_needs_no_deep_recursion():
    assert ms.win_chance(np.full((1, 1100), COVERED), 1) == 1099 / 1100


def test_positions_that_are_decided():
    assert ms.win_chance(picture("1.."), 1) == 1
    assert ms.win_chance(picture("1*1"), 1) == 1
    assert ms.win_chance(picture("1X1"), 1) == 0
    assert ms.win_chance(picture("F. 11"), 1) == 0.5
    assert [ms.win_chance(picture("1.."), 1, move=(0, col)) for col in (1, 2)] == [0, 1]
    assert ms.win_chance(picture("1X1."), 1, move=(0, 3)) == 0


@pytest.mark.parametrize(("move", "cause"), [((0, 0), "revealed"), ((0, 3), "col"), (1, "move")])
def test_a_move_must_be_a_covered_cell(move, cause):
    with pytest.raises(ms.MinesweeperError, match=cause):
        ms.win_chance(picture("1.."), 1, move=move)


def test_positions_with_no_exact_answer():
    blank = np.full((4, 4), COVERED)
    with pytest.raises(ms.TooManyLayouts, match="1,820 layouts"):
        ms.win_chance(blank, 4)
    with pytest.raises(ms.InconsistentPosition):
        ms.win_chance(picture("2.."), 1)
    with pytest.raises(ms.TooComplex, match="room for 2,469,135 layouts") as raised:
        ms.win_chance(np.full((9, 9), COVERED), 10, limit=10**15)
    assert not isinstance(raised.value, ms.TooManyLayouts)
    layouts = ms.list_layouts(blank, 3).reshape(-1, 16)
    with pytest.raises(ms.TooComplex, match="over 10 steps"):
        BestPlay(layouts, adjacency(np.arange(16), (4, 4)), 10).wins()
    pockets = np.tile([COVERED] * 4 + [ms.Cell.MINE], (1, 320))
    with pytest.raises(ms.TooComplex, match="over 300 guesses"):
        ms.win_chance(pockets, 321)
    assert "by a search" not in ms.advise(pockets, 321).reason
