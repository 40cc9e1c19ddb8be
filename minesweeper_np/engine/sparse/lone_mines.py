"""Leaving out the mines that a flood simply flows round.

A mine is lone when the ring of cells two steps from it is all on the board, all zeros, and all
open to the flood. That ring joins whatever the mine and its numbers could part, and opens all eight
numbers, so the flood is the same with the mine taken away. Keeping too many mines does no harm.
"""

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Ints, rows_and_cols, sorted_distinct
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.spans import Spans

FEWEST_MINES = 2000  # fewer are labelled in less time than it takes to sift them
MINES_AT_ONCE = 1 << 15

_REACH = 3  # a mine this near to another puts a number on its ring
_BAND_BITS = 3
_BAND = 1 << _BAND_BITS


def _has_close_neighbour(values: Ints, distance: int) -> Bools:
    """Whether each of the sorted `values` is within `distance` of the one before or after."""
    close = np.zeros(len(values) + 1, dtype=bool)
    np.less_equal(values[1:] - values[:-1], distance, out=close[1:-1])
    return close[1:] | close[:-1]


def _close_in_band(rows: Ints, cols: Ints, width: int, shift: int) -> Ints:
    """The flat mines that have another within reach of their column, in their band of rows."""
    rows = rows + shift
    keys = (((rows >> _BAND_BITS) * width + cols) << _BAND_BITS) + (rows & (_BAND - 1))
    keys.sort()  # by band, then column
    keys = keys[_has_close_neighbour(keys >> _BAND_BITS, _REACH)]
    bands, cols = rows_and_cols(keys >> _BAND_BITS, width)
    mines: Ints = (bands * _BAND + (keys & (_BAND - 1)) - shift) * width + cols
    return mines


def _near_a_mine(rows: Ints, cols: Ints, width: int) -> list[Ints]:
    """Two mines within reach share a band in one of two cuts, half a band apart."""
    shares_rows = _has_close_neighbour(rows, _REACH)
    if not shares_rows.all():
        rows, cols = rows[shares_rows], cols[shares_rows]
    return [_close_in_band(rows, cols, width, shift) for shift in (0, _BAND // 2)]


def _near_an_outline(mines: Ints, barred: Spans, shape: Shape) -> Ints:
    """Deep inside `barred` a mine matters no more than it does far outside."""
    near = spans.toggled(spans.dilated(barred[::2], barred[1::2], shape), barred)
    for _ in range(2):
        near = spans.dilated(near[::2], near[1::2], shape)
    return spans.cells_inside(mines, near[::2], near[1::2])


def _mostly_crowded(mines: Ints) -> bool:
    """A guess, from a sample of the gaps along the rows."""
    step = len(mines) // 1000 + 1
    gaps = mines[1::step] - mines[:-1:step]
    return bool(2 * np.count_nonzero(gaps < 50) > len(gaps))


def _overlapping_blocks(mines: Ints, shape: Shape) -> list[Ints]:
    """Blocks of whole rows that fit the cache. Any two mines within reach share one."""
    height, width = shape
    tops = sorted_distinct(mines[::MINES_AT_ONCE] // width // _BAND * _BAND)
    bottoms = np.append(tops[1:] + _REACH, height)
    lows, highs = mines.searchsorted(tops * width), mines.searchsorted(bottoms * width)
    return [mines[low:high] for low, high in zip(lows, highs, strict=True)]


def without_lone_mines(mines: Ints, barred: Spans, shape: Shape) -> Ints:
    """Sorted flat mines that give the same floods as `mines`, round the `barred` cells."""
    if len(mines) < max(FEWEST_MINES, len(barred)) or _mostly_crowded(mines):
        return mines
    height, width = shape
    kept = []
    for block in _overlapping_blocks(mines, shape):
        rows, cols = rows_and_cols(block, width)
        near_a_side = (rows < 2) | (rows >= height - 2) | (cols < 2) | (cols >= width - 2)
        kept += [block[near_a_side], *_near_a_mine(rows, cols, width)]
    if len(barred):
        kept.append(_near_an_outline(mines, barred, shape))
    return sorted_distinct(np.concatenate(kept))
