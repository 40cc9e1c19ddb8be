"""A flood on a small board of letters, by arithmetic on Python's big integers.

On a few thousand cells, the fixed cost of each NumPy or SciPy call outweighs its work. So the
whole board becomes one integer, with a blank after each row: first with a byte per cell, to count
the mines, and then with a bit per cell, to grow the opening a ring at a time.
"""

_MOST_RINGS = 128  # by then, labelling would have been as quick

_ONE_IF_MINE = bytes(code == ord("M") for code in range(256))
_SIXTEEN_UNLESS_COVERED_SAFE = bytes(16 * (code != ord("E")) for code in range(256))
_DIGIT_ONE_IF_ZERO = b"1".ljust(256, b"0")
_ALL_BITS_IF_DIGIT_ONE = bytes(255 * (code == ord("1")) for code in range(256))
# XORed onto an E, these give the letter for each count. Other cells get 0, and so stay as they are.
_CHANGE_FOR_COUNT = bytes(code ^ ord("E") for code in b"B12345678").ljust(256, b"\0")


def _number(text: bytes, table: bytes) -> int:
    return int.from_bytes(text.translate(table))


def _box_sum(cells: int, width: int) -> int:
    """The sum of each 3x3 box, at a byte per cell."""
    cells += (cells << 8) + (cells >> 8)
    return cells + (cells << 8 * width) + (cells >> 8 * width)


def flood_text(text: bytes, width: int, start: int) -> bytes | None:
    """`text` after a click on the zero at `start`, or None if the opening is too long.

    Each row of `width` bytes ends in a blank.
    """
    size = len(text)
    counts = _box_sum(_number(text, _ONE_IF_MINE), width)
    counts += _number(text, _SIXTEEN_UNLESS_COVERED_SAFE)
    codes = counts.to_bytes(size + width + 1)[-size:]  # the sums spill over the first row
    zeros = int(codes.translate(_DIGIT_ONE_IF_ZERO), 2)
    region = 1 << (size - 1 - start)
    for _ in range(_MOST_RINGS):
        reached = region | region << 1 | region >> 1
        reached |= reached << width | reached >> width
        before, region = region, reached & zeros
        if region == before:
            break
    else:
        return None
    chosen = _number(f"{reached:b}".encode(), _ALL_BITS_IF_DIGIT_ONE)
    return (int.from_bytes(text) ^ (_number(codes, _CHANGE_FOR_COUNT) & chosen)).to_bytes(size)
