"""What every environment shares: its settings, observations, rewards, boards and seeds."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding

from minesweeper_np.boards.generation import as_method, no_guess_layouts
from minesweeper_np.core.arrays import Bools, Bytes, Ints, Words
from minesweeper_np.core.checks import (
    as_choice,
    as_int,
    as_seed,
    as_switch,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import EXPLODED, MAX_SEED, PRESETS, Shape
from minesweeper_np.core.deal import USUAL, Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import game_keys
from minesweeper_np.datasets.transforms import CHANNELS, channels_of
from minesweeper_np.render.text import view_text
from minesweeper_np.render.tiles import rgb_array

DEFAULT_REWARDS = {"win": 1.0, "loss": -1.0, "progress": 1.0, "safe": 0.0, "wasted": -0.1}
METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}
_OBSERVATIONS = ("view", "one_hot")
_USUAL_BOARD = PRESETS["beginner"]

_CELLS_AHEAD = 1 << 13  # in all the rings together, unless each is already at its shortest
_SHORTEST_RING, _LONGEST_RING = 2, 32

_SET_BY_HAND = -1  # Gymnasium's `np_random_seed` for a generator whose seed it does not know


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


def _random_deal(shape: object, mines: object, start: object, **rule: Any) -> Deal:
    shape = _USUAL_BOARD.shape if shape is None else shape
    deal = Deal.random(shape, _USUAL_BOARD.mines if mines is None else mines, **rule)
    check_dense_size(deal.shape)
    if start is not None:
        return deal.starting_at(None if start is USUAL else start)
    deal.protected(deal.topology.typical_cells(deal.shape))  # an agent may click anywhere first
    return deal


class EnvSettings:
    """The checked settings of an environment. Each reset chooses its own seed and index."""

    def __init__(
        self,
        shape: Shape | None = None,
        mines: int | None = None,
        *,
        first_click: str = "safe",
        topology: str = "square",
        start: tuple[int, int] | bool | None = None,
        layouts: Any = None,
        shuffle: bool = False,
        no_guess: bool = False,
        method: str = "uniform",
        observation: str = "view",
        rewards: Mapping[str, float] | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        self.shuffle, self.no_guess = as_switch(shuffle, "shuffle"), as_switch(no_guess, "no_guess")
        self.layouts: Bools | None = None
        cell = self._as_start(start)
        self.rule: dict[str, Any] = {"first_click": first_click, "topology": topology}
        if layouts is None:
            if self.shuffle:
                raise MinesweeperError("shuffle=True draws from given layouts, and none were given")
            self.deal = _random_deal(shape, mines, cell, **self.rule)
        elif self.no_guess:
            raise MinesweeperError("no_guess=True makes its own boards, so it takes no layouts")
        else:
            self.deal, stack = Deal.given(layouts, shape, mines, start=cell, **self.rule)
            self.layouts = stack.copy()
        self.has_dealer = self.deal.is_given or self.no_guess  # else a first click lays the mines
        self.method = as_method(method, self.no_guess, self.deal)
        self.is_one_hot = as_choice(observation, "observation", _OBSERVATIONS) == "one_hot"
        self.rewards = _as_rewards(rewards)
        self.max_steps = self.deal.cells if max_steps is None else as_int(max_steps, "max_steps", 1)
        if render_mode is not None:
            as_choice(render_mode, "render_mode", METADATA["render_modes"])
        self.render_mode = render_mode
        shape = self.deal.shape
        self.observation_shape = (CHANNELS, *shape) if self.is_one_hot else shape
        check_dense_size(self.observation_shape)

    def _as_start(self, start: object) -> object:
        """The cell that the environment clicks first, `USUAL`, or `None` if the agent chooses."""
        if start is None:
            start = self.no_guess
        if not isinstance(start, bool | np.bool_):
            return start
        if self.no_guess and not start:
            raise MinesweeperError("a board needs no guess only from its start: drop start=False")
        return USUAL if start else None

    def observation_space(self) -> spaces.Space[Any]:
        """The space of one board's observation."""
        return spaces.Box(0, 1 if self.is_one_hot else EXPLODED, self.observation_shape, np.uint8)

    def observe(self, views: Bytes) -> Bytes:
        """What the agent is shown of one view or of a stack."""
        return channels_of(views) if self.is_one_hot else views

    def reward(self, opened: Any, won: Any, lost: Any, mines: Any) -> Any:
        """The reward for a step that opened so many safe cells. Takes numbers or arrays."""
        rewards, safe_cells = self.rewards, self.deal.cells - mines
        total = opened * (rewards["progress"] / (safe_cells + (safe_cells == 0)))
        is_safe = opened > 0
        is_wasted = (is_safe | won | lost) ^ True  # `~` would not negate a Python bool
        events = {"safe": is_safe, "wasted": is_wasted, "win": won, "loss": lost}
        for name, applies in events.items():
            if rewards[name]:
                total += applies * rewards[name]
        return total

    def frame(self, view: Bytes) -> Any:
        """One view as text or as pixels."""
        topology = self.deal.topology
        if self.render_mode == "ansi":
            return view_text(view, topology)
        return rgb_array(view, staggered=topology.is_hexagonal)


class Dealer:
    """The layouts of games that have their mines before the first click: given and no-guess ones.

    A few no-guess layouts cost nearly as much to make as a few dozen. So each board keeps the
    layouts of its coming games in a ring, and when one ring runs dry, all are topped up.
    """

    def __init__(self, settings: EnvSettings, size: int) -> None:
        self._settings = settings
        length = np.clip(
            _CELLS_AHEAD // (size * settings.deal.cells), _SHORTEST_RING, _LONGEST_RING
        )
        slots = (size, int(length) if settings.no_guess else 0)
        self._rings = np.zeros((*slots, *settings.deal.shape), dtype=bool)
        self._is_filled = np.zeros(slots, dtype=bool)
        self._seeds, self._indices = np.zeros((2, *slots), dtype=np.uint64)
        self._turns = np.zeros(size, dtype=np.int64)  # the slot of each board's latest game

    def layouts(self, boards: Ints, seeds: Words, indices: Words, index_steps: Words) -> Bools:
        """The layouts of the games that start on `boards`. The other arrays cover every board."""
        settings = self._settings
        if settings.layouts is not None:
            numbers = (
                game_keys(seeds[boards], indices[boards]) if settings.shuffle else indices[boards]
            )
            layouts: Bools = settings.layouts[numbers % np.uint64(len(settings.layouts))]
            return layouts
        self._turns[boards] = (self._turns[boards] + 1) % self._rings.shape[1]
        slots = boards, self._turns[boards]
        if not self._holds(slots, seeds[boards], indices[boards]).all():
            self._top_up(seeds, indices, index_steps)
        return self._rings[slots]

    def _holds(self, slots: tuple[Ints, Ints], seeds: Words, indices: Words) -> Bools:
        is_game: Bools = (self._seeds[slots] == seeds) & (self._indices[slots] == indices)
        return is_game & self._is_filled[slots]

    def _top_up(self, seeds: Words, indices: Words, index_steps: Words) -> None:
        """Fill each ring with the board's latest game and those that follow it."""
        settings, length = self._settings, self._rings.shape[1]
        boards, ahead = np.divmod(np.arange(self._is_filled.size), length)
        places = (self._turns[boards] + ahead) % length
        seeds = seeds[boards]
        indices = indices[boards] + index_steps[boards] * ahead.astype(np.uint64)
        missing = ~self._holds((boards, places), seeds, indices)
        slots, seeds, indices = (boards[missing], places[missing]), seeds[missing], indices[missing]
        self._rings[slots] = no_guess_layouts(settings.deal, settings.method, seeds, indices)
        self._seeds[slots], self._indices[slots], self._is_filled[slots] = seeds, indices, True


class Seeded:
    """The `np_random` of an environment. Gymnasium's own would draw a seed too long for a game.

    The games never read the generator. Instead `np_random_seed` is kept equal to their seed, and a
    generator that the user sets is asked for one number: the seed of the games that follow.
    """

    _np_random: np.random.Generator | None
    _np_random_seed: Any

    @property
    def np_random(self) -> np.random.Generator:
        """A generator for wrappers. Setting it decides the games from the next unseeded reset."""
        return self._np_random or self._seed_generator(as_seed(None))

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = value, _SET_BY_HAND

    @property
    def np_random_seed(self) -> Any:
        """The seed with which `reset` plays the same games again."""
        if self._np_random_seed is None:
            self._seed_generator(as_seed(None))
        return self._np_random_seed

    def _seed_generator(self, seed: int) -> np.random.Generator:
        self._np_random, self._np_random_seed = seeding.np_random(seed)
        return self._np_random

    def _seed_of_reset(self, seed: object, was_reset: bool) -> int | None:
        """The seed whose games a reset with `seed` starts, or `None` if it goes on to the next."""
        if seed is not None:
            self._seed_generator(as_seed(seed))
        elif self.np_random_seed == _SET_BY_HAND:
            drawn = self.np_random.integers(MAX_SEED, dtype=np.uint64, endpoint=True)
            self._np_random_seed = int(drawn)
        elif was_reset:
            return None
        return int(self._np_random_seed)
