"""The moves of each revision of each built-in strategy, on fixed seeds.

A digest here is never changed. Play that differs is a new revision, and gets a new line.
"""

import hashlib

import pytest

import minesweeper_np as ms
from minesweeper_np.play.best import LATEST_REVISION

DIGESTS = {
    "random": "fd26f8f4f74b28e5",
    "simple": "11397aba82516fd4",
    "greedy": "be110b3d59692404",
    "best:revision=1": "9a2e957fe7191ffa",
    "best:revision=1,effort=2,lookahead=0": "34d73de686e836a6",
    "best:revision=1,endgame=0,fifty_fifties=0": "5235a077f2d53110",
    "best:revision=2": "dda37d2cb6acd7f6",
    "best:revision=2,effort=0": "b678ad698008d1ec",
}


def moves_digest(strategy):
    digest = hashlib.sha256()
    for shape, mines, games, rule in (((16, 30), 99, 40, "safe"), ((8, 8), 14, 100, "opening")):
        result = ms.simulate(strategy, shape, mines, games=games, seed=13, first_click=rule)
        digest.update(repr([result.opened.tolist(), result.guesses.tolist()]).encode())
        for index in range(3):
            moves = ms.replay(strategy, shape, mines, seed=13, index=index, first_click=rule)
            digest.update(repr([move.cells for move in moves if move.guess]).encode())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("strategy", DIGESTS)
def test_a_revision_keeps_its_moves(strategy):
    assert moves_digest(strategy) == DIGESTS[strategy]


def test_every_revision_of_best_is_pinned():
    assert all(f"best:revision={n}" in DIGESTS for n in range(1, LATEST_REVISION + 1))
