from functools import reduce

import numpy as np
import pytest

from minesweeper_np.solver.counting.totals import Polynomials, Products


@pytest.mark.parametrize("factor", [[1, 0, 3], [2, 1, 1], [1, 0, 0, 1000]])
def test_long_products_keep_their_gaps_and_their_faintest_terms(factor):
    copies = 151
    exact = np.array(factor, dtype=object)
    others = reduce(np.convolve, [exact] * (copies - 1))
    whole = np.convolve(others, exact)
    values = np.tile(factor, copies) / max(factor)
    leaves = Polynomials(np.zeros(copies, int), np.full(copies, len(factor)), values)
    root = Products(leaves, 1)
    assert np.array_equal(root.values > 0, whole > 0)
    assert root.values == pytest.approx((whole / whole.max()).astype(float), rel=1e-11, abs=1e-140)

    for total in (0, 1, int(whole.argmax()), len(whole) - 1):
        weights = root.outside_weights((np.arange(len(whole)) == total).astype(float))
        possible = [
            0 <= total - k < len(others) and others[total - k] > 0 for k in range(len(factor))
        ]
        assert (weights > 0).reshape(copies, -1).tolist() == [possible] * copies
