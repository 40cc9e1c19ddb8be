"""Boards that are seen through a window."""

import numpy as np
import pytest
from scipy.sparse import coo_array

BILLION = 10**9


def test_the_window_jumps_and_counts_past_2_to_the_53_stay_exact(play):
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
    page, (rows, cols) = player.page, np.shape(player.data("row"))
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


@pytest.fixture
def pockets():
    """Lone mines, and two far corners where three mines wall a safe cell in."""
    layout = np.zeros((1000, 1000), bool)
    layout[50:950:10, 50:950:10] = True
    layout[[0, 1, 1, 998, 998, 999], [998, 998, 999, 0, 1, 1]] = True
    return layout


def test_the_map_and_the_next_button_lead_to_the_last_safe_cells(play, pockets):
    player = play(pockets)
    player.click((0, 0))
    player.page.wait_for_selector('#map[data-unfinished="2"]')
    for cell in [(0, 999), (999, 0)]:
        player.push("next")
        assert player.page.get_attribute(":focus", "id") == "next"
        player.click(cell)
    assert (player.text("status"), player.text("next")) == ("You won!", "Next number")
    player.jump(500, 0)
    player.keys("g")
    assert player.state(player.focused()) == "1"


def test_a_button_plays_all_the_certain_cells(play, setup):
    player = play(setup((600, 600), 36_000, "opening", seed=1))
    player.click((3, 3))
    player.keys("p")
    player.push("deduce")
    assert ("Opened" in player.text("message"), "Only this part" in player.text("note")) == (
        True,
        True,
    )
    assert int(player.text("opened").split()[0].replace(",", "")) > 323_000


def test_a_hint_is_in_view_off_the_edge_and_its_words_go_with_its_mark(play, setup):
    player = play(setup((1000, 1000), 150_000, "opening", seed=1))
    player.jump(400, 400)
    player.keys("Enter", "h")
    ((row, col),) = player.marked("hinted")
    (top, left), (rows, cols) = player.corner(), np.shape(player.data("row"))
    assert abs(row - 400) < rows / 2
    assert 2 <= row - top < rows - 2
    assert 2 <= col - left < cols - 2
    assert player.marked("clue")
    player.jump(0, 0)
    assert (player.marked("hinted"), player.text("message")) == (set(), "")


@pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
def test_a_click_beside_a_dot_of_the_map_marks_its_cell_and_a_won_map_has_no_orange(play, pockets):
    player = play(pockets, viewport={"width": 1366, "height": 657})
    player.click((0, 0))
    player.page.wait_for_selector('#map[data-unfinished="2"]')
    box = player.page.locator("#map").bounding_box()
    for cell, x, y in [((0, 999), box["width"] - 6, 6), ((999, 0), 6, box["height"] - 6)]:
        player.page.mouse.click(box["x"] + x, box["y"] + y)
        assert player.settle().marked("found") == {cell}
        player.keys("Enter")
    assert player.text("status") == "You won!"
    player.page.wait_for_selector('#map[title^="Grey"]')
    pixels = "map => [...map.getContext('2d').getImageData(0, 0, 63, 63).data]"
    red, _, blue, _ = np.reshape(player.page.eval_on_selector("canvas", pixels), (-1, 4)).T
    assert blue.any()
    assert (red <= blue).all()


def test_play_certain_does_not_call_an_unsolved_position_a_guess(play):
    player = play(np.eye(70, dtype=bool))
    player.click((1, 0))
    player.push("deduce")
    assert "the next move is a guess" in player.text("message")
    player.page.route(
        "**/deduce", lambda route: route.fulfill(json=route.fetch().json() | {"exact": False})
    )
    player.push("deduce")
    assert "more cells may be safe" in player.text("message")


@pytest.mark.parametrize("shape", [(BILLION, BILLION), (4, 5000)], ids=str)
def test_the_map_leads_to_a_cell_on_a_board_too_large_to_read_and_on_a_thin_one(play, shape):
    last = shape[1] - 1
    player = play(coo_array(([True] * 3, ([0, 1, 1], [last - 1, last - 1, last])), shape=shape))
    player.click((0, 0))
    player.page.wait_for_selector('#map[data-unfinished="1"]')
    box = player.page.locator("#map").bounding_box()
    player.page.mouse.click(box["x"] + box["width"] - 6, box["y"] + 2)
    assert player.settle().marked("found") == {(0, last)}


@pytest.mark.parametrize("is_turned", [False, True], ids=["left", "top"])
def test_long_labels_hide_no_cell_of_a_proof_at_the_edge(play, is_turned):
    order, far = slice(None, None, -1 if is_turned else 1), BILLION // 2
    places = [far + 1, far + 1], [0, 1]
    player = play(coo_array(([True] * 2, places[order]), shape=(BILLION, BILLION)))
    for cell in [(far, 0), (far, 1), (far, 2)]:
        player.jump(*cell[order])
        player.keys("Enter")
    player.keys("h")
    assert (far, 0)[order] in player.marked("named")
    player.page.eval_on_selector_all(
        ".ruler", "all => all.forEach(r => r.style.pointerEvents = 'auto')"
    )
    assert all(player.sees(f'[data-row="{r}"][data-col="{c}"]') for r, c in player.marked("named"))
