"""RAWVF, the text format: lines of `Key: value`, the board, then a line for each event."""

import re
from decimal import Decimal

import numpy as np

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.checks import as_shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats.board import fault_at, shown, size_words
from minesweeper_np.formats.document import decode
from minesweeper_np.formats.recordings.tape import (
    USUAL_CELL_PIXELS,
    Event,
    Tape,
    name_of,
    other_rules,
)

_NEWEST_VERSION = 6
_FLAGS = re.IGNORECASE | re.MULTILINE
_VERSION_KEY = re.compile(rb"^[ \t]*rawvf_version[ \t]*:", _FLAGS)
_SETTING = re.compile(rb"^[ \t]*(\w+)[ \t]*:(.*)", _FLAGS)
_BOARD_KEY = re.compile(rb"^[ \t]*board[ \t]*:[ \t]*\n", _FLAGS)
_ROWS = re.compile(rb"(?:[*0 \t]*+\n)*+")
_SECONDS = rb"-?\d{1,9}(?:[.,]\d{1,20})?"
_EVENT = re.compile(rb"^[ \t]*(%s)[ \t]+([lrm][cr]|mv|sc|cc|pf|mt)\b(.*)" % _SECONDS, _FLAGS)
_ENDING = re.compile(rb"^[ \t]*%s[ \t]+(?:(won)|boom|blast)[ \t]*$" % _SECONDS, _FLAGS)
_PLACE = re.compile(rb"[-\d\s]*+\(\s*(-?\d{1,9})\s+(-?\d{1,9})\s*\)")
_HEADER_BYTES = 4096


def is_rawvf(data: bytes) -> bool:
    """Whether `data` states a version of RAWVF, or has the lines that follow a header."""
    start = decode(data[:_HEADER_BYTES])
    if _VERSION_KEY.search(start):
        return True
    board = _BOARD_KEY.search(start)
    return board is not None and _settings(start[: board.start()]).keys() >= {"width", "height"}


def _settings(header: bytes) -> dict[str, bytes]:
    return {key.decode().lower(): value.strip() for key, value in _SETTING.findall(header)}


def _number(settings: dict[str, bytes], key: str) -> int:
    value = settings.get(key.lower())
    if value is None:
        raise FormatError(f"its header has no line '{key}: ...'")
    if not re.fullmatch(rb"\d{1,9}", value):
        raise FormatError(f"{key} must be a whole number, got {shown(value)}")
    return int(value)


def _check_rules(settings: dict[str, bytes]) -> None:
    version = settings.get("rawvf_version") or b"1"
    known = re.fullmatch(rb"(?i)(?:rev)? ?(\d)(?:\.\d+)?", version)
    if known is None or int(known[1]) > _NEWEST_VERSION:
        raise FormatError(f"version {shown(version)} is unknown: the newest is {_NEWEST_VERSION}")
    if settings.get("level", b"").lower() == b"marathon":
        raise other_rules("Marathon mode")
    if settings.get("mode", b"").lower() == b"cheat":
        raise other_rules("cheat mode")


def _layout(rows: list[bytes], settings: dict[str, bytes]) -> Bools:
    shape = as_shape((_number(settings, "Height"), _number(settings, "Width")))
    if len(rows) != shape[0] or set(map(len, rows)) != {shape[1]}:
        raise FormatError(
            f"it is cut short or damaged: its board is not {size_words(shape)} of * and 0"
        )
    layout: Bools = np.frombuffer(b"".join(rows), np.uint8).reshape(shape) == ord("*")
    return layout


def _milliseconds(seconds: bytes) -> int:
    return round(1000 * Decimal(seconds.decode().replace(",", ".")))


def _event(line: re.Match[bytes]) -> Event:
    kind, place = line[2].decode().lower(), _PLACE.match(line[3])
    if place is None and kind != "mt":
        cause = f"it is cut short or damaged: the event {shown(line[0])} has no place (x y)"
        raise fault_at(line.string, line.start(), cause)
    x, y = map(int, place.groups()) if place else (0, 0)
    return Event(_milliseconds(line[1]), kind, x, y)


def _cut_sign(text: bytes, stated: bytes, events: list[Event]) -> str:
    """Text has no mark for its end, but a cut may leave half a line, or too short a game."""
    is_timed = events and re.fullmatch(_SECONDS, stated)
    if is_timed and _milliseconds(stated) > events[-1].milliseconds + 1000:
        return f"its events stop before the {stated.decode()} seconds that it states"
    last_line = text.rstrip().rpartition(b"\n")[2]
    is_half = re.fullmatch(rb"\s*[-\d.,]+(?:\s+\w)?", last_line)
    return f"its last line is {shown(last_line)}" if is_half else ""


def read_rawvf(data: bytes) -> Tape:
    text = decode(data)
    board = _BOARD_KEY.search(text)
    settings = _settings(text[: board.start() if board else None])
    _check_rules(settings)
    rows = _ROWS.match(text, board.end()) if board else None
    if rows is None:
        raise FormatError("it is cut short or damaged: the line 'Board:' is missing")
    layout = _layout(rows[0].split(), settings)
    events = list(map(_event, _EVENT.finditer(text, rows.end())))
    pixels = _number(settings, "SquareSize") if "squaresize" in settings else USUAL_CELL_PIXELS
    marks = settings.get("marks") or settings.get("questionmarks", b"")
    ending = _ENDING.search(text, rows.end())
    return Tape(
        layout,
        events,
        name_of(settings.get("player", b"")),
        question_marks=marks.lower() in (b"on", b"1", b"true"),
        cell_pixels=pixels,
        stated_mines=_number(settings, "Mines"),
        stated_result=("won" if ending[1] else "lost") if ending else "",
        cut_sign=_cut_sign(text, settings.get("time", b""), events),
    )
