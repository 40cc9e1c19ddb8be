"""The one rule that reads a grid: list its readings, check each, and take the only one that fits.

A *reading* is one way to cut the file into cells, with one meaning for each mark. It *fits* if some
layout agrees with its numbers and with all else that is known. There is one preference: cells that
fit an alphabet which the package itself writes are read in it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from operator import attrgetter

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import COVERED, EXPLODED, FLAG, MINE
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.formats.board import Board
from minesweeper_np.formats.text.marks import (
    DIGITS,
    POSSIBLE_MEANINGS,
    SPACE,
    Known,
    MarkGrid,
    spelling,
    translate,
)
from minesweeper_np.solver.fitting import some_layout_fits

Meanings = dict[int, str]  # of each mark; a digit that is left out is a number

_CODES = {"zero": 0, "covered": COVERED, "flag": FLAG, "mine": MINE, "exploded": EXPLODED}
_CODES["safe"] = 255  # a safe cell that shows no number
_ALL_CUT, _NONE_CUT = (1, 1, 1, 1), (0, 0, 0, 0)
_SOLVER_CELLS = 10**4
_MOST_MARKS = 6
_SETTLE = "Say what the marks mean, with --legend in a command or legend= in Python"


class _Alphabet:
    """A set of marks that the package writes. A grid in it has one of the marks that it `needs`."""

    def __init__(self, digits: bytes = b"", needs: bytes = b"", **marks: bytes) -> None:
        self.meanings = {mark: meaning for meaning, spelt in marks.items() for mark in spelt}
        self._marks, self._needs = digits + bytes(self.meanings), needs

    def spells(self, grid: MarkGrid) -> bool:
        is_needed = not self._needs or grid.uses(self._needs)
        return is_needed and not grid.marks.translate(None, self._marks)


_LAYOUTS = [
    _Alphabet(mine=b"*", safe=b"."),
    _Alphabet(mine=b"*", safe=b" "),
    _Alphabet(needs=b"1", mine=b"1", safe=b"0"),
]
_WITH_COUNTS = [_Alphabet(DIGITS, mine, mine=mine, safe=b".EeBb") for mine in (b"*", b"Mm")]
_IN_PLAY = [
    _Alphabet(DIGITS[1:], b"#F", zero=b".", covered=b"#", flag=b"F"),  # print(game)
    _Alphabet(DIGITS[1:], b"x", zero=b".", covered=b"x", flag=b"*"),  # minesweepr
    _Alphabet(DIGITS, b"HhFf", covered=b"Hh", flag=b"Ff"),  # JSMinesweeper
]
_FINISHED = _Alphabet(DIGITS[1:], zero=b".", mine=b"*", exploded=b"X")
_LETTERS = _Alphabet(DIGITS, b"MmEeBb", zero=b"Bb", safe=b"Ee", mine=b"Mm", exploded=b"Xx")
_LETTERS_AS_SEEN = _Alphabet(zero=b"Bb", covered=b"MmEe", exploded=b"Xx").meanings


@dataclass(frozen=True, eq=False)
class _Reading:
    grid: MarkGrid
    known: Known
    meanings: Meanings
    margins: tuple[int, ...] = _NONE_CUT  # the edges past which its numbers may count mines
    alphabet: _Alphabet | None = None  # the package's own, if it is one

    def marks_of(self, *meanings: str) -> bytes:
        return bytes(mark for mark, meaning in self.meanings.items() if meaning in meanings)

    @cached_property
    def mines(self) -> Bools:
        return self.grid.cells_with(self.marks_of("mine", "exploded"))

    @cached_property
    def codes(self) -> Bytes:
        """The cells as the codes of a view, `(count, rows, cols)`."""
        codes = bytes([*range(len(DIGITS)), *map(_CODES.__getitem__, self.meanings.values())])
        return translate(self.grid.cells, bytes.maketrans(DIGITS + bytes(self.meanings), codes))

    @cached_property
    def padded(self) -> Bytes:
        """The codes, with a line of covered cells past each cut edge."""
        if not any(self.margins):
            return self.codes
        (count, rows, cols), (top, bottom, left, right) = self.codes.shape, self.margins
        padded = np.full((count, top + rows + bottom, left + cols + right), COVERED, np.uint8)
        padded[:, top : top + rows, left : left + cols] = self.codes
        return padded

    @property
    def total(self) -> int | None:
        """The caller's, or else the file's. Neither says anything of a window."""
        total = self.grid.total if self.known.total is None else self.known.total
        return None if any(self.margins) else total

    @cached_property
    def has_numbers(self) -> bool:
        return self.grid.uses(DIGITS[1:].translate(None, bytes(self.meanings)))

    @cached_property
    def is_layout(self) -> bool:
        return not (self.marks_of("covered", "flag") or any(self.margins))

    @property
    def is_position(self) -> bool:
        """Without numbers, the zeros beside mines are only a way to write safe cells."""
        if self.alphabet in (_LETTERS, _FINISHED):
            return True
        is_bare = self.is_layout and self.marks_of("mine") and not self.has_numbers
        return not (is_bare or self.marks_of("safe"))

    def wrong_numbers(self) -> Bools:
        """The numbers with too many mines beside them, or too few cells that could be mines."""
        codes, count_neighbours = self.padded, self.known.topology.count_neighbours
        is_number = codes < COVERED
        could_be_mines = ~is_number & (codes <= EXPLODED) if self.marks_of("safe") else ~is_number
        room = count_neighbours(could_be_mines)
        wrong = codes != room if self.is_layout else codes > room
        if self.marks_of("mine", "exploded") and not self.is_layout:
            wrong |= codes < count_neighbours(could_be_mines & (codes >= MINE))
        return wrong & is_number

    @cached_property
    def fault(self) -> str | None:
        """Why it does not fit. On a large board, each number is only checked by itself."""
        grid, total, is_small = self.grid, self.total, self.grid.cells.size <= _SOLVER_CELLS
        has_counts = self.has_numbers or (self.is_position and self.marks_of("mine", "exploded"))
        is_checked = has_counts and (is_small or self.alphabet is not _LETTERS)
        if is_checked and (wrong := self.wrong_numbers()).any():
            board, row, col = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
            row, col = row - self.margins[0], col - self.margins[2]
            place = f"({row}, {col}), on {grid.place(board * grid.cells.shape[1] + row)},"
            number = self.codes[board, row, col]
            return f"the {number} at {place} cannot have that many mines beside it"
        if self.is_layout:
            mines = total if total is None else int(np.count_nonzero(self.mines[0]))
            return None if mines == total else f"the total is {total}, but the board has {mines}"
        if total is not None and total > grid.cells.size:
            return f"the total is {total}, but the board has {grid.cells.size} cells"
        return self.contradiction if is_small else None

    @cached_property
    def contradiction(self) -> str | None:
        """Why the numbers of a position cannot all be true together."""
        is_free = self.is_layout or (self.total is None and not self.has_numbers)
        if is_free or some_layout_fits(self.padded[0], self.total, self.known.topology):
            return None
        total = "" if self.total is None else f" or the total of {self.total}"
        return f"the numbers contradict each other{total}"

    def __str__(self) -> str:
        legend = ",".join(f"{meant}={spelling(mark)}" for mark, meant in self.meanings.items())
        parts = [f"the legend {legend!r}" if legend else "", self.grid.how]
        return " and ".join(filter(None, parts)) or "the digits as numbers"


# Listing the readings


def _could_be_hit(grid: MarkGrid, known: Known) -> bool:
    """Whether `X` may mark hit mines: they lie close, or beside open cells, and not in a mass."""
    hit = grid.cells_with(b"X")
    _, rows, cols = hit.nonzero()
    is_one_move = int(max(np.ptp(rows), np.ptp(cols))) < 3 and len(rows) < max(hit.size, 3)
    is_shown = hit <= known.topology.dilate(grid.cells_with(DIGITS + b"*"))
    return grid.is_printed and (is_one_move or bool(is_shown.all()))


def _own_alphabets(grid: MarkGrid, known: Known) -> list[tuple[_Alphabet, tuple[int, ...]]]:
    """The alphabets that the package could have written `grid` in, and the edges that may be cut.

    A printed window does not say that it is one. Only a total in the file, or the caller, rules
    that out. Where cells are covered even the caller does not, and the solver is left to object.
    """
    wants_layout, wants_position = known.wanted == "layout", known.wanted == "position"
    widest = _ALL_CUT if grid.total is None and known.topology == SQUARE else _NONE_CUT
    edges = known.margins or (widest if known.total is None else _NONE_CUT)
    # `#` and `.` with no number between them are a layout, since a zero uncovers its neighbours.
    is_seen = wants_position or grid.uses(DIGITS) or not grid.uses(b".")
    in_play = _IN_PLAY if is_seen and (grid.is_printed or not wants_layout) else []
    positions = [(alphabet, edges if known.is_window else widest) for alphabet in in_play]
    if _FINISHED.spells(grid) and (not grid.uses(b"X") or _could_be_hit(grid, known)):
        positions += [(_FINISHED, _NONE_CUT)] * (not known.is_window)
        positions += [(_FINISHED, edges)] * (any(edges) and (known.is_window or not wants_layout))
    whole = [_LETTERS, *_LAYOUTS, *_WITH_COUNTS * wants_layout] * (not known.is_window)
    layouts = [(alphabet, _NONE_CUT) for alphabet in whole]
    return positions + layouts if wants_position else layouts + positions


def _own_readings(grid: MarkGrid, known: Known) -> Iterator[_Reading]:
    """The readings in those alphabets that have all the marks, and agree with the legend."""
    given = {item for item in known.legend.meanings.items() if item[0] in grid.marks}
    for alphabet, margins in _own_alphabets(grid, known):
        if alphabet.spells(grid) and given <= alphabet.meanings.items():
            meanings = {mark: to for mark, to in alphabet.meanings.items() if mark in grid.marks}
            yield _Reading(grid, known, meanings, margins, alphabet)


def _other_readings(grid: MarkGrid, known: Known) -> Iterator[_Reading]:
    """Every reading in which marks that could differ in meaning do, unless the legend says so."""
    given = {mark: meant for mark, meant in known.legend.meanings.items() if mark in grid.marks}
    free = grid.marks.translate(None, bytes(given))
    if given and not free.strip(b"01") and {*given.values()} <= {"safe", "zero"}:
        yield _Reading(grid, known, {mark: _LAYOUTS[-1].meanings[mark] for mark in free} | given)
    marks = free.translate(None, DIGITS)
    choices = [POSSIBLE_MEANINGS[mark] for mark in marks]
    taken = {*given.values(), *(only[0] for only in choices if len(only) == 1)}
    taken |= {"zero"} if b"0" in free else set()
    for meanings in product(*choices) if len(marks) <= _MOST_MARKS else ():
        chosen = [meant for meant, among in zip(meanings, choices, strict=True) if len(among) > 1]
        every = dict(zip(marks, meanings, strict=True)) | given
        reading = _Reading(grid, known, every, known.margins or _NONE_CUT)
        if len({*chosen} - taken) == len(chosen) and (reading.is_layout or reading.is_position):
            yield reading


def _is_plausible(reading: _Reading) -> bool:
    """Whether a reading claims no more than its marks show."""
    grid, told = reading.grid, bytes(reading.known.legend.meanings)
    dilate = reading.known.topology.dilate
    if reading.meanings.get(SPACE) == "zero" and SPACE not in told:  # it would uncover more
        covered = grid.cells_with(reading.marks_of("covered"))
        if (dilate(covered) & grid.cells_with(b" ")).any():
            return False
    claimed = reading.marks_of("mine").translate(None, told)
    could_cover = bytes(mark for mark in claimed if "covered" in POSSIBLE_MEANINGS.get(mark, ()))
    if not could_cover or reading.marks_of("covered") or (claimed == b"*" and reading.is_layout):
        return True
    if reading.known.wanted == "position" or not reading.is_layout:
        return False
    # A position must not pass for a layout, so the numbers or the total must prove each mine.
    mines = grid.cells_with(could_cover)
    if reading.total is not None or not reading.has_numbers:
        return reading.total is not None or not mines.all()
    return not (mines & ~dilate(~mines)).any()


def _fitting_readings(grid: MarkGrid, known: Known, failed: list[_Reading]) -> list[_Reading]:
    """The readings of one grid that fit. The others are added to `failed`."""
    own = list(_own_readings(grid, known))
    first = own[0].alphabet if own else None
    is_letter_board = first is _LETTERS and grid.uses(b"MmEe")
    is_certain = is_letter_board or (first is _LAYOUTS[0] and known.wanted == "layout")
    own, others = (own[:1], []) if is_certain else (own, _other_readings(grid, known))
    for reading in own:
        if not reading.fault:
            return [reading]
    listed = [reading for reading in others if _is_plausible(reading)]
    fitting = [reading for reading in listed if not reading.fault]
    failed += own + [reading for reading in listed if reading not in fitting]
    # Where a mark's cells can all be mines, to call them covered is the same reading, but vaguer.
    vaguer = [
        each.meanings | dict.fromkeys(each.marks_of("mine"), "covered")
        for each in fitting
        if each.is_layout and each.is_position
    ]
    return [reading for reading in fitting if reading.is_layout or reading.meanings not in vaguer]


# Choosing


def _board(reading: _Reading) -> Board:
    grid, known = reading.grid, reading.known
    is_seen = known.wanted == "position" and reading.is_position
    if reading.alphabet is _LETTERS and (is_seen or len(grid.cells) == 1):
        grid.check_alone()
        layout, view = reading.mines[0], _Reading(grid, known, _LETTERS_AS_SEEN).codes[0]
        return Board(layout, view, int(np.count_nonzero(layout)))
    guessed = [mark for mark in reading.meanings if mark not in known.legend.meanings]
    is_noted = not reading.alphabet and any(len(POSSIBLE_MEANINGS.get(m, ())) > 1 for m in guessed)
    notes = (f"read with {reading}",) * is_noted
    if reading.is_layout and not is_seen:
        layouts = reading.mines
        return Board(layouts[0] if len(layouts) == 1 else layouts, notes=notes)
    grid.check_alone()
    view = reading.codes[0]
    if reading.marks_of("mine") and reading.alphabet is not _FINISHED:
        view = np.minimum(view, np.uint8(FLAG))
    are_mines = reading.marks_of("mine") and not (reading.alphabet or reading.marks_of("flag"))
    return Board(view=view, mines=grid.total, flags_are_mines=bool(are_mines), notes=notes)


def _has_ruler(grid: MarkGrid) -> bool:
    """Whether the first row or column counts up, as labels do."""
    edges = grid.cells[0, 0, :8].tobytes(), grid.cells[0, :8, 0].tobytes()
    return any(len(edge) > 2 and DIGITS.find(edge) in (0, 1) for edge in edges)


def _is_vouched_for(reading: _Reading) -> bool:
    """Whether the numbers need not be true: in a board of letters, or by the legend's word."""
    if reading.is_layout and reading.total not in (None, reading.mines[0].sum()):
        return False
    if reading.alphabet is _LETTERS:
        return reading.grid.uses(b"MmEe") and not _has_ruler(reading.grid)
    named = set(reading.marks_of("mine", "covered")) & reading.known.legend.meanings.keys()
    digits = set(reading.grid.marks) & set(DIGITS) - reading.meanings.keys()
    return bool(named) and not (reading.is_layout and digits == set(b"01"))  # those may be mines


def _distinct(readings: list[_Reading], known: Known) -> list[_Reading]:
    """Those of the wanted kind if there are any, without those that give the same board."""
    is_position = known.wanted == "position"
    suited = [each for each in readings if (each.is_position if is_position else each.is_layout)]
    if len(readings := suited or readings) < 2:
        return readings
    cells = attrgetter("mines" if suited and not is_position else "codes")
    boards = {(each.grid.cells.shape, cells(each).tobytes()): each for each in readings[::-1]}
    return list(boards.values())[::-1]


def _no_reading(grid: MarkGrid, failed: list[_Reading], known: Known) -> FormatError:
    """The error where nothing fits. It names a fault of the reading that comes nearest."""
    if not failed or (failed[0].total is None and not grid.uses(DIGITS)):
        marks = grid.marks.translate(None, DIGITS) or grid.marks
        rarest = min(marks, key=lambda mark: np.count_nonzero(grid.cells == mark))
        row = int((grid.cells == rarest).any(axis=2).argmax())
        others = ", ".join(quote(spelling(mark)) for mark in grid.marks if mark != rarest)
        cause = f"{quote(spelling(rarest))} has no meaning that goes with {others or 'itself'}"
        return FormatError(f"{grid.place(row)}: {cause}. {_SETTLE}")
    if known.wanted == "layout" and not grid.marks.strip(DIGITS) and not known.legend.meanings:
        grid.check_alphabet(b"01", "a grid of 0 and 1")
    nearest = min(failed, key=lambda each: each.has_numbers and int(each.wrong_numbers().sum()))
    advice, covering = _SETTLE, nearest.meanings | {DIGITS[0]: "covered"}
    if _has_ruler(grid):
        advice = "Its first row or column could be labels: remove them, or part the cells by commas"
    elif known.wanted != "layout" and nearest.is_position and not nearest.marks_of("safe"):
        if nearest.is_layout and not replace(nearest, meanings=covering).fault:
            advice += ", such as covered=0"
        elif known.topology == SQUARE and not replace(nearest, margins=_ALL_CUT).fault:
            advice += ". If it is a window on a larger board, give --cut-edges or cut_edges="
    fault = nearest.fault or nearest.contradiction
    return FormatError(f"no layout fits the numbers: with {nearest}, {fault}. {advice}")


def _why_no_layout(grid: MarkGrid, known: Known) -> tuple[str, ...]:
    """A note on a position that was not taken for the layout that is wanted."""
    for layout in _other_readings(grid, known):
        if layout.is_layout and layout.marks_of("mine"):
            fault = layout.fault
            return (f"as a layout, {fault}" if fault else f"if it is a layout, give {layout}",)
    return ()


def choose(ways: Iterable[Callable[[], MarkGrid]], known: Known) -> Board:
    """The board of the only reading that fits. It may be of the other kind than is wanted.

    Each of `ways` cuts the file into cells, or raises the reason why it cannot.
    """
    grids, errors, fitting, failed = [], [], list[_Reading](), list[_Reading]()
    for way in ways:
        try:
            grid = way()
            known.check_shape(grid.cells.shape[1:])
        except FormatError as error:
            errors.append(error)
            continue
        grids.append(grid)
        readings = _fitting_readings(grid, known, failed)
        is_wanted = known.wanted != "layout" or any(each.is_layout for each in readings)
        if readings and ((grid.settles and is_wanted) or (readings[0].alphabet and not grid.how)):
            fitting = readings
            break
        fitting += readings
    if not grids:
        raise errors[0]
    if len(chosen := _distinct(fitting, known)) > 1:
        chosen = _distinct([each for each in fitting if not each.contradiction], known)
        failed += fitting
    chosen = chosen or _distinct(list(filter(_is_vouched_for, failed)), known)
    if not chosen:
        raise _no_reading(grids[0], failed, known)
    if known.wanted == "layout" and not chosen[0].is_layout:
        return replace(_board(chosen[0]), notes=_why_no_layout(chosen[0].grid, known))
    if len(chosen) == 1:
        return _board(chosen[0])
    advice = _SETTLE
    if len({each.grid.cells.shape for each in chosen}) > 1:
        advice = "Remove what is no cell, or put the line '# shape: ROWS COLS' first"
    raise FormatError(f"{len(chosen)} readings fit: {'; or '.join(map(str, chosen))}. {advice}")
