"""`Game.deduce`, on both storages."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from tests.deduction.plain_player import plain_deduce
from tests.reference import COVERED, FLAG


@pytest.mark.parametrize("level", ["single", "numbers", "total"])
@pytest.mark.parametrize(
    ("shape", "density", "shown", "boards"),
    [
        ((4, 5), 0.2, 0.4, 12),
        ((2, 250), 0.04, 0.02, 2),
        ((250, 3), 0.04, 0.02, 2),
        ((120, 66), 0.03, 0.0003, 1),
        ((120, 66), 0.19, 0.01, 1),
    ],
)
def test_any_state_of_play_with_wrong_flags(shape, density, shown, boards, level):
    rng = np.random.default_rng(1)
    for layout in rng.random((boards, *shape)) < density:
        revealed = ~layout & (rng.random(shape) < shown)
        flags = ~revealed & (rng.random(shape) < 0.1)
        view = np.where(revealed, ms.count_mines(layout), COVERED + flags)
        expected = plain_deduce(layout, revealed, level)
        is_open = expected < COVERED
        for storage in ("dense", "sparse"):
            game = ms.Game.from_layout(layout, view=view, storage=storage)
            assert game.deduce(level) == (is_open & ~revealed).sum()
            assert game.opened == is_open.sum()
            assert game.mines_left == max(layout.sum() - (flags & ~is_open).sum(), 0)
            assert (game.status == ms.Status.WON) == (is_open | layout).all()
            if game.status != ms.Status.WON:
                assert np.array_equal(game.view(), np.where(is_open, expected, COVERED + flags))
            assert game.deduce(level) == 0


@pytest.mark.parametrize("storage", ["dense", "sparse"])
def test_before_the_first_click_and_after_the_end(storage):
    game = ms.Game((9, 9), 10, seed=1, storage=storage)
    assert (game.deduce(), game.status, game.layout) == (0, ms.Status.READY, None)
    empty = ms.Game((3, 3), 0, storage=storage)
    empty.flag(0, 0)
    assert (empty.deduce("numbers"), empty.deduce(), empty.status) == (0, 9, ms.Status.WON)
    lost = ms.Game.from_layout([[0, 1, 0, 0]], storage=storage)
    lost.reveal_many([0, 0], [0, 1])
    assert (lost.deduce(), lost.status) == (0, ms.Status.LOST)
    with pytest.raises(ms.MinesweeperError, match="level must be one of"):
        lost.deduce("all")


def test_a_copy_is_left_alone():
    game = ms.Game.from_layout([[0, 1, 0, 0]])
    game.reveal(0, 0)
    game.flag(0, 3)
    twin = game.copy()
    assert game.deduce() == 2
    assert twin.view().tolist() == [[1, COVERED, COVERED, FLAG]]


def test_a_crowd_of_mines_on_a_huge_board():
    crowd = np.pad(np.random.default_rng(2).random((150, 150)) < 0.2, 5)
    small = ms.Game.from_layout(crowd)
    rows, cols = np.nonzero(crowd)
    side, corner = 2 * 10**9, 10**9 + 17
    huge = ms.Game.from_layout(coo_array((rows + 1, (rows + corner, cols + corner)), (side, side)))
    for game in (small, huge):
        game.reveal(0, 0)
    assert huge.deduce() == small.deduce() > 10_000
    window = slice(corner, corner + 160)
    assert np.array_equal(huge.view(window, window), small.view())


def test_the_total_opens_the_far_side_of_a_wall():
    game = ms.Game.from_layout(coo_array(([1], ([0], [5])), (1, 2 * 10**9)))
    game.reveal(0, 0)
    assert game.deduce("numbers") == 0
    assert (game.deduce(), game.status) == (2 * 10**9 - 6, ms.Status.WON)


def test_a_dense_game_is_no_larger_afterwards():
    game = ms.Game((600, 600), 36_000, seed=1, first_click="opening", storage="dense")
    game.reveal(300, 300)
    game.copy().deduce()  # loads the modules
    tracemalloc.start()
    opened = game.deduce()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert opened > 0
    assert kept < 1.3 * 600 * 600  # the board that takes the place of the old one
