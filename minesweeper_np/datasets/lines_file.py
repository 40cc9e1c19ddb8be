"""A data set as `.jsonl`: one JSON object per position, with its answers and a proof in words.

Every line has the same keys with the same types, and no line is a header, because pandas and
Hugging Face's `datasets` take the whole file for one table.
"""

import io
import json
from collections.abc import Mapping
from itertools import islice
from typing import IO, Any

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes
from minesweeper_np.core.checks import as_cell, as_int, check_dense_size, quote
from minesweeper_np.core.codes import COVERED, MAX_SEED, Shape
from minesweeper_np.core.errors import FormatError
from minesweeper_np.datasets.columns import (
    COLUMNS,
    FORMAT_VERSION,
    Columns,
    board_of,
    joined,
    read_settings,
    stored_settings,
)
from minesweeper_np.render.text import SYMBOLS, view_text
from minesweeper_np.solver.proofs.proof import explain_stack

_VIEW_SYMBOLS, _LAYOUT_SYMBOLS = SYMBOLS[: COVERED + 1], ".*"
_LAYOUT_CODES = np.array([SYMBOLS.index(symbol) for symbol in _LAYOUT_SYMBOLS], dtype=np.uint8)
_NO_PROOF = "No cell is certainly safe."
_LINES_AT_ONCE = 1024


def lines(columns: Columns, settings: Mapping[str, Any]) -> list[bytes]:
    """The line of each position."""
    views, chances, grades = columns["views"], columns["probabilities"], columns["difficulty"]
    safe, mined = (views == COVERED) & (chances == 0), chances == 1
    proofs = iter(explain_stack(views[grades > 0], settings["mines"]))
    layouts = _LAYOUT_CODES[columns["layouts"].view(np.uint8)]
    shared = {"format_version": FORMAT_VERSION, "settings": stored_settings(settings)}
    records = (
        {
            "board": view_text(views[row]),
            "mines": settings["mines"],
            "safe": np.argwhere(safe[row]).tolist(),
            "certain_mines": np.argwhere(mined[row]).tolist(),
            "move": columns["moves"][row].tolist(),
            "difficulty": grade,
            "proof": str(next(proofs)) if grade else _NO_PROOF,
            "probabilities": chances[row].tolist(),
            "layout": view_text(layouts[row]),
            "index": int(columns["index"][row]),
        }
        for row, grade in enumerate(grades.tolist())
    )
    return [f"{json.dumps(each | shared, separators=(',', ':'))}\n".encode() for each in records]


def _grid(text: str, name: str, symbols: str, shape: Shape) -> Bytes:
    """A board of text as the place of each character in `symbols`."""
    rows = text.splitlines()
    cells = "".join(rows)
    if len(rows) != shape[0] or {*map(len, rows)} != {shape[1]} or not {*cells} <= {*symbols}:
        raise FormatError(
            f"{name} must be {shape[0]} lines of {shape[1]} characters from {symbols!r}, "
            f"got {quote(text)}"
        )
    codes = cells.encode().translate(bytes.maketrans(symbols.encode(), bytes(range(len(symbols)))))
    return np.frombuffer(codes, dtype=np.uint8).reshape(shape)


def _entries(record: Mapping[str, Any], shape: Shape) -> dict[str, Any]:
    """One position's entry in each column."""
    chances: Array = np.array(record["probabilities"], dtype=np.float64)
    if chances.shape != shape:
        raise FormatError(f"probabilities must have shape {shape}, got shape {chances.shape}")
    return {
        "probabilities": chances,
        "views": _grid(record["board"], "board", _VIEW_SYMBOLS, shape),
        "layouts": _grid(record["layout"], "layout", _LAYOUT_SYMBOLS, shape),
        "moves": as_cell(record["move"], shape, "move"),
        "difficulty": as_int(record["difficulty"], "difficulty", 0, shape[0] * shape[1] + 1),
        "index": as_int(record["index"], "index", 0, MAX_SEED),
    }


def read(file: IO[bytes]) -> tuple[Columns, dict[str, Any]]:
    """The columns and the settings. The answers that follow from the columns are not read."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    numbered = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    settings: dict[str, Any] = {}
    parts: list[Columns] = []
    while block := list(islice(numbered, _LINES_AT_ONCE)):
        rows = []
        for number, line in block:
            try:
                record = json.loads(line)
                own = read_settings(record["format_version"], record["settings"])
                if own != (settings := settings or own):
                    raise FormatError("its settings differ from those of the first line")
                rows.append(_entries(record, board_of(own)))
            except KeyError as error:
                raise FormatError(f"line {number} has no {error}") from None
            except (ValueError, TypeError, AttributeError) as error:
                raise FormatError(f"line {number} is no position: {error}") from None
        check_dense_size((len(parts) * _LINES_AT_ONCE, *board_of(settings)))
        parts.append(
            {name: np.array([row[name] for row in rows], c.dtype) for name, c in COLUMNS.items()}
        )
    if not parts:
        raise FormatError("it is empty")
    return joined(parts, board_of(settings)), settings
