"""The built-in strategies, against the same strategies played slowly from the view alone."""

import functools

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.counting import sweep as budget
from minesweeper_np.solver.guesses.safest import safest_cells
from tests.reference import COVERED, WON, ReferenceGame, neighbours
from tests.runs.executors import in_chunks


def proved(view, pairs):
    """The (safe, mines) that counting proves, with sets and no layout."""
    rows, cols = len(view), len(view[0])
    safe, mines = set(), set()
    while True:
        needs = {}
        for row, col in np.argwhere(np.array(view) < COVERED).tolist():
            around = {(r, c) for r, c in neighbours(row, col, rows, cols) if view[r][c] == COVERED}
            needs[row, col] = around - safe - mines, view[row][col] - len(around & mines)
        known = len(safe) + len(mines)
        for (row, col), (cells, missing) in needs.items():
            safe |= cells if missing == 0 else set()
            mines |= cells if missing == len(cells) else set()
            for beside in [(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)] * pairs:
                others, also_missing = needs.get(beside, (None, None))
                if others is not None and missing - also_missing == len(cells - others):
                    mines |= cells - others
                    safe |= others - cells
        if len(safe) + len(mines) == known:
            return safe, mines


def slow_greedy(layout, mines):
    game, guesses = ReferenceGame(layout), 0
    game.reveal(0, 0)
    while game.status < WON:
        view = np.array(game.shown, dtype=np.uint8)
        chances = ms.probabilities(view, mines)
        if not game.reveal_many(*np.nonzero((chances == 0) & (view == COVERED))):
            guesses += 1
            game.reveal(*divmod(int(safest_cells(view[None], chances[None])[0]), view.shape[1]))
    return game.status == WON, game.opened, guesses


def test_greedy_plays_as_the_solver_alone_would():
    layouts = ms.generate(60, (8, 10), 15, seed=3)
    result = ms.simulate("greedy", (8, 10), 15, games=60, seed=3)
    played = zip(result.won.tolist(), result.opened.tolist(), result.guesses.tolist(), strict=True)
    assert list(played) == [slow_greedy(layout, 15) for layout in layouts]
    assert 0 < result.wins < 60
    assert (result.bbbv == ms.board_stats(layouts).bbbv).all()


def test_simple_guesses_only_when_single_numbers_fail_and_never_a_proved_mine():
    for index in range(25):
        view = None
        for move in ms.replay("simple", (7, 7), 8, seed=2, index=index):
            if view is not None:
                safe, mines = proved(view.tolist(), pairs=False)
                assert move.guess == (not safe)
                assert not set(move.cells) & mines if move.guess else set(move.cells) <= safe
            view = move.view


def test_random_wins_as_often_as_it_should():
    # The first click leaves three cells, one of them a mine: 2/3 * 1/2.
    low, high = ms.simulate("random", (2, 2), 1, games=20_000, seed=1).interval
    assert low < 1 / 3 < high


@pytest.mark.parametrize("strategy", ["random", "simple", "greedy", "best"])
def test_games_do_not_depend_on_chunks_or_waiting(strategy):
    run = functools.partial(ms.simulate, strategy, (8, 8), 12, seed=9)
    whole = run(games=90)
    assert run(games=90, **in_chunks(7)) == whole
    assert (run(games=10, index=50).opened == whole.opened[50:60]).all()


@pytest.mark.parametrize("strategy", ["random", "simple", "greedy", "best"])
def test_a_replay_is_the_game_that_was_played(strategy):
    result = ms.simulate(strategy, (8, 8), 11, games=40, seed=4, index=100)
    for place in range(0, 40, 5):
        game, guesses = ms.Game((8, 8), 11, seed=4, index=100 + place), 0
        for move in ms.replay(strategy, (8, 8), 11, seed=4, index=100 + place):
            rows, cols = zip(*move.cells, strict=True)
            if game.opened and not move.guess:
                assert not ms.probabilities(game.view(), 11)[rows, cols].any()
            game.reveal_many(rows, cols)
            guesses += move.guess
            assert (move.view == game.view()).all()
            assert (move.opened, move.status) == (game.opened, game.status)
        assert (game.status == WON, game.opened) == (result.won[place], result.opened[place])
        assert guesses == result.guesses[place]


def test_large_boards():
    result = ms.simulate("greedy", (500, 500), 20_000, games=2, seed=1, first_click="opening")
    assert (result.opened > 200_000).all()


def test_a_tangled_position_is_estimated_and_counted(monkeypatch):
    monkeypatch.setattr(budget, "_BASE_STATES", 5)
    monkeypatch.setattr(budget, "_STATES_A_CELL", 0)
    result = ms.simulate("greedy", (9, 9), 14, games=30, seed=1)
    assert result.complete
    assert result.estimated > 0
    assert result.wins > 0


@pytest.mark.parametrize("strategy", ["random", "simple", "greedy", "best"])
@pytest.mark.parametrize(("start", "status"), [((0, 0), ms.Status.WON), ((0, 3), ms.Status.LOST)])
def test_a_replay_of_a_game_that_the_first_click_ends(strategy, start, status):
    (move,) = ms.replay(strategy, layout=[[0, 0, 0, 1]], start=start, seed=1)
    assert (move.cells, move.status) == ([start], status)
