"""SciPy's sparse layouts to sorted flat mines, and back."""

from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Ints
from minesweeper_np.engine.checks import as_ints, as_shape, check_sparse_size, is_sparse, quote
from minesweeper_np.engine.codes import Shape
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.engine.placement import sorted_distinct
from minesweeper_np.engine.sparse.spans import rows_and_cols


def _diagonals_as_coo(layout: Any) -> Any:
    """SciPy's own conversion of DIA goes through CSR, which is as long as the board is high."""
    from scipy.sparse import coo_array

    diagonals, cols = layout.data.nonzero()
    rows = cols - layout.offsets[diagonals]
    inside = (rows >= 0) & (rows < layout.shape[0]) & (cols < layout.shape[1])
    values = layout.data[diagonals, cols][inside]
    return coo_array((values, (rows[inside], cols[inside])), shape=layout.shape)


def as_coo(layout: Any) -> Any:
    """A 2-D SciPy sparse array of any format, with sides within the limit, as COO."""
    if not is_sparse(layout):
        raise MinesweeperError(f"layout must be a SciPy sparse array, got {quote(layout)}")
    if len(layout.shape) != 2:
        raise MinesweeperError(f"layout must be a 2-D array, got shape {layout.shape}")
    check_sparse_size(as_shape(layout.shape), 0)
    return _diagonals_as_coo(layout) if layout.format == "dia" else layout.tocoo()


def flat_mines(layout: Any) -> tuple[Shape, Ints]:
    """The shape and the mines: the cells with a stored value that is not zero."""
    entries = as_coo(layout)
    shape = as_shape(entries.shape)
    if entries.dtype.kind in "fc" and np.isnan(entries.data).any():
        entry = np.isnan(entries.data).argmax()
        place = int(entries.row[entry]), int(entries.col[entry])
        raise MinesweeperError(f"layout must hold numbers, got nan at {place}")
    cells = as_ints(entries.row, "a mine's row", 0, shape[0] - 1) * shape[1]
    cells += as_ints(entries.col, "a mine's col", 0, shape[1] - 1)
    mines = sorted_distinct(cells if entries.data.all() else cells[entries.data != 0])
    check_sparse_size(shape, len(mines))
    return shape, mines


def read_only_coo(shape: Shape, mines: Ints) -> Any:
    """A boolean `coo_array` in row-major order, whose arrays cannot be written to."""
    from scipy.sparse import coo_array

    marks = np.ones(len(mines), dtype=bool)
    layout = coo_array((marks, rows_and_cols(mines, shape[1])), shape=shape)
    layout.has_canonical_format = True
    for array in (layout.data, *layout.coords):
        array.flags.writeable = False
    return layout
