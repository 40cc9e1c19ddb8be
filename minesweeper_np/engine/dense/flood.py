"""A flood on a dense board, at a cost that follows the opening and not the board.

A flood labels the covered, unflagged zeros and dilates the region that was clicked. It labels small
windows first, which hold most openings. An opening that leaves them is followed through ever larger
windows if they have many zeros.

A winding opening goes from tile to tile instead, each of which is labelled once. Neighbouring
tiles share a line of 2x2 quads, so any two cells that touch lie in one tile, and a region passes on
through the quads of the shared line.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Bytes,
    Ints,
    Words,
    rows_and_cols,
    sorted_distinct,
)
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.regions import connected
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.topology import Topology
from minesweeper_np.core.windows import Window, blocks, grown, inner_edges, shape_of, within
from minesweeper_np.engine.dense import packed_flood

_MARGINS = 16, 64  # of the windows that are labelled cell by cell
_SMALL_BOARD = 64 * 64  # labelled whole
_SEEDS_PER_TILE = 16  # so many small floods cost as much as labelling one tile
_GROWTH = 12
# The share of zeros at about 9.6% mines, above which one region is likely to cross the whole board,
# and at about 3.5%, where a lattice of every third cell hangs together.
_OPEN, _VERY_OPEN = 0.403, 0.72
_OPEN_HEXAGONS = 0.555  # at about 8% mines; with fewer zeros, their lattice falls apart
_PROMISING = 0.393  # a small window tells less surely, and costs less to try
_SAMPLED_ROWS = 128  # of a window, to tell that share
_NARROWEST = 64  # a board thinner than a word gains nothing from packing

Patches = Iterator[tuple[Window, Bools]]

_TILE_SIDE = 504  # just small enough for labels of 16 bits
_STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)

_Place = tuple[int, int]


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
        tiles = sorted_distinct(rows // _TILE_SIDE * shape[1] + cols // _TILE_SIDE)
        is_scattered = len(rows) < _SEEDS_PER_TILE * len(tiles)
        return (_one_by_one if is_scattered else _by_tiles)(cells, rows, cols)
    for margin in _MARGINS:
        window = grown(box, margin, shape)
        region = connected(cells[window] == 0, (rows - window[0].start, cols - window[1].start))
        if not any(region[edge].any() for edge in inner_edges(window, shape)):
            return iter([(window, dilate(region))])
    return _by_windows(cells, region, window) or _by_tiles(cells, rows, cols)


def has_quick_flood(topology: Topology, shape: Shape) -> bool:
    """Whether `wide_flood` has a quicker way than labelling every cell."""
    return min(shape) >= 2 * _NARROWEST and (topology == "torus" or topology.is_hexagonal)


def wide_flood(cells: Bytes, zeros: Ints, topology: Topology) -> Patches:
    """`flood` from flat zeros on any topology, but that it may stop at the seams of a torus."""
    shape = (len(cells), cells.shape[1])
    (rows, cols), is_quick = rows_and_cols(zeros, shape[1]), has_quick_flood(topology, shape)
    if is_quick and topology == "torus":
        return flood(cells, rows, cols)
    if is_quick and _share_of_zeros(cells) > _OPEN_HEXAGONS:
        box = _span(rows), _span(cols)
        seeds = np.zeros(shape_of(box), dtype=bool)
        seeds[rows - box[0].start, cols - box[1].start] = True
        passable = packed_flood.pack_zeros(cells)
        region = packed_flood.flood_by_lattice(passable, shape[1], seeds, box, hexagonal=True)
        if region is not None:
            whole = slice(0, shape[0]), slice(0, shape[1])
            return _unpacked(packed_flood.dilate_bitmap(region, hexagonal=True), whole)
    reached = topology.dilate(topology.connected(cells == 0, zeros))
    return ((block, reached[block]) for block in blocks(shape))


def _one_by_one(cells: Bytes, rows: Ints, cols: Ints) -> Patches:
    for row, col in zip(rows[:, None], cols[:, None], strict=True):
        if not cells[row, col][0]:  # unless an earlier flood has opened it
            yield from flood(cells, row, col)


def _span(places: Ints) -> slice:
    low, high = (places[0], places[0]) if len(places) == 1 else (places.min(), places.max())
    return slice(int(low), int(high) + 1)


def _share_of_zeros(cells: Bytes) -> float:
    sample = cells[:: max(len(cells) // _SAMPLED_ROWS, 1)]
    return 1 - int(np.count_nonzero(sample)) / sample.size


def _by_windows(cells: Bytes, seeds: Bools, first: Window) -> Patches | None:
    """The flood from the region `seeds` of the window `first`; None unless zeros abound."""
    shape, margin, least = (len(cells), cells.shape[1]), _MARGINS[0], _PROMISING
    while min(shape) >= _NARROWEST:
        margin *= _GROWTH
        window = grown(first, margin, shape)
        if 4 * cells[window].size > cells.size:  # rather than do most of the board twice
            window = slice(0, shape[0]), slice(0, shape[1])
        if (share := _share_of_zeros(cells[window])) < least:
            break
        width = shape_of(window)[1]
        passable = packed_flood.pack_zeros(cells[window])
        place, region = within(first, window), None
        if share >= _VERY_OPEN:
            region = packed_flood.flood_by_lattice(passable, width, seeds, place)
        if region is None:
            rows, cols = seeds.nonzero()
            region = packed_flood.flood_by_quads(
                passable, rows + place[0].start, cols + place[1].start
            )
        if not any(
            packed_flood.touches(region, width, edge) for edge in inner_edges(window, shape)
        ):
            return _unpacked(packed_flood.dilate_bitmap(region), window)
        least = _OPEN
    return None


def _unpacked(bitmap: Words, window: Window) -> Patches:
    top, left = window[0].start, window[1].start
    for rows, cols in blocks(shape_of(window)):
        place = slice(top + rows.start, top + rows.stop), slice(left + cols.start, left + cols.stop)
        yield place, packed_flood.unpack_window(bitmap, (rows, cols))


class _Tile:
    def __init__(self, cells: Bytes, window: Window) -> None:
        self.window = window
        self.regions = packed_flood.QuadRegions(packed_flood.pack_zeros(cells[window]))
        self.reached = np.zeros(self.regions.count + 1, dtype=bool)  # by region
        self.fresh = self.reached.copy()  # reached, and not yet passed on to the neighbours
        # The regions along the line of quads that it shares with the tile at each step.
        rows, cols = ((side + 1) // 2 for side in shape_of(window))
        at, across, down = self.regions.at, slice(cols), slice(rows)
        lines = at(0, across), at(rows - 1, across), at(down, 0), at(down, cols - 1)
        self.edges = dict(zip(_STEPS, lines, strict=True))


def _cuts(length: int, side: int, centre: int) -> list[int]:
    """Where tiles begin, at even places, and then `length`.

    Most openings are small, so the three tiles nearest to `centre` have half of the full `side`.
    """
    quarter, centre = max(side // 8, 1) * 2, centre - centre % 2
    before = range(centre - 3 * quarter, 0, -4 * quarter)[::-1]
    after = range(centre + 3 * quarter, length, 4 * quarter)
    inner = [*before, centre - quarter, centre + quarter, *after]
    return [0, *(cut for cut in inner if 0 < cut < length - 2), length]


class _Walk:
    def __init__(self, cells: Bytes, centre: _Place) -> None:
        self.cells = cells
        rows, cols = cells.shape
        # A thin board gets long tiles, of about the same area.
        self.tops = _cuts(rows, _TILE_SIDE * _TILE_SIDE // min(cols + 5, _TILE_SIDE), centre[0])
        self.lefts = _cuts(cols, _TILE_SIDE * _TILE_SIDE // min(rows + 5, _TILE_SIDE), centre[1])
        self.down, self.across = len(self.tops) - 1, len(self.lefts) - 1
        self.tiles: dict[_Place, _Tile] = {}
        self.waiting: dict[_Place, _Tile] = {}

    def _tile_at(self, place: _Place) -> _Tile:
        if place not in self.tiles:
            (row, col), (rows, cols) = place, self.cells.shape
            window = (
                slice(self.tops[row], min(self.tops[row + 1] + 2, rows)),
                slice(self.lefts[col], min(self.lefts[col + 1] + 2, cols)),
            )
            self.tiles[place] = _Tile(self.cells, window)
        return self.tiles[place]

    def _reach(self, place: _Place, tile: _Tile, labels: Array) -> None:
        labels = labels[~tile.reached.take(labels)]
        if len(labels):
            tile.reached[labels] = tile.fresh[labels] = True
            self.waiting[place] = tile

    def sow(self, rows: Ints, cols: Ints) -> None:
        """Reach the regions of these zero cells."""
        homes = (np.searchsorted(self.tops, rows, "right") - 1) * self.across
        homes += np.searchsorted(self.lefts, cols, "right") - 1
        order = homes.argsort()
        for seeds in np.split(order, np.flatnonzero(np.diff(homes[order])) + 1):
            place = divmod(int(homes[seeds[0]]), self.across)
            tile = self._tile_at(place)
            top, left = tile.window[0].start, tile.window[1].start
            regions = tile.regions.at((rows[seeds] - top) // 2, (cols[seeds] - left) // 2)
            self._reach(place, tile, regions)

    def spread(self) -> None:
        """Pass what was reached from tile to tile until nothing is new."""
        while self.waiting:
            row, col = next(iter(self.waiting))
            tile = self.waiting.pop((row, col))
            for down, across in _STEPS:
                place = (row + down, col + across)
                if 0 <= place[0] < self.down and 0 <= place[1] < self.across:
                    crossings = tile.fresh.take(tile.edges[down, across]).nonzero()[0]
                    if len(crossings):
                        neighbour = self._tile_at(place)
                        self._reach(place, neighbour, neighbour.edges[-down, -across][crossings])
            tile.fresh[:] = False


def _by_tiles(cells: Bytes, rows: Ints, cols: Ints) -> Patches:
    """The regions of `cells == 0` that hold these zero cells, and the cells that touch them.

    They come a tile at a time. `cells` is read in full first, so the caller may then change it.
    """
    if cells.shape[1] < min(len(cells), 64):  # such short rows would leave most of a word empty
        yield from ((window[::-1], region.T) for window, region in _by_tiles(cells.T, cols, rows))
        return
    search = _Walk(cells, (int(rows[0]), int(cols[0])))
    search.sow(rows, cols)
    search.spread()
    for tile in search.tiles.values():
        reached = packed_flood.dilate_bitmap(tile.regions.bitmap(tile.reached))
        yield tile.window, packed_flood.unpack_window(reached, within(tile.window, tile.window))
