"""Readings, which give each mark of a grid one meaning, and the codes that a grid has under one."""

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import COVERED, EXPLODED, FLAG, MINE
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.text.grids import Grid
from minesweeper_np.formats.text.marks import DIGITS, POSSIBLE_MEANINGS, spelling

Reading = dict[int, str]  # the meaning of each mark; a digit that is left out is a number

_CODES = {"zero": 0, "covered": COVERED, "flag": FLAG, "mine": MINE, "exploded": EXPLODED}
_CODES["safe"] = 255  # a safe cell that shows no number


def convention(**marks: bytes) -> Reading:
    """The reading that gives these meanings to these marks."""
    return {mark: meaning for meaning, spelt in marks.items() for mark in spelt}


JSMINESWEEPER = convention(covered=b"Hh?Iim", flag=b"FfOoM")
LETTERS = convention(zero=b"Bb", covered=b"MmEe", exploded=b"Xx")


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


def codes_of(grid: Grid, reading: Reading) -> Bytes:
    """The cells as the codes of a view, `(count, rows, cols)`."""
    codes = bytes([*range(len(DIGITS)), *(_CODES[meaning] for meaning in reading.values())])
    return translate(grid.cells, bytes.maketrans(DIGITS + bytes(reading), codes))


def view_of(grid: Grid, reading: Reading) -> Bytes:
    """The one board of `grid` as a view."""
    only_board(grid)
    view: Bytes = codes_of(grid, reading)[0]
    return view


def characters_of(view: Bytes, characters: bytes, kind: str) -> Bytes:
    """A view in `characters`, which stand for 0 to 8, covered and flag."""
    if view.max() > FLAG:
        raise FormatError(f"{kind} cannot hold the mines that a finished game shows; .npy can")
    return translate(view, characters.ljust(256))
