"""The moves that a user gives, checked and played on a `Game`."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_cell, as_choice, quote
from minesweeper_np.core.codes import COVERED, Shape, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.windows import around
from minesweeper_np.engine.game import Game

KINDS = ("reveal", "flag", "chord")
Cell = tuple[int, int]


class Action(NamedTuple):
    """A checked move. Only a reveal can have several cells."""

    kind: str
    cells: tuple[Cell, ...]
    seconds: float | None = None


class Turn(NamedTuple):
    """A move that revealed something."""

    number: int  # among all the moves, flags included, counted from 1
    action: Action
    view: Bytes  # before the move
    cells: tuple[Cell, ...]  # the covered cells that the move revealed, without their floods
    hit: bool


def _as_action(move: Any, shape: Shape) -> Action:
    if hasattr(move, "cells"):  # a move of `replay`
        return Action("reveal", tuple(as_cell(cell, shape) for cell in move.cells))
    parts = tuple(move) if isinstance(move, tuple | list | np.ndarray) and np.iterable(move) else ()
    if len(parts) == 2:
        return Action("reveal", (as_cell(parts, shape),))
    if len(parts) == 3 or hasattr(move, "seconds"):  # the second is a move of a recording
        kind, seconds = as_choice(parts[0], "its kind", KINDS), getattr(move, "seconds", None)
        return Action(kind, (as_cell(parts[1:3], shape),), seconds)
    raise MinesweeperError(f"it must be (row, col) or (kind, row, col), got {quote(move)}")


def as_actions(moves: object, shape: Shape, most: int) -> tuple[Action, ...]:
    """Up to `most` moves, each of them on a board of `shape`."""
    if not isinstance(moves, Iterable) or isinstance(moves, str | bytes) or not np.iterable(moves):
        raise MinesweeperError(f"moves must be a list such as [(0, 0), (2, 5)], got {quote(moves)}")
    actions = []
    for number, move in enumerate(moves, 1):
        if number > most:
            raise MinesweeperError(
                f"a review of a {shape[0]} x {shape[1]} board takes at most {most:,} moves"
            )
        try:
            actions.append(_as_action(move, shape))
        except MinesweeperError as error:
            raise MinesweeperError(f"move {number}: {error}") from None
    return tuple(actions)


def _revealed_cells(view: Bytes, action: Action) -> tuple[Cell, ...]:
    """The cells that a reveal or a chord aimed at, given that it took effect."""
    if action.kind == "reveal":
        return tuple(cell for cell in dict.fromkeys(action.cells) if view[cell] == COVERED)
    window = around(*action.cells[0], 1, (view.shape[0], view.shape[1]))
    cells = np.argwhere(view[window] == COVERED) + (window[0].start, window[1].start)  # noqa: RUF005
    return tuple((row, col) for row, col in cells.tolist())


def turns(game: Game, actions: Iterable[Action]) -> Iterator[Turn]:
    """Play `actions`, and give those that revealed a cell."""
    for number, action in enumerate(actions, 1):
        if game.status >= Status.WON:
            return
        if action.kind == "flag":
            game.flag(*action.cells[0])
            continue
        view = game.view()
        if action.kind == "chord":
            opened = game.chord(*action.cells[0])
        else:
            opened = game.reveal_many(*np.reshape(action.cells, (-1, 2)).T)
        if (hit := game.status == Status.LOST) or opened:
            yield Turn(number, action, view, _revealed_cells(view, action), hit)


def view_before(layout: Bools, actions: tuple[Action, ...], number: int) -> Bytes:
    """What the player saw before move `number`."""
    game = Game.from_layout(layout, storage="dense")
    for _ in turns(game, actions[: number - 1]):
        pass
    return game.view()
