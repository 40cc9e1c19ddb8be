"""Boards of M, E, B, X and digits, read so that they can be printed back in the form they came in.

Text keeps its separators, quotes and size line. JSON keeps all its text but for the letters.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import naming
from minesweeper_np.formats.document import Source, decode, is_text, load
from minesweeper_np.formats.text import json_boards
from minesweeper_np.formats.text.headings import Rows, filled_lines
from minesweeper_np.formats.text.marks import Known, Legend, MarkGrid, translate
from minesweeper_np.formats.text.plain import join_rows, ways_to_read

_LETTERS = b"MEBXmebx12345678"
_LETTER_FOR = {"mine": "M", "covered": "E", "safe": "E", "zero": "B"}
_IS_LETTER = bytes(byte in _LETTERS for byte in range(256))
_ROW_FORM = re.compile(rb"[ \t,;]*([\"']?)[^ \t,;\"']([ \t,;\"']*)")
_BOARD_KEY = re.compile(rb"""(?:["'](?:board|rows)["']\s*:|^\w+ *=)\s*\[""")


class LetterBoard(NamedTuple):
    """The letters of a file, to be changed in place."""

    letters: Bytes  # upper-case ASCII, (rows, cols)
    click: tuple[int, int] | None  # the one that a JSON object gives
    to_bytes: Callable[[], bytes]  # the letters as they are now, in the form of the file


def _letters(grid: MarkGrid, legend: Legend) -> Bytes:
    named = {mark: _LETTER_FOR[meant] for mark, meant in legend.meanings.items() if meant != "flag"}
    grid.check_alone()
    grid.check_alphabet(_LETTERS + bytes(named), "a board of M, E, B, X and 1 to 8")
    table = bytes.maketrans(bytes(named), "".join(named.values()).encode()).upper()
    return translate(grid.cells[0], table)


def _as_text(rows: Rows, letters: Bytes) -> bytes:
    form = _ROW_FORM.match(next(filled_lines(rows.text))[1])
    quote, gap = form.groups() if form else (b"", b"")
    return (b"%d %d\n" % rows.size if rows.size else b"") + join_rows(letters, gap, quote, quote)


def _as_json(text: bytes, value: Any, old: bytes, letters: Bytes) -> bytes:
    """`text` with its `old` letters overwritten, or dumped anew if they are spelt like `1.0`."""
    key = _BOARD_KEY.search(text)
    start, page = key.end() if key else 0, np.frombuffer(bytearray(text.rstrip() + b"\n"), np.uint8)
    places = start + np.flatnonzero(translate(page[start:], _IS_LETTER))[: letters.size]
    if page[places].tobytes().upper() == old and text.count(b"board") < 2:
        page[places] = letters.ravel()
        return page.tobytes()
    name = json_boards.board_key(value) if isinstance(value, dict) else None
    rows = join_rows(letters).decode().split()
    board = rows if isinstance((value[name] if name else value)[0], str) else list(map(list, rows))
    return json.dumps({**value, name: board} if name else board).encode() + b"\n"


def _read_text(text: bytes, legend: Legend) -> LetterBoard:
    """Wrong digits are taken as they are, so the numbers cannot tell labels from a row."""
    boards, errors = {}, []
    for rows, way in ways_to_read(text, Known("layout", legend)):
        try:
            letters = _letters(way(), legend)
        except FormatError as error:
            errors.append(error)
            continue
        boards[letters.shape] = LetterBoard(letters, None, partial(_as_text, rows, letters))
        if rows.size:  # it has been checked against the rows
            return boards[letters.shape]
    if len(boards) > 1:
        cause = "remove the labels, or write the rows without separators"
        raise FormatError(f"the numbers along an edge could be labels or revealed cells: {cause}")
    if not boards:
        raise errors[0]
    return boards.popitem()[1]


def write_letters(letters: Bytes) -> bytes:
    """An object whose "board" is the lists of letters that `update_board` takes."""
    return b'{"board": [\n%s\n]}\n' % join_rows(letters, b'", "', b'  ["', b'"],')[:-2]


def read_letter_board(source: Source, *, legend: object = None) -> LetterBoard:
    r"""Read a JSON or text board from a path or an open file.

    A `legend` turns other marks into the letters, in which the board is then printed.

    >>> import io
    >>> board = read_letter_board(io.StringIO("E M\nE E\n"))
    >>> board.letters[0, 0] = ord("1")
    >>> board.to_bytes()
    b'1 M\nE E\n'
    """
    known, document = Legend(legend), load(source)
    with naming(document.name):
        if not is_text(document.data):
            raise FormatError("this is not JSON or text of M, E, B and digits")
        text = decode(document.data)
        start = json_boards.find_start(text)
        if start is None:
            return _read_text(text, known)
        value = json_boards.parse(text, start)
        letters = _letters(json_boards.ways_to_read_rows(value, Known("layout", known))[0](), known)
        click = json_boards.click_of(value, (letters.shape[0], letters.shape[1]))
        to_bytes = partial(_as_json, text[start:], value, letters.tobytes(), letters)
        return LetterBoard(letters, click, to_bytes)
