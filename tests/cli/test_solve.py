import io
import json

import numpy as np
import pytest

from minesweeper_np.cli.main import main
from tests.solver.played import patchwork, played_positions

CERTAIN = "4x2x2\n1HHH\n1HHF\n"
GUESS = "4x3x3\n1HHH\nHHHH\nHHHH\n"


@pytest.fixture
def solve(tmp_path, capsys):
    def run(text, *options):
        path = tmp_path / "position"
        path.write_text(text)
        return main(["solve", str(path), *options]), *capsys.readouterr()

    return run


def test_text_leads_with_the_move_and_its_proof(solve):
    status, out, _ = solve("1xx\n", "--mines", "1")
    assert status == 0
    assert out.splitlines() == [
        "move: (0, 2), which is certainly safe (difficulty 1)",
        "- The 1 at (0, 0) touches only 1 covered cell, so (0, 1) is a mine.",
        "- The board's only mine is found, so (0, 2) is safe.",
        "",
        "  |  0  1  2",
        "0 |  1  * >S",
        "two digits: the chance of a mine in percent   S: safe   *: mine   >: the move",
        "",
        "1 x 3 with 1 mine: exact",
        "safe cells: (0, 2)",
        "certain mines: (0, 1)",
        "",
        "exactly one solution, with * for a mine:",
        ".*.",
    ]
    proof = json.loads(solve("1xx\n", "--mines", "1", "--json")[1])["proof"]
    assert (proof["cell"], proof["difficulty"], proof["uses_total"]) == ([0, 2], 1, True)
    assert [step["clues"] for step in proof["steps"]] == [[[0, 0]], []]


@pytest.mark.parametrize(
    ("text", "options", "solution"),
    [
        ("xxx\n121\n", [], ["*.*", "..."]),
        ("xxx\n121\n", ["--density", "0.01"], ["*.*", "..."]),
        ("xxx\n121\n", ["--cut-edges", "bottom"], None),
        ("1xx\n", [], None),
        ("1xx\n", ["--density", "1e-12"], None),
        ("1xx\n", ["--mines", "2"], [".**"]),
        ("4x1x2\n1HHF\n", ["--trust-flags"], [".*.*"]),
        ("4x1x2\n1HHF\n", [], None),
        ("1" + "x" * 100, ["--mines", "1"], [".*" + "." * 99]),
    ],
)
def test_the_solution_is_given_if_it_is_the_only_one(solve, text, options, solution):
    assert json.loads(solve(text, "--json", *options)[1])["solution"] == solution
    out = solve(text, *options)[1]
    assert ("exactly one solution" in out) == bool(solution)
    assert max(map(len, out.splitlines())) <= 100


def test_a_file_with_no_total_says_what_was_assumed(solve):
    assert "with chance 0.5;" in solve("1xx\n")[1]
    result = json.loads(solve(GUESS, "--density", "0.2", "--json")[1])
    assert (result["mines"], result["density"], result["probabilities"][2][3]) == (None, 0.2, 0.2)
    window = json.loads(solve("1xx\n", "--cut-edges", "all", "--json")[1])
    assert window["probabilities"] == [[0, 0.125, 0.5]]


def test_an_easier_cell_than_the_move_is_named(solve):
    out = solve("xx1xxx1x1\n", "--mines", "2")[1]
    assert out.startswith("move: (0, 0), which is certainly safe (difficulty 2)")
    assert "easier to see" in out


@pytest.mark.parametrize("side", [None, 150])
def test_any_board_fits_100_columns(side, tmp_path, capsys):
    view, mines = patchwork(side) if side else (played_positions(1, (16, 30), 99)[0], 99)
    np.save(tmp_path / "view.npy", view)
    assert main(["solve", str(tmp_path / "view.npy"), "--mines", str(mines)]) == 0
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) <= 100
    assert ">S" in out
    assert ("rows 0 to 29 and columns" in out) == bool(side)


def test_a_guess_comes_with_its_risk_and_candidates(solve):
    result = json.loads(solve(GUESS, "--json")[1])
    row, col = result["move"]
    assert result["risk"] == pytest.approx(result["probabilities"][row][col])
    assert result["candidates"][0]["cell"] == result["move"]
    assert (result["safe"], result["exact"], result["mines"]) == ([], True, 3)
    out = solve(GUESS)[1]
    assert result["reason"] in " ".join(out.split())
    assert result["proof"] is None
    assert "score" not in out


def test_flags_can_be_trusted_and_the_total_replaced(solve):
    assert json.loads(solve(CERTAIN, "--json")[1])["safe"] == []
    trusting = json.loads(solve(CERTAIN, "--json", "--trust-flags")[1])
    assert trusting["safe"] == [[0, 2], [0, 3], [1, 2]]
    assert trusting["move"] in trusting["safe"]
    assert len(json.loads(solve(CERTAIN, "--json", "--mines", "5")[1])["certain_mines"]) == 4


def test_an_estimate_says_so(solve):
    out = solve(GUESS, "--max-states", "1")[1]
    assert "ESTIMATED" in out
    assert "estimated risk" in " ".join(out.split())


def test_a_raised_budget_holds_for_the_move_too(solve, monkeypatch):
    monkeypatch.setattr("minesweeper_np.solver.positions.default_max_states", lambda cells: 1)
    usual, raised = (
        json.loads(solve(GUESS, "--json", *options)[1])
        for options in ([], ["--max-states", "10000000"])
    )
    assert (usual["exact"], raised["exact"]) == (False, True)
    assert "tangled" in usual["reason"]
    assert "tangled" not in raised["reason"]


def test_a_cleared_position_has_no_move(solve):
    assert "move: none" in solve("2x1x1\n1H\n")[1]


def test_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(GUESS.encode())))
    assert main(["solve", "-", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 3


def test_plot(solve, tmp_path):
    pytest.importorskip("matplotlib")
    assert solve(GUESS, "--plot", str(tmp_path / "risk.png"))[0] == 0
    assert (tmp_path / "risk.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("1xx\n", ["--density", "1"], "density must be above 0"),
        ("1xx\n", ["--density", "0.2", "--mines", "1"], "not both"),
        ("1xx\n", ["--cut-edges", "up"], "got 'up'"),
        ("1xx\n", ["--cut-edges", "all", "--mines", "1"], "--cut-edges takes no --mines"),
        ("3xx\n", ["--mines", "1"], "the 3 at (0, 0)"),
        (GUESS, ["--mines", "50"], "the total is 50"),
        (GUESS, ["--mines", "-1"], "got -1"),
        (GUESS, ["--plot", "risk.doc"], "risk.doc"),
    ],
)
def test_bad_input_is_one_line(solve, text, options, cause):
    status, out, err = solve(text, *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_window_explains_the_cells_past_its_edge_and_offers_no_total(solve):
    out = " ".join(solve("11?\n???\n", "--cut-edges", "top")[1].split())
    assert "(-1, 0)" in out
    assert "past a cut edge" in out
    assert "--mines" not in out
