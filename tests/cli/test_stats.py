"""`minesweeper-np stats`."""

import io
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("one.txt").write_text("..*.\n....\n")
    Path("mixed.txt").write_text("2 2\n*.\n..\n2 3\n...\n...\n")
    Path("huge.csv").write_text("row,col\n0,1\n500,500\n")
    Path("position.mine").write_text("3x1x1\n1HH\n")
    np.save("none.npy", np.zeros((0, 2, 2), dtype=bool))


def stats(arguments):
    return main(["stats", *arguments.split()])


def stats_json(arguments, capsys):
    assert stats(f"{arguments} --json") == 0
    return json.loads(capsys.readouterr().out)


def test_one_file(capsys):
    assert stats("one.txt --no-zini") == 0
    assert capsys.readouterr().out.splitlines() == [
        "source   layout  rows  cols  mines  3BV  openings  islands",
        "one.txt       0     2     4      1    4         1        1",
    ]


def test_files_ids_and_stdin_of_any_shapes(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("mixed.txt").read_bytes())))
    result = stats_json("one.txt - 3x2:u84", capsys)
    found = [(each["source"], each["layout"], each["bbbv"]) for each in result["layouts"]]
    assert found == [("one.txt", 0, 4), ("-", 0, 3), ("-", 1, 1), ("3x2:u84", 0, 4)]
    assert (result["bbbv"]["mean"], result["bbbv"]["median"]) == (3, 3.5)


def test_a_sparse_file_stays_sparse(capsys):
    (layout,) = stats_json("huge.csv --shape 1e9 1e9", capsys)["layouts"]
    assert [layout[key] for key in ("rows", "mines", "bbbv", "islands")] == [10**9, 2, 2, 1]


def test_random_boards_have_no_first_click_rule(capsys):
    result = stats_json("--preset expert --count 5001", capsys)
    layouts = ms.generate(5001, (16, 30), 99, seed=result["seed"], first_click="any")
    for name in ("bbbv", "openings", "islands"):
        values, summary = getattr(ms.board_stats(layouts), name), result[name]
        for key in ("mean", "std", "min", "median", "max"):
            assert summary[key] == pytest.approx(getattr(np, key)(values))
        assert sum(summary["counts"].values()) == 5001


def test_the_text_names_the_seed(capsys):
    assert stats("--rows 1 --cols 3 --mines 0 -n 7 --seed 5") == 0
    title, _, bbbv, *_ = capsys.readouterr().out.splitlines()
    assert title == "7 random layouts of 1 x 3 with 0 mines (seed 5, first click any)"
    assert bbbv.split() == ["3BV", "1.00", "0.00", "1", "1", "1"]


def test_memory_does_not_follow_the_count():
    def peak(count):
        tracemalloc.start()
        try:
            stats(f"--preset expert -n {count}")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(30_000) < 1.3 * peak(5000)


@pytest.mark.parametrize("boards", ["mixed.txt", "--preset beginner -n 50"])
def test_plot(boards):
    pytest.importorskip("matplotlib")
    assert stats(f"{boards} --plot out.png") == 0
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")


def test_the_plot_is_drawn_even_if_the_table_cannot_be_printed(monkeypatch):
    pytest.importorskip("matplotlib")
    with open("one.txt") as unwritable, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", unwritable)
        assert stats("one.txt --plot out.svg") != 0
    assert Path("out.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give files"),
        ("one.txt --preset expert", "not both"),
        ("one.txt -n 5", "not both"),
        ("one.txt missing.txt", "missing.txt"),
        ("position.mine", "not a layout"),
        ("none.npy", "no layout"),
        ("--preset expert -n -1", "--count"),
        ("--preset expert --shape 3 3", "--shape"),
        ("--preset expert -n 1e12 --plot out.gif", ".png"),
    ],
)
def test_bad_input(arguments, message, capsys):
    assert stats(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


def test_zini_is_counted_where_it_is_quick_or_asked_for(capsys):
    expected = ms.board_stats(ms.generate(9, (9, 9), 10, seed=1, first_click="any"))
    result = stats_json("--preset beginner -n 9 --seed 1", capsys)
    assert result["zini"]["mean"] == pytest.approx(expected.zini.mean())
    assert result["human_zini"]["max"] == expected.human_zini.max()
    large = "--rows 101 --cols 100 --mines 0 -n 1"
    assert "zini" not in stats_json(large, capsys)
    assert stats_json(f"{large} --zini", capsys)["zini"]["max"] == 1
    assert stats("one.txt") == 0
    head, row = capsys.readouterr().out.splitlines()
    assert (head.split()[-2:], row.split()[-2:]) == (["ZiNi", "hZiNi"], ["4", "4"])
