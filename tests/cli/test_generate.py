"""`minesweeper-np generate`."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main

BOARD = "--rows 4 --cols 5 --mines 6"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def generate(arguments):
    return main(["generate", *arguments.split()])


def test_text_on_stdout_and_a_drawn_seed_on_stderr(capsys):
    assert generate(f"{BOARD} -n 5 --index 3 --first-click opening --start 0 4") == 0
    out, err = capsys.readouterr()
    seed = int(err.removeprefix("seed "))
    expected = ms.generate(5, (4, 5), 6, seed=seed, index=3, first_click="opening", start=(0, 4))
    assert len(out.splitlines()) == 5 * 4 + 4
    assert np.array_equal(ms.read_layouts(io.StringIO(out)), expected)


@pytest.mark.parametrize("ending", ["txt", "csv", "tsv", "json", "npy"])
def test_formats_of_many_layouts(ending, capsys):
    """These are more than one block holds."""
    assert generate(f"--rows 400 --cols 600 --mines 9 --seed 1 --count 9 -o out.{ending}") == 0
    assert capsys.readouterr() == ("", "")
    assert np.array_equal(ms.read_layouts(f"out.{ending}"), ms.generate(9, (400, 600), 9, seed=1))


@pytest.mark.parametrize("format", ["npz", "coordinates", "mbf", "link", "tatham"])
def test_formats_of_one_layout(format):
    assert generate(f"{BOARD} --seed 1 -o out --to {format}") == 0
    assert np.array_equal(ms.read_layouts("out"), ms.generate(1, (4, 5), 6, seed=1))


def test_a_huge_board_goes_to_a_sparse_format():
    assert generate("--rows 1e9 --cols 1e9 --mines 50 --seed 1 -o out.npz") == 0
    game = ms.Game((10**9, 10**9), 50, seed=1)
    game.reveal(0, 0)
    assert np.array_equal(ms.read_layout("out.npz").coords, game.layout.coords)


@pytest.mark.parametrize("ending", ["txt", "npz"])
def test_no_guess(ending):
    assert generate(f"{BOARD} --seed 1 --no-guess -o out.{ending}") == 0
    expected = ms.generate(1, (4, 5), 6, seed=1, no_guess=True)
    assert np.array_equal(ms.read_layouts(f"out.{ending}"), expected)
    assert not np.array_equal(expected, ms.generate(1, (4, 5), 6, seed=1))


def test_json(capsys):
    generate(f"{BOARD} --count 3 --json")
    result = json.loads(capsys.readouterr().out)
    layouts = [[[cell == "*" for cell in row] for row in rows] for rows in result["layouts"]]
    assert layouts == ms.generate(3, (4, 5), 6, seed=result["seed"]).tolist()
    generate(f"{BOARD} --json -o out.npy")
    assert set(json.loads(capsys.readouterr().out)) == set(result) - {"layouts"}


def test_progress_shows_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    generate(f"{BOARD} --seed 1 --count 5 -o out.npy")
    assert "boards/s" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "choose a board"),
        (f"{BOARD} -n 0", "--count"),
        (f"{BOARD} --start 4 0", "got 4"),
        (f"{BOARD} -o out.png", "ending"),
        (f"{BOARD} -o out.mine", "cannot hold"),
        (f"{BOARD} -n 2 -o out.mbf", "holds one layout"),
        (f"{BOARD} -o missing/out.txt", "missing/out.txt"),
        (f"{BOARD} --json --to csv", "share stdout"),
        ("--rows 1e6 --cols 1e6 --mines 1 --to npy", "dense limit"),
        ("--rows 1e20 --cols 1e20 --mines 1 -o out.npz", "limit"),
    ],
)
def test_bad_input(arguments, message, capsys):
    assert generate(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), list(Path().iterdir())) == ("", 1, [])
    assert message in err
