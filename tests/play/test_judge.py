"""The review of a run, against a move-by-move look at replays of its games."""

import itertools

import numpy as np
import pytest

import minesweeper_np as ms
from tests.play import own_strategies as own
from tests.play.test_luck import last_two_covered, riskiest

BOARD = {"shape": (5, 5), "mines": 5, "seed": 3}


def plain_review(strategy, index):
    """The guesses, the needless ones, and the cause of the loss."""
    moves = list(ms.replay(strategy, **BOARD, index=index))
    guesses, needless, cause = 0, 0, None
    for before, move in itertools.pairwise(moves):
        chances = ms.probabilities(before.view, BOARD["mines"])
        least = chances[before.view == 9].min()
        if risks := [chances[cell] for cell in move.cells if chances[cell] > 0]:
            guesses, needless = guesses + 1, needless + (least == 0)
            if max(risks) == 1:
                cause = "certain_mine"
            elif least == 0:
                cause = "needless_guess"
            else:
                cause = "riskier_guess" if sum(risks) > least + 1e-6 else "bad_luck"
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
