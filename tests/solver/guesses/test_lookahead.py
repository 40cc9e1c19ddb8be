"""The parts of the look-ahead, against the exact solver on the positions that a click gives."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.solver.guesses.clusters import Ways, dead_and_sealed, list_clusters
from minesweeper_np.solver.guesses.fifty_fifties import allow_for_fifty_fifties
from minesweeper_np.solver.guesses.lookahead import group_bits, list_outcomes
from minesweeper_np.solver.guesses.stack import stack_of_views
from tests.solver.brute import picture
from tests.solver.plain_play import guess_positions

LIMIT = 100_000


def listed(views, mines, limit=LIMIT):
    stack = stack_of_views(views, mines, ms.probabilities(views, mines))
    return stack, list_clusters(stack, limit)


def test_the_solutions_give_the_exact_probabilities():
    stack, clusters = listed(guess_positions((16, 30), 99, 30), 99)
    chances = Ways(stack, clusters).solution_chances()
    for cluster in range(clusters.blank):
        places, mined = clusters.listing(cluster)
        own = chances[clusters.first_solution[cluster] :][: len(mined)]
        np.testing.assert_allclose(own @ mined, stack.risks[places], atol=1e-6)


def test_a_cluster_past_the_limit_is_left_out():
    views = picture("...... .4...1 ......")[None]
    assert listed(views, 7)[1].solutions[:-1].tolist() == [70, 5]
    assert listed(views, 7, limit=69)[1].solutions[:-1].tolist() == [5]


@pytest.mark.parametrize(("shape", "mines", "games"), [((6, 6), 9, 15), ((9, 12), 24, 6)])
def test_outcomes_agree_with_the_solver(shape, mines, games):
    views = guess_positions(shape, mines, games)
    stack, clusters = listed(views, mines)
    places = stack.undecided.nonzero()[0][::3]
    before, seen = ms.log_layouts(views, mines), set()
    for outcomes in list_outcomes(Ways(stack, clusters), places, LIMIT):
        for guess in np.unique(outcomes.guess):
            seen.add(guess)
            rows = (outcomes.guess == guess).nonzero()[0]
            position, cell = divmod(stack.places.grid.stack_index(places[guess]), views[0].size)
            children = views[[position] * 9]
            children.reshape(9, -1)[:, cell] = range(9)
            after = ms.analyze(children, mines)
            shares = np.exp(after.log_layouts[after.consistent] - before[position])
            np.testing.assert_allclose(outcomes.chance[rows], shares / shares.sum())

            undecided = stack.rows(stack.undecided)[position].nonzero()[0]
            risks = after.probabilities[after.consistent].reshape(len(rows), -1)
            risks = risks[:, stack.places.grid.stack_index(undecided)]
            undecided += position * stack.places.grid.stride
            bits = group_bits(clusters, outcomes.groups, outcomes.group[rows[0]], undecided)
            columns = np.bitwise_count(bits[bits > 0] - np.uint64(1))
            np.testing.assert_allclose(outcomes.risks[rows][:, columns], risks[:, bits > 0])
            is_near = np.isin(undecided - places[guess], stack.places.grid.offsets)
            for near in risks[:, is_near & stack.interior[undecided]].T:
                np.testing.assert_allclose(outcomes.near[1][rows], near)
            is_far = stack.interior[undecided] & ~is_near & (undecided != places[guess])
            assert (outcomes.far[0][rows] == is_far.sum()).all()
            if (bits > 0)[~stack.interior[undecided]].all():
                for far in risks[:, is_far].T[:1]:
                    np.testing.assert_allclose(outcomes.far[1][rows], far, atol=1e-9)
    assert len(seen) == len(places)


def test_dead_cells_show_one_number():
    views = guess_positions((8, 8), 14, 60)
    stack, clusters = listed(views, 14)
    dead = stack.places.grid.unpad(dead_and_sealed(stack, clusters)[0])
    assert dead.sum() > 10
    for position, row, col in np.argwhere(dead)[:40]:
        children = views[[position] * 9]
        children[:, row, col] = range(9)
        assert ms.analyze(children, 14).consistent.sum() == 1


def test_a_sealed_cluster_is_told_from_an_open_one():
    stack, clusters = listed(picture(".2*2... .212...")[None], 4)
    assert dead_and_sealed(stack, clusters)[1].tolist() == [True, False, False]


def allowance(text, mines):
    stack, clusters = listed(picture(text)[None], mines)
    found = allow_for_fifty_fifties(stack, clusters, Ways(stack, clusters).solution_chances())
    return stack.places.grid.unpad((1 - stack.risks + found.own) * found.boost)[0], found.forced


def test_a_certain_fifty_fifty_costs_nothing_extra():
    safety, forced = allowance("1.*... 1.*...", 5)
    assert len(forced) == 1
    np.testing.assert_allclose(safety[:, 1], 1)


def test_a_possible_fifty_fifty_favours_the_cells_that_would_make_it():
    safety, forced = allowance("1... 3... **..", 5)
    assert not len(forced)
    # A third of the layouts have a mine at (2, 2), and so a 50/50 on the left.
    assert safety[0, 1] >= (1 / 2) / (1 - 1 / 6)
    assert safety[2, 2] > safety[0, 2] > 2 / 3
