"""RMV, the format of Viennasweeper, in versions 1 and 2. A header gives the length of each part."""

from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.recordings.tape import (
    BUTTON_KINDS,
    USUAL_CELL_PIXELS,
    Cursor,
    Event,
    Tape,
    check_cell_pixels,
    name_of,
    other_rules,
    read_mine_list,
    unknown_event,
)

MAGIC = b"*rmv"
# For each version: the header's fields, and the sections whose lengths they are.
_HEADERS = {
    1: ("4x6HIH", "result banner player board flags properties events checksum"),
    2: ("6x6HIH", "banner player board flags properties extensions events checksum"),
}
_BOARD_CORNER = {1: (12, 56), 2: (0, 0)}  # version 1 counts pixels from the corner of the window
_USUAL_MODES, _CHEAT_MODE = (0, 1, 3), 2
_SMALL_MOVE, _END_CODES = 28, (15, 16, 17)
_REDRAWN_CELL = dict.fromkeys([*range(9, 15), *range(18, 28)], 2)
_SKIPPED_BYTES = {1: _REDRAWN_CELL | {0: 4}, 2: _REDRAWN_CELL}


def _sections(cursor: Cursor, version: int) -> dict[str, bytes]:
    fields, names = _HEADERS[version]
    return dict(zip(names.split(), map(cursor.take, cursor.unpack(fields)), strict=True))


def _events(cursor: Cursor, version: int) -> list[Event]:
    left, top = _BOARD_CORNER[version]
    events: list[Event] = []
    while (code := cursor.number(1)) not in _END_CODES:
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
    return events


def _lead_in(flags: bytes, first: Event, pixels: int) -> list[Event]:
    """What happened before the recording began, which is at the first release of the button."""
    cursor = Cursor(flags or bytes(2))
    cells = cursor.table(cursor.number(2), 2).tolist()
    early = [Event(first.milliseconds, "pf", col * pixels, row * pixels) for col, row in cells]
    return [*early, first._replace(kind="lc")]


def read(data: bytes) -> Tape:
    cursor = Cursor(data)
    if cursor.take(len(MAGIC)) != MAGIC:
        raise FormatError(f"it does not begin with {MAGIC.decode()}")
    version = cursor.number(2)
    if version not in _HEADERS:
        raise FormatError(f"version {version} is unknown: versions 1 and 2 can be read")
    sections = _sections(cursor, version)
    properties = Cursor(sections["properties"])
    question_marks, mode = properties.unpack("BxBx")
    if mode not in _USUAL_MODES:
        raise other_rules("cheat mode" if mode == _CHEAT_MODE else f"mode {mode}")
    pixels = check_cell_pixels(properties.unpack("2xB")[0]) if version == 2 else USUAL_CELL_PIXELS
    names = Cursor(sections["player"])
    player = name_of(names.counted(1)) if names.number(2) else ""
    layout = read_mine_list(Cursor(sections["board"], offset=4))
    events = _events(Cursor(sections["events"]), version)
    lead_in = _lead_in(sections["flags"], events[0], pixels) if events else []
    return Tape(layout, lead_in + events, player, bool(question_marks), pixels)
