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
from minesweeper_np.formats.board import Board, at_line, line_at, shown
from minesweeper_np.formats.text.fields import NEWLINE, SEPARATORS, delimiter_of
from minesweeper_np.formats.text.frames import without_frame
from minesweeper_np.formats.text.grids import grid_without_blanks, plain_layouts, ways_to_cut
from minesweeper_np.formats.text.headings import (
    Rows,
    counts_up,
    filled_lines,
    opening_lines,
    ways_to_find_rows,
)
from minesweeper_np.formats.text.marks import DIGITS, Known, MarkGrid, bytes_in, translate
from minesweeper_np.formats.text.readings import choose

_HEADING_BYTES = 2**12
_SHAPE_LINE = re.compile(rb"^[ \"]*#\s*shape\b(?= *[:=(\d])(.*)", re.IGNORECASE | re.MULTILINE)
_SIDES = re.compile(rb"[\s:=(\[\"]*(\d{1,30})[\s,;x\"]+(\d{1,30})[\s)\],;\"]*", re.IGNORECASE)
_MINE_HEADER = re.compile(rb"(\d{1,30}) *x *(\d{1,30}) *x *(\d{1,30})", re.IGNORECASE)
_MINE_MESSAGE = re.compile(rb"\n[ \"]*MSG:", re.IGNORECASE)
_MINE_MARKS = bytes.maketrans(b"h?IimfOoM", b"HHHHHFFFF")
_CONTEST = re.compile(rb"\s*(?:\d+ *\n\s*)?\d+(?: +\d+)? *\n\s*[.*]+ *\n")
_CONTEST_SIZE = re.compile(rb"\n *(\d{1,30})(?: +(\d{1,30}))? *(?=\n)")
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
        line = line_at(heading, found.start())
        raise at_line(line, f"expected '# shape: ROWS COLS', got {shown(found[0])}")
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
    board = choose((way for _, way in ways_to_read(text, known)), known)
    if not any(margins):
        return board
    edges = tuple(edge for edge, is_cut in zip(EDGES, margins, strict=False) if is_cut)
    return replace(board, mines=None, cut_edges=edges)


def read_mine(text: bytes, ending: str, known: Known, is_ended: bool) -> Board | None:
    """The position in a `.mine` file, or `None`. `is_ended` is as in `coordinates.read`."""
    headers = (
        (at, line, _MINE_HEADER.fullmatch(line.strip(SEPARATORS)))
        for at, line in opening_lines(text)
    )
    offset, line, header = next((each for each in headers if each[2]), (0, b"", None))
    if header is None:
        if ending == ".mine" and re.fullmatch(rb"[\s\dxX]*", text):
            raise at_line(1, "the header WIDTHxHEIGHTxMINES is missing or cut short")
        return None
    start, number = offset + len(line) + 1, line_at(text, offset)
    message = _MINE_MESSAGE.search(text, start - 1)
    rest = text[start : message.start() + 1 if message else None]
    row = next(filled_lines(rest), (0, b""))[1]
    is_row = len(row) in (0, len(line)) and not (line + row).strip(b"12345678.x*" + SEPARATORS)
    if (
        is_row and (row or is_ended) and ending != ".mine"
    ):  # as `1x2x1` is, in the marks of minesweepr
        return None
    cols, rows, mines = map(int, header.groups())
    check_dense_size((rows, cols))
    if mines > rows * cols:
        raise at_line(number, f"the header puts {mines} mines on {rows * cols} cells")
    if not row:
        raise at_line(number, "the file is cut short: no rows follow the header")
    has_legend = bool(known.legend.meanings)
    if (marks := bytes_in(rest)).translate(_MINE_MARKS) != marks or has_legend:
        rest = known.legend.respell(rest) if has_legend else rest.translate(_MINE_MARKS)
        marks = bytes_in(rest)
    body = Rows(rest, number + 1, delimiter_of(row), (rows, cols), mines)
    grid = grid_without_blanks(body, marks)
    if not has_legend:
        grid.check_alphabet(DIGITS + b"HF", "a .mine position")
    return choose([lambda: grid], known._replace(wanted="position"))


def is_contest(text: bytes) -> bool:
    """Whether `text` is sizes and rows of `.` and `*`, and more than one grid under `ROWS COLS`."""
    if not _CONTEST.match(text) or text.translate(None, b".*0123456789 \n"):
        return False
    sizes = _CONTEST_SIZE.findall(b"\n" + text)
    if re.search(rb"\d", _CONTEST_SIZE.sub(b"", b"\n" + text)):
        return False
    # One column, or rows of digits as wide as the rest, are a grid with counts in it.
    widths = {len(line) for line in text.split()}
    return len(widths) > 1 and (len(sizes) > 1 or not sizes[0][1])


def read_contest(text: bytes) -> list[Board]:
    """Each layout. They may differ in shape."""
    text = b"\n" + text
    sizes = list(_CONTEST_SIZE.finditer(text))
    ends = [size.start() + 1 for size in sizes[1:]] + [len(text)]
    boards, count, line, counted = [], None, 0, 0
    for size, end in zip(sizes, ends, strict=True):
        line += text.count(b"\n", counted, size.end())
        counted = size.end()
        shape, rows = (int(size[1]), int(size[2] or size[1])), text[size.end() + 1 : end]
        if rows.strip():
            layouts = plain_layouts(rows)
            if layouts is None or layouts.shape != (1, *shape):  # untidy, or else wrong
                layouts = grid_without_blanks(Rows(rows, line + 1, b" ", shape)).cells_with(b"*")
            boards.append(Board(layouts[0]))
        elif size is sizes[0] and not size[2]:
            count = line, shape[0]
        elif shape != (0, 0) or size is not sizes[-1]:
            raise at_line(line, "the file is cut short: no rows follow this size")
    if count and count[1] != len(boards):
        raise at_line(count[0], f"the header says {count[1]} boards, but there are {len(boards)}")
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
    edges = (
        cells[0, : len(DIGITS) + 1],
        cells[0, 1 : len(DIGITS) + 2],
        cells[: len(DIGITS) + 1, 0],
    )
    if not delimiter or not any(
        len(edge) > 1 and counts_up(edge.view("S1").tolist()) for edge in edges
    ):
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
