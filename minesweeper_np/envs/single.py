"""One game as a Gymnasium environment: a thin layer over `Game`."""

from typing import Any

import gymnasium
import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.codes import COVERED, LOST, MAX_SEED, WON, Shape
from minesweeper_np.envs.settings import METADATA, Dealer, EnvSettings, NotReset, Seeded, as_named
from minesweeper_np.game import Game


class MinesweeperEnv(Seeded, gymnasium.Env[Bytes, Any]):
    """One game at a time, by default on a 9 x 9 board with 10 mines.

    An action is the cell to reveal, `row * cols + col`. The observation is the view, (rows, cols)
    uint8, or its `one_hot` encoding under `observation="one_hot"`.

    `first_click` and `topology` are as in `Game`, and `render_mode` is "ansi" or "rgb_array".

    `start` is a cell that the environment clicks for the agent, and `True` picks the one that
    `simulate` would. `no_guess=True` deals boards that need no guess from there, made by the
    `method` of `generate`. `layouts` are played in place of random boards: in order, or at random
    with `shuffle=True`.

    `rewards` replaces any of "win", "loss", "progress", "safe" and "wasted". An episode is cut off
    after `max_steps` clicks, which by default is the number of cells.

    >>> env = MinesweeperEnv(shape=(9, 9), mines=10)
    >>> view, info = env.reset(seed=1)
    >>> view.shape, int(info["action_mask"].sum())
    ((9, 9), 81)
    """

    metadata = METADATA.copy()  # Gymnasium's vectorizers write into it

    def __init__(self, shape: Shape | None = None, mines: int | None = None, **others: Any) -> None:
        settings = self._settings = EnvSettings(shape, mines, **others)
        self.render_mode = settings.render_mode
        self.observation_space = settings.observation_space()
        self.action_space = gymnasium.spaces.Discrete(settings.deal.cells)
        self._dealer = Dealer(settings, 1)
        self._game: Game | None = None
        self._seed = self._index = self._steps = 0

    @property
    def game(self) -> Game:
        """The game being played. It holds the mines, so it is for analysis, not for the agent."""
        if self._game is None:
            raise NotReset
        return self._game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        """Start game 0 of `seed`, or the next game if there is no seed.

        `options={"index": n}` starts game n instead.
        """
        index = as_named(options, "options", ("index",)).get("index")
        index = None if index is None else as_int(index, "index", 0, MAX_SEED)
        seed = self._seed_of_reset(seed, was_reset=self._game is not None)
        if index is None:
            index = (self._index + 1) & MAX_SEED if seed is None else 0
        self._seed = self._seed if seed is None else seed
        self._game, self._index, self._steps = self._new_game(self._seed, index), index, 0
        return self._observe()

    def step(self, action: Any) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        """Reveal a cell. Once the episode has ended, a step changes nothing and earns 0."""
        game, settings, reward = self.game, self._settings, 0.0
        cell = as_int(action, "action", 0, settings.deal.cells - 1)
        # A reset cannot end an episode, so the first step ends a game that its start decided.
        if not self._steps or (game.status < WON and self._steps < settings.max_steps):
            opened = game.reveal(*divmod(cell, settings.deal.shape[1]))
            reward = settings.reward(opened, game.status == WON, game.status == LOST, game.mines)
            self._steps += 1
        terminated = game.status >= WON
        truncated = not terminated and self._steps >= settings.max_steps
        observation, info = self._observe()
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> Bools:
        """Which cells are covered, as (cells,) bool. Once the game is over, all are true."""
        return self._mask(self.game.view())

    def render(self) -> Any:
        """Text under "ansi", and a (height, width, 3) uint8 image under "rgb_array"."""
        return None if self.render_mode is None else self._settings.frame(self.game.view())

    def _new_game(self, seed: int, index: int) -> Game:
        deal = self._settings.deal
        if self._settings.has_dealer:
            seeds, indices, steps = np.array([[seed], [index], [1]], dtype=np.uint64)
            layout = self._dealer.layouts(np.array([0]), seeds, indices, steps)[0]
            game = Game.from_layout(layout, topology=deal.topology)
        else:
            game = Game(deal.shape, deal.mines, seed=seed, index=index, **self._settings.rule)
        if deal.start is not None:
            game.reveal(*deal.start)
        return game

    def _mask(self, view: Bytes) -> Bools:
        mask: Bools = view.reshape(-1) == COVERED
        return mask if self.game.status < WON else np.ones_like(mask)

    def _observe(self) -> tuple[Bytes, dict[str, Any]]:
        view = self.game.view()
        return self._settings.observe(view), {
            "action_mask": self._mask(view).view(np.int8),
            "index": np.uint64(self._index),  # vectorizers would put a plain int into an int64
            "is_success": self.game.status == WON,
        }
