"""Untouched boards and large searches, against a plain search that shares no code."""

import itertools
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.solved_boards import table_row
from tests.reference import COVERED, neighbours
from tests.solver.plain_play import wins_by_cell

PAGE = Path(__file__).parents[3] / "docs" / "solved-boards.md"


def all_layouts(shape, mines):
    cells = range(shape[0] * shape[1])
    chosen = itertools.combinations(cells, mines)
    return np.array([np.isin(cells, each) for each in chosen]).reshape(-1, *shape)


@pytest.mark.parametrize("rule", ["any", "safe", "opening"])
@pytest.mark.parametrize(("shape", "mines"), [((3, 3), 2), ((2, 4), 3), ((1, 6), 2), ((2, 3), 0)])
def test_each_first_click_rule_agrees_with_exhaustive_play(shape, mines, rule):
    view, layouts = np.full(shape, COVERED), all_layouts(shape, mines)
    expected = np.full(shape, np.nan)
    for cell in np.ndindex(shape):
        free = {"any": [], "safe": [cell], "opening": [cell, *neighbours(*cell, *shape)]}[rule]
        if dealt := [layout for layout in layouts if not any(layout[each] for each in free)]:
            expected[cell] = wins_by_cell(view, dealt)[cell] / len(dealt)
    np.testing.assert_array_equal(ms.win_chances(view, mines, first_click=rule), expected)
    assert ms.win_chance(view, mines, first_click=rule) == np.nanmax(expected)
    assert ms.win_chance(view, mines, first_click=rule, move=(0, 0)) == expected[0, 0]


def test_a_first_click_rule_needs_room_and_an_untouched_board():
    with pytest.raises(ms.MinesweeperError, match="do not fit"):
        ms.win_chance(np.full((3, 3), COVERED), 2, first_click="opening", move=(1, 1))
    with pytest.raises(ms.MinesweeperError, match="first_click='safe'"):
        ms.win_chances(np.full((2, 2), COVERED), 4, first_click="safe")
    assert ms.win_chance([[9, 1, 9]], 1, first_click="safe") == 0.5


@pytest.mark.parametrize(("side", "mines"), [(3, 1), (3, 2), (3, 3), (4, 2)])
def test_the_small_entries_of_the_table(side, mines):
    layouts = all_layouts((side, side), mines)
    wins = wins_by_cell(np.full((side, side), COVERED), layouts)
    start, row = max(wins, key=wins.get), table_row(side, side, mines)
    assert f"| {start} | {wins[start]} of {np.count_nonzero(~layouts[:, *start])} |" in row
    assert row in PAGE.read_text()


def test_the_value_that_others_have_published():
    assert ms.win_chance(np.full((4, 4), COVERED), 4, limit=1820) == 961 / 1820


@pytest.mark.parametrize(("shape", "mines", "start"), [((6, 6), 3, (0, 0)), ((4, 6), 4, (0, 0))])
def test_a_large_search_is_the_sum_of_small_ones(shape, mines, start):
    """Only a search of over 6,000 layouts has blocks, universes and symmetries."""
    wins, view = 0, np.full(shape, COVERED)
    whole = ms.win_chance(view, mines, move=start, limit=10**5)
    count = len(ms.list_layouts(view, mines, limit=10**5))
    for view[start] in range(4):
        layouts = len(ms.list_layouts(view, mines))
        assert layouts <= 6000 < count
        wins += round(ms.win_chance(view, mines, limit=6000) * layouts)
    assert whole == wins / count
