"""Labelled intermediate positions, beside a loop over the `best_move` of version 0.1.0.

The loop is handed the positions and gives only their moves. `positions` also plays the games, drops
the repeats, and gives the probabilities and the difficulty. The loop is timed on 1,000 evenly
spread positions, since it would take minutes on all.
"""

import pytest

import minesweeper_np as ms
from benchmarks.conftest import Side

BOARD = ms.PRESETS["intermediate"]
COUNTS = {"any": 100_000, "guess": 10_000}


@pytest.fixture(scope="module", params=COUNTS)
def data(request):
    return ms.positions(COUNTS[request.param], *BOARD, seed=1, kind=request.param)


def loop_over(released, data):
    views = data.views[:: len(data) // 1000]
    return Side(
        lambda: [released.best_move(view, BOARD.mines) for view in views],
        units=len(views),
        name="a loop over best_move of version 0.1.0",
    )


def test_drawing(race, released, data):
    kind = data.settings["kind"]
    race(
        f"draw and label {len(data):,} intermediate positions of kind {kind}",
        Side(lambda: ms.positions(len(data), *BOARD, seed=1, kind=kind), units=len(data)),
        loop_over(released, data),
        faster=15 if kind == "any" else 1,
        rounds=1,
    )


def test_best_move_of_a_stack(race, released, data):
    race(
        f"best_move of {len(data):,} intermediate positions of kind {data.settings['kind']}",
        Side(lambda: ms.best_move(data.views, BOARD.mines), units=len(data)),
        loop_over(released, data),
        faster=15 if data.settings["kind"] == "any" else 1,
        rounds=1,
    )
