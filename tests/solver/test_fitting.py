"""The quick search for a layout agrees with the exact solver."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.fitting import some_layout_fits


@pytest.mark.parametrize("shape", [(1, 6), (5, 1), (4, 4), (7, 9)])
def test_it_agrees_with_the_exact_solver(shape):
    rng = np.random.default_rng(0)
    layouts = rng.random((150, *shape)) < 0.25
    views = np.where(layouts, rng.integers(9, 13, layouts.shape), ms.count_mines(layouts))
    views[rng.random(views.shape) < 0.4] = ms.Cell.COVERED
    views[rng.random(views.shape) < 1 / views[0].size] = 1
    views = views.astype(np.uint8)
    totals = (layouts.sum(axis=(1, 2)) + rng.integers(-2, 3, len(views))).clip(0, views[0].size)
    for mines in (None, totals):
        expected = ms.analyze(views, mines).consistent.tolist()
        each = [None] * len(views) if mines is None else mines.tolist()
        assert list(map(some_layout_fits, views, each)) == expected
        assert {*expected} == {False, True}
