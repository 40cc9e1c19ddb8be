"""What a data set holds: six arrays with one entry per position, and the settings that drew them.

Both file formats read into this form, and one check here serves them both.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array
from minesweeper_np.core.checks import as_int, as_shape, check_dense_size, quote
from minesweeper_np.core.codes import COVERED, MAX_SEED, Shape
from minesweeper_np.core.errors import FormatError

FORMAT_VERSION = 1
Columns = dict[str, Array]


class Column(NamedTuple):
    """The type of a column, and the shape of one entry. `None` stands for the board's shape."""

    dtype: type
    shape: tuple[int, ...] | None


COLUMNS = {
    "probabilities": Column(np.float64, None),
    "views": Column(np.uint8, None),
    "layouts": Column(np.bool_, None),
    "moves": Column(np.int64, (2,)),
    "difficulty": Column(np.int64, ()),
    "index": Column(np.uint64, ()),
}


def board_of(settings: Mapping[str, Any]) -> Shape:
    """The shape of the board that `settings` describe."""
    return as_shape(settings["shape"])


def column_shape(name: str, count: int, board: Shape) -> tuple[int, ...]:
    """The shape of a whole column."""
    entry = COLUMNS[name].shape
    return count, *(board if entry is None else entry)


def joined(parts: Sequence[Columns], board: Shape) -> Columns:
    """The positions of all `parts`, in order. There may be none."""
    return {
        name: np.concatenate(
            [np.empty(column_shape(name, 0, board), column.dtype), *(part[name] for part in parts)]
        )
        for name, column in COLUMNS.items()
    }


def taken(columns: Columns, rows: Any) -> Columns:
    """Some of the positions, indexed as in NumPy."""
    return {name: values[rows] for name, values in columns.items()}


def stored_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for JSON. The seed becomes text, because many readers round a large integer."""
    return {**settings, "seed": str(settings["seed"])}


def read_settings(version: object, stored: Any) -> dict[str, Any]:
    """The reverse of `stored_settings`, for a file of the format `version`."""
    if version != FORMAT_VERSION:
        raise FormatError(
            f"its format version is {quote(version)}, and this release of minesweeper_np reads "
            f"version {FORMAT_VERSION}"
        )
    settings = {**stored, "seed": as_int(int(stored["seed"]), "seed", 0, MAX_SEED)}
    check_dense_size(board_of(settings))
    as_int(settings["mines"], "mines")
    return settings


def check_columns(columns: Columns, settings: Mapping[str, Any]) -> None:
    """Refuse columns of the right shapes and types whose values make no positions."""
    views, layouts, chances = columns["views"], columns["layouts"], columns["probabilities"]
    faults = {
        "a view with a code other than 0 to 9": views > COVERED,
        "a mine on a revealed cell": layouts & (views < COVERED),
        "another number of mines than the settings": layouts.sum((1, 2)) != settings["mines"],
        "a probability outside 0 to 1": ~((chances >= 0) & (chances <= 1)),
        "a move off the board": (columns["moves"] < 0) | (columns["moves"] >= board_of(settings)),
        "a negative difficulty": columns["difficulty"] < 0,
    }
    for fault, is_wrong in faults.items():
        if is_wrong.any():
            raise FormatError(f"position {is_wrong.nonzero()[0][0]} has {fault}")
