"""Boards as text."""

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.engine.game import BareGame

SYMBOLS = ".12345678#F*X"  # by code: zero, numbers, covered, flag, mine, exploded
MOST_ROWS, MOST_COLS = 40, 100  # what `print(game)` shows


def view_text(view: Bytes) -> str:
    """A view as text, with one line per row and one character per cell.

    >>> print(view_text(np.array([[0, 1, 9], [0, 1, 10]], dtype=np.uint8)))
    .1#
    .1F
    """
    lines = np.full((len(view), view.shape[1] + 1), ord("\n"), np.uint8)
    lines[:, :-1] = np.frombuffer(SYMBOLS.encode(), np.uint8)[view]
    return lines.tobytes()[:-1].decode()


def game_text(game: BareGame) -> str:
    """The game's view as text. A large board gives its top left corner, and a line saying so."""
    view = game.view(slice(MOST_ROWS), slice(MOST_COLS))
    if view.shape == game.shape:
        return view_text(view)
    rows, cols = game.shape
    return f"{view_text(view)}\n(the top left {len(view)} x {view.shape[1]} of {rows} x {cols})"
