"""The exact solver, on frontiers that are read straight from tiles of bits.

The solver's own way in reads a whole view. Here it gets only a list of numbers, so its cost follows
those numbers and not the board. The `place` of a frontier's cell is its spot.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints
from minesweeper_np.deduction.tiling import Tiling
from minesweeper_np.solver.counting.counting import mine_chances
from minesweeper_np.solver.counting.frontiers import Frontiers, Links, join_frontiers
from minesweeper_np.solver.counting.sweep import (
    Budget,
    Crowded,
    all_endings,
    cell_shares,
    sweep_frontiers,
)
from minesweeper_np.solver.counting.totals import weigh_totals

_CELLS_AT_ONCE = 1 << 17  # of frontiers; bounds the memory of the solver's states
_Found = TypeVar("_Found", bound=tuple[Array, ...])


class Stuck(NamedTuple):
    """The positions of some boards on which the patterns find no more."""

    boards: Ints
    frontiers: Frontiers  # their `position` is an index into `boards`
    mines: Ints  # of each board: those that are undecided
    interior: Ints  # of each board: the undecided cells that touch no number
    total_matters: Bools  # of each board: false where the total of mines can prove nothing

    def select(self, chosen: Bools) -> "Stuck":
        """The chosen boards alone."""
        boards, frontiers, mines, interior, matters = self
        renumbered = frontiers._replace(position=(chosen.cumsum() - 1)[frontiers.position])
        frontiers = renumbered.select(chosen[frontiers.position])
        return Stuck(boards[chosen], frontiers, mines[chosen], interior[chosen], matters[chosen])


class Chances(NamedTuple):
    """The chances of a mine on some boards."""

    frontier: Floats  # of each frontier cell
    interior: Floats  # of each board: on an undecided cell that touches no number
    log_layouts: Floats  # of each board
    counted: Bools  # of each board: it was within the budget, so chances of 0 and 1 are right
    precise: Bools  # of each board: the other chances are right too


def bits_around(plane: Array, spots: Ints, width: int) -> Array:
    """The eight bits round each spot as one byte, in row-major order from the lowest bit."""
    line, lines = plane.reshape(-1), spots // width
    shifts = ((spots & (width - 1)) - 1).astype(plane.dtype)
    above, level, below = (
        (line.take(lines + step) >> shifts).astype(np.uint8) for step in (-1, 0, 1)
    )
    around: Array = (above & 7) + (level & 1) * 8 + (level & 4) * 4 + below * 32
    return around


def read_frontiers(tiling: Tiling, undecided: Array, layout: Array, numbers: Ints) -> Frontiers:
    """The frontiers of the numbers at some spots. A frontier's position is its board."""
    if not len(numbers):
        return Frontiers(*[numbers] * len(Frontiers._fields))
    around = bits_around(undecided, numbers, tiling.width)
    missing = np.bitwise_count(around & bits_around(layout, numbers, tiling.width))
    links = np.unpackbits(around, bitorder="little").view(bool).nonzero()[0]
    number, direction = links >> 3, links & 7
    down, right = np.divmod(np.array([0, 1, 2, 3, 5, 6, 7, 8]), 3) - np.array([[1], [1]])
    spots = numbers.take(number) + (down * tiling.width + right).take(direction)
    names = spots
    if tiling.is_cut:  # a cell in an overlap has several spots
        names = tiling.cells_at(numbers).take(number)
        names += (down * tiling.shape[1] + right).take(direction)
    order = names.argsort(kind="stable")
    names = names.take(order)
    is_first = np.concatenate([[True], names[1:] != names[:-1]])
    firsts = is_first.nonzero()[0]
    to_cells = np.empty(len(links), dtype=np.int32)
    to_cells[order] = is_first.cumsum(dtype=np.int32) - 1
    to_numbers = (number.take(order) + len(firsts)).astype(np.int32)
    graph = Links(number, to_cells, np.diff(firsts, append=len(links)), to_numbers)
    place = spots.take(order.take(firsts))
    return join_frontiers(place, tiling.boards_at(place), missing, np.bitwise_count(around), graph)


def _in_parts(
    solve: Callable[[Frontiers, slice], _Found], frontiers: Frontiers, positions: slice
) -> Iterator[_Found]:
    """Solve a range of positions, which is halved while it is too much to hold at once."""
    count = positions.stop - positions.start
    try:
        if len(frontiers.place) > _CELLS_AT_ONCE and count > 1:
            raise Crowded
        found = solve(frontiers._replace(position=frontiers.position - positions.start), positions)
    except Crowded:
        middle = positions.start + count // 2
        is_early = frontiers.position < middle
        yield from _in_parts(solve, frontiers.select(is_early), slice(positions.start, middle))
        yield from _in_parts(solve, frontiers.select(~is_early), slice(middle, positions.stop))
    else:
        yield found


def prove_by_numbers(frontiers: Frontiers, max_states: int) -> tuple[Bools, Bools]:
    """The cells that the numbers alone decide, and the frontiers that need over `max_states`."""

    def solve(part: Frontiers, _: slice) -> tuple[Bools, Bools]:
        budget = Budget(len(part.size), max_states)
        sweeps = sweep_frontiers(part, np.zeros(len(part.size), dtype=bool), budget, thrifty=True)
        alike = np.zeros(len(all_endings(sweeps).mines))
        if_safe, if_mine = cell_shares(sweeps, alike, len(part.place)) == 0
        return (if_safe | if_mine) & ~budget.exceeded[part.frontier], budget.exceeded

    count = len(frontiers.size)
    apart = frontiers._replace(position=np.arange(count))  # so that each has a budget of its own
    decided, tangled = zip(*_in_parts(solve, apart, slice(0, count)), strict=True)
    return np.concatenate(decided), np.concatenate(tangled)


def weigh_boards(
    stuck: Stuck, max_states: int, *, thrifty: bool = True, certainty_only: bool = False
) -> Chances:
    """The exact chances, under the total of mines. Each board has `max_states` to use.

    With `certainty_only`, a chance means no more than 0, 1, or neither.
    """
    _, frontiers, mines, interior, total_matters = stuck
    counts_mines = total_matters | (not certainty_only)
    # Where they are not counted, the frontiers hold no mines, and any uncertain interior will do.
    mines, interior = np.where(counts_mines, mines, 1), np.where(counts_mines, interior, 2)

    def solve(part: Frontiers, positions: slice) -> Chances:
        count = positions.stop - positions.start
        budget = Budget(count, max_states)
        sweeps = sweep_frontiers(part, counts_mines[positions], budget, thrifty=thrifty)
        totals = weigh_totals(part, all_endings(sweeps), mines[positions], interior[positions])
        return Chances(
            mine_chances(cell_shares(sweeps, totals.log_chances, len(part.place))),
            mine_chances(totals.interior_shares),
            totals.log_layouts,
            ~budget.exceeded,
            totals.precise & ~budget.exceeded,
        )

    parts = _in_parts(solve, frontiers, slice(0, len(mines)))
    return Chances(*map(np.concatenate, zip(*parts, strict=True)))
