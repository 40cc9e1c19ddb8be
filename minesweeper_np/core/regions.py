"""Connected regions: of a mask, of a set of spans, and of the small graphs that join them."""

from bisect import bisect_left

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints
from minesweeper_np.core.spans import ranges, widened

_EIGHT_WAY = np.ones((3, 3), dtype=bool)
FOUR_WAY = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], dtype=bool)
_FEW_LABELS = 3  # up to this many, comparing is quicker than a table look-up

_SPANS_AT_ONCE = 1 << 15  # keeps the work in the cache


def label(
    mask: Bools, dtype: type[np.integer] = np.int32, *, structure: Bools = _EIGHT_WAY
) -> tuple[Array, int]:
    """The regions of a 2-D mask, numbered from 1, and how many they are."""
    from scipy import ndimage  # slow to import, and many programs never flood

    labels: Array = np.empty(mask.shape, dtype)
    return labels, ndimage.label(mask, structure, output=labels)


def cells_of(labels: Array, count: int, wanted: Array) -> Bools:
    """The cells of the `wanted` ones of `count` regions. A wanted label of 0 is no region."""
    chosen = np.zeros(count + 1, dtype=bool)
    chosen[wanted], chosen[0] = True, False
    numbers = chosen.nonzero()[0].tolist()
    if not 0 < len(numbers) <= _FEW_LABELS:
        return chosen.take(labels, mode="wrap")  # all are in range; "raise" would check again
    cells: Bools = labels == numbers[0]
    for number in numbers[1:]:
        cells |= labels == number
    return cells


def connected(mask: Bools, seeds: tuple[Array, Array], *, structure: Bools = _EIGHT_WAY) -> Bools:
    """The regions of `mask` that hold a seed. `seeds` is `(rows, cols)`."""
    labels, count = label(mask, structure=structure)
    return cells_of(labels, count, labels[seeds])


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


class Regions:
    """The regions of ascending, disjoint spans, numbered in the order of their first cells.

    Each span points at the first span that it touches in the row above, which makes a forest. The
    few spans that touch several then join the trees. The cost follows the spans, so this serves
    boards too large to label. On a stack of small boards it takes half the time of `label`.

    Rows are `width` long, and the cells of each span must be connected. `spaced` promises that no
    span holds the last cell of a row, which saves looking for the sides of the board.
    """

    def __init__(self, starts: Ints, stops: Ints, width: int, *, spaced: bool = False) -> None:
        self._starts, self._stops, self._width, self._spaced = starts, stops, width, spaced
        self._trees = np.empty(len(starts), dtype=np.int64)  # numbered by their top spans
        self._tree_count = 0
        parts: list[tuple[Ints, Ints, Ints]] = []
        low = 0
        while low < len(starts) or not parts:
            above = bisect_left(stops, starts[low] - width) if low else 0
            high = low + max(_SPANS_AT_ONCE, low - above)  # a part outweighs the row above it
            parts.append(self._grow(above, low, high))
            low = high
        self._tops, uppers, lowers = map(np.concatenate, zip(*parts, strict=True))
        self._joined = lowest_linked(self._tree_count, uppers, lowers)
        self._is_first = self._joined == np.arange(self._tree_count)

    def _link_upward(self, part: slice) -> tuple[Ints, Ints, Ints]:
        """Each span's parent (itself if it touches none above), and the other pairs that touch."""
        starts, stops = map(np.ascontiguousarray, (self._starts[part], self._stops[part]))
        if self._spaced:
            left, right = starts - self._width, stops - self._width
        else:
            left, right = widened(starts, stops, self._width)
            left -= self._width - 1
            right -= self._width + 1
        # A span touches those that stop at or after its `left`, and start by its `right`.
        parents = stops.searchsorted(left)
        forks = (starts.take(parents + 1, mode="clip") <= right).nonzero()[0]
        seconds, ends = parents[forks] + 1, starts.searchsorted(right[forks], side="right")
        tops = (starts.take(parents) > right).nonzero()[0]
        parents[tops] = tops
        return parents, ranges(seconds, ends), forks.repeat(ends - seconds)

    def _grow(self, above: int, low: int, high: int) -> tuple[Ints, Ints, Ints]:
        """Give spans `low` to `high` their trees. Returns the new tops, and trees that touch."""
        parents, uppers, lowers = self._link_upward(slice(above, high))
        trees, known = self._trees[above:high], low - above
        parents[:known] = np.arange(known)
        tops = (parents[known:] == np.arange(known, len(parents))).nonzero()[0] + known
        trees[tops] = np.arange(self._tree_count, self._tree_count + len(tops))
        self._tree_count += len(tops)
        trees[:] = trees.take(roots_of(parents))
        return tops + above, trees.take(uppers), trees.take(lowers)

    def first_cells(self) -> Ints:
        """The first cell of each region, ascending."""
        firsts: Ints = self._starts[self._tops.compress(self._is_first)]
        return firsts

    def of_spans(self) -> Ints:
        """The region of each span, counted from 0."""
        regions: Ints = (self._is_first.cumsum() - 1).take(self._joined).take(self._trees)
        return regions
