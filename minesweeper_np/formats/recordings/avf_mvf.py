"""AVF and MVF, the formats that keep the mouse in a table of records of one size.

AVF is Minesweeper Arbiter's. After the mines come filler, a record in square brackets, more filler,
events of 8 bytes, a checksum and some lines of text. No length is stated, so each part is found by
searching for it.

MVF is Minesweeper Clone's, in versions 0.96 and older, 0.97, 2006 and 2007. It holds samples of the
mouse, and an event is a change of the buttons between two samples. From 0.97 on, the bits of each
sample are shuffled by a key.
"""

import re
from math import cos, sin, sqrt

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import layout_with_mines, shown
from minesweeper_np.formats.recordings.tape import (
    Cursor,
    Event,
    Tape,
    name_of,
    other_rules,
    read_mine_list,
    unknown_event,
)

# Both programs write names in the code page of the player's Windows, and do not say which. Outside
# ASCII it is mostly the Chinese one.
_CODE_PAGE = "gb2312"

_NEWEST_AVF, _FIRST_WITH_REAL_TIME = 52, 47
_LEVELS = {3: (8, 8, 10), 4: (16, 16, 40), 5: (16, 30, 99)}
_CUSTOM_LEVEL = 6
_RECORD = re.compile(rb"\[[0-3]\|[^\]]{0,200}\]")
_QUESTION_MARKS_ON = 17
_FIRST_EVENT = re.compile(rb".[\x00\x01]\x01", re.DOTALL)
_AVF_KINDS = {1: "mv", 3: "lc", 5: "lr", 9: "rc", 17: "rr", 33: "mc", 65: "mr"}
_AVF_KINDS |= {11: "sc", 21: "lr", 145: "rr", 193: "mr"}
_EVENT_BYTES, _AVF_CHECKSUM_BYTES = 8, 16

MVF_MAGIC = b"\x11M"
_NO_BANNER, _YEAR_OFFSET = b"\0\0", 27
# By the last digit of the banner's year: where the data starts, and whether it is 0.97.
_MVF_VERSIONS = {b"5": (74, True), b"8": (74, True), b"6": (71, False), b"7": (71, False)}
_CHEAT_MODE = 4
_MVF_KINDS = dict(enumerate(("lc", "rc", "mc", "lr", "rr", "mr", "mv")))
_MVF_CHECKSUM_BYTES, _OLD_SAMPLE_BYTES = 32, 8
# What follows the final time of an old file, by its length: perhaps a player, then a checksum.
_OLD_ENDINGS = {
    122: re.compile(rb"([^\0-\x1f]{100})\0.{20}\0", re.DOTALL),
    110: re.compile(rb"([^\0-\x1f]{97}   )\d{10}"),
    10: re.compile(rb"()\d{10}"),
}


def _events_of(
    codes: Array, kinds: dict[int, str], times: Array, x: Array, y: Array
) -> list[Event]:
    """The events in columns of numbers, without the movements that come before the last event."""
    known = np.isin(codes, list(kinds))
    if not known.all():
        raise unknown_event(int(codes[known.argmin()]))
    kept = ~np.isin(codes, [code for code, kind in kinds.items() if kind == "mv"])
    kept[-1:] = True
    rows = np.column_stack((times, codes, x, y))[kept].tolist()
    return [Event(time, kinds[code], *place) for time, code, *place in rows]


def _avf_layout(cursor: Cursor) -> Bools:
    level = cursor.number(1)
    if level == _CUSTOM_LEVEL:
        last_col, last_row, count = cursor.unpack("BBH")
        rows, cols = last_row + 1, last_col + 1
    elif level in _LEVELS:
        rows, cols, count = _LEVELS[level]
    else:
        raise FormatError(f"it is damaged: {level} is no known level")
    return layout_with_mines((rows, cols), *(cursor.table(count, 2).astype(int) - 1).T)


def _avf_events(data: bytes, start: int) -> tuple[list[Event], int]:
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
    events = _events_of(code, _AVF_KINDS, times, 256 * x_high + x_low, 256 * y_high + y_low)
    return events, start + count * _EVENT_BYTES


def _avf_player(ending: bytes, version: int) -> str:
    """The last line but one. Newer versions put `RealTime` and `Skin` above it."""
    text = ending.partition(b"cs=")[2][_AVF_CHECKSUM_BYTES:].removeprefix(b"\r").rstrip(b"\r\n")
    is_new = version >= _FIRST_WITH_REAL_TIME
    lines = (text.partition(b"RealTime")[2] if is_new else text).split(b"\r")
    if len(lines) < (4 if is_new else 2):
        raise FormatError("it is cut short: the lines after its events are missing")
    return name_of(lines[-2], _CODE_PAGE)


def read_avf(data: bytes) -> Tape:
    cursor = Cursor(data)
    (version,) = cursor.unpack("B4x")
    if version > _NEWEST_AVF:
        raise FormatError(f"version 0.{version} is unknown: the newest is 0.{_NEWEST_AVF}")
    layout = _avf_layout(cursor)
    record = _RECORD.search(data, cursor.offset)
    if record is None:
        raise FormatError("it is cut short or damaged: the record after its mines is missing")
    events, end = _avf_events(data, record.end())
    question_marks = data[record.start() - 2] == _QUESTION_MARKS_ON
    return Tape(layout, events, _avf_player(data[end:], version), question_marks)


def _sample_events(times: Array, held: Array, x: Array, y: Array) -> list[Event]:
    """Each sample's presses, releases and movement. `held` is `(samples, left right middle)`."""
    changes = np.diff(held.astype(np.int8), axis=0, prepend=0)
    happened = np.column_stack((changes > 0, changes < 0, np.ones(len(changes), bool)))
    sample, code = happened.nonzero()
    return _events_of(code, _MVF_KINDS, times[sample], x[sample], y[sample])


def _unshuffled(shuffled: Bytes, key: int) -> Bytes:
    """The bits of each sample in their plain order, lowest first."""
    a, b = sqrt(key), sqrt(key + 1000)
    c, d = sqrt(a + 1000), sqrt(b + 1000)
    waves = cos(c + 1000), sin(sqrt(b)), cos(c), sin(sqrt(a) + 1000), cos(d), sin(d)
    digits = "".join(f"{round(abs(wave) * 1e8):08d}"[:8] for wave in waves[: shuffled.shape[1]])
    order = np.argsort(list(digits), kind="stable")
    return np.unpackbits(shuffled, axis=1, bitorder="little")[:, order]


def _new_mvf_events(bits: Bytes, is_097: bool) -> list[Event]:
    def field(first: int, last: int) -> Array:
        return bits[:, first : last + 1] @ (1 << np.arange(last + 1 - first, dtype=np.int32))

    held = bits[:, [2, 0, 1]]
    if is_097:
        times = 1000 * field(28, 37) + 10 * field(21, 27)
        return _sample_events(times, held, field(12, 20), field(3, 11))
    return _sample_events(field(25, 46), held, field(14, 24) - 32, field(3, 13) - 32)


def _read_new_mvf(cursor: Cursor, is_097: bool) -> Tape:
    mode, question_marks = cursor.unpack("8xB13xB" if is_097 else "8xB3xB")
    if mode >= _CHEAT_MODE:
        raise other_rules("cheat mode" if mode == _CHEAT_MODE else f"mode {mode}")
    layout, player = read_mine_list(cursor, first=1), name_of(cursor.counted(1), _CODE_PAGE)
    key = cursor.number(2)
    bits = _unshuffled(cursor.table(cursor.number(3), 5 if is_097 else 6), key)
    cursor.take(_MVF_CHECKSUM_BYTES)
    return Tape(layout, _new_mvf_events(bits, is_097), player, bool(question_marks))


def _old_mvf_events(records: Bytes, final_time: int) -> list[Event]:
    """No count is stated, so the samples end where their time goes back or passes the final one."""
    seconds, hundredths, buttons, x_high, x_low, y_high, y_low, _ = records.astype(np.int32).T
    times = 1000 * seconds + 10 * hundredths
    is_past = (times > final_time) | (np.diff(times, prepend=0) < 0)
    count = int(np.append(is_past, True).argmax())
    kept = np.append(np.arange(count), count - 1) if count else np.arange(0)
    times, held = times[kept], buttons[kept, None] & (1, 4, 2) > 0
    times[-1:], held[-1:] = final_time, False  # the release that ends the game is not recorded
    return _sample_events(times, held, (256 * x_high + x_low)[kept], (256 * y_high + y_low)[kept])


def _read_old_mvf(data: bytes) -> Tape:
    cursor = Cursor(data)
    layout, (question_marks,) = read_mine_list(cursor), cursor.unpack("Bx")
    for length, pattern in _OLD_ENDINGS.items():
        end = len(data) - length - 3
        if end >= cursor.offset and (ending := pattern.fullmatch(data[-length:])):
            seconds, hundredths = Cursor(data, end).unpack("HB")
            records = cursor.table((end - cursor.offset) // _OLD_SAMPLE_BYTES, _OLD_SAMPLE_BYTES)
            events = _old_mvf_events(records, 1000 * seconds + 10 * hundredths)
            return Tape(layout, events, name_of(ending[1], _CODE_PAGE), bool(question_marks))
    raise FormatError("it is cut short or damaged: its final time and checksum are missing")


def read_mvf(data: bytes) -> Tape:
    if data.startswith(_NO_BANNER):
        return _read_new_mvf(Cursor(data, 7), is_097=True)
    if not data.startswith(MVF_MAGIC):
        return _read_old_mvf(data)
    year = Cursor(data, _YEAR_OFFSET).take(1)
    if year not in _MVF_VERSIONS:
        raise FormatError(f"its version is unknown: the year in its banner ends in {shown(year)}")
    start, is_097 = _MVF_VERSIONS[year]
    return _read_new_mvf(Cursor(data, start), is_097)
