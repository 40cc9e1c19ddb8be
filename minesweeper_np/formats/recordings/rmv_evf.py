"""RMV and EVF, the formats that keep the mouse in a stream of coded events.

They number the buttons and the modes of play alike. RMV is Viennasweeper's, in versions 1 and 2,
and its header gives the length of each part. EVF is Metasweeper's, in versions 0 to 4. Up to
version 3 an event states its time and place, and in version 4 it states how they have changed.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from minesweeper_np.core.checks import as_shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.recordings.tape import (
    BUTTON_KINDS,
    USUAL_CELL_PIXELS,
    Cursor,
    Event,
    Tape,
    name_of,
    other_rules,
    read_mine_list,
    unknown_event,
)

# The modes below the recursive ones, cheating aside, differ only in how the mines are laid.
_CHEAT_MODE, _RECURSIVE_MODES = 2, range(11, 17)

RMV_MAGIC = b"*rmv"
# For each version: the header's fields, and the sections whose lengths they are.
_HEADERS = {
    1: ("4x6HIH", "result banner player board flags properties events checksum"),
    2: ("6x6HIH", "banner player board flags properties extensions events checksum"),
}
_BOARD_CORNER = {1: (12, 56), 2: (0, 0)}  # version 1 counts pixels from the corner of the window
_SMALL_MOVE, _RESULTS = 28, {15: "lost", 16: "won", 17: ""}
_REDRAWN_CELL = dict.fromkeys([*range(9, 15), *range(18, 28)], 2)
_SKIPPED_BYTES = {1: _REDRAWN_CELL | {0: 4}, 2: _REDRAWN_CELL}

_NEWEST_EVF = 4
_WON, _CONVERTED = 128, 8  # bits of the summary
_QUESTION_MARKS = 128  # a bit of the settings
_EVF_KINDS = dict(enumerate((*BUTTON_KINDS, "pf", "cc", "l", "r", "m"), 1))
_END, _END_WITHOUT_CHECKSUM, _CHECKSUM_BYTES = 0, 255, 32
_WAIT, _CHANGES_OF_STATUS = 255, (81, 82, 83, 99)


def _check_mode(mode: int) -> None:
    if mode == _CHEAT_MODE:
        raise other_rules("cheat mode")
    if mode >= _RECURSIVE_MODES.start:
        kind = " (recursive chords or flags)" if mode in _RECURSIVE_MODES else ""
        raise other_rules(f"mode {mode}{kind}")


def _rmv_events(cursor: Cursor, version: int) -> tuple[list[Event], str]:
    """The events, and the result that ends them."""
    left, top = _BOARD_CORNER[version]
    events: list[Event] = []
    while (code := cursor.number(1)) not in _RESULTS:
        if 1 <= code <= len(BUTTON_KINDS):
            time_and_buttons, x, y = cursor.unpack("Ihh")
            events.append(Event(time_and_buttons >> 8, BUTTON_KINDS[code - 1], x - left, y - top))
        elif code == _SMALL_MOVE and version == 2 and events:
            # Every press and release states its own place, so only the time of this one matters.
            time = events[-1].milliseconds + cursor.unpack("Bx")[0]
            events.append(events[-1]._replace(milliseconds=time, kind="mv"))
        elif code in _SKIPPED_BYTES[version]:
            cursor.take(_SKIPPED_BYTES[version][code])
        else:
            raise unknown_event(code)
    return events, _RESULTS[code]


def _lead_in(flags: bytes, first: Event, pixels: int) -> list[Event]:
    """What happened before the recording began, which is at the first release of the button."""
    cursor = Cursor(flags or bytes(2))
    cells = cursor.table(cursor.number(2), 2).tolist()
    early = [Event(first.milliseconds, "pf", col * pixels, row * pixels) for col, row in cells]
    return [*early, first._replace(kind="lc")]


def read_rmv(data: bytes) -> Tape:
    cursor = Cursor(data)
    if cursor.take(len(RMV_MAGIC)) != RMV_MAGIC:
        raise FormatError(f"it does not begin with {RMV_MAGIC.decode()}")
    version = cursor.number(2)
    if version not in _HEADERS:
        raise FormatError(f"version {version} is unknown: versions 1 and 2 can be read")
    fields, parts = _HEADERS[version]
    sections = dict(zip(parts.split(), map(cursor.take, cursor.unpack(fields)), strict=True))
    properties = Cursor(sections["properties"])
    question_marks, mode = properties.unpack("BxBx")
    _check_mode(mode)
    pixels = properties.unpack("2xB")[0] if version == 2 else USUAL_CELL_PIXELS
    names = Cursor(sections["player"])
    player = name_of(names.counted(1)) if names.number(2) else ""
    layout = read_mine_list(Cursor(sections["board"], offset=4))
    events, result = _rmv_events(Cursor(sections["events"]), version)
    lead_in = _lead_in(sections["flags"], events[0], pixels) if events else []
    return Tape(layout, lead_in + events, player, bool(question_marks), pixels, result)


def _evf_player(cursor: Cursor, version: int, is_converted: bool) -> bytes:
    """Read the rest of the header, up to the layout."""
    if version < _NEWEST_EVF:
        cursor.take(3)
        return [cursor.terminated() for _ in range(8 if version >= 2 else 7)][1]
    cursor.take(22)
    *_, player, _, _ = (cursor.terminated() for _ in range(6 if is_converted else 4))
    cursor.counted(2)
    return player


def _old_evf_events(cursor: Cursor) -> Iterator[Event]:
    while (code := cursor.number(1)) not in (_END, _END_WITHOUT_CHECKSUM):
        if code not in _EVF_KINDS:
            raise unknown_event(code)
        yield Event(cursor.number(3), _EVF_KINDS[code], *cursor.unpack("HH"))
    if code == _END:
        cursor.take(_CHECKSUM_BYTES)


def _new_evf_events(cursor: Cursor) -> Iterator[Event]:
    for _ in range(cursor.number(2)):  # the names of extra measures
        cursor.terminated()
    time = x = y = 0
    while (code := cursor.number(1)) != _END:
        if code in _EVF_KINDS:
            later, right, down = cursor.unpack("Bhh")
            time, x, y = time + later, x + right, y + down
            yield Event(time, _EVF_KINDS[code], x, y)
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


def read_evf(data: bytes) -> Tape:
    cursor = Cursor(data)
    version, summary = cursor.unpack("BB")
    if version > _NEWEST_EVF:
        raise FormatError(f"version {version} is unknown: versions 0 to 4 can be read")
    settings = cursor.number(1) if version >= 3 else 0
    rows, cols, mines, pixels, mode = cursor.unpack("BBHBH2x")
    _check_mode(mode)
    player = _evf_player(cursor, version, summary & _CONVERTED)
    bits = np.unpackbits(cursor.table(1, -(-rows * cols // 8)), count=rows * cols)
    layout = bits.astype(bool).reshape(as_shape((rows, cols)))
    read_events = _new_evf_events if version == _NEWEST_EVF else _old_evf_events
    events = list(_presses_and_releases(read_events(cursor)))
    return Tape(
        layout,
        events,
        name_of(player),
        # This is the sense in which ms-toollib writes the bit. The specification has the opposite.
        question_marks=bool(settings & _QUESTION_MARKS),
        doubts_question_marks=True,
        cell_pixels=pixels,
        stated_mines=mines,
        # A clear bit proves nothing: ms-toollib leaves it so for some games that were won.
        stated_result="won" if summary & _WON else "",
    )
