"""No-guess layouts by repair: play a random layout, and mend it wherever deduction gets stuck.

One pass plays a board from its start to its end. If the pass made a gate, or left the total of
mines wrong, the total is put right and the board gets another pass, which has less to mend.

Only the patterns play, and a board changes only where they have stopped. So a board depends
neither on the exact solver nor on the other boards of its stack.
"""

import numpy as np

from minesweeper_np.boards.mends import Draft, mend, open_walls
from minesweeper_np.core.arrays import Bools, Ints, Words, segment_members, segment_starts
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import REPAIRS, game_keys, stream_words
from minesweeper_np.core.windows import around
from minesweeper_np.core.words import counted
from minesweeper_np.deduction.from_start import deduce
from minesweeper_np.deduction.patterns import WITH_PAIRS
from minesweeper_np.engine.placement import place_dense

MAX_PASSES = 200
# Later passes should need ever fewer rounds of changes. They may take this many in all.
_SPARE_ROUNDS, _ROUNDS_PER_FIRST_ROUND = 10_000, 10
_MANY_BOARDS = 1024
_MOVING_SHARE = 0.5  # the stuck boards wait for their mends until no more than this share moves


class _Repair:
    """A stack of layouts on their way to needing no guess."""

    def __init__(self, layouts: Bools, start: tuple[int, int], kept_free: int, keys: Words) -> None:
        """`kept_free` is the distance from `start` within which there may be no mine."""
        count, rows, cols = layouts.shape
        self.draft = Draft.of(layouts)
        self._area, self._first = rows * cols, start[0] * cols + start[1]
        self._free_window = around(*start, kept_free, (rows, cols))
        self._board_keys = keys
        self._keys = stream_words(keys, 0)  # those of each board's current pass
        self._passes, self._missing = np.zeros((2, count), dtype=np.int64)
        self._rounds_left = np.full(count, _SPARE_ROUNDS)
        self.is_done, self._has_gate = np.zeros((2, count), dtype=bool)
        self.draft.decide(np.arange(count) * self._area + self._first)

    def _change(self, gained: Ints, lost: Ints) -> None:
        self.draft.flip(np.concatenate([gained, lost]))
        np.subtract.at(self._missing, gained // self._area, 1)
        np.add.at(self._missing, lost // self._area, 1)

    def _correct_totals(self, boards: Ints) -> None:
        """Add or remove mines at random, each from its own share of the cells on offer."""
        missing = self._missing[boards]
        can_change = self.draft.layouts(boards) ^ (missing > 0)[:, None, None]
        can_change[:, *self._free_window] = False
        choices = np.count_nonzero(can_change, axis=(1, 2))
        owner, share = segment_members(abs(missing))
        low, high = ((share + end) * choices[owner] // abs(missing)[owner] for end in (0, 1))
        draws = stream_words(self._keys[boards[owner]], self._area + share) >> np.uint64(1)
        ranks = segment_starts(choices)[owner] + low + draws.view(np.int64) % (high - low)
        cells = np.flatnonzero(can_change)[ranks] % self._area
        self.draft.flip(boards[owner] * self._area + cells)
        self._missing[boards] = 0

    def _end_pass(self, boards: Ints) -> None:
        self.is_done[boards] = (self._missing[boards] == 0) & ~self._has_gate[boards]
        if len(again := boards[~self.is_done[boards]]):
            self._correct_totals(again)
            self._passes[again] += 1
            self._keys[again] = stream_words(self._board_keys[again], self._passes[again])
            self._has_gate[again] = False
            self.draft.cover(again)
            self.draft.decide(again * self._area + self._first)

    def is_hopeless(self) -> bool:
        """Whether some board has used up its passes or its rounds."""
        return bool(self._passes.max() >= MAX_PASSES or self._rounds_left.min() < 0)

    def advance(self) -> None:
        """Play on, and then change each board that has stopped."""
        draft = self.draft
        draft.apply_patterns(WITH_PAIRS, _MOVING_SHARE * np.count_nonzero(~self.is_done))
        is_stopped = ~self.is_done & ~draft.moving()
        self._rounds_left += is_stopped * np.where(self._passes, -1, _ROUNDS_PER_FIRST_ROUND)
        clues = draft.spots_near_unopened(np.flatnonzero(is_stopped), mines=False)
        if len(clues):
            self._change(*mend(draft, clues, self._missing, self._keys))
        is_stopped[draft.tiling.boards_at(clues)] = False
        if len(silent := np.flatnonzero(is_stopped)):
            is_cleared = draft.undecided_counts(silent)[0] == 0
            if not is_cleared.all():
                filled, gates = open_walls(draft, silent[~is_cleared], self._keys)
                self._change(filled, gates)
                self._has_gate[gates // self._area] = True
            self._end_pass(silent[is_cleared])


def repaired_layouts(
    shape: Shape,
    mines: int,
    first_click: str,
    start: tuple[int, int],
    seed: int | Words,
    indices: Words,
) -> Bools:
    """The repaired board of each of `indices`: (boards, rows, cols). The arguments are checked."""
    keys, rule = game_keys(seed, indices, REPAIRS), "safe" if first_click == "any" else first_click
    if len(indices) > _MANY_BOARDS:  # a hopeless request then fails after the effort of one board
        _repaired(shape, mines, rule, start, keys[:1])
    return _repaired(shape, mines, rule, start, keys)


def _repaired(shape: Shape, mines: int, rule: str, start: tuple[int, int], keys: Words) -> Bools:
    firsts = np.full(len(keys), start[0] * shape[1] + start[1])
    drawn = place_dense(shape, mines, rule, stream_words(keys, 0), firsts)
    repair = _Repair(drawn, start, int(rule == "opening"), stream_words(keys, 1))
    while not repair.is_done.all():
        if repair.is_hopeless():
            raise MinesweeperError(
                f"repair cannot fit {counted(mines, 'mine')} on a {shape[0]} x {shape[1]} board, "
                "because each change leads to another guess: use fewer mines, a wider board or "
                "another start"
            )
        repair.advance()
    layouts = repair.draft.layouts()
    if not deduce(layouts, start).cleared.all():
        raise RuntimeError("a repaired board needs a guess, which is a bug in minesweeper_np")
    return layouts
