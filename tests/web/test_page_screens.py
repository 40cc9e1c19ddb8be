"""The game on small screens."""

import pytest

import minesweeper_np as ms
from tests.web.player import PHONE


@pytest.mark.parametrize(
    "size", [(320, 568), (360, 640), (390, 720), (640, 360), (844, 390)], ids=str
)
def test_on_a_phone_the_controls_the_message_and_the_mine_that_was_hit_are_in_sight(play, size):
    (layout,) = ms.generate(1, *ms.PRESETS["expert"], seed=1)
    layout[15, 29] = True
    viewport = dict(zip(("width", "height"), size, strict=True))
    player = play(layout, viewport=viewport, has_touch=True, is_mobile=True)
    page = player.page
    page.eval_on_selector("#frame", "frame => frame.scrollTo(9999, 9999)")
    with page.expect_response("**/move"):
        page.touchscreen.tap(*player.centre((15, 29)))
    assert player.settle().text("status") == "You lost"
    for selector in ("#flag-mode", "#reset", "#custom", "#message", '[data-state="exploded"]'):
        assert player.sees(selector), selector
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert page.locator("#frame").bounding_box()["y"] < size[1] / 3


def test_a_tall_board_fits_a_short_screen_or_shows_that_there_is_more(play, setup):
    player = play(setup((24, 30), 99), viewport={"width": 1366, "height": 650})
    assert player.sees('[data-row="23"][data-col="29"]')
    assert player.page.is_hidden("#stage .bottom")
    player.start_custom(40, 30, 99)
    player.page.wait_for_selector("#stage .bottom")
    player.cell(0, 0).focus()
    player.keys("Control+End")
    player.page.wait_for_selector("#stage .top")
    assert player.page.is_hidden("#stage .bottom")


MIDDLE_CELL = """() => {
    const { x, y, width, height } = document.getElementById("frame").getBoundingClientRect();
    const { dataset } = document.elementFromPoint(x + width / 2, y + height / 2);
    return [+dataset.row, +dataset.col];
}"""


def rotate(player):
    width, height = player.page.viewport_size.values()
    with player.page.expect_response("**/view"):
        player.page.set_viewport_size({"width": height, "height": width})
    player.settle()


def test_an_arrow_scrolls_and_the_place_outlasts_a_reload_and_a_rotation(play, setup):
    player = play(setup((40, 40), 300), frozen_time=True, **PHONE)
    page = player.page

    def tap(side, times):
        box = page.locator(f"#stage .{side}").bounding_box()
        for _ in range(times):
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    tap("right", 7)  # the last two come after the edge
    tap("bottom", 1)
    page.wait_for_selector("#stage .top")
    tap("left", 2)
    place = page.evaluate(MIDDLE_CELL)
    assert (min(place) > 12, player.settle().text("status")) == (True, "Ready")
    for change in (player.reload, lambda: rotate(player), player.reload, lambda: rotate(player)):
        change()
        assert page.evaluate(MIDDLE_CELL) == pytest.approx(place, abs=1)


def test_on_a_phone_a_window_keeps_its_middle_and_fields_and_buttons_fit(play, setup):
    phone = PHONE | {"viewport": {"width": 360, "height": 640}}
    player, far = play(setup((2 * 10**9,) * 2, 10), **phone), 1_888_888_888
    player.jump(far, far)
    fits = "field => field.scrollWidth <= field.clientWidth"
    assert player.page.eval_on_selector("#jump input", fits)
    rotate(player)
    assert player.page.eval_on_selector("#jump input", fits)
    assert player.page.evaluate(MIDDLE_CELL) == pytest.approx([far, far], abs=1)
    player.start_custom(2, 2, 1, no_guess=True)
    assert all(map(player.sees, ["#custom-problem", "#custom-cancel", "#custom-form .primary"]))
