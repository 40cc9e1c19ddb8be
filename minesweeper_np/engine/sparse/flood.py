"""Floods on spans.

The covered, unflagged zeros are the spans left between the mines' 3x3 boxes, the flags and the
revealed cells. A flood is a connected region of those spans, dilated once.

A flood first looks only at what lies in a box round each clicked cell. A region that stays
inside the boxes is the true one. The others try again with larger boxes, and with the whole board
once the boxes would hold a fair share of it. So the cost follows the opening.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.spans import Spans
from minesweeper_np.engine.sparse.cell_set import CellSet
from minesweeper_np.engine.sparse.lone_mines import without_lone_mines
from minesweeper_np.engine.sparse.small_flood import small_flood
from minesweeper_np.engine.sparse.span_regions import Regions

FIRST_RADIUS = 8
FEW_OBSTACLES = 256  # labelling this many costs about as much as labelling none

# The most of the board's obstacles that a try with boxes may take. The first settles most seeds.
FIRST_SHARE = 1 / 2
LATER_SHARE = 1 / 16

_MARGIN = 2  # the flood's neighbours must be known, and the mines next to those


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
    radius = FIRST_RADIUS * (8 if len(seeds) == 1 else 1)  # one seed has outgrown `small_flood`
    while radius < max(shape):
        obstacles = [mines, *revealed.levels(), *flags.levels()]
        total = sum(map(len, obstacles))
        share = FIRST_SHARE if radius == FIRST_RADIUS else LATER_SHARE
        budget = max(share * total, FEW_OBSTACLES)
        full_width, cost = _plan_boxes(seeds, radius + _MARGIN, obstacles, shape)
        if total <= FEW_OBSTACLES or cost > budget:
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
        radius *= 4 if len(near) + len(barred) > FEW_OBSTACLES else 16
    yield _spread(shape, mines, spans.union(revealed.whole(), flags.whole()), seeds)[0]


def flood(shape: Shape, mines: Ints, revealed: CellSet, flags: CellSet, seeds: Ints) -> int:
    """Reveal the openings of `seeds`, sorted covered unflagged zeros: the safe cells opened."""
    small = small_flood(shape, mines, revealed, flags, seeds)
    opened = 0
    for cells in _floods(shape, mines, revealed, flags, seeds) if small is None else [small]:
        revealed.toggle(cells)
        opened += spans.size_without(cells, mines)
    return opened
