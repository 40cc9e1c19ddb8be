"""Layouts as bitmaps in one line of text. They are only parsed, never fetched.

A link of llamasweeper or PTTACG is `...?b=SIZE&m=MINES`. A game ID of Mines, from Simon Tatham's
puzzles, is `W[xH][nMINES]:[x,y,][m|u]HEX`, where the settings `a`, `X` and `Y` do not change the
layout. `m` marks a masked bitmap: each half of its bytes is XORed with SHA-1 hashes of the other.

Both write the cells row by row in the digits `0-9a-v`, high bit first, padded with zeros.
"""

import hashlib
import re
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_shape, check_dense_size
from minesweeper_np.core.codes import PRESETS, Shape
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.formats.board import Board, fault_at, shown, size_words
from minesweeper_np.formats.text.headings import filled_lines, opening_lines
from minesweeper_np.formats.text.marks import SEPARATORS

_DIGITS = b"0123456789abcdefghijklmnopqrstuv"
_VALUES = bytes(range(len(_DIGITS)))
_LINK = re.compile(rb"\S*[?&][bm]=|[bm]=\S*&", re.IGNORECASE)
_ADDRESS = re.compile(rb"\s*[a-z]+://\S*\s*", re.IGNORECASE)
_AROUND = SEPARATORS + b"<>"  # what may enclose a link
_LEVELS = {b"1": "beginner", b"2": "intermediate", b"3": "expert"}
_SHAPES = {size: PRESETS[level].shape for size, level in _LEVELS.items()}
_LINK_BITS = 5
MAX_SIDE = 100  # of both sites' editors
_ID = re.compile(
    rb"""(?:\S*\#)?                                  # the web version puts the ID after a #
    (?P<cols>\d{1,30})(?:(?-i:x)(?P<rows>\d{1,30})|X(?P<capital_rows>\d{1,30})(?![\dY]))?
    (?:n(?P<mines>\d{1,30}))?(?:a|[XY]\d{1,30})*(?P<kind>[:\#])
    (?:(?P<x>\d{1,30}),(?P<y>\d{1,30}),)?(?P<form>[mur]?)(?P<digits>\S*)""",
    re.VERBOSE | re.IGNORECASE,
)
_ID_BITS = 4
_FREE_CELLS = 9  # Mines wants room for an opening, even when it is given the layout


def _from_digits(digits: bytes, bits_per_digit: int, shape: Shape) -> Bools:
    """The bitmap, `(rows, cols)`.

    >>> _from_digits(b"a4", 4, (2, 3)).astype(int)
    array([[1, 0, 1],
           [0, 0, 1]])
    """
    check_dense_size(as_shape(shape))
    cells, digits = shape[0] * shape[1], digits.lower()
    if strangers := digits.translate(None, _DIGITS[: 2**bits_per_digit]):
        raise FormatError(f"unknown character {shown(strangers[:1])} among the mines")
    expected = -(-cells // bits_per_digit)
    if len(digits) != expected:
        raise FormatError(
            f"the mines are {'cut short' if len(digits) < expected else 'too long'}: "
            f"{size_words(shape)} take {expected} characters, got {len(digits)}"
        )
    values = np.frombuffer(digits.translate(bytes.maketrans(_DIGITS, _VALUES)), np.uint8)
    bits = np.unpackbits(values).reshape(-1, 8)[:, -bits_per_digit:].ravel()
    if bits[cells:].any():
        raise FormatError(f"the last character puts a mine outside a board of {size_words(shape)}")
    return bits[:cells].astype(bool).reshape(shape)


def _to_digits(layout: Bools, bits_per_digit: int) -> bytes:
    """The inverse of `_from_digits`."""
    bits = np.pad(layout.ravel(), (0, -layout.size % bits_per_digit)).reshape(-1, bits_per_digit)
    values = np.packbits(bits, axis=1) >> (8 - bits_per_digit)
    return values.tobytes().translate(bytes.maketrans(_VALUES, _DIGITS))


def _parameter(link: bytes, name: bytes) -> bytes:
    values: list[bytes] = re.findall(rb"(?i)(?:^|[?&]|&amp;)%s=([^&#]*)" % name, link)
    if len(values) != 1:
        fault = "more than once" if values else "nowhere; is it cut short?"
        raise FormatError(f"a link needs ?b=SIZE&m=MINES, and this has {name.decode()}= {fault}")
    return values[0]


def _shape(size: bytes) -> Shape:
    if size in _SHAPES:
        return _SHAPES[size]
    if not re.fullmatch(rb"\d{2,40}", size):
        raise FormatError(f"b must be 1, 2, 3, or the width and then the height, got {shown(size)}")
    middle = len(size) // 2  # in an old link of odd length the width is the shorter
    return int(size[middle:]), int(size[:middle])


def _read_link(link: bytes) -> Board:
    shape = _shape(_parameter(link, b"b"))
    return Board(_from_digits(_parameter(link, b"m"), _LINK_BITS, shape))


def write_link(layout: Bools) -> bytes:
    """The part of a link from its `?` on, which is the same for every site."""
    rows, cols = layout.shape
    digits = len(str(max(rows, cols)))
    sizes = {shape: size for size, shape in _SHAPES.items()}
    size = sizes.get((rows, cols), b"%0*d%0*d" % (digits, cols, digits, rows))
    return b"?b=%s&m=%s\n" % (size, _to_digits(layout, _LINK_BITS))


def _is_game_id(line: bytes) -> bool:
    """Whether a line is a game ID, or a link that ends in one."""
    found = _ID.fullmatch(unquote_to_bytes(line))
    if found is None or found["mines"]:
        return found is not None
    if found["kind"] == b"#":  # a seed, unless it is a row of cells, such as `1#1`
        return b"/" in line or bool(found["rows"] and found["digits"].isalnum())
    if found["rows"] or found["capital_rows"]:
        return True
    # With one side alone, it must not be a time of day or a numbered title.
    is_whole = len(found["digits"]) == -(-(int(found["cols"]) ** 2) // _ID_BITS)
    return is_whole or bool(found["x"] or (found["form"] and found["digits"]))


def _stream(seed: Bytes, length: int) -> Bytes:
    seeded = hashlib.sha1(seed.tobytes(), usedforsecurity=False)
    blocks = []
    for counter in range(-(-length // seeded.digest_size)):
        block = seeded.copy()
        block.update(b"%d" % counter)
        blocks.append(block.digest())
    return np.frombuffer(b"".join(blocks), np.uint8)[:length]


def _unmask(masked: Bools) -> Bools:
    """The bitmap under the mask, in the same shape."""
    packed = np.packbits(masked)
    first, second = packed[: len(packed) // 2], packed[len(packed) // 2 :]
    second ^= _stream(first, len(second))
    second[-1] &= 0xFF << (-masked.size % 8) & 0xFF  # the padding was clear when it was hashed
    first ^= _stream(second, len(first))
    return np.unpackbits(packed, count=masked.size).astype(bool).reshape(masked.shape)


def _read_game_id(line: bytes) -> Board:
    """The layout and its first click."""
    found = _ID.fullmatch(unquote_to_bytes(line))
    if found is None or found["kind"] == b"#" or found["form"].lower() == b"r":
        raise FormatError(
            "this game ID holds no layout, only a random seed: "
            "copy the game ID after the first click"
        )
    shape = int(found["rows"] or found["capital_rows"] or found["cols"]), int(found["cols"])
    layout = _from_digits(found["digits"], _ID_BITS, shape)
    if found["form"].lower() == b"m":
        layout = _unmask(layout)
    if found["mines"] and int(found["mines"]) != layout.sum():
        raise FormatError(f"the ID says {int(found['mines'])} mines, but holds {layout.sum()}")
    if found["x"] is None:
        return Board(layout)
    row, col = int(found["y"]), int(found["x"])
    if row >= shape[0] or col >= shape[1]:
        raise FormatError(f"the first click {col},{row} is outside a board of {size_words(shape)}")
    return Board(layout, click=(row, col))


def _reader_of(line: bytes) -> Callable[[bytes], Board] | None:
    return _read_game_id if _is_game_id(line) else _read_link if _LINK.match(line) else None


def read(text: bytes) -> list[Board]:
    """The links and game IDs of a text that holds one per line below any titles, or none."""
    starts = (offset for offset, line in opening_lines(text) if _reader_of(line.strip(_AROUND)))
    start, boards = next(starts, len(text)), []
    for offset, line in filled_lines(text, start, comments=False):
        reader = _reader_of(line := line.strip(_AROUND))
        if reader is None:
            raise fault_at(text, offset, f"{shown(line)} is neither a link nor a game ID")
        try:
            boards.append(reader(line))
        except MinesweeperError as error:
            raise (fault_at(text, offset, str(error)) if b"\n" in text[:-1] else error) from None
    if not boards and _ADDRESS.fullmatch(text):
        raise FormatError("links are never fetched, and this one has no ?b=SIZE&m=MINES in it")
    return boards


def write_game_id(layout: Bools) -> bytes:
    """An unmasked ID with no first click. A count of mines that Mines would reject is left out."""
    (rows, cols), mines = layout.shape, layout.sum()
    if layout.size < _FREE_CELLS:
        raise FormatError(
            f"Tatham's Mines needs at least {_FREE_CELLS} cells, got {size_words(layout.shape)}"
        )
    count = b"n%d" % mines if 1 <= mines <= layout.size - _FREE_CELLS else b""
    return b"%dx%d%s:u%s\n" % (cols, rows, count, _to_digits(layout, _ID_BITS))
