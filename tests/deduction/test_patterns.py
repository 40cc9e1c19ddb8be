"""The patterns read the layout, yet prove only what the view does."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import BEFORE_SOLVER, SINGLES, WITH_PAIRS, Patterns
from tests.deduction.plain_player import by_counting


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize(
    ("boards", "shape", "mines"),
    [(40, (8, 9), 13), (40, (1, 12), 2), (40, (12, 1), 2), (40, (2, 9), 4), (1, (115, 66), 1700)],
)
def test_patterns_prove_just_what_counting_on_the_view_proves(boards, shape, mines, pairs):
    layouts = ms.generate(boards, shape, mines, seed=5)
    shown = ~layouts & (np.random.default_rng(0).random(layouts.shape) < 0.2)
    swept, stepped = Knowledge.of(layouts, ~shown), Knowledge.of(layouts, ~shown)
    swept.apply_patterns(WITH_PAIRS if pairs else SINGLES)
    opened = np.concatenate(list(stepped.steps(WITH_PAIRS if pairs else SINGLES)))
    views = np.array(
        [by_counting(*board, pairs=pairs) for board in zip(layouts, shown, strict=True)]
    )
    assert np.array_equal(swept.views(), views)
    assert np.array_equal(stepped.views(), views)
    assert np.array_equal(np.sort(opened), np.flatnonzero((views < ms.Cell.COVERED) & ~shown))


def test_numbers_two_apart_prove_what_neighbours_cannot():
    layout = np.array([[1, 0, 0, 0, 0], [1, 1, 1, 0, 0]], dtype=bool)
    covered = np.array([[1, 0, 1, 0, 1], [1, 1, 1, 1, 1]], dtype=bool)
    for turned in (np.asarray, np.transpose):
        known = Knowledge.of(turned(layout)[None], turned(covered)[None])
        patterns = Patterns(known.undecided, known.layout, known.no_clues)
        patterns.pairs_apart()
        left = turned(known.tiling.unpack(patterns.undecided())[0])
        assert np.argwhere(left).tolist() == [[0, 2], [1, 2]]


def kinds(boards):
    return len(set(map(bytes, boards)))


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (4, 4), (1, 12)])
def test_each_step_of_the_patterns_is_the_same_on_every_layout_that_fits_a_view(shape):
    cells = shape[0] * shape[1]
    layouts = ((np.arange(1 << cells)[:, None] >> np.arange(cells)) & 1).astype(bool)
    layouts = layouts.reshape(-1, *shape)
    # All the layouts, each with one of a few sets of revealed cells that it leaves safe.
    revealed = np.random.default_rng(0).random((12, *shape)) < 0.3
    layout, choice = np.nonzero(~(layouts[:, None] & revealed).any(axis=(2, 3)))
    known = Knowledge.of(layouts[layout], ~revealed[choice])
    patterns = Patterns(known.undecided, known.layout, known.no_clues)
    for rule in BEFORE_SOLVER[:2:-1] + BEFORE_SOLVER[3:]:
        views = known.views()
        rule(patterns)
        known.undecided = patterns.undecided()
        verdicts = np.where(known.undecided_masks(), 2, layouts[layout]).astype(np.uint8)
        assert kinds(views) == kinds(np.concatenate([views, verdicts], axis=1))
    assert (~revealed[choice] & ~known.undecided_masks()).any()
