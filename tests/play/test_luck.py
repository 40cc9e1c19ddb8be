"""The luck adjustment: it leaves the mean alone, and narrows the interval."""

import itertools
from collections import deque
from dataclasses import replace

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.core.deal import Deal
from minesweeper_np.deduction.tiling import Tiling
from minesweeper_np.play import luck
from minesweeper_np.play.choosing import as_strategy
from minesweeper_np.play.judge import Judge
from minesweeper_np.play.table import Table
from minesweeper_np.solver.guesses.safest import safest_cells
from tests.play import own_strategies as own
from tests.runs.executors import in_chunks


@ms.guessing
def riskiest(views, mines, analysis):
    return (analysis.probabilities.round(9) % 1).reshape(len(views), -1).argmax(axis=1)


@ms.batched
def last_two_covered(views, mines, context):
    covered = (views == 9).reshape(len(views), -1)
    return (covered & (covered[:, ::-1].cumsum(axis=1)[:, ::-1] <= 2)).reshape(views.shape)


@ms.agent
class Fickle:
    """It gives up on seeing a 2, and fails at its third move."""

    def __init__(self, shape, mines, rng):
        self.turns = iter(range(2))

    def __call__(self, view):
        next(self.turns)
        return ms.GIVE_UP if (view == 2).any() else np.argwhere(view == 9)[-1]


def every_layout(shape, mines, kept_free=()):
    cells = [cell for cell in range(shape[0] * shape[1]) if cell not in kept_free]
    chosen = np.array(list(itertools.combinations(cells, mines)))
    layouts = np.zeros((len(chosen), shape[0] * shape[1]), dtype=bool)
    np.put_along_axis(layouts, chosen, True, axis=1)
    return layouts.reshape(-1, *shape)


def judged(strategy, layouts, rule):
    """Each layout is played with the same random stream, which then tells nothing about it."""
    strategy, games = as_strategy(strategy), len(layouts)
    table = Table(
        ms.Batch.from_layouts(layouts), 1, np.zeros(games, np.uint64), np.zeros(games, int)
    )
    table.forfeits, deal = True, Deal(layouts.shape[1:], table.mines, rule, start=(0, 0))
    table.start()
    judge = Judge(table, deal, review=not strategy.solves)
    with strategy.playing() as player:
        deque(player(table), maxlen=0)
    return table.scores["won"], judge.columns()["adjusted"]


@pytest.mark.parametrize(
    ("shape", "mines", "rule", "kept_free"),
    [
        ((3, 5), 4, "safe", [0]),
        ((4, 4), 4, "opening", [0, 1, 4, 5]),
        ((2, 5), 3, "any", []),
        ((1, 63), 1, "safe", [0]),  # too wide for the network
    ],
)
@pytest.mark.parametrize(
    "strategy", ["greedy", "best", riskiest, "simple", "random", last_two_covered, Fickle]
)
def test_over_every_layout_the_mean_is_the_win_rate(strategy, shape, mines, rule, kept_free):
    won, adjusted = judged(strategy, every_layout(shape, mines, kept_free), rule)
    assert adjusted.mean() == pytest.approx(won.mean(), abs=5e-6)  # values have five decimals
    assert shape[0] == 1 or np.abs(adjusted - won).max() > 0.01


def test_the_weight_of_a_large_board_keeps_the_mean_and_takes_out_a_final_coin_toss():
    won, adjusted = judged("greedy", layouts := every_layout((2, 64), 1, [0]), "safe")
    assert 0 < won.mean() < 1 == layouts[0].sum()
    assert adjusted.mean() == pytest.approx(won.mean(), abs=5e-6)
    assert adjusted.var() < won.var() / 10


def test_greedy_tells_the_meter_what_a_whole_analysis_would():
    twin = ms.guessing(lambda views, _, analysis: safest_cells(views, analysis.probabilities))
    for shape, mines in ((9, 9), 18), ((5, 70), 45):
        ours, theirs = ms.compare(["greedy", twin], shape, mines, games=150, seed=1).results
        assert ours.adjusted == pytest.approx(theirs.adjusted, abs=2e-5)


def test_each_surprise_has_mean_zero():
    layouts, tiling = every_layout((4, 5), 6, [0]), Tiling(1, (4, 5))
    undecided = tiling.pack(np.broadcast_to(layouts.any(axis=0), layouts.shape))
    same = (np.full(len(layouts), value) for value in (0, 0.0, 0.0, 0, True))
    surprises = luck.evidence(
        (4, 5), luck.Guesses(undecided, tiling.pack(layouts), *same)
    ).surprises
    assert surprises.mean(axis=1) == pytest.approx(0, abs=1e-12)
    assert (surprises[1:].std(axis=1) > 0.3).all()


def test_intervals_cover_at_their_stated_rate():
    layouts = every_layout((4, 4), 4, [0])
    truths = [judged(strategy, layouts, "safe")[0].mean() for strategy in ("greedy", riskiest)]
    both = ms.compare(["greedy", riskiest], (4, 4), 4, games=20_000, seed=1).results
    covered = []
    for part in np.split(np.arange(20_000), 400):
        pair = [replace(r, won=r.won[part], adjusted=r.adjusted[part], _indices=part) for r in both]
        low, high = ms.Comparison(pair).difference().adjusted_interval
        ends = pair[0].adjusted_interval
        covered.append([ends[0] < truths[0] < ends[1], low < truths[1] - truths[0] < high])
    assert np.mean(covered, axis=0) == pytest.approx(0.955, abs=0.035)


def test_the_weights_cut_the_variance_on_expert():
    result = ms.simulate("greedy", (16, 30), 99, games=2000, seed=1)
    assert result.won.var() > 3 * result.adjusted.var()
    low, high = result.adjusted_interval
    assert low < result.adjusted_rate < high < low + 0.6 * np.ptp(result.interval)


def test_a_value_depends_on_its_game_alone():
    whole = ms.simulate("greedy", (9, 9), 15, games=200, seed=1)
    assert (
        whole.adjusted == ms.simulate("greedy", (9, 9), 15, games=200, seed=1, review=True).adjusted
    ).all()
    assert ms.simulate("greedy", (9, 9), 15, games=200, seed=1, **in_chunks(7)) == whole


def test_where_there_is_an_adjusted_rate():
    def is_adjusted(strategy, **options):
        options = options if "layouts" in options else {"shape": (4, 4), "mines": 3, **options}
        return ms.simulate(strategy, games=5, **options).adjusted_rate is not None

    assert all(map(is_adjusted, ["greedy", "best", own.first_safest]))
    for other in ("random", "simple", own.any_covered, own.any_covered_at_once):
        assert (is_adjusted(other), is_adjusted(other, review=True)) == (False, True)
    assert not is_adjusted("greedy", layouts=every_layout((2, 3), 1), start=(0, 0), review=True)
