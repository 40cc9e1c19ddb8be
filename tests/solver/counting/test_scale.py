"""Wide frontiers, huge counts and the budget, against exact integer arithmetic."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.counting.frontiers import find_frontiers, number_spans
from minesweeper_np.solver.counting.single_numbers import settle_singles
from minesweeper_np.solver.counting.sweep import key_words
from tests.reference import COVERED, MINE, neighbours
from tests.solver.brute import picture, scattered
from tests.solver.played import guess_positions, patchwork


@pytest.fixture(scope="module")
def views():
    return guess_positions(24, (16, 30), 99)


def count_layouts(view, mines):
    """How many layouts fit, by a row-major count with dictionaries and Python integers."""
    beside = {tuple(cell): [] for cell in np.argwhere(view >= COVERED).tolist()}
    numbers = np.argwhere(view < COVERED).tolist()
    for index, number in enumerate(numbers):
        for cell in neighbours(*number, *view.shape):
            beside.get(cell, []).append(index)
    left = Counter(index for indices in beside.values() for index in indices)
    states = {(mines, tuple(int(view[row, col]) for row, col in numbers)): 1}
    for cell, indices in beside.items():
        left.subtract(indices)
        following = Counter()
        for (spare, missing), ways in states.items():
            for mine in (1,) if view[cell] == MINE else (0, 1):
                after = list(missing)
                for index in indices:
                    after[index] -= mine
                if all(0 <= after[index] <= left[index] for index in indices):
                    following[spare - mine, tuple(after)] += ways
        states = following
    return sum(ways for (spare, _), ways in states.items() if spare == 0)


def widest_key(view):
    frontiers = find_frontiers(settle_singles(view[None]))
    return key_words(frontiers, number_spans(frontiers)).max(initial=0)


def lattice(shape, density, seed):
    """A view with a number on every other cell of every other row."""
    layout = np.random.default_rng(seed).random(shape) < density
    layout[1::2, 1::2] = False
    view = np.full(shape, COVERED, dtype=np.uint8)
    view[1::2, 1::2] = ms.count_mines(layout)[1::2, 1::2]
    return view, int(layout.sum())


def check_against_counts(view, mines, cells):
    found, total = ms.analyze(view, mines), count_layouts(view, mines)
    assert found.exact
    assert found.log_layouts == pytest.approx(math.log(total), abs=1e-10)
    for cell in cells:
        mined = view.copy()
        mined[cell] = MINE
        expected = count_layouts(mined, mines) / total
        assert found.probabilities[cell] == pytest.approx(expected, abs=1e-12)


def test_a_frontier_that_breadth_first_leaves_too_wide_for_one_word():
    views, layouts = scattered(np.random.default_rng(3), 200, (12, 7), 0.4, 0.6)
    wide = [index for index, view in enumerate(views) if widest_key(view) > 1]
    assert len(wide) >= 2
    for index in wide[:2]:
        cells = map(tuple, np.argwhere(views[index] == COVERED)[::20])
        check_against_counts(views[index], int(layouts[index].sum()), cells)


def test_a_better_order_brings_a_branching_frontier_within_the_budget():
    views, layouts = scattered(np.random.default_rng(0), 6, (30, 30), 0.2, 0.3)
    view, mines = views[0], layouts[0].sum()
    chances = ms.probabilities(view, mines, max_states=250_000)  # too few for breadth first
    assert np.abs(ms.probabilities(view.T, mines).T - chances).max() < 1e-12


def test_a_frontier_so_long_that_it_is_counted_in_logarithms():
    check_against_counts(*lattice((165, 3), 0.5, seed=1), [(0, 0)])


def test_a_long_frontier_with_many_mines():
    check_against_counts(*lattice((3, 13), 0.5, seed=1), [(0, 0)])
    view, mines = lattice((3, 201), 0.5, seed=1)  # long enough to be counted in logarithms
    chances = ms.probabilities(view, mines)
    assert chances.sum() == pytest.approx(mines, abs=1e-8)
    beside = chances[:, :-2:2].sum(axis=0) + chances[:, 1::2].sum(axis=0) + chances[:, 2::2].sum(0)
    assert np.abs(beside - view[1, 1::2]).max() < 1e-9


def test_a_count_past_the_largest_float():
    view = np.full((50, 50), COVERED)
    assert ms.log_layouts(view, 500) == pytest.approx(math.log(math.comb(2500, 500)), rel=1e-12)
    assert np.abs(ms.probabilities(view, 500) - 0.2).max() < 1e-15


@pytest.mark.parametrize(
    ("interior", "spare"), [(0, 1), (0, 750), (0, 1499), (10**6, 3), (10**6, 1200), (50, 1548)]
)
def test_many_frontiers_under_an_extreme_total(interior, spare):
    """Each `.1.1.` holds one mine in its middle, or two at its ends."""
    copies = 1500
    view = np.append(picture(".1.1." * copies), np.full(interior, COVERED, np.uint8))[None]
    doubled = range(max(spare - interior, 0), min(copies, spare) + 1)
    ways = {k: math.comb(copies, k) * math.comb(interior, spare - k) for k in doubled}
    total = sum(ways.values())
    ends = Fraction(sum(k * count for k, count in ways.items()), total * copies)
    found = ms.analyze(view, copies + spare)
    assert found.exact
    assert found.log_layouts == pytest.approx(math.log(total), abs=1e-7)
    assert found.probabilities[0, : 5 * copies : 5] == pytest.approx(float(ends), rel=1e-10)
    assert found.probabilities.sum() == pytest.approx(copies + spare, rel=1e-12)


def test_unlikely_is_never_called_certain():
    """One frontier holds 100 to 200 mines, and the weights of those differ past a float's range."""
    view = np.full((3, 300_000), COVERED, dtype=np.uint8)
    view[1, 1:400:2] = 1
    fewest = ms.probabilities(view, 100)
    assert not fewest[:, 401:].any()
    chances = ms.probabilities(view, 200)
    assert ((chances > 0) & (chances < 1))[view == COVERED].all()
    crowded = ms.probabilities(view, 3 * (300_000 - 401) + 100)
    assert ((crowded > 0) & (crowded < 1))[view == COVERED].all()


def test_a_million_cells_with_thousands_of_frontiers():
    view, mines = patchwork(1000)
    assert len(find_frontiers(settle_singles(view[None])).size) > 2000
    chances = ms.probabilities(view, mines)
    assert chances.sum() == pytest.approx(mines, abs=1e-7)
    padded = np.pad(chances, 1)
    beside = sum(padded[r : r + 1000, c : c + 1000] for r in range(3) for c in range(3))
    assert np.abs(beside - view)[view < COVERED].max() < 1e-9


def test_a_long_chain_of_deductions():
    view = np.append(picture("1" + ".1" * 300), np.full(100_000, COVERED, np.uint8))[None]
    assert ms.probabilities(view, 151)[0, 1:603:2].tolist() == [1, 0] * 150 + [1]


def test_a_tangled_position_is_refused_or_estimated():
    (view,), (layout,) = scattered(np.random.default_rng(0), 1, (40, 40), 0.3, 0.35)
    mines = int(layout.sum())
    with pytest.raises(ms.TooComplex, match="max_states=10,000"):
        ms.probabilities(view, mines, max_states=10_000)
    found = ms.analyze(view, mines, max_states=10_000)
    assert (found.consistent, found.exact) == (True, False)
    assert found.probabilities.sum() == pytest.approx(mines)
    assert not layout[found.probabilities == 0].any()
    assert layout[found.probabilities == 1].all()


def test_estimates_are_close_and_claim_no_false_certainty(views):
    exact, rough = ms.analyze(views, 99), ms.analyze(views, 99, max_states=1)
    assert rough.consistent.all()
    assert not rough.exact.any()
    assert np.abs(rough.probabilities - exact.probabilities)[views == COVERED].mean() < 0.01
    assert np.median(np.abs(rough.log_layouts - exact.log_layouts)) < 2
    certain = np.isin(rough.probabilities, [0, 1])
    assert np.array_equal(rough.probabilities[certain], exact.probabilities[certain])


def test_a_crowded_stack_is_solved_in_smaller_groups():
    views, totals = zip(*(lattice((5, 161), 0.4, seed) for seed in range(14)), strict=True)
    views[-1][0, 0] = 4  # the others take some 700,000 states each
    stack = ms.analyze(views, totals)
    assert stack.exact.tolist() == stack.consistent.tolist() == [True] * 13 + [False]
    for index in (1, 12):
        alone = ms.analyze(views[index], totals[index])
        assert np.array_equal(stack.probabilities[index], alone.probabilities)


def test_a_stack_with_more_frontier_cells_than_are_solved_at_once():
    views = np.tile(picture(".1.1.."), (50_000, 1, 1))
    totals = np.arange(len(views)) % 3 + 1
    expected = ms.probabilities(views[:3], totals[:3])
    assert np.array_equal(ms.probabilities(views, totals), expected[totals - 1])
    assert np.array_equal(ms.certain_cells(views, totals)[1], expected[totals - 1] == 1)
    with pytest.raises(
        ms.InconsistentPosition, match=r"position 40000: the numbers near \([0-2], [0-3]\)"
    ):
        ms.probabilities([picture(".... .1.. ....")] * 40_000 + [picture(".... .16. ....")], None)
