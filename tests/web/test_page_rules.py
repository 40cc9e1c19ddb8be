"""The rules of the game, as a player meets them in a real browser."""

import numpy as np
import pytest

from tests.web.boards import AFTER_ZERO, MINE, NUMBER, SMALL, ZERO

pytestmark = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])

COVERED = ["#######"] * 5
SOLVED = ["0001*21", "00012*1", "1100111", "*100011", "110001*"]
SAFE_CELLS_AFTER_ZERO = [(0, 5), (0, 6), (1, 6), (2, 6), (3, 6), (4, 0)]


@pytest.fixture
def player(play):
    return play(SMALL, frozen_time=True)


@pytest.fixture
def wait(player, clock):
    """Lets time pass, on the server and in the page."""

    def let_pass(seconds):
        clock.now += seconds
        player.page.clock.run_for(int(seconds * 1000))

    return let_pass


def win(player):
    player.click(ZERO, *SAFE_CELLS_AFTER_ZERO)


def test_the_board_has_the_right_rows_and_columns(player):
    assert player.page.get_by_role("gridcell").count() == 5 * 7
    assert player.data("row") == [[str(row)] * 7 for row in range(5)]
    assert player.data("col") == [[str(col) for col in range(7)]] * 5
    assert player.picture() == COVERED


def test_a_right_click_flags_a_cell_and_opens_no_menu(player):
    player.page.evaluate(
        "addEventListener('contextmenu', event => { window.menuOpens = !event.defaultPrevented })"
    )
    player.right_click(NUMBER)
    assert player.picture() == ["###F###", *COVERED[1:]]
    assert player.page.evaluate("menuOpens") is False


def test_a_left_click_on_a_safe_cell_reveals_it_and_play_goes_on(player):
    player.click(NUMBER)
    assert player.picture() == ["###1###", *COVERED[1:]]
    assert player.cell(*NUMBER).inner_text() == "1"
    assert player.text("status") == "Playing"
    player.click((0, 5))
    assert player.picture()[0] == "###1#2#"


def test_a_click_on_a_mine_loses_and_reveals_every_cell(player):
    player.right_click((3, 0), (2, 2))
    player.click(MINE)
    assert player.text("status") == "You lost"
    assert player.picture() == ["0001X21", *SOLVED[1:]]
    colour = "cell => getComputedStyle(cell).backgroundColor"
    assert player.cell(*MINE).evaluate(colour) != player.cell(1, 5).evaluate(colour)


def test_reset_restores_the_board_the_timer_the_counter_and_the_state(player, wait):
    player.click(ZERO)
    player.right_click(MINE)
    wait(4)
    assert (player.text("timer"), player.text("mines-left")) == ("4", "3")
    player.push("reset")
    wait(2)
    assert player.picture() == COVERED
    assert [player.text(name) for name in ("timer", "mines-left", "status")] == ["0", "4", "Ready"]
    player.click(MINE)
    player.push("reset")
    player.click(ZERO)
    assert (player.picture(), player.text("status")) == (AFTER_ZERO, "Playing")


def test_the_timer_starts_at_the_first_safe_reveal(player, wait):
    wait(10)
    player.click(NUMBER)
    wait(0.75)
    assert player.text("timer") == "0"
    wait(2.5)
    assert player.text("timer") == "3"


def test_a_click_on_a_zero_reveals_the_connected_empty_cells_and_their_neighbours(player):
    player.click(ZERO)
    assert player.picture() == AFTER_ZERO


def test_revealing_every_safe_cell_wins_and_stops_the_timer(player, wait):
    player.click(ZERO, *SAFE_CELLS_AFTER_ZERO[:-1])
    wait(7.5)
    assert player.text("status") == "Playing"
    player.click(SAFE_CELLS_AFTER_ZERO[-1])
    wait(5)
    assert (player.text("status"), player.text("timer")) == ("You won!", "7")
    assert player.reload().text("timer") == "7"


def test_a_win_shows_all_safe_cells_and_mines_with_none_exploded(player):
    player.right_click(MINE)
    win(player)
    assert (player.picture(), player.text("mines-left")) == (SOLVED, "0")


def test_a_left_click_on_a_flagged_cell_does_nothing(player):
    player.right_click(ZERO, MINE)
    player.click(ZERO, MINE)
    assert (player.picture(), player.text("status")) == (["F###F##", *COVERED[1:]], "Ready")


def test_a_second_right_click_removes_the_flag(player):
    player.right_click(NUMBER)
    assert player.state(NUMBER) == "flag"
    player.right_click(NUMBER)
    assert player.picture() == COVERED


def test_the_timer_does_not_run_before_the_first_click_nor_after_only_a_flag(player, wait):
    wait(3)
    assert player.text("timer") == "0"
    player.right_click(MINE)
    wait(3)
    assert player.text("timer") == "0"
    assert player.reload().text("timer") == "0"


def test_the_timer_stops_at_a_loss(player, wait):
    player.click(NUMBER)
    wait(2.5)
    player.click(MINE)
    wait(5)
    assert player.text("timer") == "2"
    assert player.reload().text("timer") == "2"


def test_the_mines_left_counter_follows_the_flags_and_never_goes_below_0(player):
    counts = [player.text("mines-left")]
    for col in [0, 1, 2, 3, 4, 0, 1]:
        player.right_click((0, col))
        counts.append(player.text("mines-left"))
    assert counts == ["4", "3", "2", "1", "0", "0", "0", "1"]


def test_with_the_switch_off_clicks_on_revealed_cells_do_nothing(player):
    player.page.uncheck("#click-chords")
    player.reload()
    player.click(ZERO)
    player.right_click((3, 0))  # a chord on (3, 1) would now reveal a cell
    before = player.picture()
    for button in ("left", "right"):
        player.click(ZERO, (3, 1), (3, 1), button=button)
    assert (player.picture(), player.text("mines-left")) == (before, "3")


@pytest.mark.parametrize("end", [win, lambda player: player.click(MINE)], ids=["won", "lost"])
def test_clicks_do_nothing_once_the_game_is_over(player, end):
    end(player)
    before = player.picture(), player.text("status"), player.text("mines-left")
    for button in ("left", "right", "middle"):
        player.click(ZERO, NUMBER, (1, 5), button=button)
    assert (player.picture(), player.text("status"), player.text("mines-left")) == before


def test_quick_clicks_are_neither_lost_nor_reordered(player):
    player.hold_requests()
    moves = [("flag", MINE), ("reveal", MINE), ("flag", NUMBER), ("flag", NUMBER)]
    moves += [("reveal", NUMBER), ("flag", NUMBER), ("reveal", (0, 5)), ("flag", (0, 6))]
    for action, cell in moves:
        player.page.mouse.click(
            *player.centre(cell), button="right" if action == "flag" else "left"
        )
    bodies = [{"action": action, "row": row, "col": col} for action, (row, col) in moves]
    assert (player.page.evaluate("sent"), player.picture()) == (bodies[:1], COVERED)
    player.let_through()
    assert (player.page.evaluate("sent"), player.picture()[0]) == (bodies, "###1F2F")


def test_every_number_has_a_colour_of_its_own(play):
    rings = [np.insert(np.arange(8) < mines, 4, False).reshape(3, 3) for mines in range(1, 9)]
    player = play(np.hstack(rings))
    player.click((0, 0))
    centres = [player.cell(1, col) for col in range(1, 24, 3)]
    assert [cell.inner_text() for cell in centres] == list("12345678")
    assert len({cell.evaluate("cell => getComputedStyle(cell).color") for cell in centres}) == 8
