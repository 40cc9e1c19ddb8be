"""An overview and a saved game, each beside the plain way to do the like."""

import numpy as np
import pytest
from scipy import ndimage, sparse

import minesweeper_np as ms
from benchmarks.conftest import Side

pytest.importorskip("matplotlib")


@pytest.fixture(scope="module")
def huge_game():
    game = ms.Game((10**9, 10**9), 10**6, seed=1)
    game.reveal(0, 0)
    return game


def test_overview(race, tmp_path):
    side = 8192
    layout = ms.generate(1, (side, side), side * side * 96 // 1000, seed=1)[0]
    zeros = (ms.count_mines(layout) == 0) & ~layout
    race(
        f"overview of {side}x{side} at 9.6%, to PNG",
        Side(lambda: ms.save_picture(tmp_path / "a.png", layout)),
        Side(lambda: ndimage.label(zeros, np.ones((3, 3))), name="ndimage.label alone"),
        rounds=2,
    )


def test_save_and_load(race, huge_game, tmp_path):
    def ours():
        huge_game.save(tmp_path / "a.game")
        ms.Game.load(tmp_path / "a.game")

    def theirs():
        sparse.save_npz(tmp_path / "a.npz", huge_game.layout, compressed=False)
        sparse.load_npz(tmp_path / "a.npz")

    race(
        "save and load 10^9 x 10^9 with 10^6 mines",
        Side(ours),
        Side(theirs, name="the mines alone, as uncompressed .npz"),
    )
