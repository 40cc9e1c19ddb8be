"""The moves that mattered in a game, drawn one under another."""

from typing import TYPE_CHECKING

import numpy as np

from minesweeper_np.core.windows import around, shape_of
from minesweeper_np.render.figures import new_figure
from minesweeper_np.render.pictures import draw
from minesweeper_np.reviews.game_review import Review
from minesweeper_np.reviews.wording import name_move
from minesweeper_np.solver.analysis import analyze

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REACH = 30  # cells to each side of the move, so that an expert board is always whole
_INCHES_PER_CELL, _LEAST_INCHES = 0.3, 9.0
_ABOVE, _BELOW, _SIDE = 0.9, 1.0, 0.5  # the inches round a board, for its title, key and labels


def draw_key_moves(review: Review) -> "Figure":
    """The position before each key move, or before the last move if the game has no key move."""
    moves, (rows, cols) = review.key_moves() or review.moves[-1:], review.layout.shape
    windows = [around(*move.cells[0], _REACH, (rows, cols)) for move in moves]
    heights = [shape_of(window)[0] * _INCHES_PER_CELL + _ABOVE + _BELOW for window in windows]
    width = max(shape_of(window)[1] for window in windows) * _INCHES_PER_CELL + 2 * _SIDE
    figure = new_figure(max(width, _LEAST_INCHES), sum(heights))
    width, top = figure.get_size_inches()
    for move, window, height in zip(moves, windows, heights, strict=True):
        top -= height
        inches = _SIDE, top + _BELOW, width - 2 * _SIDE, height - _ABOVE - _BELOW
        panel = figure.add_axes(tuple(np.divide(inches, np.tile(figure.get_size_inches(), 2))))
        panel.set_anchor("W")
        view = review.view_before(move.number)
        chances = analyze(view, int(review.layout.sum())).probabilities
        draw(
            view,
            window=window,
            probabilities=chances,
            move=max(move.cells, key=chances.item),
            proof=move.proof,
            title=name_move(move),
            ax=panel,
        )
    return figure
