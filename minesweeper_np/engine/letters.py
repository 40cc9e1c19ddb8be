"""Boards of letters: M covered mine, E covered safe, B revealed zero, 1-8, X exploded mine."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_array, as_cell, check_dense_size, quote
from minesweeper_np.core.codes import COVERED, EXPLODED
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.windows import around
from minesweeper_np.engine.dense.flood import flood

_LETTERS = "MEBX12345678"
_M, _E, _B, _X = b"MEBX"
_LETTER_OF = np.frombuffer(b"B12345678M", np.uint8)  # by the mines in the 3x3 box
_VIEW_OF = bytes.maketrans(_LETTERS.encode(), bytes([COVERED, COVERED, 0, EXPLODED, *range(1, 9)]))


def _all_are(rows: Sequence[object], kinds: tuple[type, ...]) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, rows)))


def as_letters(board: Any) -> Bytes:
    """Rows of letters as a new 2-D array of their ASCII codes."""
    if isinstance(board, np.ndarray):
        board = as_array(board, "the board").tolist()
    if not isinstance(board, list | tuple) or not _all_are(board, (list, tuple, str)):
        raise MinesweeperError(f"the board must be a list of rows of letters, got {quote(board)}")
    if not board or not any(board):
        raise MinesweeperError(f"the board is empty: {quote(board)}")
    rows, cols = len(board), len(board[0])
    if len(set(map(len, board))) > 1:
        number = next(number for number, row in enumerate(board) if len(row) != cols)
        raise MinesweeperError(f"row {number} has {len(board[number])} cells, but row 0 has {cols}")
    check_dense_size((rows, cols))
    try:
        # The commas expose a cell of two letters, even if an empty one makes up for its length.
        text = ",".join(map(",".join, board)).encode()
    except (TypeError, UnicodeError):
        text = b""
    letters = bytearray(text[::2])
    if len(text) != 2 * rows * cols - 1 or letters.translate(None, _LETTERS.encode()):
        raise _first_stranger(board, cols)
    return np.frombuffer(letters, np.uint8).reshape(rows, cols)


def _first_stranger(board: Sequence[Sequence[object]], cols: int) -> MinesweeperError:
    known = set(_LETTERS)
    number, cell = next(
        (number, cell)
        for number, cell in enumerate(chain.from_iterable(board))
        if not isinstance(cell, str) or cell not in known
    )
    return MinesweeperError(
        f"unknown cell {quote(cell)} at {divmod(number, cols)}: "
        "a cell is 'M', 'E', 'B', 'X' or '1' to '8'"
    )


def split_letters(letters: Bytes) -> tuple[Bools, Bytes]:
    """The layout and the view that a board of letters stands for."""
    view = np.frombuffer(bytearray(letters.tobytes()).translate(_VIEW_OF), np.uint8)
    return (letters == _M) | (letters == _X), view.reshape(letters.shape)


def click_letters(letters: Bytes, click: object) -> range:
    """`update_board`'s click, in place on ASCII codes. Returns rows that hold all it changed."""
    shape = (len(letters), letters.shape[1])
    row, col = as_cell(click, shape, "click")
    clicked = letters.item(row, col)
    if clicked not in (_M, _E) or _X in letters.tobytes():
        return range(0)
    if clicked == _M:
        letters[row, col] = _X
    elif count := letters[around(row, col, 1, shape)].tobytes().count(_M):
        letters[row, col] = _LETTER_OF[count]
    else:
        return _flood_letters(letters, row, col)
    return range(row, row + 1)


def _flood_letters(letters: Bytes, row: int, col: int) -> range:
    counts = box_sum(letters == _M)
    top, bottom = row, row + 1
    closed = letters != _E
    for window, reached in flood(counts | closed.view(np.uint8), np.array([row]), np.array([col])):
        reached &= ~closed[window]
        np.putmask(letters[window], reached, _LETTER_OF.take(counts[window]))
        top, bottom = min(top, window[0].start), max(bottom, window[0].stop)
    return range(top, bottom)


def update_board(board: list[list[str]], click: Sequence[int]) -> list[list[str]]:
    """Click `(row, col)` on a board of letters, in place, and return the same outer list.

    A mine that is hit becomes 'X', and a board that holds an 'X' is over. Revealed cells are never
    rewritten, and stop a flood.

    >>> update_board([["E", "E", "E", "M"]], [0, 0])
    [['B', 'B', '1', 'M']]
    """
    if not isinstance(board, list) or not _all_are(board, (list,)):
        raise MinesweeperError(f"the board must be a list of lists, got {quote(board)}")
    letters = as_letters(board)
    changed = click_letters(letters, click)
    if len(set(map(id, board))) < len(board):  # as in [["E"] * 3] * 3: each row needs its own list
        board[:] = [list(row) for row in board]
    text, cols = letters[changed.start : changed.stop].tobytes().decode(), letters.shape[1]
    rows = board[changed.start : changed.stop]
    for start, row in zip(range(0, len(text), cols), rows, strict=True):
        row.clear()  # with the next line, faster than assigning to a slice
        row.extend(text[start : start + cols])
    return board


updateBoard = update_board
