"""`symmetries` and `one_hot`."""

import numpy as np
import pytest

import minesweeper_np as ms


@pytest.mark.parametrize(("shape", "count"), [((4, 4), 8), ((3, 5), 4)])
def test_the_symmetries_are_the_turns_and_reflections(shape, count):
    grid = np.arange(shape[0] * shape[1]).reshape(shape)
    turned = [np.rot90(side, k) for side in (grid, grid.T) for k in range(4)]
    found = [symmetry.views(grid).tolist() for symmetry in ms.symmetries(shape)]
    assert sorted(found) == sorted(each.tolist() for each in turned if each.shape == shape)
    assert (len(found), found[0]) == (count, grid.tolist())


@pytest.mark.parametrize("shape", [(6, 6), (4, 7)])
def test_a_turned_action_on_a_turned_board_gives_the_turned_view(shape):
    layouts = ms.generate(30, shape, 4, seed=1)
    actions = np.random.default_rng(0).integers(layouts[0].size, size=30)
    moves = np.stack(np.divmod(actions, shape[1]), axis=1)
    (batch := ms.Batch.from_layouts(layouts)).reveal(actions)
    masks = (batch.view() == ms.Cell.COVERED).reshape(30, -1)
    for symmetry in ms.symmetries(shape):
        (turned := ms.Batch.from_layouts(symmetry.views(layouts))).reveal(symmetry.actions(actions))
        assert np.array_equal(ms.one_hot(turned.view()), symmetry.views(ms.one_hot(batch.view())))
        assert np.array_equal(turned.view().reshape(30, -1) == 9, symmetry.masks(masks))
        assert np.array_equal(symmetry.moves(moves) @ [shape[1], 1], symmetry.actions(actions))
        assert np.array_equal(symmetry.inverse.actions(symmetry.actions(actions)), actions)


@pytest.mark.parametrize(
    ("method", "argument"),
    [("views", np.zeros((3, 2))), ("masks", [1]), ("actions", 6), ("moves", (2, 0)), ("moves", 1)],
)
def test_an_array_that_does_not_fit_the_board_is_refused(method, argument):
    with pytest.raises(ms.MinesweeperError, match=method):
        getattr(ms.symmetries((2, 3))[1], method)(argument)


def test_one_hot_marks_each_cell_in_one_channel():
    views = np.asfortranarray(np.random.default_rng(0).integers(13, size=(5, 4, 6)))
    channels = ms.one_hot(views)
    assert (channels.shape, channels.dtype) == ((5, 10, 4, 6), np.uint8)
    assert (channels.sum(axis=1) == 1).all()
    assert np.array_equal(channels.argmax(axis=1), np.minimum(views, 9))
    assert np.array_equal(ms.one_hot(views[2]), channels[2])
    assert ms.one_hot(views[:0]).shape == (0, 10, 4, 6)
