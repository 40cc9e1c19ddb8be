"""Floods on a stack of small boards, with each row of a board held in the bits of one word.

The words are laid out as (rows, boards). Growing every region of every board by one ring then takes
a few operations on long lines of words, which costs less than listing the cells of the ring.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints

MAX_SIDE = 32
_ROUNDS_PER_CHECK = 7


def _rows_as_items(masks: Bools) -> Array:
    """Each row as one item, so that NumPy copies it in one step and not cell by cell."""
    return masks.view(f"V{masks.shape[2]}")


def _pack(masks: Bools, word: np.dtype[np.unsignedinteger]) -> Array:
    """Words of (rows, boards), in which bit c stands for column c."""
    boards, rows, cols = masks.shape
    widened = np.zeros((rows, boards, 8 * word.itemsize), dtype=bool)
    _rows_as_items(widened[..., :cols])[...] = _rows_as_items(masks).swapaxes(0, 1)
    return np.packbits(widened, bitorder="little").view(word).reshape(rows, boards)


def _unpack(words: Array, cols: int) -> Bools:
    widened = np.unpackbits(words.view(np.uint8), bitorder="little").view(bool)
    rows = _rows_as_items(widened.reshape(*words.shape, -1)[..., :cols])
    masks: Bools = np.ascontiguousarray(rows.swapaxes(0, 1)).view(bool)
    return masks


def _grow(padded: Array) -> Array:
    """The set cells and their neighbours, without the blank rows at either end of `padded`."""
    tall: Array = padded[:-2] | padded[2:]
    tall |= padded[1:-1]
    grown: Array = tall + tall
    grown |= tall
    tall >>= 1
    grown |= tall
    return grown


def _spread(padded: Array, ground: Array) -> Array:
    """Grow the regions over `ground` until they stop, and return them with their borders."""
    regions = padded[1:-1]
    for _ in range(_ROUNDS_PER_CHECK):
        np.bitwise_and(_grow(padded), ground, out=regions)
    reached = _grow(padded)
    news = reached & ground ^ regions
    if len(busy := np.bitwise_or.reduce(news).nonzero()[0]):
        regions |= news
        reached[:, busy] = _spread(padded.take(busy, axis=1), ground.take(busy, axis=1))
    return reached


def reached_by_bits(passable: Bools, spots: Ints) -> Bools:
    """The 8-connected regions of `passable` that hold any of `spots`, with their borders."""
    boards, rows, cols = passable.shape
    word = np.dtype("<u2" if cols <= 16 else "<u4")
    lines = spots // cols
    board = lines // rows
    padded = np.zeros((rows + 2, boards), dtype=word)  # a blank row above and below
    bits = 1 << (spots - lines * cols).astype(word)
    np.add.at(padded.reshape(-1), (lines - board * rows + 1) * boards + board, bits)
    return _unpack(_spread(padded, _pack(passable, word)), cols)
