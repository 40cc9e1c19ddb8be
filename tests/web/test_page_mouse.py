"""Real gestures of press, slide and release, under both timings of the right button's menu."""

import pytest

from tests.web.boards import AFTER_ZERO, MINE, NUMBER, SMALL, ZERO

pytestmark = pytest.mark.parametrize("browser_name", ["chromium", "menu-on-release", "firefox"])

BESIDE_MINE, CHORDED = (3, 1), ["F10001#", "110001#"]


def gesture(player, *steps):
    """A cell moves the pointer there, "+left" presses that button, and "-left" releases it."""
    for step in steps:
        if isinstance(step, tuple):
            player.point_at(step)
        else:
            (player.page.mouse.down if step[0] == "+" else player.page.mouse.up)(button=step[1:])
    player.settle()


def test_a_flag_lands_on_the_press_and_a_click_where_it_ends(play):
    player = play(SMALL)
    gesture(player, MINE, "+right")
    assert player.picture()[0] == "####F##"
    gesture(player, (0, 5), "-right", (1, 5), "+left", NUMBER, "-left")
    assert player.picture()[:2] == ["###1F##", "#######"]
    gesture(player, MINE, "+left", "+right", "-left", "-right")
    assert (player.state(MINE), player.text("status")) == ("flag", "Playing")
    gesture(player, "+right", "+left", "-left", "-right")
    assert (player.state(MINE), player.text("status")) == ("covered", "Playing")


def test_a_chord_shows_its_cells_follows_the_pointer_and_plays_on_release(play):
    player = play(SMALL)
    player.click(ZERO)
    player.right_click((3, 0))
    gesture(player, BESIDE_MINE, "+left", "+right")
    assert player.marked("pressed") == {(row, col) for row in (2, 3, 4) for col in (0, 1, 2)}
    player.page.mouse.move(5, 5)
    assert player.marked("pressed") == set()
    gesture(player, "-right", "-left")
    assert player.state((4, 0)) == "covered"
    gesture(player, (1, 4), "+left", "+right", BESIDE_MINE, "-right", MINE, "-left")
    assert (player.picture()[3:], player.text("status")) == (CHORDED, "Playing")


def test_each_way_to_chord(play):
    player = play(SMALL)
    for steps in [
        ("+left", BESIDE_MINE, "-left", "-right"),  # the flag runs into the chord
        ("-right", BESIDE_MINE, "+middle", "-middle"),
        ("-right", BESIDE_MINE, "+left", "-left"),
    ]:
        player.keys("n")
        player.click(ZERO, BESIDE_MINE)
        assert player.picture() == AFTER_ZERO
        gesture(player, (3, 0), "+right", *steps)
        assert player.picture()[3:] == CHORDED


def test_on_a_window_a_short_drag_plays_nothing_and_a_drift_plays_the_cell_pressed(play, setup):
    player = play(setup((1000, 1000), 600_000, seed=1))
    mouse, (x, y) = player.page.mouse, player.centre((5, 5))
    for start, end, status in [(x, x + 26, "Ready"), (x + 10, x + 20, "Playing")]:
        mouse.move(start, y)
        mouse.down()
        mouse.move(end, y)
        mouse.up()
        assert player.settle().text("status") == status
    assert (player.state((5, 5)).isdigit(), player.state((5, 6))) == (True, "covered")


def test_a_double_click_on_start_plays_no_cell(play, browser_name):
    if browser_name == "firefox":
        pytest.skip("Firefox counts clicks by the clock, and takes no count from its driver")
    player = play(SMALL)
    player.fill_custom(20, 40, 99)
    box = player.page.locator("#custom-form .primary").bounding_box()
    place = [box["x"] + 20, box["y"] + 10]
    player.page.mouse.click(*place)
    player.settle().page.mouse.down(click_count=2)
    player.page.mouse.up(click_count=2)
    assert player.page.evaluate("at => document.elementFromPoint(...at).role", place) == "gridcell"
    assert player.settle().text("status") == "Ready"


def test_selected_text_takes_no_click_and_a_slow_double_click_chords(play):
    player = play(SMALL)
    mouse, top = player.page.mouse, player.page.locator("#board").bounding_box()["y"]

    def drifting_click(cell):
        x, y = player.centre(cell)
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + 8, y, steps=4)
        mouse.up()
        assert player.settle().state(cell).isdigit()

    mouse.move(player.centre(ZERO)[0], top - 6)
    mouse.down()
    mouse.move(*player.centre((2, 5)), steps=4)
    mouse.up()
    drifting_click(NUMBER)
    player.keys("Control+a")
    drifting_click((0, 5))

    player.right_click((3, 0))
    player.hold_requests()
    mouse.dblclick(*player.centre(BESIDE_MINE))
    player.let_through()
    assert player.picture()[3:] == CHORDED
