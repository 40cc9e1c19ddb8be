"""Counting the solutions of many frontiers at once. Each step takes one cell of each.

A state stands for all the partial solutions that agree on the mines used and on what each
half-counted number still misses. A step branches every state on safe or mine, drops the branches
that break a number, and merges equal keys. Each branch adds a constant to the keys of a frontier,
so both halves stay sorted and the sort is a single merge.

The layers of states are kept. Walking them backwards gives each cell's share of the solutions.

From the top, a key holds the frontier, the mines used so far, and a 4-bit slot for each
half-counted number with the mines that it still misses. That is at most 7, so the top bit of a slot
is free to show an overflow, and one addition checks all the numbers at once. A number holds its
slot from its first cell to its last, and then hands it on.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    Words,
    fold,
    segment_members,
    segment_starts,
    stable_order,
)
from minesweeper_np.solver.counting.frontiers import (
    Frontiers,
    NumberSpans,
    narrower_order,
    number_spans,
    reordered,
    rough_states,
)

_BASE_STATES, _STATES_A_CELL = 2_000_000, 10
_STATES_AT_ONCE = 8_000_000  # in all the positions that are solved together
_MOST_ROUGH_STATES_A_CELL = 50  # twice the most in thousands of positions from play
_QUICK_ROUGH_STATES = 8000  # so few are swept sooner than any web is solved
_WEB_STATES_A_CELL = 30
_FRONTIER_BITS = 13
_FRONTIER_SHIFT = np.uint64(64 - _FRONTIER_BITS)
_SLOTS_A_WORD = 16
_SHORT_HEAD, _LONG_HEAD = 5, 11  # the slots' worth of bits that the frontier and the mines take
_MOST_SHORT_CELLS = 2 ** (4 * _SHORT_HEAD - _FRONTIER_BITS) - 1
_EVERY_SLOT = 0x1111_1111_1111_1111
# Up to here a count is below 2**400, and no weight divided by it underflows.
_MOST_PLAIN_CELLS = 400
_USUAL_KIND, _WIDE_KIND = 2, 4  # of frontier: its counts are plain, its keys one word or two
_MOST_WIDENED_CELLS = 8000  # up to here a needless word costs less than a second sweep's steps


def default_max_states(cells: int) -> int:
    """The budget of a position on a board of `cells`."""
    return _BASE_STATES + _STATES_A_CELL * cells


class Crowded(Exception):
    """The positions together hold too many states, and must be solved in smaller groups."""


class Budget:
    """Charges are only noted until the whole stack has used as much as one position may."""

    def __init__(self, positions: int, max_states: int) -> None:
        self.exceeded = np.zeros(positions, dtype=bool)
        self.max_states = max_states
        self._spent = np.zeros(positions, dtype=np.int64)
        self._total = 0
        self._noted: list[tuple[Ints, Ints, Ints]] = []

    def charge(self, positions: Ints, states: Ints) -> None:
        """Charge each of `positions` its number of `states`."""
        np.add.at(self._spent, positions, states)
        self.exceeded = self._spent > self.max_states
        self._add_to_total(int(states.sum()))

    def refuse(self, chosen: Bools) -> None:
        """Put some positions over their budget."""
        self._spent[chosen] = self.max_states + 1
        self.exceeded |= chosen

    def allow(self, positions: Ints, costs: Ints, members: Ints, words: int) -> Bools | None:
        """Charge for a state of each `positions[members]`. Which may go on; `None` is all."""
        self._add_to_total(len(members) * words)  # no cost is higher
        self._noted.append((positions, members, costs))
        if self._total <= self.max_states:
            return None
        for owners, states, cost in self._noted:
            np.add.at(self._spent, owners[states], cost[states])
        self._noted.clear()
        self.exceeded = self._spent > self.max_states
        return ~self.exceeded[positions[members]] if self.exceeded.any() else None

    def _add_to_total(self, states: int) -> None:
        self._total += states
        if self._total > _STATES_AT_ONCE and len(self._spent) > 1:
            raise Crowded


class Moves(NamedTuple):
    """What each cell does to a key."""

    changes: Words  # (2, cells, words): added to the key if the cell is safe, and if it is a mine
    headroom: Words  # (cells, words): overflows a slot that misses more mines than it has cells
    overflow: Words  # (words,): the top bit of each slot
    mines_shift: np.uint64


def key_words(frontiers: Frontiers, spans: NumberSpans) -> Ints:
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


def _assign_slots(spans: NumberSpans, slots: Ints, swept: Bools) -> Ints:
    """A slot for each span. Once all are taken, the next to open gets the next that was freed."""
    index = np.arange(len(spans.first))
    rank = index - segment_starts(np.bincount(spans.frontier))[spans.frontier]
    rank *= swept[spans.frontier]  # the others may need more slots than there are
    slots = slots[spans.frontier]
    heirs = (rank >= slots).nonzero()[0]
    if not len(heirs):
        return rank
    holder = index
    holder[heirs] = spans.last.argsort(kind="stable")[heirs - slots[heirs]]
    while len(heirs):  # pointer jumping, back to the first holder of each slot
        holder[heirs] = earlier = holder[holder[heirs]]
        heirs = heirs[rank[earlier] >= slots[heirs]]
    return rank[holder]


def _plan_moves(
    frontiers: Frontiers, spans: NumberSpans, needed: Ints, counts_mines: Bools, swept: Bools
) -> Moves:
    """The tables of the `swept` frontiers, given the words `needed` by each frontier.

    One that gets more words uses no more slots, since the order of its states sets its rounding.
    """
    words = int(needed[swept].max())
    head = _SHORT_HEAD if words == 1 else _LONG_HEAD
    slots = needed * _SLOTS_A_WORD - np.where(needed == 1, _SHORT_HEAD, _LONG_HEAD)
    slot = _assign_slots(spans, slots, swept) + head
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


class Arithmetic(NamedTuple):
    """How counts are held: as they are, or as logarithms on frontiers where they could overflow."""

    add: np.ufunc
    multiply: np.ufunc
    zero: float
    one: float
    to_log: Callable[[Floats], Floats]
    from_log: Callable[[Floats], Floats]


_PLAIN = Arithmetic(np.add, np.multiply, 0.0, 1.0, np.log, np.exp)
_LOGS = Arithmetic(np.logaddexp, np.add, -np.inf, 0.0, np.asarray, np.asarray)


class Layer(NamedTuple):
    """One step. Its branches are sorted by child."""

    cell: Ints  # of each state: the cell that it decides
    ways: Floats  # of each state: the partial solutions that it stands for
    branch: Ints  # the state that it leaves, plus the number of states if the cell is a mine
    child: Ints  # the state that it leads to: those of the next layer, then those that end here
    endings: slice  # those that end here, among the sweep's endings


class Endings(NamedTuple):
    """Final states: one for each frontier and each number of mines that it can hold."""

    frontier: Ints
    mines: Ints
    log_count: Floats


class Sweep(NamedTuple):
    """The states of some frontiers whose keys are of one kind."""

    layers: list[Layer]
    endings: Endings
    cells: Ints  # the index among all the frontiers' cells of each of the layers' cells
    arithmetic: Arithmetic


def sweep_frontiers(
    frontiers: Frontiers, counts_mines: Bools, budget: Budget, *, patient: bool
) -> list[Sweep]:
    """Sweep all frontiers. Those of a position that goes over its budget are left unfinished.

    Where `counts_mines`, one bool a position, is false, every solution counts as holding no mines.
    That takes fewer states, and is enough where the total cannot matter. Unless `patient`, a
    position that looks quicker to solve as a web is put over its budget at once.
    """
    if not len(frontiers.size):
        return []
    spans = number_spans(frontiers)
    words = key_words(frontiers, spans)
    order = np.arange(len(frontiers.place))
    if words.max() > 1:
        if not patient:
            budget.refuse(_are_webs(frontiers, words > 1, budget))
        wide = (words > 1) & ~budget.exceeded[frontiers.position]
        order = narrower_order(frontiers, wide)
    if (order[1:] < order[:-1]).any():
        frontiers = reordered(frontiers, order)
        spans = number_spans(frontiers)
        words = key_words(frontiers, spans)
    budget.charge(frontiers.position, frontiers.size * (words - 1))  # the tables of wide keys
    kinds = 2 * words + (frontiers.size > _MOST_PLAIN_CELLS)
    kinds[budget.exceeded[frontiers.position]] = 0
    # The seeded draws from a lone position hang on the order of its sweeps.
    if len(counts_mines) > 1 and len(order) <= _MOST_WIDENED_CELLS and _WIDE_KIND in kinds:
        kinds[kinds == _USUAL_KIND] = _WIDE_KIND
    sweeps = []
    for kind in np.bincount(kinds)[1:].nonzero()[0] + 1:
        chosen = kinds == kind
        # Tables for a few frontiers too many cost less than picking out all the others.
        planned = chosen | (kind == _USUAL_KIND)
        part, swept, needed = frontiers.select(planned), chosen[planned], words[planned]
        part_spans = spans if part is frontiers else number_spans(part)
        moves = _plan_moves(part, part_spans, needed, counts_mines[part.position], swept)
        arithmetic = _LOGS if kind % 2 else _PLAIN
        names, cells = planned.nonzero()[0], order[planned[frontiers.frontier]]
        for group in _longest_first(part.size, swept.nonzero()[0]):
            layers, ends, own = _forward(part, group, needed[group], moves, arithmetic, budget)
            endings = ends._replace(frontier=names.take(ends.frontier))
            sweeps.append(Sweep(layers, endings, cells.take(own), arithmetic))
    return sweeps


def _are_webs(frontiers: Frontiers, wide: Bools, budget: Budget) -> Bools:
    """Of each position: whether it is too wide for a quick sweep, and can afford to be a web."""
    has_wide = np.bincount(frontiers.position, wide) > 0
    frontiers = frontiers.select(has_wide[frontiers.position])
    states, cells = (
        np.bincount(frontiers.position, each, len(budget.exceeded))
        for each in (rough_states(frontiers), frontiers.size)
    )
    is_slow = states > np.maximum(_MOST_ROUGH_STATES_A_CELL * cells, _QUICK_ROUGH_STATES)
    return is_slow & affords_web(cells, budget.max_states)


def affords_web(cells: Array, max_states: int) -> Bools:
    """Whether a budget pays for planning the sum of a web of so many cells."""
    return _WEB_STATES_A_CELL * cells <= max_states


def _longest_first(sizes: Ints, frontiers: Ints) -> Iterator[Ints]:
    """Groups of frontiers, in an order that puts the states which end first at the back."""
    longest = int(sizes.max())
    order = frontiers.take(stable_order(longest - sizes.take(frontiers), longest))
    for low in range(0, len(order), 1 << _FRONTIER_BITS):
        yield order[low : low + (1 << _FRONTIER_BITS)]


def _forward(
    frontiers: Frontiers,
    group: Ints,
    costs: Ints,
    moves: Moves,
    arithmetic: Arithmetic,
    budget: Budget,
) -> tuple[list[Layer], Endings, Ints]:
    """Also the cells of the group. They are listed step by step, which keeps each in the cache."""
    sizes, position, words = frontiers.size[group], frontiers.position[group], len(moves.overflow)
    unfinished = (-sizes).searchsorted(-np.arange(sizes[0] + 1))  # before each step
    steps, members = segment_members(unfinished)
    cells = segment_starts(frontiers.size).take(group).take(members) + steps
    moves = Moves(moves.changes.take(cells, 1), moves.headroom.take(cells, 0), *moves[2:])
    member, decided = np.arange(len(group)), 0
    keys = np.zeros((len(group), words), dtype=np.uint64)
    keys[:, 0] = member.view(np.uint64) << _FRONTIER_SHIFT
    counts = np.full(len(group), arithmetic.one)
    layers, end_keys, end_counts, ended = [], [], [], 0
    for going, going_on in pairwise(unfinished.tolist()):
        cell, decided = member + decided, decided + going
        branch, child, keys = _step(keys, cell, moves, budget.allow(position, costs, member, words))
        inherited = np.concatenate((counts, counts)).take(branch)
        merged = fold(arithmetic.add, child, inherited, len(keys), arithmetic.zero)
        member = (keys[:, 0] >> _FRONTIER_SHIFT).view(np.int64)
        cut = int(member.searchsorted(going_on)) if going_on < going else len(keys)
        layers.append(Layer(cell, counts, branch, child, slice(ended, ended + len(keys) - cut)))
        counts = merged
        if going_on < going or not cut:
            ended += len(keys) - cut
            end_keys.append(keys[cut:, 0].copy())
            end_counts.append(merged[cut:])
            keys, member, counts = keys[:cut], member[:cut], merged[:cut]
        if not cut:
            break
    heads = np.concatenate(end_keys)
    mines = heads << np.uint64(_FRONTIER_BITS) >> moves.mines_shift + np.uint64(_FRONTIER_BITS)
    log_counts = arithmetic.to_log(np.concatenate(end_counts))
    ending = group.take((heads >> _FRONTIER_SHIFT).view(np.int64))
    return layers, Endings(ending, mines.view(np.int64), log_counts), cells


def _step(keys: Words, cell: Ints, moves: Moves, allowed: Bools | None) -> tuple[Ints, Ints, Words]:
    """Decide one cell in each state: the branches that live, their children, and the new keys."""
    words = keys.shape[1]
    branched = moves.changes.take(cell, axis=1)
    branched += keys
    broken = branched + moves.headroom.take(cell, axis=0)
    broken |= branched  # a slot that went below 0 has its top bit set too
    broken &= moves.overflow
    lives = np.logical_not(_either_word(broken))
    if allowed is not None:
        lives &= allowed
    branch = lives.ravel().nonzero()[0]
    keys = branched.reshape(-1, words).take(branch, axis=0)
    order = _sortable(keys).argsort(kind="stable")
    keys = keys.take(order, axis=0)
    is_first = np.empty(len(keys), dtype=bool)  # of the one or two branches into a child
    is_first[:1], is_first[1:] = True, _either_word(keys[1:] != keys[:-1])
    child = is_first.astype(np.int64)
    child[:1] = 0
    merged = keys.take(is_first.nonzero()[0], axis=0)
    return branch.take(order), np.add.accumulate(child, out=child), merged


def _either_word(words: Array) -> Array:
    """OR over the last axis, whose length is a power of two. `any` is slow on so short an axis."""
    while words.shape[-1] > 1:
        words = words[..., ::2] | words[..., 1::2]
    return words[..., 0]


def _sortable(keys: Words) -> Array:
    """One value a key, in the keys' order: the word itself, or the bytes of all the words."""
    if keys.shape[1] == 1:
        return keys.ravel()
    return keys.astype(">u8").view(f"S{8 * keys.shape[1]}").ravel()


def all_endings(sweeps: list[Sweep]) -> Endings:
    """The endings of all `sweeps`, end to end."""
    if len(sweeps) == 1:
        return sweeps[0].endings
    none = Endings(np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int64), np.empty(0))
    return Endings(*map(np.concatenate, zip(none, *(s.endings for s in sweeps), strict=True)))


def split_by_sweep(sweeps: list[Sweep], values: Array) -> Iterator[tuple[Sweep, Array]]:
    """Each sweep with its part of `values`, whose last axis follows `all_endings`."""
    low = 0
    for sweep in sweeps:
        yield sweep, values[..., low : (low := low + len(sweep.endings.mines))]


def cell_shares(sweeps: list[Sweep], log_chances: Floats, cells: int) -> Floats:
    """The chance that each cell is safe and that it is a mine, (2, cells), given each ending's.

    A share is 0 only if no ending with a chance leads through it.
    """
    shares = np.zeros((2, cells))
    for sweep, chances in split_by_sweep(sweeps, log_chances):
        found = _backward(sweep, sweep.arithmetic.from_log(chances - sweep.endings.log_count))
        if sweep.arithmetic is _LOGS:
            found = np.where(found > -np.inf, np.exp(np.maximum(found, -700)), 0)
        shares[0][sweep.cells], shares[1][sweep.cells] = found
    return shares


def _backward(sweep: Sweep, end_weights: Floats) -> Floats:
    """The weight of the solutions in which each cell is safe, and a mine."""
    add, multiply, zero = sweep.arithmetic[:3]
    safe_shares, mine_shares = shares = np.full((2, len(sweep.cells)), zero)
    ahead = end_weights[:0]  # of each state: the weight of all the ways to finish it
    for layer in reversed(sweep.layers):
        flows = np.empty((2, len(layer.cell)))
        flows.fill(zero)
        if layer.endings.start < layer.endings.stop:
            ahead = np.concatenate([ahead, end_weights[layer.endings]])
        flows.ravel()[layer.branch] = ahead.take(layer.child)
        if_safe, if_mine = flows[0], flows[1]
        ahead = add(if_safe, if_mine)
        multiply(flows, layer.ways, out=flows)
        add.at(safe_shares, layer.cell, if_safe)
        add.at(mine_shares, layer.cell, if_mine)
    return shares


def last_cells(sweeps: list[Sweep], frontiers: Frontiers) -> Ints:
    """The last cell that the sweep reached in each frontier."""
    last = segment_starts(frontiers.size)
    for sweep in sweeps:
        for layer in sweep.layers:
            cells = sweep.cells[layer.cell]
            last[frontiers.frontier[cells]] = cells
    return last
