import functools
import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import minesweeper_np as ms
from minesweeper_np.runs import processes, runs, workers
from tests.play import own_strategies as own

ROOT = Path(__file__).parents[2]
small = functools.partial(ms.simulate, shape=(5, 5), mines=4, games=150, seed=1)
STRATEGIES = ["greedy", own.any_covered, own.any_covered_at_once, own.first_safest]


def comparison(strategies=STRATEGIES, **options):
    return ms.compare(strategies, (5, 5), 4, games=150, seed=1, **options)


@pytest.mark.parametrize("has_cloudpickle", [True, False])
def test_processes_play_the_same_games(monkeypatch, has_cloudpickle):
    if not has_cloudpickle:
        monkeypatch.setitem(sys.modules, "cloudpickle", None)
    others = multiprocessing.active_children()
    assert comparison(workers=2) == comparison()
    assert multiprocessing.active_children() == others


def test_spawned_processes_play_the_same_games(monkeypatch):
    monkeypatch.setattr(processes, "_start_method", lambda: "spawn")
    assert comparison(workers=1) == comparison()


def test_executors_play_the_same_games_and_stay_open():
    spawned = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    for executor in (spawned, ThreadPoolExecutor(3)):
        with executor:
            assert comparison(executor=executor) == comparison()
            assert executor.submit(abs, -1).result() == 1


def test_only_a_few_chunks_are_in_flight(monkeypatch):
    class Counting(Executor):
        flying = most = 0

        def submit(self, function, *arguments):
            self.flying += 1
            self.most = max(self.most, self.flying)
            future, chunk = Future(), function(*arguments)
            future.set_result(chunk)
            future.result = lambda: (setattr(self, "flying", self.flying - 1), chunk)[1]
            return future

    monkeypatch.setattr(runs, "_CHUNK_CELLS", 25 * 3)
    assert small("random", executor=(executor := Counting()), workers=3) == small("random")
    assert executor.most == 6


def test_an_executor_of_unknown_width_is_filled(monkeypatch):
    playing, most = set(), 0

    @ms.batched
    def slow(views, mines, context):
        nonlocal most
        playing.add(threading.get_ident())
        most = max(most, len(playing))
        time.sleep(0.1)
        playing.discard(threading.get_ident())
        return views == 9

    monkeypatch.setattr(workers, "core_count", lambda: 1)
    monkeypatch.setattr(runs, "_CHUNK_CELLS", 25 * 3)
    with ThreadPoolExecutor(8) as threads:
        small(slow, mines=12, executor=threads)
    assert most > 2


def test_lambdas_travel_with_cloudpickle_and_say_so_without(monkeypatch):
    pytest.importorskip("cloudpickle")
    strategy = lambda *position: own.any_covered(*position)  # noqa: E731
    assert small(strategy, workers=2) == small(strategy)
    monkeypatch.setitem(sys.modules, "cloudpickle", None)
    with pytest.raises(ms.MinesweeperError, match="pip install cloudpickle"):
        small(strategy, workers=2)
    with ThreadPoolExecutor(2) as threads:
        assert small(strategy, executor=threads) == small(strategy)


def test_a_function_with_no_file_travels_as_from_a_notebook():
    pytest.importorskip("cloudpickle")
    cell = """
import minesweeper_np as ms, numpy as np
from minesweeper_np.runs import processes
processes._start_method = lambda: "spawn"
@ms.batched
def play(views, mines, context):
    return (views == 9).reshape(len(views), -1).argmax(axis=1)
print(len({ms.simulate(play, (4, 4), 2, games=50, seed=1, workers=n).wins for n in (None, 1)}))
"""
    assert subprocess.check_output([sys.executable, "-c", cell], text=True) == "1\n"


def test_what_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(ms.MinesweeperError, match="cannot be sent to workers"):
        small(lambda *_: lock, workers=1)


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


def test_a_script_that_holds_a_lock_and_prints_plays_on_spawned_workers(tmp_path):
    (script := tmp_path / "study.py").write_text("""
import contextlib, sys, threading
import minesweeper_np as ms
from minesweeper_np.runs import processes
processes._start_method = lambda: "spawn"
lock = threading.Lock()
@ms.batched
def play(views, mines, context):
    with lock:
        print("thinking")
    return (views == 9).reshape(len(views), -1).argmax(axis=1)
if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):  # as the commands do
        result = ms.simulate(play, (4, 4), 2, games=50, seed=1, workers=1)
    print(result.games)
""")
    assert subprocess.check_output([sys.executable, script], text=True) == "50\n"
