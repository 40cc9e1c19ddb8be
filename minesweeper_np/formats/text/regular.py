"""The quick way through regular text: rows of one length, and one blank line between boards.

Such a text is an array already, with strides that step over its line feeds. So no line is searched
for, and each row is copied whole.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes
from minesweeper_np.core.checks import check_dense_size
from minesweeper_np.formats.text.tokens import NEWLINE

_MINE, _SAFE = b"*."
_FIRST_ROWS = 2**12
_BLOCK_BYTES = 2**18  # stays in the cache through the steps that work on it


def _lines(text: bytes) -> Bytes | None:
    """`text` as `(boards, rows, cols + 1)`, if its first board and its length allow that."""
    line = text.find(b"\n") + 1
    if line < 2:
        return None
    rows = text[: line * _FIRST_ROWS : line].find(b"\n")
    if rows < 0:
        rows = text[::line].find(b"\n")
    page = len(text) + 1 if rows < 0 else rows * line + 1
    if (len(text) + 1) % page or (page - 1) % line or text[page - 1 :: page].strip(b"\n"):
        return None
    shape = (len(text) + 1) // page, page // line, line
    check_dense_size((*shape[:2], line - 1))
    return np.ndarray(shape, np.uint8, text, strides=(page, line, 1))


def _copy_cells(lines: Bytes, cells: Array) -> bool:
    """Copy the rows without their line feeds, and say whether each row had one."""
    row = f"V{cells.shape[-1]}"  # as one item, a short row is copied several times as fast
    cells.view(row)[...] = lines[..., :-1].view(row)
    return bool((lines[..., -1] == NEWLINE).all())


def regular_cells(text: bytes) -> Bytes | None:
    """The characters of a regular text as `(boards, rows, cols)`, or `None` for any other text."""
    lines = _lines(text)
    if lines is None:
        return None
    cells = np.empty(lines[..., :-1].shape, np.uint8)
    return cells if _copy_cells(lines, cells) and not (cells == NEWLINE).any() else None


def plain_layouts(text: bytes) -> Bools | None:
    r"""The layouts of a regular text of only `*` and `.`, in one pass, or `None` for any other.

    >>> plain_layouts(b"*.\n\n.*\n").astype(int).tolist()
    [[[1, 0]], [[0, 1]]]
    """
    lines = None if text[:64].strip(b"*.\n") else _lines(text)
    if lines is None:
        return None
    layouts = np.empty(lines[..., :-1].shape, bool)
    source, target = (lines[0], layouts[0]) if len(lines) == 1 else (lines, layouts)
    step = max(_BLOCK_BYTES // source[0].size, 1)
    for start in range(0, len(source), step):
        block = target[start : start + step]
        cells = block.view(np.uint8)
        # `*` and `.` differ in one bit, so setting that bit turns both, and nothing else, into `.`.
        if (
            not _copy_cells(source[start : start + step], cells)
            or ((cells | (_MINE ^ _SAFE)) != _SAFE).any()
        ):
            return None
        np.equal(cells, _MINE, out=block)
    return layouts
