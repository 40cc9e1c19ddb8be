"""Sets of cells as spans of flat indices.

A set is a strictly increasing int64 array of edges, `[start, stop, start, stop, ...]`, so a cell is
in it when an odd number of edges are at or before it. A span goes on from the end of one row into
the next, so any number of whole rows is one span, and a set is as large as its outline.
"""

from collections.abc import Sequence

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.codes import Shape

Spans = Ints

EMPTY: Spans = np.empty(0, dtype=np.int64)


def ranges(starts: Ints, stops: Ints) -> Ints:
    """`np.arange(start, stop)` for each pair, end to end."""
    lengths = stops - starts
    values: Ints = (stops - lengths.cumsum()).repeat(lengths)
    values += np.arange(len(values))
    return values


def joined(starts: Ints, stops: Ints) -> Spans:
    """The union of non-empty spans whose starts are sorted, and whose stops are too."""
    if not len(starts):
        return EMPTY
    gaps = (starts[1:] > stops[:-1]).nonzero()[0]
    spans = np.empty(2 * len(gaps) + 2, dtype=np.int64)
    spans[0], spans[-1] = starts[0], stops[-1]
    spans[1:-1:2] = stops[gaps]
    spans[2::2] = starts[1:][gaps]
    return spans


def from_cells(cells: Ints) -> Spans:
    """The spans of sorted flat cells."""
    return joined(cells, cells + 1)


def from_mask(mask: Bools) -> Spans:
    """The spans of a mask, read in row-major order."""
    line = mask.reshape(-1)
    changes = np.empty(len(line) + 1, dtype=bool)
    changes[0], changes[-1] = line[0], line[-1]
    np.not_equal(line[1:], line[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def merged(parts: Sequence[Ints]) -> Ints:
    """Sorted arrays as one. The stable sort finds the sorted stretches and only merges them."""
    values = np.concatenate(parts)
    values.sort(kind="stable")
    return values


def union(first: Spans, second: Spans) -> Spans:
    """The cells in either set."""
    if not len(first) or not len(second):
        return first if len(first) else second
    return joined(merged([first[::2], second[::2]]), merged([first[1::2], second[1::2]]))


def toggled(first: Spans, second: Spans) -> Spans:
    """The cells in just one of two sets: an edge that both have cancels out."""
    if not len(first) or not len(second):
        return first if len(first) else second
    edges = merged([first, second])
    differs = np.ones(len(edges) + 1, dtype=bool)
    np.not_equal(edges[1:], edges[:-1], out=differs[1:-1])
    return edges[differs[1:] & differs[:-1]]


def complement(spans: Spans, cells: int) -> Spans:
    """The other cells of a board of `cells` cells."""
    edges = np.empty(len(spans) + 2, dtype=np.int64)
    edges[0], edges[1:-1], edges[-1] = 0, spans, cells
    return edges[2 * int(edges[1] == 0) : len(edges) - 2 * int(edges[-2] == cells)]


def without(spans: Spans, barred: Spans) -> Spans:
    """The cells of `spans` that are not in `barred`."""
    return toggled(union(spans, barred), barred) if len(barred) else spans


def _stepped(step: np.ufunc, edges: Ints, width: int) -> Ints:
    """Edges moved by one cell, but for those between two rows. It reuses one large array."""
    moved = edges // width
    moved *= width
    step(edges, moved != edges, out=moved)
    return moved


def widened(starts: Ints, stops: Ints, width: int) -> tuple[Ints, Ints]:
    """Each span with one more cell at both ends, but not past the side of the board."""
    return _stepped(np.subtract, starts, width), _stepped(np.add, stops, width)


def dilated(starts: Ints, stops: Ints, shape: Shape) -> Spans:
    """The cells of sorted, disjoint spans, and all their neighbours."""
    height, width = shape
    wide = joined(*widened(starts, stops, width))
    if height == 1 or not len(wide):
        return wide
    starts, stops = wide[::2], wide[1::2]
    above = int(stops.searchsorted(width, "right"))  # these have no row above them
    below = int(starts.searchsorted((height - 1) * width))
    spans = joined(
        merged([starts[above:] - width, starts, starts[:below] + width]),
        merged([stops[above:] - width, stops, stops[:below] + width]),
    )
    spans[0], spans[-1] = max(spans[0], 0), min(spans[-1], height * width)
    return spans


def holds(spans: Spans, cells: Ints) -> Bools:
    """Whether each of `cells` is in the set."""
    return (spans.searchsorted(cells, "right") & 1).astype(bool)


def size(spans: Spans) -> int:
    """The number of cells in the set."""
    return int((spans[1::2] - spans[::2]).sum())


def size_without(spans: Spans, cells: Ints) -> int:
    """The number of cells in the set that are not among the sorted `cells`."""
    return size(spans) - size(cells.searchsorted(spans))


def cells_inside(cells: Ints, starts: Ints, stops: Ints) -> Ints:
    """Those of the sorted `cells` that lie in the sorted, disjoint stretches."""
    return cells[ranges(cells.searchsorted(starts), cells.searchsorted(stops))]


def meeting(spans: Spans, starts: Ints, stops: Ints) -> Spans:
    """Those of `spans` that share a cell with the sorted, disjoint stretches, uncut."""
    lows = spans.searchsorted(starts, "right") & -2
    highs = (spans.searchsorted(stops) + 1) & -2
    np.maximum(lows[1:], highs[:-1], out=lows[1:])  # a span that meets several is taken once
    return spans[ranges(lows, highs)]
