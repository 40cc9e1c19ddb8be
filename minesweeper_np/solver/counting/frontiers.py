"""The frontiers of a stack: the groups of undecided cells that share numbers.

Frontiers are independent but for the total of mines. They are the connected components of one
sparse graph of cells and numbers. Each is put in breadth-first order from one of its ends, so that
a sweep along it has few numbers half-counted at any time.

Breadth-first search walks all the branches of a frontier abreast, and their states multiply. In
`narrower_order`, the half-counted number that adds the fewest others is always finished next, so a
branch tends to close before another opens. That takes a step in Python for each number, which only
a frontier too wide for one word repays: about one in a thousand in expert games.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    fold,
    segment_starts,
    stable_order,
    sums,
)
from minesweeper_np.core.regions import lowest_linked
from minesweeper_np.solver.counting.single_numbers import UNDECIDED, Settled

_MOST_CELLS, _MOST_HALF_COUNTED = 5000, 40  # past these no order brings a frontier within reach
_MOST_CELLS_A_POSITION = 50_000  # keeps a refusal prompt
_STATES_A_NUMBER = 1.5  # roughly the factor that each half-counted number adds


class Frontiers(NamedTuple):
    """Frontiers in the order of their first cells. Their cells lie end to end, in sweep order."""

    position: Ints  # of each frontier
    size: Ints  # of each frontier, in cells
    place: Ints  # of each cell, in the bordered array
    frontier: Ints  # of each cell
    missing: Ints  # of each number: its mines among these cells, 1 to 7
    degree: Ints  # of each number: its cells, 2 to 8
    link_number: Ints  # a link joins a number to a cell; they are sorted by number
    link_cell: Ints

    def select(self, chosen: Bools) -> "Frontiers":
        """The chosen frontiers alone, in the same order."""
        if chosen.all():
            return self
        cells = chosen[self.frontier]
        links = cells[self.link_cell]
        numbers = links[segment_starts(self.degree)]
        size, degree = self.size[chosen], self.degree[numbers]
        return Frontiers(
            self.position[chosen],
            size,
            self.place[cells],
            np.arange(len(size)).repeat(size),
            self.missing[numbers],
            degree,
            np.arange(len(degree)).repeat(degree),
            (cells.cumsum() - 1)[self.link_cell[links]],
        )


def find_frontiers(settled: Settled) -> Frontiers:
    """The frontiers of positions whose numbers can each be met."""
    grid = settled.grid
    is_open = settled.is_number & (settled.undecided != 0)
    numbers = is_open.nonzero()[0]
    if not len(numbers):
        return Frontiers(*[numbers] * len(Frontiers._fields))
    around = grid.around(numbers)
    links = (settled.cells == UNDECIDED).take(around).ravel().nonzero()[0]
    is_linked = np.zeros(len(is_open), dtype=bool)
    is_linked[linked := around.take(links)] = True
    cells = is_linked.nonzero()[0]
    index = np.empty(len(is_open), dtype=np.int32)
    index[cells] = np.arange(len(cells))
    link_cell = index.take(linked).astype(np.int64)
    return join_frontiers(
        cells, cells // grid.stride, settled.missing[numbers], links // around.shape[1], link_cell
    )


def join_frontiers(
    place: Ints, position: Ints, missing: Array, number: Ints, cell: Ints, thrifty: bool = False
) -> Frontiers:
    """The frontiers of some cells, each with a place and a position, and of their numbers.

    Each link has a `number`, in ascending order, and a `cell`. `thrifty` sweeps each frontier from
    its first cell. On small boards, seeking an end costs more.
    """
    degree = np.bincount(number)
    frontier, firsts = _label(number, cell, len(degree), len(place))
    graph, count = _graph(len(place), degree, cell, firsts), len(firsts)
    order = _search(graph, len(place))
    if not thrifty:  # search again, from the cell that was reached last
        last_visits = fold(np.maximum, frontier.take(order), np.arange(len(order)), count, 0)
        graph.indices[-count:] = order.take(last_visits)
        order = _search(graph, len(place))
    order = order.take(stable_order(frontier.take(order), count))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return Frontiers(
        position.take(firsts),
        np.bincount(frontier),
        place.take(order),
        frontier.take(order),
        missing.astype(np.int64),
        degree,
        number,
        rank.take(cell),
    )


def with_cells_fixed(frontiers: Frontiers, is_fixed: Bools, is_mine: Bools) -> Frontiers:
    """The frontiers of one position, cut at some cells. Each of those gets a number of its own."""
    stays, fixed = ~is_fixed[frontiers.link_cell], is_fixed.nonzero()[0]
    found = np.bincount(frontiers.link_number, is_mine[frontiers.link_cell])
    missing = np.append(frontiers.missing - found, is_mine[fixed])
    number = np.append(frontiers.link_number[stays], len(found) + np.arange(len(fixed)))
    cell = np.append(frontiers.link_cell[stays], fixed)
    kept, number = np.unique(number, return_inverse=True)
    return join_frontiers(frontiers.place, 0 * frontiers.place, missing[kept], number, cell)


def _label(number: Ints, cell: Ints, numbers: int, cells: int) -> tuple[Ints, Ints]:
    """The frontier of each cell, and the first cell of each frontier."""
    # Joining the numbers, which are fewer than the cells, takes half the time of SciPy's search.
    index, any_number = np.arange(cells), np.empty(cells, dtype=np.int64)
    any_number[cell] = number
    root = lowest_linked(numbers, any_number.take(cell), number).take(any_number)
    first = fold(np.minimum, root, index, numbers, cells).take(root)
    firsts = (first == index).nonzero()[0]
    index[firsts] = np.arange(len(firsts))
    return index.take(first), firsts


def _graph(cells: int, degree: Ints, cell: Ints, origins: Ints) -> csr_array:
    """The nodes are the cells, the numbers, and a root that is linked to each origin."""
    targets = np.concatenate([cell, origins], dtype=np.int32)
    bounds = np.zeros(cells + len(degree) + 2, dtype=np.int32)
    bounds[cells + 1 : -1], bounds[-1] = degree.cumsum(), len(targets)
    return csr_array((np.ones(len(targets)), targets, bounds), shape=(len(bounds) - 1,) * 2)


def _search(graph: csr_array, cells: int) -> Ints:
    """The cells in breadth-first order, from the origins of all the frontiers at once."""
    root = graph.shape[0] - 1
    nodes = breadth_first_order(graph, root, directed=False, return_predecessors=False)
    return nodes.compress(nodes < cells).astype(np.int64)


class NumberSpans(NamedTuple):
    """When each number is half-counted, with the numbers in the order that they open."""

    number: Ints
    first: Ints  # its first cell
    last: Ints
    frontier: Ints


def number_spans(frontiers: Frontiers) -> NumberSpans:
    numbers, cells = len(frontiers.degree), len(frontiers.place)
    first = fold(np.minimum, frontiers.link_number, frontiers.link_cell, numbers, cells)
    last = fold(np.maximum, frontiers.link_number, frontiers.link_cell, numbers, 0)
    order = first.argsort(kind="stable")
    first = first[order]
    return NumberSpans(order, first, last[order], frontiers.frontier[first])


def narrower_order(frontiers: Frontiers, wide: Bools) -> Ints:
    """An order of all the cells that moves only those of `wide` frontiers, and only for a gain."""
    order = np.arange(len(frontiers.place))
    chosen = wide & (frontiers.size <= _MOST_CELLS)
    in_position = np.bincount(frontiers.position, frontiers.size * chosen)
    chosen &= in_position[frontiers.position] <= _MOST_CELLS_A_POSITION
    if chosen.any():
        part, cells = frontiers.select(chosen), chosen[frontiers.frontier].nonzero()[0]
        greedy = _greedy_order(part)
        gains = rough_states(reordered(part, greedy)) < rough_states(part)
        order[cells] = np.where(gains[part.frontier], cells[greedy], cells)
    return order


def reordered(frontiers: Frontiers, order: Ints) -> Frontiers:
    """`frontiers` with their cells in `order`, which keeps each within its frontier."""
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return frontiers._replace(place=frontiers.place[order], link_cell=rank[frontiers.link_cell])


def rough_states(frontiers: Frontiers) -> Floats:
    """About how many states the sweep of each frontier takes."""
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
