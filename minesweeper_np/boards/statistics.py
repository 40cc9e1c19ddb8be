"""What a layout is made of: its openings, its islands, its 3BV and its ZiNi.

A *lone* number is one that touches no opening. The 3BV is the openings plus the lone numbers, and
the islands are the regions of lone numbers. Dense layouts are worked on in blocks that fit the
cache. A sparse layout stays a set of spans throughout, so its cost follows its mines.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweeper_np.boards.zini import zini
from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Bytes, Ints, bands, count_cells
from minesweeper_np.core.checks import as_layouts, flat_mines, is_sparse
from minesweeper_np.core.codes import MAX_DENSE_CELLS, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.regions import Regions
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.engine.sparse.flood import connected_pieces, without_lone_mines, zeros_of

MAX_ZINI_CELLS = 10**6  # per board; the time grows with the square of this

_CELLS_AT_ONCE = 1 << 18
_SPARSE_CELLS_PER_MINE = 100  # with fewer, a sparse layout is quicker made dense


class BoardStats:
    """The `bbbv`, `openings`, `islands`, `zini` and `human_zini` of layouts, from `board_stats`.

    Each is an int for one layout, and an int64 array with one value per board for a stack. The last
    three take longer than the first two, so they are counted when they are first read.
    """

    def __init__(
        self,
        bbbv: Ints,
        openings: Ints,
        islands: Callable[[], Ints],
        zini: Callable[..., Ints] | None,
        stacked: bool,
        topology: Topology = SQUARE,
    ) -> None:
        self._stacked, self._count_islands, self._count_zini = stacked, islands, zini
        self._topology = topology
        self.bbbv, self.openings = self._shaped(bbbv), self._shaped(openings)

    def _shaped(self, counts: Ints) -> Any:
        return counts if self._stacked else int(counts[0])

    def _zini(self, human: bool) -> Any:
        self._topology.require_square("ZiNi")
        if self._count_zini is None:
            raise MinesweeperError(f"ZiNi is limited to boards of {MAX_ZINI_CELLS:,} cells")
        return self._shaped(self._count_zini(human=human))

    @cached_property
    def islands(self) -> Any:
        """The connected groups of numbers that touch no opening."""
        return self._shaped(self._count_islands())

    @cached_property
    def zini(self) -> Any:
        """The clicks of a greedy player who knows the layout, and may flag and chord."""
        return self._zini(human=False)

    @cached_property
    def human_zini(self) -> Any:
        """The same for a player who clicks every opening first, and chords only revealed cells."""
        return self._zini(human=True)

    def __repr__(self) -> str:
        return f"BoardStats(bbbv={self.bbbv}, openings={self.openings}, islands={self.islands})"


class Openings(NamedTuple):
    """`labels` is k on the zeros of opening k, from 1, and 0 elsewhere; it has `sizes[k - 1]`."""

    labels: NDArray[np.int32]
    sizes: Ints


def _zeros_and_lone(mines: Bools, topology: Topology) -> tuple[Bools, Bools]:
    zeros = ~topology.dilate(mines)
    return zeros, ~(topology.dilate(zeros) | mines)


def _count_regions(masks: Bools, topology: Topology) -> Ints:
    """How many regions each board of a stack has. On the square, spans take half the time."""
    if topology != SQUARE:
        highest = topology.label(masks)[0].max(axis=(1, 2)).astype(np.int64)
        return np.diff(np.maximum.accumulate(highest), prepend=0)
    count, rows, cols = masks.shape
    spaced = np.zeros((count, rows + 1, cols + 1), dtype=bool)  # so no region leaves its board
    spaced[:, :rows, :cols] = masks
    edges = spans.from_mask(spaced)
    firsts = Regions(edges[::2], edges[1::2], cols + 1, spaced=True).first_cells()
    before: Ints = firsts.searchsorted(np.arange(count + 1) * spaced[0].size)
    return before[1:] - before[:-1]


def _count_islands(mines: Bools, topology: Topology) -> Ints:
    return _count_regions(_zeros_and_lone(mines, topology)[1], topology)


def _count_later(
    count: Callable[..., Ints], packed_blocks: list[Bytes], shape: Shape, **options: Any
) -> Ints:
    """`count` for each block of layouts, which has been kept at one bit per cell."""
    cells = shape[0] * shape[1]
    blocks = (np.unpackbits(bits, axis=1, count=cells).view(bool) for bits in packed_blocks)
    counts = [count(mines.reshape(-1, *shape), **options) for mines in blocks]
    return np.concatenate([np.zeros(0, dtype=np.int64), *counts])


def _count_span_regions(cells: spans.Spans, width: int) -> Ints:
    return np.array([len(Regions(*connected_pieces(cells, width), width).first_cells())])


def _is_thin(layout: Any) -> bool:
    cells = math.prod(layout.shape)
    return bool(
        cells > min(max(layout.nnz * _SPARSE_CELLS_PER_MINE, MAX_ZINI_CELLS), MAX_DENSE_CELLS)
    )


def _sparse_stats(layout: Any) -> BoardStats:
    shape, mines = flat_mines(layout)
    mines = without_lone_mines(mines, spans.EMPTY, shape)  # they change no count
    zeros = zeros_of(shape, mines, spans.EMPTY)
    not_lone = spans.union(spans.dilated(zeros[::2], zeros[1::2], shape), spans.from_cells(mines))
    lone = spans.complement(not_lone, shape[0] * shape[1])
    openings = _count_span_regions(zeros, shape[1])
    islands = partial(_count_span_regions, lone, shape[1])
    return BoardStats(openings + spans.size(lone), openings, islands, None, stacked=False)


def board_stats(layouts: Any, *, topology: str = "square") -> BoardStats:
    """The 3BV, openings, islands and ZiNi of a layout (rows, cols) or a stack (count, rows, cols).

    A SciPy sparse layout may be as large as a sparse `Game`. That, and ZiNi, need the square
    `topology`.

    >>> stats = board_stats([[0, 0, 1, 0], [0, 0, 0, 0]])
    >>> stats, stats.zini
    (BoardStats(bbbv=4, openings=1, islands=1), 4)
    """
    steps = as_topology(topology)
    if steps == SQUARE and is_sparse(layouts) and layouts.ndim == 2 and _is_thin(layouts):
        return _sparse_stats(layouts)
    layouts = as_layouts(layouts, "layouts", ndims=(2, 3))
    steps, shape = as_topology(steps, layouts.shape), layouts.shape[-2:]
    stack, cells = layouts.reshape(-1, *shape), shape[0] * shape[1]
    openings, lone_numbers = np.zeros((2, len(stack)), dtype=np.int64)
    packed = []
    for block in bands(len(stack), cells, _CELLS_AT_ONCE):
        zeros, lone = _zeros_and_lone(stack[block], steps)
        openings[block], lone_numbers[block] = _count_regions(zeros, steps), count_cells(lone)
        packed.append(np.packbits(stack[block].reshape(-1, cells), axis=1))
    islands = partial(_count_later, _count_islands, packed, shape, topology=steps)
    clicks = partial(_count_later, zini, packed, shape) if cells <= MAX_ZINI_CELLS else None
    return BoardStats(openings + lone_numbers, openings, islands, clicks, layouts.ndim == 3, steps)


def label_openings(layouts: Any, *, topology: str = "square") -> Openings:
    """The regions of zeros: int32 `labels` shaped like `layouts`, and their int64 `sizes`.

    Labels count from 1 in row-major order, on through all the boards of a stack. The numbers round
    a region have no label and are not in its size, since two openings can share them.

    >>> labels, sizes = label_openings([[0, 0, 0, 1, 0, 0]])
    >>> labels, sizes
    (array([[1, 1, 0, 0, 0, 2]], dtype=int32), array([2, 1]))
    """
    layouts = as_layouts(layouts, "layouts", ndims=(2, 3))
    steps = as_topology(topology, layouts.shape)
    labels = np.ascontiguousarray(steps.label(~steps.dilate(layouts))[0])
    line = labels.reshape(-1)
    is_last = np.ones(len(line), dtype=bool)  # of a run of one label; runs are quicker to count
    np.not_equal(line[:-1], line[1:], out=is_last[:-1])
    lasts = is_last.nonzero()[0]
    sizes = np.bincount(line.take(lasts), weights=np.diff(lasts, prepend=-1))
    return Openings(labels, sizes[1:].astype(np.int64))


class Distribution:
    """How many boards have each value of a count, in memory that follows its range.

    >>> distribution = Distribution()
    >>> distribution.add([1, 3, 3, 1])
    >>> distribution.summary()
    {'mean': 2.0, 'std': 1.0, 'min': 1, 'median': 2.0, 'max': 3, 'counts': {1: 2, 3: 2}}
    """

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def add(self, values: Any) -> None:
        """Count one board, or an array of them."""
        distinct, counts = np.unique(values, return_counts=True)
        self._counts.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def histogram(self) -> Ints:
        """The number of boards for each value from 0 to the highest."""
        histogram = np.zeros(max(self._counts) + 1, dtype=np.int64)
        histogram[list(self._counts)] = list(self._counts.values())
        return histogram

    def summary(self) -> dict[str, Any]:
        """Plain numbers, of at least one board. `std` is that of the boards counted."""
        counts = dict(sorted(self._counts.items()))
        values, weights = np.array(list(counts)), np.array(list(counts.values()))
        mean = float(np.average(values, weights=weights))
        boards = int(weights.sum())
        middle = weights.cumsum().searchsorted([(boards - 1) // 2, boards // 2], side="right")
        return {
            "mean": mean,
            "std": math.sqrt(np.average((values - mean) ** 2, weights=weights)),
            "min": int(values[0]),
            "median": float(values[middle].mean()),
            "max": int(values[-1]),
            "counts": counts,
        }
