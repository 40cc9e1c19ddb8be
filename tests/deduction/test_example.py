"""The worked example of the guide to large boards."""

import runpy
from pathlib import Path

import pytest


def test_the_example_runs_and_logic_fails_on_crowded_boards(tmp_path):
    pytest.importorskip("matplotlib")
    example = runpy.run_path(
        str(Path(__file__).parents[2] / "docs" / "examples" / "how_far_logic_gets.py")
    )
    assert example["shares_opened"](60, 15, 1).min() > 0.9
    assert example["shares_opened"](60, 35, 1).max() < 0.3
    example["main"](tmp_path / "picture.png", {12: 1})
    assert (tmp_path / "picture.png").stat().st_size > 10_000
