"""The moves that a replay yields.

A large game has thousands of moves, so a copy of the board for each would cost far more than the
game. There a move makes its view only when it is first read, by playing the clicks again.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import repeat
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Bytes, Ints
from minesweeper_np.engine.batch.games import Batch
from minesweeper_np.engine.codes import Status

_MOST_COPIED_CELLS = 1 << 18  # a view of up to this many costs less than the move itself


class Move(NamedTuple):
    """One move of a replayed game, with the state of the game after it."""

    cells: list[tuple[int, int]]  # revealed together, as by `Game.reveal_many`
    guess: bool | None  # None for a strategy that does not say what it has proved
    view: Bytes
    opened: int  # the safe cells opened so far
    status: Status


class _LargeMove(Move):
    """A `Move` whose tuple holds a function in place of the view. Reading it calls the function."""

    @cached_property
    def view(self) -> Bytes:
        make: Any = super().view
        view: Bytes = make()
        return view

    def _filled(self) -> Move:
        return Move(self.cells, self.guess, self.view, self.opened, self.status)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._filled())

    def __getitem__(self, index: Any) -> Any:
        return self._filled()[index]

    def __repr__(self) -> str:
        return repr(self._filled())

    def __reduce__(self) -> tuple[Any, ...]:
        return Move, tuple(self)

    @classmethod
    def _make(cls, iterable: Any) -> Move:  # type: ignore[override]
        return Move._make(iterable)  # for `_replace`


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
        make: Any = partial(self._view_after, len(self._clicks))
        return _LargeMove(pairs, guess, make, *after)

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
