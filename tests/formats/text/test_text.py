"""Grids as people save and type them: the same result as the clean file, or the cause."""

import gzip
import io

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.formats import read_board, read_stacks
from tests.formats.pictures import assert_same, file, layout, view

BOARD = layout(".*.. .... ...*")
CLEAN = {
    "dots": ".*..\n....\n...*\n",
    "letters": "EMEE\nEEEE\nB1EM\n",
    "counts": "1*10\n1121\n001*\n",
    "binary": "0100\n0000\n0001\n",
}


def parted(text, gap, before="", after=""):
    return "".join(before + gap.join(row) + after + "\n" for row in text.split())


def labelled(text, header, labels, gap=","):
    rows = (gap.join([*label, *row]) for label, row in zip(labels, text.split(), strict=True))
    return "\n".join([header, *rows]).lstrip("\n") + "\n"


NO_INDEX, FROM_0, FROM_1 = [[]] * 3, [["0"], ["1"], ["2"]], [["1"], ["2"], ["3"]]
FORMS = {
    "as it is": lambda text: text,
    "no last line feed": str.rstrip,
    "lower case": str.lower,
    "blank lines around": lambda text: f"\n \n{text}\n\t\n\n",
    "page break": lambda text: f"Title\n{text}\f",
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "uneven padding": lambda text: " " + text.replace("\n", " \t\n", 1),
    "title": lambda text: f"My board\n\n{text}",
    "short title": lambda text: f"Test\n{text}",
    "numbered title": lambda text: f"Board 1\n{text}",
    "underlined title": lambda text: f"Level 10: 3 x 4, 2 mines\n========\n{text}",
    "date": lambda text: f"2024-01-31 12:00\n# Shape of things\n{text}",
    "accented title": lambda text: f"Démineur\n{text}",
    "bracketed title": lambda text: f"[expert]\n{text}",
    "comments": lambda text: f"# 3 4\n#\n# seed=1, index=0\n{text}# end\n",
    "link in a comment": lambda text: f"# https://example.org/board\n{text}",
    "link in a title": lambda text: f"https://example.org/board\n{text}",
    "code fence": lambda text: f"```text\n{text}```\n",
    "size line": lambda text: f"3 4\n{text}",
    "title and size": lambda text: f"Puzzle\n3 4\n\n{text}",
    "size above a table": lambda text: "3,4,,\n" + parted(text, ","),
    "size above spaces": lambda text: "3 4\n" + parted(text, " "),
    "spaces": lambda text: parted(text, " "),
    "wide spaces": lambda text: parted(text, "   ", "  ", " "),
    "hard spaces": lambda text: parted(text, "\u00a0"),
    "tabs": lambda text: parted(text, "\t"),
    "commas": lambda text: parted(text, ","),
    "commas and spaces": lambda text: parted(text, ", "),
    "semicolons": lambda text: "sep=;\n" + parted(text, ";"),
    "quoted cells": lambda text: parted(text, '","', '"', '"'),
    "quoted rows": lambda text: parted(text, "", '"', '",'),
    "trailing separator": lambda text: parted(text, ",", after=","),
    "moved to column C": lambda text: parted(text, ",", before=",,"),
    "bare separators": lambda text: ",,,\n" + parted(text, ",") + ",,,\n,,,\n",
    "title in a table": lambda text: "Board 1,,,\n,,,\n" + parted(text, ","),
    "export details": lambda text: "Exported,2024-01-31\nBy,me\n" + parted(text, ","),
    "numbered columns": lambda text: labelled(text, "0,1,2,3", NO_INDEX),
    "columns from 1": lambda text: labelled(text, "1 2 3 4", NO_INDEX, " "),
    "lettered columns": lambda text: labelled(text, "A,B,C,D", NO_INDEX),
    "named columns": lambda text: labelled(text, "x0;x1;x2;x3", NO_INDEX, ";"),
    "header and index": lambda text: labelled(text, ",0,1,2,3", FROM_0),
    "tabbed header and index": lambda text: labelled(text, "\t0\t1\t2\t3", FROM_0, "\t"),
    "saved twice": lambda text: labelled(text, ",Unnamed: 0,0,1,2,3", ["00", "11", "22"]),
    "printed array": lambda text: str(np.array([list(row) for row in text.split()])),
    "named index": lambda text: labelled(text, "id,a,b,c,d", FROM_1),
    "R": lambda text: labelled(text, '"","V1","V2","V3","V4"', [['"1"'], ['"2"'], ['"3"']]),
    "named rows": lambda text: labelled(text, ",c0,c1,c2,c3", [["r0"], ["r1"], ["r2"]]),
    "row and column names": lambda text: labelled(text, "row,col0,col1,col2,col3", FROM_0),
    "printed frame": lambda text: labelled(text, "   0  1  2  3", FROM_0, "  "),
    "Python strings": lambda text: str(text.split()),
    "Python lists": lambda text: "board = " + str([list(row) for row in text.split()]),
    "curly quotes": lambda text: "[" + parted(text, "", "\u201c", "\u201d,") + "]",
}
ENCODINGS = {
    "UTF-8": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_every_alphabet_gives_the_clean_result(form):
    for clean in CLEAN.values():
        for encode in ENCODINGS.values():
            assert_same(ms.read_layout(file(encode(FORMS[form](clean)))), BOARD)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_position_gives_the_clean_result(form):
    for clean in (".1xx\n.2*x\n.1xx\n", "01HH\n02FH\n01HH\n"):
        found, mines = ms.read_position(file(FORMS[form](clean)))
        assert_same(found, view(".1xx .2Fx .1xx"))
        assert mines == (2 if "2 mines" in FORMS[form](clean) else None)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "cp1252"])
def test_encodings_without_a_mark(encoding):
    assert_same(ms.read_layout(file(("Démineur\n" + CLEAN["dots"]).encode(encoding))), BOARD)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 2), (3, 2), (2, 3), (12, 11)])
@pytest.mark.parametrize("kind", [bool, int, float])
def test_what_numpy_and_pandas_write(shape, kind):
    pd = pytest.importorskip("pandas")
    rng = np.random.default_rng(0)
    for mines in rng.random((6, *shape)) < 0.4:
        frame = pd.DataFrame(mines.astype(kind))
        texts = [
            frame.to_csv(),
            frame.to_csv(sep="\t"),
            frame.reset_index().to_csv(),
            frame.to_csv(sep=";", decimal=","),
            frame.to_csv(header=False, index=False),
            frame.add_prefix("c").to_csv(index=False),
            frame.to_json(orient="values"),
            str(mines.astype(kind).tolist()),
        ]
        if min(shape) > 2:
            texts += [frame.to_csv(index=False), frame.to_csv(header=False), frame.to_string()]
        for options in ({}, {"fmt": "%d"}, {"delimiter": ","}, {"header": "mines"}):
            np.savetxt(saved := io.StringIO(), mines.astype(kind), **options)
            texts.append(saved.getvalue())
        for text in texts:
            assert np.array_equal(ms.read_layout(file(text)), mines), text


@pytest.mark.parametrize(
    "picture", [".... .*.. ...* ....", ".... .... .... .*..", "..*. .... *..."]
)
@pytest.mark.parametrize("blank", ["", " "])
def test_labelled_tables_whose_zero_cells_are_empty(picture, blank):
    pd = pytest.importorskip("pandas")
    mines = layout(picture)
    counts = ms.count_mines(mines)
    for safe in (blank, np.where(counts, counts.astype(str), blank)):
        frame = pd.DataFrame(np.where(mines, "*", safe))
        sheet = frame.set_axis(list("ABCD"), axis=1).set_axis(frame.index + 1)
        for text in (
            frame.to_csv(),
            frame.to_csv(index=False),
            frame.to_csv(header=False),
            sheet.to_csv() + ",,,,\n",
        ):
            assert np.array_equal(ms.read_layout(file(text)), mines), text


@pytest.mark.parametrize(
    ("text", "picture"),
    [
        ("1 * 1    \n1 1 2 1 1\n    1 * 1\n", ".*... ..... ...*."),
        ("1,1,\n*,2,1\n2,*,1\n", "... *.. .*."),
        ("A,B,C,D,E\n,,,,\n,,,*,\n", "..... ...*."),
        ("My board\n,,*\n*,,\n", "..* *.."),
        (",1,E,M\n,2,E,E\n,3,E,E\n,4,M,E\n", ".* .. .. *."),
        ("0,True,False\n", "*."),
        ("2 2\n* *\n2 2\n", ".. ** .."),
        ("1 2 3\nM M M\n", "***"),
        ("3 3 1\n. . .\n. * .\n. . .\n", "... .*. ..."),
        ("r0,,,\nr1,*,,\nr2,,*,\n", "... *.. .*."),
        ("1,*,1,\n1,1,1,\n", ".*.. ...."),
        (",M,,\n,,,M\n", ".*.. ...*"),
        (" * \n   \n*  \n", ".*. ... *.."),
        ("   \n * \n   \n", "... .*. ..."),
        ("\n* *\n\n", "*.*"),
        ("*1 1*\n", "*...*"),
        ("1X2X1\n11211\n00000\n", ".*.*. ..... ....."),
        ("3 3\n * \n   \n   \n", ".*. ... ..."),
        ("1*1 \n1121\n  1*\n", ".*.. .... ...*"),
        ("3 4\n1*1 \n1121\n  1*\n", ".*.. .... ...*"),
        ("*\n1\n \n1\n*\n", "* . . . *"),
        (",*,\n,,\n*,,\n", ".*. ... *.."),
        ("1 * 1\n1 1 1\n", ".*. ..."),
        ("* .\n* *\n", "*. **"),
        ("1 1\n0 1\n", "** .*"),
        ("1 1\n* 1\n", ".. *."),
        ("1 1\n*\n", "*"),
        ("2 2\n0 1\n1 0\n", ".* *."),
        ("2 2\n* .\n. .\n", "*. .."),
        ("0,1\n1,0\n", ".* *."),
        ("A,B,C\n*,,*\n,*,\n", "*.* .*."),
        ("Title\n0,1\n1,0\n", ".* *."),
        ("My board\n0 1 0\n1 0 0\n", ".*. *.."),
        (",a,b\n2,E,M\n5,E,E\n", ".* .."),
        ("x,0,1,2\n0,E,M,E\n1,E,E,E\n", ".*. ..."),
        ("0,1\nTRUE,FALSE\n", "*."),
        ("01\n01\n00\n00\n", ".* .* .. .."),
        ("EE\nEE\nEE\nB1\n", ".. .. .. .."),
        ("1X\nEE\n", ".* .."),
        ("*\u2026\n....\n", "*... ...."),
        ("3\n*..\n...\n..*\n", "*.. ... ..*"),
    ],
)
def test_spaces_sizes_and_labels_are_told_from_cells(text, picture):
    assert_same(ms.read_layout(file(text)), layout(picture))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("\n  \n", "no board"),
        ("# only a comment\n", "no board"),
        ("hello world\n", "line 1: "),
        (".*.\n..\n...\n", "line 2: rows of unequal length: 2 cells here, 3 on line 1"),
        ("title\n.*.\n...\n.", "line 4: .*cut short"),
        (".*.\n.q.\n", "line 2: unknown character 'q'"),
        (".q.\n.*.\n", "line 1: unknown character 'q'"),
        ("#..\n.*.\n", "line 1: '#' has no meaning that goes with"),
        (".*.\n#..\n", "line 2: '#' has no meaning that goes with"),
        ("ZZZ\nEME\n", "line 1: unknown character 'Z'"),
        ("EEQEE\nEMEE\n", "line 1: unknown character 'Q'"),
        (".*.\n.\U0001f600.\n", "line 2: unknown character '\U0001f600'"),
        ("0,1,0\n0,2,0\n", "line 2: '2' is an unknown character in a grid of 0 and 1"),
        ("0,1,0\n0,0.5,0\n", "line 2: '0.5' is not a cell"),
        ("0 1 0\n0 10\n", "line 2: '10' is not a cell"),
        ("010\n0 10\n", "line 2: this row has a gap"),
        ("nan,nan\n0,1\n", "line 1: 'nan' is not a cell"),
        ("#REF!,0,1\n0,1,1\n", "line 1: '#REF!' is not a cell"),
        ("-3,0\n0,1\n", "line 1: '-3' is not a cell"),
        ("0,,1\n,0,1\n", "line 1: a cell is empty"),
        ("0,1,\n,0,1\n", "line 2: a cell is empty"),
        ("4 3\n.*..\n....\n...*\n", "line 1: the header says 4 rows by 3 columns"),
        ("3 3\n0 1 0\n1 0 0\n", "line 1: the header says 3 rows by 3 columns"),
        ("1*1 \n111 \n", "2 readings fit: .*blanks as cells; or .*blanks as padding"),
        ("# 2 3\n0 1 0\n0 0 0\n", "no layout fits the numbers"),
        ("Title\n---\n.*.\n", "line 3: '\\*' has no meaning"),
        ("| | | |\n|-|-|-|\n|*|1| |\n", "line 1: this could be an empty header or a row"),
        ("UUU10\n*1110\n", "line 1: unknown character 'U'"),
        ("Field #1:\n*1\n11\n\nField #2:\n1*\n11\n", "line 5: 'Field #2:' is a title among"),
        ("2 3\n1 1\n0 0 1\n0 0 0\n", "line 2: '1 1' is neither a row nor a total"),
        ("3 3\n2\n0 2\n2 0\n", "line 2: pairs follow this count"),
        ("g = array2d(1..1, 1..2, [\nX,1\n]);\n", "MiniZinc"),
        ("With 3 mines\n*.\n..\n", "the total is 3, but the board has 1"),
        ("# shape: 9 9\n0,1\n1,1\n", "2 rows by 2 columns, not 9 rows by 9"),
        ("100000 100000\n.*\n", "past the dense limit"),
        ("0123\n.*..\n....\n", "first row or column could be labels"),
        ("0,.,*\n1,.,.\n3,.,.\n", "no layout fits the numbers"),
        ("0100\n0000\n000*\n", r"the 1 at \(0, 1\), on line 1, cannot have that many mines"),
        (".*.. oops\n....\n", "line 1: "),
        ("0,1\n0,1,0\n1,0,0\n", "line 2: rows of unequal length"),
        ("A,B,C\n0,1,0,0\n0,0,0,1\n", "line 1: the header names 3 columns, but the rows have 4"),
        ("..1\n...\n", "a position, not a layout"),
        ("**\nM.\n.. \n", "line 2: 'M' has no meaning that goes with"),
        ("1x\nxx\n", "a position, not a layout"),
        (".*\n..\n\n..\n", "line 3: a blank line parts boards"),
        (".*\n\n..\n", "holds 2 layouts"),
        ("0123\nMEEE\nEEEE\n", "first row or column could be labels"),
        ("1*10\n2110\n3000\n", "first row or column could be labels"),
        ("*,q,,,\n*,*,*,*,*\n,,,,*\n", "line 1: unknown character 'q'"),
        ('{"width": 3, "board": ["*.", ".."]}', '"width" is 3, but the board has 2 rows by 2'),
        ("# shape: 9 9\nrow,col,has_mine\n1,2,False\n", "line 2: the column 'has_mine' may mark"),
        ("# shape: 9 9\nboard,row,col\n0,1,2\n1,3,4\n", "line 2: the column 'board' may mark"),
        (" * \n*\n", "line 2: rows of unequal length"),
    ],
)
def test_the_message_names_the_file_the_line_and_the_cause(text, cause):
    with pytest.raises(ms.FormatError, match=rf"^board\.txt: .*{cause}"):
        ms.read_layout(file(text, "board.txt"))


@pytest.mark.parametrize("gap", ["", " ", ","])
@pytest.mark.parametrize("stranger", ["q", "Z", "#", "-", "9", "é", "ab"])
def test_a_wrong_character_is_refused_wherever_it_stands(gap, stranger):
    for clean in CLEAN.values():
        for row, col in np.ndindex(3, 4):
            cells = [list(line) for line in clean.split()]
            cells[row][col] = stranger
            with pytest.raises(ms.FormatError):
                ms.read_layout(file("\n".join(map(gap.join, cells))))


def test_a_fault_far_into_a_large_table_has_the_right_line():
    rows = ["0,1.0,0,0"] * 150_000
    rows[140_000] = "0,1.5,0,0"
    with pytest.raises(ms.FormatError, match=r"line 140001: '1\.5'"):
        ms.read_layout(file("\n".join(rows)))


def test_blank_lines_and_comments_part_the_boards_of_a_stack():
    text = "# game 0\n*.\n..\n\n# game 1\n..\n.*\n# game 2\n**\n..\n"
    expected = np.stack([layout("*. .."), layout(".. .*"), layout("** ..")])
    assert_same(ms.read_layouts(file(text)), expected)


def test_contest_input_may_mix_shapes():
    counted = "3\n2\n*.\n..\n2\n..\n.*\n1\n*\n"
    closed = "2 2\n*.\n..\n2 2\n..\n.*\n1 1\n*\n0 0\n"
    for text in (counted, closed):
        first, second = read_stacks(file(text))
        assert_same(first, np.stack([layout("*. .."), layout(".. .*")]))
        assert_same(second, layout("*")[None])
    with pytest.raises(ms.FormatError, match="differ in shape"):
        ms.read_layouts(file(counted))
    with pytest.raises(ms.FormatError, match="line 1: the header says 3 boards, but there are 2"):
        ms.read_layouts(file(counted.removesuffix("1\n*\n")))
    with pytest.raises(ms.FormatError, match="line 5: the header says 2 rows"):
        ms.read_layouts(file("2\n2\n*.\n..\n2\n..\n"))


@pytest.mark.parametrize(
    ("text", "picture", "mines"),
    [
        ("3x2x2\n1?I\nmOM\nMSG: lost, 3x3x1\n", "1xx xFF", 2),
        ("# saved\n3X2X1,,\n1,h,h\n1,f,H\n", "1xx 1Fx", 1),
        ("5x1x0\n00000\n", ".....", 0),
        ("3x2x1\n1HH\n\n1HH\n", "1xx 1xx", 1),
        ("1x2x1\nxxxxx\n", "1x2x1 xxxxx", None),
        ("1x2x1\n", "1x2x1", None),
        ("1X2X1\n11211\n", "1X2X1 11211", None),
        ("5x2x2\n11211\nHHHHH\n", "11211 xxxxx", 2),
        ("1X\nXX\n", "1x xx", None),
        (",1,,,2\n,,,3,\n2,,,,\n", "x1xx2 xxx3x 2xxxx", None),
        (",4,,5,\n,,,,\n2,,,,3\n", "x4x5x xxxxx 2xxx3", None),
        ("1,,\n,,\n2,,\n", "1xx xxx 2xx", None),
        ("2\n3\n1..\n.2.\n", "1xx x2x", None),
        ("Easy, 1 mine\n1x\nxx\n", "1x xx", 1),
        ("Mines: 2\n...\n...\n", "xxx xxx", 2),
        ('With 1 mine\n["1x", "xx"]', "1x xx", 1),
        ('{"board": ["1x", "xx"], "solution": ["1*", "11"]}', "1x xx", None),
        ("A game\n###\n###\n", "xxx xxx", None),
        ('{"board": ["1x", "xx"], "total_mines": 1}', "1x xx", 1),
        ('{"board": ["1x", "xx"], "settings": {"mineCount": 1}}', "1x xx", 1),
        ('{"grid": [[-1, 1], [1, 1]], "revealed": [[0, 1], [0, 0]]}', "x1 xx", 1),
        ("1*\n11\n", "1* 11", None),
        ("# 1 0\n# 1 0\n", "x1. x1.", None),
        ("1x\nxx\n# 1 mine\n", "1x xx", 1),
        ("Total: 2\n1xx\nxxx\n", "1xx xxx", 2),
        ('{"title": "2 mines", "board": ["1xx", "xxx"]}', "1xx xxx", 2),
        ("B1E\nB1M\n", ".1x .1x", 1),
        ('[["1", "X"], ["E", "M"]]', "1X xx", 2),
        ("###\n.1#\n.1F\n", "xxx .1x .1F", None),
    ],
)
def test_positions(text, picture, mines):
    found, total = ms.read_position(file(text))
    assert_same(found, view(picture))
    assert total == mines


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2x3x1\n1HH\n1HH\n", "line 1: the header says 3 rows by 2 columns"),
        ("3x2x1\n1HH\n", "line 1: the header says 2 rows"),
        ("3x2x1\n1HH\n1H", "line 3: .*cut short"),
        ("30x16x99\n", "cut short"),
        ("5x5x3", "cut short"),
        ("3x2x7\nHHH\nHHH\n", "the total is 7, but the board has 6 cells"),
        ("3x2x1\n1HH\n1*H\n", r"line 3: '\*' is an unknown character"),
        ("99999x99999x1\nH\n", "past the dense limit"),
        ("..*\n...\n", "a layout, not a position"),
        ("0 1\n0 0\n", "a layout, not a position"),
        ("2 mines\n1M\nEE\n", "the total is 2, but the board has 1"),
        ('{"board": ["1*", "11"], "revealed": "10 00"}', "'revealed' may say more"),
        ("1x\n\nxx\n", "line 3: a second board"),
        ("1x\nHx\n", "no layout fits the numbers"),
        ("[[0, 2, 0], [0, 0, 1]]", "such as covered=0"),
        ("2x2x3\n1H\nHH\n", "the total of 3.*cut_edges"),
        ("xxxxx\nx161x\nxxxxx\n", "contradict each other"),
        (",#REF!,,2\n,,3,\n2,,,\n", "line 1: '#REF!' is not a cell"),
        ("11,11\n11,2\n", "'11' is not a cell.*legend"),
        ("Mines left: 1\n1x\nxx\n", "'Mines left' is no total"),
        ('{"board": ["1x", "xx"], "mines_left": 1}', "'mines_left' may not be the total"),
        ('{"board": ["1x", "xx"], "mines": 1, "n_mines": 2}', "several totals"),
        ('{"board": ["1x", "xx"], "flags": [[0, 1]]}', "'flags' may say more"),
    ],
)
def test_bad_positions(text, cause):
    with pytest.raises(ms.FormatError, match=cause):
        ms.read_position(file(text))


def test_a_printed_game_reads_back_as_its_view():
    game = ms.Game((9, 9), 10, seed=1, first_click="opening")
    game.reveal(8, 8)
    game.flag(*np.argwhere(game.layout)[0])
    assert_same(ms.read_position(file(str(game)))[0], game.view())


def test_read_board_gives_what_the_source_holds():
    assert read_board(file("*.\n")).view is None
    assert read_board(file("1x\n")).layout is None
    both = read_board(file("1M\n"))
    assert (both.layout.tolist(), both.view.tolist(), both.mines) == ([[0, 1]], [[1, 9]], 1)
    assert read_board(file("1*\n"), prefer="position").view.tolist() == [[1, ms.Cell.MINE]]
