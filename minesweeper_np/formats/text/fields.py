"""Rows with separators, quotes and spelled-out values, squeezed to one byte per cell.

The few lines that need judgement are split in Python, by `fields`. The grid itself goes through
`squeeze`, which works on masks of its bytes, a stretch of lines at a time to stay in the cache.
"""

import re
from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from minesweeper_np.core.arrays import Bools
from minesweeper_np.formats.board import shown
from minesweeper_np.formats.text.marks import ADVICE, NEGATIVE_MARKS

NEWLINE, SPACE = b"\n "
DELIMITERS = b";,\t"
QUOTES = b"\"'"
SEPARATORS = b" " + DELIMITERS + QUOTES
TO_SPACES = bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS))
_SPELLED_DIGIT = re.compile(rb"\+?(\d|-[12])(?:[.,]0*)?(?:e[+-]?0+)?")
_SPELLED_TRUTH = {b"true": b"1", b"false": b"0"}
_RUN_BYTES = 2**19


def words(line: bytes) -> list[bytes]:
    """What stands between separators of any kind."""
    return line.translate(TO_SPACES).split()


def delimiter_of(line: bytes) -> bytes:
    """What separates the fields of a line: a semicolon, a comma, a tab, or else a space."""
    if b"\t" in line.strip() and b";" not in line and not re.search(rb",(?!0+\s)", line + b" "):
        return b"\t"  # any commas are decimal ones
    for delimiter in (b";", b","):
        if delimiter in line:
            return delimiter
    return b"\t" if b"\t" in line and len(words(line)) < 2 else b" "


def fields(line: bytes, delimiter: bytes) -> list[bytes]:
    """The fields of one line, unquoted, without the empty ones at its end."""
    if delimiter == b" ":
        return words(line)
    parts = line.rstrip(SEPARATORS).split(delimiter)
    is_padded = any(byte in line for byte in SEPARATORS.replace(delimiter, b""))
    return [part.strip(SEPARATORS) for part in parts] if is_padded else parts


def cell_of(token: bytes) -> bytes | None:
    """The one character that a token stands for, if any.

    >>> cell_of(b"*"), cell_of(b"1.000e+00"), cell_of(b"FALSE"), cell_of(b"0.5")
    (b'*', b'1', b'0', None)
    """
    if len(token) == 1:
        return token
    digit = _SPELLED_DIGIT.fullmatch(token.lower())
    return NEGATIVE_MARKS.get(digit[1], digit[1]) if digit else _SPELLED_TRUTH.get(token.lower())


def word_starts(ink: Bools) -> Bools:
    """The first byte of each stretch of `ink`."""
    starts = ink.copy()
    starts[1:] &= ~ink[:-1]
    return starts


def squeeze(body: bytes, delimiter: bytes, fault: Callable[[int, str], Exception]) -> bytes:
    r"""The same lines with one byte per field, or a space for none. `fault` makes a line's error.

    >>> squeeze(b'1.0,"0",TRUE\n*, ,1\n', b",", ValueError)
    b'101\n* 1\n'
    """
    pieces, start = [], 0
    while start < len(body):
        end = body.find(b"\n", start + _RUN_BYTES) + 1 or len(body)
        piece, stranger = _squeeze_stretch(body[start:end], delimiter)
        pieces.append(piece)
        if stranger:
            raise fault(b"".join(pieces).count(b"\n"), f"{shown(stranger)} is not a cell; {ADVICE}")
        start = end
    return b"".join(pieces)


def _squeeze_stretch(stretch: bytes, delimiter: bytes) -> tuple[bytes, bytes]:
    """The squeezed lines, or else the text before the first token that is no cell, and that."""
    data = np.frombuffer(stretch, np.uint8)
    ends = (data == delimiter[0]) | (data == NEWLINE)
    is_padded = any(byte in stretch for byte in SEPARATORS.replace(delimiter, b""))
    if not (is_padded or ends[0] or (ends[1:] == ends[:-1]).any()):  # every field is one byte
        return stretch.translate(None, delimiter), b""
    if delimiter != b" ":  # every field, the last too, is to end in a separator
        padding = (b" \t" + QUOTES).replace(delimiter, b"")
        stretch = stretch.translate(None, padding).replace(b"\n", b" \n")
    spaces = TO_SPACES if delimiter == b" " else bytes.maketrans(delimiter, b" ")
    data = np.frombuffer(bytearray(stretch.translate(spaces)), np.uint8)
    space, newline = data == SPACE, data == NEWLINE
    ink = ~(space | newline)
    starts = word_starts(ink)
    firsts = np.flatnonzero(starts[:-1] & ink[1:])  # of the longer tokens
    lengths = np.flatnonzero(ink[:-1] & ~starts[:-1] & ~ink[1:]) + 1 - firsts
    while firsts.size:  # one round for each spelling, in the order of the file
        token = data[firsts[0] : firsts[0] + lengths[0]].tobytes()
        if (cell := cell_of(token)) is None:
            return stretch[: firsts[0]], token
        strings = sliding_window_view(data, len(token)).view(f"S{len(token)}")[:, 0]
        same = lengths == len(token)
        same[same] = strings[firsts[same]] == np.array(token)
        data[firsts[same]] = cell[0]
        firsts, lengths = firsts[~same], lengths[~same]
    space[1:] &= ~ink[:-1]  # what is left ends an empty field
    keep = starts | newline if delimiter == b" " else starts | newline | space
    return data.compress(keep).tobytes(), b""
