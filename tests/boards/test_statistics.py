import pickle

import numpy as np
import pytest
from scipy import ndimage, sparse

import minesweeper_np as ms
from tests.reference import COVERED, ReferenceGame

BOX = np.ones((3, 3), dtype=bool)
SHAPES = [(1, 1), (1, 9), (9, 1), (2, 2), (3, 40), (9, 9), (16, 30), (70, 65)]


def picture(*rows):
    return np.array([[cell == "*" for cell in row] for row in rows])


def random_layouts(shape, count=40):
    rng = np.random.default_rng(shape)
    return rng.random((count, *shape)) < np.linspace(0, 1, count)[:, None, None] ** 3


def by_scipy(layout):
    zeros = ~ndimage.binary_dilation(layout, BOX)
    lone = ~ndimage.binary_dilation(zeros, BOX) & ~layout
    openings = ndimage.label(zeros, BOX)[1]
    return openings + lone.sum(), openings, ndimage.label(lone, BOX)[1]


def triple(stats):
    return stats.bbbv, stats.openings, stats.islands


@pytest.mark.parametrize("shape", SHAPES)
def test_stats_agree_with_scipy(shape):
    layouts = random_layouts(shape)
    expected = [by_scipy(layout) for layout in layouts]
    assert list(zip(*triple(ms.board_stats(layouts)), strict=True)) == expected
    assert [triple(ms.board_stats(layout)) for layout in layouts] == expected


def test_bbbv_is_the_clicks_that_clear_the_board():
    for layout in random_layouts((8, 11))[:-1]:
        game = ReferenceGame(layout)
        safe = sorted(map(tuple, np.argwhere(~layout).tolist()), key=lambda c: game.count(*c))
        clicks = sum(game.shown[r][c] == COVERED and game.reveal(r, c) > 0 for r, c in safe)
        assert ms.board_stats(layout).bbbv == clicks


def test_a_ring_of_zeros_is_one_opening():
    layout = picture(".....", ".....", "..*..", ".....", ".....")
    assert triple(ms.board_stats(layout)) == (1, 1, 0)


@pytest.mark.parametrize("density", [0.02, 0.1, 0.3])
def test_one_large_board(density):
    layout = np.random.default_rng(0).random((1100, 900)) < density
    assert triple(ms.board_stats(layout)) == by_scipy(layout)
    expected = ndimage.label(~ndimage.binary_dilation(layout, BOX), BOX)[0]
    assert np.array_equal(ms.label_openings(layout).labels, expected)


@pytest.mark.parametrize("shape", [(1, 1_000_001), (1_000_001, 1), (3, 400_000), (1100, 1000)])
def test_thin_sparse_layouts_agree_with_dense_ones(shape):
    rng = np.random.default_rng(shape)
    layout = rng.random(shape) < 0.007
    for corner in (np.s_[:40, :40], np.s_[-40:, -40:]):
        layout[corner] = rng.random(layout[corner].shape) < 0.2
    assert triple(ms.board_stats(sparse.coo_array(layout))) == by_scipy(layout)


def test_a_huge_sparse_board():
    side, middle = 2 * 10**9, 10**9
    walled_corner = [(side - 3, side - 1), (side - 3, side - 3), (side - 1, side - 3)]
    rows, cols = np.transpose([(0, 1), (middle, middle), *walled_corner])
    layout = sparse.coo_array((np.ones(5), (rows, cols)), shape=(side, side))
    small = np.zeros((20, 20), dtype=bool)
    small[[0, 10, -3, -3, -1], [1, 10, -1, -3, -3]] = True
    assert triple(ms.board_stats(layout)) == by_scipy(small)


def test_means_match_the_known_ones():
    stats = ms.board_stats(ms.generate(20_000, (16, 30), 99, seed=1, first_click="any"))
    assert stats.bbbv.mean() == pytest.approx(173.55, abs=0.6)
    assert stats.bbbv.std() == pytest.approx(19.43, abs=0.5)
    assert stats.openings.mean() == pytest.approx(13.34, abs=0.1)


@pytest.mark.parametrize("shape", SHAPES)
def test_labels_agree_with_scipy_and_run_on_through_a_stack(shape):
    layouts = random_layouts(shape, count=80)
    in_plane = np.pad(BOX[None], [(1, 1), (0, 0), (0, 0)])
    expected = ndimage.label(~ndimage.binary_dilation(layouts, in_plane), in_plane)[0]
    labels, sizes = ms.label_openings(layouts)
    assert labels.dtype == np.int32
    assert np.array_equal(labels, expected)
    assert np.array_equal(sizes, np.bincount(expected.ravel())[1:])


def test_strided_fortran_and_integer_input():
    layouts = random_layouts((12, 14))[::2, ::-1, ::2]
    expected = triple(ms.board_stats(layouts.copy()))
    for form in (layouts, np.asfortranarray(layouts), layouts.astype(int).tolist()):
        assert np.array_equal(triple(ms.board_stats(form)), expected)


def test_an_empty_stack():
    layouts = np.zeros((0, 3, 3), dtype=bool)
    assert np.shape(triple(ms.board_stats(layouts))) == (3, 0)
    assert [part.shape for part in ms.label_openings(layouts)] == [(0, 3, 3), (0,)]


def test_islands_are_of_the_layouts_as_they_were_given():
    layout = picture("*.*...*.")
    stats = pickle.loads(pickle.dumps(ms.board_stats(layout)))
    layout[:] = False
    assert stats.islands == 2


@pytest.mark.parametrize("function", [ms.board_stats, ms.label_openings])
@pytest.mark.parametrize("bad", [[0, 1], [[0, 2]], [[]], [[0], [0, 1]], "board", None])
def test_bad_layouts_are_refused(function, bad):
    with pytest.raises(ms.MinesweeperError, match="layouts"):
        function(bad)
