"""The layouts that fit a position: all of them, or uniform samples.

Both choose how many mines each frontier holds, and then walk back through the sweep's layers. Every
state was reached from the start, so no walk meets a dead end.
"""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np

from minesweeper_np.engine.arrays import Bools, Floats, Ints
from minesweeper_np.engine.checks import as_int, as_seed, check_dense_size
from minesweeper_np.engine.errors import TooComplex
from minesweeper_np.solver.exact.counting import Solution
from minesweeper_np.solver.exact.products import Level
from minesweeper_np.solver.exact.single_numbers import KNOWN_MINE, UNDECIDED
from minesweeper_np.solver.exact.sweep import split_by_sweep
from minesweeper_np.solver.positions import as_positions
from minesweeper_np.solver.ragged import segment_members, segment_starts, sums

_CELLS_AT_ONCE = 1 << 21
# Given some walkers and the log counts behind the two branches into their states: take the second?
_Chooser = Callable[[Ints, Floats, Floats], Bools]


def list_layouts(
    view: object,
    mines: object,
    *,
    limit: int = 10_000,
    trust_flags: bool = False,
    max_states: int | None = None,
) -> Bools:
    """Every layout that fits one position, as bool (layouts, rows, cols), in no stated order.

    Raises `TooComplex` if there are more than `limit`, and otherwise as `probabilities` does.

    >>> list_layouts([[9, 1, 9, 9]], 1).sum(axis=0)
    array([[1, 0, 1, 0]])
    """
    limit = as_int(limit, "limit", 1, 2**62)
    ((_, solution),) = as_positions(view, mines, trust_flags, max_states, (2,)).solve_exactly()
    log_count = float(solution.totals.log_layouts[0])
    if log_count > math.log(limit + 0.5):
        found = f"{math.exp(log_count):,.0f}" if log_count < 25 else _power_of_ten(log_count)
        raise TooComplex(f"{found} layouts fit the position, more than limit={limit:,}")
    check_dense_size((round(math.exp(log_count)), *solution.deduction.grid[1:]))
    return _all_layouts(solution)


def sample_layouts(
    view: object,
    mines: object,
    count: int,
    *,
    seed: int | None = None,
    trust_flags: bool = False,
    max_states: int | None = None,
) -> Bools:
    """Independent, uniform draws of the layouts that fit one position: bool (count, rows, cols).

    Raises as `probabilities` does.

    >>> sample_layouts([[1, 9, 9, 9]], 2, 100, seed=0)[:, 0, :2].mean(axis=0)
    array([0., 1.])
    """
    given = as_positions(view, mines, trust_flags, max_states, (2,))
    shape = (as_int(count, "count"), *given.views.shape[1:])
    check_dense_size(shape)
    rng = np.random.default_rng(as_seed(seed))
    ((_, solution),) = given.solve_exactly()
    layouts = np.empty(shape, dtype=bool)
    step = max(_CELLS_AT_ONCE // given.views.size, 1)
    for low in range(0, len(layouts), step):
        layouts[low : low + step] = _draw_layouts(solution, min(step, len(layouts) - low), rng)
    return layouts


def _power_of_ten(log_count: float) -> str:
    return f"about 10^{log_count / math.log(10):.0f}"


def _walk_back(solution: Solution, ending: Ints, row: Ints, choose: _Chooser) -> Bools:
    """Walk from each `ending` to the start, marking the mines on its `row`: (rows, cells)."""
    table = np.zeros((row.max(initial=0) + 1, len(solution.frontiers.place)), dtype=bool)
    by_ending = ending.argsort()
    sorted_endings = ending[by_ending]
    for sweep, names in split_by_sweep(solution.sweeps, np.arange(len(solution.endings.mines))):
        walkers = states = np.empty(0, dtype=np.int64)
        states_ahead = 0
        for layer in reversed(sweep.layers):
            if len(own := names[layer.endings]):
                joining = slice(*sorted_endings.searchsorted([own[0], own[-1] + 1]))
                walkers = np.concatenate([walkers, by_ending[joining]])
                states = np.concatenate([states, sorted_endings[joining] - own[0] + states_ahead])
            states_ahead = len(layer.cell)
            branches = np.bincount(layer.child)
            taken = segment_starts(branches)[states]
            forks = (branches[states] == 2).nonzero()[0]
            counts = layer.ways[layer.branch[taken[forks] + [[0], [1]]] % states_ahead]
            taken[forks] += choose(walkers[forks], *sweep.arithmetic.to_log(counts))
            is_mine, states = np.divmod(layer.branch[taken], states_ahead)
            table[row[walkers], sweep.cells[layer.cell[states]]] = is_mine
    return table


def _assemble(solution: Solution, on_frontiers: Bools, inside: Bools) -> Bools:
    """Layouts from their frontier cells and their interior cells, a row each."""
    grid, cells = solution.deduction[:2]
    known, frontier = grid.unpad(cells).ravel(), grid.stack_index(solution.frontiers.place)
    is_interior = known == UNDECIDED
    is_interior[frontier] = False
    layouts = np.tile(known == KNOWN_MINE, (len(inside), 1))
    layouts[:, frontier] = on_frontiers
    layouts[:, is_interior] = inside
    return layouts.reshape(-1, grid.rows, grid.cols)


def _all_layouts(solution: Solution) -> Bools:
    endings, frontiers = solution.endings, solution.frontiers
    possible = (solution.totals.log_chances > -np.inf).nonzero()[0]
    possible = possible[endings.frontier[possible].argsort(kind="stable")]
    counts = np.exp(endings.log_count[possible]).round().astype(np.int64)
    owner, rank = segment_members(counts)
    options = sums(endings.frontier[possible], counts, len(frontiers.size))

    def by_rank(walkers: Ints, log_first: Floats, _: Floats) -> Bools:
        first = np.exp(log_first).round().astype(np.int64)
        takes_second: Bools = rank[walkers] >= first
        rank[walkers] -= first * takes_second
        return takes_second

    table = _walk_back(solution, possible[owner], segment_members(options)[1], by_rank)
    interior = int(solution.interior[0])
    picks, left = _join(options, endings.mines[possible[owner]], int(solution.mines[0]), interior)
    on_frontiers = table[picks[:, frontiers.frontier], np.arange(table.shape[1])]
    groups = []
    for mines in np.unique(left).tolist():
        outer, inner = on_frontiers[left == mines], _subsets(interior, mines)
        pairs = outer.repeat(len(inner), axis=0), np.tile(inner, (len(outer), 1))
        groups.append(_assemble(solution, *pairs))
    return np.concatenate(groups)


def _join(options: Ints, held: Ints, mines: int, interior: int) -> tuple[Ints, Ints]:
    """Each way to pick one of every frontier's `options`, and the mines it leaves the interior.

    `held` has the mines of all the options, end to end.
    """
    starts, free = segment_starts(options), (options > 1).nonzero()[0]
    choices = [held[starts[frontier] :][: options[frontier]] for frontier in free]
    can_hold = [np.arange(min(interior, mines) + 1)]  # what the interior and later frontiers can
    for choice in choices[:0:-1]:
        can_hold.append(np.unique(can_hold[-1][:, None] + np.unique(choice)))
    picks = np.zeros((1, len(options)), dtype=np.int64)
    left = np.array([mines - held[starts[options == 1]].sum()])
    for frontier, choice in zip(free, choices, strict=True):
        rest, ways = can_hold.pop(), []
        for used in np.unique(choice):
            fitting, same = np.isin(left - used, rest).nonzero()[0], (choice == used).nonzero()[0]
            ways.append([fitting.repeat(len(same)), np.tile(same, len(fitting))])
        earlier, option = np.concatenate(ways, axis=1)
        picks, left = picks[earlier], left[earlier] - choice[option]
        picks[:, frontier] = option
    return picks, left


def _subsets(cells: int, mines: int) -> Bools:
    """Every way to lay `mines` on `cells`, a row each."""
    if 2 * mines > cells:
        return ~_subsets(cells, cells - mines)
    chosen = np.array(list(combinations(range(cells), mines)), dtype=np.int64)
    subsets = np.zeros((len(chosen), cells), dtype=bool)
    subsets[np.arange(len(chosen))[:, None], chosen] = True
    return subsets


def _draw_layouts(solution: Solution, count: int, rng: np.random.Generator) -> Bools:
    totals, endings, interior = solution.totals, solution.endings, int(solution.interior[0])
    weights = totals.root_weights
    extra = rng.choice(len(weights), (count, 1), p=weights / weights.sum())
    for level in reversed(totals.levels):
        extra = _split_between_factors(level, extra, rng)
    held = totals.fewest + np.where(totals.leaf >= 0, extra[:, totals.leaf], 0)

    def tag(frontier: Ints, mines: Ints) -> Ints:
        return frontier << 32 | mines

    tags = tag(endings.frontier, endings.mines)
    order = tags.argsort()
    ending = order[tags[order].searchsorted(tag(np.arange(held.shape[1]), held).ravel())]

    def by_weight(walkers: Ints, log_first: Floats, log_second: Floats) -> Bools:
        return rng.logistic(size=len(walkers)) < log_second - log_first

    table = _walk_back(solution, ending, np.arange(count).repeat(held.shape[1]), by_weight)
    inside = np.arange(interior) < solution.mines[0] - held.sum(axis=1, keepdims=True)
    return _assemble(solution, table, rng.permuted(inside, axis=1))


def _split_between_factors(level: Level, mines: Ints, rng: np.random.Generator) -> Ints:
    """Share the `mines` of each product, (samples, pairs), among the factors of the level."""
    pair, in_left = segment_members(level.lengths[0])
    mines = mines[:, : len(level.left)]
    in_right = mines[:, pair] - in_left
    fits = (in_right >= 0) & (in_right < level.lengths[1][pair])
    weights = level.values[level.starts[1][pair] + in_right * fits] * fits
    weights *= level.values[level.starts[0][pair] + in_left]
    # The greatest of weight / exponential falls on each term in proportion to its weight.
    weights /= rng.standard_exponential(weights.shape) + np.finfo(float).eps
    starts = segment_starts(level.lengths[0])
    wins = weights == np.maximum.reduceat(weights, starts, axis=1)[:, pair]
    to_left = np.maximum.reduceat(wins * in_left, starts, axis=1)
    shared = np.zeros((len(mines), level.left[-1] + 2), dtype=np.int64)
    shared[:, level.left + 1] = mines - to_left  # a lone factor's 0 is overwritten or never read
    shared[:, level.left] = to_left
    return shared
