"""Row-major bitmaps written in the digits `0-9a-v`, high bit first, padded with zeros."""

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.checks import as_shape, check_dense_size
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import shown, size_words

_DIGITS = b"0123456789abcdefghijklmnopqrstuv"
_VALUES = bytes(range(len(_DIGITS)))


def from_digits(digits: bytes, bits_per_digit: int, shape: Shape) -> Bools:
    """The bitmap, `(rows, cols)`.

    >>> from_digits(b"a4", 4, (2, 3)).astype(int)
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


def to_digits(layout: Bools, bits_per_digit: int) -> bytes:
    """The inverse of `from_digits`."""
    bits = np.pad(layout.ravel(), (0, -layout.size % bits_per_digit)).reshape(-1, bits_per_digit)
    values = np.packbits(bits, axis=1) >> (8 - bits_per_digit)
    return values.tobytes().translate(bytes.maketrans(_VALUES, _DIGITS))
