"""The program that trains the network of "best", on a few small games."""

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.fitting.guesses import __main__ as program, labels
from benchmarks.fitting.guesses.playouts import LOST, WON, Playouts, play_out
from minesweeper_np.play.best import Guesser
from minesweeper_np.solver.guesses.choice import GuessRule
from minesweeper_np.solver.guesses.network import trained_network


def test_the_first_rival_is_the_guess_of_revision_1():
    games = play_out((9, 9), 12, "safe", 60, seed=1)
    views = np.minimum(games.views, 9)
    guesses = Guesser(revision=1, endgame=False)(views, 12, ms.analyze(views, 12))
    assert (games.rivals[:, 0] == guesses).all()
    assert (games.rival_leads_to[:, 0] == games.leads_to[games.roots]).all()
    assert (games.rival_leads_to[:, 1:] >= 0).any()


@pytest.mark.parametrize("rough", [0.2, 0.9])
def test_worths_are_unbiased_whatever_the_rough_estimate(rough):
    # Three of four equal guesses are safe. They lead to a sealed region and then to an endgame.
    rules = np.array([*[GuessRule.LOOKAHEAD] * 4, GuessRule.SEALED, GuessRule.ENDGAME])
    chances, leads_to = np.array([*[0.75] * 4, 0.5, 0.8]), np.array([4, 4, 4, LOST, 5, WON])
    games = Playouts(rules, chances, leads_to, *[None] * 6)
    worths = labels._worths(games, np.full(6, rough), 1)
    assert worths[:4].mean() == pytest.approx(0.75 * 0.5 * 0.8)


def test_the_program_resumes_and_writes_a_network_of_the_shipped_form(tmp_path, monkeypatch):
    monkeypatch.setattr(program, "BOARDS", [((9, 9), 12, "safe", 20), ((12, 12), 22, "safe", 20)])
    arguments = [str(tmp_path), "--rounds", "2", "--epochs", "2"]
    program.main(arguments)
    with np.load(tmp_path / "weights.npz") as stored:
        first = dict(stored)
    assert {name: each.shape for name, each in first.items()} == {
        name: each.shape for name, each in trained_network()._asdict().items()
    }
    monkeypatch.delattr(program, "play_out")
    (tmp_path / "training-2-2.pickle").unlink()
    program.main(arguments)
    with np.load(tmp_path / "weights.npz") as stored:
        assert all((stored[name] == each).all() for name, each in first.items())
