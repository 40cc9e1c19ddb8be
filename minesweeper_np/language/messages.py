"""What a model is told about a board, and which cells its reply names."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from minesweeper_np.core.codes import Shape
from minesweeper_np.core.words import counted

FORMS = ("grid", "json")
# No prompt shows an answer with numbers in it, which a model could copy and be right by luck.
ONE_CELL = "End your reply with that one cell, in this form: <answer>(row, column)</answer>"
ALL_CELLS = (
    "A wrong cell makes the whole answer wrong. End your reply with all of those cells, in this "
    "form: <answer>(row, column), (row, column)</answer>"
)

_NUMBER, _GAP = r"(?<![\d.])(-?\d{1,9})(?!\.?\d)", r"[^\w-]{0,24}(?:and )?"
_ROW, _COLUMN = rf"r(?:ow)?{_GAP}{_NUMBER}", rf"c(?:ol|olumn)?{_GAP}{_NUMBER}"
_PAIR = rf"{_NUMBER}(?: ?[,;] ?| ){_NUMBER}"
_MARKED = rf"[(\[{{] ?{_PAIR} ?[)\]}}]|\b{_ROW}{_GAP}{_COLUMN}|\b{_COLUMN}{_GAP}{_ROW}"
_CELL = re.compile(_MARKED), re.compile(_PAIR)  # bare numbers count only where nothing else does
_BETWEEN = r"(?:\W|\b(?:and|or|cell)\b|\b\d{1,3}[.)] ){0,24}?"
_LIST = [re.compile(rf"(?:flag\W+)?(?:{c.pattern})(?:{_BETWEEN}(?:{c.pattern}))*") for c in _CELL]
_BEGINS_WITH_CELL = re.compile(rf"[ (\[{{]*(?:{_MARKED}|{_PAIR})")
_DECORATION = re.compile(r"\\(?:left|right|text|mathrm|q?quad|[ ,;!])|[\\*_`$\"']")


def rules(shape: Shape, total: int | None) -> str:
    """The rules and the coordinates, with the total of mines unless that is withheld."""
    rows, cols = shape
    mines = "is not known" if total is None else f"is exactly {total}"
    return (
        f"This is Minesweeper on a board of {counted(rows, 'row')} and {counted(cols, 'column')}. "
        f"The total number of mines {mines}. Each covered cell, shown as #, is either a mine or "
        "safe. An open cell is safe, and shows how many of its neighbours are mines: a digit, or . "
        "for none. Its neighbours are the up to eight cells that touch it by a side or a corner. "
        "All placements of the mines that fit what you know are possible"
        f"{'' if total is None else ' and equally likely'}.\n"
        f"A cell is written (row, column). Rows count from 0 at the top to {rows - 1}, and columns "
        f"from 0 at the left to {cols - 1}."
    )


def shown(board: str, form: str) -> str:
    """A board of text, with a label on each row and column, or as a JSON list of rows."""
    lines = board.split()
    if form == "json":
        return "[\n" + ",\n".join(json.dumps(list(line)) for line in lines) + "\n]"
    margin, gap = len(str(len(lines) - 1)), " " * len(str(len(lines[0]) - 1))
    labels = "".join([str(col).rjust(len(gap) + 1) for col in range(len(lines[0]))])
    rows = [f"{row:{margin}} |{gap}{gap.join(line)}" for row, line in enumerate(lines)]
    return "\n".join([f"{'':{margin}}  {labels}", *rows])


def as_reply(cells: Iterable[Sequence[int]]) -> str:
    """The reply that names `cells` in the form that the prompts ask for."""
    return f"<answer>{', '.join([f'({row}, {col})' for row, col in cells])}</answer>"


def _text(reply: object) -> str:
    """The text of a string, of a chat message, or of the last of a list of messages or parts."""
    if isinstance(reply, Mapping):
        return _text(reply.get("content", reply.get("text")))
    if isinstance(reply, list | tuple) and reply:
        return _text(reply[-1])
    return reply if isinstance(reply, str) else ""


def answer_in(reply: object) -> str:
    """The part of a reply that is its final answer, in plain lower case.

    That is what its last answer tag holds. With no tag, it is the list of cells that follows the
    last "answer:" or "boxed", or else the last list of cells. A model's thinking is no answer.
    """
    text = unicodedata.normalize("NFKC", _text(reply)).lower()
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    text = " ".join(_DECORATION.sub("", text).split())
    if tags := [part.partition("</answer>") for part in text.split("<answer>")[1:]]:
        meant = [held for held, end, _ in tags if end or _BEGINS_WITH_CELL.match(held)]
        return meant[-1] if meant else tags[-1][0]  # prose may mention the tag, and not close it
    *before, last = re.split(r"answers?(?: ?:| is| are)|final answer|boxed", text)
    for pattern in _LIST:
        if before and (found := pattern.search(last)):
            return found[0]
    for pattern in _LIST:
        if lists := [found[0] for found in pattern.finditer(text)]:
            return lists[-1]
    return ""


def cells_in(answer: str) -> set[tuple[int, int]]:
    """The cells that an answer names, on the board or off it.

    >>> sorted(cells_in(answer_in("So: <answer>(1, 2) and column 4, row 3</answer>")))
    [(1, 2), (3, 4)]
    """
    cells = set()
    for groups in _CELL[0].findall(answer) or _CELL[1].findall(answer):
        first, second = map(int, filter(None, groups))
        is_column_first = any(groups[4:])
        cells.add((second, first) if is_column_first else (first, second))
    return cells
