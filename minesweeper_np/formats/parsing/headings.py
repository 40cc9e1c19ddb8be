"""What stands around a grid: titles, comments, a size line, column labels and row numbers.

The danger is to drop a damaged first row as a title, or to keep labels as cells. So a line is
dropped only if it is unlike the rows below it. Labels that count up are safe to drop: along an edge
no true counts go 0, 1, 2 or 1, 2. Only 0, 1 in a grid of 0 and 1 is both, and is kept as cells.
"""

import re
import string
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, repeat, takewhile
from operator import not_
from typing import NamedTuple

from minesweeper_np.engine.checks import check_dense_size
from minesweeper_np.engine.codes import Shape
from minesweeper_np.formats.board import at_line, shown
from minesweeper_np.formats.parsing.decoding import line_at
from minesweeper_np.formats.parsing.marks import MARKS
from minesweeper_np.formats.parsing.tokens import (
    SEPARATORS,
    cell_of,
    counts_up,
    delimiter_of,
    fields,
    words,
)

_COMMENT = re.compile(rb"[ \"]*(?:#|//)")
# Runs of lines are matched whole, so that a million of them take no step in Python.
_BLANK_LINES = re.compile(rb"(?:[%s\n]*\n)?" % SEPARATORS)
_IDLE_LINES = re.compile(rb"(?:[ \"]*+(?:#|//).*+\n|[%s]*+\n)*+" % SEPARATORS)
_COMMENT_LINES = re.compile(rb"\n[ \"]*+#.*+(?:\n++[ \"]*+#.*+)*+")
_BLANK_LINE = re.compile(rb"\n[%s]+(?=\n)" % SEPARATORS)
_UNDERLINE = re.compile(rb"\s*[-=_~]{3,}\s*")
_DATE = re.compile(rb"[ \"]*\d{4}([-/])\d\d\1\d\d")
_NUMBER = re.compile(rb"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)|n/?a|null|none", re.IGNORECASE)
INDEX_NAME = re.compile(rb"|#|id|idx|index|rows?|unnamed.*", re.IGNORECASE)
_USUAL_MARKS = {b"0", b"1", b"*", b".", b"M", b"E"}
_ALPHABET = string.ascii_lowercase.encode()
_SAMPLE_ROWS = 3
_MOST_TITLES = 1000


class Body(NamedTuple):
    """The rows of a grid, and the blank lines around them."""

    text: bytes
    first_line: int
    delimiter: bytes
    size: Shape | None = None  # from a line `rows cols`, which is then line `first_line - 1`
    labelled: bool = False  # labels framed it, so empty fields at its edges are no padding
    total: int | None = None  # the number of mines, if it is given with the size
    rules: tuple[int, ...] = ()  # the blank lines that were a part of a frame


def is_comment(line: bytes) -> bool:
    """Whether a line begins with `#` or `//`."""
    return bool(_COMMENT.match(line))


def _is_row(line: bytes) -> bool:
    """Whether a line holds only cells and numbers."""
    tokens = set(words(line))
    if len(tokens) == 1 and not line.translate(None, MARKS + SEPARATORS):
        return True
    return all(
        (cell_of(token) or b" ") in MARKS
        or _NUMBER.fullmatch(token)
        or not token.strip(b"*#?12345678")
        for token in tokens
    )


def _is_title(line: bytes) -> bool:
    """Whether a line is a comment, a date, words or their underline, judged on its own."""
    if is_comment(line) or _UNDERLINE.fullmatch(line) or _DATE.match(line):
        return True
    return not _is_row(line) and any(map(str.isalpha, set(line.decode(errors="replace"))))


def filled_lines(
    text: bytes, start: int = 0, *, comments: bool = True
) -> Iterator[tuple[int, bytes]]:
    """The offset and content of each line from `start` on that is not blank."""
    skipped = _BLANK_LINES if comments else _IDLE_LINES
    while (gap := skipped.match(text, start)) and (end := text.find(b"\n", gap.end())) >= 0:
        yield gap.end(), text[gap.end() : end]
        start = end + 1


def opening_lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    """The offset and content of the titles, and of the line below them: where a header may be."""
    rest = 0
    for comments in (True, False):  # past the first thousand, comments are skipped unread
        for offset, line in islice(filled_lines(text, rest, comments=comments), _MOST_TITLES):
            yield offset, line
            if not _is_title(line):
                return
            rest = offset + len(line) + 1


def _cells(line: bytes, delimiter: bytes | None) -> list[bytes]:
    """The cells of a line, or with no delimiter its characters."""
    if delimiter is None:
        return [char.encode() for char in line.strip(SEPARATORS).decode(errors="replace")]
    return [cell_of(field) or field for field in fields(line, delimiter) if field]


def _resembles_row(line: bytes, rows: list[bytes]) -> bool:
    """Whether a line that is no row is more likely a damaged one than a title."""
    if _UNDERLINE.fullmatch(line):
        return len(line.strip()) == len(rows[0].strip()) and line.strip()[0] in b"".join(rows)
    if _DATE.match(line) and line.lstrip(b' "').startswith((b"19", b"20")):
        return False
    first_row = words(rows[0])
    if set(first_row) == {b"*"} and delimiter_of(rows[0]) != b" ":
        # Empty cells leave few others to go by: a mine, or a stray character alone, makes a row.
        found = set(words(line))
        return b"*" in found or ([len(word) for word in found] == [1] and not is_comment(line))
    apart = len(first_row) > 1 and all(map(cell_of, set(first_row[1:])))
    delimiter = delimiter_of(rows[0]) if apart else None
    marks = {cell for row in rows for cell in _cells(row, delimiter)} - {b" "} | _USUAL_MARKS
    cells, width = _cells(line, delimiter), len(_cells(rows[0], delimiter))
    known = bytes(cell in marks for cell in cells)
    if not is_comment(line) and b"\1" * max(width - apart, 3) in known:
        return True  # it holds a whole row, as when two lines run together
    if not apart and len({cell for cell in cells if cell.isalpha()} - marks) > 2:
        return False
    if len(cells) == width:
        return 2 * sum(known) >= width or len(set(cells)) == 1
    is_near = abs(len(cells) - width) == 1 and 2 * sum(known) > len(cells)
    return not is_comment(line) and (is_near or sum(known) >= max(len(cells) - 1, 3))


def _rows_from(text: bytes, start: int) -> list[tuple[int, bytes]]:
    """The first few lines from `start` on that are neither blank nor comments."""
    return list(islice(filled_lines(text, start, comments=False), _SAMPLE_ROWS + 1))


def _has_width(row: bytes, width: int, delimiter: bytes) -> bool:
    """Whether a row has so many fields. Empty ones at its end may be safe cells or padding."""
    filled = len(fields(row, delimiter))
    return filled <= width <= (filled if delimiter == b" " else row.count(delimiter) + 1)


def _is_corner_header(line: bytes, rows: list[bytes]) -> bool:
    """Whether a line labels the columns of rows that each begin with a label of their own."""
    if not rows:
        return False
    delimiter = delimiter_of(rows[0])
    labels = fields(line, delimiter)
    names_index = bool(labels and INDEX_NAME.fullmatch(labels[0]))
    is_ruler = len(labels) > 3 and counts_up(labels[1:]) and not counts_up(labels)
    has_corner = names_index or is_ruler
    if b"*" in labels or (len(labels) == 1 and delimiter in line):  # a row with empty cells
        return False
    labels = labels[has_corner:]
    are_numbers = counts_up(labels)
    if not (are_numbers or _is_title(b" ".join(labels))) or len({*labels, b""}) <= len(labels):
        return False
    fits = [_has_width(row, len(labels) + 1, delimiter) for row in rows]
    index = [fields(row, delimiter)[0] for row in rows]
    if not any(fits) or len(set(index)) < len(index):
        return False
    if (names_index and len(labels) > 1 + are_numbers) or all(fits + list(map(_is_title, index))):
        return True
    # Over one or two rows, only the gap at the corner tells a header from a title or a short row.
    is_sure = has_corner or line.startswith(b"  ") or len(index) > 2
    return is_sure and counts_up(index) and (labels, index[0]) != ([b"1"], b"0")


def _check_column_names(line: bytes, rows: list[bytes], number: int) -> None:
    """Refuse a run of names, `A,B,C` or `c0,c1,c2`, that is not as long as the rows."""
    names = words(line)
    is_lettered = set(map(len, names)) == {1} and b"".join(names).lower() in _ALPHABET
    is_numbered = counts_up([name.lower().lstrip(_ALPHABET + b"_") for name in names])
    split = [words(row) for row in rows]
    width = len(split[0]) - (len(rows) > 2 and counts_up([row[0] for row in split]))
    may_have_empty_cells = not b"".join(split[0]).translate(None, b"*12345678")
    if len(names) < 3 or width < 2 or may_have_empty_cells or not (is_lettered or is_numbered):
        return
    if len(names) not in (width, len(split[0])) and not line.startswith(b"  "):
        raise at_line(number, f"the header names {len(names)} columns, but the rows have {width}")


def _label_columns(header: bytes) -> int:
    """How many columns hold labels: pandas adds one each time a frame is read and saved again."""
    names = fields(header, delimiter_of(header))[1:-1]
    return 1 + len(list(takewhile(INDEX_NAME.fullmatch, names)))


def _skip_titles(text: bytes) -> tuple[int, int]:
    """Where the rows or their numbers begin, and how many labels a header said that each has."""
    titles: list[tuple[int, bytes]] = []
    start = labelled = 0
    for offset, line in opening_lines(text):
        end = offset + len(line) + 1
        below = [] if is_comment(line.replace(b"#,", b"")) else _rows_from(text, end)
        if _is_corner_header(line, [row for _, row in below]):
            start, labelled = end, _label_columns(line)
            break
        if not _is_title(line) or (not titles and _UNDERLINE.fullmatch(line)):
            break
        titles.append((offset, line))
        start = end
    rows = [row for _, row in _rows_from(text, start)]
    if not rows:  # nothing but prose: let its first line be reported
        return next((offset for offset, line in titles if not is_comment(line)), start), 0
    for offset, line in titles:
        if not labelled and _resembles_row(line, rows):
            return offset, 0
    if titles and not labelled:
        _check_column_names(titles[-1][1], rows, line_at(text, titles[-1][0]))
    return start, labelled


def _are_labels(labels: list[bytes], others: bytes, line: int) -> bool:
    """Whether the numbers along an edge are labels. `others` is a sample of the other cells."""
    if not counts_up(labels):
        return False
    if len(labels) == 1:
        return set(words(others.lower())) in ({b"true"}, {b"false"}, {b"true", b"false"})
    is_binary = float(labels[-1]) == 1
    if is_binary and (set(words(others)) <= set(labels) or labels != [b"0", b"1"]):
        return False  # as cells these are spelled like the others
    if len(labels) <= 3 and set(words(others.upper())) & {b"X", b"H", b"E", b"M"}:
        raise at_line(
            line,
            f"{shown(b' '.join(labels))} could be labels or revealed cells: "
            "remove the labels, or write the rows without separators",
        )
    return True


def _size_line(line: bytes, rows: list[bytes], number: int) -> Shape | None:
    """The shape that a line `rows cols` gives, unless it is the first row of two columns."""
    sides = words(line)
    if len(sides) not in (2, 3) or not all(side.isdigit() and len(side) < 30 for side in sides):
        return None
    height, width = map(int, sides[:2])
    if len(sides) == 3:  # the third is the total, unless this could be a row
        is_size = width > 3 and rows and width in (len(words(rows[0])), len(rows[0].strip()))
        return (height, width) if is_size and height else None
    below = [cell_of(word) or word for word in words(rows[0].upper())] if rows else sides
    delimiter = delimiter_of(line)
    if height == width == 1 < len(rows) and line.count(delimiter) == rows[0].count(delimiter) > 1:
        return None  # two counts, then empty cells
    if len(below) == 2 and all(len(cell) == 1 for cell in below):
        if height == width == 1:
            return None
        if height == width <= sum(cell in b"*MXHF#?_-" for cell in below):
            if height == len(rows) == 2:
                raise at_line(number, "'2 2' could be the size of the grid or its first row")
            return None
    check_dense_size((height, width))
    return (height, width) if height and width else None


def _without_comments(text: bytes, rows: list[bytes]) -> bytes:
    is_kept = cache(partial(_resembles_row, rows=rows))

    def blanked(comments: re.Match[bytes]) -> bytes:
        lines = comments[0].split(b"\n")
        kept = {line: line for line in set(lines) if line and is_kept(line)}
        return b"\n".join(map(kept.get, lines, repeat(b""))) if kept else b"\n" * (len(lines) - 1)

    return _COMMENT_LINES.sub(blanked, b"\n" + text)[1:] if rows and b"#" in text else text


def _without_index(body: Body, rows: list[bytes], labelled: int) -> Body:
    """`body` without its row labels: `labelled` columns, or else a first one that counts up."""
    split = [fields(row, body.delimiter) for row in rows]
    if not rows or (body.delimiter not in rows[0] and len(split[0]) < 2):
        return body
    # The labels of a table that does not start in column A have empty fields before them.
    skipped = labelled - 1 if labelled else min(len(list(takewhile(not_, row))) for row in split)
    if not labelled and not counts_up([row[skipped] for row in split]):
        return body
    gaps = b" \t" if body.delimiter == b" " else body.delimiter
    label_fields = re.compile(rb"\n(?: *([^\n%s]*)[%s]){%d}" % (gaps, gaps, skipped + 1))
    text = b"\n" + body.text
    if not labelled:
        labels = [label.strip(SEPARATORS) for label in label_fields.findall(text)]
        others = b" ".join(field for row in split for field in row[skipped + 1 :])
        if not _are_labels([label for label in labels if label], others, body.first_line):
            return body
    text = label_fields.sub(b"\n", _BLANK_LINE.sub(b"\n", text))
    return body._replace(text=text[1:], labelled=True)


def _read_top(top: bytes, rows: list[bytes], number: int) -> tuple[bool, Shape | None]:
    """Whether the line above `rows` is no row itself, and the size if it gives one."""
    labels = fields(top, delimiter_of(top))
    below = rows[0] if rows else b""
    as_wide = len(labels) == len(words(below)) or _has_width(
        below, len(labels), delimiter_of(below)
    )
    if as_wide and _are_labels(list(filter(None, labels)), b" ".join(rows), number):
        return True, None
    size = _size_line(top, rows, number)
    return size is not None, size


def _is_total(text: bytes, offset: int, line: bytes, size: Shape) -> bool:
    """Whether the line below a size, which begins at `offset`, is the total of mines."""
    numbers = words(line)
    width = len(numbers) if len(numbers) > 1 else len(numbers[0])
    if width == size[1] or len(numbers) > 2 or not all(map(bytes.isdigit, numbers)) or width > 9:
        return False
    rows = [row for _, row in islice(filled_lines(text, offset, comments=False), 1, size[0] + 2)]
    if len(numbers) == 1 and size[1] != 2 and rows and all(len(words(row)) == 2 for row in rows):
        cause = "a list of mines needs the lines '# shape: ROWS COLS' and 'row,col' above it"
        raise at_line(line_at(text, offset), f"pairs follow this count, and {cause}")
    if len(numbers) == 2 and len(rows) == size[0]:
        raise at_line(line_at(text, offset), f"{shown(line)} is neither a row nor a total of mines")
    return len(numbers) == 1 and len(rows) == size[0]


def find_body(text: bytes, *, first_line: int = 1, size: Shape | None = None) -> Body:
    r"""The grid in decoded `text`, without what stands above and beside it.

    With a `size`, the caller has read the heading, and the rows begin at once.

    >>> find_body(b"My board\n,0,1\n0,*,.\n1,.,.\n")
    Body(text=b'*,.\n.,.\n', first_line=3, delimiter=b',', size=None, labelled=True, ...)
    """
    has_heading = size is None
    start, labelled = _skip_titles(text) if has_heading else (0, 0)
    sample = _rows_from(text, start)
    rows, is_heading, total = [row for _, row in sample], False, None
    if rows and has_heading and not labelled:
        offset, top = sample[0]
        is_heading, size = _read_top(top, rows[1:], line_at(text, offset))
        if is_heading:
            start, rows = offset + len(top) + 1, rows[1:]
        if size and len(words(top)) == 3:
            total = int(words(top)[2])
        elif size and rows and _is_total(text, *sample[1], size):
            start, total, rows = sample[1][0] + len(rows[0]) + 1, int(words(rows[0])[0]), rows[1:]
    delimiter = delimiter_of(rows[0]) if rows else b" "
    first_line += text.count(b"\n", 0, start)
    is_numbered = is_heading and size is None
    body = Body(
        _without_comments(text[start:], rows), first_line, delimiter, size, is_numbered, total
    )
    return _without_index(body, rows, labelled) if has_heading else body
