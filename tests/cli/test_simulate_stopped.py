"""Real runs of the command, stopped in each way, then started again."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import minesweeper_np as ms

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /proc")

COMMAND = "simulate --rows 4 --cols 4 --mines 3 --games 640 --workers 2 --strategy slow:play"
# While the file "hold" is there, a worker stalls after some chunks, and leaves its id.
MODULE = """
import os, time
import numpy as np
calls = []
def play(view, mines, rng):
    calls.append(None)
    while len(calls) > 400 and os.path.exists("hold"):
        open(f"{os.getpid()}.pid", "w").close()
        time.sleep(0.02)
    return rng.choice(np.argwhere(view == 9))
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with suppress(FileNotFoundError, ProcessLookupError), open(f"/proc/{pid}/stat") as file:
        return file.read().rpartition(")")[2].split()[0] not in "ZX"
    return False


def start(folder, prelude=""):
    (folder / "slow.py").write_text(MODULE)
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"{prelude}\nfrom minesweeper_np.cli.main import main; sys.exit(main())"
    )
    return subprocess.Popen(
        [sys.executable, "-c", code, *COMMAND.split(), "--checkpoint", "run", "--json"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def check_that_it_goes_on(folder):
    stopped, before = ms.Result.load(folder / "run"), (folder / "run").read_bytes()
    assert 0 < stopped.games < 640
    (folder / "hold").unlink(missing_ok=True)
    out, err = start(folder).communicate(timeout=60)
    assert (json.loads(out)["seed"], err) == (stopped.seed, "")
    exec(MODULE, module := {})
    unbroken = ms.simulate(module["play"], (4, 4), 3, games=640, seed=stopped.seed)
    assert json.loads(out)["wins"] == unbroken.wins
    assert (ms.Result.load(folder / "run").opened == unbroken.opened).all()
    assert (folder / "run").read_bytes().startswith(before)


@pytest.mark.parametrize("stop", ["ctrl-c", "kill", "kill a worker"])
def test_a_stopped_command_leaves_no_worker_and_goes_on(tmp_path, stop):
    (tmp_path / "hold").touch()
    process = start(tmp_path)
    try:
        wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
        wait_for(lambda: ms.Result.load(tmp_path / "run").games)
        pids = [int(path.stem) for path in tmp_path.glob("*.pid")]
        if stop == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            os.kill(process.pid if stop == "kill" else pids[0], signal.SIGKILL)
        out, err = process.communicate(timeout=60)
        wait_for(lambda: not any(map(is_running, pids)))
    finally:
        process.kill()
    if stop == "ctrl-c":
        assert (process.returncode, err.count("\n")) == (130, 1)
        assert 0 < json.loads(out)["games"] <= ms.Result.load(tmp_path / "run").games
        assert not json.loads(out)["complete"]
    elif stop == "kill a worker":
        assert (process.returncode, err.count("\n")) == (2, 1)
        assert "a worker died" in err
    check_that_it_goes_on(tmp_path)


@pytest.mark.parametrize("moment", ["before", "after"])
def test_ctrl_c_while_spawned_workers_start(tmp_path, moment):
    prelude = f"""
import multiprocessing, os, time
kind = multiprocessing.get_context("spawn").Process
def start(worker, start=kind.start):
    if {moment == "before"}: os.killpg(0, signal.SIGINT)
    start(worker)
    open(f"{{worker.pid}}.pid", "w").close()
    time.sleep(0.1)
    os.killpg(0, signal.SIGINT)
kind.start = start
"""
    process = start(tmp_path, prelude)  # in a process group of its own
    out, err = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["games"], err.count("\n")) == (130, 0, 1)
    assert [is_running(path.stem) for path in tmp_path.glob("*.pid")] == [False]


def test_a_second_run_on_a_live_checkpoint_is_refused(tmp_path):
    (tmp_path / "hold").touch()
    process = start(tmp_path)
    try:
        wait_for(lambda: list(tmp_path.glob("*.pid")))
        with pytest.raises(ms.MinesweeperError, match="in use by another run"):
            ms.simulate("simple", (4, 4), 3, games=9000, checkpoint=tmp_path / "run")
        (tmp_path / "hold").unlink()
        assert json.loads(process.communicate(timeout=60)[0])["games"] == 640
    finally:
        process.kill()
    assert ms.Result.load(tmp_path / "run").games == 640


def test_a_full_disk(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    process = start(tmp_path, f"sys.dont_write_bytecode = True; {limit}")
    _, err = process.communicate(timeout=60)
    assert (process.returncode, err.count("\n")) == (2, 1)
    assert "the chunks saved so far are kept" in err
    check_that_it_goes_on(tmp_path)
