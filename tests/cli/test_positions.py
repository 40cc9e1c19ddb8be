"""The `positions` command."""

import json

import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.datasets.test_sampling import plain

BOARD = ["--rows", "6", "--cols", "6", "--mines", "6", "--seed", "4", "--workers", "1"]


@pytest.mark.parametrize("ending", ["npz", "jsonl"])
def test_it_writes_what_the_function_draws(ending, tmp_path, capsys):
    path, options = tmp_path / f"set.{ending}", ["--difficulty", "1-2", "--per-game", "all"]
    assert main(["positions", *BOARD, "--count", "50", *options, "-o", str(path), "--json"]) == 0
    data = ms.positions(50, (6, 6), 6, seed=4, difficulty=(1, 2), per_game=None)
    assert plain(ms.Positions.load(path)) == plain(data)
    assert json.loads(capsys.readouterr().out) == {"output": str(path), "count": 50} | data.settings


@pytest.mark.parametrize("ending", ["npz", "jsonl"])
def test_a_run_that_fails_leaves_the_old_file(ending, tmp_path, capsys):
    (path := tmp_path / f"set.{ending}").write_text("old")
    assert main(["positions", *BOARD, "--max-games", "10", "-o", str(path)]) == 2
    assert "the first 10 games held" in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "set.csv"], ".npz or .jsonl"),
        (["-o", "missing/set.npz"], "missing/set.npz"),
        (["-o", "set.npz", "--difficulty", "hard"], "LEAST-GREATEST"),
        (["-o", "set.npz", "--difficulty", "2-", "--kind", "guess"], "no position of kind"),
    ],
)
def test_bad_options(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["positions", *BOARD, *options]) == 2
    assert message in capsys.readouterr().err
