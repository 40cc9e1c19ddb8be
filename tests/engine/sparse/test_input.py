"""SciPy layouts in, and out again."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import minesweeper_np as ms
from tests.engine.sparse.patterns import HUGE, SIDE, game_on

LAYOUT = np.random.default_rng(0).random((12, 14)) < 0.1


@pytest.mark.parametrize("form", ["coo", "csr", "csc", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", [sparse.coo_array, sparse.coo_matrix])
@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_every_format(form, kind, dtype):
    game = ms.Game.from_layout(kind(LAYOUT.astype(dtype)).asformat(form))
    assert (game.storage, game.mines) == ("sparse", LAYOUT.sum())
    assert isinstance(game.layout, sparse.coo_array)
    assert np.array_equal(game.layout.toarray(), LAYOUT)


@pytest.mark.parametrize("index_type", [np.int32, np.int64])
def test_unsorted_repeated_and_zero_entries(index_type):
    last = 2 * SIDE - 1
    rows, cols = np.array([[last, 4, last, 9, 4], [last, 7, last, 9, 7]], dtype=index_type)
    layout = sparse.coo_array(([1, 0, 1, 0, 2], (rows, cols)), shape=(2 * SIDE, 2 * SIDE))
    game = ms.Game.from_layout(layout)
    assert (game.layout.row.tolist(), game.layout.col.tolist()) == ([4, last], [7, last])
    assert layout.row.tolist() == [last, 4, last, 9, 4]
    assert game.reveal(9, 9) == 4 * SIDE**2 - 2


def test_no_mines_at_all():
    game = ms.Game.from_layout(sparse.coo_array(HUGE))
    assert game.layout.nnz == 0
    assert game.reveal_many([1, 2], [3, 4]) == SIDE**2


def test_the_layout_cannot_change_the_game():
    given = sparse.coo_array(([1], ([3], [4])), shape=(9, 9))
    game = ms.Game.from_layout(given)
    given.row[0] = 0
    for array in (game.layout.row, game.layout.col, game.layout.data):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    game.layout.resize((2, 2))
    assert np.argwhere(game.layout.toarray()).tolist() == [[3, 4]]


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        (sparse.coo_array((2 * SIDE + 1, 5)), "side of 2000000001 is past the sparse limit"),
        (sparse.coo_array(np.ones(3)), r"2-D array, got shape \(3,\)"),
        (sparse.coo_array((0, 3)), "rows must be at least 1"),
        (sparse.coo_array([[0, np.nan]]), r"nan at \(0, 1\)"),
    ],
)
def test_bad_layouts(layout, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.Game.from_layout(layout)


def test_coordinates_moved_off_the_board():
    layout = sparse.coo_array(LAYOUT)
    layout.col[0] = 14
    with pytest.raises(ms.MinesweeperError, match="col must be from 0 to 13, got 14"):
        ms.Game.from_layout(layout)


def test_the_limit_counts_mines_not_entries():
    cols = np.arange(2 * 10**7 + 1)
    with pytest.raises(ms.MinesweeperError, match="20000001 mines are past the sparse limit"):
        game_on(HUGE, np.zeros_like(cols), cols)
    assert game_on(HUGE, np.zeros_like(cols), cols // 2).mines == 10**7 + 1


def test_a_random_game_past_the_limits_is_refused():
    with pytest.raises(ms.MinesweeperError, match="past the sparse limit"):
        ms.Game((10**6, 10**6), 15 * 10**10, storage="sparse")


def test_diagonals_take_no_memory_for_the_sides():
    layout = sparse.dia_array(([[1, 0, 1], [1, 1, 0]], [1, -7]), shape=(10**7, 10**7))
    tracemalloc.start()
    try:
        mines = ms.Game.from_layout(layout).layout
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (mines.row.tolist(), mines.col.tolist()) == ([1, 7, 8], [2, 0, 1])
    assert peak < 10**6
