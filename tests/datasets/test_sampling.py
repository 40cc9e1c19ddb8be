"""`positions`: what it draws, and its labels."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.datasets import labelling
from minesweeper_np.datasets.files import COLUMNS

BOARD = (7, 7), 9


def plain(data):
    return {name: getattr(data, name).tolist() for name in COLUMNS} | data.settings


def turnings(view):
    turned = [np.rot90(side, k) for side in (view, view.T) for k in range(4)]
    return {each.tobytes() for each in turned if each.shape == view.shape}


def by_replays(strategy, shape, mines, games, fits=lambda view: True):
    """The game and view of every position that fits and is new, found one game at a time."""
    seen = set()
    for index in range(games):
        for move in ms.replay(strategy, shape, mines, seed=3, index=index):
            if move.status == ms.Status.PLAYING and move.view.tobytes() not in seen:
                seen |= turnings(move.view)
                if fits(move.view):
                    yield index, move.view.tolist()


def first_covered(view, mines, rng):
    return divmod(int((view == ms.Cell.COVERED).argmax()), view.shape[1])


@pytest.mark.parametrize("strategy", ["greedy", "simple", "random", first_covered])
@pytest.mark.parametrize("shape", [(4, 4), (3, 6)])
def test_the_positions_are_those_of_the_replays_without_repeats(strategy, shape):
    expected = list(by_replays(strategy, shape, 3, 20))
    data = ms.positions(len(expected), shape, 3, seed=3, strategy=strategy, per_game=None)
    assert list(zip(data.index.tolist(), data.views.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("options", "grades"),
    [
        ({"kind": "guess"}, {0}),
        ({"kind": "safe"}, range(1, 99)),
        ({"difficulty": 2}, {2}),
        ({"difficulty": range(2)}, {0, 1}),
        ({"difficulty": (2, None)}, range(2, 99)),
        ({"kind": "safe", "difficulty": [0, 1]}, {1}),
    ],
)
def test_kind_and_difficulty_leave_out_just_the_others(options, grades):
    expected = list(by_replays("greedy", *BOARD, 8, lambda v: ms.difficulty(v, 9) in grades))
    data = ms.positions(len(expected), *BOARD, seed=3, per_game=None, **options)
    assert list(zip(data.index.tolist(), data.views.tolist(), strict=True)) == expected


def test_the_labels_are_those_of_the_public_functions():
    data = ms.positions(300, *BOARD, seed=1, index=50, first_click="opening")
    assert np.allclose(data.probabilities, ms.probabilities(data.views, 9), rtol=0, atol=1e-12)
    assert np.array_equal(data.moves, ms.best_move(data.views, 9))
    assert np.array_equal(data.difficulty, ms.difficulty(data.views, 9))
    layouts = ms.generate(300, *BOARD, seed=1, first_click="opening")
    assert np.array_equal(data.layouts, layouts[data.index])
    assert (data.index.min(), set(data.difficulty) >= {0, 1, 2}) == (50, True)


@pytest.mark.parametrize("board", [((1, 9), 2), ((4, 4), 2), ((6, 7), 10), ((70, 70), 1000)])
def test_the_patterns_grade_as_the_proofs_do(board):
    count = 12 if board[1] == 2 else 300
    data = ms.positions(count, *board, seed=3, per_game=None, first_click="opening", start=(0, 0))
    assert np.array_equal(data.difficulty, ms.difficulty(data.views, data.mines))


def test_per_game_draws_from_the_whole_of_each_game():
    every = ms.positions(1500, (9, 9), 10, seed=1, per_game=None)
    data = ms.positions(100, (9, 9), 10, seed=1, per_game=2)
    assert np.unique(data.index, return_counts=True)[1].max() == 2
    opened = [(each.views < 9).mean() for each in (data, every)]
    assert opened[0] == pytest.approx(opened[1], abs=0.1)


def test_the_set_is_the_same_however_it_is_shared_out():
    data = ms.positions(400, *BOARD, seed=5, per_game=9000)  # which makes the tasks small
    settings = {name: value for name, value in data.settings.items() if name != "version"}
    assert plain(ms.positions(90, **settings)) == plain(data[:90])
    assert plain(ms.positions(400, **settings, workers=2)) == plain(data)
    with ThreadPoolExecutor(3) as threads:
        assert plain(ms.positions(400, **settings, executor=threads)) == plain(data)


def test_a_request_that_cannot_be_filled_says_how_many_there_were():
    there = list(by_replays("greedy", (2, 3), 1, 25))
    with pytest.raises(ms.TooFewPositions, match=f"held {len(there)} such") as caught:
        ms.positions(10**5, (2, 3), 1, seed=3)
    assert caught.value.found == len(caught.value.data) == len(there)
    with pytest.raises(ms.TooFewPositions, match="the first 21 games held 0 such"):
        ms.positions(5, (3, 3), 0, max_games=21)


def test_a_position_that_is_too_tangled_is_left_out(monkeypatch):
    def difficulty(views, mines, topology):
        if ((grades := ms.difficulty(views, mines, topology=topology)) == 0).any():
            raise ms.TooComplex("too tangled")
        return grades

    every = ms.positions(80, *BOARD, seed=1, per_game=None)
    kept = every[every.difficulty != 0]
    monkeypatch.setattr(labelling, "difficulty", difficulty)
    assert 0 < len(kept) < 80
    assert plain(ms.positions(len(kept), *BOARD, seed=1, per_game=None)) == plain(kept)


def test_a_split_keeps_each_game_on_one_side():
    data = ms.positions(500, *BOARD, seed=1)
    train, test = data.split(0.2)
    assert (len(train) + len(test), abs(len(test) - 100) <= 4) == (500, True)
    assert not set(train.index) & set(test.index)
    assert plain(data.split(0.2)[1]) == plain(test) != plain(data.split(0.2, seed=1)[1])
    assert min(map(len, data.split(1e-9))) > 0
    with pytest.raises(ms.MinesweeperError, match="at least 2 games"):
        data[:1].split()
    with pytest.raises(ms.MinesweeperError, match="share must be"):
        data.split(20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "count must be"),
        ({"count": 10**9}, "dense limit"),
        ({"shape": (101, 100)}, "cells of a data set's board"),
        ({"kind": "hard"}, "'hard'"),
        ({"kind": "guess", "difficulty": 2}, "no position of kind 'guess'"),
        ({"kind": "safe", "difficulty": 0}, "no position of kind 'safe'"),
        ({"difficulty": (3, 2)}, "at least 3"),
        ({"difficulty": 1.5}, "1.5"),
        ({"per_game": 0}, "per_game"),
        ({"revision": 99}, "revision"),
        ({"progress": "no"}, "progress"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.positions(**{"count": 5, "shape": (9, 9), "mines": 10, **options})
