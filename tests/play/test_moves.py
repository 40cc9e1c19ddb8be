"""The moves of a large replay, which make their views on request, against those that copy."""

import copy
import pickle
import tracemalloc
from itertools import islice

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.play import moves


def both_replays(monkeypatch, strategy, index):
    def replay():
        return list(ms.replay(strategy, (12, 14), 22, seed=1, index=index))

    copied = replay()
    monkeypatch.setattr(moves, "_MOST_COPIED_CELLS", 0)
    lazy = replay()
    assert type(lazy[0]) is not moves.Move
    return copied, lazy


def plain(fields):
    return [field.tolist() if isinstance(field, np.ndarray) else field for field in fields]


@pytest.mark.parametrize("strategy", ["random", "simple", "greedy"])
@pytest.mark.parametrize("index", range(4))
def test_views_may_be_read_in_any_order(monkeypatch, strategy, index):
    copied, lazy = both_replays(monkeypatch, strategy, index)
    assert len(lazy) == len(copied)
    for number in np.random.default_rng(index).permutation(len(lazy)):
        assert plain(lazy[number]) == plain(copied[number])
        lazy[number].view[:] = 0  # it is the caller's own
        assert not lazy[number].view.any()


@pytest.mark.parametrize(
    "read",
    [
        tuple,
        copy.deepcopy,
        lambda move: (7,) + move + (8,) + move * 2,
        lambda move: ["%s %s %s %s %s" % move, "%r %r %r %r %r" % move],  # noqa: UP031
        lambda move: [type(move)(*move).view, hasattr(move, "__dict__")],
        lambda move: [move == copy.copy(move), move == move._replace(), tuple(move) != move],
        lambda move: move[1:],
        lambda move: [move[-3], repr(move), len(move), isinstance(move, moves.Move)],
        lambda move: move._asdict().values(),
        lambda move: [move._replace(opened=0).view],
        lambda move: pickle.loads(pickle.dumps(move)),
    ],
)
def test_a_move_is_still_a_named_tuple(monkeypatch, read):
    copied, lazy = both_replays(monkeypatch, "greedy", 1)
    assert plain(read(lazy[1])) == plain(read(copied[1]))


def test_a_list_of_moves_holds_no_copies_of_a_large_board():
    tracemalloc.start()
    kept = list(islice(ms.replay("greedy", (600, 600), 50_000, seed=1, first_click="opening"), 100))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < len(kept) * 600 * 600 / 5
    assert np.count_nonzero(kept[-2].view < 9) == kept[-2].opened
