"""Adjusting a win rate for luck narrows its interval, and takes a little time."""

import numpy as np

import minesweeper_np as ms
from benchmarks.conftest import Side
from benchmarks.test_simulation import MINES, SHAPE, greedy
from minesweeper_np.runs import chunks


def test_the_adjustment_costs_little(race, monkeypatch):
    def without_luck():
        with monkeypatch.context() as patch:
            patch.setattr(chunks, "Judge", lambda *_: None)
            greedy(8000)

    ours, plain = (
        Side(lambda: greedy(8000), units=8000),
        Side(without_luck, None, 8000, "unadjusted"),
    )
    race('an expert game of "greedy", adjusted for luck', ours, plain, within=1.1, rounds=9)


def test_the_adjustment_cuts_the_variance(report):
    both = ms.compare(["greedy", "best"], SHAPE, MINES, games=10_000, seed=2026, workers=2)
    won, adjusted = (
        np.array([getattr(result, name) for result in both.results], dtype=float)
        for name in ("won", "adjusted")
    )
    for job, mix, target in (('"best"', [0, 1], 2.5), ('"best" minus "greedy"', [-1, 1], 5.5)):
        before, after = (mix @ won).var(), (mix @ adjusted).var()
        verdict = f"at least {target}x: {'met' if before >= target * after else 'MISSED'}"
        figures = f"{after:.4f}", f"plain: {before:.4f}", f"{before / after:.1f}x less"
        report(f"the variance per expert game of {job}, adjusted for luck", *figures, verdict)
