"""`minesweeper-np simulate`: the win rate of a strategy, a sweep of mine counts, or one replay."""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import TYPE_CHECKING, Any

import minesweeper_np as ms
from minesweeper_np.cli import run_options
from minesweeper_np.cli.options import integer
from minesweeper_np.core.arrays import Floats
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import as_topology
from minesweeper_np.core.words import aligned, counted, printable
from minesweeper_np.render.figures import draw_win_rates, save_figure, win_rate_chart
from minesweeper_np.runs.replays import Move, replay
from minesweeper_np.runs.result import Result
from minesweeper_np.runs.simulate import simulate, sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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


def _density(result: Result) -> float:
    return (result.settings.mines or 0) / math.prod(result.settings.shape)


class _OneRun:
    """The command without a sweep. Each sweep checks, plays and reports in its own way."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args

    def play(self, strategy: object, **options: Any) -> list[Result]:
        return [simulate(strategy, **options)]

    def lines(self, results: list[Result]) -> Iterator[str]:
        (result,) = results
        yield from run_options.rate_lines(result)
        yield f"wins       {result.wins:,} of {result.games:,} games"
        yield from run_options.guess_lines(result)

    def figure(self, results: list[Result], title: str) -> "Figure":
        adjusted = [found[1] for result in results if (found := result.reported_adjustment())]
        return win_rate_chart(
            [_density(result) for result in results],
            [result.win_rate for result in results],
            [result.interval for result in results],
            title=title,
            adjusted=adjusted if len(adjusted) == len(results) else None,
        )


class _MineSweep(_OneRun):
    def __init__(self, args: argparse.Namespace) -> None:
        first, *ends = args.sweep
        if len(ends) not in (1, 2) or first > ends[0] or min(ends[1:], default=1) < 1:
            given = " ".join(map(str, args.sweep))
            raise MinesweeperError(f"--sweep takes FIRST LAST [STEP], going upward, got {given}")
        if args.mines is not None or args.layouts is not None:
            raise MinesweeperError("--sweep chooses the mines: leave out --mines and --layouts")
        args.mines = range(first, ends[0] + 1, *ends[1:])
        super().__init__(args)

    def play(self, strategy: object, **options: Any) -> list[Result]:
        return sweep(strategy, **options)

    def lines(self, results: list[Result]) -> Iterator[str]:
        labels = [f"{result.settings.mines} ({_density(result):.1%})" for result in results]
        yield from run_options.rates_table("mines", labels, results)
        if self.args.review:
            yield ""
            yield from run_options.review_lines([f"mines: {x}" for x in labels], results)


class _StartSweep(_OneRun):
    def __init__(self, args: argparse.Namespace) -> None:
        if args.sweep or args.start or args.layouts:
            raise MinesweeperError("--sweep-start takes no --sweep, --start or --layouts")
        super().__init__(args)

    def play(self, strategy: object, **options: Any) -> list[Result]:
        del options["start"]
        return ms.sweep_starts(strategy, **options).results

    def _rates(self, results: list[Result]) -> tuple[Floats, str]:
        """The more precise of the two grids, and its name."""
        from minesweeper_np.runs.first_moves import StartSweep

        if all(result.reported_adjustment() for result in results):
            return StartSweep.of(results).adjusted_rates, "win rate adjusted for luck"
        return StartSweep.of(results).win_rates, "win rate"

    def lines(self, results: list[Result]) -> Iterator[str]:
        grid, kind = self._rates(results)
        rows = [
            [str(row), *(f"{100 * rate:.1f}" for rate in grid[row])] for row in range(len(grid))
        ]
        yield f"{kind} in percent, from {results[0].settings.games:,} games each"
        yield from aligned([["", *map(str, range(grid.shape[1]))], *rows], left=())

    def figure(self, results: list[Result], title: str) -> "Figure":
        grid, kind = self._rates(results)
        mines = counted(results[0].settings.mines or 0, "mine")
        return draw_win_rates(grid, title=f"{title}: {kind} by first click, with {mines}")


def _report(mode: _OneRun, results: list[Result]) -> str:
    if mode.args.json:
        summaries = [result.summary() for result in results]
        swept = {"seed": results[0].seed, "results": summaries}
        return json.dumps(summaries[0] if type(mode) is _OneRun else swept)
    title = f"{printable(mode.args.strategy)} on {run_options.boards_line(results)}"
    return "\n".join([title, *mode.lines(results), *run_options.closing_lines(results)])


def _plot(mode: _OneRun, results: list[Result]) -> None:
    settings = results[0].settings
    size = settings.topology.sized(*settings.shape)
    title = f"{settings.strategy} on {size}, {settings.games:,} games per point"
    save_figure(mode.args.plot, mode.figure(results, title))


def _replayed_moves(args: argparse.Namespace) -> Iterator[Move]:
    if args.seed is None:
        raise MinesweeperError("--replay needs the --seed of the run")
    if args.sweep and args.mines is None:
        raise MinesweeperError("--replay of a sweep needs the game's --mines")
    if args.sweep_start and args.start is None:
        raise MinesweeperError("--replay of --sweep-start needs the game's --start")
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
            print(view_text(move.view, as_topology(args.topology)), end="\n\n", file=output)
    if args.json:
        print(json.dumps({"seed": args.seed, "index": args.replay, "moves": records}))
    else:
        ending = "given up" if status == "playing" else status
        print(f"game {args.replay} is {ending}, with {move.opened:,} cells opened")


def run(args: argparse.Namespace) -> None:
    if args.replay is not None:
        _print_replay(args)
        return
    if args.plot is not None and args.layouts is not None:
        raise MinesweeperError("--plot draws random boards, as from --sweep, and not --layouts")
    mode = (_StartSweep if args.sweep_start else _MineSweep if args.sweep else _OneRun)(args)
    strategy = run_options.chosen_strategy(args, args.strategy)
    boards = run_options.board_arguments(args)
    results = run_options.play(args, partial(mode.play, strategy, **boards))
    run_options.finish(args, results, _report(mode, results))
    if args.plot is not None:
        _plot(mode, results)
