"""Deduction on every topology, against a plain player and against a torus's own shifts."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import Patterns
from tests.reference import COVERED, FLAG

NAMES = ["square", "torus", "hex", "hex-torus", "cross", "knight"]
FAR = ["wrapped:1,-2/1,2/2,-1/2,1", "steps:0,1/1,0/5,-3", "wrapped:0,1/1,0/16,15"]


def plain_deduce(layout, start, level, topology):
    """The view at which `level` proves no more, for a player who only ever reads the view."""

    def count(cells):
        return ms.count_mines(cells, topology=topology).astype(int)

    view, numbers = np.full(layout.shape, COVERED, np.uint8), count(layout)
    view[start] = numbers[start]
    while True:
        covered, missing = view == COVERED, view - count(view == FLAG)
        safe = covered & (count((view < COVERED) & (missing == 0)) > 0)
        mines = covered & (count((view < COVERED) & (missing == count(covered))) > 0)
        if level != "single" and not (safe | mines).any():
            total = int(layout.sum()) if level == "total" else None
            safe, mines = ms.certain_cells(view, total, trust_flags=True, topology=topology)
        if not (covered & (safe | mines)).any():
            return view
        view[safe], view[mines] = numbers[safe], FLAG


def layouts_of(count, shape, topology, density=0.16):
    mines = int(density * shape[0] * shape[1])
    rule = {"first_click": "opening", "start": (0, 0), "topology": topology}
    return ms.generate(count, shape, mines, seed=1, **rule)


@pytest.mark.parametrize("topology", NAMES + FAR)
@pytest.mark.parametrize(("count", "shape"), [(8, (7, 6)), (2, (9, 62)), (1, (113, 65))])
def test_every_level_ends_where_a_plain_player_does(topology, count, shape):
    layouts = layouts_of(count, shape, topology, 0.16 if count > 1 else 0.1)
    for level in ("single", "numbers", "total"):
        found = ms.deduce(layouts, (0, 0), level=level, topology=topology)
        wanted = np.array([plain_deduce(layout, (0, 0), level, topology) for layout in layouts])
        assert found.exact.all()
        assert np.array_equal(found.views, wanted)
        assert np.array_equal(found.opened, (wanted < COVERED).sum(axis=(1, 2)))
        assert np.array_equal(found.flagged, (wanted == FLAG).sum(axis=(1, 2)))
        game = ms.Game.from_layout(layouts[0], topology=topology)
        game.reveal(0, 0)
        game.deduce(level)
        assert game.opened == found.opened[0]


@pytest.mark.parametrize("topology", ["torus", "hex-torus"])
@pytest.mark.parametrize("shape", [(3, 9), (20, 20), (114, 168), (170, 30)])
def test_a_shifted_torus_ends_in_the_shifted_view(topology, shape):
    (layout,) = layouts_of(1, shape, topology, 0.2)
    found = ms.deduce(layout, (0, 0), topology=topology)
    for shift in (1, 2), (shape[0] - 1, shape[1] // 2):
        moved = ms.deduce(np.roll(layout, shift, (0, 1)), shift, topology=topology)
        assert np.array_equal(moved.views, np.roll(found.views, shift, (0, 1)))


@pytest.mark.parametrize("rule", [Patterns.singles, Patterns.pairs_across, Patterns.pairs_down])
def test_the_general_rules_are_the_square_s_own(rule):
    layouts = layouts_of(50, (9, 12), "square", 0.25)
    known = Knowledge.of(layouts, layouts | (np.random.default_rng(1).random(layouts.shape) < 0.4))
    quick, general = (Patterns(known.undecided, known.layout, known.no_clues) for _ in range(2))
    general.on_box = False
    rule(quick)
    rule(general)
    assert np.array_equal(quick.undecided(), general.undecided())
    assert (quick.undecided() != known.undecided).any()


@pytest.mark.parametrize("topology", NAMES[1:])
def test_no_guess_boards_are_those_that_a_plain_player_clears(topology):
    def is_cleared(layout):
        return np.array_equal(plain_deduce(layout, (0, 0), "total", topology) >= COVERED, layout)

    layouts = layouts_of(12, (6, 7), topology, 0.2)
    needs = ms.needs_guess(layouts, (0, 0), topology=topology)
    assert needs.tolist() == [not is_cleared(layout) for layout in layouts]
    made = ms.generate(4, (6, 7), 7, seed=1, no_guess=True, topology=topology)
    assert all(map(is_cleared, made))


@pytest.mark.parametrize("topology", ["torus", "hex"])
def test_an_environment_deals_no_guess_boards(topology):
    pytest.importorskip("gymnasium")
    from minesweeper_np.envs import MinesweeperEnv

    rule = {"shape": (6, 7), "mines": 8, "no_guess": True, "topology": topology}
    env = MinesweeperEnv(**rule)
    env.reset(seed=1)
    assert np.array_equal(env.game.layout, ms.generate(1, seed=1, **rule)[0])
