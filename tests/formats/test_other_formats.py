"""Coordinates, JSON, NumPy, SciPy, MBF, links, game IDs and saved games."""

import gzip
import hashlib
import io
import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import minesweeper_np as ms
from minesweeper_np.formats import read_board
from tests.formats.pictures import assert_same, file, layout, view

BOARD = layout(".*.. .... ...*")


def saved(save, *arguments, **options):
    save(output := io.BytesIO(), *arguments, **options)
    return output.getvalue()


def npy_header(shape):
    fields = {"descr": "|b1", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, fields)


def sparse_parts(**parts):
    return saved(np.savez, **{"format": "csr", "shape": (3, 4), "data": [1], **parts})


@pytest.mark.parametrize(
    "content",
    [
        "# shape: 3 4\nrow,col\n0,1\n2,3\n",
        "Mines\n# Shape: (3, 4)\n\nROW, COL\n2, 3\n0, 1\n2, 3\n\n",
        '"# shape: 3 4",\n"row","col"\n"0","1"\n,\n"2", "3"\n,\n',
        "# shape: 3x4\ncol;row;\n1.0;0.0;\n3e0;2;\n",
        '# shape: 3 4\n,row,col,note\n0,0,1,"a, b"\n1,2,3,\n',
        "# shape: 3 4\nrow\tcolumn\n0\t1\n# the last\n2\t3",
        "# shape: 3 4\n# row col\n0.0e+00 1.0e+00\n2.0e+00 3.0e+00\n",
        '[".*..", "....", "...*"]',
        '[" *  ", "    ", "   *"]',
        '[". * . .", ". . . .", ". . . *"]',
        '{"click": [0, 0], "board": ["EMEE", "EEEE", "B1EM"], "name": "it\'s mine"}',
        '// saved\n[[0, 1.0, "0", false],\n [0, 0, 0, 0], # zeros\n [0, 0, 0, true],\n]',
        "Input: board = [['E','M','E','E'],['E','E','E','E'],['E','E','E','M']], click = [0,0]",
        '[{"rows": [".*..", "....", "...*"], "mines": 2}]',
        str(BOARD.astype(int)),
        str(BOARD.astype(float)),
        repr(BOARD),
        bytes([4, 3, 0, 2, 3, 2, 1, 0]),
        "04 03 00 02\n01 00 03 02\n",
        "0x04, 0x03, 0x00, 0x02, 0x01, 0x00, 0x03, 0x02",
        "0403000201000302",
        "https://example.org/#/editor?b=43&m=808",
        "My board\n<https://example.org/?m=808&x=1&b=0403#top>\n",
        "4x3:401",
        "4x3n2:0,2,u401",
        "https://example.org/mines.html#4x3%3A0%2C2%2Cu401",
        saved(np.save, np.asfortranarray(BOARD.astype(">f4"))),
        saved(np.save, BOARD[None]),
        *(
            saved(scipy.sparse.save_npz, scipy.sparse.coo_matrix(BOARD * 1).asformat(kind))
            for kind in ("coo", "csr", "csc", "bsr", "dia")
        ),
    ],
    ids=lambda content: repr(content[:30]),
)
def test_one_board_in_every_format(content):
    assert_same(ms.read_layout(file(content)), BOARD)
    assert_same(ms.read_layouts(file(content)), BOARD[None])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("row,col\n0,1\n", "line 1: the board's shape is not given"),
        ("# shape: 3\nrow,col\n", "line 1: expected '# shape: ROWS COLS'"),
        ("# shape: 0 4\nrow,col\n", "rows must be at least 1"),
        ("# shape: 3 3000000000\nrow,col\n", "past the sparse limit"),
        ("# shape: 3 4\nrow,col\n0,1\n\n3,0\n", "line 5: the mine at '3,0' is outside"),
        ("# shape: 3 4\nrow,col\n-1,1\n", "line 3: the mine at '-1,1' is outside"),
        ("# shape: 3 4\nrow,col\n0,1.5\n", "line 3: '0,1.5' does not have .* a whole row and col"),
        ("# shape: 3 4\nrow,col\nnan,1\n", "line 3: 'nan,1' does not have .* a whole row and col"),
        ("# shape: 3 4\nrow,col\n0,1\n2,", "line 4: '2,' does not have the 2 fields"),
        ("# shape: 3 4\nrow,col\n1,000,2\n", "line 3: .* does not have the 2 fields"),
        ("# shape: 3 4\nrow,col,mine\n1,2,0\n", "line 2: the column 'mine' may mark safe cells"),
        ('[".*",\n ".."', "line 2: the JSON is cut short"),
        ('[".*"\n ".."]\n x]', r"line \d: the JSON is damaged"),
        ('[".*", "."]', "row 1: rows of unequal length"),
        ('[".*", ".q"]', "row 1: unknown character 'q'"),
        ('[".*", ". "]', "row 1: rows of unequal length"),
        ('[["E", "EM"]]', "row 0: 'EM' is not a cell"),
        ("[[0, null]]", "row 0: None is not a cell"),
        ("[[0, 2]]", "row 0: '2' is an unknown character"),
        ('{"board": ["*."]}\n{"board": [".', "line 2: the JSON is cut short"),
        ('{"board": ["*."]}\n{"board": [".*"]}', "holds 2 layouts"),
        ("[0, 1]", "a row is a line of text or a list"),
        ("[]", "empty"),
        ("[[]]", "empty"),
        ("[" * 100_000, "nested too deeply"),
        ('{"grid": []}', 'no "board"'),
        ('{"board": ["*"], "board": ["."]}', "given twice"),
        ('{"board": ["*."], "click": [0, 2]}', "col must be from 0 to 1"),
        ('{"board": ["*."], "mines": 2}', "the total is 2, but the board has 1"),
        (saved(np.save, np.array([[None]])), "pickled objects"),
        (saved(np.save, np.zeros(3)), "2-D or 3-D"),
        (saved(np.save, np.array([["*"]])), "booleans or numbers"),
        (saved(np.save, np.array([[0, 2]])), "only 0 and 1, got 2"),
        (saved(np.save, np.array([[0, np.nan]])), "only 0 and 1, got nan"),
        (saved(np.save, view("1x")), "a position, not a layout"),
        (saved(np.save, np.stack([BOARD] * 2)), "holds 2 layouts"),
        (npy_header((10**4, 10**4)), "cut short"),
        (npy_header((10**5, 10**5)), "past the dense limit"),
        (saved(np.savez, board=BOARD), "not written by scipy.sparse.save_npz"),
        (sparse_parts(indices=[9], indptr=[0, 1, 1, 1]), "damaged"),
        (sparse_parts(indices=[0], indptr=[0, 10**6, 1, 1]), "damaged"),
        (sparse_parts(indices=[0], indptr=[0, 1, 1, 1], data=[np.nan]), "got nan"),
        ("04 03 00 02 01 00", "MBF data is cut short"),
        ("04 03 00 01 04 00", "row 0, col 4 is outside"),
        ("04 03 00 02 01 00 01 00", "only 1 differ"),
        ("https://example.org/board.txt", "never fetched"),
        ("?b=43&m=80", "cut short"),
        ("?b=43&m=80z", "unknown character 'z'"),
        ("?b=43&m=809", "outside"),
        ("?b=4&m=0", "b must be"),
        ("?b=9999999999&m=0", "past the dense limit"),
        ("?b=43&m=808\n?b=43&m=8\n", "line 2: .*cut short"),
        ("9x9n10#12345", "holds no layout"),
        ("9x9:r10,u,0a1b", "holds no layout"),
        ("4x3n3:401", "says 3 mines, but holds 2"),
        ("4x3:4,0,401", "first click 4,0 is outside"),
        (b"\x00\x01\x02\x03\x04", "no known format"),
        (gzip.compress(b"*.\n", mtime=0)[:-3], "gzip file is damaged"),
    ],
    ids=lambda content: repr(content[:30]),
)
def test_faults_are_named_before_memory_is_taken(content, cause):
    tracemalloc.start()
    try:
        with pytest.raises(ms.FormatError, match=rf"^the input: .*{cause}"):
            ms.read_layout(file(content))
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "big", "wb") as sparse:
        sparse.write(b"." * 2**14)
        sparse.truncate(4 * 2**30 + 1)
    with pytest.raises(ms.FormatError, match="past the limit of 4,294,967,296 bytes"):
        ms.read_layout(tmp_path / "big")


def test_the_callers_shape_serves_for_coordinates_and_checks_the_rest():
    assert_same(ms.read_layout(file("row,col\n0,1\n2,3\n"), shape=(3, 4)), BOARD)
    for content in ("# shape: 3 4\nrow,col\n", ".*..\n....\n...*\n"):
        with pytest.raises(ms.FormatError, match="3 rows by 4 columns, not 4 rows by 3"):
            ms.read_layout(file(content), shape=(4, 3))


def test_sources(tmp_path):
    path = tmp_path / "board.txt"
    path.write_text(".*..\n....\n...*\n")
    with path.open() as text, path.open("rb") as binary:
        for source in (path, str(path), text, binary, "?b=43&m=808", "4x3:401", "0403000201000302"):
            assert_same(ms.read_layout(source), BOARD)
    with pytest.raises(FileNotFoundError):
        ms.read_layout(str(tmp_path / "missing.txt"))
    with pytest.raises(ms.FormatError, match="a source is a path"):
        ms.read_layout(BOARD)


@pytest.mark.parametrize(
    ("size", "shape"),
    [("1", (9, 9)), ("2", (16, 16)), ("3", (16, 30)), ("0812", (12, 8)), ("812", (12, 8))],
)
def test_link_sizes(size, shape):
    found = ms.read_layout(f"?b={size}&m=" + "g".ljust(-(-shape[0] * shape[1] // 5), "0"))
    assert (found.shape, np.argwhere(found).tolist()) == (shape, [[0, 0]])


@pytest.mark.parametrize("settings", ["4", "4n1", "4x4n1X1Y2", "4x4n1aX1Y2", "4X4"])
def test_the_settings_of_a_game_id(settings):
    assert_same(ms.read_layout(f"{settings}:u8000"), layout("*... .... .... ...."))


@pytest.mark.parametrize(("mines", "settings"), [(0, b"4x3:"), (3, b"4x3n3:"), (4, b"4x3:")])
def test_a_game_id_states_only_a_count_that_mines_accepts(mines, settings):
    board = np.arange(12).reshape(3, 4) < mines
    assert saved(ms.write_layout, board, format="tatham").startswith(settings)


def masked(mines):
    """Tatham's mask, in plain Python."""

    def xor(part, seed):
        hashes = (hashlib.sha1(seed + str(n).encode()).digest() for n in range(len(part)))
        return bytes(a ^ b for a, b in zip(part, b"".join(hashes), strict=False))

    data = np.packbits(mines).tobytes()
    first = xor(data[: len(data) // 2], data[len(data) // 2 :])
    number = int.from_bytes(first + xor(data[len(data) // 2 :], first), "big")
    number = number >> (-mines.size % 8) << (-mines.size % 4)
    return f"{number:0{-(-mines.size // 4)}x}"


@pytest.mark.parametrize("shape", [(1, 1), (2, 4), (3, 3), (9, 9), (16, 30), (61, 67)])
def test_masked_game_ids(shape):
    mines = np.random.default_rng(0).random(shape) < 0.2
    board = read_board(f"{shape[1]}x{shape[0]}:{shape[1] - 1},0,m{masked(mines)}")
    assert_same(board.layout, mines)
    assert board.click == (0, shape[1] - 1)


@pytest.mark.parametrize(
    ("shape", "mines"), [((75, 80), 0x0304), ((254, 255), 5), ((139, 31), 2049)]
)
def test_mbf_that_begins_like_another_format(shape, mines):
    board = (np.arange(shape[0] * shape[1]) < mines).reshape(shape)
    assert_same(ms.read_layout(file(saved(ms.write_layout, board, format="mbf"))), board)


def test_a_saved_game_gives_its_layout_or_its_position(tmp_path):
    game, path = ms.Game((9, 9), 10, seed=3), tmp_path / "game"
    game.save(path)
    with pytest.raises(ms.FormatError, match="no layout yet"):
        ms.read_layout(path)
    game.reveal(4, 4)
    game.save(path)
    assert_same(ms.read_layout(path), game.layout)
    found, mines = ms.read_position(path)
    assert_same(found, game.view())
    assert mines == 10
