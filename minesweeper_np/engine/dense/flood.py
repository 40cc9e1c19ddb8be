"""A flood on a dense board, at a cost that follows the opening and not the board.

A flood labels the covered, unflagged zeros and dilates the region that was clicked. It labels small
windows first, which hold most openings. An opening that leaves them is followed through ever larger
windows if they have many zeros (`packed_flood`, `quads`), and otherwise by `tiled_flood`.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints, Words, sorted_distinct
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.regions import connected
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.windows import Window, blocks, grown, shape_of, within
from minesweeper_np.engine.dense import packed_flood, quads, tiled_flood

_MARGINS = 16, 64  # of the windows that are labelled cell by cell
_SMALL_BOARD = 64 * 64  # labelled whole
_SEEDS_PER_TILE = 16  # so many small floods cost as much as labelling one tile
_GROWTH = 12
# The share of zeros at about 9.6% mines, above which one region is likely to cross the whole board,
# and at about 3.5%, where a lattice of every third cell hangs together.
_OPEN, _VERY_OPEN = 0.403, 0.72
_PROMISING = 0.393  # a small window tells less surely, and costs less to try
_SAMPLED_ROWS = 128  # of a window, to tell that share
_NARROWEST = 64  # a board thinner than a word gains nothing from packing

Patches = Iterator[tuple[Window, Bools]]


def flood(cells: Bytes, rows: Ints, cols: Ints) -> Patches:
    """The regions of `cells == 0` that hold these zero cells, and the cells that touch them.

    They come as masks over windows, which may overlap. The caller opens each before it asks
    for the next.
    """
    shape = (len(cells), cells.shape[1])
    if cells.size <= _SMALL_BOARD:
        whole = slice(0, shape[0]), slice(0, shape[1])
        return iter([(whole, dilate(connected(cells == 0, (rows, cols))))])
    box = _span(rows), _span(cols)
    if max(shape_of(box)) > _MARGINS[0]:
        tiles = sorted_distinct(rows // tiled_flood.SIDE * shape[1] + cols // tiled_flood.SIDE)
        is_scattered = len(rows) < _SEEDS_PER_TILE * len(tiles)
        return (_one_by_one if is_scattered else tiled_flood.walk)(cells, rows, cols)
    for margin in _MARGINS:
        window = grown(box, margin, shape)
        region = connected(cells[window] == 0, (rows - window[0].start, cols - window[1].start))
        if not any(region[edge].any() for edge in _inner_edges(window, shape)):
            return iter([(window, dilate(region))])
    return _by_windows(cells, region, window) or tiled_flood.walk(cells, rows, cols)


def _one_by_one(cells: Bytes, rows: Ints, cols: Ints) -> Patches:
    for row, col in zip(rows[:, None], cols[:, None], strict=True):
        if not cells[row, col][0]:  # unless an earlier flood has opened it
            yield from flood(cells, row, col)


def _span(places: Ints) -> slice:
    low, high = (places[0], places[0]) if len(places) == 1 else (places.min(), places.max())
    return slice(int(low), int(high) + 1)


def _inner_edges(window: Window, shape: Shape) -> Iterator[tuple[slice | int, slice | int]]:
    """Indices of the window's edges that are not edges of the board."""
    rows, cols = window
    if rows.start > 0:
        yield 0, slice(None)
    if rows.stop < shape[0]:
        yield -1, slice(None)
    if cols.start > 0:
        yield slice(None), 0
    if cols.stop < shape[1]:
        yield slice(None), -1


def _by_windows(cells: Bytes, seeds: Bools, first: Window) -> Patches | None:
    """The flood from the region `seeds` of the window `first`; None unless zeros abound."""
    shape, margin, least = (len(cells), cells.shape[1]), _MARGINS[0], _PROMISING
    while min(shape) >= _NARROWEST:
        margin *= _GROWTH
        window = grown(first, margin, shape)
        if 4 * cells[window].size > cells.size:  # rather than do most of the board twice
            window = slice(0, shape[0]), slice(0, shape[1])
        sample = cells[window][:: max(shape_of(window)[0] // _SAMPLED_ROWS, 1)]
        if (share := 1 - np.count_nonzero(sample) / sample.size) < least:
            break
        width = shape_of(window)[1]
        passable = packed_flood.pack_zeros(cells[window])
        place, region = within(first, window), None
        if share >= _VERY_OPEN:
            region = packed_flood.flood(passable, width, seeds, place)
        if region is None:
            rows, cols = seeds.nonzero()
            region = quads.flood(passable, rows + place[0].start, cols + place[1].start)
        if not any(
            packed_flood.touches(region, width, edge) for edge in _inner_edges(window, shape)
        ):
            return _unpacked(packed_flood.dilate(region), window)
        least = _OPEN
    return None


def _unpacked(bitmap: Words, window: Window) -> Patches:
    top, left = window[0].start, window[1].start
    for rows, cols in blocks(shape_of(window)):
        place = slice(top + rows.start, top + rows.stop), slice(left + cols.start, left + cols.stop)
        yield place, packed_flood.unpack(bitmap, (rows, cols))
