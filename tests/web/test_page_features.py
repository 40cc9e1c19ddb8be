"""Choosing boards, tabs, themes, and a server that goes away."""

import pytest

import minesweeper_np as ms
from tests.web.boards import MINE, NUMBER, SMALL, ZERO
from tests.web.player import Player


def size_of(player):
    picture = player.picture()
    return len(picture), len(picture[0]), int(player.text("mines-left"))


def test_presets_a_custom_size_and_the_given_board(play):
    player = play(SMALL)
    for name, (shape, mines) in ms.PRESETS.items():
        player.push(name)
        assert size_of(player) == (*shape, mines)
        assert player.page.get_attribute('#boards [aria-pressed="true"]', "id") == name
    player.start_custom(3, 40, 7)
    assert size_of(player) == (3, 40, 7)
    player.push("given")
    assert size_of(player) == (5, 7, 4)


def test_a_bad_custom_size_is_explained_and_keeps_the_game(play):
    player = play(SMALL)
    player.click(NUMBER)
    for board, words in [
        ((3, 3, 9), "from 0 to 8 mines, so that the first click is safe."),
        ((5, 5, 20, "opening"), "from 0 to 16 mines, so that the first click can open an area."),
        (("9" * 25, 3, 1), "from 1 to 2,000,000,000 rows"),
        ((2, 2, 1, "safe", True), "too many mines for a board of this shape"),
    ]:
        player.start_custom(*board)
        assert words in player.page.inner_text("#custom-problem")
    player.hold_requests()
    player.fill_custom(9, 9, 10)
    player.page.keyboard.press("Enter")
    assert player.text("custom-problem") == ""  # it was of the board before
    player.page.click("#custom-cancel")
    player.let_through()
    player.click((0, 5))
    assert player.picture()[0] == "###1#2#"


def test_a_reload_keeps_the_game(play, clock):
    player = play(SMALL, frozen_time=True)
    player.click(ZERO)
    player.right_click(MINE)
    before = player.picture()
    clock.now += 12
    assert player.reload().picture() == before
    assert (player.text("timer"), player.text("mines-left")) == ("12", "3")


@pytest.mark.parametrize("is_duplicate", [False, True])
def test_two_tabs_are_two_games(play, is_duplicate):
    first = play(SMALL)
    first.click(NUMBER)
    if is_duplicate:  # like a duplicated tab, this one starts with a copy of the first's storage
        with first.page.expect_popup() as popup:
            first.page.evaluate("void open(location.href)")
        second = Player(popup.value, first.server)
        second.page.wait_for_selector('[role="gridcell"]')
    else:
        second = Player(first.page.context.new_page(), first.server).visit()
    second.right_click(MINE)
    assert second.reload().picture()[0] == "####F##"
    assert first.reload().picture()[0] == "###1###"


def test_the_theme_follows_the_system_until_it_is_chosen(play):
    def is_dark():
        colour = player.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    player = play(SMALL, color_scheme="light")
    assert not is_dark()
    player.page.emulate_media(color_scheme="dark")
    assert is_dark()
    player.push("theme")
    player.reload()
    assert not is_dark()


def test_the_page_loads_only_from_its_server_and_without_complaint(play):
    player, addresses, complaints = play(SMALL), [], []
    player.page.on("request", lambda request: addresses.append(request.url))
    player.page.on("console", lambda message: complaints.append(message.text))
    player.reload().right_click(ZERO)
    player.click(MINE)
    assert len(addresses) > 3
    assert all(address.startswith((player.server.address, "data:")) for address in addresses)
    assert complaints == []


def test_a_first_click_rule_from_custom_does_not_reach_the_presets(play, setup):
    player = play(setup((9, 9), 10))
    player.start_custom(9, 9, 10, "any")
    assert "the first click may hit one" in player.text("size")
    assert player.page.get_attribute('#boards [aria-pressed="true"]', "id") == "custom"
    with player.page.expect_response("**/api/games") as answer:
        player.push("beginner")
    assert answer.value.json()["board"]["first_click"] == "safe"


@pytest.mark.parametrize("control", ["intermediate", "no-guess"])
def test_a_game_that_a_new_board_displaced_can_be_had_back(play, setup, control):
    player = play(setup((16, 16), 40, seed=1))
    assert player.page.is_hidden("#back")
    player.click((8, 8))
    before = player.picture()
    player.push(control)
    player.push(control)
    assert player.text("status") == "Ready"
    player.reload().push("back")
    assert (player.picture(), player.text("status")) == (before, "Playing")
    assert player.page.is_hidden("#back")


def test_a_stopped_server_is_reported_and_no_click_falls_on_the_next_game(play, serve):
    player = play(SMALL)
    player.click(NUMBER)
    player.server.stop()
    player.click(ZERO)
    assert "The server is not answering" in player.page.inner_text("#problem")
    serve(SMALL, port=player.server.port)
    player.click(MINE, MINE)
    player.keys("Enter", "Space")
    assert player.page.is_hidden("#problem")
    assert player.page.is_visible("#gone-dialog")
    assert player.text("status") == "Ready"
    player.push("gone-close")
    assert "no longer has your last game" in player.text("message")
    player.click(NUMBER)
    assert player.text("status") == "Playing"


def test_a_reload_after_a_restart_keeps_the_board_and_no_guessing(play, serve, setup):
    player = play(setup((9, 9), 10))
    player.push("no-guess")
    player.push("expert")
    player.server.stop()
    serve(setup((9, 9), 10), port=player.server.port)
    assert size_of(player.reload()) == (16, 30, 99)
    assert player.page.is_checked("#no-guess")
    assert player.page.is_visible("#gone-dialog")


def test_a_reset_game_outlasts_a_hasty_loss_and_a_closed_custom(play):
    player = play(SMALL)
    player.click(ZERO)
    before = player.picture()
    player.keys("n")
    player.click(MINE)
    player.push("back")
    cancel = player.page.locator("#custom-cancel")
    for close in (cancel.click, lambda: cancel.press("Escape")):
        player.fill_custom(9, 9, 10, no_guess=True)
        player.hold_requests()
        player.page.keyboard.press("Enter")
        close()
        player.let_through()
        assert (player.picture(), player.page.is_hidden("#problem")) == (before, True)
