"""Labelled intermediate positions are raced against a loop over the `best_move` of version 0.1.0.

The loop is handed the positions and gives only their moves. `positions` also plays the games, drops
the repeats, and gives the probabilities and the difficulty. The loop would take minutes on all the
positions, so it is timed on 500 that are spread over the beginning of the same set.
"""

import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side

BOARD = ms.PRESETS["intermediate"]
# For each kind: its name, the positions to draw, those in a stack, and the target.
CASES = {
    "any": ("intermediate positions", 100_000, 20_000, 15),
    "guess": ("intermediate positions that need a guess", 2000, 2000, 1),
}


@pytest.fixture(scope="module", params=CASES)
def data(request):
    return ms.positions(CASES[request.param][2], *BOARD, seed=1, kind=request.param)


def loop_over(released, data):
    views = data.views[:: len(data) // 500]
    return Side(
        lambda: [released.best_move(view, BOARD.mines) for view in views],
        units=len(views),
        name="a loop over best_move of version 0.1.0",
    )


def test_drawing(race, released, data):
    name, count, _, target = CASES[kind := data.settings["kind"]]
    race(
        f"draw and label {count:,} {name}, per position",
        Side(lambda: ms.positions(count, *BOARD, seed=1, kind=kind), units=count),
        loop_over(released, data),
        faster=target,
        rounds=1,
    )


def test_best_move_of_a_stack(race, released, data):
    name, _, count, target = CASES[data.settings["kind"]]
    race(
        f"best_move of a stack of {count:,} {name}, per position",
        Side(lambda: ms.best_move(data.views, BOARD.mines), units=count),
        loop_over(released, data),
        faster=target,
        rounds=1,
    )
