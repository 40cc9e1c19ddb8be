"""The moves that a replay yields.

A large game has thousands of moves, so a copy of the board for each would cost far more than the
game. There a move makes its view only when it is first read, by playing the clicks again.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import repeat
from operator import add, eq, getitem, mul, ne
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bytes, Ints
from minesweeper_np.core.codes import Status
from minesweeper_np.engine.batch.games import Batch

_MOST_COPIED_CELLS = 1 << 18  # a view of up to this many costs less than the move itself


class Move(NamedTuple):
    """One move of a replayed game, with the state of the game after it."""

    cells: list[tuple[int, int]]  # revealed together, as by `Game.reveal_many`
    guess: bool | None  # None for a strategy that does not say what it has proved
    view: Bytes
    opened: int  # the safe cells opened so far
    status: Status


class _LazyView:
    """Stands in a tuple for a view that has not been made yet."""

    def __init__(self, make: Callable[[], Bytes]) -> None:
        self._make = make

    @cached_property
    def array(self) -> Bytes:
        return self._make()

    # `text % move` reads the tuple itself.
    def __str__(self) -> str:
        return str(self.array)

    def __repr__(self) -> str:
        return repr(self.array)


def _as_if_filled(operation: Callable[..., Any]) -> Any:
    return lambda move, *others: operation(Move(*move), *others)


class _LargeMove(Move):
    """A `Move` that may hold a `_LazyView`, and gives its array wherever the view is read."""

    __slots__ = ()

    @property
    def view(self) -> Bytes:
        held: Bytes | _LazyView = super().view
        return held.array if isinstance(held, _LazyView) else held

    def __iter__(self) -> Iterator[Any]:
        return iter((self.cells, self.guess, self.view, self.opened, self.status))

    __getitem__, __repr__ = _as_if_filled(getitem), _as_if_filled(repr)
    __eq__, __ne__ = _as_if_filled(eq), _as_if_filled(ne)
    __add__, __mul__ = _as_if_filled(add), _as_if_filled(mul)
    __radd__ = _as_if_filled(lambda move, other: other + move)
    __reduce__ = _as_if_filled(lambda move: (Move, tuple(move)))


class Recorder:
    """Writes down the moves that are made on a batch of one board."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._clicks = batch, list[Ints]()
        # A second game, which has had the first `_rerun_moves` moves, and the right to move it.
        self._rerun: Batch | None = None
        self._rerun_moves, self._lock = 0, Lock()

    def move(self, cells: Ints, guess: bool | None) -> Move:
        """The move that has just revealed these flat cells."""
        batch, (rows, cols) = self._batch, self._batch.shape
        pairs = list(map(divmod, cells.tolist(), repeat(cols)))
        after = int(batch.opened[0]), Status(batch.status[0])
        if rows * cols <= _MOST_COPIED_CELLS:
            return Move(pairs, guess, batch.view()[0], *after)
        self._clicks.append(cells)
        view: Any = _LazyView(partial(self._view_after, len(self._clicks)))
        return _LargeMove(pairs, guess, view, *after)

    def _view_after(self, moves: int) -> Bytes:
        with self._lock:
            rerun, done, self._rerun = self._rerun, self._rerun_moves, None  # safe to interrupt
            if rerun is None or moves < done:
                rerun, done = Batch.from_layouts(self._batch.layouts), 0
            if moves > done:  # only the last move can hit a mine, so they may be made as one
                rerun.reveal_many(np.concatenate(self._clicks[done:moves]))
            self._rerun_moves, self._rerun = moves, rerun
            view: Bytes = rerun.view()[0]
            return view
