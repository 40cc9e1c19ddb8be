"""Telling whether a position was met before, in any turn or reflection, from 8 bytes for each.

A fingerprint is the least of a view's hashes under the symmetries. Equal views always share it. Two
different views almost never do, and then the later one is merely left out.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Words
from minesweeper_np.core.streams import stream_words
from minesweeper_np.datasets.symmetry import symmetries

# A hash is a weighted sum of the cells. Floats hold such sums exactly, for weights of 32 bits and
# boards of up to 200,000 cells, and multiply far faster than integers. Two sums make one hash.
_HALF = np.uint64(32)


def fingerprints(views: Bytes) -> Words:
    """The fingerprint of each view of a stack."""
    count, rows, cols = views.shape
    words = stream_words(0, np.arange(2 * rows * cols)).reshape(2, rows, cols) >> _HALF
    weights = np.array([symmetry.views(words) for symmetry in symmetries((rows, cols))], float)
    sums = (views.reshape(count, rows * cols) @ weights.reshape(-1, rows * cols).T).astype(
        np.uint64
    )
    least: Words = ((sums[:, ::2] << _HALF) + sums[:, 1::2]).min(axis=1)
    return least


class Seen:
    """A set of fingerprints, as sorted arrays of which each is at most half as long as the last."""

    def __init__(self) -> None:
        self._levels: list[Words] = []

    def add(self, marks: Words) -> Bools:
        """Add distinct fingerprints, and return which of them are new."""
        is_new = np.ones(len(marks), dtype=bool)
        for level in self._levels:
            is_new &= level.take(level.searchsorted(marks), mode="clip") != marks
        if len(fresh := marks[is_new]):
            while self._levels and len(self._levels[-1]) < 2 * len(fresh):
                fresh = np.concatenate([self._levels.pop(), fresh])
            self._levels.append(np.sort(fresh))
        return is_new
