"""A game as JSON values and arrays, and back. Status and counters are derived, so not stored."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from minesweeper_np.core.arrays import Array, Ints
from minesweeper_np.core.checks import as_choice, as_ints, json_switch, quote
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.engine.dense.board import DenseBoard
from minesweeper_np.engine.game import BareGame, Clock, Timer
from minesweeper_np.engine.sparse.board import SparseBoard
from minesweeper_np.engine.storage import Storage, as_storage

_ATTRIBUTES = ("mines", "storage", "seed", "index", "first_click")
_OWN_ARRAYS = ("early_flags", "exploded")
_MOST_SECONDS = 1e18
_Game = TypeVar("_Game", bound=BareGame)


def encode_state(game: BareGame) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays of `game`."""
    header = {
        "shape": list(game.shape),
        **{name: getattr(game, name) for name in _ATTRIBUTES},
        "placed": game._board is not None,
        "elapsed": float(game.elapsed),
        "running": game._timer.running,
    }
    if game.topology != SQUARE:  # a square game stays as every release reads it
        header["topology"] = str(game.topology)
    arrays = {} if game._board is None else game._board.to_arrays()
    early_flags = np.array(sorted(game._early_flags), np.int64)
    return header, arrays | {"early_flags": early_flags, "exploded": game._exploded.copy()}


def decode_deal(header: Mapping[str, Any]) -> tuple[Deal, str]:
    """The deal and the storage of a header. Raises if the board is past the limits."""
    _require(header, "shape", *_ATTRIBUTES)
    rule = {name: header[name] for name in ("seed", "index", "first_click")}
    rule["topology"] = header.get("topology", SQUARE)
    deal = Deal.random(header["shape"], header["mines"], **rule)
    storage = as_storage(as_choice(header["storage"], "storage", ("dense", "sparse")), deal)
    if rule["seed"] is None:
        deal = Deal(deal.shape, deal.mines, topology=deal.topology)
    return deal, storage


def decode_state(
    kind: type[_Game], header: Mapping[str, Any], arrays: Mapping[str, Array], clock: Clock
) -> _Game:
    """The inverse of `encode_state`, which trusts nothing."""
    for name, value in (("header", header), ("arrays", arrays)):
        if not isinstance(value, Mapping):
            raise MinesweeperError(f"{name} must be a dict from to_state, got {quote(value)}")
    deal, storage = decode_deal(header)
    _require(header, "elapsed", "running", "placed")
    _require(arrays, *_OWN_ARRAYS)
    early_flags, exploded = (_decode_cells(arrays, name, deal) for name in _OWN_ARRAYS)
    seconds, running = header["elapsed"], json_switch(header, "running")
    if type(seconds) not in (int, float) or not 0 <= seconds < _MOST_SECONDS:
        raise MinesweeperError(f"elapsed must be a number of seconds, got {quote(seconds)}")
    board: Storage | None = None
    if json_switch(header, "placed"):
        stored = {name: array for name, array in arrays.items() if name not in _OWN_ARRAYS}
        if storage == "dense":
            board = DenseBoard.from_arrays(deal.shape, stored, deal.topology)
        else:
            board = SparseBoard.from_arrays(deal.shape, stored)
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
    game = kind.__new__(kind)
    game._begin(deal, storage, board, clock)
    game._timer = Timer(clock, float(seconds), running)
    game._early_flags = set(early_flags.tolist())
    game._opened, game._flags = (0, len(early_flags)) if board is None else board.tally()
    if running and not game.opened:
        raise MinesweeperError("the timer runs, but no cell is open")
    game._judge(exploded)
    return game


def _require(stored: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if name not in stored:
            raise MinesweeperError(f"the game has no {name!r}")


def _decode_cells(arrays: Mapping[str, Array], name: str, deal: Deal) -> Ints:
    cells = as_ints(arrays[name], name, 0, deal.cells - 1)
    if cells.ndim != 1 or (np.diff(np.sort(cells)) == 0).any():
        raise MinesweeperError(f"{name!r} must be a list of distinct cells")
    return np.sort(cells)
