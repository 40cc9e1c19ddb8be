"""Games and batches on every topology, move for move beside the plain-Python game."""

import pickle

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from minesweeper_np.core.topology import SQUARE, as_topology
from minesweeper_np.engine.dense.board import DenseBoard
from tests.engine.test_game_against_reference import play, random_move
from tests.reference import STEPS, ReferenceGame, neighbours
from tests.sample_boards import assert_same, serpentine

every_topology = pytest.mark.parametrize("name", STEPS)


def both(layout, name):
    return ms.Game.from_layout(layout, topology=name), ReferenceGame(layout, name)


@every_topology
@pytest.mark.parametrize("density", [0.03, 0.12, 0.3])
def test_random_moves_through_copies_and_states(name, density):
    rng = np.random.default_rng(int(100 * density))
    twins = [
        ms.Game.copy,
        lambda game: pickle.loads(pickle.dumps(game)),
        lambda game: ms.Game.from_state(*game.to_state()),
    ]
    for shape in (5, 7), (11, 13):
        layout = rng.random(shape) < density
        game, reference = both(layout, name)
        for move in range(60):
            game = twins[move % 3](game)
            random_move(rng, (game, reference), layout)
            assert_same(game, reference)
        resumed = ms.Game.from_layout(layout, view=game.view(), topology=name)
        assert (resumed.topology, resumed.status) == (name, game.status)


@every_topology
def test_a_chord_opens_the_neighbours(name):
    layout = np.random.default_rng(0).random((7, 11)) < 0.25
    for cell in np.argwhere(~layout)[::4].tolist():
        games = both(layout, name)
        batch = ms.Batch.from_layouts(layout[None], topology=name)
        mines = [each for each in neighbours(*cell, 7, 11, name) if layout[each]]
        for move, (row, col) in ("reveal", cell), *(("flag", m) for m in mines), ("chord", cell):
            play(games, move, row, col)
            getattr(batch, move)([row * 11 + col])
        assert_same(*games)
        assert np.array_equal(batch.view()[0], games[0].view())


@every_topology
@pytest.mark.parametrize("density", [0.01, 0.1])
def test_floods_round_flags_on_a_large_board(name, density):
    rng = np.random.default_rng(int(100 * density))
    layout = rng.random((131, 160)) < density
    games = both(layout, name)
    wall = [[row, 70] for row in range(131)]
    for cell in rng.integers(0, layout.shape, (300, 2)).tolist() + wall:
        play(games, "flag", *cell)
    zeros = np.argwhere((ms.count_mines(layout, topology=name) == 0) & ~layout)
    for cell in rng.choice(zeros, 3).tolist():
        play(games, "reveal", *cell)
    play(games, "reveal_many", *rng.choice(zeros, 400).T.tolist())
    assert_same(*games)


@pytest.mark.parametrize("name", ["torus", "hex", "hex-torus"])
@pytest.mark.parametrize("share", [0.05, 0.2, 0.35, 0.45, 0.55])
def test_the_quick_floods_are_exact_on_any_mask(name, share):
    """Flags on a board with no mine give a flood any mask at all to go through."""
    rng = np.random.default_rng(int(100 * share))
    for shape in (255, 256), (300, 191):
        flagged = rng.random(shape) < share
        flagged[100:110, :10] = False
        flagged[rng.integers(120, 200)] = flagged[:, rng.integers(20, 150)] = True
        labels, _ = as_topology(name).label(~flagged)
        game = ms.Game.from_layout(np.zeros(shape), view=flagged + np.uint8(9), topology=name)
        assert game.reveal(105, 5) == np.count_nonzero(labels == labels[105, 5])
        assert np.array_equal(game.view() == 0, labels == labels[105, 5])


@pytest.mark.parametrize("name", ["torus", "hex", "hex-torus"])
def test_a_long_winding_opening(name):
    games = both(serpentine(139, 200), name)
    play(games, "reveal", 1, 100)
    assert_same(*games)


@pytest.mark.parametrize("shape", [(9, 9), (300, 400)])
def test_the_square_through_the_general_flood(shape):
    layout = np.random.default_rng(5).random(shape) < 0.09
    zeros = np.flatnonzero((ms.count_mines(layout) == 0) & ~layout)[::997]
    game, board = ms.Game.from_layout(layout), DenseBoard.from_layout(layout, SQUARE)
    assert board._flood_by_steps(zeros) == game.reveal_many(*np.divmod(zeros, shape[1]))
    assert np.array_equal(board.view(np.s_[:, :]), game.view())


@pytest.mark.parametrize("name", ["torus", "hex-torus"])
@pytest.mark.parametrize("shape", [(7, 9), (700, 900)])
def test_a_torus_is_the_same_wherever_its_seams_are(name, shape):
    rng = np.random.default_rng(6)
    layout = rng.random(shape) < 0.07
    layout[:3, :3] = False
    game = ms.Game.from_layout(layout, topology=name)
    opened, stats = game.reveal(1, 1), ms.board_stats(layout, topology=name)
    for shift in rng.integers(0, shape, (3, 2)):
        moved = ms.Game.from_layout(np.roll(layout, shift, (0, 1)), topology=name)
        assert moved.reveal(*(shift + 1) % shape) == opened
        assert np.array_equal(moved.view(), np.roll(game.view(), shift, (0, 1)))
        assert repr(ms.board_stats(moved.layout, topology=name)) == repr(stats)


@every_topology
@pytest.mark.parametrize(("shape", "mines"), [((5, 7), 4), ((40, 41), 60)])
def test_batches_and_generate_deal_and_play_as_games_do(name, shape, mines):
    rule = {"seed": 7, "first_click": "opening", "topology": name}
    batch, rng = ms.Batch(8, shape, mines, **rule), np.random.default_rng(7)
    games = [ms.Game(shape, mines, index=index, **rule) for index in range(8)]
    for turn, move in enumerate(["reveal", "flag", "flag", "reveal", "chord"] * 3):
        cells = rng.integers(0, shape[0] * shape[1], 8) * (turn > 0)
        answers = [
            getattr(game, move)(*divmod(cell, shape[1]))
            for game, cell in zip(games, cells, strict=True)
        ]
        batch = batch.copy()
        assert getattr(batch, move)(cells).tolist() == answers
        assert np.array_equal(batch.view(), [game.view() for game in games])
    assert np.array_equal(batch.layouts, ms.generate(8, shape, mines, start=(0, 0), **rule))
    resumed = ms.Batch.from_layouts(batch.layouts, views=batch.view(), topology=name)
    assert np.array_equal(resumed.status, batch.status)


@every_topology
def test_an_opening_keeps_just_the_neighbours_free(name):
    for start in (0, 0), (2, 3), (4, 5):
        free = {start, *neighbours(*start, 5, 7, name)}
        rule = {"first_click": "opening", "start": start, "topology": name}
        (layout,) = ms.generate(1, (5, 7), 35 - len(free), **rule)
        assert set(map(tuple, np.argwhere(~layout).tolist())) == free
        with pytest.raises(ms.MinesweeperError, match=r"do not fit|must be from"):
            ms.generate(1, (5, 7), 36 - len(free), **rule)


def test_letters_and_sparse_layouts_give_dense_games():
    game = ms.Game.from_board(["BEE", "EEE", "EEM"], topology="hex")
    assert (game.topology, game.reveal(1, 1), game.view()[1, 1]) == ("hex", 7, 0)
    assert ms.Game.from_layout(coo_array(game.layout), topology="hex").storage == "dense"
    assert ms.Game((20_000, 20_000), 5, topology="torus").storage == "dense"


def test_what_is_square_by_nature_is_refused_by_name():
    layout, hexagons = np.eye(5), {"topology": "hex"}
    for what, call in {
        "sparse storage is": lambda: ms.Game((5, 5), 3, storage="sparse", **hexagons),
        "sparse storage": lambda: ms.Game.from_layout(layout, storage="sparse", **hexagons),
        "limit.*sparse storage": lambda: ms.Game((10**6, 10**6), 3, **hexagons),
        "repair": lambda: ms.generate(1, (5, 5), 3, no_guess=True, method="repair", **hexagons),
        "ZiNi": lambda: ms.board_stats(layout, **hexagons).zini,
    }.items():
        with pytest.raises(ms.MinesweeperError, match=f"{what}.* only for the square topology"):
            call()
