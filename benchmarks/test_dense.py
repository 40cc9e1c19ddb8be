"""Moves on dense boards are timed beside OpenCV and plain Python."""

import functools
import tracemalloc

import cv2
import numpy as np
import pytest
from scipy import ndimage

import minesweeper_np as ms
from benchmarks.conftest import Side
from benchmarks.plain_python import count_around, search

cv2.setNumThreads(1)
BOX = np.ones((3, 3), np.uint8)


@functools.lru_cache(maxsize=2)
def board(side, percent):
    """A random layout, and a cell of its largest opening."""
    layout = np.random.default_rng(int(percent)).random((side, side), np.float32) < percent / 100
    labels, _ = ndimage.label((ms.count_mines(layout) == 0) & ~layout, BOX)
    largest = np.bincount(labels.ravel())[1:].argmax() + 1
    return layout, divmod(int((labels == largest).argmax()), side)


def first_click(layout, cell):
    return ms.Game.from_layout(layout).reveal(*cell)


def opencv_counts(layout):
    return cv2.boxFilter(
        layout.view(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT
    )


def opencv_fill(layout, cell):
    """Count, fill the zeros in place, and dilate only the rectangle that the fill reports."""
    counts = opencv_counts(layout)
    left, top, width, height = cv2.floodFill(counts, None, cell[::-1], 255, flags=8)[3]
    near = counts[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    return cv2.countNonZero(cv2.dilate((near == 255).view(np.uint8), BOX))


def opencv_label(layout, cell):
    """Count, label all the zeros, and dilate. This is quicker when the opening is most of them."""
    _, labels = cv2.connectedComponents((opencv_counts(layout) == 0).view(np.uint8))
    return cv2.countNonZero(cv2.dilate((labels == labels[cell]).view(np.uint8), BOX))


def safe_cells(layout, count):
    cells = np.random.default_rng(0).integers(0, len(layout), (2 * count, 2))
    return cells[~layout[tuple(cells.T)]][:count]


def letters(layout):
    """A function that makes a fresh board of lists."""
    return np.where(layout, "M", "E").tolist


def click_each(game, cells):
    for row, col in cells:
        game.reveal(row, col)


@pytest.mark.parametrize("percent", [1, 8, 9.5, 10, 10.5, 20])
def test_first_click_beside_opencv(race, percent):
    """OpenCV takes whichever of its two routes is the quicker on this board."""
    layout, cell = board(4096, percent)
    routes = [
        Side(functools.partial(route, layout, cell), name=f"OpenCV {name}")
        for route, name in ((opencv_fill, "floodFill"), (opencv_label, "connectedComponents"))
    ]
    assert {route.run() for route in routes} == {first_click(layout, cell)}
    race(
        f"the first click on 4096x4096 at {percent}% mines",
        Side(lambda: first_click(layout, cell)),
        min(routes, key=lambda route: min(route.seconds(), route.seconds())),
        within=1.2,
        rounds=5 if percent < 10 else 15,
    )


def test_two_threads(race):
    layout, cell = board(8192, 8)

    def with_threads(count):
        before = ms.set_threads(count)
        first_click(layout, cell)
        ms.set_threads(before)

    two, one = Side(lambda: with_threads(2)), Side(lambda: with_threads(1), name="one thread")
    race("the first click on 8192x8192 at 8%, on two threads", two, one, faster=1.4)


def test_click_on_a_number(race):
    layout, _ = board(1024, 20)
    cells = safe_cells(layout, 50_000)
    cells = np.unique(cells[ms.count_mines(layout)[tuple(cells.T)] > 0], axis=0)
    cells = np.random.default_rng(0).permutation(cells).tolist()
    lists = letters(layout)()

    def count_each():
        for row, col in cells:
            count_around(lists, row, col)

    race(
        "a click on a number",
        Side(lambda game: click_each(game, cells), lambda: ms.Game.from_layout(layout), len(cells)),
        Side(count_each, units=len(cells), name="counting in Python"),
        within=0.5,
        rounds=9,
    )


def test_reveal_many(race):
    layout, _ = board(2048, 15)
    rows, cols = safe_cells(layout, 100_000).T
    cells = list(zip(rows.tolist(), cols.tolist(), strict=True))

    def search_each(lists):
        return sum(search(lists, row, col) for row, col in cells)

    race(
        "100,000 clicks by `reveal_many`, 2048x2048 at 15%",
        Side(lambda game: game.reveal_many(rows, cols), lambda: ms.Game.from_layout(layout)),
        Side(search_each, letters(layout), name="Python"),
        faster=40,
        rounds=3,
    )


def test_update_board(race):
    layout, cell = board(50, 1)
    expected = letters(layout)()
    assert search(expected, *cell) > 2000
    assert ms.update_board(letters(layout)(), cell) == expected
    race(
        "`update_board`, 50x50 with a board-wide opening",
        Side(lambda lists: ms.update_board(lists, cell), letters(layout)),
        Side(lambda lists: search(lists, *cell), letters(layout), name="Python"),
        faster=15,
        rounds=100,
    )


def test_memory(report):
    rests, peaks = [], []
    for percent in (1, 5, 8, 10, 20):
        layout, cell = board(4096, percent)
        tracemalloc.start()
        game = ms.Game.from_layout(layout)
        game.reveal(*cell)
        rest, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        rests.append(rest / layout.size)
        peaks.append(peak / layout.size)
    for when, used, most in (("at rest", max(rests), 3), ("at the peak", max(peaks), 10)):
        report(
            f"memory {when}, 4096x4096, worst of 1% to 20%",
            f"{used:.1f} bytes per cell",
            target=f"at most {most}: {'met' if used <= most else 'MISSED'}",
        )
