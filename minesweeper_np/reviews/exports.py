"""Reviews as plain values: a row for each game, and for JSON its moves as well."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from minesweeper_np.core.words import kept_as_text
from minesweeper_np.reviews.game_review import Review
from minesweeper_np.reviews.verdicts import ReviewedMove

FORMAT_VERSION = 1
Row = dict[str, Any]
_SCORES = (
    *("player", "seconds", "bbbv", "bbbv_solved", "bbbv_per_second"),
    *("clicks", "left", "right", "double", "efficiency"),
)


def game_row(source: str, review: Review) -> Row:
    """One game. The scores are None unless it was recorded."""
    return {
        "source": source,
        "rows": review.layout.shape[0],
        "cols": review.layout.shape[1],
        "mines": int(review.layout.sum()),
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
