"""What `Game` needs from a board whose mines are placed.

A storage knows cells: mines, counts, flags, floods. `Game` knows the rest (status, counters, timer,
chords, the first click, the end of the game), and checks every argument before a storage sees it.
"""

from collections.abc import Mapping
from typing import Any, Protocol, Self

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.windows import Window

HIT_MINE = -1


class Storage(Protocol):
    """The cells of one board."""

    shape: Shape
    mines: int

    def open_cell(self, row: int, col: int) -> int:
        """Open a covered, unflagged cell and flood from it: the safe cells opened, or HIT_MINE."""

    def open_cells(self, rows: Ints, cols: Ints) -> tuple[int, Ints]:
        """The same for many cells, repeats allowed: those opened, and the mines hit (flat)."""

    def toggle_flag(self, row: int, col: int) -> int:
        """The change in the number of flags: 1, -1, or 0 on a revealed cell."""

    def view(self, window: Window) -> Bytes:
        """A new array of numbers, COVERED and FLAG."""

    def solution(self, window: Window) -> Bytes:
        """A new array of numbers and MINE."""

    def layout(self) -> Any:
        """The mines, read-only."""

    def resume(self, revealed: Bools, flagged: Bools) -> None:
        """Mark safe cells revealed, with no flood, and others flagged, on an untouched board."""

    def clear(self) -> None:
        """Cover every cell and lift every flag."""

    def copy(self) -> Self:
        """A board that later moves on this one leave alone."""

    def to_arrays(self) -> dict[str, Array]:
        """Mines, revealed cells and flags, in a form fit to store for good."""

    @classmethod
    def from_arrays(cls, shape: Shape, arrays: Mapping[str, Array]) -> Self:
        """The inverse of `to_arrays`. Raises `MinesweeperError` on arrays it cannot have made."""

    def tally(self) -> tuple[int, int]:
        """The revealed cells and the flags, counted afresh."""
