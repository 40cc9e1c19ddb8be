"""`convert`: turn a layout or a position into another format."""

import argparse
import json
import sys
from functools import partial
from typing import Any

import numpy as np

from minesweeper_np.cli.options import (
    add_json_option,
    add_shape_option,
    add_topology_option,
    integer,
)
from minesweeper_np.cli.sources import add_legend_option, read_source, standard_output
from minesweeper_np.core.codes import FLAG, MINE
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.formats import Board, read_board, write_layout, write_position
from minesweeper_np.formats.reading import read_position_board
from minesweeper_np.formats.writing import (
    FORMATS,
    FORMATS_WITH_TOTAL,
    FORMULA_FORMATS,
    LAYOUT_FORMATS,
    Target,
    format_of,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="IN", help="a file, a link or a game ID to read; - reads standard input"
    )
    parser.add_argument(
        "target", metavar="OUT", help="the file to write; - writes to standard output"
    )
    parser.add_argument(
        "--to",
        choices=FORMATS,
        help="the format to write (default: chosen by the ending of OUT, or txt for standard "
        "output)",
    )
    parser.add_argument(
        "--position",
        action="store_true",
        help="write what the player sees, if IN holds the mines as well",
    )
    parser.add_argument(
        "--mines",
        type=integer,
        metavar="M",
        help="the total number of mines, for a position that does not state it",
    )
    add_shape_option(parser)
    add_topology_option(parser)
    add_legend_option(parser)
    add_json_option(parser)


def _total(found: int | None, given: int | None) -> int | None:
    if None not in (found, given) and found != given:
        raise MinesweeperError(f"--mines is {given}, but the board has {found}")
    return given if found is None else found


def _convert_layout(
    board: Board, target: Target, format: str, args: argparse.Namespace
) -> dict[str, Any]:
    count = len(board.layout) if board.layout.ndim == 3 else 1
    if args.mines is not None and count != 1:
        raise MinesweeperError(f"--mines is for one board, but there are {count}")
    mines = _total(int(board.layout.sum()), args.mines)
    write_layout(target, board.layout, format=format, topology=args.topology)
    return {"kind": "layout", "count": count, "mines": mines}


def _convert_position(
    board: Board, target: Target, format: str, args: argparse.Namespace
) -> dict[str, Any]:
    mines = _total(board.mines, args.mines)
    if mines is None and format == "mine":
        raise MinesweeperError("a .mine file needs the total number of mines: give --mines M")
    view: Any = board.view
    if format in FORMULA_FORMATS and board.cut_edges:
        raise MinesweeperError("a formula cannot hold a window, whose numbers count mines past it")
    if format in FORMULA_FORMATS and board.flags_are_mines:
        view = np.where(view == FLAG, MINE, view)
    write_position(target, view, mines, format=format, topology=args.topology)
    if mines is not None and format not in FORMATS_WITH_TOTAL:
        print(f"note: {format} keeps no total; give --mines {mines} with it", file=sys.stderr)
    return {"kind": "position", "count": 1, "mines": mines}


def run(args: argparse.Namespace) -> None:
    if args.json and args.target == "-":
        raise MinesweeperError("--json and the board cannot share stdout; did you mean --to json?")
    target = standard_output(args.to) if args.target == "-" else args.target
    format = format_of(target, args.to)
    wants_position = args.position or format not in LAYOUT_FORMATS
    read = partial(read_position_board, mines=args.mines) if wants_position else read_board
    board = read_source(read, args.source, args, shape=args.shape, topology=args.topology)
    convert = _convert_position if wants_position or board.layout is None else _convert_layout
    summary = convert(board, target, format, args)
    if args.json:
        print(json.dumps({"format": format, "shape": board.shape, **summary}))
