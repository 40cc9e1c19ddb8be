"""Endgames: positions with so few layouts that the best play can be found exactly.

In the search, a set of layouts is a Python integer with a bit for each. A click splits the set by
the number that the cell shows, and loses the layouts with a mine there. A cell that can show only
one number is dead, and never needs a click. Safe cells are clicked at once, so only the sets that
need a guess are nodes, and each is kept with the best bound on its wins that is known so far.

Two layouts are twins if every cell that is safe in both shows the same number in both: no play wins
both. The layouts are sorted into families of mutual twins, each a span of bits, and a set can win
at most one layout for each family that it meets. That bound prunes most of the tree.

A pocket is a set of cells that touches no other. When only one mine is left, the order in which the
pockets are opened makes no difference, so the search takes them in one fixed order.
"""

import math
from dataclasses import dataclass
from operator import attrgetter, itemgetter

import numpy as np
from scipy.sparse.csgraph import connected_components

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints
from minesweeper_np.core.checks import as_cell, as_int
from minesweeper_np.core.codes import COVERED, EXPLODED
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.layouts import list_layouts
from minesweeper_np.solver.positions import as_positions

MAX_LAYOUTS = 1_500
MAX_CELLS = 4_000  # that are still in question
MAX_STEPS = 30_000_000  # a step is one cell looked at in one set of layouts
_HIGHEST_LIMIT = 6_000
_MOST_LISTED = 200_000_000  # layouts times the cells of the board
_MAX_GUESSES = 300  # in one line of play; each is a level of recursion
_MINE = 9  # what a cell shows in place of a number

# A cell: the layouts in which it is safe, those split by the number it shows, and its column.
_Cell = tuple[int, list[int], int]
# A guess: the most that it could win, the layouts that it survives, and the cell.
_Move = tuple[int, int, _Cell]


@dataclass(slots=True)
class _Node:
    """A set of layouts in which no live cell is safe."""

    wins: int  # an upper bound, until `solved`
    solved: bool
    moves: list[_Move]  # the most promising first
    cells: list[_Cell]  # those that are live


def _bit_sets(packed: Bytes) -> list[int]:
    """An integer for each row of packed bits."""
    data, size = packed.tobytes(), packed.shape[-1]
    return [int.from_bytes(data[low : low + size], "little") for low in range(0, len(data), size)]


def _shown(mined: Bools, adjacent: Bools) -> Bytes:
    """What each cell shows in each layout, (cells, layouts): a number, or `_MINE`.

    A matrix product would start the threads of BLAS, which slow a run with a worker on every core.
    """
    by_cell = np.ascontiguousarray(mined.T).view(np.uint8)
    cell, neighbour = adjacent.nonzero()
    starts = cell.searchsorted(np.arange(len(by_cell)))
    numbers = np.add.reduceat(by_cell[neighbour], starts, dtype=np.uint8)
    return np.where(by_cell, np.uint8(_MINE), numbers)


def _showing(shown: Bytes) -> Bytes:
    """For each cell and each thing that it can show, the layouts in which it does, packed."""
    matches = shown[:, None] == np.arange(_MINE + 1, dtype=np.uint8)[:, None]
    return np.packbits(matches, axis=-1, bitorder="little")


def _twins(shown: Bytes) -> list[int]:
    """The set of each layout's twins, with itself."""
    alike = _showing(shown)
    alike |= alike[:, _MINE:]  # a cell with a mine in either layout tells nothing
    alike[:, _MINE] = np.bitwise_or.reduce(alike, axis=1)
    twins = alike[0][shown[0]]
    for sets, values in zip(alike[1:], shown[1:], strict=True):
        twins &= sets.take(values, axis=0)
    return _bit_sets(twins)


def _families(twins: list[int]) -> tuple[list[int], int]:
    """An order of the layouts that keeps each family together, and the last bit of each."""
    order: list[int] = []
    unplaced, last_bits = (1 << len(twins)) - 1, 0
    for layout in sorted(range(len(twins)), key=lambda index: twins[index].bit_count()):
        fitting = unplaced & twins[layout] if unplaced >> layout & 1 else 0
        while fitting:
            order.append(layout)
            unplaced ^= 1 << layout
            fitting &= twins[layout] & unplaced
            layout = fitting.bit_length() - 1
        last_bits |= 1 << len(order) - 1
    return order, last_bits


class EndgameSearch:
    """The game on `mined`, (layouts, cells), whose columns are flat `cells` of a board with `cols`.

    The methods raise `TooComplex` past `max_steps` or `_MAX_GUESSES`.
    """

    def __init__(self, cells: Ints, cols: int, mined: Bools, max_steps: int) -> None:
        lines = np.divmod(cells.astype(np.int32), cols)
        adjacent = np.logical_and(*(np.abs(line[:, None] - line) <= 1 for line in lines))
        has_one_mine = len(mined) > 2 and (mined.sum(axis=1) == 1).all()
        self._pockets: list[int] = (
            connected_components(adjacent)[1].tolist() if has_one_mine else []
        )
        shown = _shown(mined, adjacent)
        order, self._last_bits = _families(_twins(shown))
        self._all = (1 << len(mined)) - 1
        self._other_bits = self._all ^ self._last_bits
        self._nodes: dict[int, _Node] = {}
        self._steps, self._max_steps = 0, max_steps
        showing = _bit_sets(_showing(shown[:, order])[:, :_MINE])
        splits = [list(filter(None, showing[low : low + 9])) for low in range(0, len(showing), 9)]
        self._columns = [(sum(parts), parts, column) for column, parts in enumerate(splits)]
        self._cells = [cell for cell in self._columns if len(cell[1]) > 1]

    def wins(self) -> int:
        """How many layouts the best play wins."""
        return self._wins_after([self._all], self._all, self._cells, 0, 0)

    def wins_after(self, column: int) -> int:
        """How many layouts the best play wins if it begins with this cell."""
        safe, parts, _ = self._columns[column]
        return self._wins_after(parts, safe, self._cells, 0, 0)

    def best_guesses(self, count: int) -> list[tuple[int, int]]:
        """The column and the wins of up to `count` leading guesses, where no live cell is safe.

        The first is optimal, and the same for any `count`. There are none if all cells are dead.
        """
        moves = [(self._bound(cell[0]), cell[0].bit_count(), cell) for cell in self._cells]
        leaders: list[tuple[int, int]] = []
        tried: list[int] = []
        for most, _, (safe, parts, column) in sorted(moves, key=itemgetter(0, 1), reverse=True):
            to_beat = leaders[-1][1] if len(leaders) == count else 0
            if most <= to_beat:
                break
            if count == 1 and any(safe & other == safe for other in tried):
                continue
            tried.append(safe)
            wins = self._wins_after(parts, safe, self._cells, to_beat, 0)
            if wins > to_beat:
                leaders = sorted([*leaders, (column, wins)], key=itemgetter(1), reverse=True)[
                    :count
                ]
        return leaders

    def _bound(self, layouts: int) -> int:
        """How many families the set meets: a carry runs from any member to the last bit."""
        others = self._other_bits
        return (((layouts & others) + others | layouts) & self._last_bits).bit_count()

    def _wins_after(
        self, parts: list[int], survivors: int, cells: list[_Cell], to_beat: int, depth: int
    ) -> int:
        """The wins of a click, if more than `to_beat`; otherwise a bound that is no more."""
        wins, unsolved = self._split(parts, survivors, cells, to_beat)
        unsolved.sort(key=attrgetter("wins"))
        for node in unsolved:
            if wins <= to_beat:
                break
            wins -= node.wins
            self._solve(node, to_beat - wins, depth + 1)
            wins += node.wins
        return wins

    def _solve(self, node: _Node, to_beat: int, depth: int) -> None:
        """Find the node's wins, or lower its bound to `to_beat` or less."""
        if depth > _MAX_GUESSES or self._steps > self._max_steps:
            raise TooComplex(
                f"the search of the endgame needs over {self._max_steps:,} steps, "
                f"or over {_MAX_GUESSES} guesses in a row"
            )
        best, bar = 1, max(to_beat, 1)
        tried: list[int] = []
        for most, survivors, cell in node.moves:
            if most <= bar or best >= node.wins:
                best = max(best, most)
                break
            for other in tried:
                if survivors & other == survivors:  # that guess was safe wherever this one is
                    break
            else:
                tried.append(survivors)
                best = max(best, self._wins_after(cell[1], survivors, node.cells, bar, depth))
                bar = max(bar, best)
        node.wins = min(best, node.wins)
        node.solved = node.wins > to_beat or node.wins == 1

    def _split(
        self, parts: list[int], layouts: int, cells: list[_Cell], to_beat: int
    ) -> tuple[int, list[_Node]]:
        """Click every safe cell: a bound on the wins, and the nodes that are still to solve.

        This is the hot loop, so `_bound` is written out.
        """
        others, last_bits = self._other_bits, self._last_bits
        wins = 0
        unsolved: list[_Node] = []
        pending: list[tuple[int, int, list[_Cell]]] = []
        while True:
            for part in parts:
                if part := part & layouts:
                    most = (((part & others) + others | part) & last_bits).bit_count()
                    wins += most
                    if most > 1:
                        pending.append((most, part, cells))
            if wins <= to_beat or not pending:
                return wins, unsolved
            most, layouts, cells = pending.pop()
            wins -= most
            self._steps += len(cells)
            parts, cells = _next_safe_cell(layouts, cells)
            if not parts:
                node = self._nodes.get(layouts) or self._new_node(layouts, cells)
                wins += node.wins
                if not node.solved:
                    unsolved.append(node)

    def _new_node(self, layouts: int, cells: list[_Cell]) -> _Node:
        moves = [
            (self._bound(safe), safe, cell)
            for cell in cells
            if (safe := layouts & cell[0]) and _is_live(safe, cell[1])
        ]
        live = [move[2] for move in moves]
        if (pockets := self._pockets) and moves:
            first = min(pockets[cell[2]] for cell in live)
            moves = [move for move in moves if pockets[move[2][2]] == first]
        moves.sort(key=itemgetter(0), reverse=True)
        most = moves[0][0] if moves else 1
        node = self._nodes[layouts] = _Node(most, most == 1, moves, live)
        return node


def _is_live(safe: int, parts: list[int]) -> bool:
    """Whether the layouts in `safe` fall into more than one of a cell's parts."""
    for part in parts:
        if part := part & safe:
            return part != safe
    return False


def _next_safe_cell(layouts: int, cells: list[_Cell]) -> tuple[list[int], list[_Cell]]:
    """The parts of a live cell that is safe in all the layouts, if any, and the cells still of use.

    The cells that were passed over go to the back, as they are the least likely to be safe next.
    """
    passed = []
    ahead = iter(cells)
    for cell in ahead:
        safe = layouts & cell[0]
        if safe != layouts:
            if safe:
                passed.append(cell)
        elif _is_live(safe, cell[1]):
            return cell[1], [*ahead, *passed]
    return [], passed


def has_few_layouts(log_counts: Floats | float, limit: int) -> Bools:
    """Whether at most `limit` layouts fit, whatever the rounding of their logarithm."""
    return np.less(log_counts, math.log(limit + 0.5))


def list_endgame(view: Bytes, mines: int | None, limit: int) -> tuple[Ints, Bools, Bools]:
    """The flat cells that bear on the result, the layouts on them, and the cells that can be safe.

    The layouts are (layouts, cells), and the last array is shaped like `view`.
    """
    layouts = list_layouts(view, mines, limit=max(min(limit, _MOST_LISTED // view.size), 1))
    possible = ~layouts.all(axis=0) & (view >= COVERED)
    cells = np.flatnonzero(dilate(possible & layouts.any(axis=0)) & possible)
    if len(cells) > MAX_CELLS:
        raise TooComplex(f"{len(cells):,} cells are still in question, more than {MAX_CELLS:,}")
    return cells, layouts.reshape(len(layouts), -1)[:, cells], possible


def move_chances(view: Bytes, mines: int | None, limit: int, moves: Ints) -> Floats:
    """The chance of winning after each of `moves`, which are flat cells, from one shared search.

    A move of -1 stands for the best move. The arguments are not checked, and the errors are those
    of `win_chance`.
    """
    cells, mined, possible = list_endgame(view, mines, limit)
    if (view == EXPLODED).any():
        return np.zeros(len(moves))
    wins = (possible.ravel()[moves] | (moves < 0)).astype(np.int64)
    if len(cells):
        search = EndgameSearch(cells, view.shape[1], mined, MAX_STEPS)
        is_searched = np.isin(moves, cells)
        if wins[~is_searched].any():  # a cell that is safe and far from any doubt changes nothing
            wins *= search.wins()
        columns = cells.searchsorted(moves[is_searched]).tolist()
        wins[is_searched] = [search.wins_after(column) for column in columns]
    return wins / len(mined)


def win_chance(
    view: object, mines: object, *, move: object = None, limit: int = MAX_LAYOUTS
) -> float:
    """The exact chance of winning a position by the best play.

    `view` is 2-D, and `mines` is the total. With `mines=None`, all the layouts that fit are equally
    likely. Flags count as covered. If `move` is a covered cell, `(row, col)`, the result is the
    chance for a player who reveals that cell first and plays the best way after it.

    Raises `InconsistentPosition` if no layout fits, and `TooComplex` if more than `limit` do.
    `limit` can be up to 6,000.

    >>> win_chance([[9, 9, 9]], 1), win_chance([[9, 9, 9]], 1, move=(0, 1))
    (0.6666666666666666, 0.3333333333333333)
    """
    given = as_positions(view, mines, False, None, (2,))
    view, limit = given.views[0], as_int(limit, "limit", 1, _HIGHEST_LIMIT)
    flat = -1
    if move is not None:
        row, col = as_cell(move, view.shape, "move")
        if not is_covered(view)[row, col]:
            raise MinesweeperError(f"move must be a covered cell, but {(row, col)} is revealed")
        flat = row * view.shape[1] + col
    return move_chances(view, given.total, limit, np.array([flat])).item()
