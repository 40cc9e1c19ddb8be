"""Long 50/50s, against the twins that brute force finds."""

import numpy as np

import minesweeper_np as ms
from minesweeper_np.solver.guesses.clusters import list_clusters
from minesweeper_np.solver.guesses.fifty_fifties import chain_boosts
from minesweeper_np.solver.guesses.stack import stack_of_views
from tests.solver.brute import picture
from tests.solver.plain_play import guess_positions


def boosts(views, mines):
    stack = stack_of_views(views, mines, ms.probabilities(views, mines))
    clusters = list_clusters(stack, 6000)
    return stack.places.grid.unpad(np.where(stack.undecided, chain_boosts(stack, clusters), 1))


def test_a_chain_that_nothing_can_settle_costs_nothing_extra():
    found = 0
    views = guess_positions((6, 7), 11, 1500)
    for view, boost in zip(views, boosts(views, 11), strict=True):
        if (chain := boost == 2).any() and ms.log_layouts(view, 11) < 8:
            found += 1
            # Flipping the chain turns each layout into one that no safe cell can tell from it.
            layouts = ms.list_layouts(view, 11)
            twins = layouts ^ chain
            assert (twins.sum(axis=(1, 2)) == 11).all()
            assert (ms.count_mines(layouts) == ms.count_mines(twins))[~layouts & ~twins].all()
    assert found >= 5


def test_a_cell_that_could_settle_a_chain_gains_by_the_chance_that_it_cannot():
    # The middle number ties the cells on either side of it. Only the last cell can tell them apart.
    view = picture("*.1..")
    assert ms.probabilities(view, 3).tolist() == [[1, 0.5, 0, 0.5, 1]]
    assert boosts(view[None], 3).tolist() == [[[1, 2, 1, 2, 1]]]
    gain = 1 / (1 - (1 / 4) / 2)
    np.testing.assert_allclose(
        boosts(picture("*.1.....")[None], 3)[0, 0], [1, gain, 1, gain, gain, 1, 1, 1]
    )


def test_pairs_and_boxes_are_left_to_their_own_rule():
    assert (boosts(picture("1.*... 1.*...")[None], 5) == 1).all()
