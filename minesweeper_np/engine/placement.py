"""Random layouts: the first distinct allowed cells of a game's stream.

Each round draws exactly as many words as cells are still missing. It can never overshoot, so the
order within a round does not matter, and a round is a scatter (dense) or a sort (sparse). When
mines are the majority, the stream picks the safe cells instead.
"""

import numpy as np

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Ints,
    Words,
    bands,
    count_cells,
    sorted_distinct,
)
from minesweeper_np.core.codes import MAX_SEED
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.streams import game_keys, stream_words

_DRAWS_AT_ONCE = 1 << 15  # keeps the words in the cache
_CELLS_AT_ONCE = 1 << 21


def _draw_cells(keys: Array, counters: Array, cells: int) -> Ints:
    """Uniform flat cells. A rejected word gives `cells`, one past the last."""
    words = stream_words(keys, counters)
    words //= np.uint64(MAX_SEED // cells)
    if cells >= 2**32:  # with fewer cells, no quotient can pass `cells`
        np.minimum(words, np.uint64(cells), out=words)
    return words.view(np.int64)


def _mark_draws(marks: Bools, cells: int, keys: Words, first: int, end: int) -> None:
    """Mark draws `first` to `end` of each stream on its row of `marks`."""
    for low in range(first, end, _DRAWS_AT_ONCE):
        counters = np.arange(low, min(low + _DRAWS_AT_ONCE, end), dtype=np.uint64)[:, None]
        for boards in bands(len(keys), end - first, _DRAWS_AT_ONCE):  # their marks stay cached
            part, places = marks[boards], _draw_cells(keys[boards], counters, cells)
            if len(part) > 1:
                places += np.arange(0, part.size, part.shape[1])
            part.reshape(-1)[places] = True


def _pick_cells(marks: Bools, cells: int, keys: Words, goals: Ints, missing: Ints) -> None:
    """Mark the draws of each stream until its row has its goal, of which it is `missing` some."""
    shared, fewest = 0, int(missing.min())
    while fewest:  # the rounds that all boards make alike, which is every round of a lone board
        _mark_draws(marks, cells, keys, shared, shared := shared + fewest)
        missing = goals - count_cells(marks)
        fewest = int(missing[0]) if len(keys) == 1 else 0
    boards, drawn = np.arange(len(keys)), np.full(len(keys), shared)
    while len(busy := missing.nonzero()[0]):
        boards, missing = boards.take(busy), missing.take(busy)
        drawn, owners = drawn.take(busy) + missing, boards.repeat(missing)
        counters = (drawn - missing.cumsum()).repeat(missing)
        counters += np.arange(len(counters))
        places = _draw_cells(keys.take(owners), counters.view(np.uint64), cells)
        places += owners * marks.shape[1]
        marks.reshape(-1)[places] = True
        is_most = 3 * len(boards) > len(keys)  # counting all is then quicker than taking these
        counts = count_cells(marks)[boards] if is_most else count_cells(marks.take(boards, axis=0))
        missing = goals[boards] - counts


def place_dense(deal: Deal, keys: Words, firsts: Ints) -> Bools:
    """A layout for each of `keys` and flat `firsts`: (boards, rows, cols), not contiguous."""
    cells, mines = deal.cells, deal.mines
    protected, allowed = deal.protected(firsts)
    picks_safe = 2 * mines > allowed
    wanted = np.where(picks_safe, allowed - mines, mines)
    marks = np.zeros((len(keys), cells // 8 * 8 + 8), dtype=bool)  # whole words, for counting
    barred = np.arange(len(keys))[:, None], protected
    marks[barred] = marks[:, cells] = True  # rejected words land past the last cell
    goals = wanted + (cells + 1 - allowed)
    for block in bands(len(keys), cells, _CELLS_AT_ONCE):
        _pick_cells(marks[block], cells, keys[block], goals[block], wanted[block])
    if picks_safe.any():
        marks ^= picks_safe[:, None]
    marks[barred] = False
    return marks[:, :cells].reshape(len(keys), *deal.shape)


def place_sparse(deal: Deal, first: int) -> Ints:
    """The layout that `place_dense` makes for the deal's first game, as sorted flat cells."""
    cells, mines = deal.cells, deal.mines
    key, firsts = game_keys(deal.seed, deal.index), np.array([first])
    protected, allowed = deal.protected(firsts)
    if 8 * mines > allowed[0]:  # the mask is then smaller than the coordinates
        return np.flatnonzero(place_dense(deal, key, firsts))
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
