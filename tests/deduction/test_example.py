"""The study in the guide to large boards."""

import runpy
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="module")
def example():
    pytest.importorskip("matplotlib")
    return runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/where_logic_stops.py"))


def test_the_fits_find_a_known_threshold(example):
    places, sides = np.linspace(-2, 2, 7), np.array([50, 100, 200, 400])
    reached = 1000 / (1 + np.exp((places - 0.3) / 0.5))
    assert example["logistic_fit"](places, reached, 1000) == pytest.approx((0.3, 0.5), abs=1e-3)
    thresholds = (0.25 + sides**-0.75)[:, None] + [0, 0.01]
    assert example["extrapolate"](sides, thresholds)[:, 0] == pytest.approx([1, 0.25])


def test_the_study_runs_and_logic_fails_on_crowded_boards(example, tmp_path):
    found = example["study"]("torus", "single", {16: 20, 24: 20})
    assert found.solved[0, 0, 0] > 0.9
    assert found.flagged[0, -1, 0] < 0.2
    assert 0.15 < found.thresholds[1, 0] < 0.3
    studies, sides = {("torus", "single"): found}, np.array([16, 24])
    example["report"](studies, sides)
    example["picture"](studies, sides).savefig(tmp_path / "picture.png")
    assert (tmp_path / "picture.png").stat().st_size > 10_000
