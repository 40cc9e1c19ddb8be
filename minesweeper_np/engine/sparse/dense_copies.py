"""Dense windows of sorted cells and of spans.

What lies in a window is found by a search for each of its rows, unless its rows hold so little
across the whole board that it is quicker to take all of that.
"""

from collections.abc import Callable

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Bytes, Ints, rows_and_cols
from minesweeper_np.core.codes import MINE, Shape
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.windows import Window, blocks, grown, shape_of, within

CELLS_AT_ONCE = 1 << 18  # a larger window is drawn in blocks
ITEMS_A_SEARCH = 8  # as many cells or edges are sifted in the time that one row is searched


def _ends(window: Window, width: int) -> tuple[int, int]:
    """The window's first flat cell, and the one after its last."""
    rows, cols = window
    return rows.start * width + cols.start, (rows.stop - 1) * width + cols.stop


def _row_stretches(window: Window, width: int) -> tuple[Ints, Ints]:
    rows, cols = window
    starts = np.arange(rows.start, rows.stop) * width + cols.start
    return starts, starts + (cols.stop - cols.start)


def mine_mask(mines: Ints, window: Window, width: int) -> Bools:
    """The mines of a window that is not empty."""
    mask = np.zeros(shape_of(window), dtype=bool)
    first, end = _ends(window, width)
    low, high = mines.searchsorted((first, end)).tolist()
    near = mines[low:high]
    if len(near) > ITEMS_A_SEARCH * len(mask):
        near = spans.cells_inside(near, *_row_stretches(window, width))
    if len(near):
        rows, cols = rows_and_cols(near - first, width)
        mask.reshape(-1)[(rows * mask.shape[1] + cols)[cols < mask.shape[1]]] = True
    return mask


def solution(mines: Ints, window: Window, shape: Shape) -> Bytes:
    """The numbers and MINE in a window that is not empty."""
    padded = grown(window, 1, shape)
    mask, inner = mine_mask(mines, padded, shape[1]), within(window, padded)
    return np.maximum(box_sum(mask)[inner], mask[inner] * np.uint8(MINE))


def _window_edges(edges: Spans, window: Window, width: int) -> Ints:
    """The edges as flat places in the window, sorted. A span that misses it becomes empty."""
    height, breadth = shape_of(window)
    first, end = _ends(window, width)
    low, high = edges.searchsorted((first + 1, end)).tolist()
    near = edges[low & -2 : (high + 1) & -2]
    if len(near) > ITEMS_A_SEARCH * height:
        near = spans.meeting(near, *_row_stretches(window, width))
    if not len(near):
        return near
    rows, cols = rows_and_cols(near - first, width)
    places = rows * breadth + np.minimum(cols, breadth)
    places[0], places[-1] = max(places[0], 0), min(places[-1], height * breadth)
    return places


def mask_of(levels: list[Spans], window: Window, width: int) -> Bools | bool:
    """The cells of a window that are in an odd number of `levels`; one bool if all agree."""
    shape = shape_of(window)
    cells = shape[0] * shape[1]
    parts = [part for level in levels if len(part := _window_edges(level, window, width))]
    if not parts:
        return False
    if len(parts) == 1 and parts[0][1] - parts[0][0] == cells:
        return True
    edges = spans.merged([np.array([0, cells]), *parts])
    inside = np.zeros(len(edges) - 1, dtype=bool)
    inside[1::2] = True
    return inside.repeat(edges[1:] - edges[:-1]).reshape(shape)


def in_blocks(draw: Callable[[Window], Bytes], window: Window) -> Bytes:
    """`draw(window)`, called only on windows that are neither large nor empty."""
    height, breadth = shape_of(window)
    if 0 < height * breadth <= CELLS_AT_ONCE:
        return draw(window)
    picture = np.empty((height, breadth), dtype=np.uint8)
    if not picture.size:
        return picture
    top, left = window[0].start, window[1].start
    for rows, cols in blocks((height, breadth)):
        block = slice(top + rows.start, top + rows.stop), slice(left + cols.start, left + cols.stop)
        picture[rows, cols] = draw(block)
    return picture
