import numpy as np

from minesweeper_np.solver.counting import single_numbers
from minesweeper_np.solver.counting.single_numbers import KNOWN_MINE, UNDECIDED, settle_singles
from tests.solver.brute import picture, small_positions


def test_the_rules_run_until_nothing_changes():
    found = settle_singles(picture("1.1.1.1..")[None])
    known = found.grid.unpad(found.cells)[0, 0]
    assert known[1::2].tolist() == [KNOWN_MINE, 0, KNOWN_MINE, 0]
    assert known[-1] == UNDECIDED


def test_visits_make_the_same_rounds_as_stencils_even_on_contradictions(monkeypatch):
    views, _ = small_positions(np.random.default_rng(0), 500, (7, 9))
    monkeypatch.setattr(single_numbers, "_CELLS_PER_VISIT", 10**9)
    by_stencils = settle_singles(views)
    monkeypatch.setattr(single_numbers, "_CELLS_PER_VISIT", 0)
    assert np.array_equal(settle_singles(views).cells, by_stencils.cells)
