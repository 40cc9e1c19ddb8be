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
from minesweeper_np.formats.board import Board, fault_at, shown, size_words, sparse_layout
from minesweeper_np.formats.text.headings import INDEX_NAME, is_comment, opening_lines, total_in
from minesweeper_np.formats.text.marks import SEPARATORS, delimiter_of, fields
from minesweeper_np.formats.text.plain import stated_shape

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


def _mines_in(body: bytes, header: _Header, shape: Shape) -> tuple[Array, Array] | None:
    """The rows and columns, if every line is a mine on the board."""
    mines = _parse(body, header) or _parse(_tidied(body, header), header)
    for numbers, side in zip(mines or (), shape, strict=False):
        if not ((numbers >= 0) & (numbers < side) & (numbers == np.floor(numbers))).all():
            return None
    return mines


def _first_fault(text: bytes, header: _Header, shape: Shape) -> FormatError:
    """The error for the first line at fault, which is found by halving."""
    body, offset = text[header.end :], header.end
    while cut := body.find(b"\n", len(body) // 2, -1) + 1 or body.find(b"\n", 0, -1) + 1:
        is_sound = _mines_in(body[:cut], header, shape)
        body, offset = (body[cut:], offset + cut) if is_sound else (body[:cut], offset)
    mine, line = _parse(_tidied(body, header), header), shown(body[:-1])
    count = len(header.names)
    cause = f"{line} does not have the {count} fields of the header, with a whole row and col"
    if mine and all(float(value[0]).is_integer() for value in mine):
        cause = f"the mine at {line} is outside a board of {size_words(shape)}"
    return fault_at(text, offset, cause)


def read(text: bytes, shape: Shape | None, is_ended: bool) -> Board | None:
    """The sparse layout, or `None` if the text has no header.

    `shape` serves where the file states none. `is_ended` says that its last line had a line break.
    """
    header = _find_header(text)
    if header is None:
        return None
    titles, body = text[: header.start], text[header.end :]
    shape, total = stated_shape(titles) or shape, total_in(titles)
    if shape is None:
        cause = "the board's shape is not given: add a first line '# shape: ROWS COLS'"
        raise fault_at(text, header.start, cause)
    for name in header.names:
        if not (_HARMLESS_NAME.fullmatch(name) or INDEX_NAME.fullmatch(name)):
            cause = f"the column {shown(name)} may mark safe cells or other boards"
            raise fault_at(text, header.start, f"{cause}: list only the mines of one board")
    is_long = len(body) > MAX_SPARSE_MINES  # enough to have too many lines
    check_sparse_size(shape, body.strip(SEPARATORS + b"\n").count(b"\n") + 1 if is_long else 0)
    if (mines := _mines_in(body, header, shape)) is None:
        raise _first_fault(text, header, shape)
    cells = mines[0].astype(np.int64) * shape[1] + mines[1].astype(np.int64)
    distinct = cells if (cells[1:] > cells[:-1]).all() else sorted_distinct(cells)
    if total is not None and total not in (len(cells), len(distinct)):
        fault = "is cut short" if len(cells) < total else "is too long"
        raise FormatError(f"the list {fault}: it states {total:,} mines, and has {len(cells):,}")
    if total and not is_ended and text[-2:-1].isdigit() and 0 < 10 * mines[1][-1] < shape[1]:
        cause = "the last number may be cut short; if it is whole, end the line with a line break"
        raise fault_at(text, len(text) - 1, cause)
    return Board(sparse_layout(shape, distinct))


def write(layout: Any, delimiter: bytes = b",") -> Iterator[bytes]:
    """The pieces of the file, for a layout from `as_sparse`."""
    rows, cols = layout.shape
    yield b"# shape: %d %d\n# mines: %d\nrow%scol\n" % (rows, cols, layout.nnz, delimiter)
    for stretch in bands(layout.nnz, 1, _LINES_PER_WRITE):
        mines = np.column_stack((layout.row[stretch], layout.col[stretch]))
        yield (b"%d" + delimiter + b"%d\n") * len(mines) % tuple(mines.ravel().tolist())
