"""Dense storage: one byte per cell.

The low four bits hold the mines round the cell, counted once; the bits above say whether it is a
mine, flagged or revealed. So 0 is a cell that a flood spreads through, and anything below
`_MINE_BIT` is a cell that a click opens.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, bands, sorted_distinct
from minesweeper_np.core.codes import COVERED, HIT_MINE, MINE, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.windows import Window, blocks
from minesweeper_np.engine.dense.flood import Patches, flood, has_quick_flood, wide_flood

_COUNT_BITS, _MINE_BIT, _FLAG_BIT, _REVEALED_BIT = 15, 16, 32, 64
_HIDDEN_BITS = np.uint8(_COUNT_BITS | _MINE_BIT)  # what no move changes
_STORED_BITS = {"mines": _MINE_BIT, "flags": _FLAG_BIT, "revealed": _REVEALED_BIT}
_BAND_CELLS, _FEWEST_BAND_ROWS = 1 << 19, 16
# One ring of neighbours, in cells labelled. Steps past the 3x3 box make labelling far dearer.
_ROUND_COST, _FAR_COST = 10_000, 500
_WIDE_RING = 300  # an opening with so many zeros in a ring is likely to cross the board


def _as_bit(mask: Bools, bit: int) -> Bytes:
    return mask.view(np.uint8) * np.uint8(bit)


def _rim(shape: Shape) -> Ints:
    """The flat cells along the four edges."""
    top, left = np.arange(shape[1]), np.arange(shape[0]) * shape[1]
    return np.concatenate([top, top + left[-1], left, left + top[-1]])


class DenseBoard:
    """The `Storage` of a board that fits in memory. `SparseBoard` documents the methods."""

    storage = "dense"

    def __init__(self, cells: Bytes, mines: int, topology: Topology) -> None:
        self.shape: Shape = (len(cells), cells.shape[1])
        self.mines, self.topology = mines, topology
        self._cells = cells
        self._cols = cells.shape[1]
        self._bytes = cells.data.cast("B")  # reaches one cell several times faster than NumPy
        self._layout: Bools | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self._cells, self.mines, self.topology)

    @classmethod
    def from_layout(cls, layout: Bools, topology: Topology) -> Self:
        """A covered board. The convolution goes through bands of rows, to stay in the cache."""
        rows, cols = layout.shape
        cells, mines = np.empty((rows, cols), np.uint8), 0
        for part in bands(rows, cols, max(_BAND_CELLS, _FEWEST_BAND_ROWS * cols)):
            if topology == SQUARE:  # a mine counts itself here, which no view shows
                above = min(part.start, 1)
                counts = box_sum(layout[part.start - above : part.stop + 1])[above:]
            else:
                counts = topology.fold_rows(np.add, layout.view(np.uint8), part)
            band = np.multiply(layout[part].view(np.uint8), np.uint8(_MINE_BIT), out=cells[part])
            band += counts[: len(band)]
            mines += int(np.count_nonzero(layout[part]))
        return cls(cells, mines, topology)

    def open_cell(self, row: int, col: int) -> int:
        place = row * self._cols + col
        cell = self._bytes[place]
        if cell >= _MINE_BIT:
            return HIT_MINE if cell < _FLAG_BIT else 0
        if cell:
            self._bytes[place] = cell | _REVEALED_BIT
            return 1
        return self._flood(np.array([row]), np.array([col]))

    def open_cells(self, rows: Ints, cols: Ints) -> tuple[int, Ints]:
        line = self._cells.reshape(-1)
        flat = sorted_distinct(rows * self._cols + cols)
        cells = line[flat]
        numbers, zeros = flat[(cells > 0) & (cells < _MINE_BIT)], flat[cells == 0]
        opened = self._flood(*np.divmod(zeros, self._cols)) if len(zeros) else 0
        numbers = numbers[line[numbers] < _MINE_BIT]
        line[numbers] |= _REVEALED_BIT
        return opened + len(numbers), flat[(cells >= _MINE_BIT) & (cells < _FLAG_BIT)]

    def _flood(self, rows: Ints, cols: Ints) -> int:
        if self.topology == SQUARE:
            return self._open_patches(flood(self._cells, rows, cols))
        return self._flood_by_steps(rows * self._cols + cols)

    def _open_patches(self, patches: Patches) -> int:
        opened = 0
        for window, reached in patches:
            cells = self._cells[window]
            reached &= cells < _MINE_BIT
            cells |= _as_bit(reached, _REVEALED_BIT)
            opened += int(np.count_nonzero(reached))
        return opened

    def _flood_by_steps(self, zeros: Ints) -> int:
        """On any topology. Rings of neighbours open a small opening, and cross the seams."""
        line, topology, opened = self._cells.reshape(-1), self.topology, 0
        rounds = line.size // (_ROUND_COST if topology.reach == 1 else _FAR_COST)
        widest = line.size
        if is_quick := has_quick_flood(topology, self.shape):
            widest = _WIDE_RING if topology.is_hexagonal else 0
        while len(zeros):
            if rounds and len(zeros) <= widest:
                line[zeros], opened, rounds = _REVEALED_BIT, opened + len(zeros), rounds - 1
            else:
                seams = _rim(self.shape) if is_quick and topology.wrap else zeros[:0]
                seams = seams.compress(line.take(seams) == 0)
                opened += self._open_patches(wide_flood(self._cells, zeros, topology))
                zeros = seams.compress(line.take(seams))
                widest = widest and line.size  # on hexagons, rings take the scraps that are left
            around = topology.neighbours(zeros, self.shape).reshape(-1)
            ring = sorted_distinct(around.compress(line.take(around) < _MINE_BIT))
            counts = line.take(ring)
            numbers, zeros = ring.compress(counts), ring.compress(counts == 0)
            line[numbers] |= _REVEALED_BIT
            opened += len(numbers)
        return opened

    def toggle_flag(self, row: int, col: int) -> int:
        place = row * self._cols + col
        cell = self._bytes[place]
        if cell & _REVEALED_BIT:
            return 0
        self._bytes[place] = cell ^ _FLAG_BIT
        return -1 if cell & _FLAG_BIT else 1

    def view(self, window: Window) -> Bytes:
        view = self._cells[window].copy()
        for block in blocks((len(view), view.shape[1])):
            cells = view[block]
            hidden = (cells >= _FLAG_BIT).view(np.uint8) + np.uint8(COVERED)  # FLAG is one more
            _choose(cells >= _REVEALED_BIT, cells & _HIDDEN_BITS, hidden, out=cells)
        return view

    def solution(self, window: Window) -> Bytes:
        solution = self._cells[window] & _HIDDEN_BITS
        for block in blocks((len(solution), solution.shape[1])):
            cells = solution[block]
            _choose(cells < _MINE_BIT, cells, np.uint8(MINE), out=cells)
        return solution

    def _having(self, bit: int) -> Bools:
        cells = self._cells & bit
        having: Bools = np.not_equal(cells, 0, out=cells.view(bool))
        return having

    def layout(self) -> Bools:
        if self._layout is None:
            self._layout = self._having(_MINE_BIT)
        # An array over a read-only buffer cannot be made writable again.
        return np.asarray(self._layout.data.toreadonly())

    def resume(self, revealed: Bools, flagged: Bools) -> None:
        self._cells |= _as_bit(revealed, _REVEALED_BIT)
        self._cells |= _as_bit(flagged, _FLAG_BIT)

    def clear(self) -> None:
        self._cells &= _HIDDEN_BITS

    def copy(self) -> Self:
        twin = type(self)(self._cells.copy(), self.mines, self.topology)
        twin._layout = self._layout
        return twin

    def to_arrays(self) -> dict[str, Array]:
        """Three row-major bitmaps, high bit first."""
        return {name: np.packbits(self._having(bit)) for name, bit in _STORED_BITS.items()}

    @classmethod
    def from_arrays(cls, shape: Shape, arrays: Mapping[str, Array], topology: Topology) -> Self:
        size = shape[0] * shape[1]
        for name in _STORED_BITS:
            bits = arrays.get(name)
            if bits is None or bits.dtype != np.uint8 or bits.shape != (-(-size // 8),):
                raise MinesweeperError(f"{name!r} is not a bitmap of {shape[0]} x {shape[1]} cells")
        if (arrays["revealed"] & (arrays["mines"] | arrays["flags"])).any():
            raise MinesweeperError("a revealed cell is also a mine or a flag")

        def mask(name: str) -> Bools:
            return np.unpackbits(arrays[name], count=size).view(bool).reshape(shape)

        board = cls.from_layout(mask("mines"), topology)
        board.resume(mask("revealed"), mask("flags"))
        return board

    def tally(self) -> tuple[int, int]:
        revealed = int(np.count_nonzero(self._having(_REVEALED_BIT)))
        return revealed, int(np.count_nonzero(self._having(_FLAG_BIT)))


def _choose(where: Bools, chosen: Bytes, otherwise: Bytes | np.uint8, out: Bytes) -> None:
    """`np.where` by arithmetic, which is several times faster as it has no branches."""
    np.add((chosen - otherwise) * where.view(np.uint8), otherwise, out=out)


def _unpickle(cells: Bytes, mines: int, topology: Topology) -> DenseBoard:
    # Out-of-band pickling may hand back a shared or read-only buffer.
    return DenseBoard(cells.copy(), mines, topology)
