"""Reading a source: its content picks the format, and its ending settles what content cannot."""

import io
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import Any, cast

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_choice, as_int, as_layouts, as_shape, is_sparse
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.topology import SQUARE, STORED_FORM, as_topology
from minesweeper_np.core.windows import as_margins
from minesweeper_np.engine.game import BareGame
from minesweeper_np.formats import saved_game
from minesweeper_np.formats.binary import links, mbf, npy
from minesweeper_np.formats.board import Board, Wanted, naming, size_words
from minesweeper_np.formats.document import NOT_TEXT, Document, Source, decode, is_text, load
from minesweeper_np.formats.recordings.detection import recording_format, recording_in
from minesweeper_np.formats.text import coordinates, json_boards, plain
from minesweeper_np.formats.text.grids import plain_layouts
from minesweeper_np.formats.text.marks import Known, Legend
from minesweeper_np.formats.writing import topology_line

LegendLike = str | Mapping[Any, str] | None

_log = logging.getLogger(__name__)
_STATED_TOPOLOGY = re.compile(rb'topology"?: *"?(%s)(?![\w-])' % STORED_FORM.encode())
_TOPOLOGY_LINE = re.compile(rb'(?m)^[ "]*(# *|\()topology:.*')
_PRINTED_HEXAGONS = re.compile(rb"(?m)^ *[.1-8#F*X]( [.1-8#F*X])* *$")


def _check_topology(stated: str, wanted: str) -> None:
    """A file that states its topology is read as no other."""
    if as_topology(stated) != wanted:
        raise FormatError(
            f"this board has the topology {stated!r}, so it cannot be read as {wanted!r}: give "
            f"topology={stated!r} or --topology {stated}, where that is offered"
        )


def _read_saved_game(data: bytes, known: Known) -> Board:
    """The layout or the view, whichever is wanted, since the view of a huge game cannot be made."""
    game = saved_game.load_game(BareGame, io.BytesIO(data))
    _check_topology(game.topology, known.topology)
    if known.wanted == "position":
        return Board(view=game.view(), mines=game.mines)
    if game.layout is None:
        raise FormatError("the saved game has no layout yet: mines are placed at the first reveal")
    return Board(game.layout.copy())


def _read_recording(data: bytes, format: str) -> Board:
    recording = recording_in(data, format)
    reveals = ((move.row, move.col) for move in recording.moves if move.kind == "reveal")
    return Board(recording.layout, click=next(reveals, None))


def _read_text(data: bytes, ending: str, known: Known) -> list[Board]:
    text = decode(data)
    for stated in {found[1] for found in _STATED_TOPOLOGY.finditer(text)}:
        _check_topology(stated.decode(), known.topology)
        if known.topology.is_hexagonal and b"(topology:" in text:
            text = _PRINTED_HEXAGONS.sub(lambda row: row[0].replace(b" ", b""), text)
        text = _TOPOLOGY_LINE.sub(b"", text)
    if (start := json_boards.find_start(text)) is not None:
        return json_boards.read(text, start, known)
    is_ended = data[-4:].rstrip(b"\0").endswith((b"\n", b"\r"))
    board = coordinates.read(text, known.shape, is_ended)
    if board := board or plain.read_mine(text, ending, known, is_ended):
        return [board]
    if boards := links.read(text):
        return boards
    if (packed := mbf.from_hex(text, ending)) is not None:
        return [mbf.read(packed)]
    contest = [] if known.legend.meanings else plain.read_contest(text)
    return contest or [plain.read(text, known)]


def _read_any(document: Document, known: Known) -> list[Board]:
    (_, ending, data), wanted = document, known.wanted
    if format := recording_format(document):
        return [_read_recording(data, format)]
    if mbf.is_whole(data):
        return [mbf.read(data)]
    if saved_game.is_saved_game(data):
        return [_read_saved_game(data, known)]
    if data.startswith(npy.MAGIC) or npy.MAGIC.startswith(data):
        return [npy.read(data, wanted)]
    is_plain = wanted != "position" and not known.legend.meanings and ending != ".mbf"
    heading = topology_line(known.topology, "txt")
    if is_plain and (layouts := plain_layouts(data.removeprefix(heading))) is not None:
        return [Board(layouts[0] if len(layouts) == 1 else layouts)]
    if is_text(data) and not (ending == ".mbf" and len(data) < 4):
        return _read_text(data, ending, known)
    if data.startswith(npy.NPZ_MAGIC) and ending != ".mbf":
        return [npy.read_npz(data)]
    if ending == ".mbf":
        return [mbf.read(data)]
    raise FormatError(NOT_TEXT)


@contextmanager
def _boards_in(
    source: Source,
    wanted: Wanted,
    shape: object,
    legend: object,
    cut_edges: object = None,
    total: int | None = None,
    topology: str = SQUARE,
) -> Iterator[list[Board]]:
    """The boards of a source. An error in the block names it, and success logs its notes."""
    size = None if shape is None else as_shape(shape)
    total = None if total is None else as_int(total, "mines")
    margins = None if cut_edges is None else as_margins(cut_edges)
    steps = as_topology(topology)
    known, document = Known(wanted, Legend(legend), size, margins, total, steps), load(source)
    with naming(document.name):
        boards = _read_any(document, known)
        for board in boards:
            known.check_shape(board.shape)
        yield boards
    for note in dict.fromkeys(note for board in boards for note in board.notes):
        _log.info("%s: %s", document.name, note)


def _stacks(boards: list[Board]) -> list[Any]:
    """Dense layouts gathered into stacks, one for each run of a shape."""
    if position := next((board for board in boards if board.layout is None), None):
        cause = "this is a position, not a layout: it does not say where the mines are"
        raise FormatError(cause + "".join(f" ({note})" for note in position.notes))
    layouts = [board.layout for board in boards]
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


def read_board(
    source: Source,
    *,
    shape: Shape | None = None,
    prefer: str = "layout",
    legend: LegendLike = None,
    topology: str = "square",
) -> Board:
    """Read whatever `source` holds: layouts, a position, or both.

    `prefer` is "layout" or "position". It decides for a saved game, and for a grid that could be
    either, such as one of `*` and digits. `shape` and `legend` are as in `read_layout`.
    """
    is_position = as_choice(prefer, "prefer", ("layout", "position")) == "position"
    wanted: Wanted = "position" if is_position else "either"
    with _boards_in(source, wanted, shape, legend, topology=topology) as boards:
        return boards[0] if len(boards) == 1 else Board(_one_stack(boards))


def read_layout(
    source: Source,
    *,
    shape: Shape | None = None,
    legend: LegendLike = None,
    topology: str = "square",
) -> Any:
    """Read one layout from a path, an open file, a link or a game ID. Links are never fetched.

    The result is a bool array of `(rows, cols)`, or a `coo_array` for coordinates and `.npz`.
    `shape` gives the shape of coordinates that state none, and any other source must agree with it.

    `legend` says what the marks of a written board mean, as a dict such as `{"b": "mine"}` or as
    text such as `"mine=b,zero=."`. The meanings are "covered", "zero", "safe", "mine" and "flag".
    Without it, the marks are read in the way under which the board's numbers can be true.

    A file that states a topology is read only with that `topology`.

    >>> read_layout("3x2:u84").astype(int)
    array([[1, 0, 0],
           [0, 0, 1]])
    """
    with _boards_in(source, "layout", shape, legend, topology=topology) as boards:
        stacks = _stacks(boards)
        if is_sparse(stacks[0]):
            return stacks[0]
        if (count := sum(map(len, stacks))) != 1:
            hint = "in text, a blank line parts them"
            raise FormatError(f"it holds {count} layouts, and one is wanted ({hint})")
        return stacks[0][0]


def read_layouts(
    source: Source,
    *,
    shape: Shape | None = None,
    legend: LegendLike = None,
    topology: str = "square",
) -> Bools:
    """Read all the layouts of a source, as a bool array of `(count, rows, cols)`.

    They must all have one shape. The arguments are as in `read_layout`.
    """
    with _boards_in(source, "layout", shape, legend, topology=topology) as boards:
        stack = _one_stack(boards)
        return as_layouts(stack)[None] if is_sparse(stack) else np.asarray(stack)


def read_stacks(
    source: Source,
    *,
    shape: Shape | None = None,
    legend: LegendLike = None,
    topology: str = "square",
) -> list[Any]:
    """Read all the layouts of a source in order, as one stack for each run of the same shape.

    A sparse file gives its one `coo_array`, which may be too large to be made dense.
    """
    with _boards_in(source, "layout", shape, legend, topology=topology) as boards:
        return _stacks(boards)


def read_position(
    source: Source, *, legend: LegendLike = None, cut_edges: object = None, topology: str = "square"
) -> tuple[Bytes, int | None]:
    r"""Read a position: a uint8 view of `(rows, cols)`, and the total of mines or `None`.

    Only a finished game shows its mines; any other known mine is a flag. `legend` and `topology`
    are as in `read_layout`. `cut_edges` is as in `probabilities`, and says where the numbers of a
    window may count mines beyond it.

    >>> import io
    >>> read_position(io.StringIO("3x1x1\n1HF\n"))
    (array([[ 1,  9, 10]], dtype=uint8), 1)
    """
    board = read_position_board(source, legend=legend, cut_edges=cut_edges, topology=topology)
    return cast(Bytes, board.view), board.mines


def read_position_board(
    source: Source,
    *,
    legend: LegendLike = None,
    cut_edges: object = None,
    shape: Shape | None = None,
    mines: int | None = None,
    topology: str = "square",
) -> Board:
    """The whole `Board` of a position. The reading must fit `mines`, in place of a stated total."""
    with _boards_in(source, "position", shape, legend, cut_edges, mines, topology) as boards:
        board, *others = boards
        if others:
            raise FormatError(f"it holds {len(others) + 1} boards, and one position is wanted")
        if board.view is None:
            raise FormatError("this is a layout, not a position: no cell is marked as covered")
        return board
