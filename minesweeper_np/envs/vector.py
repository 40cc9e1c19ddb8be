"""Many games as a Gymnasium vector environment: a thin layer over `Batch`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from minesweeper_np.engine.arrays import Array, Bools, Bytes, Floats, Ints, Words
from minesweeper_np.engine.batch.arguments import as_boards, as_moves, as_words, game_indices
from minesweeper_np.engine.batch.games import PASS, Batch
from minesweeper_np.engine.checks import as_array, as_choice, as_int, as_seed, quote
from minesweeper_np.engine.codes import COVERED, LOST, WON, Shape
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.envs.task import RENDER_FPS, RENDER_MODES, NotReset, Task, as_named, frame

Info = dict[str, Any]


def _as_autoreset_mode(mode: object) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(as_choice(mode, "autoreset_mode", [each.value for each in AutoresetMode]))


def _is_one_a_board(value: object) -> bool:
    return isinstance(value, list | tuple | range) or np.ndim(value) > 0  # type: ignore[arg-type]


def _with_masks(info: Info, present: Bools) -> Info:
    """Gymnasium's form: beside each key, `_key` says which boards it holds a value for."""
    return info | {f"_{key}": present.copy() for key in info}


def _action_masks(views: Bytes, status: Bytes) -> Bools:
    masks: Bools = views.reshape(len(views), -1) == COVERED
    masks[(status >= WON).nonzero()[0]] = True
    return masks


class MinesweeperVectorEnv(VectorEnv[Bytes, Any, Array]):
    """`num_envs` of `MinesweeperEnv` in one array, with the same settings.

    >>> envs = MinesweeperVectorEnv(4, shape=(9, 9), mines=10)
    >>> views, info = envs.reset(seed=1)
    >>> views.shape, info["index"]
    ((4, 9, 9), array([0, 1, 2, 3], dtype=uint64))
    """

    metadata = {  # noqa: RUF012
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        shape: Shape = (9, 9),
        mines: int = 10,
        *,
        first_click: str = "safe",
        rewards: Mapping[str, float] | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,  # the name under which `make_vec` passes a limit
    ) -> None:
        task = self._task = Task(shape, mines, first_click, rewards, max_steps, render_mode)
        if max_episode_steps is not None:
            limit = as_int(max_episode_steps, "max_episode_steps", 1)
            task.max_steps = min(task.max_steps, limit)
        size = self.num_envs = as_int(num_envs, "num_envs", 1)
        self._batch = Batch(size, task.shape, task.mines, first_click=task.first_click)
        self.render_mode = render_mode
        self.autoreset_mode = _as_autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = task.observation_space()
        self.single_action_space = spaces.Discrete(task.cells)
        self.observation_space = batch_space(self.single_observation_space, size)
        self.action_space = batch_space(self.single_action_space, size)
        self._was_reset = False
        self._steps = np.zeros(size, dtype=np.int64)
        self._ended = np.zeros(size, dtype=bool)
        self._index_steps = np.full(size, size, dtype=np.uint64)  # 1 on a board with its own seed

    @property
    def batch(self) -> Batch:
        """The games being played, mines and all: for analysis, not for the agent."""
        if not self._was_reset:
            raise NotReset
        return self._batch

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Bytes, Info]:
        """Start new games, on all boards or on those of `options["reset_mask"]`.

        With an integer `seed`, board i plays games i, i + num_envs, ... of it. With a list, each
        board plays games 0, 1, ... of its own, as a single environment would. With `None`, a board
        goes on to its next game. `options["index"]` is the game of board 0, or one a board.
        """
        chosen, size = as_named(options, "options", ("index", "reset_mask")), self.num_envs
        boards = np.arange(size)
        if (mask := chosen.get("reset_mask")) is not None:
            if as_array(mask, "reset_mask").dtype != bool:  # 0 and 1 would be taken for indices
                raise MinesweeperError(f"reset_mask must be booleans, got {quote(mask)}")
            boards = as_boards(mask, "reset_mask", size)
        seeds, indices, index_steps = self._games_of(seed)
        if (index := chosen.get("index")) is not None:
            each = _is_one_a_board(index)
            indices = as_words(index, "index", size) if each else game_indices(index, size)
        if seed is not None:
            super().reset(seed=int(seeds[0]))
        self._index_steps[boards] = index_steps[boards]
        self._restart(boards, indices[boards], seeds[boards])
        self._was_reset = True
        return self._observe()

    def step(self, actions: Any) -> tuple[Bytes, Floats, Bools, Bools, Info]:
        """Reveal one cell a board. The action of a board whose episode has ended is ignored."""
        batch, task, idle = self.batch, self._task, self._ended
        cells = as_moves(actions, "actions", self.num_envs, 0, task.cells - 1)
        opened = batch.reveal(np.where(idle, PASS, cells))
        status = batch.status
        rewards = np.where(idle, 0.0, task.reward(opened, status == WON, status == LOST))
        self._steps += 1
        if self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._go_on(idle.nonzero()[0])
        terminated = batch.status >= WON
        truncated = (self._steps >= task.max_steps) & ~terminated
        self._ended, final = terminated | truncated, {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            ended = self._ended.nonzero()[0]
            final = _with_masks(self._final_info(ended), self._ended)
            self._go_on(ended)
        views, info = self._observe()
        return views, rewards, terminated, truncated, info | final

    def action_masks(self) -> Bools:
        """The covered cells, or all once a game is over: (num_envs, cells) bool."""
        return _action_masks(self.batch.view(), self.batch.status)

    def render(self) -> tuple[Any, ...] | None:
        """A frame a board: text under "ansi", an image under "rgb_array"."""
        if self.render_mode is None:
            return None
        return tuple(frame(view, self.render_mode) for view in self.batch.view())

    def _games_of(self, seed: Any) -> tuple[Words, Words, Words]:
        """The seed, index and index step that a reset with `seed` gives each board."""
        size = self.num_envs
        seeds, indices = np.asarray(self._batch.seeds), np.asarray(self._batch.indices)
        index_steps = self._index_steps.copy()
        if self._was_reset:
            indices += index_steps
        if _is_one_a_board(seed):
            if len(seed) != size:
                raise MinesweeperError(f"a list of seeds must hold {size}, got {quote(seed)}")
            given = [board for board, each in enumerate(seed) if each is not None]
            seeds[given] = [as_seed(seed[board]) for board in given]
            indices[given], index_steps[given] = 0, 1
        elif seed is not None:
            seeds[:], indices[:], index_steps[:] = as_seed(seed), np.arange(size), size
        return seeds, indices, index_steps

    def _go_on(self, boards: Ints) -> None:
        if len(boards):
            indices = np.asarray(self._batch.indices)[boards]
            self._restart(boards, indices + self._index_steps[boards])

    def _restart(self, boards: Ints, indices: Words, seeds: Words | None = None) -> None:
        self._batch.reset(boards, seed=seeds, index=indices)
        self._steps[boards], self._ended[boards] = 0, False

    def _info(self, masks: Bools, present: Bools) -> Info:
        info = {
            "action_mask": masks.view(np.int8),
            "index": np.asarray(self._batch.indices) * present,
            "is_success": self._batch.status == WON,
        }
        return _with_masks(info, present)

    def _observe(self) -> tuple[Bytes, Info]:
        views, everyone = self._batch.view(), np.ones(self.num_envs, dtype=bool)
        return views, self._info(_action_masks(views, self._batch.status), everyone)

    def _final_info(self, ended: Ints) -> Info:
        """The last observation and info of the boards that are about to restart."""
        views = self._batch.view(ended)
        final_views = np.full(self.num_envs, None, dtype=object)
        final_views[ended] = np.fromiter(views, dtype=object, count=len(views))
        masks = np.zeros((self.num_envs, self._task.cells), dtype=bool)
        masks[ended] = _action_masks(views, self._batch.status[ended])
        return {"final_obs": final_views, "final_info": self._info(masks, self._ended)}
