"""Positions as a network takes them: in channels of zeros and ones, and turned or reflected.

A symmetry maps a board onto itself, and so leaves the game unchanged. Each one is an optional
reversal of the rows, then of the columns, and then an optional transpose.
"""

from dataclasses import dataclass, replace

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes, Ints
from minesweeper_np.core.checks import as_array, as_ints, as_shape, as_views, check_dense_size
from minesweeper_np.core.codes import COVERED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import as_topology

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


@dataclass(frozen=True)
class Symmetry:
    """One turn or reflection of a board, from `symmetries`. Every method returns a new array."""

    shape: Shape
    reverses_rows: bool
    reverses_cols: bool
    transposes: bool

    @property
    def inverse(self) -> "Symmetry":
        """The symmetry that undoes this one."""
        if not self.transposes:
            return self
        return replace(self, reverses_rows=self.reverses_cols, reverses_cols=self.reverses_rows)

    def views(self, views: object) -> Array:
        """Turn any array of (..., rows, cols): views, one-hot views, layouts or probabilities."""
        grids = _ending_in(as_array(views, "views"), "views", self.shape)
        grids = grids[..., :: -1 if self.reverses_rows else 1, :: -1 if self.reverses_cols else 1]
        return (grids.mT if self.transposes else grids).copy()

    def masks(self, masks: object) -> Array:
        """Turn any array of (..., rows * cols): action masks, or a policy's scores."""
        lines = _ending_in(as_array(masks, "masks"), "masks", (self.shape[0] * self.shape[1],))
        return self.views(lines.reshape(*lines.shape[:-1], *self.shape)).reshape(lines.shape)

    def actions(self, actions: object) -> Ints:
        """Where flat cells, `row * cols + col`, go. The result has the shape of `actions`."""
        rows, cols = self.shape
        row, col = self._turn(*np.divmod(as_ints(actions, "actions", 0, rows * cols - 1), cols))
        return row * cols + col

    def moves(self, moves: object) -> Ints:
        """Where `(row, col)` pairs go. They are the last axis of `moves`."""
        pairs = _ending_in(as_ints(moves, "moves", 0, max(self.shape) - 1), "moves", (2,))
        row = as_ints(pairs[..., 0], "the rows of moves", 0, self.shape[0] - 1)
        col = as_ints(pairs[..., 1], "the columns of moves", 0, self.shape[1] - 1)
        return np.stack(self._turn(row, col), axis=-1)

    def _turn(self, row: Ints, col: Ints) -> tuple[Ints, Ints]:
        row = self.shape[0] - 1 - row if self.reverses_rows else row
        col = self.shape[1] - 1 - col if self.reverses_cols else col
        return (col, row) if self.transposes else (row, col)


def _ending_in(array: Array, name: str, axes: tuple[int, ...]) -> Array:
    if array.shape[-len(axes) :] != axes:
        wanted = ", ".join(map(str, axes))
        raise MinesweeperError(f"{name} must have shape (..., {wanted}), got shape {array.shape}")
    return array


def symmetries(shape: Shape, *, topology: str = "square") -> tuple[Symmetry, ...]:
    """The eight symmetries of a square board, or the four of any other. The first changes nothing.

    With another `topology`, they are those that keep its steps: half as many on hexagons.

    >>> mirror = symmetries((1, 3))[1]
    >>> mirror.views([[1, 9, 9]]), mirror.masks([0, 1, 1]), mirror.actions([2])
    (array([[9, 9, 1]]), array([1, 1, 0]), array([0]))
    """
    size = as_shape(shape)
    check_dense_size(size)
    return tuple(Symmetry(size, *turn) for turn in as_topology(topology, size).symmetries(size))
