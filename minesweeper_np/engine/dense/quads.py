"""The 8-connected regions of a mask, from labelling an image a quarter of its size.

The four cells of a 2x2 square, a *quad*, all touch, so a quad can stand as one pixel. Two quads
side by side nearly always touch if both hold a zero, because zeros that are up to three apart in a
line have only zeros between them. So `scipy.ndimage.label` with 4-connectivity does almost all the
work. The few quads that would be joined wrongly are left out of its image. A small graph then adds
their true links, and the links that cross a corner. The result is exact for any mask.
"""

import numpy as np

from minesweeper_np.engine.arrays import Array, Bools, Bytes, Ints, rows_and_cols
from minesweeper_np.engine.regions import cells_of, label, lowest_linked

_PAIR = np.dtype("<u2")  # two cells of a row, the left one in the low byte
_RIGHT, _BOTH = np.uint16(0x0100), np.uint16(0x0101)


def _image_and_links(uppers: Array, lowers: Array, width: int) -> tuple[Bools, Ints, Ints, Ints]:
    """The quads to label, those left out, and both ends of each link that labelling would miss.

    `uppers` and `lowers` are the two rows of each quad, flat, with a blank quad after each `width`
    and a blank row of quads at the end.
    """
    count = len(uppers) - width
    here, right, below = slice(count), slice(1, count + 1), slice(width, None)
    has_upper, has_lower = uppers != 0, lowers != 0
    filled = has_upper | has_lower
    upper_left, upper_right = uppers.astype(np.uint8).view(bool), uppers >= _RIGHT
    lower_left, lower_right = lowers.astype(np.uint8).view(bool), lowers >= _RIGHT

    links = np.zeros((4, count), dtype=bool)
    across, down, falling, rising = links
    np.logical_and((upper_right | lower_right)[here], (upper_left | lower_left)[right], out=across)
    np.logical_and(has_lower[here], has_upper[below], out=down)
    left_out = filled.copy()
    left_out[here] &= (filled[right] > across) | (filled[below] > down)
    across &= left_out[here] | left_out[right]
    down &= left_out[here] | left_out[below]

    # Four quads meet at a corner. Their cells there add a link only if a diagonal is set alone.
    north_west, north_east = lower_right[: count - 1], lower_left[1:count]
    south_west, south_east = upper_right[width:-1], upper_left[width + 1 :]
    np.greater(north_west & south_east, north_east | south_west, out=falling[:-1])
    np.greater(north_east & south_west, north_west | south_east, out=rising[1:])

    kinds, starts = rows_and_cols(links.reshape(-1).nonzero()[0], count)
    ends = starts + np.array([1, width, width + 1, width - 1]).take(kinds)
    return filled > left_out, left_out.nonzero()[0], starts, ends


class QuadRegions:
    """The regions of `cells == 0`, in fewer than 2^16 quads.

    Cell `(row, col)` lies in quad `(row // 2, col // 2)`.
    """

    def __init__(self, cells: Bytes) -> None:
        rows, cols = self._shape = cells.shape
        height, width = (rows + 1) // 2, (cols + 1) // 2
        halves = np.zeros((2, height + 1, width + 1), _PAIR)
        for parity, half in enumerate(halves.view(bool)):
            np.equal(cells[parity::2], 0, out=half[: (rows + 1 - parity) // 2, :cols])
        uppers, lowers = halves.reshape(2, -1)
        image, left_out, starts, ends = _image_and_links(uppers, lowers, width + 1)
        labels, count = label(image.reshape(height + 1, -1), np.uint16, diagonals=False)
        self.count = count + len(left_out)
        labels.reshape(-1)[left_out] = np.arange(count + 1, self.count + 1)
        self._regions = lowest_linked(
            self.count + 1, *(labels.take(quads).astype(np.int64) for quads in (starts, ends))
        )
        self._halves, self._labels = halves, labels

    def at(self, quads: tuple[Array | int | slice, Array | int | slice]) -> Ints:
        """The region of each of the indexed quads: from 1 to `count`, or 0 where it has no zero."""
        return self._regions.take(self._labels[:-1, :-1][quads])

    def cells(self, chosen: Bools) -> Bools:
        """The cells of the regions that are marked in the table `chosen`."""
        kept = cells_of(self._labels, chosen.take(self._regions)).astype(_PAIR)
        kept *= _BOTH
        pairs = np.empty((len(kept), 2, kept.shape[1]), _PAIR)
        np.bitwise_and(self._halves, kept, out=pairs.swapaxes(0, 1))
        return pairs.reshape(2 * len(kept), -1).view(bool)[: self._shape[0], : self._shape[1]]
