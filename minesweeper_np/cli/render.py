"""`render`: draw a layout, a position or a saved game."""

import argparse
import io
import json
from typing import Any

from minesweeper_np.cli import options
from minesweeper_np.cli.sources import add_legend_option, read_source, source
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import as_topology
from minesweeper_np.formats import Board, read_board
from minesweeper_np.formats.document import load
from minesweeper_np.formats.saved_game import is_saved_game
from minesweeper_np.game import Game
from minesweeper_np.render.figures import check_picture_path
from minesweeper_np.render.pictures import OVERVIEW_ABOVE_SIDE, save_picture, size_caption


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="FILE", help="a file, a link or a game ID to read; - reads standard input"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="the picture to write, as .png, .svg or .pdf",
    )
    options.add_window_option(parser, "the part to draw")
    parser.add_argument(
        "--overview",
        action=argparse.BooleanOptionalAction,
        help="zoom out to show the openings (default: only if a side has more than "
        f"{OVERVIEW_ABOVE_SIDE} cells)",
    )
    parser.add_argument(
        "--show",
        choices=("position", "layout"),
        help="draw what the player sees or all the mines, if FILE holds both (default: position)",
    )
    parser.add_argument(
        "--board",
        type=options.integer,
        metavar="N",
        help="which layout to draw if FILE holds several, counted from 0",
    )
    options.add_shape_option(parser)
    options.add_topology_option(parser)
    add_legend_option(parser)
    parser.add_argument("--title", help="the line above the board (default: its size and mines)")
    options.add_json_option(parser)


def _one_layout(layouts: Any, number: int | None) -> Any:
    count = len(layouts) if layouts.ndim == 3 else 1
    if number is None and count != 1:
        raise MinesweeperError(f"the file holds {count} layouts: choose one with --board N")
    number = as_int(number or 0, "--board", 0, count - 1)
    return layouts[number] if layouts.ndim == 3 else layouts


def _usual_kind(board: Board) -> str:
    """A board of only M and E is a way to write a layout, and would be a blank position."""
    is_blank = board.view is None or (board.layout is not None and (board.view == COVERED).all())
    return "layout" if is_blank else "position"


def _subject(args: argparse.Namespace) -> tuple[str, Any, str | None]:
    """The kind of thing to draw, the thing, and a title if it cannot give its own."""
    document = load(source(args.source))
    if is_saved_game(document.data) and args.show != "layout":
        file = io.BytesIO(document.data)
        file.name = document.name
        return "game", Game.load(file), None
    board = read_source(
        read_board,
        document,
        args,
        shape=args.shape,
        prefer=args.show or "layout",
        topology=args.topology,
    )
    kind = args.show or _usual_kind(board)
    if (board.layout if kind == "layout" else board.view) is None:
        raise MinesweeperError(f"{document.name} holds no {kind}: leave out --show")
    if kind == "layout":
        return kind, _one_layout(board.layout, args.board), None
    return kind, board.view, size_caption(board.shape, board.mines, as_topology(args.topology))


def run(args: argparse.Namespace) -> None:
    format = check_picture_path(args.output)
    kind, board, title = _subject(args)
    if kind != "layout" and args.board:
        raise MinesweeperError(f"--board chooses among layouts, but this is one {kind}")
    title = title if args.title is None else args.title
    save_picture(
        args.output,
        board,
        window=args.window,
        overview=args.overview,
        title=title,
        topology=args.topology,
    )
    if args.json:
        summary = {"output": args.output, "format": format, "kind": kind, "shape": board.shape}
        print(json.dumps(summary))
