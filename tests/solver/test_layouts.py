import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import chisquare

import minesweeper_np as ms
from tests.reference import COVERED
from tests.solver.brute import fitting_layouts, picture, scattered, small_positions


def as_set(layouts):
    return {layout.tobytes() for layout in layouts}


def fits(layouts, view, mines):
    shown = view < COVERED
    return (
        (layouts.sum(axis=(1, 2)) == mines).all()
        and not layouts[:, shown].any()
        and (ms.count_mines(layouts)[:, shown] == view[shown]).all()
    )


@pytest.mark.parametrize("shape", [(1, 1), (1, 16), (2, 8), (4, 4)])
def test_lists_and_samples_agree_with_brute_force(shape):
    for view, mines in zip(*small_positions(np.random.default_rng(shape), 60, shape), strict=True):
        expected = fitting_layouts(view, mines)
        if not len(expected):
            with pytest.raises(ms.InconsistentPosition):
                ms.list_layouts(view, mines)
            continue
        listed = ms.list_layouts(view, mines, limit=len(expected))
        assert listed.shape == expected.shape
        assert as_set(listed) == as_set(expected)
        assert as_set(ms.sample_layouts(view, mines, 20, seed=1)) <= as_set(expected)


SEVERAL_FRONTIERS = picture(".1.1...1.1..1.1.1...1.1...1.")


@pytest.mark.parametrize(
    ("view", "mines"),
    [(SEVERAL_FRONTIERS, 9), (picture("..... .2.2. ..... ..1.."), 4), (picture("... ..."), 2)],
)
def test_samples_are_uniform(view, mines):
    expected = fitting_layouts(view, mines)
    assert as_set(ms.list_layouts(view, mines)) == as_set(expected)
    samples = ms.sample_layouts(view, mines, 40 * len(expected), seed=5)
    codes = samples.reshape(len(samples), -1) @ (1 << np.arange(view.size))
    _, counts = np.unique(codes, return_counts=True)
    assert as_set(samples) == as_set(expected)
    assert chisquare(counts).pvalue > 1e-3


def test_samples_of_a_large_position_fit_and_match_its_probabilities():
    (view,), (layout,) = scattered(np.random.default_rng(2), 1, (60, 60), 0.2, 0.1)
    mines = layout.sum()
    samples = ms.sample_layouts(view, mines, 1000, seed=3)
    assert fits(samples, view, mines)
    assert np.abs(samples.mean(axis=0) - ms.probabilities(view, mines)).max() < 0.08


def test_a_frontier_that_is_counted_in_logarithms_is_listed_and_sampled():
    view = picture(".1" * 450 + "..")
    assert len(as_set(listed := ms.list_layouts(view, 226))) == 2
    assert fits(listed, view, 226)
    assert as_set(ms.sample_layouts(view, 226, 30, seed=0)) == as_set(listed)


def test_a_seed_repeats_its_samples():
    first, again, other = (ms.sample_layouts(SEVERAL_FRONTIERS, 9, 9, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert ms.sample_layouts(SEVERAL_FRONTIERS, 9, 0).shape == (0, 1, 28)


def test_limits_are_refused_before_the_work():
    with pytest.raises(ms.TooManyLayouts, match="15 layouts fit the position, more than limit=14"):
        ms.list_layouts(picture("... ..."), 2, limit=14)
    with pytest.raises(ms.TooComplex, match=r"about 10\^105 layouts"):
        ms.list_layouts(np.full((16, 30), COVERED), 99)
    with pytest.raises(ms.MinesweeperError, match="dense limit"):
        ms.list_layouts(np.full((8, 8), COVERED), 10, limit=10**15)
    with pytest.raises(ms.MinesweeperError, match="dense limit"):
        ms.sample_layouts(picture("..."), 1, 10**12)


def test_a_seed_gives_the_same_samples_without_the_processors_vector_instructions():
    """NumPy's default sort leaves equal keys in an order that depends on those instructions."""
    program = (
        "import minesweeper_np as ms\n"
        "view = [[9, 1, 9, 1, 9] * 30]\n"
        "print([ms.sample_layouts(view, mines, 50, seed=1).tolist() for mines in (45, None)])\n"
        "print(ms.sample_layouts([[9, 1, 9] * 30], 30, 50, seed=1).tolist())"
    )
    features = " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", []))
    usual, plain = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | changes)
        for changes in ({}, {"NPY_DISABLE_CPU_FEATURES": features})
    )
    assert usual == plain
