"""What every environment shares: its settings, spaces, observations, rewards and frames."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from minesweeper_np.boards.generation import as_method
from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import (
    as_choice,
    as_int,
    as_shape,
    as_switch,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import EXPLODED, FIRST_CLICKS, PRESETS, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.datasets.channels import CHANNELS, channels_of
from minesweeper_np.engine.placement import as_mines, as_start, check_first_cells
from minesweeper_np.render.text import view_text
from minesweeper_np.render.tiles import rgb_array
from minesweeper_np.runs.settings import given_layouts, shared_mines

DEFAULT_REWARDS = {"win": 1.0, "loss": -1.0, "progress": 1.0, "safe": 0.0, "wasted": -0.1}
RENDER_MODES = ("ansi", "rgb_array")
RENDER_FPS = 4
_OBSERVATIONS = ("view", "one_hot")
_USUAL_BOARD = PRESETS["beginner"]


class NotReset(MinesweeperError, ResetNeeded):
    """An environment was used before its first reset."""

    def __init__(self, message: str = "call reset() before using the environment") -> None:
        super().__init__(message)


def as_named(values: object, name: str, keys: Collection[str]) -> Mapping[str, Any]:
    """A mapping whose keys are all among `keys`. `None` stands for an empty one."""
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
    """The checked settings of an environment. `mines` is 0 where the layouts are given."""

    def __init__(
        self,
        shape: object,
        mines: object,
        *,
        first_click: object,
        start: object,
        layouts: object,
        shuffle: object,
        no_guess: object,
        method: object,
        observation: object,
        rewards: object,
        max_steps: object,
        render_mode: object,
    ) -> None:
        self.first_click = as_choice(first_click, "first_click", FIRST_CLICKS)
        self.shuffle, self.no_guess = as_switch(shuffle, "shuffle"), as_switch(no_guess, "no_guess")
        self.layouts = None if layouts is None else given_layouts(layouts, shape, None).copy()
        if self.layouts is not None:
            if self.no_guess:
                raise MinesweeperError("no_guess=True makes its own boards, so it takes no layouts")
            shared_mines(self.layouts, mines)
            shape = self.layouts.shape[1:]
        elif self.shuffle:
            raise MinesweeperError("shuffle=True draws from given layouts, and none were given")
        rows, cols = self.shape = as_shape(_USUAL_BOARD.shape if shape is None else shape)
        check_dense_size(self.shape)
        self.cells, self.mines = rows * cols, 0
        self.start = self._as_start(start)
        if self.layouts is None:
            count = _USUAL_BOARD.mines if mines is None else mines
            self.mines = as_mines(count, self.shape, self.first_click)
            # An agent may click anywhere first, and the centre leaves the mines the least room.
            row, col = self.start or (rows // 2, cols // 2)
            check_first_cells(
                self.shape, self.mines, self.first_click, np.array([row * cols + col])
            )
        self.method = as_method(method, self.no_guess, self.shape, self.mines)
        self.is_one_hot = as_choice(observation, "observation", _OBSERVATIONS) == "one_hot"
        self.rewards = _as_rewards(rewards)
        self.max_steps = self.cells if max_steps is None else as_int(max_steps, "max_steps", 1)
        if render_mode is not None:
            as_choice(render_mode, "render_mode", RENDER_MODES)
        check_dense_size(self.observation_shape)

    def _as_start(self, start: object) -> tuple[int, int] | None:
        """The cell that the environment clicks first, or `None` if the agent chooses it."""
        if start is None:
            start = self.no_guess
        if not isinstance(start, bool | np.bool_):
            return as_start(start, self.shape, self.first_click)
        if self.no_guess and not start:
            raise MinesweeperError("a board needs no guess only from its start: drop start=False")
        return as_start(None, self.shape, self.first_click) if start else None

    @property
    def is_dealt_early(self) -> bool:
        """Whether a game has its mines before its first click."""
        return self.no_guess or self.layouts is not None

    @property
    def observation_shape(self) -> Shape | tuple[int, int, int]:
        """The shape of one board's observation."""
        return (CHANNELS, *self.shape) if self.is_one_hot else self.shape

    def observation_space(self) -> spaces.Space[Any]:
        """The space of one board's observation."""
        return spaces.Box(0, 1 if self.is_one_hot else EXPLODED, self.observation_shape, np.uint8)

    def observe(self, views: Bytes) -> Bytes:
        """What the agent is shown of one view or of a stack."""
        return channels_of(views) if self.is_one_hot else views

    def reward(self, opened: Any, won: Any, lost: Any, mines: Any) -> Any:
        """The reward for a step that opened so many safe cells. Takes numbers or arrays."""
        rewards, safe_cells = self.rewards, self.cells - mines
        total = opened * (rewards["progress"] / (safe_cells + (safe_cells == 0)))
        is_safe = opened > 0
        is_wasted = (is_safe | won | lost) ^ True  # `~` would not negate a Python bool
        for name, applies in (
            ("safe", is_safe),
            ("wasted", is_wasted),
            ("win", won),
            ("loss", lost),
        ):
            if rewards[name]:
                total += applies * rewards[name]
        return total


def frame(view: Bytes, render_mode: str) -> Any:
    """One view as text or as pixels."""
    return view_text(view) if render_mode == "ansi" else rgb_array(view)
