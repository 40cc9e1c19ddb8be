"""Layouts that certain deductions clear from the first cell.

A board is the first of its own seeded attempts that is cleared. Each attempt is uniform, so the
board is uniform among the layouts that need no guess.
"""

from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints, Words, bands, segment_members
from minesweeper_np.core.checks import as_cell, as_layouts
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.streams import ATTEMPTS, game_keys, stream_words
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.patterns import or_across, or_down
from minesweeper_np.engine.placement import place_dense

_STUCK, _CLEARED, _TANGLED = range(3)  # how an attempt ends
_CELLS_AT_ONCE = 1 << 21
_CELLS_IN_ALL_ATTEMPTS, _FEWEST_ATTEMPTS, _MOST_ATTEMPTS = 50_000_000, 10, 500_000  # of one board
_CELLS_IN_A_SMALL_ROUND = 1 << 14  # a round of fewer takes as long, so spare attempts are free


def needs_guess(layouts: object, start: tuple[int, int], *, topology: str = "square") -> Any:
    """Whether certain deductions fail to clear each layout from a first click at `start`.

    Gives a bool for one layout, (rows, cols), and bool (layouts,) for a stack. The deductions are
    complete, and use the total of mines. A layout with a mine at `start` counts as needing a guess.
    Raises `TooComplex` if a position on the way is past the solver's default budget.

    >>> needs_guess([[[0, 0, 1], [0, 0, 1]], [[0, 0, 1], [0, 0, 0]]], (0, 0))
    array([False,  True])
    """
    checked = as_layouts(layouts, "layouts", (2, 3))
    stack = checked[None] if checked.ndim == 2 else checked
    first = as_cell(start, (stack.shape[1], stack.shape[2]), "start")
    outcomes, steps = np.empty(len(stack), dtype=np.int64), as_topology(topology, stack.shape)
    for part in bands(len(stack), stack.shape[1] * stack.shape[2], _CELLS_AT_ONCE):
        outcomes[part] = _play_out(stack[part], first, np.arange(part.stop - part.start), steps)
    if (outcomes == _TANGLED).any():
        name = "the layout" if checked.ndim == 2 else f"layout {(outcomes == _TANGLED).argmax()}"
        raise TooComplex(f"{name} leads to a position that is too tangled to solve exactly")
    return bool(outcomes[0] == _STUCK) if checked.ndim == 2 else outcomes == _STUCK


def uniform_layouts(deal: Deal, seeds: int | Words, indices: Words) -> Bools:
    """The no-guess board of each of `seeds` and `indices`: (boards, rows, cols)."""
    shape, mines, cells = deal.shape, deal.mines, deal.cells
    limit = min(max(_CELLS_IN_ALL_ATTEMPTS // cells, _FEWEST_ATTEMPTS), _MOST_ATTEMPTS)
    or_repair = ', or try method="repair"' if deal.topology == SQUARE else ""
    keys = game_keys(seeds, indices, ATTEMPTS)
    boards = np.empty((len(indices), *shape), dtype=bool)
    waiting, tried = np.arange(len(indices)), np.zeros(len(indices), dtype=np.int64)
    while len(waiting):
        shares = _next_attempts(tried[waiting], limit, cells)
        turn, attempt = segment_members(shares)
        owner = waiting[turn]
        attempt_keys = stream_words(keys[owner], tried[owner] + attempt)
        layouts = place_dense(deal, attempt_keys, np.full(len(owner), deal.flat_start))
        outcomes = _play_out(layouts, divmod(deal.flat_start, shape[1]), turn, deal.topology)
        ends = (outcomes != _STUCK).nonzero()[0]
        ends = ends[np.unique(owner[ends], return_index=True)[1]]  # the first of each board
        if (outcomes[ends] == _TANGLED).any():
            raise TooComplex(
                f"{mines} mines on a {shape[0]} x {shape[1]} board lead to positions too tangled "
                f"to tell whether they need a guess: use fewer mines{or_repair}"
            )
        boards[owner[ends]] = layouts[ends]
        tried[waiting] += shares
        waiting = np.delete(waiting, turn[ends])
        if (tried[waiting] >= limit).any():
            advice = "" if deal.first_click == "opening" else ", start from an opening"
            raise MinesweeperError(
                f"each of {limit:,} attempts at {mines} mines on a {shape[0]} x {shape[1]} board "
                f"needs a guess: use fewer mines{advice}{or_repair}"
            )
    return boards


def _next_attempts(tried: Ints, limit: int, cells: int) -> Ints:
    """How many attempts each waiting board makes in the next round.

    Shares grow with failure and the first boards go first, so a hopeless request fails after the
    effort of a few boards, however many it asks for.
    """
    room = max(_CELLS_AT_ONCE // cells, 1)
    least = max(min(_CELLS_IN_A_SMALL_ROUND // cells, room // (4 * len(tried))), 1)
    shares = np.minimum(np.maximum(tried // 2, least), np.minimum(limit - tried, room))
    return shares * (shares.cumsum() <= room)


def _play_out(layouts: Bools, start: tuple[int, int], group: Ints, topology: Topology) -> Ints:
    """How each layout ends when every certainly safe cell is revealed, again and again.

    Once a layout is cleared, the later ones of its `group` are given up.
    """
    first_cleared = np.full(group[-1] + 1, len(layouts))
    outcomes = np.full(len(layouts), _STUCK)
    deducer, (row, col) = Deducer.of(layouts, None, topology), start
    deducer.decide(np.arange(len(layouts)) * layouts[0].size + row * layouts.shape[2] + col)
    is_hopeless = layouts[:, row, col] | (topology == SQUARE and _has_hidden_swap(deducer))
    deducer.give_up(is_hopeless.nonzero()[0])
    going = (~is_hopeless).nonzero()[0]
    for _ in deducer.rounds("total") if len(going) else ():
        cleared = going[deducer.undecided_counts(going)[0] == 0]
        outcomes[cleared] = _CLEARED
        np.minimum.at(first_cleared, group[cleared], cleared)
        is_wanted = going < first_cleared[group[going]]
        deducer.give_up(going[~is_wanted])
        if not len(going := going[is_wanted]):
            break
    outcomes[going[~deducer.exact()[going]]] = _TANGLED
    return outcomes


def _has_hidden_swap(known: Deducer) -> Bools:
    """Which layouts have a mine and a safe cell side by side that no number can tell apart.

    That is so when the three cells beyond each end of the pair are mines or off the board. It shows
    up many of the layouts that need a guess for far less than it costs to play them.
    """
    planes = known.undecided, known.layout, ~(known.layout | known.no_clues)
    undecided, mines, witnesses = (plane.reshape(-1) for plane in planes)
    seen = or_down(witnesses)
    swaps = undecided & undecided >> 1 & (mines ^ mines >> 1) & ~(seen << 1 | seen >> 2)
    seen, upper, lower = or_across(witnesses), slice(1, -2), slice(2, -1)
    differ = undecided[upper] & undecided[lower] & (mines[upper] ^ mines[lower])
    swaps[upper] |= differ & ~(seen[:-3] | seen[3:])
    return known.tiling.count(swaps.reshape(known.layout.shape)) > 0
