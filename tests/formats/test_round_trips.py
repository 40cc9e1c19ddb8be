"""What is written reads back the same, and damage gives only a FormatError."""

import contextlib
import io

import numpy as np
import pytest
import scipy.sparse

import minesweeper_np as ms
from minesweeper_np.formats import read_board
from minesweeper_np.formats.text.letter_boards import read_letter_board
from minesweeper_np.formats.writing import FORMULA_FORMATS, LAYOUT_FORMATS, POSITION_FORMATS
from tests.formats.pictures import assert_same, file, layout, view

SMALL_SHAPES = [(1, 1), (1, 2), (2, 1), (2, 2), (1, 4), (4, 1), (3, 2), (2, 3)]
LARGER_SHAPES = [(9, 9), (16, 16), (16, 30), (30, 16), (1, 8), (8, 2), (5, 101), (254, 255)]


def written(write, *board, format):
    write(output := io.BytesIO(), *board, format=format)
    return output.getvalue()


def some_layouts():
    for rows, cols in SMALL_SHAPES:
        for bits in range(2 ** (rows * cols)):
            yield (bits >> np.arange(rows * cols) & 1).astype(bool).reshape(rows, cols)
    rng = np.random.default_rng(1)
    for shape in LARGER_SHAPES:
        for density in (0, 0.2, 1):
            yield rng.random(shape) < density


def some_positions():
    rng = np.random.default_rng(2)
    for shape in [*SMALL_SHAPES, (1, 5), (2, 5), (3, 3)] * 12 + LARGER_SHAPES:
        mines = rng.random(shape) < rng.random() * 0.6
        covered = mines | (rng.random(shape) < rng.random())
        codes = np.where(rng.random(shape) < rng.random() ** 2, 10, 9)
        yield np.where(covered, codes, ms.count_mines(mines)).astype(np.uint8), int(mines.sum())


@pytest.mark.parametrize("format", LAYOUT_FORMATS)
def test_layouts_read_back_by_content_alone(format):
    for mines in some_layouts():
        if (format == "tatham" and mines.size < 9) or (format == "link" and max(mines.shape) > 100):
            with pytest.raises(ms.FormatError, match=r"at least 9 cells|at most 100 cells"):
                written(ms.write_layout, mines, format=format)
            continue
        assert_same(ms.read_layout(file(written(ms.write_layout, mines, format=format))), mines)


@pytest.mark.parametrize("format", ["txt", "csv", "tsv", "json", "npy"])
def test_stacks_read_back(format):
    rng = np.random.default_rng(3)
    for shape in SMALL_SHAPES * 4 + LARGER_SHAPES[:4]:
        for count in (1, 2, 3):
            stack = rng.random((count, *shape)) < 0.5
            data = written(ms.write_layout, stack, format=format)
            assert_same(ms.read_layouts(file(data)), stack)


READ_POSITIONS = [name for name in POSITION_FORMATS if name not in FORMULA_FORMATS]


@pytest.mark.parametrize("format", READ_POSITIONS)
def test_positions_read_back(format):
    for position, mines in some_positions():
        data = written(ms.write_position, position, mines, format=format)
        found, total = ms.read_position(file(data, f"position.{format}"))
        assert_same(found, position)
        assert total == (mines if format in ("mine", "json") else None)


@pytest.mark.parametrize("ending", [".txt", ".CSV", ".tsv", ".json", ".npy", ".npz", ".mbf"])
def test_the_ending_picks_the_format_for_any_kind_of_array(tmp_path, ending):
    mines, path = layout(".*.. .... *..*"), tmp_path / f"board{ending}"
    kinds = (np.asfortranarray(mines), mines.astype(float), mines.tolist(), mines.T.copy().T)
    for kind in (*kinds, mines[None], scipy.sparse.csc_matrix(mines)):
        ms.write_layout(path, kind)
        found = ms.read_layout(str(path))
        assert_same(found, mines)
        assert scipy.sparse.issparse(found) or found.flags.writeable


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".npz"])
def test_a_huge_sparse_layout_stays_sparse(tmp_path, ending):
    side, path = 2 * 10**9, tmp_path / f"huge{ending}"
    rows, cols = [side - 1, 5, 5, 7], [side - 1, 3, 3, 7]
    ms.write_layout(path, scipy.sparse.coo_array(([1, 1, 1, 0], (rows, cols)), shape=(side, side)))
    found = ms.read_layout(path)
    assert (found.format, found.dtype, found.shape) == ("coo", bool, (side, side))
    assert (found.row.tolist(), found.col.tolist()) == ([5, side - 1], [3, side - 1])


@pytest.mark.parametrize(
    ("name", "board", "cause"),
    [
        ("a.mbf", np.zeros((256, 2), bool), "at most 255 cells per side"),
        ("a.mbf", np.zeros((2, 2, 2), bool), "cannot hold 2 layouts"),
        ("a.npz", np.zeros((2, 2, 2), bool), "cannot hold 2 layouts"),
        ("a.txt", np.zeros((0, 2, 2), bool), "cannot hold a stack of no layouts"),
        ("a.mine", [[0, 1]], "cannot hold a layout"),
        ("a.txt", scipy.sparse.coo_array((10**6, 10**6)), "past the dense limit"),
        ("a.xlsx", [[0, 1]], "ending must be one of"),
        ("a.txt", [[0, 2]], "only 0 and 1"),
    ],
)
def test_a_refused_layout_leaves_the_old_file(tmp_path, name, board, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(ms.MinesweeperError, match=cause):
        ms.write_layout(tmp_path / name, board)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "position", "mines", "cause"),
    [
        ("a.mbf", "1x", 1, "cannot hold a position"),
        ("a.mine", "1x", None, "needs the total"),
        ("a.mine", "1X", 1, "finished game"),
        ("a.txt", "1X", 1, "finished game"),
        ("a.mine", "1x", 3, "mines must be from 0 to 2"),
    ],
)
def test_a_refused_position_writes_nothing(tmp_path, name, position, mines, cause):
    with pytest.raises(ms.MinesweeperError, match=cause):
        ms.write_position(tmp_path / name, view(position), mines)
    assert not list(tmp_path.iterdir())


MINES = np.random.default_rng(4).random((5, 7)) < 0.3
POSITION = np.where(MINES, 9, ms.count_mines(MINES))
SAMPLES = {
    **{f"layout.{to}": written(ms.write_layout, MINES, format=to) for to in LAYOUT_FORMATS},
    **{f"view.{to}": written(ms.write_position, POSITION, 9, format=to) for to in READ_POSITIONS},
    "labels.csv": b"Title\n,0,1,2\n0,1.0,0.0,0.0\n1,0.0,0.0,1.0\n",
    "letters.json": b'{"board": [["E", "M"], ["1", "E"]], "click": [0, 0]}',
    "letters.txt": "2 3\r\nE M E\r\n1 1 E\r\n".encode("utf-16"),
    "spaces.txt": b"1*1 \n1121\n  1*\n",
    "contest.txt": b"2\n2\n*.\n..\n3\n...\n.*.\n...\n",
    "hex.txt": b"03 02 00 01 02 01",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_only_a_format_error(name):
    rng, data = np.random.default_rng(5), SAMPLES[name]
    damaged = [data[:end] for end in range(0, len(data), len(data) // 60 + 1)]
    for _ in range(80):
        start = rng.integers(len(data))
        noise = rng.bytes(1) if rng.random() < 0.5 else bytes([rng.choice(list(b'\n ,"[#-09ex'))])
        damaged.append(data[:start] + noise * rng.integers(3) + data[start + rng.integers(3) :])
    for content in damaged:
        for read in (read_board, ms.read_position, read_letter_board):
            with contextlib.suppress(ms.FormatError):
                read(file(content, name))


@pytest.mark.parametrize(
    "name",
    [f"layout.{to}" for to in ("json", "npy", "npz", "mbf", "link", "tatham")]
    + [f"view.{to}" for to in ("mine", "json", "npy")],
)
def test_a_format_that_knows_its_length_notices_every_cut(name):
    data = SAMPLES[name] if name[-3:] in ("npy", "npz", "mbf") else SAMPLES[name].rstrip()
    read = ms.read_layout if name.startswith("layout") else ms.read_position
    for end in range(len(data)):
        with pytest.raises(ms.FormatError):
            read(file(data[:end], name))


@pytest.mark.parametrize("format", ["csv", "tsv"])
@pytest.mark.parametrize(
    "picture", ["1234 xxxx", "12 2F", "1x 2x 3x 4x", "22 xx 22", "21 x2", "12"]
)
def test_a_window_whose_edge_looks_like_labels_or_a_size(picture, format):
    ms.write_position(written := io.BytesIO(), view(picture), format=format)
    assert_same(ms.read_position(file(written.getvalue()))[0], view(picture))
