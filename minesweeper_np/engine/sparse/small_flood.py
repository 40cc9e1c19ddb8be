"""Most floods are small, and are quickest on a dense window round the click."""

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Ints, rows_and_cols
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.regions import connected
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.windows import Window, around, grown, within
from minesweeper_np.engine.sparse import dense_copies
from minesweeper_np.engine.sparse.cell_set import CellSet

RADIUS = 20


def _leaves(region: Bools, window: Window, shape: Shape) -> bool:
    """Whether `region` touches a side of its window that is not a side of the board."""
    rows, cols = window
    return bool(
        (rows.start > 0 and region[0].any())
        or (cols.start > 0 and region[:, 0].any())
        or (rows.stop < shape[0] and region[-1].any())
        or (cols.stop < shape[1] and region[:, -1].any())
    )


def small_flood(
    shape: Shape, mines: Ints, revealed: CellSet, flags: CellSet, seeds: Ints
) -> Spans | None:
    """The cells that `seeds` open, all safe, or None unless they all lie near the first seed."""
    width = shape[1]
    window = around(*divmod(int(seeds[0]), width), RADIUS, shape)
    top, left = window[0].start, window[1].start
    rows, cols = rows_and_cols(seeds - (top * width + left), width)
    if top + rows[-1] >= window[0].stop or left + cols.max() >= window[1].stop:
        return None
    padded = grown(window, 1, shape)
    blocked = dilate(dense_copies.mine_mask(mines, padded, width))[within(window, padded)]
    barred = dense_copies.mask_of(revealed.levels(), window, width)
    barred |= dense_copies.mask_of(flags.levels(), window, width)
    zeros = ~(blocked | barred)
    if zeros.all():
        return None
    region = connected(zeros, (rows, cols))
    if _leaves(region, window, shape):
        return None
    rows, cols = np.greater(dilate(region), barred).nonzero()
    return spans.from_cells(rows * width + cols + (top * width + left))
