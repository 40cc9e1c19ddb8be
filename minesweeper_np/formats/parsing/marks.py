"""What the characters of a grid mean.

The set of characters picks the alphabet, and each alphabet is a table from characters to cells.
"""

from collections.abc import Mapping

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.codes import COVERED, EXPLODED, FLAG
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.engine.stencils import count_neighbours, dilate
from minesweeper_np.formats.board import Board, Wanted, shown
from minesweeper_np.formats.parsing.grids import Grid

Alphabet = Mapping[bytes, int]  # from the characters of one meaning to their code in a view

DIGITS = b"012345678"
_NUMBERS = {bytes([digit]): count for count, digit in enumerate(DIGITS)}
MINESWEEPR: Alphabet = {**_NUMBERS, b". ": 0, b"xX": COVERED, b"*": FLAG}
JSMINESWEEPER: Alphabet = {**_NUMBERS, b"Hh?Iim": COVERED, b"FfOoM": FLAG}
LETTERS: Alphabet = {**_NUMBERS, b"Bb": 0, b"MmEe": COVERED, b"Xx": EXPLODED}


def _fault(grid: Grid, marks: bytes, cause: str) -> FormatError:
    """An error at the first cell that holds one of `marks`."""
    offset = int(_holds(grid.cells, marks).argmax())
    mark = shown(grid.cells.flat[offset].tobytes())
    return FormatError(f"{grid.place(offset // grid.cells.shape[-1])}: {mark} {cause}")


def _holds(cells: Bytes, marks: bytes) -> Bools:
    found: Bools = cells == marks[0] if marks else np.zeros(cells.shape, bool)
    for mark in marks[1:]:
        found |= cells == mark
    return found


def _among(grid: Grid, marks: bytes) -> bytes:
    """Those of `marks` that the grid uses."""
    return bytes(mark for mark in grid.marks if mark in marks)


def check_alphabet(grid: Grid, allowed: bytes, kind: str) -> None:
    """Refuse the first character that is not `allowed` in this kind of grid."""
    if strangers := grid.marks.translate(None, allowed):
        raise _fault(grid, strangers, f"is an unknown character in {kind}")


def only_board(grid: Grid) -> Bytes:
    """The cells of a grid that must not be several boards."""
    count, rows, _ = grid.cells.shape
    if count > 1:
        raise FormatError(f"{grid.place(rows)}: a second board begins here, and one is wanted")
    cells: Bytes = grid.cells[0]
    return cells


def translate(cells: Bytes, table: bytes) -> Bytes:
    """A new array of `table[cell]`. Bytes do this several times as fast as NumPy's indexing."""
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
    return translate(np.ascontiguousarray(view), characters.ljust(256))


def _layouts(grid: Grid, mines: bytes) -> Bools:
    layouts = _holds(grid.cells, _among(grid, mines))
    return layouts[0] if len(layouts) == 1 else layouts


def _check_edges(grid: Grid, layouts: Bools) -> None:
    """Refuse an edge of wrong counts that count up or lie beside dots: labels, or a header."""
    if not _among(grid, DIGITS):
        return
    cells, layout = grid.cells[0], layouts.reshape(grid.cells.shape)[0]
    for name, chars, mines in (("row", cells, layout), ("column", cells.T, layout.T)):
        edge = chars[0].tobytes()
        counts_up = len(edge) > 2 and DIGITS.find(edge) in (0, 1)
        if not (counts_up or (edge.isdigit() and b"." in grid.marks)):
            continue
        if (chars[0] != count_neighbours(np.ascontiguousarray(mines[:2]))[0] + DIGITS[0]).any():
            raise FormatError(
                f"{grid.place(0)}: the first {name}, {shown(edge)}, could be labels or cells, "
                "and its numbers do not count the mines"
            )


def _letter_board(grid: Grid, wanted: Wanted) -> Board:
    kind = "a board of M, E, B and digits"
    check_alphabet(grid, b"".join(LETTERS), kind)
    layout = _layouts(grid, b"MmXx")
    _check_edges(grid, layout)
    if wanted == "layout" and layout.ndim == 3:
        return Board(layout)
    return Board(layout, view_of(grid, LETTERS, kind), int(np.count_nonzero(layout)))


def _starred_layout(grid: Grid) -> Board:
    mine = b"*" if b"*" in grid.marks else b"Mm"
    check_alphabet(grid, DIGITS + b". EeBb" + mine, f"a layout whose mines are {mine[:1].decode()}")
    if not _among(grid, mine) and (numbers := _among(grid, DIGITS[1:])):
        raise _fault(grid, numbers, "could be a mine or a count, as no cell is * or M")
    layouts = _layouts(grid, mine)
    _check_edges(grid, layouts)
    if grid.marks == b"*01" and ((grid.cells == DIGITS[1]) & ~dilate(layouts)).any():
        raise _fault(grid, b"*", "and 1 could both be mines: some 1 has no * beside it")
    return Board(layouts)


def interpret(grid: Grid, wanted: Wanted) -> Board:
    """The layouts or the position in a grid of any alphabet."""
    marks = set(grid.marks)
    if marks <= set(DIGITS) and (wanted == "layout" or max(marks) == DIGITS[1]):
        check_alphabet(grid, b"01", "a grid of 0 and 1")
        return Board(_layouts(grid, b"1"))
    if _among(grid, b"HhFf?") and not _among(grid, b".*EeBbXx"):
        return Board(view=view_of(grid, JSMINESWEEPER, "a position of H, F and digits"))
    if _among(grid, b"MmEeBb"):
        return _starred_layout(grid) if _among(grid, b".* ") else _letter_board(grid, wanted)
    is_bare_layout = b"*" in grid.marks and len(marks) > 1 and not _among(grid, DIGITS)
    if _among(grid, b"Xx") or (wanted == "position" and not is_bare_layout):
        return Board(view=view_of(grid, MINESWEEPR, "a position of x, *, . and digits"))
    return _starred_layout(grid)
