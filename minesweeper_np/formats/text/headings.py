"""What stands above a grid or among its rows: titles, comments, and a header of column names.

The danger is to drop a damaged first row as a title. So a line is dropped only if it is unlike the
rows below it.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import islice, repeat, takewhile

from minesweeper_np.formats.board import at_line, line_at
from minesweeper_np.formats.text.marks import MARKS
from minesweeper_np.formats.text.tokens import (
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
_UNDERLINE = re.compile(rb"\s*[-=_~]{3,}\s*")
_DATE = re.compile(rb"[ \"]*\d{4}([-/])\d\d\1\d\d")
_NUMBER = re.compile(rb"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)|n/?a|null|none", re.IGNORECASE)
INDEX_NAME = re.compile(rb"|#|id|idx|index|rows?|unnamed.*", re.IGNORECASE)
_USUAL_MARKS = {b"0", b"1", b"*", b".", b"M", b"E"}
_ALPHABET = string.ascii_lowercase.encode()
_SAMPLE_ROWS = 3
_MOST_TITLES = 1000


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


def rows_from(text: bytes, start: int) -> list[tuple[int, bytes]]:
    """The first few lines from `start` on that are neither blank nor comments."""
    return list(islice(filled_lines(text, start, comments=False), _SAMPLE_ROWS + 1))


def has_width(row: bytes, width: int, delimiter: bytes) -> bool:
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
    fits = [has_width(row, len(labels) + 1, delimiter) for row in rows]
    index = [fields(row, delimiter)[0] for row in rows]
    if not any(fits) or len(set(index)) < len(index):
        return False
    if (names_index and len(labels) > 1 + are_numbers) or all(fits + list(map(_is_title, index))):
        return True
    # Over one or two rows, only the gap at the corner tells a header from a title or a short row.
    is_sure = has_corner or line.startswith(b"  ") or len(index) > 2
    return is_sure and counts_up(index) and (labels, index[0]) != ([b"1"], b"0")


def _check_column_names(line: bytes, rows: list[bytes], number: int) -> None:
    """Refuse a series of names, `A,B,C` or `c0,c1,c2`, that is not as long as the rows."""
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


def skip_titles(text: bytes) -> tuple[int, int]:
    """Where the rows or their numbers begin, and how many labels a header said that each has."""
    titles: list[tuple[int, bytes]] = []
    start = labelled = 0
    for offset, line in opening_lines(text):
        end = offset + len(line) + 1
        below = [] if is_comment(line.replace(b"#,", b"")) else rows_from(text, end)
        if _is_corner_header(line, [row for _, row in below]):
            start, labelled = end, _label_columns(line)
            break
        if not _is_title(line) or (not titles and _UNDERLINE.fullmatch(line)):
            start = offset if len(titles) >= _MOST_TITLES else start
            break
        titles.append((offset, line))
        start = end
    rows = [row for _, row in rows_from(text, start)]
    if not rows:  # nothing but prose: let its first line be reported
        return next((offset for offset, line in titles if not is_comment(line)), start), 0
    for offset, line in titles:
        if not labelled and _resembles_row(line, rows):
            return offset, 0
    if titles and not labelled:
        _check_column_names(titles[-1][1], rows, line_at(text, titles[-1][0]))
    return start, labelled


def without_comments(text: bytes, rows: list[bytes]) -> bytes:
    """`text` with its comments blanked, but for those that may be damaged `rows`."""
    is_kept = cache(lambda line: bool(rows) and _resembles_row(line, rows))

    def blanked(comments: re.Match[bytes]) -> bytes:
        lines = comments[0].split(b"\n")
        kept = {line: line for line in set(lines) if line and is_kept(line)}
        return b"\n".join(map(kept.get, lines, repeat(b""))) if kept else b"\n" * (len(lines) - 1)

    return _COMMENT_LINES.sub(blanked, b"\n" + text)[1:] if b"#" in text else text
