"""Each tab's game, and what the player may be told of it. `Game` decides every move."""

import asyncio
import secrets
from collections import OrderedDict
from functools import cached_property
from http import HTTPStatus

import numpy as np
from starlette.exceptions import HTTPException

from minesweeper_np.core.checks import as_cell, as_choice, as_seed
from minesweeper_np.core.codes import FLAG, MAX_SEED, MINE, Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.views import chord_cells
from minesweeper_np.core.windows import around
from minesweeper_np.engine.game import Clock, solution_of
from minesweeper_np.game import Game, deduce_game
from minesweeper_np.web.fields import Fields, Viewport
from minesweeper_np.web.losses import Loss
from minesweeper_np.web.setups import Setup

ACTIONS = ("reveal", "flag", "chord")

MAX_GAMES = 100
MAX_GAME_BYTES = 3_200_000_000  # at its peak


class HostedGame:
    """A setup's games, one after another. Hold `turn` to use it; it takes no memory until then."""

    def __init__(self, setup: Setup, clock: Clock, index: int | None = None) -> None:
        self.id = secrets.token_urlsafe(16)
        self.setup = setup
        self.peak_bytes = setup.peak_bytes
        self.turn = asyncio.Lock()  # first come, first served, so moves keep their order
        self._clock, self._first_index = clock, index
        self._no_guess_game: Game | None = None
        self._method: str | None = None  # that made it
        self.flags: set[tuple[int, int]] = set()  # the view no longer shows them after the end
        self.loss: Loss | None = None

    @cached_property
    def _dealt(self) -> Game:
        """The setup's own game. It keeps the seed and index while a no-guess game stands in."""
        return self.setup.new_game(self._clock, self._first_index)

    @property
    def game(self) -> Game:
        return self._dealt if self._no_guess_game is None else self._no_guess_game

    @property
    def is_over(self) -> bool:
        return self.game.status in (Status.WON, Status.LOST)

    def move(self, action: object, cell: object) -> None:
        """Reveal, flag or chord."""
        action = as_choice(action, "action", ACTIONS)
        row, col = as_cell(cell, self.setup.deal.shape)
        if self.is_over or (action == "reveal" and (row, col) in self.flags):
            return
        if action == "flag":
            (self.flags.add if self.game.flag(row, col) else self.flags.discard)((row, col))
            return
        if action == "reveal" and self.setup.no_guess and self._no_guess_game is None:
            self._lay_no_guess_mines(row, col)
        self._open(action, row, col)

    def _open(self, action: str, row: int, col: int) -> None:
        """Reveal or chord. Copying the game is costly, so that is done only if it may be lost."""
        game, rows, cols = self.game, np.array([row]), np.array([col])
        if action == "chord":
            rows, cols = chord_cells(lambda window: game.view(*window), row, col, game.shape)
        down, across = around(row, col, 1, game.shape)
        hidden = solution_of(game, (down, across))
        may_lose = hidden is None or MINE in hidden[rows - down.start, cols - across.start]
        before = game.copy() if may_lose else None
        getattr(game, action)(row, col)
        if before and game.status == Status.LOST:
            self.loss = Loss(before, action, (row, col), (rows, cols))

    def deduce(self) -> Fields:
        """Open all the cells that are certainly safe. Tells how many, and if all was solved."""
        is_playing = self.game.status == Status.PLAYING
        opened, exact = deduce_game(self.game, "total") if is_playing else (0, True)
        view, shape = self.game.view, self.game.shape  # a flag on a safe cell has been lifted
        self.flags = {cell for cell in self.flags if view(*around(*cell, 0, shape)).item() >= FLAG}
        return {"deduced": str(opened), "exact": exact}

    def _lay_no_guess_mines(self, row: int, col: int) -> None:
        setup, dealt = self.setup, self._dealt
        layout, self._method = setup.no_guess_layout(as_seed(dealt.seed), dealt.index, (row, col))
        self._no_guess_game = Game.from_layout(layout, clock=self._clock)
        for flagged in self.flags:
            self._no_guess_game.flag(*flagged)

    def reset(self) -> None:
        """Start again."""
        if self.is_over and self.setup.seed is None and self.setup.layout is None:
            del self._dealt  # its seed has been shown, and would betray the next board
        else:
            self._dealt.reset()
        self._no_guess_game = self._method = self.loss = None
        self.flags = set()

    def successor(self) -> "HostedGame":
        """What a reset would give, as a game of its own."""
        index = None if self.setup.seed is None else (self._dealt.index + 1) & MAX_SEED
        return HostedGame(self.setup, self._clock, index)

    def state(self, window: Viewport, shown: Game) -> Fields:
        """All that the page draws. Numbers that can pass 2**53 are text, which stays exact."""
        game, setup = self.game, self.setup
        tells_seed = setup.layout is None and (setup.seed is not None or self.is_over)
        return {
            "id": self.id,
            "board": setup.to_json(),
            "status": game.status.name.lower(),
            "mines_left": game.mines_left,
            "elapsed": game.elapsed,
            "opened": str(game.opened),
            "safe": str(setup.deal.cells - setup.deal.mines),
            "seed": str(self._dealt.seed) if tells_seed else None,
            "index": str(self._dealt.index) if tells_seed else None,
            "method": self._method,
            "window": window._asdict(),
            "view": shown.view(*window.slices).tolist(),
            "before_loss": shown is not game,
            "flags": sorted(filter(window.holds, self.flags)) if self.is_over else None,
            "loss": self.loss and self.loss.report,
        }


class Store:
    """The games in memory, by id, bounded in number and in bytes.

    A new one pushes out idle ones: the largest for room, else the stalest.
    """

    def __init__(self, max_games: int, max_game_bytes: int) -> None:
        self._games: OrderedDict[str, HostedGame] = OrderedDict()  # stalest first
        self._max_games = max_games
        self.max_game_bytes = max_game_bytes
        # A quarter more, so that the largest game does not push out every small one.
        self._max_total_bytes = max_game_bytes * 5 // 4

    def get(self, game_id: str) -> HostedGame:
        """The game, which now counts as just used."""
        if game_id not in self._games:
            raise HTTPException(HTTPStatus.NOT_FOUND, "the server has no such game")
        self._games.move_to_end(game_id)
        return self._games[game_id]

    def add(self, hosted: HostedGame, replaces: str | None = None) -> None:
        """Keep `hosted`, in place of the one named. If there is no room, nothing is dropped."""
        if hosted.peak_bytes > self.max_game_bytes:
            raise MinesweeperError(
                f"this board is too large for the server: it may need {hosted.peak_bytes:,} bytes, "
                f"and a game may have {self.max_game_bytes:,}"
            )
        # A game in mid-move stays: dropping it would not free its memory.
        idle = [old for old in self._games.values() if not old.turn.locked()]
        busy = [old for old in self._games.values() if old.turn.locked()]
        free_bytes = self._max_total_bytes - hosted.peak_bytes - sum(old.peak_bytes for old in busy)
        free_places = self._max_games - 1 - len(busy)
        if free_bytes < 0 or free_places < 0:
            reason = "the server is full of games that are in mid-move; try again in a moment"
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS, reason)
        kept = [old for old in idle if old.id != replaces]
        while sum(old.peak_bytes for old in kept) > free_bytes:
            kept.remove(max(kept, key=lambda old: old.peak_bytes))
        del kept[: max(len(kept) - free_places, 0)]
        for old in set(idle).difference(kept):
            del self._games[old.id]
        self._games[hosted.id] = hosted
