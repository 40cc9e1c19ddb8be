"""A strategy plays the same games on workers, with whatever state its script has given it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import minesweeper_np as ms

HEAD = (
    "import ctypes, functools, os, subprocess, sys, threading, numpy as np, minesweeper_np as ms\n"
)
PLAY = """
def play(view, mines, rng):
    return np.argwhere(view == 9)[%s]
"""
# It prints whether a worker plays the games of this process, and whether the set-up changed them.
RUN = """
    def games(**how):
        result = ms.simulate(%s, (5, 5), 5, games=20, seed=1, **how)
        return result.opened.tolist()
    unset = games()
    %s
    print(games(workers=1) == games(), games() != unset)
"""


@pytest.fixture
def study(tmp_path):
    def run(set_up, *, script="", strategy="policy.play", guard=True, **modules):
        for name, source in modules.items():
            (tmp_path / f"{name}.py").write_text(HEAD + source)
        imports = "".join(f"import {name}\n" for name in modules)
        start = '\nif __name__ == "__main__":' if guard else "\nif True:"
        (tmp_path / "study.py").write_text(
            HEAD + imports + script + start + RUN % (strategy, set_up)
        )
        variables = os.environ | {"PYTHONPATH": str(Path(ms.__file__).parents[1])}
        done = subprocess.run(
            [sys.executable, "study.py"],
            cwd=tmp_path,
            env=variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return done.stdout.strip() or done.stderr.splitlines()[-1]

    return run


def test_state_travels_by_every_route(study):
    policy = """
import config
LAST, LOCK = False, threading.Lock()
class Habit:
    last = False
@functools.cache
def is_last():
    return LAST
def place():
    import late
    with LOCK:
        config.count()
        return -(is_last() and config.LAST and Habit.last and late.LAST and config.CALLS > 0)
"""
    config = "LAST, CALLS = False, 0\ndef count():\n    global CALLS\n    CALLS += 1"
    set_up = (
        "policy.LAST = config.LAST = late.LAST = policy.Habit.last = True; "
        "policy.is_last.cache_clear(); config.CALLS = 0"
    )
    modules = {"policy": policy + PLAY % "place()", "config": config, "late": "LAST = False"}
    assert study(set_up, **modules) == "True True"


def test_a_script_needs_no_guard(study, tmp_path):
    script = "LAST = False\nopen('runs', 'a').write('x')" + PLAY % "-LAST"
    assert study("LAST = True", script=script, strategy="play", guard=False) == "True True"
    assert (tmp_path / "runs").read_text() == "x"


def test_own_code_is_never_forked(study):
    policy = "LAST = False\nos.register_at_fork(after_in_child=lambda: os._exit(1))"
    assert study("policy.LAST = True", policy=policy + PLAY % "-LAST") == "True True"


ECHO = (
    """
LAST, ECHO = False, subprocess.Popen(["cat"], bufsize=0, stdin=-1, stdout=-1)
def place():
    ECHO.stdin.write(b"%d" % LAST)
    return -int(ECHO.stdout.read(1))
"""
    + PLAY % "place()"
)


@pytest.mark.skipif(sys.platform == "win32", reason="runs cat")
def test_each_worker_opens_a_pipe_of_its_own(study):
    assert study("policy.LAST = True", policy=ECHO) == "True True"
    assert study("LAST = True", script=ECHO, strategy="play") == "True True"
    refusal = study("LAST = True", script=ECHO, strategy="play", guard=False)
    assert "cannot be sent to workers: it holds what cannot be copied" in refusal


def test_what_a_fresh_import_lacks_is_refused(study):
    refusal = study("policy.LOG = open('log', 'w')", policy="LOG = None" + PLAY % "-bool(LOG)")
    assert "policy.LOG cannot be copied, and a fresh import differs" in refusal


@pytest.mark.skipif(not shutil.which("cc"), reason="cc is not installed")
def test_a_c_library_is_loaded_afresh_and_tried(study, tmp_path):
    (tmp_path / "lib.c").write_text(
        "int n; void set(int to) { n = to; } int get(void) { return n; }"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "lib.so", "lib.c"], cwd=tmp_path, check=True)
    policy = "LAST, LIB = False, ctypes.CDLL('./lib.so')\nLIB.set(1)" + PLAY % "-LIB.get() * LAST"
    assert study("policy.LAST = True", policy=policy) == "True True"
    refusal = study("policy.LAST = True; policy.LIB.set(0)", policy=policy)
    assert "they play other games with their own policy.LIB" in refusal


def test_a_copy_of_a_module_is_not_taken_for_a_fresh_import(study):
    policy = "LAST = False\n@functools.singledispatch\ndef same(x):\n    return x"
    script = "def late(*given):\n    import policy\n    return policy.play(*given)"
    set_up = "policy.LAST = True; ms.compare([late, policy.play], (5, 5), 5, games=2, workers=1)"
    assert study(set_up, script=script, policy=policy + PLAY % "same(-LAST)") == "True True"
