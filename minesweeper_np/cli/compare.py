"""`minesweeper-np compare`: several strategies on the same boards."""

import argparse
import json

from minesweeper_np.cli import run_options
from minesweeper_np.runs.comparison import Comparison
from minesweeper_np.runs.simulate import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "strategies",
        nargs="*",
        metavar="STRATEGY",
        help="two or more strategies, of which the first is the baseline; each is "
        f"{run_options.STRATEGY_HELP}",
    )
    parser.add_argument(
        "--strategy", action="append", default=[], help="add one more strategy to the comparison"
    )
    run_options.add_run_options(parser)


def _report(comparison: Comparison) -> list[str]:
    results = comparison.results
    return [
        run_options.boards_line(results),
        *run_options.rates_table("strategy", list(comparison), results),
        "",
        *comparison.difference_lines(),
        "",
        *run_options.review_lines(list(comparison), results),
        *run_options.closing_lines(results),
    ]


def run(args: argparse.Namespace) -> None:
    names = args.strategies + args.strategy
    strategies = [run_options.chosen_strategy(args, name) for name in names]
    boards = run_options.board_arguments(args)
    results = run_options.play(args, lambda **how: compare(strategies, **boards, **how).results)
    comparison = Comparison(results)
    report = json.dumps(comparison.summary()) if args.json else "\n".join(_report(comparison))
    run_options.finish(args, results, report)
