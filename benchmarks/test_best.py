"""The speed of "best", beside "greedy", which does the same work but for the choice of guesses."""

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side
from tests.solver.plain_play import guess_positions

GAMES_A_SECOND = 100  # the target on expert, on one core


def games(strategy, shape, mines, count, first_click="safe"):
    def run():
        options = {"games": count, "seed": 1, "first_click": first_click, "progress": False}
        return ms.simulate(strategy, shape, mines, **options)

    return Side(run, units=count, name=f'"{strategy}"')


@pytest.mark.parametrize("first_click", ["safe", "opening"])
def test_expert_games(benchmark, report, first_click):
    ours, greedy = (games(name, (16, 30), 99, 2048, first_click) for name in ("best", "greedy"))
    benchmark.pedantic(ours.run, rounds=2)
    rate = ours.units / benchmark.stats.stats.min
    greedy_rate = greedy.units / min(greedy.seconds() for _ in range(2))
    report(
        f'"best" on expert, first_click="{first_click}"',
        f"{rate:,.0f} games per second",
        f'"greedy": {greedy_rate:,.0f}',
        f"{greedy_rate / rate:.3g}x the time",
        f"at least {GAMES_A_SECOND}: {'met' if rate >= GAMES_A_SECOND else 'MISSED'}",
    )


@pytest.mark.parametrize("first_click", ["safe", "opening"])
def test_least_effort(race, first_click):
    sides = [games(name, (16, 30), 99, 1024, first_click) for name in ("best:effort=0", "best")]
    race(f'"best:effort=0" beside "best" on expert, first_click="{first_click}"', *sides, rounds=2)


def test_large_games(race):
    sides = [games(name, (100, 100), 1800, 16, "opening") for name in ("best", "greedy")]
    race('"best" on 100x100 with 1,800 mines, per game', *sides, rounds=2)


def test_one_guess(race):
    views = guess_positions((16, 30), 99, 100)
    views = views[np.random.default_rng(0).choice(len(views), 100, replace=False)]
    race(
        "best_move on one expert position that needs a guess",
        Side(lambda: [ms.best_move(view, 99) for view in views], units=len(views)),
        Side(lambda: [ms.analyze(view, 99) for view in views], units=len(views), name="analyze"),
        rounds=3,
    )
