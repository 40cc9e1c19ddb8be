"""3x3 stencils over the last two axes: the fast path of the square topology.

The 3x3 box is separable, so the convolution is two shifted adds along each axis, and the dilation
is two shifted ORs. Each shift goes over the whole buffer at once, and the edges are then redone,
because the rows of a small board are too short for NumPy to vectorize.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes

_FEW_CELLS = 4096


def threes(combine: np.ufunc, line: Array, step: int, out: Array | None = None) -> Array:
    """`combine` over each element and the two that are `step` away. Both ends lose `step`."""
    folded: Array = combine(line[: -2 * step], line[2 * step :], out=out)
    combine(folded, line[step:-step], out=folded)
    return folded


def bordered_box(combine: np.ufunc, line: Array, width: int) -> Array:
    """`combine` over each 3x3 box of boards that lie flat in `line`, in rows of `width`.

    Zeros must surround every board: a row above, a row below, and a cell after each row. No edge
    then needs redoing. The result means nothing on that border.
    """
    across, boxes = np.empty_like(line), np.empty_like(line)
    across[0] = across[-1] = boxes[:width] = boxes[-width:] = 0
    threes(combine, line, 1, across[1:-1])
    threes(combine, across, width, boxes[width:-width])
    return boxes


def _along_axis(combine: np.ufunc, grids: Array, length: int, step: int) -> Array:
    """`threes` along an axis of `length` elements that lie `step` apart, with its ends redone."""
    if length == 1:
        return grids.copy()
    out = np.empty_like(grids)
    threes(combine, grids.reshape(-1), step, out.reshape(-1)[step:-step])
    lines, ends = grids.reshape(-1, length, step), out.reshape(-1, length, step)
    combine(lines[:, 0], lines[:, 1], out=ends[:, 0])
    combine(lines[:, -1], lines[:, -2], out=ends[:, -1])
    return out


def _box(combine: np.ufunc, masks: Bools) -> Bytes:
    """`combine` over each cell's 3x3 box."""
    *stack, rows, cols = masks.shape
    if 0 < masks.size <= _FEW_CELLS:  # a border takes fewer calls than redoing the edges
        padded = np.zeros((*stack, rows + 2, cols + 1), np.uint8)
        padded[..., 1:-1, :-1] = masks.view(np.uint8)
        boxes = bordered_box(combine, padded.ravel(), cols + 1).reshape(padded.shape)
        return boxes[..., 1:-1, :-1].copy()
    grids = np.ascontiguousarray(masks).view(np.uint8)
    return _along_axis(combine, _along_axis(combine, grids, rows, cols), cols, 1)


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
