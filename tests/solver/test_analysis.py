import math

import numpy as np
import pytest

import minesweeper_np as ms
from tests.reference import COVERED, FLAG
from tests.solver.brute import fitting_layouts, picture, scattered, small_positions
from tests.solver.played import guess_positions


@pytest.mark.parametrize("trust_flags", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (1, 12), (9, 1), (2, 7), (3, 5), (4, 4)])
def test_small_positions_agree_with_brute_force(shape, trust_flags):
    views, totals = small_positions(np.random.default_rng(shape), 400, shape)
    found = ms.analyze(views, totals, trust_flags=trust_flags)
    for index, (view, total) in enumerate(zip(views, totals, strict=True)):
        layouts = fitting_layouts(view, total, trust_flags)
        assert found.consistent[index] == found.exact[index] == (len(layouts) > 0)
        assert np.exp(found.log_layouts[index]) == pytest.approx(len(layouts), rel=1e-12)
        if len(layouts):
            expected, chances = layouts.mean(axis=0), found.probabilities[index]
            assert np.abs(chances - expected).max() < 1e-13
            assert np.array_equal(chances == 0, expected == 0)
            assert np.array_equal(chances == 1, expected == 1)
    good = found.consistent
    assert 0 < good.sum() < len(good)
    safe, mines = ms.certain_cells(views[good], totals[good], trust_flags=trust_flags)
    covered = np.isin(views[good], [COVERED, FLAG])
    assert np.array_equal(safe, covered & (found.probabilities[good] == 0))
    assert np.array_equal(mines, covered & (found.probabilities[good] == 1))


@pytest.fixture(scope="module")
def expert():
    return guess_positions(300, (16, 30), 99)


@pytest.mark.parametrize("max_states", [None, 500])
def test_a_stack_gives_what_its_positions_give_alone_to_the_bit(expert, max_states):
    tangled, layouts = scattered(np.random.default_rng(0), 4, (16, 30), 0.2, 0.15)
    views = np.concatenate([tangled, expert])
    totals = np.concatenate([layouts.sum(axis=(1, 2)), np.full(len(expert), 99)])
    totals[5::7] = 3
    together = ms.analyze(views, totals, max_states=max_states)
    assert 0 < together.exact[:30].sum() < 30
    for index in range(30):
        alone = ms.analyze(views[index], totals[index], max_states=max_states)
        for name, value in vars(alone).items():
            assert np.array_equal(value, getattr(together, name)[index]), name


def test_real_positions_add_up_and_agree_on_their_certain_cells(expert):
    chances = ms.probabilities(expert, 99)
    assert np.abs(chances.sum(axis=(1, 2)) - 99).max() < 1e-11
    safe, mines = ms.certain_cells(expert, 99)
    assert not safe.any()
    assert np.array_equal(mines, chances == 1)
    turned = ms.probabilities(expert.transpose(0, 2, 1)[:, ::-1], 99)
    assert np.abs(turned[:, ::-1].transpose(0, 2, 1) - chances).max() < 1e-13


def test_certain_cells_agree_where_the_total_cannot_matter():
    views, layouts = scattered(np.random.default_rng(1), 200, (20, 20), 0.2, 0.6)
    views[:, 4:], views[:, :, 8:] = COVERED, COVERED
    totals = layouts.sum(axis=(1, 2))
    chances, (safe, mines) = ms.probabilities(views, totals), ms.certain_cells(views, totals)
    assert np.array_equal(safe, (chances == 0) & (views == COVERED))
    assert np.array_equal(mines, chances == 1)


@pytest.mark.parametrize("cell", [(0, 0), (1, 1)])
def test_a_finished_game_gives_its_layout(cell):
    layout = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 1]], dtype=bool)
    game = ms.Game.from_layout(layout)
    game.reveal(*cell)
    game.reveal_many(*np.nonzero(~layout))
    assert np.array_equal(ms.probabilities(game.view(), 2), layout)
    assert not np.any(ms.certain_cells(game.view(), 2))


def test_flags_are_covered_unless_trusted():
    view = picture("F1.")
    assert ms.probabilities(view, 1).tolist() == [[0.5, 0, 0.5]]
    assert ms.probabilities(view, 1, trust_flags=True).tolist() == [[1, 0, 0]]


def test_one_view_gives_scalars_and_no_views_give_empty_arrays():
    alone = ms.analyze(picture(".1."), 1)
    assert np.ndim(alone.consistent) == np.ndim(alone.exact) == 0
    assert alone.log_layouts == ms.log_layouts(picture(".1."), 1) == pytest.approx(math.log(2))
    none = np.empty((0, 3, 3), dtype=np.uint8)
    assert ms.analyze(none, 1).exact.shape == ms.log_layouts(none, []).shape == (0,)
    assert ms.probabilities(none, 1).shape == ms.certain_cells(none, 1)[0].shape == none.shape


@pytest.mark.parametrize(
    ("view", "mines", "cause"),
    [
        (".3.", 2, r"the 3 at \(0, 1\)"),
        ("1.0", 1, r"the 0 at \(0, 2\)"),
        ("... .1. .6. ...", 6, r"the numbers near \(\d, \d\) contradict"),
        (".1.", 0, "is 0, but it holds at least 1"),
        (".1..", 3, "is 3, but it has room for at most 2"),
        ("...", 10**15, "at most 3"),
    ],
)
@pytest.mark.parametrize("solve", [ms.probabilities, ms.certain_cells, ms.log_layouts])
def test_an_inconsistent_position_is_named_with_its_cause(solve, view, mines, cause):
    views = np.stack([np.full_like(picture(view), COVERED), picture(view)])
    with pytest.raises(ms.InconsistentPosition, match=f"position 1: .*{cause}"):
        solve(views, [1, mines])


def test_an_inconsistent_position_calls_no_covered_cell_certain():
    found = ms.analyze(picture("*3.."), 1)
    assert found.probabilities.tolist() == [[1, 0, 0.5, 0.5]]
    assert (found.consistent, found.exact, found.log_layouts) == (False, False, -np.inf)


@pytest.mark.parametrize(
    ("views", "mines", "options", "message"),
    [
        ([9, 9], 1, {}, "2-D or 3-D"),
        ([[13]], 1, {}, "got 13"),
        ([[9]], -1, {}, "got -1"),
        ([[9]], 1.5, {}, "got 1.5"),
        ([[[9]]], [1, 1], {}, "one for each of the 1 positions"),
        ([[9]], 1, {"max_states": 0}, "max_states"),
        ([[9]], 1, {"trust_flags": "no"}, "trust_flags"),
    ],
)
def test_bad_arguments_are_refused(views, mines, options, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.analyze(views, mines, **options)
