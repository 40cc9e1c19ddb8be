"""The rows of a grid, without a size line, column labels and row numbers.

The danger is to keep labels as cells, or to drop cells as labels. Labels that count up are safe to
drop, because no true counts go 0, 1, 2 or 1, 2 along a whole edge. Only 0, 1 in a grid of 0 and 1
could be both, and it is kept as cells.
"""

import re
from itertools import islice, takewhile
from operator import not_
from typing import NamedTuple

from minesweeper_np.core.checks import check_dense_size
from minesweeper_np.core.codes import Shape
from minesweeper_np.formats.board import at_line, line_at, shown
from minesweeper_np.formats.text.headings import (
    filled_lines,
    has_width,
    rows_from,
    skip_titles,
    without_comments,
)
from minesweeper_np.formats.text.tokens import (
    SEPARATORS,
    cell_of,
    counts_up,
    delimiter_of,
    fields,
    words,
)

_BLANK_LINE = re.compile(rb"\n[%s]+(?=\n)" % SEPARATORS)


class Body(NamedTuple):
    """The rows of a grid, and the blank lines around them."""

    text: bytes
    first_line: int
    delimiter: bytes
    size: Shape | None = None  # from a line `rows cols`, which is then line `first_line - 1`
    labelled: bool = False  # labels framed it, so empty fields at its edges are no padding
    total: int | None = None  # the number of mines, if it is given with the size
    rules: tuple[int, ...] = ()  # the blank lines that were a part of a frame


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
    as_wide = len(labels) == len(words(below)) or has_width(below, len(labels), delimiter_of(below))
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
    start, labelled = skip_titles(text) if has_heading else (0, 0)
    sample = rows_from(text, start)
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
        without_comments(text[start:], rows), first_line, delimiter, size, is_numbered, total
    )
    return _without_index(body, rows, labelled) if has_heading else body
