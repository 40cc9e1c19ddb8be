"""Seeds keep their boards, and every allowed layout is equally likely."""

import hashlib
import math

import numpy as np
import pytest
from scipy import stats

import minesweeper_np as ms
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.streams import game_keys
from minesweeper_np.engine.placement import place_dense, place_sparse


def word(key, counter):
    x = (key + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def plain_mines(shape, mines, seed, index, first_click, first):
    """The documented algorithm, one draw at a time."""
    rows, cols = shape
    reach = {"any": -1, "safe": 0, "opening": 1}[first_click]
    protected = {
        r * cols + c
        for r in range(max(first[0] - reach, 0), min(first[0] + reach + 1, rows))
        for c in range(max(first[1] - reach, 0), min(first[1] + reach + 1, cols))
    }
    allowed = rows * cols - len(protected)
    key, picked, counter = word(word(seed, 0), index), set(), 0
    while len(picked) < min(mines, allowed - mines):
        cell = word(key, counter) // ((2**64 - 1) // (rows * cols))
        counter += 1
        if cell < rows * cols and cell not in protected:
            picked.add(cell)
    return sorted(set(range(rows * cols)) - protected - picked if 2 * mines > allowed else picked)


@pytest.mark.parametrize("first_click", ["safe", "opening", "any"])
@pytest.mark.parametrize("shape", [(1, 12), (11, 1), (4, 4), (9, 9), (16, 30)])
def test_both_storages_follow_the_documented_algorithm(shape, first_click):
    rng, cells = np.random.default_rng(shape), shape[0] * shape[1]
    for mines in {0, 1, cells // 9, max(cells // 2 - 3, 0), min(cells // 2, cells - 9), cells - 9}:
        seeds, indices = rng.integers(0, 2**64, (2, 12), np.uint64)
        firsts, keys = rng.integers(0, cells, 12), game_keys(seeds, indices)
        deal = Deal(shape, mines, first_click)
        stack = place_dense(deal, keys, firsts)
        for i, first in enumerate(firsts.tolist()):
            game = int(seeds[i]), int(indices[i]), first_click, divmod(first, shape[1])
            expected = plain_mines(shape, mines, *game)
            assert np.flatnonzero(stack[i]).tolist() == expected
            alone = place_dense(deal, keys[[i]], firsts[[i]])
            assert np.flatnonzero(alone).tolist() == expected
            own = Deal(shape, mines, first_click, *game[:2])
            assert place_sparse(own, first).tolist() == expected


@pytest.mark.parametrize(
    ("shape", "mines"), [((2 * 10**9, 2 * 10**9), 500), ((400, 500), 60_000), ((400, 500), 20_000)]
)
def test_large_boards_follow_it_too(shape, mines):
    placed = place_sparse(Deal(shape, mines, "opening", 5, 6), shape[1] + 1)
    assert placed.tolist() == plain_mines(shape, mines, 5, 6, "opening", (1, 1))


@pytest.mark.parametrize(
    ("shape", "mines", "seed", "index", "first_click", "first", "digest"),
    [
        ((9, 9), 10, 0, 0, "safe", (0, 0), "4eb56b245d96159e"),
        ((16, 30), 99, 1, 7, "opening", (3, 3), "e67cf06c88259eab"),
        ((5, 5), 20, 2**64 - 1, 2**64 - 1, "any", (2, 2), "41b8ee6f3a0a1361"),
        ((1000, 1000), 150_000, 42, 0, "safe", (500, 500), "9342810886735b7b"),
    ],
)
def test_seeds_keep_their_boards(shape, mines, seed, index, first_click, first, digest):
    game = ms.Game(shape, mines, seed=seed, index=index, first_click=first_click)
    game.reveal(*first)
    assert hashlib.sha256(game.layout.tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize("vary", ["seed", "index"])
@pytest.mark.parametrize(
    ("shape", "mines", "first_click", "allowed"),
    [((3, 3), 3, "safe", 8), ((3, 4), 6, "opening", 8), ((2, 4), 4, "any", 8)],
)
def test_every_allowed_layout_is_equally_likely(shape, mines, first_click, allowed, vary):
    games = np.arange(40_000)
    keys = game_keys(games, 0) if vary == "seed" else game_keys(0, games)
    layouts = place_dense(Deal(shape, mines, first_click), keys, np.zeros_like(games))
    codes = layouts.reshape(len(games), -1) @ (1 << np.arange(layouts[0].size))
    _, counts = np.unique(codes, return_counts=True)
    assert len(counts) == math.comb(allowed, mines)
    assert stats.chisquare(counts).pvalue > 0.001


def test_draws_are_unbiased_where_a_remainder_would_not_be():
    side = 2 * 10**9
    cells = place_sparse(Deal((side, side), 100_000, "any", 1), 0)
    assert stats.chisquare(np.bincount(cells // (side * side // 20))).pvalue > 0.001
