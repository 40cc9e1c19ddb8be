import io
import json

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.sample_boards import picture

pytest.importorskip("matplotlib")

LAYOUT = picture("*.. ..*")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "layout.txt").write_text("*..\n..*\n")
    (tmp_path / "covered.txt").write_text("MEE\nEEM\n")
    (tmp_path / "played.txt").write_text("M2E\nEEM\n")
    (tmp_path / "position.mine").write_text("3x2x2\nH2H\nHHH\n")
    np.save("stack.npy", [~LAYOUT, LAYOUT])
    game = ms.Game.from_layout(LAYOUT)
    game.reveal(0, 1)
    game.save("small.game")


def assert_draws(arguments, board, **options):
    assert main(["render", *arguments.split(), "-o", "out.png"]) == 0
    ms.save_picture("wanted.png", board, **options)
    assert np.array_equal(np.fromfile("out.png", np.uint8), np.fromfile("wanted.png", np.uint8))


@pytest.mark.parametrize(
    "arguments",
    ["layout.txt", "covered.txt", "3x2:u84", "stack.npy --board 1", "small.game --show layout"],
)
def test_layouts(arguments):
    assert_draws(arguments, LAYOUT)


@pytest.mark.parametrize("name", ["played.txt", "position.mine", "small.game"])
def test_a_game_in_play_is_drawn_as_the_player_sees_it(name):
    assert_draws(f"{name} --title t", [[9, 2, 9], [9, 9, 9]], title="t")


def test_a_window_of_a_huge_game_from_standard_input(tmp_path, monkeypatch, capsys):
    game = ms.Game((10**9, 10**9), 100, seed=1)
    game.reveal(0, 0)
    game.save("huge.game")
    monkeypatch.setattr("sys.stdin", io.BytesIO((tmp_path / "huge.game").read_bytes()))
    assert_draws(
        "- --window 999999995: 1e8:100000009 --json", game, window=np.s_[-5:, 10**8 : 10**8 + 9]
    )
    summary = {"output": "out.png", "format": "png", "kind": "game", "shape": [10**9, 10**9]}
    assert json.loads(capsys.readouterr().out) == summary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("layout.txt", "--output"),
        ("absent.txt -o out.png", "absent.txt"),
        ("layout.txt -o out.gif", "out.gif"),
        ("layout.txt -o absent/out.png", "absent/out.png"),
        ("layout.txt -o out.png --window 7:9 0:1", "7:9 0:1"),
        ("stack.npy -o out.png", "--board"),
        ("stack.npy -o out.png --board 2", "from 0 to 1"),
        ("small.game -o out.png --board 2", "one game"),
        ("position.mine -o out.png --show layout", "holds no layout"),
    ],
)
def test_bad_input_is_one_line(arguments, cause, capsys):
    assert main(["render", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
