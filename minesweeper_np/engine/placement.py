"""Random layouts: the first distinct allowed cells of a game's stream.

A round that draws no more words than cells are still missing can never overshoot, so its order does
not matter, and it is a scatter (dense) or a sort (sparse). The last few cells of a dense board
would take many such rounds, so there a round draws a few too many and keeps the first. When mines
are the majority, the stream picks the safe cells instead.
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
_MOST_TURNS = 250  # of a round that keeps the first; a byte numbers them
_FEW_CELLS = 4
_SPARE_DRAWS = 16  # in all the boards together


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


def _keep_first(marks: Bools, cells: int, keys: Words, drawn: int, missing: Ints) -> None:
    """Mark the cells that each row is `missing`, from draw `drawn` on."""
    line, starts = marks.reshape(-1).view(np.uint8), np.arange(0, marks.size, marks.shape[1])
    while len(busy := (missing > 0).nonzero()[0]):
        if len(busy) < len(keys):
            keys, starts, missing = keys.take(busy), starts.take(busy), missing.take(busy)
        turns = min((int(missing.sum()) * 5 // 4 + _SPARE_DRAWS) // len(busy), _MOST_TURNS)
        counters = np.arange(drawn, drawn := drawn + turns, dtype=np.uint64)
        places = _draw_cells(keys, counters[:, None], cells)
        places += starts
        places = places.reshape(-1)
        was_marked = line.take(places)
        stamps = np.arange(turns, 0, -1, dtype=np.uint8).repeat(len(keys))
        np.maximum.at(line, places, stamps)  # each place holds the stamp of its first draw
        is_new = ((line.take(places) == stamps) > was_marked).reshape(turns, -1)
        found = is_new.astype(np.uint8)
        for power in range((turns - 1).bit_length()):  # `cumsum` is slow down columns
            found[1 << power :] += found[: -(1 << power)].copy()
        surplus = is_new & (found > np.minimum(missing, turns).astype(np.uint8))
        line[places.compress(surplus.reshape(-1))] = 0
        missing = missing - found[-1]
    np.not_equal(line, 0, out=marks.reshape(-1))


def _keep_first_alone(marks: Bools, cells: int, key: Words, missing: int) -> None:
    """`_keep_first` for one small board, where a call costs more than all its words."""
    drawn = 0
    while missing:
        draws = _draw_cells(key, np.arange(drawn, drawn + 2 * missing, dtype=np.uint64), cells)
        picks = list(dict.fromkeys(draws[~marks[draws]].tolist()))[:missing]
        marks[picks] = True
        drawn, missing = drawn + len(draws), missing - len(picks)


def _pick_cells(marks: Bools, cells: int, keys: Words, goals: Ints, missing: Ints) -> None:
    """Mark the draws of each stream until its row has its goal, of which it is `missing` some."""
    if len(keys) == 1 and missing[0] <= _MOST_TURNS:
        _keep_first_alone(marks[0], cells, keys, int(missing[0]))
        return
    drawn = 0
    while (fewest := int(missing.min())) > max(_MOST_TURNS // len(keys), _FEW_CELLS):
        _mark_draws(marks, cells, keys, drawn, drawn := drawn + fewest)
        missing = goals - count_cells(marks)
    _keep_first(marks, cells, keys, drawn, missing)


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
    if np.count_nonzero(picks_safe):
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
