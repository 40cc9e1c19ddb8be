"""The guesses from an excerpt of a large board, against those from its whole view."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.core.codes import COVERED
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.risks import Risks
from minesweeper_np.solver.guesses.choice import Chooser, Plan
from minesweeper_np.solver.guesses.stack import stack_of_views

PLANS = Plan(), Plan(revision=1), Plan(effort=0), Plan(effort=3, endgame=False)


def both_stacks(shape, density, clicks, seed):
    """Positions in which logic is stuck after some scattered clicks, in both forms."""
    mines, rng = round(density * shape[0] * shape[1]), np.random.default_rng(seed)
    layouts = ms.generate(3, shape, mines, seed=seed, first_click="any")
    shown = rng.random(layouts.shape) < clicks / layouts[0].size
    shown[0, :: shape[0] - 1 or 1, :: shape[1] - 1 or 1] = True  # the edges must then compete
    deducer = Deducer.of(layouts, ~shown | layouts)
    deducer.run("total")
    boards = np.flatnonzero(deducer.undecided_counts()[0])
    if len(boards):
        risks = Risks(deducer, boards, thrifty=False)
        whole_views = np.minimum(deducer.views(boards[risks.exact]), COVERED)[:, None]
        for views, (part, log_layouts) in zip(
            whole_views, risks.excerpts(risks.exact, mines), strict=True
        ):
            yield part, stack_of_views(views, mines, ms.probabilities(views, mines)), log_layouts


def check_same_guesses(part, whole, log_layouts, plan):
    found, expected = (
        Chooser(stack, plan, 16 if plan.effort else 8).choose(log_layouts)
        for stack in (part, whole)
    )
    for ours, theirs in zip(found, expected, strict=True):
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("shape", "density", "clicks"),
    [
        ((120, 130), 0.2, 300),  # pockets
        ((115, 64), 0.24, 40),  # pockets, and wide frontiers
        ((225, 283), 0.3, 2),  # mostly untouched, with last tiles of 1 and 3 cells
        ((280, 224), 0.42, 3),  # 50/50s are likely in the interior, and no tile is partial
        ((7, 900), 0.2, 4),
        ((900, 2), 0.3, 3),
        ((1, 6000), 0.4, 3),
        ((6000, 1), 0.4, 3),
        ((3, 150), 0.12, 20),  # endgames
    ],
)
def test_the_leading_guesses_and_their_scores_are_those_of_the_whole_view(shape, density, clicks):
    positions = list(both_stacks(shape, density, clicks, seed=1))
    assert positions
    for position in positions:
        for plan in PLANS:
            check_same_guesses(*position, plan)


@pytest.mark.parametrize(("density", "clicks"), [(0.15, 300), (0.4, 1)])
def test_an_excerpt_is_a_small_part_of_a_large_board(density, clicks):
    part, whole, _ = next(both_stacks((800, 800), density, clicks, seed=1))
    assert len(part.risks) < len(whole.risks) / 10
    assert (part.interior_cells, part.mines) == (whole.interior_cells, whole.mines)
    assert np.array_equal(part.view(0), whole.view(0))
