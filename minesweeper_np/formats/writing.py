"""Writing a board. The ending picks the format, and what that cannot hold is refused."""

import io
import os
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import chain
from pathlib import PurePath
from typing import IO, Any

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.atomic import replacing
from minesweeper_np.core.checks import as_choice, as_int, as_layouts, as_views, is_sparse, quote
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.formats import formulas
from minesweeper_np.formats.binary import links, mbf, npy
from minesweeper_np.formats.board import as_sparse, naming, size_words
from minesweeper_np.formats.text import coordinates, json_boards, plain

Target = str | os.PathLike[str] | IO[Any]

_DELIMITERS = {"csv": b",", "tsv": b"\t", "coordinates": b","}
_STACK_WRITERS: dict[str, Callable[[Bools], bytes]] = {
    "txt": plain.write_layouts,
    "csv": partial(plain.write_table, delimiter=b","),
    "tsv": partial(plain.write_table, delimiter=b"\t"),
    "json": json_boards.write_layouts,
    "npy": npy.write,
}
_SINGLE_WRITERS = {"mbf": mbf.write, "link": links.write_link, "tatham": links.write_game_id}
_MOST_SIDE = {"mbf": mbf.MAX_SIDE, "link": links.MAX_SIDE}
_POSITION_WRITERS: dict[str, Callable[[Bytes, int | None, Topology], bytes]] = {
    "mine": lambda view, mines, _: plain.write_mine(view, mines),
    "json": json_boards.write_position,
    "txt": lambda view, *_: plain.write_position(view),
    "csv": lambda view, *_: plain.write_position(view, b","),
    "tsv": lambda view, *_: plain.write_position(view, b"\t"),
    "npy": lambda view, *_: npy.write(view),
    "cnf": formulas.write_cnf,
    "opb": formulas.write_opb,
}

LAYOUT_FORMATS = (*_STACK_WRITERS, "npz", "coordinates", *_SINGLE_WRITERS)
POSITION_FORMATS = tuple(_POSITION_WRITERS)
FORMATS = tuple(dict.fromkeys(LAYOUT_FORMATS + POSITION_FORMATS))
BINARY_FORMATS = ("npy", "npz", "mbf")
FORMULA_FORMATS = ("cnf", "opb")
FORMATS_WITH_TOTAL = ("mine", "json", *FORMULA_FORMATS)
_ENDINGS = [f".{name}" for name in FORMATS if name not in ("coordinates", "link", "tatham")]


def _name_of(target: Target) -> str:
    if isinstance(target, str | os.PathLike):
        return os.fsdecode(target)
    if not hasattr(target, "write"):
        raise FormatError(f"a board is written to a path or an open file, got {quote(target)}")
    name = getattr(target, "name", None)
    return name if isinstance(name, str) else "the output"


def format_of(target: Target, format: str | None = None) -> str:
    """`format` if it is given, else the one that the ending names. Other open files get text."""
    name = _name_of(target)
    if format is not None:
        return as_choice(format, "format", FORMATS)
    ending = PurePath(name).suffix.lower()
    if ending in _ENDINGS:
        return ending[1:]
    if not isinstance(target, str | os.PathLike):
        return "txt"
    raise FormatError(f"{name}: the ending must be one of {', '.join(_ENDINGS)}, got {ending!r}")


def _check_holds(format: str, kind: str, formats: Collection[str]) -> None:
    if format not in formats:
        raise FormatError(
            f"the {format} format cannot hold {kind}; these can: {', '.join(formats)}"
        )


def topology_line(topology: str, format: str) -> bytes:
    """The first line of a board that is not square. A format that has no such line is refused."""
    if topology == SQUARE:
        return b""
    _check_holds(format, f"the topology {topology!r}", ("txt", *_DELIMITERS))
    return b"# topology: %s\n" % topology.encode()


def _layout_pieces(layout: Any, format: str) -> Iterable[bytes]:
    _check_holds(format, "a layout", LAYOUT_FORMATS)
    if not is_sparse(layout) and layout.ndim == 3:
        if not len(layout):
            _check_holds(format, "a stack of no layouts", ["npy"])
        elif len(layout) > 1:
            _check_holds(format, f"{len(layout)} layouts", _STACK_WRITERS)
        elif format not in _STACK_WRITERS:
            layout = layout[0]
    if format == "npz":
        return [npy.write(as_sparse(layout))]
    if format == "coordinates" or (is_sparse(layout) and format in _DELIMITERS):
        return coordinates.write(as_sparse(layout), _DELIMITERS[format])
    if format in _MOST_SIDE and max(layout.shape) > (most := _MOST_SIDE[format]):
        size = size_words(layout.shape)
        raise FormatError(f"the {format} format holds at most {most} cells per side, got {size}")
    if is_sparse(layout):
        layout = as_layouts(as_sparse(layout))
    return [(_STACK_WRITERS | _SINGLE_WRITERS)[format](layout)]


def _deliver(target: Target, pieces: Iterable[bytes], format: str) -> None:
    if isinstance(target, str | os.PathLike):
        with replacing(target) as file:
            file.writelines(pieces)
    elif not isinstance(target, io.TextIOBase):
        for piece in pieces:
            target.write(piece)
    elif format in BINARY_FORMATS:
        raise FormatError(f"the {format} format needs a file that is open in binary mode")
    else:
        target.writelines(piece.decode() for piece in pieces)


def write_layout(
    path: Target, layout: Any, *, format: str | None = None, topology: str = "square"
) -> None:
    """Write a layout, dense or sparse, or a stack `(count, rows, cols)`, to a path or an open file.

    `format` overrides the ending. A sparse layout goes to `.csv` and `.tsv` as coordinates. A file
    at `path` is replaced only once the new one is whole. Any `topology` but the square is stated
    in the file, which only text, tables and coordinates can do.

    >>> import sys
    >>> write_layout(sys.stdout, [[1, 0, 0], [0, 0, 1]])
    *..
    ..*
    """
    format = format_of(path, format)
    if not is_sparse(layout):
        layout = as_layouts(layout, ndims=(2, 3))
    with naming(_name_of(path)):
        heading = topology_line(as_topology(topology, layout.shape), format)
        _deliver(path, chain([heading], _layout_pieces(layout, format)), format)


def write_position(
    path: Target,
    view: Any,
    mines: int | None = None,
    *,
    format: str | None = None,
    topology: str = "square",
) -> None:
    """Write a view of shape `(rows, cols)` to a path or an open file.

    `mines` is the total number of mines. A `.mine` file needs it, `.json`, `.cnf` and `.opb` keep
    it, and the other formats leave it out. `format` overrides the ending of the path. Any
    `topology` but the square is stated in the file, which `.mine` and `.npy` cannot do.

    >>> import sys
    >>> write_position(sys.stdout, [[1, 9, 10]], 1, format="mine")
    3x1x1
    1HF
    """
    format, view = format_of(path, format), as_views(view)
    if mines is not None:
        mines = as_int(mines, "mines", 0, view.size)
    with naming(_name_of(path)):
        _check_holds(format, "a position", POSITION_FORMATS)
        steps = as_topology(topology, view.shape)
        heading = b"" if format in ("json", *FORMULA_FORMATS) else topology_line(steps, format)
        _deliver(path, [heading, _POSITION_WRITERS[format](view, mines, steps)], format)
