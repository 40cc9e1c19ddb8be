"""Many short segments of values, laid end to end in one array."""

import numpy as np

from minesweeper_np.engine.arrays import Array, Ints


def segment_starts(lengths: Ints) -> Ints:
    """Where each segment begins."""
    starts: Ints = lengths.cumsum() - lengths
    return starts


def segment_members(lengths: Ints) -> tuple[Ints, Ints]:
    """For each value, its segment and its place within that segment."""
    segments = np.arange(len(lengths)).repeat(lengths)
    return segments, np.arange(len(segments)) - segment_starts(lengths)[segments]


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
