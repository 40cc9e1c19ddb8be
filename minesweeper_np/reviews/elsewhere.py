"""Games that were played elsewhere, as the result of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.checks import as_int, as_layouts, as_shape, quote
from minesweeper_np.core.codes import MAX_SEED, Shape, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.game import Game
from minesweeper_np.play.answers import listed_moves, play_moves
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import GIVE_UP, StrategyError, Table, Turn
from minesweeper_np.reviews.moves import Action, as_actions, play
from minesweeper_np.runs.result import Result
from minesweeper_np.runs.simulate import play_runs, runs_of, with_defaults

_MOVES_PER_CELL = 100


class _Moves(NamedTuple):
    """What was done in one game, and the error that ended it, if one did."""

    actions: tuple[Action, ...]
    error: Exception | None


def _as_moves(listed: list[Any], shape: Shape, index: int) -> _Moves:
    error = listed[-1] if listed and isinstance(listed[-1], Exception) else None
    if listed and (error is not None or listed[-1] is GIVE_UP):
        listed = listed[:-1]
    try:
        return _Moves(as_actions(listed, shape, _MOVES_PER_CELL * shape[0] * shape[1]), error)
    except MinesweeperError as problem:
        raise MinesweeperError(f"in game {index}, {problem}") from None


def _first_clicks(games: list[_Moves], may_differ: bool) -> object:
    """The `start` of the games: one cell for all, or a cell for each."""
    firsts = [next((a.cells[0] for a in g.actions if a.kind == "reveal"), None) for g in games]
    is_shared = len(set(firsts)) == 1
    if None in firsts or not (is_shared or may_differ):
        raise MinesweeperError(
            "the games do not all begin with one first click: give the start that was clicked "
            "for them, or their layouts"
        )
    return firsts[0] if is_shared else firsts


@dataclass(frozen=True, eq=False)
class _Recorded(Strategy):
    """Makes the moves of a list for each game, and leaves the game where they end."""

    games: dict[int, _Moves]  # by their index

    def _script(self, table: Table, game: Game, index: int) -> Iterator[list[int]]:
        actions, error = self.games[index]
        later = iter(actions)
        moves = [[row * game.shape[1] + col for row, col in m.cells] for m in play(game, later)]
        if game.status == Status.LOST and any(action.kind != "flag" for action in later):
            raise MinesweeperError(
                f"game {index} goes on after it has hit a mine, so it was played on another board: "
                "check the seed, the index and the start"
            )
        yield from moves
        yield [GIVE_UP if error is None else table.fail(StrategyError(str(error), index))]

    def play(self, table: Table) -> Iterator[Turn]:
        table.drop_finished()
        boards = zip(table.indices.tolist(), table.batch.layouts, table.batch.view(), strict=True)
        scripts = {
            i: self._script(table, Game.from_layout(mines, view=v, topology=table.topology), i)
            for i, mines, v in boards
        }
        return play_moves(
            lambda _: listed_moves(table, [next(scripts[i]) for i in table.indices.tolist()]), table
        )


def result_from_moves(
    moves: Iterable[Iterable[Any]],
    shape: Shape | None = None,
    mines: int | None = None,
    *,
    name: str = "recorded",
    seed: int | None = None,
    index: int = 0,
    first_click: str = "safe",
    topology: str = "square",
    start: Any = None,
    layouts: Any = None,
    views: Any = None,
) -> Result:
    """The reviewed result of games that were played elsewhere, from a list of moves for each.

    The boards are those of `simulate` with the same arguments, so `Comparison` pairs the two. Each
    move is as for `review`. With no `start` or `views`, a game's first move is its first click. A
    game whose moves end too early was given up, or forfeited if they end with an exception.

    >>> result_from_moves([[(0, 0), (0, 3)], [(0, 0)]], layouts=[[[0, 0, 1, 0]]] * 2).gave_up
    1
    """
    options = dict(locals(), review=True, on_error="forfeit")
    if not np.iterable(moves) or not all(map(np.iterable, listed := list(moves))) or not listed:
        raise MinesweeperError(f"moves must be a list of moves for each game, got {quote(moves)}")
    if not isinstance(name, str) or not name.strip():
        raise MinesweeperError(f"name must be text, got {quote(name)}")
    if layouts is None and seed is None:
        raise MinesweeperError("give the seed that the boards came from, or their layouts")
    size = as_shape(
        shape if layouts is None else as_layouts(layouts, "layouts", ndims=(2, 3)).shape[-2:]
    )
    first = as_int(index, "index", 0, MAX_SEED)
    games = {i: _as_moves(list(g), size, i) for i, g in enumerate(listed, first)}
    asked = with_defaults({}, **options, games=len(games))
    if start is None and views is None:
        asked.start = _first_clicks(list(games.values()), may_differ=layouts is not None)
    return play_runs(runs_of({name: _Recorded(name, games)}, asked), asked)[0]
