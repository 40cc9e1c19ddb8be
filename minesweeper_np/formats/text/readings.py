"""What the marks of a grid mean. The numbers are the check.

A *reading* gives each mark one meaning, and it *fits* if the grid's numbers can then be true. The
usual reading of the marks is taken if it fits. Otherwise every reading that gives different marks
different meanings is tried, and exactly one must fit.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import quote
from minesweeper_np.core.codes import COVERED, FLAG, MINE
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.stencils import count_neighbours, dilate
from minesweeper_np.formats.board import Board, Wanted, shown
from minesweeper_np.formats.text.alphabets import (
    JSMINESWEEPER,
    LETTERS,
    Reading,
    cells_with,
    check_alphabet,
    codes_of,
    convention,
    view_of,
)
from minesweeper_np.formats.text.grids import Grid
from minesweeper_np.formats.text.marks import DIGITS, POSSIBLE_MEANINGS, Legend, spelling
from minesweeper_np.formats.text.tokens import SPACE

_WORDS = {"mine": "a mine", "flag": "a flag"}
_SOLVER_STATES = 100_000
_HOW_TO_SETTLE = "Say what the marks mean, with --legend in a command or legend= in Python"


class SeveralReadings(FormatError):
    """A grid whose numbers can be true in more than one way."""


_ZEROS_AND_ONES = convention(safe=b"0", mine=b"1")
_STARS = convention(mine=b"*", safe=b". EeBb")
_STARS_AS_M = convention(mine=b"Mm", safe=b". EeBb")
_MINESWEEPR = convention(zero=b". ", covered=b"Xx", flag=b"*")
_PRINTED_GAME = convention(zero=b".", covered=b"#", flag=b"F")


def _uses(grid: Grid, marks: bytes) -> bool:
    return any(mark in marks for mark in grid.marks)


def _marks_meaning(reading: Reading, *meanings: str) -> bytes:
    return bytes(mark for mark, meaning in reading.items() if meaning in meanings)


def _usual_reading(grid: Grid, wanted: Wanted) -> tuple[Reading, Wanted | None]:
    """The first well-known convention that has all the grid's marks, and what it makes the grid."""
    marks = grid.marks.translate(None, DIGITS)
    if not marks and (wanted != "position" or max(grid.marks) == DIGITS[1]):
        check_alphabet(grid, b"01", "a grid of 0 and 1")
        return _ZEROS_AND_ONES, "layout"
    is_bare = b"*" in marks and len(marks) > 1 and not _uses(grid, DIGITS)
    conventions: list[tuple[bool, Reading, Wanted]] = [
        (wanted == "position" and not is_bare, _MINESWEEPR, "position"),
        (True, _STARS, "layout"),
        (True, _STARS_AS_M, "layout"),
        (_uses(grid, b"HhFf?"), JSMINESWEEPER, "position"),
        (True, _MINESWEEPR, "position"),
        (True, _PRINTED_GAME, "position"),
    ]
    for applies, known, kind in conventions:
        if applies and known.keys() >= set(marks):
            return {mark: known[mark] for mark in marks}, kind
    return {}, None


def _other_readings(grid: Grid, kind: Wanted, legend: Legend) -> list[Reading]:
    """Every reading of this kind in which no two marks mean the same, unless the legend says so."""
    given = {mark: meaning for mark, meaning in legend.meanings.items() if mark in grid.marks}
    free = grid.marks.translate(None, DIGITS + bytes(given))
    taken = {"zero" if meaning == "safe" else meaning for meaning in given.values()}
    taken |= {"zero"} if b"0" in grid.marks and DIGITS[0] not in given else set()
    readings = []
    for meanings in product(*(POSSIBLE_MEANINGS[mark] for mark in free)) if len(free) < 5 else ():
        reading = dict(zip(free, meanings, strict=True))
        used = {*meanings, *given.values()}
        if len({*meanings} - taken) < len(free):
            continue
        if used & ({"covered", "flag"} if kind == "layout" else {"safe"}):
            continue
        # A position claims no mine where the mark could as well be its covered cells.
        could_cover = any(
            "covered" in POSSIBLE_MEANINGS[m] for m in _marks_meaning(reading, "mine")
        )
        if not (kind == "position" and could_cover and "covered" not in used):
            readings.append(reading | given)
    return readings


def _wrong_numbers(codes: Bytes) -> Bools:
    """The numbers that have too many mines beside them, or too few cells that could be mines."""
    mines = count_neighbours(codes == MINE)
    room = count_neighbours((codes >= COVERED) & (codes <= MINE))
    return (codes < COVERED) & ((codes < mines) | (codes > room))


def _has_numbers(grid: Grid, reading: Reading) -> bool:
    """Whether there is anything to check. Zeros alone may be just a way to write safe cells."""
    return _uses(grid, DIGITS[1:].translate(None, bytes(reading)))


def _could_fit(grid: Grid, reading: Reading) -> bool:
    """The quick check: whether each number can be true on its own."""
    return not _has_numbers(grid, reading) or not _wrong_numbers(codes_of(grid, reading)).any()


def _fits_together(grid: Grid, reading: Reading) -> bool:
    """The slow check, for a position: whether its numbers can all be true at once."""
    from minesweeper_np.solver.analysis import analyze  # few files need the solver

    if "covered" not in reading.values() and "flag" not in reading.values():
        return True
    return bool(analyze(codes_of(grid, reading)[0], None, max_states=_SOLVER_STATES).consistent)


def _as_window(grid: Grid, usual: Reading) -> Board | None:
    """The position, if its usual reading fails only for want of the cells beyond its edges."""
    codes = np.pad(codes_of(grid, usual), ((0, 0), (1, 1), (1, 1)), constant_values=COVERED)
    is_ours = usual.items() <= _MINESWEEPR.items() and SPACE not in usual
    if not is_ours or _could_fit(grid, usual) or _wrong_numbers(codes).any():
        return None
    return _board(grid, usual, "position")


def _has_evidence(grid: Grid, reading: Reading, legend: Legend) -> bool:
    """Whether marks that could be covered cells are shown to be mines: most must touch a number."""
    guessed = _marks_meaning(reading, "mine").translate(None, bytes(legend.meanings))
    if not any("covered" in POSSIBLE_MEANINGS[mark] for mark in guessed):
        return True
    mines = cells_with(grid, guessed)
    if not _has_numbers(grid, reading):
        return not mines.all()
    touching = mines & dilate(cells_with(grid, DIGITS))
    return bool(2 * np.count_nonzero(touching) > np.count_nonzero(mines))


def _with_true_flags(grid: Grid, reading: Reading) -> Reading:
    """The reading with `*` as a mine, where it is so common that it may be no flag at all.

    A player's flags may be wrong, so beside the `x` that `write_position` writes they stay flags.
    """
    if reading.get(ord("*")) != "flag" or _uses(grid, b"x"):
        return reading
    stars, covered = (cells_with(grid, marks).sum() for marks in (b"*", b"X"))
    return reading | {ord("*"): "mine"} if stars > covered else reading


def _board(grid: Grid, reading: Reading, kind: Wanted) -> Board:
    if kind == "layout":
        layouts = cells_with(grid, _marks_meaning(reading, "mine"))
        return Board(layouts[0] if len(layouts) == 1 else layouts)
    return Board(view=np.minimum(view_of(grid, reading), np.uint8(FLAG)))


def _described(reading: Reading) -> str:
    return " and ".join(
        f"{'a space' if mark == SPACE else quote(spelling(mark))} as {_WORDS.get(meaning, meaning)}"
        for mark, meaning in reading.items()
        if len(POSSIBLE_MEANINGS.get(mark, ())) > 1 or chr(mark).isprintable()
    )


def _as_legend(reading: Reading) -> str:
    return quote(",".join(f"{meaning}={spelling(mark)}" for mark, meaning in reading.items()))


def _check_edges(grid: Grid, layouts: Bools) -> None:
    """Refuse an edge of wrong counts that count up or lie beside dots: labels, or a header."""
    cells, layout = grid.cells[0], layouts.reshape(grid.cells.shape)[0]
    for name, chars, mines in (("row", cells, layout), ("column", cells.T, layout.T)):
        edge = chars[0].tobytes()
        counts_up = len(edge) > 2 and DIGITS.find(edge) in (0, 1)
        if not (counts_up or (edge.isdigit() and b"." in grid.marks)):
            continue
        if (chars[0] != count_neighbours(np.ascontiguousarray(mines[:2]))[0] + DIGITS[0]).any():
            raise FormatError(
                f"{grid.place(0)}: the first {name}, {shown(edge)}, could be labels or cells, "
                "and its numbers do not count the mines"
            )


def _fault(grid: Grid, reading: Reading) -> str:
    """Why a reading does not fit."""
    codes = codes_of(grid, reading)
    wrong = _wrong_numbers(codes)
    if not wrong.any():
        return f"with {_described(reading)}, the numbers contradict each other"
    board, row, col = map(int, np.unravel_index(wrong.argmax(), wrong.shape))
    return (
        f"with {_described(reading)}, the {codes[board, row, col]} at ({row}, {col}), on "
        f"{grid.place(board * wrong.shape[1] + row)}, cannot have that many mines beside it"
    )


def _no_reading(grid: Grid, readings: list[Reading]) -> FormatError:
    """The error for a grid that no reading fits. It names a fault of the one that comes nearest."""
    if not readings or not _has_numbers(grid, {}):
        marks = grid.marks.translate(None, DIGITS)
        rarest = min(marks, key=lambda mark: np.count_nonzero(grid.cells == mark))
        row = int((grid.cells == rarest).any(axis=2).argmax())
        others = ", ".join(quote(spelling(mark)) for mark in grid.marks if mark != rarest)
        cause = f"{quote(spelling(rarest))} has no meaning that goes with {others or 'itself'}"
        return FormatError(f"{grid.place(row)}: {cause}. {_HOW_TO_SETTLE}")
    nearest = min(readings, key=lambda each: np.count_nonzero(_wrong_numbers(codes_of(grid, each))))
    return FormatError(
        f"no layout fits the numbers: {_fault(grid, nearest)}, and no other reading fits. "
        f"{_HOW_TO_SETTLE}, to read it all the same"
    )


def _fitting(grid: Grid, readings: list[Reading], legend: Legend) -> list[Reading]:
    if len(readings) == 1 and legend.meanings.keys() & set(grid.marks):
        return readings  # the legend leaves no choice, so the numbers need not be true
    return [each for each in readings if _could_fit(grid, each) and _fits_together(grid, each)]


def _stands(grid: Grid, usual: Reading, kind: Wanted, wanted: Wanted, legend: Legend) -> bool:
    """Whether the usual reading is taken without a look at the others."""
    if kind == "layout":
        return _could_fit(grid, usual)
    if all(len(POSSIBLE_MEANINGS[mark]) == 1 for mark in usual) or _uses(grid, b"Hh"):
        return True  # nothing is in doubt, so wrong numbers are left for the solver to report
    # Zeros with no number beside them suggest a layout, and `.` beside `0` is seldom a zero too.
    is_odd = b"0" in grid.marks or (wanted == "either" and not _uses(grid, DIGITS))
    if wanted == "layout" or (is_odd and "zero" in usual.values()):
        return False
    strict = _with_true_flags(grid, usual)
    alike = {mark: "mine" if meaning == "flag" else meaning for mark, meaning in usual.items()}
    rivals = (each for each in _other_readings(grid, kind, legend) if each not in (usual, alike))
    has_rival = any(_could_fit(grid, each) and _has_evidence(grid, each, legend) for each in rivals)
    return _could_fit(grid, strict) and (not has_rival or _fits_together(grid, strict))


def _is_letter_board(grid: Grid) -> bool:
    """Whether it is a board for `update_board`. Those may hold wrong digits."""
    if grid.marks.translate(None, DIGITS + bytes(LETTERS)):
        return _uses(grid, b"Mm") and _uses(grid, b"Ee") and not _uses(grid, b". ")
    as_letters = convention(zero=b"Bb", mine=b"Xx")
    return _uses(grid, b"MmEe") or (_uses(grid, b"Bb") and _could_fit(grid, as_letters))


def _letter_board(grid: Grid, wanted: Wanted) -> Board:
    check_alphabet(grid, DIGITS + bytes(LETTERS), "a board of M, E, B and digits")
    layouts = cells_with(grid, b"MmXx")
    _check_edges(grid, layouts)
    if wanted != "position" and len(layouts) > 1:
        return Board(layouts)
    return Board(layouts[0], view_of(grid, LETTERS), int(np.count_nonzero(layouts)))


def _notes(reading: Reading, kind: Wanted, usual: Reading, legend: Legend) -> tuple[str, ...]:
    """A word on a reading that had to be found, unless it gives what the usual one would."""
    found = {mark: reading[mark] for mark in reading if mark not in legend.meanings}
    is_plain = all(
        len(POSSIBLE_MEANINGS[mark]) == 1
        or meaning == usual.get(mark)
        or (kind, meaning, usual.get(mark)) == ("position", "mine", "flag")
        for mark, meaning in found.items()
    )
    return () if is_plain else (f"read as a {kind}, with {_described(found)}",)


def interpret(grid: Grid, wanted: Wanted, legend: Legend) -> Board:
    """The layouts or the position in a grid. It may be of the other kind than is `wanted`."""
    has_legend = bool(legend.meanings.keys() & set(grid.marks))
    if not has_legend and _is_letter_board(grid):
        return _letter_board(grid, wanted)
    usual, usual_kind = ({}, None) if has_legend else _usual_reading(grid, wanted)
    if usual_kind and _stands(grid, usual, usual_kind, wanted, legend):
        return _board(grid, usual, usual_kind)
    window = _as_window(grid, usual) if usual_kind == "position" and wanted != "layout" else None
    if window and _uses(grid, b"x"):  # these are the very marks that `write_position` uses
        return window
    if usual_kind == wanted == "layout":
        _check_edges(grid, cells_with(grid, _marks_meaning(usual, "mine")))
    kinds: list[Wanted] = ["position", "layout"] if wanted == "position" else ["layout", "position"]
    tried = [usual] if usual_kind else []
    for kind in kinds:
        readings = _other_readings(grid, kind, legend)
        is_rivalled = usual_kind == kind == "position" and _could_fit(grid, usual)
        if kind == "layout" or is_rivalled:
            readings = [each for each in readings if _has_evidence(grid, each, legend)]
        fitting = _fitting(grid, readings, legend)
        if len(fitting) > 1 and wanted in (kind, "either"):
            raise SeveralReadings(
                f"the numbers can be true in {len(fitting)} readings of the marks: "
                f"{' or '.join(map(_as_legend, fitting))}. {_HOW_TO_SETTLE}"
            )
        if fitting:
            notes = _notes(fitting[0], kind, usual, legend) if len(fitting) == 1 else ()
            if usual_kind == wanted != kind:
                notes = (f"as a {wanted}, {_fault(grid, usual)}. {_HOW_TO_SETTLE}",)
            meanings = set(fitting[0].values())
            are_mines = bool(notes or has_legend) and meanings & {"mine", "flag"} == {"mine"}
            return replace(_board(grid, fitting[0], kind), notes=notes, flags_are_mines=are_mines)
        if is_rivalled:  # it has wrong flags, or a fault for the solver to name
            return _board(grid, usual, kind)
        if window:
            return window
        tried += [] if usual_kind == wanted else readings
    raise _no_reading(grid, tried)
