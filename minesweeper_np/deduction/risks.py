"""The chances of a mine on boards where the patterns are stuck, for a player who must guess.

They are kept as a list for the frontier cells and one figure for each interior, so the safest cell
is found with no pass over the cells of a board. A full `Analysis` is written only on request.

An excerpt is the part of a large board that bears on a guess, read in the same way. Late in a game,
that is a few pockets of undecided cells. Early on it is the ground round the first clicks, and most
tiles are still wholly undecided. Such tiles look alike to every rule if they lie alike to the edges
of the board. A tie goes to the first cell, so the first of each kind will do.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Bools, Floats, Ints, fold
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.topology import MAX_STEPS, SQUARE
from minesweeper_np.deduction.deducer import Deducer, bits_around
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import or_across, or_down, spread
from minesweeper_np.deduction.tiling import Tiling, any_bits
from minesweeper_np.solver.analysis import Analysis
from minesweeper_np.solver.counting.constraints import (
    Chances,
    Constraints,
    all_chances,
    solve_constraints,
)
from minesweeper_np.solver.counting.single_numbers import Bordered
from minesweeper_np.solver.counting.sweep import default_max_states
from minesweeper_np.solver.guesses.endgame import MAX_CELLS
from minesweeper_np.solver.guesses.safest import TIE
from minesweeper_np.solver.guesses.stack import NearbyPlaces, Stack


class Risks:
    """Solves some stuck boards, and decides their certain cells. `chosen` is a mask over them."""

    def __init__(self, deducer: Deducer, boards: Ints, *, thrifty: bool) -> None:
        """Unless `thrifty`, the chances are those of `analyze` to the last bit."""
        self.deducer, self._tiling = deducer, deducer.tiling
        self._area = self._tiling.shape[0] * self._tiling.shape[1]
        self._boards, self._stuck = boards, (stuck := deducer.constraints(boards, thrifty))
        budget = default_max_states(self._area)
        parts = solve_constraints(stuck, budget, certainty_only=False)
        self._chances = chances = all_chances(parts)
        self._position = stuck.frontiers.position.repeat(stuck.frontiers.size)  # of each cell
        self._interior = np.where(stuck.interior > 0, chances.interior, np.inf)
        self.exact = chances.precise
        self.least = self._interior.copy()  # the least risk on each board
        np.minimum.at(self.least, self._position, chances.frontier)
        deducer.take_chances(boards, stuck, chances, self.exact)

    def found_mines(self) -> Bools:
        """Of each board: whether a mine was proved."""
        found: Bools = self._interior == 1
        found[self._position[self._chances.frontier == 1]] = True
        return found

    def analysis(self, chosen: Bools) -> Analysis:
        """What `analyze` says of the chosen boards, which are exact and have no safe cell."""
        boards, cells = self._boards[chosen], chosen[self._position]
        chances, inner = self.deducer.layouts(boards).astype(np.float64), self._chances.interior
        np.copyto(chances, inner[chosen, None, None], where=self.deducer.undecided_masks(boards))
        flat = self._tiling.cells_at(self._stuck.frontiers.place[cells])
        flat += ((chosen.cumsum() - 1 - self._boards) * self._area)[self._position[cells]]
        chances.reshape(-1)[flat] = self._chances.frontier[cells]
        consistent, exact = np.ones((2, len(boards)), dtype=bool)
        return Analysis(chances, consistent, exact, self._chances.log_layouts[chosen])

    def excerpts(self, chosen: Bools, total: int) -> Iterator[tuple[Stack, Floats]]:
        """The excerpt of each chosen board, and its `log_layouts`."""
        frontier, *of_boards = self._chances
        for alone in np.identity(len(chosen), dtype=bool)[chosen]:
            chances = Chances(frontier[alone[self._position]], *(each[alone] for each in of_boards))
            stuck = self._stuck.select(alone)
            yield (
                _excerpt(self.deducer, self._boards[alone], stuck, chances, total),
                chances.log_layouts,
            )

    def at(self, chosen: Bools, cells: Ints) -> Floats:
        """The chance of a mine on one covered, flat cell of each chosen board."""
        tiling, named, places = self._tiling, np.full(len(chosen), -1), self._stuck.frontiers.place
        named[chosen] = spots = tiling.spots_of(self._boards[chosen] * self._area + cells)
        if tiling.is_cut:  # a cell in an overlap has several spots
            places = tiling.spots_of(tiling.cells_at(places))
        risks, hits = self._interior.copy(), (places == named[self._position]).nonzero()[0]
        risks[self._position[hits]] = self._chances.frontier[hits]
        return np.where(tiling.read(self.deducer.undecided, spots), risks[chosen], 1)

    def doubts(self, chosen: Bools) -> tuple[Floats, Ints, Ints]:
        """Of the chosen boards: `log_layouts`, the cells at even odds, and the safe cells left."""
        is_even = np.abs(self._chances.frontier - 0.5) < TIE
        halves = np.bincount(self._position[is_even], minlength=len(chosen))
        halves += self._stuck.interior * (np.abs(self._interior - 0.5) < TIE)
        undecided = np.bincount(self._position, minlength=len(chosen)) + self._stuck.interior
        assert self._stuck.mines is not None
        safe_left = undecided - self._stuck.mines
        return self._chances.log_layouts[chosen], halves[chosen], safe_left[chosen]

    def _leading_interior(self, boards: Ints) -> Ints:
        """Spots that include the interior cell which wins a tie on each board."""
        tiles = self._tiling.tiles_of(boards)
        interior, off_board = self.deducer.interior(tiles), self.deducer.off_board.take(tiles, 0)
        if (topology := self._tiling.topology) != SQUARE:
            by_an_edge = interior & spread(off_board, topology)
            return self._tiling.spots_in(tiles, by_an_edge | interior & -interior)
        by_a_side, by_an_end = interior & or_across(off_board), interior & or_down(off_board)
        corners, edges = by_a_side & by_an_end, by_a_side | by_an_end
        has_corner, has_edge = (
            (self._tiling.count(words) > 0).repeat(self._tiling.per_board)[:, None]
            for words in (corners, edges)
        )
        best = np.where(has_corner, corners, np.where(has_edge, edges, interior))
        return self._tiling.spots_in(tiles, best & -best)  # the lowest bit of each word

    def safest(self, chosen: Bools) -> Ints:
        """The cell that `safest_cells` picks on each chosen board."""
        deducer, tiling, boards = self.deducer, self._tiling, self._boards
        limit = np.where(chosen, self.least * (1 + TIE), -1)
        is_tied = self._chances.frontier <= limit[self._position]
        inner = self._leading_interior(boards[self._interior <= limit])
        inner_position = boards.searchsorted(tiling.boards_at(inner))
        spots = np.concatenate([self._stuck.frontiers.place[is_tied], inner])
        position = np.concatenate([self._position[is_tied], inner_position])
        off_board, covered = (
            np.bitwise_count(bits).astype(np.int64)
            for bits in (
                bits_around(deducer.off_board, spots, tiling),
                bits_around(deducer.undecided, spots, tiling)
                | bits_around(deducer.layout, spots, tiling),
            )
        )
        ranks = (10 * (MAX_STEPS - off_board) + covered) * self._area + tiling.cells_at(
            spots
        ) % self._area
        best = fold(np.minimum, position, ranks, len(boards), 100 * self._area)
        return best[chosen] % self._area


def _bordered(tiling: Tiling, spots: Ints) -> Ints:
    """Where each spot lies in the bordered array of its own board."""
    rows, cols = tiling.shape
    cells = tiling.cells_at(spots) % (rows * cols)
    return cells + cells // cols + cols + 1


def _spans(tiling: Tiling, tiles: Ints, words: Array) -> spans.Spans:
    """The cells that `tiles` own and that are set in their `words`."""
    firsts, lasts = (
        np.sort(_bordered(tiling, tiling.spots_in(tiles, words & ~beside & tiling.owned)))
        for beside in (words << 1, words >> 1)
    )
    return spans.joined(firsts, lasts + 1)


def _repeats(tiling: Tiling, tiles: Ints, undecided: Array) -> Ints:
    """Indices of the wholly undecided `tiles` that come after another of their kind."""
    top, left = tiling.top[tiles], tiling.left[tiles]
    kinds, cells = np.zeros(len(tiles), dtype=np.int64), np.ones(len(tiles), dtype=np.int64)
    for start, axis in ((top, tiling.down), (left, tiling.across)):
        before, end = np.maximum(-start, 0), np.minimum(axis.side - start, axis.size)
        kinds, cells = kinds << 16 | before << 8 | end, cells * (end - before)
    whole = np.flatnonzero(np.bitwise_count(undecided).sum(axis=1) == cells)
    return np.delete(whole, np.unique(kinds[whole], return_index=True)[1])


def _excerpt(
    known: Knowledge, board: Ints, stuck: Constraints, chances: Chances, total: int
) -> Stack:
    """The position of one board, on which no undecided cell is certain."""
    assert stuck.mines is not None
    tiling, frontiers, grid = known.tiling, stuck.frontiers, Bordered(1, *known.tiling.shape)
    tiles = tiling.tiles_of(board)
    tiles = tiles[any_bits(known.undecided[tiles])]
    words = known.undecided[tiles]
    wanted = everywhere = _spans(tiling, tiles, words)
    # An exact search, which needs every cell, takes no more than this many.
    if spans.size(everywhere) > MAX_CELLS and len(repeats := _repeats(tiling, tiles, words)):
        words[repeats] = 0
        wanted = _spans(tiling, tiles, words & tiling.owned)

    places = NearbyPlaces(grid, wanted)
    inside = np.flatnonzero(places.on_board())
    spots = tiling.spots_of(places.cells(inside) + board * grid.rows * grid.cols)
    undecided, risks = np.zeros(places.stride, dtype=bool), np.ones(places.stride, np.float32)
    undecided[inside] = tiling.read(known.undecided, spots)
    risks[inside] = tiling.read(known.layout, spots)  # of use only where the mines are proved
    frontiers = frontiers._replace(place=places.find(_bordered(tiling, frontiers.place)))
    risks[undecided], risks[frontiers.place] = chances.interior[0], chances.frontier
    return Stack(
        places=places,
        risks=risks.astype(np.float64),
        undecided=undecided,
        eligible=undecided if wanted is everywhere else spans.holds(wanted, places.listed),
        frontiers=frontiers,
        all_undecided=everywhere,
        mines=stuck.mines,
        total=total,
        view=lambda _: np.minimum(known.views(board)[0], COVERED),
    )
