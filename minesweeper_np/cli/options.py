"""Options that several commands share."""

import argparse
from decimal import Decimal, InvalidOperation
from typing import Any

from minesweeper_np.core.codes import FIRST_CLICKS, PRESETS, Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import TOPOLOGIES

_MOST_DIGITS = 30


def integer(text: str) -> int:
    """An argument type: a whole number, also as `1e9` or `1_000_000`."""
    try:
        number = Decimal(text)
        if number.is_finite() and number.adjusted() < _MOST_DIGITS and number == int(number):
            return int(number)
    except InvalidOperation:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a whole number of at most {_MOST_DIGITS} digits"
    )


def add_board_options(parser: argparse.ArgumentParser, *, first_click: str = "safe") -> None:
    """The options that choose random boards; `chosen_board` reads the size back."""
    board = parser.add_argument_group("random boards")
    board.add_argument("--preset", choices=PRESETS, help="use a standard size and number of mines")
    board.add_argument("--rows", type=integer, metavar="R", help="the number of rows")
    board.add_argument("--cols", type=integer, metavar="C", help="the number of columns")
    board.add_argument("--mines", type=integer, metavar="M", help="the number of mines")
    board.add_argument(
        "--seed", type=integer, help="the seed, from 0 to 2**64 - 1 (default: a fresh one)"
    )
    board.add_argument(
        "--index", type=integer, default=0, help="which game of the seed to start with (default: 0)"
    )
    board.add_argument(
        "--first-click",
        choices=FIRST_CLICKS,
        default=first_click,
        help="what is kept free of mines: the first cell (safe), that cell and its neighbours "
        f"(opening), or nothing (any) (default: {first_click})",
    )


def add_topology_option(parser: argparse.ArgumentParser) -> None:
    """`--topology`, for random boards and for files alike."""
    parser.add_argument(
        "--topology",
        default="square",
        metavar="NAME",
        help=f"which cells are neighbours: {', '.join(TOPOLOGIES)}, or steps such as steps:0,1/1,1 "
        "or wrapped:0,1/1,1 (default: square)",
    )


def has_board_options(args: argparse.Namespace) -> bool:
    """Whether any option gave a size or a number of mines."""
    return any(value is not None for value in (args.preset, args.rows, args.cols, args.mines))


def chosen_board(args: argparse.Namespace, default: str | None = None) -> tuple[Shape, int]:
    """The shape and mines asked for. `--mines` beside `--preset` replaces the preset's."""
    preset = args.preset if has_board_options(args) else default
    if preset is None:
        if None in (args.rows, args.cols, args.mines):
            raise MinesweeperError("choose a board: --preset NAME, or --rows R --cols C --mines M")
        return (args.rows, args.cols), args.mines
    if args.rows is not None or args.cols is not None:
        raise MinesweeperError("give either --preset or --rows and --cols, not both")
    shape, mines = PRESETS[preset]
    return shape, mines if args.mines is None else args.mines


def chosen_rule(args: argparse.Namespace) -> dict[str, Any]:
    """How the boards are dealt, as the keywords that the library takes."""
    return {name: getattr(args, name) for name in ("seed", "index", "first_click", "topology")}


def chosen_deal(args: argparse.Namespace) -> Deal:
    """The random games that the options ask for, with no start yet."""
    return Deal.random(*chosen_board(args), **chosen_rule(args))


def add_start_option(parser: argparse.ArgumentParser) -> None:
    """`--start ROW COL`."""
    help = "the cell of the first click (default: 0 0, or 3 3 with --first-click opening)"
    parser.add_argument("--start", type=integer, nargs=2, metavar=("ROW", "COL"), help=help)


def add_shape_option(parser: argparse.ArgumentParser) -> None:
    """`--shape ROWS COLS`, for the readers."""
    help = "the size of the board, for a list of coordinates that does not state it"
    parser.add_argument("--shape", type=integer, nargs=2, metavar=("ROWS", "COLS"), help=help)


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """`--json`."""
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def span(text: str) -> slice:
    """An argument type: `START:STOP`, where either end may be left out."""
    ends = text.split(":")
    if len(ends) != 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not START:STOP")
    return slice(*(integer(end) if end else None for end in ends))


def add_window_option(parser: argparse.ArgumentParser, purpose: str) -> None:
    """`--window ROWS COLS`, read as two slices."""
    parser.add_argument(
        "--window",
        type=span,
        nargs=2,
        metavar=("TOP:BOTTOM", "LEFT:RIGHT"),
        help=f"{purpose}, as two Python slices, such as 0:20 100:160",
    )


def paired(numbers: list[int]) -> list[tuple[int, int]]:
    """`ROW COL [ROW COL ...]` as cells."""
    if len(numbers) % 2:
        raise MinesweeperError(f"each click is ROW COL, but row {numbers[-1]} has no column")
    return list(zip(numbers[::2], numbers[1::2], strict=True))
