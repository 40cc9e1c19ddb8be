"""The games in memory, bounded in number and in bytes."""

from collections import OrderedDict
from http import HTTPStatus

from starlette.exceptions import HTTPException

from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.web.hosted_game import Table

MAX_GAMES = 100
MAX_GAME_BYTES = 3_200_000_000  # at its peak


class Store:
    """Tables by id. A new one pushes out idle ones: the largest for room, else the stalest."""

    def __init__(self, max_games: int, max_game_bytes: int) -> None:
        self._tables: OrderedDict[str, Table] = OrderedDict()  # stalest first
        self._max_games = max_games
        self.max_game_bytes = max_game_bytes
        # A quarter more, so that the largest game does not push out every small one.
        self._max_total_bytes = max_game_bytes * 5 // 4

    def get(self, table_id: str) -> Table:
        """The table, which now counts as just used."""
        if table_id not in self._tables:
            raise HTTPException(HTTPStatus.NOT_FOUND, "the server has no such game")
        self._tables.move_to_end(table_id)
        return self._tables[table_id]

    def add(self, table: Table, replaces: str | None = None) -> None:
        """Keep `table`, in place of the one named. If there is no room, nothing is dropped."""
        if table.peak_bytes > self.max_game_bytes:
            raise MinesweeperError(
                f"this board is too large for the server: it may need {table.peak_bytes:,} bytes, "
                f"and a game may have {self.max_game_bytes:,}"
            )
        # A table in mid-move stays: dropping it would not free its memory.
        idle = [old for old in self._tables.values() if not old.turn.locked()]
        busy = [old for old in self._tables.values() if old.turn.locked()]
        free_bytes = self._max_total_bytes - table.peak_bytes - sum(old.peak_bytes for old in busy)
        free_places = self._max_games - 1 - len(busy)
        if free_bytes < 0 or free_places < 0:
            reason = "the server is full of games that are in mid-move; try again in a moment"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, reason)
        kept = [old for old in idle if old.id != replaces]
        while sum(old.peak_bytes for old in kept) > free_bytes:
            kept.remove(max(kept, key=lambda old: old.peak_bytes))
        del kept[: max(len(kept) - free_places, 0)]
        for old in set(idle).difference(kept):
            del self._tables[old.id]
        self._tables[table.id] = table
