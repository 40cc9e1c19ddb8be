"""The statistics of a sparse layout, at a cost that follows its mines and not its cells.

A mine with a whole ring of zeros round its numbers changes no count, so it is dropped. Long gaps
between the rows of the others are closed up. The zeros are then the gaps between the mines' boxes:
a few spans for each mine, which `span_regions` joins into regions.
"""

import numpy as np

from minesweeper_np.boards.span_regions import Spans
from minesweeper_np.engine.arrays import Bools, Ints, sorted_distinct
from minesweeper_np.engine.codes import Shape
from minesweeper_np.engine.sparse.spans import from_cells, merged

_RING = 2  # how far from a mine its nearest zeros lie
_STEPS = (-1, 0, 1)


def _crowded(shape: Shape, rows: Ints, cols: Ints) -> Bools:
    """The mines whose ring is broken, by an edge or by the numbers of another mine."""
    reach = _RING + 1
    crowded: Bools = (np.minimum(rows, shape[0] - 1 - rows) < _RING) | (
        np.minimum(cols, shape[1] - 1 - cols) < _RING
    )
    width = shape[1] + reach
    places = rows * width + cols
    ended = np.append(places, np.iinfo(np.int64).max)
    for down in range(-reach, reach + 1):
        nearest = places.searchsorted(places + (down * width - reach))
        if down == 0:  # the mine finds itself: look for a second one
            nearest += 1
        crowded |= ended[nearest] <= places + (down * width + reach)
    return crowded


def _closed_up(rows: Ints, height: int) -> tuple[Ints, int]:
    """Rows and height with one row of zeros, at most, left in each gap between mines."""
    gaps = np.minimum(np.diff(rows, prepend=0, append=height - 1), 2 * _RING).cumsum()
    return gaps[:-1], int(gaps[-1]) + 1


def _zero_spans(height: int, width: int, rows: Ints, cols: Ints) -> Spans:
    """What lies between the mines' boxes and the blanks that end the rows."""
    blanks = np.arange(height + 1) * width - 1
    starts, stops = [blanks], [blanks + 1]
    for down in _STEPS:
        inside = (rows + down >= 0) & (rows + down < height)
        middles = (rows[inside] + down) * width + cols[inside]
        starts.append(middles - 1)
        stops.append(middles + 2)
    gap_starts = merged(stops)[:-1]
    gap_stops = merged(starts)[1:]
    is_gap = gap_starts < gap_stops
    return Spans(gap_starts[is_gap], gap_stops[is_gap], width)


def _lone_numbers(height: int, mines: Ints, zeros: Spans) -> Ints:
    """The places of the numbers that touch no zero."""
    width = zeros.width
    across = sorted_distinct(np.concatenate([mines + right for right in _STEPS]))
    places = sorted_distinct(np.concatenate([across + down * width for down in _STEPS]))
    places = np.delete(places, places.searchsorted(mines))
    places = places[(places >= 0) & (places < height * width) & (places % width < width - 1)]
    starts = np.append(zeros.starts, np.iinfo(np.int64).max)
    for down in _STEPS:
        middles = places + down * width
        places = places[starts[zeros.stops.searchsorted(middles)] > middles + 1]
    return places


def zeros_and_lone_numbers(shape: Shape, rows: Ints, cols: Ints) -> tuple[Spans, Spans]:
    """Spans with the regions of the layout's own. The mines are distinct, in row-major order."""
    crowded = _crowded(shape, rows, cols)
    (rows, height), cols, width = _closed_up(rows[crowded], shape[0]), cols[crowded], shape[1] + 1
    zeros = _zero_spans(height, width, rows, cols)
    lone = from_cells(_lone_numbers(height, rows * width + cols, zeros))
    return zeros, Spans(lone[::2], lone[1::2], width)
