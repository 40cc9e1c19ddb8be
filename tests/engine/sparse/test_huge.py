"""Boards of up to 4 x 10^18 cells, checked against small dense ones and by arithmetic."""

import tracemalloc

import numpy as np
import pytest

import minesweeper_np as ms
from tests.engine.sparse.patterns import (
    HUGE,
    PATTERNS,
    SIDE,
    clustered,
    game_on,
    random_moves,
    ring,
    scattered,
)

LONGEST = 2 * 10**9
MARGIN = 4


def window_at(row, col, shape):
    return slice(row, row + shape[0]), slice(col, col + shape[1])


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("corner", [False, True])
def test_patterns_far_out_play_as_they_do_on_a_small_board(name, corner):
    """The small board has a margin of open ground, which stands for all the rest."""
    pattern = PATTERNS[name]
    small = np.pad(pattern, (MARGIN, 0) if corner else MARGIN)
    origin = LONGEST - np.array(small.shape) - (0 if corner else [123_456_789, 987_654_321])
    huge = game_on((LONGEST, LONGEST), *(np.argwhere(small) + origin).T)
    dense = ms.Game.from_layout(small)
    for game, place in ((huge, origin), (dense, (0, 0))):
        game.flag(place[0] + MARGIN, place[1] + MARGIN + 1)
    for move, row, col in random_moves(np.random.default_rng(list(name.encode())), pattern, 25):
        row, col = np.add(row, MARGIN), np.add(col, MARGIN)
        getattr(dense, move)(row, col)
        getattr(huge, move)(row + origin[0], col + origin[1])
        rest = LONGEST**2 - small.size if huge.opened > small.size else 0
        assert (huge.status, huge.opened) == (dense.status, dense.opened + rest)
    assert np.array_equal(huge.view(*window_at(*origin, small.shape)), dense.view())


def test_a_pocket_stays_covered_among_many_mines():
    rows, cols = np.hstack([scattered(SIDE, 100_000), np.argwhere(ring(31, 3)).T + 777_000_000])
    game = game_on(HUGE, rows, cols)
    pocket = 29 * 29 + 4 * 20  # inside the ring, and between its mines
    assert game.reveal(5, 5) == SIDE**2 - game.mines - pocket
    assert (game.view(*window_at(777_000_001, 777_000_001, (29, 29))) == 9).all()
    assert game.reveal(777_000_015, 777_000_015) == 29 * 29
    assert game.reveal_many(*np.argwhere(ring(31) & ~ring(31, 3)).T + 777_000_000) == 4 * 20
    assert game.status == ms.Status.WON


def test_clusters_open_as_each_does_alone():
    rng = np.random.default_rng(0)
    patches = np.pad(rng.random((60, 25, 25)) < 0.16, [(0, 0), (3, 3), (3, 3)])
    origins = rng.integers(0, SIDE - 31, (60, 2))
    origins[:30, 0] = origins[0, 0] + np.arange(30)  # some share their rows
    cells = [np.argwhere(patch) + origin for patch, origin in zip(patches, origins, strict=True)]
    game = game_on(HUGE, *np.vstack(cells).T)
    game.reveal(0, 0)
    covered = 0
    for patch, origin in zip(patches, origins, strict=True):
        alone = ms.Game.from_layout(patch)
        covered += patch.size - alone.reveal(0, 0)
        assert np.array_equal(game.view(*window_at(*origin, patch.shape)), alone.view())
    assert game.opened == SIDE**2 - covered


def test_a_flood_goes_round_a_wrong_flag_which_then_opens_alone():
    game = game_on(HUGE, *scattered(SIDE, 10_000))
    game.flag(SIDE // 3, SIDE // 7)
    assert game.reveal(0, 0) == SIDE**2 - game.mines - 1
    game.flag(SIDE // 3, SIDE // 7)
    assert game.reveal(SIDE // 3, SIDE // 7) == 1
    assert game.status == ms.Status.WON
    game.reset()
    assert game.reveal(SIDE - 1, SIDE - 1) == SIDE**2 - game.mines


@pytest.mark.parametrize("upright", [False, True])
def test_one_row_or_column(upright):
    order = slice(None, None, -1 if upright else 1)
    places = np.arange(1, 2000) * 10**6
    game = game_on((1, LONGEST)[order], *(0 * places, places)[order])
    assert game.reveal(*(0, 7_500_000)[order]) == 10**6 - 1
    assert game.reveal(*(0, LONGEST - 1)[order]) == 10**6 - 1
    window = (slice(None), slice(7_000_000 - 1, 8_000_002))[order]
    line = game.view(*window).ravel()
    assert line[:4].tolist() == line[:-5:-1].tolist() == [9, 9, 1, 0]
    assert not line[3:-3].any()
    game.reveal_many(*(0 * places, places - 5)[order])
    assert game.status == ms.Status.WON


@pytest.mark.parametrize("shape", [(3, 700_000), (700_000, 3), (900, 900)])
def test_large_windows_far_out(shape):
    layout = np.random.default_rng(4).random(shape) < 0.001
    small = np.pad(layout, MARGIN)
    origin = np.array([SIDE // 2, SIDE // 3])
    game, dense = game_on(HUGE, *(np.argwhere(small) + origin).T), ms.Game.from_layout(small)
    for each in (game, dense):
        each.reveal(0, 0)
    assert np.array_equal(game.view(*window_at(*origin, small.shape)), dense.view())


def test_a_view_too_large_to_hold_is_refused():
    with pytest.raises(ms.MinesweeperError, match="take a window"):
        ms.Game(HUGE, 10, seed=0).view()


def test_a_later_flood_takes_memory_only_near_its_opening():
    rows, cols = np.hstack([clustered(SIDE, 2000), np.argwhere(ring(301, 3)).T + 10**8])
    game = game_on(HUGE, rows, cols)
    game.reveal(0, 0)
    tracemalloc.start()
    try:
        assert game.reveal(10**8 + 150, 10**8 + 150) == 299 * 299
        assert tracemalloc.get_traced_memory()[1] < 4 * game.mines
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("cells", [scattered(SIDE, 100_000), clustered(SIDE, 1000)])
def test_memory_follows_the_mines(cells):
    game_on(HUGE, [5], [5]).reveal(0, 0)  # imports
    tracemalloc.start()
    try:
        assert game_on(HUGE, *cells).reveal(0, 0) > SIDE**2 - 10**6
        assert tracemalloc.get_traced_memory()[1] < 300 * 100_000
    finally:
        tracemalloc.stop()
