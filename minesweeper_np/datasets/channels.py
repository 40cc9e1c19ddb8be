"""Views as channels of zeros and ones, which is the form that a convolutional network takes."""

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import as_views, check_dense_size
from minesweeper_np.core.codes import COVERED

CHANNELS = COVERED + 1
_CODES = np.arange(CHANNELS, dtype=np.uint8)[:, None]


def channels_of(views: Bytes) -> Bytes:
    """`one_hot` without its checks."""
    *stack, rows, cols = views.shape
    lines = np.minimum(views, np.uint8(COVERED)).reshape(*stack, 1, rows * cols)
    channels: Bytes = np.equal(lines, _CODES).view(np.uint8)
    return channels.reshape(*stack, CHANNELS, rows, cols)


def one_hot(views: object) -> Bytes:
    """Encode one view as (10, rows, cols) uint8, or a stack as (positions, 10, rows, cols).

    Channels 0 to 8 mark the cells that show that number. Channel 9 marks every other cell: a
    covered one, a flag, or a mine that is shown after the game.

    >>> one_hot([[1, 9, 9]])[[1, 9]]
    array([[[1, 0, 0]],
    <BLANKLINE>
           [[0, 1, 1]]], dtype=uint8)
    """
    checked = as_views(views, "views", (2, 3))
    check_dense_size((CHANNELS, *checked.shape), "encode the views in smaller stacks")
    return channels_of(checked)
