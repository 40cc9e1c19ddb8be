"""Game IDs of Mines, from Simon Tatham's puzzles: `W[xH][nMINES]:[x,y,][m|u]HEX`.

A square board may give one side. The settings `a`, `X` and `Y` do not change the layout.
`m` marks a masked bitmap. Its bytes are split in two, and each half is XORed with a stream of SHA-1
hashes of the other.
"""

import hashlib
import re
from urllib.parse import unquote_to_bytes

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import Board, size_words
from minesweeper_np.formats.packed.digit_bitmaps import from_digits, to_digits

_ID = re.compile(
    rb"""(?:\S*\#)?                                  # the web version puts the ID after a #
    (?P<cols>\d{1,30})(?:(?-i:x)(?P<rows>\d{1,30})|X(?P<capital_rows>\d{1,30})(?![\dY]))?
    (?:n(?P<mines>\d{1,30}))?(?:a|[XY]\d{1,30})*(?P<kind>[:\#])
    (?:(?P<x>\d{1,30}),(?P<y>\d{1,30}),)?(?P<form>[mur]?)(?P<digits>\S*)""",
    re.VERBOSE | re.IGNORECASE,
)
_BITS_PER_DIGIT = 4
_FREE_CELLS = 9  # Mines wants room for an opening, even when it is given the layout


def recognizes(line: bytes) -> bool:
    """Whether a line is a game ID, or a link that ends in one."""
    found = _ID.fullmatch(unquote_to_bytes(line))
    if found is None or found["mines"]:
        return found is not None
    if found["kind"] == b"#":  # a seed, unless it is a row of cells, such as `1#1`
        return b"/" in line or bool(found["rows"] and found["digits"].isalnum())
    if found["rows"] or found["capital_rows"]:
        return True
    # With one side alone, it must not be a time of day or a numbered title.
    is_whole = len(found["digits"]) == -(-(int(found["cols"]) ** 2) // _BITS_PER_DIGIT)
    return is_whole or bool(found["x"] or (found["form"] and found["digits"]))


def _stream(seed: Bytes, length: int) -> Bytes:
    seeded = hashlib.sha1(seed.tobytes(), usedforsecurity=False)
    blocks = []
    for counter in range(-(-length // seeded.digest_size)):
        block = seeded.copy()
        block.update(b"%d" % counter)
        blocks.append(block.digest())
    return np.frombuffer(b"".join(blocks), np.uint8)[:length]


def unmask(masked: Bools) -> Bools:
    """The bitmap under the mask, in the same shape."""
    packed = np.packbits(masked)
    first, second = packed[: len(packed) // 2], packed[len(packed) // 2 :]
    second ^= _stream(first, len(second))
    second[-1] &= 0xFF << (-masked.size % 8) & 0xFF  # the padding was clear when it was hashed
    first ^= _stream(second, len(first))
    return np.unpackbits(packed, count=masked.size).astype(bool).reshape(masked.shape)


def read(line: bytes) -> Board:
    """The layout and its first click."""
    found = _ID.fullmatch(unquote_to_bytes(line))
    if found is None or found["kind"] == b"#" or found["form"].lower() == b"r":
        raise FormatError(
            "this game ID holds no layout, only a random seed: "
            "copy the game ID after the first click"
        )
    shape = int(found["rows"] or found["capital_rows"] or found["cols"]), int(found["cols"])
    layout = from_digits(found["digits"], _BITS_PER_DIGIT, shape)
    if found["form"].lower() == b"m":
        layout = unmask(layout)
    if found["mines"] and int(found["mines"]) != layout.sum():
        raise FormatError(f"the ID says {int(found['mines'])} mines, but holds {layout.sum()}")
    if found["x"] is None:
        return Board(layout)
    row, col = int(found["y"]), int(found["x"])
    if row >= shape[0] or col >= shape[1]:
        raise FormatError(f"the first click {col},{row} is outside a board of {size_words(shape)}")
    return Board(layout, click=(row, col))


def write(layout: Bools) -> bytes:
    """An unmasked ID with no first click. A count of mines that Mines would reject is left out."""
    (rows, cols), mines = layout.shape, layout.sum()
    if layout.size < _FREE_CELLS:
        raise FormatError(
            f"Tatham's Mines needs at least {_FREE_CELLS} cells, got {size_words(layout.shape)}"
        )
    count = b"n%d" % mines if 1 <= mines <= layout.size - _FREE_CELLS else b""
    return b"%dx%d%s:u%s\n" % (cols, rows, count, to_digits(layout, _BITS_PER_DIGIT))
