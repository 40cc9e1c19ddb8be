"""Connected regions of a mask, by `scipy.ndimage.label`, and of the small graphs that join them."""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints

_EIGHT_WAY = np.ones((3, 3), dtype=bool)
_FEW_LABELS = 3  # up to this many, comparing is quicker than a table look-up


def label(
    mask: Bools, dtype: type[np.integer] = np.int32, *, diagonals: bool = True
) -> tuple[Array, int]:
    """The regions of a 2-D mask, numbered from 1, and how many they are."""
    from scipy import ndimage  # slow to import, and many programs never flood

    labels: Array = np.empty(mask.shape, dtype)
    return labels, ndimage.label(mask, _EIGHT_WAY if diagonals else None, output=labels)


def cells_of(labels: Array, chosen: Bools) -> Bools:
    """The cells whose label is marked in the table `chosen`."""
    numbers = chosen.nonzero()[0].tolist()
    if not 0 < len(numbers) <= _FEW_LABELS:
        return chosen.take(labels, mode="wrap")  # all are in range; "raise" would check again
    cells: Bools = labels == numbers[0]
    for number in numbers[1:]:
        cells |= labels == number
    return cells


def connected(mask: Bools, seeds: tuple[Array, Array], *, diagonals: bool = True) -> Bools:
    """The regions of `mask` that hold a seed. `seeds` is `(rows, cols)`."""
    labels, count = label(mask, diagonals=diagonals)
    sown = labels[seeds]
    if len(sown) == 1 and sown[0]:
        region: Bools = labels == sown[0]
        return region
    chosen = np.zeros(count + 1, dtype=bool)
    chosen[sown] = True
    chosen[0] = False
    return cells_of(labels, chosen)


def roots_of(parents: Ints) -> Ints:
    """The root of each node of a forest, by pointer jumping."""
    while not np.array_equal(grandparents := parents.take(parents), parents):
        parents = grandparents.take(grandparents)
    return parents


def lowest_linked(nodes: int, lows: Array, highs: Array) -> Ints:
    """For each node, the lowest node that a chain of the given links leads to."""
    roots = np.arange(nodes)
    while (apart := lows != highs).any():
        lows, highs = lows.compress(apart), highs.compress(apart)
        lows, highs = np.minimum(lows, highs), np.maximum(lows, highs)
        np.minimum.at(roots, highs, lows)
        roots = roots_of(roots)
        lows, highs = roots.take(lows), roots.take(highs)
    return roots
