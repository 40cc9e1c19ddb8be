"""Hints and their proofs, the overlay, and what the page says of a loss."""

import numpy as np
import pytest

import minesweeper_np as ms
from tests.web.boards import AFTER_ZERO, MINE, NUMBER, SMALL, ZERO, layout_of
from tests.web.player import PHONE


def test_following_the_hints_wins_a_no_guess_board(play, setup):
    player = play(setup((6, 6), 8, seed=1))
    player.page.check("#no-guess")
    player.settle().cell(0, 0).focus()
    player.keys("h")
    for _ in range(6 * 6):
        if player.text("status") not in ("Ready", "Playing"):
            break
        assert player.marked("hinted") - player.marked("risky") == {player.focused()}
        player.keys("Enter", "h")
    assert player.text("status") == "You won!"
    (layout,) = ms.generate(1, (6, 6), 8, seed=1, no_guess=True)
    assert np.array_equal(layout_of(" ".join(player.picture())), layout)
    assert player.reload().page.is_checked("#no-guess")


def test_a_hint_marks_a_guess_as_risky_until_the_next_move(play):
    player = play(SMALL)
    player.click(NUMBER)
    player.push("hint")
    assert player.page.locator(".hinted.risky").count() == 1
    assert player.text("message")
    player.right_click((2, 2))
    assert player.page.locator(".hinted").count() == 0
    assert player.text("message") == ""


def test_the_overlay_shows_the_chance_of_a_mine_and_follows_play(play):
    player = play(layout_of("*... ...."))
    player.push("overlay")
    player.click((0, 1))
    assert player.data("percent") == [["20", None, "20", "0"], ["20", "20", "20", "0"]]
    assert "20% chance of a mine" in player.cell(0, 0).get_attribute("aria-label")
    player.right_click((0, 0))
    assert player.cell(0, 0).evaluate("cell => getComputedStyle(cell, ':after').content") == '"20"'
    player.keys("p")
    assert player.page.locator("[data-percent]").count() == 0


def test_a_hint_shows_its_proof_a_step_at_a_time_and_enter_plays_nothing(play):
    game = ms.Game.from_layout(SMALL)
    game.reveal(*ZERO)
    proof = ms.explain(game.view(), 4)
    assert len(proof.steps) > 1
    player = play(SMALL)
    player.click(ZERO)
    player.page.focus("#hint")
    for step in proof.steps:
        player.keys("Enter")
        assert str(step) in player.text("message")
        assert (player.marked("clue"), player.marked("hinted")) == (set(step.clues), {proof.cell})
        assert player.marked("proved-mine") >= set(step.mines)
    player.push("step-back")
    assert str(proof.steps[-2]) in player.text("message")
    assert player.picture() == AFTER_ZERO


def test_a_loss_shows_the_wrong_flags_and_the_safe_cell_that_was_missed(play):
    player = play(SMALL)
    player.click(ZERO)
    player.right_click((4, 0), (4, 6))
    player.click(MINE)
    assert player.reload().marked("flagged") == {(4, 0), (4, 6)}
    assert player.marked('flagged:not([data-state="mine"])') == {(4, 0)}
    assert "It was needless" in player.text("message")
    (missed,) = player.marked("missed")
    assert not SMALL[missed]


@pytest.mark.parametrize(("cell", "words"), [((0, 0), "(0, 3) is safe."), ((0, 3), "Cleared in")])
def test_a_hint_that_is_asked_for_before_the_last_move_is_drawn_fits_the_end(play, cell, words):
    player = play(layout_of("*.*."))
    player.click((0, 1))
    player.hold_requests()
    player.page.mouse.click(*player.centre(cell))
    player.page.keyboard.press("h")
    player.let_through()
    assert player.text("message").startswith(words)


@pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
def test_a_loss_leads_back_to_the_position_and_the_proof_of_a_cell_far_away(play):
    layout = np.zeros((3, 60), bool)
    layout[[0, 1, 2, 1], [57, 57, 57, 0]] = layout[:, 2] = True
    layout[1, 57] = False  # the one cell that the numbers prove safe
    player = play(layout, viewport=PHONE["viewport"])
    player.click((1, 5))
    before = player.picture()
    player.click((1, 0))
    verdict, end = player.text("message"), player.picture()
    assert "needless" in verdict
    player.push("hint")
    assert (player.picture(), player.text("status")) == (before, "You lost")
    assert (player.marked("hinted"), player.marked("fatal")) == ({(1, 57)}, {(1, 0)})
    assert player.sees(".hinted")
    assert (player.data("percent")[1][57], player.text("note")) == ("0", verdict)
    assert player.text("message").startswith("(1, 57) is safe.")
    player.keys("h")
    assert (player.picture(), player.text("message")) == (end, verdict)
    assert player.sees('[data-state="exploded"]')
    player.keys("h", "n")
    assert (player.text("status"), player.page.locator("[data-percent]").count()) == ("Ready", 0)


@pytest.mark.parametrize("size", [(360, 640), (1366, 657)], ids=str)
def test_a_long_proof_is_summed_up_labelled_and_steady_and_a_flag_keeps_it(play, size):
    layout = np.zeros((15, 15), bool)
    layout[4::4, 4::4] = layout[[0, 1, 1], [1, 0, 1]] = True  # only the total clears (0, 0)
    game = ms.Game.from_layout(layout)
    game.reveal(2, 6)
    clicks = [(2, 6), *np.argwhere((game.view() == ms.Cell.COVERED) & ~layout)[1:]]
    game.reveal_many(*np.transpose(clicks))
    proof = ms.explain(game.view(), game.mines)
    player = play(layout, viewport=dict(zip(("width", "height"), size, strict=True)))
    player.click(*clicks)
    player.push("hint")
    sentences, box = proof.sentences()[1:], player.page.locator("#step-on").bounding_box()
    assert len(sentences) < len(proof.steps)
    for number, sentence in enumerate(sentences, 1):
        words = player.text("message")
        assert words.startswith(f"(0, 0) is safe. Step {number} of {len(sentences)}")
        assert words.endswith(sentence)
        named = {cell for cell in np.ndindex(15, 15) if str(cell) in words}
        assert player.marked("named") == named
        stressed = player.page.locator("#col-labels b").all_text_contents()
        assert set(map(int, stressed)) == {col for _, col in named}
        assert player.page.locator("#step-on").bounding_box() == box
        player.page.mouse.click(box["x"] + 16, box["y"] + 16)
    words = player.text("message")
    player.right_click((1, 1))
    assert (player.state((1, 1)), player.text("message")) == ("flag", words)
    player.click((0, 0))
    assert (player.text("row-labels"), player.page.is_disabled("#hint")) == ("", True)
