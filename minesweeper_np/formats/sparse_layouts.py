"""The one form of a sparse layout: a bool `coo_array` with each mine once, in row-major order."""

from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Ints, sorted_distinct
from minesweeper_np.core.checks import as_coo, as_shape, check_sparse_size, is_sparse, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError


def from_mines(shape: Shape, rows: Array, cols: Array) -> Any:
    """The layout with mines at these cells, which are on the board. Repeats are one mine."""
    from scipy.sparse import coo_array

    cells = rows.astype(np.int64) * shape[1] + cols.astype(np.int64)
    if (cells[1:] <= cells[:-1]).any():
        cells = sorted_distinct(cells)
    check_sparse_size(shape, len(cells))
    mines: tuple[Ints, Ints] = np.divmod(cells, shape[1])
    return coo_array((np.ones(len(cells), bool), mines), shape=shape)


def as_sparse(layout: Any) -> Any:
    """A checked dense layout, or any SciPy sparse one, in that form. Stored zeros are no mines."""
    if not is_sparse(layout):
        shape = as_shape(layout.shape)
        check_sparse_size(shape, int(np.count_nonzero(layout)))
        return from_mines(shape, *np.nonzero(layout))
    entries = as_coo(layout)
    shape, values = as_shape(entries.shape), entries.data
    if values.dtype.kind not in "biuf":
        raise FormatError(f"a layout holds 0 and 1, but this holds {values.dtype}")
    # Above 1 is what SciPy makes of a repeated coordinate.
    odd = ~np.isfinite(values) | (values < 0) | (values != np.round(values.astype(float)))
    if odd.any():
        raise FormatError(f"a layout holds 0 and 1, but this holds {quote(values[odd][0])}")
    return from_mines(shape, entries.row[values != 0], entries.col[values != 0])
