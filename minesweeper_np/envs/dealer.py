"""The layouts of games that have their mines before the first click: given ones and no-guess ones.

A few no-guess layouts cost nearly as much to make as a few dozen. So each board of an environment
keeps the layouts of its coming games in a ring, and when one ring runs dry, all are topped up.
"""

import numpy as np

from minesweeper_np.boards.generation import no_guess_maker
from minesweeper_np.core.arrays import Bools, Ints, Words
from minesweeper_np.core.streams import game_keys
from minesweeper_np.envs.task import Task

_CELLS_AHEAD = 1 << 13  # in all the rings together, unless each is already at its shortest
_SHORTEST_RING, _LONGEST_RING = 2, 32


class Dealer:
    """Gives each game its layout, which depends only on the task and the game's seed and index."""

    def __init__(self, task: Task, size: int) -> None:
        self._task = task
        length = np.clip(_CELLS_AHEAD // (size * task.cells), _SHORTEST_RING, _LONGEST_RING)
        slots = (size, int(length) if task.no_guess else 0)
        self._rings = np.zeros((*slots, *task.shape), dtype=bool)
        self._is_filled = np.zeros(slots, dtype=bool)
        self._seeds, self._indices = np.zeros((2, *slots), dtype=np.uint64)
        self._turns = np.zeros(size, dtype=np.int64)  # the slot of each board's latest game

    def deal(self, boards: Ints, seeds: Words, indices: Words, index_steps: Words) -> Bools:
        """The layouts of the games that start on `boards`. The other arrays cover every board."""
        task = self._task
        if task.layouts is not None:
            numbers = game_keys(seeds[boards], indices[boards]) if task.shuffle else indices[boards]
            layouts: Bools = task.layouts[numbers % np.uint64(len(task.layouts))]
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
        task, length = self._task, self._rings.shape[1]
        boards, ahead = np.divmod(np.arange(self._is_filled.size), length)
        places = (self._turns[boards] + ahead) % length
        seeds = seeds[boards]
        indices = indices[boards] + index_steps[boards] * ahead.astype(np.uint64)
        missing = ~self._holds((boards, places), seeds, indices)
        slots, seeds, indices = (boards[missing], places[missing]), seeds[missing], indices[missing]
        self._rings[slots] = no_guess_maker(task.method)(
            task.shape, task.mines, task.first_click, task.start or (0, 0), seeds, indices
        )
        self._seeds[slots], self._indices[slots], self._is_filled[slots] = seeds, indices, True
