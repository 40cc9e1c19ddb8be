"""Other topologies are timed beside the square board of the same size."""

import functools

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side
from tests.solver.played import guess_positions


@functools.cache
def board(percent, topology):
    """A random layout, and a cell of its largest opening.

    Hexagons get more mines, so that they have the square's share of zeros and as much to open.
    """
    density = 1 - (1 - percent / 100) ** (9 / 7 if topology == "hex" else 1)
    layout = np.random.default_rng(percent).random((4096, 4096), np.float32) < density
    labels, sizes = ms.label_openings(layout, topology=topology)
    return layout, divmod(int((labels == sizes.argmax() + 1).argmax()), 4096)


def first_click(percent, topology):
    layout, cell = board(percent, topology)
    return Side(lambda: ms.Game.from_layout(layout, topology=topology).reveal(*cell), name=topology)


@pytest.mark.parametrize("topology", ["torus", "hex"])
@pytest.mark.parametrize("percent", [1, 5, 8, 12, 20])
def test_first_click_beside_the_square(race, percent, topology):
    race(
        f"the first click on a 4096x4096 {topology}, with the zeros of {percent}% mines",
        first_click(percent, topology),
        first_click(percent, "square"),
        within=2,
    )


@functools.cache
def solving(topology):
    views = guess_positions(1000, (16, 30), 99, topology=topology)
    return Side(
        lambda: ms.probabilities(views, 99, topology=topology), units=len(views), name=topology
    )


@pytest.mark.parametrize("topology", ["torus", "hex"])
def test_probabilities_beside_the_square(race, topology):
    job = f"probabilities, per position in a stack of 1,000 expert on a {topology}"
    race(job, solving(topology), solving("square"), within=2)


def deduction(percent, level, topology):
    """From the largest opening of the same layout, at a density where logic opens nearly all."""
    layout = board(percent, "square")[0]
    labels, sizes = ms.label_openings(layout, topology=topology)
    cell = divmod(int((labels == sizes.argmax() + 1).argmax()), 4096)

    def run():
        assert ms.deduce(layout, cell, level=level, topology=topology).flagged > 0.9 * layout.sum()

    return Side(run, name=topology)


@pytest.mark.parametrize("topology", ["torus", "hex"])
@pytest.mark.parametrize(("percent", "level"), [(12, "single"), (20, "total")])
def test_deduce_beside_the_square(race, percent, level, topology):
    race(
        f"deduce at level {level} on a 4096x4096 {topology} with {percent}% mines",
        deduction(percent, level, topology),
        deduction(percent, level, "square"),
        within=3,
    )


def games(topology):
    board = {"games": 2000, "seed": 1, "topology": topology}
    return Side(lambda: ms.simulate("greedy", (16, 30), 99, **board), units=2000, name=topology)


@pytest.mark.parametrize("topology", ["torus", "hex", "hex-torus"])
def test_greedy_beside_the_square(race, topology):
    race(f"games of greedy on a 16x30 {topology}", games(topology), games("square"), within=5)
