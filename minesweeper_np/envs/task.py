"""What the single and the vector environment share: settings, spaces, rewards and frames."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from minesweeper_np.engine.arrays import Bytes
from minesweeper_np.engine.checks import as_choice, as_int, as_shape, check_dense_size, quote
from minesweeper_np.engine.codes import EXPLODED, FIRST_CLICKS
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.engine.placement import as_mines, check_first_cells
from minesweeper_np.render.text import view_text
from minesweeper_np.render.tiles import rgb_array

DEFAULT_REWARDS = {"win": 1.0, "loss": -1.0, "progress": 1.0, "safe": 0.0, "wasted": -0.1}
RENDER_MODES = ("ansi", "rgb_array")
RENDER_FPS = 4


class NotReset(MinesweeperError, ResetNeeded):
    """An environment that is used before its first reset."""

    def __init__(self, message: str = "call reset() before using the environment") -> None:
        super().__init__(message)


def as_named(values: object, name: str, keys: Collection[str]) -> Mapping[str, Any]:
    """A mapping with no keys but `keys`; `None` is an empty one."""
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise MinesweeperError(f"{name} must be a dict, got {quote(values)}")
    for key in values:
        as_choice(key, f"a key of {name}", keys)
    return values


def _as_rewards(rewards: object) -> dict[str, float]:
    chosen = {**DEFAULT_REWARDS, **as_named(rewards, "rewards", DEFAULT_REWARDS)}
    for name, value in chosen.items():
        if not isinstance(value, Real) or not math.isfinite(value):
            raise MinesweeperError(f"the reward {name!r} must be a number, got {quote(value)}")
    return {name: float(value) for name, value in chosen.items()}


class Task:
    """The checked settings of an environment."""

    def __init__(
        self,
        shape: object,
        mines: object,
        first_click: object,
        rewards: object,
        max_steps: object,
        render_mode: object,
    ) -> None:
        rows, cols = self.shape = as_shape(shape)
        check_dense_size(self.shape)
        self.cells = rows * cols
        self.first_click = as_choice(first_click, "first_click", FIRST_CLICKS)
        self.mines = as_mines(mines, self.shape, self.first_click)
        # An agent may click anywhere first, and the centre leaves the mines the least room.
        centre = np.array([rows // 2 * cols + cols // 2])
        check_first_cells(self.shape, self.mines, self.first_click, centre)
        self.rewards = _as_rewards(rewards)
        self.max_steps = self.cells if max_steps is None else as_int(max_steps, "max_steps", 1)
        if render_mode is not None:
            as_choice(render_mode, "render_mode", RENDER_MODES)

    def observation_space(self) -> spaces.Space[Any]:
        """One view."""
        return spaces.Box(0, EXPLODED, self.shape, np.uint8)

    def reward(self, opened: Any, won: Any, lost: Any) -> Any:
        """For clicks on unfinished games that opened so many safe cells: numbers, or arrays."""
        rewards = self.rewards
        return (
            opened * (rewards["progress"] / max(self.cells - self.mines, 1))
            + (opened > 0) * rewards["safe"]
            + (opened + lost == 0) * rewards["wasted"]
            + won * rewards["win"]
            + lost * rewards["loss"]
        )


def frame(view: Bytes, render_mode: str) -> Any:
    """One view as text or as pixels."""
    return view_text(view) if render_mode == "ansi" else rgb_array(view)
