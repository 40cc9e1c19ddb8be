from pathlib import Path

import pytest

import minesweeper_np as ms
from tests.play.own_strategies import any_covered

SAMPLES = Path(__file__).parent / "samples"
ENDINGS = ["csv", "json"]
ADJUSTED = [0.89378, 0.76115, 0.89378, 0.84396, 0.62273, 0.87583]  # in the samples of format 2


@pytest.mark.parametrize("ending", ENDINGS)
def test_pandas_opens_a_result(tmp_path, ending):
    pandas = pytest.importorskip("pandas")
    result = ms.simulate("simple", (5, 5), 3, games=30, seed=2**64 - 1, index=7, review=True)
    result.save(path := tmp_path / f"games.{ending}")
    table = getattr(pandas, f"read_{ending}")(path)
    for name, column in result.columns().items():
        assert table[name].tolist() == pytest.approx(column.tolist(), abs=1e-6)
    assert (int(table["seed"][0]), table["version"][0]) == (2**64 - 1, ms.__version__)
    assert ms.Result.load(path) == result


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_comparison_is_read_back(tmp_path, ending):
    layouts = [[[0, 1, 0, 0]], [[0, 1, 0, 1]]]
    strategies = {'=HYPERLINK("x,y")': any_covered, "'gré": "greedy"}
    comparison = ms.compare(strategies, layouts=layouts, start=(0, 0))
    comparison.save(path := tmp_path / f"games.{ending}")
    assert ms.Comparison.load(path) == comparison
    assert ending == "json" or "\"'=HYPERLINK" in path.read_text(encoding="utf-8")
    with pytest.raises(ms.FormatError, match="holds 2 results"):
        ms.Result.load(path)


@pytest.mark.parametrize("name", ["result-v1.csv", "result-v1.json", "checkpoint-v1.txt"])
def test_the_samples_of_each_format_version_are_read(name):
    result = ms.Result.load(SAMPLES / name)
    assert (result.settings.strategy, result.settings.shape, result.seed) == ("simple", (5, 6), 12)
    assert result.index.tolist() == [3, 4, 5, 6, 7, 8]
    assert result.won.tolist() == [True, False, True, True, True, True]
    assert result.opened.tolist() == [26, 2, 26, 26, 26, 26]
    assert result.guesses.tolist() == [1, 2, 2, 2, 2, 2]
    assert (result.bbbv == ms.board_stats(ms.generate(6, (5, 6), 4, seed=12, index=3)).bbbv).all()


@pytest.mark.parametrize("name", ["result-v1.csv", "result-v1.json", "checkpoint-v1.txt"])
def test_format_1_leaves_the_newer_fields_unknown(name):
    result = ms.Result.load(SAMPLES / name)
    assert (result.adjusted, result.adjusted_rate, result.needless, result.losses) == (None,) * 4
    assert result.settings.revision == 1


@pytest.mark.parametrize("name", ["result-v2.csv", "result-v2.json", "checkpoint-v2.txt"])
def test_the_samples_of_format_2_have_the_review_and_the_luck(name):
    result = ms.Result.load(SAMPLES / name)
    again = ms.simulate("simple", (5, 6), 4, games=6, seed=12, index=3, review=True)
    for column in ("index", "won", "opened", "bbbv", "guesses", "needless", "loss"):
        assert result.columns()[column].tolist() == again.columns()[column].tolist()
    assert result.adjusted.tolist() == pytest.approx(ADJUSTED)
    assert result.settings.revision == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda result: ms.Result.load(True),
        lambda result: ms.Result.save_all("games.csv", result),
        lambda result: result.save(None),
        lambda result: ms.Comparison(result),
        lambda result: ms.Comparison([result, result])[None],
        lambda result: ms.sweep("simple", (4, 4), result.won[0, ...], games=1),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(ms.MinesweeperError):
        call(ms.Result.load(SAMPLES / "result-v1.csv"))


def test_decimal_commas_are_read(tmp_path):
    text = (SAMPLES / "result-v2.csv").read_text().replace(",", ";").replace(";0.", ";0,")
    (path := tmp_path / "games.csv").write_text(text)
    assert ms.Result.load(path).adjusted.tolist() == pytest.approx(ADJUSTED)


def test_a_table_saved_by_a_spreadsheet_is_read(tmp_path):
    heading, *rows = (SAMPLES / "result-v1.csv").read_text().replace("True", "TRUE").splitlines()
    text = "\r\n".join([heading, *reversed(rows), ",,,", ""]).replace(",", ";")
    (path := tmp_path / "games.csv").write_text(text, encoding="utf-8-sig", newline="")
    assert ms.Result.load(path) == ms.Result.load(SAMPLES / "result-v1.csv")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("result-v1.csv", ",1\n", ",9\n", "format is 9"),
        ("result-v1.csv", ",12,", ",1.2E+19,", "seed must be an integer"),
        ("result-v1.csv", "\n4,", "\n3,", "game 3 is there twice"),
        ("result-v1.csv", "True", "yes", "true or false"),
        ("result-v1.csv", "format_version", "other", "no column 'format_version'"),
        ("result-v1.csv", "bbbv", "3bv", "no column 'bbbv'"),
        ("result-v1.json", '"format_version": 1', '"format_version": 9', "format is 9"),
        ("result-v1.json", "[3,", "[", "differ in length"),
        ("result-v1.json", "}", "", "cannot be read"),
        ("checkpoint-v1.txt", '"format_version": 1', '"format_version": 9', "format 9"),
        ("checkpoint-v1.txt", '"rows": 5', '"rows": -5', "damaged"),
    ],
)
def test_damaged_and_newer_files_are_refused(tmp_path, name, old, new, message):
    (tmp_path / name).write_text((SAMPLES / name).read_text().replace(old, new))
    with pytest.raises(ms.FormatError, match=message):
        ms.Result.load(tmp_path / name)


def test_a_table_that_is_cut_anywhere_is_refused(tmp_path):
    ms.compare(["random", "simple"], (4, 4), 2, games=2, seed=1).save(path := tmp_path / "a.csv")
    text = path.read_text()
    for end in range(len(text) - 1):
        path.write_text(text[:end])
        with pytest.raises(ms.FormatError):
            ms.Result.load_all(path)


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(ms.FormatError, match=r"\.csv or \.json"):
        ms.Result.load(SAMPLES / "result-v1.csv").save(tmp_path / "games.xlsx")


def test_names_stay_text_in_a_csv_file(tmp_path):
    pandas = pytest.importorskip("pandas")
    misread, plain = ["0.10", "1-2", "1e3", "50%", "NA", "None", "TRUE"], ["2ply", "e", "nano"]
    comparison = ms.compare(dict.fromkeys(misread + plain, "random"), (3, 3), 1, games=1)
    comparison.save(path := tmp_path / "games.csv")
    assert pandas.read_csv(path)["strategy"].tolist() == [f"'{n}" for n in misread] + plain
    assert ms.Comparison.load(path) == comparison


def test_only_results_are_saved(tmp_path):
    with pytest.raises(ms.MinesweeperError, match="only results"):
        ms.Result.save_all(tmp_path / "games.csv", ["greedy"])
