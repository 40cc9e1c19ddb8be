"""Input checks. Each returns the value in its plain form, or raises an error that quotes it."""

import math
import operator
import os
import reprlib
import secrets
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, sorted_distinct
from minesweeper_np.core.codes import (
    COVERED,
    EXPLODED,
    MAX_DENSE_CELLS,
    MAX_SEED,
    MAX_SPARSE_MINES,
    MAX_SPARSE_SIDE,
    Shape,
)
from minesweeper_np.core.errors import MinesweeperError

_NOT_PAIRS = (set, frozenset, dict, bytes)  # these unpack, but not into a row and a column
_MOST_AXES = 64  # as in NumPy; a list that holds itself would have no end of them


def quote(value: object) -> str:
    """`value` as an error message shows it: short, and on one line."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 1000:  # repr refuses the longest
        return f"an integer of {value.bit_length():,} bits"
    return " ".join(reprlib.repr(value).splitlines())


def as_int(value: Any, name: str, low: int = 0, high: int | None = None) -> int:
    """A Python or NumPy integer from `low` to `high`, both included. Bools are refused."""
    if isinstance(value, bool | np.bool_):
        raise MinesweeperError(f"{name} must be an integer, got {quote(value)}")
    try:
        number = operator.index(value)
    except TypeError:
        raise MinesweeperError(f"{name} must be an integer, got {quote(value)}") from None
    if number < low or (high is not None and number > high):
        allowed = f"at least {low}" if high is None else f"from {low} to {quote(high)}"
        raise MinesweeperError(f"{name} must be {allowed}, got {quote(number)}")
    return number


def as_choice(value: object, name: str, choices: Collection[str]) -> str:
    """One of `choices`."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise MinesweeperError(f"{name} must be one of {listed}, got {quote(value)}")
    return value


def as_switch(value: object, name: str) -> bool:
    """True or False, which may be given as 1 or 0. Text such as "False" is refused."""
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise MinesweeperError(f"{name} must be True or False, got {quote(value)}")
    return bool(value)


def json_switch(fields: Mapping[str, object], name: str) -> bool:
    """A field that is JSON's `true` or `false`. One that is left out is false."""
    if not isinstance(value := fields.get(name, False), bool):
        raise MinesweeperError(f"{name} must be true or false, got {quote(value)}")
    return value


def as_path(value: object, name: str = "path") -> str:
    """The path of a file. A number is refused, because `open` would take it for a descriptor."""
    path = os.fsdecode(value) if isinstance(value, str | bytes | os.PathLike) else ""
    if not path or "\0" in path:
        raise MinesweeperError(f"{name} must be the path of a file, got {quote(value)}")
    return path


def as_seed(seed: object) -> int:
    """A seed. `None` draws a fresh one, short enough that a spreadsheet does not round it."""
    return secrets.randbelow(10**15) if seed is None else as_int(seed, "seed", 0, MAX_SEED)


def _as_pair(value: Any, name: str, form: str) -> tuple[object, object]:
    try:
        first, second = value
        if not isinstance(value, _NOT_PAIRS):
            return first, second
    except (TypeError, ValueError):
        pass
    raise MinesweeperError(f"{name} must be {form}, got {quote(value)}")


def as_shape(shape: object) -> Shape:
    """`(rows, cols)`, both at least 1."""
    rows, cols = _as_pair(shape, "shape", "(rows, cols)")
    return as_int(rows, "rows", 1), as_int(cols, "cols", 1)


def as_cell(cell: object, shape: Shape, name: str = "cell") -> tuple[int, int]:
    """`(row, col)` on a board of `shape`."""
    row, col = _as_pair(cell, name, "(row, col)")
    return as_int(row, "row", 0, shape[0] - 1), as_int(col, "col", 0, shape[1] - 1)


def check_dense_size(shape: tuple[int, ...], advice: str = "") -> None:
    """Refuse a board, or a stack of boards, that is past the dense limit."""
    if math.prod(shape) > MAX_DENSE_CELLS:
        raise MinesweeperError(
            f"{' x '.join(map(quote, shape))} cells are past the dense limit of "
            f"{MAX_DENSE_CELLS:,}{advice and '; '}{advice}"
        )


def check_sparse_size(shape: Shape, mines: int) -> None:
    """Refuse a board that is past the sparse limits."""
    if max(shape) > MAX_SPARSE_SIDE:
        raise MinesweeperError(
            f"a side of {quote(max(shape))} is past the sparse limit of {MAX_SPARSE_SIDE:,}"
        )
    if mines > MAX_SPARSE_MINES:
        raise MinesweeperError(
            f"{quote(mines)} mines are past the sparse limit of {MAX_SPARSE_MINES:,}"
        )


def _apparent_shape(values: Any) -> tuple[int, ...]:
    """The shape that `values` would have as an array, judged from its first items with no copy."""
    sides: list[int] = []
    while isinstance(values, list | tuple | range) and values and len(sides) < _MOST_AXES:
        sides.append(len(values))
        values = values[0]
    return (*sides, *(values.shape if isinstance(values, np.ndarray) else ()))


def _unmasked(values: Any, name: str, fill: int | None, axes: int) -> Any:
    """`values` without the masks that NumPy would drop silently, even from a list of arrays."""
    if isinstance(values, list | tuple):
        if axes > 2 or (axes == 2 and not set(map(type, values)) <= {list, tuple}):
            return [_unmasked(part, name, fill, axes - 1) for part in values]
    elif hasattr(values, "filled") and np.ma.is_masked(values):
        if fill is None or values.dtype == bool:
            raise MinesweeperError(
                f"{name} has masked entries, whose values are unknown; fill them with .filled()"
            )
        return values.filled(fill)
    return values


def as_array(values: object, name: str, *, masked: int | None = None) -> Array:
    """`values` as an array, which may be the caller's own.

    The masked entries of a masked array become `masked`. Without that, and among booleans, they
    are refused.
    """
    shape = _apparent_shape(values)
    check_dense_size(shape)
    values = _unmasked(values, name, masked, len(shape))
    try:
        return np.asarray(values)
    except ValueError:
        raise MinesweeperError(f"{name} has rows of unequal length: {quote(values)}") from None


def as_ints(values: object, name: str, low: int, high: int) -> Ints:
    """Integers from `low` to `high` as int64, of any shape. May be the caller's own array."""
    array = as_array(values, name)
    if array.size == 0:
        return array.astype(np.int64)
    if array.dtype.kind in "iu":
        as_int(array.min(), name, low, high)
        as_int(array.max(), name, low, high)
    elif array.dtype.kind == "O":
        for value in array.flat:
            as_int(value, name, low, high)
    else:
        raise MinesweeperError(f"{name} must be integers, got {quote(values)}")
    return array.astype(np.int64, copy=False)


def _as_grids(values: object, name: str, ndims: Collection[int] | None, highest: int) -> Array:
    """Boards of whole numbers from 0 to `highest`, in whatever numeric type they came."""
    grids = as_array(values, name, masked=COVERED if highest > 1 else None)
    if grids.ndim < 2 or (ndims is not None and grids.ndim not in ndims):
        wanted = "at least 2-D" if ndims is None else " or ".join(f"{n}-D" for n in ndims)
        found = f"shape {grids.shape}" if grids.ndim else quote(values)
        raise MinesweeperError(f"{name} must be a {wanted} array, got {found}")
    if 0 in grids.shape[-2:]:
        raise MinesweeperError(f"{name} is empty: its shape is {grids.shape}")
    check_dense_size(grids.shape)
    if grids.dtype == object:  # as from a pandas frame of mixed or nullable columns
        grids = as_array(grids.tolist(), name)
    kind = grids.dtype.kind
    if grids.size == 0 or kind == "b":
        return grids
    allowed = "0 and 1" if highest == 1 else f"0 to {highest}"
    if kind not in "iuf":
        stranger = next((cell for cell in grids.flat if not isinstance(cell, Real)), grids.flat[0])
        raise MinesweeperError(f"{name} must hold only {allowed}, got {quote(stranger)}")
    if kind == "f" or grids.max() > highest or (kind == "i" and grids.min() < 0):
        good = (grids >= 0) & (grids <= highest) & (grids == np.floor(grids))
        if not good.all():
            place = tuple(map(int, np.unravel_index(good.argmin(), good.shape)))
            raise MinesweeperError(
                f"{name} must hold only {allowed}, got {quote(grids[place])} at {place}"
            )
    return grids


def as_layouts(values: object, name: str = "layout", ndims: Collection[int] | None = (2,)) -> Bools:
    """Booleans, or 0 and 1, with one of `ndims` axes (`None`: two or more).

    The result may be the caller's own array, with any strides.
    """
    if is_sparse(values):
        shape, mines = flat_mines(values)
        check_dense_size(shape)
        values = np.zeros(shape, dtype=bool)
        values.reshape(-1)[mines] = True
    return _as_grids(values, name, ndims, 1).astype(bool, copy=False)


def as_views(values: object, name: str = "view", ndims: Collection[int] = (2,)) -> Bytes:
    """Numbers and `Cell` codes as uint8. The masked cells of a masked array are covered.

    The result may be the caller's own array.
    """
    views = _as_grids(values, name, ndims, EXPLODED)
    if views.dtype.kind == "b":
        raise MinesweeperError(f"{name} must hold numbers and Cell codes, got booleans")
    return views.astype(np.uint8, copy=False)


def is_sparse(values: object) -> bool:
    """Whether `values` is a SciPy sparse array or matrix, told without importing SciPy."""
    return hasattr(values, "tocoo")


def _diagonals_as_coo(layout: Any) -> Any:
    """SciPy's own conversion of DIA goes through CSR, which is as long as the board is high."""
    from scipy.sparse import coo_array

    diagonals, cols = layout.data.nonzero()
    rows = cols - layout.offsets[diagonals]
    inside = (rows >= 0) & (rows < layout.shape[0]) & (cols < layout.shape[1])
    values = layout.data[diagonals, cols][inside]
    return coo_array((values, (rows[inside], cols[inside])), shape=layout.shape)


def flat_mines(layout: Any) -> tuple[Shape, Ints]:
    """The shape of a SciPy sparse array, and its mines: the cells that store anything but zero."""
    if len(layout.shape) != 2:
        raise MinesweeperError(f"layout must be a 2-D array, got shape {layout.shape}")
    check_sparse_size(shape := as_shape(layout.shape), 0)
    entries = _diagonals_as_coo(layout) if layout.format == "dia" else layout.tocoo()
    if entries.dtype.kind in "fc" and np.isnan(entries.data).any():
        entry = np.isnan(entries.data).argmax()
        place = int(entries.row[entry]), int(entries.col[entry])
        raise MinesweeperError(f"layout must hold numbers, got nan at {place}")
    cells = as_ints(entries.row, "a mine's row", 0, shape[0] - 1) * shape[1]
    cells += as_ints(entries.col, "a mine's col", 0, shape[1] - 1)
    mines = sorted_distinct(cells if entries.data.all() else cells[entries.data != 0])
    check_sparse_size(shape, len(mines))
    return shape, mines
