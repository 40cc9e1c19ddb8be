"""A better order for the few frontiers that breadth-first search leaves wide.

Breadth-first search walks all the branches of a frontier abreast, and their states multiply. Here
the half-counted number that adds the fewest others is always finished next, so a branch tends to
close before another opens. That takes a step in Python for each number, which only a frontier too
wide for one word repays: about one in a thousand in expert games.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Floats, Ints, segment_starts, sums
from minesweeper_np.solver.exact.frontiers import Frontiers
from minesweeper_np.solver.exact.state_packing import number_spans

_MOST_CELLS, _MOST_HALF_COUNTED = 5000, 40  # past these no order brings a frontier within reach
_MOST_CELLS_A_POSITION = 50_000  # keeps a refusal prompt
_STATES_A_NUMBER = 1.5  # roughly the factor that each half-counted number adds
_STATES_PER_SEARCHED_CELL = 100  # as many are swept in the time that the search spends on a cell


def narrower_order(frontiers: Frontiers, wide: Bools, *, thrifty: bool = False) -> Ints:
    """An order of all the cells that moves only those of `wide` frontiers, and only for a gain."""
    order = np.arange(len(frontiers.place))
    chosen = wide & (frontiers.size <= _MOST_CELLS)
    if thrifty and chosen.any():
        part = frontiers.select(chosen)
        chosen[chosen.nonzero()[0]] = _rough_states(part) > _STATES_PER_SEARCHED_CELL * part.size
    in_position = np.bincount(frontiers.position, frontiers.size * chosen)
    chosen &= in_position[frontiers.position] <= _MOST_CELLS_A_POSITION
    if chosen.any():
        part, cells = frontiers.select(chosen), chosen[frontiers.frontier].nonzero()[0]
        greedy = _greedy_order(part)
        gains = _rough_states(reordered(part, greedy)) < _rough_states(part)
        order[cells] = np.where(gains[part.frontier], cells[greedy], cells)
    return order


def reordered(frontiers: Frontiers, order: Ints) -> Frontiers:
    """`frontiers` with their cells in `order`, which keeps each within its frontier."""
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return frontiers._replace(place=frontiers.place[order], link_cell=rank[frontiers.link_cell])


def _rough_states(frontiers: Frontiers) -> Floats:
    spans, cells = number_spans(frontiers), len(frontiers.place)
    changes = np.bincount(spans.first, minlength=cells) - np.bincount(spans.last, minlength=cells)
    states = _STATES_A_NUMBER ** np.minimum(changes.cumsum(), 1000)
    return sums(frontiers.frontier, states, len(frontiers.size))


def _greedy_order(frontiers: Frontiers) -> Ints:
    numbers_of: list[list[int]] = [[] for _ in frontiers.place]
    cells_of: list[list[int]] = [[] for _ in frontiers.degree]
    links = zip(frontiers.link_number.tolist(), frontiers.link_cell.tolist(), strict=True)
    for number, cell in links:
        numbers_of[cell].append(number)
        cells_of[number].append(cell)
    order = np.arange(len(frontiers.place))
    for first, size in zip(segment_starts(frontiers.size), frontiers.size, strict=True):
        walk = _walk(int(first), numbers_of, cells_of)
        if len(walk) == size:
            order[first : first + size] = walk
    return order


def _walk(first: int, numbers_of: list[list[int]], cells_left: list[list[int]]) -> list[int]:
    """The cells of one frontier from `first`, cut short if it is hopeless. Empties `cells_left`."""
    walk: list[int] = []
    half_counted: dict[int, None] = {}  # in the order that they opened

    def cost(number: int) -> tuple[int, int]:
        cells = cells_left[number]
        opened = {other for cell in cells for other in numbers_of[cell]}.difference(half_counted)
        return len(opened), len(cells)

    cells = [first]
    while cells and len(half_counted) <= _MOST_HALF_COUNTED:
        for cell in cells:
            walk.append(cell)
            for number in numbers_of[cell]:
                cells_left[number].remove(cell)
                half_counted[number] = None
                if not cells_left[number]:
                    del half_counted[number]
        cells = cells_left[min(reversed(half_counted), key=cost)].copy() if half_counted else []
    return walk
