"""Gymnasium's `np_random`, for environments whose games come from a seed and an index.

The games never read the generator. Instead `np_random_seed` is kept equal to the seed of the games,
and a generator that the user sets is asked for one number: the seed of the games that follow.
"""

from typing import Any

import numpy as np
from gymnasium.utils import seeding

from minesweeper_np.core.checks import as_seed
from minesweeper_np.core.codes import MAX_SEED

_SET_BY_HAND = -1  # Gymnasium's `np_random_seed` for a generator whose seed it does not know


class Seeded:
    """The `np_random` of an environment. Gymnasium's own would draw a seed too long for a game."""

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

    def _seed_if_none_is_given(self, was_reset: bool) -> int | None:
        """The seed whose games an unseeded reset starts, or `None` if it goes on to the next."""
        if self.np_random_seed == _SET_BY_HAND:
            drawn = self.np_random.integers(MAX_SEED, dtype=np.uint64, endpoint=True)
            self._np_random_seed = int(drawn)
        elif was_reset:
            return None
        return int(self._np_random_seed)
