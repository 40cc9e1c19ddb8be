"""Choosing a game's storage, and filling it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.core.checks import (
    as_choice,
    as_int,
    as_layouts,
    as_seed,
    as_shape,
    check_dense_size,
    check_sparse_size,
    is_sparse,
)
from minesweeper_np.core.codes import FIRST_CLICKS, MAX_SEED, STORAGES, Shape
from minesweeper_np.core.streams import game_keys
from minesweeper_np.engine.dense.board import DenseBoard
from minesweeper_np.engine.placement import as_mines, place_dense, place_sparse
from minesweeper_np.engine.storage import Storage

_SPARSE_ABOVE_CELLS = 10**8
_SPARSE_CELLS_A_MINE = 100


@dataclass(frozen=True)
class Settings:
    """What a game was made with. A given layout has no seed, and protects no cell."""

    shape: Shape
    mines: int
    storage: str
    seed: int | None = None
    index: int = 0
    first_click: str = "any"


def storage_class(storage: str) -> Any:
    """The class behind "dense" or "sparse"."""
    if storage == "dense":
        return DenseBoard
    from minesweeper_np.engine.sparse import SparseBoard  # dense play need not load scipy.sparse

    return SparseBoard


def random_settings(
    shape: object, mines: object, storage: object, seed: object, index: object, first_click: object
) -> Settings:
    """The checked settings of a random game."""
    rows, cols = shape = as_shape(shape)
    first_click = as_choice(first_click, "first_click", FIRST_CLICKS)
    storage = as_choice(storage, "storage", STORAGES)
    mines = as_int(mines, "mines")
    if storage == "auto":
        is_thin = rows * cols > max(_SPARSE_ABOVE_CELLS, mines * _SPARSE_CELLS_A_MINE)
        storage = "sparse" if is_thin else "dense"
    if storage == "dense":
        check_dense_size(shape, "a larger board needs sparse storage, and few enough mines for it")
    else:
        check_sparse_size(shape, mines)
    mines = as_mines(mines, shape, first_click)
    index = as_int(index, "index", 0, MAX_SEED)
    return Settings(shape, mines, storage, as_seed(seed), index, first_click)


def random_board(settings: Settings, first: int) -> Storage:
    """The board of a random game whose first reveal is on the flat cell `first`."""
    shape, key = settings.shape, game_keys(as_seed(settings.seed), settings.index)
    rule = (shape, settings.mines, settings.first_click)
    if settings.storage == "dense":
        return DenseBoard.from_layout(place_dense(*rule, key, np.array([first]))[0])
    board: Storage = storage_class("sparse")(shape, place_sparse(*rule, key, first))
    return board


def given_board(layout: object, storage: object) -> tuple[Settings, Storage]:
    """A board with the caller's mines, which shares no memory with them."""
    storage = as_choice(storage, "storage", STORAGES)
    if storage == "auto":
        storage = "sparse" if is_sparse(layout) else "dense"
    board: Storage
    if storage == "dense":
        board = DenseBoard.from_layout(as_layouts(layout))
    elif is_sparse(layout):
        board = storage_class(storage).from_scipy(layout)
    else:
        mask = as_layouts(layout)
        shape = as_shape(mask.shape)
        check_sparse_size(shape, int(np.count_nonzero(mask)))
        board = storage_class(storage)(shape, np.flatnonzero(mask))
    return Settings(board.shape, board.mines, storage), board
