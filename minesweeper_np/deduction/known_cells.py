"""What is decided so far on some boards whose layouts are known, and the patterns that add to it.

The patterns visit only the tiles that are awake, and a tile wakes when one of its cells is decided.
So their cost follows what changes, on a stack of small boards and on one large board alike.
Knowledge only grows, so a tile whose overlap is out of date is never wrong. It only waits.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, bands, sorted_distinct
from minesweeper_np.core.codes import COVERED, FLAG
from minesweeper_np.core.progress import ShowProgress
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.deduction.patterns import Patterns, Rule
from minesweeper_np.deduction.tiling import Tiling, any_bits

_BYTES_AT_ONCE = 1 << 18  # of a plane; keeps the patterns in the cache
_CELLS_AT_ONCE = 1 << 20  # of a large view
_CYCLES_PER_VISIT = 3  # of the rules, on a tile whose overlaps must then be shared


class Knowledge:
    """The layouts and the undecided cells of a stack. A decided safe cell counts as revealed.

    Cells are flat indices into the stack, and lists of boards are ascending.
    """

    def __init__(self, tiling: Tiling, layout: Array, undecided: Array) -> None:
        """`layout` and `undecided` are planes of `tiling`, which this keeps and changes."""
        self.tiling, self.layout, self.undecided = tiling, layout, undecided
        self._report: Callable[[Ints, Array], None] | None = None  # takes tiles and their words
        on_board = tiling.on_board()
        self.no_clues = self.off_board = ~on_board | tiling.ring  # alike beside any owned cell
        if tiling.topology != SQUARE:
            self.no_clues, self.off_board = ~tiling.on_board(copies=False) | tiling.ring, ~on_board
        self._awake: Bools = any_bits(undecided ^ on_board)  # of each tile

    @classmethod
    def of(
        cls, layouts: Bools, undecided: Bools | None = None, topology: Topology = SQUARE
    ) -> Self:
        """From masks of (boards, rows, cols), which are left alone. By default all is covered."""
        tiling = Tiling(len(layouts), layouts.shape[1:], topology=topology)
        plane = tiling.on_board() if undecided is None else tiling.pack(undecided)
        return cls(tiling, tiling.pack(layouts), plane)

    def _words(self, plane: Array, boards: Ints | None) -> Array:
        return plane if boards is None else plane.take(self.tiling.tiles_of(boards), 0)

    def undecided_masks(self, boards: Ints | None = None) -> Bools:
        """The undecided cells, as (boards, rows, cols)."""
        return self.tiling.unpack(self._words(self.undecided, boards))

    def covered_masks(self, boards: Ints | None = None) -> Bools:
        """The cells that are not revealed, as (boards, rows, cols)."""
        return self.tiling.unpack(
            self._words(self.undecided, boards) | self._words(self.layout, boards)
        )

    def are_covered(self, cells: Ints) -> Bools:
        """Which of some cells are not revealed."""
        spots, read = self.tiling.spots_of(cells), self.tiling.read
        return read(self.undecided, spots) | read(self.layout, spots)

    def layouts(self, boards: Ints | None = None) -> Bools:
        """The mines, as (boards, rows, cols)."""
        return self.tiling.unpack(self._words(self.layout, boards))

    def views(self, boards: Ints | None = None, out: Bytes | None = None) -> Bytes:
        """What a player knows, as (boards, rows, cols). A proved mine shows as FLAG."""
        tiling, (rows, cols) = self.tiling, self.tiling.shape
        layout, undecided = self._words(self.layout, boards), self._words(self.undecided, boards)
        if out is None:
            out = np.empty((len(layout) // tiling.per_board, rows, cols), dtype=np.uint8)
        height = tiling.down.step * max(_CELLS_AT_ONCE // (tiling.down.step * cols), 4)
        count: Callable[[Bools], Bytes] = box_sum
        if tiling.topology != SQUARE:  # its neighbours may lie in no band
            count, height = tiling.topology.count_neighbours, rows
        for top in range(0, rows, height):  # a band at a time bounds the memory
            band, above = slice(top, top + height), min(top, 1)
            mines = tiling.unpack(layout, slice(top - above, top + height + 1))
            known = np.maximum(count(mines), mines * np.uint8(FLAG))[:, above : above + height]
            covered = tiling.unpack(undecided, band)
            known *= ~covered
            np.add(known, covered * np.uint8(COVERED), out=out[:, band])
        return out

    def undecided_counts(self, boards: Ints | None = None) -> tuple[Ints, Ints]:
        """How many safe cells, and how many mines, are undecided on each board."""
        undecided = self._words(self.undecided, boards)
        mines = undecided & self._words(self.layout, boards)
        return self.tiling.count(undecided ^ mines), self.tiling.count(mines)

    def opened_since(self, before: Array) -> Ints:
        """The safe cells that were decided since `undecided` was the plane `before`."""
        tiles = any_bits(changes := before ^ self.undecided).nonzero()[0]
        opened = self.tiling.own(changes[tiles] & ~self.layout[tiles], tiles)
        return self.tiling.cells_at(self.tiling.spots_in(tiles, opened))

    def moving(self) -> Bools:
        """Of each board: whether the patterns may still find something."""
        return any_bits(self._awake.reshape(self.tiling.boards, self.tiling.per_board))

    # Changes

    def _clear(self, plane: Array, tiles: Ints, words: Array) -> Iterator[Ints]:
        """Clear the copies that other tiles have of some bits. Yields the tiles that change."""
        for others, rows, bits in self.tiling.copies(tiles, words):
            before = plane[others, rows]
            bits &= before
            plane[others, rows] = before ^ bits
            yield others[any_bits(bits)]

    def _wake(self, tiles: Ints) -> None:
        self._awake[tiles] = True

    def _decide_words(self, tiles: Ints, words: Array) -> None:
        self.undecided[tiles] = self.undecided.take(tiles, 0) & ~words
        for woken in (tiles, *self._clear(self.undecided, tiles, words)):
            self._wake(woken)

    def decide_spots(self, spots: Ints) -> None:
        """Reveal the safe cells among some spots, and take the mines among them as proved."""
        self._decide_words(*self.tiling.words_at(spots))

    def decide(self, cells: Ints) -> None:
        """Reveal the safe ones of some cells, and take the mines among them as proved."""
        self.decide_spots(self.tiling.spots_of(cells))

    def decide_masks(self, boards: Ints, masks: Bools) -> None:
        """The same for the cells of a mask on each of some boards."""
        tiles = self.tiling.tiles_of(boards)
        words = self.tiling.pack(masks) & self.undecided[tiles]
        filled = any_bits(words)
        self._decide_words(tiles[filled], words[filled])

    def give_up(self, boards: Ints) -> None:
        """Do no more work on some boards."""
        tiles = self.tiling.tiles_of(boards)
        self._awake[tiles] = False

    # The patterns

    def _patterns(self, tiles: Ints) -> tuple[Array, Patterns]:
        planes = self.undecided, self.layout, self.no_clues
        undecided, layout, no_clues = (plane.take(tiles, 0) for plane in planes)
        return undecided, Patterns(undecided, layout, no_clues, self.tiling.topology)

    def report_to(self, show: ShowProgress, cells: int) -> None:
        """After each sweep, `show` how many of `cells` are decided. Only its tiles are counted."""
        own = self.tiling.own
        left = np.bitwise_count(own(self.undecided)).sum(axis=1)

        def report(tiles: Ints, undecided: Array) -> None:
            left[tiles] = np.bitwise_count(own(undecided, tiles)).sum(axis=1)
            show(cells - int(left.sum()))

        self._report = report

    def _sweep(self, rules: Sequence[Rule]) -> None:
        """Visit each tile that is awake once."""
        awake = self._awake.nonzero()[0]
        # A tile is stuck once each rule has failed in turn, and the last few are one of each.
        turns, kinds = (*rules,) * (_CYCLES_PER_VISIT if self.tiling.is_cut else 1), len(set(rules))
        decided = []
        for band in bands(len(awake), self.layout[0].nbytes, _BYTES_AT_ONCE):
            tiles = awake[band]
            before, patterns = self._patterns(tiles)
            for rule in turns[:-kinds]:
                rule(patterns)
            last = patterns.undecided()
            for rule in turns[-kinds:]:
                rule(patterns)
            self.undecided[tiles] = after = patterns.undecided()
            self._awake[tiles] = any_bits(last ^ after)
            if self.tiling.has_copies:
                decided.append(before ^ after)
        if decided:
            for woken in self._clear(self.undecided, awake, np.concatenate(decided)):
                self._wake(woken)
        if self._report:
            self._report(awake, self.undecided[awake])

    def apply_patterns(self, rules: Sequence[Rule], moving: float = 0) -> None:
        """Apply the rules until no more than so many boards still move."""
        while self._awake.any():
            self._sweep(rules)
            if moving >= 1 and np.count_nonzero(self.moving()) <= moving:
                break

    def steps(self, rules: Sequence[Rule]) -> Iterator[Ints]:
        """Apply one rule at a time to all tiles together, and yield the cells that it opens."""
        while self._awake.any():
            live, self._awake = self._awake, np.zeros_like(self._awake)
            for rule in rules:
                tiles = (live | self._awake).nonzero()[0]
                before, patterns = self._patterns(tiles)
                rule(patterns)
                decided = before ^ patterns.undecided()
                if self.tiling.topology == SQUARE:  # there a cell's own tile sees all its proofs
                    decided &= self.tiling.owned
                changed = any_bits(decided)
                tiles, decided = tiles[changed], decided[changed]
                self._decide_words(tiles, decided)
                spots = self.tiling.spots_in(tiles, decided & ~self.layout[tiles])
                yield sorted_distinct(self.tiling.cells_at(spots))
