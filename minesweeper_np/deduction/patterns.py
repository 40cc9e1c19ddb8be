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

They hold for any steps. On the 3x3 box, rows and columns are folded apart, which is quicker.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from itertools import product

import numpy as np

from minesweeper_np.core.arrays import Array
from minesweeper_np.core.stencils import threes
from minesweeper_np.core.topology import SQUARE, Step, Topology


def _down(combine: np.ufunc, words: Array) -> Array:
    """Each bit combined with those above and below it, in tiles that lie end to end."""
    folded = np.empty_like(words)
    line, out = words.reshape(-1), folded.reshape(-1)
    if len(line):
        out[0], out[-1] = line[0] | line[1], line[-1] | line[-2]  # rings, which no AND needs
    threes(combine, line, 1, out=out[1:-1])
    return folded


def _across(combine: np.ufunc, words: Array) -> Array:
    """Each bit combined with those to its left and right."""
    folded: Array = words + words  # a shift by one, and quicker
    combine(folded, words, out=folded)
    combine(folded, words >> 1, out=folded)
    return folded


or_down, or_across = partial(_down, np.bitwise_or), partial(_across, np.bitwise_or)
_and_down, _and_across = partial(_down, np.bitwise_and), partial(_across, np.bitwise_and)


def _over(combine: np.ufunc, words: Array, steps: Iterable[Step]) -> Array:
    """For each bit, `combine` of those that `steps` lead to, in tiles that lie end to end."""
    line = words.reshape(-1)
    folded, shifted = np.full_like(line, np.array(combine.identity).astype(line.dtype)), {0: line}
    for down, right in steps:
        if right not in shifted:
            shifted[right] = line >> right if right > 0 else line << -right
        here = folded[-down:] if down <= 0 else folded[:-down]
        combine(here, shifted[right][down:] if down >= 0 else shifted[right][:down], out=here)
    return folded.reshape(words.shape)


def is_box(topology: Topology) -> bool:
    """Whether the steps are the square's, wrapped or not."""
    return topology.offsets == SQUARE.offsets


def spread(words: Array, topology: Topology = SQUARE) -> Array:
    """The set bits and their neighbours, in tiles that lie end to end."""
    if is_box(topology):
        return or_down(or_across(words))
    return _over(np.bitwise_or, words, [(0, 0), *topology.offsets])


@lru_cache(maxsize=64)
def close_pairs(topology: Topology) -> list[tuple[Step, set[Step], set[Step]]]:
    """Two numbers that share the most cells: the gap between them, and what each has alone."""
    own, span = set(topology.offsets), 2 * topology.reach
    gaps = [gap for gap in product(range(span + 1), range(-span, span + 1)) if gap > (0, 0)]
    other = {gap: {(gap[0] + down, gap[1] + right) for down, right in own} for gap in gaps}
    most = max(2, *(len(own & cells) for cells in other.values()))
    gaps = [gap for gap in gaps if len(own & other[gap]) == most]
    gaps.sort(key=lambda gap: gap not in own)
    return [(gap, own - other[gap] - {gap}, other[gap] - own - {(0, 0)}) for gap in gaps[:3]]


class Patterns:
    """Some tiles end to end. Each rule opens what it proves safe, and marks the mines it proves.

    The cells are held as two lines: all but the undecided safe cells, and all but the undecided
    mines. An AND over some cells then says that they are *free* of the one kind, or of the other.
    """

    def __init__(
        self, undecided: Array, layout: Array, no_clues: Array, topology: Topology = SQUARE
    ) -> None:
        """All are (tiles, height) words. `no_clues` holds the rings and what is off the board."""
        self._shape, decided, mines = undecided.shape, ~undecided.reshape(-1), layout.reshape(-1)
        self._free = np.empty((2, undecided.size), dtype=undecided.dtype)
        self._not_safe, self._not_mines = self._free
        np.bitwise_or(decided, mines, out=self._not_safe)
        np.bitwise_or(decided, ~mines, out=self._not_mines)
        self._clues = ~(mines | no_clues.reshape(-1))
        self._topology, self.on_box = topology, is_box(topology)

    def undecided(self) -> Array:
        """The cells that are still to be proved."""
        words: Array = ~(self._not_safe & self._not_mines).reshape(self._shape)
        return words

    def _numbers(self) -> Array:
        numbers: Array = self._clues & self._not_safe
        return numbers

    def singles(self) -> None:
        """One number at a time."""
        if self.on_box:
            free = _and_down(_and_across(self._free))
        else:
            free = _over(np.bitwise_and, self._free, self._topology.offsets)
        speaking = self._numbers()
        speaking &= free[0] | free[1]
        self._free |= spread(speaking, self._topology)

    def _pairs(self, which: slice) -> None:
        for gap, first, second in close_pairs(self._topology)[which]:
            numbers, opposed = self._numbers(), _over(np.bitwise_and, self._free, first)
            opposed &= _over(np.bitwise_and, self._free, second)[::-1]
            speaking = numbers & _over(np.bitwise_or, numbers, [gap]) & (opposed[0] | opposed[1])
            back = [(-down, -right) for down, right in first | second]
            self._free |= _over(np.bitwise_or, speaking, back)

    def pairs_across(self) -> None:
        """Each number with the one on its right, or with the first of its close pairs."""
        if not self.on_box:
            return self._pairs(slice(1))
        columns, speaking = _and_down(self._free), self._numbers()
        opposed = columns + columns
        opposed &= columns[::-1] >> 2
        speaking &= speaking >> 1
        speaking &= opposed[0] | opposed[1]
        self._free |= or_down(speaking >> 1 | speaking << 2)

    def pairs_down(self) -> None:
        """Each number with the one below it, or with the rest of its close pairs."""
        if not self.on_box:
            return self._pairs(slice(1, None))
        rows, numbers = _and_across(self._free), self._numbers()
        opposed = rows[:, :-3] & rows[::-1, 3:]
        speaking = numbers[1:-2] & numbers[2:-1]
        speaking &= opposed[0] | opposed[1]
        decided = or_across(speaking)
        self._free[:, :-3] |= decided
        self._free[:, 3:] |= decided

    def pairs_apart(self) -> None:
        """Each number with the ones two cells to its right and two cells below it.

        They share three cells, and the rule for pairs holds for the two lines that each has alone.
        """
        if not self.on_box:
            return
        numbers, columns, rows = self._numbers(), _and_down(self._free), _and_across(self._free)
        columns &= columns >> 1
        opposed = columns << 1 & columns[::-1] >> 2
        speaking = (opposed[0] | opposed[1]) & numbers & numbers >> 2
        speaking |= speaking >> 1
        self._free |= or_down(speaking | speaking << 3)

        bands: Array = rows[:, :-1] & rows[:, 1:]
        ends: Array = bands[:, :-3] & bands[::-1, 3:]
        decided = or_across((ends[0] | ends[1]) & numbers[1:-3] & numbers[3:-1])
        for row in (0, 1, 3, 4):
            self._free[:, row : row + len(decided)] |= decided


Rule = Callable[[Patterns], None]

SINGLES: tuple[Rule, ...] = (Patterns.singles,) * 3
WITH_PAIRS = (*SINGLES, Patterns.pairs_across, Patterns.pairs_down)  # in the order of a replay
# This order ends in the same place for less work.
QUICK_PAIRS: tuple[Rule, ...] = (Patterns.singles, Patterns.pairs_across, Patterns.pairs_down) * 2
# The last rule saves the exact solver a tenth of its work on small boards.
BEFORE_SOLVER = (*QUICK_PAIRS, Patterns.pairs_apart)
