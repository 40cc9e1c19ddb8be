"""The arrays in which a sparse board is stored. Saved games hold them, so they never change.

`mines` and `flags` are increasing flat cells, as int64. The safe cells, read in row-major order
with the mines skipped, fall into stretches that are covered and revealed by turns. `runs` holds
their lengths as uint8: a covered one first, the only one that may be 0, and a revealed one last.
A 255 stands for the next of `long_runs`, which are int64. Skipping the mines makes an opening one
stretch however many lone mines it flows round.
"""

from collections.abc import Mapping

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Ints
from minesweeper_np.core.checks import check_sparse_size, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.spans import Spans

_LONG = 255
_TYPES = {"mines": np.int64, "flags": np.int64, "runs": np.uint8, "long_runs": np.int64}


def pack(mines: Ints, revealed: Spans, flags: Spans) -> dict[str, Array]:
    """The stored form. Whether `revealed` holds a mine makes no difference."""
    ranks = revealed - mines.searchsorted(revealed)
    starts, stops = ranks[::2], ranks[1::2]
    has_safe_cells = starts < stops
    lengths = np.diff(spans.joined(starts[has_safe_cells], stops[has_safe_cells]), prepend=0)
    return {
        "mines": mines.copy(),
        "flags": spans.ranges(flags[::2], flags[1::2]),
        "runs": np.minimum(lengths, _LONG).astype(np.uint8),
        "long_runs": lengths[lengths >= _LONG],
    }


def _typed(arrays: Mapping[str, Array], name: str) -> Array:
    array, wanted = np.asarray(arrays[name]), np.dtype(_TYPES[name])
    if array.ndim != 1 or array.dtype.newbyteorder("=") != wanted:
        raise MinesweeperError(
            f"{name} must be a 1-D array of {wanted}, got {array.dtype} of shape {array.shape}"
        )
    return array.astype(wanted)


def _check_increasing(values: Ints, end: int, complaint: str) -> None:
    if len(values) and (values[0] < 0 or values[-1] >= end or (values[1:] <= values[:-1]).any()):
        raise MinesweeperError(complaint)


def _safe_ranks(short: Array, long: Ints, safe_cells: int) -> Spans:
    """The revealed spans, counted in safe cells."""
    is_long = short == _LONG
    if len(short) % 2 or np.count_nonzero(is_long) != len(long) or (long < _LONG).any():
        raise MinesweeperError("runs and long_runs do not make whole pairs of lengths")
    ranks = short.astype(np.int64)
    ranks[is_long] = long
    ranks.cumsum(out=ranks)  # a sum that overflows turns negative, and so does not increase
    complaint = f"runs must not be empty, and must fit in the {safe_cells:,} safe cells"
    _check_increasing(ranks, safe_cells + 1, complaint)
    return ranks


def unpack(shape: Shape, arrays: Mapping[str, Array]) -> tuple[Ints, Spans, Spans]:
    """The mines, the revealed cells and the flags. Raises on what `pack` cannot have made."""
    if set(arrays) != set(_TYPES):
        raise MinesweeperError(
            f"a sparse board needs the arrays {sorted(_TYPES)}, got {quote(sorted(arrays))}"
        )
    check_sparse_size(shape, np.size(arrays["mines"]))
    mines, flags, short, long = (_typed(arrays, name) for name in _TYPES)
    cells = shape[0] * shape[1]
    for name, values in (("mines", mines), ("flags", flags)):
        _check_increasing(values, cells, f"{name} must be increasing cells from 0 to {cells - 1}")
    ranks = _safe_ranks(short, long, cells - len(mines))
    revealed = ranks + (mines - np.arange(len(mines))).searchsorted(ranks, "right")
    is_safe = mines.searchsorted(flags) == mines.searchsorted(flags, "right")
    if len(shown := flags[is_safe & spans.holds(revealed, flags)]):
        raise MinesweeperError(f"the revealed cell {divmod(int(shown[0]), shape[1])} is flagged")
    return mines, revealed, spans.from_cells(flags)
