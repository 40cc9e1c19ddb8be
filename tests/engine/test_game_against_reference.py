"""Dense games move for move beside the plain-Python game."""

import itertools
import threading
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from minesweeper_np.engine.dense import packed_flood
from tests.reference import ReferenceGame
from tests.sample_boards import assert_same, serpentine


def both(layout):
    return ms.Game.from_layout(layout), ReferenceGame(layout)


def play(games, move, *where):
    game, reference = games
    assert getattr(game, move)(*where) == getattr(reference, move)(*where)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (1, 6), (5, 1), (2, 2), (2, 4), (3, 3)])
def test_every_layout_and_click_of_the_smallest_boards(shape):
    for mines in itertools.product([False, True], repeat=shape[0] * shape[1]):
        game, reference = games = both(np.reshape(mines, shape))
        for cell in np.ndindex(shape):
            play(games, "reveal", *cell)
            assert_same(*games)
            game.reset()
            reference.reset()


def random_move(rng, games, layout):
    """Mostly safe, so that games last; flags land anywhere."""
    cells = rng.integers(0, layout.shape, (int(rng.integers(1, 14)), 2))
    if rng.random() < 0.95 and not layout[tuple(cells.T)].all():
        cells = cells[~layout[tuple(cells.T)]]
    move = rng.choice(["reveal", "flag", "chord", "reveal_many"], p=[0.3, 0.35, 0.25, 0.1])
    if move == "reveal_many":
        play(games, move, *cells.T.tolist())
    else:
        cell = rng.integers(0, layout.shape) if move == "flag" else cells[0]
        play(games, move, *cell.tolist())


@pytest.mark.parametrize("shape", [(1, 1), (1, 17), (19, 1), (2, 9), (5, 5), (9, 9), (16, 30)])
@pytest.mark.parametrize("density", [0, 0.05, 0.2, 0.6])
def test_random_moves(shape, density):
    rng = np.random.default_rng([*shape, int(100 * density)])
    for _ in range(6):
        layout = rng.random(shape) < density
        games = both(layout)
        for _ in range(50):
            random_move(rng, games, layout)
            assert_same(*games)


@pytest.mark.parametrize("shape", [(1, 20000), (9000, 2), (70, 450), (257, 129), (131, 260)])
@pytest.mark.parametrize("density", [0.001, 0.03, 0.09, 0.14])
def test_floods_round_flags_on_boards_wider_than_the_window(shape, density):
    rng = np.random.default_rng([*shape, int(1000 * density)])
    layout = rng.random(shape) < density
    games = both(layout)
    flags = rng.integers(0, shape, (60, 2)).tolist()
    flags += [[row, shape[1] // 2] for row in range(min(shape[0], 300))]  # a wall
    for cell in flags:
        play(games, "flag", *cell)
    zeros = np.argwhere((ms.count_mines(layout) == 0) & ~layout)
    for cell in rng.choice(zeros, 3).tolist():
        play(games, "reveal", *cell)
    assert_same(*games)
    for cell in flags[::2]:
        play(games, "flag", *cell)
    for cell in flags[:20]:
        if not layout[tuple(cell)]:
            play(games, "reveal", *cell)
    play(games, "reveal_many", *rng.choice(zeros, 200).T.tolist())
    assert_same(*games)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_long_winding_opening(turn):
    games = both(turn(serpentine(139, 300)))
    play(games, "reveal", 0, 0)
    assert games[0].opened > 30_000
    assert_same(*games)


def test_open_ground_that_leads_into_a_maze():
    layout = np.zeros((200, 200), dtype=bool)
    layout[90:] = serpentine(110, 200)
    games = both(layout)
    play(games, "reveal", 30, 100)
    assert_same(*games)


@pytest.mark.parametrize("seed", range(12))
def test_the_packed_flood_is_exact_on_any_mask(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(60, 200), rng.choice([63, 64, 65, 127, 128, 190])
    blocked = (rng.random(shape) < 0.02 * seed).astype(np.uint8)
    blocked[rng.integers(25, 55)] = blocked[:, rng.integers(25, 55)] = 1  # walls one cell thick
    place = slice(seed, seed + 9), slice(seed // 2, seed // 2 + 9)
    labels, _ = ndimage.label(blocked == 0, np.ones((3, 3)))
    expected = np.isin(labels, labels[place]) & (blocked == 0)
    passable = packed_flood.pack_zeros(blocked)
    region = packed_flood.flood_by_lattice(passable, shape[1], blocked[place] == 0, place)
    whole = slice(0, shape[0]), slice(0, shape[1])
    assert np.array_equal(packed_flood.unpack_window(region, whole), expected)
    rows, cols = (blocked[place] == 0).nonzero()
    region = packed_flood.flood_by_quads(passable, rows + place[0].start, cols + place[1].start)
    assert np.array_equal(packed_flood.unpack_window(region, whole), expected)


@pytest.mark.parametrize(("walled", "density"), [(True, 0.01), (False, 0.01), (False, 0.07)])
def test_open_ground_on_a_board_of_several_windows(walled, density):
    layout = np.random.default_rng(3).random((1100, 9000)) < density
    layout[480:520, 4480:4520] = False
    if walled:
        layout[[400, 600], 4400:4601] = layout[400:601, [4400, 4600]] = True
    labels, _ = ndimage.label((ms.count_mines(layout) == 0) & ~layout, np.ones((3, 3)))
    expected = ndimage.maximum_filter(labels == labels[500, 4500], 3)
    game = ms.Game.from_layout(layout)
    assert game.reveal(500, 4500) == expected.sum()
    assert np.array_equal(game.view() < 9, expected)


def test_a_flood_takes_memory_only_near_its_opening():
    layout = np.ones((4000, 4000), dtype=bool)
    layout[1000:1005, 700:1100] = False
    game = ms.Game.from_layout(layout)
    tracemalloc.start()
    try:
        assert game.reveal(1002, 900) == 5 * 400
        assert tracemalloc.get_traced_memory()[1] < layout.size / 10
    finally:
        tracemalloc.stop()


def assert_floods_round_flags(flagged, seeds):
    """Flags on a board with no mine give a flood any mask at all to go through."""
    flagged[seeds] = False
    labels, _ = ndimage.label(~flagged, np.ones((3, 3)))
    game = ms.Game.from_layout(np.zeros_like(flagged), view=flagged + np.uint8(9))
    expected = np.isin(labels, labels[seeds])
    assert game.reveal_many(*seeds) == expected.sum()
    assert np.array_equal(game.view() == 0, expected)


@pytest.mark.parametrize("share", [0.1, 0.55, 0.59, 0.62])
@pytest.mark.parametrize(
    "shape", [(1, 200_000), (150_000, 1), (2, 150_001), (90_001, 3), (61, 9000), (901, 1100)]
)
@pytest.mark.parametrize("clicks", [3, 2000])
def test_floods_from_tile_to_tile_are_exact_on_any_mask(shape, share, clicks):
    rng = np.random.default_rng([*shape, clicks])
    flagged = rng.random(shape) < share ** (1 if min(shape) > 3 else 12 / min(shape))
    assert_floods_round_flags(flagged, tuple(rng.integers(0, shape, (clicks, 2)).T))


def test_a_long_corridor_between_the_rows_of_the_lattice():
    flagged = np.zeros((400, 400), dtype=bool)
    flagged[[99, 101], 10:390] = flagged[100, 389] = True
    assert_floods_round_flags(flagged, ([200], [200]))


@pytest.mark.parametrize("shape", [(1200, 1200), (1, 200_000), (150_000, 3), (495, 1300)])
def test_a_tile_holds_a_region_in_every_quad(shape):
    flagged = np.ones(shape, dtype=bool)
    flagged[::2, ::2] = False
    rows, cols = (~flagged).nonzero()
    assert_floods_round_flags(flagged, (rows[::97], cols[::97]))


@pytest.mark.parametrize("threads", [2, 3, 64])
def test_threads_open_what_one_thread_opens(threads):
    flagged = np.random.default_rng(threads).random((2601, 2600), np.float32) < 0.57
    flagged[1290:1310, 1200:1400] = False
    running, before = threading.active_count(), ms.set_threads(threads)
    try:
        assert_floods_round_flags(flagged, ([1300], [1300]))
    finally:
        ms.set_threads(before)
    assert threading.active_count() <= running


@pytest.mark.parametrize("shape", [(40, 70_000), (2100, 1001)])
def test_counts_across_the_bands_of_a_large_board(shape):
    layout = np.random.default_rng(0).random(shape) < 0.3
    game = ms.Game.from_layout(np.asfortranarray(layout))
    game.reveal(*np.argwhere(layout)[0])
    assert game.mines == layout.sum()
    assert np.array_equal(game.view()[~layout], ms.count_mines(layout)[~layout])
