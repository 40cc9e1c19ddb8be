"""The first click on a sparse board is timed beside a sort of its mines.

Later moves are timed beside the same moves on a board with a hundredth of the mines.
"""

from functools import cache

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from benchmarks.conftest import Side
from tests.engine.sparse.patterns import SIDE, clustered, ring, scattered

MOVES = 100


@cache
def layout_of(kind, mines):
    cells = scattered(SIDE, mines) if kind == "scattered" else clustered(SIDE, mines // 100)
    return coo_array((np.ones(mines, dtype=bool), tuple(cells)), shape=(SIDE, SIDE))


def first_click(layout):
    game = ms.Game.from_layout(layout)
    assert game.reveal(0, 0) > 0.9 * layout.shape[0] * layout.shape[1]
    return game


@pytest.mark.parametrize(("kind", "within"), [("scattered", 3), ("clustered", 15)])
def test_first_click(race, kind, within):
    layout = layout_of(kind, 10**6)
    job = f"the first click on a sparse 10^9 x 10^9 with 10^6 {kind} mines"
    lexsort = Side(lambda: np.lexsort((layout.col, layout.row)), name="np.lexsort")
    race(job, Side(lambda: first_click(layout)), lexsort, within=within)


@cache
def opened_game(kind, mines):
    """A game after its first click, and the corners of the pockets that were added to it.

    The pockets are walled in, so that covered numbers and zeros are left to click on.
    """
    layout = layout_of(kind, mines)
    corners = scattered(SIDE - 100, MOVES, seed=1).T
    walls = (corners[:, None] + np.argwhere(ring(13, 3))).reshape(-1, 2).T
    cells = np.hstack([np.array(layout.coords), walls])
    marks = np.ones(cells.shape[1], dtype=bool)
    return first_click(coo_array((marks, tuple(cells)), shape=layout.shape)), corners


def windows(kind, mines):
    game = opened_game(kind, mines)[0]
    layout = layout_of(kind, mines)
    corners = np.maximum(np.array(layout.coords)[:, :MOVES].T - 50, 0).tolist()  # round mines
    spans = [(slice(row, row + 100), slice(col, col + 100)) for row, col in corners]
    return Side(lambda: [game.view(*span) for span in spans], units=MOVES)


def in_each_pocket(move, offset, result):
    def side(kind, mines):
        game, corners = opened_game(kind, mines)
        cells = (corners + offset).tolist()

        def run(twin):
            assert [move(twin, *cell) for cell in cells] == [result] * MOVES

        return Side(run, game.copy, units=MOVES)

    return side


LATER_MOVES = {
    "100x100 window": windows,
    "click on a number": in_each_pocket(ms.Game.reveal, 1, 1),
    "click on an 11x11 opening": in_each_pocket(ms.Game.reveal, 6, 121),
}


@pytest.mark.parametrize("move", LATER_MOVES)
def test_after_the_first_click(race, move):
    kind = "clustered"
    many, few = (LATER_MOVES[move](kind, mines) for mines in (10**6, 10**4))
    few.name = "10^4 mines"
    race(f"{move}, 10^9 x 10^9, 10^6 {kind} mines", many, few, within=3, rounds=15)
