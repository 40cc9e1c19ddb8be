"""`difficulty`: how many clues the easiest safe cell of each position needs at once.

The exact solver finds the positions with no safe cell, and on its way those where single numbers
find one. Steps of two clues are then tried on all the others together. Only what is still left, a
few positions in a hundred, goes to the search for a proof.
"""

from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.codes import FLAG, MINE
from minesweeper_np.core.errors import TooComplex
from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.counting.single_numbers import UNDECIDED, Settled, settle_singles
from minesweeper_np.solver.positions import GivenPositions, as_positions
from minesweeper_np.solver.proofs.proof import provers

_UNGRADED = -1
# The neighbours of a number are bits in rows of 7, so that a shift aligns two numbers.
_SQUARE = 7
_BITS = np.array(
    [1 << _SQUARE * row + col for row in range(3) for col in range(3)], dtype=np.uint64
)
_BITS = np.delete(_BITS, 4) << np.uint64(2)
_LATER = np.array([(row, col) for row in range(3) for col in range(-2, 3) if (row, col) > (0, 0)])


def difficulty(
    views: object,
    mines: object,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
) -> Any:
    """The difficulty of the proof of the easiest safe cell, or 0 where no cell is safe.

    That is the most clues in any one step of the proof that `explain` gives. The result is an
    integer for one view, and an array with one per position for a stack. The arguments and the
    errors are those of `probabilities`.

    >>> difficulty([[[1, 9, 1, 9]], [[9, 1, 9, 9]], [[9, 9, 9, 9]]], 1)
    array([1, 2, 0])
    """
    given = as_positions(
        views, mines, trust_flags, max_states, density=density, cut_edges=cut_edges
    )
    grades = np.empty(len(given.views), dtype=np.int64)
    for part, solution in given.solve(certainty_only=True):
        own = given.take(part)
        covered = given.inside(is_covered(own.views))
        is_easy = (given.inside(solution.settled.grid.unpad(solution.settled.cells)) == 0) & covered
        is_easy = is_easy.any(axis=(1, 2))
        if not solution.consistent.all():
            raise given.failure(solution, part.start, int(solution.consistent.argmin()))
        has_safe = (given.inside(solution.mask_of(0)) & covered).any(axis=(1, 2))
        found = np.where(is_easy, 1, (has_safe | ~solution.exact) * _UNGRADED)
        if len(left := (found == _UNGRADED).nonzero()[0]):
            found[left] = _grade_by_pairs(own.take(left), solution.mines[left])
        if len(left := (found == _UNGRADED).nonzero()[0]):
            proved = provers(own.take(left), [None] * len(left))
            for index in left.tolist():
                try:
                    found[index] = prover.difficulty() if (prover := next(proved)) else 0
                except TooComplex:  # which names its place among these few
                    raise given.failure(solution, part.start, index) from None
        grades[part] = found
    return int(grades[0]) if given.is_single else grades


def _grade_by_pairs(given: GivenPositions, undecided_mines: Ints) -> Ints:
    """Grade positions that may have a safe cell, but none by single numbers, as far as 2."""
    grades = np.full(len(given.views), _UNGRADED)
    views, left = given.views.copy(), np.arange(len(grades))
    if given.trust_flags:
        views[views == FLAG] = MINE
    while len(left):
        settled = settle_singles(views)
        safe, mined = _pair_verdicts(settled)
        safe |= settled.grid.unpad(settled.cells) == 0
        is_graded = given.inside(safe & is_covered(views)).any(axis=(1, 2))
        grades[left[is_graded]] = 2
        views[mined] = MINE
        goes_on = mined.any(axis=(1, 2)) & ~is_graded
        views, left = views[goes_on], left[goes_on]
    if given.mines is not None:
        grades[undecided_mines == 0] = 1
    return grades


def _pair_verdicts(settled: Settled) -> tuple[Bools, Bools]:
    """The cells that two numbers together prove safe, and prove mines."""
    grid = settled.grid
    numbers = (settled.is_number & (settled.undecided != 0)).nonzero()[0]
    is_undecided = settled.cells[numbers[:, None] + grid.offsets] == UNDECIDED
    cells = np.bitwise_or.reduce(is_undecided * _BITS, axis=1)
    index_at = np.full(len(settled.cells) + 2 * grid.cols + 4, -1, dtype=np.int32)
    index_at[numbers] = np.arange(len(numbers))
    partners = index_at[numbers[:, None] + _LATER @ [grid.cols + 1, 1]]
    first, direction = (partners >= 0).nonzero()
    second, shift = partners[first, direction], (_LATER @ [_SQUARE, 1]).astype(np.uint64)[direction]
    shared = cells[first] & cells[second] << shift
    own = np.array([cells[first] ^ shared, cells[second] ^ shared >> shift])
    pairs = np.array([first, second])
    missing = settled.missing[numbers[pairs]].astype(np.int8)
    # One needs more mines than the other by just the cells that it has to itself.
    has_more = (missing - missing[::-1] == np.bitwise_count(own)) & (shared != 0)
    masks = np.zeros((2, len(settled.cells)), dtype=bool)
    for mask, chosen in zip(masks, (has_more[::-1], has_more), strict=True):
        pair, neighbour = (own[chosen][:, None] & _BITS).nonzero()
        mask[numbers[pairs[chosen]][pair] + grid.offsets[neighbour]] = True
    return grid.unpad(masks[0]), grid.unpad(masks[1])
