"""The models of a formula are exactly the layouts, by a SAT solver and by brute force."""

import io
import itertools
import math
import re

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import main
from tests.solver.brute import picture, scattered


def written(view, mines, format):
    text = io.StringIO()
    ms.write_position(text, view, mines, format=format)
    return text.getvalue()


def cnf_models(text):
    formula = pytest.importorskip("pysat.formula").CNF(from_string=text)
    variables, clauses = map(int, re.search(r"^p cnf (\d+) (\d+)$", text, re.M).groups())
    assert (len(formula.clauses), formula.nv <= variables) == (clauses, True)
    mentions = [[variable, -variable] for variable in range(1, variables + 1)]
    with pytest.importorskip("pysat.solvers").Minisat22(formula.clauses + mentions) as solver:
        return [[literal > 0 for literal in model] for model in solver.enum_models()]


def opb_models(text):
    header, *lines = text.splitlines()
    variables, count = map(
        int, re.fullmatch(r"\* #variable= (.+) #constraint= (.+)", header).groups()
    )
    equations = [line for line in lines if not line.startswith("*")]
    assert len(equations) == count
    models = np.array(list(itertools.product([False, True], repeat=variables)))
    for line in equations:
        assert re.fullmatch(r"(\+1 x\d+ )+= \d+ ;", line)
        *terms, total = map(int, re.findall(r"(?:x|= )(\d+)", line))
        models = models[models[:, np.array(terms) - 1].sum(axis=1) == total]
    return models.tolist()


def layouts_of(view, mines, format):
    """A layout for each model, so that two models of one layout would show."""
    text = written(view, mines, format)
    legend = np.array(re.findall(r"^[c*] cell (\d+) (\d+) (\d+)$", text, re.M), dtype=int)
    layouts = []
    for model in (cnf_models if format == "cnf" else opb_models)(text):
        layout = view >= ms.Cell.MINE
        layout[legend[:, 1], legend[:, 2]] = np.array(model)[legend[:, 0] - 1]
        layouts.append(layout.tolist())
    return sorted(layouts)


@pytest.mark.parametrize("format", ["cnf", "opb"])
@pytest.mark.parametrize("shape", [(3, 4), (1, 11), (2, 5)])
def test_the_models_are_the_layouts(shape, format):
    rng = np.random.default_rng(0)
    for view, layout in zip(*scattered(rng, 12, shape, 0.3, 0.35), strict=True):
        view[layout & (rng.random(shape) < 0.2)] = ms.Cell.MINE
        view[(view == ms.Cell.COVERED) & (rng.random(shape) < 0.2)] = ms.Cell.FLAG
        for mines in (None, layout.sum()):
            assert layouts_of(view, mines, format) == sorted(ms.list_layouts(view, mines).tolist())


@pytest.mark.parametrize("format", ["cnf", "opb"])
@pytest.mark.parametrize(
    ("view", "mines"), [("3..", None), ("10 00 ..", 1), ("1..", 3), ("*..", 0)]
)
def test_a_position_that_no_layout_fits_has_no_model(view, mines, format):
    assert layouts_of(picture(view), mines, format) == []


@pytest.mark.parametrize("mines", [0, 1, 2, 3, 18, 20, 21])
def test_a_long_total_has_one_model_for_each_layout(mines):
    assert len(cnf_models(written(np.full((3, 7), 9), mines, "cnf"))) == math.comb(21, mines)


def test_a_position_with_no_covered_cell_is_refused():
    with pytest.raises(ms.FormatError, match="no covered cell"):
        written([[0, 0]], 0, "opb")


@pytest.mark.parametrize("format", ["cnf", "opb"])
def test_convert_keeps_the_total(tmp_path, capsys, format):
    source, target = tmp_path / "puzzle.mine", tmp_path / f"puzzle.{format}"
    source.write_text("3x1x2\n1HH\n")
    assert main(["convert", str(source), str(target)]) == 0
    assert target.read_text() == written([[1, 9, 9]], 2, format)
    assert capsys.readouterr().err == ""


def test_convert_trusts_a_written_mine_and_refuses_a_window(tmp_path, capsys):
    source = tmp_path / "puzzle.txt"
    source.write_text("💣1##\n", encoding="utf-8")
    assert main(["convert", str(source), "-", "--to", "opb"]) == 0
    assert capsys.readouterr().out == written([[11, 1, 9, 9]], None, "opb")
    game = ms.Game((200, 200), 6000, seed=1)
    game.reveal(0, 0)
    source.write_text(str(game))
    assert main(["convert", str(source), "-", "--to", "cnf"]) == 2
    assert "cannot hold a window" in capsys.readouterr().err
