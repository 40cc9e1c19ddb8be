"""Choosing boards, tabs, themes, the solver's help, huge boards, and a server that goes away."""

import numpy as np
import pytest

import minesweeper_np as ms
from tests.web.boards import MINE, NUMBER, SMALL, ZERO, layout_of
from tests.web.player import Player

BILLION = 10**9


@pytest.fixture
def setup(browser):
    from minesweeper_np.web.setups import Setup

    return Setup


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
    player.start_custom(3, 3, 9)
    assert "must be from 0 to 8, got 9" in player.page.inner_text("#custom-problem")
    player.push("custom-cancel")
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


def test_following_the_hints_wins_a_no_guess_board(play, setup):
    player = play(setup((6, 6), 8, seed=1))
    player.page.check("#no-guess")
    player.settle().push("hint")
    for _ in range(6 * 6):
        if player.text("status") not in ("Ready", "Playing"):
            break
        assert player.page.get_attribute(".hinted", "class") == "hinted"  # and not risky
        assert player.page.locator(".hinted:focus").count() == 1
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


def test_the_overlay_shows_the_chance_of_a_mine_and_follows_play(play):
    player = play(layout_of("*... ...."))
    player.push("overlay")
    player.click((0, 1))
    assert player.data("percent") == [["20", None, "20", "0"], ["20", "20", "20", "0"]]
    assert "20% chance of a mine" in player.cell(0, 0).get_attribute("aria-label")
    player.keys("p")
    assert player.page.locator("[data-percent]").count() == 0


@pytest.mark.parametrize("button", ["hint", "overlay"])
def test_a_board_too_large_for_the_solver_says_so(play, setup, button):
    player = play(setup((BILLION, BILLION), 10))
    player.push(button)
    assert "too large for hints and probabilities" in player.text("message")


def test_the_window_jumps_and_counts_past_2_to_the_53_stay_exact(play):
    from scipy.sparse import coo_array

    # Three mines wall in the last corner, so one safe cell stays covered.
    last = BILLION - 1
    places = [last - 1, last - 1, last], [last - 1, last, last - 1]
    player = play(coo_array(([True] * 3, places), shape=(BILLION, BILLION)))
    with player.page.expect_response("**/move") as answer:
        player.click((0, 0))
    assert len(answer.value.body()) < 10_000
    assert player.text("opened").startswith("999,999,999,999,999,996 of 999,999,999,999,999,997 ")
    player.jump(last, last)
    assert [row[-3:] for row in player.picture()[-3:]] == ["122", "2##", "2##"]
    assert player.focused() == (last, last)
    player.reload().click((last, last))
    assert player.text("status") == "You won!"


def test_the_window_pans_by_buttons_wheel_drag_keys_and_map(play, setup):
    player = play(setup((1000, 2000), 300_000))
    page, (rows, cols, _) = player.page, size_of(player)
    side = player.cell(0, 0).bounding_box()["width"]

    page.get_by_label("Pan up").click()
    page.get_by_label("Pan right").click()
    left = (cols + 1) // 2
    assert player.settle().corner() == (0, left)

    page.mouse.move(*player.centre((5, left + 5)))
    with page.expect_response("**/view"):
        page.mouse.wheel(0, 3 * side)
    assert player.settle().corner() == (3, left)

    page.mouse.down()
    with page.expect_response("**/view"):
        page.mouse.move(*player.centre((6, left + 1)))
    page.mouse.up()
    assert (player.settle().corner(), player.text("status")) == ((5, left + 4), "Ready")

    player.jump(0, 0)
    player.keys(*["PageDown"] * 4, "ArrowDown", "f")
    assert (player.corner(), player.focused()) == ((42 - rows, 0), (41, 0))
    assert player.state((41, 0)) == "flag"

    player.push("map")
    assert player.focused() == pytest.approx((500, 1000), rel=0.1)


def test_a_stopped_server_is_reported_and_a_new_one_deals_a_new_game(play, serve):
    player = play(SMALL)
    player.click(NUMBER)
    player.server.stop()
    player.click(ZERO)
    assert "The server is not answering" in player.page.inner_text("#problem")
    serve(SMALL, port=player.server.port)
    player.click(MINE)
    assert player.page.is_hidden("#problem")
    assert "no longer has your last game" in player.text("message")
    assert player.text("status") == "Ready"
