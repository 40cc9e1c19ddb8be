"""Many games as a Stable-Baselines3 `VecEnv`: the vector environment, in that library's form.

The library wants a dictionary of information per board, and that is the only loop over boards here.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minesweeper_np.core import extras

extras.require("sb3")

from stable_baselines3.common.vec_env import VecEnv  # noqa: E402

from minesweeper_np.core.arrays import Array, Bools, Bytes  # noqa: E402
from minesweeper_np.core.checks import as_seed, quote  # noqa: E402
from minesweeper_np.core.errors import MinesweeperError  # noqa: E402
from minesweeper_np.engine.batch.games import Batch  # noqa: E402
from minesweeper_np.envs.settings import METADATA, as_named  # noqa: E402
from minesweeper_np.envs.vector import Info, MinesweeperVectorEnv  # noqa: E402

_SINGLE_NAMES = {
    "observation_space": "single_observation_space",
    "action_space": "single_action_space",
}


def _per_board(info: Info, boards: Any = slice(None)) -> list[Info]:
    """Gymnasium's dictionary of arrays as a dictionary for each of `boards`."""
    masks, indices, wins = (info[key][boards] for key in ("action_mask", "index", "is_success"))
    return [
        {"action_mask": mask, "index": index, "is_success": won}
        for mask, index, won in zip(masks, indices, wins.tolist(), strict=True)
    ]


class MinesweeperVecEnv(VecEnv):
    """`num_envs` boards for Stable-Baselines3, with the action masks that `MaskablePPO` asks for.

    The other settings are those of `MinesweeperEnv`. It returns what a `DummyVecEnv` of those
    environments would, so after `seed(s)` board i plays games 0, 1, ... of the seed `s + i`. The
    exception is `layouts` without `shuffle`, where that would put the same layout on every board:
    board i then plays layouts i, i + num_envs, and so on.
    """

    def __init__(self, num_envs: int = 1, *board: Any, **settings: Any) -> None:
        envs = MinesweeperVectorEnv(num_envs, *board, autoreset_mode="SameStep", **settings)
        self._envs, self._actions = envs, np.empty(0)
        self._plays_in_order = settings.get("layouts") is not None and not settings.get("shuffle")
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = METADATA.copy()
        self.seed(as_seed(None))  # even unseeded, each board has a seed of its own

    @property
    def batch(self) -> Batch:
        """The games being played. They hold the mines, so they are for analysis only."""
        return self._envs.batch

    def reset(self) -> Bytes:
        """Start a game on every board, with any seed and options that were set since the last."""
        indices = [as_named(each, "options", ("index",)).get("index") for each in self._options]
        if 0 < indices.count(None) < len(indices):
            raise MinesweeperError(f"options must give every board an index, got {quote(indices)}")
        # Boards that play layouts in order go on from a shared index, so that they differ.
        is_shared = self._plays_in_order and indices.count(indices[0]) == len(indices)
        observations, info = self._envs.reset(
            seed=self._seeds[0] if self._plays_in_order else self._seeds,
            options=None if indices[0] is None else {"index": indices[0] if is_shared else indices},
        )
        self.reset_infos = _per_board(info)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        """Keep one flat cell per board for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[Bytes, Array, Bools, list[Info]]:
        """Reveal the cells. A board whose episode ends starts its next game in the same step."""
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        infos, dones = _per_board(info), terminated | truncated
        if len(ended := dones.nonzero()[0]):
            finals = _per_board(info["final_info"], ended)
            for board, final in zip(ended.tolist(), finals, strict=True):
                final["terminal_observation"] = info["final_obs"][board]
                self.reset_infos[board], infos[board] = infos[board], final
        for each, is_cut_off in zip(infos, truncated.tolist(), strict=True):
            each["TimeLimit.truncated"] = is_cut_off
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Bools:
        """Which cells are covered, as (num_envs, cells) bool."""
        return self._envs.action_masks()

    def get_images(self) -> Sequence[Any]:
        """An image per board under `render_mode="rgb_array"`, and otherwise `None` for each."""
        frames = self._envs.render() if self.render_mode == "rgb_array" else None
        return list(frames or [None] * self.num_envs)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """The results of "action_masks" or "render" on each of the boards `indices`."""
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the boards offer action_masks and render, not {method_name!r}")
        results = getattr(self._envs, method_name)(*args, **kwargs)
        return [None if results is None else results[i] for i in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """An attribute, once for each of the boards `indices`. All boards share it."""
        value = getattr(self._envs, _SINGLE_NAMES.get(attr_name, attr_name))
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Set an attribute of all the boards. They share it, so `indices` cannot name only some."""
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise MinesweeperError(f"all boards share their attributes, got {quote(indices)}")
        setattr(self._envs, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """False for each board. Use vector wrappers, such as `VecMonitor`, instead."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Close the environment."""
        self._envs.close()
