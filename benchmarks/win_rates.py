"""The tables of docs/strategies.md: `python -m benchmarks.win_rates FOLDER [TABLE ...]`.

Each run keeps a checkpoint in FOLDER, so the command can be stopped and started again. The table
"speeds" is timed, so it is always played afresh, on one core. Its picture is FOLDER/speeds.png.
"""

import argparse
import functools
import os
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

import minesweeper_np as ms

SEED = 20261225  # played no part in tuning


class Case(NamedTuple):
    """A board and a start, and how many games "best" plays there."""

    board: str
    first_click: str
    start: tuple[int, int]
    games: int


BOARDS = {**ms.PRESETS, "20x30, 130 mines": ((20, 30), 130), "50x50, 500 mines": ((50, 50), 500)}
# The numbers of games were fixed before any of them was played.
CASES = [
    Case("expert", "safe", (0, 0), 1_000_000),
    Case("expert", "opening", (3, 3), 120_000),
    Case("intermediate", "safe", (0, 0), 30_000),
    Case("intermediate", "opening", (3, 3), 30_000),
    Case("intermediate", "opening", (2, 2), 30_000),
    Case("beginner", "safe", (0, 0), 100_000),
    Case("beginner", "opening", (3, 3), 100_000),
    Case("beginner", "opening", (2, 2), 100_000),
    Case("20x30, 130 mines", "safe", (0, 0), 20_000),
    Case("50x50, 500 mines", "safe", (0, 0), 8_000),
]
BASELINES = "greedy", "simple", "random"
BASELINE_GAMES = 200_000
PARTS = {
    "greedy": BASELINE_GAMES,
    "best:lookahead=0": 50_000,
    "best:endgame=0": 50_000,
    "best:fifty_fifties=0": 50_000,
    "best:effort=0": 100_000,
    "best:effort=2": 20_000,
}
PLAYERS = "best:effort=2", "best", "best:revision=1", "best:effort=0", "greedy", "simple", "random"
TIMED_GAMES = {"beginner": 65_536, "intermediate": 16_384, "expert": 8_192}


def play(folder, workers, strategy, case, games):
    name = "-".join(map(str, [case.board, case.first_click, *case.start, strategy, games]))
    return ms.simulate(
        strategy,
        *BOARDS[case.board],
        games=games,
        seed=SEED,
        first_click=case.first_click,
        start=case.start,
        workers=workers,
        checkpoint=folder / f"{name.replace(':', '-')}.checkpoint",
    )


def rate(value, interval):
    return f"{value:.2%} ({100 * interval[0]:.2f} to {100 * interval[1]:.2f})"


def points(value, interval):
    return f"{100 * value:+.2f} ({100 * interval[0]:+.2f} to {100 * interval[1]:+.2f})"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells):
    row(*cells)
    print("|---" * len(cells) + "|")


def named(case):
    return case.board, f"{case.first_click} at {case.start}"


def print_best(run, _):
    heading("board", "start", "games", "win rate", "adjusted for luck")
    for case in CASES:
        result = run("best", case, case.games)
        rates = (result.win_rate, result.interval), (result.adjusted_rate, result.adjusted_interval)
        row(*named(case), f"{case.games:,}", *(rate(*each) for each in rates))


def print_baselines(run, _):
    heading("board", "start", *(f"`{strategy}`" for strategy in BASELINES))
    for case in CASES:
        if case.board in ms.PRESETS and case.start != (2, 2):
            results = (run(each, case, BASELINE_GAMES) for each in BASELINES)
            row(*named(case), *(rate(result.win_rate, result.interval) for result in results))


def print_parts(run, _):
    heading("strategy", "games", "win rate", "points against `best`", "adjusted for luck")
    whole = run("best", CASES[0], CASES[0].games)
    for strategy, games in PARTS.items():
        result = run(strategy, CASES[0], games)
        change = ms.Comparison([whole, result]).difference()
        plain = points(change.difference, change.interval)
        adjusted = points(change.adjusted_difference, change.adjusted_interval)
        row(f"`{strategy}`", f"{games:,}", f"{result.win_rate:.2%}", plain, adjusted)


def timed(strategy, board):
    """The win rate, adjusted for luck where it can be, its interval, and the games a second."""
    simulate = functools.partial(ms.simulate, strategy, *BOARDS[board], seed=SEED, progress=False)
    simulate(games=8)  # the imports are not timed
    began = time.process_time()
    result = simulate(games=TIMED_GAMES[board])
    speed = result.games / (time.process_time() - began)
    if result.adjusted_rate is None:
        return result.win_rate, result.interval, speed
    return result.adjusted_rate, result.adjusted_interval, speed


def draw_speeds(found, path):
    """A panel for each board. Its axis is broken, since "simple" wins far fewer than the rest."""
    figure = Figure(figsize=(12, 4), layout="constrained")
    panels = figure.subplots(2, len(found), sharex="col", height_ratios=(4, 1))
    for (upper, lower), (board, players) in zip(panels.T, found.items(), strict=True):
        for number, strategy in enumerate(PLAYERS[:-1]):
            value, interval, speed = players[strategy]
            errors = 100 * abs(np.array(interval)[:, None] - value)
            style = {"fmt": "oDs^vP"[number], "color": f"C{number}", "elinewidth": 0.6}
            label = strategy if board == "expert" else None
            axes = lower if strategy == "simple" else upper
            axes.errorbar(speed, 100 * value, errors, label=label, **style)
        upper.set(title=board, xscale="log")
        lower.set(xlabel="games a second on one core")
        lower.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        lower.xaxis.set_major_formatter("{x:,.0f}")
        lower.xaxis.set_minor_formatter("")
    figure.supylabel("win rate, %", fontsize="medium")
    figure.legend(loc="outside lower center", ncols=len(PLAYERS), frameon=False)
    figure.savefig(path, dpi=100)


def print_speeds(_, folder):
    """The players get the same boards, in this process and with no checkpoint."""
    found = {board: {each: timed(each, board) for each in PLAYERS} for board in TIMED_GAMES}
    heading("strategy", *(title for board in found for title in (board, "games a second")))
    for strategy in PLAYERS:
        cells = []
        for value, interval, speed in (players[strategy] for players in found.values()):
            cells += rate(value, interval), f"{float(f'{speed:.2g}'):,.0f}"
        row(f"`{strategy}`", *cells)
    draw_speeds(found, folder / "speeds.png")


TABLES = {
    "best": print_best,
    "baselines": print_baselines,
    "parts": print_parts,
    "speeds": print_speeds,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", help=f"some of {', '.join(TABLES)}; by default all")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    if unknown := set(args.tables) - set(TABLES):
        parser.error(f"there is no table {unknown.pop()!r}")
    args.folder.mkdir(parents=True, exist_ok=True)
    for table in args.tables or TABLES:
        TABLES[table](functools.partial(play, args.folder, args.workers), args.folder)
        print()


if __name__ == "__main__":
    main()
