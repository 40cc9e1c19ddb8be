"""`advise` and `best_move`."""

import numpy as np
import pytest

import minesweeper_np as ms
from tests.reference import COVERED, FLAG
from tests.solver.brute import picture, small_positions
from tests.solver.plain_play import guess_positions
from tests.solver.played import numbers_on_a_lattice


def test_a_safe_cell_comes_first_and_one_without_a_flag_before_that():
    advice = ms.advise(picture("F0. ..."), 0)
    assert (advice.move, advice.risk, advice.exact, advice.candidates) == ((0, 2), 0, True, ())
    assert ms.best_move(picture("1.F"), 1) == (0, 2)


def test_a_guess_comes_with_its_rivals():
    views = guess_positions((16, 30), 99, 30)[::4]
    for view, chances in zip(views, ms.probabilities(views, 99), strict=True):
        advice = ms.advise(view, 99)
        assert advice.move == advice.candidates[0].cell == ms.best_move(view, 99)
        assert f"{advice.risk:.1%}" in advice.reason
        scores = [candidate.score for candidate in advice.candidates]
        assert scores == sorted(scores, reverse=True)
        assert all(0 < each.risk == chances[each.cell] < 1 for each in advice.candidates)


def test_flags_change_no_guess():
    for view in guess_positions((16, 30), 99, 30)[::12]:
        assert ms.advise(np.where(view == COVERED, FLAG, view), 99) == ms.advise(view, 99)


def test_a_blank_board_is_opened_in_a_corner():
    assert ms.best_move(np.full((16, 30), COVERED), 99) == (0, 0)


def test_a_fifty_fifty_is_taken_before_safer_guesses():
    view = np.full((2, 30), COVERED)
    view[:, :3] = picture("1.* 1.*")
    advice = ms.advise(view, 8)
    assert (advice.move[1], advice.risk) == (1, 0.5)
    assert "sealed off" in advice.reason
    view[1, 2] = COVERED
    advice = ms.advise(view, 8)
    assert (advice.move[1], advice.risk) == (1, 0.5)
    assert "50/50" in advice.reason


def test_any_consistent_position_gets_a_cell_that_can_be_safe():
    views, totals = small_positions(np.random.default_rng(2), 150, (4, 6))
    analysis = ms.analyze(views, totals)
    for view, mines, chances, fits in zip(
        views, totals, analysis.probabilities, analysis.consistent, strict=True
    ):
        playable = np.isin(view, (COVERED, FLAG)) & (chances < 1)
        if fits and playable.any():
            assert playable[ms.best_move(view, mines)]
        else:
            with pytest.raises(ms.MinesweeperError, match="no move left" if fits else "no layout"):
                ms.best_move(view, mines)


@pytest.mark.parametrize("has_total", [True, False])
def test_each_position_of_a_stack_gets_the_move_that_it_gets_alone(has_total):
    views, totals = small_positions(np.random.default_rng(4), 100, (4, 6))
    analysis = ms.analyze(views, totals)
    playable = np.isin(views, (COVERED, FLAG)) & (analysis.probabilities < 1)
    kept = analysis.consistent & playable.any(axis=(1, 2))
    views, totals = views[kept], totals[kept] if has_total else [None] * kept.sum()
    alone = [list(ms.best_move(*position)) for position in zip(views, totals, strict=True)]
    assert ms.best_move(views, totals if has_total else None).tolist() == alone


def test_a_stack_of_guesses_and_an_empty_one():
    views = guess_positions((16, 30), 99, 30)[::4]
    assert ms.best_move(views, 99).tolist() == [list(ms.best_move(view, 99)) for view in views]
    assert ms.best_move(views[:0], 99).shape == (0, 2)


def test_a_stack_names_the_position_that_has_no_move():
    views = np.zeros((4, 1, 700_000), dtype=np.uint8)  # too many cells to be solved together
    views[:, 0, 1], views[3, 0, 0] = COVERED, 2
    with pytest.raises(ms.InconsistentPosition, match=r"position 3: the 2 at \(0, 0\)"):
        ms.best_move(views, 0)
    with pytest.raises(ms.MinesweeperError, match="position 1 has no move left"):
        ms.best_move([[[9, 9]], [[1, 9]]], 1)


@pytest.mark.parametrize(("side", "step"), [(7, 2), (200, 5)])
def test_frontiers_too_large_or_too_many_to_list(side, step):
    view, mines = numbers_on_a_lattice(side, step)
    advice, chances = ms.advise(view, mines), ms.probabilities(view, mines)
    assert advice.exact
    assert 1 - advice.risk > 0.8 * (1 - chances[view == COVERED].min())


def test_an_estimate_is_called_one():
    advice = ms.advise(*numbers_on_a_lattice(41, 2))
    assert not advice.exact
    assert "estimated" in advice.reason


@pytest.mark.parametrize(
    ("view", "mines", "options", "message"),
    [
        ([[[9, 9]]], 1, {}, "must be a 2-D array"),
        ([[9, 9]], -1, {}, "mines must be"),
        ([[9, 9]], 1, {"effort": -1}, "effort must be from 0 to"),
        ([[2, 9]], 1, {}, r"the 2 at \(0, 0\)"),
    ],
)
def test_bad_input(view, mines, options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.advise(view, mines, **options)
