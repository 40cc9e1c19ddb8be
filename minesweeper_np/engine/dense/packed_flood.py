"""Floods of wide-open ground, on masks packed 64 cells to a word.

Where few mines lie, labelling every cell is wasted work. Two zeros up to three apart in a line
have only zeros between them, so labelling a lattice of every third cell finds the body
of the region; a few dilations of the packed mask then fill in the rest.

A bitmap is (rows, words) of uint64, column c at bit c % 64 of word c // 64. Each row ends in a
spare zero bit, so a shift can run over the whole buffer without joining one row to the next.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Words
from minesweeper_np.core.regions import connected
from minesweeper_np.core.windows import Window, blocks, shape_of

_STRIDE = 3
_MOST_ROUNDS = 128  # by then, labelling every cell would have been as quick
_WORD = np.dtype("<u8")


def _packed(mask: Bools) -> Bytes:
    return np.packbits(mask, axis=1, bitorder="little")


def pack_zeros(cells: Bytes) -> Words:
    """The bitmap of `cells == 0`."""
    bitmap = np.zeros((len(cells), cells.shape[1] // 64 + 1), _WORD)
    for rows, cols in blocks((len(cells), cells.shape[1])):
        bitmap.view(np.uint8)[rows, cols.start // 8 : -(-cols.stop // 8)] = _packed(
            cells[rows, cols] == 0
        )
    return bitmap


def unpack(bitmap: Words, window: Window) -> Bools:
    """A window of a bitmap as a mask. Its left edge must be a multiple of 8."""
    packed = bitmap.view(np.uint8)[window[0], window[1].start // 8 : -(-window[1].stop // 8)]
    return np.unpackbits(packed, axis=1, count=shape_of(window)[1], bitorder="little").view(bool)


def touches(bitmap: Words, width: int, edge: tuple[slice | int, slice | int]) -> bool:
    """Whether a cell is set on `edge`, an index of the first or last row or column."""
    row, col = edge
    if isinstance(col, slice):
        return bool(bitmap[row].any())
    word, bit = divmod(col % width, 64)
    return bool((bitmap[:, word] >> bit & 1).any())


def from_right(bitmap: Words, distance: int) -> Words:
    """Each cell takes the value of the one `distance` to its right."""
    moved = bitmap >> np.uint64(distance)
    moved.reshape(-1)[:-1] |= bitmap.reshape(-1)[1:] << (64 - distance)
    return moved


def dilate(bitmap: Words) -> Words:
    """The set cells and their neighbours. It may set spare bits."""
    tall = bitmap.copy()
    tall[1:] |= bitmap[:-1]
    tall[:-1] |= bitmap[1:]
    wide = from_right(tall, 1)
    wide |= tall
    wide.reshape(-1)[1:] |= tall.reshape(-1)[:-1] >> 63
    tall <<= 1
    wide |= tall
    return wide


def _lattice(passable: Words, width: int) -> Bools:
    """Every third cell each way, less those that a flag or an open cell cuts off the next."""
    lines = passable[::_STRIDE].copy()
    next_right, cut = from_right(lines, _STRIDE), np.zeros_like(lines)
    for between in range(1, _STRIDE):
        cut |= next_right & ~from_right(lines, between)
        cut[:-1] |= lines[1:] & ~passable[between::_STRIDE][: len(lines) - 1]
    return unpack(lines & ~cut, (slice(0, len(lines)), slice(0, width)))[:, ::_STRIDE]


def _body(passable: Words, width: int, seeds: Bools, place: Window) -> Words:
    """The lattice cells that are joined to `seeds`, a mask that lies at `place`."""
    top, left = place[0].start, place[1].start
    rows, cols = seeds[-top % _STRIDE :: _STRIDE, -left % _STRIDE :: _STRIDE].nonzero()
    on_lattice = (rows - -top // _STRIDE, cols - -left // _STRIDE)
    joined = connected(_lattice(passable, width), on_lattice, diagonals=False)
    lines = np.zeros((len(joined), passable.shape[1] * 64), dtype=bool)
    lines[:, :width:_STRIDE] = joined
    body = np.zeros_like(passable)
    body[::_STRIDE] = _packed(lines).view(_WORD)
    return body


def flood(passable: Words, width: int, seeds: Bools, place: Window) -> Words | None:
    """The regions of `passable` that hold `seeds`, or None if they wind too much."""
    region = _body(passable, width, seeds, place)
    padded = np.zeros((len(seeds), passable.shape[1] * 64), dtype=bool)
    padded[:, place[1]] = seeds
    region[place[0]] |= _packed(padded).view(_WORD)
    # Rows that cannot change are left out of a round. Rows far apart then look adjacent, so only
    # those with both of their true neighbours present take the result.
    changed = np.ones(len(region), dtype=bool)
    for _ in range(_MOST_ROUNDS):
        if 2 * np.count_nonzero(changed) > len(changed):
            before, region = region, dilate(region)
            region &= passable
            changed = (region != before).any(axis=1)
        else:
            due = _spread(changed)
            context = _spread(due)
            reached = dilate(region[context])[due[context]] & passable[due]
            changed = np.zeros_like(changed)
            changed[due] = (reached != region[due]).any(axis=1)
            region[due] = reached
        if not changed.any():
            return region
    return None


def _spread(marks: Bools) -> Bools:
    wider = marks.copy()
    wider[1:] |= marks[:-1]
    wider[:-1] |= marks[1:]
    return wider
