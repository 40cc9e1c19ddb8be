"""The exact search for the best play on a list of layouts. It knows only which cells touch.

A click splits a set of layouts by the number that the cell shows, and loses those with a mine
there. A cell that can show only one number is dead, and never needs a click. Safe cells are clicked
at once, so only the sets that need a guess are nodes, and each is kept with the best bound on its
wins that is known so far. The first bound is the number of families, which prunes most of the tree.

An operation on a set takes time for every layout of its universe. So in a large search, a small set
moves into a universe of its own, which is dropped after use. What was found there is remembered
under the view that the set's layouts have in common, which its mirror images share.

A pocket is a set of cells that touches no other. When only one mine is left, the order in which the
pockets are opened makes no difference, so the search takes them in one fixed order.

The steps decide where `best` gives up, so their count must not grow up to `MOST_PAIRED` layouts.
"""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any, NamedTuple

from scipy.sparse.csgraph import connected_components

from minesweeper_np.core.arrays import Bools, Bytes, Ints
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.solver.guesses.layout_sets import (
    MOST_PAIRED,
    Column,
    Universe,
    common_view,
    universe_of,
)

_MAX_GUESSES = 300  # in one line of play; each is a level of recursion
_MOST_KEPT = 1_000_000  # sets in one table, which then starts afresh
# These count families.
_NARROW = 2_048  # a universe of so few is not worth leaving
_SHRINKAGE = 4  # a set leaves a universe that has so many times as many
_QUICK = 32  # a node of so few is solved sooner than it is looked up by its view


@dataclass(slots=True)
class _Node:
    """A set of layouts in which no live cell is safe."""

    wins: int  # an upper bound, until `solved`
    solved: bool
    layouts: int
    cells: list[Column]  # all that may be live
    view: bytes  # its key among the known views, if it has one


class _Scope(NamedTuple):
    """A universe, its nodes so far, and the number of families below which a set leaves it."""

    universe: Universe
    nodes: dict[int, _Node]
    leave_below: int


# A click: the families that survive it, their layouts, and the parts of its cell.
_Click = tuple[int, int, list[int]]
_Unsolved = list[tuple[int, _Scope, _Node]]  # each with its bound first


class BestPlay:
    """The game on `mined`, (layouts, cells). In `adjacent`, (cells, cells), each touches itself.

    Each row of `symmetries` is an order of the cells that keeps `adjacent` and the set of layouts
    as they are. The methods raise `TooComplex` past `max_steps` or `_MAX_GUESSES`. A step is one
    cell looked at in one set.
    """

    def __init__(
        self, mined: Bools, adjacent: Bools, max_steps: int, symmetries: Ints | None = None
    ) -> None:
        has_one_mine = len(mined) > 2 and (mined.sum(axis=1) == 1).all()
        self._pockets: list[int] = (
            connected_components(adjacent)[1].tolist() if has_one_mine else []
        )
        self._steps, self._max_steps, self._symmetries = 0, max_steps, symmetries
        self._is_large = len(mined) > MOST_PAIRED
        self._known: dict[bytes, tuple[int, bool]] = {}  # by view: `wins` and `solved`
        self._whole = universe_of(mined, adjacent)
        self._root = self._scope_of(self._whole)

    def wins(self, column: int | None = None, *, is_zero: bool = False) -> int:
        """How many layouts the best play wins, if it begins with that cell or as it likes.

        With `is_zero`, only the layouts count in which that cell shows its least number.
        """
        whole = self._whole
        safe, parts = (whole.all, [whole.all]) if column is None else whole.columns[column][:2]
        safe = parts[0] if is_zero else safe
        return self._wins_after(self._root, (whole.families(safe), safe, parts), whole.live, 0, 0)

    def best_guesses(self, count: int) -> list[tuple[int, int]]:
        """The column and the wins of up to `count` leading guesses, where no live cell is safe.

        The first is optimal, and the same for any `count`. There are none if all cells are dead.
        """
        live = self._whole.live
        moves = [(self._whole.families(cell[0]), cell[0].bit_count(), cell) for cell in live]
        leaders: list[tuple[int, int]] = []
        tried: list[int] = []
        for most, _, (safe, parts, column) in sorted(moves, key=itemgetter(0, 1), reverse=True):
            to_beat = leaders[-1][1] if len(leaders) == count else 0
            if most <= to_beat:
                break
            if count == 1 and any(safe & other == safe for other in tried):
                continue
            tried.append(safe)
            wins = self._wins_after(self._root, (most, safe, parts), live, to_beat, 0)
            if wins > to_beat:
                leaders = sorted([*leaders, (column, wins)], key=itemgetter(1), reverse=True)
                del leaders[count:]
        return leaders

    def _wins_after(
        self, scope: _Scope, click: _Click, cells: list[Column], to_beat: int, depth: int
    ) -> int:
        """The wins of a click, if more than `to_beat`; otherwise a bound that is no more."""
        wins, unsolved = self._split(scope, click, cells, to_beat)
        unsolved.sort(key=itemgetter(0))
        for most, home, node in unsolved:
            if wins <= to_beat:
                break
            self._solve(home, node, to_beat - wins + most, depth + 1)
            wins += node.wins - most
        return wins

    def _solve(self, scope: _Scope, node: _Node, to_beat: int, depth: int) -> None:
        """Find the node's wins, or lower its bound to `to_beat` or less."""
        if depth > _MAX_GUESSES or self._steps > self._max_steps:
            raise TooComplex(
                f"the search of the endgame needs over {self._max_steps:,} steps, "
                f"or over {_MAX_GUESSES} guesses in a row"
            )
        families, layouts = scope.universe.families, node.layouts
        live = node.cells = _live(layouts, node.cells)
        guesses = self._first_pocket(live) if self._pockets else live
        clicks = [(families(safe := layouts & cell[0]), safe, cell[1]) for cell in guesses]
        clicks.sort(key=itemgetter(0), reverse=True)
        best, bar = 1, max(to_beat, 1)
        tried: list[int] = []
        for click in clicks:
            most, survivors, _ = click
            if most <= bar or best >= node.wins:
                best = max(best, most)
                break
            for other in tried:
                if survivors & other == survivors:  # that guess was safe wherever this one is
                    break
            else:
                tried.append(survivors)
                best = max(best, self._wins_after(scope, click, live, bar, depth))
                bar = max(bar, best)
        node.wins = min(best, node.wins)
        node.solved = node.wins > to_beat or node.wins == 1
        if node.view:
            _keep(self._known, node.view, (node.wins, node.solved))

    def _split(
        self, scope: _Scope, click: _Click, cells: list[Column], to_beat: int
    ) -> tuple[int, _Unsolved]:
        """Click every safe cell: a bound on the wins, and the nodes that are still to solve.

        No number parts a family, so the bound falls only at a node, and a part that is left last
        needs no counting. This is the hot loop, so `Universe.families` is written out.
        """
        universe, nodes, leave_below = scope
        others, last_bits = universe.other_bits, universe.last_bits
        most, layouts, parts = click
        wins, steps = most, 0
        unsolved: _Unsolved = []
        pending: list[tuple[int, int, list[Column]]] = []
        while wins > to_beat:
            for part in parts:
                if part := part & layouts:
                    if part == layouts:
                        if most > 1:
                            pending.append((most, part, cells))
                        break
                    share = (((part & others) + others | part) & last_bits).bit_count()
                    if share > 1:
                        pending.append((share, part, cells))
                    if (most := most - share) == 1:
                        break
                    layouts ^= part
            if not pending:
                break
            most, layouts, cells = pending.pop()
            if most < leave_below:
                steps += len(cells)
                bound, left = self._split_apart(universe, layouts, most, to_beat - wins + most)
                wins, parts = wins + bound - most, []
                unsolved += left
                continue
            if not (node := nodes.get(layouts)):
                steps += len(cells)
                parts, cells = _next_safe_cell(layouts, cells, most)
                if parts:
                    parts = parts if most > 2 else []  # two that are told apart are both won
                    continue
                _keep(nodes, layouts, node := self._new_node(universe, layouts, most, cells))
            wins, parts = wins + node.wins - most, []
            if not node.solved:
                unsolved.append((node.wins, scope, node))
        self._steps += steps
        return wins, unsolved

    def _split_apart(
        self, universe: Universe, layouts: int, families: int, to_beat: int
    ) -> tuple[int, _Unsolved]:
        """`_split` a set in a universe of its own, unless enough is known of it."""
        shown, family = universe.members(layouts)
        most, solved = self._known.get(view := self._view_of(shown), (families, False))
        if solved or most <= to_beat:
            return most, []
        own = Universe(shown, family)
        click = families, own.all, [own.all]
        wins, unsolved = self._split(self._scope_of(own), click, own.live, to_beat)
        _keep(self._known, view, (min(wins, most), wins > to_beat and not unsolved))
        return wins, unsolved

    def _new_node(
        self, universe: Universe, layouts: int, families: int, cells: list[Column]
    ) -> _Node:
        """A node whose bound is the most families that survive a guess, unless more is known."""
        view = b""
        if self._is_large and families > _QUICK:
            view = self._view_of(universe.members(layouts)[0])
            if view in self._known:
                return _Node(*self._known[view], layouts, cells, view)
        others, last_bits, best = universe.other_bits, universe.last_bits, 1
        for safe, parts, _ in self._first_pocket(_live(layouts, cells)) if self._pockets else cells:
            safe &= layouts
            most = (((safe & others) + others | safe) & last_bits).bit_count()
            if most > best and _is_live(safe, parts) and (best := most) == families:
                break
        return _Node(best, best == 1, layouts, cells, view)

    def _scope_of(self, universe: Universe) -> _Scope:
        families = universe.last_bits.bit_count()
        is_wide = self._is_large and families > _NARROW
        return _Scope(universe, {}, families // _SHRINKAGE if is_wide else 0)

    def _view_of(self, shown: Bytes) -> bytes:
        """A key that only this set and its mirror images have."""
        return min(map(bytes, common_view(shown)[self._symmetries]))

    def _first_pocket(self, cells: list[Column]) -> list[Column]:
        first = min((self._pockets[cell[2]] for cell in cells), default=0)
        return [cell for cell in cells if self._pockets[cell[2]] == first]


def _keep(table: dict[Any, Any], key: object, value: object) -> None:
    if len(table) == _MOST_KEPT:
        table.clear()
    table[key] = value


def _is_live(safe: int, parts: list[int]) -> bool:
    """Whether the layouts in `safe` fall into more than one of a cell's parts."""
    for part in parts:
        if part := part & safe:
            return part != safe
    return False


def _live(layouts: int, cells: list[Column]) -> list[Column]:
    return [cell for cell in cells if _is_live(layouts & cell[0], cell[1])]


def _next_safe_cell(
    layouts: int, cells: list[Column], families: int
) -> tuple[list[int], list[Column]]:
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
            continue
        for part in cell[1]:
            if part := part & layouts:
                if part == layouts:
                    break
                # Two families that are told apart need no more cells.
                return cell[1], [*ahead, *passed] if families > 2 else []
    return [], passed
