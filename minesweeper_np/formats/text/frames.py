"""Frames drawn with `|`, `+` and `-`, which include Markdown tables, and cells in brackets.

The bars either part every cell, or only enclose the rows and perhaps their labels. A line of dashes
is a part of the frame, unless it is laid out like the rows.
"""

import re

from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.text.headings import counts_up
from minesweeper_np.formats.text.marks import MARKS, cell_of

_BOX_DRAWING = {
    **dict.fromkeys(range(0x2500, 0x2580), "+"),
    **dict.fromkeys(map(ord, "─━═—"), "-"),
    **dict.fromkeys(map(ord, "│┃║"), "|"),
}
_RULE = re.compile(rb"[ \t|+:]*[-=_][-=_ \t|+:]*")
# A line of cells and bars, unlike a title that has a bar in it.
_BARRED_ROW = re.compile(
    rb"(?im)^(?=.*\|)(?: *\w *\|)?(?:[%s \t|]|true|false)*+$" % re.escape(MARKS)
)
_BRACKETED_ROW = re.compile(rb"(?m)^(?: *\[[^\[\],\n]{1,3}\]){2,}+ *$")  # such as [1][ ][#]
_BRACKETS = re.compile(rb"\] *\[|[\[\]]")
_CORNER = re.compile(rb"^ *\+[-=]+[-=+]*\+ *$", re.MULTILINE)
_OUTLINE = bytes(byte if byte in b" |" else ord("?") for byte in range(256))


def _find_rules(lines: list[bytes]) -> list[int]:
    """The lines that are only frame."""
    dashed = {number for number, line in enumerate(lines) if _RULE.fullmatch(line)}
    rows = [line for number, line in enumerate(lines) if b"|" in line and number not in dashed]
    outlines, inked = {row.rstrip().translate(_OUTLINE) for row in rows}, set(b"".join(rows))
    second = next((number + 1 for number, line in enumerate(lines) if b"|" in line), None)
    return [
        number
        for number in sorted(dashed)
        if lines[number].rstrip().translate(_OUTLINE) not in outlines
        or lines[number].translate(None, b"-_| ")
        or (number == second and not set(lines[number]) <= inked)  # as in every Markdown table
    ]


def _split_at_bars(rows: list[bytes]) -> list[list[bytes]]:
    """The fields of each row, without the nothing that lies outside a frame."""
    fields = [row.split(b"|") for row in rows]
    first = int(not any(row[0].strip() for row in fields))
    last = -1 if not any(row[-1].strip() for row in fields) else None
    return [row[first:last] for row in fields]


def _are_row_labels(fields: list[list[bytes]]) -> bool:
    """Whether the first field of each row labels a second one, which holds all of its cells."""
    if not fields or not all(len(row) in (2, 3) for row in fields):
        return False
    labels = [row[0].strip() for row in fields if row[0].strip()]
    is_counted = counts_up(labels) or counts_up(labels[::-1])
    return is_counted and any(row[1].strip() and not cell_of(row[1].strip()) for row in fields)


def _is_ruler(line: bytes) -> bool:
    """Whether a line outside the bars labels the columns."""
    return bool(line.strip()) and not line.translate(None, b"0123456789 \t|")


def without_frame(text: bytes) -> tuple[bytes, tuple[int, ...]]:
    r"""Decoded `text` with any frame taken out, and the lines that were only frame.

    >>> without_frame(b"+---+---+\n| 1 | x |\n+---+---+\n")
    (b'\n 1 ; x \n\n', (1, 3))
    """
    if not text.isascii():
        text = text.decode().translate(_BOX_DRAWING).encode()
    if b"[" in text:
        text = _BRACKETED_ROW.sub(lambda row: _BRACKETS.sub(b"|", row[0]), text)
    if not ((b"|" in text and _BARRED_ROW.search(text)) or (b"+" in text and _CORNER.search(text))):
        return text, ()
    lines = text.split(b"\n")
    rules = _find_rules(lines)
    for number in rules:
        lines[number] = b""
    barred = [number for number, line in enumerate(lines) if b"|" in line]
    fields = dict(zip(barred, _split_at_bars([lines[number] for number in barred]), strict=True))
    top = barred[0] if barred else 0
    if barred and top + 1 in rules and top - 1 not in rules and not lines[top].strip(b" |"):
        fields[top] = []  # the empty header of a Markdown table
        if any(not field.strip() for row in fields.values() for field in row):
            cause = "could be an empty header or a row: label the columns 1, 2, 3 in the header"
            raise FormatError(f"line {top + 1}: this {cause}")
    if _are_row_labels([row for row in fields.values() if row]):
        fields = {
            number: row[1:2] if row and row[0].strip() else [] for number, row in fields.items()
        }
    is_table = any(len(row) > 1 for row in fields.values())
    for number, line in enumerate(lines):
        if number in fields:
            lines[number] = b";".join(fields[number])
        elif fields and not is_table and _is_ruler(line):
            lines[number] = b""
    return b"\n".join(lines), tuple(number + 1 for number in rules)
