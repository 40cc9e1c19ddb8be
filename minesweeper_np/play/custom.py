"""Players for a researcher's own functions: they hand out views, and check what comes back."""

import functools
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes, Floats, Ints, Words
from minesweeper_np.core.checks import as_array, as_cell, as_ints, as_layouts, quote
from minesweeper_np.core.codes import COVERED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.engine.batch.games import PASS
from minesweeper_np.play.games_in_play import Guess, Streams, Table, Turn
from minesweeper_np.runs.settings import Settings

MOST_IDLE_MOVES = 100
_PACKAGE = Path(__file__).resolve().parents[1]


class StrategyError(MinesweeperError):
    """A strategy raised an error, gave an answer that is no move, or stopped making progress.

    `index` is the index of the game in which that happened. For a program, `details` has the
    position and the end of the program's standard error.
    """

    def __init__(
        self,
        problem: str,
        index: int,
        settings: Settings | None = None,
        advice: str = "",
        details: str = "",
    ) -> None:
        super().__init__(problem, index, settings, advice, details)
        self.problem, self.index, self.settings, self.advice = problem, index, settings, advice
        self.details = details

    def in_run(self, settings: Settings | None, advice: str = "") -> "StrategyError":
        """The same error, with the run that it happened in and how to replay it."""
        return StrategyError(self.problem, self.index, settings, advice, self.details)

    def __str__(self) -> str:
        strategy = f"strategy {self.settings.strategy}" if self.settings else "the strategy"
        line = f"in game {self.index}, {strategy} {self.problem}{self.advice and '. '}{self.advice}"
        return f"{line}\n{self.details}" if self.details else line


class Context:
    """What a batched strategy knows of its games besides their views."""

    def __init__(self, index: Words, streams: Streams) -> None:
        self.index = index  # each game's index: (games,) uint64
        self._streams = streams

    def random(self) -> Floats:
        """Draw one float64 in [0, 1) per game, from that game's own random stream."""
        return self._streams.random()


@functools.cache
def is_library_file(file: str) -> bool:
    """Whether a file is Python's, this package's or an installed one, and not the user's own."""
    path, standard = Path(file).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_installed or path.is_relative_to(standard) or path.is_relative_to(_PACKAGE)


def described(error: BaseException) -> str:
    """An error, and the last line of the user's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    frames_of_user = [
        frame
        for frame in frames
        if not (frame.filename.startswith("<frozen") or is_library_file(frame.filename))
    ]
    place = "".join(f" ({frame.filename}, line {frame.lineno})" for frame in frames_of_user[-1:])
    return f"{type(error).__name__}{': ' * bool(str(error))}{error}{place}"


def _stalled(index: int) -> StrategyError:
    problem = (
        f"made {MOST_IDLE_MOVES} moves in a row that opened nothing, because they named only "
        "revealed cells or no cell"
    )
    return StrategyError(problem, index)


def _as_move(move: Any, shape: Shape, index: int) -> tuple[int, int]:
    try:
        if isinstance(move, set | frozenset | dict | bytes):  # these unpack, but not as a cell
            raise MinesweeperError("a move must be (row, col)")
        return as_cell(move, shape, "a move")
    except MinesweeperError as error:
        raise StrategyError(f"returned {quote(move)}: {error}", index) from None


def _covered_cell(
    function: Callable[..., Any], view: Bytes, mines: int, rng: np.random.Generator, index: int
) -> int:
    """The function's next flat cell that is a move at all."""
    for _ in range(MOST_IDLE_MOVES):
        try:
            move = function(view.copy(), mines, rng)
        except (Exception, SystemExit) as error:
            raise StrategyError(f"raised {described(error)}", index) from error
        row, col = _as_move(move, view.shape, index)
        if view[row, col] == COVERED:
            return row * int(view.shape[1]) + col
    raise _stalled(index)


def play_plain(function: Callable[..., Any], table: Table) -> Iterator[Turn]:
    """Ask `function(view, mines, rng)` for a cell on each board in turn."""
    rngs = np.array([np.random.Generator(np.random.PCG64(int(k))) for k in table.streams.keys])
    while len(rngs := rngs[table.drop_finished()]):
        games = zip(table.batch.view(), rngs, table.indices.tolist(), strict=True)
        cells = np.array([_covered_cell(function, v, table.mines, rng, i) for v, rng, i in games])
        table.note(Guess(np.arange(len(table)), cells))
        yield table.reveal(cells, None)[0]


def _as_moves(answer: Any, shape: tuple[int, ...], *, masks: bool) -> Array:
    """Flat cells or, where `masks` are allowed, a mask for views of `shape`."""
    moves = as_array(answer, "the answer")
    if masks and moves.shape == shape:
        return as_layouts(moves, "a mask", ndims=(3,))
    if moves.shape != shape[:1]:
        wanted = f"flat cells of shape {shape[:1]}" + f" or a mask of shape {shape}" * masks
        found = f"shape {moves.shape}" if moves.ndim else quote(answer)
        raise MinesweeperError(f"it must give {wanted}, got {found}")
    return as_ints(moves, "flat cells", PASS if masks else 0, shape[1] * shape[2] - 1)


def _answer_of(
    call: Callable[[Ints], Any], check: Callable[[Any, Ints], Array], indices: Words
) -> Array:
    """`check(call(games), games)` for all the games at once.

    If that fails, halves of the games are tried until one game is found that fails alone.
    """

    def attempt(games: Ints) -> Array:
        index = int(indices[games[0]])
        try:
            answer = call(games)
        except (Exception, SystemExit) as error:
            raise StrategyError(f"raised {described(error)}", index) from error
        try:
            return check(answer, games)
        except MinesweeperError as error:
            raise StrategyError(f"gave a bad answer: {error}", index) from None

    games = np.arange(len(indices))
    try:
        return attempt(games)
    except StrategyError as error:
        failure = error
    while len(games) > 1:
        for half in np.array_split(games, 2):
            try:
                attempt(half)
            except StrategyError as error:
                failure, games = error, half
                break
        else:
            company = f"only when given {len(games)} games together, of which this is the first"
            problem = f"{failure.problem}, {company}"
            raise StrategyError(problem, failure.index) from failure.__cause__
    raise failure


def _batched_moves(function: Callable[..., Any], table: Table) -> Array:
    copies = []  # each attempt reads the streams from the same place

    def call(games: Ints) -> Any:
        copies.append(table.streams.take(games))
        context = Context(table.indices[games], copies[-1])
        return function(table.batch.view(games), table.mines, context)

    def check(answer: Any, games: Ints) -> Array:
        return _as_moves(answer, (len(games), *table.batch.shape), masks=True)

    moves = _answer_of(call, check, table.indices)
    table.streams = copies[0]
    return moves


def play_batched(function: Callable[..., Any], table: Table) -> Iterator[Turn]:
    """Ask `function(views, mines, context)` for a move on all the unfinished boards."""
    return play_moves(functools.partial(_batched_moves, function), table)


def play_moves(next_moves: Callable[[Table], Array], table: Table) -> Iterator[Turn]:
    """Play the flat cells or the mask that `next_moves` gives, until no game is left."""
    idle_moves = np.zeros(len(table), dtype=np.int64)
    while len(idle_moves := idle_moves[table.drop_finished()]):
        if idle_moves.max() >= MOST_IDLE_MOVES:
            raise _stalled(int(table.indices[idle_moves.argmax()]))
        moves = next_moves(table)
        table.note(Guess(np.arange(len(table)), moves))
        turn, opened = table.reveal(moves, None)
        idle_moves = np.where(opened > 0, 0, idle_moves + 1)
        yield turn


def checked_guesses(
    guess: Callable[[Ints], Any], knowledge: Knowledge, boards: Ints, indices: Words
) -> Ints:
    """`guess(games)`, where `games` index `boards`, for all of them: a covered flat cell each."""
    rows, cols = knowledge.tiling.shape

    def check(answer: Any, games: Ints) -> Array:
        cells = _as_moves(answer, (len(games), rows, cols), masks=False)
        if not (is_covered := knowledge.are_covered(boards[games] * rows * cols + cells)).all():
            raise MinesweeperError(f"flat cell {cells[is_covered.argmin()]} is already revealed")
        return cells

    return _answer_of(guess, check, indices)
