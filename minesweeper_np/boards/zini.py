"""ZiNi: the clicks of a player who knows the layout, and flags and chords wherever that pays.

A *target* is an opening or a lone number, each of which would take one click without chords. The
*premium* of a cell is what chording it saves: the covered targets that it would open, less its
unflagged mines, the chord itself, and one more click if it is still covered. The player chords the
cell with the highest premium. If that is negative, it clicks the first covered target instead.
Human ZiNi clicks every opening first, and then chords only cells that are already revealed.

All the boards of a stack move together, and a move updates only the premiums that it changes. Ties
go to the first cell in column order, so the boards lie transposed, flat, in a blank border.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints, sorted_distinct
from minesweeper_np.core.regions import label
from minesweeper_np.core.spans import ranges
from minesweeper_np.core.stencils import bordered_box

_DONE, _MINE, _RIM, _LONE, _ZERO = range(5)  # what a cell is, until it is revealed or flagged
_NEVER = np.int8(40)  # taken from a premium, this keeps it negative
_ONE = np.int8(1)


class _Boards:
    """A stack in play. A *spot* is an index into its flat arrays."""

    def __init__(self, layouts: Bools, covered_cost: np.int8) -> None:
        count, rows, cols = layouts.shape
        width, self.area = rows + 1, (rows + 1) * (cols + 2)
        grids = np.zeros((2, count, cols + 2, width), dtype=bool)
        grids[0, :, 1:-1, :-1] = layouts.swapaxes(1, 2)
        grids[1, :, 1:-1, :-1] = ~layouts.swapaxes(1, 2)
        mines, safe = grids.reshape(2, -1)
        numbers = bordered_box(np.add, mines.view(np.int8), width)
        zeros = safe & (numbers == 0)
        lone = safe > bordered_box(np.bitwise_or, zeros, width)
        self._find_openings(zeros, safe, width)
        self._box = (np.array([[-width], [0], [width]]) + np.array([-1, 0, 1])).reshape(9, 1)
        self._covered_cost = covered_cost
        self.targets = lone | zeros
        self.kinds = mines + safe * np.int8(_RIM) + self.targets + zeros
        self.premiums = bordered_box(np.add, lone.view(np.int8), width) - numbers
        self.premiums -= _ONE + covered_cost + ~safe * _NEVER
        np.add.at(self.premiums, self._members, _ONE)

    def _find_openings(self, zeros: Bools, safe: Bools, width: int) -> None:
        """List the cells of each opening. A number touches two of them at most."""
        labels, count = label(zeros.reshape(-1, width))
        # In 16 bits, which nearly always suffice, the boxes are quicker and the sort is by radix.
        self._opening_of = labels = labels.reshape(-1).astype(np.min_scalar_type(count + 1))
        highest = bordered_box(np.maximum, labels, width)
        lowest = -bordered_box(np.maximum, -labels, width)  # unsigned, so 0 stays the least
        spots = (safe & (highest > 0)).nonzero()[0]
        shared = (safe & (lowest != highest)).nonzero()[0]
        openings = np.append(highest.take(spots), lowest.take(shared))
        self._members = np.append(spots, shared).take(openings.argsort(kind="stable"))
        self._ends = np.bincount(openings, minlength=1).cumsum()

    def reveal(self, spots: Ints) -> None:
        """Reveal distinct covered safe cells, and the openings of the zeros among them."""
        kinds = self.kinds.take(spots)
        np.subtract.at(self.premiums, (spots.compress(kinds == _LONE) + self._box).ravel(), _ONE)
        if len(zeros := spots.compress(kinds == _ZERO)):
            openings = sorted_distinct(self._opening_of.take(zeros))
            members = self._members.take(ranges(self._ends[openings - 1], self._ends[openings]))
            np.subtract.at(self.premiums, members, _ONE)
            spots = np.append(spots, members.compress(self.kinds.take(members) != _DONE))
        self.premiums[spots] += self._covered_cost  # once, even where a spot is listed twice
        self.kinds[spots], self.targets[spots] = _DONE, False

    def chord(self, spots: Ints) -> Ints:
        """Reveal each spot, flag its mines and chord it. Returns the clicks that each took."""
        boxes = spots + self._box
        kinds = self.kinds.take(boxes)
        unflagged = kinds == _MINE
        flags = boxes.compress(unflagged.ravel())
        self.kinds[flags] = _DONE
        np.add.at(self.premiums, (flags + self._box).ravel(), _ONE)
        self.reveal(boxes.compress((kinds > _MINE).ravel()))
        clicks: Ints = unflagged.sum(axis=0) + (kinds[4] != _DONE) + 1
        return clicks

    def openings(self) -> Ints:
        """One zero of each opening that is still covered."""
        zeros = (self.kinds == _ZERO).nonzero()[0]
        chosen = np.zeros(len(self._ends), dtype=np.int64)  # spot 0 is on the border
        chosen[self._opening_of.take(zeros)] = zeros
        return chosen[chosen > 0]


def zini(layouts: Bools, *, human: bool) -> Ints:
    """The ZiNi of each layout of a stack."""
    count = len(layouts)
    boards = _Boards(layouts, _NEVER if human else _ONE)
    clicks, corners = np.zeros(count, dtype=np.int64), np.arange(count) * boards.area
    if human:
        openings = boards.openings()
        boards.reveal(openings)
        clicks += np.bincount(openings // boards.area, minlength=count)
    while True:
        best = boards.premiums.reshape(count, -1).argmax(axis=1) + corners
        pays = boards.premiums.take(best) >= 0
        clicks[pays] += boards.chord(best.compress(pays))
        if human:
            firsts = boards.targets.reshape(count, -1).argmax(axis=1) + corners
            stuck = boards.targets.take(firsts) > pays
            boards.reveal(firsts.compress(stuck))
            clicks += stuck
            pays |= stuck
        if not pays.any():
            break
    # A plain click raises no premium, so the greedy player just clicks the targets that are left.
    left = np.append(np.flatnonzero(boards.kinds == _LONE), boards.openings())
    return clicks + np.bincount(left // boards.area, minlength=count)
