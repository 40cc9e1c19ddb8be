"""Questions about positions, whose keys come from the exact solver, and the score of a reply."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from minesweeper_np.core.arrays import Bools, Floats
from minesweeper_np.core.checks import as_choice, as_int, as_seed, as_switch, quote
from minesweeper_np.core.codes import COVERED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import as_topology
from minesweeper_np.core.words import percent
from minesweeper_np.datasets.data_set import Positions
from minesweeper_np.datasets.sampling import TooFewPositions, positions
from minesweeper_np.language import messages
from minesweeper_np.render.text import view_text
from minesweeper_np.solver.analysis import probabilities
from minesweeper_np.solver.guesses.safest import TIE
from minesweeper_np.solver.proofs.difficulty import difficulty as difficulty_of
from minesweeper_np.solver.proofs.proof import explain_stack

_REQUESTS = {
    "move": f"Name one covered cell that is certainly safe. {messages.ONE_CELL}",
    "safe": f"Name all the covered cells that are certainly safe. {messages.ALL_CELLS}",
    "mines": f"Name all the covered cells that are certainly mines. {messages.ALL_CELLS}",
    "guess": "No cell is certainly safe. Name one covered cell that has the least chance of being "
    f"a mine. {messages.ONE_CELL}",
}
_KINDS = {"move": "safe", "safe": "safe", "mines": "any", "guess": "guess"}
_KEYS = {"move": "safe", "safe": "safe", "mines": "certain_mines", "guess": "probabilities"}
_WANTS_ALL = ("safe", "mines")
_MOST_DRAWN, _FEWEST_DRAWN = 200, 16  # positions for each question, and to spare


def _safest(chances: Floats) -> Bools:
    """The cells of least risk in positions that have no safe cell."""
    risks = np.where(chances > 0, chances, np.inf)
    safest: Bools = risks <= risks.min(axis=(-2, -1), keepdims=True) * (1 + TIE)
    return safest


def _right_cells(data: Positions, ask: str) -> Bools:
    if ask == "guess":
        return _safest(data.probabilities)
    right: Bools = (data.views == COVERED) & (data.probabilities == (ask == "mines"))
    return right


def _worth_asking(data: Positions, ask: str, total: bool) -> Positions:
    """The positions that have a right cell and a wrong one, labelled by what a model is told."""
    if not total and len(data):
        grades, chances = difficulty_of(data.views, None), probabilities(data.views, None)
        easiest, hardest = data.settings["difficulty"]
        data = replace(data, difficulty=grades, probabilities=chances)
        data = data[(grades >= easiest) & (grades <= (np.inf if hardest is None else hardest))]
    right = _right_cells(data, ask).sum(axis=(1, 2))
    return data[(right > 0) & (right < (data.views == COVERED).sum(axis=(1, 2)))]


def _drawn(count: int, ask: str, total: bool, **options: Any) -> Positions:
    """The first `count` positions that are worth asking. A larger draw begins with a smaller."""
    size = count + count // (1 if ask == "mines" else 8) + _FEWEST_DRAWN
    while True:
        try:
            data = positions(size, kind=_KINDS[ask], **options)
        except TooFewPositions as error:
            data = cast(Positions, error.data)
        if len(kept := _worth_asking(data, ask, total)) >= count:
            return kept[:count]
        if len(data) < size or size > _MOST_DRAWN * count:
            raise TooFewPositions(
                f"the games held {len(kept):,} such questions, and {count:,} were asked for. Ask "
                "for fewer, for a wider range of difficulty or for a larger board"
            )
        size = int(size * min(1.2 * count / (len(kept) + 1), 8)) + size // 4


def _listed(masks: Bools) -> list[list[list[int]]]:
    """The cells of each mask as `[row, col]`."""
    cells, ends = np.argwhere(masks)[:, 1:].tolist(), masks.sum(axis=(1, 2)).cumsum().tolist()
    return [cells[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _proofs(data: Positions, ask: str, total: int | None, right: list[Any]) -> list[str]:
    if ask != "guess":
        goals = [cells[0] for cells in right] if ask == "mines" else None
        return list(map(str, explain_stack(data.views, total, goals)))
    return [
        f"{(row, col)} is a mine in {percent(chances[row, col])} of the placements that fit, and "
        "no covered cell is a mine in fewer."
        for chances, ((row, col), *_) in zip(data.probabilities, right, strict=True)
    ]


def questions(
    count: int,
    shape: Shape,
    mines: int,
    *,
    ask: str = "safe",
    difficulty: int | tuple[int, int | None] | range | None = None,
    seed: int | None = None,
    total: bool = True,
    form: str = "grid",
    chat: bool = False,
    proofs: bool = True,
    **options: Any,
) -> list[dict[str, Any]]:
    """Make `count` questions as plain dicts, each with its "prompt", its key and its "chance".

    `ask` is "move" for one safe cell, "safe" for all of them, "mines" for all the certain mines, or
    "guess" for a cell of least risk where none is safe. With `total=False`, neither the prompt nor
    the key uses the total of mines. `form` is "grid" or "json". With `chat`, a prompt is a list of
    one message. The other arguments are those of `positions`, which draws the boards.

    >>> (question,) = questions(1, (5, 5), 4, ask="move", difficulty=2, seed=1)
    >>> score(question, question["answer"]), score(question, "<answer>none</answer>")
    (1.0, 0.0)
    """
    as_choice(ask, "ask", _REQUESTS)
    as_choice(form, "form", messages.FORMS)
    as_topology(options.get("topology", "square")).require_square("a question in words")
    chat, proofs = as_switch(chat, "chat"), as_switch(proofs, "proofs")
    if not (total := as_switch(total, "total")) and ask == "guess":
        raise MinesweeperError("the risk of a guess depends on the total of mines: give total=True")
    options |= {"shape": shape, "mines": mines, "difficulty": difficulty, "seed": as_seed(seed)}
    data = _drawn(as_int(count, "count", 1), ask, total, **options)
    told = data.mines if total else None
    rules, boards = messages.rules(data.shape, told), list(map(view_text, data.views))
    prompts = [f"{rules}\n\n{messages.shown(board, form)}\n\n{_REQUESTS[ask]}" for board in boards]
    right, wants_all = _listed(_right_cells(data, ask)), ask in _WANTS_ALL
    columns = {
        "prompt": [[{"role": "user", "content": text}] for text in prompts] if chat else prompts,
        "answer": [messages.as_reply(cells if wants_all else cells[:1]) for cells in right],
        "chance": [
            (1 if wants_all else len(cells)) / board.count("#")
            for cells, board in zip(right, boards, strict=True)
        ],
        "board": boards,
        "safe": _listed(_right_cells(data, "safe")),
        "certain_mines": _listed(_right_cells(data, "mines")),
        "probabilities": data.probabilities.tolist(),
        "difficulty": data.difficulty.tolist(),
        "index": data.index.tolist(),
        **({"proof": _proofs(data, ask, told, right)} if proofs else {}),
    }
    shared = {"ask": ask, "mines": data.mines, "total": total, "seed": str(options["seed"])}
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True), **shared) for row in rows]


def score(question: Mapping[str, Any], reply: object) -> float:
    """The score of a reply, from 0 to 1. Any reply has one, be it text or chat messages.

    A reply that names a wrong cell, or none, scores 0. Otherwise it scores 1 if one cell was asked
    for, and the share of the cells that it found if all were.
    """
    try:
        ask = question["ask"]
        key = np.array([*question[_KEYS[ask]]])  # a loader may have made it arrays or tensors
    except (KeyError, TypeError, IndexError):
        raise MinesweeperError(f"this is no question from questions: {quote(question)}") from None
    right = set(map(tuple, np.argwhere(_safest(key)) if ask == "guess" else key))
    named = messages.cells_in(messages.answer_in(reply))
    if not named or not named <= right:
        return 0.0
    return len(named) / len(right) if ask in _WANTS_ALL else 1.0


def reward(completions: Iterable[object], **columns: Any) -> list[float]:
    """The `score` of each completion, given the questions as one list for each of their keys.

    This is how TRL's `GRPOTrainer` calls a reward function. Other keywords are ignored.
    """
    needed = {name: columns[name] for name in ("ask", *_KEYS.values()) if name in columns}
    return [
        score({name: values[row] for name, values in needed.items()}, completion)
        for row, completion in enumerate(completions)
    ]
