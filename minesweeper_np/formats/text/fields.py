"""Rows with separators, quotes and spelled-out values, squeezed to one byte per cell.

The few lines that need judgement are split in Python, by `fields`. The grid itself goes through
`squeeze`, which works on masks of its bytes, a stretch of lines at a time to stay in the cache.
"""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from minesweeper_np.core.arrays import Bools, Bytes, Ints
from minesweeper_np.formats.board import at_line, shown
from minesweeper_np.formats.text.marks import ADVICE, NEGATIVE_MARKS

NEWLINE, SPACE = b"\n "
DELIMITERS = b";,\t"
QUOTES = b"\"'"
SEPARATORS = b" " + DELIMITERS + QUOTES
_TO_SPACES = bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS))
_SPELLED_DIGIT = re.compile(rb"\+?(\d|-[12])(?:[.,]0*)?(?:e[+-]?0+)?")
_SPELLED_TRUTH = {b"true": b"1", b"false": b"0"}
_RUN_BYTES = 2**19


def words(line: bytes) -> list[bytes]:
    """What stands between separators of any kind."""
    return line.translate(_TO_SPACES).split()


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


def squeeze(body: bytes, delimiter: bytes, first_line: int) -> bytes:
    r"""The same lines with one byte per field. An empty field becomes a space.

    >>> squeeze(b'1.0,"0",TRUE\n*, ,1\n', b",", 1)
    b'101\n* 1\n'
    """
    pieces, start = [], 0
    while start < len(body):
        end = body.find(b"\n", start + _RUN_BYTES) + 1 or len(body)
        stretch = body[start:end]
        pieces.append(_squeeze_stretch(stretch, delimiter, first_line))
        first_line += pieces[-1].count(b"\n")
        start = end
    return b"".join(pieces)


def _alternates(stretch: bytes, delimiter: bytes) -> bool:
    """Whether every field is one byte, with nothing round it."""
    data = np.frombuffer(stretch, np.uint8)
    ends = (data == delimiter[0]) | (data == NEWLINE)
    is_padded = any(byte in stretch for byte in SEPARATORS.replace(delimiter, b""))
    return not (is_padded or ends[0] or (ends[1:] == ends[:-1]).any())


def _squeeze_stretch(stretch: bytes, delimiter: bytes, first_line: int) -> bytes:
    if _alternates(stretch, delimiter):
        return stretch.translate(None, delimiter)
    if delimiter == b" ":
        stretch = stretch.translate(_TO_SPACES)
    else:  # every field, the last too, now ends in a space
        padding = (b" \t" + QUOTES).replace(delimiter, b"")
        stretch = stretch.translate(bytes.maketrans(delimiter, b" "), padding).replace(
            b"\n", b" \n"
        )
    data = np.frombuffer(stretch, np.uint8).copy()
    space, newline = data == SPACE, data == NEWLINE
    ink = ~(space | newline)
    starts = word_starts(ink)
    if not np.array_equal(starts, ink):
        _respell(data, starts, ink, first_line)
    keep = starts | newline
    if delimiter != b" ":
        space[1:] &= ~ink[:-1]
        keep |= space
    return data.compress(keep).tobytes()


def _respell(data: Bytes, starts: Bools, ink: Bools, first_line: int) -> None:
    """Overwrite the first byte of each longer token with the cell that it spells."""
    firsts = np.flatnonzero(starts[:-1] & ink[1:])
    lengths = np.flatnonzero(ink[:-1] & ~starts[:-1] & ~ink[1:]) + 1 - firsts
    while firsts.size:  # one round for each spelling, in the order of the file
        token = data[firsts[0] : firsts[0] + lengths[0]].tobytes()
        cell = cell_of(token)
        if cell is None:
            line = first_line + int(np.count_nonzero(data[: firsts[0]] == NEWLINE))
            raise at_line(line, f"{shown(token)} is not a cell; {ADVICE}")
        same = _spelled(token, data, firsts, lengths)
        data[firsts[same]] = cell[0]
        firsts, lengths = firsts[~same], lengths[~same]


def _spelled(token: bytes, data: Bytes, firsts: Ints, lengths: Ints) -> Bools:
    same: Bools = lengths == len(token)
    strings = sliding_window_view(data, len(token)).view(f"S{len(token)}")[:, 0]
    same[same] = strings[firsts[same]] == np.array(token)
    return same
