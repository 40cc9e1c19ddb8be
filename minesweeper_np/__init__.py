"""A fast Minesweeper engine, solver and simulator on NumPy and SciPy.

Names are imported on first use, so that a command pays only for the parts it runs.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "engine.batch": ("Batch",),
    "engine.codes": ("PRESETS", "Cell", "Status"),
    "engine.errors": (
        "FormatError",
        "InconsistentPosition",
        "MinesweeperError",
        "MissingExtra",
        "TooComplex",
    ),
    "engine.game": ("Game",),
    "engine.letters": ("update_board", "updateBoard"),
    "engine.stencils": ("count_mines",),
    "formats": ("read_layout", "read_layouts", "read_position", "write_layout", "write_position"),
    "render.pictures": ("draw", "save_picture"),
    "solver.advice": ("advise", "best_move"),
    "solver.analysis": ("Analysis", "analyze", "certain_cells", "log_layouts", "probabilities"),
    "solver.endgame": ("win_chance",),
    "solver.layouts": ("list_layouts", "sample_layouts"),
    "study.comparison": ("Comparison", "compare"),
    "study.generation": ("generate",),
    "study.no_guess": ("needs_guess",),
    "study.replays": ("replay",),
    "study.results": ("Result",),
    "study.simulation": ("simulate", "sweep"),
    "study.statistics": ("BoardStats", "board_stats", "label_openings"),
    "study.strategies": ("batched",),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
