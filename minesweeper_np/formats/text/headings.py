"""Which lines are rows, as against titles, comments, a size and labels.

The danger is to lose a row, or to keep labels as cells. So a line that could be a row is one, and
labels are labels only if they are complete and count up. Where a line of numbers could be either,
both ways are listed.
"""

import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise, takewhile
from operator import not_
from typing import NamedTuple

from minesweeper_np.core.checks import check_dense_size, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import fault_at, line_at, shown
from minesweeper_np.formats.text.marks import (
    DIGITS,
    MARKS,
    SEPARATORS,
    cell_of,
    delimiter_of,
    fields,
    words,
)

NO_BOARD = "there is no board in it: no line holds a cell"
INDEX_NAME = re.compile(rb"|#|id|idx|index|rows?|unnamed.*", re.IGNORECASE)
_COMMENT = re.compile(rb"[ \"]*(?:#|//)")
# Runs of lines are matched whole, so that a million of them take no step in Python.
_BLANK_LINES = re.compile(rb"(?:[%s\n]*\n)?" % SEPARATORS)
# What follows the `#` of a comment is nothing, a space and numbers, or more than marks.
_REMARK = re.compile(
    rb"[ \"]*+(?://|#(?:(?= *\n| [ \d]*+\n)|[%s]*+[^\n])).*+" % re.escape(MARKS + SEPARATORS)
)
_IDLE_LINES = re.compile(rb"(?:%s\n|[%s]*+\n)*+" % (_REMARK.pattern, SEPARATORS))
_REMARK_LINES = re.compile(rb"(?:\n%s)++" % _REMARK.pattern)
_BLANK_LINE = re.compile(rb"\n[%s]+(?=\n)" % SEPARATORS)
_UNDERLINE = re.compile(rb"\s*([-=_~#])\1{2,}\s*")
_DATE = re.compile(rb"[ \"]*(?:19|20)\d\d([-/])\d\d\1\d\d")
_NUMBER = re.compile(rb"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|nan|inf)|n/?a|null|none", re.IGNORECASE)
_LABEL = re.compile(rb"([a-z_]*)((?:0|[1-9]\d*)(?:\.0+)?(?:e\+?\d+)?|\d\.\d+e\+?\d+)")
_COUNT = re.compile(rb"[1-9]\d{0,29}|0")
_PAIR = re.compile(rb"\d+[ ,]\d+")
_TOTAL = re.compile(
    rb"""(?<![\w.,-])(\d{1,3}(?:,\d{3}){1,6}|\d{1,30})\ *(?:mines?|bombs?)\b(?!\ *[:=])
       | (?<![a-z])(?:mines|bombs|mine[\ _]?count)[\ :=,;\t"]+(\d{1,30})(?![\w/.-]|\ x\ )
       | (?<![a-z])total[\ :=]+(\d{1,30})\ *(?:\n|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_LEFT = re.compile(rb"(?:mine|bomb)s?[ _](?:left|remaining)|remaining[ _](?:mine|bomb)", re.I)
_ALPHABET = [letter.encode() for letter in string.ascii_lowercase]
_SAMPLE_ROWS = 5
_MOST_TITLES = 1000
_SHORT_EDGE = 3  # the most counts along the edge of a window that count up by chance


class Rows(NamedTuple):
    """One way to tell the rows of a text from the rest, with the blank lines round them."""

    text: bytes
    first_line: int
    delimiter: bytes
    size: Shape | None = None  # the one that stands above the rows
    total: int | None = None
    how: str = ""  # what was taken for a size or labels, or for cells that could be those
    is_labelled: bool = False
    rules: tuple[int, ...] = ()  # the blank lines that were a part of a frame
    unit: str = "line"  # what a message calls a line; those of JSON are rows

    def place(self, line: int) -> str:
        """The name of a line of `text`, counted from 0."""
        return f"{self.unit} {self.first_line + line}"

    def fault(self, line: int, cause: str) -> FormatError:
        """The error for a line of `text`."""
        return FormatError(f"{self.place(line)}: {cause}")

    def sample(self) -> list[bytes]:
        """The first few."""
        return _sample(self.text, comments=True)


def is_comment(line: bytes) -> bool:
    """Whether a line begins with `#` or `//`."""
    return bool(_COMMENT.match(line))


def filled_lines(
    text: bytes, start: int = 0, *, comments: bool = True
) -> Iterator[tuple[int, bytes]]:
    """The offset and content of each line from `start` on that is not blank."""
    skipped = _BLANK_LINES if comments else _IDLE_LINES
    while (gap := skipped.match(text, start)) and (end := text.find(b"\n", gap.end())) >= 0:
        yield gap.end(), text[gap.end() : end]
        start = end + 1


def _sample(text: bytes, start: int = 0, *, comments: bool = False) -> list[bytes]:
    return [line for _, line in islice(filled_lines(text, start, comments=comments), _SAMPLE_ROWS)]


def _is_made_of_marks(line: bytes) -> bool:
    if not line.translate(None, MARKS + SEPARATORS):
        return not re.search(rb"[A-Z][a-z]{2}", line)  # a word such as "Bomb"
    tokens = set(words(line))
    return all((cell_of(token) or b" ") in MARKS or _NUMBER.fullmatch(token) for token in tokens)


def is_title(line: bytes) -> bool:
    """Whether a line is a comment, a date, words or their underline, judged on its own."""
    if _REMARK.match(line + b"\n") or _UNDERLINE.fullmatch(line) or _DATE.match(line):
        return True
    has_letters = any(map(str.isalpha, set(line.decode(errors="replace"))))
    return has_letters and not _is_made_of_marks(line)


def opening_lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    """The offset and content of the titles, and of the line below them: where a header may be."""
    rest = 0
    for comments in (True, False):  # past the first thousand, comments are skipped unread
        for offset, line in islice(filled_lines(text, rest, comments=comments), _MOST_TITLES):
            yield offset, line
            if not is_title(line):
                return
            rest = offset + len(line) + 1


def counts_up(labels: list[bytes]) -> bool:
    """Whether the labels go 0, 1, 2 or 1, 2, 3, perhaps after a name as in c0, or A, B, C."""
    if len(labels) > 3 and not counts_up(labels[:3]):  # the quick way out for a long row
        return False
    labels = [label.lower() for label in labels]
    first = _LABEL.fullmatch(labels[0]) if labels else None
    if first is None:
        return len(labels) > 1 and labels == _ALPHABET[: len(labels)]
    numbers = range(start := int(float(first[2]) == 1), start + len(labels))
    if b" ".join(labels) == b" ".join([first[1] + b"%d"] * len(labels)) % tuple(numbers):
        return True
    found = zip(map(_LABEL.fullmatch, labels), numbers, strict=True)
    return all(label and (label[1], float(label[2])) == (first[1], n) for label, n in found)


def _cells(line: bytes, like: bytes) -> list[bytes]:
    """The cells of a line, if it is cut as the row `like` is. Empty fields are cells."""
    delimiter, inner = delimiter_of(like), like.strip(SEPARATORS)
    if delimiter != b" " and (delimiter in inner or len(inner) < 2):
        return [cell_of(cell := field.strip(SEPARATORS)) or cell for field in line.split(delimiter)]
    if len(words(like)) > 1 and all(map(cell_of, set(words(like)[1:]))):
        return [cell_of(word) or word for word in words(line)]
    return [char.encode() for char in line.strip(SEPARATORS).decode(errors="replace")]


def _could_be_row(line: bytes, rows: list[bytes]) -> bool:
    """Whether a title or a comment is more likely a row, perhaps a damaged one."""
    cells, width = _cells(line, rows[0]), len(_cells(rows[0], rows[0]))
    if _DATE.match(line) or (len(words(line)) > 1 and counts_up(words(line))):
        return False
    if _is_made_of_marks(line):
        return not all(_is_narrow(line, row) for row in rows)
    marks = {cell for row in rows for cell in _cells(row, rows[0])} | {b"*", b"."}
    marks |= {bytes([digit]) for digit in DIGITS}
    if len(first := _cells(words(line)[0], rows[0])) == width > 2 and marks.issuperset(first):
        return True  # a whole row, with a remark after it
    filled = [cell for cell in cells if cell]
    strangers, known = set(filled) - marks, sum(cell in marks for cell in filled)
    if len(strangers) > 2 or abs(len(cells) - width) > 1 or (is_comment(line) and b" " in cells):
        return False
    are_marks = all(len(cell.decode(errors="replace")) == 1 for cell in strangers)
    is_alike = len(cells) == width > 1 and are_marks and (known or len(strangers) == 1)
    is_sheet = len(cells) == width and known and b"" in cells and not _is_full(rows)
    return bool(is_alike or is_sheet or 2 * known > len(filled))


def _has_width(row: bytes, width: int, delimiter: bytes) -> bool:
    """Whether a row has so many fields. Empty ones at its end may be cells or padding."""
    filled = len(fields(row, delimiter))
    return filled <= width <= (filled if delimiter == b" " else row.count(delimiter) + 1)


def _is_full(rows: list[bytes], margin: int = 0) -> bool:
    """Whether the rows have a margin of empty fields, and none among their cells."""
    split = [fields(row, delimiter_of(rows[0])) for row in rows]
    is_full = all(not any(row[:margin]) and all(row[margin:]) for row in split)
    return is_full and len(set(map(len, split))) == 1


def _index_columns(header: bytes, rows: list[bytes]) -> int | None:
    """How many columns of labels stand below a header, or `None` if the line is no header.

    pandas adds such a column each time that a frame is read and saved again.
    """
    delimiter = delimiter_of(rows[0])
    names = fields(header, delimiter)
    corner = len(list(takewhile(INDEX_NAME.fullmatch, names[:-1])))
    corner = corner or int(len(names) > 3 and counts_up(names[1:]) and not counts_up(names))
    labels = names[corner:]
    are_names = len({*labels, b""}) > len(labels) and not _is_made_of_marks(b" ".join(labels))
    is_series = counts_up(labels) and bool(len(names) > 1 or cell_of(labels[0]))
    if corner > 1 and not any(names[:-1]):
        return None  # one cell after empty ones
    if not (are_names or is_series):
        return None
    is_covering = len(fields(rows[0], delimiter)) >= len(names)
    is_shifted = is_covering and not any(names[:corner]) and _is_full(rows, corner)
    is_padded = delimiter != b" " and header.rstrip(b" ").endswith(delimiter)
    if is_padded and not (are_names or is_shifted or (is_covering and _is_full(rows))):
        return None  # some columns have no label
    if (is_shifted or not corner) and _has_width(rows[0], len(names), delimiter):
        return 0 if is_series else None
    columns = corner or 1
    index = [b"".join(fields(row, delimiter)[columns - 1 : columns]) for row in rows]
    is_named = corner and (are_names or not any(map(_is_made_of_marks, index)))
    # Over one or two rows, only the gap at the corner tells a header from a title.
    is_counted = counts_up(index) and (corner or header.startswith(b"  ") or len(index) > 2)
    is_index = is_counted or (is_named and len({*index, b""}) > len(index))
    return columns if is_index and _has_width(rows[0], columns + len(labels), delimiter) else None


def _is_narrow(line: bytes, row: bytes) -> bool:
    """Whether a line of marks is not as wide as a row."""
    if len(line) == len(row) and (b" " in row or b" " not in line):
        return False
    return b" " in (cells := _cells(line, row)) or len(cells) != len(_cells(row, row))


def _skip_titles(text: bytes) -> int:
    """Where the header or the rows begin."""
    titles = []
    for offset, line in opening_lines(text):
        below = [] if is_comment(line) else _sample(text, offset + len(line) + 1)
        is_header = below and _index_columns(line, below) is not None
        if is_header or not is_title(line):
            break
        titles.append((offset, line))
    else:  # only titles: they are rows of `#`, or else the first that is no comment is reported
        if not titles or not re.fullmatch(rb"#+|#(?: [#0-8])+ *", line):
            return next((at for at, title in titles if not _REMARK.match(title + b"\n")), len(text))
    if not titles or len(titles) >= _MOST_TITLES:
        return offset if titles else 0
    rows = below if is_header else _sample(text, offset) or [line]
    rows = [row for row in rows if not is_title(row)] or rows
    for place, title in titles:
        if _could_be_row(title, rows[::-1]):
            return place
    names, width = words(title), len(words(rows[0]))
    if 2 < len(names) != width > 1 and counts_up(names) and _is_full(rows):
        cause = f"the header names {len(names)} columns, but the rows have {width}"
        raise fault_at(text, place, cause)
    return place + len(title) + 1


def total_in(titles: bytes) -> int | None:
    """The total of mines that the titles state."""
    if left := _LEFT.search(titles):
        cause = "is no total of mines: remove it, or state the total as '10 mines'"
        raise FormatError(f"{shown(left[0])} {cause}")
    totals = {int(b"".join(found).replace(b",", b"")) for found in _TOTAL.findall(titles)}
    if len(totals) > 1:
        raise FormatError(f"the titles state several totals of mines: {quote(sorted(totals))}")
    return totals.pop() if totals else None


def _without_comments(text: bytes) -> bytes:
    """`text` with its comments blanked, but for those that could be rows."""
    if b"#" not in text and b"/" not in text:
        return text
    rows = _sample(text)[::-1] or _sample(text, comments=True) or [b"#"]
    kept = cache(lambda line: line if line and _could_be_row(line, rows) else b"")
    text = _REMARK_LINES.sub(lambda run: b"\n".join(map(kept, run[0].split(b"\n"))), b"\n" + text)
    return text[1:]


def _below_first(rows: Rows, kind: str) -> Rows:
    """The rest of `rows`, if the first is no row but a heading of this kind."""
    offset, line = next(filled_lines(rows.text))
    number = rows.first_line + line_at(rows.text, offset)
    how = rows.how or f"line {number - 1} as {kind}"
    return rows._replace(text=rows.text[offset + len(line) + 1 :], first_line=number, how=how)


def _with_sizes(rows: Rows) -> Iterator[Rows]:
    """The ways to take leading numbers as `N` or `ROWS COLS`, with perhaps the total after them."""
    sample, numbers = rows.sample(), list[int]()
    for line, below in pairwise(sample):
        counts = fields(line, delimiter_of(line))
        if not all(map(_COUNT.fullmatch, counts)):
            return
        numbers += map(int, counts)
        is_pair = len(counts) == 2 and _is_narrow(line, sample[-1])
        if len(numbers) > 3:
            if is_pair and rows.size:
                cause = "is neither a row nor a total of mines: remove it, or put # before it"
                raise rows.fault(0, f"{shown(line)} {cause}")
            return
        size = numbers[0], numbers[:2][-1]
        if len(numbers) == 3 and size[1] != 2 and line.isdigit() and _PAIR.fullmatch(below):
            cause = "a list of mines needs the lines '# shape: ROWS COLS' and 'row,col' above it"
            raise rows.fault(0, f"pairs follow this count, and {cause}")
        rows = _below_first(rows, "a size")
        widths = len(below), (len(below) + 1) // 2, len(words(below)), len(_cells(below, below))
        if 0 not in size and (size[1] in widths or is_pair):
            check_dense_size(size)
            rows = rows._replace(size=size, total=numbers[2] if numbers[2:] else rows.total)
            yield rows


def _without_index(rows: Rows, columns: int, has_blank_lines: bool) -> tuple[Rows, list[bytes]]:
    """The rows without their first columns, and the labels in the last of those."""
    gaps = b" \t" if rows.delimiter == b" " else rows.delimiter
    pattern = re.compile(rb"\n(?: *([^\n%s]*)[%s]){%d}" % (gaps, gaps, columns))
    text = _BLANK_LINE.sub(b"\n", b"\n" + rows.text) if has_blank_lines else b"\n" + rows.text
    labels = [label.strip(SEPARATORS) for label in pattern.findall(text)]
    how = rows.how or "the first column as labels"
    return rows._replace(text=pattern.sub(b"\n", text)[1:], how=how), labels


def _with_labels(rows: Rows, is_window: bool) -> list[Rows]:
    """The rows without their labels, and with them too if those could be cells."""
    sample = rows.sample()
    columns = _index_columns(sample[0], sample[1:]) if len(sample) > 1 else None
    if columns is not None:
        labelled, edge = _below_first(rows, "labels"), words(sample[0])
        others = words(b" ".join(sample[1:]))
        if columns:
            labelled, index = _without_index(labelled, columns, True)
            if not (is_title(sample[0]) or counts_up(index) or is_title(b" ".join(index[:9]))):
                return [rows]
    else:
        split = [fields(row, rows.delimiter) for row in sample]
        margin = min(len(list(takewhile(not_, row))) for row in split)
        if max(map(len, split)) < margin + 2 or not counts_up([row[margin] for row in split]):
            return [rows]
        others = [field for row in split for field in row[margin + 1 :] if field]
        labelled, edge = _without_index(rows, margin + 1, _is_full(sample, margin))
        if not counts_up(edge):
            return [rows]
    are_truths = {word.lower() for word in others} <= {b"true", b"false"}
    is_binary = not are_truths and all(cell_of(label) in (b"0", b"1") for label in edge)
    if is_binary and not columns and (set(others) <= set(edge) or edge != [b"0", b"1"]):
        return [rows]  # they are spelled like the other cells of a grid of 0 and 1
    is_short = len(edge) <= (len(DIGITS) if is_window else _SHORT_EDGE)
    could_be_cells = is_short and all(len(word) == 1 for word in (*edge, *others))
    ways = [labelled._replace(is_labelled=True), rows._replace(how="every line as a row")]
    return ways[: 1 + could_be_cells]


def ways_to_find_rows(text: bytes, is_window: bool = False) -> list[Rows]:
    r"""Each way to tell the rows of decoded `text` from its heading, the likeliest first.

    >>> [rows.text for rows in ways_to_find_rows(b"My board\n2 2\n? ?\n? 1\n")]
    [b'2 2\n? ?\n? 1\n', b'? ?\n? 1\n']
    """
    start = _skip_titles(text)
    body = _without_comments(text[start:])
    first = next(filled_lines(body), None)
    if first is None:
        raise FormatError(NO_BOARD)
    _, *closing_comments = text.rsplit(b"\n", len(body) - len(body.rstrip(b"\n")))
    total = total_in(text[:start] + b"\n".join(closing_comments))
    whole = Rows(body, line_at(text, start), delimiter_of(first[1]), total=total)
    sized = [each._replace(delimiter=delimiter_of(each.sample()[0])) for each in _with_sizes(whole)]
    is_row = not (sized and _is_narrow(first[1], whole.sample()[-1]))
    ways = [way for way in _with_labels(whole, is_window) if is_row or way.is_labelled]
    return ways + [way for rows in sized for way in _with_labels(rows, is_window)]
