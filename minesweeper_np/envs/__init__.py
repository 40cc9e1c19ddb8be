"""Gymnasium environments. Importing this package registers `Minesweeper-v0`."""

from minesweeper_np.core import extras

extras.require("gym")

import gymnasium  # noqa: E402

from minesweeper_np.envs.single import MinesweeperEnv  # noqa: E402
from minesweeper_np.envs.vector import MinesweeperVectorEnv  # noqa: E402

__all__ = ["MinesweeperEnv", "MinesweeperVectorEnv"]

# No max_episode_steps: Gymnasium's TimeLimit would call a win on the last step a truncation too.
gymnasium.register(
    "Minesweeper-v0",
    entry_point="minesweeper_np.envs:MinesweeperEnv",
    vector_entry_point="minesweeper_np.envs:MinesweeperVectorEnv",
)
