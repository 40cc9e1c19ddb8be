"""Logic and whole games are timed on large boards, to see how their cost grows with the cells."""

from functools import partial

import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from benchmarks.conftest import Side

ROOM = 500  # the first click is in the largest opening that lies this near the middle


def board(shape, density, seed=1):
    """A layout, and a start from which logic has a fair chance to get going."""
    mines = round(density * shape[0] * shape[1])
    layout = ms.generate(1, shape, mines, seed=seed, first_click="any")[0]
    top, left = (max(side // 2 - ROOM, 0) for side in shape)
    labels, sizes = ms.label_openings(layout[top : top + 2 * ROOM, left : left + 2 * ROOM])
    zeros = np.argwhere(labels == sizes.argmax() + 1)
    row, col = zeros[len(zeros) // 2].tolist()
    return layout, (top + row, left + col)


def simulate(strategy, layout, start):
    result = ms.simulate(strategy, layouts=layout[None], start=start, seed=1)
    assert result.opened[0] > 0.99 * (~layout).sum(), "a game that ends early measures nothing"
    return result


def deduce(layout, start):
    assert ms.deduce(layout, start).opened > 0.99 * (~layout).sum()


@ms.guessing
def first_safest(views, mines, analysis):
    np.copyto(analysis.probabilities, 1, where=views != 9)
    return analysis.probabilities.reshape(len(views), -1).argmin(axis=1)


JOBS = {
    "`deduce`": deduce,
    'a game of "greedy"': partial(simulate, "greedy"),
    'a game of "best"': partial(simulate, "best"),
    "a game of a guessing function": partial(simulate, first_safest),
}


@pytest.mark.parametrize(("percent", "within"), [(20, 10), (23, None)])
def test_a_hundred_million_cells(race, percent, within):
    layout, start = board((10_000, 10_000), percent / 100)
    zeros, found = (ms.count_mines(layout) == 0) & ~layout, []
    ours = Side(lambda: found.append(ms.deduce(layout, start).opened))
    label = Side(lambda: ndimage.label(zeros, np.ones((3, 3))), name="one `ndimage.label`")
    race(f"`deduce` on 10000x10000 at {percent}% mines", ours, label, within=within, rounds=1)
    assert found[0] > 0.99 * (~layout).sum()


@pytest.mark.parametrize("job", JOBS)
def test_ten_times_the_cells(race, job):
    small, large = board((1000, 1000), 0.18), board((3162, 3162), 0.18)
    ours, tenth = Side(lambda: JOBS[job](*large)), Side(lambda: JOBS[job](*small), name="1000x1000")
    race(f"{job} on 3162x3162 at 18% mines", ours, tenth, within=13, rounds=2)
