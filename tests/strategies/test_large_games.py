"""Games on boards of several tiles. The digests were made by version 0.1.0, on whole boards."""

import hashlib

import numpy as np
import pytest

import minesweeper_np as ms


@ms.guessing
def first_safest(views, mines, analysis):
    risks = analysis.probabilities.round(9) + (views != 9)
    return risks.reshape(len(views), -1).argmin(axis=1)


def digest(arrays):
    return hashlib.sha256(b"".join(np.array(a, "<i8").tobytes() for a in arrays)).hexdigest()[:12]


def played(strategy, shape, mines):
    """The digests of some scores, and of every move of the first game."""
    board = {"shape": shape, "mines": mines, "seed": 3, "first_click": "opening"}
    result, moves = ms.simulate(strategy, games=6, **board), list(ms.replay(strategy, **board))
    assert (moves[-1].opened, sum(m.guess for m in moves)) == (result.opened[0], result.guesses[0])
    parts = [part for move in moves for part in (move.cells, move.view, move.guess)]
    return digest([result.won, result.opened, result.guesses]), digest(parts)


CASES = [
    ("simple", (116, 70), 1000, ("403d1096a975", "992304a42b19")),
    ("greedy", (116, 70), 1500, ("333a666ccc13", "401b337f3c80")),
    ("greedy", (12, 150), 300, ("8b319b5337fb", "c265bc0bb5e6")),
    ("greedy", (16, 30), 99, ("9175bce64029", "20011adb85d0")),
    (first_safest, (150, 12), 300, ("75522eb3008c", "d9436885646e")),
]


@pytest.mark.parametrize(("strategy", "shape", "mines", "digests"), CASES)
def test_games_are_move_for_move_those_of_the_first_release(strategy, shape, mines, digests):
    assert played(strategy, shape, mines) == digests
