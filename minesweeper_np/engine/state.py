"""A game as JSON values and arrays, and back. Status and counters are derived, so not stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Array, Ints
from minesweeper_np.core.checks import as_choice, as_ints, quote
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.dense.board import DenseBoard
from minesweeper_np.engine.sparse.board import SparseBoard
from minesweeper_np.engine.storage import Storage, as_storage

_OWN_ARRAYS = ("early_flags", "exploded")
_MOST_SECONDS = 1e18


@dataclass
class State:
    """All that a game is made of."""

    deal: Deal
    storage: str
    board: Storage | None
    seconds: float
    running: bool
    early_flags: Ints  # flat cells flagged before the mines were placed
    exploded: Ints  # flat cells

    def tally(self) -> tuple[int, int]:
        """The cells opened, and the flags."""
        return (0, len(self.early_flags)) if self.board is None else self.board.tally()


def encode_state(state: State) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays of `state`."""
    deal = state.deal
    header = {
        "shape": list(deal.shape),
        "mines": deal.mines,
        "storage": state.storage,
        "seed": None if deal.is_given else deal.seed,
        "index": deal.index,
        "first_click": deal.first_click or "any",
        "placed": state.board is not None,
        "elapsed": float(state.seconds),
        "running": state.running,
    }
    arrays = {} if state.board is None else state.board.to_arrays()
    return header, arrays | {"early_flags": state.early_flags, "exploded": state.exploded}


def decode_deal(header: Mapping[str, Any]) -> tuple[Deal, str]:
    """The deal and the storage of a header. Raises if the board is past the limits."""
    rule = {name: _field(header, name) for name in ("seed", "index", "first_click")}
    deal = Deal.random(_field(header, "shape"), _field(header, "mines"), **rule)
    storage = as_storage(as_choice(_field(header, "storage"), "storage", ("dense", "sparse")), deal)
    return Deal(deal.shape, deal.mines) if rule["seed"] is None else deal, storage


def decode_state(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> State:
    """The inverse of `encode_state`, which trusts nothing."""
    for name, value in (("header", header), ("arrays", arrays)):
        if not isinstance(value, Mapping):
            raise MinesweeperError(f"{name} must be a dict from to_state, got {quote(value)}")
    deal, storage = decode_deal(header)
    early_flags, exploded = (_decode_cells(arrays, name, deal) for name in _OWN_ARRAYS)
    seconds, running = _field(header, "elapsed"), _truth(header, "running")
    if type(seconds) not in (int, float) or not 0 <= seconds < _MOST_SECONDS:
        raise MinesweeperError(f"elapsed must be a number of seconds, got {quote(seconds)}")
    board = None
    if _truth(header, "placed"):
        stored = {name: array for name, array in arrays.items() if name not in _OWN_ARRAYS}
        board = (DenseBoard if storage == "dense" else SparseBoard).from_arrays(deal.shape, stored)
        if board.mines != deal.mines:
            raise MinesweeperError(f"the header says {deal.mines} mines, not {board.mines}")
        if len(early_flags):
            raise MinesweeperError("a game with its mines placed cannot have 'early_flags'")
        # Opening a covered mine changes nothing, so this asks whether they all are such.
        if len(board.open_cells(*np.divmod(exploded, deal.shape[1]))[1]) != len(exploded):
            raise MinesweeperError("an exploded cell is not an unflagged mine")
    elif deal.is_given or len(exploded):
        raise MinesweeperError(
            "the game has no mines placed, but it has an exploded cell or no seed to place "
            "them from"
        )
    state = State(deal, storage, board, float(seconds), running, early_flags, exploded)
    if running and not state.tally()[0]:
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


def _decode_cells(arrays: Mapping[str, Array], name: str, deal: Deal) -> Ints:
    cells = as_ints(_field(arrays, name), name, 0, deal.cells - 1)
    if cells.ndim != 1 or (np.diff(np.sort(cells)) == 0).any():
        raise MinesweeperError(f"{name!r} must be a list of distinct cells")
    return np.sort(cells)
