"""JSON boards, and Python lists pasted in their place.

A board is a list of rows, each a string or a list of cells. It may stand in an object, under
"board" or "rows", beside a "click" and the total "mines". A list of boards is several layouts.
"""

import json
import re
from dataclasses import replace
from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.checks import as_cell, as_int, check_dense_size, quote
from minesweeper_np.engine.codes import Shape
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.formats.board import Board, Wanted, at_line, size_words
from minesweeper_np.formats.parsing.decoding import bytes_in
from minesweeper_np.formats.parsing.grids import Grid
from minesweeper_np.formats.parsing.headings import MARKS, opening_lines
from minesweeper_np.formats.parsing.marks import interpret
from minesweeper_np.formats.parsing.tokens import cell_of
from minesweeper_np.formats.written.text import join_rows, layout_characters, position_characters

BOARD_KEYS = ("board", "rows")
_OPENING = re.compile(
    rb"""\s*(?:Input:\ *)?
    (?P<value>(?:\w+\ *=\ *)?(?:(?:np\.)?array\()?
        (?:\{ | \[(?!(?!True|False)[A-Za-z][^"',]*\]\s*$))  # but not a title such as [expert]
    )""",
    re.VERBOSE,
)
_REPAIRS = (  # from Python to JSON; none adds or removes a line
    (r"(?m)(?:^|(?<=[\s,\]]))(?:#|//)[^\n\"]*$", ""),
    (r"\b(?:True|TRUE)\b", "true"),
    (r"\b(?:False|FALSE)\b", "false"),
    (r"(?:np\.)?array\(|(?:,\s*dtype=[^)]*)?\)\s*\Z", ""),
    (r",(?=\s*[\]}])|;(?=\s*\Z)", ""),
)
_NUMPY_REPAIRS = ((r"(?<=\d)\.(?!\d)", ""), (r"(?<=[\w\]])(?=\s+[\w\[])", ","))
_BEFORE_GAP = re.compile(r'("[^"\n]*"|(?<=")\])(\s+(?=["\[])|)')
_ASSIGNMENT = re.compile(r"(\w+) *= *(?=\[)")


def find_start(text: bytes) -> int | None:
    """Where the value begins, below any titles and comments; `None` if this is not JSON."""
    for offset, line in opening_lines(text):
        if opening := _OPENING.match(line):
            return offset + opening.start("value")
    return None


def _as_json(source: str) -> str:
    """Python's or NumPy's spelling of a list, or `board = [...], click = [...]`, in JSON's."""
    if '"' not in source:
        source = source.replace("'", '"')
    if "," not in source:  # NumPy prints an array of letters without commas
        source = _BEFORE_GAP.sub(lambda item: item[1] + "," * bool(item[2]) + item[2], source)
    is_numpy = '"' not in source and "=" not in source.partition("dtype")[0]
    for pattern, repair in _REPAIRS + (_NUMPY_REPAIRS if is_numpy else ()):
        source = re.sub(pattern, repair, source)
    names = _ASSIGNMENT.findall(source) if "=" in source else []
    if len(names) > 1:
        source = re.sub(r"\](?=\s+\w+ *=)", "],", source)
        return "{" + _ASSIGNMENT.sub(r'"\1": ', source) + "}"
    return _ASSIGNMENT.sub("", source) if names else source


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    for key in (*BOARD_KEYS, "click", "mines"):
        if keys.count(key) > 1:
            raise FormatError(f"the key {key!r} is given twice")
    return dict(pairs)


def parse(text: bytes, start: int) -> Any:
    """The value that begins at `start`."""
    source = "\n" * text.count(b"\n", 0, start) + text[start:].decode()
    try:
        try:
            return json.loads(source, object_pairs_hook=_unique_keys)
        except json.JSONDecodeError:
            return json.loads(_as_json(source), object_pairs_hook=_unique_keys)
    except json.JSONDecodeError as error:
        cut = not source.rstrip().endswith(("]", "}")) or error.pos >= len(error.doc.rstrip())
        line = min(error.lineno, source.rstrip().count("\n") + 1)
        raise at_line(
            line, f"the JSON is {'cut short' if cut else 'damaged'}: {error.msg}"
        ) from None
    except FormatError:
        raise
    except (RecursionError, ValueError):
        raise FormatError("the JSON is nested too deeply or holds too long a number") from None


def _cell(value: Any, row: int) -> str:
    if isinstance(value, str | int | float):
        cell = cell_of(str(value).strip().encode(errors="replace") or b" ")
        if cell:
            return cell.decode("latin-1")
    raise FormatError(f"row {row}: {quote(value)} is not a cell")


def _row_text(row: Any, number: int) -> str:
    if isinstance(row, str):
        return row
    if not isinstance(row, list):
        raise FormatError(f"row {number}: a row is a string or a list, got {quote(row)}")
    try:
        spellings = {value: _cell(value, number) for value in set(row)}
    except TypeError:  # a list or an object where a cell should be
        return "".join(_cell(value, number) for value in row)
    return "".join(map(spellings.__getitem__, row))


def _without_separators(rows: list[str]) -> list[str]:
    """Rows without their spaces, unless these are its zero cells."""
    marks = set("".join(rows))
    if " " not in marks or marks <= set("* "):
        return rows
    parted = [row.split() for row in rows]
    spaced = all(len(cells) > 1 and len(cells) == len("".join(cells)) for cells in parted)
    padded = not marks <= set("* 12345678") and all(len(cells) == 1 for cells in parted)
    return ["".join(cells) for cells in parted] if spaced or padded else rows


def _grid(board: Any) -> Grid:
    if not isinstance(board, list):
        raise FormatError(f"a board is a list of rows, got {quote(board)}")
    rows = [_row_text(row, number) for number, row in enumerate(board)]
    if all(isinstance(row, str) for row in board):
        rows = _without_separators(rows)
    if not any(rows):
        raise FormatError(f"the board is empty: {quote(board)}")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise FormatError(
                f"row {number}: rows of unequal length: {len(row)} cells here, "
                f"{len(rows[0])} in row 0"
            )
    check_dense_size((len(rows), len(rows[0])))
    joined = "".join(rows)
    cells = joined.encode(errors="replace")
    marks = bytes_in(cells)
    allowed = MARKS if marks.strip(b" *12345678") else MARKS + b" "
    if not joined.isascii() or marks.translate(None, allowed):
        offset = min(map(joined.find, set(joined) - set(allowed.decode())))
        raise FormatError(f"row {offset // len(rows[0])}: unknown character {joined[offset]!r}")
    return Grid(np.frombuffer(cells, np.uint8).reshape(1, len(rows), -1), marks, "row {}".format)


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def click_of(value: Any, shape: Shape) -> tuple[int, int] | None:
    """The checked "click" of an object."""
    click = value.get("click") if isinstance(value, dict) else None
    if click is None:
        return None
    if not isinstance(click, list):
        raise FormatError(f"click must be [row, col], got {quote(click)}")
    try:
        return as_cell(list(map(_whole, click)), shape, "it")
    except ValueError as error:
        raise FormatError(f"click {quote(click)}: {error}") from None


def grid_of(value: Any) -> Grid:
    """The characters of a board, bare or in an object."""
    if not isinstance(value, dict):
        return _grid(value)
    for key in BOARD_KEYS:
        if key in value:
            return _grid(value[key])
    raise FormatError(f'the object has no "board"; its keys are {quote(list(value))}')


def _check_sides(value: dict[str, Any], shape: Shape) -> None:
    """Refuse an object whose own numbers disagree with its board."""
    rows, cols = shape
    sides = {"shape": [rows, cols], "rows": rows, "height": rows, "cols": cols, "width": cols}
    for key, side in sides.items():
        if type(value.get(key)) is type(side) and value[key] != side:
            raise FormatError(
                f'"{key}" is {quote(value[key])}, but the board has {size_words(shape)}'
            )


def _board(value: Any, wanted: Wanted) -> Board:
    board = interpret(grid_of(value), wanted)
    if not isinstance(value, dict):
        return board
    _check_sides(value, board.shape)
    board = replace(board, click=click_of(value, board.shape))
    stated = value.get("mines")
    if stated is None:
        return board
    mines = as_int(_whole(stated), "mines", 0, board.shape[0] * board.shape[1])
    if board.layout is None:
        return replace(board, mines=mines)
    if mines != board.layout.sum():
        raise FormatError(f'"mines" is {mines}, but the board has {board.layout.sum()}')
    return board


def _is_row(value: Any) -> bool:
    if not isinstance(value, str):
        return isinstance(value, list)
    spelled = cell_of(value.strip().encode(errors="replace"))
    return len(value) > 1 and (not spelled or not value.strip(" *") or value.endswith("."))


def _is_board(value: Any) -> bool:
    """Whether the first item of a list is a whole board rather than a row."""
    if isinstance(value, list):
        return bool(value) and all(map(_is_row, value))
    return isinstance(value, dict)


def read(text: bytes, start: int, wanted: Wanted) -> list[Board]:
    """The one board, or each of a list of boards."""
    value = parse(text, start)
    if not (isinstance(value, list) and value and _is_board(value[0])):
        return [_board(value, wanted)]
    boards = []
    for number, item in enumerate(value):
        try:
            boards.append(_board(item, wanted))
        except ValueError as error:
            raise FormatError(f"board {number}: {error}") from None
    return boards


def _list_of_rows(cells: Bytes) -> bytes:
    # In a list of boards, strings of one character would be taken for the cells of a row.
    before, after = (
        (b'  ["', b'"],') if cells.ndim == 3 and cells.shape[2] == 1 else (b'  "', b'",')
    )
    return (
        b"[\n" + join_rows(cells, b"", before, after)[:-2].replace(b",\n\n", b"\n], [\n") + b"\n]"
    )


def write_layouts(layouts: Bools) -> bytes:
    """A list of strings of `*` and `.`, or a list of such lists."""
    boards = _list_of_rows(layout_characters(layouts))
    return b"%s\n" % boards if layouts.ndim == 2 else b"[%s]\n" % boards


def write_letters(letters: Bytes) -> bytes:
    """An object whose "board" is the lists of letters that `update_board` takes."""
    return b'{"board": [\n%s\n]}\n' % join_rows(letters, b'", "', b'  ["', b'"],')[:-2]


def write_position(view: Bytes, mines: int | None) -> bytes:
    """An object with the total, and rows of `.`, digits, `x` and `*`."""
    total = json.dumps(mines).encode()
    return b'{"mines": %s, "board": %s}\n' % (total, _list_of_rows(position_characters(view)))
