import json

import numpy as np
import pytest
from scipy import sparse

import minesweeper_np as ms
from minesweeper_np.cli.main import main


def reveal(capsys, arguments):
    assert main(["reveal", *arguments.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_it_plays_the_game_of_the_seed(capsys):
    game = ms.Game((9, 9), 10, seed=4, index=2)
    game.reveal(4, 4)
    game.reveal(0, 8)
    summary = reveal(capsys, "4 4 0 8 --preset beginner --seed 4 --index 2")
    assert (summary["opened"], summary["view"]) == (game.opened, str(game).split())


def test_a_huge_board(capsys):
    summary = reveal(capsys, "5e8 7 --rows 1e9 --cols 1e9 --mines 1000 --seed 1 --window 3:5 -4:")
    assert (summary["opened"], summary["status"]) == (10**18 - 1000, "won")
    assert summary["view"] == ["....", "...."]


def test_a_sparse_file_and_a_saved_game(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sparse.save_npz("mines.npz", sparse.coo_array(np.eye(1, 7, 3, dtype=bool)))
    summary = reveal(capsys, "0 0 --layout mines.npz --save game")
    assert (summary["storage"], summary["view"]) == ("sparse", ["..1####"])
    assert ms.Game.load("game").opened == 3


def test_the_summary_for_people(capsys):
    main(["reveal", "0", "0", "--rows", "40", "--cols", "100", "--mines", "0"])
    out = capsys.readouterr().out
    assert "opened  4,000 cells\nstatus  won\n" in out
    assert out.endswith(("." * 60 + "\n") * 20)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("0 0", "choose a board"),
        ("0 0 --preset expert --rows 3", "not both"),
        ("0 99 --preset expert", "got 99"),
        ("0 0 --rows 1e6 --cols 1e6 --mines 15e10", "limit"),
        ("0 0 --rows 1e9 --cols 1e9 --mines 5 --window : :", "smaller --window"),
        ("0 0 --preset beginner --window 20:30 0:3", "20:30 0:3 holds no cell"),
        ("0 0 --preset beginner --shape 3 3", "--shape is for --layout"),
        ("0 0 --layout 3x2:u84 --first-click opening", "--layout gives the board"),
        ("0 0 --layout 3x2:u84 --index 3", "--layout gives the board"),
        ("0 0 --layout missing.txt", "missing.txt"),
    ],
)
def test_bad_input_is_one_line(capsys, arguments, message):
    assert main(["reveal", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize("storage", ["dense", "sparse"])
def test_deduce_goes_on_from_the_clicks(capsys, storage):
    board = (
        f"20 20 --rows 70 --cols 70 --mines 900 --seed 2 --first-click opening --storage {storage}"
    )
    layout = ms.generate(1, (70, 70), 900, seed=2, first_click="opening", start=(20, 20))[0]
    clicked = reveal(capsys, board)["opened"]
    for level, option in (("single", "--level single"), ("total", "")):
        summary = reveal(capsys, f"{board} --deduce {option}")
        assert summary["opened"] == ms.deduce(layout, (20, 20), level=level).opened
        assert (summary["deduced"], summary["exact"]) == (summary["opened"] - clicked, True)
    assert summary["deduced"] > 3000
    assert main(["reveal", *board.split(), "--level", "single"]) != 0
    assert "it needs --deduce too" in capsys.readouterr().err


def test_deduce_names_the_window_that_it_prints(capsys):
    command = "reveal 8 8 --preset expert --seed 1 --first-click opening --deduce --window 1:3 5:9"
    assert main(command.split()) == 0
    assert "window  1:3 5:9\n" in capsys.readouterr().out


def test_deduce_shows_a_bar_and_says_when_it_was_not_exact(capsys, monkeypatch):
    monkeypatch.setattr("minesweeper_np.deduction.deducer.default_max_states", lambda cells: 1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert (
        main(
            [
                "reveal",
                "8",
                "8",
                "--preset",
                "expert",
                "--seed",
                "1",
                "--first-click",
                "opening",
                "--deduce",
            ]
        )
        == 0
    )
    printed = capsys.readouterr()
    assert "too tangled" in printed.out
    assert "decided" in printed.err
