"""Plot the share of a random board that each level of deduction opens, by density and size.

Run it as `python docs/examples/how_far_logic_gets.py picture.png`. It needs the `plot` extra.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

import minesweeper_np as ms

LEVELS = {
    "single": "one number at a time",
    "numbers": "all the numbers together",
    "total": "with the total of mines",
}
PERCENTS = np.arange(15, 31)
BOARDS = {30: 60, 100: 12, 300: 4, 1000: 2}  # how many boards to play for each side


def largest_opening(layout):
    """A zero in the largest opening, so that an unlucky first click does not end the game."""
    labels, sizes = ms.label_openings(layout)
    return np.unravel_index(np.argmax(labels == sizes.argmax() + 1), layout.shape)


def shares_opened(side, percent, boards):
    """The mean share of the safe cells that each level opens."""
    mines = round(percent / 100 * side**2)
    opened = np.zeros(len(LEVELS))
    for layout in ms.generate(boards, (side, side), mines, seed=1, first_click="any"):
        start = largest_opening(layout)
        opened += [ms.deduce(layout, start, level=level).opened for level in LEVELS]
    return opened / (boards * (side**2 - mines))


def main(path, boards=BOARDS):
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = figure.subplots(1, len(LEVELS), sharey=True)
    for side, count in boards.items():
        percents = tqdm(PERCENTS, f"{side} x {side}", leave=False, disable=None)
        shares = np.array([shares_opened(side, percent, count) for percent in percents])
        for panel, share in zip(panels, shares.T, strict=True):
            panel.plot(PERCENTS, 100 * share, ".-", label=f"{side} x {side}")
    for panel, (level, meaning) in zip(panels, LEVELS.items(), strict=True):
        panel.set(title=f'"{level}": {meaning}', xlabel="mines, % of cells", xticks=PERCENTS[::3])
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("safe cells opened, %")
    panels[0].legend()
    figure.savefig(path)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "how_far_logic_gets.png")
