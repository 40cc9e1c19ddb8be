"""Reading a source: its content picks the format, and its ending settles what content cannot."""

import io
from contextlib import nullcontext
from itertools import groupby
from types import ModuleType
from typing import Any

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes
from minesweeper_np.engine.checks import as_layouts, as_shape, is_sparse
from minesweeper_np.engine.codes import Shape
from minesweeper_np.engine.errors import FormatError
from minesweeper_np.formats import saved_game
from minesweeper_np.formats.board import Board, Wanted, at_line, naming, shown, size_words
from minesweeper_np.formats.document import Document, Source, load
from minesweeper_np.formats.packed import links, mbf, npy, npz, tatham
from minesweeper_np.formats.parsing.decoding import decode, is_text, line_at, lines_of
from minesweeper_np.formats.parsing.headings import is_comment, opening_lines
from minesweeper_np.formats.parsing.tokens import SEPARATORS, is_blank
from minesweeper_np.formats.recordings.detection import recording_format, recording_in
from minesweeper_np.formats.written import (
    contest,
    coordinates,
    json_boards,
    mine,
    printed,
    text as plain_text,
)

_AROUND = SEPARATORS + b"<>"  # what may enclose a link


def _pasted_format(line: bytes) -> ModuleType | None:
    return next((format for format in (tatham, links) if format.recognizes(line)), None)


def _read_pasted(text: bytes) -> list[Board]:
    """The links and game IDs of a file that holds one a line, below any titles."""
    starts = (offset for offset, line in opening_lines(text) if _pasted_format(line.strip(_AROUND)))
    start = next(starts, None)
    if start is None:
        return []
    boards = []
    for number, (_, line) in enumerate(lines_of(text, start), line_at(text, start)):
        if is_blank(line) or is_comment(line):
            continue
        line = line.strip(_AROUND)
        format = _pasted_format(line)
        if format is None:
            raise at_line(number, f"{shown(line)} is neither a link nor a game ID")
        is_alone = number == 1 and text.find(b"\n") == len(text) - 1
        with nullcontext() if is_alone else naming(f"line {number}"):
            boards.append(format.read(line))
    return boards


def _read_saved_game(data: bytes, wanted: Wanted) -> Board:
    """The layout or the view, whichever is wanted, since the view of a huge game cannot be made."""
    game = saved_game.load_game(io.BytesIO(data))
    if wanted == "layout" and game.layout is not None:
        return Board(game.layout.copy())
    if wanted == "layout":
        raise FormatError("the saved game has no layout yet: mines are placed at the first reveal")
    return Board(view=game.view(), mines=game.mines)


def _read_recording(data: bytes, format: str) -> Board:
    recording = recording_in(data, format)
    reveals = ((move.row, move.col) for move in recording.moves if move.kind == "reveal")
    return Board(recording.layout, click=next(reveals, None))


def _read_text(text: bytes, ending: str, wanted: Wanted, shape: Shape | None) -> list[Board]:
    if (start := json_boards.find_start(text)) is not None:
        return json_boards.read(text, start, wanted)
    if coordinates.recognizes(text):
        return [coordinates.read(text, shape)]
    if mine.recognizes(text, ending):
        return [mine.read(text)]
    if boards := _read_pasted(text):
        return boards
    links.refuse_other_links(text)
    if (data := mbf.from_hex(text, ending)) is not None:
        return [mbf.read(data)]
    if printed.recognizes(text):
        return [printed.read(text)]
    if contest.recognizes(text):
        return contest.read(text)
    board = plain_text.read(text, wanted)
    stated = coordinates.stated_shape(text[:1000])
    if stated not in (None, board.shape):
        raise FormatError(
            f"the header says {size_words(stated or ())}, but the grid has "
            f"{size_words(board.shape)}; a list of mines needs the header row,col"
        )
    return [board]


def _read_any(document: Document, wanted: Wanted, shape: Shape | None) -> list[Board]:
    _, ending, data = document
    if format := recording_format(document):
        return [_read_recording(data, format)]
    if mbf.is_whole(data):
        return [mbf.read(data)]
    if saved_game.is_saved_game(data):
        return [_read_saved_game(data, wanted)]
    if data.startswith(npy.MAGIC) or npy.MAGIC.startswith(data):
        return [npy.read(data, wanted)]
    if is_text(data) and not (ending == ".mbf" and len(data) < 4):
        return _read_text(decode(data), ending, wanted, shape)
    if data.startswith(npz.MAGIC) and ending != ".mbf":
        return [npz.read(data)]
    if ending == ".mbf":
        return [mbf.read(data)]
    raise FormatError("the file is damaged or cut short, or in no known format: it is not text")


def _read_boards(document: Document, wanted: Wanted, shape: Shape | None) -> list[Board]:
    boards = _read_any(document, wanted, shape)
    for board in boards:
        if shape is not None and board.shape != shape:
            raise FormatError(f"the board has {size_words(board.shape)}, not {size_words(shape)}")
    return boards


def _checked(shape: object) -> Shape | None:
    return None if shape is None else as_shape(shape)


def _layout_of(board: Board) -> Any:
    if board.layout is None:
        raise FormatError("this is a position, not a layout: it does not say where the mines are")
    return board.layout


def _stacks(boards: list[Board]) -> list[Any]:
    """Dense layouts gathered into stacks, one for each run of a shape."""
    layouts = [_layout_of(board) for board in boards]
    if len(layouts) == 1:
        return [layouts[0] if is_sparse(layouts[0]) or layouts[0].ndim == 3 else layouts[0][None]]
    return [np.stack(list(run)) for _, run in groupby(layouts, np.shape)]


def _one_stack(boards: list[Board]) -> Any:
    first, *others = _stacks(boards)
    if others:
        raise FormatError(
            f"its {len(boards)} layouts differ in shape: layout {len(first)} has "
            f"{size_words(others[0].shape)}, and those before it {size_words(first.shape)}"
        )
    return first


def _dense_stack(stack: Any) -> Bools:
    return as_layouts(stack)[None] if is_sparse(stack) else np.asarray(stack)


def read_board(source: Source, *, shape: Shape | None = None, prefer: Wanted = "layout") -> Board:
    """Whatever `source` holds: layouts, a position, or both. See `Board`.

    `prefer` decides for a saved game, and for grids that could be either, such as `*` among digits.
    """
    shape, document = _checked(shape), load(source)
    with naming(document.name):
        boards = _read_boards(document, prefer, shape)
        return boards[0] if len(boards) == 1 else Board(_one_stack(boards))


def read_layout(source: Source, *, shape: Shape | None = None) -> Any:
    """One layout, from a path, an open file, a link or a game ID. Links are never fetched.

    The result is a bool array, `(rows, cols)`, or a `coo_array` for coordinates and `.npz`. `shape`
    is for coordinates that state none; every other source must agree with it.

    >>> read_layout("3x2:u84").astype(int)
    array([[1, 0, 0],
           [0, 0, 1]])
    """
    shape, document = _checked(shape), load(source)
    with naming(document.name):
        stacks = _stacks(_read_boards(document, "layout", shape))
        if is_sparse(stacks[0]):
            return stacks[0]
        count = sum(map(len, stacks))
        if count != 1:
            raise FormatError(
                f"it holds {count} layouts, and one is wanted (in text, a blank line parts them)"
            )
        return stacks[0][0]


def read_layouts(source: Source, *, shape: Shape | None = None) -> Bools:
    """All the layouts of a source, which must be of one shape: bool, `(count, rows, cols)`."""
    shape, document = _checked(shape), load(source)
    with naming(document.name):
        return _dense_stack(_one_stack(_read_boards(document, "layout", shape)))


def read_stacks(source: Source, *, shape: Shape | None = None) -> list[Any]:
    """All the layouts of a source in order, as one stack for each run of the same shape.

    A sparse file gives its one `coo_array`, which may be too large to be made dense.
    """
    shape, document = _checked(shape), load(source)
    with naming(document.name):
        return _stacks(_read_boards(document, "layout", shape))


def read_position(source: Source) -> tuple[Bytes, int | None]:
    r"""A view, uint8 `(rows, cols)`, and the total number of mines if the source gives it.

    >>> import io
    >>> read_position(io.StringIO("3x1x1\n1HF\n"))
    (array([[ 1,  9, 10]], dtype=uint8), 1)
    """
    document = load(source)
    with naming(document.name):
        board, *others = _read_boards(document, "position", None)
        if others:
            raise FormatError(f"it holds {len(others) + 1} boards, and one position is wanted")
        if board.view is None:
            raise FormatError("this is a layout, not a position: no cell is marked as covered")
        return board.view, board.mines
