"""How repaired boards differ from uniform no-guess ones, and from those of two peers.

python -m benchmarks.repaired_boards [PICTURE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage

import minesweeper_np as ms
from benchmarks.no_guess_peers import START, tatham_ids, toollib_layouts
from minesweeper_np.formats import read_board

SHAPE, BOARDS = (16, 30), 30


def ours(mines, method):
    options = {"first_click": "opening", "start": START, "no_guess": True, "method": method}
    return ms.generate(BOARDS, SHAPE, mines, seed=1, **options), [START] * BOARDS


def tatham(mines):
    boards = [read_board(text) for text in tatham_ids(BOARDS, SHAPE, mines)]
    return np.array([board.layout for board in boards]), [board.click for board in boards]


def density_by_distance(layout, start):
    """In four equal shares of the cells outside the first opening, from the nearest on."""
    rows, cols = np.indices(layout.shape).reshape(2, -1) - np.reshape(start, (2, 1))
    order = np.argsort(np.hypot(rows, cols), kind="stable")
    order = order[np.maximum(abs(rows), abs(cols))[order] > 1]
    return [part.mean() for part in np.array_split(layout.reshape(-1)[order], 4)]


def table_row(name, layouts, starts):
    densities = np.mean([*map(density_by_distance, layouts, starts)], axis=0)
    buried = layouts & ~ndimage.binary_dilation(~layouts, np.ones((1, 3, 3)))
    cells = [
        str(layouts[0].sum()),
        name,
        ", ".join(f"{density:.0%}" for density in densities),
        f"{buried.sum() / len(layouts):.1f}",
        f"{ms.board_stats(layouts).bbbv.mean():.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def save_first_boards(path, found):
    figure = Figure(figsize=(10, 2.2), layout="constrained")
    for axes, (name, (layouts, starts)) in zip(figure.subplots(1, 3), found.items(), strict=True):
        axes.imshow(layouts[0], cmap="Greys")
        axes.plot(*starts[0][::-1], "o", color="tab:orange")
        axes.set(title=name, xticks=[], yticks=[])
    figure.savefig(path, dpi=100)


def main():
    print("| mines | method | density, nearest to farthest quarter | buried mines | 3BV |")
    print("|---|---|---|---|---|")
    print(table_row("uniform", *ours(130, "uniform")))
    for mines in (130, 170):
        found = {
            "repair": ours(mines, "repair"),
            "Tatham's Mines": tatham(mines),
            "ms-toollib": (toollib_layouts(BOARDS, SHAPE, mines), [START] * BOARDS),
        }
        for name, boards in found.items():
            print(table_row(name, *boards), flush=True)
    # Tatham's Mines takes seconds per board at this density.
    print(table_row("repair", *ours(200, "repair")))
    print(table_row("ms-toollib", toollib_layouts(BOARDS, SHAPE, 200), [START] * BOARDS))
    if sys.argv[1:]:
        save_first_boards(sys.argv[1], found)


if __name__ == "__main__":
    main()
