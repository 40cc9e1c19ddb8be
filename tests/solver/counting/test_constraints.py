"""The solver's entry, on constraints that come from no board, against brute force."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.solver.counting.constraints import Constraints, all_chances, solve_constraints
from minesweeper_np.solver.counting.frontiers import join_frontiers, number_spans
from minesweeper_np.solver.counting.sweep import key_words

CELLS, INTERIOR = 10, 3
LAYOUTS = np.arange(1 << CELLS + INTERIOR)[:, None] >> np.arange(CELLS + INTERIOR) & 1


def random_numbers(rng, copies):
    """Which cells each number touches, and a layout. Copies widen the keys and add no states."""
    while True:
        touches = rng.random((5, CELLS)) < 0.4
        missing = touches @ (layout := rng.integers(2, size=CELLS + INTERIOR))[:CELLS]
        if touches.any(axis=0).all() and ((missing > 0) & (missing < touches.sum(axis=1))).all():
            return touches.repeat(copies, axis=0), layout


def frontiers_of(touches, missing):
    cells = np.arange(CELLS)
    return join_frontiers(cells, np.zeros_like(cells), missing, *touches.nonzero())


@pytest.mark.parametrize("has_total", [False, True])
@pytest.mark.parametrize(("copies", "words"), [(1, 1), (4, 2), (10, 4), (22, 8)])
def test_any_links_give_the_chances_of_brute_force(copies, words, has_total):
    rng, widths = np.random.default_rng(copies), set()
    for _ in range(10):
        touches, layout = random_numbers(rng, copies)
        missing = touches @ layout[:CELLS]
        fits = (LAYOUTS[:, :CELLS] @ touches.T == missing).all(axis=1)
        if has_total:
            fits &= LAYOUTS.sum(axis=1) == layout.sum()
        expected = LAYOUTS[fits].mean(axis=0)
        frontiers = frontiers_of(touches, missing)
        widths.update(key_words(frontiers, number_spans(frontiers)).tolist())
        mines = layout.sum(keepdims=True) if has_total else None
        constraints = Constraints(frontiers, np.array([INTERIOR]), mines)
        exact, certain = (
            all_chances(solve_constraints(constraints, 10**6, certainty_only=only))
            for only in (False, True)
        )
        assert exact.frontier == pytest.approx(expected[frontiers.place])
        assert exact.interior == pytest.approx(expected[-1:])
        assert np.exp(exact.log_layouts) == pytest.approx([fits.sum()])
        for chance in (0, 1):
            assert np.array_equal(certain.frontier == chance, expected[frontiers.place] == chance)
            assert (certain.interior == chance) == (expected[-1] == chance)
    assert words in widths


def test_a_wide_frontier_leaves_the_last_bits_of_other_positions_alone():
    layouts = ms.generate(30, (16, 30), 130, seed=1)
    shown = ~layouts & (np.random.default_rng(0).random(layouts.shape) < 0.15)
    deducer = Deducer.of(layouts, ~shown)
    deducer.run("single")
    stack = deducer.constraints(np.arange(30))
    frontiers = stack.frontiers
    assert set(key_words(frontiers, number_spans(frontiers))) == {1, 2}
    together, *apart = (
        all_chances(solve_constraints(part, 10**6, certainty_only=False)).frontier
        for part in (stack, *map(stack.select, np.identity(30, dtype=bool)))
    )
    assert np.array_equal(together, np.concatenate(apart))
