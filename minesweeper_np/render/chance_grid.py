"""The chance of a mine on each cell, as text that fits a terminal.

A cell takes three columns. A chance always has two digits and a number has one, so the two cannot
be confused.
"""

import numpy as np

from minesweeper_np.core.arrays import Bytes, Floats
from minesweeper_np.core.codes import COVERED

WIDTH = 100
_MOST_ROWS, _MOST_COLS = 30, 30
_KEY = "two digits: the chance of a mine in percent   S: safe   *: mine   >: the move"


def _span(centre: int, side: int, most: int) -> range:
    start = max(min(centre - most // 2, side - most), 0)
    return range(start, min(start + most, side))


def chance_grid(view: Bytes, chances: Floats, move: tuple[int, int] | None) -> list[str]:
    """The lines of the grid and its key. A large board shows only the part round `move`."""
    rows, cols = map(_span, move or (0, 0), view.shape, (_MOST_ROWS, _MOST_COLS))
    shown, risks = view[np.ix_(rows, cols)], chances[np.ix_(rows, cols)]
    marks = np.array(
        [*".12345678", "S", *(f"{percent:02}" for percent in range(1, 100)), "*"], "U3"
    )
    percents = np.rint(100 * risks).astype(int).clip(risks > 0, 99 + (risks == 1))
    cells = marks[np.where(shown < COVERED, shown, COVERED + percents)]
    if move is not None:
        place = move[0] - rows.start, move[1] - cols.start
        cells[place] = f">{cells[place]}"
    margin = len(str(rows[-1]))
    table = [("", [str(col)[-2:] for col in cols]), *zip(map(str, rows), cells, strict=True)]
    lines = [f"{label:>{margin}} |" + "".join(f"{cell:>3}" for cell in row) for label, row in table]
    if shown.shape != view.shape:
        lines.insert(0, f"rows {rows[0]} to {rows[-1]} and columns {cols[0]} to {cols[-1]}:")
    return [*lines, _KEY]
