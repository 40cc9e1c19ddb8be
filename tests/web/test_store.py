"""How many games the server keeps, and in how much memory."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import minesweeper_np as ms
from minesweeper_np.web.unfinished import board_map
from tests.web.boards import MINE, NUMBER
from tests.web.conftest import PATIENCE_SECONDS
from tests.web.remote import Remote, Setup, board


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
