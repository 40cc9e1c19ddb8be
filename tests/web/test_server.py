"""The routes, over HTTP."""

import json
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from minesweeper_np.web.unfinished import board_map
from tests.reference import ReferenceGame
from tests.web.boards import MINE, NUMBER, SMALL, FakeClock, layout_of
from tests.web.conftest import PATIENCE_SECONDS

httpx = pytest.importorskip("httpx")
pytest.importorskip("uvicorn")
Setup = pytest.importorskip("minesweeper_np.web.setups").Setup
HostedGame = pytest.importorskip("minesweeper_np.web.hosted_game").HostedGame

EXPERT = ms.PRESETS["expert"]


@pytest.fixture
def connect(serve):
    def start(board=SMALL, **options):
        address = serve(board, **options).address
        # verify=False saves loading certificates, which plain HTTP has no use for.
        client = httpx.Client(
            base_url=address, trust_env=False, verify=False, timeout=PATIENCE_SECONDS
        )
        return clients.enter_context(client)

    with ExitStack() as clients:
        yield start


class Remote:
    def __init__(self, client, **fields):
        self.client = client
        self.first = client.post("/api/games", json=fields).raise_for_status().json()
        self.id = self.first["id"]

    def post(self, route, **fields):
        return self.client.post(f"/api/games/{self.id}/{route}", json=fields)

    def ask(self, route, **fields):
        return self.post(route, **fields).raise_for_status().json()

    def move(self, action, cell, **fields):
        return self.ask("move", action=action, row=int(cell[0]), col=int(cell[1]), **fields)

    def lose(self):
        cells = np.ndindex(self.first["board"]["rows"], self.first["board"]["cols"])
        states = (self.move("reveal", cell) for cell in cells)
        return next(state for state in states if state["status"] == "lost")

    @property
    def exists(self):
        return self.post("view").status_code == 200


def board(rows, cols, mines, **more):
    return {"rows": rows, "cols": cols, "mines": mines, **more}


def mines_in(state):
    return np.array(state["view"]) >= ms.Cell.MINE


def test_random_play_agrees_with_the_reference_game(connect):
    game, reference, rng = Remote(connect()), ReferenceGame(SMALL), np.random.default_rng(0)
    for _ in range(150):
        action = str(rng.choice(["reveal", "flag", "chord"]))
        cell = int(rng.integers(5)), int(rng.integers(7))
        state = game.move(action, cell)
        getattr(reference, action)(*cell)
        assert np.array_equal(state["view"], reference.view())
        assert state["mines_left"] == reference.mines_left
        if state["status"] in ("won", "lost"):
            game.ask("reset")
            reference.reset()


def test_layouts_that_look_alike_get_the_same_answers(connect):
    def answers(layout):
        game = Remote(connect(layout), overlay=True)
        states = [game.first, game.move("reveal", NUMBER, overlay=True), game.ask("hint")]
        return [state | {"id": None} for state in states]

    assert answers(SMALL) == answers(SMALL[[1, 0, 4, 2, 3]])


def test_a_drawn_seed_is_told_only_at_the_end_and_never_used_again(connect):
    game = Remote(connect(Setup(*EXPERT)))
    for state in (game.first, game.move("reveal", (0, 0)), game.ask("hint")):
        assert state["seed"] is None
        assert not mines_in(state).any()
    end = game.lose()
    (layout,) = ms.generate(1, *EXPERT, seed=int(end["seed"]), index=int(end["index"]))
    assert np.array_equal(mines_in(end), layout)
    assert game.ask("reset")["seed"] is None
    assert game.lose()["seed"] != end["seed"]


@pytest.mark.parametrize("no_guess", [False, True])
def test_a_given_seed_deals_its_games_in_order(connect, no_guess):
    options = {"seed": 2**64 - 1, "index": 5, "first_click": "opening", "no_guess": no_guess}
    game = Remote(connect(Setup((9, 9), 20, **options)))
    assert game.first["seed"] == "18446744073709551615"
    for layout in ms.generate(2, (9, 9), 20, start=(4, 2), **options):
        game.move("reveal", (4, 2))
        assert np.array_equal(mines_in(game.move("reveal", np.argwhere(layout)[0])), layout)
        game.ask("reset")


@pytest.mark.parametrize(
    ("shape", "mines", "options", "method"),
    [
        ((16, 30), 99, {}, "uniform"),
        ((16, 30), 130, {}, "repair"),
        ((200, 200), 7000, {"seed": 1}, "repair"),
        ((16, 30), 115, {"seed": 1}, "uniform"),
        ((9, 9), 10, {"method": "repair"}, "repair"),
    ],
)
def test_repair_stands_in_where_uniform_is_slow(connect, shape, mines, options, method):
    game = Remote(connect(Setup(shape, mines, "opening", True, **options)))
    game.move("reveal", (4, 4))
    end = game.ask("deduce")
    assert (end["status"], end["method"]) == ("won", method)
    rule = {"first_click": "opening", "start": (4, 4), "no_guess": True, "method": method}
    (layout,) = ms.generate(1, shape, mines, seed=int(end["seed"]), **rule)
    assert np.array_equal(mines_in(end), layout[:32, :32])


def test_flags_placed_before_a_no_guess_board_is_made_stay(connect):
    game = Remote(connect(Setup((9, 9), 10, no_guess=True, seed=3)))
    game.move("flag", (8, 8))
    assert game.move("reveal", (8, 8))["status"] == "ready"
    state = game.move("reveal", (0, 0))
    assert (state["view"][8][8], state["mines_left"]) == (ms.Cell.FLAG, 9)
    (layout,) = ms.generate(1, (9, 9), 10, seed=3, no_guess=True)
    assert np.array_equal(mines_in(game.move("reveal", np.argwhere(layout)[0])), layout)


def test_a_hopeless_no_guess_board_is_refused_and_changes_nothing(connect):
    game = Remote(connect(Setup((2, 2), 1, no_guess=True)))
    answer = game.post("move", action="reveal", row=0, col=0)
    assert answer.status_code == 400
    assert "guess" in answer.json()["error"]
    assert game.ask("view") == game.first


def test_hints_know_of_the_safe_first_click_flags_and_the_end(connect):
    game = Remote(connect(Setup(*EXPERT, first_click="opening")))
    state = game.ask("hint", overlay=True)
    assert (state["hint"]["cell"], state["hint"]["risk"]) == ([3, 3], 0)
    assert state["overlay"]["percents"] is None
    game.move("flag", (3, 3))
    assert "flag" in game.ask("hint")["hint"]["message"]
    game.lose()
    assert game.ask("hint", overlay=True)["hint"]["cell"] is None


def test_the_first_hint_is_a_cell_where_the_opening_fits(connect):
    game = Remote(connect(Setup((5, 5), 20, first_click="opening")))
    assert game.move("reveal", game.ask("hint")["hint"]["cell"])["status"] in ("playing", "won")


def test_the_window_is_moved_onto_the_board_and_the_overlay_is_cut_to_it(connect):
    game = Remote(connect(Setup((100, 150), 3000, seed=1)))
    window = {"top": 500, "left": 146, "rows": 3, "cols": 5}
    state = game.move("reveal", (99, 149), window=window, overlay=True)
    assert state["window"] == {"top": 97, "left": 145, "rows": 3, "cols": 5}
    twin = ms.Game((100, 150), 3000, seed=1)
    twin.reveal(99, 149)
    assert state["view"] == twin.view()[97:, 145:].tolist()
    chances = 100 * ms.probabilities(twin.view(), 3000)[97:, 145:]
    assert np.allclose(state["overlay"]["percents"], chances, atol=1)


def test_a_huge_board_gets_help_from_the_window_and_its_margin(connect):
    game = Remote(connect(Setup((1000, 1000), 150_000, "opening", seed=1)))
    window = {"top": 390, "left": 390, "rows": 20, "cols": 20}
    state = game.move("reveal", (400, 400), window=window, overlay=True)
    twin = ms.Game((1000, 1000), 150_000, first_click="opening", seed=1)
    twin.reveal(400, 400)
    chances = 100 * ms.probabilities(twin.view()[300:500, 300:500], None, density=0.15)
    assert np.allclose(state["overlay"]["percents"], chances[90:110, 90:110], atol=1)
    assert "without the total" in state["overlay"]["message"]
    for asked in (window, {"top": 900}):  # the second holds no number, so the hint goes to one
        hint = game.ask("hint", window=asked)["hint"]
        assert np.abs(np.subtract(hint["cell"], 400)).max() < 30
        assert (hint["risk"], twin.layout[tuple(hint["cell"])]) == (0, False)
        assert all(twin.view()[tuple(clue)] < 9 for step in hint["steps"] for clue in step["clues"])
        assert "without the total" in hint["note"]


def test_a_hint_prefers_a_cell_in_view(connect):
    layout = np.zeros((500, 500), bool)
    layout[::3, ::3] = True
    game = Remote(connect(layout))
    game.move("reveal", (1, 18))
    for cell in [(399, 400), (400, 400), (401, 400), (400, 401), (400, 399), (400, 398)]:
        game.move("reveal", cell)
    visible = {"top": 390, "left": 390, "rows": 20, "cols": 20}
    for fields in ({"window": visible}, {"visible": visible}):
        assert np.abs(np.subtract(game.ask("hint", **fields)["hint"]["cell"], 400)).max() < 9


@pytest.mark.parametrize(
    ("picture", "moves", "needless", "words"),
    [
        ("*. ..", [("reveal", (1, 1)), ("reveal", (0, 0))], False, "so you had to guess"),
        (
            "*.*.*.",
            [("reveal", (0, 1)), ("reveal", (0, 0))],
            False,
            "this was a mine. No cell was certainly safe, but the safest had a risk of 33.3%.",
        ),
        ("*... ....", [("reveal", (0, 1)), ("reveal", (0, 0))], True, "20.0%. It was needless"),
        (
            "*..*",
            [("reveal", (0, 1)), ("flag", (0, 2)), ("chord", (0, 1))],
            False,
            "flag beside it was wrong. Its risk was 50.0%.",
        ),
        (
            "*. ..",
            [("reveal", (1, 1)), ("flag", (0, 1)), ("chord", (1, 1))],
            False,
            "Its risk was 66.7%.",
        ),
        (
            ".*. ... ...",
            [("reveal", (2, 1)), ("flag", (0, 0)), ("chord", (1, 1))],
            True,
            "The numbers proved that it would.",
        ),
    ],
)
def test_a_loss_is_judged_by_what_could_be_known(connect, picture, moves, needless, words):
    game = Remote(connect(layout_of(picture)))
    *earlier, last = (game.move(*move)["loss"] for move in moves)
    assert not any(earlier)
    assert (last["needless"], words in last["message"]) == (needless, True)
    assert game.move("reveal", (0, 1))["loss"] == last
    assert game.ask("reset")["loss"] is None


@pytest.mark.parametrize("storage", ["dense", "sparse"])
def test_the_position_before_a_chord_that_flooded_and_lost_is_kept(connect, storage):
    layout = (
        SMALL if storage == "dense" else coo_array((SMALL[SMALL], SMALL.nonzero()), (10**6,) * 2)
    )
    game = Remote(connect(layout))
    game.move("reveal", (3, 1))
    before = game.move("flag", (4, 0), overlay=True, before_loss=True)
    end = game.move("chord", (3, 1))
    assert (end["status"], int(end["opened"]) > 10, end["before_loss"]) == ("lost", True, False)
    again = game.ask("hint", overlay=True, before_loss=True)
    assert (again["view"], again["overlay"]) == (before["view"], before["overlay"])
    assert (before["before_loss"], again["before_loss"], again["loss"]) == (
        False,
        True,
        end["loss"],
    )


def test_on_a_million_cells_a_safe_cell_far_away_is_hinted_and_makes_a_guess_needless(connect):
    layout = np.random.default_rng(0).random((1000, 1000)) < 0.2
    layout[99:102, 99:102] = layout[895:905, 895:905] = False
    layout[99, 99] = True
    game, window = Remote(connect(layout)), {"top": 90, "left": 90}
    game.move("reveal", (100, 100))
    assert game.ask("hint", window=window)["hint"]["message"].startswith(
        "No cell is certainly safe"
    )
    twin = ms.Game.from_layout(layout)
    twin.reveal(900, 900)
    game.move("reveal", (900, 900))
    safe, _ = ms.certain_cells(twin.view(), twin.mines)
    hint = game.ask("hint", window=window)["hint"]
    assert (hint["risk"], safe[tuple(hint["cell"])], hint["note"]) == (0, True, "")
    loss = game.move("reveal", (99, 99), window=window)["loss"]
    assert (loss["needless"], safe[tuple(loss["safe"])]) == (True, True)
    hint = game.ask("hint", window=window, before_loss=True)["hint"]
    assert (hint["cell"], loss["safe"] in hint["steps"][-1]["safe"]) == (loss["safe"], True)


def test_a_game_that_comes_after_another_leaves_it_alone_and_shares_no_drawn_seed(connect):
    client = connect(Setup(*EXPERT))
    first = Remote(client, board=board(5, 5, 12))
    before = first.move("reveal", (0, 0))
    second = Remote(client, after=first.id)
    assert (second.first["board"], first.ask("view")) == (before["board"], before)
    assert first.lose()["seed"] != second.lose()["seed"]


def test_deduce_tells_of_a_web_that_it_left_unsolved():
    layout = np.random.default_rng(0).random((160, 160)) < 0.5
    layout[1::2, 1::2] = False
    hosted = HostedGame(Setup.of_layout(layout), FakeClock())
    hosted.game.reveal_many(*np.mgrid[1:160:2, 1:160:2])
    assert hosted.deduce()["exact"] is False


def test_boards_that_cannot_be_played_are_explained_in_plain_words(connect):
    client = connect()
    for asked, words in [
        (board(16, 30, 99, no_guess=True), None),
        (board(1, 9, 6, first_click="opening"), None),
        (board(1, 9, 7, first_click="opening"), "from 0 to 6 mines"),
        (board(3, 3, 10, first_click="any"), "from 0 to 9 mines."),
        (board(10**10, 3, 1), "from 1 to 2,000,000,000 rows"),
        (board(10**6, 10**6, 10**11), "too large to play here"),
        (board(30_000, 30_000, 10**8), "too large to play here"),
        (board(10**5, 10**5, 10, no_guess=True), "a board can have up to"),
        (board(16, 30, 170, no_guess=True), None),
        (board(500, 500, 100_000, no_guess=True), "too many mines"),
        (board(9, 9, 70, no_guess=True), "too many mines"),
    ]:
        problem = client.post("/api/boards/check", json={"board": asked}).json()["problem"]
        assert words in problem if words else problem is None


@pytest.mark.parametrize(
    ("side", "mines", "storage"),
    [(3000, 720_000, "dense"), (10_001, 990_000, "sparse"), (10**9, 200_000, "sparse")],
)
def test_a_game_stays_within_the_bytes_that_it_is_counted_as(side, mines, storage):
    setup = Setup((side, side), mines, "opening", seed=1)
    small = ms.Game((300, 300), 7200, seed=1, first_click="opening", storage=storage)
    small.reveal(150, 150)  # what these three calls import is no part of a game
    small.deduce()
    board_map(small)
    tracemalloc.start()
    try:
        game = setup.new_game()
        game.reveal(side // 2, side // 2)
        game.deduce()
        board_map(game)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert game.storage == storage
    assert setup.peak_bytes / 3 < peak < setup.peak_bytes


BAD_MOVES = [
    ({"action": "reset"}, "action must be one of"),
    ({"action": ["flag"]}, "action must be one of"),
    ({"row": -1}, "row must be from 0 to 4, got -1"),
    ({"col": 7}, "col must be from 0 to 6, got 7"),
    ({"row": 10**400}, "row must be from 0 to 4"),
    *[({"row": row}, "row must be an integer") for row in (1.5, "1", True, None, float("nan"))],
    ({"\ud800": 1}, "has no field"),
    ({"window": 3}, "window must be a JSON object"),
    ({"window": {"rows": 129}}, "rows must be from 1 to 128"),
    ({"window": {"top": -1}}, "top must be from 0"),
    ({"before_loss": 1}, "before_loss must be true or false"),
    ({"overlay": "yes"}, "overlay must be true or false"),
]
BAD_GAMES = [
    (b"{", "not JSON"),
    (b"\xff\xfe\xfd", "not JSON"),
    (b"[" * 4000, "not JSON"),
    (b"[]", "must be a JSON object"),
    ({"replaces": []}, "replaces must be"),
    ({"after": 3}, "after must be"),
    ({"board": {"rows": 3}}, "lacks the field 'cols'"),
    ({"board": board(0, 3, 0)}, "rows must be at least 1"),
    ({"board": board(3, 3, 9)}, "from 0 to 8, got 9"),
    ({"board": board(3, 3, 1, first_click={})}, "first_click must be one of"),
    ({"board": board(3, 3, 1, no_guess=1)}, "no_guess must be true or false"),
    ({"board": board(5000, 5000, 1, no_guess=True)}, "a no-guess board may have up to"),
    ({"board": board(10**30, 3, 1)}, "past the sparse limit"),
    ({"board": board(30_000, 30_000, 10**8)}, "too large for the server"),
    ({"board": board(50_000, 50_000, 2 * 10**7)}, "too large for the server"),
]


def test_bad_requests_get_a_reason_and_change_nothing(connect):
    client = connect()
    game, move = Remote(client), {"action": "reveal", "row": 0, "col": 0}
    cases = [(f"/api/games/{game.id}/move", move | bad, why) for bad, why in BAD_MOVES]
    for path, body, why in cases + [("/api/games", *case) for case in BAD_GAMES]:
        answer = client.post(path, content=body if isinstance(body, bytes) else json.dumps(body))
        assert answer.status_code == 400, why
        assert why in answer.json()["error"]
    assert game.ask("view") == game.first


def test_wrong_routes_and_long_requests_get_a_reason(connect):
    client = connect()
    for status, answer in [
        (404, client.post("/api/games/unknown/view")),
        (404, client.get("/nothing")),
        (404, client.get("/static/%2e%2e/app.py")),
        (405, client.get("/api/games")),
        (413, client.post("/api/games", content=b" " * 4097)),
        (413, client.post("/api/games", content=iter([b" " * 1000] * 5))),
    ]:
        assert (answer.status_code, bool(answer.json()["error"])) == (status, True)


def test_foreign_hosts_and_origins_are_refused(connect):
    client = connect(names=["Desk.test"])
    port = client.base_url.port
    for status, headers in [
        (201, {"Origin": f"http://127.0.0.1:{port}"}),
        (201, {"Host": "localhost:9000", "Origin": "http://localhost:9000"}),
        (201, {"Host": f"[::1]:{port}"}),
        (201, {"Host": "desk.test"}),
        (403, {"Host": f"other.test:{port}", "Origin": f"http://other.test:{port}"}),
        (403, {"Host": "127.0.0.1.other.test"}),
        (403, {"Host": "localhost:80@other.test"}),
        (403, {"Host": "192.0.2.1"}),
        (403, {"Origin": "http://other.test"}),
        (403, {"Origin": "http://127.0.0.1:1"}),
        (403, {"Origin": "null"}),
    ]:
        assert client.post("/api/games", headers=headers).status_code == status, headers
    assert "Host 'other.test'" in client.get("/", headers={"Host": "other.test"}).json()["error"]


def test_past_the_most_games_the_stalest_goes(connect):
    client = connect(max_games=3)
    games = [Remote(client) for _ in range(3)]
    games[0].move("flag", MINE)
    games.append(Remote(client))
    assert [game.exists for game in games] == [True, False, True, True]
    games.append(Remote(client, replaces=games[3].id))
    assert [game.exists for game in games] == [True, False, True, False, True]


def test_past_the_total_size_the_largest_goes(connect):
    client = connect(max_game_bytes=800 * 8)
    games = [Remote(client, board=board(10, cols, 1)) for cols in (10, 60, 20, 50)]
    refused = client.post("/api/games", json={"board": board(10, 81, 1), "replaces": games[0].id})
    assert refused.status_code == 400
    assert [game.exists for game in games] == [True, False, True, True]


def test_the_board_that_the_server_was_started_with_always_fits(connect):
    assert Remote(connect(max_game_bytes=10)).exists


def test_a_slow_move_holds_up_no_other_game_and_is_not_dropped(connect):
    started, may_end = threading.Event(), threading.Event()

    def stalling_clock():  # the first reveal reads it
        if not started.is_set():
            started.set()
            may_end.wait(2 * PATIENCE_SECONDS)
        return 0.0

    client = connect(clock=stalling_clock, max_game_bytes=64 * 8)
    slow, other = Remote(client), Remote(client)
    with ThreadPoolExecutor() as pool:
        move = pool.submit(slow.move, "reveal", NUMBER)
        try:
            assert started.wait(PATIENCE_SECONDS)
            assert other.move("reveal", NUMBER)["status"] == "playing"
            assert client.post("/api/games", json={"board": board(8, 8, 1)}).status_code == 429
            assert not move.done()
        finally:
            may_end.set()
    assert move.result()["status"] == "playing"
    assert slow.exists
