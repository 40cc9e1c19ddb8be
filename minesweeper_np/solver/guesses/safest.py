"""The safest cell of each position."""

import numpy as np

from minesweeper_np.core.arrays import Bytes, Floats, Ints, bands
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.views import is_covered

TIE = 1e-9  # chances this close, relative to their size, differ only by rounding
_CELLS_AT_ONCE = 1 << 16  # keeps the floats in the cache


def safest_cells(views: Bytes, probabilities: Floats, topology: Topology = SQUARE) -> Ints:
    """The flat index of each position's safest covered or flagged cell, or -1 if it has none.

    Both arrays are (positions, rows, cols). A tie goes to a corner, then to an edge, then to the
    cell with the fewest covered neighbours, then to the first in row-major order.
    """
    positions, rows, cols = views.shape
    neighbours = topology.count_neighbours(np.ones((rows, cols), dtype=bool))
    cells = np.empty(positions, dtype=np.int64)
    for part in bands(positions, rows * cols, _CELLS_AT_ONCE):
        covered = is_covered(views[part])
        ranks = (topology.count_neighbours(covered) + neighbours * np.uint8(10)).reshape(
            -1, rows * cols
        )
        risks = (probabilities[part] + ~covered * np.uint8(2)).reshape(ranks.shape)
        least = risks.min(axis=1)
        ranks |= (risks > least[:, None] * (1 + TIE)) * np.uint8(128)
        cells[part] = np.where(least <= 1, ranks.argmin(axis=1), -1)
    return cells
