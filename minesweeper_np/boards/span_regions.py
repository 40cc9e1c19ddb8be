"""8-connected regions, found from horizontal spans rather than from cells.

Boards are laid out on one *line*, row after row, with a blank cell after each row and a blank row
after each board, so that no span or region goes on from one to the next. Each span points at the
first span that it touches in the row above, which makes a forest. The few spans that touch several
then join trees. The cost follows the number of spans, so it serves sparse layouts too.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Bools, Ints
from minesweeper_np.engine.regions import lowest_linked, roots_of
from minesweeper_np.engine.sparse.spans import ranges

_SPANS_AT_ONCE = 1 << 15  # keeps the work in the cache


class Spans(NamedTuple):
    """Ascending spans `start <= place < stop` on a line whose rows are `width` apart."""

    starts: Ints
    stops: Ints
    width: int


def find_spans(line: Bools, width: int) -> Spans:
    """The spans of set cells on a line that ends with a blank."""
    changes = np.empty_like(line)
    changes[:1] = line[:1]
    np.not_equal(line[1:], line[:-1], out=changes[1:])
    edges = changes.nonzero()[0]
    return Spans(edges[::2], edges[1::2], width)


def _link_upward(spans: Spans) -> tuple[Ints, Ints, Ints]:
    """Each span's parent (itself if it touches none above), and the other pairs that touch."""
    starts, stops = np.ascontiguousarray(spans.starts), np.ascontiguousarray(spans.stops)
    reach = stops - spans.width  # the last place above that the span touches
    above = stops.searchsorted(starts - spans.width)  # the first span that does not end too soon
    forks = (starts.take(above + 1, mode="clip") <= reach).nonzero()[0]
    seconds, ends = above[forks] + 1, starts.searchsorted(reach[forks], side="right")
    tops = (starts.take(above) > reach).nonzero()[0]
    above[tops] = tops
    return above, ranges(seconds, ends), forks.repeat(ends - seconds)


class Regions:
    """The regions that spans make, in the order of their first places."""

    def __init__(self, spans: Spans) -> None:
        self._spans = spans
        self._trees = np.empty(len(spans.starts), dtype=np.int64)  # numbered by their top spans
        self._tree_count = 0
        step = max(_SPANS_AT_ONCE, spans.width)  # so that a part outweighs the row above it
        parts = [self._grow(low, low + step) for low in range(0, len(self._trees) or 1, step)]
        self._tops, uppers, lowers = map(np.concatenate, zip(*parts, strict=True))
        self._joined = lowest_linked(self._tree_count, uppers, lowers)
        self._is_first = self._joined == np.arange(self._tree_count)

    def _grow(self, low: int, high: int) -> tuple[Ints, Ints, Ints]:
        """Give spans `low` to `high` their trees. Returns the new tops, and trees that touch."""
        starts, stops, width = self._spans
        first = bisect_left(stops, starts[low] - width) if low else 0  # of the row above
        parents, uppers, lowers = _link_upward(Spans(starts[first:high], stops[first:high], width))
        trees, known = self._trees[first:high], low - first
        parents[:known] = np.arange(known)
        tops = (parents[known:] == np.arange(known, len(parents))).nonzero()[0] + known
        trees[tops] = np.arange(self._tree_count, self._tree_count + len(tops))
        self._tree_count += len(tops)
        trees[:] = trees.take(roots_of(parents))
        return tops + first, trees.take(uppers), trees.take(lowers)

    def starts(self) -> Ints:
        """The first place of each region, ascending."""
        starts: Ints = self._spans.starts[self._tops.compress(self._is_first)]
        return starts

    def of_spans(self) -> Ints:
        """The region of each span, from 0."""
        regions: Ints = (self._is_first.cumsum() - 1).take(self._joined).take(self._trees)
        return regions
