"""What `simulate` and `compare` share: their options, and how a run is started and described."""

import argparse
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from typing import Any

import minesweeper_np as ms
from minesweeper_np.cli.options import (
    add_board_options,
    add_json_option,
    add_start_option,
    add_topology_option,
    chosen_board,
    chosen_rule,
    has_board_options,
    integer,
)
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import aligned, counted, printable
from minesweeper_np.play.programs import (
    PROTOCOLS,
    USUAL_TIMEOUT,
    is_command,
    program_from_text,
)
from minesweeper_np.play.table import StrategyError
from minesweeper_np.runs.files import check_result_path
from minesweeper_np.runs.result import Result, rate_text
from minesweeper_np.runs.simulate import Interrupted
from minesweeper_np.runs.workers import core_count, dask_client

USUAL_GAMES = 10_000
STRATEGY_HELP = (
    "random, simple, greedy, best, best:effort=N, your own function or agent as module:name, or a "
    "program such as ./solver or 'node solver.js --depth 2'"
)
_LOSS_WORDS = {
    "certain_mine": "a certain mine",
    "needless_guess": "a needless guess",
    "riskier_guess": "a guess riskier than needed",
    "bad_luck": "bad luck",
    "gave_up": "giving up",
    "forfeited": "an error",
}


def add_program_options(parser: argparse.ArgumentParser) -> None:
    """The options that `chosen_strategy` reads."""
    parser.add_argument(
        "--protocol",
        choices=PROTOCOLS,
        default="lines",
        help="the protocol that programs speak (default: lines); to set it for one program only, "
        "write codingame:./bot",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=USUAL_TIMEOUT,
        metavar="SECONDS",
        help=f"how long a program may take over an answer (default: {USUAL_TIMEOUT})",
    )


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    """`--workers`."""
    help = "how many local processes to use (default: one per core; 0 plays in this process)"
    parser.add_argument("--workers", type=integer, metavar="N", help=help)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """The options for the boards, the workers and the output."""
    add_board_options(parser)
    add_topology_option(parser)
    parser.add_argument(
        "--games",
        type=integer,
        metavar="N",
        help=f"how many games to play (default: {USUAL_GAMES:,}, or one per board of --layouts)",
    )
    add_start_option(parser)
    parser.add_argument(
        "--layouts",
        metavar="FILE",
        help="play the boards in this file as they are, with the first click at --start",
    )
    add_legend_option(parser)
    parser.add_argument(
        "--review",
        action="store_true",
        help="check every move with the exact solver: count the guesses, say why games were lost, "
        "and adjust the win rate of any strategy for luck",
    )
    parser.add_argument(
        "--on-error",
        choices=("raise", "forfeit"),
        default="raise",
        help="whether an error of the strategy stops the run, or loses that game (default: raise)",
    )
    add_program_options(parser)
    add_workers_option(parser)
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="play on the Dask cluster at this address, not in local processes",
    )
    parser.add_argument(
        "--checkpoint",
        metavar="PATH",
        help="save the finished games in this file; the same command then resumes the run, and a "
        "larger --games extends it",
    )
    parser.add_argument(
        "--same-strategy",
        action="store_true",
        help="resume the checkpoint although your function or program seems to have changed",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write every game to a .csv or .json file"
    )
    add_json_option(parser)


def chosen_strategy(args: argparse.Namespace, text: str) -> object:
    """A strategy as `simulate` takes it. A module is also looked for in the current folder."""
    if is_command(text):
        return program_from_text(text, args.protocol, args.timeout)
    if ":" in text and "=" not in text:
        sys.path.insert(0, os.getcwd())
    return text


def board_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `simulate` that choose the games."""
    if args.output is not None:
        check_result_path(args.output)
    shared = chosen_rule(args) | {"start": args.start}
    if args.layouts is None:
        shape, mines = chosen_board(args)
        games = USUAL_GAMES if args.games is None else args.games
        return {"shape": shape, "mines": mines, "games": games, **shared}
    if has_board_options(args):
        raise MinesweeperError("give either --layouts or the size of random boards, not both")
    if args.start is None:
        raise MinesweeperError("--layouts needs --start ROW COL, the first click on every board")
    layouts = read_source(ms.read_layouts, args.layouts, args, topology=args.topology)
    return {"layouts": layouts, "games": args.games, **shared}


def _replay_advice(args: argparse.Namespace, error: StrategyError) -> str:
    if error.deal is None:
        return ""
    flags = f"--seed {error.deal.seed} --replay {error.index}"
    if hasattr(args, "replay"):
        if args.sweep_start and error.deal.start:
            flags += " --start {} {}".format(*error.deal.start)
        return f"Replay it by adding {flags}" + f" --mines {error.deal.mines}" * bool(args.sweep)
    strategy = shlex.quote(error.strategy.partition(" #")[0])
    return f"Replay it with simulate, the same board options and --strategy {strategy} {flags}"


def play(args: argparse.Namespace, start: Callable[..., list[Result]]) -> list[Result]:
    """The results of `start(workers=..., executor=..., ...)`, as far as they got."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # what a strategy prints is no result
        workers, client = args.workers, None
        if args.scheduler is not None:
            client = stack.enter_context(dask_client(args.scheduler))
            if not client.nthreads():
                print(f"Waiting for a worker to join {args.scheduler}", file=sys.stderr)
        elif workers is None:
            workers = core_count()
        how = {
            name: getattr(args, name)
            for name in ("checkpoint", "same_strategy", "review", "on_error")
        }
        try:
            return start(workers=workers or None, executor=client, **how)
        except Interrupted as stop:
            return stop.results
        except StrategyError as error:
            error.advice = _replay_advice(args, error)
            raise


def finish(args: argparse.Namespace, results: list[Result], report: str) -> None:
    """Print the report and write the games. A run that was stopped ends as Ctrl-C does."""
    is_complete = all(result.complete for result in results)
    try:
        print(report, flush=True)
    finally:  # a closed pipe must not cost the games
        if is_complete and args.output is not None:
            Result.save_all(args.output, results)
    if is_complete:
        return
    done, planned = sum(r.games for r in results), sum(r.settings.games for r in results)
    sequel = "With --checkpoint PATH a run can" if args.checkpoint is None else "Run it again to"
    print(f"Stopped after {done:,} of {planned:,} games. {sequel} go on.", file=sys.stderr)
    raise KeyboardInterrupt


def boards_line(results: list[Result]) -> str:
    """The boards of some runs, in words."""
    settings = results[0].settings
    size = settings.topology.sized(*settings.shape)
    if settings.layouts is not None:
        return f"given layouts of {size}, first click at {settings.start}"
    is_sweep = settings.mines != results[-1].settings.mines
    mines = "" if is_sweep else f" with {counted(settings.mines or 0, 'mine')}"
    start = settings.start if settings.start == results[-1].settings.start else "each cell"
    return f"{size}{mines}, first click at {start} ({settings.first_click})"


def closing_lines(results: list[Result]) -> list[str]:
    """The estimates, the games from a checkpoint, the speed and the seed."""
    games, seconds = sum(r.games for r in results), sum(r.seconds or 0 for r in results)
    lines = []
    for result in results:
        who = f" by {printable(result.settings.strategy)}" * (len(results) > 1)
        counts = {"given up": result.gave_up, "forfeited": result.forfeited}
        lines += [f"{how:11}{counted(n, 'game')}{who}" for how, n in counts.items() if n]
        lines += [f"  game {index}: {printable(text)}" for index, text in result.errors.items()]
    if estimated := sum(result.estimated for result in results):
        lines.append(f"estimated  {estimated:,} positions were too tangled to solve exactly")
    if resumed := sum(result.resumed for result in results):
        lines.append(f"resumed    {resumed:,} of {games:,} games came from the checkpoint")
    if seconds:
        rate = games / seconds
        lines.append(f"speed      {rate:,.{0 if rate >= 100 else 2}f} games a second")
    return [*lines, f"seed       {results[0].seed}"]


def rate_lines(result: Result) -> Iterator[str]:
    """The win rate of one result, plain and adjusted for luck."""
    if result.games:
        yield f"win rate   {rate_text(result.win_rate, result.interval)}"
    if adjusted := result.reported_adjustment():
        yield f"adjusted   {rate_text(*adjusted)}, with the luck of the guesses taken out"


def guess_lines(result: Result) -> Iterator[str]:
    """How often a strategy guessed and, after a review, how its losses divide."""
    summary, lost = result.summary(), result.games - result.wins
    if summary["mean_guesses"] is not None:
        line = f"guesses    {summary['mean_guesses']:.2f} per game"
        if summary["mean_needless"] is not None:
            line += f", {summary['mean_needless']:.2f} of them needless (a cell was certainly safe)"
        yield line
    for place, (name, loss) in enumerate((summary["losses"] or {}).items() if lost else ()):
        share = f"{loss['games']:{len(f'{lost:,}')},} {loss['games'] / lost:6.1%}"
        games = f"  --replay {' or '.join(map(str, loss['replay']))}" * bool(loss["games"])
        yield f"{'' if place else 'lost by':11}{_LOSS_WORDS[name]:29}{share}{games}"


def review_lines(labels: list[str], results: list[Result]) -> Iterator[str]:
    """The guesses and the losses of each result that was reviewed."""
    for label, result in zip(labels, results, strict=True):
        if result.loss is not None:
            yield from (label, *(f"  {line}" for line in guess_lines(result)), "")


def _rate_cells(rate: float | None, interval: tuple[float, float] | None) -> list[str]:
    if rate is None or interval is None:
        return ["", ""]
    return [f"{rate:.2%}", f"{interval[0]:.2%} to {interval[1]:.2%}"]


def rates_table(heading: str, labels: list[str], results: list[Result]) -> list[str]:
    """One line per result."""
    is_adjusted = any(result.reported_adjustment() for result in results)
    last = ["adjusted", "95% interval"] if is_adjusted else ["", ""]
    rows = [[heading, f"{'games':>11}", f"{'wins':>11}", "win rate", "95% interval", *last]]
    for label, result in zip(labels, results, strict=True):
        plain = _rate_cells(result.win_rate if result.games else None, result.interval)
        adjusted = _rate_cells(*result.reported_adjustment() or (None, None))
        rows.append([label, f"{result.games:,}", f"{result.wins:,}", *plain, *adjusted])
    return aligned(rows, left=(0, 4, 6))
