"""Layouts, positions and recorded games in the forms that people have them: files, links and IDs.

Each format has a module under `text`, `binary` or `recordings`, and `reading` and `writing` choose
among them.
"""

from minesweeper_np.formats.board import Board
from minesweeper_np.formats.reading import (
    read_board,
    read_layout,
    read_layouts,
    read_position,
    read_stacks,
)
from minesweeper_np.formats.recordings.detection import is_recording, read_recording
from minesweeper_np.formats.recordings.recording import RecordedMove, Recording
from minesweeper_np.formats.writing import write_layout, write_position

__all__ = [
    "Board",
    "RecordedMove",
    "Recording",
    "is_recording",
    "read_board",
    "read_layout",
    "read_layouts",
    "read_position",
    "read_recording",
    "read_stacks",
    "write_layout",
    "write_position",
]
