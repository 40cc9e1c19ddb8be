"""The rules of one game, on dense or sparse storage."""

import copy
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from minesweeper_np.core.arrays import Bytes, Ints
from minesweeper_np.core.checks import (
    as_cell,
    as_ints,
    as_layouts,
    as_views,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import COVERED, EXPLODED, FLAG, HIT_MINE, MAX_SEED, Shape, Status
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.topology import Topology, as_topology
from minesweeper_np.core.views import check_views, chord_cells
from minesweeper_np.core.windows import Window, as_span, shape_of
from minesweeper_np.engine.letters import as_letters, split_letters
from minesweeper_np.engine.sparse.board import SparseBoard
from minesweeper_np.engine.storage import Storage, as_storage, given_board, random_board

Clock = Callable[[], float]
_WHOLE = slice(None)
_NO_CELLS = np.empty(0, np.int64)


class Timer:
    """Seconds on `clock` while it runs, on top of those it began with."""

    def __init__(self, clock: Clock, seconds: float = 0.0, running: bool = False) -> None:
        self.clock = clock
        self.running = running
        self._banked = seconds
        self._since = clock() if running else 0.0

    @property
    def seconds(self) -> float:
        return self._banked + (self.clock() - self._since) if self.running else self._banked

    def start(self) -> None:
        if not self.running:
            self.running, self._since = True, self.clock()

    def stop(self) -> None:
        self._banked, self.running = self.seconds, False

    def __reduce__(self) -> tuple[object, ...]:
        # A monotonic clock's readings mean nothing on another machine; only their differences do.
        return Timer, (self.clock, self.seconds, self.running)

    def __copy__(self) -> "Timer":
        twin = Timer(self.clock)
        vars(twin).update(vars(self))
        return twin


class BareGame:
    """All of `Game` that needs only the rules. The packages below that class play with this."""

    def __init__(
        self,
        shape: Shape,
        mines: int,
        *,
        seed: int | None = None,
        index: int = 0,
        first_click: str = "safe",
        topology: str = "square",
        storage: str = "auto",
        clock: Clock = time.monotonic,
    ) -> None:
        deal = Deal.random(
            shape, mines, seed=seed, index=index, first_click=first_click, topology=topology
        )
        self._begin(deal, as_storage(storage, deal), None, clock)

    def _begin(self, deal: Deal, storage: str, board: Storage | None, clock: Clock) -> None:
        if not callable(clock):
            raise MinesweeperError(f"clock must be a function, got {quote(clock)}")
        self._deal, self._storage = deal, storage
        self._rows, self._cols = deal.shape
        self._safe_cells = deal.cells - deal.mines
        self._board = board
        self._timer = Timer(clock)
        self._status = Status.READY
        self._opened = self._flags = 0
        self._early_flags: set[int] = set()  # flat cells, until there is a board to hold them
        self._exploded: Ints = _NO_CELLS  # flat cells, sorted

    @classmethod
    def from_layout(
        cls,
        layout: Any,
        *,
        view: Any = None,
        topology: str = "square",
        storage: str = "auto",
        clock: Clock = time.monotonic,
    ) -> Self:
        """A game on given mines: a 2-D array of booleans or 0 and 1, or a SciPy sparse array.

        `view` starts it in mid-game, and must agree with the layout.
        """
        steps = as_topology(topology)
        game, board = cls.__new__(cls), given_board(layout, storage, steps)
        game._begin(Deal(board.shape, board.mines, topology=steps), board.storage, board, clock)
        if view is not None:
            view = as_views(view)
            check_views(as_layouts(layout), view, steps)
            board.resume(view < COVERED, view == FLAG)
            game._opened, game._flags = board.tally()
            game._judge(np.flatnonzero(view == EXPLODED))
        return game

    @classmethod
    def from_board(
        cls, board: Any, *, topology: str = "square", clock: Clock = time.monotonic
    ) -> Self:
        """A game from rows of 'M', 'E', 'B', 'X' and digits, as `update_board` takes them."""
        layout, view = split_letters(as_letters(board))
        return cls.from_layout(layout, view=view, topology=topology, clock=clock)

    # Moves

    def reveal(self, row: int, col: int) -> int:
        """Reveal a cell, and return how many safe cells opened."""
        # Most clicks land on a number, and each call made here would add a fifth to their cost.
        if not (type(row) is int is type(col) and 0 <= row < self._rows and 0 <= col < self._cols):
            row, col = as_cell((row, col), self.shape)
        board = self._board
        if board is None:
            self._place_mines(np.array([row * self._cols + col]))
            return 0 if self._board is None else self.reveal(row, col)
        if self._timer.running:  # only ever in play, and quicker to ask than the status
            opened = board.open_cell(row, col)
            if 0 <= opened < self._safe_cells - self._opened:
                self._opened += opened
                return opened
        elif self._status >= Status.WON:
            return 0
        else:
            opened = board.open_cell(row, col)
        if opened == HIT_MINE:
            return self._settle(0, np.array([row * self._cols + col]))
        return self._settle(opened, _NO_CELLS)

    def reveal_many(self, rows: Any, cols: Any) -> int:
        """Reveal the cells `(rows[i], cols[i])` as one move; return how many safe cells opened."""
        rows = as_ints(rows, "rows", 0, self._rows - 1)
        cols = as_ints(cols, "cols", 0, self._cols - 1)
        if rows.shape != cols.shape:
            raise MinesweeperError(
                f"rows and cols must have the same shape, got {rows.shape} and {cols.shape}"
            )
        return self._open(rows.ravel(), cols.ravel())

    def chord(self, row: int, col: int) -> int:
        """Reveal the unflagged neighbours of a number that has that many flags around it.

        Returns how many safe cells opened.
        """
        row, col = as_cell((row, col), self.shape)
        if self._status != Status.PLAYING:
            return 0
        rows, cols = chord_cells(self._view, row, col, self.shape, self.topology)
        return self._open(rows, cols) if len(rows) else 0

    def flag(self, row: int, col: int) -> bool:
        """Toggle a flag, and return whether the cell now shows one."""
        row, col = as_cell((row, col), self.shape)
        if self._status >= Status.WON:
            return False
        if self._board is None:
            cell = row * self._cols + col
            self._early_flags ^= {cell}
            change = 1 if cell in self._early_flags else -1
        else:
            change = self._board.toggle_flag(row, col)
        self._flags += change
        return change > 0

    def reset(self) -> None:
        """Start again. A given layout is kept, and a random game goes on to the next `index`."""
        deal, board = self._deal, self._board
        if not deal.is_given:
            deal, board = replace(deal, index=(deal.index + 1) & MAX_SEED), None
        elif board is not None:
            board.clear()
        self._begin(deal, self._storage, board, self._timer.clock)

    def _open(self, rows: Ints, cols: Ints) -> int:
        if self._status >= Status.WON or not len(rows):
            return 0
        if self._board is None:
            self._place_mines(rows * self._cols + cols)
        if self._board is None:
            return 0
        return self._settle(*self._board.open_cells(rows, cols))

    def _place_mines(self, cells: Ints) -> None:
        """Place them round the first unflagged one of the flat `cells`, if there is one."""
        if self._early_flags:
            cells = cells[~np.isin(cells, list(self._early_flags))]
        if len(cells):
            board = random_board(self._deal, self._storage, int(cells.min()))
            for cell in sorted(self._early_flags):
                board.toggle_flag(*divmod(cell, self._cols))
            self._board, self._early_flags = board, set()

    def _settle(self, opened: int, hit: Ints) -> int:
        """Count a move that opened so many safe cells and hit these mines."""
        if opened:
            self._timer.start()
            self._opened += opened
        self._judge(hit)
        return opened

    def _judge(self, hit: Ints) -> None:
        if len(hit):
            self._status, self._exploded = Status.LOST, hit
        elif self._opened:
            self._status = Status.WON if self._opened == self._safe_cells else Status.PLAYING
        if self._status >= Status.WON:
            self._timer.stop()

    # What the player sees

    def view(self, rows: slice = _WHOLE, cols: slice = _WHOLE) -> Bytes:
        """The board, or a window of it, as a new uint8 array of 0-8 and `Cell` codes."""
        window = as_span(rows, self._rows, "rows"), as_span(cols, self._cols, "cols")
        check_dense_size(shape_of(window), "take a window, as in view(slice(0, 50), slice(0, 50))")
        return self._view(window)

    def _view(self, window: Window) -> Bytes:
        if self._board is None or 0 in shape_of(window):
            view = np.full(shape_of(window), COVERED, np.uint8)
            return self._marked(view, window, np.fromiter(self._early_flags, np.int64), FLAG)
        if self._status < Status.WON:
            return self._board.view(window)
        ends = window[0].start * self._cols, window[0].stop * self._cols
        in_rows = self._exploded[slice(*self._exploded.searchsorted(ends))]
        return self._marked(self._board.solution(window), window, in_rows, EXPLODED)

    def _marked(self, view: Bytes, window: Window, cells: Ints, code: int) -> Bytes:
        """`view` with `code` on those of the flat `cells` that lie in its window."""
        rows, cols = cells // self._cols - window[0].start, cells % self._cols - window[1].start
        inside = (rows >= 0) & (rows < view.shape[0]) & (cols >= 0) & (cols < view.shape[1])
        view[rows[inside], cols[inside]] = code
        return view

    @property
    def status(self) -> Status:
        """READY until a reveal takes effect, then PLAYING, WON or LOST."""
        return self._status

    @property
    def opened(self) -> int:
        """How many safe cells play has opened."""
        return self._opened

    @property
    def mines_left(self) -> int:
        """The number of mines minus the number of flags, but never less than 0."""
        return max(0, self.mines - self._flags)

    @property
    def elapsed(self) -> float:
        """The seconds from the first safe reveal to now, or to the end of the game."""
        return self._timer.seconds

    @property
    def shape(self) -> Shape:
        """The size of the board, as `(rows, cols)`."""
        return self._deal.shape

    @property
    def mines(self) -> int:
        """The total number of mines."""
        return self._deal.mines

    @property
    def seed(self) -> int | None:
        """The seed, whether it was given or drawn. It is None for a game on a given layout."""
        return None if self._deal.is_given else self._deal.seed

    @property
    def index(self) -> int:
        """Which game of the seed this is."""
        return self._deal.index

    @property
    def first_click(self) -> str:
        """The first-click rule. It is "any" for a game on a given layout."""
        return self._deal.first_click or "any"

    @property
    def topology(self) -> Topology:
        """Which cells are neighbours. It is equal to its name, such as "square"."""
        return self._deal.topology

    @property
    def storage(self) -> str:
        """Either "dense" or "sparse"."""
        return self._storage

    @property
    def layout(self) -> Any:
        """The mines, as a read-only boolean array, or as a `coo_array` if the game is sparse.

        It is None until the mines are placed.
        """
        return None if self._board is None else self._board.layout()

    def __repr__(self) -> str:
        return (
            f"<Game {self.topology.sized(*self.shape)}, {self.mines} mines, {self.storage}, "
            f"{self._status.name}, {self._opened} opened>"
        )

    def copy(self) -> Self:
        """An independent game in the same state."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        twin._board = None if self._board is None else self._board.copy()
        twin._timer, twin._early_flags = copy.copy(self._timer), set(self._early_flags)
        return twin

    __copy__ = copy


def solution_of(game: BareGame, window: Window) -> Bytes | None:
    """What `window` will show once the game is over, or None if the mines are not yet placed."""
    return None if game._board is None else game._board.solution(window)


def sparse_cells(game: BareGame) -> tuple[Ints, Spans]:
    """The flat mines of a sparse game in play or over, and its revealed cells.

    The revealed spans may pass over mines, which are covered all the same.
    """
    assert isinstance(game._board, SparseBoard)
    return game._board.flat_mines, game._board.revealed.whole()
