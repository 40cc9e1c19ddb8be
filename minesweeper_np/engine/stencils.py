"""3x3 stencils over the last two axes.

The 3x3 box is separable, so the convolution is two shifted adds along each axis, and the dilation
two shifted ORs. Each shift runs over the whole buffer at once, and the edges are then redone: small
boards would leave NumPy no run long enough to vectorize.
"""

import numpy as np

from minesweeper_np.engine.arrays import Array, Bools, Bytes
from minesweeper_np.engine.checks import as_layouts

_FEW_CELLS = 4096


def _threes(combine: np.ufunc, grids: Array, width: int, step: int) -> Array:
    """`combine` over each element and those `step` to either side, within runs of `width` steps."""
    if width == 1:
        return grids.copy()
    out = np.empty_like(grids)
    line, inner = grids.reshape(-1), out.reshape(-1)[step:-step]
    combine(line[: -2 * step], line[2 * step :], out=inner)
    combine(inner, line[step:-step], out=inner)
    runs, ends = grids.reshape(-1, width, step), out.reshape(-1, width, step)
    combine(runs[:, 0], runs[:, 1], out=ends[:, 0])
    combine(runs[:, -1], runs[:, -2], out=ends[:, -1])
    return out


def _box_by_slices(combine: np.ufunc, grids: Bytes) -> Bytes:
    """The same in fewer calls, which are all that a few cells cost."""
    tall = grids.copy()
    for near, far in (
        (tall[..., 1:, :], grids[..., :-1, :]),
        (tall[..., :-1, :], grids[..., 1:, :]),
    ):
        combine(near, far, near)
    box = tall.copy()
    for near, far in ((box[..., 1:], tall[..., :-1]), (box[..., :-1], tall[..., 1:])):
        combine(near, far, near)
    return box


def _box(combine: np.ufunc, masks: Bools) -> Bytes:
    """`combine` over each cell's 3x3 box."""
    grids = np.ascontiguousarray(masks).view(np.uint8)
    if grids.size <= _FEW_CELLS:
        return _box_by_slices(combine, grids)
    rows, cols = grids.shape[-2:]
    return _threes(combine, _threes(combine, grids, rows, cols), cols, 1)


def box_sum(masks: Bools) -> Bytes:
    """The convolution of `masks` with the 3x3 box, each cell itself included."""
    return _box(np.add, masks)


def count_neighbours(masks: Bools) -> Bytes:
    """How many of each cell's eight neighbours are set."""
    counts = box_sum(masks)
    counts -= masks.view(np.uint8)
    return counts


def dilate(masks: Bools) -> Bools:
    """The set cells and all their neighbours."""
    return _box(np.bitwise_or, masks).view(np.bool_)


def count_mines(layouts: object) -> Bytes:
    """The mines among each cell's eight neighbours, as uint8, over the last two axes.

    >>> count_mines([[1, 0, 0], [0, 0, 1]])
    array([[0, 2, 1],
           [1, 2, 0]], dtype=uint8)
    """
    return count_neighbours(as_layouts(layouts, "layouts", ndims=None))
