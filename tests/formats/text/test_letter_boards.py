"""Letter boards come back in the form they came in."""

import json

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.formats.text.letter_boards import read_letter_board
from tests.formats.pictures import file


@pytest.mark.parametrize(
    "form",
    [
        "?M\n1E\n",
        "? M\n1 E\n",
        "?, M\n1, E\n",
        "?\tM\n1\tE\n",
        '"?";"M"\n"1";"E"\n',
        '"?M"\n"1E"\n',
        "2 2\n?M\n1E\n",
        '["?M", "1E"]\n',
        '[["?","M"],["1","E"]]\n',
        '[\n  ["?", "M"],\n  [1, "E"]\n]\n',
        "[['?', 'M'], ['1', 'E']]\n",
        "board = [['?', 'M'], ['1', 'E']], click = [1, 1]\n",
        '{"name": "EM1E", "click": [1, 1], "board": [["?", "M"], ["1", "E"]], "level": 12}\n',
    ],
)
def test_the_form_is_kept(form):
    board = read_letter_board(file(form.replace("?", "E")))
    assert board.letters.tobytes() == b"EM1E"
    assert board.click == ((1, 1) if "click" in form else None)
    board.letters[0, 0] = ord("1")
    assert board.to_bytes().decode() == form.replace("?", "1")


def test_what_is_no_part_of_the_board_is_left_out():
    board = read_letter_board(file("Title\r\n,0,1\r\n0,e,m\r\n1,x,b\r\n\r\n".encode("utf-16")))
    assert board.to_bytes() == b"E,M\nX,B\n"


@pytest.mark.parametrize(
    "text", ['[[1.0, "\\u0045"]]', '{"old": {"board": ["1E"]}, "board": [["1", "E"]]}']
)
def test_json_whose_letters_cannot_be_overwritten_is_written_anew(text):
    board = read_letter_board(file(text))
    board.letters[0, 1] = ord("B")
    value = json.loads(board.to_bytes())
    assert value in ([["1", "B"]], {"old": {"board": ["1E"]}, "board": [["1", "B"]]})


def test_a_large_board_comes_back_byte_for_byte():
    page = np.random.default_rng(0).choice(np.frombuffer(b"EEEMB1", np.uint8), (1024, 1025))
    page[:, -1] = ord("\n")
    assert read_letter_board(file(page.tobytes())).to_bytes() == page.tobytes()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("EM\nE\n", "line 2: rows of unequal length"),
        ("EM\nE*\n", r"line 2: '\*' is an unknown character"),
        ("EM\nE0\n", "line 2: '0' is an unknown character"),
        ("QE\nEM\n", "line 1: unknown character 'Q'"),
        ("EM\n\nEE\n", "line 3: a second board"),
        ("[[]]", "empty"),
        ('{"board": ["EM"], "click": [0.5, 0]}', "0.5"),
        ('{"board": ["EM"], "click": [-1, 0]}', "-1"),
        ("\x00\x01\x02", "not JSON or text"),
    ],
)
def test_bad_boards(text, cause):
    with pytest.raises(ms.FormatError, match=cause):
        read_letter_board(file(text))
