"""One small position, in plain Python.

A position from an expert game has about 20 frontier cells and 100 states, and the stages take some
700 NumPy calls to get through them. Alone, it is solved several times as fast by plain loops.

A position must get the same result, to the bit, alone and in a stack. So these loops follow
`frontiers`, `sweep` and `totals` in every order that can change a rounding, and leave to them any
position that is large, inconsistent or near a floor.
"""

from collections import deque
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from minesweeper_np.core.arrays import Bytes, Floats
from minesweeper_np.core.topology import Topology
from minesweeper_np.solver.counting.constraints import mine_chances
from minesweeper_np.solver.counting.single_numbers import (
    KNOWN_MINE,
    UNDECIDED,
    Settled,
    settle_singles,
)

_MOST_BOARD_CELLS = 10_000
_MOST_NUMBERS, _MOST_CELLS, _MOST_STATES = 100, 120, 1500  # past these, NumPy is as quick
_MOST_SPREAD = 62  # of the mines in all the frontiers; `totals` sums longer pairs in its own way
_LEAST_LOG_WAYS = -130.0  # with `_MOST_CELLS`, keeps every weight above the floor

# A key of one word, without the frontier: the mines used, and then eleven slots of four bits.
_MINES_SHIFT = 44
_SLOTS = [1 << shift for shift in range(_MINES_SHIFT - 4, -1, -4)]
_OVERFLOW, _FULL = 8 * sum(_SLOTS), 7 * sum(_SLOTS)

_Links = dict[int, list[int]]  # from the place of each cell to its numbers, or the other way


class _Declined(Exception):
    """The position is left to the stages."""


class _Layer(NamedTuple):
    """The decision of one cell."""

    states: list[tuple[int, float]]  # sorted keys, each with its count of partial solutions
    if_safe: int  # added to a key
    if_mine: int


class _Frontier(NamedTuple):
    cells: list[int]
    layers: list[_Layer]
    mines: list[int]  # of each ending, ascending
    counts: list[float]


def solve_alone(
    view: Bytes, mines: int, trust_flags: bool, max_states: int, topology: Topology
) -> tuple[Floats, float] | None:
    """The probabilities of one checked view and the log of its layouts; None if it is declined."""
    if view.size > _MOST_BOARD_CELLS:
        return None
    settled = settle_singles(view[np.newaxis], topology, trust_flags=trust_flags)
    grid, cells = settled[:2]
    is_mine, is_undecided = cells == KNOWN_MINE, cells == UNDECIDED
    try:
        frontiers = _sweep_all(settled, min(max_states, _MOST_STATES))
        places = [cell for frontier in frontiers for cell in frontier.cells]
        interior = int(np.count_nonzero(is_undecided)) - len(places)
        left = mines - int(np.count_nonzero(is_mine))
        end_weights, shares, log_layouts = _weigh(frontiers, left, interior)
    except _Declined:
        return None
    for frontier, weights in zip(frontiers, end_weights, strict=True):
        shares += _backward(frontier, weights)
    chances = mine_chances(np.array(shares).reshape(-1, 2).T)
    by_place = np.where(is_undecided, chances[0], is_mine)
    by_place[places] = chances[1:]
    return grid.unpad(by_place)[0].copy(), log_layouts


def _sweep_all(settled: Settled, states_left: int) -> list[_Frontier]:
    """The frontiers in the order of their first cells, each swept from one of its ends."""
    grid, cells, is_number, missing, undecided = settled
    numbers = (is_number & (missing | undecided).astype(bool)).nonzero()[0]
    if len(numbers) > _MOST_NUMBERS:
        raise _Declined
    known, needs = cells.tobytes(), missing.tobytes()
    cells_of: _Links = {}
    numbers_of: _Links = {}
    for number, around in zip(numbers.tolist(), grid.around(numbers).tolist(), strict=True):
        cells_of[number] = own = [cell for cell in around if known[cell] == UNDECIDED]
        if needs[number] > len(own):
            raise _Declined
        for cell in own:
            numbers_of.setdefault(cell, []).append(number)
    if len(numbers_of) > _MOST_CELLS:
        raise _Declined
    frontiers, swept = [], set[int]()
    for first in sorted(numbers_of):
        if first not in swept:
            end = _breadth_first(first, numbers_of, cells_of)[-1]
            order = _breadth_first(end, numbers_of, cells_of)
            swept.update(order)
            frontier, states_left = _forward(order, numbers_of, cells_of, needs, states_left)
            frontiers.append(frontier)
    return frontiers


def _breadth_first(origin: int, numbers_of: _Links, cells_of: _Links) -> list[int]:
    order, seen = [origin], {origin}
    for cell in order:
        for number in numbers_of[cell]:
            if number not in seen:
                seen.add(number)
                for other in cells_of[number]:
                    if other not in seen:
                        seen.add(other)
                        order.append(other)
    return order


def _forward(
    order: list[int], numbers_of: _Links, cells_of: _Links, needs: bytes, states_left: int
) -> tuple[_Frontier, int]:
    free, held = deque(_SLOTS), dict[int, int]()  # slots; `held` is in the order of opening
    states, layers, cells_left = [(0, 1.0)], [], 0
    for cell in order:
        if_safe = touched = 0
        for number in numbers_of[cell]:
            if number not in held:
                if not free:
                    raise _Declined
                held[number] = slot = free.popleft()
                if_safe += needs[number] * slot
                cells_left += len(cells_of[number]) * slot
            touched += held[number]
        cells_left -= touched
        for number in [number for number, slot in held.items() if not cells_left & 15 * slot]:
            free.append(held.pop(number))
        if_mine, headroom = if_safe - touched + (1 << _MINES_SHIFT), _FULL - cells_left
        layers.append(_Layer(states, if_safe, if_mine))
        children: dict[int, float] = {}
        for key, ways in states:
            child = key + if_safe
            if not (child + headroom | child) & _OVERFLOW:
                children[child] = children.get(child, 0.0) + ways
            child = key + if_mine
            if not (child + headroom | child) & _OVERFLOW:
                children[child] = children.get(child, 0.0) + ways
        states_left -= len(states)
        if states_left < 0 or not children:
            raise _Declined
        states = sorted(children.items())
    mines, counts = [key >> _MINES_SHIFT for key, _ in states], [ways for _, ways in states]
    return _Frontier(order, layers, mines, counts), states_left


def _backward(frontier: _Frontier, end_weights: list[float]) -> list[float]:
    """The weights of safe and of a mine, for each cell in turn."""
    ahead = {mines << _MINES_SHIFT: w for mines, w in zip(frontier.mines, end_weights, strict=True)}
    shares: list[float] = []
    for states, if_safe, if_mine in reversed(frontier.layers):
        weight_of, ahead, safe, mine = ahead.get, {}, 0.0, 0.0
        for key, ways in states:
            by_safe, by_mine = weight_of(key + if_safe, 0.0), weight_of(key + if_mine, 0.0)
            ahead[key] = by_safe + by_mine
            safe += by_safe * ways
            mine += by_mine * ways
        shares += mine, safe
    return shares[::-1]


def _weigh(
    frontiers: list[_Frontier], mines: int, interior: int
) -> tuple[list[list[float]], list[float], float]:
    """The weight of each solution by its ending, an interior cell's shares, and the log count."""
    log_counts = _each(np.log, [frontier.counts for frontier in frontiers])
    peaks = list(map(max, log_counts))
    below = [[log - peak for log in logs] for logs, peak in zip(log_counts, peaks, strict=True)]
    chances = _each(np.exp, below)
    varying = [index for index, logs in enumerate(below) if len(logs) > 1]
    leaves = []
    for index in varying:
        held = frontiers[index].mines
        leaves.append(leaf := [0.0] * (held[-1] - held[0] + 1))
        for used, chance in zip(held, chances[index], strict=True):
            leaf[used - held[0]] = chance
    if sum(map(len, leaves)) - len(leaves) > _MOST_SPREAD:
        raise _Declined
    root, log_scale, levels = _multiply_all(leaves or [[1.0]])
    spare = mines - sum(frontier.mines[0] for frontier in frontiers)
    binomials, log_peak = _interior_ways(len(root), spare, interior)
    total = safe = mine = 0.0
    for inside, coefficient, binomial in zip(count(spare, -1), root, binomials, strict=False):
        total += (weight := coefficient * binomial)
        safe += weight * (interior - inside)
        mine += weight * inside
    if not total:
        raise _Declined
    for index, outside in zip(varying, _outside_weights(levels, binomials), strict=False):
        held = frontiers[index].mines
        weights = [c * outside[n - held[0]] for n, c in zip(held, chances[index], strict=True)]
        most = max(weights)
        chances[index] = [weight / most for weight in weights]
    with np.errstate(divide="ignore"):
        [log_total], *logs = _each(np.log, [[total], *chances])
    pairs = zip(logs, log_counts, strict=True)
    end_weights = _each(np.exp, [[a - b for a, b in zip(*pair, strict=True)] for pair in pairs])
    return end_weights, [safe, mine], max(log_total + log_peak + log_scale + _in_order(peaks), 0.0)


def _each(function: np.ufunc, lists: list[list[float]]) -> list[list[float]]:
    """`function` of every value. NumPy's own, because `math` may round it another way."""
    results = function([value for values in lists for value in values]).tolist()
    end = 0
    return [results[end : (end := end + len(values))] for values in lists]


def _in_order(values: list[float]) -> float:
    """A sum from left to right. The built-in one compensates for rounding."""
    return [0.0, *accumulate(values)][-1]


def _multiply_all(factors: list[list[float]]) -> tuple[list[float], float, list[list[list[float]]]]:
    log_scale, levels = 0.0, []
    while len(factors) > 1:
        levels.append(level := factors + [[1.0]] * (len(factors) % 2))
        factors, peaks = [], []
        for left, right in zip(level[::2], level[1::2], strict=True):
            product = [0.0] * (len(left) + len(right) - 1)
            for low, a in enumerate(left):
                for index, b in enumerate(right, low):
                    product[index] += a * b
            peaks.append(peak := max(product))
            factors.append([value / peak for value in product])
        log_scale += _in_order(np.log(peaks).tolist())
    return factors[0], log_scale, levels


def _outside_weights(levels: list[list[list[float]]], root: list[float]) -> list[list[float]]:
    weights = [root]
    for level in reversed(levels):
        products, weights = weights, []
        for above, left, right in zip(products, level[::2], level[1::2], strict=False):
            to_left, to_right = [0.0] * len(left), [0.0] * len(right)
            for i, a in enumerate(left):
                for j, b in enumerate(right):
                    to_left[i] += above[i + j] * b
                    to_right[j] += above[i + j] * a
            weights += to_left, to_right
    return weights


def _interior_ways(length: int, spare: int, interior: int) -> tuple[list[float], float]:
    most, fewest = min(spare, interior), max(spare - length + 1, 0)  # of the mines inside
    if most < fewest:
        raise _Declined
    ratios = [(inside + 1) / (interior - inside) for inside in range(most - 1, fewest - 1, -1)]
    logs = [0.0, *accumulate(np.log(ratios).tolist())]
    peak = max(logs)
    if min(logs) - peak < _LEAST_LOG_WAYS:
        raise _Declined
    ways = [0.0] * (spare - most) + np.exp([log - peak for log in logs]).tolist()
    cells, mined, safe = gammaln([interior + 1.0, most + 1.0, interior - most + 1.0]).tolist()
    return ways + [0.0] * (length - len(ways)), cells - mined - safe + peak
