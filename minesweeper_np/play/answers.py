"""Asking a researcher's own code for moves, and checking what comes back."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Ints, Words
from minesweeper_np.core.checks import as_array, as_ints, as_layouts, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.engine.batch.games import PASS
from minesweeper_np.play.own_code import described
from minesweeper_np.play.table import Guess, StrategyError, Table, Turn

MOST_IDLE_MOVES = 100


def stalled(index: int) -> StrategyError:
    problem = (
        f"made {MOST_IDLE_MOVES} moves in a row that opened nothing, because they named only "
        "revealed cells or no cell"
    )
    return StrategyError(problem, index)


def as_moves(answer: Any, shape: tuple[int, ...], *, masks: bool) -> Array:
    """Flat cells or, where `masks` are allowed, a mask for views of `shape`."""
    moves = as_array(answer, "the answer")
    if masks and moves.shape == shape:
        return as_layouts(moves, "a mask", ndims=(3,))
    if moves.shape != shape[:1]:
        wanted = f"flat cells of shape {shape[:1]}" + f" or a mask of shape {shape}" * masks
        found = f"shape {moves.shape}" if moves.ndim else quote(answer)
        raise MinesweeperError(f"it must give {wanted}, got {found}")
    return as_ints(moves, "flat cells", PASS if masks else 0, shape[1] * shape[2] - 1)


def answer_of(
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


def play_moves(next_moves: Callable[[Table], Array], table: Table) -> Iterator[Turn]:
    """Play the flat cells or the mask that `next_moves` gives, until no game is left."""
    idle_moves = np.zeros(len(table), dtype=np.int64)
    while len(idle_moves := idle_moves[table.drop_finished()]):
        if idle_moves.max() >= MOST_IDLE_MOVES:
            raise stalled(int(table.indices[idle_moves.argmax()]))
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
        cells = as_moves(answer, (len(games), rows, cols), masks=False)
        if not (is_covered := knowledge.are_covered(boards[games] * rows * cols + cells)).all():
            raise MinesweeperError(f"flat cell {cells[is_covered.argmin()]} is already revealed")
        return cells

    return answer_of(guess, check, indices)
