"""Whether any layout fits a position, which a reader asks of each way to read a file.

To find one layout is far quicker than to count them all. On a square board a short search nearly
always finds one, and only where it does not is the exact solver loaded and asked.
"""

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.codes import COVERED, EXPLODED, MINE
from minesweeper_np.core.topology import SQUARE, Topology

_MOST_CELLS, _MOST_TRIES = 2000, 200  # past these, the exact solver is as quick
_MOST_STATES = 10**5


def _finds_layout(view: Bytes, mines: int | None) -> bool:
    """A depth-first search that may give up. A set of cells is the bits of one integer."""
    width: int = view.shape[1] + 1
    cells = np.full((len(view) + 2, width), EXPLODED + 1, np.uint8)  # a border that holds nothing
    cells[2:, :-1] = view
    shown, corner = cells.tobytes(), width + 1
    below = np.array([1, COVERED, MINE, EXPLODED + 1], np.uint8)[:, None] > cells.ravel()
    zeros, numbers, unmined, board = (
        int.from_bytes(bits.tobytes(), "little") for bits in np.packbits(below, 1, "little")
    )

    def around(bits: int) -> int:
        bits |= bits << 1 | bits >> 1
        return bits | bits << width | bits >> width

    covered, box = unmined ^ numbers, around(1 << corner)
    clues = numbers & (around(board ^ numbers) | ~zeros)
    interior = covered & ~around(clues)
    branches = [(covered ^ interior, board ^ unmined, clues)]
    for _ in range(_MOST_TRIES):
        if not branches:
            break
        undecided, mined, pending = branches.pop()
        while pending:
            place = pending.bit_length() - 1
            beside = box << (place - corner)
            free, missing = beside & undecided, shown[place] - (beside & mined).bit_count()
            room = free.bit_count()
            if not 0 <= missing <= room:
                break
            if room and missing in (0, room):
                undecided, mined = undecided ^ free, mined | free if missing else mined
                pending |= clues & around(free)
            pending ^= 1 << place
        else:
            if undecided:
                cell = 1 << (undecided.bit_length() - 1)
                rest, near = undecided ^ cell, clues & around(cell)
                branches += (rest, mined, near), (rest, mined | cell, near)
            elif mines is None or 0 <= mines - mined.bit_count() <= interior.bit_count():
                return True
    return False


def some_layout_fits(view: Bytes, mines: int | None, topology: Topology = SQUARE) -> bool:
    """Whether a layout has the numbers of a checked view, and the total if there is one."""
    if topology == SQUARE and view.size <= _MOST_CELLS and _finds_layout(view, mines):
        return True
    from minesweeper_np.solver.analysis import analyze

    return bool(analyze(view, mines, max_states=_MOST_STATES, topology=topology).consistent)
