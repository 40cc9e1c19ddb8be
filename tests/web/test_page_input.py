"""The keyboard, screen readers and touch."""

import pytest

from tests.web.boards import MINE, NUMBER, SMALL, ZERO
from tests.web.player import PHONE


@pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
def test_a_whole_game_can_be_played_by_keyboard(play):
    player = play(SMALL)
    player.page.focus("#reset")
    player.keys("Tab")
    assert player.focused() == (0, 0)
    player.keys("Space", *["ArrowDown"] * 3, "f", "ArrowRight", "c")
    assert player.picture()[3:] == ["F10001#", "110001#"]
    player.keys("End", "Enter", "ArrowUp", "Enter", "ArrowUp", "Enter", "PageUp", "Enter")
    player.keys("ArrowUp", "ArrowRight", "ArrowLeft", "Enter")
    assert (player.focused(), player.text("status")) == ((0, 5), "You won!")
    player.keys("n", "Control+End")
    assert (player.focused(), player.text("status")) == ((4, 6), "Ready")
    player.keys("Tab")
    assert player.page.get_attribute(":focus", "id") == "hint"


def test_enter_on_a_satisfied_number_chords_and_n_works_wherever_the_focus_is(play):
    player = play(SMALL)
    player.click(ZERO)
    player.right_click((3, 0))
    player.keys("ArrowRight", "Enter")
    assert player.state((4, 0)) == "1"
    player.page.focus("#theme")
    player.keys("n")
    assert player.text("status") == "Ready"


@pytest.mark.parametrize(("key", "code"), [("\u0430", "KeyF"), ("f", "KeyY")], ids=["ru", "dvorak"])
def test_the_keys_work_on_other_layouts(play, key, code):
    player = play(SMALL)
    player.cell(*MINE).focus()
    keyboard = player.page.context.new_cdp_session(player.page)
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    assert player.settle().state(MINE) == "flag"


def test_cells_and_moves_are_put_in_words(play):
    player = play(SMALL)
    player.click(ZERO)
    assert player.text("spoken") == "Row 0, column 0: empty. Opened 25 cells."
    player.right_click(MINE)
    for label in [
        "Row 0, column 3: 1 mine nearby",
        "Row 1, column 4: 2 mines nearby",
        "Row 0, column 4: flagged",
        "Row 0, column 5: covered",
    ]:
        assert player.page.get_by_role("gridcell", name=label, exact=True).count() == 1
    player.click((1, 5))
    assert player.text("spoken") == "Row 1, column 5: exploded mine"


@pytest.fixture
def phone(play):
    return play(SMALL, frozen_time=True, **PHONE)


def touch(player, cell, *, milliseconds, slide=0):
    screen = player.page.context.new_cdp_session(player.page)
    x, y = player.centre(cell)

    def send(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    send("touchStart", {"x": x, "y": y})
    player.page.wait_for_selector(".pressing", state="attached")
    if slide:
        send("touchMove", {"x": x + slide, "y": y})
    if abs(slide) > 15:
        player.page.wait_for_selector(".pressing", state="detached")
    player.page.clock.run_for(milliseconds)
    send("touchEnd")
    player.page.wait_for_selector(".pressing", state="detached")
    player.settle()


def tap(player, cell):
    with player.page.expect_response("**/move"):
        player.page.touchscreen.tap(*player.centre(cell))
    player.settle()


def test_a_long_press_flags_and_a_tap_reveals(phone):
    touch(phone, MINE, milliseconds=500)
    assert phone.state(MINE) == "flag"
    touch(phone, MINE, milliseconds=500)  # the release must not count as a tap
    tap(phone, NUMBER)
    assert phone.picture()[0] == "###1###"


def test_a_long_press_on_a_number_chords(phone):
    tap(phone, ZERO)
    touch(phone, (3, 0), milliseconds=500)
    touch(phone, (3, 1), milliseconds=500)
    assert phone.state((4, 0)) == "1"


def test_a_sliding_finger_plays_nothing(phone):
    touch(phone, NUMBER, milliseconds=500, slide=40)
    assert set("".join(phone.picture())) == {"#"}


def test_a_tap_that_drifts_still_counts_and_a_tap_on_a_number_chords(phone):
    touch(phone, ZERO, milliseconds=50, slide=12)
    touch(phone, (3, 0), milliseconds=500)
    tap(phone, (3, 1))
    assert phone.picture()[3:] == ["F10001#", "110001#"]


def test_in_flag_mode_a_tap_flags_even_after_a_reload(phone):
    phone.push("flag-mode")
    tap(phone.reload(), MINE)
    assert phone.state(MINE) == "flag"


@pytest.mark.parametrize("side", [30, 1000], ids=["scrolling", "windowed"])
def test_on_a_board_that_moves_a_drift_is_a_tap_and_a_slide_is_not(play, setup, side):
    phone = play(setup((side, side), side * side // 2, seed=1), frozen_time=True, **PHONE)
    touch(phone, (3, 3), milliseconds=50, slide=-12)
    assert phone.state((3, 3)).isdigit()
    opened = phone.text("opened")
    touch(phone, (5, 7), milliseconds=50, slide=-64)
    assert (phone.text("opened"), phone.text("status")) == (opened, "Playing")
    assert phone.corner() == (0, 2 if side == 1000 else 0)


def test_a_resting_finger_takes_no_tap_and_a_pinch_plays_nothing(phone):
    screen = phone.page.context.new_cdp_session(phone.page)

    def send(kind, *places):
        points = [{"x": x, "y": y, "id": name} for name, (x, y) in places]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    thumb, box = (0, (4, 690)), phone.page.locator("#flag-mode").bounding_box()
    send("touchStart", thumb)
    for place in [phone.centre(NUMBER), (box["x"] + 20, box["y"] + 20), phone.centre(MINE)]:
        send("touchStart", thumb, (1, place))
        send("touchEnd", (1, place))
    phone.page.wait_for_selector('[data-state="flag"]')
    send("touchEnd")
    still, (x, y) = (0, phone.centre((4, 0))), phone.centre((4, 5))
    send("touchStart", still, (1, (x, y)))
    phone.page.wait_for_selector(".pressing", state="attached")
    send("touchMove", still, (1, (x - 60, y)))
    send("touchEnd")
    phone.page.wait_for_selector(".pressing", state="detached")
    assert phone.settle().picture() == ["###1F##", *["#######"] * 4]


@pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
def test_no_stray_key_throws_a_game_away(play, setup):
    player = play(setup((200, 200), 6000, "opening", seed=1))
    player.keys("ArrowDown", "ArrowRight", "Space")
    assert (player.focused(), player.text("status")) == ((1, 1), "Playing")
    before = player.picture()
    player.page.focus('#jump [name="row"]')
    player.keys("n", "a", "ArrowUp")
    assert (player.picture(), player.page.get_attribute(":focus", "name")) == (before, "row")
    player.page.focus("#reset")
    assert player.cell(1, 1).evaluate("cell => getComputedStyle(cell).outlineStyle") == "none"
    player.keys("Space", "Space")
    assert (player.text("status"), player.text("seed")) == ("Ready", "seed 1, index 2")
    player.push("back")
    assert (player.picture(), player.text("seed")) == (before, "seed 1, index 0")
    player.push("reset")
    assert player.focused() == (1, 1)  # so Space is not a second reset
