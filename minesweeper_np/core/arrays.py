"""The array types of the package, quicker forms of a few NumPy calls, and ragged arrays.

A ragged array is many short segments of values, laid end to end in one array.
"""

import math
from collections.abc import Iterator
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


def stable_order(keys: Ints, most: int) -> Ints:
    """A stable `argsort` of keys from 0 to `most`. NumPy sorts those of 16 bits by radix."""
    return keys.astype(np.min_scalar_type(most)).argsort(kind="stable")


def rows_and_cols(cells: Ints, width: int) -> tuple[Ints, Ints]:
    """`np.divmod`, by way of the floor division that NumPy turns into a multiplication."""
    rows = cells // width
    cols = rows * width
    return rows, np.subtract(cells, cols, out=cols)


def count_cells(masks: Bools) -> Ints:
    """How many cells are set on each board of a stack, or in each row of a table."""
    if len(masks) == 1:
        return np.array([np.count_nonzero(masks)])
    area = math.prod(masks.shape[1:])
    if area > 4096:  # counting a whole array is far faster than along an axis
        return np.array([np.count_nonzero(mask) for mask in masks], dtype=np.int64)
    lines = np.ascontiguousarray(masks).reshape(len(masks), area).view(np.uint8)
    if area % 8 == 0 and area < 8 * 256:  # adding words adds eight bytes at once, with no carry
        lines = np.einsum("ij->i", lines.view(np.uint64)).view(np.uint8).reshape(-1, 8)
    counts: Ints = np.einsum("ij->i", lines, dtype=np.uint16).astype(np.int64)
    return counts


def bands(count: int, cells_each: int, cells_at_once: int) -> Iterator[slice]:
    """Slices that cover `count` rows or boards, each with at most so many cells or else one item.

    >>> list(bands(5, 40, 100))
    [slice(0, 2, None), slice(2, 4, None), slice(4, 5, None)]
    """
    step = max(cells_at_once // max(cells_each, 1), 1)
    return (slice(low, min(low + step, count)) for low in range(0, count, step))


def segment_starts(lengths: Ints) -> Ints:
    """Where each segment begins."""
    starts: Ints = lengths.cumsum() - lengths
    return starts


def segment_members(lengths: Ints) -> tuple[Ints, Ints]:
    """For each value, its segment and its place within that segment."""
    segments = np.arange(len(lengths)).repeat(lengths)
    return segments, np.arange(len(segments)) - segment_starts(lengths).take(segments)


def fold(combine: np.ufunc, groups: Ints, values: Array, count: int, initial: float) -> Array:
    """`combine` folded over the values of each of `count` groups, strictly in their order.

    A fixed order keeps a group's rounding free of whatever else is in the array.
    """
    folded = np.zeros(count, dtype=values.dtype)
    if initial:
        folded.fill(initial)
    combine.at(folded, groups, values)
    return folded


def sums(groups: Ints, values: Array, count: int) -> Array:
    """The sum of each group's values."""
    return fold(np.add, groups, values, count, 0)
