"""Wide webs of scattered clues, beside python-sat."""

from functools import cache

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side, duration
from tests.solver.brute import scattered

pytest.importorskip("pysat")
from tests.solver.sat import backbone, clauses_of

SIDES = [30, 50, 100, 200]


def position(side):
    """30% mines, with 40% of the safe cells shown."""
    (view,), (layout,) = scattered(np.random.default_rng(1), 1, (side, side), 0.3, 0.4)
    return view, int(layout.sum())


@cache
def peer(side):
    """From the view to its certain cells. MiniSat was the quickest of five solvers on these."""
    view, _ = position(side)
    sat = Side(lambda: backbone(*clauses_of(view), view.shape), name="python-sat, certain cells")
    if side == SIDES[-1]:  # too slow to time for each race
        sat.seconds = cache(sat.seconds)
    return sat


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(("solve", "within"), [(ms.certain_cells, 1), (ms.probabilities, 3)])
def test_with_no_total(race, side, solve, within):
    view, _ = position(side)
    job = f"{solve.__name__}, {side}x{side} of scattered clues"
    race(job, Side(lambda: solve(view, None)), peer(side), within=within, rounds=200 // side)


@pytest.mark.parametrize("side", SIDES)
def test_with_a_total(report, side):
    view, mines = position(side)
    ours = Side(lambda: ms.probabilities(view, mines))
    seconds = min(ours.seconds() for _ in range(200 // side))
    job = f"probabilities with a total, {side}x{side} of scattered clues"
    report(job, duration(seconds), peak=f"{ours.peak_bytes() / 1e6:,.1f} MB")


def test_where_the_default_budget_ends(report):
    for side in range(500, 1001, 100):
        try:
            ms.certain_cells(position(side)[0], None)
        except ms.TooComplex:
            break
    report(
        "the first side, from 500 in steps of 100, at which scattered clues are too complex",
        str(side),
    )
