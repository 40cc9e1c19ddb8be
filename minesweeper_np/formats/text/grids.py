"""From the rows of a text or a table to arrays of characters, one for each board.

A space, or an empty field, may be a cell or only a gap or padding. So a text is cut into cells in
both ways, and the numbers choose between the two grids.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bytes, Ints
from minesweeper_np.core.checks import check_dense_size, quote
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import at_line, size_words
from minesweeper_np.formats.text.body import Body
from minesweeper_np.formats.text.headings import filled_lines
from minesweeper_np.formats.text.marks import ADVICE, DIGITS, MARKS, bytes_in
from minesweeper_np.formats.text.regular import regular_cells
from minesweeper_np.formats.text.tokens import (
    NEWLINE,
    QUOTES,
    SEPARATORS,
    SPACE,
    cell_of,
    squeeze,
    word_starts,
    words,
)

PADDING_NOTE = (
    "the blanks round the grid could be cells, and were read as padding; "
    "to keep them, give the legend 'zero=space' or 'covered=space'"
)
_NO_BOARD = "there is no board in it: no line holds a cell"
_GAPS_OR_CELLS = "its spaces could be gaps or safe cells: write . for the cells"


class Grid(NamedTuple):
    """Boards of one shape, as characters."""

    cells: Bytes  # (count, rows, cols)
    marks: bytes  # the distinct characters
    place: Callable[[int], str]  # where a row stands in the file; rows count on through the boards
    notes: tuple[str, ...] = ()


class _Rows(NamedTuple):
    cells: Bytes  # (rows, cols)
    lines: Ints  # the line of each row


def _line_ends(text: bytes) -> tuple[Ints, Ints]:
    """The offset of each line's line feed, and the length of the line."""
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == NEWLINE)
    return ends, np.diff(ends, prepend=-1) - 1


def _stack_lines(text: bytes, first_line: int) -> _Rows:
    """The lines that are not empty, which must be equally long."""
    if (regular := regular_cells(text)) is not None:
        count, rows, cols = regular.shape
        places = np.arange(first_line, first_line + count * (rows + 1)).reshape(count, -1)
        return _Rows(regular.reshape(-1, cols), places[:, :rows].ravel())
    _, lengths = _line_ends(text)
    filled = np.flatnonzero(lengths)
    if not filled.size:
        raise FormatError(_NO_BOARD)
    widths, lines = lengths[filled], filled + first_line
    odd = int((widths != widths[0]).argmax())
    if odd:
        cut = odd == len(widths) - 1 and widths[odd] < widths[0]
        raise at_line(
            lines[odd],
            f"rows of unequal length: {widths[odd]} cells here, {widths[0]} on line {lines[0]}"
            + ("; is the file cut short?" if cut else ""),
        )
    check_dense_size((len(filled), int(widths[0])))
    cells = np.frombuffer(text.replace(b"\n", b""), np.uint8)
    return _Rows(cells.reshape(len(filled), -1), lines)


def _words_per_line(text: bytes) -> tuple[Ints, Ints]:
    """How many spans of cells each line holds, and the column where the first begins."""
    data = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero(word_starts((data != SPACE) & (data != NEWLINE)))
    ends, lengths = _line_ends(text)
    before = np.searchsorted(starts, ends - lengths)
    return np.diff(before, append=len(starts)), np.append(starts, 0)[before] - (ends - lengths)


def _without_empty_fields(text: bytes, first_line: int) -> bytes:
    """Squeezed rows without the empty fields around the grid. None may lie within it."""
    if b" " not in text:
        return text
    spans, margins = _words_per_line(text)
    if spans.any():
        holed = (spans > 1) | ((spans == 1) & (margins > margins[spans > 0].min()))
        if holed.any():
            _check_marks(text, bytes_in(text), first_line)  # a stranger among them is the cause
            raise at_line(first_line + int(holed.argmax()), "a cell is empty")
    return text.replace(b" ", b"")


def _is_spelled_column(text: bytes) -> bool:
    """Whether the rows are single values such as `1.0` or `TRUE`, rather than spans of cells."""
    tokens = text[: text.find(b"\n", 4096) + 1 or None].split()
    if not tokens or not all(len(token) > 1 and cell_of(token) for token in tokens):
        return False
    # `1.` and `-1` are more likely two cells each.
    return all(token[-1:] != b"." and token not in (b"-1", b"-2") for token in tokens)


def unknown_character(place: str, char: str) -> FormatError:
    """The error for a character that is no known mark."""
    return FormatError(f"{place}: unknown character {quote(char)}; {ADVICE}")


def _check_marks(text: bytes, marks: bytes, first_line: int) -> None:
    unknown = marks.translate(None, MARKS + b" \n")
    if unknown:
        offset = min(text.find(mark) for mark in unknown)
        char = text[offset : offset + 4].decode(errors="replace")[0]
        line = first_line + text.count(b"\n", 0, offset)
        raise unknown_character(f"line {line}", char)


def _one_byte_per_cell(body: Body, marks: bytes) -> bytes:
    """The rows without separators and padding."""
    text, first_line = body.text, body.first_line
    if not any(separator in marks for separator in SEPARATORS):
        return squeeze(text, b" ", first_line) if _is_spelled_column(text) else text
    first_row = next(filled_lines(text), (0, b""))[1]
    if len(words(first_row)) > 1:
        squeezed = squeeze(text, body.delimiter, first_line)
        return _without_empty_fields(squeezed, first_line)
    spaced = text.translate(bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS)))
    if _is_spelled_column(spaced):
        return squeeze(spaced, b" ", first_line)
    broken = _words_per_line(spaced)[0] > 1
    if broken.any():
        line = first_line + int(broken.argmax())
        raise at_line(line, "this row has a gap between its cells, and the first row has none")
    return spaced.replace(b" ", b"")


def _rows_of_marks(body: Body, marks: bytes) -> tuple[_Rows, bytes]:
    """The rows when spaces are no cells."""
    text = _one_byte_per_cell(body, marks)
    if text is not body.text:
        marks = bytes_in(text)
    _check_marks(text, marks, body.first_line)
    return _stack_lines(text, body.first_line), marks.replace(b"\n", b"")


def _without_margins(rows: _Rows) -> _Rows:
    """Among counts a space is a zero, so a margin of spaces that touches a mine is padding."""
    spans = []
    for cells in (rows.cells, rows.cells.T):
        first, last = np.flatnonzero((cells != SPACE).any(axis=1))[[0, -1]]
        touches = (cells[[first, last]] == ord("*")).any(axis=1)
        spans.append(slice(first if touches[0] else 0, last + 1 if touches[1] else None))
    return _Rows(np.ascontiguousarray(rows.cells[spans[0], spans[1]]), rows.lines[spans[0]])


def _without_gaps(rows: _Rows) -> _Rows:
    """If only every second or third column holds anything, the columns between are gaps."""
    filled = np.flatnonzero((rows.cells != SPACE).any(axis=0))
    is_puzzle = not rows.cells.tobytes().strip(DIGITS + b" ")
    if is_puzzle and len(filled) == 2 and (rows.cells[:, filled] == SPACE).any():
        return rows  # a few clues among covered cells are evenly spaced by chance
    step = int(np.gcd.reduce(np.diff(filled))) or 1
    return _Rows(rows.cells[:, filled[0] % step :: step], rows.lines)


def _rows_with_spaces(body: Body) -> _Rows:
    """The rows when spaces are cells. A blank line at either end counts if it is a row long."""
    if body.delimiter == b" ":
        text = body.text.translate(None, QUOTES)
    else:
        text = squeeze(body.text, body.delimiter, body.first_line)
        if body.rules:  # their blank lines have become one empty field
            text = re.sub(rb"(?m)^ $", b"", text)
    _check_marks(text, bytes_in(text), body.first_line)
    ends, lengths = _line_ends(text)
    filled = np.flatnonzero(_words_per_line(text)[0])
    if not filled.size:
        raise FormatError(_NO_BOARD)
    unlike = np.flatnonzero(lengths != lengths[filled[0]])
    unlike = unlike[~np.isin(unlike + body.first_line, body.rules)]
    top = int(unlike[unlike < filled[0]].max(initial=-1)) + 1
    bottom = int(unlike[unlike > filled[-1]].min(initial=len(ends))) - 1
    return _stack_lines(text[ends[top] - lengths[top] : ends[bottom] + 1], body.first_line + top)


def _board_height(lines: Ints, rules: tuple[int, ...]) -> int:
    """The rows of each board, where blank lines part boards, but for the `rules` of a frame."""
    places = lines - np.searchsorted(rules, lines) if rules else lines
    firsts = np.flatnonzero(np.diff(places, prepend=places[0] - 2) > 1)
    heights = np.diff(firsts, append=len(lines))
    odd = int((heights != heights[0]).argmax())
    if odd:
        raise at_line(
            lines[firsts[odd]] - 1,
            f"a blank line parts boards of unequal height, {heights[0]} and {heights[odd]}: "
            "remove it if they are one board",
        )
    return int(heights[0])


def _grid(body: Body, rows: _Rows, marks: bytes) -> Grid:
    """Where a size is given there is one board, and blank lines part nothing."""
    cells, lines = rows
    if body.size not in (None, cells.shape):
        raise at_line(
            body.first_line - 1 - (body.total is not None and body.first_line > 2),
            f"the header says {size_words(body.size or ())}, "
            f"but the grid has {size_words(cells.shape)}",
        )
    height = len(cells) if body.size else _board_height(lines, body.rules)
    return Grid(cells.reshape(-1, height, cells.shape[1]), marks, lambda row: f"line {lines[row]}")


def read_grid(body: Body, marks: bytes | None = None) -> Grid:
    """The boards in `body`, if its spaces are gaps and padding. `marks` are its distinct bytes."""
    return _grid(body, *_rows_of_marks(body, bytes_in(body.text) if marks is None else marks))


def read_grid_with_spaces(body: Body, *, may_be_padded: bool) -> Grid:
    """The boards in `body`, if its spaces or empty fields are cells."""
    rows = _rows_with_spaces(body)
    is_bare = not rows.cells.tobytes().strip(b" *")
    if is_bare and body.labelled and body.delimiter == b" ":
        raise at_line(body.first_line, _GAPS_OR_CELLS)
    if not is_bare and body.delimiter == b" ":
        rows = _without_gaps(rows)
    kept = _without_margins(rows) if may_be_padded and not is_bare else rows
    grid = _grid(body, kept, bytes_in(kept.cells.tobytes()))
    return grid._replace(notes=(PADDING_NOTE,) * (kept.cells.shape != rows.cells.shape))
