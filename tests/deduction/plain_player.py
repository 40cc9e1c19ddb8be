"""Players that deduce from the view alone, slowly, with sets and no bits."""

import numpy as np

import minesweeper_np as ms
from tests.reference import COVERED, FLAG, neighbours


def by_counting(layout, revealed, *, pairs=False):
    """The view at which one number at a time, or two side by side, proves no more."""
    rows, cols = layout.shape
    numbers = ms.count_mines(layout)
    view = np.where(revealed, numbers, COVERED).tolist()
    waiting = set(map(tuple, np.argwhere(revealed).tolist()))

    def needs(row, col):
        around = list(neighbours(row, col, rows, cols))
        flags = sum(view[r][c] == FLAG for r, c in around)
        return {(r, c) for r, c in around if view[r][c] == COVERED}, view[row][col] - flags

    def settle(safe, mines):
        for row, col in safe | mines:
            view[row][col] = FLAG if (row, col) in mines else int(numbers[row, col])
            assert layout[row, col] == ((row, col) in mines)
            waiting.update([(row, col), *neighbours(row, col, rows, cols)])

    while waiting:
        row, col = waiting.pop()
        if view[row][col] >= COVERED:
            continue
        cells, missing = needs(row, col)
        settle(cells if missing == 0 else set(), cells if missing == len(cells) else set())
        for r, c in [(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)] * pairs:
            if 0 <= r < rows and 0 <= c < cols and view[r][c] < COVERED:
                for first, second in ((row, col), (r, c)), ((r, c), (row, col)):
                    (own, wanted), (others, also_wanted) = needs(*first), needs(*second)
                    if wanted - also_wanted == len(own - others):
                        settle(others - own, own - others)
    return np.array(view, dtype=np.uint8)


def plain_deduce(layout, revealed, level):
    """The view at which `level` proves no more. The solver sees the whole view each time."""
    view = by_counting(layout, revealed)
    while level != "single":
        total = int(layout.sum()) if level == "total" else None
        safe, mines = ms.certain_cells(view, total, trust_flags=True)
        view[mines] = FLAG
        if not safe.any():
            break
        view[safe] = ms.count_mines(layout)[safe]
    return view
