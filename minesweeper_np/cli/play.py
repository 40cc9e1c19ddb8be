"""`play`: serve the game to a browser."""

import argparse
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import TYPE_CHECKING

import minesweeper_np as ms
from minesweeper_np.boards.generation import METHODS
from minesweeper_np.cli.options import add_board_options, chosen_board, has_board_options, integer
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.core import extras
from minesweeper_np.core.errors import MinesweeperError

if TYPE_CHECKING:
    from minesweeper_np.web.setups import Setup

DEFAULT_PRESET = "beginner"
DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8765


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_board_options(parser)
    parser.add_argument(
        "--no-guess", action="store_true", help="deal boards that can be cleared without a guess"
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        help="how no-guess boards are made (default: uniform where it is quick, else repair)",
    )
    parser.add_argument(
        "--layout", metavar="FILE", help="play the layout in this file; - reads standard input"
    )
    add_legend_option(parser)
    server = parser.add_argument_group("the server")
    server.add_argument(
        "--host", default=DEFAULT_HOST, help=f"the address to listen on (default: {DEFAULT_HOST})"
    )
    server.add_argument(
        "--port",
        type=integer,
        default=DEFAULT_PORT,
        help=f"the port to listen on; 0 takes any free one (default: {DEFAULT_PORT})",
    )
    server.add_argument(
        "--no-browser", action="store_true", help="print the address, but do not open a browser"
    )


def _chosen_setup(args: argparse.Namespace) -> "Setup":
    from minesweeper_np.web.setups import Setup

    options = {name: getattr(args, name) for name in ("first_click", "seed", "index", "method")}
    if args.layout is None:
        shape, mines = chosen_board(args, DEFAULT_PRESET)
        return Setup(shape, mines, no_guess=args.no_guess, **options)
    if has_board_options(args) or args.no_guess:
        raise MinesweeperError("give either --layout or the options of a random board, not both")
    # The other options hold for the random boards that the page can still ask for.
    return Setup.of_layout(read_source(ms.read_layout, args.layout, args), **options)


def run(args: argparse.Namespace) -> None:
    extras.require("web")
    from minesweeper_np.web.app import create_app
    from minesweeper_np.web.server import address_of, listen, names_of, server_for

    server = server_for(create_app(_chosen_setup(args), names=names_of(args.host)))
    with listen(args.host, args.port) as listener, suppress(KeyboardInterrupt):
        address = address_of(listener)
        print(address, flush=True)
        if sys.stderr.isatty():
            print("Play at that address. Press Ctrl+C here to stop.", file=sys.stderr)
        if not args.no_browser:
            # In a thread, since some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run(sockets=[listener])
