"""A flood in bands, one per thread, opens what one thread opens."""

import threading

import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from minesweeper_np.engine.dense import packed_flood, quads


@pytest.mark.parametrize("threads", [2, 3, 7, 64])
def test_bands_join_into_the_regions_of_the_whole(threads, monkeypatch):
    monkeypatch.setattr(quads, "_LEAST_BAND_WORDS", 1)
    rng, running = np.random.default_rng(threads), threading.active_count()
    before = ms.set_threads(threads)
    try:
        for _ in range(25):
            shape = rng.integers(3, 90), rng.integers(60, 140)
            blocked = (rng.random(shape) < rng.uniform(0.3, 0.6)).astype(np.uint8)
            rows, cols = rng.choice(np.argwhere(blocked == 0), 3).T
            labels, _ = ndimage.label(blocked == 0, np.ones((3, 3)))
            region = quads.flood(packed_flood.pack_zeros(blocked), rows, cols)
            found = packed_flood.unpack(region, (slice(0, shape[0]), slice(0, shape[1])))
            assert np.array_equal(found, np.isin(labels, labels[rows, cols]))
    finally:
        ms.set_threads(before)
    assert threading.active_count() <= running
