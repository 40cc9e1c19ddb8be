"""Recording some games, choosing among their positions, and labelling those.

What a game offers depends on that game alone, so the way that games are shared out changes nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, Words, bands
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.core.streams import SAMPLING, game_keys, stream_words
from minesweeper_np.core.topology import Topology
from minesweeper_np.datasets.files import Columns, concatenated
from minesweeper_np.datasets.request import Request
from minesweeper_np.datasets.transforms import symmetries
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import BEFORE_SOLVER, SINGLES
from minesweeper_np.play.table import Player, Table
from minesweeper_np.solver.advice import best_cells
from minesweeper_np.solver.analysis import analyze_stack, certain_cells
from minesweeper_np.solver.proofs.difficulty import difficulty

_CELLS_AT_ONCE = 1 << 20
_TOO_TANGLED = -1


@dataclass(frozen=True)
class History:
    """Some games, and their positions in order of game and then of play.

    A cell opens once and stays open, so one number for each cell gives the view after any turn. The
    memory therefore follows the games, and not their many more positions.
    """

    indices: Words  # of each game
    layouts: Bools
    numbers: Bytes
    covered_for: Array  # on each cell of each game, the number of positions in which it is covered
    game: Ints  # of each position
    move: Ints  # its place among the positions of its game
    has_safe_cell: Bools  # true where the strategy went on by a proof; false says nothing

    def blocks(self, positions: Ints) -> Iterator[Ints]:
        """`positions` in parts whose views fit in memory."""
        cells = self.layouts[0].size
        return (positions[band] for band in bands(len(positions), cells, _CELLS_AT_ONCE))

    def views(self, positions: Ints) -> Bytes:
        """What the player saw in some of the positions."""
        games, moves = self.game[positions], self.move[positions].astype(np.uint16)
        covered = self.covered_for.take(games, axis=0) > moves[:, None, None]
        views: Bytes = self.numbers.take(games, axis=0)
        np.maximum(views, covered.view(np.uint8) * np.uint8(COVERED), out=views)
        return views


def record(player: Player, table: Table) -> History:
    """Play the games of `table` to their end. A position is what any move but the last leaves."""
    count, indices, table.is_watched = len(table), table.indices, True
    first = table.start()
    layouts = table.batch.layouts
    covered_for = np.zeros(layouts.shape, dtype=np.uint16)
    opened, positions = np.zeros((2, count), dtype=np.int64)  # so far, in each game
    proved = [np.empty((2, 0), dtype=np.int64)]
    for turn in chain([first], player(table)):
        now = table.batch.opened
        moved = (now > opened[table.places]).nonzero()[0]
        if turn.guessed is False and turn is not first:
            proved.append(np.array([table.places[moved], positions[table.places[moved]] - 1]))
        boards = moved[table.playing()[moved]]
        opened[table.places] = now
        positions[games := table.places[boards]] += 1
        covered_for[games] += table.batch.view(boards) == COVERED
    game, starts = np.arange(count).repeat(positions), positions.cumsum() - positions
    has_safe_cell = np.zeros(len(game), dtype=bool)
    games, moves = np.concatenate(proved, axis=1)
    has_safe_cell[starts[games] + moves] = True
    move = np.arange(len(game)) - starts[game]
    numbers = table.topology.count_neighbours(layouts)
    return History(indices, layouts, numbers, covered_for, game, move, has_safe_cell)


def _grades(views: Bytes, request: Request) -> Ints:
    """The difficulty of each position. Halving finds the few that are too tangled to solve."""
    mines, topology = request.deal.mines, request.deal.topology
    try:
        if request.hardest == 0:  # a position with a safe cell is dropped, so it needs no proof
            safe, _ = certain_cells(views, mines, topology=topology)
            return np.asarray(safe.any(axis=(1, 2)), dtype=np.int64)
        return np.asarray(difficulty(views, mines, topology=topology))
    except TooComplex:
        if len(views) == 1:
            return np.array([_TOO_TANGLED])
        return np.concatenate([_grades(half, request) for half in np.array_split(views, 2)])


def _grades_by_patterns(views: Bytes, layouts: Bools, topology: Topology) -> Ints:
    """The difficulty where one number or two give a safe cell, as they mostly do, and otherwise 0.

    With the layouts at hand, the patterns tell this far sooner than the solver and a proof.
    """
    known = Knowledge.of(layouts, views == COVERED, topology)
    grades = np.zeros(len(views), dtype=np.int64)
    safe_at_first = known.undecided_counts()[0]
    for grade, rules in enumerate((SINGLES, BEFORE_SOLVER), 1):
        known = Knowledge(known.tiling, known.layout, known.undecided)  # with every tile awake
        known.apply_patterns(rules)
        safe, mines = known.undecided_counts()
        # Once all the mines are found, the total alone clears the rest.
        grades[(grades == 0) & ((safe < safe_at_first) | (mines == 0))] = grade
    return grades


def _some_of_each_game(history: History, positions: Ints, request: Request) -> Ints:
    """At most `per_game` of `positions` from each game, drawn uniformly by its own stream."""
    if request.per_game is None:
        return positions
    games = history.game[positions]
    keys = game_keys(request.deal.seed, history.indices, SAMPLING)
    order = np.lexsort((stream_words(keys[games], history.move[positions]), games))
    ranks = np.arange(len(games)) - games.searchsorted(games)
    return np.sort(positions[order[ranks < request.per_game]])


def _choose(history: History, request: Request) -> tuple[Ints, Ints]:
    """The positions that the games offer, and the difficulty of every position that was graded."""
    positions = np.arange(len(history.game))
    if request.hardest == 0:
        positions = positions[~history.has_safe_cell]
    elif request.easiest == 0 and request.hardest is None:  # only those drawn need a grade
        positions = _some_of_each_game(history, positions, request)
    grades = np.full(len(history.game), _TOO_TANGLED)
    for block in history.blocks(positions):
        views = history.views(block)
        grades[block] = _grades_by_patterns(
            views, history.layouts[history.game[block]], request.deal.topology
        )
        if (is_left := grades[block] == 0).any():
            grades[block[is_left]] = _grades(views[is_left], request)
    hardest = grades.max(initial=0) if request.hardest is None else request.hardest
    fitting = np.flatnonzero((grades >= request.easiest) & (grades <= hardest))
    return _some_of_each_game(history, fitting, request), grades


def _least_under_shifts(views: Bytes, weights: Floats) -> Words:
    """The least hash of all the shifts of each wrapped view, by a circular convolution."""
    waves = np.fft.rfft2(weights // 256)  # with 24 bits, the errors stay far below a half
    sums = np.fft.irfft2(np.fft.rfft2(views)[:, None] * waves, views.shape[1:])
    high, low = sums.round().astype(np.uint64).swapaxes(0, 1)
    least: Words = ((high << np.uint64(32)) + low).min(axis=(1, 2))
    return least


def _fingerprints(views: Bytes, topology: Topology) -> Words:
    """The least of each view's hashes under the symmetries, which all its turned copies share.

    A hash is two weighted sums of the cells. Floats hold such sums exactly, for weights of 32 bits
    and boards of up to 200,000 cells, and multiply far faster than integers.
    """
    (count, rows, cols), half = views.shape, np.uint64(32)
    words = stream_words(0, np.arange(2 * rows * cols)).reshape(2, rows, cols) >> half
    turns = symmetries((rows, cols), topology=topology)
    weights = np.array([symmetry.views(words) for symmetry in turns], float)
    if topology.wrap:
        return reduce(np.minimum, (_least_under_shifts(views, pair) for pair in weights))
    sums = (views.reshape(count, -1) @ weights.reshape(-1, rows * cols).T).astype(np.uint64)
    least: Words = ((sums[:, ::2] << half) + sums[:, 1::2]).min(axis=1)
    return least


def _label(
    history: History, positions: Ints, grades: Ints, request: Request
) -> tuple[Columns, Bools]:
    """The columns of those of `positions` whose probabilities are exact, and which those are."""
    views, mines = history.views(positions), np.full(len(positions), request.deal.mines)
    analysis = analyze_stack(views, request.deal.mines, topology=request.deal.topology)
    is_exact, games = analysis.exact, history.game[positions]
    if not is_exact.all():
        kept = np.flatnonzero(is_exact)
        views, games, grades, analysis = views[kept], games[kept], grades[kept], analysis.take(kept)
    cells = best_cells(
        views, mines[is_exact], analysis, request.plan, topology=request.deal.topology
    )
    columns: Columns = {
        "probabilities": analysis.probabilities,
        "views": views,
        "layouts": history.layouts.take(games, axis=0),
        "moves": np.stack(np.divmod(cells, views.shape[2]), axis=1),
        "difficulty": grades,
        "index": history.indices[games],
    }
    return columns, is_exact


def labelled(history: History, request: Request) -> tuple[Columns, Words]:
    """The distinct positions that the games offer, in order, and their fingerprints."""
    positions, grades = _choose(history, request)
    marks = np.zeros(len(grades), dtype=np.uint64)
    for block in history.blocks(positions):
        marks[block] = _fingerprints(history.views(block), request.deal.topology)
    firsts = np.unique(marks[positions], return_index=True)[1]
    # With as many distinct positions as the whole request, no later one can be needed.
    positions = positions[np.sort(firsts)[: request.count]]
    parts, is_kept = [], np.zeros(len(grades), dtype=bool)
    for block in history.blocks(positions):
        part, is_kept[block] = _label(history, block, grades[block], request)
        parts.append(part)
    return concatenated(parts, request.deal.shape), marks[is_kept]
