"""JSMinesweeper's `.mine` positions: `WIDTHxHEIGHTxMINES`, then the rows."""

import re

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import check_dense_size
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import Board, at_line, line_at, with_total
from minesweeper_np.formats.text.alphabets import (
    JSMINESWEEPER,
    characters_of,
    check_alphabet,
    view_of,
)
from minesweeper_np.formats.text.body import find_body
from minesweeper_np.formats.text.grids import read_grid
from minesweeper_np.formats.text.headings import opening_lines
from minesweeper_np.formats.text.marks import DIGITS, Legend
from minesweeper_np.formats.text.plain import join_rows
from minesweeper_np.formats.text.readings import interpret
from minesweeper_np.formats.text.tokens import SEPARATORS, is_blank

_HEADER = re.compile(rb"(\d{1,30}) *x *(\d{1,30}) *x *(\d{1,30})", re.IGNORECASE)
_MESSAGE = re.compile(rb"\n[ \"]*MSG:", re.IGNORECASE)


def _find_header(text: bytes) -> tuple[int, int, re.Match[bytes]] | None:
    """The offsets of the header and of the line after it, and its numbers."""
    for offset, line in opening_lines(text):
        if header := _HEADER.fullmatch(line.strip(SEPARATORS)):
            return offset, offset + len(line) + 1, header
    return None


def recognizes(text: bytes, ending: str) -> bool:
    """Whether `text` has the header. `1x2x1` is also a row of a minesweepr position."""
    found = _find_header(text)
    if found is None:
        return ending == ".mine" and re.fullmatch(rb"\s*[\dxX]*\s*", text) is not None
    _, end, header = found
    rows = text[end : text.find(b"\n", end + 4096) + 1 or None]
    if ending == ".mine" or b"9" in header[0] or re.search(rb"[HhFf?]", rows):
        return True
    if is_blank(rows.strip()):
        return ending != ".txt" and len(header[0].replace(b" ", b"")) > len(b"1x2x1")
    lengths = [len(row) for row in rows.translate(None, SEPARATORS).split()]
    fits = len(lengths) == int(header[2]) and set(lengths) == {int(header[1])}
    if fits and not re.search(rb"[xX.*]", rows):
        return True
    return lengths[0] != len(header[0].replace(b" ", b""))


def read(text: bytes, legend: Legend) -> Board:
    """The position, with its total."""
    found = _find_header(text)
    if found is None:
        raise at_line(1, "the header WIDTHxHEIGHTxMINES is missing or cut short")
    offset, end, header = found
    line = line_at(text, offset)
    cols, rows, mines = int(header[1]), int(header[2]), int(header[3])
    check_dense_size((rows, cols))
    if mines > rows * cols:
        raise at_line(line, f"the header puts {mines} mines on {rows * cols} cells")
    message = _MESSAGE.search(text, end - 1)
    rest = text[end : message.start() + 1 if message else None]
    if is_blank(rest.strip()):
        raise at_line(line, "the file is cut short: no rows follow the header")
    grid = read_grid(find_body(legend.respell(rest), first_line=line + 1, size=(rows, cols)))
    if legend.meanings:
        return with_total(interpret(grid, "position", legend), mines)
    check_alphabet(grid, DIGITS + bytes(JSMINESWEEPER), "a .mine position")
    return Board(view=view_of(grid, JSMINESWEEPER), mines=mines)


def write(view: Bytes, mines: int | None) -> bytes:
    """The header, then rows of digits, `H` and `F`."""
    if mines is None:
        raise FormatError("a .mine file needs the total number of mines, and none was given")
    rows, cols = view.shape
    cells = characters_of(view, b"012345678HF", "a .mine file")
    return b"%dx%dx%d\n" % (cols, rows, mines) + join_rows(cells)
