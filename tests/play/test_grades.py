"""`grade`, against a list of every layout that fits."""

import itertools

import numpy as np
import pytest

import minesweeper_np as ms
from tests.solver.plain_play import wins_by_cell

SHAPE = (3, 4)
LAYOUTS = np.array(list(itertools.product([False, True], repeat=12))).reshape(-1, *SHAPE)
NUMBERS = np.where(LAYOUTS, 9, ms.count_mines(LAYOUTS))
TOTALS = LAYOUTS.sum(axis=(1, 2))


def positions(count):
    """Views with a flag here and there, their totals, and a move in each."""
    rng = np.random.default_rng(0)
    games = rng.choice(np.flatnonzero((TOTALS > 1) & (TOTALS < 6)), count)
    views = np.where(rng.random((count, *SHAPE)) < 0.25, NUMBERS[games], 9)
    views[(views == 9) & (rng.random(views.shape) < 0.1)] = ms.Cell.FLAG
    return views, TOTALS[games], rng.integers(SHAPE, size=(count, 2))


def plain_grade(view, mines, move, density):
    shown = view < 9
    fits = (view[shown] == NUMBERS[:, shown]).all(axis=1)
    weights = fits * ((density / (1 - density)) ** TOTALS if mines is None else mines == TOTALS)
    chances = np.average(LAYOUTS, axis=0, weights=weights).round(12)
    risk, least = chances[*move], chances[~shown].min()
    if view[*move] != ms.Cell.COVERED:
        return ms.Verdict.NO_MOVE, np.nan, least
    if risk in (0, 1):
        return ms.Verdict.CERTAIN_MINE if risk else ms.Verdict.SAFE, risk, least
    if least == 0:
        return ms.Verdict.NEEDLESS_GUESS, risk, least
    return ms.Verdict.RISKIER_GUESS if risk > least else ms.Verdict.SAFEST_GUESS, risk, least


@pytest.mark.parametrize("has_total", [True, False])
def test_grades_agree_with_the_layouts_that_fit(has_total):
    views, totals, moves = positions(300)
    mines, options = (totals, {}) if has_total else (None, {"density": 0.2})
    grades = ms.grade(views, mines, moves, **options)
    each = zip(views, totals if has_total else [None] * 300, moves, strict=True)
    expected = np.transpose([plain_grade(*position, 0.2) for position in each])
    np.testing.assert_allclose([grades.verdict, grades.risk, grades.least_risk], expected)
    assert set(grades.verdict.tolist()) == set(ms.Verdict)
    assert np.isnan(grades.lost).all()


def test_one_view_gets_what_it_gets_in_a_stack():
    views, totals, moves = positions(20)
    grades = ms.grade(np.asfortranarray(views), totals, moves)
    for place, position in enumerate(zip(views, totals, moves, strict=True)):
        alone = ms.grade(*position)
        assert alone.verdict is ms.Verdict(grades.verdict[place])
        np.testing.assert_equal(alone.risk, grades.risk[place])


def test_the_options_reach_the_solver():
    assert ms.grade([[10, 1, 9]], 1, (0, 2)).verdict == ms.Verdict.SAFEST_GUESS
    assert ms.grade([[10, 1, 9]], 1, (0, 2), trust_flags=True).verdict == ms.Verdict.SAFE
    assert ms.grade([[1, 9]], None, (0, 1)).verdict == ms.Verdict.CERTAIN_MINE
    assert ms.grade([[1, 9]], None, (0, 1), cut_edges="left").risk == pytest.approx(0.5)


def test_a_finished_game_and_an_empty_stack():
    grades = ms.grade([[1, ms.Cell.EXPLODED]], 1, (0, 1))
    assert (grades.verdict, np.isnan(grades.least_risk)) == (ms.Verdict.NO_MOVE, True)
    assert ms.grade(np.zeros((0, 2, 2), np.uint8), 1, np.zeros((0, 2), int)).risk.shape == (0,)


def test_a_position_with_no_exact_answer_gets_no_verdict():
    with pytest.raises(ms.TooComplex, match="max_states=1"):
        ms.grade([[9, 1, 9, 1, 9, 1, 9], [9] * 7], 3, (0, 0), max_states=1)
    with pytest.raises(ms.InconsistentPosition, match="position 1"):
        ms.grade([[[1, 9]], [[2, 9]]], 1, (0, 1))


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ((0, 2), "the col of a move must be from 0 to 1, got 2"),
        ([(0, 0), (-1, 0)], "the row of a move must be from 0 to 0, got -1"),
        ([(0, 0)] * 3, "each of the 2 positions"),
        ((0.5, 1), "must be integers"),
        (None, "must be an integer"),
    ],
)
def test_bad_moves_are_named(moves, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.grade([[[1, 9]], [[9, 1]]], 1, moves)


@pytest.mark.parametrize("trust_flags", [False, True])
def test_the_chance_lost_agrees_with_exhaustive_play(trust_flags):
    views, totals, moves = positions(60)
    analysis = ms.analyze(views, totals, trust_flags=trust_flags)
    is_small = analysis.consistent & (analysis.log_layouts < np.log(60))
    views, totals, moves = views[is_small], totals[is_small], moves[is_small]
    grades = ms.grade(views, totals, moves, search=True, trust_flags=trust_flags)
    for view, mines, move, lost in zip(views, totals, moves, grades.lost, strict=True):
        if view[*move] != ms.Cell.COVERED:
            assert np.isnan(lost)
            continue
        layouts = ms.list_layouts(view, mines, trust_flags=trust_flags)
        wins = wins_by_cell(view.clip(max=9), layouts)
        assert lost == pytest.approx((max(wins.values()) - wins[*move]) / len(layouts))
    assert (grades.lost > 0).any()


def test_past_the_search_only_a_safe_move_has_a_chance_lost():
    view = np.full((9, 9), 9)
    view[0, 0] = 0
    lost = ms.grade([view, view], 10, [(0, 1), (5, 5)], search=True).lost
    np.testing.assert_array_equal(lost, [0, np.nan])
    assert ms.grade([[9, 1, 9, 9, 9]], None, (0, 0), search=True).lost >= 0
    for options in [{"density": 0.2}, {"cut_edges": ["left"]}]:
        assert np.isnan(ms.grade([[9, 1, 9, 9, 9]], None, (0, 0), search=True, **options).lost)
