import io
import json

import numpy as np
import pytest

from minesweeper_np.cli.main import main


@pytest.fixture
def click(tmp_path, capsys):
    def run(content, *cells):
        (tmp_path / "board").write_text(content)
        status = main(["click", str(tmp_path / "board"), *map(str, cells)])
        return status, *capsys.readouterr()

    return run


def test_text_comes_back_as_text(click):
    assert click("EEEE\nEEEM\n", 0, 0, 0, 3) == (0, "BB11\nBB1M\n", "")


def test_json_comes_back_as_json(click):
    assert json.loads(click('[["E", "E", "M"]]', 0, 0)[1]) == [["B", "1", "M"]]


def test_an_object_brings_its_own_click(click):
    _, out, _ = click('{"board": [["E", "M"]], "click": [0, 1]}')
    assert json.loads(out)["board"] == [["E", "X"]]


def test_json_on_request(click):
    _, out, _ = click("EEM\nEEE\n", 0, 0, "--json")
    assert json.loads(out) == {"board": [["B", "1", "M"], ["B", "1", "E"]]}


def test_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"EEM\n")))
    assert main(["click", "-", "0", "0"]) == 0
    assert capsys.readouterr().out == "B1M\n"


def test_a_large_board(click):
    letters = np.full((1500, 1501), ord("E"), np.uint8)
    letters[:, -1], letters[700, 700] = ord("\n"), ord("M")
    _, out, _ = click(letters.tobytes().decode(), 0, 0)
    assert (out.count("B"), out.count("1"), out.count("M")) == (1500 * 1500 - 9, 8, 1)


@pytest.mark.parametrize(
    ("content", "cells", "message"),
    [
        ("EE\n", (), "give a click"),
        ("EE\n", (0,), "no column"),
        ("EE\n", (0, -1), "got -1"),
        ("EE\n", (0, 0.5), "'0.5'"),
        ("EE\n", (0, 0, 1, 0), "got 1"),
        ("EE\nEQ\n", (0, 0), "Q"),
        ('{"board": [["E"]], "click": [0]}', (), "[0]"),
    ],
)
def test_bad_input_is_one_line(click, content, cells, message):
    status, out, err = click(content, *cells)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
