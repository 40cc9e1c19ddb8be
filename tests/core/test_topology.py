"""The one general path, on every named topology and on the square too, beside plain Python."""

import copy
import pickle

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.core.topology import TOPOLOGIES, as_topology
from tests.reference import STEPS, neighbours

every_topology = pytest.mark.parametrize("name", STEPS)


def shapes_for(name):
    return [(5, 7), (8, 8), (11, 5)] + (
        [] if as_topology(name).wrap else [(1, 1), (1, 6), (4, 1), (2, 3)]
    )


def plain_counts(mask, name):
    around = [neighbours(*cell, *mask.shape, name) for cell in np.ndindex(mask.shape)]
    return np.reshape([sum(mask[cell] for cell in cells) for cells in around], mask.shape)


def plain_labels(masks, name):
    labels, count = np.zeros(masks.shape, int), 0
    for board, *first in np.argwhere(masks).tolist():
        waiting = [] if labels[board, *first] else [first]
        count += len(waiting)
        while waiting:
            cell = waiting.pop()
            if masks[board, *cell] and not labels[board, *cell]:
                labels[board, *cell] = count
                waiting += neighbours(*cell, *masks.shape[1:], name)
    return labels


@every_topology
def test_a_topology_is_its_stored_form(name):
    topology = as_topology(name)
    assert topology == name == ms.Topology(np.array(STEPS[name]), wrap=topology.wrap)
    assert topology.offsets == tuple(sorted(STEPS[name]))
    for twin in pickle.loads(pickle.dumps(topology)), copy.deepcopy(topology):
        assert (twin, vars(twin)) == (topology, vars(topology))
    with pytest.raises(AttributeError):
        topology.wrap = True


def test_steps_that_have_a_name_get_it():
    assert as_topology("wrapped:0,-1/1,0/-1,0/1,-1") == "hex-torus"
    assert set(TOPOLOGIES) <= set(STEPS)


@pytest.mark.parametrize(
    ("offsets", "cause"),
    [
        ([*STEPS["square"], (0, 2), (0, -2)], "at most 8 steps, got 10"),
        ([(0, 1), (0, -1), (1, 2)], r"\(1, 2\) needs its opposite, \(-1, -2\)"),
        ([(0, 0)], "no new neighbour"),
        ([(0, 1), (0, -1)] * 2, "no new neighbour"),
        ([(0, 17), (0, -17)], "from -16 to 16"),
        ([], "a list of"),
    ],
)
def test_steps_that_cannot_be(offsets, cause):
    with pytest.raises(ms.MinesweeperError, match=cause):
        ms.Topology(offsets)


@pytest.mark.parametrize("name", ["torus", "hex-torus", "wrapped:1,-1/2,9"])
def test_a_wrapped_board_is_refused_just_when_a_neighbour_repeats(name):
    for shape in np.ndindex(6, 11):
        layout = np.zeros(np.add(shape, 1), bool)
        if len({(0, 0), *neighbours(0, 0, *layout.shape, name)}) > len(STEPS[name]):
            layout.flat[::2] = True
            assert np.array_equal(ms.count_mines(layout, topology=name), plain_counts(layout, name))
            found, _ = as_topology(name).label(layout[None])
            assert np.array_equal(found, plain_labels(layout[None], name))
            continue
        for call in ms.count_mines, ms.Game.from_layout, ms.board_stats, ms.label_openings:
            with pytest.raises(ms.MinesweeperError, match="too small"):
                call(layout, topology=name)
        with pytest.raises(ms.MinesweeperError, match="too small"):
            ms.Batch(1, layout.shape, 0, topology=name)


@every_topology
def test_counts_neighbours_and_regions(name):
    topology, rng = as_topology(name), np.random.default_rng(1)
    for shape in shapes_for(name):
        masks = np.asfortranarray(rng.random((4, *shape)) < [[[0.1]], [[0.3]], [[0]], [[0.6]]])
        counts = np.array([plain_counts(mask, name) for mask in masks])
        assert np.array_equal(topology.fold(np.add, masks), counts)
        assert np.array_equal(ms.count_mines(masks, topology=name), counts)
        assert np.array_equal(topology.dilate(masks), masks | (counts > 0))
        labels, count = topology.label(masks)
        assert np.array_equal(labels, plain_labels(masks, name))
        assert count == labels.max()
        found = topology.neighbours(np.arange(masks.size), shape).tolist()
        for spot, (board, *cell) in enumerate(np.ndindex(masks.shape)):
            around = neighbours(*cell, *shape, name)
            spots = [np.ravel_multi_index((board, *each), masks.shape) for each in around]
            assert sorted(each for each in found[spot] if each != spot) == sorted(spots)
        assert topology.fewest_neighbours(shape) == plain_counts(np.ones(shape), name).min()
    assert ms.count_mines(np.zeros((0, 5, 7)), topology=name).shape == (0, 5, 7)


@every_topology
def test_counts_across_bands(name):
    topology = as_topology(name)
    layout = np.random.default_rng(2).random((70, 9000)) < 0.3
    padded = np.pad(layout, 9, "wrap" if topology.wrap else "constant")
    counts = sum(np.roll(padded, step, (0, 1)) for step in STEPS[name])[9:-9, 9:-9]
    assert np.array_equal(topology.fold(np.add, layout), counts)
    game = ms.Game.from_layout(np.asfortranarray(layout), topology=name)
    game.reveal(*np.argwhere(layout)[0])
    assert np.array_equal(game.view()[~layout], counts[~layout])


@every_topology
def test_statistics(name):
    layouts = np.random.default_rng(3).random((12, 8, 10)) < np.linspace(0, 0.5, 12)[:, None, None]
    zeros = np.array([~layout & (plain_counts(layout, name) == 0) for layout in layouts])
    lone = np.array([plain_counts(each, name) == 0 for each in zeros]) & ~zeros & ~layouts
    openings, islands = (
        [plain_labels(mask[None], name).max() for mask in masks] for masks in (zeros, lone)
    )
    stats = ms.board_stats(layouts, topology=name)
    assert (stats.openings.tolist(), stats.islands.tolist()) == (openings, islands)
    assert np.array_equal(stats.bbbv, openings + lone.sum(axis=(1, 2)))
    assert ms.board_stats(layouts[3], topology=name).bbbv == stats.bbbv[3]
    labels, sizes = ms.label_openings(layouts, topology=name)
    assert np.array_equal(labels, plain_labels(zeros, name))
    assert (labels.dtype, sizes.tolist()) == (np.int32, np.bincount(labels.ravel())[1:].tolist())


@every_topology
@pytest.mark.parametrize("shape", [(21, 21), (7, 21)])
def test_the_symmetries_are_those_that_keep_the_counts(name, shape):
    layout = np.random.default_rng(4).random(shape) < 0.4
    counts = ms.count_mines(layout, topology=name)
    assert list(ms.symmetries(shape, topology=name)) == [
        turn
        for turn in ms.symmetries(shape)
        if np.array_equal(turn.views(counts), ms.count_mines(turn.views(layout), topology=name))
    ]
