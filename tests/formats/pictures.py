"""Boards as little pictures, and files as strings."""

import io

import numpy as np


def layout(picture):
    return np.array([[cell == "*" for cell in row] for row in picture.split()])


def view(picture):
    codes = {".": 0, "x": 9, "F": 10, "*": 11, "X": 12} | {str(count): count for count in range(9)}
    return np.array([[codes[cell] for cell in row] for row in picture.split()], np.uint8)


def file(content, name=None):
    opened = io.BytesIO(content.encode() if isinstance(content, str) else content)
    if name:
        opened.name = name
    return opened


def dense(found):
    return found.toarray() if hasattr(found, "toarray") else found


def assert_same(found, expected):
    np.testing.assert_array_equal(dense(found), expected, strict=True)
