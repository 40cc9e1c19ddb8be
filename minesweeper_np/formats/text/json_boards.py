"""JSON boards, and Python lists pasted in their place.

A board is a list of rows, each a string or a list of cells. It may stand in an object, under
"board" or "rows", beside a "click" and the total "mines". A list of boards is several layouts,
and so are JSON Lines.
"""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_cell, as_int, as_layouts, check_dense_size, quote
from minesweeper_np.core.codes import COVERED, EXPLODED, Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.stencils import count_neighbours
from minesweeper_np.formats.board import Board, at_line, naming, size_words
from minesweeper_np.formats.text.fields import cell_of
from minesweeper_np.formats.text.grids import plain_layouts, unknown_character
from minesweeper_np.formats.text.headings import opening_lines
from minesweeper_np.formats.text.marks import (
    ADVICE,
    MARKS,
    NO_LEGEND,
    Known,
    Legend,
    MarkGrid,
    bytes_in,
)
from minesweeper_np.formats.text.plain import join_rows, layout_characters, position_characters
from minesweeper_np.formats.text.readings import choose

_BOARD_KEYS = ("board", "rows")
_OTHER_BOARD_KEY = re.compile(r"board|grid|field|layout", re.IGNORECASE)
_TOTAL_KEY = re.compile(
    r"(n|num|number|numberof|total)?(mine|bomb)s?(count|total|num|number)?|total"
)
_MASK_KEY = re.compile(r"(is)?(revealed|opened|open|visible|uncovered)(mask|cells)?")
_OPENING = re.compile(
    rb"""\s*(?:Input:\ *)?
    (?P<value>(?:\w+\ *=\ *)?(?:(?:np\.)?array\()?
        (?:\{ | \[(?!(?!True|False)[A-Za-z][^"',]*\]\s*$))  # but not a title such as [expert]
        (?![^][,{"]*\]\ *\[)                                # nor cells such as [1][#]
    )""",
    re.VERBOSE,
)
_REPAIRS = (  # from Python to JSON; none adds or removes a line
    (r"(?m)(?:^|(?<=[\s,\]]))(?:#|//)[^\n\"]*$", ""),
    (r"\b(?:True|TRUE)\b", "true"),
    (r"\bNone\b", "null"),
    (r"\b(?:False|FALSE)\b", "false"),
    (r"(?:np\.)?array\(|(?:,\s*dtype=[^)]*)?\)\s*\Z", ""),
    (r",(?=\s*[\]}])|;(?=\s*\Z)", ""),
)
_NUMPY_REPAIRS = ((r"(?<=\d)\.(?!\d)", ""), (r"(?<=[\w\]])(?=\s+[\w\[])", ","))
_BEFORE_GAP = re.compile(r'("[^"\n]*"|(?<=")\])(\s+(?=["\[])|)')
_BARE_MARK = re.compile(r"(?<=[\[,])(\s*)([^\s\d\[\],\"])(?=\s*[,\]])")
_ROW_PER_LINE = re.compile(r"(?:\s*+\[[^\[\]\n]*+\],?+){2,}+\s*+")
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
    if _ROW_PER_LINE.fullmatch(source):  # as from printing each row
        source = "[" + re.sub(r"\],?", "],", source).rstrip() + "]"
    if '"' not in source or source.lstrip().startswith("{"):
        source = _BARE_MARK.sub(r'\1"\2"', source)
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
    for key in (*_BOARD_KEYS, "click", "mines"):
        if keys.count(key) > 1:
            raise FormatError(f"the key {key!r} is given twice")
    return dict(pairs)


def _parse_lines(source: str) -> list[Any]:
    lines = filter(str.strip, source.split("\n"))
    return [json.loads(line, object_pairs_hook=_unique_keys) for line in lines]


def parse(text: bytes, start: int) -> Any:
    """The value that begins at `start`."""
    source = "\n" * text.count(b"\n", 0, start) + text[start:].decode()
    try:
        try:
            return json.loads(source, object_pairs_hook=_unique_keys)
        except json.JSONDecodeError as error:
            if error.msg == "Extra data" and source.lstrip().startswith(("{", "[[", '["')):
                with suppress(json.JSONDecodeError):  # JSON Lines
                    return _parse_lines(source)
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


def _cell(value: Any, row: int, legend: Legend) -> bytes:
    if isinstance(value, str | int | float | None):
        word = "null" if value is None else str(value).strip()
        if cell := cell_of(legend.respell(word.encode(errors="replace")) or b" "):
            return cell
    raise FormatError(f"row {row}: {quote(value)} is not a cell; {ADVICE}")


def _row_text(row: Any, number: int, legend: Legend) -> str:
    if isinstance(row, str):
        return legend.respell(row.encode(errors="replace")).decode()
    if not isinstance(row, list):
        raise FormatError(f"row {number}: a row is a string or a list, got {quote(row)}")
    try:
        spellings = {value: _cell(value, number, legend).decode() for value in set(row)}
    except TypeError:  # a list or an object where a cell should be
        return "".join(_cell(value, number, legend).decode() for value in row)
    return "".join(map(spellings.__getitem__, row))


def _without_separators(rows: list[str]) -> list[str]:
    """Rows without their spaces, unless these are its zero cells."""
    marks = set("".join(rows))
    if " " not in marks or marks <= set("* "):
        return rows
    parted = [row.split() for row in rows]
    spaced = all(len(cells) > 1 and len(cells) == len("".join(cells)) for cells in parted)
    is_block = all(len(cells) == 1 and len(cells[0]) == len(parted[0][0]) for cells in parted)
    has_zeros = not marks.isdisjoint("0.EeBbHh")
    padded = not marks <= set("* 12345678") and (
        is_block or (has_zeros and all(len(cells) == 1 for cells in parted))
    )
    return ["".join(cells) for cells in parted] if spaced or padded else rows


def _grid(board: Any, legend: Legend) -> MarkGrid:
    if isinstance(board, str):
        board = board.strip("\n").split("\n")
    if not isinstance(board, list):
        raise FormatError(f"a board is a list of rows, got {quote(board)}")
    rows = [_row_text(row, number, legend) for number, row in enumerate(board)]
    are_strings = all(isinstance(row, str) for row in board)
    if are_strings and ord(" ") not in legend.meanings:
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
    allowed = MARKS + b" "
    if not joined.isascii() or marks.translate(None, allowed):
        offset = min(map(joined.find, set(joined) - set(allowed.decode())))
        raise unknown_character(f"row {offset // len(rows[0])}", joined[offset])
    grid = np.frombuffer(cells, np.uint8).reshape(1, len(rows), -1)
    return MarkGrid(grid, marks, "row {}".format, is_printed=are_strings)


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,30}\s*", value):
        return int(value)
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


def board_key(value: dict[str, Any]) -> str:
    """The key of the board: "board", "rows", or else the only one that is named like a board."""
    lists = [key for key, item in value.items() if item and isinstance(item, list)]
    others = [key for key in lists if _OTHER_BOARD_KEY.search(key) and _is_row(value[key][0])]
    if "board" in value or ("rows" in value and ("rows" in lists or len(others) != 1)):
        return "board" if "board" in value else "rows"
    if len(others) != 1:
        raise FormatError(f'the object has no "board"; its keys are {quote(list(value))}')
    return others[0]


def grid_of(value: Any, legend: Legend) -> MarkGrid:
    """The characters of a board, bare or in an object."""
    return _grid(value[board_key(value)] if isinstance(value, dict) else value, legend)


def _check_sides(value: dict[str, Any], shape: Shape) -> None:
    """Refuse an object whose own numbers disagree with its board."""
    rows, cols = shape
    sides: dict[str, Any] = {"shape": [rows, cols]}
    sides |= dict.fromkeys(("rows", "n_rows", "height"), rows)
    sides |= dict.fromkeys(("cols", "n_cols", "width"), cols)
    for key, side in sides.items():
        if type(_whole(value.get(key))) is type(side) and _whole(value[key]) != side:
            raise FormatError(
                f'"{key}" is {quote(value[key])}, but the board has {size_words(shape)}'
            )


def _bare(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())


def _total(value: dict[str, Any], cells: int, known: Known) -> int | None:
    """The total of mines, under whichever key, in the object or in one within it."""
    totals = {}
    for part in (value, *(item for item in value.values() if isinstance(item, dict))):
        for key, item in part.items():
            is_count = type(_whole(item)) is int
            if item is not None and (
                key == "mines" or (is_count and _TOTAL_KEY.fullmatch(_bare(key)))
            ):
                totals[key] = as_int(_whole(item), f'"{key}"', 0, cells)
    if len(set(totals.values())) > 1:
        raise FormatError(f"the object states several totals of mines: {quote(totals)}")
    for key, item in value.items() if not totals and known.wanted == "position" else ():
        if type(_whole(item)) is int and re.search("mine|bomb", key.lower()):
            raise FormatError(f'{quote(key)} may not be the total of mines: give that as "mines"')
    return next(iter(totals.values()), None)


def _other_grids(value: dict[str, Any], shape: Shape) -> list[str]:
    """The keys of what else is said about the cells, but for the answers of a data set."""
    return [
        key
        for key, item in value.items()
        if key not in (board_key(value), "probabilities", "safe", "certain_mines")
        and isinstance(item, list)
        and (
            re.search("reveal|open|cover|hidden|visible|mask|flag", key.lower())
            or [len(row) for row in item if isinstance(row, list | str)] == [shape[1]] * shape[0]
        )
        and item
    ]


def _revealed(grid: MarkGrid, value: dict[str, Any], key: str, known: Known) -> Board:
    """The position that a solution shows where its mask is true."""
    layout = choose([lambda: grid], known._replace(wanted="layout")).layout
    with naming(quote(key)):
        mask = as_layouts(value[key], "a mask")
        if layout is None or layout.shape != mask.shape:
            raise FormatError("a mask needs a board of its own shape that shows every mine")
    view = np.where(mask, np.where(layout, EXPLODED, count_neighbours(layout)), COVERED)
    return Board(layout, view.astype(np.uint8), int(layout.sum()))


def _board(value: Any, known: Known) -> Board:
    if not isinstance(value, dict):
        if known.wanted != "position" and not known.legend.meanings:
            with suppress(TypeError):  # the quick way is for rows that are strings
                layouts = plain_layouts("\n".join([*value, ""]).encode(errors="replace"))
                if layouts is not None and layouts.shape[:2] == (1, len(value)):
                    return Board(layouts[0])
        return choose([lambda: grid_of(value, known.legend)], known)
    if known.wanted != "position" and "board" in value and isinstance(value.get("layout"), str):
        value = value | {"board": value["layout"]}  # a line of a data set holds both
    grid = grid_of(value, known.legend)
    shape = grid.cells.shape[1], grid.cells.shape[2]
    _check_sides(value, shape)
    grid = grid._replace(total=_total(value, grid.cells.size, known))
    others = _other_grids(value, shape)
    if len(others) == 1 and _MASK_KEY.fullmatch(_bare(others[0])) and known.wanted != "layout":
        board = _revealed(grid, value, others[0], known)
    else:
        board = choose([lambda: grid], known)
        if others and (board.layout is None or known.wanted == "position"):
            cause = (
                "may say more about the cells, and is not read: put that in the board, or remove it"
            )
            raise FormatError(f"{quote(others[-1])} {cause}")
    return replace(board, click=click_of(value, shape))


def _is_row(value: Any) -> bool:
    if not isinstance(value, str):
        return isinstance(value, list)
    spelled = cell_of(NO_LEGEND.respell(value.strip().encode(errors="replace")))
    return len(value) > 1 and (not spelled or not value.strip(" *") or value.endswith("."))


def _is_board(value: Any) -> bool:
    """Whether the first item of a list is a whole board rather than a row."""
    if isinstance(value, list):
        return bool(value) and all(map(_is_row, value))
    return isinstance(value, dict)


def read(text: bytes, start: int, known: Known) -> list[Board]:
    """The one board, or each of a list of boards."""
    value = parse(text, start)
    if not (isinstance(value, list) and value and _is_board(value[0])):
        return [_board(value, known)]
    boards = []
    for number, item in enumerate(value):
        with naming(f"board {number}"):
            boards.append(_board(item, known))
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
