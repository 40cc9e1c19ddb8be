"""`minesweeper-np simulate`: the win rate of a strategy, a sweep of mine counts, or one replay."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import Any

from minesweeper_np.cli import run_options
from minesweeper_np.cli.options import integer
from minesweeper_np.core.arrays import Floats
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import aligned
from minesweeper_np.runs.replays import Move, replay
from minesweeper_np.runs.result import Result
from minesweeper_np.runs.simulate import simulate, sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strategy",
        default="greedy",
        help=f"the strategy to play: {run_options.STRATEGY_HELP} (default: greedy)",
    )
    run_options.add_run_options(parser)
    parser.add_argument(
        "--sweep",
        type=integer,
        nargs="+",
        metavar=("FIRST LAST", "STEP"),
        help="play --games at each number of mines from FIRST to LAST, both included",
    )
    parser.add_argument(
        "--sweep-start", action="store_true", help="play --games with the first click on each cell"
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="draw the win rates of a sweep (needs the plot extra)"
    )
    parser.add_argument(
        "--replay", type=integer, metavar="INDEX", help="print this game of --seed, move by move"
    )


def _mine_counts(args: argparse.Namespace) -> range:
    if (
        len(args.sweep) not in (2, 3)
        or args.sweep[0] > args.sweep[1]
        or min(args.sweep[2:] or [1]) < 1
    ):
        given = " ".join(map(str, args.sweep))
        raise MinesweeperError(f"--sweep takes FIRST LAST [STEP], going upward, got {given}")
    if args.mines is not None or args.layouts is not None:
        raise MinesweeperError("--sweep chooses the mines: leave out --mines and --layouts")
    first, last, *step = args.sweep
    return range(first, last + 1, *step)


def _density(result: Result) -> float:
    return (result.settings.mines or 0) / math.prod(result.settings.shape)


def _single_lines(result: Result) -> Iterator[str]:
    yield from run_options.rate_lines(result)
    yield f"wins       {result.wins:,} of {result.games:,} games"
    yield from run_options.guess_lines(result)


def _start_rates(results: list[Result]) -> tuple[Floats, str]:
    """The more precise of the two grids, and its name."""
    from minesweeper_np.runs.first_moves import StartSweep

    if all(result.reported_adjustment() for result in results):
        return StartSweep.of(results).adjusted_rates, "win rate adjusted for luck"
    return StartSweep.of(results).win_rates, "win rate"


def _report(args: argparse.Namespace, results: list[Result]) -> str:
    if args.json:
        summaries = [result.summary() for result in results]
        swept = {"seed": results[0].seed, "results": summaries}
        return json.dumps(swept if args.sweep or args.sweep_start else summaries[0])
    if args.sweep:
        labels = [f"{result.settings.mines} ({_density(result):.1%})" for result in results]
        rates = run_options.rates_table("mines", labels, results)
        if args.review:
            rates += ["", *run_options.review_lines([f"mines: {x}" for x in labels], results)]
    elif args.sweep_start:
        grid, kind = _start_rates(results)
        cells = [["", *map(str, range(grid.shape[1]))]]
        cells += [
            [str(row), *(f"{100 * rate:.1f}" for rate in line)] for row, line in enumerate(grid)
        ]
        rates = [
            f"{kind} in percent, from {results[0].settings.games:,} games each",
            *aligned(cells, left=()),
        ]
    else:
        rates = list(_single_lines(results[0]))
    title = f"{args.strategy} on {run_options.boards_line(results)}"
    return "\n".join([title, *rates, *run_options.closing_lines(results)])


def _check_plot(args: argparse.Namespace) -> None:
    from minesweeper_np.render.figures import check_picture_path

    if args.layouts is not None:
        raise MinesweeperError("--plot draws random boards, as from --sweep, and not --layouts")
    check_picture_path(args.plot)


def _plot(path: str, results: list[Result], is_of_starts: bool) -> None:
    from minesweeper_np.render.figures import draw_win_rates, save_figure, win_rate_chart

    settings = results[0].settings
    rows, cols = settings.shape
    title = f"{settings.strategy} on {rows} x {cols}, {settings.games:,} games per point"
    if is_of_starts:
        grid, kind = _start_rates(results)
        save_figure(path, draw_win_rates(grid, title=f"{title}: {kind} by first click"))
        return
    adjusted = [found[1] for result in results if (found := result.reported_adjustment())]
    chart = win_rate_chart(
        [_density(result) for result in results],
        [result.win_rate for result in results],
        [result.interval for result in results],
        title=title,
        adjusted=adjusted if len(adjusted) == len(results) else None,
    )
    save_figure(path, chart)


def _replayed_moves(args: argparse.Namespace) -> Iterator[Move]:
    if args.seed is None:
        raise MinesweeperError("--replay needs the --seed of the run")
    if args.sweep and args.mines is None:
        raise MinesweeperError("--replay of a sweep needs the game's --mines")
    board: dict[str, Any] = {**run_options.board_arguments(args), "index": args.replay}
    del board["games"]
    if (layouts := board.pop("layouts", None)) is not None:
        index = as_int(args.replay, "--replay", args.index, args.index + len(layouts) - 1)
        board["layout"] = layouts[index - args.index]
    return replay(run_options.chosen_strategy(args, args.strategy), **board)


def _print_replay(args: argparse.Namespace) -> None:
    from minesweeper_np.render.text import view_text

    output, records = sys.stdout, []
    with redirect_stdout(sys.stderr):
        for number, move in enumerate(_replayed_moves(args), 1):
            status = move.status.name.lower()
            if args.json:
                made = {"cells": move.cells, "guess": move.guess, "view": move.view.tolist()}
                records.append(made | {"opened": move.opened, "status": status})
                continue
            cells = " ".join(map(str, move.cells))
            print(f"move {number}: {'guess ' * bool(move.guess)}{cells}", file=output)
            print(view_text(move.view), end="\n\n", file=output)
    if args.json:
        print(json.dumps({"seed": args.seed, "index": args.replay, "moves": records}))
    else:
        ending = "given up" if status == "playing" else status
        print(f"game {args.replay} is {ending}, with {move.opened:,} cells opened")


def run(args: argparse.Namespace) -> None:
    if args.replay is not None:
        _print_replay(args)
        return
    if args.plot is not None:
        _check_plot(args)
    if args.sweep_start and (args.sweep or args.start or args.layouts):
        raise MinesweeperError("--sweep-start takes no --sweep, --start or --layouts")
    if args.sweep:
        args.mines = _mine_counts(args)
    strategy = run_options.chosen_strategy(args, args.strategy)
    boards = run_options.board_arguments(args)

    def start(**how: Any) -> list[Result]:
        if args.sweep_start:
            from minesweeper_np.runs.first_moves import sweep_starts

            return sweep_starts(
                strategy, **{k: v for k, v in boards.items() if k != "start"}, **how
            ).results
        if args.sweep:
            return sweep(strategy, **boards, **how)
        return [simulate(strategy, **boards, **how)]

    results = run_options.play(args, start)
    run_options.finish(args, results, _report(args, results))
    if args.plot is not None:
        _plot(args.plot, results, args.sweep_start)
