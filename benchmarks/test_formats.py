"""These races show how the time to read a file grows with its size, and how other readers do."""

import io
from functools import cache

import numpy as np
import pytest
import scipy.sparse

import minesweeper_np as ms
from benchmarks.conftest import Side
from minesweeper_np.formats.text.letter_boards import read_letter_board

SMALL, LARGE = (1024, 1024), (3238, 3238)  # ten times the cells


def written(layout, format):
    ms.write_layout(output := io.BytesIO(), layout, format=format)
    return output.getvalue()


@cache
def mines(shape):
    return np.random.default_rng(0).random(shape) < 0.15


def grid(shape, format="txt"):
    return written(mines(shape), format)


def letters(shape):
    return grid(shape).translate(bytes.maketrans(b".*", b"EM"))


def spreadsheet(shape):
    table = grid(shape, "csv").replace(b"0", b"FALSE").replace(b"1", b"TRUE")
    return table.replace(b"\n", b"\r\n")


def coordinates(count):
    cells = np.random.default_rng(0).integers(10**9, size=(2, count))
    layout = scipy.sparse.coo_array((np.ones(count, bool), tuple(cells)), shape=(10**9, 10**9))
    return written(layout, "csv")


def reading(data, name="", read=ms.read_layout):
    return Side(lambda: read(io.BytesIO(data)), name=name)


GROWTH = {
    "text, 10^7 cells": (grid, SMALL, LARGE, ms.read_layout),
    "text, 10^6 rows of 8": (grid, (10**5, 8), (10**6, 8), ms.read_layout),
    "text, 10^5 expert boards": (grid, (10**4, 16, 30), (10**5, 16, 30), ms.read_layouts),
    "CSV, 10^7 cells": (lambda shape: grid(shape, "csv"), SMALL, LARGE, ms.read_layout),
    "CSV of TRUE and FALSE, 10^7 cells": (spreadsheet, SMALL, LARGE, ms.read_layout),
    "coordinates, 10^6 mines": (coordinates, 10**5, 10**6, ms.read_layout),
}


@pytest.mark.parametrize("job", GROWTH)
def test_ten_times_the_size(race, job):
    make, small, large, read = GROWTH[job]
    ours, tenth = reading(make(large), read=read), reading(make(small), "a tenth of it", read)
    race(f"read {job}", ours, tenth, within=15)


def test_text_beside_plain_python(race):
    data = grid(LARGE)

    def plain():
        return np.array([[cell == "*" for cell in row] for row in data.decode().split()])

    race("read text, 10^7 cells", reading(data), Side(plain, name="plain Python"), rounds=3)


def test_csv_beside_loadtxt(race):
    data = grid(LARGE, "csv")
    loadtxt = Side(lambda: np.loadtxt(io.BytesIO(data), np.uint8, delimiter=","), name="np.loadtxt")
    race("read CSV, 10^7 cells", reading(data), loadtxt, rounds=3)


def test_letter_board_beside_lists(race):
    data = letters((4096, 4096))

    def plain():
        return "\n".join(map("".join, [list(row) for row in data.decode().split()])).encode()

    ours = Side(lambda: read_letter_board(io.BytesIO(data)).to_bytes())
    race("read and print 4096x4096 letters", ours, Side(plain, name="lists of lists"), rounds=3)
