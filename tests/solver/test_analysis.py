import numpy as np
import pytest

import minesweeper_np as ms
from tests.reference import COVERED, FLAG
from tests.solver.brute import fitting_layouts, small_positions


@pytest.mark.parametrize("trust_flags", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (1, 12), (9, 1), (2, 7), (3, 5), (4, 4)])
def test_small_positions_agree_with_brute_force(shape, trust_flags):
    views, totals = small_positions(np.random.default_rng(shape), 400, shape)
    found = ms.analyze(views, totals, trust_flags=trust_flags)
    for index, (view, total) in enumerate(zip(views, totals, strict=True)):
        layouts = fitting_layouts(view, total, trust_flags)
        assert found.consistent[index] == found.exact[index] == (len(layouts) > 0)
        assert np.exp(found.log_layouts[index]) == pytest.approx(len(layouts), rel=1e-12)
        if len(layouts):
            expected, chances = layouts.mean(axis=0), found.probabilities[index]
            assert np.abs(chances - expected).max() < 1e-13
            assert np.array_equal(chances == 0, expected == 0)
            assert np.array_equal(chances == 1, expected == 1)
    good = found.consistent
    assert 0 < good.sum() < len(good)
    safe, mines = ms.certain_cells(views[good], totals[good], trust_flags=trust_flags)
    covered = np.isin(views[good], [COVERED, FLAG])
    assert np.array_equal(safe, covered & (found.probabilities[good] == 0))
    assert np.array_equal(mines, covered & (found.probabilities[good] == 1))
