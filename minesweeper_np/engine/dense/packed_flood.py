"""The regions of large masks, which are packed 64 cells to a word.

A bitmap is (rows, words) of uint64, column c at bit c % 64 of word c // 64. Each row ends in a
spare zero bit, so a shift can run over the whole buffer without joining one row to the next.

Two zeros up to three apart in a line have only zeros between them, so not every cell needs a label.
Where few mines lie, a *lattice* of every third cell finds the body of a region, and a few dilations
fill in the rest. On hexagons the same holds for every second cell.

Elsewhere a 2x2 square, a *quad*, stands as one pixel, since its cells all touch. Two quads side by
side nearly always touch if both hold a zero, so `scipy.ndimage.label` with 4-connectivity does
almost all the work. The few quads that would be joined wrongly are left out of its image. A small
graph then adds their true links, and the links that cross a corner. That is exact for any bitmap.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, Words, rows_and_cols
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.regions import FOUR_WAY, connected, label, lowest_linked
from minesweeper_np.core.windows import Window, blocks, shape_of

_HEXAGON = np.array([[0, 1, 1], [1, 1, 1], [1, 1, 0]], dtype=bool)
_MOST_ROUNDS = 128  # by then, labelling every cell would have been as quick
_WORD = np.dtype("<u8")

# What is true of a quad is kept in a bitmap, at the bit of the quad's left column.
_LEFT_COLUMNS = np.uint64(0x5555555555555555)
_QUADS_PER_WORD = 32
_LEAST_BAND_WORDS = 1 << 15  # a smaller band does not repay its thread
_ONE = np.uint64(1)

MAX_THREADS = 256
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_threads = 1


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


def unpack_window(bitmap: Words, window: Window) -> Bools:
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


def dilate_bitmap(bitmap: Words, hexagonal: bool = False) -> Words:
    """The set cells and their neighbours. It may set spare bits."""
    leftward = rightward = bitmap.copy()
    leftward[1:] |= bitmap[:-1]
    if hexagonal:  # a cell passes down and to the left, but up and to the right
        rightward = bitmap.copy()
    rightward[:-1] |= bitmap[1:]
    wide = from_right(leftward, 1)
    wide |= leftward
    if hexagonal:
        wide |= rightward
    wide.reshape(-1)[1:] |= rightward.reshape(-1)[:-1] >> 63
    rightward <<= 1
    wide |= rightward
    return wide


def _lattice(passable: Words, width: int, stride: int, hexagonal: bool) -> Bools:
    """A cell in every `stride`, less those that a flag or an open cell cuts off the next."""
    lines = passable[::stride].copy()
    next_right, cut = from_right(lines, stride), np.zeros_like(lines)
    for between in range(1, stride):
        middles = passable[between::stride][: len(lines) - 1]
        cut |= next_right & ~from_right(lines, between)
        cut[:-1] |= lines[1:] & ~middles
        if hexagonal:
            cut[1:] |= next_right[:-1] & ~from_right(middles, between)
    return unpack_window(lines & ~cut, (slice(0, len(lines)), slice(0, width)))[:, ::stride]


def _body(passable: Words, width: int, seeds: Bools, place: Window, hexagonal: bool) -> Words:
    """The lattice cells that are joined to `seeds`, a mask that lies at `place`."""
    stride, structure = (2, _HEXAGON) if hexagonal else (3, FOUR_WAY)
    top, left = place[0].start, place[1].start
    rows, cols = seeds[-top % stride :: stride, -left % stride :: stride].nonzero()
    on_lattice = (rows - -top // stride, cols - -left // stride)
    lattice = _lattice(passable, width, stride, hexagonal)
    joined = connected(lattice, on_lattice, structure=structure)
    lines = np.zeros((len(joined), passable.shape[1] * 64), dtype=bool)
    lines[:, :width:stride] = joined
    body = np.zeros_like(passable)
    body[::stride] = _packed(lines).view(_WORD)
    return body


def flood_by_lattice(
    passable: Words, width: int, seeds: Bools, place: Window, hexagonal: bool = False
) -> Words | None:
    """The regions of `passable` that hold `seeds`, or None if they wind too much."""
    region = _body(passable, width, seeds, place, hexagonal)
    padded = np.zeros((len(seeds), passable.shape[1] * 64), dtype=bool)
    padded[:, place[1]] = seeds
    region[place[0]] |= _packed(padded).view(_WORD)
    # Rows that cannot change are left out of a round. Rows far apart then look adjacent, so only
    # those with both of their true neighbours present take the result.
    changed = np.ones(len(region), dtype=bool)
    for _ in range(_MOST_ROUNDS):
        if 2 * np.count_nonzero(changed) > len(changed):
            before, region = region, dilate_bitmap(region, hexagonal)
            region &= passable
            changed = (region != before).any(axis=1)
        else:
            due = _spread(changed)
            context = _spread(due)
            reached = dilate_bitmap(region[context], hexagonal)[due[context]] & passable[due]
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


def _marked_quads(bitmaps: list[Words]) -> list[Ints]:
    """The flat quads that each bitmap marks, in no order. Each round takes one from every word."""
    words = np.concatenate(bitmaps, axis=None)
    places = (words != 0).nonzero()[0]
    words, found = words.take(places), [places[:0]]
    while len(words):
        less = words - _ONE
        found.append(places * _QUADS_PER_WORD + (np.bitwise_count(words ^ less) >> 1))
        words &= less
        rest = (words != 0).nonzero()[0]
        words, places = words.take(rest), places.take(rest)
    kinds, quads = rows_and_cols(np.concatenate(found), bitmaps[0].size * _QUADS_PER_WORD)
    return [quads.compress(kinds == kind) for kind in range(len(bitmaps))]


def _from_below(bitmap: Words) -> Words:
    return np.concatenate([bitmap[1:], np.zeros_like(bitmap[:1])])


def _image_and_links(uppers: Words, lowers: Words) -> tuple[Words, Ints, Ints, Ints]:
    """The quads to label, those left out, and both ends of each link that labelling would miss."""
    columns = uppers | lowers
    filled = (columns | columns >> _ONE) & _LEFT_COLUMNS
    across = columns >> _ONE & from_right(columns, 2) & _LEFT_COLUMNS
    below = _from_below(uppers)
    down = (lowers | lowers >> _ONE) & (below | below >> _ONE) & _LEFT_COLUMNS
    left_out = filled & (from_right(filled, 2) ^ across | _from_below(filled) ^ down)
    across &= left_out | from_right(left_out, 2)
    down &= left_out | _from_below(left_out)

    # Four quads meet at a corner. Their cells there add a link only if one diagonal is set alone.
    north_west, south_west = lowers >> _ONE, below >> _ONE
    diagonal: Array = (north_west ^ from_right(lowers, 2)) & (south_west ^ from_right(below, 2))
    diagonal &= (north_west ^ south_west) & _LEFT_COLUMNS

    marks = [left_out, across, down, diagonal & north_west, diagonal & south_west]
    omitted, right, under, falling, rising = _marked_quads(marks)
    width = uppers.shape[1] * _QUADS_PER_WORD
    starts = np.concatenate([right, under, falling, rising + 1])
    ends = np.concatenate([right + 1, under + width, falling + width + 1, rising + width])
    return filled ^ left_out, omitted, starts, ends


class QuadRegions:
    """The regions of a bitmap. The cell `(row, col)` lies in the quad `(row // 2, col // 2)`."""

    def __init__(self, bitmap: Words) -> None:
        uppers = bitmap[::2].copy()
        lowers = np.zeros_like(uppers)
        lowers[: len(bitmap) // 2] = bitmap[1::2]
        image, left_out, starts, ends = _image_and_links(uppers, lowers)
        pixels = np.unpackbits(image.view(np.uint8), axis=1, bitorder="little").view(bool)[:, ::2]
        labels, count = label(
            pixels, np.uint16 if pixels.size < 1 << 16 else np.int32, structure=FOUR_WAY
        )
        self.count = count + len(left_out)
        labels.reshape(-1)[left_out] = np.arange(count + 1, self.count + 1)
        starts, ends = labels.take(starts).astype(np.int64), labels.take(ends).astype(np.int64)
        self._regions = lowest_linked(self.count + 1, starts, ends)
        self._bitmap, self._labels = bitmap, labels

    def at(self, rows: Array | int | slice, cols: Array | int | slice) -> Ints:
        """The region of each of the indexed quads: from 1 to `count`, or 0 where it is empty."""
        return self._regions.take(self._labels[rows, cols])

    def bitmap(self, chosen: Bools) -> Words:
        """The cells of the regions that are marked in the table `chosen`."""
        both_cells = chosen.take(self._regions) * np.uint16(0x0101)
        kept = np.empty_like(self._bitmap[::2])
        for rows, cols in blocks((len(kept), self._labels.shape[1])):
            cells = both_cells.take(self._labels[rows, cols], mode="wrap").view(bool)
            packed = np.packbits(cells, axis=1, bitorder="little")
            kept.view(np.uint8)[rows, cols.start // 4 : cols.stop // 4] = packed
        return kept.repeat(2, axis=0)[: len(self._bitmap)] & self._bitmap


def flood_by_quads(passable: Words, rows: Ints, cols: Ints) -> Words:
    """The regions of `passable` that hold these cells of it.

    Each thread labels a band of rows. Bands share a line of quads, which joins their regions.
    """
    count = max(min(_threads, passable.size // _LEAST_BAND_WORDS), 1)
    height = -(-len(passable) // (2 * count))  # in quads
    tops = range(0, len(passable), 2 * height)
    bands = _in_threads(lambda top: QuadRegions(passable[top : top + 2 * height + 2]), tops)
    firsts = np.cumsum([0, *(band.count + 1 for band in bands)])  # numbers all regions as one
    chosen = np.zeros(firsts[-1], dtype=bool)
    homes, rows = np.divmod(rows // 2, height)
    for number, band in enumerate(bands):
        here = homes == number
        chosen[firsts[number] + band.at(rows[here], cols[here] // 2)] = True
    if len(bands) == 1:
        return bands[0].bitmap(chosen)
    uppers = np.array([band.at(height, slice(None)) for band in bands[:-1]])
    lowers = np.array([band.at(0, slice(None)) for band in bands[1:]])
    links = (uppers + firsts[:-2, None])[uppers > 0], (lowers + firsts[1:-1, None])[uppers > 0]
    roots = lowest_linked(len(chosen), *links)
    shares = np.split(np.isin(roots, roots[chosen]), firsts[1:-1])
    parts = _in_threads(lambda number: bands[number].bitmap(shares[number]), range(len(bands)))
    return np.concatenate([part[: 2 * height] for part in parts])


def set_threads(count: int) -> int:
    """Let the floods of a very large dense board use `count` threads.

    The default is 1, and the results never depend on it. Returns the number that was set before.

    >>> before = set_threads(2)
    >>> set_threads(before)
    2
    """
    global _threads
    before, _threads = _threads, as_int(count, "count", 1, MAX_THREADS)
    return before


def _in_threads(function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`function` of each item, in order. No thread outlives the call, so a fork stays safe."""
    if min(_threads, len(items)) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(_threads) as pool:
        return list(pool.map(function, items))
