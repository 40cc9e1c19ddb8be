"""Grids in plain text and in tables, with one row per line and a blank line between boards.

Two formats are such grids below a line of their own. JSMinesweeper's `.mine` positions begin with
`WIDTHxHEIGHTxMINES`. Programming contests put `N` or `ROWS COLS` above each layout, with perhaps
the number of boards first and `0 0` last.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_shape, check_dense_size
from minesweeper_np.core.codes import COVERED, FLAG, Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.windows import EDGES
from minesweeper_np.formats.board import Board, fault_at, line_at, shown
from minesweeper_np.formats.text.frames import without_frame
from minesweeper_np.formats.text.grids import grid_without_blanks, plain_layouts, ways_to_cut
from minesweeper_np.formats.text.headings import (
    Rows,
    counts_up,
    filled_lines,
    opening_lines,
    ways_to_find_rows,
)
from minesweeper_np.formats.text.marks import (
    DIGITS,
    NEWLINE,
    SEPARATORS,
    Known,
    MarkGrid,
    delimiter_of,
    translate,
)
from minesweeper_np.formats.text.readings import choose

_HEADING_BYTES = 2**12
_EDGE = len(DIGITS) + 1  # more cells than can count up
_SHAPE_LINE = re.compile(rb"^[ \"]*#\s*shape\b(?= *[:=(\d])(.*)", re.IGNORECASE | re.MULTILINE)
_SIDES = re.compile(rb"[\s:=(\[\"]*(\d{1,30})[\s,;x\"]+(\d{1,30})[\s)\],;\"]*", re.IGNORECASE)
_MINE_HEADER = re.compile(rb"(\d{1,30}) *x *(\d{1,30}) *x *(\d{1,30})", re.IGNORECASE)
_MINE_MESSAGE = re.compile(rb"\n[ \"]*MSG:", re.IGNORECASE)
_MINE_MARKS = b"h?IimfOoM", b"HHHHHFFFF"
_CONTEST = re.compile(rb"\s*(?:\d+ *\n\s*)?\d+(?: +\d+)? *\n\s*[.*]+ *\n")
_CONTEST_SIZE = re.compile(rb"(?m)^ *(\d{1,30})(?: +(\d{1,30}))? *\n")
# What `print(game)` puts below the corner of a large board, and `reveal` above its window.
_CORNER = re.compile(rb"\(the top left (\d+) x (\d+) of (\d+) x (\d+)\)\s*\Z")
_WINDOW = re.compile(
    rb"board +([\d,]+) x ([\d,]+), ([\d,]+) mines?,.*\n"
    rb"(?:.*\n){1,8}?window +(\d+):(\d+) (\d+):(\d+)\n"
)


def stated_shape(heading: bytes) -> Shape | None:
    """The shape in a line `# shape: ROWS COLS`."""
    found = _SHAPE_LINE.search(heading)
    if found is None:
        return None
    sides = _SIDES.fullmatch(found[1])
    if sides is None:
        raise fault_at(
            heading, found.start(), f"expected '# shape: ROWS COLS', got {shown(found[0])}"
        )
    return as_shape((int(sides[1]), int(sides[2])))


def _without_window(text: bytes) -> tuple[bytes, Shape | None, tuple[int, ...]]:
    """`text` without the lines that call it a window, and the shape and cut edges in those."""
    if corner := _CORNER.search(text, max(len(text) - 100, 0)):
        bottom, right, rows, cols = map(int, corner.groups())
        top, left, text = 0, 0, text[: corner.start()]
    elif window := _WINDOW.match(text):
        numbers = (int(number.replace(b",", b"")) for number in window.groups())
        rows, cols, mines, top, bottom, left, right = numbers
        text = b"# %d mines" % mines + b"\n" * window[0].count(b"\n") + text[window.end() :]
    else:
        return text, None, ()
    cuts = top > 0, bottom < rows, left > 0, right < cols
    return text, (bottom - top, right - left), tuple(map(int, cuts))


def ways_to_read(text: bytes, known: Known) -> Iterator[tuple[Rows, Callable[[], MarkGrid]]]:
    """Each way to find the rows of a text and cut them into cells."""
    text, rules = without_frame(known.legend.respell(text))
    for rows in ways_to_find_rows(text, known.is_window):
        yield from ((rows, way) for way in ways_to_cut(rows._replace(rules=rules), known))


def read(text: bytes, known: Known) -> Board:
    """The layouts or the position in a text or a table."""
    text, shape, margins = _without_window(text)
    shape = shape or stated_shape(text[:_HEADING_BYTES])
    if b"array2d(" in text[:_HEADING_BYTES]:
        raise FormatError("this is MiniZinc data, which is not read: keep only the board's rows")
    if shape:
        known.check_shape(shape)
    known = known._replace(shape=shape or known.shape, margins=margins or known.margins)
    if known.is_window:
        known.topology.require_square("reading a window of a larger board")
    board = choose((way for _, way in ways_to_read(text, known)), known)
    if not any(margins):
        return board
    edges = tuple(edge for edge, is_cut in zip(EDGES, margins, strict=False) if is_cut)
    return replace(board, mines=None, cut_edges=edges)


def read_mine(text: bytes, ending: str, known: Known, is_ended: bool) -> Board | None:
    """The position in a `.mine` file, or `None`. `is_ended` is as in `coordinates.read`."""
    for offset, line in opening_lines(text):
        if header := _MINE_HEADER.fullmatch(line.strip(SEPARATORS)):
            message = _MINE_MESSAGE.search(text, offset)
            rest = text[offset + len(line) + 1 : message.start() + 1 if message else None]
            break
    else:
        if ending == ".mine" and re.fullmatch(rb"[\s\dxX]*", text):
            raise fault_at(text, 0, "the header WIDTHxHEIGHTxMINES is missing or cut short")
        return None
    row = next(filled_lines(rest), (0, b""))[1]
    cols, rows, mines = map(int, header.groups())
    if ending != ".mine" and len(row) in (0, len(line)) and (row or is_ended):
        # A line such as `1x2x1` is a row of cells, unless the rest is spelt as in a `.mine` file.
        cells = b"".join(below for _, below in filled_lines(rest, comments=False))
        zero = b"0" if row and cols != len(row) else b""
        if not (line + cells).translate(None, b"12345678.xX*" + zero + SEPARATORS):
            return None
    check_dense_size((rows, cols))
    if not row:
        raise fault_at(text, offset, "the file is cut short: no rows follow the header")
    if known.legend.meanings:
        rest = known.legend.respell(rest)
    elif any(mark in rest for mark in _MINE_MARKS[0]):
        rest = rest.translate(bytes.maketrans(*_MINE_MARKS))
    body = Rows(rest, line_at(text, offset) + 1, delimiter_of(row), (rows, cols), mines)
    grid = grid_without_blanks(body)
    if not known.legend.meanings:
        grid.check_alphabet(DIGITS + b"HF", "a .mine position")
    return choose([lambda: grid], known._replace(wanted="position"))


def read_contest(text: bytes) -> list[Board]:
    """The layouts of a text of sizes and rows of `.` and `*`, or none for any other text."""
    if not _CONTEST.match(text) or text.translate(None, b".*0123456789 \n"):
        return []
    blank, *parts = _CONTEST_SIZE.split(text)
    heights, widths, bodies = parts[::3], parts[1::3], parts[2::3]
    # One column, or rows of digits as wide as the rest, are a grid with counts in it.
    has_counts = re.search(rb"\d", b"".join(bodies)) or len(set(map(len, text.split()))) == 1
    if has_counts or not bodies or (len(bodies) == 1 and widths[0]):
        return []
    boards, count, line = [], None, blank.count(b"\n") + 1
    for number, (height, width, body) in enumerate(zip(heights, widths, bodies, strict=True)):
        rows = Rows(body, line + 1, b" ", (int(height), int(width or height)))
        if body.strip():
            layouts = plain_layouts(body)
            if layouts is None or layouts.shape[1:] != rows.size or len(layouts) > 1:
                layouts = grid_without_blanks(rows).cells_with(b"*")  # it is untidy, or wrong
            boards.append(Board(layouts[0]))
        elif number == 0 and not width:
            count = int(height)
        elif rows.size != (0, 0) or number < len(bodies) - 1:
            raise rows.fault(-1, "the file is cut short: no rows follow this size")
        line += body.count(b"\n") + 1
    if count not in (None, len(boards)):
        cause = f"the header says {count} boards, but there are {len(boards)}"
        raise fault_at(text, len(blank), cause)
    return boards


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


def _characters(view: Bytes, characters: bytes, kind: str) -> Bytes:
    """A view in `characters`, which stand for 0 to 8, covered and flag."""
    if view.max() > FLAG:
        raise FormatError(f"{kind} cannot hold the mines that a finished game shows; .npy can")
    return translate(view, characters.ljust(256))


def position_characters(view: Bytes) -> Bytes:
    """minesweepr's characters. With no `x` beside it `*` would be a mine, so a flag is `F`."""
    has_only_flags = view.max() == FLAG and not (view == COVERED).any()
    return _characters(view, b"012345678HF" if has_only_flags else b".12345678x*", "text")


def write_layouts(layouts: Bools) -> bytes:
    """Rows of `*` and `.`."""
    return join_rows(layout_characters(layouts))


def write_table(layouts: Bools, delimiter: bytes) -> bytes:
    """Rows of 0 and 1."""
    return join_rows(layouts + np.uint8(ord("0")), delimiter)


def write_position(view: Bytes, delimiter: bytes = b"") -> bytes:
    """Rows of `.`, digits, `x` and `*`.

    The edge of a narrow window, such as `1,2,3,4`, can look like labels. It then gets real ones.
    """
    cells = position_characters(view)
    table = join_rows(cells, delimiter)
    edges = cells[0, :_EDGE], cells[0, 1 : _EDGE + 1], cells[:_EDGE, 0]
    labels = (edge.view("S1").tolist() for edge in edges if len(edge) > 1)
    if not delimiter or not any(map(counts_up, labels)):
        return table
    header = delimiter.join(b"c%d" % col for col in range(view.shape[1]))
    rows = (b"%d%s%s" % (row, delimiter, line) for row, line in enumerate(table.splitlines()))
    return b"\n".join([delimiter + header, *rows, b""])


def write_mine(view: Bytes, mines: int | None) -> bytes:
    """The header of a `.mine` file, then rows of digits, `H` and `F`."""
    if mines is None:
        raise FormatError("a .mine file needs the total number of mines, and none was given")
    rows, cols = view.shape
    cells = _characters(view, b"012345678HF", "a .mine file")
    return b"%dx%dx%d\n" % (cols, rows, mines) + join_rows(cells)
