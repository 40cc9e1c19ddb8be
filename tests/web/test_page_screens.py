"""The game on small screens."""

import pytest

import minesweeper_np as ms

IS_IN_SIGHT = """element => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const isAt = (y) => element.contains(document.elementFromPoint((left + right) / 2, y));
    return left >= 0 && right <= innerWidth && isAt(top + 3) && isAt(bottom - 3);
}"""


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
        assert page.eval_on_selector(selector, IS_IN_SIGHT), selector
    assert page.evaluate("document.documentElement.scrollWidth") == size[0]
    assert page.locator("#frame").bounding_box()["y"] < size[1] / 3


def test_a_tall_board_fits_a_short_screen_or_shows_that_there_is_more(play, setup):
    player = play(setup((24, 30), 99), viewport={"width": 1366, "height": 650})
    assert player.cell(23, 29).evaluate(IS_IN_SIGHT)
    assert player.page.is_hidden("#stage .bottom")
    player.start_custom(40, 30, 99)
    player.page.wait_for_selector("#stage .bottom")
    player.cell(0, 0).focus()
    player.keys("Control+End")
    player.page.wait_for_selector("#stage .top")
    assert player.page.is_hidden("#stage .bottom")
