"""Many games of one shape in one array."""

from minesweeper_np.engine.batch.games import Batch

__all__ = ["Batch"]
