"""The 8-connected regions of a set of cells, found from its spans and not cell by cell.

Each span points at the first span that it touches in the row above, which makes a forest. The few
spans that touch several then join the trees. The cost follows the number of spans, so this serves
boards too large to label. On a stack of small boards it takes half the time of `ndimage.label`.
"""

from bisect import bisect_left

import numpy as np

from minesweeper_np.core.arrays import Ints
from minesweeper_np.core.regions import lowest_linked, roots_of
from minesweeper_np.core.spans import ranges, widened

_SPANS_AT_ONCE = 1 << 15  # keeps the work in the cache


class Regions:
    """The regions of ascending, disjoint spans, numbered in the order of their first cells.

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
