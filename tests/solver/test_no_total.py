"""Positions with no total of mines, and windows of a larger board."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import chisquare

import minesweeper_np as ms
from tests.reference import COVERED
from tests.solver.brute import fitting_layouts, picture, scattered, small_positions


def all_layouts(view):
    return np.concatenate([fitting_layouts(view, mines) for mines in range(view.size + 1)])


def chances_of(layouts, density):
    weights = (density / (1 - density)) ** layouts.sum(axis=(1, 2))
    return weights / weights.sum()


@pytest.mark.parametrize("density", [0.5, 0.2, 0.9])
@pytest.mark.parametrize("shape", [(1, 12), (3, 4)])
def test_every_function_agrees_with_brute_force(shape, density):
    views, _ = small_positions(np.random.default_rng(shape), 25, shape)
    analysis = ms.analyze(views, None, density=density)
    for index, view in enumerate(views):
        layouts, found = all_layouts(view), analysis.take(index)
        assert found.consistent == (len(layouts) > 0)
        if not found.consistent:
            with pytest.raises(ms.InconsistentPosition):
                ms.probabilities(view, None, density=density)
            continue
        expected = np.tensordot(chances_of(layouts, density), layouts, 1)
        assert found.probabilities == pytest.approx(expected)
        assert np.exp(found.log_layouts) == pytest.approx(len(layouts))
        safe, mined = ms.certain_cells(view, None)
        covered = np.isin(view, (9, 10))
        assert (safe == covered & ~layouts.any(axis=0)).all()
        assert (mined == covered & layouts.all(axis=0)).all()
        listed = ms.list_layouts(view, None, density=density)
        assert sorted(map(bytes, listed)) == sorted(map(bytes, layouts))


@pytest.mark.parametrize("density", [0.5, 0.35])
def test_samples_follow_the_density(density):
    view = picture(".1.1...1.1.")
    layouts, powers = all_layouts(view), 1 << np.arange(view.size)
    samples = ms.sample_layouts(view, None, 4000, seed=1, density=density)
    counts = np.bincount(samples[:, 0] @ powers, minlength=1 << view.size)[layouts[:, 0] @ powers]
    assert chisquare(counts, 4000 * chances_of(layouts, density)).pvalue > 1e-3
    assert ms.sample_layouts([[9, 9]], None, 3, density=1e-9).sum() == 0


def test_a_window_never_misleads():
    views, layouts = scattered(np.random.default_rng(0), 200, (12, 12), 0.2, 0.7)
    for window, edges in [(np.s_[:, 3:9, 2:8], True), (np.s_[:, :6, 5:], ["bottom", "left"])]:
        safe, mined = ms.certain_cells(views[window], None, cut_edges=edges)
        assert safe.sum() > 500
        assert not (safe & layouts[window]).any()
        assert not (mined & ~layouts[window]).any()


def test_a_number_on_a_cut_edge_counts_the_cells_beyond_it():
    assert ms.probabilities([[1, 9]], None, cut_edges="left").tolist() == [[0, 0.5]]
    assert ms.analyze([[1, 9]], None, cut_edges=True).probabilities.tolist() == [[0, 0.125]]
    assert ms.advise([[1, 9]], None, cut_edges=True).move == (0, 1)
    assert ms.sample_layouts([[1, 9]], None, 5, cut_edges=True).shape == (5, 1, 2)
    with pytest.raises(ms.InconsistentPosition, match=r"the 3 at \(0, 0\)"):
        ms.probabilities([[3, 9]], None, cut_edges="left")


def test_an_estimate_keeps_to_the_density():
    view = np.full((5, 9), COVERED)
    view[1, 1], view[1, 3] = 2, 3
    exact = ms.analyze(view, None, density=0.2)
    rough = ms.analyze(view, None, density=0.2, max_states=1)
    assert not rough.exact
    assert rough.probabilities == pytest.approx(exact.probabilities)
    assert rough.log_layouts == pytest.approx(exact.log_layouts, rel=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"density": bad}, "density must be") for bad in (0, 1, np.nan, "0.2", None)),
        ({"cut_edges": "up"}, "got 'up'"),
        ({"cut_edges": 2.5}, "cut_edges"),
        ({"cut_edges": True, "mines": 1}, "needs mines=None"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.probabilities([[9, 9]], **{"mines": None} | options)


@pytest.mark.parametrize("positions", ["a", 2, 0.5, (0, 0), [True], [[0], [0, 1]], 10**30])
def test_take_refuses_what_is_no_index(positions):
    with pytest.raises(ms.MinesweeperError, match="stack of 2"):
        ms.analyze([[[9]], [[9]]], 0).take(positions)
    with pytest.raises(ms.MinesweeperError, match="not of one view"):
        ms.analyze([[9]], 0).take(positions)


@pytest.mark.parametrize(
    "function",
    [
        *(ms.probabilities, ms.analyze, ms.certain_cells, ms.log_layouts, ms.list_layouts),
        *(ms.explain, ms.difficulty, ms.advise, ms.best_move, partial(ms.sample_layouts, count=1)),
    ],
)
def test_a_density_beside_a_total_is_refused_unless_it_is_the_default(function):
    with pytest.raises(ms.MinesweeperError, match=r"no use for density=0\.2"):
        function([[1, 9, 9]], 1, density=0.2)
    assert repr(function([[1, 9, 9]], 1, density=0.5)) == repr(function([[1, 9, 9]], 1))
