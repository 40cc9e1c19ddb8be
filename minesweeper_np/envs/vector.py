"""Many games as a Gymnasium vector environment: a thin layer over `Batch`."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, Words
from minesweeper_np.core.checks import as_array, as_choice, as_int, as_seed, check_dense_size, quote
from minesweeper_np.core.codes import COVERED, LOST, WON, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.batch.games import (
    PASS,
    Batch,
    as_boards,
    as_cell_per_board,
    as_words,
    game_indices,
)
from minesweeper_np.envs.settings import METADATA, Dealer, EnvSettings, NotReset, Seeded, as_named

Info = dict[str, Any]


def _as_autoreset_mode(mode: object) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(as_choice(mode, "autoreset_mode", [each.value for each in AutoresetMode]))


def _is_per_board(value: object) -> bool:
    return isinstance(value, list | tuple | range) or np.ndim(value) > 0  # type: ignore[arg-type]


def _with_masks(info: Info, present: Bools) -> Info:
    """Gymnasium's form: beside each key, `_key` says which boards it holds a value for."""
    return info | {f"_{key}": present.copy() for key in info}


def _action_masks(views: Bytes, status: Bytes) -> Bools:
    masks: Bools = views.reshape(len(views), -1) == COVERED
    masks[(status >= WON).nonzero()[0]] = True
    return masks


class MinesweeperVectorEnv(Seeded, VectorEnv[Bytes, Any, Array]):
    """`num_envs` boards in one array. The other settings are those of `MinesweeperEnv`.

    >>> envs = MinesweeperVectorEnv(4, shape=(9, 9), mines=10)
    >>> views, info = envs.reset(seed=1)
    >>> views.shape, info["index"]
    ((4, 9, 9), array([0, 1, 2, 3], dtype=uint64))
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        shape: Shape | None = None,
        mines: int | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,  # the name under which `make_vec` passes a limit
        **others: Any,
    ) -> None:
        settings = self._settings = EnvSettings(shape, mines, **others)
        if max_episode_steps is not None:
            limit = as_int(max_episode_steps, "max_episode_steps", 1)
            settings.max_steps = min(settings.max_steps, limit)
        size = self.num_envs = as_int(num_envs, "num_envs", 1)
        check_dense_size((size, *settings.observation_shape))
        self._dealer = Dealer(settings, size)
        deal = settings.deal
        if settings.has_dealer:
            blank = np.zeros((size, *deal.shape), dtype=bool)
            self._batch = Batch.from_layouts(blank, topology=deal.topology)
        else:
            self._batch = Batch(size, deal.shape, deal.mines, **settings.rule)
        self.render_mode = settings.render_mode
        self.autoreset_mode = _as_autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = settings.observation_space()
        self.single_action_space = spaces.Discrete(deal.cells)
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = batch_space(self.single_action_space, size)
        self._no_cells_and_all = np.repeat([[False], [True]], deal.cells, axis=1)  # two masks
        self._was_reset = False
        self._steps = np.zeros(size, dtype=np.int64)
        self._ended = np.zeros(size, dtype=bool)
        self._seeds = np.full(size, as_seed(None), dtype=np.uint64)
        self._indices = np.arange(size, dtype=np.uint64)
        self._index_steps = np.full(size, size, dtype=np.uint64)  # 1 on a board with its own seed

    @property
    def batch(self) -> Batch:
        """The games being played. They hold the mines, so they are for analysis only."""
        if not self._was_reset:
            raise NotReset
        return self._batch

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Bytes, Info]:
        """Start new games, on all boards or on those of `options["reset_mask"]`.

        With an integer `seed`, board i plays games i, i + num_envs, ... of it. With a list, each
        board plays games 0, 1, ... of its own, as a single environment would. With `None`, a board
        goes on to its next game. `options["index"]` names the game of board 0, or is a list with
        one game per board.
        """
        chosen, size = as_named(options, "options", ("index", "reset_mask")), self.num_envs
        boards = np.arange(size)
        if (mask := chosen.get("reset_mask")) is not None:
            if as_array(mask, "reset_mask").dtype != bool:  # 0 and 1 would be taken for indices
                raise MinesweeperError(f"reset_mask must be booleans, got {quote(mask)}")
            boards = as_boards(mask, "reset_mask", size)
        if (index := chosen.get("index")) is not None:
            each = _is_per_board(index)
            index = as_words(index, "index", size) if each else game_indices(index, size)
        seeds, indices, index_steps = self._games_of(seed)
        self._seeds[boards], self._index_steps[boards] = seeds[boards], index_steps[boards]
        self._indices[boards] = (indices if index is None else index)[boards]
        self._restart(boards if self._was_reset else np.arange(size))
        self._was_reset, is_reset = True, np.zeros(size, dtype=bool)
        is_reset[boards] = True
        return self._observe(is_reset)

    def step(self, actions: Any) -> tuple[Bytes, Floats, Bools, Bools, Info]:
        """Reveal one cell per board. A board whose episode has ended ignores its action."""
        batch, settings, idle = self.batch, self._settings, self._ended
        deal = settings.deal
        cells = as_cell_per_board(actions, "actions", self.num_envs, 0, deal.cells - 1)
        opened = batch.reveal(np.where(idle, PASS, cells) if idle.any() else cells)
        status, mines = batch.status, batch.mines if deal.is_given else deal.mines
        rewards = settings.reward(opened, status == WON, status == LOST, mines)
        rewards[idle] = 0
        terminated = status >= WON
        self._steps += 1
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            terminated &= ~idle
            self._go_on(idle.nonzero()[0])
        truncated = (self._steps >= settings.max_steps) & ~terminated
        self._ended, final = terminated | truncated, {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            ended = self._ended.nonzero()[0]
            final = _with_masks(self._final_info(ended), self._ended)
            self._go_on(ended)
        observations, info = self._observe(np.ones(self.num_envs, dtype=bool))
        return observations, rewards, terminated, truncated, info | final

    def action_masks(self) -> Bools:
        """Which cells are covered, as (num_envs, cells) bool. All are true on a finished board."""
        return _action_masks(self.batch.view(), self.batch.status)

    def render(self) -> tuple[Any, ...] | None:
        """One frame per board: text under "ansi", and an image under "rgb_array"."""
        if self.render_mode is None:
            return None
        return tuple(map(self._settings.frame, self.batch.view()))

    def _games_of(self, seed: Any) -> tuple[Words, Words, Words]:
        """The seed, index and index step that a reset with `seed` gives each board.

        This also seeds `np_random`.
        """
        size, seeds, index_steps = self.num_envs, self._seeds.copy(), self._index_steps.copy()
        indices = self._indices + index_steps * np.uint64(self._was_reset)
        if _is_per_board(seed):
            if len(seed) != size:
                raise MinesweeperError(
                    f"a list of seeds must hold one for each of {size} boards, got {quote(seed)}"
                )
            if given := [board for board, each in enumerate(seed) if each is not None]:
                seeds[given] = [as_seed(seed[board]) for board in given]
                indices[given], index_steps[given] = 0, 1
                self._seed_generator(int(seeds[0]))
                self._np_random_seed = tuple(seeds.tolist())  # as in Gymnasium's own vectorizers
                return seeds, indices, index_steps
            seed = None
        if (seed := self._seed_of_reset(seed, self._was_reset)) is not None:
            seeds[:], indices[:], index_steps[:] = seed, np.arange(size), size
        return seeds, indices, index_steps

    def _go_on(self, boards: Ints) -> None:
        if len(boards):
            self._indices[boards] += self._index_steps[boards]
            self._restart(boards)

    def _restart(self, boards: Ints) -> None:
        """Start, on each of `boards`, the game that its seed and index name."""
        batch, settings = self._batch, self._settings
        if settings.has_dealer:
            layouts = self._dealer.layouts(boards, self._seeds, self._indices, self._index_steps)
            batch.reset(boards, layouts=layouts)
        else:
            batch.reset(boards, seed=self._seeds[boards], index=self._indices[boards])
        if settings.deal.start is not None:
            cells = np.full(self.num_envs, PASS)
            cells[boards] = settings.deal.flat_start
            batch.reveal(cells)
        self._steps[boards], self._ended[boards] = 0, False

    def _info(self, masks: Bools, indices: Words, won: Bools, present: Bools) -> Info:
        info = {"action_mask": masks.view(np.int8), "index": indices, "is_success": won}
        return _with_masks(info, present)

    def _observe(self, present: Bools) -> tuple[Bytes, Info]:
        views, status = self._batch.view(), self._batch.status
        info = self._info(
            _action_masks(views, status), self._indices.copy(), status == WON, present
        )
        return self._settings.observe(views), info

    def _final_info(self, ended: Ints) -> Info:
        """The last observation and info of the boards that are about to restart."""
        views, status = self._batch.view(ended), self._batch.status
        observations = np.empty(self.num_envs, dtype=object)  # filled with None
        observations[ended] = np.fromiter(self._settings.observe(views), object, len(views))
        is_over = self._ended & (status >= WON)
        masks = self._no_cells_and_all.take(is_over.view(np.uint8), axis=0)
        if len(cut_off := (~is_over[ended]).nonzero()[0]):
            masks[ended[cut_off]] = (views[cut_off] == COVERED).reshape(len(cut_off), -1)
        info = self._info(masks, self._indices * self._ended, status == WON, self._ended)
        return {"final_obs": observations, "final_info": info}
