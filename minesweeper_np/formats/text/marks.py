"""The marks that people write for cells, what parts them, what each can mean, and grids of them.

A grid holds one byte per cell. So a longer mark, such as `-1` or an emoji, is replaced by a control
character that stands in for it.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_choice, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.formats.board import Wanted, size_words

# "zero" is a revealed cell with no mine beside it, and "safe" is any cell of a layout but a mine.
MEANINGS = ("covered", "zero", "safe", "mine", "flag")
DIGITS = b"012345678"
ADVICE = "if it is a cell, say what it means with --legend, or with legend= in Python"

NEWLINE, SPACE = b"\n "
DELIMITERS = b";,\t"
QUOTES = b"\"'"
SEPARATORS = b" " + DELIMITERS + QUOTES
TO_SPACES = bytes.maketrans(SEPARATORS, b" " * len(SEPARATORS))
_SPELLED_DIGIT = re.compile(rb"\+?(\d|-[12])(?:[.,]0*)?(?:e[+-]?0+)?")
_SPELLED_TRUTH = {b"true": b"1", b"false": b"0"}

_BLANK, _SOLID = ("zero", "covered"), ("mine", "covered")
_CHARACTERS = {
    b" .-_Ee": _BLANK,
    b"*#Xx9": _SOLID,
    b"?HhIi": ("covered",),
    b"Ff!": ("flag",),
    b"Mm@": ("mine",),
    b"Bb": ("zero", "mine"),
    b"Oo": ("zero", "covered", "mine"),
}
# The spellings that share a stand-in. Messages show the first. Names are those of Discord.
_LONGER_MARKS = {
    "-1": _SOLID,
    "-2": _SOLID,
    "💣 💥 :bomb: :boom: :collision:": ("mine",),
    "🚩 ⚑ ⛳ :triangular_flag_on_post: :triangular_flag: :flag:": ("flag",),
    "❓ ❔ :question: :grey_question:": ("covered",),
    "❌ :x:": _SOLID,
    "⬜ ◻ ◽ ▫ □ ☐ 🔳 :white_large_square: :white_medium_square: :white_square_button:": _BLANK,
    "■ █ ▓ ▪": _SOLID,
    "⬛ ◼ ◾ 🔲 :black_large_square: :black_medium_square: :black_square_button:": _BLANK,
    "🟦 ⏹ :blue_square: :stop_button:": _BLANK,
    "🟩 🟫 ░ ▒ :green_square: :brown_square:": _BLANK,
    "· •": _BLANK,
}
_SPARE_BYTES = bytes([*range(1, 9), *range(14, 26)])
_STAND_INS = dict(zip(_SPARE_BYTES, _LONGER_MARKS, strict=False))
# These stand in for the marks of a legend that are unknown here.
_FOR_LEGENDS = dict(zip(MEANINGS, _SPARE_BYTES[len(_STAND_INS) :], strict=False))

POSSIBLE_MEANINGS: dict[int, tuple[str, ...]] = {
    **{mark: meanings for marks, meanings in _CHARACTERS.items() for mark in marks},
    **{mark: _LONGER_MARKS[spellings] for mark, spellings in _STAND_INS.items()},
    **{mark: (meaning,) for meaning, mark in _FOR_LEGENDS.items()},
}
MARKS = DIGITS + bytes(POSSIBLE_MEANINGS).replace(b" ", b"")
NEGATIVE_MARKS = {b"-1": _SPARE_BYTES[:1], b"-2": _SPARE_BYTES[1:2]}

_NUMBER_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight")
_EMOJI = {
    **{f":{name}:".encode(): b"%d" % number for number, name in enumerate(_NUMBER_NAMES)},
    **{each.encode(): bytes([mark]) for mark, all in _STAND_INS.items() for each in all.split()},
    "\N{VARIATION SELECTOR-16}".encode(): b"",
    "\N{COMBINING ENCLOSING KEYCAP}".encode(): b"",
}
_SPOILER = re.compile(rb"\|\|[ `]*([^|\n]+?)[ `]*\|\|")
_SPOILERS_IN_A_ROW = re.compile(rb"\|\| ?\|\|")
_EMOJI_NAME = re.compile(rb":[A-Za-z]\w*:")
_ROW_OF_NAMES = re.compile(rb"(?m)^(?=.*:) *+(?:(?:[%s]|:\w++:) *+){2,}+$" % re.escape(MARKS))


def bytes_in(text: bytes) -> bytes:
    """The distinct bytes of `text`, sorted. A grid has few, so a pass or two deletes them all."""
    found: set[int] = set()
    while text:
        sample = set(text[:: len(text) // 4096 | 1])
        found |= sample
        text = text.translate(None, bytes(sample))
    return bytes(sorted(found))


def words(line: bytes) -> list[bytes]:
    """What stands between separators of any kind."""
    return line.translate(TO_SPACES).split()


def delimiter_of(line: bytes) -> bytes:
    """What separates the fields of a line: a semicolon, a comma, a tab, or else a space."""
    if b"\t" in line.strip() and b";" not in line and not re.search(rb",(?!0+\s)", line + b" "):
        return b"\t"  # any commas are decimal ones
    for delimiter in (b";", b","):
        if delimiter in line:
            return delimiter
    return b"\t" if b"\t" in line and len(words(line)) < 2 else b" "


def fields(line: bytes, delimiter: bytes) -> list[bytes]:
    """The fields of one line, unquoted, without the empty ones at its end."""
    if delimiter == b" ":
        return words(line)
    parts = line.rstrip(SEPARATORS).split(delimiter)
    is_padded = any(byte in line for byte in SEPARATORS.replace(delimiter, b""))
    return [part.strip(SEPARATORS) for part in parts] if is_padded else parts


def cell_of(token: bytes) -> bytes | None:
    """The one character that a token stands for, if any.

    >>> cell_of(b"*"), cell_of(b"1.000e+00"), cell_of(b"FALSE"), cell_of(b"0.5")
    (b'*', b'1', b'0', None)
    """
    if len(token) == 1:
        return token
    digit = _SPELLED_DIGIT.fullmatch(token.lower())
    return NEGATIVE_MARKS.get(digit[1], digit[1]) if digit else _SPELLED_TRUTH.get(token.lower())


def spelling(mark: int) -> str:
    """A mark as a legend names it."""
    if mark in _STAND_INS:
        return _STAND_INS[mark].split()[0]
    return "space" if mark == ord(" ") else chr(mark)


def _without_emoji(text: bytes) -> bytes:
    if b"|" in text and (start := text.find(b"||")) >= 0:
        # A table with empty fields has double bars too, but single ones as well.
        unspoilt = _SPOILER.sub(rb"\1", text)
        if b"|" not in unspoilt[start if _SPOILERS_IN_A_ROW.search(text) else 0 :]:
            text = unspoilt
    if b":" in text or not text.isascii():
        for emoji, mark in _EMOJI.items():
            text = text if emoji in NEGATIVE_MARKS else text.replace(emoji, mark)
    return text


def _pairs(legend: object) -> list[tuple[object, object]]:
    if isinstance(legend, Mapping):
        return list(legend.items())
    if not isinstance(legend, str) or not all("=" in part for part in legend.split(",")):
        raise MinesweeperError(
            "legend must be text such as 'covered=.,mine=b', or a dict such as "
            f"{{'.': 'covered', 'b': 'mine'}}, got {quote(legend)}"
        )
    parts = (part.partition("=") for part in legend.split(","))
    return [(mark.strip(), meaning.strip()) for meaning, _, mark in parts]


class Legend:
    """What the caller says that some marks mean. `meanings` is keyed by the bytes of a grid."""

    def __init__(self, legend: object = None) -> None:
        self.meanings: dict[int, str] = {}
        self._unknown: dict[bytes, bytes] = {}
        seen: dict[bytes, str] = {}
        for written, meant in [] if legend is None else _pairs(legend):
            if isinstance(meant, str) and meant not in MEANINGS and written in MEANINGS:
                written, meant = meant, written  # the two were given the other way round
            meaning = as_choice(meant, "a meaning in the legend", MEANINGS)
            mark = self._as_mark(written)
            if seen.setdefault(mark, meaning) != meaning:
                raise MinesweeperError(f"the legend gives {quote(written)} two meanings")
            if mark not in MARKS + b" " or len(mark) > 1:
                self._unknown[mark] = bytes([_FOR_LEGENDS[meaning]])
            self.meanings[self._unknown.get(mark, mark)[0]] = meaning

    @staticmethod
    def _as_mark(written: object) -> bytes:
        is_mark = isinstance(written, str) or (type(written) is int and abs(written) < 10**9)
        mark = _without_emoji(str(written).encode(errors="replace")) if is_mark else b"\n"
        if mark in (b"", b" ", b"space"):
            return b" "
        if not mark or re.search(rb"[\s,;\"'|]", mark):
            raise MinesweeperError(f"{quote(written)} in the legend cannot be the mark of a cell")
        return NEGATIVE_MARKS.get(mark, mark)

    def respell(self, text: bytes) -> bytes:
        """`text` without Discord's spoilers, and with a stand-in for each longer mark."""
        text = _without_emoji(text)
        for mark in sorted(self._unknown, key=len, reverse=True):
            is_word = len(mark) > 1 and mark.isascii() and not mark.startswith(b":")
            pattern = rb"(?<![\w.-])%s(?![\w.])" if is_word else rb"%s"
            text = re.sub(pattern % re.escape(mark), self._unknown[mark], text)
        row = _ROW_OF_NAMES.search(text) if b":" in text else None
        if row and (name := _EMOJI_NAME.search(row[0])):  # the row would pass for a title
            raise FormatError(f"unknown emoji {quote(name[0].decode())}; {ADVICE}")
        return text


class Known(NamedTuple):
    """What is known of a board beside its marks."""

    wanted: Wanted
    legend: Legend
    shape: Shape | None = None
    margins: tuple[int, ...] | None = None  # 1 for each edge that is cut; `None` if none is known
    total: int | None = None  # of mines, if the caller states it
    topology: Topology = SQUARE

    @property
    def is_window(self) -> bool:
        return any(self.margins or ())

    def check_shape(self, shape: tuple[int, ...]) -> None:
        """Refuse a board of another shape than the known one, or too small for its topology."""
        try:
            as_topology(self.topology, shape)
        except MinesweeperError as error:
            raise FormatError(str(error)) from None
        if self.shape is not None and self.shape != shape:
            raise FormatError(f"the board has {size_words(shape)}, not {size_words(self.shape)}")


class MarkGrid(NamedTuple):
    """Boards of one shape as marks: one way to cut a file into cells."""

    cells: Bytes  # (count, rows, cols)
    marks: bytes  # the distinct ones
    place: Callable[[int], str]  # where a row stands in the file; rows count on through the boards
    total: int | None = None  # of mines, if the file states it
    how: str = ""  # what was chosen to cut it so; empty if every line is a row, as it stands
    is_printed: bool = False  # it is laid out as the package writes its own grids
    settles: bool = False  # if it fits, no other way to cut the file is tried

    def uses(self, marks: bytes) -> bool:
        """Whether any of `marks` is in it."""
        return any(mark in marks for mark in self.marks)

    def cells_with(self, marks: bytes) -> Bools:
        """The cells that hold one of `marks`."""
        used = [mark for mark in self.marks if mark in marks]
        found: Bools = self.cells == used[0] if used else np.zeros(self.cells.shape, bool)
        for mark in used[1:]:
            found |= self.cells == mark
        return found

    def check_alphabet(self, allowed: bytes, kind: str) -> None:
        """Refuse the first character that is not `allowed` in this kind of grid."""
        if strangers := self.marks.translate(None, allowed):
            offset = int(self.cells_with(strangers).argmax())
            mark, place = int(self.cells.flat[offset]), self.place(offset // self.cells.shape[-1])
            raise FormatError(f"{place}: {quote(spelling(mark))} is an unknown character in {kind}")

    def check_alone(self) -> None:
        """Refuse several boards."""
        if len(self.cells) > 1:
            place = self.place(self.cells.shape[1])
            raise FormatError(f"{place}: a second board begins here, and one is wanted")


def translate(cells: Bytes, table: bytes) -> Bytes:
    """A new array of `table[cell]`. Bytes do this several times as fast as NumPy's indexing."""
    cells = np.ascontiguousarray(cells)
    return np.frombuffer(bytearray(cells.data).translate(table), np.uint8).reshape(cells.shape)
