"""Floods on spans.

The covered, unflagged zeros are the spans left between the mines' 3x3 boxes, the flags and the
revealed cells. A flood is a connected region of those spans, dilated once.

Most floods are small, and are quickest on a dense window round the click. Otherwise a flood first
looks only at what lies in a box round each clicked cell. A region that stays inside the boxes is
the true one. The others try again with larger boxes, and with the whole board once the boxes would
hold a fair share of it. So the cost follows the opening.

A mine is *lone* when the ring of cells two steps from it is all on the board, all zeros, and all
open to the flood. That ring joins whatever the mine and its numbers could part, and opens all eight
numbers, so the flood is the same with the mine taken away. Keeping too many mines does no harm.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Ints, rows_and_cols, sorted_distinct
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.regions import Regions, connected
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.windows import around, grown, inner_edges, within
from minesweeper_np.engine.sparse import cell_set
from minesweeper_np.engine.sparse.cell_set import CellSet

_FEWEST_MINES = 2000  # fewer are labelled in less time than it takes to sift them
_MINES_AT_ONCE = 1 << 15

_REACH = 3  # a mine this near to another puts a number on its ring
_BAND_BITS = 3
_BAND = 1 << _BAND_BITS

_SMALL_RADIUS = 20  # of the dense window
_FIRST_RADIUS = 8
_FEW_OBSTACLES = 256  # labelling this many costs about as much as labelling none

# The most of the board's obstacles that a try with boxes may take. The first settles most seeds.
_FIRST_SHARE = 1 / 2
_LATER_SHARE = 1 / 16

_MARGIN = 2  # the flood's neighbours must be known, and the mines next to those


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
    tops = sorted_distinct(mines[::_MINES_AT_ONCE] // width // _BAND * _BAND)
    bottoms = np.append(tops[1:] + _REACH, height)
    lows, highs = mines.searchsorted(tops * width), mines.searchsorted(bottoms * width)
    return [mines[low:high] for low, high in zip(lows, highs, strict=True)]


def without_lone_mines(mines: Ints, barred: Spans, shape: Shape) -> Ints:
    """Sorted flat mines that give the same floods as `mines`, round the `barred` cells."""
    if len(mines) < max(_FEWEST_MINES, len(barred)) or _mostly_crowded(mines):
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


def _small_flood(
    shape: Shape, mines: Ints, revealed: CellSet, flags: CellSet, seeds: Ints
) -> Spans | None:
    """The cells that `seeds` open, all safe, or None unless they all lie near the first seed."""
    width = shape[1]
    window = around(*divmod(int(seeds[0]), width), _SMALL_RADIUS, shape)
    top, left = window[0].start, window[1].start
    rows, cols = rows_and_cols(seeds - (top * width + left), width)
    if top + rows[-1] >= window[0].stop or left + cols.max() >= window[1].stop:
        return None
    padded = grown(window, 1, shape)
    blocked = dilate(cell_set.mine_mask(mines, padded, width))[within(window, padded)]
    barred = cell_set.mask_of(revealed.levels(), window, width)
    barred |= cell_set.mask_of(flags.levels(), window, width)
    zeros = ~(blocked | barred)
    if zeros.all():
        return None
    region = connected(zeros, (rows, cols))
    if any(region[edge].any() for edge in inner_edges(window, shape)):
        return None
    rows, cols = np.greater(dilate(region), barred).nonzero()
    return spans.from_cells(rows * width + cols + (top * width + left))


def zeros_of(shape: Shape, mines: Ints, barred: Spans) -> Spans:
    """The zeros that are not `barred`."""
    obstacles = spans.union(spans.dilated(mines, mines + 1, shape), barred)
    return spans.complement(obstacles, shape[0] * shape[1])


def connected_pieces(free: Spans, width: int) -> tuple[Ints, Ints]:
    """Starts and stops. A span that wraps round but is shorter than a row is cut in two."""
    starts, stops = free[::2], free[1::2]
    row_ends = (starts // width + 1) * width
    cuts = row_ends[(row_ends < stops) & (stops - starts < width)]
    return spans.merged([starts, cuts]), spans.merged([stops, cuts])


def _spread(
    shape: Shape, mines: Ints, barred: Spans, seeds: Ints, bounds: Spans | None = None
) -> tuple[Spans, Ints]:
    """The cells opened by the floods that stay in `bounds`, and the seeds of those that do not."""
    mines = without_lone_mines(mines, barred, shape)
    starts, stops = connected_pieces(zeros_of(shape, mines, barred), shape[1])
    labels = Regions(starts, stops, shape[1]).of_spans()
    seed_labels = labels[starts.searchsorted(seeds, "right") - 1]
    floods = np.zeros(len(labels), dtype=bool)
    floods[seed_labels] = True
    if bounds is not None:
        places = bounds.searchsorted(starts, "right")
        floods[labels[(places & 1 == 0) | (places != bounds.searchsorted(stops))]] = False
    flooded = floods[labels].nonzero()[0]
    opened = spans.without(spans.dilated(starts[flooded], stops[flooded], shape), barred)
    return opened, seeds[~floods[seed_labels]]


def _row_spans(seeds: Ints, radius: int, shape: Shape) -> tuple[Ints, Ints]:
    rows = seeds // shape[1]
    return np.maximum(rows - radius, 0), np.minimum(rows + radius + 1, shape[0])


def _boxes(seeds: Ints, radius: int, full_width: Bools, shape: Shape) -> Spans:
    """The cells within `radius` of a seed, or in its rows where it is `full_width`."""
    width = shape[1]
    tops, bottoms = _row_spans(seeds, radius, shape)
    cols = seeds % width
    lefts = np.where(full_width, 0, np.maximum(cols - radius, 0))
    rights = np.where(full_width, (bottoms - tops) * width, np.minimum(cols + radius + 1, width))
    heights = np.where(full_width, 1, bottoms - tops)
    row_starts = spans.ranges(tops, tops + heights) * width
    starts, stops = row_starts + lefts.repeat(heights), row_starts + rights.repeat(heights)
    return spans.joined(np.sort(starts), np.sort(stops))


def _plan_boxes(seeds: Ints, radius: int, obstacles: list[Ints], shape: Shape) -> tuple[Bools, int]:
    """The seeds whose rows are cheaper to take whole than one by one, and the cost of all."""
    tops, bottoms = _row_spans(seeds, radius, shape)
    starts, stops = tops * shape[1], bottoms * shape[1]
    in_rows = sum(part.searchsorted(stops) - part.searchsorted(starts) for part in obstacles)
    heights = bottoms - tops
    return in_rows < heights, int(np.minimum(in_rows, heights).sum())


def _floods(
    shape: Shape, mines: Ints, revealed: CellSet, flags: CellSet, seeds: Ints
) -> Iterator[Spans]:
    """The cells opened at each try. They must be in `revealed` before the next."""
    radius = _FIRST_RADIUS * (8 if len(seeds) == 1 else 1)  # one seed has outgrown `_small_flood`
    while radius < max(shape):
        obstacles = [mines, *revealed.levels(), *flags.levels()]
        total = sum(map(len, obstacles))
        share = _FIRST_SHARE if radius == _FIRST_RADIUS else _LATER_SHARE
        budget = max(share * total, _FEW_OBSTACLES)
        full_width, cost = _plan_boxes(seeds, radius + _MARGIN, obstacles, shape)
        if total <= _FEW_OBSTACLES or cost > budget:
            break
        known = _boxes(seeds, radius + _MARGIN, full_width, shape)
        near = spans.cells_inside(mines, known[::2], known[1::2])
        barred = spans.union(revealed.within(known), flags.within(known))
        if len(near) + len(barred) > budget:
            break
        cells, seeds = _spread(shape, near, barred, seeds, _boxes(seeds, radius, full_width, shape))
        yield cells
        if not len(seeds):
            return
        radius *= 4 if len(near) + len(barred) > _FEW_OBSTACLES else 16
    yield _spread(shape, mines, spans.union(revealed.whole(), flags.whole()), seeds)[0]


def flood_spans(shape: Shape, mines: Ints, revealed: CellSet, flags: CellSet, seeds: Ints) -> int:
    """Reveal the openings of `seeds`, sorted covered unflagged zeros: the safe cells opened."""
    small = _small_flood(shape, mines, revealed, flags, seeds)
    opened = 0
    for cells in _floods(shape, mines, revealed, flags, seeds) if small is None else [small]:
        revealed.toggle(cells)
        opened += spans.size_without(cells, mines)
    return opened
