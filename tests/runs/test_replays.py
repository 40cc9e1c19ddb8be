"""The moves of a large replay, which make their views on request."""

import tracemalloc
from itertools import islice

import numpy as np

import minesweeper_np as ms

LARGE = {"shape": (600, 600), "mines": 50_000, "seed": 1, "first_click": "opening"}


def test_views_may_be_read_in_any_order():
    moves, game, views = list(islice(ms.replay("greedy", **LARGE), 12)), ms.Game(**LARGE), []
    for move in moves:
        game.reveal_many(*zip(*move.cells, strict=True))
        views.append(game.view())
    for number in np.random.default_rng(0).permutation(len(moves)):
        assert np.array_equal(moves[number].view, views[number])
        moves[number].view[:] = 0  # it is the caller's own
        assert not moves[number].view.any()


def test_a_list_of_moves_holds_no_copies_of_a_large_board():
    tracemalloc.start()
    kept = list(islice(ms.replay("greedy", **LARGE), 100))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < len(kept) * 600 * 600 / 5
    assert np.count_nonzero(kept[-2].view < 9) == kept[-2].opened
