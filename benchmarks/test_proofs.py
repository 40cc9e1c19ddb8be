"""Proofs and their difficulty, beside the probabilities of the same positions."""

import time

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side, duration
from tests.solver.played import played_positions

EXPERT, MINES = ms.PRESETS["expert"]


@pytest.fixture(scope="module")
def expert():
    """Positions from every turn of games that open all their safe cells at each turn."""
    return played_positions(10_000, EXPERT, MINES)


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def test_difficulty(race, expert):
    views = expert
    ours = Side(lambda: ms.difficulty(views, MINES), units=len(views))
    base = Side(lambda: ms.probabilities(views, MINES), units=len(views), name="probabilities")
    job = f"difficulty, per position in a stack of {len(views):,} expert"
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
