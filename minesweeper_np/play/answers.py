"""Asking a researcher's own code for moves, and checking what comes back."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints
from minesweeper_np.core.checks import as_array, as_ints, as_layouts, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.engine.batch.games import PASS
from minesweeper_np.play.own_code import described
from minesweeper_np.play.table import GIVE_UP, Guess, StrategyError, Table, Turn, as_mask

MOST_IDLE_MOVES = 100


def stalled(index: int) -> StrategyError:
    """The error for a game that makes no progress."""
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
    if moves.shape == () and moves.dtype.kind == "i" and moves == GIVE_UP:
        return np.full(shape[0], GIVE_UP)
    if moves.shape != shape[:1]:
        wanted = f"flat cells of shape {shape[:1]}" + f" or a mask of shape {shape}" * masks
        found = f"shape {moves.shape}" if moves.ndim else quote(answer)
        raise MinesweeperError(f"it must give {wanted}, got {found}")
    as_ints(moves[moves != GIVE_UP], "flat cells", PASS if masks else 0, shape[1] * shape[2] - 1)
    return moves.astype(np.int64)


def answer_of(
    call: Callable[[Ints], Any], check: Callable[[Any, Ints], Array], table: Table, boards: Ints
) -> Array:
    """`check(call(games), games)` for all of `boards` at once, which `games` index.

    If that fails, halves are tried until a game is found that fails alone. A game that is given up
    or forfeited is left, and its move is a pass.
    """

    def attempt(games: Ints) -> Array:
        index = int(table.indices[boards[games[0]]])
        try:
            answer = call(games)
        except (Exception, SystemExit) as error:
            raise StrategyError(f"raised {described(error)}", index) from error
        try:
            return check(answer, games)
        except MinesweeperError as error:
            raise StrategyError(f"gave a bad answer: {error}", index) from None

    def answers(games: Ints) -> list[Array]:
        try:
            moves = attempt(games)
        except StrategyError as error:
            failure = error
        else:
            return [moves if moves.ndim > 1 else table.leave(boards[games], moves)]
        if len(games) == 1:
            return [table.leave(boards[games], np.array([table.fail(failure)]))]
        parts = [part for half in np.array_split(games, 2) for part in answers(half)]
        if not table.forfeits:  # and neither half has raised
            failure.problem += (
                f", only when given {len(games)} games together, of which this is the first"
            )
            raise failure
        return parts

    parts = answers(np.arange(len(boards)))
    if len({part.ndim for part in parts}) > 1:
        parts = [as_mask(part, table.shape) for part in parts]
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def listed_moves(table: Table, cells: list[list[int]]) -> Bools:
    """The move that reveals a list of flat cells on each board, or leaves it as its list says."""
    boards = np.repeat(np.arange(len(table)), list(map(len, cells)))
    moves = table.leave(boards, np.fromiter(chain.from_iterable(cells), np.int64))
    mask = np.zeros((len(table), *table.shape), dtype=bool)
    mask.reshape(len(table), -1)[boards, moves] = moves >= 0
    return mask


def play_moves(next_moves: Callable[[Table], Array], table: Table) -> Iterator[Turn]:
    """Play the flat cells or the mask that `next_moves` gives, until no game is left."""
    idle_moves = np.zeros(len(table), dtype=np.int64)
    while len(idle_moves := idle_moves[table.drop_finished()]):
        moves = next_moves(table)
        table.note(Guess(np.arange(len(table)), moves))
        turn, opened = table.reveal(moves, None)
        idle_moves = np.where(opened > 0, 0, idle_moves + 1)
        yield turn
        if len(stuck := np.flatnonzero((idle_moves >= MOST_IDLE_MOVES) & table.playing())):
            errors = map(stalled, table.indices[stuck].tolist())
            table.leave(stuck, np.array([table.fail(error) for error in errors]))


def checked_guesses(
    guess: Callable[[Ints], Any], knowledge: Knowledge, table: Table, boards: Ints
) -> Ints:
    """`guess(games)`, where `games` index `boards`: a covered flat cell each, or a pass if left."""
    rows, cols = table.shape

    def check(answer: Any, games: Ints) -> Array:
        cells = as_moves(answer, (len(games), rows, cols), masks=False)
        is_covered = knowledge.are_covered(boards[games] * rows * cols + np.maximum(cells, 0))
        if (is_open := ~is_covered & (cells >= 0)).any():
            raise MinesweeperError(f"flat cell {cells[is_open.argmax()]} is already revealed")
        return cells

    cells = answer_of(guess, check, table, boards)
    knowledge.give_up(boards[cells < 0])
    return cells
