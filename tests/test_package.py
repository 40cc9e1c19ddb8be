"""The public names, and what importing costs."""

import subprocess
import sys
from pathlib import Path

import pytest

import minesweeper_np as ms
from minesweeper_np.cli.main import COMMANDS
from minesweeper_np.core.extras import require

HEAVY = {"scipy", "matplotlib", "gymnasium", "starlette", "uvicorn", "distributed"}


def test_every_public_name_is_in_the_reference():
    reference = (Path(__file__).parents[1] / "docs" / "api.md").read_text()
    assert [name for name in ms.__all__ if f"`{name}" not in reference] == []
    assert all(getattr(ms, name) is not None for name in ms.__all__)


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_help_loads_neither_scipy_nor_an_extra(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "minesweeper_np", *command, "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.startswith("usage: minesweeper-np")
    assert not HEAVY & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ms.MissingExtra, match=r"'plot' extra: run pip install matplotlib$"):
        require("plot")
