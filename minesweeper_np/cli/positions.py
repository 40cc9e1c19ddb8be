"""`positions`: write a data set of labelled positions, of any size, to a file."""

import argparse
import json
import sys
from contextlib import redirect_stdout

from minesweeper_np.cli.options import (
    add_board_options,
    add_json_option,
    add_start_option,
    add_topology_option,
    chosen_deal,
    integer,
)
from minesweeper_np.cli.run_options import STRATEGY_HELP, add_workers_option, chosen_strategy
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.datasets.request import KINDS, USUAL_PER_GAME, Request
from minesweeper_np.play.choosing import as_strategy
from minesweeper_np.play.programs import USUAL_TIMEOUT
from minesweeper_np.runs.workers import Workers, core_count

_PASSED_ON = "start kind difficulty per_game max_games revision effort"


def _grades(text: str) -> tuple[int, int | None]:
    """An argument type: `2`, `2-4`, or `2-` for 2 and above."""
    low, dash, high = text.partition("-")
    try:
        return integer(low), integer(high or low) if high or not dash else None
    except argparse.ArgumentTypeError:
        raise argparse.ArgumentTypeError(f"{text!r} is not N, LEAST-GREATEST or LEAST-") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--count",
        type=integer,
        default=1000,
        metavar="N",
        help="how many positions to write (default: 1,000)",
    )
    add("-o", "--output", required=True, metavar="FILE", help="the .npz or .jsonl file to write")
    add(
        "--kind",
        choices=KINDS,
        default="any",
        help="keep the positions that have a certainly safe cell (safe), those that have none "
        "(guess), or both (default: any)",
    )
    add(
        "--difficulty",
        type=_grades,
        metavar="RANGE",
        help="keep the positions whose easiest safe cell needs this many clues at once, such as "
        "2, 2-4, or 3- for 3 or more",
    )
    add(
        "--per-game",
        type=lambda text: None if text == "all" else integer(text),
        default=USUAL_PER_GAME,
        metavar="N",
        help="take at most this many positions from one game, or 'all' (default: "
        f"{USUAL_PER_GAME})",
    )
    add(
        "--strategy",
        default="greedy",
        help=f"the strategy that plays the games: {STRATEGY_HELP} (default: greedy)",
    )
    add(
        "--revision",
        type=integer,
        metavar="N",
        help="the revision of the strategy best that labels the moves (default: the latest)",
    )
    add(
        "--effort",
        type=integer,
        default=1,
        metavar="N",
        help="the effort of the strategy best that labels the moves (default: 1)",
    )
    add("--max-games", type=integer, metavar="N", help="search this many games before giving up")
    add_workers_option(parser)
    add_board_options(parser)
    add_topology_option(parser)
    add_start_option(parser)
    add_json_option(parser)
    parser.set_defaults(protocol="lines", timeout=USUAL_TIMEOUT)  # for a program that plays


def run(args: argparse.Namespace) -> None:
    from minesweeper_np.datasets.sampling import TooFewPositions, write_positions

    with redirect_stdout(sys.stderr):  # what a strategy prints is no result
        strategy = as_strategy(chosen_strategy(args, args.strategy))
        options = {name: getattr(args, name) for name in _PASSED_ON.split()}
        request = Request.checked(args.count, chosen_deal(args), strategy, **options)
        workers = Workers(core_count() if args.workers is None else args.workers or None, None)
        try:
            write_positions(args.output, request, strategy, workers)
        except TooFewPositions as error:
            advice = str(error).replace("max_games", "--max-games")
            raise MinesweeperError(f"with seed {request.deal.seed}, {advice}") from None
    if args.json:
        print(json.dumps({"output": args.output, "count": request.count, **request.settings()}))
    else:
        print(f"Wrote {request.count:,} positions of seed {request.deal.seed} to {args.output}")
