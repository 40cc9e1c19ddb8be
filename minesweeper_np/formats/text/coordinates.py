"""Lists of mines: `# shape: ROWS COLS`, `# mines: COUNT`, a header `row,col`, and a line for each.

NumPy's reader parses the numbers. Only when it or a check objects is the line at fault looked
for.
"""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, bands, sorted_distinct
from minesweeper_np.core.checks import check_sparse_size
from minesweeper_np.core.codes import MAX_SPARSE_MINES, Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import Board, at_line, line_at, shown, size_words, sparse_layout
from minesweeper_np.formats.text.fields import SEPARATORS, delimiter_of, fields
from minesweeper_np.formats.text.headings import INDEX_NAME, is_comment, opening_lines
from minesweeper_np.formats.text.plain import stated_shape

_COUNT_LINE = re.compile(rb"^[ \"]*#\s*mines *[:=] *(\d{1,30})\b", re.IGNORECASE | re.MULTILINE)
_NO_MINE = re.compile(rb"\n(?:[ \t,;\"]+|[ \"]*# [^\n]*)(?=\n)")
_NAMES = {b"rows": b"row", b"cols": b"col", b"column": b"col", b"columns": b"col"}
# Any other column might say that a line is no mine, or a mine of another board.
_HARMLESS_NAME = re.compile(rb"row|col|name|(?:note|comment|remark)s?")
_LINES_PER_WRITE = 2**16


class _Header(NamedTuple):
    start: int
    end: int
    delimiter: bytes
    names: list[bytes]


def _find_header(text: bytes) -> _Header | None:
    for offset, line in opening_lines(text):
        heading = line.lower()
        if b"row" not in heading or b"col" not in heading:
            continue
        delimiter = delimiter_of(line)
        if is_comment(line):  # np.savetxt puts a # before the header
            names = fields(heading.lstrip(b"# "), delimiter)
        else:
            names = [_NAMES.get(name, name) for name in fields(heading, delimiter)]
        is_prose = delimiter == b" " and len(names) > 2
        if names.count(b"row") == names.count(b"col") == 1 and not is_prose:
            return _Header(offset, offset + len(line) + 1, delimiter, names)
    return None


def _parse(body: bytes, header: _Header) -> tuple[Array, Array] | None:
    """The rows and columns. Floats, where needed, are exact to far past the largest side."""
    if not body or body.isspace():
        return np.empty(0), np.empty(0)
    number = "f8" if body.translate(None, b"0123456789\n" + SEPARATORS) else "i8"
    kinds = [number if name in (b"row", b"col") else "S1" for name in header.names]
    try:
        table = np.loadtxt(
            io.BytesIO(body),
            dtype=[(f"f{column}", kind) for column, kind in enumerate(kinds)],
            delimiter=header.delimiter.decode().strip(" ") or None,
            comments=None,
            quotechar='"',
            encoding="latin-1",
            ndmin=1,
        )
    except ValueError:
        return None
    return table[f"f{header.names.index(b'row')}"], table[f"f{header.names.index(b'col')}"]


def _tidied(body: bytes, header: _Header) -> bytes:
    """The same lines without comments, rows of bare separators and separators at their ends."""
    body = _NO_MINE.sub(b"\n", b"\n" + body)[1:].replace(b"'", b'"')
    if header.delimiter != b" ":
        body = body.replace(b' "', b'"')
    if header.names[-1] in (b"row", b"col"):
        return re.sub(rb"[ \t,;]+\n", b"\n", body)
    return body


def _all_within(numbers: Array, side: int) -> bool:
    return bool(((numbers >= 0) & (numbers < side) & (numbers == np.floor(numbers))).all())


def _mines_in(body: bytes, header: _Header, shape: Shape) -> tuple[Array, Array] | None:
    """The rows and columns, if every line is a mine on the board."""
    mines = _parse(body, header) or _parse(_tidied(body, header), header)
    return mines if mines and all(map(_all_within, mines, shape)) else None


def _first_fault(body: bytes, header: _Header, shape: Shape, line: int) -> FormatError:
    """The error for the first line at fault, which is found by halving."""
    while cut := body.find(b"\n", len(body) // 2, -1) + 1 or body.find(b"\n", 0, -1) + 1:
        if _mines_in(body[:cut], header, shape):
            body, line = body[cut:], line + body.count(b"\n", 0, cut)
        else:
            body = body[:cut]
    mine = _parse(_tidied(body, header), header)
    if mine and all(float(value[0]).is_integer() for value in mine):
        return at_line(
            line, f"the mine at {shown(body[:-1])} is outside a board of {size_words(shape)}"
        )
    cause = f"does not have the {len(header.names)} fields of the header, with a whole row and col"
    return at_line(line, f"{shown(body[:-1])} {cause}")


def _check_whole(text: bytes, header: _Header, cols: Array, shape: Shape, is_ended: bool) -> None:
    """Refuse a list that states its count, if it has lost a line or may have lost a digit."""
    stated = _COUNT_LINE.search(text, 0, header.start)
    if stated is None:
        return
    if len(cols) != int(stated[1]):
        fault = "is cut short" if len(cols) < int(stated[1]) else "is too long"
        cause = (
            f"the list {fault}: it has {len(cols):,} mines, and this line says {int(stated[1]):,}"
        )
        raise at_line(line_at(text, stated.start()), cause)
    if not is_ended and len(cols) and text[-2:-1].isdigit() and 0 < 10 * cols[-1] < shape[1]:
        cause = "the last number may be cut short; if it is whole, end the line with a line break"
        raise at_line(text.count(b"\n"), cause)


def read(text: bytes, shape: Shape | None, is_ended: bool) -> Board | None:
    """The sparse layout, or `None` if the text has no header.

    `shape` serves where the file states none. `is_ended` says that its last line had a line break.
    """
    header = _find_header(text)
    if header is None:
        return None
    line = line_at(text, header.start)
    shape = stated_shape(text[: header.start]) or shape
    if shape is None:
        raise at_line(line, "the board's shape is not given: add a first line '# shape: ROWS COLS'")
    for name in header.names:
        if not (_HARMLESS_NAME.fullmatch(name) or INDEX_NAME.fullmatch(name)):
            cause = f"the column {shown(name)} may mark safe cells or other boards"
            raise at_line(line, f"{cause}: list only the row and col of one board's mines")
    body = text[header.end :]
    check_sparse_size(shape, 0)
    if len(body) > MAX_SPARSE_MINES:  # long enough to have too many lines
        check_sparse_size(shape, body.strip(SEPARATORS + b"\n").count(b"\n") + 1)
    mines = _mines_in(body, header, shape)
    if mines is None:
        raise _first_fault(body, header, shape, line + 1)
    _check_whole(text, header, mines[1], shape, is_ended)
    cells = mines[0].astype(np.int64) * shape[1] + mines[1].astype(np.int64)
    is_sorted = (cells[1:] > cells[:-1]).all()
    return Board(sparse_layout(shape, cells if is_sorted else sorted_distinct(cells)))


def write(layout: Any, delimiter: bytes = b",") -> Iterator[bytes]:
    """The pieces of the file, for a layout from `as_sparse`."""
    rows, cols = layout.shape
    yield b"# shape: %d %d\n# mines: %d\nrow%scol\n" % (rows, cols, layout.nnz, delimiter)
    for stretch in bands(layout.nnz, 1, _LINES_PER_WRITE):
        mines = np.column_stack((layout.row[stretch], layout.col[stretch]))
        yield (b"%d" + delimiter + b"%d\n") * len(mines) % tuple(mines.ravel().tolist())
