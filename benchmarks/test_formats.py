"""Reading large files, beside other ways to read them."""

import io
from functools import cache

import numpy as np

import minesweeper_np as ms
from benchmarks.conftest import Side

LARGE = (3238, 3238)


def written(layout, format):
    ms.write_layout(output := io.BytesIO(), layout, format=format)
    return output.getvalue()


@cache
def mines(shape):
    return np.random.default_rng(0).random(shape) < 0.15


def grid(shape, format="txt"):
    return written(mines(shape), format)


def reading(data):
    return Side(lambda: ms.read_layout(io.BytesIO(data)))


def test_text_beside_plain_python(race):
    data = grid(LARGE)

    def plain():
        return np.array([[cell == "*" for cell in row] for row in data.decode().split()])

    race("read text, 10^7 cells", reading(data), Side(plain, name="plain Python"), rounds=3)


def test_csv_beside_loadtxt(race):
    data = grid(LARGE, "csv")
    loadtxt = Side(lambda: np.loadtxt(io.BytesIO(data), np.uint8, delimiter=","), name="np.loadtxt")
    race("read CSV, 10^7 cells", reading(data), loadtxt, rounds=3)
