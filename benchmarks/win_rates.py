"""The tables of docs/strategies.md: `python -m benchmarks.win_rates FOLDER`.

Each run keeps a checkpoint in FOLDER, so the command can be stopped and started again.
"""

import argparse
import functools
import os
from pathlib import Path

import minesweeper_np as ms

SEED = 20261225  # played no part in tuning
GAMES = 200_000
HEADLINE_GAMES = 400_000  # of "best" on expert from a safe corner
STRATEGIES = ("best", "greedy", "simple", "random")
VARIANTS = {
    "greedy": GAMES,
    "best:endgame=0": 100_000,
    "best:lookahead=0": 100_000,
    "best:fifty_fifties=0": 250_000,
    "best:effort=2": 50_000,
}


def play(folder, workers, strategy, preset, first_click, games):
    name = f"{preset}-{first_click}-{strategy.replace(':', '-')}.checkpoint"
    return ms.simulate(
        strategy,
        *ms.PRESETS[preset],
        games=games,
        seed=SEED,
        first_click=first_click,
        workers=workers,
        checkpoint=folder / name,
    )


def rate(result):
    low, high = result.interval
    return f"{result.win_rate:.2%} ({100 * low:.2f} to {100 * high:.2f})"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_win_rates(run):
    row("board", "start", *STRATEGIES)
    for preset in reversed(ms.PRESETS):
        for first_click in ("safe", "opening"):
            rates = []
            for strategy in STRATEGIES:
                case = strategy, preset, first_click
                games = HEADLINE_GAMES if case == ("best", "expert", "safe") else GAMES
                rates.append(rate(run(*case, games)))
            row(preset, first_click, *rates)


def print_parts(run):
    row("strategy", "games", "win rate", 'points against "best"')
    best = run("best", "expert", "safe", HEADLINE_GAMES)
    for strategy, games in VARIANTS.items():
        result = run(strategy, "expert", "safe", games)
        change = ms.Comparison([best, result]).difference()
        low, high = change.interval
        points = f"{100 * change.difference:+.2f} ({100 * low:+.2f} to {100 * high:+.2f})"
        row(f"`{strategy}`", f"{games:,}", f"{result.win_rate:.2%}", points)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    run = functools.partial(play, args.folder, args.workers)
    print_win_rates(run)
    print()
    print_parts(run)


if __name__ == "__main__":
    main()
