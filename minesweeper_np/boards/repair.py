"""No-guess layouts by repair: play a random layout, and mend it wherever deduction gets stuck.

A pattern that decides some cells holds whatever the other undecided cells contain. So undecided
cells can be rewritten freely, and no earlier deduction is lost. A mend takes one stuck number and
makes its undecided neighbours all safe or all mines, whichever brings the total of mines closer to
the one asked for. Mines are thus never pushed ahead of the play, and they stay evenly spread.

Where known mines wall off the rest of a board, one of them is removed to make a gate. That may
spoil an earlier deduction, so the board must then be played again.

One pass plays a board from its start to its end. If the pass made a gate, or left the total of
mines wrong, the total is put right and the board gets another pass, which has less to mend.

Only the patterns play, and a board changes only where they have stopped. So a board depends
neither on the exact solver nor on the other boards of its stack.
"""

from dataclasses import replace

import numpy as np

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Bytes,
    Ints,
    Words,
    fold,
    segment_members,
    segment_starts,
    sorted_distinct,
)
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import REPAIRS, game_keys, stream_words
from minesweeper_np.core.windows import around
from minesweeper_np.core.words import counted
from minesweeper_np.deduction.from_start import deduce
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import WITH_PAIRS, spread
from minesweeper_np.engine.placement import place_dense

_BLOCK_SIDE = 32  # each block of a board gets one change per round
_STEPS = np.array([-1, 0, 1])
_CELL_BITS, _NOISE_BITS = 10, 40  # of a score: the place in a block, and what breaks ties

MAX_PASSES = 200
# Later passes should need ever fewer rounds of changes. They may take this many in all.
_SPARE_ROUNDS, _ROUNDS_PER_FIRST_ROUND = 10_000, 10
_MANY_BOARDS = 1024
_MOVING_SHARE = 0.5  # the stuck boards wait for their mends until no more than this share moves


class _Draft(Knowledge):
    """Boards in play whose layouts may still change."""

    def flip(self, cells: Ints) -> None:
        """Turn mines into safe cells and the reverse. `cells` are distinct."""
        tiles, words = self.tiling.words_at(self.tiling.spots_of(cells))
        self.layout[tiles] ^= words
        self._wake(tiles)
        for others, rows, bits in self.tiling.copies(tiles, words):
            self.layout[others, rows] ^= bits
            self._wake(others)

    def cover(self, boards: Ints) -> None:
        """Forget all that is decided on some boards."""
        tiles = self.tiling.tiles_of(boards)
        self.undecided[tiles] = self.tiling.on_board()[tiles]

    def spots_near_unopened(self, boards: Ints, mines: bool) -> Ints:
        """The numbers, or the known mines, that touch an undecided safe cell."""
        tiles = self.tiling.tiles_of(boards)
        undecided, layout = self.undecided[tiles], self.layout[tiles]
        kind = layout if mines else ~(layout | self.no_clues[tiles])
        near = spread((undecided & ~layout).reshape(-1)).reshape(layout.shape)
        return self.tiling.spots_in(tiles, near & kind & ~undecided & self.tiling.owned)

    def unopened_spots(self, boards: Ints) -> Ints:
        """The undecided safe cells."""
        tiles = self.tiling.tiles_of(boards)
        safe = self.undecided[tiles] & ~self.layout[tiles] & self.tiling.owned
        return self.tiling.spots_in(tiles, safe)

    def count_around(self, plane: Array, spots: Ints) -> Bytes:
        """How many bits of `plane` are set in the 3x3 box of each spot."""
        width, words = self.tiling.width, plane.reshape(-1)
        lines, shifts = spots // width, ((spots & (width - 1)) - 1).astype(plane.dtype)
        above, level, below = ((words.take(lines + step) >> shifts) & 7 for step in _STEPS)
        counts: Bytes = np.bitwise_count(above) + np.bitwise_count(level) + np.bitwise_count(below)
        return counts


class _Candidates:
    """Some cells of a stack, grouped by the blocks that they lie in."""

    def __init__(self, draft: _Draft, spots: Ints) -> None:
        (rows, cols), self.spots = draft.tiling.shape, spots
        self.board, self._cell = np.divmod(draft.tiling.cells_at(spots), rows * cols)
        row, col = np.divmod(self._cell, cols)
        down, across = -(-rows // _BLOCK_SIDE), -(-cols // _BLOCK_SIDE)
        self._block = (self.board * down + row // _BLOCK_SIDE) * across + col // _BLOCK_SIDE
        self._place = row % _BLOCK_SIDE * _BLOCK_SIDE + col % _BLOCK_SIDE
        self._blocks = draft.tiling.boards, down * across

    def to_fill(self, missing: Ints) -> Bools:
        """Whether each cell's block should gain mines, given how many each board is `missing`.

        A change nearly always adds or removes a single mine. The blocks that gain one are evenly
        spaced, and are as many as would make the total right.
        """
        is_used = np.zeros(self._blocks, dtype=bool)
        is_used.reshape(-1)[self._block] = True
        ranks = is_used.cumsum(axis=1)
        used = np.maximum(ranks[:, -1:], 1)
        gaining = np.clip((used + missing[:, None]) // 2, 0, used)
        gains = ranks * gaining // used > (ranks - 1) * gaining // used
        fills: Bools = gains.take(self._block)
        return fills

    def cheapest(self, costs: Array | int, keys: Words) -> Ints:
        """The index of the cheapest cell in each block. Each board's key breaks its ties."""
        noise = stream_words(keys[self.board], self._cell) >> np.uint64(64 - _NOISE_BITS)
        scores = (np.int64(costs) << _NOISE_BITS | noise.view(np.int64)) << _CELL_BITS | self._place
        blocks = self._blocks[0] * self._blocks[1]
        least = fold(np.minimum, self._block, scores, blocks, np.iinfo(np.int64).max)
        return np.flatnonzero(scores == least[self._block])


def _mend(draft: _Draft, clues: Ints, missing: Ints, keys: Words) -> tuple[Ints, Ints]:
    """The cells that gain a mine and those that lose one, so that some stuck `clues` speak."""
    tiling, found = draft.tiling, _Candidates(draft, clues)
    fills = found.to_fill(missing)
    undecided = draft.count_around(draft.undecided, clues)
    mines = draft.count_around(draft.undecided & draft.layout, clues)
    number = draft.count_around(draft.layout, clues)
    # Change few cells, and rather add a mine where there are few, lest the mines form clumps.
    chosen = found.cheapest(np.where(fills, 2 * (undecided - mines) + number, 2 * mines), keys)
    boxes = (clues[chosen, None, None] + _STEPS[:, None] * tiling.width + _STEPS).reshape(-1)
    is_undecided = tiling.read(draft.undecided, boxes)
    boxes, to_fill = boxes[is_undecided], fills[chosen].repeat(9)[is_undecided]
    cells, is_mine = tiling.cells_at(boxes), tiling.read(draft.layout, boxes)
    # Where two mends meet, the one that clears wins, so each round decides some cell.
    gained = np.setdiff1d(cells[to_fill & ~is_mine], cells[~to_fill])
    return gained, sorted_distinct(cells[~to_fill & is_mine])


def _open_walls(draft: _Draft, boards: Ints, keys: Words) -> tuple[Ints, Ints]:
    """The cells that gain a mine and those that lose one, on boards with no stuck number left.

    A safe cell that is shut in alone becomes a mine, as do those behind a wall two mines thick.
    """
    tiling, safe = draft.tiling, draft.undecided & ~draft.layout
    unopened = draft.unopened_spots(boards)
    is_filled = draft.count_around(safe, unopened) == 1
    has_lone = np.isin(boards, tiling.boards_at(unopened[is_filled]))
    walls = _Candidates(draft, draft.spots_near_unopened(boards[~has_lone], mines=True))
    is_filled |= np.isin(tiling.boards_at(unopened), np.setdiff1d(boards[~has_lone], walls.board))
    gates = walls.spots[walls.cheapest(0, keys)]
    return tiling.cells_at(unopened[is_filled]), tiling.cells_at(gates)


class _Repair:
    """A stack of layouts on their way to needing no guess."""

    def __init__(self, layouts: Bools, start: tuple[int, int], kept_free: int, keys: Words) -> None:
        """`kept_free` is the distance from `start` within which there may be no mine."""
        count, rows, cols = layouts.shape
        self.draft = _Draft.of(layouts)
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
            self._change(*_mend(draft, clues, self._missing, self._keys))
        is_stopped[draft.tiling.boards_at(clues)] = False
        if len(silent := np.flatnonzero(is_stopped)):
            is_cleared = draft.undecided_counts(silent)[0] == 0
            if not is_cleared.all():
                filled, gates = _open_walls(draft, silent[~is_cleared], self._keys)
                self._change(filled, gates)
                self._has_gate[gates // self._area] = True
            self._end_pass(silent[is_cleared])


def repaired_layouts(deal: Deal, seeds: int | Words, indices: Words) -> Bools:
    """The repaired board of each of `seeds` and `indices`: (boards, rows, cols)."""
    keys = game_keys(seeds, indices, REPAIRS)
    if deal.first_click == "any":
        deal = replace(deal, first_click="safe")
    if len(indices) > _MANY_BOARDS:  # a hopeless request then fails after the effort of one board
        _repaired(deal, keys[:1])
    return _repaired(deal, keys)


def _repaired(deal: Deal, keys: Words) -> Bools:
    shape, mines, start = deal.shape, deal.mines, divmod(deal.flat_start, deal.shape[1])
    drawn = place_dense(deal, stream_words(keys, 0), np.full(len(keys), deal.flat_start))
    repair = _Repair(drawn, start, int(deal.first_click == "opening"), stream_words(keys, 1))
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
