import copy

import numpy as np
import pytest

import minesweeper_np as ms
from tests.reference import reference_update_board


def lists(text):
    return [list(row) for row in text.split()]


@pytest.mark.parametrize(
    ("before", "click", "after"),
    [
        ("EE EM", (0, 0), "1E EM"),  # only a zero spreads
        ("EEBEE", (0, 0), "BBBEE"),
        ("EE7EE", (0, 4), "EE7BB"),
        ("EEEE EEEM", (0, 0), "BB1E BB1M"),
        ("EM ME", (0, 1), "EX ME"),
        ("XEEE", (0, 3), "XEEE"),
        ("BEEE", (0, 0), "BEEE"),
        ("EM", (0, 0), "1M"),
    ],
)
def test_clicks(before, click, after):
    board = lists(before)
    rows = list(board)
    assert ms.update_board(board, click) is board
    assert board == lists(after)
    assert all(row is same for row, same in zip(board, rows, strict=True))


def test_a_long_opening():
    assert ms.update_board([["E"] * 300 + ["M"]], (0, 0)) == [["B"] * 299 + ["1", "M"]]


def test_both_spellings_are_one_function():
    assert ms.updateBoard is ms.update_board


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (8, 1), (6, 7), (3, 900), (50, 50), (90, 230)])
@pytest.mark.parametrize("noise", [0.01, 0.06, 0.3])
def test_random_boards_with_wrong_digits(shape, noise):
    rng = np.random.default_rng([*shape, int(100 * noise)])
    board = rng.choice(list("EMB3"), shape, p=[1 - noise, noise / 2, noise / 4, noise / 4]).tolist()
    expected = copy.deepcopy(board)
    for click in rng.integers(0, shape, (12, 2)):
        assert ms.update_board(board, click) == reference_update_board(expected, click)


def test_rows_that_are_one_list_are_parted():
    assert ms.update_board([["E", "M"]] * 2, (0, 0)) == lists("2M EM")


@pytest.mark.parametrize(
    ("board", "click", "message"),
    [
        ([], (0, 0), "empty"),
        ([[]], (0, 0), "empty"),
        (lists("EE E"), (0, 0), "row 1 has 1 cells"),
        (lists("EE EQ"), (0, 0), r"'Q' at \(1, 1\)"),
        ([["EE", ""]], (0, 0), "'EE'"),
        ([["E,E", "", ""]], (0, 0), "'E,E'"),
        ([["E", 1]], (0, 0), "unknown cell 1"),
        (lists("Eé"), (0, 0), "'é'"),
        (["EE"], (0, 0), "list of lists"),
        (lists("EE"), (0, -1), "got -1"),
        (lists("EE"), (0, 2), "got 2"),
        (lists("EE"), (0, 0.5), "got 0.5"),
        (lists("EE"), (0,), r"got \(0,\)"),
    ],
)
def test_bad_input_changes_nothing(board, click, message):
    before = copy.deepcopy(board)
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.update_board(board, click)
    assert board == before
