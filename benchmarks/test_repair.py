"""No-guess boards by repair, beside ms-toollib and Tatham's Mines."""

import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side
from benchmarks.no_guess_peers import TATHAM, tatham_ids, toollib_boards

EXPERT = (16, 30)
REPAIR = {"first_click": "opening", "no_guess": True, "method": "repair"}


def repairing(count, shape, mines, calls=1, name=""):
    def run():
        for seed in range(calls):
            ms.generate(count, shape, mines, seed=seed, **REPAIR)

    return Side(run, units=count * calls, name=name)


@pytest.mark.parametrize(("count", "calls", "faster"), [(1000, 1, 2), (1, 10, None)])
def test_dense_boards(race, count, calls, faster):
    mines = 200
    pytest.importorskip("ms_toollib")
    peer = Side(lambda: toollib_boards(30, EXPERT, mines), units=30, name="ms-toollib")
    job = f"a repaired no-guess board, 16x30 with {mines} mines, {count:,} per call"
    race(job, repairing(count, EXPERT, mines, calls), peer, faster=faster, rounds=2)


@pytest.mark.skipif(not TATHAM, reason="needs sgt-mines")
def test_500_by_500(race):
    board = (500, 500), 50_000
    peer = Side(lambda: tatham_ids(1, *board), name="Tatham's Mines")
    ours = repairing(1, *board, calls=3)
    race("a repaired no-guess board, 500x500 at 20%", ours, peer, faster=10, rounds=1)


def test_ten_times_the_cells(race):
    large = repairing(1, (3000, 3000), 1_800_000, calls=2)
    small = repairing(1, (949, 949), 180_120, calls=4, name="a tenth of the cells")
    race("a repaired no-guess board, 3000x3000 at 20%", large, small, within=15, rounds=1)
