import subprocess
import sys

import numpy as np
import pytest

from minesweeper_np import MinesweeperError
from minesweeper_np.render.tiles import rgb_array


@pytest.mark.parametrize("size", [1, 5, 24])
def test_a_frame_is_the_tiles_of_its_cells_and_no_two_tiles_are_alike(size):
    tiles = [rgb_array([[code]], cell_pixels=size) for code in range(13)]
    assert len({tile.tobytes() for tile in tiles}) == 13
    view = np.random.default_rng(0).integers(0, 13, (5, 7), dtype=np.uint8)
    expected = np.vstack([np.hstack([tiles[code] for code in row]) for row in view])
    frame = rgb_array(np.asfortranarray(view), cell_pixels=size)
    assert frame.dtype == np.uint8
    assert np.array_equal(frame, expected)
    assert np.array_equal(rgb_array([view, view], cell_pixels=size), [expected, expected])


def test_cells_shrink_on_a_large_board():
    assert rgb_array(np.zeros((2, 500), np.uint8)).shape == (8, 2000, 3)
    assert rgb_array(np.zeros((2, 5000), np.uint8)).shape == (2, 5000, 3)


def test_changing_a_frame_leaves_the_next_alone():
    rgb_array([[9]])[:] = 0
    assert rgb_array([[9]]).all()


@pytest.mark.parametrize(
    ("view", "size", "cause"),
    [([[13]], None, "13"), ([[1]], 0, "cell_pixels"), (np.zeros((600, 600), int), 64, "limit")],
)
def test_bad_input(view, size, cause):
    with pytest.raises(MinesweeperError, match=cause):
        rgb_array(view, cell_pixels=size)


def test_without_matplotlib_frames_work_and_pictures_name_the_extra():
    program = """
import sys
sys.modules["matplotlib"] = None
import minesweeper_np as ms
from minesweeper_np.cli.main import main
from minesweeper_np.render import figures, tiles
print(tiles.rgb_array([[9]]).shape, ms.Game((2, 2), 1)._repr_png_())
sys.exit(main(["render", "3x2:u84", "-o", "board.png"]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "(24, 24, 3) None\n")
    assert "pip install" in done.stderr
