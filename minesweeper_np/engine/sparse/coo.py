"""SciPy's sparse layouts to sorted flat mines, and back."""

from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Ints
from minesweeper_np.engine.checks import as_ints, as_shape, check_sparse_size, is_sparse, quote
from minesweeper_np.engine.codes import Shape
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.engine.placement import sorted_distinct
from minesweeper_np.engine.sparse.runs import rows_and_cols


def flat_mines(layout: Any) -> tuple[Shape, Ints]:
    """The shape and the mines: the cells with a stored value that is not zero."""
    if not is_sparse(layout):
        raise MinesweeperError(f"layout must be a SciPy sparse array, got {quote(layout)}")
    if len(layout.shape) != 2:
        raise MinesweeperError(f"layout must be a 2-D array, got shape {layout.shape}")
    shape = as_shape(layout.shape)
    check_sparse_size(shape, 0)
    entries = layout.tocoo()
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
