"""Positions that need a guess, and the best play by exhaustive search, with no pruning."""

from collections import defaultdict
from functools import cache

import numpy as np

import minesweeper_np as ms
from minesweeper_np.play.functions import guessing
from tests.reference import COVERED, neighbours


def wins_by_cell(view, layouts):
    """For each covered cell, how many of `layouts` the best play wins after a click on it."""
    rows, cols = view.shape
    covered = [tuple(cell) for cell in np.argwhere(view == COVERED).tolist()]
    around = {cell: set(neighbours(*cell, rows, cols)) for cell in covered}

    def after_click(cell, possible, clicked):
        by_number = defaultdict(set)
        for mines in possible:
            if cell not in mines:
                by_number[len(around[cell] & mines)].add(mines)
        return sum(wins(frozenset(part), clicked | {cell}) for part in by_number.values())

    @cache
    def wins(possible, clicked):
        if len(possible) == 1:
            return 1
        left = [cell for cell in covered if cell not in clicked]
        safe = [cell for cell in left if not any(cell in mines for mines in possible)]
        return max(after_click(cell, possible, clicked) for cell in safe[:1] or left)

    everything = frozenset(frozenset(map(tuple, np.argwhere(each).tolist())) for each in layouts)
    return {cell: after_click(cell, everything, frozenset()) for cell in covered}


@cache
def guess_positions(shape, mines, games):
    """The distinct views at which "greedy" has to guess, in some seeded games."""
    met = []

    @guessing
    def recorder(views, mines, analysis):
        met.append(views.copy())
        risks = analysis.probabilities.round(9) + (views != COVERED)
        return risks.reshape(len(views), -1).argmin(axis=1)

    ms.simulate(recorder, shape, mines, games=games, seed=5, progress=False)
    return np.unique(np.concatenate(met), axis=0)
