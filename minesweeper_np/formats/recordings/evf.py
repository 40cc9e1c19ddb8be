"""EVF, the format of Metasweeper, in versions 0 to 4.

Up to version 3 an event states its time and place. In version 4 it states how they have changed.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import check_has_cells
from minesweeper_np.formats.recordings.tape import (
    BUTTON_KINDS,
    Cursor,
    Event,
    Tape,
    check_cell_pixels,
    check_mine_count,
    name_of,
    other_rules,
    unknown_event,
)

_NEWEST_VERSION = 4
_CONVERTED = 8  # a bit of the summary
_CHEAT_MODE, _RECURSIVE_MODES = 2, range(11, 17)
_KINDS = dict(enumerate((*BUTTON_KINDS, "pf", "cc", "l", "r", "m"), 1))
_END, _END_WITHOUT_CHECKSUM, _CHECKSUM_BYTES = 0, 255, 32
_WAIT, _CHANGES_OF_STATUS = 255, (81, 82, 83, 99)


def _check_mode(mode: int) -> None:
    if mode == _CHEAT_MODE:
        raise other_rules("cheat mode")
    if mode >= _RECURSIVE_MODES.start:
        raise other_rules(
            f"mode {mode}" + " (recursive chords or flags)" * (mode in _RECURSIVE_MODES)
        )


def _layout(cursor: Cursor, shape: Shape) -> Bools:
    check_has_cells(shape)
    cells = shape[0] * shape[1]
    return np.unpackbits(cursor.table(1, -(-cells // 8)), count=cells).astype(bool).reshape(shape)


def _old_player(cursor: Cursor, version: int) -> bytes:
    """Read the header of versions 0 to 3 up to the layout."""
    cursor.take(3)
    _, player, *_ = (cursor.terminated() for _ in range(8 if version >= 2 else 7))
    return player


def _new_player(cursor: Cursor, is_converted: bool) -> bytes:
    """Read the header of version 4 up to the layout."""
    cursor.take(22)
    *_, player, _, _ = (cursor.terminated() for _ in range(6 if is_converted else 4))
    cursor.counted(2)
    return player


def _old_events(cursor: Cursor) -> Iterator[Event]:
    while (code := cursor.number(1)) not in (_END, _END_WITHOUT_CHECKSUM):
        if code not in _KINDS:
            raise unknown_event(code)
        yield Event(cursor.number(3), _KINDS[code], *cursor.unpack("HH"))
    if code == _END:
        cursor.take(_CHECKSUM_BYTES)


def _new_events(cursor: Cursor) -> Iterator[Event]:
    for _ in range(cursor.number(2)):  # the names of extra measures
        cursor.terminated()
    time = x = y = 0
    while (code := cursor.number(1)) != _END:
        if code in _KINDS:
            later, right, down = cursor.unpack("Bhh")
            time, x, y = time + later, x + right, y + down
            yield Event(time, _KINDS[code], x, y)
        elif code == _WAIT or code in _CHANGES_OF_STATUS:
            time += cursor.number(2 if code == _WAIT else 1)
        else:
            raise unknown_event(code)
    cursor.counted(2)  # the checksum


def _presses_and_releases(events: Iterable[Event]) -> Iterator[Event]:
    """The kinds "l", "r" and "m" say only that a button changed."""
    held: set[str] = set()
    for event in events:
        kind = event.kind
        if len(kind) == 1:
            kind += "r" if kind in held else "c"
        if kind[1] == "c":
            held.update("lr" if kind == "cc" else kind[0])
        elif kind[1] == "r":
            held.discard(kind[0])
        yield event if kind == event.kind else event._replace(kind=kind)


def read(data: bytes) -> Tape:
    cursor = Cursor(data)
    version, summary = cursor.unpack("BB")
    if version > _NEWEST_VERSION:
        raise FormatError(f"version {version} is unknown: versions 0 to 4 can be read")
    # The settings are skipped: programs disagree on the sense of their bit for question marks, and
    # real games come out right with question marks off.
    rows, cols, mines, pixels, mode = cursor.unpack("x" * (version >= 3) + "BBHBH2x")
    _check_mode(mode)
    is_new = version == _NEWEST_VERSION
    player = _new_player(cursor, summary & _CONVERTED) if is_new else _old_player(cursor, version)
    layout = _layout(cursor, (rows, cols))
    check_mine_count(layout, mines)
    events = list(_presses_and_releases((_new_events if is_new else _old_events)(cursor)))
    return Tape(layout, events, name_of(player), cell_pixels=check_cell_pixels(pixels))
