"""Positions from real play."""

import numpy as np

import minesweeper_np as ms
from tests.reference import COVERED, WON


def guess_positions(count, shape, mines, seed=0, topology="square"):
    """Mid-game views with no safe cell, from games that always take the safest move."""
    rule = {"seed": seed, "first_click": "opening", "topology": topology}
    batch = ms.Batch(max(count // 2, 8), shape, mines, **rule)
    found = []
    while len(found) < count:
        for views, stuck in _turns(batch.copy(), mines):
            found.extend(views[stuck])
        batch.reset()
    return np.array(found)[np.random.default_rng(seed).permutation(len(found))[:count]]


def patchwork(side, density=0.2, seed=0):
    """A large view, opened from a zero in each 12 x 12 block, and its total of mines."""
    layout = np.random.default_rng(seed).random((side, side)) < density
    game = ms.Game.from_layout(layout)
    zeros = np.argwhere((ms.count_mines(layout) == 0) & ~layout)
    _, firsts = np.unique(zeros[:, 0] // 12 * side + zeros[:, 1] // 12, return_index=True)
    game.reveal_many(*zeros[firsts].T)
    return game.view(), int(layout.sum())


def played_positions(count, shape, mines, seed=0):
    """Views from games that open all the safe cells at each move, and otherwise the safest."""
    batch = ms.Batch(max(count // 10, 8), shape, mines, seed=seed, first_click="opening")
    views = np.concatenate([views for views, _ in _turns(batch, mines)])
    return views[np.random.default_rng(seed).permutation(len(views))[:count]]


def _turns(batch, mines):
    """The views at each turn of the games, and which of them have no safe cell."""
    batch.reveal(np.full(len(batch), 3 * batch.view().shape[2] + 3))
    while len(batch := batch.take(np.flatnonzero(batch.status < WON))):
        views = batch.view()
        risks = ms.probabilities(views, mines, topology=batch.topology) + 2 * (views != COVERED)
        moves = (risks == 0).reshape(len(views), -1)
        stuck = np.flatnonzero(~moves.any(axis=1))
        moves[stuck, risks.reshape(moves.shape)[stuck].argmin(axis=1)] = True
        yield views, stuck
        batch.reveal_mask(moves.reshape(views.shape))


def numbers_on_a_lattice(side, step):
    layout = np.random.default_rng(3).random((side, side)) < 0.4
    layout[1::step, 1::step] = False
    numbers = ms.count_mines(layout)
    view = np.full(layout.shape, COVERED, np.uint8)
    view[1::step, 1::step] = numbers[1::step, 1::step]
    view[(view < 2) | (view == 7) | (view == 8)] = COVERED
    return view, layout.sum()
