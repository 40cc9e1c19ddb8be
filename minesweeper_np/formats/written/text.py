"""Grids in plain text and in tables, a row a line. A blank line parts the boards of a stack."""

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.codes import COVERED, FLAG
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.formats.board import Board, Wanted
from minesweeper_np.formats.parsing.grids import read_grid
from minesweeper_np.formats.parsing.headings import find_body
from minesweeper_np.formats.parsing.marks import characters_of, interpret
from minesweeper_np.formats.parsing.tokens import NEWLINE

_HIGHEST_COUNT = 8


def read(text: bytes, wanted: Wanted) -> Board:
    """The layouts or the position in a text or a table."""
    return interpret(read_grid(find_body(text)), wanted)


def join_rows(cells: Bytes, gap: bytes = b"", before: bytes = b"", after: bytes = b"") -> bytes:
    r"""Lines of characters, `(..., rows, cols)`, with `gap` between cells.

    >>> join_rows(np.frombuffer(b"*...", np.uint8).reshape(2, 2), b", ")
    b'*, .\n., .\n'
    """
    rows, cols = cells.shape[-2:]
    boards = cells.reshape(-1, rows, cols)
    line = np.frombuffer(before + (b"?" + gap) * (cols - 1) + b"?" + after + b"\n", np.uint8)
    pages = np.empty((len(boards), rows * len(line) + 1), np.uint8)
    pages[:, -1] = NEWLINE
    lines = pages[:, :-1].reshape(len(boards), rows, len(line))
    lines[...] = line
    lines[..., len(before) : len(line) - len(after) - 1 : len(gap) + 1] = boards
    return pages.reshape(-1)[:-1].tobytes()


def layout_characters(layouts: Bools) -> Bytes:
    """`*` on the mines and `.` elsewhere."""
    return np.uint8(ord(".")) - layouts * np.uint8(ord(".") - ord("*"))


def position_characters(view: Bytes) -> Bytes:
    """minesweepr's characters. Where dots and stars alone would look like a layout, 0 is used."""
    looks_like_layout = view.max() == FLAG and not ((view > 0) & (view <= COVERED)).any()
    return characters_of(view, (b"0" if looks_like_layout else b".") + b"12345678x*", "text")


def write_layouts(layouts: Bools) -> bytes:
    """Rows of `*` and `.`."""
    return join_rows(layout_characters(layouts))


def write_table(layouts: Bools, delimiter: bytes) -> bytes:
    """Rows of 0 and 1."""
    return join_rows(layouts + np.uint8(ord("0")), delimiter)


def _reads_back(table: bytes, view: Bytes) -> bool:
    try:
        found = read(table, "position").view
    except FormatError:
        return False
    return found is not None and np.array_equal(found, view)


def _with_labels(table: bytes, cols: int, delimiter: bytes) -> bytes:
    header = delimiter.join(b"c%d" % col for col in range(cols))
    rows = (b"%d%s%s" % (row, delimiter, line) for row, line in enumerate(table.splitlines()))
    return b"\n".join([delimiter + header, *rows, b""])


def write_position(view: Bytes, delimiter: bytes = b"") -> bytes:
    """Rows of `.`, digits, `x` and `*`.

    The edge of a narrow window, such as `1,2,3,4`, can look like labels. It then gets real ones.
    """
    table = join_rows(position_characters(view), delimiter)
    if not delimiter or min(view.shape) > _HIGHEST_COUNT or _reads_back(table, view):
        return table
    return _with_labels(table, view.shape[1], delimiter)
