import functools
import itertools
import math
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import minesweeper_np as ms
from minesweeper_np.play.best import Guesser
from minesweeper_np.runs.intervals import paired_interval, wilson_interval
from tests.play import own_strategies as own
from tests.runs.executors import in_chunks

small = functools.partial(ms.simulate, shape=(4, 4), mines=2, games=50, seed=1)


@pytest.mark.parametrize(("wins", "games"), [(0, 7), (7, 7), (3, 10), (3870, 10_000)])
def test_wilson_interval_is_scipys(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert wilson_interval(wins, games) == pytest.approx(tuple(expected))


def test_paired_interval_covers_the_truth():
    draws = np.random.default_rng(0).multinomial(300, [0.05, 0.02, 0.93], 4000)
    ends = np.array([paired_interval(gained, lost, 300) for gained, lost, _ in draws])
    assert 0.94 < np.mean((ends[:, 0] < 0.03) & (ends[:, 1] > 0.03)) < 0.97


def test_a_drawn_seed_repeats_the_run():
    result = small("simple", seed=None)
    assert small("simple", seed=result.seed) == result
    assert small("simple", seed=None).seed != result.seed


def test_given_layouts_are_played_as_they_are():
    layouts = ms.generate(40, (6, 6), 5, seed=7, start=(2, 3))
    given = ms.simulate("simple", layouts=layouts, start=(2, 3), seed=7)
    dealt = ms.simulate("simple", (6, 6), 5, games=40, start=(2, 3), seed=7)
    assert (given.opened == dealt.opened).all()
    layouts[3, 2, 3] = True
    layouts[4] = False
    mixed = ms.simulate("simple", layouts=layouts, start=(2, 3), seed=7)
    assert mixed.opened[3:5].tolist() == [0, 36]
    assert mixed.won[3:5].tolist() == [False, True]
    assert (mixed.opened[5:] == dealt.opened[5:]).all()
    *_, last = ms.replay("simple", layout=layouts[9], start=(2, 3), seed=7, index=9)
    assert last.opened == mixed.opened[9]


@pytest.mark.parametrize("strategy", ["random", "simple", "greedy", own.any_covered])
def test_games_that_end_at_the_first_click(strategy):
    assert small(strategy, mines=0).wins == small(strategy, mines=15).wins == 50
    assert small(strategy, mines=16, first_click="any").wins == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 0}, "games must be"),
        ({"games": 10**12}, "games must be"),
        ({"games": None}, "number of games"),
        ({"shape": None}, "give a shape"),
        ({"shape": (10**6, 10**6)}, "dense limit"),
        ({"mines": 16}, "mines on a 4 x 4"),
        ({"mines": 10, "first_click": "opening"}, "do not fit"),
        ({"start": (4, 0)}, "row must be"),
        ({"index": 2**64 - 5}, "index must be"),
        ({"workers": 0}, "workers must be"),
        ({"executor": 4}, "executor must be"),
        ({"checkpoint": 3}, "checkpoint must be"),
        ({"layouts": np.zeros((50, 4, 4)), "mines": 0}, "need a start"),
        ({"layouts": np.zeros((9, 4, 4)), "start": (0, 0)}, "games on 9 layouts"),
        ({"layouts": np.zeros((50, 4, 4)), "start": (0, 0)}, "layout 0 has 0"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        small("random", **options)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("gredy", "random, simple, greedy"),
        (3, "name or a function"),
        ("no_such_module:play", "cannot be imported"),
        ("math:play", "no strategy 'play'"),
        ("best:efort=2", "no option 'efort'"),
        ("best:effort=", "NAME=NUMBER"),
    ],
)
def test_bad_strategies(strategy, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        small(strategy)


@pytest.mark.parametrize("strategy", [own.any_covered, own.any_covered_at_once, own.first_safest])
def test_own_strategies_do_not_depend_on_chunks(strategy):
    whole = small(strategy)
    assert 0 < whole.wins < 50
    assert (whole.guesses is None) == (strategy is not own.first_safest)
    assert list(ms.replay(strategy, (4, 4), 2, seed=1, index=33))[-1].opened == whole.opened[33]
    assert small(strategy, **in_chunks(7)) == whole


def test_games_that_wait_for_the_solver_end_as_those_that_do_not():
    board = {"shape": (5, 5), "mines": 8, "seed": 1}
    whole, last = (
        ms.simulate("greedy", games=30_000 - index, index=index, **board) for index in (0, 28_000)
    )
    assert np.count_nonzero(whole.guesses) > 20_000
    for name in ("won", "opened", "guesses", "adjusted"):
        assert np.array_equal(getattr(whole, name)[28_000:], getattr(last, name))


@pytest.mark.parametrize("how", ["alone", "reviewed", "in threads"])
def test_a_plain_function_sees_one_game_after_another(how):
    seen = []

    def play(view, mines, rng):
        seen.append(rng)
        time.sleep(0)  # lets another thread in
        return own.any_covered(view, mines, rng)

    with ThreadPoolExecutor(3) as threads:
        options = {"reviewed": {"review": True}, "in threads": {"executor": threads}}.get(how, {})
        result = small(play, **options)
    assert len(list(itertools.groupby(map(id, seen)))) == len(set(map(id, seen))) < len(seen)
    assert result.opened.tolist() == small(own.any_covered).opened.tolist()


def test_an_adjusted_rate_is_reported_only_where_it_says_more():
    hopeless = ms.simulate("greedy", (16, 30), 150, games=300, seed=1)
    assert 0 <= hopeless.adjusted_interval[0] <= hopeless.adjusted_rate
    assert hopeless.summary()["adjusted_rate"] is None
    assert "adjusted" not in repr(hopeless)
    usual = ms.simulate("greedy", (9, 9), 14, games=300, seed=1)
    assert usual.summary()["adjusted_rate"] == pytest.approx(usual.adjusted.mean())


def test_an_opening_is_checked_on_given_layouts():
    run = functools.partial(ms.simulate, "simple", start=(3, 3), first_click="opening")
    assert run(layouts=ms.generate(30, (9, 9), 10, seed=1, first_click="opening")).games == 30
    with pytest.raises(ms.MinesweeperError, match=r"layout \d+ has a mine at or beside"):
        run(layouts=ms.generate(30, (9, 9), 10, seed=1))


def test_a_strategy_gets_its_own_copy_of_a_view_in_play():
    def vandal(view, mines, rng):
        assert (view.max(), view.dtype, view.base, mines) == (9, np.uint8, None, 2)
        move = own.any_covered(view, mines, rng)
        view[...] = 0
        return move

    assert (small(vandal).opened == small(own.any_covered).opened).all()


def test_a_batched_strategy_may_give_a_mask_or_be_a_method_or_a_partial():
    class Agent:
        @ms.batched
        def move(self, views, mines, context, as_mask=False):
            cells = own.any_covered_at_once(views, mines, context)
            return (np.arange(16) == cells[:, None]).reshape(views.shape) if as_mask else cells

    expected = small(own.any_covered_at_once).opened
    assert (small(Agent().move).opened == expected).all()
    assert (small(functools.partial(Agent().move, as_mask=True)).opened == expected).all()


def test_a_configured_best():
    by_text = small("best:effort=2,endgame=0")
    by_object = small(ms.guessing(Guesser(effort=2, endgame=False)))
    assert by_text.settings.strategy == "best:effort=2,endgame=0"
    assert (by_text.opened == by_object.opened).all()
    assert (by_text.guesses == by_object.guesses).all()


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (lambda *_: 1 / 0, "raised ZeroDivisionError"),
        (lambda *_: None, "returned None"),
        (lambda *_: (-1, 0), "row must be"),
        (lambda *_: (1.0, 2.0), "must be an integer"),
        (lambda *_: (0, 0), "opened nothing"),
        (ms.batched(lambda *_: None), "flat cells of shape"),
        (ms.batched(lambda views, *_: np.full(len(views), 16)), "flat cells must be"),
        (ms.batched(lambda views, *_: np.full(views.shape, 0.5)), "only 0 and 1"),
        (ms.batched(lambda views, *_: views < 9), "opened nothing"),
        (ms.guessing(lambda views, *_: np.zeros(len(views), int)), "already revealed"),
    ],
)
def test_a_failing_strategy_names_a_game_that_fails_again(strategy, message):
    with pytest.raises(ms.StrategyError, match=rf"in game \d+, .*{message}.*ms\.replay") as caught:
        small(strategy, index=40)
    call = str(caught.value).partition("Replay it with ")[2]
    with pytest.raises(ms.StrategyError, match=f"in game {caught.value.index}, .*{message}"):
        eval(call, {"ms": ms, "strategy": strategy})


@pytest.mark.parametrize("form", [lambda function: function, ms.batched, ms.guessing])
def test_a_failure_points_at_the_line_of_the_researcher(form):
    def helper():
        return np.stack([])

    line = helper.__code__.co_firstlineno + 1
    with pytest.raises(ms.StrategyError, match=rf"test_simulate.py, line {line}\)"):
        small(form(lambda *_: helper()))


def test_the_one_game_that_breaks_a_batched_strategy_is_found():
    with pytest.raises(ms.StrategyError, match=r"in game 17, .*no idea") as caught:
        small(own.fails_in_game_17, mines=6)
    assert isinstance(caught.value.__cause__, RuntimeError)


def test_progress_shows_the_win_rate_and_the_time_left(capsys):
    result = small("simple", progress=True)
    assert "<00:00, " in (bar := capsys.readouterr().err)
    assert f"won {result.win_rate:.2%}" in bar
    small("simple")
    assert capsys.readouterr().err == ""


def test_a_sweep_is_a_run_for_each_mine_count():
    results = ms.sweep("simple", (4, 4), [1, 5], games=50, seed=1)
    assert results == [small("simple", mines=1), small("simple", mines=5)]
    for mines in (5, [], [2, 2], range(10**9)):
        with pytest.raises(ms.MinesweeperError, match="mine counts"):
            ms.sweep("simple", (4, 4), mines, games=50)


def test_a_comparison_is_paired():
    comparison = ms.compare(["simple", "greedy", "simple"], (6, 6), 6, games=500, seed=1)
    simple, greedy = (small(s, shape=(6, 6), mines=6, games=500) for s in ("simple", "greedy"))
    assert list(comparison) == ["simple", "greedy", "simple #3"]
    assert (comparison["simple"], comparison[1]) == (simple, greedy)
    better, same = comparison.differences
    assert "stands alone" in str(comparison)
    assert "stands alone" not in str(ms.Comparison([simple, greedy]))
    assert "adjusted_interval" in better._asdict()
    changes = greedy.won.astype(int) - simple.won
    assert better.difference == pytest.approx(changes.mean())
    reach = 1.96 * changes.std() / math.sqrt(500)
    assert better.interval == pytest.approx(changes.mean() + np.array([-reach, reach]), abs=0.003)
    assert same.interval[0] < same.difference == 0 < same.interval[1]


def test_results_played_apart_are_compared_on_the_games_they_share():
    first, second = small("random"), small("greedy", index=30)
    difference = ms.Comparison([first, second]).difference()
    assert difference.games == 20
    assert difference.gained - difference.lost == second.won[:20].sum() - first.won[30:].sum()
    with pytest.raises(ms.MinesweeperError, match="seed is 1 in one and 2"):
        ms.Comparison([first, small("greedy", seed=2)])
    for strategies in ("greedy", ["greedy"], None):
        with pytest.raises(ms.MinesweeperError, match="two or more"):
            ms.compare(strategies, (4, 4), 2, games=5)
