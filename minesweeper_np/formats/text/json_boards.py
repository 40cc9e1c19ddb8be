"""JSON boards, and Python lists pasted in their place.

A board is a list of rows, each a string or a list of cells. It may stand in an object, under
"board" or "rows", beside a "click" and the total "mines". A list of boards is several layouts,
and so are JSON Lines.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_cell, as_int, as_layouts, quote
from minesweeper_np.core.codes import COVERED, EXPLODED, Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.topology import SQUARE
from minesweeper_np.formats.board import Board, line_at, naming, size_words
from minesweeper_np.formats.text.grids import grid_of, plain_layouts, ways_to_cut
from minesweeper_np.formats.text.headings import Rows, opening_lines, total_in
from minesweeper_np.formats.text.marks import ADVICE, Known, Legend, MarkGrid, bytes_in, cell_of
from minesweeper_np.formats.text.plain import join_rows, layout_characters, position_characters
from minesweeper_np.formats.text.readings import choose

_BOARD_KEYS = ("board", "rows")
_OTHER_BOARD_KEY = re.compile(r"board|grid|field|layout", re.IGNORECASE)
_TOTAL_KEY = re.compile(
    r"(?i)(n|num|number_?of|total)?[ _]?(mine|bomb)s?[ _]?(count|total|num)?|total"
)
_MASK_KEY = re.compile(r"(?i)(is_?)?(revealed|opened|open|visible|uncovered)_?(mask)?")
_SEEN_KEY = re.compile(r"(?i)reveal|open|cover|hidden|visible|mask|flag")
_ANSWER_KEY = re.compile(r"(?i)solution|answer|probabilit|layout|safe|mine|click")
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


def _loads(source: str, first_line: int) -> Any:
    try:
        with suppress(json.JSONDecodeError):
            return json.loads(source, object_pairs_hook=_unique_keys)
        return json.loads(_as_json(source), object_pairs_hook=_unique_keys)
    except json.JSONDecodeError as error:
        cut = not source.rstrip().endswith(("]", "}")) or error.pos >= len(error.doc.rstrip())
        line = first_line + min(error.lineno - 1, source.rstrip().count("\n"))
        fault = "cut short" if cut else "damaged"
        raise FormatError(f"line {line}: the JSON is {fault}: {error.msg}") from None
    except FormatError:
        raise
    except (RecursionError, ValueError):
        raise FormatError("the JSON is nested too deeply or holds too long a number") from None


def parse(text: bytes, start: int) -> Any:
    """The value that begins at `start`. JSON Lines, or a list on each line, give a list."""
    source, first_line = text[start:].decode(), line_at(text, start)
    first, _, rest = source.partition("\n")
    is_whole = all(first.count(opening) == first.count(end) for opening, end in ("{}", "[]"))
    if not (is_whole and first.startswith(("{", "[")) and rest.lstrip().startswith(first[0])):
        return _loads(source, first_line)
    lines = enumerate(source.split("\n"), first_line)
    return [_loads(line.rstrip(", "), number) for number, line in lines if line.strip()]


def _row_text(row: Any, number: int, legend: Legend) -> bytes:
    """One byte for each cell of a list, or a string with its longer marks respelled."""

    def cell(value: Any) -> bytes:
        word = "null" if value is None else str(value).strip()
        if found := cell_of(legend.respell(word.encode(errors="replace")) or b" "):
            return found
        raise FormatError(f"row {number}: {quote(value)} is not a cell; {ADVICE}")

    if isinstance(row, str) and "\n" not in row:
        return legend.respell(row.encode(errors="replace"))
    if not isinstance(row, list):
        raise FormatError(f"row {number}: a row is a line of text or a list, got {quote(row)}")
    try:
        return b"".join(map({value: cell(value) for value in set(row)}.__getitem__, row))
    except TypeError:  # a list or an object where a cell should be
        return b"".join(map(cell, row))


def ways_to_read_rows(
    value: Any, known: Known, total: int | None = None
) -> list[Callable[[], MarkGrid]]:
    """Each way to cut a board, bare or in an object. Strings with spaces are cut as lines are."""
    board = value[board_key(value)] if isinstance(value, dict) else value
    board = board.strip("\n").split("\n") if isinstance(board, str) else board
    if not isinstance(board, list):
        raise FormatError(f"a board is a list of rows, got {quote(board)}")
    lines = [_row_text(row, number, known.legend) for number, row in enumerate(board)]
    if not (lines and all(lines)):
        raise FormatError(f"row {lines.index(b'')} is empty" if lines else "the board is empty")
    text, are_strings = b"\n".join([*lines, b""]), all(isinstance(row, str) for row in board)
    rows = Rows(text, 0, b" ", total=total, unit="row")
    if are_strings and b" " in text:
        return ways_to_cut(rows, known)
    return [lambda: grid_of(rows, text, bytes_in(text))._replace(is_printed=are_strings)]


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,30}\s*", value):
        return int(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def click_of(value: Any, shape: Shape) -> tuple[int, int] | None:
    """The checked "click" of an object."""
    click = value.get("click") if isinstance(value, dict) else None
    if click is None:
        return None
    with naming(f"click {quote(click)}"):
        return as_cell(list(map(_whole, click)) if isinstance(click, list) else click, shape, "it")


def board_key(value: dict[str, Any]) -> str:
    """The key of the board: "board", "rows", or else the only one that is named like a board."""
    lists = [key for key, item in value.items() if item and isinstance(item, list)]
    others = [key for key in lists if _OTHER_BOARD_KEY.search(key) and _is_row(value[key][0])]
    if "board" in value or ("rows" in value and ("rows" in lists or len(others) != 1)):
        return "board" if "board" in value else "rows"
    if len(others) != 1:
        raise FormatError(f'the object has no "board"; its keys are {quote(list(value))}')
    return others[0]


def _total(value: dict[str, Any], known: Known, above: int | None) -> int | None:
    """The total of mines, under whichever key, in the object, in one within it or in a title."""
    titles = "\n".join(str(value.get(key)) for key in ("title", "name"))
    totals, unclear = {above, total_in(titles.encode(errors="replace"))} - {None}, None
    for part in (value, *(item for item in value.values() if isinstance(item, dict))):
        for key, item in zip(part, map(_whole, part.values()), strict=True):
            is_count = type(item) is int or (key == "mines" and item is not None)
            if is_count and _TOTAL_KEY.fullmatch(key):
                totals.add(as_int(item, f'"{key}"'))
            elif is_count and re.search("mine|bomb", key.lower()):
                unclear = key
    if len(totals) > 1:
        raise FormatError(f"the object states several totals of mines: {quote(totals)}")
    if unclear and not totals and known.wanted == "position":
        raise FormatError(f'{quote(unclear)} may not be the total of mines: give that as "mines"')
    return totals.pop() if totals else None


def _check_other_keys(value: dict[str, Any], shape: Shape, is_seen: bool, *used: object) -> None:
    """Refuse a size that is not the board's, and whatever else tells what the player has seen."""
    sides: dict[str, Any] = {"shape": list(shape)}
    sides |= dict.fromkeys(("rows", "n_rows", "height"), shape[0])
    sides |= dict.fromkeys(("cols", "columns", "n_cols", "width"), shape[1])
    for key, item in value.items():
        stated = _whole(item)
        if key in sides and type(stated) is type(sides[key]) and stated != sides[key]:
            raise FormatError(f'"{key}" is {quote(stated)}, but the board has {size_words(shape)}')
        if is_seen and key not in used and item and isinstance(stated, list | str):
            widths = [len(row) for row in item if isinstance(row, list | str)]
            is_grid = isinstance(item, list) and widths == [shape[1]] * shape[0]
            if _SEEN_KEY.search(key) or (is_grid and not _ANSWER_KEY.search(key)):
                advice = "put that in the board, or remove it"
                raise FormatError(f"{quote(key)} may say more about the cells: {advice}")


def _board(value: Any, known: Known, total: int | None) -> Board:
    if not isinstance(value, dict):
        if known.wanted != "position" and not known.legend.meanings and total is None:
            with suppress(TypeError):  # the quick way is for rows that are strings
                layouts = plain_layouts("\n".join([*value, ""]).encode(errors="replace"))
                if layouts is not None and layouts.shape[:2] == (1, len(value)):
                    return Board(layouts[0])
        return choose(ways_to_read_rows(value, known, total), known)
    if known.wanted != "position" and "board" in value and isinstance(value.get("layout"), str):
        value = value | {"board": value["layout"]}  # a line of a data set holds both
    masks = (key for key in value if _MASK_KEY.fullmatch(key) and isinstance(value[key], list))
    mask = None if known.wanted == "layout" else next(masks, None)
    solved = known._replace(wanted="layout") if mask else known
    board = choose(ways_to_read_rows(value, solved, _total(value, known, total)), solved)
    mask, layout = (None if board.layout is None else mask), board.layout
    is_seen = layout is None or known.wanted == "position"
    _check_other_keys(value, board.shape, is_seen, board_key(value), mask)
    if mask:
        if (is_open := as_layouts(value[mask], f'"{mask}"')).shape != layout.shape:
            raise FormatError(f'"{mask}" has {size_words(is_open.shape)}, unlike the board')
        shown = np.where(layout, EXPLODED, known.topology.count_neighbours(layout))
        view = np.where(is_open, shown, COVERED)
        board = Board(layout, view.astype(np.uint8), int(layout.sum()))
    return replace(board, click=click_of(value, board.shape))


def _is_row(value: Any) -> bool:
    if not isinstance(value, str):
        return isinstance(value, list)
    spelled = cell_of(Legend().respell(value.strip().encode(errors="replace")))
    return len(value) > 1 and (not spelled or not value.strip(" *") or value.endswith("."))


def _is_board(value: Any) -> bool:
    """Whether the first item of a list is a whole board rather than a row."""
    if isinstance(value, list):
        return bool(value) and all(map(_is_row, value))
    return isinstance(value, dict)


def read(text: bytes, start: int, known: Known) -> list[Board]:
    """The one board, or each of a list of boards."""
    value, total = parse(text, start), total_in(text[:start])
    if not (isinstance(value, list) and value and _is_board(value[0])):
        return [_board(value, known, total)]
    is_data_set = isinstance(value[0], dict) and "format_version" in value[0]
    stated = value[0].get("count") if is_data_set else None
    if stated not in (None, len(value)):
        raise FormatError(f"the data set has {len(value):,} of the {quote(stated)} lines it states")
    boards = []
    for number, item in enumerate(value):
        with naming(f"board {number}"):
            boards.append(_board(item, known, total))
    return boards


def _list_of_rows(cells: Bytes) -> bytes:
    # In a list of boards, strings of one character would be taken for the cells of a row.
    ends = (b'  ["', b'"],') if cells.ndim == 3 and cells.shape[2] == 1 else (b'  "', b'",')
    return b"[\n%s\n]" % join_rows(cells, b"", *ends)[:-2].replace(b",\n\n", b"\n], [\n")


def write_layouts(layouts: Bools) -> bytes:
    """A list of strings of `*` and `.`, or a list of such lists."""
    boards = _list_of_rows(layout_characters(layouts))
    return b"%s\n" % boards if layouts.ndim == 2 else b"[%s]\n" % boards


def write_position(view: Bytes, mines: int | None, topology: str) -> bytes:
    """An object with the total, and rows of `.`, digits, `x` and `*`."""
    total = json.dumps(mines).encode()
    total += b"" if topology == SQUARE else b', "topology": "%s"' % topology.encode()
    return b'{"mines": %s, "board": %s}\n' % (total, _list_of_rows(position_characters(view)))
