"""Names for the array types of the package, and quicker forms of two NumPy calls."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Words = NDArray[np.uint64]
Floats = NDArray[np.float64]


def sorted_distinct(values: Ints) -> Ints:
    """`np.unique` by sorting, which is far faster on integers than its hash table."""
    values = np.sort(values)
    is_first = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return values[is_first]


def rows_and_cols(cells: Ints, width: int) -> tuple[Ints, Ints]:
    """`np.divmod`, by way of the floor division that NumPy turns into a multiplication."""
    rows = cells // width
    cols = rows * width
    return rows, np.subtract(cells, cols, out=cols)
