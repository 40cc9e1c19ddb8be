"""Proofs and their difficulty, beside the probabilities of the same positions."""

import time

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side, duration
from tests.solver.played import patchwork, played_positions

EXPERT, MINES = ms.PRESETS["expert"]


@pytest.fixture(scope="module")
def expert():
    """Positions from every turn of games that open all their safe cells at each turn."""
    return played_positions(10_000, EXPERT, MINES)


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


@pytest.mark.parametrize("kind", ["from any turn", "where no single number clears a cell"])
def test_difficulty(race, expert, kind):
    views = expert if "any" in kind else expert[ms.difficulty(expert, MINES) != 1]
    ours = Side(lambda: ms.difficulty(views, MINES), units=len(views))
    base = Side(lambda: ms.probabilities(views, MINES), units=len(views), name="probabilities")
    job = f"difficulty, per position in a stack of {len(views):,} expert {kind}"
    race(job, ours, base, within=10, rounds=3)


def test_explain(report, expert):
    ms.explain(expert[0], MINES)
    ours, base = np.array(
        [[seconds(job, view, MINES) for job in (ms.explain, ms.probabilities)] for view in expert]
    ).T
    ratio = np.median(ours) / np.median(base)
    report(
        "explain, the median of 10,000 expert positions",
        duration(np.median(ours)),
        f"probabilities: {duration(np.median(base))}",
        f"{ratio:.3g}x the time",
        f"at most 5x: {'met' if ratio <= 5 else 'MISSED'}",
    )
    # The slowest are timed again, so that a pause of the machine is not taken for one of them.
    again = [min(seconds(ms.explain, expert[i], MINES), ours[i]) for i in ours.argsort()[-200:]]
    report("explain, the slowest of 10,000 expert positions", duration(max(again)))


@pytest.mark.parametrize("side", [200, 2000])
def test_explain_on_a_large_board(report, side):
    view, mines = patchwork(side)
    safe = np.random.default_rng(0).permutation(np.argwhere(ms.certain_cells(view, mines)[0]))
    times = [seconds(ms.explain, view, mines, cell) for cell in safe[:100]]
    report(f"explain, the median safe cell of a {side}x{side} position", duration(np.median(times)))
