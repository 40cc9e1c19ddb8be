"""`difficulty`: how many clues the easiest safe cell of each position needs at once.

The exact solver finds the positions with no safe cell, and on its way those where single numbers
find one. Only the others go to the search for a proof.
"""

from itertools import repeat
from typing import Any

import numpy as np

from minesweeper_np.core.views import is_covered
from minesweeper_np.solver.positions import as_positions
from minesweeper_np.solver.proofs.proof import search_rows


def difficulty(
    views: object,
    mines: object,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Any:
    """The difficulty of the proof of the easiest safe cell, or 0 where no cell is safe.

    That is the most clues in any one step of the proof that `explain` gives. The result is an
    integer for one view, and an array with one per position for a stack. The arguments and the
    errors are those of `probabilities`.

    >>> difficulty([[[1, 9, 1, 9]], [[9, 1, 9, 9]], [[9, 9, 9, 9]]], 1)
    array([1, 2, 0])
    """
    given = as_positions(
        views, mines, trust_flags, max_states, (2, 3), density, cut_edges, topology
    )
    levels = np.empty(len(given.views), dtype=np.int64)
    for part, solution in given.solve(certainty_only=True):
        covered, (grid, cells) = is_covered(given.views[part]), solution.settled[:2]
        is_easy, has_safe = (
            given.inside(safe & covered).any(axis=(1, 2))
            for safe in (grid.unpad(cells) == 0, solution.mask_of(0))
        )
        hard = np.flatnonzero(~is_easy & (has_safe | ~solution.exact))
        provers = search_rows(given, part, solution, hard, repeat(None))
        levels[part] = is_easy
        levels[part][hard] = [prover.difficulty() if prover else 0 for prover in provers]
    return int(levels[0]) if given.is_single else levels
