"""Dealing and playing through the routes, and what a player is told."""

import numpy as np
import pytest

import minesweeper_np as ms
from tests.reference import ReferenceGame
from tests.web.boards import NUMBER, SMALL
from tests.web.remote import EXPERT, Remote, Setup, board, mines_in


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


def test_a_game_that_comes_after_another_leaves_it_alone_and_shares_no_drawn_seed(connect):
    client = connect(Setup(*EXPERT))
    first = Remote(client, board=board(5, 5, 12))
    before = first.move("reveal", (0, 0))
    second = Remote(client, after=first.id)
    assert (second.first["board"], first.ask("view")) == (before["board"], before)
    assert first.lose()["seed"] != second.lose()["seed"]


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
