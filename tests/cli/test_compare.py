import json

import numpy as np

import minesweeper_np as ms
from minesweeper_np.cli.main import main

BOARDS = ["--preset", "beginner", "--games", "200", "--seed", "1", "--workers", "1"]


def test_the_report_has_the_paired_difference(capsys, tmp_path):
    expected = ms.compare(["simple", "greedy"], (9, 9), 10, games=200, seed=1)
    assert main(["compare", "simple", "greedy", *BOARDS, "-o", str(tmp_path / "games.csv")]) == 0
    assert str(expected.difference()) in capsys.readouterr().out
    assert ms.Comparison.load(tmp_path / "games.csv") == expected
    assert main(["compare", "--strategy", "simple", "--strategy", "greedy", *BOARDS, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["differences"] == expected.summary()["differences"]


def test_given_layouts(capsys, tmp_path):
    np.save(path := tmp_path / "boards.npy", ms.generate(20, (5, 5), 3, seed=1))
    boards = ["--layouts", str(path), "--start", "0", "0", "--workers", "1"]
    assert main(["compare", "random", "greedy", *boards, "--json"]) == 0
    wins = json.loads(capsys.readouterr().out)["results"][1]["wins"]
    assert wins == ms.simulate("greedy", (5, 5), 3, games=20, seed=1).wins


def test_one_strategy_is_too_few(capsys):
    assert main(["compare", "greedy", *BOARDS]) == 2
    assert "two or more" in capsys.readouterr().err
