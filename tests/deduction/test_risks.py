"""The chances that players read from the tiles, against the solver on whole views."""

import numpy as np
import pytest

import minesweeper_np as ms
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.risks import Risks
from minesweeper_np.solver.guesses.safest import safest_cells


@pytest.mark.parametrize(
    ("boards", "shape", "density"),
    [
        (60, (9, 9), 0.3),
        (100, (16, 30), 0.22),
        (40, (1, 20), 0.2),
        (40, (2, 9), 0.3),
        (6, (115, 64), 0.3),
        (6, (4, 130), 0.2),
    ],
)
def test_chances_and_the_safest_cell_are_those_of_the_whole_view(boards, shape, density):
    mines, rng = round(density * shape[0] * shape[1]), np.random.default_rng(0)
    layouts = ms.generate(boards, shape, mines, seed=1)
    shown = ~layouts & (rng.random(layouts.shape) < 3 / layouts[0].size)
    shown[::2, :: shape[0] - 1 or 1, :: shape[1] - 1] = True  # no corner is left to win a tie
    deducer = Deducer.of(layouts, ~shown | layouts)
    deducer.run("total")
    stuck = np.flatnonzero(deducer.undecided_counts()[0])
    views = deducer.views(stuck)
    expected = ms.analyze(views, mines, trust_flags=True)
    risks, every = Risks(deducer, stuck, thrifty=False), np.ones(len(stuck), dtype=bool)
    found, cells = risks.analysis(every), risks.safest(every)
    assert len(stuck) > boards // 2
    assert np.array_equal(found.probabilities, expected.probabilities)
    assert np.allclose(found.log_layouts, expected.log_layouts)
    assert np.array_equal(cells, safest_cells(views, expected.probabilities))
    thrifty = Risks(deducer, stuck, thrifty=True)
    assert np.allclose(thrifty.analysis(every).probabilities, expected.probabilities, 1e-12, 0)
    assert np.array_equal(thrifty.safest(every), cells)
    chances = found.probabilities.reshape(len(cells), -1)
    for covered in (cells, *((chances > 0) * rng.random((9, *chances.shape))).argmax(axis=2)):
        assert np.array_equal(risks.at(every, covered), chances[every.nonzero()[0], covered])
