"""Positions for the tests, and their answers by trying every layout."""

from itertools import combinations

import numpy as np

from minesweeper_np import count_mines
from tests.reference import COVERED, FLAG, MINE, neighbours


def picture(text):
    """A view from rows of digits, `.` (covered), `F` (flag), `*` (mine) and `X` (exploded)."""
    return np.array([["012345678.F*X".index(c) for c in row] for row in text.split()], np.uint8)


def fitting_layouts(view, mines, trust_flags=False):
    """Every layout that fits, as (count, rows, cols)."""
    rows, cols = view.shape
    known = view >= (FLAG if trust_flags else MINE)
    free = np.flatnonzero((view >= COVERED) & ~known)
    left = mines - int(known.sum())
    picks = list(combinations(free, left)) if left >= 0 else []
    layouts = np.tile(known.ravel(), (len(picks), 1))
    if picks and left:
        layouts[np.arange(len(picks))[:, None], picks] = True
    for row, col in np.argwhere(view < COVERED).tolist():
        around = [r * cols + c for r, c in neighbours(row, col, rows, cols)]
        layouts = layouts[layouts[:, around].sum(axis=1) == view[row, col]]
    return layouts.reshape(-1, rows, cols)


def scattered(rng, count, shape, density, shown):
    """Views that show a random share of the safe cells, and their layouts."""
    layouts = rng.random((count, *shape)) < density
    revealed = ~layouts & (rng.random(layouts.shape) < shown)
    return np.where(revealed, count_mines(layouts), COVERED).astype(np.uint8), layouts


def small_positions(rng, count, shape):
    """Views and totals, with some flags, shown mines, wrong numbers and wrong totals."""
    density, shown = rng.uniform(0.1, 0.6, (count, 1, 1)), rng.uniform(0.2, 0.8, (count, 1, 1))
    views, layouts = scattered(rng, count, shape, density, shown)
    views[(views == COVERED) & (rng.random(views.shape) < 0.05)] = FLAG
    views[layouts & (rng.random(views.shape) < 0.03)] = MINE
    wrong = (views < 8) & (rng.random(views.shape) < 0.02)
    views[wrong] = np.abs(views[wrong] + rng.choice([-1, 1], wrong.sum()))
    return views, np.abs(layouts.sum(axis=(1, 2)) + rng.choice([0, 0, 0, 0, -1, 1, -2, 2], count))
