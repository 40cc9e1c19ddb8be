"""The games in memory, bounded in number and in total size."""

from collections import OrderedDict
from http import HTTPStatus

from starlette.exceptions import HTTPException

from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.web.hosted_game import Table
from minesweeper_np.web.setups import CELLS_A_SPARSE_MINE

MAX_GAMES = 100
MAX_GAME_SIZE = 400_000_000  # in dense cells


class Store:
    """Tables by id. A new one pushes out idle ones: the largest for room, else the stalest."""

    def __init__(self, max_games: int, max_game_size: int) -> None:
        self._tables: OrderedDict[str, Table] = OrderedDict()  # stalest first
        self._max_games = max_games
        self._max_game_size = max_game_size
        # A quarter more, so that the largest game does not push out every small one.
        self._max_total_size = max_game_size * 5 // 4

    def get(self, table_id: str) -> Table:
        """The table, which now counts as just used."""
        if table_id not in self._tables:
            raise HTTPException(HTTPStatus.NOT_FOUND, "the server has no such game")
        self._tables.move_to_end(table_id)
        return self._tables[table_id]

    def add(self, table: Table, replaces: str | None = None) -> None:
        """Keep `table`, in place of the one named. If there is no room, nothing is dropped."""
        if table.size > self._max_game_size:
            raise MinesweeperError(
                f"this board is too large for the server, which takes {self._max_game_size:,} "
                f"dense cells or {self._max_game_size // CELLS_A_SPARSE_MINE:,} sparse mines"
            )
        # A table in mid-move stays: dropping it would not free its memory.
        idle = [old for old in self._tables.values() if not old.turn.locked()]
        busy = [old for old in self._tables.values() if old.turn.locked()]
        free_size = self._max_total_size - table.size - sum(old.size for old in busy)
        free_places = self._max_games - 1 - len(busy)
        if free_size < 0 or free_places < 0:
            reason = "the server is full of games that are in mid-move; try again in a moment"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, reason)
        kept = [old for old in idle if old.id != replaces]
        while sum(old.size for old in kept) > free_size:
            kept.remove(max(kept, key=lambda old: old.size))
        del kept[: max(len(kept) - free_places, 0)]
        for old in set(idle).difference(kept):
            del self._tables[old.id]
        self._tables[table.id] = table
