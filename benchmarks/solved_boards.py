"""The table of docs/solved-boards.md: `python -m benchmarks.solved_boards [ROWSxCOLSxMINES ...]`.

The first click is safe. Each strategy plays every layout once, so no figure is an estimate.
"""

import argparse
from functools import partial

import numpy as np

import minesweeper_np as ms

MINES_BY_SIDE = {3: (1, 2, 3), 4: (2, 3, 4, 5), 5: (3, 4, 5), 6: (3, 4, 5), 7: (3, 4), 8: (3,)}
STRATEGIES = "best", "greedy"
LIMIT = 10_000_000
HEADING = """\
| board | mines | best first click | the best play wins | rate | `best` wins fewer | `greedy` wins fewer |
|---|---|---|---|---|---|---|"""  # noqa: E501


def table_row(rows, cols, mines):
    untouched = np.full((rows, cols), ms.Cell.COVERED)
    chance = partial(ms.win_chance, untouched, mines, first_click="safe", limit=LIMIT)
    # Showing that the other clicks are no better is far quicker than finding all their values.
    best = chance()
    start = next(cell for cell in np.ndindex(rows, cols) if chance(move=cell) == best)
    layouts = ms.list_layouts(untouched, mines, limit=LIMIT)
    layouts = layouts[~layouts[:, *start]]
    wins = round(best * len(layouts))
    fields = [f"{rows}x{cols}", mines, start, f"{wins:,} of {len(layouts):,}"]
    fields.append(f"{best:.2%}")
    for strategy in STRATEGIES:
        played = ms.simulate(strategy, layouts=layouts, start=start, seed=0, progress=False)
        fields.append(f"{wins - played.wins:,}")
    return f"| {' | '.join(map(str, fields))} |"


def board(text):
    rows, cols, mines = map(int, text.split("x"))
    return rows, cols, mines


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="*", type=board, metavar="ROWSxCOLSxMINES")
    published = [(side, side, mines) for side, each in MINES_BY_SIDE.items() for mines in each]
    boards = parser.parse_args().boards or published
    print(HEADING)
    for each in boards:
        print(table_row(*each), flush=True)


if __name__ == "__main__":
    main()
