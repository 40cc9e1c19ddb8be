import numpy as np
import pytest
from scipy.sparse import coo_array

from minesweeper_np import Game, Status
from minesweeper_np.render.census import Blocks, census


@pytest.mark.parametrize("seed", range(60))
def test_counts_are_those_of_the_view(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(4, 40, 2).tolist())
    game = Game(shape, shape[0] * shape[1] // rng.integers(6, 16), seed=seed, storage="sparse")
    for _ in range(seed % 4):
        game.flag(*rng.integers(shape))
        game.reveal(*rng.integers(shape))
    window = tuple(slice(*sorted(rng.choice(side + 1, 2, replace=False))) for side in shape)
    block = tuple(rng.integers(1, 9, 2))
    counts, in_play = census(game, Blocks(window, shape[1], block))
    assert in_play == (game.status < Status.WON)
    marked = np.isin(game.view(*window), (9, 10) if in_play else (11, 12)).astype(int)
    for axis, step in enumerate(block):
        marked = np.add.reduceat(marked, np.arange(0, marked.shape[axis], step), axis)
    assert np.array_equal(counts, marked)


def test_counts_are_exact_on_the_largest_board():
    side = 2 * 10**9
    rows = [0, 1, 1, *range(side - 500, side, 5)]
    cols = [1, 0, 1, *[side - 9] * 100]
    game = Game.from_layout(coo_array((np.ones(103), (rows, cols)), shape=(side, side)))
    game.reveal(9, 9)
    counts, _ = census(game, Blocks((slice(0, side),) * 2, side, (side // 2,) * 2))
    assert counts.tolist() == [[4, 0], [0, 100]]
