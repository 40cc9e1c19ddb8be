"""Boards and a clock for the tests of the server and the page."""

import numpy as np


def layout_of(picture):
    return np.array([[mark == "*" for mark in line] for line in picture.split()])


# Revealed, it reads:   0 0 0 1 * 2 1
#                       0 0 0 1 2 * 1
#                       1 1 0 0 1 1 1
#                       * 1 0 0 0 1 1
#                       1 1 0 0 0 1 *
SMALL = layout_of(
    """
    ....*..
    .....*.
    .......
    *......
    ......*
    """
)
ZERO, NUMBER, MINE = (0, 0), (0, 3), (0, 4)
AFTER_ZERO = ["0001###", "00012##", "110011#", "#10001#", "#10001#"]


class FakeClock:
    """Stands still until a test sets `now`."""

    now = 0.0

    def __call__(self):
        return self.now
