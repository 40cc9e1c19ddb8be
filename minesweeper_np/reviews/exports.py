"""Reviews for other uses: a row for each game, JSON with the moves too, and a picture."""

import csv
import io
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from minesweeper_np.core.topology import SQUARE
from minesweeper_np.core.windows import around, shape_of
from minesweeper_np.core.words import kept_as_text
from minesweeper_np.render.figures import new_figure
from minesweeper_np.render.pictures import draw
from minesweeper_np.reviews.game_review import Review, name_move
from minesweeper_np.reviews.moves import ReviewedMove
from minesweeper_np.solver.analysis import analyze

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
Row = dict[str, Any]
_SCORES = (
    *("player", "seconds", "bbbv", "bbbv_solved", "bbbv_per_second"),
    *("clicks", "left", "right", "double", "efficiency"),
)
_REACH = 30  # cells to each side of the move, so that an expert board is always whole
_INCHES_PER_CELL, _LEAST_INCHES = 0.3, 9.0
_ABOVE, _BELOW, _SIDE = 0.9, 1.0, 0.5  # the inches round a board, for its title, key and labels


def game_row(source: str, review: Review) -> Row:
    """One game. The scores are None unless it was recorded."""
    return {
        "source": source,
        "rows": review.layout.shape[0],
        "cols": review.layout.shape[1],
        "mines": int(review.layout.sum()),
        **({} if review.topology == SQUARE else {"topology": review.topology}),
        "result": review.result,
        **{name: getattr(review.recording, name, None) for name in _SCORES},
        "guesses": review.guesses,
        "needless": review.needless,
        "mistakes": review.mistakes,
        "lost_by": next((move.verdict for move in review.moves if move.hit), None),
        "format_version": FORMAT_VERSION,
    }


def _move_row(move: ReviewedMove) -> Row:
    proof = move.proof and move.proof.as_dict()
    return {**vars(move), "proof": proof, "is_mistake": move.is_mistake}


def json_text(games: Sequence[tuple[str, Review]], as_list: bool) -> str:
    """The row of each named game, with every move that revealed a cell under "moves"."""
    rows = [
        {**game_row(source, review), "moves": [_move_row(move) for move in review.moves]}
        for source, review in games
    ]
    return json.dumps(rows if as_list else rows[0])


def csv_text(rows: Sequence[Row]) -> str:
    """The rows of `game_row` under a header."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(kept_as_text(cell) if type(cell) is str else cell for cell in row.values())
    return text.getvalue()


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
        chances = analyze(view, int(review.layout.sum()), topology=review.topology).probabilities
        draw(
            view,
            topology=review.topology,
            window=window,
            probabilities=chances,
            move=max(move.cells, key=chances.item),
            proof=move.proof,
            title=name_move(move),
            ax=panel,
        )
    return figure
