"""Wide webs, against brute force, the sweep and a SAT solver."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.counting.constraints import mine_chances, sweep_narrowed
from minesweeper_np.solver.counting.webs import Web
from minesweeper_np.solver.positions import as_positions
from tests.reference import COVERED, MINE
from tests.solver.brute import scattered
from tests.solver.counting.test_constraints import (
    CELLS,
    INTERIOR,
    LAYOUTS,
    frontiers_of,
    random_numbers,
)
from tests.solver.sat import backbone, clauses_of


def board(side, density=0.3, shown=0.4, seed=1):
    (view,), (layout,) = scattered(np.random.default_rng(seed), 1, (side, side), density, shown)
    return view, layout, int(layout.sum())


def counting_of(view, mines, density=0.5):
    ((_, solution),) = as_positions(view, mines, False, None, density=density).solve()
    return solution.counting


@pytest.mark.parametrize("has_total", [False, True])
def test_any_links_give_the_chances_of_brute_force(has_total):
    rng, weighed = np.random.default_rng(0), 0
    for _ in range(60):
        touches, layout = random_numbers(rng, 1)
        missing, mines = touches @ layout[:CELLS], int(layout.sum()) if has_total else None
        fits = (LAYOUTS[:, :CELLS] @ touches.T == missing).all(axis=1)
        free = LAYOUTS[fits].mean(axis=0)
        if has_total:
            fits &= LAYOUTS.sum(axis=1) == mines
        expected, frontiers = LAYOUTS[fits].mean(axis=0), frontiers_of(touches, missing)
        web, order = Web(frontiers), [*frontiers.place, -1]
        web.narrow(10**6)
        assert np.array_equal(web.possible(), [free[order] < 1, free[order] > 0])
        if weights := web.weigh(mines, INTERIOR, 0.5):
            weighed += 1
            assert mine_chances(weights.shares) == pytest.approx(expected[order], abs=1e-11)
            assert np.exp(weights.log_layouts) == pytest.approx(fits.sum())
        else:
            assert (np.isin(expected, [0, 1]) != np.isin(free, [0, 1])).any()
    assert weighed > 30


@pytest.mark.parametrize(
    ("excess", "density"), [(None, 0.5), (None, 0.1), (None, 0.8), (0, 0.5), (-25, 0.5), (30, 0.5)]
)
def test_the_chances_are_those_of_the_sweep(excess, density):
    view, _, mines = board(30)
    counting = counting_of(view, None if excess is None else mines + excess, density)
    assert counting.webs[0].tilt is not None
    swept = sweep_narrowed(counting.constraints, counting.webs[0], 10**7)
    ours, theirs = (
        each.chances.frontier[each.constraints.frontiers.place.argsort()]
        for each in (counting, swept)
    )
    assert np.abs(ours - theirs).max() < 1e-11
    assert np.array_equal(np.isin(ours, [0, 1]), np.isin(theirs, [0, 1]))
    for mine, other in zip(counting.chances[1:], swept.chances[1:], strict=True):
        assert mine == pytest.approx(other, abs=1e-10)


@pytest.mark.parametrize(("density", "shown"), [(0.2, 0.3), (0.3, 0.4), (0.4, 0.4), (0.5, 0.6)])
def test_the_certain_cells_are_those_of_a_sat_solver(density, shown):
    view, _, mines = board(50, density, shown)
    expected = backbone(*clauses_of(view), view.shape)
    assert np.array_equal(ms.certain_cells(view, None), expected)
    assert np.array_equal(ms.certain_cells(view, mines), expected)


def test_the_chances_on_100_by_100_meet_every_number_and_the_total():
    view, layout, mines = board(100, 0.35, 0.4)
    chances = ms.probabilities(view, mines)
    padded = np.pad(chances, 1)
    beside = sum(padded[r : r + 100, c : c + 100] for r in range(3) for c in range(3))
    assert np.abs(beside - view)[view < COVERED].max() < 1e-9
    assert chances.sum() == pytest.approx(mines, abs=1e-7)
    certain = np.isin(chances, [0, 1])
    assert np.array_equal(chances[certain], layout[certain])


def test_a_chance_is_a_ratio_of_counts():
    view, _, mines = board(40)
    chances, mined = ms.probabilities(view, mines), view.copy()
    cell = tuple(np.argwhere((chances > 0) & (chances < 0.1))[0])
    mined[cell] = MINE
    ratio = np.exp(ms.log_layouts(mined, mines) - ms.log_layouts(view, mines))
    assert chances[cell] == pytest.approx(ratio, rel=1e-9)


@pytest.mark.parametrize("has_total", [False, True])
def test_samples_fit_and_follow_the_chances(has_total):
    view, _, mines = board(30)
    mines, density = (mines - 20, 0.5) if has_total else (None, 0.2)
    layouts = ms.sample_layouts(view, mines, 2000, seed=0, density=density)
    assert (ms.count_mines(layouts) == view)[:, view < COVERED].all()
    assert not has_total or (layouts.sum(axis=(1, 2)) == mines).all()
    chances = ms.probabilities(view, mines, density=density)
    assert np.abs(layouts.mean(axis=0) - chances).max() < 0.045


def test_a_total_that_decides_cells_and_one_that_cannot_be_met():
    view, _, mines = board(20, 0.45, 0.6, seed=7)
    totals = np.arange(mines - 12, mines + 1)
    found = ms.analyze([view] * len(totals), totals)
    assert np.array_equal(found.exact, found.consistent)
    assert not found.consistent[0]
    fewest = totals[found.consistent.argmax()]
    assert counting_of(view, fewest).webs
    assert np.sum(ms.certain_cells(view, fewest)) > np.sum(ms.certain_cells(view, None))
    assert (ms.sample_layouts(view, fewest, 5, seed=0).sum(axis=(1, 2)) == fewest).all()


def test_the_layouts_of_a_web_are_listed():
    view, layout, mines = board(24, 0.45, 0.5, seed=0)
    while ms.log_layouts(view, mines) > 6:  # show the safe cell that looks the most like a mine
        cell = (ms.probabilities(view, mines) * ~layout).argmax()
        view.flat[cell] = ms.count_mines(layout).flat[cell]
    assert counting_of(view, mines).webs
    layouts = ms.list_layouts(view, mines)
    assert (ms.count_mines(layouts) == view)[:, view < COVERED].all()
    assert layouts.mean(axis=0) == pytest.approx(ms.probabilities(view, mines))


def test_a_cell_is_explained_by_its_surroundings_when_the_whole_is_too_tangled():
    view, layout, mines = board(60)
    window = np.s_[18:43, 18:43]
    safe, mined = ms.certain_cells(view[window], None, cut_edges=True)
    with pytest.raises(ms.TooComplex):
        ms.certain_cells(view, mines, max_states=40_000)
    for row, col in np.argwhere((safe | mined)[9:16, 9:16]) + 27:
        assert ms.explain(view, mines, (row, col), max_states=40_000).is_mine == layout[row, col]


def test_a_contradiction_is_found_and_placed():
    view, _, mines = board(40)
    with pytest.raises(ms.InconsistentPosition, match="the total of mines is"):
        ms.probabilities(view, mines - 150)
    view[19:22, 19:23], view[20, 20:22] = COVERED, (1, 5)
    with pytest.raises(ms.InconsistentPosition, match=r"position 1: .* \((1[7-9]|2[0-3]), "):
        ms.probabilities([board(40)[0], view], None)


def test_a_web_gets_the_same_bits_in_a_stack():
    views, layouts = scattered(np.random.default_rng(2), 4, (30, 30), 0.3, 0.4)
    views[1], totals = COVERED, layouts.sum(axis=(1, 2))
    for view, mines, chances in zip(views, totals, ms.probabilities(views, totals), strict=True):
        assert np.array_equal(ms.probabilities(view, mines), chances)


def test_an_estimate_is_calibrated_and_keeps_what_is_proved():
    views, layouts = scattered(np.random.default_rng(0), 3, (80, 80), 0.3, 0.4)
    found = ms.analyze(views, layouts.sum(axis=(1, 2)), max_states=1)
    assert not found.exact.any()
    chances, mined = found.probabilities[views == COVERED], layouts[views == COVERED]
    certain = np.isin(chances, [0, 1])
    assert np.array_equal(chances[certain], mined[certain])
    assert certain.sum() > 0.97 * np.sum(ms.certain_cells(views, None))
    bins = np.digitize(chances, [1e-4, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1 - 1e-4])
    surprise, variance = (np.bincount(bins, w) for w in (mined - chances, chances * (1 - chances)))
    assert (np.abs(surprise) < 3 * np.sqrt(variance) + 1).all()


def test_a_game_is_deduced_from_scattered_clues():
    view, layout, mines = board(50)
    game = ms.Game.from_layout(layout, view=view)
    safe, _ = ms.certain_cells(view, mines)
    game.deduce()
    assert (game.view()[safe] < COVERED).all()
    assert not ms.certain_cells(game.view(), mines)[0].any()
