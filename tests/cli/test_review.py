import csv
import json
from pathlib import Path

import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main

ROWS = ["0*000", "00000", "000*0"]


def recording(player, *cells):
    clicks = [
        f"{second}.000 {event} ({col * 16 + 8} {row * 16 + 8})"
        for second, (row, col) in enumerate(cells)
        for event in ("lc", "lr")
    ]
    header = ["Width: 5", "Height: 3", "Mines: 2", f"Player: {player}"]
    return "\n".join([*header, "Board:", *ROWS, "Events:", *clicks, ""])


@pytest.fixture
def review(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("lost.rawvf").write_text(recording("=1+1", (0, 4), (2, 0), (0, 1)))
    Path("short.rawvf").write_text(recording("", (0, 4)))
    Path("layout.txt").write_text("\n".join(ROWS).replace("0", "."))
    return lambda words: (main(["review", *words.split()]), *capsys.readouterr())


def test_a_recording_gives_its_scores_and_the_moves_that_mattered(review):
    status, out, _ = review("lost.rawvf")
    assert status == 0
    assert "The game was lost." in out
    assert "Time: 2.00 s" in out
    assert "Move 3, at 2.00 s: revealing (0, 1) was certain to hit a mine." in out


def test_a_layout_with_moves_is_reviewed_like_its_recording(review):
    Path("moves.csv").write_text("row,col\n0,4\n\n(2, 0)  # a comment\nreveal 0 1\n")
    given = json.loads(review("layout.txt --moves moves.csv --json")[1])
    recorded = json.loads(review("lost.rawvf --json")[1])
    assert given["moves"] == [move | {"seconds": None} for move in recorded["moves"]]
    assert (given["clicks"], recorded["clicks"]) == (None, 3)


def test_a_game_of_a_strategy(review):
    found = json.loads(review("--strategy simple --preset beginner --seed 1 --index 2 --json")[1])
    result = ms.simulate("simple", (9, 9), 10, games=1, seed=1, index=2)
    assert (found["result"] == "won") == result.won[0]


def test_many_recordings_give_a_row_each_and_a_bad_one_costs_only_its_own(review):
    status, out, err = review("lost.rawvf layout.txt short.rawvf -o games.csv")
    assert status == 2
    assert "layout.txt is not a recording" in err
    assert [line.split()[0] for line in out.splitlines()] == ["file", "lost.rawvf", "short.rawvf"]
    lost, short = csv.DictReader(Path("games.csv").read_text().splitlines())
    assert (lost["player"], lost["lost_by"]) == ("'=1+1", "certain mine")
    assert (short["result"], short["format_version"]) == ("unfinished", "1")


@pytest.mark.parametrize("name", ["lost", "short"])
def test_the_picture(review, name):
    pytest.importorskip("matplotlib")
    assert review(f"{name}.rawvf --draw moves.png")[0] == 0
    assert Path("moves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "give a recording"),
        ("layout.txt --moves layout.txt", "line 1: a move is ROW COL"),
        ("lost.rawvf short.rawvf --all", "one game at a time"),
        ("lost.rawvf -o games.txt", "must end in .csv or .json"),
        ("lost.rawvf --seed 1", "the game of a --strategy"),
        ("--strategy greedy --preset expert", "needs the --seed"),
    ],
)
def test_refusals(review, words, message):
    status, out, err = review(words)
    assert (status, out) == (2, "")
    assert message in err


def test_a_binary_layout_is_told_to_bring_its_moves(review):
    ms.write_layout("layout.mbf", [[0, 1]])
    status, _, err = review("layout.mbf")
    assert status == 2
    assert "--moves FILE" in err


@pytest.mark.parametrize("option", ["-o missing/games.csv", "--draw missing/moves.png"])
def test_a_file_that_cannot_be_written_is_refused_before_the_work(review, option):
    status, out, err = review(f"lost.rawvf {option}")
    assert (status, out) == (2, "")
    assert "cannot be written" in err


def test_a_pattern_that_the_shell_left_is_expanded_unless_it_is_a_name(review):
    assert review("*.rawvf") == review("lost.rawvf short.rawvf")
    Path("[l]ost.rawvf").write_text(recording("", (0, 4)))
    assert "The game was unfinished." in review("[l]ost.rawvf")[1]


def test_names_reach_the_file_whole_and_the_terminal_escaped(review):
    Path("a\x1b[2J.rawvf").write_text(recording("张三\x1b[2J", (0, 4)), encoding="utf-8")
    Path("b\x1b[2J.rawvf").write_text("no recording")
    _, out, err = review("*.rawvf -o games.csv")
    assert "\x1b" not in out + err
    assert r"a\x1b[2J.rawvf" in out
    assert r"b\x1b[2J.rawvf" in err
    assert "张三" in Path("games.csv").read_text(encoding="utf-8")
