"""What the commands take where they ask for a board."""

import sys

from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.formats.document import Source


def source(text: str) -> Source:
    """Standard input for `-`; otherwise `text`, which is a path, a link or a game ID."""
    if text != "-":
        return text
    if sys.stdin is None:
        raise MinesweeperError("standard input is closed")
    return getattr(sys.stdin, "buffer", sys.stdin)
