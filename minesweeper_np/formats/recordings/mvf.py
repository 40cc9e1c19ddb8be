"""MVF, the format of Minesweeper Clone: versions 0.96 and older, 0.97, 2006 and 2007.

It holds samples of the mouse, and an event is a change of the buttons between two samples. From
0.97 on, the bits of each sample are shuffled by a key.
"""

import re
from math import cos, sin, sqrt
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import shown
from minesweeper_np.formats.recordings.tape import (
    Cursor,
    Event,
    Tape,
    events_of,
    name_of,
    other_rules,
    read_mine_list,
)

MAGIC = b"\x11M"
_NO_BANNER, _YEAR_OFFSET = b"\0\0", 27
# By the last digit of the banner's year: where the data starts, and whether it is 0.97.
_VERSIONS = {b"5": (74, True), b"8": (74, True), b"6": (71, False), b"7": (71, False)}
_CHEAT_MODE = 4
_KINDS = dict(enumerate(("lc", "rc", "mc", "lr", "rr", "mr", "mv")))
_CHECKSUM_BYTES, _OLD_SAMPLE_BYTES = 32, 8
# What follows the final time of an old file, by its length: perhaps a player, then a checksum.
_OLD_ENDINGS = {
    122: re.compile(rb"([^\0-\x1f]{100})\0.{20}\0", re.DOTALL),
    110: re.compile(rb"([^\0-\x1f]{97}   )\d{10}"),
    10: re.compile(rb"()\d{10}"),
}


class _Samples(NamedTuple):
    times: Array
    held: Array  # (samples, 3): whether the left, right and middle buttons are down
    x: Array
    y: Array


def _events(samples: _Samples) -> list[Event]:
    """For each sample: its presses, its releases, and a movement."""
    changes = np.diff(samples.held.astype(np.int8), axis=0, prepend=0)
    sample, code = np.column_stack(
        (changes > 0, changes < 0, np.ones(len(changes), bool))
    ).nonzero()
    return events_of(code, _KINDS, samples.times[sample], samples.x[sample], samples.y[sample])


def _unshuffled(shuffled: Bytes, key: int) -> Bytes:
    """The bits of each sample in their plain order, lowest first."""
    a, b = sqrt(key), sqrt(key + 1000)
    c, d = sqrt(a + 1000), sqrt(b + 1000)
    waves = cos(c + 1000), sin(sqrt(b)), cos(c), sin(sqrt(a) + 1000), cos(d), sin(d)
    digits = "".join(f"{round(abs(wave) * 1e8):08d}"[:8] for wave in waves[: shuffled.shape[1]])
    order = np.argsort(list(digits), kind="stable")
    return np.unpackbits(shuffled, axis=1, bitorder="little")[:, order]


def _new_samples(bits: Bytes, is_097: bool) -> _Samples:
    def field(first: int, last: int) -> Array:
        return bits[:, first : last + 1] @ (1 << np.arange(last + 1 - first, dtype=np.int32))

    held = bits[:, [2, 0, 1]]
    if is_097:
        return _Samples(
            1000 * field(28, 37) + 10 * field(21, 27), held, field(12, 20), field(3, 11)
        )
    return _Samples(field(25, 46), held, field(14, 24) - 32, field(3, 13) - 32)


def _read_new(cursor: Cursor, is_097: bool) -> Tape:
    mode, question_marks = cursor.unpack("8xB13xB" if is_097 else "8xB3xB")
    if mode >= _CHEAT_MODE:
        raise other_rules("cheat mode" if mode == _CHEAT_MODE else f"mode {mode}")
    layout, player = read_mine_list(cursor, first=1), name_of(cursor.counted(1))
    key = cursor.number(2)
    bits = _unshuffled(cursor.table(cursor.number(3), 5 if is_097 else 6), key)
    cursor.take(_CHECKSUM_BYTES)
    return Tape(layout, _events(_new_samples(bits, is_097)), player, bool(question_marks))


def _old_samples(records: Bytes, final_time: int) -> _Samples:
    """No count is stated, so the samples end where their time goes back or passes the final one."""
    seconds, hundredths, buttons, x_high, x_low, y_high, y_low, _ = records.astype(np.int32).T
    times = 1000 * seconds + 10 * hundredths
    is_past = (times > final_time) | (np.diff(times, prepend=0) < 0)
    count = int(np.append(is_past, True).argmax())
    kept = np.append(np.arange(count), count - 1) if count else np.arange(0)
    times, held = times[kept], buttons[kept, None] & (1, 4, 2) > 0
    times[-1:], held[-1:] = final_time, False  # the release that ends the game is not recorded
    return _Samples(times, held, (256 * x_high + x_low)[kept], (256 * y_high + y_low)[kept])


def _read_old(data: bytes) -> Tape:
    cursor = Cursor(data)
    layout, (question_marks,) = read_mine_list(cursor), cursor.unpack("Bx")
    for length, pattern in _OLD_ENDINGS.items():
        end = len(data) - length - 3
        if end >= cursor.offset and (ending := pattern.fullmatch(data[-length:])):
            seconds, hundredths = Cursor(data, end).unpack("HB")
            records = cursor.table((end - cursor.offset) // _OLD_SAMPLE_BYTES, _OLD_SAMPLE_BYTES)
            events = _events(_old_samples(records, 1000 * seconds + 10 * hundredths))
            return Tape(layout, events, name_of(ending[1]), bool(question_marks))
    raise FormatError("it is cut short or damaged: its final time and checksum are missing")


def read(data: bytes) -> Tape:
    if data.startswith(_NO_BANNER):
        return _read_new(Cursor(data, 7), is_097=True)
    if not data.startswith(MAGIC):
        return _read_old(data)
    year = Cursor(data, _YEAR_OFFSET).take(1)
    if year not in _VERSIONS:
        raise FormatError(f"its version is unknown: the year in its banner ends in {shown(year)}")
    start, is_097 = _VERSIONS[year]
    return _read_new(Cursor(data, start), is_097)
