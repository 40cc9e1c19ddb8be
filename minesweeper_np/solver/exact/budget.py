"""The count of states that each position has used.

Whether a position goes over depends only on the sum over its own frontiers, so not on the stack.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints

_BASE_STATES, _STATES_A_CELL = 2_000_000, 10
_STATES_AT_ONCE = 8_000_000  # in all the positions that are solved together


def default_max_states(cells: int) -> int:
    """The budget of a position on a board of `cells`."""
    return _BASE_STATES + _STATES_A_CELL * cells


class Crowded(Exception):
    """The positions together hold too many states, and must be solved in smaller groups."""


class Budget:
    """Charges are only noted until the whole stack has used as much as one position may."""

    def __init__(self, positions: int, max_states: int) -> None:
        self.exceeded = np.zeros(positions, dtype=bool)
        self._max_states = max_states
        self._spent = np.zeros(positions, dtype=np.int64)
        self._total = 0
        self._noted: list[tuple[Ints, Ints, int]] = []

    def charge(self, positions: Ints, states: Ints) -> None:
        """Charge each of `positions` its number of `states`."""
        np.add.at(self._spent, positions, states)
        self.exceeded = self._spent > self._max_states
        self._add_to_total(int(states.sum()))

    def allow(self, positions: Ints, members: Ints, words: int) -> Bools | None:
        """Charge for a state of each `positions[members]`. Which may go on; `None` is all."""
        self._add_to_total(len(members) * words)
        self._noted.append((positions, members, words))
        if self._total <= self._max_states:
            return None
        for owners, states, cost in self._noted:
            np.add.at(self._spent, owners[states], cost)
        self._noted.clear()
        self.exceeded = self._spent > self._max_states
        return ~self.exceeded[positions[members]] if self.exceeded.any() else None

    def _add_to_total(self, states: int) -> None:
        self._total += states
        if self._total > _STATES_AT_ONCE and len(self._spent) > 1:
            raise Crowded
