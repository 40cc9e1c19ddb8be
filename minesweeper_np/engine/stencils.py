"""3x3 stencils over the last two axes.

The 3x3 box is separable, so the convolution is two shifted adds along each axis, and the dilation
two shifted ORs. Along the rows the shift runs over the whole buffer at once, and the first and last
columns are then redone: short rows would leave NumPy no run long enough to vectorize.
"""

import numpy as np

from minesweeper_np.engine.arrays import Array, Bools, Bytes
from minesweeper_np.engine.checks import as_layouts


def _box(combine: np.ufunc, grids: Array, out: Array | None = None) -> Array:
    """`combine` folded over each cell's 3x3 box. `out` must be C-contiguous."""
    columns = grids.copy(order="C")
    combine(columns[..., 1:, :], grids[..., :-1, :], out=columns[..., 1:, :])
    combine(columns[..., :-1, :], grids[..., 1:, :], out=columns[..., :-1, :])
    if out is None:
        out = np.empty_like(columns)
    if grids.shape[-1] == 1:
        out[...] = columns
        return out
    line, inner = columns.reshape(-1), out.reshape(-1)[1:-1]
    combine(line[:-2], line[2:], out=inner)
    combine(inner, line[1:-1], out=inner)
    combine(columns[..., 0], columns[..., 1], out=out[..., 0])
    combine(columns[..., -1], columns[..., -2], out=out[..., -1])
    return out


def box_sum(masks: Bools, out: Bytes | None = None) -> Bytes:
    """The convolution of `masks` with the 3x3 box, each cell itself included."""
    return _box(np.add, masks.view(np.uint8), out)


def count_neighbours(masks: Bools) -> Bytes:
    """How many of each cell's eight neighbours are set."""
    counts = box_sum(masks)
    counts -= masks.view(np.uint8)
    return counts


def dilate(masks: Bools) -> Bools:
    """The set cells and all their neighbours."""
    return _box(np.bitwise_or, masks.view(np.uint8)).view(np.bool_)


def count_mines(layouts: object) -> Bytes:
    """The mines among each cell's eight neighbours, as uint8, over the last two axes.

    >>> count_mines([[1, 0, 0], [0, 0, 1]])
    array([[0, 2, 1],
           [1, 2, 0]], dtype=uint8)
    """
    return count_neighbours(as_layouts(layouts, "layouts", ndims=None))
