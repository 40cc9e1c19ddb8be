"""One game of a run again, a move at a time.

A large game has thousands of moves, so a copy of the board for each would cost far more than the
game. There a move makes its view only when it is first read, by playing the clicks again.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import repeat
from threading import Lock
from types import SimpleNamespace
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bytes, Ints
from minesweeper_np.core.checks import as_int, as_layouts
from minesweeper_np.core.codes import MAX_SEED, Shape, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.batch.games import Batch
from minesweeper_np.play.choosing import as_strategy
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import StrategyError, Table, Turn, tables
from minesweeper_np.runs.simulate import dealt

_MOST_COPIED_CELLS = 1 << 18  # a view of up to this many costs less than the move itself


@dataclass(frozen=True)
class Move:
    """One move of a replayed game, with the state of the game after it."""

    cells: list[tuple[int, int]]  # revealed together, as by `Game.reveal_many`
    guess: bool | None  # None for a strategy that does not say what it has proved
    opened: int  # the safe cells opened so far
    status: Status
    _make_view: Callable[[], Bytes] = field(repr=False, compare=False)

    @cached_property
    def view(self) -> Bytes:
        """What the player sees after the move."""
        return self._make_view()


class _Recorder:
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
            return Move(pairs, guess, *after, batch.view()[0].view)
        self._clicks.append(cells)
        return Move(pairs, guess, *after, partial(self._view_after, len(self._clicks)))

    def _view_after(self, moves: int) -> Bytes:
        with self._lock:
            rerun, done, self._rerun = self._rerun, self._rerun_moves, None  # safe to interrupt
            if rerun is None or moves < done:
                rerun = Batch.from_layouts(self._batch.layouts, topology=self._batch.topology)
                done = 0
            if moves > done:  # only the last move can hit a mine, so they may be made as one
                rerun.reveal_many(np.concatenate(self._clicks[done:moves]))
            self._rerun_moves, self._rerun = moves, rerun
            view: Bytes = rerun.view()[0]
            return view


def _turns(strategy: Strategy, table: Table) -> Iterator[Turn]:
    """The player is called only after the first turn, since it may drop a finished game at once."""
    with strategy.playing() as player:
        yield table.start()
        yield from player(table)


def _moves(strategy: Strategy, table: Table) -> Iterator[Move]:
    recorder, table.is_watched = _Recorder(table.batch), True
    try:
        for cells, guessed in _turns(strategy, table):
            if len(cells):
                yield recorder.move(cells, None if guessed is None else bool(np.any(guessed)))
    except StrategyError as error:
        error.strategy = strategy.name
        raise


def replay(
    strategy: Any,
    shape: Shape | None = None,
    mines: int | None = None,
    *,
    seed: int,
    index: int = 0,
    first_click: str = "safe",
    topology: str = "square",
    start: Any = None,
    layout: Any = None,
    view: Any = None,
    layouts: Any = None,
    views: Any = None,
) -> Iterator[Move]:
    """Yield the moves that `simulate` makes in game `index` of `seed`, from the first click on.

    For a game on a given layout, pass that `layout` with its `start` or its `view`. Or pass the
    `layouts` and `views` of a run that began at index 0. Each move is made only when it is asked
    for, so if the strategy fails, you have already seen the moves that led to the failure.

    >>> first, *_, last = replay("greedy", (9, 9), 10, seed=1, index=7)
    >>> first.cells, last.status.name in ("WON", "LOST")
    ([(0, 0)], True)
    """
    asked, player = SimpleNamespace(**locals()), as_strategy(strategy)
    asked.seed, asked.games = as_int(seed, "seed", 0, MAX_SEED), 1 if layouts is None else None
    if layouts is None and layout is not None:
        asked.layouts = as_layouts(layout)
    elif layout is not None:
        raise MinesweeperError("give either layout or layouts, not both")
    asked.views = view if views is None else views
    deal, given = dealt(asked, [player])
    if given is not None and len(given) > 1:
        given = given[as_int(index, "index", 0, len(given) - 1) :][:1]
    return _moves(player, next(tables(deal, range(1), given))[1])
