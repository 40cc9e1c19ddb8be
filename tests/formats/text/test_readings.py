"""The marks of a board are read in the way that fits its numbers, or as a legend says."""

import gzip
import json
import logging
import tracemalloc

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from minesweeper_np.formats import read_board
from tests.formats.pictures import assert_same, file, layout, view

GAME = ms.Game((9, 12), 16, seed=4, first_click="opening")
GAME.reveal(8, 0)
GAME.flag(
    *next(c for c in np.argwhere(GAME.layout) if (GAME.view() < 9)[c[0] - 1 : c[0] + 2, c[1]].any())
)
SOLVED = np.where(GAME.layout, 9, ms.count_mines(GAME.layout))
NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]


def lines(rows, gap="", before="", after="", rule=""):
    return rule + "".join(before + gap.join(row) + after + "\n" + rule for row in rows)


def table(rows):
    header, *others = lines(rows, " | ", "| ", " |").splitlines(keepends=True)
    return "".join([header, "|:-:" * 12 + "|\n", *others])


FORMS = {
    "compact": lines,
    "spaced": lambda rows: lines(rows, " "),
    "commas": lambda rows: lines(rows, ","),
    "titled": lambda rows: "Puzzle\n# by me\n9 12\n" + lines(rows),
    "box": lambda rows: "+" + "-" * 12 + "+\n" + lines(rows, "", "|", "|") + "+" + "-" * 12 + "+\n",
    "lattice": lambda rows: lines(rows, " | ", "| ", " |", "+---" * 12 + "+\n"),
    "drawn": lambda rows: lines(rows, "│", "│", "│", "├" + "─┼" * 11 + "─┤\n"),
    "labelled": lambda rows: (
        "    012345678901\n" + lines([[f"{n} | ", *r] for n, r in enumerate(rows)])
    ),
    "brackets": lambda rows: lines(rows, "][", "[", "]"),
    "Markdown": table,
    "lists": str,
}


def spelled(codes, zero, *others):
    return [[[zero, *"12345678", *others][code] for code in row] for row in codes]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "marks", [".x*", ".#F", "0.F", "0*F", ".?#", "0_!", "0-*", "-*x", "_#F", "⬜🟦🚩", "09F"]
)
def test_positions_in_many_conventions(form, marks):
    text = FORMS[form](spelled(GAME.view(), *marks))
    assert_same(ms.read_position(file(text))[0], GAME.view())
    assert_same(read_board(file(text)).view, GAME.view())


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("marks", ["0*", "0#", ".@", "0b", "-x", "09", "_@", "⬜💣"])
def test_layouts_in_many_conventions(form, marks):
    assert_same(ms.read_layout(file(FORMS[form](spelled(SOLVED, *marks)))), GAME.layout)


@pytest.mark.parametrize("form", ["compact", "commas", "box", "lattice", "brackets", "lists"])
def test_blanks_as_zeros_or_as_covered_cells(form):
    for marks in (" #F", "0 F"):
        text = FORMS[form](spelled(GAME.view(), *marks))
        assert_same(ms.read_position(file(text))[0], GAME.view())
    assert_same(ms.read_layout(file(FORMS[form](spelled(SOLVED, " ", "X")))), GAME.layout)


def test_negative_numbers_spoilers_and_emoji():
    signed = spelled(SOLVED, "0", "-1")
    names = [[f":{[*NAMES, 'bomb'][code]}:" for code in row] for row in SOLVED]
    keycaps = [["💥" if code == 9 else f"{code}\ufe0f\u20e3" for code in row] for row in SOLVED]
    for text in (
        lines(signed, " "),
        str(np.array(signed, float).tolist()),
        lines(names),
        "Good luck | 16 mines\n" + lines(names, "||||", "||", "||"),
        lines(keycaps, "|| ||", "||", "||"),
    ):
        assert_same(ms.read_layout(file(text)), GAME.layout)


@pytest.mark.parametrize(
    ("text", "picture", "mines"),
    [
        ("# # 3 ?\n? 3 ? ?\n", "FF3x x3xx", None),
        ("Title\n___\n_1_\n", "xxx x1x", None),
        ("|-|1|0|\n|-|1|0|\n|-|-|-|\n", "x1. x1. xxx", None),
        ("2  \n   \n  1\n", "2xx xxx xx1", None),
        ("0..\n...\n", ".xx xxx", None),
        ("1*\n**\n", "1x xx", None),
        ("2 3\n2\n?2?\n?2?\n", "x2x x2x", 2),
        ("1 4 1\n?1??\n", "x1xx", 1),
        ("[[_, 2], [_, _]]", "x2 xx", None),
        ("[1, x]\n[x, x]\n", "1x xx", None),
        ('{"grid": ["1x", "xx"], "mines": "1"}', "1x xx", 1),
        ("*1*\nxxx\n", "F1F xxx", None),  # a player's flags may be wrong
        ("*21\n2*x\n1**\n", "F21 2Fx 1FF", None),  # even when they outnumber the covered cells
        ("####\n1221\n0000\n", "xxxx 1221 ....", None),  # no comment above MBF in hex
    ],
)
def test_doubtful_positions(text, picture, mines):
    found, total = ms.read_position(file(text))
    assert_same(found, view(picture))
    assert total == mines


@pytest.mark.parametrize(
    ("text", "picture", "note"),
    [
        ("*1\n11\n", "*. ..", None),
        ("b2b\n121\n", "*.* ...", "mine=b"),
        ("   \n 11\n 1*\n", "... ... ..*", "zero=space"),
    ],
)
def test_an_unusual_reading_is_noted(text, picture, note, caplog):
    caplog.set_level(logging.INFO)
    assert_same(ms.read_layout(file(text)), layout(picture))
    assert note in caplog.text if note else not caplog.messages


@pytest.mark.parametrize(
    ("text", "cause", "legend", "picture"),
    [
        ("F1_\n11_\n", "2 readings.*'flag=F,covered=_'", "covered=_", "F1x 11x"),
        ("81\nxx\n", r"the 8 at \(0, 0\), on line 1", {"x": "covered"}, "81 xx"),
        (":fog::one:\n:one::one:\n", "unknown emoji ':fog:'", "covered=:fog:", "x1 11"),
        ("U1\nUU\n", "unknown character 'U'", "covered=U", "x1 xx"),
        ("10 1 9\n1 1 9\n", "'10' is not a cell", {9: "covered", 10: "flag"}, "F1x 11x"),
        ("[[null, 1]]", "None is not a cell", "covered=null", "x1"),
    ],
)
def test_a_legend_settles_what_is_refused(text, cause, legend, picture):
    with pytest.raises(ms.FormatError, match=cause):
        ms.read_position(file(text))
    assert_same(ms.read_position(file(text), legend=legend)[0], view(picture))


def test_a_partial_legend_keeps_the_mines():
    assert_same(ms.read_layout(file("0,1,0\n2,0,0\n"), legend="safe=2"), layout(".*. ..."))
    with pytest.raises(ms.FormatError):
        ms.read_layout(file("0,1,0\n0,0,0\n0,0,2\n"), legend="mine=2")


def test_a_legend_overrides_the_usual_reading():
    assert_same(ms.read_layout(file("#1.\n11.\n"), legend="mine=#"), layout("*.. ..."))
    assert_same(ms.read_layout(file("10\n11\n"), legend="mine=0,safe=1"), layout(".* .."))
    assert_same(ms.read_layout(file("*.\n..\n"), legend="mine=.,safe=*"), layout(".* **"))
    assert_same(ms.read_layout(file("*1 \n11 \n"), legend="zero=space"), layout("*.. ..."))
    assert_same(ms.read_layout(file("*5\n..\n"), legend="mine=*"), layout("*. .."))


@pytest.mark.parametrize("legend", [3, "x", "bomb=x", "mine=x,zero=x", {"a b": "mine"}, {(): 1}])
def test_a_bad_legend_is_refused(legend):
    with pytest.raises(ms.MinesweeperError, match="legend"):
        ms.read_layout(file("*.\n"), legend=legend)


def test_the_commands_print_notes_and_take_a_legend(tmp_path, capsys):
    (path := tmp_path / "board.txt").write_text("#.\n..\n")
    assert main(["convert", str(path), "-"]) == 0
    out, err = capsys.readouterr()
    assert (out, err.startswith(f"note: {path}: read with the legend")) == ("*.\n..\n", True)
    assert main(["convert", str(path), "-", "--legend", "safe=#", "--legend", "mine=."]) == 0
    assert capsys.readouterr() == (".*\n**\n", "")
    assert main(["click", str(path), "1", "1", "--legend", "mine=#,safe=."]) == 0
    assert capsys.readouterr().out == "ME\nE1\n"


def test_solve_trusts_a_mark_that_is_read_as_a_mine_but_not_a_flag(tmp_path, capsys):
    for text, certain in (("# 1 ?\n? 1 ?\n", [[0, 0]]), ("* 1 x\nx 1 x\n", [])):
        (path := tmp_path / "position.txt").write_text(text)
        assert main(["solve", str(path), "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["certain_mines"] == certain


def test_many_blank_and_comment_lines_are_skipped_and_still_counted():
    for filler in ("\n", "# c\n", " ,\n", "// c\n"):
        with pytest.raises(ms.FormatError, match="line 50002: rows of unequal length"):
            ms.read_layout(file(filler * 50_000 + "*.\n*\n"))


def test_packed_zeros_are_refused_from_their_first_bytes():
    data = gzip.compress(bytes(2**22)) * 500
    tracemalloc.start()
    try:
        with pytest.raises(ms.FormatError, match="not text"):
            ms.read_layout(file(data))
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


def test_the_quick_path_agrees_with_the_general_one():
    rng = np.random.default_rng(0)

    def outcome(text):
        try:
            return ms.read_layouts(file(text)).tolist()
        except ms.FormatError as error:
            return str(error)

    for _ in range(300):
        rows = np.where(rng.random(rng.integers(1, 4, 3)) < 0.3, "*", ".")
        text = list("\n".join(map(lines, rows)))
        text[rng.integers(len(text))] = rng.choice(["*", "\n", "", ".\n", "q"])
        assert outcome("".join(text)) == outcome("".join(text) + "\n\n\n") or not "".join(text)


@pytest.mark.parametrize("text", ["11111xx\n1...2xx\n221.2x*\n", "111\n1..\n1..\n211\n"])
def test_a_written_window_reads_back(text):
    found = ms.read_position(file(text))[0]
    assert found.tolist() == [[".12345678x*".index(mark) for mark in row] for row in text.split()]


@pytest.mark.parametrize("text", ["x3\n3*\n**\nxx\n", "x1....\n21....\n1.....\n......\n"])
def test_a_window_is_a_position_also_when_a_layout_is_preferred(text):
    assert_same(read_board(file(text)).view, view(text.replace("*", "F")))
