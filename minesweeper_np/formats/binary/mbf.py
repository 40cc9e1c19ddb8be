"""MBF (Arbiter, JSMinesweeper): width, height, a 16-bit count, then `col, row` for each mine."""

import re
from contextlib import suppress

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import Board, layout_with_mines

MAX_SIDE = 255
_HEADER_BYTES = 4
_MOST_HEX_CHARACTERS = 8 * (_HEADER_BYTES + 2 * MAX_SIDE**2)
_SPACED_BYTES = re.compile(rb"\s*(?:(?:0x)?[0-9a-f]{2}[ ,]+){3}", re.IGNORECASE)


def _stated_length(data: bytes) -> int:
    return _HEADER_BYTES + 2 * int.from_bytes(data[2:_HEADER_BYTES], "big")


def is_whole(data: bytes) -> bool:
    """Whether `data` reads as MBF, which has no magic number to know it by."""
    with suppress(FormatError):
        return len(data) == _stated_length(data) and bool(read(data))
    return False


def from_hex(text: bytes, ending: str) -> bytes | None:
    """The bytes of MBF pasted as hex. Grids of digits, B and E can look like hex too."""
    if len(text) > _MOST_HEX_CHARACTERS:
        return None
    spaced = (re.sub(rb"#.*", b"", text) if b"#" in text else text).lower().replace(b"0x", b" ")
    bare = spaced.translate(None, b" \t\n,")
    if not bare or bare.translate(None, b"0123456789abcdef"):
        return None
    groups = spaced.replace(b",", b" ").split()
    if any(len(group) % 2 for group in groups[:-1]):
        return None
    data = bytes.fromhex(bare[: len(bare) // 2 * 2].decode())
    if ending != ".mbf" and not _SPACED_BYTES.match(text):
        is_position = b"#" in text and len(set(map(len, text.split()))) == 1  # `#` is a cell
        is_grid = is_position or not bare.translate(None, b"01") or b"0" not in bare
        if is_grid or not (is_whole(data) or (len(groups) == 1 and re.search(rb"[9acd]", bare))):
            return None
    if len(bare) % 2:
        raise FormatError(f"the hex is cut short: it has an odd number of digits, {len(bare)}")
    return data


def read(data: bytes) -> Board:
    """The layout."""
    expected = _stated_length(data)
    if len(data) != expected:
        fault = "cut short" if len(data) < expected else "longer than its header says"
        raise FormatError(f"the MBF data is {fault}: {len(data)} bytes, not {expected}")
    cols, rows = np.frombuffer(data, np.uint8)[_HEADER_BYTES:].reshape(-1, 2).T
    return Board(layout_with_mines((data[1], data[0]), rows, cols))


def write(layout: Bools) -> bytes:
    """The bytes, with the mines in row-major order."""
    mines = np.argwhere(layout)[:, ::-1].astype(np.uint8)
    return bytes(layout.shape[::-1]) + len(mines).to_bytes(2, "big") + mines.tobytes()
