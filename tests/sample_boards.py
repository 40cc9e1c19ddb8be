"""Boards for tests: little pictures, and openings that are hard to follow."""

import numpy as np


def picture(text):
    """A layout drawn with * for a mine, a row a word."""
    return np.array([[cell == "*" for cell in row] for row in text.split()])


def serpentine(rows, cols):
    """One opening that runs the width of the board and back, all the way down."""
    layout = np.zeros((rows, cols), dtype=bool)
    layout[3::8, :-3] = True
    layout[7::8, 3:] = True
    return layout


def assert_same(game, reference):
    assert game.view().tolist() == reference.view()
    assert game.status == reference.status
    assert game.opened == reference.opened
    assert game.mines_left == reference.mines_left
