"""The plain loops for one position give the stages' results, to the bit."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.solver.counting.alone import solve_alone
from tests.solver.brute import scattered, small_positions
from tests.solver.played import played_positions


def positions(kind):
    rng = np.random.default_rng(0)
    if kind == "played":
        return played_positions(800, (16, 30), 99), np.full(800, 99)
    if kind == "small":
        return small_positions(rng, 800, (4, 6))
    views, layouts = scattered(
        rng, 300, *{"webs": ((7, 7), 0.3, 0.4), "dots": ((30, 40), 0.2, 0.008)}[kind]
    )
    return views, layouts.sum(axis=(1, 2))


@pytest.mark.parametrize("kind", ["played", "small", "webs", "dots"])
def test_the_same_bits_as_in_a_stack(kind):
    views, totals = positions(kind)
    trust_flags, budget = kind == "small", 40 if kind == "small" else 10**6
    stack = ms.analyze(views, totals, trust_flags=trust_flags, max_states=budget)
    solved = 0
    for index, (view, mines) in enumerate(zip(views, totals.tolist(), strict=True)):
        if alone := solve_alone(view, mines, trust_flags, budget, SQUARE):
            solved += 1
            assert stack.exact[index]
            assert alone[0].tobytes() == stack.probabilities[index].tobytes()
            assert alone[1] == stack.log_layouts[index]
    assert solved > len(views) * (0.95 if kind == "played" else 0.3)
