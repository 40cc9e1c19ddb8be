"""A game as JSON values and arrays, and back. Status and counters are derived, so not stored."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Ints
from minesweeper_np.core.checks import as_choice, as_ints, quote
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.new_boards import Settings, random_settings, storage_class
from minesweeper_np.engine.storage import Storage
from minesweeper_np.engine.timer import Clock, Timer

_SETTINGS = ("shape", "mines", "storage", "seed", "index", "first_click")
_OWN_ARRAYS = ("early_flags", "exploded")
_MOST_SECONDS = 1e18


@dataclass
class State:
    """All that a game is made of."""

    settings: Settings
    board: Storage | None
    timer: Timer
    early_flags: Ints  # flat cells flagged before the mines were placed
    exploded: Ints  # flat cells

    def tally(self) -> tuple[int, int]:
        """The cells opened, and the flags."""
        return (0, len(self.early_flags)) if self.board is None else self.board.tally()


def encode_state(state: State) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays of `state`."""
    header = asdict(state.settings) | {
        "shape": list(state.settings.shape),
        "placed": state.board is not None,
        "elapsed": float(state.timer.seconds),
        "running": state.timer.running,
    }
    arrays = {} if state.board is None else state.board.to_arrays()
    return header, arrays | {"early_flags": state.early_flags, "exploded": state.exploded}


def decode_state(header: Mapping[str, Any], arrays: Mapping[str, Array], clock: Clock) -> State:
    """The inverse of `encode_state`, which trusts nothing."""
    for name, value in (("header", header), ("arrays", arrays)):
        if not isinstance(value, Mapping):
            raise MinesweeperError(f"{name} must be a dict from to_state, got {quote(value)}")
    settings = _decode_settings(header)
    early_flags, exploded = (_decode_cells(arrays, name, settings) for name in _OWN_ARRAYS)
    timer, board = _decode_timer(header, clock), None
    if _truth(header, "placed"):
        stored = {name: array for name, array in arrays.items() if name not in _OWN_ARRAYS}
        board = storage_class(settings.storage).from_arrays(settings.shape, stored)
        if board.mines != settings.mines:
            raise MinesweeperError(f"the header says {settings.mines} mines, not {board.mines}")
        if len(early_flags):
            raise MinesweeperError("a game with its mines placed cannot have 'early_flags'")
        # Opening a covered mine changes nothing, so this asks whether they all are such.
        if len(board.open_cells(*np.divmod(exploded, settings.shape[1]))[1]) != len(exploded):
            raise MinesweeperError("an exploded cell is not an unflagged mine")
    elif settings.seed is None or len(exploded):
        raise MinesweeperError(
            "the game has no mines placed, but it has an exploded cell or no seed to place "
            "them from"
        )
    state = State(settings, board, timer, early_flags, exploded)
    if timer.running and not state.tally()[0]:
        raise MinesweeperError("the timer runs, but no cell is open")
    return state


def _field(header: Mapping[str, Any], name: str) -> Any:
    if name not in header:
        raise MinesweeperError(f"the game has no {name!r}")
    return header[name]


def _truth(header: Mapping[str, Any], name: str) -> bool:
    value = _field(header, name)
    if not isinstance(value, bool):
        raise MinesweeperError(f"{name} must be true or false, got {quote(value)}")
    return value


def _decode_settings(header: Mapping[str, Any]) -> Settings:
    fields = {name: _field(header, name) for name in _SETTINGS}
    as_choice(fields["storage"], "storage", ("dense", "sparse"))
    settings = random_settings(**fields)
    return replace(settings, seed=None) if fields["seed"] is None else settings


def _decode_cells(arrays: Mapping[str, Array], name: str, settings: Settings) -> Ints:
    rows, cols = settings.shape
    cells = as_ints(_field(arrays, name), name, 0, rows * cols - 1)
    if cells.ndim != 1 or (np.diff(np.sort(cells)) == 0).any():
        raise MinesweeperError(f"{name!r} must be a list of distinct cells")
    return np.sort(cells)


def _decode_timer(header: Mapping[str, Any], clock: Clock) -> Timer:
    seconds = _field(header, "elapsed")
    if type(seconds) not in (int, float) or not 0 <= seconds < _MOST_SECONDS:
        raise MinesweeperError(f"elapsed must be a number of seconds, got {quote(seconds)}")
    return Timer(clock, float(seconds), _truth(header, "running"))
