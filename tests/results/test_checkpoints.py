"""Checkpoints within one process. tests/cli/test_simulate_stopped.py stops real ones."""

import functools
import importlib
import os
import sys
import types

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.simulation import runs, workers
from minesweeper_np.simulation.fingerprints import digest
from tests.strategies.own_strategies import any_covered

small = functools.partial(ms.simulate, shape=(4, 4), mines=3, games=100)
SOURCE = """
import functools
import numpy as np
SIDES = {"left", "right"}
WEIGHTS = np.arange(4)
class Picker:
    @staticmethod
    def pick(cells):
        return cells[0]
@functools.cache
def helper(shift=0):
    return shift + len(SIDES) + WEIGHTS[0]
def play(view, mines, rng):
    helper()
    return Picker.pick([cell for cell in np.argwhere(view == 9)])
"""


def compiled(source):
    module = types.ModuleType("mine")
    exec(source, vars(module))
    return module.play


@pytest.fixture
def chunks(monkeypatch):
    """Chunks of ten games. Lists those played, and presses Ctrl-C before each fourth."""
    played, play_chunk = [], workers.play_chunk

    def watched(task):
        played.append(task)
        if len(played) % 4 == 0:
            raise KeyboardInterrupt
        return play_chunk(task)

    monkeypatch.setattr(runs, "_CHUNK_CELLS", 160)
    monkeypatch.setattr(workers, "play_chunk", watched)
    return played


def test_a_stopped_run_goes_on_with_its_drawn_seed(tmp_path, chunks, monkeypatch):
    for done in (30, 60, 90):
        with pytest.raises(KeyboardInterrupt) as stop:
            small("simple", checkpoint=tmp_path / "run")
        assert stop.value.results == [ms.Result.load(tmp_path / "run")]
        assert (stop.value.results[0].games, stop.value.results[0].complete) == (done, False)
    result = small("simple", checkpoint=tmp_path / "run")
    assert small("simple", checkpoint=tmp_path / "run") == result
    assert len(chunks) == 10 + 3
    monkeypatch.undo()
    assert small("simple", seed=result.seed) == result


def test_a_stopped_comparison_is_paired(tmp_path, chunks):
    with pytest.raises(KeyboardInterrupt):
        ms.compare(["random", "simple"], (4, 4), 3, games=100, checkpoint=tmp_path / "run")
    assert ms.Comparison.load(tmp_path / "run").difference().games == 10


def test_damaged_and_repeated_lines_cost_only_their_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "_CHUNK_CELLS", 160)
    result = small("simple", checkpoint=(path := tmp_path / "run"))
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
        {"games": 99},
        {"index": 1},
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


@pytest.mark.parametrize(
    ("old", "new"),
    [("cells[0]", "cells[-1]"), ("shift=0", "shift=1"), ("left", "up"), ("arange(4)", "arange(5)")],
)
def test_changed_code_is_read_and_not_resumed(tmp_path, old, new):
    result = small(compiled(SOURCE), checkpoint=tmp_path / "run")
    assert small(compiled(f"# moved down\n\n{SOURCE}"), checkpoint=tmp_path / "run") == result
    with pytest.raises(ms.MinesweeperError, match=r"code of strategy play.* has changed"):
        small(compiled(SOURCE.replace(old, new)), checkpoint=tmp_path / "run")
    assert ms.Result.load(tmp_path / "run") == result


def test_parameters_are_part_of_a_strategy():
    def closure(value):
        return lambda *_: value

    class Agent:
        def __init__(self, value):
            self.value = value

    makers = (
        closure,
        Agent,
        lambda value: ms.batched(closure(np.full(3, value))),
        lambda value: functools.partial(any_covered, value),
    )
    for make in makers:
        assert digest(make(1)) == digest(make(1)) != digest(make(2))


def test_a_cache_that_a_strategy_fills_is_no_change(tmp_path):
    cache = {}

    def play(view, mines, rng):
        return cache.setdefault(view.tobytes(), np.argwhere(view == 9)[0])

    assert small(play, checkpoint=tmp_path / "run") == small(play, checkpoint=tmp_path / "run")


@pytest.mark.parametrize(
    "body",
    [
        "from kit.tools import pick; return pick(view)",
        "import kit.tools; return kit.tools.pick(view)",
        "from kit import tools; return tools.pick(view)",
        "from .tools import pick; return pick(view)",
    ],
)
def test_a_helper_that_is_imported_in_the_function_is_part_of_it(tmp_path, monkeypatch, body):
    def digest_with(helper):
        (tmp_path / "kit" / "tools.py").write_text(f"def pick(view): return {helper}")
        try:
            return digest(importlib.import_module("kit.agent").play)
        finally:
            for name in ("kit", "kit.agent", "kit.tools"):
                sys.modules.pop(name, None)

    (tmp_path / "kit").mkdir()
    (tmp_path / "kit" / "agent.py").write_text(f"def play(view): import not_installed; {body}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert digest_with("0, 1") == digest_with("0, 1") != digest_with("1, 0")


def test_a_global_that_is_only_named_like_an_attribute_is_no_change():
    source = "index = {}\ndef play(views, mines, context): return context.index"
    assert digest(compiled(source.format(1))) == digest(compiled(source.format(2)))
