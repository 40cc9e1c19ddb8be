"""Grids whose characters have fixed meanings: `.mine` positions, and boards of M, E and B."""

from collections.abc import Mapping

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.checks import quote
from minesweeper_np.engine.codes import COVERED, EXPLODED, FLAG
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.formats.parsing.grids import Grid
from minesweeper_np.formats.parsing.marks import DIGITS, POSSIBLE_MEANINGS, spelling

Alphabet = Mapping[bytes, int]  # from the characters of one meaning to their code in a view

_NUMBERS = {bytes([digit]): count for count, digit in enumerate(DIGITS)}
JSMINESWEEPER: Alphabet = {**_NUMBERS, b"Hh?Iim": COVERED, b"FfOoM": FLAG}
LETTERS: Alphabet = {**_NUMBERS, b"Bb": 0, b"MmEe": COVERED, b"Xx": EXPLODED}


def cells_with(grid: Grid, marks: bytes) -> Bools:
    """The cells that hold one of `marks`."""
    used = [mark for mark in grid.marks if mark in marks]
    found: Bools = grid.cells == used[0] if used else np.zeros(grid.cells.shape, bool)
    for mark in used[1:]:
        found |= grid.cells == mark
    return found


def check_alphabet(grid: Grid, allowed: bytes, kind: str) -> None:
    """Refuse the first character that is not `allowed` in this kind of grid."""
    if strangers := grid.marks.translate(None, allowed):
        offset = int(cells_with(grid, strangers).argmax())
        mark, place = int(grid.cells.flat[offset]), grid.place(offset // grid.cells.shape[-1])
        is_flag = POSSIBLE_MEANINGS.get(mark) == ("flag",)
        cause = "is a flag, which has no place in" if is_flag else "is an unknown character in"
        raise FormatError(f"{place}: {quote(spelling(mark))} {cause} {kind}")


def only_board(grid: Grid) -> Bytes:
    """The cells of a grid that must not be several boards."""
    count, rows, _ = grid.cells.shape
    if count > 1:
        raise FormatError(f"{grid.place(rows)}: a second board begins here, and one is wanted")
    cells: Bytes = grid.cells[0]
    return cells


def translate(cells: Bytes, table: bytes) -> Bytes:
    """A new array of `table[cell]`. Bytes do this several times as fast as NumPy's indexing."""
    cells = np.ascontiguousarray(cells)
    return np.frombuffer(bytearray(cells.data).translate(table), np.uint8).reshape(cells.shape)


def view_of(grid: Grid, alphabet: Alphabet, kind: str) -> Bytes:
    """The one board of `grid` as a view."""
    known = b"".join(alphabet)
    check_alphabet(grid, known, kind)
    codes = b"".join(bytes([code]) * len(marks) for marks, code in alphabet.items())
    return translate(only_board(grid), bytes.maketrans(known, codes))


def characters_of(view: Bytes, characters: bytes, kind: str) -> Bytes:
    """A view in `characters`, which stand for 0 to 8, covered and flag."""
    if view.max() > FLAG:
        raise FormatError(f"{kind} cannot hold the mines that a finished game shows; .npy can")
    return translate(view, characters.ljust(256))
