"""A fast Minesweeper engine, solver and simulator on NumPy and SciPy.

Names are imported on first use, so that a command pays only for the parts it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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
    "solver.advice": ("Advice", "advise", "best_move"),
    "solver.analysis": ("Analysis", "analyze", "certain_cells", "log_layouts", "probabilities"),
    "solver.endgame": ("win_chance",),
    "solver.layouts": ("list_layouts", "sample_layouts"),
    "study.comparison": ("Comparison", "compare"),
    "study.generation": ("generate",),
    "study.no_guess": ("needs_guess",),
    "study.own_players": ("StrategyError",),
    "study.replays": ("replay",),
    "study.results": ("Result",),
    "study.runs": ("Interrupted",),
    "study.simulation": ("simulate", "sweep"),
    "study.statistics": ("BoardStats", "board_stats", "label_openings"),
    "study.strategies": ("batched", "guessing"),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = [
    "PRESETS",
    "Advice",
    "Analysis",
    "Batch",
    "BoardStats",
    "Cell",
    "Comparison",
    "FormatError",
    "Game",
    "InconsistentPosition",
    "Interrupted",
    "MinesweeperError",
    "MissingExtra",
    "Result",
    "Status",
    "StrategyError",
    "TooComplex",
    "advise",
    "analyze",
    "batched",
    "best_move",
    "board_stats",
    "certain_cells",
    "compare",
    "count_mines",
    "draw",
    "generate",
    "guessing",
    "label_openings",
    "list_layouts",
    "log_layouts",
    "needs_guess",
    "probabilities",
    "read_layout",
    "read_layouts",
    "read_position",
    "replay",
    "sample_layouts",
    "save_picture",
    "simulate",
    "sweep",
    "updateBoard",
    "update_board",
    "win_chance",
    "write_layout",
    "write_position",
]

if TYPE_CHECKING:
    from minesweeper_np.engine.batch import Batch
    from minesweeper_np.engine.codes import PRESETS, Cell, Status
    from minesweeper_np.engine.errors import (
        FormatError,
        InconsistentPosition,
        MinesweeperError,
        MissingExtra,
        TooComplex,
    )
    from minesweeper_np.engine.game import Game
    from minesweeper_np.engine.letters import update_board, updateBoard
    from minesweeper_np.engine.stencils import count_mines
    from minesweeper_np.formats import (
        read_layout,
        read_layouts,
        read_position,
        write_layout,
        write_position,
    )
    from minesweeper_np.render.pictures import draw, save_picture
    from minesweeper_np.solver.advice import Advice, advise, best_move
    from minesweeper_np.solver.analysis import (
        Analysis,
        analyze,
        certain_cells,
        log_layouts,
        probabilities,
    )
    from minesweeper_np.solver.endgame import win_chance
    from minesweeper_np.solver.layouts import list_layouts, sample_layouts
    from minesweeper_np.study.comparison import Comparison, compare
    from minesweeper_np.study.generation import generate
    from minesweeper_np.study.no_guess import needs_guess
    from minesweeper_np.study.own_players import StrategyError
    from minesweeper_np.study.replays import replay
    from minesweeper_np.study.results import Result
    from minesweeper_np.study.runs import Interrupted
    from minesweeper_np.study.simulation import simulate, sweep
    from minesweeper_np.study.statistics import BoardStats, board_stats, label_openings
    from minesweeper_np.study.strategies import batched, guessing
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
