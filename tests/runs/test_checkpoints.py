"""Checkpoints within one process. tests/cli/test_simulate_stopped.py stops real ones."""

import functools
import itertools
import json
import os
import random
import shutil
import tracemalloc
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

import minesweeper_np as ms
from tests.play import own_strategies as own
from tests.runs.executors import in_chunks

small = functools.partial(ms.simulate, shape=(4, 4), mines=3, games=100)
SAMPLES = Path(__file__).parent / "samples"
# Version 0.1.0 stored 40 of 60 games of each, and won and opened so much when it played them all.
RELEASED = {
    "greedy": ("greedy", 43, 1368),
    "best": ("best", 49, 1470),
    "options": ("best:effort=2,endgame=False", 45, 1451),
    "plain": (own.any_covered, 0, 622),
    "batched": (own.any_covered_at_once, 0, 772),
    "guessing": (own.first_safest, 39, 1293),
}


def test_a_stopped_run_goes_on_with_its_drawn_seed(tmp_path):
    for done, chunks in ((30, 10), (60, 7), (90, 4)):
        with pytest.raises(KeyboardInterrupt) as stop:
            small("simple", checkpoint=tmp_path / "run", **in_chunks(chunks, stop_at=4))
        assert stop.value.results == [ms.Result.load(tmp_path / "run")]
        assert (stop.value.results[0].games, stop.value.results[0].complete) == (done, False)
    result = small("simple", checkpoint=tmp_path / "run")
    assert small("simple", checkpoint=tmp_path / "run", **in_chunks(1, stop_at=1)) == result
    assert small("simple", seed=result.seed) == result


def test_a_stopped_comparison_is_paired(tmp_path):
    how = {"checkpoint": tmp_path / "run", **in_chunks(10, stop_at=4)}
    with pytest.raises(KeyboardInterrupt):
        ms.compare(["random", "simple"], (4, 4), 3, games=100, **how)
    assert ms.Comparison.load(tmp_path / "run").difference().games == 10


def test_damaged_and_repeated_lines_cost_only_their_chunks(tmp_path):
    result = small("simple", checkpoint=(path := tmp_path / "run"), **in_chunks(10))
    lines = path.read_bytes().splitlines(keepends=True)
    lines[3] = lines[3].replace(b'"first": 20', b'"first": 21')
    path.write_bytes(b"".join([*lines[:-1], lines[1], lines[-1][:40]]))
    assert ms.Result.load(path).index.tolist() == [*range(20), *range(30, 90)]
    assert small("simple", checkpoint=path) == result == ms.Result.load(path)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"mines": 4},
        {"index": 1},
        {"review": True},
        {"start": (1, 1)},
        {"strategy": "random"},
    ],
)
def test_other_settings_are_not_resumed(tmp_path, change):
    options = {"strategy": "simple", "seed": 1, "checkpoint": tmp_path / "run"}
    small(**options)
    before = (tmp_path / "run").read_bytes()
    with pytest.raises(ms.MinesweeperError, match=f"not resumed: .*{next(iter(change))}"):
        small(**options | change)
    assert (tmp_path / "run").read_bytes() == before


def test_other_layouts_are_not_resumed(tmp_path):
    run = functools.partial(ms.simulate, "simple", start=(0, 0), checkpoint=tmp_path / "run")
    run(layouts=ms.generate(5, (4, 4), 3, seed=1))
    with pytest.raises(ms.MinesweeperError, match="made with layouts"):
        run(layouts=ms.generate(5, (4, 4), 3, seed=2))


def test_another_file_is_not_overwritten(tmp_path):
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(ms.FormatError, match="not a checkpoint"):
        small("simple", checkpoint=tmp_path / "notes")
    assert os.listdir(tmp_path) == ["notes"]
    assert (tmp_path / "notes").read_text() == "my notes"


@pytest.mark.parametrize("name", RELEASED)
def test_checkpoints_of_the_first_release_resume(tmp_path, name):
    strategy, wins, opened = RELEASED[name]
    path = shutil.copy(SAMPLES / f"checkpoint-v1-{name}.txt", tmp_path)
    result = ms.simulate(strategy, (6, 6), 7, games=60, checkpoint=path)
    assert (result.wins, result.opened.sum(), result.resumed) == (wins, opened, 40)
    assert (result.adjusted, result.settings.version) == (None, ms.__version__)
    assert result.settings.revision == (1 if isinstance(strategy, str) else None)
    assert ms.Result.load(path) == result


def test_best_goes_on_at_the_revision_of_its_checkpoint(tmp_path, caplog):
    path = shutil.copy(SAMPLES / "checkpoint-v1-comparison.txt", tmp_path)
    run = functools.partial(ms.compare, shape=(6, 6), mines=7, checkpoint=path)
    with pytest.raises(ms.MinesweeperError, match="strategy old has changed"):
        run({"old": "greedy", "mine": own.first_safest}, games=60)
    with pytest.raises(ms.MinesweeperError, match="made with revision 1, not 2"):
        run({"old": "best:revision=2", "mine": own.first_safest}, games=60)
    for games in (60, 70):  # from format 1, and then from format 2
        caplog.clear()
        old = run({"old": "best", "mine": own.first_safest}, games=games)["old"]
        assert (old.won[:60].sum(), old.settings.revision) == (49, 1)
        assert "goes on with that revision (best:revision=1)" in caplog.text


@pytest.mark.parametrize("is_given", [False, True])
def test_more_games_play_only_the_new_ones(tmp_path, is_given):
    how = {"checkpoint": tmp_path / "run", **in_chunks(1)}
    boards = {"layouts": ms.generate(100, (4, 4), 3, seed=1), "start": (0, 0)} if is_given else {}
    fewer = small("greedy", games=70, **how, **boards)
    more = small("greedy", **how, **boards)
    assert [task.games for task in how["executor"].tasks] == [range(70), range(70, 100)]
    assert (fewer.resumed, more.resumed, more.summary()["resumed"]) == (0, 70, 70)
    assert "70 of the games from a checkpoint" in str(more)
    assert more == small("greedy", seed=fewer.seed, **boards) == ms.Result.load(tmp_path / "run")


def test_fewer_games_are_given_and_none_is_lost(tmp_path):
    run = functools.partial(small, "simple", seed=1, checkpoint=tmp_path / "run")
    with pytest.raises(ms.Interrupted):
        run(games=10**9, **in_chunks(1, stop_at=2))
    stored = ms.Result.load(tmp_path / "run").games
    assert (few := run(games=50)) == small("simple", seed=1, games=50)
    assert (few.resumed, ms.Result.load(tmp_path / "run").games) == (50, stored)
    assert run(games=stored + 5).resumed == stored
    assert ms.Result.load(tmp_path / "run").complete


SOURCE = """
import functools
import numpy as np
LIMITS = {"late": 0, "cells": {"a", "b"}}
class Rule:
    weights = np.ones(3)
    def is_late(self, view):
        return view.size * self.weights[0] < LIMITS["late"]
@functools.cache
def place(count):
    return 0 if count < 99 else 1
def play(view, mines, rng, rule=Rule()):
    cells = np.argwhere(view == 9)
    return cells[-1] if rule.is_late(view) else cells[place(len(cells))]
"""


def function_of(source):
    exec(source, names := {})
    return names["play"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[-1]", "[-2]"),
        ('"late": 0', '"late": 1'),
        ("ones(3)", "ones(4)"),
        ("else 1", "else 2"),
        ("<", "<="),
    ],
)
def test_a_change_that_no_stored_game_shows_is_refused(tmp_path, old, new):
    run, changed = functools.partial(small, checkpoint=tmp_path / "run"), SOURCE.replace(old, new)
    result = run(function_of(SOURCE))
    with pytest.raises(ms.MinesweeperError, match=r"code, or a value .*same_strategy=True"):
        run(function_of(changed))
    assert run(function_of(changed), same_strategy=True) == result == run(function_of(changed))


def test_comments_layout_and_other_code_are_no_change(tmp_path):
    result = small(function_of(SOURCE), checkpoint=tmp_path / "run")
    source = SOURCE.replace(
        "    cells = np.argwhere(view == 9)",
        """    'Any cell.'
    # the covered ones
    cells = np.argwhere(
        view == 9,
    )""",
    )
    assert small(function_of(f"UNUSED = 1\n\n{source}"), checkpoint=tmp_path / "run") == result


def test_what_a_function_notes_in_play_is_no_change(tmp_path):
    calls = []

    def play(view, mines, rng):
        calls.append(mines)
        return own.any_covered(view, mines, rng)

    resumed = [small(play, games=n, checkpoint=tmp_path / "run").resumed for n in (10, 20, 30)]
    assert resumed == [0, 10, 20]


def test_a_change_outside_the_code_is_seen_in_play(tmp_path):
    (place := tmp_path / "place").write_text("0")

    def play(view, mines, rng):
        return np.argwhere(view == 9)[int(place.read_text())]

    result = small(play, checkpoint=(path := tmp_path / "run"))
    place.write_text("-1")
    with pytest.raises(ms.MinesweeperError, match=r"strategy play has changed .* game \d+"):
        small(play, checkpoint=path)
    assert ms.Result.load(path) == result


def test_a_built_in_strategy_is_not_known_by_the_name_that_it_was_given(tmp_path):
    run = functools.partial(ms.compare, shape=(4, 4), mines=3, games=9, checkpoint=tmp_path / "run")
    run({"a": "random", "b": "simple"})
    with pytest.raises(ms.MinesweeperError, match="behind the name b has changed"):
        run({"a": "random", "b": "greedy"})


def test_a_function_that_does_not_repeat_its_games_resumes_only_if_vouched_for(tmp_path):
    calls = itertools.count()

    def play(view, mines, rng):
        return own.any_covered(view, mines, np.random.default_rng(next(calls)))

    result = small(play, checkpoint=tmp_path / "run")
    with pytest.raises(ms.MinesweeperError, match=r"does not repeat .*--same-strategy"):
        small(play, checkpoint=tmp_path / "run")
    assert small(play, checkpoint=tmp_path / "run", same_strategy=True) == result


def test_memory_is_taken_only_as_games_finish(tmp_path):
    small("random", games=1)  # imports what is needed
    tracemalloc.start()
    try:
        with pytest.raises(ms.Interrupted):
            small("random", games=10**9, checkpoint=tmp_path / "run", **in_chunks(1, stop_at=3))
        assert 0 < ms.Result.load(tmp_path / "run").games < 10**5
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_running_out_of_memory_is_explained():
    class Full(Executor):
        def submit(self, *_):
            return np.empty(1 << 60, bool)

    with pytest.raises(ms.MinesweeperError, match="memory ran out after 0 games"):
        small("random", executor=Full())


def test_fewer_given_games_lose_none_either(tmp_path):
    view, checkpoint = [[1, 9, 9, 9], [9, 9, 9, 9]], tmp_path / "c"
    run = functools.partial(ms.rollouts, "greedy", view, 2, [(1, 3)], seed=1)
    run(games=30, checkpoint=checkpoint)
    assert run(games=10, checkpoint=checkpoint, same_strategy=True) == run(games=10)
    assert ms.Comparison.load(checkpoint) == run(games=30)
    assert run(games=40, checkpoint=checkpoint)[0].resumed == 30


def test_the_order_of_a_set_is_no_change(tmp_path):
    def strategy(group):
        groups = {frozenset(group), frozenset({4})}
        return lambda view, *_: np.argwhere(view == 9)[len(groups) - 2]

    run = functools.partial(ms.simulate, shape=(5, 5), mines=5, games=4, checkpoint=tmp_path / "c")
    run(strategy([0, 8]))
    assert run(strategy([8, 0])).resumed == 4


def agent_with(held):
    @ms.agent
    class Learned:
        def __init__(self, *_):
            self.held = held

        def __call__(self, view):
            return ms.GIVE_UP

    return Learned


def forest(rows):
    ensemble = pytest.importorskip("sklearn.ensemble")
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    trees = ensemble.RandomForestRegressor(3, random_state=0)
    return make_pipeline(FunctionTransformer(lambda x: -x), trees).fit(rows, rows[:, 0])


def frame(rows):
    return pytest.importorskip("pandas").DataFrame(rows).assign(name="a")


def network(rows):
    torch = pytest.importorskip("torch")
    layer = torch.nn.Linear(*rows.shape[::-1], bias=False)
    layer.weight.data = torch.tensor(rows)
    return layer


@pytest.mark.parametrize("make", [forest, frame, network, csr_array])
def test_an_agent_with_another_model_or_other_data_is_refused(tmp_path, make):
    run, rows = functools.partial(small, games=4, checkpoint=tmp_path / "c"), np.eye(20, 2)
    assert [run(agent_with(make(rows))).resumed for _ in range(2)] == [0, 4]
    with pytest.raises(ms.MinesweeperError, match="has changed"):
        run(agent_with(make(2 * rows)))


def test_the_connections_and_random_streams_of_an_agent_are_no_change(tmp_path):
    httpx = pytest.importorskip("httpx")
    for key, resumed in (("spent", 0), ("new", 4)):
        with httpx.Client(headers={"key": key}) as client:  # it is never asked to connect
            agent = agent_with([client, np.random.default_rng(), random.Random()])
            assert small(agent, games=4, checkpoint=tmp_path / "c").resumed == resumed


def test_only_a_replay_stands_in_for_a_digest_that_cannot_be_compared(tmp_path):
    def resumed(strategy, digest):
        (path := tmp_path / "c").unlink(missing_ok=True)
        small(strategy, games=4, checkpoint=path)
        header = json.loads(path.read_text().splitlines()[0])
        header["runs"][0]["plays"] = digest
        path.write_text(json.dumps(header) + "\n")
        return small(strategy, games=4, checkpoint=path)

    assert all(resumed(own.any_covered, digest).complete for digest in (None, "cpython-27:0"))
    with pytest.raises(ms.MinesweeperError, match="version of Python"):
        resumed(agent_with(None), "cpython-27:0")
