"""One game as a Gymnasium environment: a thin layer over `Game`."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.checks import as_int, as_seed
from minesweeper_np.engine.codes import COVERED, LOST, MAX_SEED, WON, Shape
from minesweeper_np.engine.game import Game
from minesweeper_np.envs.task import RENDER_FPS, RENDER_MODES, NotReset, Task, as_named, frame


class MinesweeperEnv(gymnasium.Env[Bytes, Any]):
    """An action is the flat cell to reveal, and the observation is the view: (rows, cols) uint8.

    `rewards` replaces any of "win", "loss", "progress", "safe" and "wasted". An episode is cut off
    after `max_steps` clicks: by default as many as there are cells.

    >>> env = MinesweeperEnv(shape=(9, 9), mines=10)
    >>> view, info = env.reset(seed=1)
    >>> view.shape, int(info["action_mask"].sum())
    ((9, 9), 81)
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        shape: Shape = (9, 9),
        mines: int = 10,
        *,
        first_click: str = "safe",
        rewards: Mapping[str, float] | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._task = Task(shape, mines, first_click, rewards, max_steps, render_mode)
        self.render_mode = render_mode
        self.observation_space = self._task.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._task.cells)
        self._game: Game | None = None
        self._steps = 0

    @property
    def game(self) -> Game:
        """The game being played, mines and all: for analysis, not for the agent."""
        if self._game is None:
            raise NotReset
        return self._game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        """Start game 0 of `seed`, or with no seed the next game, or game `options["index"]`."""
        task, index = self._task, as_named(options, "options", ("index",)).get("index")
        if seed is None and self._game is not None:
            game_seed, usual_index = self._game.seed, (self._game.index + 1) & MAX_SEED
        else:
            game_seed, usual_index = as_seed(seed), 0
        self._game = Game(
            task.shape,
            task.mines,
            seed=game_seed,
            index=usual_index if index is None else index,
            first_click=task.first_click,
        )
        super().reset(seed=None if seed is None else game_seed)
        self._steps = 0
        return self._observe()

    def step(self, action: Any) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        """Reveal a cell. Once the episode has ended, a step changes nothing and earns 0."""
        game, task, reward = self.game, self._task, 0.0
        cell = as_int(action, "action", 0, task.cells - 1)
        if game.status < WON and self._steps < task.max_steps:
            opened = game.reveal(*divmod(cell, task.shape[1]))
            reward = task.reward(opened, game.status == WON, game.status == LOST)
            self._steps += 1
        terminated = game.status >= WON
        truncated = not terminated and self._steps >= task.max_steps
        view, info = self._observe()
        return view, reward, terminated, truncated, info

    def action_masks(self) -> Bools:
        """The covered cells, or all once the game is over: (cells,) bool."""
        return self._mask(self.game.view())

    def render(self) -> Any:
        """Text under "ansi", and a (height, width, 3) uint8 image under "rgb_array"."""
        return None if self.render_mode is None else frame(self.game.view(), self.render_mode)

    def _mask(self, view: Bytes) -> Bools:
        mask: Bools = view.reshape(-1) == COVERED
        return mask if self.game.status < WON else np.ones_like(mask)

    def _observe(self) -> tuple[Bytes, dict[str, Any]]:
        game = self.game
        view = game.view()
        return view, {
            "action_mask": self._mask(view).view(np.int8),
            "index": np.uint64(game.index),  # vectorizers would put a plain int into an int64
            "is_success": game.status == WON,
        }
