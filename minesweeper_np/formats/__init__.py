"""Layouts and positions in the forms people have: files, links and game IDs.

Each format has a module, and `reading` and `writing` choose among them. All text passes through
`decoding`, and every grid through `headings`, `tokens` and `grids`, which give its characters;
`marks` says what these mean.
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
from minesweeper_np.formats.recordings.mouse import RecordedMove
from minesweeper_np.formats.recordings.recording import Recording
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
