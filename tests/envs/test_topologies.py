import numpy as np
import pytest

import minesweeper_np as ms

gymnasium = pytest.importorskip("gymnasium")

from minesweeper_np.envs.single import MinesweeperEnv  # noqa: E402
from minesweeper_np.envs.vector import MinesweeperVectorEnv  # noqa: E402


@pytest.mark.parametrize("name", ["torus", "hex", "knight"])
@pytest.mark.parametrize("is_given", [False, True])
def test_environments_play_the_games_of_their_topology(name, is_given):
    rule = {"first_click": "opening", "topology": name}
    layouts = ms.generate(3, (6, 7), 8, seed=1, start=(0, 0), **rule)
    board = {"layouts": layouts} if is_given else {"shape": (6, 7), "mines": 8}
    settings = {"start": (0, 0), "render_mode": "ansi", **board, **rule}
    envs, env = MinesweeperVectorEnv(3, **settings), MinesweeperEnv(**settings)
    views, _ = envs.reset(seed=1)
    for index, layout in enumerate(layouts):
        game = ms.Game.from_layout(layout, topology=name)
        game.reveal(0, 0)
        assert np.array_equal(views[index], game.view())
        assert np.array_equal(env.reset(seed=1, options={"index": index})[0], game.view())
        assert env.render() == envs.render()[index] == str(game)


def test_the_mines_must_fit_round_any_first_click():
    """On this board the centre has no neighbour, and every other cell has two."""
    with pytest.raises(ms.MinesweeperError, match="do not fit"):
        MinesweeperEnv((3, 3), 7, first_click="opening", topology="knight")


def test_frames_of_hexagons_are_staggered():
    frames = []
    for name in "square", "hex":
        env = MinesweeperEnv((3, 4), 2, render_mode="rgb_array", topology=name)
        env.reset()
        frames.append(env.render())
    assert frames[1].shape == (72, 120, 3)
    assert np.array_equal(frames[1][24:48, 12:108], frames[0][24:48])
