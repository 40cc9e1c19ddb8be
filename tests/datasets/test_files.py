"""Data sets in `.npz` and `.jsonl` files."""

import io
import json
from pathlib import Path

import numpy as np
import pytest

import minesweeper_np as ms
from tests.datasets.test_sampling import plain

SAMPLES = Path(__file__).parent / "samples"
ENDINGS = ["npz", "jsonl"]


@pytest.fixture(scope="module")
def data():
    return ms.positions(60, (5, 7), 6, seed=2**64 - 1)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_data_set_comes_back_whole(data, ending, tmp_path):
    data.save(path := tmp_path / f"set.{ending}")
    assert plain(ms.Positions.load(path)) == plain(data)
    assert list(tmp_path.iterdir()) == [path]


def test_a_set_of_over_a_million_cells_comes_back_whole(data, tmp_path):
    large = data[np.arange(31_000) % len(data)]
    large.save(tmp_path / "set.npz")
    assert np.array_equal(ms.Positions.load(tmp_path / "set.npz").views, large.views)


def test_a_jsonl_file_must_be_whole_but_may_be_joined_to_another(data, tmp_path):
    path, lines = tmp_path / "set.jsonl", []
    for part in (data[:10], data[10:]):
        part.save(path)
        lines += path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines))
    assert plain(ms.Positions.load(path)) == plain(data)
    path.write_text("".join(lines[10:40]))
    with pytest.raises(ms.FormatError, match="has 30 positions of a set of 50"):
        ms.Positions.load(path)


@pytest.mark.parametrize("name", ["v1.npz", "v1.jsonl", "v2.jsonl"])
def test_files_of_every_version_stay_readable(name):
    data = ms.Positions.load(SAMPLES / name)
    assert (len(data), data.shape, data.mines, data.settings["seed"]) == (6, (4, 5), 4, 1)
    assert np.allclose(data.probabilities, ms.probabilities(data.views, 4))
    assert np.array_equal(data.layouts, ms.generate(9, (4, 5), 4, seed=1)[data.index])


def test_numpy_opens_the_npz(data, tmp_path):
    data.save(tmp_path / "set.npz")
    with np.load(tmp_path / "set.npz") as arrays:
        assert np.array_equal(arrays["probabilities"], data.probabilities)
        assert arrays["format_version"] == 1
        assert json.loads(arrays["settings"].item())["seed"] == str(2**64 - 1)


def test_pandas_opens_the_jsonl_and_each_line_holds_its_answers(data, tmp_path):
    pandas = pytest.importorskip("pandas")
    data.save(tmp_path / "set.jsonl")
    table = pandas.read_json(tmp_path / "set.jsonl", lines=True)
    assert table["settings"][0]["seed"] == str(2**64 - 1)
    for view, line in zip(data.views, table.itertuples(), strict=True):
        assert np.array_equal(ms.read_position(io.StringIO(line.board))[0], view)
        safe, mined = (np.argwhere(mask).tolist() for mask in ms.certain_cells(view, 6))
        assert (line.safe, line.certain_mines) == (safe, mined)
        assert line.proof == str(ms.explain(view, 6) or "No cell is certainly safe.")


def test_a_file_of_guesses_names_no_safe_cell(tmp_path):
    guesses = ms.positions(60, (5, 5), 5, seed=1, kind="guess", per_game=None)
    guesses.save(path := tmp_path / "set.jsonl")
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    assert [line["safe"] for line in lines] == [[]] * 60
    assert lines[0]["settings"]["per_game"] == 0
    assert ms.Positions.load(path).settings == guesses.settings


def test_a_jsonl_file_that_an_editor_saved(tmp_path):
    text = (SAMPLES / "v1.jsonl").read_text().replace("\n", "\r\n\r\n")
    (tmp_path / "set.txt").write_bytes(text.encode("utf-8-sig"))
    loaded = ms.Positions.load(tmp_path / "set.txt")
    assert plain(loaded) == plain(ms.Positions.load(SAMPLES / "v1.npz"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:-20], "line 6 is no position"),
        (lambda text: text.replace('"move"', '"go"'), "line 1 has no 'move'"),
        (lambda text: text.replace('_version":1', '_version":3'), "format version is 3"),
        (lambda text: text.replace("#", "?", 1), "board must be 4 lines of 5"),
        (lambda text: text.replace("*", ".", 1), "position 0 has another number of mines"),
        (lambda text: text.replace('"seed":"1"', '"seed":"2"', 1), "line 2 .* settings differ"),
    ],
)
def test_a_damaged_jsonl_file_is_refused(change, message, tmp_path):
    (tmp_path / "set.jsonl").write_text(change((SAMPLES / "v1.jsonl").read_text()))
    with pytest.raises(ms.FormatError, match=message):
        ms.Positions.load(tmp_path / "set.jsonl")


def test_a_damaged_npz_file_is_refused(tmp_path):
    path, arrays = tmp_path / "set.npz", dict(np.load(SAMPLES / "v1.npz"))
    for changed, message in [
        ({"views": arrays["views"]}, "no data set"),
        (arrays | {"moves": arrays["moves"][1:]}, "'moves' must be int64 of shape"),
        (arrays | {"moves": arrays["moves"] + 9}, "a move off the board"),
        (arrays | {"settings": np.array({})}, "pickled"),
    ]:
        np.savez(path, **changed)
        with pytest.raises(ms.FormatError, match=message):
            ms.Positions.load(path)
    path.write_bytes((SAMPLES / "v1.npz").read_bytes()[:-30])
    with pytest.raises(ms.FormatError, match="damaged"):
        ms.Positions.load(path)


def test_other_endings_and_an_empty_set(data, tmp_path):
    with pytest.raises(ms.MinesweeperError, match=r"\.npz or \.jsonl"):
        data.save(tmp_path / "set.csv")
    with pytest.raises(ms.MinesweeperError, match="empty"):
        data[:0].save(tmp_path / "set.jsonl")
    data[:0].save(tmp_path / "set.npz")
    assert ms.Positions.load(tmp_path / "set.npz").views.shape == (0, 5, 7)
