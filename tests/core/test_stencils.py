import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from minesweeper_np.core.stencils import dilate

SHAPES = [
    (1, 1),
    (1, 2),
    (2, 1),
    (2, 2),
    (1, 9),
    (9, 1),
    (7, 13),
    (4, 1, 5),
    (3, 6, 2),
    (2, 3, 5, 4),
]

LARGER = [(70, 80), (1, 5000), (5000, 1), (2, 2500), (300, 4, 5), (3000, 2, 1), (3000, 1, 2)]


@pytest.mark.parametrize("shape", SHAPES + LARGER)
@pytest.mark.parametrize("order", "CF")
def test_stencils_agree_with_scipy(shape, order):
    mask = np.asarray(np.random.default_rng(shape).random(shape) < 0.3, order=order)
    box = np.ones((1,) * (len(shape) - 2) + (3, 3), np.uint8)
    counts = ms.count_mines(mask)
    assert counts.dtype == np.uint8
    assert np.array_equal(counts + mask, ndimage.convolve(mask.astype(int), box, mode="constant"))
    assert np.array_equal(dilate(mask), ndimage.binary_dilation(mask, box))


def test_an_empty_stack_has_no_counts():
    assert ms.count_mines(np.zeros((0, 3, 3), dtype=bool)).shape == (0, 3, 3)


@pytest.mark.parametrize("shape", [(700, 900), (3, 200_000), (300_000, 2), (40, 20_000)])
def test_a_game_counts_across_its_blocks(shape):
    layout = np.random.default_rng(1).random(shape) < 0.3
    game = ms.Game.from_layout(layout)
    game.reveal_many(*np.nonzero(~layout))
    assert np.array_equal(game.view(), np.where(layout, ms.Cell.MINE, ms.count_mines(layout)))
