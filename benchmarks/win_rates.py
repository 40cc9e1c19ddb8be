"""The tables of docs/strategies.md: `python -m benchmarks.win_rates FOLDER [TABLE ...]`.

Each run keeps a checkpoint in FOLDER, so the command can be stopped and started again.
"""

import argparse
import functools
import os
from pathlib import Path
from typing import NamedTuple

import minesweeper_np as ms

SEED = 20261225  # played no part in tuning
FIRST = "best:revision=1"


class Case(NamedTuple):
    """A board and a start, the games of "best", and how many of those revision 1 plays too."""

    board: str
    first_click: str
    start: tuple[int, int]
    games: int = 0
    paired_games: int = 0


BOARDS = {**ms.PRESETS, "20x30, 130 mines": ((20, 30), 130), "50x50, 500 mines": ((50, 50), 500)}
# The numbers of games were fixed before any of them was played.
CASES = [
    Case("expert", "safe", (0, 0), 400_000, 60_000),
    Case("expert", "opening", (3, 3), 120_000, 30_000),
    Case("intermediate", "safe", (0, 0), 30_000, 30_000),
    Case("intermediate", "opening", (3, 3), 30_000, 30_000),
    Case("intermediate", "opening", (2, 2), 30_000, 30_000),
    Case("beginner", "safe", (0, 0), 100_000, 100_000),
    Case("beginner", "opening", (3, 3), 100_000, 100_000),
    Case("beginner", "opening", (2, 2), 100_000, 100_000),
    Case("20x30, 130 mines", "safe", (0, 0), 20_000, 20_000),
    Case("50x50, 500 mines", "safe", (0, 0), 8_000, 8_000),
]
BASELINES = FIRST, "greedy", "simple", "random"
BASELINE_GAMES = 200_000
PARTS = {
    "greedy": BASELINE_GAMES,
    f"{FIRST},lookahead=0": 100_000,
    f"{FIRST},endgame=0": 100_000,
    f"{FIRST},fifty_fifties=0": 250_000,
    f"{FIRST},effort=2": 50_000,
}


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


def baseline_games(strategy, case):
    return case.games if (strategy, case) == (FIRST, CASES[0]) else BASELINE_GAMES


def print_best(run):
    heading("board", "start", "games", "win rate", "adjusted for luck")
    for case in CASES:
        result = run("best", case, case.games)
        rates = (result.win_rate, result.interval), (result.adjusted_rate, result.adjusted_interval)
        row(*named(case), f"{case.games:,}", *(rate(*each) for each in rates))


def print_gains(run):
    heading("board", "start", "games", "points gained", "adjusted for luck")
    for case in CASES:
        results = [run(FIRST, case, case.paired_games), run("best", case, case.games)]
        gain = ms.Comparison(results).difference()
        gains = (gain.difference, gain.interval), (gain.adjusted_difference, gain.adjusted_interval)
        row(*named(case), f"{case.paired_games:,}", *(points(*each) for each in gains))


def print_baselines(run):
    heading("board", "start", *(f"`{strategy}`" for strategy in BASELINES))
    for case in CASES:
        if case.board in ms.PRESETS and case.start != (2, 2):
            results = (run(each, case, baseline_games(each, case)) for each in BASELINES)
            row(*named(case), *(rate(result.win_rate, result.interval) for result in results))


def print_parts(run):
    heading("strategy", "games", "win rate", "points against revision 1")
    whole = run(FIRST, CASES[0], baseline_games(FIRST, CASES[0]))
    for strategy, games in PARTS.items():
        result = run(strategy, CASES[0], games)
        change = ms.Comparison([whole, result]).difference()
        cells = f"{games:,}", f"{result.win_rate:.2%}", points(change.difference, change.interval)
        row(f"`{strategy}`", *cells)


TABLES = {
    "best": print_best,
    "gains": print_gains,
    "baselines": print_baselines,
    "parts": print_parts,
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
        TABLES[table](functools.partial(play, args.folder, args.workers))
        print()


if __name__ == "__main__":
    main()
