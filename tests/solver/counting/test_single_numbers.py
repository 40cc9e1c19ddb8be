import numpy as np

from minesweeper_np.solver.counting.single_numbers import KNOWN_MINE, UNDECIDED, settle_singles
from tests.reference import COVERED
from tests.solver.brute import picture, small_positions


def test_the_rules_run_until_nothing_changes():
    found = settle_singles(picture("1.1.1.1..")[None])
    known = found.grid.unpad(found.cells)[0, 0]
    assert known[1::2].tolist() == [KNOWN_MINE, 0, KNOWN_MINE, 0]
    assert known[-1] == UNDECIDED


def test_visits_make_the_same_rounds_as_stencils_even_on_contradictions():
    views, _ = small_positions(np.random.default_rng(0), 500, (7, 9))
    by_stencils = settle_singles(views).cells
    # Among so many untouched positions, the changes are few enough to be visited one by one.
    untouched = np.full((50_000, 7, 9), COVERED, dtype=np.uint8)
    by_visits = settle_singles(np.concatenate([views, untouched])).cells
    assert np.array_equal(by_visits[: len(by_stencils)], by_stencils)
