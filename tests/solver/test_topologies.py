"""Positions on every topology, against brute force and against their own shifts."""

from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.core.topology import TOPOLOGIES
from tests.reference import neighbours
from tests.solver.played import played_positions
from tests.solver.proofs.checker import check

every_topology = pytest.mark.parametrize("topology", [*TOPOLOGIES, "wrapped:1,-1/2,9"])
SHAPE, MINES = (4, 5), 4


def views_of(layouts, shown, topology):
    return np.where(shown & ~layouts, ms.count_mines(layouts, topology=topology), 9).astype("u1")


@cache
def all_layouts(topology):
    """Every layout, flat, and what each of its cells shows."""
    cells = list(np.ndindex(SHAPE))
    near = np.array([[c in neighbours(*cell, *SHAPE, topology) for c in cells] for cell in cells])
    mined = np.array([np.isin(range(20), some) for some in combinations(range(20), MINES)])
    return mined, np.where(mined, -1, mined.astype(int) @ near)


def small_positions(topology, count, stuck=False):
    """Some views, each with the flat layouts that fit it and what those show."""
    (mined, shown), rng = all_layouts(topology), np.random.default_rng(1)
    for truth in shown[rng.integers(len(shown), size=count)]:
        is_open = (rng.random(20) < rng.uniform(0.05, 0.6)) & (truth >= 0)
        fits = (shown[:, is_open] == truth[is_open]).all(axis=1)
        while stuck and (safe := ~mined[fits].any(axis=0) & ~is_open).any():
            is_open |= safe
            fits &= (shown[:, safe] == truth[safe]).all(axis=1)
        yield np.where(is_open, truth, 9).reshape(SHAPE), mined[fits], shown[fits]


def wins(shown, cell=None):
    """How many of the layouts the best play wins, by trying everything."""
    if cell is not None:
        numbers = set(shown[:, cell].tolist()) - {-1}
        return sum(wins(shown[shown[:, cell] == number]) for number in numbers)
    telling = [c for c in range(shown.shape[1]) if len(set(shown[:, c].tolist())) > 1]
    safe = [c for c in telling if shown[:, c].min() >= 0]
    return max((wins(shown, c) for c in safe[:1] or telling), default=1)


@every_topology
def test_chances_and_layouts_match_brute_force(topology):
    views, fitting, _ = zip(*small_positions(topology, 30), strict=True)
    on = {"topology": topology}
    chances = np.reshape([mined.mean(axis=0) for mined in fitting], (-1, *SHAPE))
    assert np.allclose(ms.probabilities(views, MINES, **on), chances)
    assert np.allclose(np.exp(ms.log_layouts(views, MINES, **on)), list(map(len, fitting)))
    assert np.array_equal(ms.certain_cells(views, MINES, **on)[1], chances == 1)
    for view, mined, expected in zip(views[:8], fitting, chances, strict=False):
        assert np.allclose(ms.analyze(view, MINES, **on).probabilities, expected)
        layouts = set(map(bytes, mined))
        assert set(map(bytes, ms.list_layouts(view, MINES, **on))) == layouts
        assert set(map(bytes, ms.sample_layouts(view, MINES, 9, seed=0, **on))) <= layouts


@every_topology
def test_guesses_and_grades_match_the_best_play(topology):
    on, guesses = {"topology": topology}, 0
    for view, mined, shown in [
        *small_positions(topology, 9),
        *small_positions(topology, 300, True),
    ]:
        if not 1 < len(mined) < 30:
            continue
        advice, best = ms.advise(view, MINES, **on), wins(shown)
        assert ms.best_move(view, MINES, **on) == advice.move
        assert ms.win_chance(view, MINES, **on) == pytest.approx(best / len(mined))
        cell = int(mined.sum(axis=0).argmax())
        grades = ms.grade(view, MINES, divmod(cell, 5), search=True, **on)
        assert grades.risk == pytest.approx(mined[:, cell].mean())
        assert grades.lost == pytest.approx((best - wins(shown, cell)) / len(mined))
        if advice.risk:
            guesses += 1
            assert wins(shown, advice.move[0] * 5 + advice.move[1]) == best
    assert guesses


@every_topology
def test_every_certain_cell_has_a_sound_proof(topology):
    for view, mined, _ in small_positions(topology, 10):
        for cell in np.flatnonzero(view == 9)[::2].tolist():
            proof = ms.explain(view, MINES, divmod(cell, 5), topology=topology)
            assert (proof is None) == (0 < mined[:, cell].mean() < 1)
            if proof:
                check(proof, view, MINES, topology=topology)
        easiest = ms.explain(view, MINES, topology=topology)
        assert ms.difficulty(view, MINES, topology=topology) == getattr(easiest, "difficulty", 0)


@pytest.mark.parametrize("topology", ["torus", "knight"])
def test_a_large_board_is_proved_in_windows_even_at_its_edge(topology):
    rng = np.random.default_rng(2)
    layout = rng.random((101, 101)) < 0.2
    view = views_of(layout, rng.random(layout.shape) < 0.75, topology)
    certain = np.logical_or(*ms.certain_cells(view, None, topology=topology))
    for row, col in product((0, 50), range(40, 65)):
        if view[row, col] == 9:
            proof = ms.explain(view, None, (row, col), topology=topology)
            assert bool(proof) == certain[row, col]
            if proof:
                check(replace(proof, minimal=False), view, None, topology=topology)


def test_a_torus_agrees_with_its_own_shifts():
    for topology in ("torus", "hex-torus"):
        rng = np.random.default_rng(0)
        layout = rng.random((70, 70)) < 0.15
        view = views_of(layout, rng.random(layout.shape) < 0.85, topology)
        views = [np.roll(view, shift, (0, 1)) for shift in (0, 1, 33)]
        chances = ms.probabilities(views, layout.sum(), topology=topology)
        for shift, found in zip((1, 33), chances[1:], strict=True):
            assert np.allclose(found, np.roll(chances[0], shift, (0, 1)))


def test_what_cannot_be_is_refused():
    with pytest.raises(ms.MinesweeperError, match="cut_edges is only for the square"):
        ms.probabilities([[9, 1]], None, cut_edges=True, topology="hex")
    with pytest.raises(ms.MinesweeperError, match="too small"):
        ms.probabilities([[9, 1]], 1, topology="torus")
    with pytest.raises(ms.InconsistentPosition):
        ms.probabilities([[9, 9, 9], [9, 7, 9], [9, 9, 9]], None, topology="hex")


@pytest.mark.parametrize("topology", ["hex", "cross"])
@pytest.mark.parametrize("rule", ["safe", "opening"])
def test_first_clicks_match_the_best_play(topology, rule):
    layouts = ms.list_layouts(np.full((3, 3), 9), 2, topology=topology)
    shown = np.where(layouts, -1, ms.count_mines(layouts, topology=topology).astype(int))
    found = ms.win_chances(np.full((3, 3), 9), 2, first_click=rule, topology=topology)
    for cell in range(9):
        numbers = shown.reshape(-1, 9)[:, cell]
        dealt = shown.reshape(-1, 9)[numbers == 0 if rule == "opening" else numbers >= 0]
        assert found.item(cell) == pytest.approx(wins(dealt, cell) / len(dealt))


def test_the_general_path_gives_what_the_fast_paths_of_the_square_give():
    box = str.__new__(ms.Topology, "steps:0,1")  # the square's steps, under another name
    vars(box).update(vars(TOPOLOGIES["square"]))
    views = played_positions(60, (16, 30), 99)
    for solve in ms.probabilities, ms.difficulty:
        assert np.array_equal(solve(views, 99, topology=box), solve(views, 99))
