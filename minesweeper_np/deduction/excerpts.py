"""The part of a large board that bears on a guess, read from the tiles with no pass over the cells.

Late in a game, that is a few pockets of undecided cells. Early on it is the ground round the first
clicks, and most tiles are still wholly undecided. Such tiles look alike to every rule if they lie
alike to the edges of the board. A tie goes to the first cell, so the first of each kind will do.
"""

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Ints
from minesweeper_np.core.codes import COVERED
from minesweeper_np.deduction.frontier_solving import Chances, Stuck
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.tiling import Tiling, any_bits
from minesweeper_np.solver.exact.single_numbers import Grid
from minesweeper_np.solver.guesses.endgame import MAX_CELLS
from minesweeper_np.solver.guesses.places import NearbyPlaces
from minesweeper_np.solver.guesses.stack import Stack


def _bordered(tiling: Tiling, spots: Ints) -> Ints:
    """Where each spot lies in the bordered array of its own board."""
    rows, cols = tiling.shape
    cells = tiling.cells_at(spots) % (rows * cols)
    return cells + cells // cols + cols + 1


def _spans(tiling: Tiling, tiles: Ints, words: Array) -> spans.Spans:
    """The cells that `tiles` own and that are set in their `words`."""
    firsts, lasts = (
        np.sort(_bordered(tiling, tiling.spots_in(tiles, words & ~beside & tiling.owned)))
        for beside in (words << 1, words >> 1)
    )
    return spans.joined(firsts, lasts + 1)


def _repeats(tiling: Tiling, tiles: Ints, undecided: Array) -> Ints:
    """Indices of the wholly undecided `tiles` that come after another of their kind."""
    top, left = tiling.top[tiles], tiling.left[tiles]
    kinds, cells = np.zeros(len(tiles), dtype=np.int64), np.ones(len(tiles), dtype=np.int64)
    for start, axis in ((top, tiling.down), (left, tiling.across)):
        before, end = np.maximum(-start, 0), np.minimum(axis.side - start, axis.size)
        kinds, cells = kinds << 16 | before << 8 | end, cells * (end - before)
    whole = np.flatnonzero(np.bitwise_count(undecided).sum(axis=1) == cells)
    return np.delete(whole, np.unique(kinds[whole], return_index=True)[1])


def excerpt(known: Knowledge, stuck: Stuck, chances: Chances, total: int) -> Stack:
    """The position of the one board of `stuck`, on which no undecided cell is certain."""
    tiling, frontiers, grid = known.tiling, stuck.frontiers, Grid(1, *known.tiling.shape)
    tiles = tiling.tiles_of(stuck.boards)
    tiles = tiles[any_bits(known.undecided[tiles])]
    words = known.undecided[tiles]
    wanted = everywhere = _spans(tiling, tiles, words)
    # An exact search, which needs every cell, takes no more than this many.
    if spans.size(everywhere) > MAX_CELLS and len(repeats := _repeats(tiling, tiles, words)):
        words[repeats] = 0
        wanted = _spans(tiling, tiles, words & tiling.owned)

    places = NearbyPlaces(grid, wanted)
    inside = np.flatnonzero(places.on_board())
    spots = tiling.spots_of(places.cells(inside) + stuck.boards * grid.rows * grid.cols)
    undecided, risks = np.zeros(places.stride, dtype=bool), np.ones(places.stride, np.float32)
    undecided[inside] = tiling.read(known.undecided, spots)
    risks[inside] = tiling.read(known.layout, spots)  # of use only where the mines are proved
    frontiers = frontiers._replace(place=places.find(_bordered(tiling, frontiers.place)))
    risks[undecided], risks[frontiers.place] = chances.interior[0], chances.frontier
    return Stack(
        places=places,
        risks=risks.astype(np.float64),
        undecided=undecided,
        eligible=undecided if wanted is everywhere else spans.holds(wanted, places.listed),
        frontiers=frontiers,
        all_undecided=everywhere,
        mines=stuck.mines,
        total=total,
        view=lambda _: np.minimum(known.views(stuck.boards)[0], COVERED),
    )
