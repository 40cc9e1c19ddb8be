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
from scipy.sparse.csgraph import breadth_first_order, connected_components

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints, fold, segment_starts, sums
from minesweeper_np.solver.counting.single_numbers import UNDECIDED, Settled

_MOST_CELLS, _MOST_HALF_COUNTED = 5000, 40  # past these no order brings a frontier within reach
_MOST_CELLS_A_POSITION = 50_000  # keeps a refusal prompt
_STATES_A_NUMBER = 1.5  # roughly the factor that each half-counted number adds
_STATES_PER_SEARCHED_CELL = 100  # as many are swept in the time that the search spends on a cell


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


class Links(NamedTuple):
    """The links as a graph, whose nodes are the cells and then the numbers."""

    number: Ints  # of each link, ascending
    to_cells: Array  # int32: the cell of each link
    cell_degree: Ints  # of each cell: its numbers
    to_numbers: Array  # int32: the nodes of the numbers of each cell in turn


def find_frontiers(settled: Settled) -> Frontiers:
    """The frontiers of positions whose numbers can each be met."""
    grid = settled.grid
    is_open = settled.is_number & (settled.undecided != 0)
    numbers = is_open.nonzero()[0]
    if not len(numbers):
        return Frontiers(*[numbers] * len(Frontiers._fields))
    link_number, linked = _links(grid.around(numbers), settled.cells == UNDECIDED)
    is_linked = np.zeros(len(is_open), dtype=bool)
    is_linked[linked] = True
    cells = is_linked.nonzero()[0]
    back_cell, back_linked = _links(grid.around(cells), is_open)

    node_at = np.empty(len(is_open), dtype=np.int32)
    node_at[cells] = np.arange(len(cells))
    node_at[numbers] = np.arange(len(cells), len(cells) + len(numbers))
    links = Links(link_number, node_at[linked], np.bincount(back_cell), node_at[back_linked])
    missing, degree = settled.missing[numbers], settled.undecided[numbers]
    return join_frontiers(cells, cells // grid.stride, missing, degree, links)


def join_frontiers(
    place: Ints, position: Ints, missing: Array, degree: Array, links: Links, thrifty: bool = False
) -> Frontiers:
    """The frontiers of some cells, each with a place and a position, and of their numbers.

    `thrifty` sweeps each from its first cell. On small boards, seeking an end costs more.
    """
    degree = degree.astype(np.int64)
    graph = _graph(links.cell_degree, links.to_numbers, degree, links.to_cells)
    frontier, firsts = _label(graph, len(place))
    order = _sweep_order(graph, frontier, firsts if thrifty else _ends(graph, frontier, firsts))
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return Frontiers(
        position[firsts],
        np.bincount(frontier),
        place[order],
        frontier[order],
        missing.astype(np.int64),
        degree,
        links.number,
        rank.take(links.to_cells),
    )


def with_cells_fixed(frontiers: Frontiers, is_fixed: Bools, is_mine: Bools) -> Frontiers:
    """The frontiers of one position, cut at some cells. Each of those gets a number of its own."""
    stays, fixed = ~is_fixed[frontiers.link_cell], is_fixed.nonzero()[0]
    found = np.bincount(frontiers.link_number, is_mine[frontiers.link_cell])
    missing = np.append(frontiers.missing - found, is_mine[fixed])
    number = np.append(frontiers.link_number[stays], len(found) + np.arange(len(fixed)))
    cell = np.append(frontiers.link_cell[stays], fixed).astype(np.int32)
    kept, number, degree = np.unique(number, return_inverse=True, return_counts=True)
    to_numbers = (number[cell.argsort(kind="stable")] + len(is_fixed)).astype(np.int32)
    links, position = Links(number, cell, np.bincount(cell), to_numbers), 0 * frontiers.place
    return join_frontiers(frontiers.place, position, missing[kept], degree, links)


def _links(around: Ints, is_target: Bools) -> tuple[Ints, Ints]:
    """Each pair of a row of `around` and the place of a target in it."""
    hits = is_target.take(around).ravel().nonzero()[0]
    return hits // around.shape[1], around.take(hits)


def _graph(cell_degree: Ints, to_numbers: Array, degree: Ints, to_cells: Array) -> csr_array:
    """The nodes are the cells, the numbers, and a root with a one-way edge for each cell."""
    cells = len(cell_degree)
    targets = np.concatenate([to_numbers, to_cells, np.arange(cells, dtype=np.int32)])
    bounds = np.concatenate([[0], cell_degree, degree, [cells]]).cumsum(dtype=np.int32)
    nodes = len(bounds) - 1
    return csr_array((np.broadcast_to(1.0, len(targets)), targets, bounds), shape=(nodes, nodes))


def _label(graph: csr_array, cells: int) -> tuple[Ints, Ints]:
    """The frontier of each cell, and the first cell of each frontier."""
    # Links run both ways, so strong components are the plain ones, and need no transpose.
    count, labels = connected_components(graph, connection="strong")
    cell_labels, index = labels[:cells].astype(np.int64), np.arange(cells)
    first = fold(np.minimum, cell_labels, index, count, cells)[cell_labels]
    is_first = first == index
    return (is_first.cumsum() - 1)[first], is_first.nonzero()[0]


def _search_from(graph: csr_array, frontier: Ints, origins: Ints) -> Ints:
    """The cells in breadth-first order, from one origin in each frontier at once."""
    graph.indices[-len(frontier) :] = origins[frontier]  # the root's edges
    nodes = breadth_first_order(graph, graph.shape[0] - 1, return_predecessors=False)
    return nodes.compress(nodes < len(frontier)).astype(np.int64)


def _ends(graph: csr_array, frontier: Ints, firsts: Ints) -> Ints:
    """The cell of each frontier that is farthest from its first."""
    outward = _search_from(graph, frontier, firsts)
    last_visits = fold(np.maximum, frontier[outward], np.arange(len(outward)), len(firsts), 0)
    ends: Ints = outward[last_visits]
    return ends


def _sweep_order(graph: csr_array, frontier: Ints, origins: Ints) -> Ints:
    """The cells by frontier, each searched from its origin."""
    inward = _search_from(graph, frontier, origins)
    # NumPy sorts 16-bit keys by radix.
    keys = frontier[inward].astype(np.min_scalar_type(len(origins)))
    return inward[keys.argsort(kind="stable")]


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


def narrower_order(frontiers: Frontiers, wide: Bools, *, thrifty: bool = False) -> Ints:
    """An order of all the cells that moves only those of `wide` frontiers, and only for a gain."""
    order = np.arange(len(frontiers.place))
    chosen = wide & (frontiers.size <= _MOST_CELLS)
    if thrifty and chosen.any():
        part = frontiers.select(chosen)
        chosen[chosen.nonzero()[0]] = rough_states(part) > _STATES_PER_SEARCHED_CELL * part.size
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
