"""Boards as text."""

import numpy as np

from minesweeper_np.core.arrays import Bytes, Floats
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.words import whole_percents
from minesweeper_np.engine.game import BareGame

SYMBOLS = ".12345678#F*X"  # by code: zero, numbers, covered, flag, mine, exploded
MOST_ROWS, MOST_COLS = 40, 100  # what `print(game)` shows
_CHANCE_GRID, _HEXAGON_GRID = (30, 30), (16, 16)  # at most, to fit a terminal
_CHANCE_KEY = "two digits: the chance of a mine in percent   S: safe   *: mine   >: the move"


def view_text(view: Bytes, topology: Topology = SQUARE) -> str:
    """A view as text, with one line per row and one character per cell.

    Hexagons are set apart and staggered. A last line names any topology but the square.

    >>> print(view_text(np.array([[0, 1, 9], [0, 1, 10]], dtype=np.uint8)))
    .1#
    .1F
    """
    lines = np.full((len(view), view.shape[1] + 1), ord("\n"), np.uint8)
    lines[:, :-1] = np.frombuffer(SYMBOLS.encode(), np.uint8)[view]
    text = lines.tobytes()[:-1].decode()
    if topology.is_hexagonal:
        text = "\n".join(" " * row + " ".join(line) for row, line in enumerate(text.split()))
    return text if topology == SQUARE else f"{text}\n(topology: {topology})"


def game_text(game: BareGame) -> str:
    """The game's view as text. A large board gives its top left corner, and a line saying so."""
    halving = 2 if game.topology.is_hexagonal else 1  # a hexagon takes two characters
    view = game.view(slice(MOST_ROWS), slice(MOST_COLS // halving))
    text, (rows, cols) = view_text(view, game.topology), game.shape
    if view.shape == game.shape:
        return text
    return f"{text}\n(the top left {len(view)} x {view.shape[1]} of {rows} x {cols})"


def _span(centre: int, side: int, most: int) -> range:
    start = max(min(centre - most // 2, side - most), 0)
    return range(start, min(start + most, side))


def chance_grid(
    view: Bytes, chances: Floats, move: tuple[int, int] | None, topology: Topology = SQUARE
) -> list[str]:
    """The chance of a mine on each cell, and a key. A large board shows the part round `move`.

    A chance always has two digits and a number has one, so the two cannot be confused.
    """
    most, width, shift = (
        (_HEXAGON_GRID, 4, "  ") if topology.is_hexagonal else (_CHANCE_GRID, 3, "")
    )
    rows, cols = map(_span, move or (0, 0), view.shape, most)
    shown, risks = view[np.ix_(rows, cols)], chances[np.ix_(rows, cols)]
    marks = np.array(
        [*".12345678", "S", *(f"{percent:02}" for percent in range(1, 100)), "*"], "U3"
    )
    cells = marks[np.where(shown < COVERED, shown, COVERED + whole_percents(risks))]
    if move is not None:
        place = move[0] - rows.start, move[1] - cols.start
        cells[place] = f">{cells[place]}"
    margin = len(str(rows[-1]))
    table = [("", [str(col)[-2:] for col in cols]), *zip(map(str, rows), cells, strict=True)]
    lines = [
        f"{label:>{margin}} |" + shift * (line - 1) + "".join(f"{cell:>{width}}" for cell in row)
        for line, (label, row) in enumerate(table)
    ]
    if shown.shape != view.shape:
        lines.insert(0, f"rows {rows[0]} to {rows[-1]} and columns {cols[0]} to {cols[-1]}:")
    return [*lines, _CHANCE_KEY]
