"""Games that were played elsewhere, as the result of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import Shape, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.game import Game
from minesweeper_np.play.answers import listed_moves, play_moves
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import GIVE_UP, StrategyError, Table, Turn
from minesweeper_np.reviews.moves import Action, as_actions, play
from minesweeper_np.runs.result import Result
from minesweeper_np.runs.simulate import play_runs, runs_of, with_defaults

_MOVES_PER_CELL = 100


@dataclass(frozen=True, eq=False)
class _Recorded(Strategy):
    """Makes the moves of a list for each game, and leaves the game where they end."""

    games: list[tuple[tuple[Action, ...], Exception | None]]
    first_index: int

    def _script(self, table: Table, game: Game, index: int) -> Iterator[list[int]]:
        actions, error = self.games[index - self.first_index]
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
            i: self._script(table, Game.from_layout(mines, view=v), i) for i, mines, v in boards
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
    asked = with_defaults({}, **options, games=len(listed))
    recorded: list[tuple[tuple[Action, ...], Exception | None]] = []
    player = _Recorded(name, recorded, index)
    size = runs_of({name: player}, asked, start=(0, 0))[0].settings.shape
    for place, game in enumerate(map(list, listed)):
        is_ended = bool(game) and (isinstance(game[-1], Exception) or game[-1] is GIVE_UP)
        error = game[-1] if is_ended and isinstance(game[-1], Exception) else None
        try:
            most = _MOVES_PER_CELL * size[0] * size[1]
            recorded.append((as_actions(game[: -1 if is_ended else None], size, most), error))
        except MinesweeperError as problem:
            raise MinesweeperError(f"in game {index + place}, {problem}") from None
    if start is None and views is None:
        firsts = [
            next((a.cells[0] for a in game if a.kind == "reveal"), None) for game, _ in recorded
        ]
        if None in firsts or (layouts is None and len(set(firsts)) > 1):
            raise MinesweeperError(
                "the games do not all begin with one first click: give the start that was clicked "
                "for them, or their layouts"
            )
        asked.start = firsts if len(set(firsts)) > 1 else firsts[0]
    return play_runs(runs_of({name: player}, asked), asked)[0]
