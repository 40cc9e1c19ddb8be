"""llamasweeper and PTTACG links, `...?b=SIZE&m=MINES`. They are only parsed, never fetched."""

import re

from minesweeper_np.engine.arrays import Bools
from minesweeper_np.engine.codes import PRESETS, Shape
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.formats.bitmaps import from_digits, to_digits
from minesweeper_np.formats.board import Board, shown

_LINK = re.compile(rb"[a-z]+://|(?:\S*[?&])?[bm]=", re.IGNORECASE)
_SHAPES = {
    b"1": PRESETS["beginner"].shape,
    b"2": PRESETS["intermediate"].shape,
    b"3": PRESETS["expert"].shape,
}
_BITS_A_DIGIT = 5


def recognizes(line: bytes) -> bool:
    """Whether a line is a link."""
    return bool(_LINK.match(line))


def _parameter(link: bytes, name: bytes) -> bytes:
    values: list[bytes] = re.findall(rb"(?i)(?:^|[?&]|&amp;)%s=([^&#]*)" % name, link)
    if len(values) != 1:
        raise FormatError(
            f"a link must hold its board as ?b=SIZE&m=MINES, since links are never fetched; "
            f"this one gives {name.decode()}= {len(values)} times"
        )
    return values[0]


def _shape(size: bytes) -> Shape:
    if size in _SHAPES:
        return _SHAPES[size]
    if not re.fullmatch(rb"\d{2,40}", size):
        raise FormatError(f"b must be 1, 2, 3, or the width and then the height, got {shown(size)}")
    middle = len(size) // 2  # in an old link of odd length the width is the shorter
    return int(size[middle:]), int(size[:middle])


def read(link: bytes) -> Board:
    """The layout."""
    shape = _shape(_parameter(link, b"b"))
    return Board(from_digits(_parameter(link, b"m"), _BITS_A_DIGIT, shape))


def write(layout: Bools) -> bytes:
    """The part of a link from its `?` on, which is the same for every site."""
    rows, cols = layout.shape
    digits = len(str(max(rows, cols)))
    sizes = {shape: size for size, shape in _SHAPES.items()}
    size = sizes.get((rows, cols), b"%0*d%0*d" % (digits, cols, digits, rows))
    return b"?b=%s&m=%s\n" % (size, to_digits(layout, _BITS_A_DIGIT))
