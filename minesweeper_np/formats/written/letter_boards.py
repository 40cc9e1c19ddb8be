"""Boards of M, E, B, X and digits, read so that they can be printed back in the form they came in.

Text keeps its separators, quotes and size line. JSON keeps all its text but for the letters.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Bytes
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.formats.board import naming
from minesweeper_np.formats.document import Source, load
from minesweeper_np.formats.parsing.decoding import decode, is_text, lines_of
from minesweeper_np.formats.parsing.grids import Grid, read_grid
from minesweeper_np.formats.parsing.headings import Body, find_body
from minesweeper_np.formats.parsing.marks import check_alphabet, only_board, translate
from minesweeper_np.formats.parsing.tokens import is_blank
from minesweeper_np.formats.written import json_boards
from minesweeper_np.formats.written.text import join_rows

_LETTERS = b"MEBXmebx12345678"
_UPPER_CASE = bytes(range(256)).upper()
_IS_LETTER = bytes(byte in _LETTERS for byte in range(256))
_ROW_FORM = re.compile(rb"[ \t,;]*([\"']?)\w([ \t,;\"']*)")
_BOARD_KEY = re.compile(rb"""(?:["'](?:board|rows)["']\s*:|^\w+ *=)\s*\[""")

Printer = Callable[[Bytes], bytes]


@dataclass(frozen=True, eq=False)
class LetterBoard:
    """The letters of a file, to be changed in place."""

    letters: Bytes  # upper-case ASCII, (rows, cols)
    click: tuple[int, int] | None  # the one that a JSON object gives
    _printer: Printer

    def to_bytes(self) -> bytes:
        """The letters as they are now, in the form of the file: UTF-8, with line feeds."""
        return self._printer(self.letters)


def _letters(grid: Grid) -> Bytes:
    check_alphabet(grid, _LETTERS, "a board of M, E, B, X and 1 to 8")
    return translate(only_board(grid), _UPPER_CASE)


def _text_printer(body: Body) -> Printer:
    heading = b"%d %d\n" % body.size if body.size else b""
    form = _ROW_FORM.match(next(line for _, line in lines_of(body.text) if not is_blank(line)))
    quote, gap = form.groups() if form else (b"", b"")
    return lambda letters: heading + join_rows(letters, gap, quote, quote)


def _dumped(value: Any, letters: Bytes) -> bytes:
    """For JSON whose cells are not single bytes of its text, such as `1.0`."""
    key = next((key for key in json_boards.BOARD_KEYS if key in value), None)
    old_rows = value[key] if isinstance(value, dict) else value
    rows = join_rows(letters).decode().split()
    board = rows if isinstance(old_rows[0], str) else list(map(list, rows))
    return json.dumps({**value, key: board} if isinstance(value, dict) else board).encode() + b"\n"


def _json_printer(text: bytes, value: Any, letters: Bytes) -> Printer:
    text = text.rstrip() + b"\n"
    key = _BOARD_KEY.search(text)
    start = key.end() if key else 0
    source = np.frombuffer(text, np.uint8)
    places = start + np.flatnonzero(translate(source[start:], _IS_LETTER))[: letters.size]
    if source[places].tobytes().upper() != letters.tobytes() or text.count(b"board") > 1:
        return lambda letters: _dumped(value, letters)

    def overwrite(letters: Bytes) -> bytes:
        page = source.copy()
        page[places] = letters.ravel()
        return page.tobytes()

    return overwrite


def read_letter_board(source: Source) -> LetterBoard:
    r"""Read a JSON or text board from a path or an open file.

    >>> import io
    >>> board = read_letter_board(io.StringIO("E M\nE E\n"))
    >>> board.letters[0, 0] = ord("1")
    >>> board.to_bytes()
    b'1 M\nE E\n'
    """
    document = load(source)
    with naming(document.name):
        if not is_text(document.data):
            raise FormatError("this is not JSON or text of M, E, B and digits")
        text = decode(document.data)
        start = json_boards.find_start(text)
        if start is None:
            body = find_body(text)
            return LetterBoard(_letters(read_grid(body)), None, _text_printer(body))
        value = json_boards.parse(text, start)
        letters = _letters(json_boards.grid_of(value))
        click = json_boards.click_of(value, (letters.shape[0], letters.shape[1]))
        return LetterBoard(letters, click, _json_printer(text[start:], value, letters))
