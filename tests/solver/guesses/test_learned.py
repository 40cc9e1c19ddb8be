"""The learned look-ahead: its strength by the exact search, its arithmetic and its features."""

import math
from functools import cache

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.guesses import choice, network
from minesweeper_np.solver.guesses.choice import Chooser, Plan, choose_guesses
from minesweeper_np.solver.guesses.endgame import move_chances
from minesweeper_np.solver.guesses.lookahead import list_outcomes
from minesweeper_np.solver.guesses.stack import stack_of_views
from tests.solver.plain_play import guess_positions

SHAPE, MINES, LIMIT = (8, 9), 14, 1200


@cache
def open_positions():
    """Positions that the exact search can judge, and that have no sealed region."""
    views = guess_positions(SHAPE, MINES, 2500)
    logs = ms.log_layouts(views, MINES)
    views = views[(logs > math.log(300)) & (logs < math.log(LIMIT))]
    chooser = chooser_of(views, MINES)
    views = np.delete(views, chooser.clusters.position[chooser.sealed[:-1]], axis=0)
    return views, ms.analyze(views, MINES)


def guesses_of(**options):
    views, analysis = open_positions()
    return choose_guesses(views, MINES, analysis, Plan(endgame=False, **options)).cells[:, 0]


def test_the_network_loses_less_than_its_rivals_by_the_exact_search(monkeypatch):
    guesses = [guesses_of(lookahead=False), guesses_of(revision=1), guesses_of(revision=2)]
    trained = network.trained_network()
    flipped = trained._replace(last_layer=-trained.last_layer)
    monkeypatch.setattr(choice, "trained_network", lambda: flipped)
    moves = np.column_stack([*guesses, guesses_of(), np.full(len(guesses[0]), -1)])
    positions = zip(open_positions()[0], moves, strict=True)
    *chances, best = np.mean([move_chances(view, MINES, LIMIT, row) for view, row in positions], 0)
    safest, formula, learned, backwards = best - chances  # the chance of winning that each loses
    assert learned < 0.85 * min(formula, safest)
    assert backwards > 1.1 * learned


def chooser_of(views, mines):
    return Chooser(stack_of_views(views, mines, ms.probabilities(views, mines)), Plan())


def test_the_layers_are_as_exact_as_whole_numbers():
    chooser = chooser_of(guess_positions((16, 30), 99, 30), 99)
    inputs = chooser.describe(chooser.plausible(chooser.safeties())).of_outcomes
    trained, grain = network.trained_network(), network.GRAIN
    inputs = network._in_grains(inputs, trained.outcome_range)
    for layer in (trained.outcome_layer, trained.hidden_layer, trained.last_layer):
        held, weights = (np.rint(x).astype(np.int64) for x in (inputs, layer / grain))
        outputs = network._apply(layer, inputs)
        assert (outputs / grain == held @ weights[:-1] + weights[-1] * round(1 / grain)).all()
        inputs = outputs.clip(min=0)


@pytest.mark.parametrize("turn", [np.rot90, np.transpose])
def test_the_value_of_a_guess_is_the_same_on_a_turned_board(turn):
    def scores(view):
        chooser = chooser_of(view[None], 14)
        places = np.flatnonzero(chooser.live)
        values = network.learned_values(network.trained_network(), chooser.describe(places[None]))
        cells = chooser.stack.places.cells(places)
        return np.bincount(cells, values, view.size).reshape(view.shape)

    views = guess_positions((8, 8), 14, 30)
    views = views[ms.log_layouts(views, 14) > 5][::6]
    # Of two next guesses that are equally safe, the first is described, so a little may change.
    gaps = np.array([abs(turn(scores(view)) - scores(turn(view).copy())) for view in views])
    assert gaps.mean() < 0.001
    assert gaps.max() < 0.03


def test_the_variances_agree_with_the_layouts():
    views = guess_positions((6, 6), 9, 15)
    views = views[ms.log_layouts(views, 9) < 8]
    chooser = chooser_of(views, 9)
    places, checked = np.flatnonzero(chooser.live)[::20], 0
    for outcomes in list_outcomes(chooser.ways, places, 6000, with_variances=True):
        for row, guess in enumerate(places[outcomes.guess]):
            columns = outcomes.places[outcomes.group[row]]
            cells, cell = map(chooser.stack.places.cells, (columns[columns > 0], guess))
            layouts = ms.list_layouts(views[guess // chooser.stack.places.stride], 9)
            doubtful = layouts & ~layouts.all(axis=0)
            shown = ms.count_mines(doubtful).reshape(-1, 36)[:, cell]
            mined = doubtful.reshape(-1, 36)
            mined = mined[~mined[:, cell] & (shown == outcomes.shown[row])][:, cells]
            boxes = np.all([abs(line[:, None] - line) <= 1 for line in np.divmod(cells, 6)], axis=0)
            expected = (mined @ boxes.astype(int)).var(axis=0)
            np.testing.assert_allclose(outcomes.variances[row, : len(cells)], expected, atol=1e-9)
            checked += expected.any()
    assert checked > 20


def test_a_guess_too_costly_to_weigh_is_judged_by_its_safety(monkeypatch):
    views = guess_positions((8, 8), 14, 30)
    analysis = ms.analyze(views, 14)
    by_safety = choose_guesses(views, 14, analysis, Plan(lookahead=False))
    monkeypatch.setattr(choice, "describe_guesses", lambda *arguments: None)
    assert (choose_guesses(views, 14, analysis, Plan()).cells == by_safety.cells).all()
