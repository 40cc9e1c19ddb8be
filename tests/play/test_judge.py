"""The review of a run, against the layouts that fit each position of its replays."""

import itertools

import numpy as np
import pytest

import minesweeper_np as ms
from tests.play import own_strategies as own
from tests.play.test_luck import every_layout, last_two_covered, riskiest

BOARD = {"shape": (4, 5), "mines": 4, "seed": 3}
LAYOUTS = every_layout(BOARD["shape"], BOARD["mines"])
NUMBERS = np.where(LAYOUTS, 9, ms.count_mines(LAYOUTS))


def plain_review(strategy, index):
    """The guesses, the needless ones, and the cause of the loss."""
    moves = list(ms.replay(strategy, **BOARD, index=index))
    guesses, needless, cause = 0, 0, None
    for before, move in itertools.pairwise(moves):
        shown = before.view < 9
        layouts = LAYOUTS[(before.view[shown] == NUMBERS[:, shown]).all(axis=1)]
        least = layouts.mean(axis=0)[~shown].min()
        if move.cells and (risk := layouts[:, *np.transpose(move.cells)].any(axis=1).mean()):
            guesses, needless = guesses + 1, needless + (least == 0)
            if risk == 1:
                cause = "certain_mine"
            elif least == 0:
                cause = "needless_guess"
            else:
                cause = "riskier_guess" if risk > least else "bad_luck"
    return guesses, needless, None if moves[-1].status == ms.Status.WON else cause


@pytest.mark.parametrize(
    "strategy", ["random", "simple", "greedy", riskiest, own.any_covered, last_two_covered]
)
def test_a_review_agrees_with_the_replays(strategy):
    result = ms.simulate(strategy, **BOARD, games=25, review=True)
    causes = {int(index): name for name, games in result.losses.items() for index in games}
    found = zip(result.guesses, result.needless, map(causes.get, range(25)), strict=True)
    assert list(found) == [plain_review(strategy, index) for index in range(25)]
    assert (result.opened == ms.simulate(strategy, **BOARD, games=25).opened).all()


def test_a_mined_first_click_is_bad_luck():
    result = ms.simulate("random", layouts=np.eye(3), start=(0, 0), review=True, index=7)
    assert result.summary()["losses"]["bad_luck"] == {"games": 1, "replay": [7]}
    assert result.guesses.tolist() == [0]


def test_both_cells_of_a_fifty_fifty_are_a_certain_mine_to_a_run_and_to_a_review():
    layout, game = [[1, 0, 0]], {"start": (0, 1), "seed": 0}
    result = ms.simulate(last_two_covered, layouts=layout, review=True, **game)
    found = ms.review(layout, ms.replay(last_two_covered, layout=layout, **game))
    assert (list(result.losses["certain_mine"]), found.moves[-1].verdict) == ([0], "certain mine")
