"""Games on boards of several tiles. The digests were made by version 0.1.0, on whole boards."""

import hashlib

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.play.best import Guesser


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
    ("best:revision=1", (260, 260), 12_000, ("3b853c763207", "c83a72ffc340")),
]


@pytest.mark.parametrize(("strategy", "shape", "mines", "digests"), CASES)
def test_games_are_move_for_move_those_of_the_first_release(strategy, shape, mines, digests):
    assert played(strategy, shape, mines) == digests


@pytest.mark.parametrize(("shape", "mines"), [((256, 256), 11_500), ((8, 8192), 7000)])
def test_best_plays_the_same_from_excerpts_as_from_whole_views(shape, mines):
    run = {"shape": shape, "mines": mines, "games": 4, "seed": 2, "first_click": "opening"}
    whole = ms.simulate(ms.guessing(Guesser()), **run, review=True)
    excerpted = ms.simulate("best", **run, review=True)
    assert whole.guesses.sum() > 8
    for column in ("won", "opened", "guesses", "needless", "adjusted"):
        assert np.array_equal(getattr(excerpted, column), getattr(whole, column))


def test_a_guessing_function_may_keep_and_change_what_it_is_given():
    kept = []

    @ms.guessing
    def untidy(views, mines, analysis):
        cells = first_safest(views, mines, analysis)
        assert np.array_equal(analysis.probabilities, ms.probabilities(views, mines))
        views[:] = analysis.probabilities[:] = 7
        kept.extend([views, analysis.probabilities])
        return cells

    run = {"shape": (120, 70), "mines": 1500, "games": 4, "seed": 1}
    found, expected = ms.simulate(untidy, **run), ms.simulate(first_safest, **run)
    assert np.array_equal(found.opened, expected.opened)
    assert np.array_equal(found.adjusted, expected.adjusted)
    assert len(kept) > 4
    assert all((array == 7).all() for array in kept)


def test_a_tie_that_hangs_on_the_last_bit_goes_as_in_the_first_release():
    @ms.guessing
    def unrounded(views, mines, analysis):
        risks = np.where(views == 9, analysis.probabilities, 2)
        return risks.reshape(len(views), -1).argmin(axis=1)

    game = {"games": 1, "index": 952, "seed": 1, "first_click": "opening", "start": (10, 56)}
    assert ms.simulate(unrounded, (20, 130), 580, **game).opened[0] == 2016
