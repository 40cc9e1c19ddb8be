"""Choosing a game's storage, and filling it.

A storage knows cells: mines, counts, flags and floods. The two kinds have the same methods. The
game knows the rest (status, counters, timer, chords, the first click and the end), and checks every
argument before a storage sees it.
"""

import numpy as np

from minesweeper_np.core.checks import (
    as_choice,
    as_layouts,
    as_shape,
    check_dense_size,
    check_sparse_size,
    flat_mines,
    is_sparse,
)
from minesweeper_np.core.codes import STORAGES
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.streams import game_keys
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.engine.dense.board import DenseBoard
from minesweeper_np.engine.placement import place_dense, place_sparse
from minesweeper_np.engine.sparse.board import SparseBoard

Storage = DenseBoard | SparseBoard

_SPARSE_ABOVE_CELLS = 10**8
_SPARSE_CELLS_A_MINE = 100


def as_storage(storage: object, deal: Deal) -> str:
    """Either "dense" or "sparse", whose limits the deal must keep."""
    chosen = as_choice(storage, "storage", STORAGES)
    if chosen == "auto":
        is_thin = deal.cells > max(_SPARSE_ABOVE_CELLS, deal.mines * _SPARSE_CELLS_A_MINE)
        chosen = "sparse" if is_thin and deal.topology == SQUARE else "dense"
    if chosen == "dense":
        advice = "a larger board needs sparse storage, and few enough mines for it"
        if deal.topology != SQUARE:
            advice = "sparse storage is only for the square topology"
        check_dense_size(deal.shape, advice)
    else:
        deal.topology.require_square("sparse storage")
        check_sparse_size(deal.shape, deal.mines)
    return chosen


def random_board(deal: Deal, storage: str, first: int) -> Storage:
    """The board of a random game whose first reveal is on the flat cell `first`."""
    if storage == "sparse":
        return SparseBoard(deal.shape, place_sparse(deal, first))
    key = game_keys(deal.seed, deal.index)
    return DenseBoard.from_layout(place_dense(deal, key, np.array([first]))[0], deal.topology)


def given_board(layout: object, storage: object, topology: Topology) -> Storage:
    """A board with the caller's mines, which shares no memory with them."""
    chosen = as_choice(storage, "storage", STORAGES)
    if chosen == "sparse":
        topology.require_square("sparse storage")
    if is_sparse(layout) and chosen != "dense" and topology == SQUARE:
        return SparseBoard(*flat_mines(layout))
    mask = as_layouts(layout)
    if chosen != "sparse":
        return DenseBoard.from_layout(mask, as_topology(topology, mask.shape))
    shape = as_shape(mask.shape)
    check_sparse_size(shape, int(np.count_nonzero(mask)))
    return SparseBoard(shape, np.flatnonzero(mask))
