"""Logic and whole games are timed on large boards, to see how their cost grows with the cells."""

from collections import deque
from functools import partial

import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from benchmarks.conftest import Side

SQUARES, THIN = [(1000, 1000), (3162, 3162)], [(30, 3000), (30, 30_000)]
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


def replay(layout, start):
    (last,) = deque(ms.replay("greedy", layout=layout, start=start, seed=1), maxlen=1)
    assert np.count_nonzero(last.view < 9) >= last.opened > 0.99 * (~layout).sum()


@ms.guessing
def first_safest(views, mines, analysis):
    np.copyto(analysis.probabilities, 1, where=views != 9)
    return analysis.probabilities.reshape(len(views), -1).argmin(axis=1)


JOBS = {
    "`deduce`": deduce,
    'a game of "greedy"': partial(simulate, "greedy"),
    'a game of "best"': partial(simulate, "best"),
    "a game of a guessing function that takes the first safest cell": partial(
        simulate, first_safest
    ),
    '`replay` of "greedy", reading only the last view': replay,
}


@pytest.mark.parametrize(("percent", "within"), [(15, 10), (20, 10), (23, None), (26, None)])
def test_a_hundred_million_cells(race, report, percent, within):
    layout, start = board((10_000, 10_000), percent / 100)
    zeros, found = (ms.count_mines(layout) == 0) & ~layout, []
    ours = Side(lambda: found.append(ms.deduce(layout, start).opened))
    label = Side(lambda: ndimage.label(zeros, np.ones((3, 3))), name="one `ndimage.label`")
    job = f"`deduce`, 10000x10000 at {percent}% mines"
    peak = race(job, ours, label, within=within, rounds=2 if within else 1)
    share, per_cell = found[0] / (~layout).sum(), peak / layout.size
    assert share > 0.99 or not within
    verdict = f"at most 6: {'met' if per_cell <= 6 else 'MISSED'}" if within else ""
    report(f"{job}, which opens {share:.2%}", f"{per_cell:.1f} bytes per cell", target=verdict)


def race_growth(race, job, play, shapes, density, make=board):
    small, large = (make(shape, density) for shape in shapes)
    names = ["{}x{}".format(*shape) for shape in shapes]
    ours, tenth = Side(lambda: play(*large)), Side(lambda: play(*small), name=names[0])
    rounds = 1 if play is replay else 3
    race(f"{job}, {names[1]} at {density:.0%} mines", ours, tenth, within=13, rounds=rounds)


BOARDS = pytest.mark.parametrize(
    ("shapes", "density"), [(SQUARES, 0.18), (THIN, 0.14)], ids=["square", "thin"]
)


@pytest.mark.parametrize("job", JOBS)
@BOARDS
def test_ten_times_the_cells(race, job, shapes, density):
    race_growth(race, job, JOBS[job], shapes, density)


@pytest.mark.parametrize(
    ("shapes", "density"), [(SQUARES, 0.18), (THIN, 0.13)], ids=["square", "thin"]
)
def test_ten_times_the_cells_for_simple(race, shapes, density):
    """At 14%, this player dies before the end of the longer thin board."""
    race_growth(race, 'a game of "simple"', partial(simulate, "simple"), shapes, density)


@BOARDS
def test_ten_times_the_cells_for_needs_guess(race, shapes, density):
    """The boards need no guess, since one that does is mostly found out with no play."""

    def repaired(shape, density):
        mines, start = round(density * shape[0] * shape[1]), (shape[0] // 2, shape[1] // 2)
        rule = {"first_click": "opening", "start": start}
        layouts = ms.generate(1, shape, mines, seed=1, no_guess=True, method="repair", **rule)
        return layouts[0], start

    def check(layout, start):
        assert not ms.needs_guess(layout, start)

    race_growth(race, "`needs_guess` of a no-guess board", check, shapes, density, repaired)


def test_sparse_deduction_follows_the_mines(race):
    def side(length, mines, name=""):
        def clicked():
            game = ms.Game((length, length), mines, seed=1, first_click="opening", storage="sparse")
            game.reveal(length // 2, length // 2)
            return game

        return Side(ms.Game.deduce, clicked, name=name)

    ours, tenth = side(10_000, 10**6), side(3162, 10**5, "3162x3162 with 10^5 mines")
    race("`game.deduce()` after a click, sparse 10000x10000 with 10^6 mines", ours, tenth, rounds=2)
