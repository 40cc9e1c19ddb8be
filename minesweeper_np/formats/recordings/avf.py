"""AVF, the format of Minesweeper Arbiter.

After the mines come filler, a record in square brackets, more filler, events of 8 bytes, a checksum
and some lines of text. No length is stated, so each part is found by searching for it.
"""

import re

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import layout_with_mines
from minesweeper_np.formats.recordings.tape import Cursor, Event, Tape, events_of, name_of

_NEWEST_VERSION, _FIRST_WITH_REAL_TIME = 52, 47
_LEVELS = {3: (8, 8, 10), 4: (16, 16, 40), 5: (16, 30, 99)}
_CUSTOM_LEVEL = 6
_RECORD = re.compile(rb"\[[0-3]\|[^\]]{0,200}\]")
_QUESTION_MARKS_ON = 17
_FIRST_EVENT = re.compile(rb".[\x00\x01]\x01", re.DOTALL)
_KINDS = {1: "mv", 3: "lc", 5: "lr", 9: "rc", 17: "rr", 33: "mc", 65: "mr"}
_KINDS |= {11: "sc", 21: "lr", 145: "rr", 193: "mr"}
_EVENT_BYTES, _CHECKSUM_BYTES = 8, 16


def _layout(cursor: Cursor) -> Bools:
    level = cursor.number(1)
    if level == _CUSTOM_LEVEL:
        last_col, last_row, count = cursor.unpack("BBH")
        rows, cols = last_row + 1, last_col + 1
    elif level in _LEVELS:
        rows, cols, count = _LEVELS[level]
    else:
        raise FormatError(f"it is damaged: {level} is no known level")
    return layout_with_mines((rows, cols), *(cursor.table(count, 2).astype(int) - 1).T)


def _events(data: bytes, start: int) -> tuple[list[Event], int]:
    """The events, and the offset of the record with no time that ends them."""
    first = _FIRST_EVENT.search(data, start)
    start = first.start() if first else len(data)
    records = Cursor(data, start).table((len(data) - start) // _EVENT_BYTES, _EVENT_BYTES)
    is_end = (records[:, 2] | records[:, 6]) == 0
    if not is_end.any():
        raise FormatError("it is cut short: its events do not end")
    count = int(is_end.argmax())
    code, x_high, s_low, x_low, hundredths, y_high, s_high, y_low = (
        records[:count].astype(np.int32).T
    )
    times = 1000 * (256 * s_high + s_low - 1) + 10 * hundredths
    events = events_of(code, _KINDS, times, 256 * x_high + x_low, 256 * y_high + y_low)
    return events, start + count * _EVENT_BYTES


def _player(ending: bytes, version: int) -> str:
    """The last line but one. Newer versions put `RealTime` and `Skin` above it."""
    text = ending.partition(b"cs=")[2][_CHECKSUM_BYTES:].removeprefix(b"\r").rstrip(b"\r\n")
    is_new = version >= _FIRST_WITH_REAL_TIME
    lines = (text.partition(b"RealTime")[2] if is_new else text).split(b"\r")
    if len(lines) < (4 if is_new else 2):
        raise FormatError("it is cut short: the lines after its events are missing")
    return name_of(lines[-2])


def read(data: bytes) -> Tape:
    cursor = Cursor(data)
    (version,) = cursor.unpack("B4x")
    if version > _NEWEST_VERSION:
        raise FormatError(f"version 0.{version} is unknown: the newest is 0.{_NEWEST_VERSION}")
    layout = _layout(cursor)
    record = _RECORD.search(data, cursor.offset)
    if record is None:
        raise FormatError("it is cut short or damaged: the record after its mines is missing")
    events, end = _events(data, record.end())
    question_marks = data[record.start() - 2] == _QUESTION_MARKS_ON
    return Tape(layout, events, _player(data[end:], version), question_marks)
