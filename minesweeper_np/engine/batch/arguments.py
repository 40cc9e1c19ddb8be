"""Checks of the arguments that name many boards or games."""

import numpy as np

from minesweeper_np.core.arrays import Ints, Words
from minesweeper_np.core.checks import as_array, as_int, as_ints, quote
from minesweeper_np.core.codes import MAX_SEED
from minesweeper_np.core.errors import MinesweeperError


def game_indices(index: object, count: int) -> Words:
    """`count` indices from `index` on, modulo 2**64."""
    return np.arange(count, dtype=np.uint64) + np.uint64(as_int(index, "index", 0, MAX_SEED))


def as_words(values: object, name: str, count: int) -> Words:
    """A new array of `count` seeds or indices, from one integer or one per board."""
    # As objects: NumPy makes floats of a list with integers on both sides of 2**63.
    array = as_array(values, name) if isinstance(values, np.ndarray) else np.array(values, object)
    if array.shape not in ((), (count,)):
        raise MinesweeperError(
            f"{name} must be one integer, or one for each of {count} boards, got {quote(values)}"
        )
    if array.dtype.kind == "u":
        return np.full(count, array, dtype=np.uint64)
    if array.dtype.kind == "i" and array.size:
        as_int(array.min(), name, 0, MAX_SEED)
    else:
        array = np.array([as_int(value, name, 0, MAX_SEED) for value in array.flat], np.uint64)
    return np.full(count, array, dtype=np.uint64)


def as_boards(which: object, name: str, size: int) -> Ints:
    """The boards that a boolean mask or a list of indices names."""
    array = as_array(which, name)
    if array.dtype.kind == "b":
        if array.shape != (size,):
            raise MinesweeperError(
                f"{name} as a mask must have shape ({size},), got shape {array.shape}"
            )
        return array.nonzero()[0]
    if array.ndim > 1:
        raise MinesweeperError(f"{name} must be 1-D, got shape {array.shape}")
    return as_ints(which, name, 0, size - 1).reshape(-1)


def as_moves(cells: object, name: str, size: int, low: int, high: int) -> Ints:
    """One flat cell per board."""
    array = as_ints(cells, name, low, high)
    if array.shape != (size,):
        raise MinesweeperError(
            f"{name} must be one flat index per board, of shape ({size},), got shape {array.shape}"
        )
    return array
