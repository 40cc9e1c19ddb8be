"""The rules of the mouse, and the scores."""

import numpy as np
import pytest

import minesweeper_np as ms
from tests.formats.pictures import file, layout
from tests.formats.recordings.writers import rawvf

BOARD = layout("*.*.. ..... .....")


def played(script, board=BOARD, header=""):
    """`script` is kinds of events, each half a second apart. Two digits move to that cell."""
    events, cell = [], (0, 0)
    for word in script.split():
        if word.isdigit():
            cell = tuple(map(int, word))
        else:
            events.append((500 * len(events) - 1000, word, *cell))
    return ms.read_recording(file(rawvf(board, events, header=header)))


@pytest.mark.parametrize(
    ("script", "kinds", "clicks"),
    [
        ("99 lc lr 24 lc lr lc lr", "reveal", (3, 0, 0)),  # off the board, and on an open cell
        ("99 lc 24 lr", "reveal", (1, 0, 0)),  # the release chooses the cell
        ("24 lr", "", (0, 0, 0)),
        ("24 lc lr rc rr", "reveal", (1, 1, 0)),
        ("24 lc lr 00 rc 10 lc lr rr", "reveal flag chord", (1, 1, 1)),
        ("24 lc lr 11 rc lc rr lr", "reveal", (1, 0, 1)),  # the last release does nothing
        ("24 lc lr 00 lc rc rr lr", "reveal", (1, 0, 1)),  # no flag while the left is down
        ("00 pf 24 lc lr 10 sc lr", "flag reveal chord", (1, 1, 1)),
        ("00 pf 24 lc lr 10 cc rr", "flag reveal chord", (1, 1, 1)),
        ("00 rc rr lc lr", "flag", (1, 1, 0)),
        ("mt 01 rc rr rc rr lc lr", "flag flag reveal", (1, 2, 0)),  # a ? can be revealed
        ("00 lc lr 24 lc lr", "reveal", (1, 0, 0)),  # nothing counts after the end
    ],
)
def test_buttons_become_moves_and_clicks(script, kinds, clicks):
    found = played(script)
    assert [move.kind for move in found.moves] == kinds.split()
    assert (found.left, found.right, found.double) == clicks


def test_a_chord_onto_a_mine_loses_but_opens_the_safe_cells():
    found = played("01 lc lr 10 rc rr 11 rc rr 01 mr", layout("*.*. ...."))
    assert (found.won, found.lost, found.bbbv, found.bbbv_solved) == (False, True, 6, 2)


def test_an_opening_with_a_flag_on_its_rim_is_not_solved():
    found = played("11 rc rr 24 lc lr mv")
    assert (found.won, found.lost, found.bbbv_solved, found.seconds) == (False, False, 0, 0.5)
    assert found.moves[0].seconds == -1.5


def test_scores():
    board = np.arange(64).reshape(8, 8) < 11
    board[0, 0] = False
    found = played("77 lc lr lc lr 01 rc rr 00 lc lr", board)
    assert (found.won, found.seconds, found.clicks, found.effective_clicks) == (True, 3, 4, 3)
    scores = found.bbbv_per_second, found.efficiency, found.throughput, found.correctness
    assert scores == (2 / 3, 2 / 4, 2 / 3, 3 / 4)
    assert found.stnb == pytest.approx(36 * 2 / 3**1.7)
    instant = played("02 lc lr", layout("*.."))
    assert (instant.won, instant.bbbv_per_second, instant.stnb) == (True, None, None)


def test_the_moves_of_any_events_give_the_same_game():
    rng, words = np.random.default_rng(0), ["lc lr", "rc rr", "mr", "lc", "rc", "lr", "rr", "mt"]
    for _ in range(60):
        board = rng.random((4, 5)) < 0.12
        steps = (f"{rng.integers(5)}{rng.integers(6)} {rng.choice(words)}" for _ in range(60))
        found, game = played(" ".join(steps), board), ms.Game.from_layout(board)
        for move in found.moves:
            before = game.view()
            getattr(game, move.kind)(move.row, move.col)
            assert (game.view() != before).any()
        assert (found.won, found.lost) == (game.status == 2, game.status == 3)
        assert found.bbbv == ms.board_stats(board).bbbv >= found.bbbv_solved
