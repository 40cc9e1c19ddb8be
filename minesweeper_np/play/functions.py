"""Strategies that are a researcher's own Python: agents, and three forms of function."""

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import repeat
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, Words
from minesweeper_np.core.checks import as_cell, quote
from minesweeper_np.core.codes import COVERED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.engine.dense.flood import flood
from minesweeper_np.play.answers import MOST_IDLE_MOVES, answer_of, as_moves, play_moves, stalled
from minesweeper_np.play.own_code import described, digest, own_modules
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import GIVE_UP, StrategyError, Streams, Table, Turn

_Class = TypeVar("_Class", bound=type)
_AGENT_MARK = "_is_minesweeper_agent"
_PYTHON = f"{sys.implementation.cache_tag}:"  # digests of different Pythons cannot be compared
_BEFORE_PLAY: dict[str, str] = {}  # the identity that a function had before its own play changed it


def _unwrapped(function: Any) -> Any:
    is_wrapped = isinstance(function, functools.partial | _Marked)
    return _unwrapped(function.func) if is_wrapped else function


@dataclass(frozen=True, eq=False)
class Function(Strategy):
    """A strategy that calls `function`."""

    function: Callable[..., Any]
    is_own_code, known_by = True, "code, or a value that it uses,"

    def modules(self) -> dict[str, ModuleType]:
        inner = _unwrapped(self.function)  # whose package counts even if it is installed
        is_defined = inspect.isroutine(inner) or isinstance(inner, type)
        return own_modules(inner.__module__ or "" if is_defined else "")

    def identity(self) -> str:
        now = _PYTHON + digest(self.function, self.modules(), opens_libraries=not self.is_replayed)
        return _BEFORE_PLAY.get(now, now)

    def has_changed(self, before: str, now: str) -> bool:
        is_other_python = ":" in before and not before.startswith(_PYTHON)
        return before != now and not (is_other_python and self.is_replayed)

    def note_play(self, identity: str) -> None:
        _BEFORE_PLAY[self.identity()] = identity


def _as_move(move: Any, shape: Shape, index: int) -> tuple[int, int] | None:
    """The cell, or None to give up."""
    pair = move.tolist() if type(move) is np.ndarray else move
    if type(pair) in (tuple, list) and len(pair) == 2:  # the full check costs more than a move
        row, col = pair
        if type(row) is int is type(col) and 0 <= row < shape[0] and 0 <= col < shape[1]:
            return row, col
    try:
        if isinstance(move, int | np.integer) and move == GIVE_UP:
            return None
        return as_cell(move, shape, "a move")
    except MinesweeperError as error:
        raise StrategyError(f"returned {quote(move)}: {error}", index) from None


@dataclass
class _LoneGame:
    """A board of a table, played alone. Starting a `Game` costs more than a short game does."""

    layout: Bools
    numbers: Bytes
    barriers: Bytes  # 0 where a flood spreads
    view: Bytes
    safe_left: int
    topology: Topology
    is_lost: bool = False

    @classmethod
    def each_of(cls, table: Table) -> Iterator["_LoneGame"]:
        layouts, views = table.batch.layouts, table.batch.view()
        numbers = table.topology.count_neighbours(layouts)
        safe = table.shape[0] * table.shape[1] - table.mines
        safe_left = (safe - table.batch.opened).tolist()
        barriers = numbers | layouts | (views != COVERED)
        return map(cls, layouts, numbers, barriers, views, safe_left, repeat(table.topology))

    def _flood(self, row: int, col: int) -> Iterable[tuple[Any, Bools]]:
        """The windows that a click on a zero reaches, each with the cells that it reaches there."""
        if self.topology == SQUARE:
            return flood(self.barriers, np.array([row]), np.array([col]))
        spot = np.array([row * self.view.shape[1] + col])
        return [(..., self.topology.dilate(self.topology.connected(self.barriers == 0, spot)))]

    def reveal(self, row: int, col: int) -> None:
        """Reveal a covered cell."""
        if self.layout.item(row, col):
            self.is_lost = True
        elif number := self.numbers.item(row, col):
            self.view[row, col] = number
            self.safe_left -= 1
        else:
            for window, reached in self._flood(row, col):
                reached &= self.view[window] == COVERED
                np.copyto(self.view[window], self.numbers[window], where=reached)
                self.barriers[window] |= reached
                self.safe_left -= int(np.count_nonzero(reached))


class Agent(Function):
    """`function(shape, mines, rng)` makes a player for one game, which is called with each view.

    Each game is played alone. Its moves are made again on the table only if somebody watches that.
    """

    is_replayed, is_slow = False, True
    known_by = "code, a value that it uses, or the version of Python"
    _one_game: Any = nullcontext()  # each game has its own player, so threads need no lock

    def _mover(self, table: Table, rng: np.random.Generator) -> Callable[[Bytes], Any]:
        mover: Callable[[Bytes], Any] = self.function(table.shape, table.mines, rng)
        return mover

    def _cells(self, game: _LoneGame, table: Table, key: int, index: int) -> Iterator[int]:
        """Play `game` to its end, and yield the flat cell of each move."""
        mover, idle_moves = None, 0
        while game.safe_left and not game.is_lost:
            try:
                if mover is None:
                    mover = self._mover(table, np.random.default_rng(key))
                move = mover(game.view.copy())
            except (Exception, SystemExit) as error:
                raise StrategyError(f"raised {described(error)}", index) from error
            if (cell := _as_move(move, table.shape, index)) is None:
                yield GIVE_UP
                return
            if game.view.item(cell) == COVERED:
                game.reveal(*cell)
                idle_moves = 0
                yield cell[0] * table.shape[1] + cell[1]
            elif (idle_moves := idle_moves + 1) == MOST_IDLE_MOVES:
                raise stalled(index)

    def _script(self, game: _LoneGame, table: Table, board: int) -> Iterator[int]:
        key, index = table.streams.keys.item(board), table.indices.item(board)
        try:
            yield from self._cells(game, table, key, index)
        except StrategyError as error:
            yield table.fail(error)

    def play(self, table: Table) -> Iterator[Turn]:
        table.drop_finished()
        if not len(table):
            return
        scripts: dict[int, Iterator[int]] = {}
        ends = np.zeros((2, len(table)), dtype=np.int64)
        for board, game in enumerate(_LoneGame.each_of(table)):
            script = self._script(game, table, board)
            if not (table.is_watched and len(table) == 1):  # a replay asks for a move at a time
                with self._one_game:
                    script = iter(cells := list(script))
                ends[:, board] = game.safe_left, cells[-1]
            scripts[int(table.places[board])] = script

        def next_moves(_: Table) -> Ints:
            cells = [next(scripts[place]) for place in table.places.tolist()]
            return table.leave(np.arange(len(table)), np.array(cells))

        if table.is_watched or table.judge:
            yield from play_moves(next_moves, table)
        else:
            (safe_left, last_moves), (rows, cols) = ends, table.shape
            table.scores["won"][table.places] = safe_left == 0
            table.scores["opened"][table.places] = rows * cols - table.mines - safe_left
            table.leave(np.arange(len(table)), last_moves)


@dataclass(frozen=True, eq=False)
class Plain(Agent):
    """`function(view, mines, rng)`, which sees one game from start to end before the next."""

    _one_game: Any = field(default_factory=threading.Lock, init=False)  # where threads share it
    is_replayed, is_slow, known_by = True, False, Function.known_by
    chunk_games = 64

    def _mover(self, table: Table, rng: np.random.Generator) -> Callable[[Bytes], Any]:
        function, mines = self.function, table.mines
        return lambda view: function(view, mines, rng)


class Context:
    """What a batched strategy knows of its games besides their views."""

    def __init__(self, index: Words, streams: Streams, topology: Topology = SQUARE) -> None:
        self.index = index  # each game's index: (games,) uint64
        self.topology, self._streams = topology, streams

    def random(self) -> Floats:
        """Draw one float64 in [0, 1) per game, from that game's own random stream."""
        return self._streams.random()


class Batched(Function):
    """`function(views, mines, context)`, which moves on all the unfinished boards at once."""

    def _moves(self, table: Table) -> Array:
        before = table.streams.take(boards := np.arange(len(table)))

        def call(games: Ints) -> Any:
            streams = before.take(games)  # each attempt reads them from the same place
            context = Context(table.indices[games], streams, table.topology)
            answer = self.function(table.batch.view(games), table.mines, context)
            table.streams.drawn[games] = streams.drawn
            return answer

        def check(answer: Any, games: Ints) -> Array:
            return as_moves(answer, (len(games), *table.shape), masks=True)

        return answer_of(call, check, table, boards)

    def play(self, table: Table) -> Iterator[Turn]:
        return play_moves(self._moves, table)


class Guessing(Function):
    """`function(views, mines, analysis)`, which is asked only where no cell is certainly safe."""

    counts_guesses = solves = True

    def play(self, table: Table) -> Iterator[Turn]:
        from minesweeper_np.play.deducing import play_solved  # loads SciPy

        return play_solved(table, self.function)


class _Marked:
    """A function, marked with the kind of strategy that it is."""

    def __init__(self, func: Callable[..., Any], kind: type[Function]) -> None:
        if not callable(func):
            raise MinesweeperError(f"{kind.__name__.lower()} needs a function, got {quote(func)}")
        functools.update_wrapper(self, func, updated=())
        self.func, self.kind = func, kind

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self.func(*args, **options)

    def __get__(self, owner: object, _: type | None = None) -> "_Marked":
        """A marked method stays marked when it is bound."""
        is_method = owner is not None and inspect.isfunction(self.func)
        return _Marked(self.func.__get__(owner), self.kind) if is_method else self

    def __reduce__(self) -> Any:
        # As a decorator this has taken the function's name, so pickle can find only this by it.
        module, name = self.__module__, getattr(self, "__qualname__", "")
        sender = sys.modules.get("cloudpickle")
        by_value = sender and module in ("__main__", *sender.list_registry_pickle_by_value())
        if getattr(sys.modules.get(module), name, None) is self and not by_value:
            return name
        return _Marked, (self.func, self.kind)


def batched(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark `function(views, mines, context)` as a strategy that moves on many boards at once.

    `views` holds the unfinished games, as a uint8 array of shape `(games, rows, cols)`. The
    function returns one flat cell, `row * cols + col`, per game, or a boolean mask with the shape
    of `views`. `context.index` has the index of each game, and `context.random()` draws one number
    in [0, 1) per game from that game's own random stream.

    >>> @batched
    ... def first_covered(views, mines, context):
    ...     return (views == 9).reshape(len(views), -1).argmax(axis=1)
    """
    return _Marked(function, Batched)


def guessing(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark `function(views, mines, analysis)` as a strategy that only chooses the guesses.

    The simulation plays every certainly safe cell, as "greedy" does. It calls the function with
    the positions that have no such cell, and with what `analyze` says of them. The function returns
    one flat cell, `row * cols + col`, per position.

    >>> @guessing
    ... def first_safest(views, mines, analysis):
    ...     risks = analysis.probabilities.round(9) + (views != 9)
    ...     return risks.reshape(len(views), -1).argmin(axis=1)
    """
    return _Marked(function, Guessing)


def agent(kind: _Class) -> _Class:
    """Mark a class as a strategy with a memory. Each game gets a new `kind(shape, mines, rng)`.

    The instance is called with each view of its game, and returns `(row, col)` or `GIVE_UP`. With a
    checkpoint, every game is stored as it ends, and none is ever played again.

    >>> @agent
    ... class InOrder:
    ...     def __init__(self, shape, mines, rng):
    ...         self.cells = np.ndindex(shape)
    ...
    ...     def __call__(self, view):
    ...         return next(cell for cell in self.cells if view[cell] == 9)
    """
    if not isinstance(kind, type):
        raise MinesweeperError(f"agent needs a class, got {quote(kind)}")
    setattr(kind, _AGENT_MARK, True)
    return kind


def _kind_of(function: Any) -> type[Function]:
    if isinstance(function, functools.partial):
        return _kind_of(function.func)
    if isinstance(function, type) and hasattr(function, _AGENT_MARK):
        return Agent
    for marked in (function, getattr(function, "__wrapped__", None), type(function).__call__):
        if isinstance(marked, _Marked):
            return marked.kind
    return Plain


def function_strategy(function: Any, text: str | None = None) -> Function:
    """The strategy of a function, of the kind that it is marked as."""
    if not callable(function):
        raise MinesweeperError(f"a strategy must be a name or a function, got {quote(function)}")
    inner = _unwrapped(function)
    name = text or str(getattr(inner, "__name__", type(inner).__name__))
    return _kind_of(function)(name, function, text=text)
