import functools
import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.runs.workers import core_count
from tests.play import own_strategies as own

ROOT = Path(__file__).parents[2]
small = functools.partial(ms.simulate, shape=(5, 5), mines=4, games=150, seed=1)
STRATEGIES = ["greedy", own.any_covered, own.any_covered_at_once, own.first_safest]


def comparison(strategies=STRATEGIES, **options):
    return ms.compare(strategies, (5, 5), 4, games=150, seed=1, **options)


def test_processes_play_the_same_games():
    others = multiprocessing.active_children()
    assert comparison(workers=2) == comparison()
    assert multiprocessing.active_children() == others


def test_executors_play_the_same_games_and_stay_open():
    spawned = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    for executor in (spawned, ThreadPoolExecutor(3)):
        with executor:
            assert comparison(executor=executor) == comparison()
            assert executor.submit(abs, -1).result() == 1


def test_only_a_few_chunks_are_in_flight():
    class Counting(Executor):
        flying = most = 0

        def submit(self, function, *arguments):
            self.flying += 1
            self.most = max(self.most, self.flying)
            future, chunk = Future(), function(*arguments)
            future.set_result(chunk)
            future.result = lambda: (setattr(self, "flying", self.flying - 1), chunk)[1]
            return future

    many = functools.partial(small, "random", games=80_000)
    assert many(executor=(executor := Counting()), workers=3) == many()
    assert executor.most == 6


def test_an_executor_of_unknown_width_is_filled():
    playing, most = set(), 0

    @ms.batched
    def slow(views, mines, context):
        nonlocal most
        playing.add(threading.get_ident())
        most = max(most, len(playing))
        time.sleep(0.1)
        playing.discard(threading.get_ident())
        return views == 9

    with ThreadPoolExecutor(2 * core_count() + 8) as threads:
        small(slow, mines=12, games=1024 * 8 * core_count(), executor=threads)
    assert most > 2 * core_count()


def test_a_failure_in_a_worker_names_its_game():
    with pytest.raises(ms.MinesweeperError, match=r"in game 17, .*no idea.*index=17"):
        small(own.fails_in_game_17, mines=12, workers=2)


def test_a_dead_worker_is_reported():
    with pytest.raises(ms.MinesweeperError, match="a worker died"):
        small(own.dies, workers=2)


@pytest.mark.skipif(sys.platform == "win32", reason="writes to a pipe by its descriptor")
def test_a_worker_that_dies_in_mid_answer_does_not_hang_the_run():
    strategy = "tests.play.own_strategies:dies_in_mid_answer"
    code = f"import minesweeper_np as ms; ms.simulate({strategy!r}, (5, 5), 9, games=9, workers=1)"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, timeout=60
    )
    assert "a worker died" in run.stderr


def test_the_error_settings_of_numpy_reach_the_workers():
    def careful(view, *_):
        try:
            np.ones(1) / 0
        except FloatingPointError:
            return np.argwhere(view == 9)[-1]
        return ms.GIVE_UP

    with np.errstate(divide="raise"), ThreadPoolExecutor(1) as threads:
        assert (result := small(careful)).gave_up == 0
        assert small(careful, workers=1) == small(careful, executor=threads) == result
        assert threads.submit(np.geterr).result()["divide"] == "warn"


def test_the_grad_mode_of_torch_reaches_the_workers():
    torch = pytest.importorskip("torch")

    def learned(view, *_):
        return np.argwhere(view == 9)[-torch.is_grad_enabled()]

    with torch.no_grad(), ThreadPoolExecutor(1) as threads:
        result = small(learned)
        assert small(learned, workers=1) == small(learned, executor=threads) == result
        assert threads.submit(torch.is_grad_enabled).result()
    assert small(learned) != result
