"""The routes. Work on a game waits for that game's turn and runs in a thread, so a slow move holds
up nothing but its own game. Each route of a game answers with the state after it.
"""

import time
from collections.abc import Callable, Collection
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from minesweeper_np.core.checks import as_cell, json_switch, quote
from minesweeper_np.core.codes import PRESETS
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.game import Clock
from minesweeper_np.game import Game
from minesweeper_np.web import hints, unfinished
from minesweeper_np.web.fields import Fields, Viewport, read_fields
from minesweeper_np.web.hosted_game import MAX_GAME_BYTES, MAX_GAMES, HostedGame, Store
from minesweeper_np.web.server import Guard, page_routes
from minesweeper_np.web.setups import Setup, problem_with

_SIGHT_FIELDS = ("window", "overlay", "before_loss")


class _Sight:
    """What a request asks to be shown."""

    def __init__(self, fields: Fields) -> None:
        self.window = Viewport.from_json(fields.get("window", {}))
        self._has_overlay = json_switch(fields, "overlay")
        self._is_before_loss = json_switch(fields, "before_loss")

    def game(self, hosted: HostedGame) -> Game:
        return hosted.loss.before if self._is_before_loss and hosted.loss else hosted.game

    async def after(self, hosted: HostedGame, work: Callable[[], Fields | None]) -> Response:
        """Do `work`, and answer with the state and any fields that the work returns."""

        def answer() -> Response:
            more = work() or {}
            game, window = self.game(hosted), self.window.on_board(hosted.setup.deal.shape)
            overlay = hints.overlay(hosted.setup, game, window) if self._has_overlay else None
            return JSONResponse({**hosted.state(window, game), "overlay": overlay, **more})

        async with hosted.turn:
            return await run_in_threadpool(answer)


def _game_id(fields: Fields, name: str) -> str | None:
    if not isinstance(value := fields.get(name), str | None):
        raise MinesweeperError(f"{name} must be the id of a game, got {quote(value)}")
    return value


class _Api:
    def __init__(self, setup: Setup, store: Store, clock: Clock) -> None:
        self._setup, self._store, self._clock = setup, store, clock

    async def boards(self, request: Request) -> Response:
        presets = {
            name: {"rows": rows, "cols": cols, "mines": mines}
            for name, ((rows, cols), mines) in PRESETS.items()
        }
        return JSONResponse({"presets": presets, "default": self._setup.to_json()})

    async def check(self, request: Request) -> Response:
        board = (await read_fields(request, ("board",)))["board"]
        most_bytes = self._store.max_game_bytes
        problem = await run_in_threadpool(problem_with, board, self._setup, most_bytes)
        return JSONResponse({"problem": problem})

    async def create(self, request: Request) -> Response:
        fields = await read_fields(request, (), ("board", "after", "replaces", *_SIGHT_FIELDS))
        sight, board = _Sight(fields), fields.get("board")
        after, replaces = _game_id(fields, "after"), _game_id(fields, "replaces")
        if board is not None:
            hosted = HostedGame(self._setup.with_board(board), self._clock)
        elif after is not None:
            hosted = self._store.get(after).successor()
        else:
            hosted = HostedGame(self._setup, self._clock)
        self._store.add(hosted, replaces)
        response = await sight.after(hosted, lambda: None)
        response.status_code = HTTPStatus.CREATED
        return response

    async def _open(
        self, request: Request, *required: str, optional: Collection[str] = ()
    ) -> tuple[HostedGame, _Sight, Fields]:
        fields = await read_fields(request, required, (*optional, *_SIGHT_FIELDS))
        return self._store.get(request.path_params["id"]), _Sight(fields), fields

    async def view(self, request: Request) -> Response:
        hosted, sight, _ = await self._open(request)
        return await sight.after(hosted, lambda: None)

    async def move(self, request: Request) -> Response:
        hosted, sight, fields = await self._open(request, "action", "row", "col")
        cell = fields["row"], fields["col"]
        return await sight.after(hosted, lambda: hosted.move(fields["action"], cell))

    async def reset(self, request: Request) -> Response:
        hosted, sight, _ = await self._open(request)
        return await sight.after(hosted, hosted.reset)

    async def hint(self, request: Request) -> Response:
        hosted, sight, fields = await self._open(request, optional=("visible",))
        shape = hosted.setup.deal.shape
        if "visible" in fields:
            visible = Viewport.from_json(fields["visible"]).moved_onto(shape)
        else:
            visible = sight.window.on_board(shape)
        return await sight.after(
            hosted,
            lambda: {"hint": hints.hint(hosted.setup, sight.game(hosted), visible, hosted.loss)},
        )

    async def deduce(self, request: Request) -> Response:
        hosted, sight, _ = await self._open(request)
        return await sight.after(hosted, hosted.deduce)

    async def next(self, request: Request) -> Response:
        hosted, sight, fields = await self._open(request, "row", "col", optional=("in_block",))
        cell = as_cell((fields["row"], fields["col"]), hosted.setup.deal.shape)
        in_block = json_switch(fields, "in_block")
        find = unfinished.cell_in_block if in_block else unfinished.next_cell
        return await sight.after(hosted, lambda: {"next": find(sight.game(hosted), *cell)})

    async def map(self, request: Request) -> Response:
        hosted, sight, _ = await self._open(request)

        def timed_map() -> Fields:
            start, game = time.thread_time(), sight.game(hosted)
            return {"map": unfinished.board_map(game), "cost": time.thread_time() - start}

        return await sight.after(hosted, timed_map)


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, MemoryError):
        reason = "the server has not enough memory for this board"
        return JSONResponse({"error": reason}, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return JSONResponse({"error": str(error)}, HTTPStatus.BAD_REQUEST)


def create_app(
    setup: Setup,
    *,
    names: Collection[str] = (),
    clock: Clock = time.monotonic,
    max_games: int = MAX_GAMES,
    max_game_bytes: int = MAX_GAME_BYTES,
) -> Starlette:
    """The server for pages that start with `setup`, reached by loopback or by one of `names`."""
    # Whoever starts the server may choose a board larger than a page could ask for.
    api = _Api(setup, Store(max_games, max(max_game_bytes, setup.peak_bytes)), clock)
    of_a_game = api.view, api.move, api.reset, api.hint, api.deduce, api.next, api.map
    return Starlette(
        routes=[
            Route("/api/boards", api.boards),
            Route("/api/boards/check", api.check, methods=["POST"]),
            Route("/api/games", api.create, methods=["POST"]),
            *[Route(f"/api/games/{{id}}/{to.__name__}", to, methods=["POST"]) for to in of_a_game],
            *page_routes(),
        ],
        middleware=[Middleware(Guard, names=names)],
        exception_handlers=dict.fromkeys((HTTPException, MinesweeperError, MemoryError), _refusal),
    )
