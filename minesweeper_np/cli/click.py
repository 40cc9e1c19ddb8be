"""`minesweeper-np click`: `update_board` on a file."""

import argparse
import sys

from minesweeper_np.cli.options import add_json_option, integer, paired
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.letters import click_letters
from minesweeper_np.formats.text.letter_boards import read_letter_board, write_letters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="the board, as JSON or text; - reads standard input"
    )
    parser.add_argument(
        "clicks",
        metavar="ROW COL",
        type=integer,
        nargs="*",
        help='the cells to click, in order (default: the "click" of a JSON object)',
    )
    add_legend_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    clicks: list[object] = [*paired(args.clicks)]
    board = read_source(read_letter_board, args.file, args)
    if not clicks and board.click is None:
        raise MinesweeperError(f'give a click as ROW COL: {args.file} holds no "click"')
    for click in clicks or [board.click]:
        click_letters(board.letters, click)
    sys.stdout.buffer.write(write_letters(board.letters) if args.json else board.to_bytes())
