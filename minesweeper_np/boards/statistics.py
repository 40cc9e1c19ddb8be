"""What a layout is made of: its openings, its islands and its 3BV.

A *lone* number is one that touches no opening. The 3BV is the openings plus the lone numbers, and
the islands are the regions of lone numbers. Layouts are worked on in blocks that fit the cache,
each laid out on one line (see `span_regions`), where a stencil is four whole-array operations.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minesweeper_np.boards.span_regions import Regions, Spans, find_spans
from minesweeper_np.boards.sparse_statistics import zeros_and_lone_numbers
from minesweeper_np.engine.arrays import Bools, Bytes, Ints
from minesweeper_np.engine.batch.cells import count_cells
from minesweeper_np.engine.checks import as_layouts, flat_mines, is_sparse
from minesweeper_np.engine.codes import MAX_DENSE_CELLS

_CELLS_AT_ONCE = 1 << 18
_SPARSE_CELLS_A_MINE = 100  # with fewer, a sparse layout is quicker made dense


class BoardStats:
    """The `bbbv`, `openings` and `islands` of layouts.

    Each is an int for one layout, and a (count,) int64 array for a stack.
    """

    def __init__(self, bbbv: Ints, openings: Ints, islands: Callable[[], Ints], stacked: bool):
        self._stacked, self._count_islands = stacked, islands
        self.bbbv, self.openings = self._shaped(bbbv), self._shaped(openings)

    def _shaped(self, counts: Ints) -> Any:
        return counts if self._stacked else int(counts[0])

    @cached_property
    def islands(self) -> Any:
        """Counted on first use, since it costs more than the other two together."""
        return self._shaped(self._count_islands())

    def __repr__(self) -> str:
        return f"BoardStats(bbbv={self.bbbv}, openings={self.openings}, islands={self.islands})"


class Openings(NamedTuple):
    """`labels` is k on the zeros of opening k, from 1, and 0 elsewhere; it has `sizes[k - 1]`."""

    labels: NDArray[np.int32]
    sizes: Ints


def _spaced_blocks(layouts: Bools) -> Iterator[tuple[slice, Bools]]:
    """Parts of a stack, each copied with a blank row and a blank column added to every board."""
    count, rows, cols = layouts.shape
    step = max(_CELLS_AT_ONCE // ((rows + 1) * (cols + 1)), 1)
    for low in range(0, count, step):
        block = slice(low, min(low + step, count))
        spaced = np.zeros((block.stop - low, rows + 1, cols + 1), dtype=bool)
        spaced[:, :rows, :cols] = layouts[block]
        yield block, spaced


def _far_from(spaced: Bools) -> Bools:
    """The cells of the boards that neither are set nor touch a set one."""
    line, width = spaced.reshape(-1), spaced.shape[2]
    across = line.copy()
    across[1:] |= line[:-1]
    across[:-1] |= line[1:]
    near = across.copy()
    near[width:] |= across[:-width]
    near[:-width] |= across[width:]
    far = np.logical_not(near, out=near).reshape(spaced.shape)
    far[:, -1] = far[:, :, -1] = False
    return far


def _count_regions(spaced: Bools) -> Ints:
    starts = Regions(find_spans(spaced.reshape(-1), spaced.shape[2])).starts()
    before: Ints = starts.searchsorted(np.arange(len(spaced) + 1) * spaced[0].size)
    return before[1:] - before[:-1]


def _count_islands(packed_blocks: list[Bytes], spaced_shape: tuple[int, int]) -> Ints:
    area = spaced_shape[0] * spaced_shape[1]
    counts = [np.zeros(0, dtype=np.int64)]
    for packed in packed_blocks:
        lone = np.unpackbits(packed, axis=1, count=area).view(bool)
        counts.append(_count_regions(lone.reshape(-1, *spaced_shape)))
    return np.concatenate(counts)


def _count_one_board(spans: Spans) -> Ints:
    return np.array([len(Regions(spans).starts())])


def _is_thin(layout: Any) -> bool:
    cells = math.prod(layout.shape)
    return bool(cells > min(layout.nnz * _SPARSE_CELLS_A_MINE, MAX_DENSE_CELLS))


def _sparse_stats(layout: Any) -> BoardStats:
    shape, mines = flat_mines(layout)
    zeros, lone = zeros_and_lone_numbers(shape, *np.divmod(mines, shape[1]))
    openings = _count_one_board(zeros)
    bbbv = openings + (lone.stops - lone.starts).sum()
    return BoardStats(bbbv, openings, partial(_count_one_board, lone), stacked=False)


def board_stats(layouts: Any) -> BoardStats:
    """The 3BV, openings and islands of a layout (rows, cols) or a stack (count, rows, cols).

    A SciPy sparse layout may be as large as a sparse `Game`.

    >>> board_stats([[0, 0, 1, 0], [0, 0, 0, 0]])
    BoardStats(bbbv=4, openings=1, islands=1)
    """
    if is_sparse(layouts) and layouts.ndim == 2 and _is_thin(layouts):
        return _sparse_stats(layouts)
    layouts = as_layouts(layouts, "layouts", ndims=(2, 3))
    rows, cols = layouts.shape[-2:]
    stack = layouts.reshape(-1, rows, cols)
    openings, lone_numbers = np.zeros((2, len(stack)), dtype=np.int64)
    packed_blocks = []
    for block, mines in _spaced_blocks(stack):
        zeros = _far_from(mines)
        openings[block] = _count_regions(zeros)
        lone = _far_from(zeros)
        lone ^= mines  # no mine touches a zero
        lone_numbers[block] = count_cells(lone)
        packed_blocks.append(np.packbits(lone.reshape(len(lone), -1), axis=1))
    islands = partial(_count_islands, packed_blocks, (rows + 1, cols + 1))
    return BoardStats(openings + lone_numbers, openings, islands, layouts.ndim == 3)


def label_openings(layouts: Any) -> Openings:
    """The regions of zeros: int32 `labels` shaped like `layouts`, and their int64 `sizes`.

    Labels count from 1 in row-major order, on through all the boards of a stack. The numbers round
    a region have no label and are not in its size, since two openings can share them.

    >>> labels, sizes = label_openings([[0, 0, 0, 1, 0, 0]])
    >>> labels, sizes
    (array([[1, 1, 0, 0, 0, 2]], dtype=int32), array([2, 1]))
    """
    layouts = as_layouts(layouts, "layouts", ndims=(2, 3))
    rows, cols = layouts.shape[-2:]
    stack = layouts.reshape(-1, rows, cols)
    labels = np.zeros(stack.shape, dtype=np.int32)
    sizes, labelled = [np.zeros(0, dtype=np.int64)], 0
    for block, mines in _spaced_blocks(stack):
        sizes.append(_label_zeros(_far_from(mines), labelled + 1, labels[block]))
        labelled += len(sizes[-1])
    return Openings(labels.reshape(layouts.shape), np.concatenate(sizes))


def _label_zeros(spaced: Bools, first_label: int, out: NDArray[np.int32]) -> Ints:
    """Label the regions into `out`, which is all 0 and has no blanks. Returns their sizes."""
    spans = find_spans(spaced.reshape(-1), spaced.shape[2])
    regions, lengths = Regions(spans).of_spans(), spans.stops - spans.starts
    out[spaced[:, :-1, :-1]] = (regions + first_label).astype(np.int32).repeat(lengths)
    return np.bincount(regions, weights=lengths).astype(np.int64)
