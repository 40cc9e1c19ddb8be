"""The layouts that fit a position: all of them, or uniform samples.

Both choose how many mines each frontier holds, and then walk back through the sweep's layers. Every
state was reached from the start, so no walk meets a dead end. A web draws its own samples.
"""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.special import gammaln

from minesweeper_np.core.arrays import (
    Bools,
    Floats,
    Ints,
    bands,
    segment_members,
    segment_starts,
    sums,
)
from minesweeper_np.core.checks import as_int, as_seed, check_dense_size
from minesweeper_np.core.errors import TooManyLayouts
from minesweeper_np.solver.counting.constraints import Counting, sweep_narrowed
from minesweeper_np.solver.counting.single_numbers import KNOWN_MINE, UNDECIDED
from minesweeper_np.solver.counting.sweep import split_by_sweep
from minesweeper_np.solver.counting.totals import Level
from minesweeper_np.solver.positions import GivenPositions, Solution, as_positions

_CELLS_AT_ONCE, _FEWEST_DRAWS = 1 << 21, 32
# Given some walkers and the log counts behind the two branches into their states: take the second?
_Chooser = Callable[[Ints, Floats, Floats], Bools]


def list_layouts(
    view: object,
    mines: object,
    *,
    limit: int = 10_000,
    density: float = 0.5,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Bools:
    """Every layout that fits one position, as a bool array of shape (layouts, rows, cols).

    They come in no particular order. Raises `TooManyLayouts` if there are more than `limit`. The
    other arguments and errors are those of `probabilities`. Which layouts fit does not depend on
    `density`.

    >>> list_layouts([[9, 1, 9, 9]], 1).sum(axis=0)
    array([[1, 0, 1, 0]])
    """
    limit = as_int(limit, "limit", 1, 2**62)
    given = as_positions(view, mines, trust_flags, max_states, (2,), density, topology=topology)
    ((_, solution),) = given.solve_exactly()
    log_count = float(solution.counting.chances.log_layouts[0])
    if log_count > math.log(limit + 0.5):
        power = f"about 10^{log_count / math.log(10):.0f}"
        found = f"{math.exp(log_count):,.0f}" if log_count < 25 else power
        raise TooManyLayouts(f"{found} layouts fit the position, more than limit={limit:,}")
    check_dense_size((round(math.exp(log_count)), *solution.settled.grid[1:3]))
    return _all_layouts(_swept(given, solution))


def sample_layouts(
    view: object,
    mines: object,
    count: int,
    *,
    seed: int | None = None,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Bools:
    """Draw `count` of the layouts that fit one position, independently and uniformly.

    The result is a bool array of shape (count, rows, cols). With `mines=None`, the draws follow
    `density` instead. The other arguments and the errors are those of `probabilities`.

    >>> sample_layouts([[1, 9, 9, 9]], 2, 100, seed=0)[:, 0, :2].mean(axis=0)
    array([0., 1.])
    """
    given = as_positions(view, mines, trust_flags, max_states, (2,), density, cut_edges, topology)
    shape = (as_int(count, "count"), *given.views.shape[1:])
    check_dense_size(shape)
    rng = np.random.default_rng(as_seed(seed))
    ((_, solution),) = given.solve_exactly()
    layouts = np.empty(shape, dtype=bool)
    web, draw = solution.counting.webs.get(0), _draw_from_web
    if web is None or web.tilt is None:
        solution, draw = _swept(given, solution), _draw_from_sweeps
    for band in bands(len(layouts), given.views.size, _CELLS_AT_ONCE):
        table = draw(solution.counting, band.stop - band.start, rng)
        layouts[band] = _assemble(solution, table, _draw_interior(solution.counting, table, rng))
    return np.ascontiguousarray(given.inside(layouts))


def _swept(given: GivenPositions, solution: Solution) -> Solution:
    """The solution of one position, with layers to walk through even if it is a web."""
    if not (webs := solution.counting.webs):
        return solution
    counting = sweep_narrowed(solution.counting.constraints, webs[0], given.max_states)
    solution = solution._replace(place=counting.constraints.frontiers.place, counting=counting)
    if not solution.exact[0]:
        raise given.failure(solution, 0, 0)
    return solution


def _walk_back(counting: Counting, ending: Ints, row: Ints, rows: int, choose: _Chooser) -> Bools:
    """Walk from each `ending` to the start, marking the mines on its `row`: (rows, cells)."""
    table = np.zeros((rows, len(counting.constraints.frontiers.place)), dtype=bool)
    by_ending = ending.argsort(kind="stable")  # the order of the walkers decides their draws
    sorted_endings = ending[by_ending]
    for sweep, names in split_by_sweep(counting.sweeps, np.arange(len(counting.endings.mines))):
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
    grid, cells = solution.settled[:2]
    known, frontier = grid.unpad(cells).ravel(), grid.stack_index(solution.place)
    is_interior = known == UNDECIDED
    is_interior[frontier] = False
    layouts = np.tile(known == KNOWN_MINE, (len(inside), 1))
    layouts[:, frontier] = on_frontiers
    layouts[:, is_interior] = inside
    return layouts.reshape(-1, grid.rows, grid.cols)


def _all_layouts(solution: Solution) -> Bools:
    counting = solution.counting
    endings, (frontiers, interior, mines, *_) = counting.endings, counting.constraints
    possible = (counting.totals.log_chances > -np.inf).nonzero()[0]
    possible = possible[endings.frontier[possible].argsort(kind="stable")]
    counts = np.exp(endings.log_count[possible]).round().astype(np.int64)
    owner, rank = segment_members(counts)
    options = sums(endings.frontier[possible], counts, len(frontiers.size))

    def by_rank(walkers: Ints, log_first: Floats, _: Floats) -> Bools:
        first = np.exp(log_first).round().astype(np.int64)
        takes_second: Bools = rank[walkers] >= first
        rank[walkers] -= first * takes_second
        return takes_second

    row = segment_members(options)[1]
    table = _walk_back(counting, possible[owner], row, options.max(initial=1), by_rank)
    # The frontiers that have one solution make a single part, since there may be thousands.
    is_free = (options > 1)[frontiers.frontier]
    starts = segment_starts(frontiers.size)
    parts = [table[:1, ~is_free]] + [
        table[: options[free], starts[free] :][:, : frontiers.size[free]]
        for free in (options > 1).nonzero()[0]
    ]
    mined = join_solutions(parts, interior.item(), None if mines is None else mines.item())
    columns = is_free.argsort(kind="stable").argsort()
    return _assemble(solution, mined[:, columns], mined[:, len(columns) :])


def join_solutions(parts: list[Bools], interior: int, mines: int | None) -> Bools:
    """Every layout of `mines` on some frontiers and `interior` other cells, in that order.

    Each of `parts` lists the solutions of one frontier, as (solutions, cells).
    """
    counts = [part.sum(axis=1) for part in parts]
    fewest, most = (
        (0, interior + sum(part.shape[1] for part in parts)) if mines is None else (mines, mines)
    )
    # fits[i][placed]: whether the last i parts and the interior can take the other mines
    placed = np.arange(sum(int(count.max()) for count in counts) + 1)
    fits = [(placed <= most) & (placed >= fewest - interior)]
    for count in counts[:0:-1]:
        fits.append(np.correlate(fits[-1], np.bincount(count), "valid") > 0)
    mined, used = np.ones((1, 0), dtype=bool), np.zeros(1, dtype=np.int64)
    for part, count, fitting in zip(parts, counts, reversed(fits), strict=False):
        # Looking up each distinct total once keeps the work in step with the result.
        totals = np.bincount(used).nonzero()[0]
        which, options = fitting[totals[:, None] + count].nonzero()
        lengths, group = np.bincount(which, minlength=len(totals)), totals.searchsorted(used)
        old, rank = segment_members(lengths[group])
        new = options[segment_starts(lengths)[group[old]] + rank]
        mined = np.concatenate([mined.take(old, axis=0), part.take(new, axis=0)], axis=1)
        used = used[old] + count[new]
    if not interior and fewest == most:
        return mined
    blocks = []
    for total in np.bincount(used).nonzero()[0].tolist():
        inside = range(max(fewest - total, 0), min(most - total, interior) + 1)
        outer, inner = mined[used == total], np.vstack([_subsets(interior, n) for n in inside])
        block = np.empty((len(outer), len(inner), mined.shape[1] + interior), dtype=bool)
        block[..., : mined.shape[1]], block[..., mined.shape[1] :] = outer[:, None], inner
        blocks.append(block.reshape(len(outer) * len(inner), -1))
    return np.vstack(blocks)


def _subsets(cells: int, mines: int) -> Bools:
    """Every way to put `mines` on `cells`, a row each."""
    fewer = min(mines, cells - mines)
    chosen = np.array(list(combinations(range(cells), fewer)), dtype=np.int64)
    mined = np.full((len(chosen), cells), fewer < mines)
    mined[np.arange(len(chosen))[:, None], chosen] = fewer == mines
    return mined


def _draw_interior(counting: Counting, on_frontiers: Bools, rng: np.random.Generator) -> Bools:
    _, (interior,), mines, density, _ = counting.constraints
    if mines is None:
        return rng.random((len(on_frontiers), interior)) < density
    left = mines - on_frontiers.sum(axis=1, keepdims=True)
    return rng.permuted(np.arange(interior) < left, axis=1)


def _draw_from_web(counting: Counting, count: int, rng: np.random.Generator) -> Bools:
    """Draw with no total, and keep each draw by how well the interior can make up the rest."""
    web, (_, (interior,), mines, *_) = counting.webs[0], counting.constraints
    if mines is None:
        return web.draw(count, rng)
    inside, kept = np.arange(interior + 1), list[Bools]()
    logs = inside * web.tilt - gammaln(inside + 1) - gammaln(interior - inside + 1)
    chances = np.pad(np.exp(logs - logs.max()), 1)
    while sum(map(len, kept)) < count:
        drawn = web.draw(max(count, _FEWEST_DRAWS), rng)
        fits = chances.take(mines - drawn.sum(axis=1) + 1, mode="clip")
        kept.append(drawn[rng.random(len(drawn)) < fits])
    return np.vstack(kept)[:count]


def _draw_from_sweeps(counting: Counting, count: int, rng: np.random.Generator) -> Bools:
    def by_weight(walkers: Ints, log_first: Floats, log_second: Floats) -> Bools:
        return rng.logistic(size=len(walkers)) < log_second - log_first

    has_total = counting.constraints.mines is not None
    ending = (_endings_by_total if has_total else _endings_apart)(counting, count, rng)
    row = np.arange(count).repeat(ending.shape[1])
    return _walk_back(counting, ending.ravel(), row, count, by_weight)


def _endings_apart(counting: Counting, count: int, rng: np.random.Generator) -> Ints:
    """Draw an ending of each frontier, (count, frontiers), when no total ties them together."""
    frontier = counting.endings.frontier
    # The greatest of log weight + Gumbel noise falls on each ending in proportion to its weight.
    keys = counting.totals.log_chances + rng.gumbel(size=(count, len(frontier)))
    order = np.lexsort((keys, np.broadcast_to(frontier, keys.shape)))
    return order[:, np.bincount(frontier).cumsum() - 1]


def _endings_by_total(counting: Counting, count: int, rng: np.random.Generator) -> Ints:
    """Draw an ending of each frontier, (count, frontiers), by walking down the tree of products."""
    totals, endings = counting.totals, counting.endings
    weights = totals.root_weights
    extra = rng.choice(len(weights), (count, 1), p=weights / weights.sum())
    for level in reversed(totals.levels):
        extra = _split_between_factors(level, extra, rng)
    held = totals.fewest + np.where(totals.leaf >= 0, extra[:, totals.leaf], 0)

    def tag(frontier: Ints, mines: Ints) -> Ints:
        return frontier << 32 | mines

    tags = tag(endings.frontier, endings.mines)
    order = tags.argsort()
    return order[tags[order].searchsorted(tag(np.arange(held.shape[1]), held))]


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
