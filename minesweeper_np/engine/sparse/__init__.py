"""Sparse storage: time and memory follow the mines and the moves, never the area or a side."""

from minesweeper_np.engine.sparse.board import SparseBoard

__all__ = ["SparseBoard"]
