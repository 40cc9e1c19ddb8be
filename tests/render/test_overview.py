import numpy as np
import pytest
from scipy import ndimage

from minesweeper_np.core.regions import label
from minesweeper_np.render.overview import largest_opening


@pytest.mark.parametrize("seed", range(40))
def test_strips_find_what_one_labelling_finds(seed):
    rng = np.random.default_rng(seed)
    zeros = rng.random(rng.integers(1, 40, 2)) < rng.choice([0, 0.2, 0.4, 0.45, 1])
    strips = np.array_split(zeros, rng.integers(1, len(zeros) + 1))
    size, wanted = largest_opening(strips)
    found = np.vstack([np.isin(label(s)[0], w) for s, w in zip(strips, wanted, strict=True)])
    labels, _ = ndimage.label(zeros, np.ones((3, 3)))
    assert size == found.sum() == np.bincount(labels[zeros], minlength=1).max()
    assert len(set(labels[found])) == zeros.any()
