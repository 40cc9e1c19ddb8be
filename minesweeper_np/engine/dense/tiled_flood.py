"""Floods of winding openings: label a tile, and go on to a neighbour only where the region does.

Neighbouring tiles share a line of cells, so any two cells that touch lie in one tile, and a region
passes from tile to tile through the labels of the shared line. Each tile is labelled once.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.engine.arrays import Array, Bools, Bytes, Ints
from minesweeper_np.engine.regions import cells_of, label
from minesweeper_np.engine.storage import Window

_SIDE = 192
_ALL = slice(None)
# For each neighbour: the step to it, our edge that it shares, and that edge as it sees it.
_EDGES = (
    (-1, 0, (0, _ALL), (-1, _ALL)),
    (1, 0, (-1, _ALL), (0, _ALL)),
    (0, -1, (_ALL, 0), (_ALL, -1)),
    (0, 1, (_ALL, -1), (_ALL, 0)),
)

_Place = tuple[int, int]


class _Tile:
    def __init__(self, cells: Bytes, window: Window) -> None:
        self.window = window
        self.labels, count = label(cells[window] == 0, np.uint16)
        self.reached = np.zeros(count + 1, dtype=bool)  # by label
        self.fresh = self.reached.copy()  # reached, and not yet passed on to the neighbours


class _Walk:
    def __init__(self, cells: Bytes) -> None:
        self.cells = cells
        rows, cols = cells.shape
        # A thin board gets long tiles, of about the same area.
        self.height = _SIDE * _SIDE // min(cols + 1, _SIDE)
        self.width = _SIDE * _SIDE // min(rows + 1, _SIDE)
        self.down = max(-(-(rows - 1) // self.height), 1)
        self.across = max(-(-(cols - 1) // self.width), 1)
        self.tiles: dict[_Place, _Tile] = {}
        self.waiting: dict[_Place, _Tile] = {}

    def _tile_at(self, place: _Place) -> _Tile:
        if place not in self.tiles:
            top, left = place[0] * self.height, place[1] * self.width
            bottom = min(top + self.height + 1, self.cells.shape[0])
            right = min(left + self.width + 1, self.cells.shape[1])
            self.tiles[place] = _Tile(self.cells, (slice(top, bottom), slice(left, right)))
        return self.tiles[place]

    def _reach(self, place: _Place, tile: _Tile, labels: Array) -> None:
        labels = labels[~tile.reached.take(labels)]
        if len(labels):
            tile.reached[labels] = tile.fresh[labels] = True
            self.waiting[place] = tile

    def sow(self, rows: Ints, cols: Ints) -> None:
        """Reach the regions of these zero cells."""
        homes = np.minimum(rows // self.height, self.down - 1) * self.across
        homes += np.minimum(cols // self.width, self.across - 1)
        order = homes.argsort()
        for seeds in np.split(order, np.flatnonzero(np.diff(homes[order])) + 1):
            place = divmod(int(homes[seeds[0]]), self.across)
            tile = self._tile_at(place)
            top, left = tile.window[0].start, tile.window[1].start
            self._reach(place, tile, tile.labels[rows[seeds] - top, cols[seeds] - left])

    def spread(self) -> None:
        """Pass what was reached from tile to tile until nothing is new."""
        while self.waiting:
            row, col = next(iter(self.waiting))
            tile = self.waiting.pop((row, col))
            for down, across, ours, theirs in _EDGES:
                place = (row + down, col + across)
                if 0 <= place[0] < self.down and 0 <= place[1] < self.across:
                    crossings = tile.fresh.take(tile.labels[ours]).nonzero()[0]
                    if len(crossings):
                        neighbour = self._tile_at(place)
                        self._reach(place, neighbour, neighbour.labels[theirs][crossings])
            tile.fresh[:] = False


def walk(cells: Bytes, rows: Ints, cols: Ints) -> Iterator[tuple[Window, Bools]]:
    """The regions of `cells == 0` that hold these zero cells, a tile's share at a time.

    `cells` is read in full before the first share is given, so the caller may then change it.
    """
    search = _Walk(cells)
    search.sow(rows, cols)
    search.spread()
    for tile in search.tiles.values():
        yield tile.window, cells_of(tile.labels, tile.reached)
