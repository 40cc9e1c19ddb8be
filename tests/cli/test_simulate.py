import json
import sys

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.play import own_strategies as own, test_programs

BOARDS = "--preset beginner --games 200 --seed 1"
MODULE = """
import numpy as np
def first(view):
    return np.argwhere(view == 9)[0]
def play(view, mines, rng):
    print("thinking")
    return first(view)
def stuck(view, mines, rng):
    return 0, 0
"""


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run `simulate` in an empty folder. Returns its output, or its one line of error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line, status=0):
        assert main(["simulate", "--workers", "1", *line.split()]) == status
        out, err = capsys.readouterr()
        assert not status or err.count("\n") == 1
        return err if status else out

    yield run
    sys.modules.pop("my_strategy", None)


def test_the_report(command):
    result = ms.simulate("greedy", (9, 9), 10, games=200, seed=1)
    text = command(f"{BOARDS} --output games.json")
    assert f"{result.win_rate:.2%} (95% interval {result.interval[0]:.2%} to" in text
    assert "games a second\nseed       1\n" in text
    assert ms.Result.load("games.json") == result
    summary = json.loads(command(f"{BOARDS} --json"))
    found = [summary[name] for name in ("games", "wins", "win_rate", "interval", "seed")]
    assert found == [200, result.wins, result.win_rate, list(result.interval), 1]


def test_the_review_the_luck_and_the_checkpoint_are_reported(command):
    line = f"{BOARDS} --strategy simple --review --checkpoint run"
    result = ms.simulate("simple", (9, 9), 10, games=200, seed=1, review=True)
    text = command(line)
    assert f"adjusted   {result.adjusted_rate:.2%} (95% interval" in text
    assert f"{result.needless.mean():.2f} of them needless" in text
    assert f"--replay {result.losses['needless_guess'][0]} or" in text
    assert "resumed" not in text
    assert "200 of 300 games came from the checkpoint" in command(f"{line} --games 300")


def test_a_strategy_from_the_current_folder(command, tmp_path):
    (tmp_path / "my_strategy.py").write_text(MODULE)
    assert json.loads(command(f"{BOARDS} --strategy my_strategy:play --json"))["games"] == 200
    message = command(f"{BOARDS} --strategy my_strategy:stuck", status=2)
    advice = message.partition("Replay it by adding ")[2]
    again = command(f"{BOARDS} --strategy my_strategy:stuck {advice}", status=2)
    assert message.startswith(again.strip())


def test_a_sweep_and_its_plot(command, tmp_path):
    pytest.importorskip("matplotlib")
    results = json.loads(command(f"{BOARDS} --sweep 5 15 5 --plot rates.png --json"))["results"]
    assert [result["mines"] for result in results] == [5, 10, 15]
    assert results[0]["wins"] > results[2]["wins"]
    assert (tmp_path / "rates.png").read_bytes().startswith(b"\x89PNG")
    assert "\n6 (7.4%) " in command("--rows 9 --cols 9 --sweep 5 6 --games 10")


def test_layouts_and_their_replay(command):
    np.save("boards.npy", ms.generate(20, (6, 6), 5, seed=1))
    command("--layouts boards.npy --start 0 0 -o games.csv")
    result = ms.Result.load("games.csv")
    assert (result.opened == ms.simulate("greedy", (6, 6), 5, games=20, seed=1).opened).all()
    line = "--layouts boards.npy --start 0 0 --seed 1 --replay 7"
    assert json.loads(command(f"{line} --json"))["moves"][-1]["opened"] == result.opened[7]
    assert command(line).startswith("move 1: (0, 0)\n")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "choose a board"),
        ("--preset expert --games 0", "games must be"),
        ("--preset expert --strategy clever", "a strategy is"),
        ("--preset expert --output games.txt", ".csv or .json"),
        ("--preset expert --output nowhere/games.csv", "cannot be written"),
        ("--preset expert --output a.json --checkpoint a.json", "a file of its own"),
        ("--preset expert --checkpoint nowhere/run", "No such file"),
        ("--preset expert --sweep 9 5", "going upward"),
        ("--preset expert --sweep 5 9 --mines 7", "leave out --mines"),
        ("--preset expert --replay 5", "needs the --seed"),
        ("--layouts boards.npy", "needs --start"),
        ("--layouts boards.npy --preset expert", "not both"),
    ],
)
def test_bad_input(command, line, message):
    assert message in command(line, status=2)


def test_an_output_under_a_file_is_refused_before_the_run(command, tmp_path):
    (tmp_path / "notes").touch()
    assert "cannot be written" in command(f"{BOARDS} -o notes/games.csv", status=2)


def test_a_scheduler_that_cannot_be_reached(command):
    pytest.importorskip("distributed")
    assert "no Dask scheduler answers" in command(f"{BOARDS} --scheduler no-protocol://", status=2)


def test_a_replay_of_a_sweep_of_starts_needs_the_start(command):
    assert "needs the game's --start" in command(f"{BOARDS} --sweep-start --replay 0", status=2)


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_plays_the_same_games(command, tmp_path):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        # The workers are running already, and cannot import this module.
        (tmp_path / "my_strategy.py").write_text(MODULE)
        for strategy in ("greedy", "my_strategy:play"):
            line = f"{BOARDS} --strategy {strategy}"
            command(f"{line} --scheduler {cluster.scheduler_address} -o there.csv")
            command(f"{line} -o here.csv")
            assert (tmp_path / "there.csv").read_text() == (tmp_path / "here.csv").read_text()
        solver = test_programs.script()
        there, twin = test_programs.small(solver, executor=client), test_programs.lines_twin
        assert (there.opened == test_programs.small(twin).opened).all()
        assert not any(map(test_programs.is_running, test_programs.started()))
        run = {"shape": (5, 5), "mines": 12, "games": 100, "seed": 1}
        with pytest.raises(ms.MinesweeperError, match="in game 17"):
            ms.simulate(own.fails_in_game_17, **run, executor=client.get_executor(pure=False))
        there = ms.simulate(own.any_covered_at_once, **run, executor=client)
        assert there == ms.simulate(own.any_covered_at_once, **run)
