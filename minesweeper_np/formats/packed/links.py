"""llamasweeper and PTTACG links, `...?b=SIZE&m=MINES`. They are only parsed, never fetched."""

import re

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.codes import PRESETS, Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import Board, shown, size_words
from minesweeper_np.formats.packed.digit_bitmaps import from_digits, to_digits

_LINK = re.compile(rb"(?:\S*[?&])?[bm]=", re.IGNORECASE)
_ADDRESS = re.compile(rb"\s*[a-z]+://\S*\s*", re.IGNORECASE)
_SHAPES = {
    b"1": PRESETS["beginner"].shape,
    b"2": PRESETS["intermediate"].shape,
    b"3": PRESETS["expert"].shape,
}
_BITS_PER_DIGIT = 5
MAX_SIDE = 100  # of both sites' editors


def recognizes(line: bytes) -> bool:
    """Whether a line is a link to a board."""
    return bool(_LINK.match(line))


def refuse_other_links(text: bytes) -> None:
    """Say so if `text` is a link with no board in it."""
    if _ADDRESS.fullmatch(text):
        raise FormatError("links are never fetched, and this one has no ?b=SIZE&m=MINES in it")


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


def read(link: bytes) -> Board:
    """The layout."""
    shape = _shape(_parameter(link, b"b"))
    return Board(from_digits(_parameter(link, b"m"), _BITS_PER_DIGIT, shape))


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse a board that the sites would not open."""
    if max(shape) > MAX_SIDE:
        raise FormatError(
            f"llamasweeper and PTTACG take at most {MAX_SIDE} cells per side, "
            f"got {size_words(shape)}"
        )


def write(layout: Bools) -> bytes:
    """The part of a link from its `?` on, which is the same for every site."""
    rows, cols = layout.shape
    digits = len(str(max(rows, cols)))
    sizes = {shape: size for size, shape in _SHAPES.items()}
    size = sizes.get((rows, cols), b"%0*d%0*d" % (digits, cols, digits, rows))
    return b"?b=%s&m=%s\n" % (size, to_digits(layout, _BITS_PER_DIGIT))
