"""Whole games: "greedy" beside a loop over ms-toollib, on two workers, and in long runs."""

import subprocess
import sys

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import PEER_COVERED, Side

SHAPE, MINES = ms.PRESETS["expert"]


def greedy(games, **options):
    return ms.simulate("greedy", SHAPE, MINES, games=games, seed=2026, **options)


def peer_wins(toollib, games):
    """Every certain cell, else the safest, with the peer laying, flooding and solving.

    This is the peer's quickest route. It works out probabilities only when its search for certain
    cells finds no safe one, and the mines that it has marked stay marked.
    """
    wins = 0
    for _ in range(games):
        board = toollib.laymine(*SHAPE, MINES, 0, 0)
        view, cells = [[PEER_COVERED] * SHAPE[1] for _ in range(SHAPE[0])], [(0, 0)]
        while board[cells[0][0]][cells[0][1]] >= 0:
            view = toollib.refresh_board(board, view, cells)
            view, cells, _ = toollib.get_all_not_and_is_mine_on_board(view)
            if cells:
                continue
            codes = np.array(view)
            if np.count_nonzero(codes >= PEER_COVERED) == MINES:
                wins += 1
                break
            chances = toollib.cal_probability_onboard(view, MINES)[0]
            risks = np.where(codes == PEER_COVERED, chances, 2)
            chosen = np.flatnonzero(risks == 0) if risks.min() == 0 else [risks.argmin()]
            cells = [divmod(int(cell), SHAPE[1]) for cell in chosen]
    return wins


def test_greedy_on_one_core(race):
    toollib = pytest.importorskip("ms_toollib")
    ours = Side(lambda: greedy(8000), units=8000)
    peer = Side(lambda: peer_wins(toollib, 400), units=400, name="a loop over ms-toollib")
    race('an expert game of "greedy", one core', ours, peer, faster=70, rounds=3)


def test_two_workers(race):
    games = 50_000
    two = Side(lambda: greedy(games, workers=2), units=games)
    one = Side(lambda: greedy(games, workers=1), units=games, name="one worker")
    job = f'an expert game of "greedy", two workers, a run of {games:,}'
    race(job, two, one, faster=1.7, rounds=3)


def peak_megabytes(games):
    # Not ru_maxrss, which a new process takes over from the one that started it.
    code = (
        "import minesweeper_np as ms\n"
        f"ms.simulate('greedy', (9, 9), 10, games={games}, seed=1)\n"
        "print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", code])) * 1024 / 1e6


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_stays_flat(report):
    few, many = peak_megabytes(10**4), peak_megabytes(10**6)
    report(
        '"greedy" on 10^6 beginner games, the whole process',
        f"{many:.0f} MB",
        f"10^4 games: {few:.0f} MB",
        f"{(many - few) * 1e6 / (10**6 - 10**4):.0f} bytes more per game",
        "flat, but for 17 bytes per game",
    )
