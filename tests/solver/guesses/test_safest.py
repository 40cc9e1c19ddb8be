import numpy as np

import minesweeper_np as ms
from minesweeper_np.solver.guesses.safest import safest_cells
from tests.solver.brute import picture


def safest(text, mines, noise=0.0):
    views = picture(text)[None]
    chances = ms.probabilities(views, mines)
    chances *= 1 + noise * np.random.default_rng(0).random(views.shape)
    return safest_cells(views, chances)[0]


def test_the_lowest_risk_wins_and_a_flag_counts_as_covered():
    assert safest(".1F1.", 2) == 2


def test_ties_go_to_a_corner_then_to_an_edge_whatever_the_rounding():
    assert safest("1.... ..... ..... .....", 3, noise=1e-13) == 4
    assert safest("*...* ..... ..... *...*", 6, noise=1e-13) == 1


def test_a_certain_cell_beats_a_nearly_certain_one():
    assert safest_cells(picture("...")[None], np.array([[[1e-300, 0, 1]]])) == [1]


def test_a_finished_position_has_no_cell():
    assert safest("1*", 1) == -1
