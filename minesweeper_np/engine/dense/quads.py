"""The 8-connected regions of a bitmap, from labelling an image a quarter of its size.

The four cells of a 2x2 square, a *quad*, all touch, so a quad can stand as one pixel. Two quads
side by side nearly always touch if both hold a zero, because zeros that are up to three apart in a
line have only zeros between them. So `scipy.ndimage.label` with 4-connectivity does almost all the
work. The few quads that would be joined wrongly are left out of its image. A small graph then adds
their true links, and the links that cross a corner. The result is exact for any bitmap, in the
form that `packed_flood` describes.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints, Words, rows_and_cols
from minesweeper_np.core.regions import label, lowest_linked
from minesweeper_np.core.threads import in_threads, thread_count
from minesweeper_np.core.windows import blocks
from minesweeper_np.engine.dense.packed_flood import from_right

# What is true of a quad is kept in a bitmap, at the bit of the quad's left column.
_LEFT_COLUMNS = np.uint64(0x5555555555555555)
_QUADS_PER_WORD = 32
_LEAST_BAND_WORDS = 1 << 15  # a smaller band does not repay its thread
_ONE = np.uint64(1)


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
            pixels, np.uint16 if pixels.size < 1 << 16 else np.int32, diagonals=False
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


def flood(passable: Words, rows: Ints, cols: Ints) -> Words:
    """The regions of `passable` that hold these cells of it.

    Each thread labels a band of rows. Bands share a line of quads, which joins their regions.
    """
    count = max(min(thread_count(), passable.size // _LEAST_BAND_WORDS), 1)
    height = -(-len(passable) // (2 * count))  # in quads
    tops = range(0, len(passable), 2 * height)
    bands = in_threads(lambda top: QuadRegions(passable[top : top + 2 * height + 2]), tops)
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
    parts = in_threads(lambda number: bands[number].bitmap(shares[number]), range(len(bands)))
    return np.concatenate([part[: 2 * height] for part in parts])
