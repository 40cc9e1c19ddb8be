"""The solver's help through the routes: hints, the overlay, and the verdict on a loss."""

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from tests.web.boards import SMALL, FakeClock, layout_of
from tests.web.remote import EXPERT, Remote, Setup

HostedGame = pytest.importorskip("minesweeper_np.web.hosted_game").HostedGame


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


def test_deduce_tells_of_a_web_that_it_left_unsolved():
    layout = np.random.default_rng(0).random((160, 160)) < 0.5
    layout[1::2, 1::2] = False
    hosted = HostedGame(Setup.of_layout(layout), FakeClock())
    hosted.game.reveal_many(*np.mgrid[1:160:2, 1:160:2])
    assert hosted.deduce()["exact"] is False
