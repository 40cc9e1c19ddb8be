"""`deduce`: how far logic alone gets on given layouts, from a first click."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np.core.arrays import Bytes, bands, count_cells
from minesweeper_np.core.checks import as_cell, as_choice, as_int, as_layouts, as_switch
from minesweeper_np.core.codes import COVERED, DEDUCTION_LEVELS, EXPLODED
from minesweeper_np.core.given import GivenBoards
from minesweeper_np.core.progress import progress_bar
from minesweeper_np.core.topology import as_topology
from minesweeper_np.deduction.deducer import Deducer

_CELLS_AT_ONCE = 1 << 22  # of a stack


@dataclass(frozen=True, eq=False)
class Deduced:
    """Where deduction stops. All but `views` are arrays for a stack, and scalars for one layout."""

    views: Bytes  # shaped like the layouts; a proved mine shows as FLAG
    opened: Any  # how many safe cells were opened
    flagged: Any  # how many mines were proved
    cleared: Any  # whether every safe cell was opened
    exact: Any  # false where something was past the budget, so that logic might get further


def deduce(
    layouts: object,
    start: object = None,
    *,
    views: object = None,
    level: str = "total",
    topology: str = "square",
    max_states: int | None = None,
    progress: bool = False,
) -> Deduced:
    """Click `start`, then open every certainly safe cell until none is left. It never guesses.

    `layouts` is one layout, (rows, cols), or a stack of them. `start` is one cell, or one for each
    layout, and nothing opens where it is a mine. With `views`, play goes on from those positions
    and needs no `start`. The `level` says what the player may use:

    - "single": one number at a time.
    - "numbers": all that the numbers prove together.
    - "total": the total of mines too.

    A frontier that needs more than `max_states` states of the solver is left unsolved, and `exact`
    is then false. `progress` shows a bar on standard error.

    >>> found = deduce([[0, 0, 1, 0]], (0, 0), level="numbers")
    >>> found.views, found.opened, found.flagged, found.cleared
    (array([[ 0,  1, 10,  9]], dtype=uint8), 2, 1, False)
    >>> deduce([[0, 0, 1, 0]], (0, 0)).cleared
    True
    """
    checked = as_layouts(layouts, "layouts", (2, 3))
    stack = checked[None] if checked.ndim == 2 else checked
    count, rows, cols = stack.shape
    steps = as_topology(topology, stack.shape)
    boards, shared = GivenBoards.checked(stack, views, start, steps)
    starts = boards.starts
    if shared is not None:
        starts = np.full(
            count, np.ravel_multi_index(as_cell(shared, (rows, cols), "start"), (rows, cols))
        )
    level, max_states, progress = checked_options(level, max_states, progress)
    known = np.empty(stack.shape, dtype=np.uint8)
    (opened, flagged), (cleared, exact) = np.empty((2, count), np.int64), np.empty((2, count), bool)
    with progress_bar(stack.size, "cells decided", progress) as show:
        for part in bands(count, rows * cols, _CELLS_AT_ONCE):
            is_lost, covered = np.zeros(len(stack[part]), dtype=bool), None
            if boards.views is not None:
                shown = boards.views[part]
                is_lost, covered = (shown == EXPLODED).any(axis=(1, 2)), shown == COVERED
            deducer, mines = Deducer.of(stack[part], covered, steps), count_cells(stack[part])
            deducer.max_states = max_states
            if starts is not None:
                firsts = np.arange(len(is_lost)) * rows * cols + starts[part]
                is_lost |= stack[part][np.unravel_index(firsts, stack[part].shape)]
                deducer.decide(firsts[~is_lost])
            deducer.give_up(np.flatnonzero(is_lost))
            if progress:
                deducer.report_to(show, part.stop * rows * cols)
            deducer.run(level)
            safe_left, mines_left = deducer.undecided_counts()
            opened[part], flagged[part] = rows * cols - mines - safe_left, mines - mines_left
            cleared[part], exact[part] = (safe_left == 0) & ~is_lost, deducer.exact()
            deducer.views(out=known[part])
    if checked.ndim == 3:
        return Deduced(known, opened, flagged, cleared, exact)
    return Deduced(known[0], *(values.item() for values in (opened, flagged, cleared, exact)))


def checked_options(
    level: object, max_states: object, progress: object
) -> tuple[str, int | None, bool]:
    """The options that `deduce` and `Game.deduce` share."""
    return (
        as_choice(level, "level", DEDUCTION_LEVELS),
        None if max_states is None else as_int(max_states, "max_states", 1),
        as_switch(progress, "progress"),
    )
