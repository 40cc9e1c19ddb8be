"""The moves that one number proves, or two side by side, played on tiles of bits.

A number decides its undecided neighbours when its missing mines are 0, or as many as they are.
Two numbers side by side share all but three cells each. They decide those six when the difference
of their missing mines is as large as it can be: the familiar 1-1 and 1-2 patterns.

A player finds this by counting. With the layout at hand, the same answer takes no arithmetic: the
first rule holds exactly when the undecided neighbours are all safe or all mines, and the second
when one side's are all safe and the other's all mines. That leaves only ORs and ANDs of shifted
words. The layout decides no cell that the view does not prove; the tests check this against the
rules as a player would apply them.

The rules only ever add knowledge, so where they end does not depend on their order.
"""

from collections.abc import Callable

import numpy as np

from minesweeper_np.engine.arrays import Array
from minesweeper_np.engine.stencils import threes


def or_down(words: Array) -> Array:
    """Each bit ORed with those above and below it, the first and last word included."""
    folded = np.empty_like(words)
    line, out = words.reshape(-1), folded.reshape(-1)
    if len(line):
        out[0], out[-1] = line[0] | line[1], line[-1] | line[-2]
    threes(np.bitwise_or, line, 1, out=out[1:-1])
    return folded


def or_across(words: Array) -> Array:
    """Each bit ORed with those to its left and right."""
    folded: Array = words + words  # a shift by one, and quicker
    folded |= words
    folded |= words >> 1
    return folded


def spread(words: Array) -> Array:
    """The set bits and their eight neighbours, in tiles that lie end to end."""
    return or_down(or_across(words))


class Patterns:
    """Some tiles end to end. Each rule opens what it proves safe, and marks the mines it proves."""

    def __init__(self, undecided: Array, layout: Array, no_clues: Array) -> None:
        """All are (tiles, height) words. `no_clues` holds the rings and what is off the board."""
        self._shape = undecided.shape
        self._cells = np.empty((2, undecided.size), dtype=undecided.dtype)
        self._safe, self._mines = self._cells
        np.bitwise_and(undecided.reshape(-1), layout.reshape(-1), out=self._mines)
        np.bitwise_xor(undecided.reshape(-1), self._mines, out=self._safe)
        self._clues = ~(layout | no_clues).reshape(-1)

    def undecided(self) -> Array:
        """The cells that are still to be proved."""
        words: Array = (self._safe | self._mines).reshape(self._shape)
        return words

    def _numbers_but(self, silent: Array) -> Array:
        """The revealed cells that are not `silent`, in the memory of `silent`."""
        silent |= self._safe
        np.invert(silent, out=silent)
        silent &= self._clues
        return silent

    def _decide(self, cells: Array) -> None:
        self._cells &= np.invert(cells, out=cells)

    def singles(self) -> None:
        """One number at a time."""
        near = spread(self._cells)
        self._decide(spread(self._numbers_but(near[0] & near[1])))

    def pairs_across(self) -> None:
        """Each number with the one on its right."""
        columns = or_down(self._cells)
        mixed = columns + columns
        mixed |= columns[::-1] >> 2
        speaking = self._numbers_but(mixed[0] & mixed[1])
        speaking &= (self._clues & ~self._safe) >> 1
        self._decide(or_down(speaking >> 1 | speaking << 2))

    def pairs_down(self) -> None:
        """Each number with the one below it."""
        rows = or_across(self._cells)
        mixed = rows[:, :-3] | rows[::-1, 3:]
        numbers = self._clues & ~self._safe
        kept = ~or_across(~(mixed[0] & mixed[1]) & numbers[1:-2] & numbers[2:-1])
        self._cells[:, :-3] &= kept
        self._cells[:, 3:] &= kept

    def pairs_apart(self) -> None:
        """Each number with the ones two cells to its right and two cells below it.

        They share three cells, and the rule for pairs holds for the two lines that each has alone.
        """
        numbers = self._clues & ~self._safe
        columns, rows = or_down(self._cells), or_across(self._cells)
        columns |= columns >> 1
        mixed = columns << 1 | columns[::-1] >> 2
        speaking = ~(mixed[0] & mixed[1]) & numbers & numbers >> 2
        speaking |= speaking >> 1
        decided = or_down(speaking | speaking << 3)

        bands: Array = rows[:, :-1] | rows[:, 1:]
        ends: Array = bands[:, :-3] | bands[::-1, 3:]
        lines = or_across(~(ends[0] & ends[1]) & numbers[1:-3] & numbers[3:-1])
        for row in (0, 1, 3, 4):
            decided[row : row + len(lines)] |= lines
        self._decide(decided)


Rule = Callable[[Patterns], None]

SINGLES: tuple[Rule, ...] = (Patterns.singles,) * 3
# The pairs cost more and find less. A replay shows the moves of the rules in this order.
WITH_PAIRS = (*SINGLES, Patterns.pairs_across, Patterns.pairs_down)
# Those further apart save the exact solver a tenth of its work, where it is to follow.
BEFORE_SOLVER = (*WITH_PAIRS, Patterns.pairs_apart)
