"""The moves that one number proves, or two side by side, played out on eight boards a byte.

A number decides its undecided neighbours when its missing mines are 0, or as many as they are.
Two numbers side by side share all but three cells each. They decide those six when the difference
of their missing mines is as large as it can be: the familiar 1-1 and 1-2 patterns.

A player finds this by counting. The simulation, which has the layout, gets the same answer with no
arithmetic: the first rule holds exactly when the undecided neighbours are all safe or all mines,
and the second when one side's are all safe and the other's all mines. That leaves only ORs and ANDs
of shifted masks, so each bit of a byte can serve another board. The layout decides no cell that
the view does not prove; the tests check this against the rules as a player would apply them.

The rules only ever add knowledge, so where they end does not depend on their order.
"""

from collections.abc import Iterator

import numpy as np

from minesweeper_np.engine.arrays import Bools, Bytes

LANES = 8
_SINGLE_ROUNDS = 3  # for each round of the pairs, which cost more and find less


def _threes(combine: np.ufunc, line: Bytes, step: int) -> Bytes:
    """`combine` over each byte and the two that are `step` away. Both ends lose `step`."""
    folded: Bytes = combine(line[: -2 * step], line[2 * step :])
    combine(folded, line[step:-step], out=folded)
    return folded


def _middle(line: Bytes, length: int) -> Bytes:
    margin = (len(line) - length) // 2
    return line[margin : margin + length]


class Patterns:
    """The undecided cells of a stack, as lines of bytes with a blank border round each board."""

    def __init__(self, safe: Bools, mines: Bools, layouts: Bools) -> None:
        """`safe` and `mines` are the undecided cells. All else is revealed, or a known mine."""
        self._boards, rows, cols = layouts.shape
        self._grid = (-(-self._boards // LANES), rows + 1, cols + 1)
        self._down, self._length = cols + 1, self._grid[0] * (rows + 1) * (cols + 1)
        self._safe, self._mines = self._packed(safe, 0), self._packed(mines, 0)
        self._never_numbers = self._packed(layouts, 255)
        self._undecided = self._safe | self._mines

    def _cells(self, line: Bytes) -> Bytes:
        return _middle(line, self._length).reshape(self._grid)[:, :-1, :-1]

    def _packed(self, masks: Bools, border: int) -> Bytes:
        """Board `lane * groups + group` is bit `lane` of the bytes of `group`."""
        groups = self._grid[0]
        lanes = masks[:groups].astype(np.uint8)
        for lane, low in enumerate(range(groups, len(masks), groups), 1):
            part = masks[low : low + groups].view(np.uint8)
            lanes[: len(part)] |= part * np.uint8(1 << lane)
        line = np.full(self._length + 2 * (3 * self._down + 3), border, dtype=np.uint8)
        self._cells(line)[...] = lanes
        return line

    def _unpacked(self, lanes: Bytes) -> Bools:
        bits = (1 << np.arange(LANES, dtype=np.uint8))[:, None]
        masks: Bools = (lanes.reshape(-1) & bits) != 0
        return masks.reshape(-1, *lanes.shape[1:])[: self._boards]

    def undecided_safe(self) -> Bools:
        """The safe cells that are still to be proved: (boards, rows, cols)."""
        return self._unpacked(self._cells(self._safe))

    def undecided_mines(self) -> Bools:
        """The mines that are still to be proved: (boards, rows, cols)."""
        return self._unpacked(self._cells(self._mines))

    def _keep(self, undecided: Bytes) -> None:
        for line in (self._safe, self._mines):
            middle = _middle(line, len(undecided))
            middle &= undecided

    def _box(self, combine: np.ufunc, line: Bytes) -> Bytes:
        return _threes(combine, _threes(combine, line, 1), self._down)

    def _apply_singles(self) -> None:
        silent = self._box(np.bitwise_or, self._safe)
        silent &= self._box(np.bitwise_or, self._mines)
        silent |= _middle(self._safe, len(silent))
        silent |= _middle(self._never_numbers, len(silent))
        self._keep(self._box(np.bitwise_and, silent))

    def _apply_pairs(self, along: int, across: int) -> None:
        """The pairs of numbers that are `along` apart, with their sides of three `across`."""
        safe = _threes(np.bitwise_or, self._safe, across)
        mines = _threes(np.bitwise_or, self._mines, across)
        near, far = slice(None, -3 * along), slice(3 * along, None)
        silent = safe[near] | mines[far]
        silent &= mines[near] | safe[far]
        no_number = _middle(self._safe | self._never_numbers, len(silent) + along)
        silent |= no_number[:-along]
        silent |= no_number[along:]
        self._keep(_threes(np.bitwise_and, silent[near] & silent[far], across))

    def apply_rules(self, *, pairs: bool) -> Iterator[None]:
        """Apply the rules a few times, opening what they prove safe, and pause after each."""
        for _ in range(_SINGLE_ROUNDS):
            self._apply_singles()
            yield
        if pairs:
            for along, across in ((1, self._down), (self._down, 1)):
                self._apply_pairs(along, across)
                yield

    def changed(self) -> Bools:
        """Which boards the rules have changed since this was last asked."""
        before, self._undecided = self._undecided, self._safe | self._mines
        changes = _middle(before ^ self._undecided, self._length).reshape(self._grid[0], -1)
        return self._unpacked(np.bitwise_or.reduce(changes, axis=1))
