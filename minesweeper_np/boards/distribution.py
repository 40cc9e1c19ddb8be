"""The distribution of a count over any number of boards, in memory that follows its range."""

import math
from collections import Counter
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Ints


class Distribution:
    """How many boards have each value.

    >>> distribution = Distribution()
    >>> distribution.add([1, 3, 3, 1])
    >>> distribution.summary()
    {'mean': 2.0, 'std': 1.0, 'min': 1, 'median': 2.0, 'max': 3, 'counts': {1: 2, 3: 2}}
    """

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def add(self, values: Any) -> None:
        """Count one board, or an array of them."""
        distinct, counts = np.unique(values, return_counts=True)
        self._counts.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def histogram(self) -> Ints:
        """The number of boards for each value from 0 to the highest."""
        histogram = np.zeros(max(self._counts) + 1, dtype=np.int64)
        histogram[list(self._counts)] = list(self._counts.values())
        return histogram

    def summary(self) -> dict[str, Any]:
        """Plain numbers, of at least one board. `std` is that of the boards counted."""
        counts = dict(sorted(self._counts.items()))
        values, weights = np.array(list(counts)), np.array(list(counts.values()))
        mean = float(np.average(values, weights=weights))
        boards = int(weights.sum())
        middle = weights.cumsum().searchsorted([(boards - 1) // 2, boards // 2], side="right")
        return {
            "mean": mean,
            "std": math.sqrt(np.average((values - mean) ** 2, weights=weights)),
            "min": int(values[0]),
            "median": float(values[middle].mean()),
            "max": int(values[-1]),
            "counts": counts,
        }
