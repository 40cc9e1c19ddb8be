"""Floods of winding openings: label a tile, and go on to a neighbour only where the region does.

Neighbouring tiles share a line of 2x2 quads, so any two cells that touch lie in one tile, and a
region passes from tile to tile through the quads of the shared line. Each tile is labelled once.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints
from minesweeper_np.core.windows import Window, shape_of, within
from minesweeper_np.engine.dense.packed_flood import dilate, pack_zeros, unpack
from minesweeper_np.engine.dense.quads import QuadRegions

SIDE = 504  # just small enough for labels of 16 bits
_STEPS = (-1, 0), (1, 0), (0, -1), (0, 1)

_Place = tuple[int, int]


class _Tile:
    def __init__(self, cells: Bytes, window: Window) -> None:
        self.window = window
        self.regions = QuadRegions(pack_zeros(cells[window]))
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
        self.tops = _cuts(rows, SIDE * SIDE // min(cols + 5, SIDE), centre[0])
        self.lefts = _cuts(cols, SIDE * SIDE // min(rows + 5, SIDE), centre[1])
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


def walk(cells: Bytes, rows: Ints, cols: Ints) -> Iterator[tuple[Window, Bools]]:
    """The regions of `cells == 0` that hold these zero cells, and the cells that touch them.

    They come a tile at a time. `cells` is read in full first, so the caller may then change it.
    """
    if cells.shape[1] < min(len(cells), 64):  # such short rows would leave most of a word empty
        yield from ((window[::-1], region.T) for window, region in walk(cells.T, cols, rows))
        return
    search = _Walk(cells, (int(rows[0]), int(cols[0])))
    search.sow(rows, cols)
    search.spread()
    for tile in search.tiles.values():
        reached = dilate(tile.regions.bitmap(tile.reached))
        yield tile.window, unpack(reached, within(tile.window, tile.window))
