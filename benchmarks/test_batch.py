"""Layouts and their statistics are timed beside ms-toollib and SciPy, and a batch beside games."""

import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from benchmarks.conftest import Side
from minesweeper_np.core.stencils import dilate

BOARDS, SHAPE, MINES = 4096, (16, 30), 99
LARGE = 4096
BOX = np.ones((3, 3), dtype=bool)
MINE_IN_TOOLLIB = -1


def test_generate(race):
    toollib = pytest.importorskip("ms_toollib")

    def theirs():
        for _ in range(BOARDS):
            toollib.laymine(*SHAPE, MINES, 0, 0)

    race(
        "generate an expert layout",
        Side(lambda: ms.generate(BOARDS, SHAPE, MINES, seed=1), units=BOARDS),
        Side(theirs, units=BOARDS, name="ms-toollib"),
        faster=10,
        rounds=10,
    )


def test_bbbv(race):
    toollib = pytest.importorskip("ms_toollib")
    layouts = ms.generate(BOARDS, SHAPE, MINES, seed=1)
    boards = np.where(layouts, MINE_IN_TOOLLIB, ms.count_mines(layouts).astype(int)).tolist()

    def theirs():
        return [toollib.cal_bbbv(board) for board in boards]

    assert ms.board_stats(layouts).bbbv.tolist() == theirs()
    race(
        "3BV of an expert layout",
        Side(lambda: ms.board_stats(layouts).bbbv, units=BOARDS),
        Side(theirs, units=BOARDS, name="ms-toollib"),
        faster=8,
        rounds=10,
    )


@pytest.mark.parametrize(("name", "peer"), [("zini", "cal_zini"), ("human_zini", "cal_hzini")])
def test_zini(race, name, peer):
    count = getattr(pytest.importorskip("ms_toollib"), peer)
    layouts = ms.generate(BOARDS, SHAPE, MINES, seed=1)
    boards = np.where(layouts, MINE_IN_TOOLLIB, ms.count_mines(layouts).astype(int)).tolist()
    ours = Side(lambda: getattr(ms.board_stats(layouts), name), units=BOARDS)
    theirs = Side(lambda: list(map(count, boards)), units=BOARDS, name="ms-toollib")
    assert ours.run().tolist() == theirs.run()
    race(f"`{name}` of an expert layout", ours, theirs, faster=2, rounds=3)


def test_labels_of_a_large_board(race):
    layout = ms.generate(1, (LARGE, LARGE), LARGE**2 // 10, seed=1)[0]
    race(
        f"label_openings of {LARGE} x {LARGE}, 10% mines",
        Side(lambda: ms.label_openings(layout)),
        Side(
            lambda: np.bincount(ndimage.label(~dilate(layout), BOX)[0].ravel()),
            name="one `ndimage.label`",
        ),
        rounds=3,
    )


def test_first_clicks_beside_single_games(race):
    size, shape, mines = BOARDS, SHAPE, MINES
    options = {"seed": 1, "first_click": "opening"}

    def ours():
        return ms.Batch(size, shape, mines, **options).reveal(np.full(size, 3 * shape[1] + 3))

    def one_by_one():
        return [ms.Game(shape, mines, index=i, **options).reveal(3, 3) for i in range(size)]

    assert ours().tolist() == one_by_one()
    race(
        f"deal and open a board, in a batch of {size:,} of {shape[0]} x {shape[1]}",
        Side(ours, units=size),
        Side(one_by_one, units=size, name="a Game for each"),
        rounds=3,
    )
