"""The ways to cut rows of text into cells, each of which gives an array of marks.

A space, or an empty field, may be a cell or only a gap or padding. Both ways are listed, unless
other marks leave a blank nothing to mean.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from minesweeper_np.core.arrays import Bools, Bytes, Ints, bands
from minesweeper_np.core.checks import check_dense_size, quote
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import shown, size_words
from minesweeper_np.formats.text.headings import NO_BOARD, Rows, filled_lines
from minesweeper_np.formats.text.marks import (
    ADVICE,
    DIGITS,
    MARKS,
    NEWLINE,
    QUOTES,
    SEPARATORS,
    SPACE,
    TO_SPACES,
    Known,
    MarkGrid,
    bytes_in,
    cell_of,
    words,
)

_MINE, _SAFE = b"*."
_FIRST_ROWS = 2**12
_BLOCK_BYTES = 2**18  # stays in the cache through the steps that work on it
_ZEROS, _COVERS = b"0.-_EeBb", b"Hh?x#"


def plain_layouts(text: bytes) -> Bools | None:
    r"""The layouts of a regular text of only `*` and `.`, in one pass, or `None` for any other.

    A regular text has rows of one length, and one blank line between boards. It is an array
    already, with strides that step over its line feeds, so no line is searched for.

    >>> plain_layouts(b"*.\n\n.*\n").astype(int).tolist()
    [[[1, 0]], [[0, 1]]]
    """
    line = text.find(b"\n") + 1
    if line < 2 or text[:64].strip(b"*.\n"):
        return None
    height = text[: line * _FIRST_ROWS : line].find(b"\n") + 1 or text[::line].find(b"\n") + 1
    page = (height - 1) * line + 1 if height else len(text) + 1
    if (len(text) + 1) % page or (page - 1) % line or text[page - 1 :: page].strip(b"\n"):
        return None
    count, rows = (len(text) + 1) // page, page // line
    check_dense_size((count, rows, line - 1))
    lines = np.ndarray((count, rows, line), np.uint8, text, strides=(page, line, 1))
    layouts = np.empty((count, rows, line - 1), bool)
    source, target = (lines[0], layouts[0]) if count == 1 else (lines, layouts)
    row = f"V{line - 1}"  # as one item, a short row is copied several times as fast
    for band in bands(len(source), source[0].size, _BLOCK_BYTES):
        cells = target[band].view(np.uint8)
        cells.view(row)[...] = source[band, ..., :-1].view(row)
        # `*` and `.` differ in one bit, so setting that bit turns both, and nothing else, into `.`.
        if (source[band, ..., -1] != NEWLINE).any() or ((cells | (_MINE ^ _SAFE)) != _SAFE).any():
            return None
        np.equal(cells, _MINE, out=target[band])
    return layouts


def _word_starts(ink: Bools) -> Bools:
    """The first byte of each stretch of `ink`."""
    starts = ink.copy()
    starts[1:] &= ~ink[:-1]
    return starts


def _squeeze(rows: Rows) -> bytes:
    r"""The same lines with one byte per field, or a space for none, a stretch at a time.

    >>> _squeeze(Rows(b'1.0,"0",TRUE\n*, ,1\n', 1, b","))
    b'101\n* 1\n'
    """
    pieces, start = [], 0
    while start < len(rows.text):
        end = rows.text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(rows.text)
        pieces.append(_squeeze_stretch(rows, start, end))
        start = end
    return b"".join(pieces)


def _squeeze_stretch(rows: Rows, start: int, end: int) -> bytes:
    stretch, delimiter = rows.text[start:end], rows.delimiter
    data = np.frombuffer(stretch, np.uint8)
    ends = (data == delimiter[0]) | (data == NEWLINE)
    is_padded = any(byte in stretch for byte in SEPARATORS.replace(delimiter, b""))
    if not (is_padded or ends[0] or (ends[1:] == ends[:-1]).any()):  # every field is one byte
        return stretch.translate(None, delimiter)
    if delimiter != b" ":  # every field, the last too, is to end in a separator
        padding = (b" \t" + QUOTES).replace(delimiter, b"")
        stretch = stretch.translate(None, padding).replace(b"\n", b" \n")
    spaces = TO_SPACES if delimiter == b" " else bytes.maketrans(delimiter, b" ")
    data = np.frombuffer(bytearray(stretch.translate(spaces)), np.uint8)
    space, newline = data == SPACE, data == NEWLINE
    ink = ~(space | newline)
    starts = _word_starts(ink)
    firsts = np.flatnonzero(starts[:-1] & ink[1:])  # of the longer tokens
    lasts = np.flatnonzero(ink[:-1] & ~starts[:-1] & ~ink[1:]) if firsts.size else firsts
    lengths = lasts + 1 - firsts
    while firsts.size:  # one round for each spelling, in the order of the file
        token = data[firsts[0] : firsts[0] + lengths[0]].tobytes()
        if (cell := cell_of(token)) is None:
            line = rows.text.count(b"\n", 0, start) + stretch.count(b"\n", 0, firsts[0])
            raise rows.fault(line, f"{shown(token)} is not a cell; {ADVICE}")
        strings = sliding_window_view(data, len(token)).view(f"S{len(token)}")[:, 0]
        same = lengths == len(token)
        same[same] = strings[firsts[same]] == np.array(token)
        data[firsts[same]] = cell[0]
        firsts, lengths = firsts[~same], lengths[~same]
    space[1:] &= ~ink[:-1]  # what is left ends an empty field
    keep = starts | newline if delimiter == b" " else starts | newline | space
    return data.compress(keep).tobytes()


def _line_ends(text: bytes) -> tuple[Ints, Ints]:
    """The offset of each line's line feed, and the length of the line."""
    ends = (np.frombuffer(text, np.uint8) == NEWLINE).nonzero()[0]
    lengths = ends.copy()
    lengths[1:] -= ends[:-1] + 1
    return ends, lengths


def _words_per_line(text: bytes) -> tuple[Ints, Ints]:
    """How many spans of cells each line holds, and the column where the first begins."""
    data = np.frombuffer(text, np.uint8)
    starts = np.flatnonzero(_word_starts((data != SPACE) & (data != NEWLINE)))
    ends, lengths = _line_ends(text)
    before = np.searchsorted(starts, ends - lengths)
    return np.diff(before, append=len(starts)), np.append(starts, 0)[before] - (ends - lengths)


def _without_empty_fields(rows: Rows) -> bytes:
    """Squeezed rows without the empty fields around the grid. None may lie within it."""
    text = _squeeze(rows)
    if b" " not in text:
        return text
    spans, margins = _words_per_line(text)
    holed = (spans > 1) | ((spans == 1) & (margins > margins[spans > 0].min(initial=len(text))))
    if holed.any():
        raise rows.fault(int(holed.argmax()), "a cell is empty")
    return text.replace(b" ", b"")


def _is_spelled_column(text: bytes) -> bool:
    """Whether the rows are single values such as `1.0` or `TRUE`, rather than spans of cells."""
    tokens = text[: text.find(b"\n", 4096) + 1 or None].split()
    if not tokens or not all(len(token) > 1 and cell_of(token) for token in tokens):
        return False
    # `1.` and `-1` are more likely two cells each.
    return all(token[-1:] != b"." and token not in (b"-1", b"-2") for token in tokens)


def _check_marks(rows: Rows, text: bytes, marks: bytes) -> None:
    """Refuse the first character that is no known mark."""
    if unknown := marks.translate(None, MARKS + b" \n"):
        offset = min(text.find(mark) for mark in unknown)
        char = text[offset : offset + 4].decode(errors="replace")[0]
        cause = f"unknown character {quote(char)}; {ADVICE}"
        if char == "\N{REPLACEMENT CHARACTER}":
            cause = "a character is damaged, or is not UTF-8, UTF-16 or UTF-32"
        raise rows.fault(text.count(b"\n", 0, offset), cause)


def _check_no_titles(rows: Rows, marks: bytes) -> None:
    """Refuse words among the rows as what they are, before they are cut into cells."""
    letters = marks.translate(None, MARKS + b"TRUEFALSEtruefalse" + SEPARATORS + b"\n+")
    title = re.search(rb"(?m)^[ \"]*[A-Z][a-z]{2,}.*", rows.text) if letters else None
    if title and not cell_of(words(title[0])[0]):
        cause = "is a title among the rows: put # before it to make it a comment"
        raise rows.fault(rows.text.count(b"\n", 0, title.start()), f"{shown(title[0])} {cause}")


def _without_blanks(rows: Rows, marks: bytes) -> bytes:
    """Rows of one byte per cell, where spaces are only gaps and padding."""
    text, has_gaps = rows.text, any(separator in marks for separator in SEPARATORS)
    if has_gaps and len(words(next(filled_lines(text), (0, b""))[1])) > 1:
        return _without_empty_fields(rows)
    text = text.translate(TO_SPACES) if has_gaps else text
    if _is_spelled_column(text):
        return _squeeze(rows._replace(text=text, delimiter=b" "))
    if has_gaps and (broken := _words_per_line(text)[0] > 1).any():
        _check_marks(rows, text, bytes_in(text))  # a stranger is the likelier cause
        cause = "this row has a gap between its cells, and the first row has none"
        raise rows.fault(int(broken.argmax()), cause)
    return text.replace(b" ", b"")


def _without_gaps(cells: Bytes) -> Bytes:
    """If only every second or third column holds anything, the columns between are gaps."""
    filled = np.flatnonzero((cells != SPACE).any(axis=0))
    is_puzzle = not cells.tobytes().strip(DIGITS + b" ")
    if is_puzzle and len(filled) == 2 and (cells[:, filled] == SPACE).any():
        return cells  # a few clues among covered cells are evenly spaced by chance
    step = int(np.gcd.reduce(np.diff(filled))) or 1
    return cells[:, filled[0] % step :: step].copy()


def _with_blanks(rows: Rows) -> bytes:
    """Rows where spaces are cells. A blank line at either end counts if it is a row long."""
    if rows.delimiter == b" ":
        text = rows.text.translate(None, QUOTES)
    else:  # an empty line has become one empty field
        text = _squeeze(rows)
        text = re.sub(rb"\n (?=\n)", b"\n", b"\n" + text)[1:]
    ends, lengths = _line_ends(text)
    filled = np.flatnonzero(_words_per_line(text)[0])
    if not filled.size:
        raise FormatError(NO_BOARD)
    unlike = np.flatnonzero(lengths != lengths[filled[0]])
    unlike = unlike[~np.isin(unlike + rows.first_line, rows.rules)]
    top = int(unlike[unlike < filled[0]].max(initial=-1)) + 1
    bottom = int(unlike[unlike > filled[-1]].min(initial=len(ends))) - 1
    return b"\n" * top + text[ends[top] - lengths[top] : ends[bottom] + 1]


def _board_height(rows: Rows, lines: Ints) -> int:
    """The rows of each board. Blank lines part boards, but not below a size or in a frame."""
    if rows.size or lines[-1] - lines[0] < len(lines):
        return len(lines)
    places = lines - np.searchsorted(rows.rules, lines + rows.first_line)
    firsts = np.flatnonzero(np.diff(places, prepend=places[0] - 2) > 1)
    heights = np.diff(firsts, append=len(lines))
    if odd := int((heights != heights[0]).argmax()):
        cause = f"a blank line parts boards of unequal height, {heights[0]} and {heights[odd]}"
        raise rows.fault(lines[firsts[odd]] - 1, f"{cause}: remove it if they are one board")
    return int(heights[0])


def grid_of(
    rows: Rows, text: bytes, marks: bytes, how: str = "", has_gaps: bool = False
) -> MarkGrid:
    """The boards of `rows`, from a `text` of one byte per cell. `marks` are its distinct bytes."""
    _check_marks(rows, text, marks)
    _, lengths = _line_ends(text)
    lines = lengths.nonzero()[0]
    if not lines.size:
        raise FormatError(NO_BOARD)
    widths = lengths[lines]
    if odd := int((widths != widths[0]).argmax()):
        cause = f"{widths[odd]} cells here, {widths[0]} on {rows.place(lines[0])}"
        if odd == len(widths) - 1 and widths[odd] < widths[0] and rows.unit == "line":
            cause += "; is the file cut short?"
        raise rows.fault(lines[odd], f"rows of unequal length: {cause}")
    check_dense_size((len(lines), int(widths[0])))
    cells = np.frombuffer(text.replace(b"\n", b""), np.uint8).reshape(len(lines), -1)
    if has_gaps:
        marks = bytes_in((cells := _without_gaps(cells)).tobytes())
    if rows.size and rows.size != cells.shape:
        sizes = f"{size_words(rows.size)}, but the grid has {size_words(cells.shape)}"
        raise rows.fault(-1, f"the header says {sizes}")
    boards = cells.reshape(-1, _board_height(rows, lines), cells.shape[1])
    marks, how = marks.replace(b"\n", b""), " and ".join(filter(None, (rows.how, how)))
    return MarkGrid(boards, marks, lambda row: rows.place(lines[row]), rows.total, how)


def grid_without_blanks(rows: Rows, marks: bytes | None = None, how: str = "") -> MarkGrid:
    """The boards in `rows`, if blanks are gaps and padding. `marks` are their distinct bytes."""
    marks = bytes_in(rows.text) if marks is None else marks
    _check_no_titles(rows, marks)
    text = _without_blanks(rows, marks)
    grid = grid_of(rows, text, marks if text is rows.text else bytes_in(text), how)
    return grid._replace(is_printed=b" " not in marks and b";" not in marks and not rows.rules)


def _grid_with_blanks(rows: Rows, is_bare: bool, settles: bool) -> MarkGrid:
    if is_bare and rows.is_labelled and rows.delimiter == b" ":
        raise rows.fault(0, "its spaces could be gaps or safe cells: write . for cells")
    text, has_gaps = _with_blanks(rows), rows.delimiter == b" " and not is_bare
    grid = grid_of(rows, text, bytes_in(text), "its blanks as cells", has_gaps)
    return grid._replace(settles=settles)


def ways_to_cut(rows: Rows, known: Known) -> list[Callable[[], MarkGrid]]:
    """Each way to cut `rows` into cells. The work is put off, since the first may settle it."""
    marks, gap = bytes_in(rows.text), rows.delimiter
    cells = set(marks) - set(SEPARATORS + b"\n")
    has_zeros, is_bare, is_table = bool(cells & set(_ZEROS)), cells == {_MINE}, gap != b" "
    is_told = SPACE in known.legend.meanings
    is_needless = has_zeros and (known.wanted == "layout" or bool(cells & set(_COVERS)))
    if gap not in marks or (is_needless and not is_told):
        return [partial(grid_without_blanks, rows, marks)]
    # In a table an empty field is a cell, and so is a line of spaces that is a row long.
    start = b"\n" + rows.text[:_BLOCK_BYTES]
    has_blank_row = b"\n%s\n" % (b" " * len(b"".join(rows.sample()[:1]))) in start
    is_puzzle = known.wanted == "position" and cells <= set(DIGITS)
    are_cells = (is_table or has_blank_row) and (is_puzzle or not has_zeros)
    with_blanks = partial(_grid_with_blanks, rows, is_bare, are_cells and not rows.how)
    if is_bare or is_told or (are_cells and rows.is_labelled):
        return [with_blanks]
    start = start.translate(None, (b" \t" + QUOTES).replace(gap, b"")) if is_table else start
    if b"\n" + gap in start or gap + b"\n" in start:
        as_padding = partial(grid_without_blanks, rows, marks, "its outer blanks as padding")
        return [with_blanks, as_padding]
    return [partial(grid_without_blanks, rows, marks), with_blanks]
