"""Grids in plain text and in tables, with one row per line and a blank line between boards.

Two things can be in doubt before the marks are read: whether a line that begins with `#` is a row
or a comment, and whether spaces are cells. Each way is tried in turn, and the numbers decide.
"""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.codes import COVERED, FLAG
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import Board, Wanted, line_at, with_total
from minesweeper_np.formats.text.alphabets import characters_of
from minesweeper_np.formats.text.body import Body, find_body
from minesweeper_np.formats.text.frames import without_frame
from minesweeper_np.formats.text.grids import (
    PADDING_NOTE,
    Grid,
    read_grid,
    read_grid_with_spaces,
)
from minesweeper_np.formats.text.headings import filled_lines
from minesweeper_np.formats.text.marks import (
    DIGITS,
    HIDDEN_HASH,
    MARKS,
    NO_LEGEND,
    Legend,
    bytes_in,
)
from minesweeper_np.formats.text.readings import SeveralReadings, interpret
from minesweeper_np.formats.text.tokens import NEWLINE, SEPARATORS, SPACE, words

_HIGHEST_COUNT = 8
_HEADING_BYTES = 2**16
_HASH_ROW = re.compile(rb"\n[ \"]*+#[%s]*+(?=\n)" % re.escape(MARKS + SEPARATORS))
_HASH_ROWS = re.compile(rb"(?:%s)++" % _HASH_ROW.pattern)


def _suits(board: Board, wanted: Wanted) -> bool:
    return wanted == "either" or (board.layout if wanted == "layout" else board.view) is not None


def _first_that_fits(attempts: list[Callable[[], Board]], wanted: Wanted) -> Board:
    """The first board of the wanted kind. Failing that, whatever came of the first attempt."""
    outcomes: list[Board | FormatError] = []
    for attempt in attempts:
        try:
            outcomes.append(board := attempt())
            if _suits(board, wanted):
                return board
        except SeveralReadings:
            raise
        except FormatError as error:
            outcomes.append(error)
    if isinstance(outcomes[0], FormatError):
        raise outcomes[0]
    return outcomes[0]


def _noted(board: Board, *notes: str) -> Board:
    return replace(board, notes=(*board.notes, *notes))


def _has_blank_row(body: Body) -> bool:
    """Whether a line of spaces is as long as the first row."""
    _, row = next(filled_lines(body.text), (0, b""))
    return b"\n%s\n" % (b" " * len(row)) in b"\n" + body.text


def _read_body(body: Body, is_enclosed: bool, wanted: Wanted, legend: Legend) -> Board:
    """The board, with the spaces as cells or as gaps and padding, whichever fits."""
    marks = bytes_in(body.text)
    cells = marks.translate(None, SEPARATORS + b"\n")
    is_told, is_table = SPACE in legend.meanings, is_enclosed and body.delimiter != b" "

    def board_in(grid: Grid) -> Board:
        return with_total(_noted(interpret(grid, wanted, legend), *grid.notes), body.total)

    def without_spaces() -> Board:
        return board_in(read_grid(body, marks))

    def with_spaces() -> Board:
        may_be_padded = not (is_told or is_table)
        return board_in(read_grid_with_spaces(body, may_be_padded=may_be_padded))

    def without_spaces_noted() -> Board:
        board = without_spaces()
        try:
            is_same = with_spaces().shape == board.shape
        except FormatError as error:
            is_same = not isinstance(error, SeveralReadings)
        return board if is_same else _noted(board, PADDING_NOTE)

    if len(cells) + 1 >= len(marks):
        return without_spaces()
    if cells == b"*" or is_told or is_table:
        return with_spaces()
    if not cells.strip(DIGITS) and cells.strip(b"0" if wanted == "position" else b"01"):
        attempts = [with_spaces, without_spaces]  # the numbers need covered cells
    elif re.search(rb"[0.EeBbHh]", cells):  # there is a mark for zero cells
        attempts = [without_spaces, with_spaces]
    elif is_enclosed or (body.labelled and body.delimiter != b" ") or _has_blank_row(body):
        attempts = [with_spaces, without_spaces]
    else:
        attempts = [without_spaces_noted, with_spaces]
    return _first_that_fits(attempts, wanted)


def _width(line: bytes) -> int:
    cells = words(line)
    return len(cells) if len(cells) > 1 else len(b"".join(cells))


def _doubtful_line(text: bytes) -> int | None:
    """The first line that begins with `#`, holds only marks, and is as wide as the last row."""
    lines = b"\n" + text if b"#" in text else b""
    stretches = _HASH_ROWS.findall(lines)
    if not stretches:
        return None
    ending = text.rstrip(SEPARATORS + b"\n").rsplit(b"\n", 8)[-8:]
    last = next(
        (row for row in reversed(ending) if row and not row.translate(None, MARKS + SEPARATORS)),
        b"",
    )
    for line in dict.fromkeys(b"".join(stretches).split(b"\n")[1:]):
        if _width(line) == _width(last) or len(line) == len(last):
            return line_at(text, lines.find(b"\n%s\n" % line))
    return None


def _doubtful_underline(text: bytes, first_line: int, cols: int) -> int | None:
    """The first line of `-` or `_` above the grid that is as wide as a row."""
    heading = enumerate(text[:_HEADING_BYTES].split(b"\n", first_line)[: first_line - 1], 1)
    return next((number for number, line in heading if line in (b"-" * cols, b"_" * cols)), None)


def read(text: bytes, wanted: Wanted, legend: Legend) -> Board:
    """The layouts or the position in a text or a table."""
    text, rules, is_enclosed, notes = without_frame(legend.respell(text))
    doubtful = _doubtful_line(text)

    def with_hash_rows() -> Board:
        hidden = _HASH_ROWS.sub(lambda rows: rows[0].replace(b"#", HIDDEN_HASH), b"\n" + text)
        body = find_body(hidden[1:])
        body = body._replace(text=body.text.replace(HIDDEN_HASH, b"#"), rules=rules)
        return _read_body(body, is_enclosed, wanted, legend)

    def with_comments() -> Board:
        body = find_body(text)._replace(rules=rules)
        board = _read_body(body, is_enclosed, wanted, legend)
        line = doubtful or _doubtful_underline(text, body.first_line, board.shape[1])
        note = f"line {line} could be a row, and was read as a comment or a heading"
        return _noted(board, note) if line else board

    attempts = [with_hash_rows, with_comments] if doubtful else [with_comments]
    return _noted(_first_that_fits(attempts, wanted), *notes)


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
    """minesweepr's characters, or `H` and `F` for a view that those would not give back.

    That is so for some windows on a larger board, and for some views with wrong flags.
    """
    looks_like_layout = view.max() == FLAG and not ((view > 0) & (view <= COVERED)).any()
    cells = characters_of(view, (b"0" if looks_like_layout else b".") + b"12345678x*", "text")
    grid = Grid(cells[None], bytes_in(cells.tobytes()), str)
    if _gives(view, lambda: interpret(grid, "position", NO_LEGEND)):
        return cells
    return characters_of(view, b"012345678HF", "text")


def write_layouts(layouts: Bools) -> bytes:
    """Rows of `*` and `.`."""
    return join_rows(layout_characters(layouts))


def write_table(layouts: Bools, delimiter: bytes) -> bytes:
    """Rows of 0 and 1."""
    return join_rows(layouts + np.uint8(ord("0")), delimiter)


def _gives(view: Bytes, reader: Callable[[], Board]) -> bool:
    try:
        found = reader().view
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
    if not delimiter or min(view.shape) > _HIGHEST_COUNT:
        return table
    if _gives(view, lambda: read(table, "position", NO_LEGEND)):
        return table
    return _with_labels(table, view.shape[1], delimiter)
