"""ZiNi beside a plain player, and beside ms-toollib where it is installed."""

import pickle

import numpy as np
import pytest
from scipy import ndimage, sparse

import minesweeper_np as ms

BOX = np.ones((3, 3))


def plain_zini(layout, human):
    rows, cols = layout.shape
    cells = [(row, col) for col in range(cols) for row in range(rows)]
    box = {a: {b for b in cells if max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 1} for a in cells}
    mines = {cell for cell in cells if layout[cell]}
    labels = ndimage.label(~ndimage.binary_dilation(layout, BOX), BOX)[0]
    lone = {cell for cell in cells if not any(labels[near] for near in box[cell])} - mines
    covered, unflagged = set(cells) - mines, set(mines)

    def reveal(cell):
        zeros = [zero for zero in cells if labels[cell] and labels[zero] == labels[cell]]
        covered.difference_update({cell}, *(box[zero] for zero in zeros))

    def premium(cell):
        near = box[cell] & covered
        targets = len(near & lone) + len({labels[other] for other in near} - {0})
        return targets - len(box[cell] & unflagged) - 1 - (cell in covered)

    clicks = 0
    for cell in cells:
        if human and labels[cell] and cell in covered:
            reveal(cell)
            clicks += 1
    while covered:
        allowed = [cell for cell in cells if cell not in mines and not (human and cell in covered)]
        best = max(allowed, key=premium, default=None)
        if best is None or premium(best) < 0:
            reveal(next(c for c in cells if c in covered and (c in lone or labels[c])))
            clicks += 1
            continue
        clicks += (best in covered) + len(box[best] & unflagged) + 1
        unflagged -= box[best]
        for cell in box[best] - mines:
            reveal(cell)
    return clicks


@pytest.mark.parametrize("shape", [(1, 1), (1, 12), (12, 1), (2, 7), (8, 8), (7, 13)])
def test_zini_agrees_with_a_plain_player(shape):
    densities = np.repeat([0, 0.05, 0.12, 0.2, 0.35, 0.8, 1], 4)[:, None, None]
    layouts = np.random.default_rng(shape).random((len(densities), *shape)) < densities
    stats = ms.board_stats(layouts)
    assert stats.zini.tolist() == [plain_zini(layout, False) for layout in layouts]
    assert stats.human_zini.tolist() == [plain_zini(layout, True) for layout in layouts]


@pytest.mark.parametrize(
    ("count", "shape", "mines"), [(700, (16, 30), 99), (200, (9, 9), 10), (2, (90, 70), 900)]
)
def test_zini_agrees_with_toollib(count, shape, mines):
    toollib = pytest.importorskip("ms_toollib")
    layouts = ms.generate(count, shape, mines, seed=2)
    boards = np.where(layouts, -1, ms.count_mines(layouts).astype(int)).tolist()
    stats = ms.board_stats(layouts)
    assert stats.zini.tolist() == list(map(toollib.cal_zini, boards))
    assert stats.human_zini.tolist() == list(map(toollib.cal_hzini, boards))


def test_zini_is_of_the_layout_as_it_was_given():
    layout = ms.generate(1, (9, 9), 10, seed=1)[0].copy()
    expected = plain_zini(layout, False)
    assert ms.board_stats(sparse.coo_array(layout)).zini == expected
    stats = pickle.loads(pickle.dumps(ms.board_stats(layout)))
    layout[:] = False
    assert (type(stats.zini), stats.zini) == (int, expected)


def test_no_boards_and_boards_past_the_limit():
    assert ms.board_stats(np.zeros((0, 3, 3), dtype=bool)).zini.shape == (0,)
    for layout in (np.zeros((1000, 1001), dtype=bool), sparse.coo_array((10**9, 10**9))):
        with pytest.raises(ms.MinesweeperError, match="ZiNi is limited to boards of 1,000,000"):
            _ = ms.board_stats(layout).human_zini
