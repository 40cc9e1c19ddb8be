"""The cells of a sparse board: sorted flat mines, and the revealed cells and flags as spans.

The revealed set may hold mines, which stay covered all the same. A flood that flows round a million
lone mines then adds one span, not a million.

Saved games hold a board as four arrays, whose form never changes. `mines` and `flags` are
increasing flat cells, as int64. The safe cells, read in row-major order with the mines skipped,
fall into stretches that are covered and revealed by turns. `runs` holds their lengths as uint8: a
covered one first, the only one that may be 0, and a revealed one last. A 255 stands for the next of
`long_runs`, which are int64. Skipping the mines makes an opening one stretch however many lone
mines it flows round.
"""

import copy
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, rows_and_cols, sorted_distinct
from minesweeper_np.core.checks import check_sparse_size, quote
from minesweeper_np.core.codes import COVERED, FLAG, HIT_MINE, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.windows import Window, shape_of
from minesweeper_np.engine.sparse import cell_set
from minesweeper_np.engine.sparse.cell_set import CellSet
from minesweeper_np.engine.sparse.flood import flood_spans

_LONG = 255
_TYPES = {"mines": np.int64, "flags": np.int64, "runs": np.uint8, "long_runs": np.int64}


class SparseBoard:
    """A `Storage` for `mines`: sorted, distinct flat cells as int64, which it keeps."""

    storage = "sparse"

    def __init__(self, shape: Shape, mines: Ints) -> None:
        self.shape = shape
        self.mines = len(mines)
        self.flat_mines = np.ascontiguousarray(mines, dtype=np.int64)
        self._layout: Any = None
        self.clear()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_layout": None}

    def _is_mine(self, cell: int) -> bool:
        place = self.flat_mines.searchsorted(cell)
        return bool(place < self.mines and self.flat_mines[place] == cell)

    def _is_zero(self, cell: int, col: int) -> bool:
        width = self.shape[1]
        start, stop = cell - (col > 0), cell + 1 + (col < width - 1)
        ends = start - width, stop - width, start, stop, start + width, stop + width
        places = self.flat_mines.searchsorted(ends).tolist()
        return bool(places[::2] == places[1::2])

    def are_mines(self, cells: Ints) -> Bools:
        """Whether each of some flat cells is a mine."""
        if not self.mines:
            return np.zeros(len(cells), dtype=bool)
        are_mines: Bools = (
            self.flat_mines.take(self.flat_mines.searchsorted(cells), mode="clip") == cells
        )
        return are_mines

    def _are_zeros(self, cells: Ints) -> Bools:
        width = self.shape[1]
        starts, stops = spans.widened(cells, cells + 1, width)
        shifts = np.array([[-width], [0], [width]])
        places = self.flat_mines.searchsorted(starts + shifts)
        is_clear = places == self.flat_mines.searchsorted(stops + shifts)
        are_zeros: Bools = is_clear[0] & is_clear[1] & is_clear[2]
        return are_zeros

    def _flood(self, seeds: Ints) -> int:
        return flood_spans(self.shape, self.flat_mines, self.revealed, self.flags, seeds)

    def open_cell(self, row: int, col: int) -> int:
        """Open a covered, unflagged cell and flood from it: the safe cells opened, or HIT_MINE."""
        cell = row * self.shape[1] + col
        if cell in self.flags:
            return 0
        if self._is_mine(cell):
            return HIT_MINE
        if cell in self.revealed:
            return 0
        if self._is_zero(cell, col):
            return self._flood(np.array([cell]))
        self.revealed.toggle_cell(cell)
        return 1

    def open_cells(self, rows: Ints, cols: Ints) -> tuple[int, Ints]:
        """The same for many cells, repeats allowed: those opened, and the mines hit (flat)."""
        cells = sorted_distinct((rows * self.shape[1] + cols).reshape(-1))
        cells = cells[~self.flags.holds(cells)]
        are_mines = self.are_mines(cells)
        covered = cells[~(are_mines | self.revealed.holds(cells))]
        are_zeros = self._are_zeros(covered)
        opened, numbers = 0, covered[~are_zeros]
        if are_zeros.any():
            opened = self._flood(covered[are_zeros])
            numbers = numbers[~self.revealed.holds(numbers)]
        self.revealed.toggle(spans.from_cells(numbers))
        return opened + len(numbers), cells[are_mines]

    def toggle_flag(self, row: int, col: int) -> int:
        """The change in the number of flags: 1, -1, or 0 on a revealed cell."""
        cell = row * self.shape[1] + col
        if cell in self.revealed and not self._is_mine(cell):
            return 0
        self.flags.toggle_cell(cell)
        return 1 if cell in self.flags else -1

    def _view_block(self, window: Window) -> Bytes:
        revealed = cell_set.mask_of(self.revealed.levels(), window, self.shape[1])
        flagged = cell_set.mask_of(self.flags.levels(), window, self.shape[1])
        # Numbers < COVERED < FLAG < MINE, so minima and maxima choose with no branch per cell.
        view = np.full(shape_of(window), COVERED, dtype=np.uint8)
        if revealed is not False:
            np.minimum(view, self._solution_block(window), out=view)
        if not isinstance(revealed, bool):
            np.maximum(view, ~revealed * np.uint8(COVERED), out=view)
        if flagged is not False:
            np.maximum(view, flagged * np.uint8(FLAG), out=view)
        return view

    def _solution_block(self, window: Window) -> Bytes:
        return cell_set.solution(self.flat_mines, window, self.shape)

    def view(self, window: Window) -> Bytes:
        """A new array of numbers, COVERED and FLAG."""
        return cell_set.in_blocks(self._view_block, window)

    def solution(self, window: Window) -> Bytes:
        """A new array of numbers and MINE."""
        return cell_set.in_blocks(self._solution_block, window)

    def layout(self) -> Any:
        """The mines as a read-only `coo_array`."""
        if self._layout is None:
            self._layout = _read_only_coo(self.shape, self.flat_mines)
        return copy.copy(self._layout)  # `resize` and the like replace its arrays

    def resume(self, revealed: Bools, flagged: Bools) -> None:
        """Mark safe cells revealed, with no flood, and others flagged, on an untouched board."""
        self.revealed = CellSet(spans.from_mask(revealed))
        self.flags = CellSet(spans.from_mask(flagged))

    def clear(self) -> None:
        """Cover every cell and lift every flag."""
        self.revealed, self.flags = CellSet(), CellSet()

    def copy(self) -> Self:
        """A board that later moves on this one leave alone. The two share their arrays."""
        twin = type(self)(self.shape, self.flat_mines)
        twin.revealed, twin.flags = self.revealed.copy(), self.flags.copy()
        return twin

    def to_arrays(self) -> dict[str, Array]:
        """The stored form. Whether the revealed set holds a mine makes no difference."""
        revealed, flags = self.revealed.whole(), self.flags.whole()
        ranks = revealed - self.flat_mines.searchsorted(revealed)
        starts, stops = ranks[::2], ranks[1::2]
        has_safe_cells = starts < stops
        lengths = np.diff(spans.joined(starts[has_safe_cells], stops[has_safe_cells]), prepend=0)
        return {
            "mines": self.flat_mines.copy(),
            "flags": spans.ranges(flags[::2], flags[1::2]),
            "runs": np.minimum(lengths, _LONG).astype(np.uint8),
            "long_runs": lengths[lengths >= _LONG],
        }

    @classmethod
    def from_arrays(cls, shape: Shape, arrays: Mapping[str, Array]) -> Self:
        """The inverse of `to_arrays`. Raises `MinesweeperError` on arrays it cannot have made."""
        mines, revealed, flags = _unpack(shape, arrays)
        board = cls(shape, mines)
        board.revealed, board.flags = CellSet(revealed), CellSet(flags)
        return board

    def tally(self) -> tuple[int, int]:
        """The revealed cells and the flags, counted afresh."""
        safe = spans.size_without(self.revealed.whole(), self.flat_mines)
        return safe, spans.size(self.flags.whole())


def _read_only_coo(shape: Shape, mines: Ints) -> Any:
    """A boolean `coo_array` in row-major order, whose arrays cannot be written to."""
    from scipy.sparse import coo_array

    marks = np.ones(len(mines), dtype=bool)
    layout = coo_array((marks, rows_and_cols(mines, shape[1])), shape=shape)
    layout.has_canonical_format = True
    for array in (layout.data, *layout.coords):
        array.flags.writeable = False
    return layout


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


def _unpack(shape: Shape, arrays: Mapping[str, Array]) -> tuple[Ints, Spans, Spans]:
    """The mines, the revealed cells and the flags. Raises on what no board can have stored."""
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
