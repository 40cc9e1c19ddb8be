"""How a state of the sweep is packed into 64-bit words, and how each cell changes it.

From the top, a key holds the frontier, the mines used so far, and a 4-bit slot for each
half-counted number with the mines that it still misses. That is at most 7, so the top bit of a slot
is free to show an overflow, and one addition checks all the numbers at once. A number holds its
slot from its first cell to its last, and then hands it on.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints, Words, fold, segment_starts
from minesweeper_np.solver.exact.frontiers import Frontiers

FRONTIER_BITS = 13
FRONTIER_SHIFT = np.uint64(64 - FRONTIER_BITS)
_SLOTS_A_WORD = 16
_SHORT_HEAD, _LONG_HEAD = 5, 11  # the slots' worth of bits that the frontier and the mines take
_MOST_SHORT_CELLS = 2 ** (4 * _SHORT_HEAD - FRONTIER_BITS) - 1
_EVERY_SLOT = 0x1111_1111_1111_1111


class Spans(NamedTuple):
    """When each number is half-counted, with the numbers in the order that they open."""

    number: Ints
    first: Ints  # its first cell
    last: Ints
    frontier: Ints


class Moves(NamedTuple):
    """What each cell does to a key."""

    changes: Words  # (2, cells, words): added to the key if the cell is safe, and if it is a mine
    headroom: Words  # (cells, words): overflows a slot that misses more mines than it has cells
    overflow: Words  # (words,): the top bit of each slot
    mines_shift: np.uint64


def number_spans(frontiers: Frontiers) -> Spans:
    numbers, cells = len(frontiers.degree), len(frontiers.place)
    first = fold(np.minimum, frontiers.link_number, frontiers.link_cell, numbers, cells)
    last = fold(np.maximum, frontiers.link_number, frontiers.link_cell, numbers, 0)
    order = first.argsort(kind="stable")
    first = first[order]
    return Spans(order, first, last[order], frontiers.frontier[first])


def key_words(frontiers: Frontiers, spans: Spans) -> Ints:
    """The words that each frontier's keys take: a power of two, so that few kinds arise."""
    closing = np.bincount(spans.last, minlength=len(frontiers.place))
    half_counted = np.arange(1, len(spans.first) + 1) - segment_starts(closing)[spans.first]
    width = fold(np.maximum, spans.frontier, half_counted, len(frontiers.size), 0)
    words = np.ones_like(width)
    wide = (width > _SLOTS_A_WORD - _SHORT_HEAD) | (frontiers.size > _MOST_SHORT_CELLS)
    if wide.any():
        needed = np.maximum((width[wide] + _LONG_HEAD) / _SLOTS_A_WORD, 2)
        words[wide] = 2 ** np.ceil(np.log2(needed))
    return words


def _assign_slots(spans: Spans, slots: int, swept: Bools) -> Ints:
    """A slot for each span. Once all are taken, the next to open gets the next that was freed."""
    index = np.arange(len(spans.first))
    rank = index - segment_starts(np.bincount(spans.frontier))[spans.frontier]
    rank *= swept[spans.frontier]  # the others may need more slots than there are
    heirs = (rank >= slots).nonzero()[0]
    if not len(heirs):
        return rank
    holder = index
    holder[heirs] = spans.last.argsort(kind="stable")[heirs - slots]
    while len(heirs):  # pointer jumping, back to the first holder of each slot
        holder[heirs] = earlier = holder[holder[heirs]]
        heirs = heirs[rank[earlier] >= slots]
    return rank[holder]


def plan_moves(
    frontiers: Frontiers, spans: Spans, words: int, counts_mines: Bools, swept: Bools
) -> Moves:
    """The tables of the `swept` frontiers, which fit `words`. The masks are over frontiers."""
    head = _SHORT_HEAD if words == 1 else _LONG_HEAD
    slot = _assign_slots(spans, words * _SLOTS_A_WORD - head, swept) + head
    word = slot >> 4
    unit = np.uint64(1 << 60) >> (4 * (slot & 15)).view(np.uint64)

    def table(cells: Ints, in_word: Ints, values: Words) -> Words:
        entries = cells if words == 1 else cells * words + in_word
        return fold(np.add, entries, values, len(frontiers.place) * words, 0).reshape(-1, words)

    span_of = np.empty_like(spans.number)
    span_of[spans.number] = np.arange(len(span_of))
    link_span = span_of[frontiers.link_number]
    touched = table(frontiers.link_cell, word[link_span], unit[link_span])
    missing = table(spans.first, word, unit * frontiers.missing[spans.number].view(np.uint64))
    opened = table(spans.first, word, unit * frontiers.degree[spans.number].view(np.uint64))
    cells_left = (opened - touched).cumsum(axis=0)  # back to 0 at the end of each frontier

    ones = np.full(words, _EVERY_SLOT, dtype=np.uint64)
    ones[0] >>= np.uint64(4 * head)
    mines_shift = np.uint64(64 - 4 * head)
    if_mine = missing - touched
    if_mine[:, 0] += counts_mines.astype(np.uint64).repeat(frontiers.size) << mines_shift
    return Moves(np.array([missing, if_mine]), 7 * ones - cells_left, 8 * ones, mines_shift)
