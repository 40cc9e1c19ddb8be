"""Layouts that floods find hard, and games on them."""

import numpy as np
from scipy.sparse import coo_array

import minesweeper_np as ms

SIDE = 10**9
HUGE = (SIDE, SIDE)


def sparse_game(layout, **options):
    return ms.Game.from_layout(layout, storage="sparse", **options)


def game_on(shape, rows, cols):
    marks = np.ones(len(rows), dtype=bool)
    return ms.Game.from_layout(coo_array((marks, (rows, cols)), shape=shape))


def ring(side, step=1):
    """A square of mines, `step` apart. Up to 3 apart they stop a flood."""
    layout = np.zeros((side, side), dtype=bool)
    layout[[0, -1], ::step] = layout[::step, [0, -1]] = True
    return layout


def nested_rings():
    return ring(37, 3) | np.pad(ring(25), 6) | np.pad(ring(9, 2), 14)


def wall(gap):
    layout = np.zeros((15, 24), dtype=bool)
    layout[7] = True
    layout[7, 9 : 9 + gap] = False
    return layout


def diagonal_gap(offset):
    """Two half walls. At an offset of 3 the zeros between them touch only at a corner."""
    layout = np.zeros((16, 20), dtype=bool)
    layout[5, :9] = layout[5 + offset, 8 + offset :] = True
    return layout


def diagonal(step):
    layout = np.zeros((25, 25), dtype=bool)
    layout[np.arange(0, 25, step), np.arange(0, 25, step)] = True
    return layout


def lattice(step, start):
    layout = np.zeros((23, 26), dtype=bool)
    layout[start::step, start::step] = True
    return layout


PATTERNS = {
    "mines on every edge": ring(12),
    "mines here and there on every edge": ring(21, 5),
    "nested rings": nested_rings(),
    **{f"wall with a gap of {gap}": wall(gap) for gap in (0, 2, 3)},
    **{f"upright wall with a gap of {gap}": wall(gap).T for gap in (2, 3)},
    **{f"half walls {offset} apart": diagonal_gap(offset) for offset in (2, 3, 4)},
    **{f"diagonal of step {step}": diagonal(step) for step in (1, 3, 4)},
    "antidiagonal": diagonal(3)[::-1],
    **{f"lattice {step}+{start}": lattice(step, start) for step in (3, 4) for start in (1, 2)},
}


def scattered(side, mines, seed=0):
    """Rows and columns, unsorted."""
    return np.random.default_rng(seed).integers(0, side, (2, mines))


def clustered(side, patches, seed=0):
    """Rows and columns of 25x25 patches with 100 mines each, unsorted."""
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, side - 25, (2, patches, 1))
    cells = rng.random((patches, 625), dtype=np.float32).argpartition(100)[:, :100]
    return rng.permutation((corners + np.divmod(cells, 25)).reshape(2, -1), axis=1)


def random_moves(rng, layout, count):
    """Moves as (name, row, col). Reveals are nearly always safe, and most flags are lifted."""
    safe, flags = np.argwhere(~layout), []
    for _ in range(count):
        cells = rng.integers(0, layout.shape, (int(rng.integers(1, 20)), 2))
        kind = rng.choice(6, p=[0.2, 0.2, 0.1, 0.25, 0.15, 0.1])
        if kind == 0:
            flags.append(cells[0].tolist())
            yield "flag", *flags[-1]
        elif kind == 1 and flags:
            cell = flags.pop(rng.integers(len(flags)))
            yield "flag", *cell
            if not layout[tuple(cell)]:
                yield "reveal", *cell
        elif kind == 2:
            corner = cells[0]
            block = np.argwhere(np.ones(rng.integers(1, [3, 12])[:: rng.choice([-1, 1])])) + corner
            for cell in block[(block < layout.shape).all(axis=1)].tolist():
                flags.append(cell)
                yield "flag", *cell
        elif kind == 3:
            yield "chord", *cells[0].tolist()
        else:
            if len(safe) and rng.random() < 0.97:
                cells = rng.choice(safe, len(cells))
            yield ("reveal", *cells[0].tolist()) if kind == 4 else ("reveal_many", *cells.T)
