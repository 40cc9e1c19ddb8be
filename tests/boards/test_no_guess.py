from itertools import count

import numpy as np
import pytest
from scipy.stats import chisquare

import minesweeper_np as ms
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.streams import ATTEMPTS, game_keys, stream_words
from minesweeper_np.engine.placement import place_dense
from tests.reference import COVERED, PLAYING, WON, ReferenceGame
from tests.solver.brute import fitting_layouts


def is_cleared_by_brute_force(layout, start):
    game = ReferenceGame(layout)
    game.reveal(*start)
    while game.status == PLAYING:
        view = np.array(game.view())
        safe = (view == COVERED) & ~fitting_layouts(view, game.mines).any(axis=0)
        if not game.reveal_many(*np.nonzero(safe)):
            break
    return game.status == WON


@pytest.mark.parametrize(("shape", "start"), [((1, 9), (0, 4)), ((2, 6), (0, 0)), ((4, 4), (1, 0))])
def test_needs_guess_agrees_with_brute_force(shape, start):
    layouts = np.random.default_rng(shape).random((250, *shape)) < 0.2
    expected = [not is_cleared_by_brute_force(layout, start) for layout in layouts]
    assert ms.needs_guess(layouts, start).tolist() == expected
    assert ms.needs_guess(layouts[0], start) is expected[0]


def test_needs_guess_agrees_with_playing_the_certain_cells():
    layouts = ms.generate(150, (16, 16), 50, seed=1, first_click="opening")
    batch = ms.Batch.from_layouts(layouts)
    opened = batch.reveal(np.full(150, 3 * 16 + 3))
    while opened.any():
        opened = batch.reveal_mask(ms.certain_cells(batch.view(), 50)[0])
    assert 0 < (batch.status == WON).sum() < 150
    assert np.array_equal(ms.needs_guess(layouts, (3, 3)), batch.status != WON)


def test_a_board_is_the_first_of_its_attempts_that_is_cleared():
    boards = ms.generate(6, (4, 4), 4, seed=7, index=20, no_guess=True)
    for index, board in enumerate(boards, 20):
        keys = (stream_words(game_keys(7, index, ATTEMPTS), attempt) for attempt in count())
        attempts = (place_dense(Deal((4, 4), 4, "safe"), key, np.array([0]))[0] for key in keys)
        first = next(each for each in attempts if is_cleared_by_brute_force(each, (0, 0)))
        assert np.array_equal(board, first)


def test_a_board_does_not_depend_on_the_count():
    many = ms.generate(300, (9, 9), 16, seed=2, no_guess=True)
    assert np.array_equal(ms.generate(2, (9, 9), 16, seed=2, index=298, no_guess=True), many[298:])
    assert not ms.needs_guess(many, (0, 0)).any()


def test_seeds_keep_their_boards():
    small = ms.generate(2, (9, 9), 10, seed=1, no_guess=True)
    assert [np.flatnonzero(board).tolist() for board in small] == [
        [7, 20, 21, 22, 45, 54, 58, 68, 69, 73],
        [2, 3, 26, 35, 36, 42, 44, 56, 57, 72],
    ]
    expert = ms.generate(4, (16, 30), 99, seed=1, first_click="opening", no_guess=True)
    assert [int(np.flatnonzero(board).sum()) for board in expert] == [25587, 25239, 24419, 25351]


@pytest.mark.parametrize("first_click", ["safe", "any"])
def test_boards_are_uniform_among_those_that_need_no_guess(first_click):
    every = fitting_layouts(np.full((3, 4), COVERED), 2)
    allowed = {each.tobytes() for each in every if is_cleared_by_brute_force(each, (0, 0))}
    boards = ms.generate(2000, (3, 4), 2, seed=3, first_click=first_click, no_guess=True)
    kinds, counts = np.unique(boards, axis=0, return_counts=True)
    assert {each.tobytes() for each in kinds} == allowed
    assert chisquare(counts).pvalue > 1e-3


def test_a_hopeless_density_is_refused():
    with pytest.raises(ms.MinesweeperError, match="each of 200 attempts at 125000 mines"):
        ms.generate(50, (500, 500), 125_000, seed=0, no_guess=True)


def test_a_position_past_the_budget_is_not_passed_off_as_a_guess(monkeypatch):
    layouts = ms.generate(20, (9, 9), 20, seed=0, first_click="opening")
    monkeypatch.setattr("minesweeper_np.deduction.deducer.default_max_states", lambda cells: 1)
    with pytest.raises(ms.TooComplex, match=r"layout \d+ leads to"):
        ms.needs_guess(layouts, (3, 3))
    with pytest.raises(ms.TooComplex, match="use fewer mines"):
        ms.generate(20, (9, 9), 20, seed=0, first_click="opening", no_guess=True)


def test_the_start_is_checked_and_the_layouts_are_left_alone():
    layouts = np.zeros((2, 3, 3), dtype=bool)
    assert not ms.needs_guess(layouts, (1, 1)).any()
    assert not layouts.any()
    assert ms.needs_guess(layouts[:0], (1, 1)).shape == (0,)
    with pytest.raises(ms.MinesweeperError, match="got 3"):
        ms.needs_guess(layouts, (3, 0))
