"""Rollouts beside whole games, and an agent beside its own loop over `Game`."""

import numpy as np

import minesweeper_np as ms
from benchmarks.conftest import Side
from benchmarks.test_simulation import MINES, SHAPE, greedy


def mid_game_positions(count):
    """The first expert games of a seed that need a guess when about half open."""
    layouts = ms.generate(200, SHAPE, MINES, seed=2026, first_click="opening")
    stuck = ms.deduce(layouts, (3, 3))
    return stuck.views[(stuck.opened > 120) & (stuck.opened < 260)][:count]


def test_rollouts(race):
    positions = [(view, ms.advise(view, MINES).candidates[:2]) for view in mid_game_positions(4)]

    def play():
        for view, guesses in positions:
            ms.rollouts("greedy", view, MINES, [g.cell for g in guesses], games=8000, seed=1)

    ours = Side(play, units=8000 * sum(len(guesses) for _, guesses in positions))
    whole = Side(lambda: greedy(8000), units=8000, name="a whole game")
    race(
        'a rollout of "greedy" from mid-game on expert, with the sampling',
        ours,
        whole,
        within=1,
        rounds=3,
    )


@ms.agent
class FirstCovered:
    """It thinks as little as an agent can, so the race is of the overhead."""

    def __init__(self, shape, mines, rng):
        self.cols = shape[1]

    def __call__(self, view):
        return divmod(int((view == 9).argmax()), self.cols)


def bare_loop(games):
    for index in range(games):
        game = ms.Game((16, 16), 20, seed=1, index=index)
        player = FirstCovered(game.shape, game.mines, np.random.default_rng(index))
        game.reveal(0, 0)
        while game.status == ms.Status.PLAYING:
            game.reveal(*player(game.view()))


def test_an_agent(race):
    ours = Side(lambda: ms.simulate(FirstCovered, (16, 16), 20, games=2000, seed=1), units=2000)
    loop = Side(lambda: bare_loop(2000), units=2000, name="a bare loop over Game")
    race("a game of an agent that does not think", ours, loop, within=1.5)
