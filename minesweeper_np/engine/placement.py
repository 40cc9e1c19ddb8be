"""Random layouts: the first distinct allowed cells of a game's stream.

Each round draws exactly as many words as cells are still missing. It can never overshoot, so the
order within a round does not matter, and a round is a scatter (dense) or a sort (sparse). When
mines are the majority, the stream picks the safe cells instead.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints, Words, sorted_distinct
from minesweeper_np.core.checks import as_cell, as_int
from minesweeper_np.core.codes import MAX_SEED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import stream_words

_DRAWS_AT_ONCE = 1 << 15  # keeps the words in the cache
_CELLS_AT_ONCE = 1 << 20
_FEW_PICKS = 500
_LAST_FEW, _LAST_DRAWS = 32, 16
_STEPS = np.array([-1, 0, 1])


def as_mines(mines: object, shape: Shape, first_click: str) -> int:
    """A number of mines that fits for at least one first cell."""
    rows, cols = shape
    kept_free = {"any": 0, "safe": 1, "opening": min(rows, 2) * min(cols, 2)}[first_click]
    name = f"mines on a {rows} x {cols} board with first_click={first_click!r}"
    return as_int(mines, name, 0, rows * cols - kept_free)


def as_start(start: object, shape: Shape, first_click: str) -> tuple[int, int]:
    """The first cell of a generated or simulated game; `None` is the usual one."""
    if start is not None:
        return as_cell(start, shape, "start")
    return (min(3, shape[0] // 2), min(3, shape[1] // 2)) if first_click == "opening" else (0, 0)


def _protected_cells(shape: Shape, first_click: str, firsts: Ints) -> Ints:
    """The flat cells kept free, one row per board. Places off the board hold `rows * cols`."""
    if first_click != "opening":
        return firsts[:, None][:, : first_click == "safe"]
    rows = (firsts // shape[1])[:, None, None] + _STEPS[:, None]
    cols = (firsts % shape[1])[:, None, None] + _STEPS
    inside = (rows >= 0) & (rows < shape[0]) & (cols >= 0) & (cols < shape[1])
    return np.where(inside, rows * shape[1] + cols, shape[0] * shape[1]).reshape(-1, 9)


def _allowed_counts(shape: Shape, mines: int, protected: Ints, firsts: Ints) -> Ints:
    """How many cells of each board may hold a mine. Raises where that is too few."""
    cells = shape[0] * shape[1]
    allowed: Ints = cells - (protected < cells).sum(axis=1)
    if (allowed < mines).any():
        board = allowed.argmin()
        raise MinesweeperError(
            f"{mines} mines do not fit on a {shape[0]} x {shape[1]} board with an opening at "
            f"{divmod(int(firsts[board]), shape[1])}, which leaves {allowed[board]} cells"
        )
    return allowed


def check_first_cells(shape: Shape, mines: int, first_click: str, firsts: Ints) -> None:
    """Raise what placing the mines round these flat first cells would raise."""
    _allowed_counts(shape, mines, _protected_cells(shape, first_click, firsts), firsts)


def _draw_cells(keys: Array, counters: Array, cells: int) -> Ints:
    """Uniform flat cells. A rejected word gives `cells`, one past the last."""
    words = stream_words(keys, counters)
    words //= np.uint64(MAX_SEED // cells)
    if cells >= 2**32:  # with fewer cells, no quotient can pass `cells`
        np.minimum(words, np.uint64(cells), out=words)
    return words.view(np.int64)


def _mark_draws(marks: Bools, cells: int, keys: Words, drawn: Ints, missing: Ints) -> None:
    """Mark, on each row of `marks`, the next `missing` cells of its stream."""
    line, starts = marks.reshape(-1), np.arange(0, marks.size, marks.shape[1])
    if (missing == missing[0]).all() and (drawn == drawn[0]).all():
        first, end = int(drawn[0]), int(drawn[0] + missing[0])
        step = max(_DRAWS_AT_ONCE // (end - first), 1)
        for low in range(first, end, _DRAWS_AT_ONCE):
            counters = np.arange(low, min(low + _DRAWS_AT_ONCE, end), dtype=np.uint64)[:, None]
            for board in range(0, len(keys), step):  # few enough that their marks stay in the cache
                places = _draw_cells(keys[board : board + step], counters, cells)
                places += starts[board : board + step]
                line[places] = True
        return
    counters = (drawn + missing - missing.cumsum()).repeat(missing)
    counters += np.arange(len(counters))
    places = _draw_cells(keys.repeat(missing), counters.view(np.uint64), cells)
    places += starts.repeat(missing)
    line[places] = True


def _count_marks(marks: Bools) -> Ints:
    if len(marks) == 1:
        return np.array([np.count_nonzero(marks)])
    words = marks.view(np.uint64)
    if words.shape[1] < 256:  # adding whole words then adds eight bytes at once, with no carry
        parts = np.einsum("ij->i", words).view(np.uint8).reshape(-1, 8)
    else:
        parts = np.bitwise_count(words)
    counts: Ints = np.einsum("ij->i", parts, dtype=np.int64)
    return counts


def _pick_last_few(marks: Bools, cells: int, keys: Words, drawn: int, missing: Ints) -> None:
    """Finish boards that each miss a few cells, which would take many small rounds.

    Every board marks a fixed number of draws, in order, and then takes back those past its last.
    """
    line, starts = marks.reshape(-1), np.arange(0, marks.size, marks.shape[1])
    while len(busy := (missing > 0).nonzero()[0]):
        keys, starts, missing = keys[busy], starts[busy], missing[busy]
        counters = np.arange(drawn, drawn := drawn + _LAST_DRAWS, dtype=np.uint64)
        places = _draw_cells(keys, counters[:, None], cells)
        places += starts
        was_marked = []
        for draw in places:
            was_marked.append(line[draw])
            line[draw] = True
        is_new = ~np.array(was_marked)
        found = is_new.astype(np.uint8)
        for span in (1, 2, 4, 8):  # a running sum by doubling: `cumsum` is slow down columns
            found[span:] = found[span:] + found[:-span]
        line[places.compress((is_new & (found > missing.astype(np.uint8))).reshape(-1))] = False
        missing -= found[-1]


def _pick_in_order(marks: Bools, cells: int, key: Words, missing: int) -> None:
    """For one small board, where calls cost more than words: draw too many, and keep the first."""
    drawn = 0
    while missing:
        draws = _draw_cells(key, np.arange(drawn, drawn + 2 * missing, dtype=np.uint64), cells)
        picks = list(dict.fromkeys(draws[~marks[draws]].tolist()))[:missing]
        marks[picks] = True
        drawn, missing = drawn + len(draws), missing - len(picks)


def _pick_cells(marks: Bools, cells: int, keys: Words, protected: Ints, wanted: Ints) -> None:
    """Mark the first `wanted` distinct allowed cells of each stream, and the protected ones."""
    marks[:, cells] = True  # rejected words land here
    marks[np.arange(len(keys))[:, None], protected] = True
    if len(keys) == 1 and wanted[0] <= _FEW_PICKS:
        _pick_in_order(marks[0], cells, keys, int(wanted[0]))
        return
    goal = wanted + (protected < cells).sum(axis=1) + 1
    drawn, missing = np.zeros_like(wanted), wanted.copy()
    while missing.any():
        _mark_draws(marks, cells, keys, drawn, missing)
        drawn += missing
        busy = missing.nonzero()[0]
        if 3 * len(busy) < len(keys):
            missing[busy] = goal[busy] - _count_marks(marks.take(busy, axis=0))
        else:
            missing = goal - _count_marks(marks)
        if missing.max() <= _LAST_FEW and (drawn == drawn[0]).all():
            _pick_last_few(marks, cells, keys, int(drawn[0]), missing)
            return


def place_dense(shape: Shape, mines: int, first_click: str, keys: Words, firsts: Ints) -> Bools:
    """A layout for each of `keys` and flat `firsts`: (boards, rows, cols), not contiguous."""
    cells = shape[0] * shape[1]
    protected = _protected_cells(shape, first_click, firsts)
    allowed = _allowed_counts(shape, mines, protected, firsts)
    picks_safe = 2 * mines > allowed
    wanted = np.where(picks_safe, allowed - mines, mines)
    marks = np.zeros((len(keys), cells // 8 * 8 + 8), dtype=bool)  # whole words, for counting
    step = max(_CELLS_AT_ONCE // cells, 1)
    for low in range(0, len(keys), step):
        block = slice(low, low + step)
        _pick_cells(marks[block], cells, keys[block], protected[block], wanted[block])
    if picks_safe.any():
        marks ^= picks_safe[:, None]
    marks[np.arange(len(keys))[:, None], protected] = False
    return marks[:, :cells].reshape(len(keys), *shape)


def place_sparse(shape: Shape, mines: int, first_click: str, key: Words, first: int) -> Ints:
    """The layout that `place_dense` makes for one game, as sorted flat cells."""
    cells, firsts = shape[0] * shape[1], np.array([first])
    protected = _protected_cells(shape, first_click, firsts)
    allowed = int(_allowed_counts(shape, mines, protected, firsts)[0])
    if 8 * mines > allowed:  # the mask is then smaller than the coordinates
        return np.flatnonzero(place_dense(shape, mines, first_click, key, firsts))
    barred = sorted_distinct(np.append(protected, cells))
    taken, drawn = barred, 0
    while missing := mines + len(barred) - len(taken):
        counters = np.arange(drawn, drawn + missing, dtype=np.uint64)
        fresh = sorted_distinct(_draw_cells(key, counters, cells))
        if drawn:
            places = taken.searchsorted(fresh)  # in range: `taken` ends with `cells`
            is_new = taken[places] != fresh
            taken = np.insert(taken, places[is_new], fresh[is_new])
        else:
            taken = sorted_distinct(np.concatenate([fresh, barred]))
        drawn += missing
    return np.delete(taken, taken.searchsorted(barred))
