"""The solver and the no-guess generator, beside ms-toollib."""

import numpy as np
import pytest

import minesweeper_np as ms
from benchmarks.conftest import PEER_COVERED, Side, duration
from minesweeper_np.solver.counting.frontiers import find_frontiers
from minesweeper_np.solver.counting.single_numbers import settle_singles
from tests.solver.played import guess_positions, patchwork, played_positions

toollib = pytest.importorskip("ms_toollib")

EXPERT, MINES = ms.PRESETS["expert"]


@pytest.fixture(scope="module")
def expert():
    """Mid-game positions that need a guess."""
    return guess_positions(2000, EXPERT, MINES)


def peer_boards(views):
    return np.where(views == ms.Cell.COVERED, PEER_COVERED, views).tolist()


def peer_solver(views, mines):
    """The peer's quickest route: it gets lists made beforehand, and does not fill in a grid."""
    boards = peer_boards(views)

    def run():
        return [toollib.cal_probability_csp(board, mines) for board in boards]

    return Side(run, units=len(views), name="ms-toollib")


def test_the_peer_gives_the_same_probabilities(expert):
    theirs = np.array([toollib.cal_probability_onboard(b, MINES)[0] for b in peer_boards(expert)])
    gaps = np.abs(theirs - ms.probabilities(expert, MINES))[expert == ms.Cell.COVERED]
    assert gaps.max() < 1e-9


def test_a_stack(race, expert):
    ours = Side(lambda: ms.probabilities(expert, MINES), units=len(expert))
    job = "probabilities, per position in a stack of 2,000 expert"
    race(job, ours, peer_solver(expert, MINES), faster=10, rounds=2)


def test_single_positions(race):
    views = played_positions(150, EXPERT, MINES)
    ours = Side(lambda: [ms.probabilities(view, MINES) for view in views], units=len(views))
    race("probabilities, one expert position", ours, peer_solver(views, MINES), within=1)


def test_grade(race, expert):
    moves = np.stack(np.divmod((expert == ms.Cell.COVERED).reshape(2000, -1).argmax(1), 30), axis=1)
    ours = Side(lambda: ms.grade(expert, MINES, moves), units=len(expert))
    full = Side(lambda: ms.probabilities(expert, MINES), units=len(expert), name="probabilities")
    race("grade, per position in a stack of 2,000 expert", ours, full, within=1.3)


def test_100_by_100(race):
    """A mid-game position that needs a guess: the nearest to half covered, of some games."""
    views = guess_positions(30, (100, 100), 2000)
    view = views[np.abs((views == ms.Cell.COVERED).mean(axis=(1, 2)) - 0.5).argmin()]
    ours, covered = Side(lambda: ms.probabilities(view, 2000)), (view == ms.Cell.COVERED).mean()
    job = f"probabilities, one 100x100 position, {covered:.0%} covered"
    race(job, ours, peer_solver(view[None], 2000), faster=10, rounds=3)


@pytest.mark.parametrize("side", [200, 2000])
def test_growth(report, side):
    view, mines = patchwork(side)
    ours = Side(lambda: ms.probabilities(view, mines))
    seconds = min(ours.seconds() for _ in range(3))
    frontiers = len(find_frontiers(settle_singles(view[None])).size)
    report(
        f"probabilities, {side}x{side} with {frontiers:,} frontiers",
        duration(seconds),
        ratio=f"{duration(seconds / view.size)} per cell",
        peak=f"{ours.peak_bytes() / 1e6:,.1f} MB",
    )


@pytest.mark.parametrize(("count", "faster"), [(2000, 2), (1, None)])
def test_no_guess_layouts(race, count, faster):
    seeds = range(1 if count > 1 else 20)

    def generate():
        for seed in seeds:
            ms.generate(count, EXPERT, MINES, seed=seed, first_click="opening", no_guess=True)

    def peer():
        return [toollib.laymine_solvable(*EXPERT, MINES, 3, 3) for _ in range(100)]

    job = f"a no-guess expert board with an opening, {count:,} per call"
    ours = Side(generate, units=count * len(seeds))
    race(job, ours, Side(peer, units=100, name="ms-toollib"), faster=faster, rounds=3)
