"""The stored form of a sparse board, and pickles."""

import pickle

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.engine.sparse.board import SparseBoard
from tests.engine.sparse.patterns import (
    HUGE,
    SIDE,
    clustered,
    game_on,
    random_moves,
    scattered,
    sparse_game,
)

# One row of 400 cells: mines on 2 and 300, flags on 0 and 2, and 1 to 299 revealed.
SAMPLE = {
    "mines": np.array([2, 300]),
    "flags": np.array([0, 2]),
    "runs": np.array([1, 255], dtype=np.uint8),
    "long_runs": np.array([298]),
}


def through_state(game):
    return ms.Game.from_state(*game.to_state())


def through_pickle(game):
    return pickle.loads(pickle.dumps(game))


def test_the_stored_form_is_fixed():
    board = SparseBoard((1, 400), np.array([2, 300]))
    for col in (0, 2):
        board.toggle_flag(0, col)
    board.open_cells(np.array([0, 0]), np.array([1, 100]))
    np.testing.assert_equal(board.to_arrays(), SAMPLE)
    loaded = SparseBoard.from_arrays((1, 400), SAMPLE)
    assert loaded.tally() == (298, 2)
    line = loaded.view((slice(0, 1), slice(0, 400)))[0]
    assert line.tolist() == [10, 1, 10, 1] + [0] * 295 + [1] + [9] * 100


def test_either_byte_order_is_read():
    swapped = {name: array.astype(array.dtype.newbyteorder()) for name, array in SAMPLE.items()}
    np.testing.assert_equal(SparseBoard.from_arrays((1, 400), swapped).to_arrays(), SAMPLE)


@pytest.mark.parametrize("restore", [through_state, through_pickle])
@pytest.mark.parametrize("density", [0, 0.02, 0.15, 0.7])
def test_play_goes_on_as_it_would_have(restore, density):
    rng = np.random.default_rng(int(100 * density))
    layout = rng.random((30, 40)) < density
    game, dense = sparse_game(layout), ms.Game.from_layout(layout)
    for move, *where in random_moves(rng, layout, 25):
        assert getattr(game, move)(*where) == getattr(dense, move)(*where)
        game = restore(game)
        assert (game.opened, game.mines_left) == (dense.opened, dense.mines_left)
        assert np.array_equal(game.view(), dense.view())


@pytest.mark.parametrize("cells", [scattered(SIDE, 50_000), clustered(SIDE, 500)])
def test_a_huge_game_is_about_the_size_of_its_mines(cells):
    game = game_on(HUGE, *cells)
    game.reveal(0, 0)
    assert sum(array.nbytes for array in game.to_state()[1].values()) < 1.5 * 8 * game.mines
    assert through_state(game).opened == game.opened > SIDE**2 - 10**6


def lengths(*values):
    return np.array(values, dtype=np.uint8)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"mines": None}, "needs the arrays"),
        ({"more": np.array([1])}, "needs the arrays"),
        ({"mines": np.array([2.0, 300.0])}, "1-D array of int64, got float64"),
        ({"flags": np.array([[0, 2]])}, "1-D array"),
        ({"runs": np.array([1, 255])}, "array of uint8"),
        ({"mines": np.array([300, 2])}, "mines must be increasing"),
        ({"mines": np.array([2, 2])}, "mines must be increasing"),
        ({"mines": np.array([2, 400])}, "from 0 to 399"),
        ({"flags": np.array([-1])}, "flags must be increasing"),
        ({"flags": np.array([7])}, r"revealed cell \(0, 7\) is flagged"),
        ({"runs": lengths(255)}, "whole pairs"),
        ({"runs": lengths(255, 255)}, "whole pairs"),
        ({"long_runs": np.array([-3])}, "whole pairs"),
        ({"runs": lengths(1, 255, 0, 1)}, "must not be empty"),
        ({"long_runs": np.array([398])}, "398 safe cells"),
        ({"runs": lengths(1, 255, 255, 255), "long_runs": np.full(3, 2**63 - 1)}, "must fit"),
    ],
)
def test_damaged_arrays_are_refused(damage, message):
    arrays = {name: array for name, array in (SAMPLE | damage).items() if array is not None}
    with pytest.raises(ms.MinesweeperError, match=message):
        SparseBoard.from_arrays((1, 400), arrays)
