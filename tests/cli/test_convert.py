"""`minesweeper-np convert`."""

import io
import json
from itertools import pairwise
from pathlib import Path

import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main

LAYOUT = ".*..\n....\n...*\n"
POSITION = "3x2x1\n1HH\n1FH\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("layout.txt").write_text(LAYOUT)
    Path("position.mine").write_text(POSITION)
    Path("position.txt").write_text("1xx\n1*x\n")
    Path("letters.json").write_text('["1M", "EE"]')
    Path("bare.csv").write_text("row,col\n0,1\n")
    Path("stack.txt").write_text("*.\n\n.*\n")


def convert(arguments):
    return main(["convert", *arguments.split()])


def test_a_layout_survives_a_chain_of_every_ending(capsys):
    names = ["layout.txt", "a.mbf", "a.tsv", "a.json", "a.npy", "a.npz", "a.csv", "-"]
    for source, target in pairwise(names):
        assert convert(f"{source} {target}") == 0
    assert capsys.readouterr() == (LAYOUT, "")
    assert Path("a.csv").read_text() == "# shape: 3 4\n# mines: 2\nrow,col\n0,1\n2,3\n"


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        ("layout.txt - --to link", "?b=43&m=808\n"),
        ("?b=43&m=808 - --to tatham", "4x3n2:u401\n"),
        ("4x3:401 - --to coordinates", "# shape: 3 4\n# mines: 2\nrow,col\n0,1\n2,3\n"),
        ("bare.csv - --shape 1 3", ".*.\n"),
        ("stack.txt - --to csv", "1,0\n\n0,1\n"),
        ("position.txt - --to mine --mines 1", POSITION),
        ("letters.json -", ".*\n..\n"),
        ("letters.json - --to mine", "2x2x1\n1H\nHH\n"),
        ("letters.json - --position", "1x\nxx\n"),
    ],
)
def test_output(capsys, arguments, output):
    assert convert(arguments) == 0
    assert capsys.readouterr().out == output


def test_binary_formats_pass_through_pipes(monkeypatch, capsysbinary):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LAYOUT.encode("utf-16"))))
    assert convert("- - --to mbf") == 0
    assert capsysbinary.readouterr().out == bytes([4, 3, 0, 2, 1, 0, 3, 2])


def test_a_total_that_is_not_kept_is_mentioned(capsys):
    assert convert("position.mine a.npy --json") == 0
    output, note = capsys.readouterr()
    expected = {"format": "npy", "shape": [2, 3], "kind": "position", "count": 1, "mines": 1}
    assert json.loads(output) == expected
    assert "--mines 1" in note


def test_a_saved_game_gives_either(capsys):
    game = ms.Game.from_layout([[0, 1], [0, 0]])
    game.reveal(0, 0)
    game.save("game")
    assert convert("game -") == convert("game - --to mine") == 0
    assert capsys.readouterr().out == ".*\n..\n2x2x1\n1H\nHH\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("layout.txt out.mine", "a layout, not a position"),
        ("position.mine out.mbf", "cannot hold a position"),
        ("position.txt out.mine", "give --mines"),
        ("position.mine out.txt --mines 2", "--mines is 2, but the board has 1"),
        ("stack.txt out.mbf", "cannot hold 2 layouts"),
        ("bare.csv out.txt --shape 1e6 1e6", "past the dense limit"),
        ("bare.csv out.npz", "shape is not given"),
        ("layout.txt out.png", "ending must be one of"),
        ("missing.txt out.txt", "missing.txt: No such file"),
        ("layout.txt - --json", "--to json"),
    ],
)
def test_refusals_are_one_line_and_write_nothing(capsys, arguments, cause):
    assert convert(arguments) == 2
    output, message = capsys.readouterr()
    assert cause in message
    assert (output, message.count("\n"), list(Path().glob("out*"))) == ("", 1, [])
