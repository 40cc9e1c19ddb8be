"""What all the formats of recordings hold, and the pieces that their readers share."""

import struct
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import layout_with_mines

USUAL_CELL_PIXELS = 16
# Movement, then the press ("click") and the release of the left, right and middle buttons.
BUTTON_KINDS = ("mv", "lc", "lr", "rc", "rr", "mc", "mr")


class Event(NamedTuple):
    """Something that the mouse did, at a pixel counted from the top left corner of the board.

    `kind` is a name that RAWVF uses: one of `BUTTON_KINDS`, "sc" (a left press with Shift), "cc"
    (both buttons are down), "pf" (a flag set before the recording began) or "mt" (question marks
    are switched on or off).
    """

    milliseconds: int
    kind: str
    x: int
    y: int


class Tape(NamedTuple):
    """A recording before it is played. Of the movements, only the last one need be kept."""

    layout: Bools
    events: list[Event]
    player: str
    question_marks: bool = False
    cell_pixels: int = USUAL_CELL_PIXELS
    stated_result: str = ""  # "won" or "lost", if the file says so
    stated_mines: int | None = None  # if the file states it apart from the layout
    doubts_question_marks: bool = False  # whether the file may mean the opposite setting
    cut_sign: str = ""  # why the file must be cut short, if its game turns out not to end


class Cursor:
    """Reads the fields of a binary file in order. Numbers are big-endian."""

    def __init__(self, data: bytes, offset: int = 0) -> None:
        self._data, self.offset = data, offset

    def take(self, length: int) -> bytes:
        self.offset += length
        if self.offset > len(self._data):
            raise FormatError("it is cut short or damaged: a field runs past the end")
        return self._data[self.offset - length : self.offset]

    def number(self, length: int) -> int:
        return int.from_bytes(self.take(length))

    def unpack(self, fields: str) -> tuple[Any, ...]:
        """Several numbers, which `fields` describes in the letters of `struct`."""
        return struct.unpack(f">{fields}", self.take(struct.calcsize(f">{fields}")))

    def table(self, rows: int, row_bytes: int) -> Bytes:
        return np.frombuffer(self.take(rows * row_bytes), np.uint8).reshape(rows, row_bytes)

    def counted(self, count_bytes: int) -> bytes:
        """A field that follows its own length."""
        return self.take(self.number(count_bytes))

    def terminated(self) -> bytes:
        """A field that ends at a zero byte."""
        end = self._data.find(b"\0", self.offset)
        return self.take((len(self._data) if end < 0 else end) + 1 - self.offset)[:-1]


def read_mine_list(cursor: Cursor, first: int = 0) -> Bools:
    """Columns, rows, a count, then the column and row of each mine, counted from `first`."""
    cols, rows, count = cursor.unpack("BBH")
    mines = cursor.table(count, 2).astype(int) - first
    return layout_with_mines((rows, cols), mines[:, 1], mines[:, 0])


def other_rules(mode: str) -> FormatError:
    return FormatError(f"the game was played in {mode}, which follows other rules")


def unknown_event(code: int) -> FormatError:
    return FormatError(f"it is damaged, or of a newer version: {code} is no known code of an event")


def name_of(player: bytes, encoding: str = "utf-8") -> str:
    """A player's name as printable text. A byte that does not fit is spelt out, and not lost."""
    name = player.decode(encoding, "backslashreplace")
    return "".join(char if char.isprintable() else " " for char in name).strip()
