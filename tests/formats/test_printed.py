"""All that is written or printed reads back the same, and no position passes for a layout."""

import io
import json

import numpy as np
import pytest
import scipy.sparse

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from minesweeper_np.formats import read_board
from minesweeper_np.render.text import view_text
from tests.formats.pictures import assert_same, file


def games(count):
    """Games of many shapes after a few moves, with some wrong flags. Some are won or lost."""
    rng = np.random.default_rng(0)
    for seed in range(count):
        shape = tuple(rng.integers(1, 12, 2))
        game = ms.Game(shape, rng.integers(np.prod(shape) // 3 + 1), seed=seed)
        for move in rng.choice([game.reveal, game.reveal, game.flag], rng.integers(6)):
            move(*rng.integers(shape))
        if game.status == ms.Status.PLAYING and seed % 2:
            game.deduce("single")
        yield game


def windows(count, *statuses):
    rng = np.random.default_rng(1)
    for game in games(count):
        if game.status in (statuses or [ms.Status.PLAYING]):
            for top, left in rng.integers(game.shape, size=(3, 2)):
                rows, cols = rng.integers(1, 8, 2)
                yield game.view()[top : top + rows, left : left + cols]


def test_a_printed_game_reads_back_as_its_view():
    statuses = set()
    for game in games(400):
        view, text = game.view(), str(game)
        assert np.array_equal(ms.read_position(file(text))[0], view), text
        if game.status in (ms.Status.WON, ms.Status.LOST):
            assert np.array_equal(ms.read_layout(file(text)), game.layout), text
        statuses.add(game.status)
    assert len(statuses) == 4


def test_a_game_that_was_lost_on_many_mines_at_once_reads_back():
    for seed in range(30):
        game = ms.Game((9, 9), 20, seed=seed)
        game.reveal(4, 4)
        game.reveal_many(*np.argwhere(game.layout)[:: seed % 5 + 1].T)
        assert_same(ms.read_position(file(str(game)))[0], game.view())


def test_a_position_never_passes_for_a_layout():
    game = ms.Game((9, 9), 10, seed=69)
    game.reveal(0, 0)
    game.deduce("single")
    for view in (game.view(), *(game.view() for game in games(200)), *windows(150)):
        if not ((view == ms.Cell.COVERED).any() and ((view > 0) & (view < 9)).any()):
            continue
        ms.write_position(written := io.StringIO(), view, format="csv")
        for text in (view_text(view), f"A game\n{view_text(view)}", written.getvalue()):
            with pytest.raises(ms.FormatError, match="a position, not a layout"):
                ms.read_layout(file(text))
            assert read_board(file(text)).layout is None, text


@pytest.mark.parametrize("cut_edges", [None, True])
@pytest.mark.parametrize("format", ["printed", "txt", "csv", "tsv", "json"])
def test_a_window_reads_back(format, cut_edges):
    for view in windows(200):
        text = view_text(view)
        if format != "printed":
            ms.write_position(written := io.StringIO(), view, format=format)
            text = written.getvalue()
        assert np.array_equal(ms.read_position(file(text), cut_edges=cut_edges)[0], view), text


def test_a_printed_window_of_a_finished_game_reads_back():
    for view in windows(300, ms.Status.WON, ms.Status.LOST):
        for cut_edges in (None, True):
            found = ms.read_position(file(view_text(view)), cut_edges=cut_edges)[0]
            assert np.array_equal(found, view), view_text(view)


def test_the_total_of_a_command_settles_a_reading(tmp_path, capsys):
    (path := tmp_path / "position.txt").write_text("F1__\n11__\n")
    assert main(["solve", str(path)]) != 0
    assert "2 readings fit" in capsys.readouterr().err
    assert main(["solve", str(path), "--mines", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["safe"] == [[0, 2], [1, 2]]
    assert main(["convert", str(path), "-", "--to", "mine", "--mines", "2"]) == 0
    assert capsys.readouterr().out == "4x2x2\nF1HH\n11HH\n"


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_sheet_with_blank_covered_cells_keeps_every_row(delimiter):
    rng = np.random.default_rng(2)
    for shape in rng.integers(3, 9, (60, 2)):
        mines = rng.random(shape) < 0.25
        view = np.where(~mines & (rng.random(shape) < 0.4), ms.count_mines(mines), 9)
        text = "".join(delimiter.join(map(str, row)) + "\n" for row in view).replace("9", "")
        if view.min() < 9:
            assert np.array_equal(ms.read_position(file(text))[0], view), text


def test_no_row_of_a_window_is_taken_for_a_comment(tmp_path, capsys):
    (path := tmp_path / "window.txt").write_text("##21\n##1.\n111.\n" + "....\n" * 4)
    assert main(["solve", str(path), "--cut-edges", "all", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["certain_mines"]) == (7, [[1, 1]])


@pytest.mark.parametrize("shape", [(41, 9), (9, 101), (10**6, 10**6)])
def test_the_corner_of_a_large_game_is_a_window(shape):
    game = ms.Game(shape, 60, seed=1)
    game.reveal(0, 0)
    board = read_board(file(str(game)))
    assert_same(board.view, game.view(slice(40), slice(100)))
    assert board.cut_edges == ("bottom",) * (shape[0] > 40) + ("right",) * (shape[1] > 100)
    with pytest.raises(ms.FormatError, match="a position, not a layout"):
        ms.read_layout(file(str(game)))


@pytest.mark.parametrize(
    ("window", "mines", "edges"), [("0:9 0:9", 10, ()), ("2:9 0:5", None, ("top", "right"))]
)
def test_all_that_reveal_prints_reads_back(window, mines, edges, capsys):
    board = ["--rows", "9", "--cols", "9", "--mines", "10", "--seed", "3"]
    assert main(["reveal", "4", "4", *board, "--window", *window.split()]) == 0
    text = capsys.readouterr().out
    found = read_board(file(text), prefer="position")
    assert (found.mines, found.cut_edges) == (mines, edges)
    assert text.endswith(f"{window}\n{view_text(found.view)}\n")


def test_a_data_set_gives_its_positions_and_layouts(tmp_path):
    path, board = tmp_path / "set.jsonl", ["--rows", "6", "--cols", "7", "--mines", "6"]
    assert main(["positions", "--count", "12", *board, "--seed", "1", "-o", str(path)]) == 0
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for record in records:
        view, mines = ms.read_position(file(json.dumps(record)))
        assert (view_text(view), mines) == (record["board"], 6)
    layouts = [ms.read_layout(file(record["layout"])) for record in records]
    assert_same(ms.read_layouts(path), np.stack(layouts))
    with pytest.raises(ms.FormatError, match="has 5 of the 12 lines"):
        ms.read_layouts(file("\n".join(map(json.dumps, records[:5]))))


def test_a_list_of_mines_notices_every_cut():
    layout = scipy.sparse.coo_array(([1, 1, 1], ([5, 70, 71], [3, 12, 321859])), shape=(99, 10**6))
    ms.write_layout(written := io.BytesIO(), layout, format="coordinates")
    data = written.getvalue()
    for end in range(len(data) - 1):
        with pytest.raises(ms.FormatError):
            ms.read_layout(file(data[:end]))
    for whole in (data, data.rstrip(), data.replace(b"# mines: 3\n", b"")):
        assert ms.read_layout(file(whole)).col.tolist() == [3, 12, 321859]
