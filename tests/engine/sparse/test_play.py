"""Sparse games move for move beside dense ones and the plain-Python game."""

import itertools

import numpy as np
import pytest

import minesweeper_np as ms
from tests.engine.sparse.patterns import PATTERNS, random_moves, ring, sparse_game
from tests.reference import ReferenceGame
from tests.sample_boards import assert_same, serpentine


def play(games, move, *where):
    first, *others = (getattr(game, move)(*where) for game in games)
    assert others == [first] * len(others), (move, where)


def assert_alike(sparse, dense):
    assert np.array_equal(sparse.view(), dense.view())
    for name in ("status", "opened", "mines_left"):
        assert getattr(sparse, name) == getattr(dense, name)


def play_at_random(rng, layout, count):
    games = sparse_game(layout), ms.Game.from_layout(layout), ReferenceGame(layout)
    for move in random_moves(rng, layout, count):
        play(games, *move)
        if move[0] != "flag":
            assert_alike(*games[:2])
            assert_same(games[0], games[2])
        if games[0].status >= ms.Status.WON:
            for game in games:
                game.reset()
    assert_alike(*games[:2])


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1), (2, 2), (2, 3), (3, 2)])
def test_every_layout_and_click_of_the_smallest_boards(shape):
    for mines in itertools.product([False, True], repeat=shape[0] * shape[1]):
        layout = np.reshape(mines, shape)
        for cell in np.ndindex(shape):
            games = sparse_game(layout), ReferenceGame(layout)
            play(games, "reveal", *cell)
            assert_same(*games)


@pytest.mark.parametrize("shape", [(1, 60), (60, 1), (2, 30), (30, 3), (9, 9), (22, 31)])
@pytest.mark.parametrize("density", [0, 0.02, 0.08, 0.2, 0.6, 0.95])
def test_random_moves(shape, density):
    rng = np.random.default_rng([*shape, int(100 * density)])
    play_at_random(rng, rng.random(shape) < density, 40)


@pytest.mark.parametrize("name", PATTERNS)
def test_random_moves_on_patterns(name):
    play_at_random(np.random.default_rng(list(name.encode())), PATTERNS[name], 30)


def test_a_wall_of_flags_holds_a_flood_until_one_is_lifted():
    game = sparse_game(np.zeros((5, 9), dtype=bool))
    for row in range(5):
        game.flag(row, 4)
    assert game.reveal(0, 0) == 20
    game.flag(2, 4)
    assert game.reveal(2, 3) == 0
    assert game.reveal(2, 4) == 21
    assert game.view()[:, 4].tolist() == [10, 10, 0, 10, 10]


def test_a_flood_does_not_cross_revealed_zeros():
    game = sparse_game(np.zeros((1, 5), dtype=bool), view=[[9, 9, 0, 9, 9]])
    assert game.reveal(0, 0) == 2
    assert game.view().tolist() == [[0, 0, 0, 9, 9]]


def room(down, across):
    """A room whose left wall has a gap, which two mines may close."""
    layout = ring(25)
    layout[5 : 12 + down, 0] = False
    layout = np.pad(layout, 6)
    layout[13, 6] = layout[13 + down, 6 + across] = True
    layout[16 + down, 6 + min(across, 0) : 7 + max(across, 0)] = True
    layout[17 + down, 6] = True
    return layout


@pytest.mark.parametrize("top", range(8))
def test_lone_mines_are_told_from_those_that_close_a_gap(top):
    rooms = np.hstack([room(*step) for step in itertools.product(range(1, 5), range(-4, 5))])
    layout = np.random.default_rng(top).random((1000, rooms.shape[1])) < 0.006
    layout[top : top + len(rooms)] = rooms
    games = sparse_game(layout), ms.Game.from_layout(layout)
    play(games, "reveal", top, 0)
    assert_alike(*games)
    assert set(games[0].view()[top + 18, 18::37].tolist()) == {0, 9}


@pytest.mark.parametrize("seed", range(4))
def test_lone_mines_beside_flags_sides_and_each_other(seed):
    rng = np.random.default_rng(seed)
    layout = rng.random((2000, 2000), np.float32) < 0.01
    games = sparse_game(layout), ms.Game.from_layout(layout)
    mines = rng.choice(np.argwhere(layout), 1 + 100 * seed).repeat(6, axis=0)
    for cell in (mines + rng.integers(-2, 3, mines.shape)) % layout.shape:
        play(games, "flag", *cell)
    for cell in rng.choice(np.argwhere(~layout), 4):
        play(games, "reveal", *cell)
    assert_alike(*games)


@pytest.mark.parametrize("seed", range(20))
def test_play_from_any_revealed_set(seed):
    rng = np.random.default_rng(seed)
    layout = rng.random((40, 50)) < 0.03
    shown = rng.random(layout.shape) < [0, 0.002, 0.1, 0.6][seed % 4]
    shown[rng.integers(40) :, rng.integers(50) :] = True
    view = np.where(shown & ~layout, ms.count_mines(layout), 9)
    view[(view == 9) & (rng.random(layout.shape) < 0.002)] = 10
    games = sparse_game(layout, view=view), ms.Game.from_layout(layout, view=view)
    assert np.array_equal(games[0].view(), view)
    for move in random_moves(rng, layout, 12):
        play(games, *move)
    assert_alike(*games)


@pytest.mark.parametrize("shape", [(700, 900), (1, 300_000), (100_000, 3)])
@pytest.mark.parametrize("density", [0.008, 0.09, 0.13])
def test_many_floods_on_large_boards(shape, density):
    rng = np.random.default_rng([*shape, int(1000 * density)])
    layout = rng.random(shape) < density
    games = sparse_game(layout), ms.Game.from_layout(layout)
    for move in random_moves(rng, layout, 60):
        if move[0] in ("flag", "chord") or not layout[move[1:]].any():
            play(games, *move)
    assert_alike(*games)
    for count in (30, 3000):
        play(games, "reveal_many", *rng.choice(np.argwhere(~layout), count).T)
        assert_alike(*games)
    for _ in range(20):
        window = tuple(slice(*np.sort(rng.integers(0, n + 1, 2))) for n in shape)
        assert np.array_equal(games[0].view(*window), games[1].view(*window))


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_long_winding_opening(turn):
    layout = turn(serpentine(139, 300))
    games = sparse_game(layout), ms.Game.from_layout(layout)
    play(games, "reveal", 0, 0)
    assert games[0].opened > 30_000
    assert_alike(*games)


def test_every_window_is_a_slice_of_the_view():
    rng = np.random.default_rng(1)
    layout = rng.random((30, 200)) < 0.1
    games = sparse_game(layout), ms.Game.from_layout(layout)
    for cell in rng.choice(np.argwhere(~layout), 40):
        play(games, "flag", *rng.integers(0, layout.shape))
        play(games, "reveal", *cell)
    for _ in ("playing", "lost"):
        whole = games[1].view()
        for _ in range(200):
            window = tuple(slice(*np.sort(rng.integers(0, n + 1, 2))) for n in layout.shape)
            assert np.array_equal(games[0].view(*window), whole[window])
        play(games, "reveal_many", *layout.nonzero())


@pytest.mark.parametrize("mines", [0, 30, 400, 1100])
@pytest.mark.parametrize("first_click", ["safe", "opening", "any"])
def test_a_seed_gives_the_same_game_on_both_storages(mines, first_click):
    games = [
        ms.Game((30, 40), mines, seed=5, index=2, first_click=first_click, storage=storage)
        for storage in ("sparse", "dense")
    ]
    play(games, "flag", 11, 20)
    play(games, "reveal", 10, 20)
    assert np.array_equal(games[0].layout.toarray(), games[1].layout)
    assert_alike(*games)


def test_a_copy_and_its_original_leave_each_other_alone():
    rng = np.random.default_rng(2)
    layout = rng.random((30, 30)) < 0.12
    pairs = [(sparse_game(layout), ms.Game.from_layout(layout))]
    for _ in range(4):
        pairs.append(tuple(game.copy() for game in pairs[-1]))
        for games in pairs:
            for move in random_moves(rng, layout, 5):
                play(games, *move)
    for games in pairs:
        assert_alike(*games)
