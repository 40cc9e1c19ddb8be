"""Positions as `print(game)` draws them: `.` and digits, `#` for covered and `F` for a flag.

Everywhere else a `#` begins a comment, so only a file of these characters alone is read this way.
"""

import re

from minesweeper_np.formats.board import Board
from minesweeper_np.formats.parsing.grids import read_grid
from minesweeper_np.formats.parsing.headings import Body
from minesweeper_np.formats.parsing.marks import JSMINESWEEPER, view_of

_ROWS = re.compile(rb"(?: *+[.1-8#F]*+ *+\n)*+")


def recognizes(text: bytes) -> bool:
    """Whether `text` is such rows, with a cell that is covered or flagged."""
    return (b"#" in text or b"F" in text) and _ROWS.fullmatch(text) is not None


def read(text: bytes) -> Board:
    """The position, which has no total."""
    body = Body(text.translate(bytes.maketrans(b".#", b"0H")), 1, b" ")
    return Board(view=view_of(read_grid(body), JSMINESWEEPER, "a printed game"))
