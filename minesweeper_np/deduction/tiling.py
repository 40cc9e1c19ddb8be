"""Boards cut into tiles of bits.

A tile is a short column of words, with one word per row and one bit per cell. A *plane* is an array
of (tiles, height) words that holds one fact about every cell. A *spot* is the index of a bit in it.

A small board is one tile with a blank ring round it. A long side is cut into tiles of 64 cells that
overlap. Each tile *owns* all but the 4 cells nearest to each cut, and has copies of those, so a
rule that reaches up to 4 cells can run on a tile without looking at any other. Longer steps
get a wider ring and a wider overlap. Where the edges wrap, the ring has copies of the far side.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from minesweeper_np.core.arrays import Array, Bools, Ints
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.topology import SQUARE, Topology

_SIZE, _MOST_UNCUT_ROWS = 64, 112
_MARGIN = 4  # or a multiple, so that a tile owns whole bytes
_ALL_BITS = np.uint64(2**64 - 1)


class Axis(NamedTuple):
    """How one side of a board is cut."""

    side: int
    size: int  # of a tile
    margin: int  # the cells of a tile that come before those it owns
    step: int  # the cells that a tile owns

    @property
    def tiles(self) -> int:
        return -(-self.side // self.step)

    @property
    def padded(self) -> int:
        """The length that the tiles cover."""
        return (self.tiles - 1) * self.step + self.size

    def overlaps(self, wrap: bool) -> Iterator[tuple[int, int]]:
        """Where a tile's cells recur: so many tiles on, and so many places on within the tile."""
        extent = min(self.size, self.step + 2 * self.margin)
        most_laps = self.padded // self.side if wrap else 0
        for laps in range(-most_laps, most_laps + 1):
            nearest = min(max(laps * self.side // self.step, 1 - self.tiles), self.tiles - 1)
            for jump in range(max(nearest - 2, 1 - self.tiles), min(nearest + 3, self.tiles)):
                if abs(shift := laps * self.side - jump * self.step) < extent:
                    yield jump, shift


def axes_of(shape: Shape, reach: int = 1) -> tuple[Axis, Axis]:
    """The cuts of the rows and of the columns, for steps of up to `reach` cells."""
    (rows, cols), margin = shape, -(-reach // _MARGIN) * _MARGIN
    down, across = (Axis(side, _SIZE, margin, _SIZE - 2 * margin) for side in shape)
    if rows <= _MOST_UNCUT_ROWS:
        down = Axis(rows, rows + 2 * reach, reach, rows)
    if cols + 2 * reach <= _SIZE:
        across = Axis(cols, max(1 << (cols + 2 * reach - 1).bit_length(), 8), reach, cols)
    return down, across


def bits_from(low: Ints) -> Array:
    """Words of 64 bits in which the bits from `low` up are set."""
    words: Array = _ALL_BITS << np.clip(low, 0, _SIZE).astype(np.uint64)
    return words


def any_bits(words: Array) -> Bools:
    """Which rows of words have a bit set. `any` along so short an axis is several times slower."""
    if not words.size or words.shape[1] == 1:
        return words[:, 0].astype(bool)
    starts = np.arange(0, words.size, words.shape[1])
    filled: Bools = np.bitwise_or.reduceat(words.reshape(-1), starts) != 0
    return filled


def set_bits(words: Array) -> Ints:
    """The indices of the set bits of an array of words, ascending."""
    line, width = words.reshape(-1), 8 * words.itemsize
    filled = (line != 0).nonzero()[0]
    unpacked = np.unpackbits(line.take(filled).view(np.uint8), bitorder="little")
    bits = unpacked.view(bool).nonzero()[0]
    spots: Ints = (filled * width).take(bits // width) + (bits & (width - 1))
    return spots


class Tiling:
    """The tiles of a stack of boards, in row-major order, or only the chosen ones of one board.

    `chosen` holds ascending keys, as `key_at` gives them.
    """

    def __init__(
        self, boards: int, shape: Shape, chosen: Ints | None = None, topology: Topology = SQUARE
    ) -> None:
        self.boards, self.shape, self.topology, reach = boards, shape, topology, topology.reach
        self.down, self.across = down, across = axes_of(shape, reach)
        self.height, self.width = down.size, across.size
        self.word = np.dtype(f"<u{self.width // 8}")
        self.is_cut = down.tiles * across.tiles > 1
        self.keys = np.arange(boards * down.tiles * across.tiles) if chosen is None else chosen
        self.per_board = down.tiles * across.tiles if chosen is None else len(chosen)
        lines, col = np.divmod(self.keys, across.tiles)
        self.board, row = np.divmod(lines, down.tiles)
        self.top, self.left = row * down.step - down.margin, col * across.step - across.margin
        self.has_copies = self.is_cut or topology.wrap  # so that a cell may have several spots
        self._neighbours = list(self._find_neighbours(row, col)) if self.has_copies else []
        self.owned = self._rectangles(down.margin, down.step, across.margin, across.step)
        self.ring = ~self._rectangles(reach, self.height - 2 * reach, reach, self.width - 2 * reach)
        # The last tiles of a wrapped board have copies where the others have cells of their own.
        self._each_owns = None
        if self.is_cut and topology.wrap:
            self._each_owns = self.on_board(copies=False)[: self.per_board] & self.owned

    def __len__(self) -> int:
        return len(self.keys)

    def _find_neighbours(self, row: Ints, col: Ints) -> Iterator[tuple[int, int, bool, Ints]]:
        """Each overlap: its two shifts, whether few tiles have it, and each one's other or -1."""
        rows, cols, wrap = self.down.tiles, self.across.tiles, self.topology.wrap
        both = product(self.down.overlaps(wrap), self.across.overlaps(wrap))
        for (down, lower), (right, further) in both:
            if down or right or lower or further:
                found = self._find(self.keys + down * cols + right)
                is_off = (row + down < 0) | (row + down >= rows)
                found[is_off | (col + right < 0) | (col + right >= cols)] = -1
                yield lower, further, max(abs(down), abs(right)) > 1, found

    def _find(self, keys: Ints) -> Ints:
        found = self.keys.searchsorted(keys)
        return np.where(self.keys.take(found, mode="clip") == keys, found, -1)

    def _rectangles(self, top: Ints | int, rows: int, left: Ints | int, cols: int) -> Array:
        """The words of a rectangle within a tile, or of one rectangle per tile."""
        first_row, first_col = np.asarray(top)[..., None], np.asarray(left)[..., None]
        lines = np.arange(self.height)
        word = (bits_from(first_col) ^ bits_from(first_col + cols)).astype(self.word)
        words: Array = word * ((lines >= first_row) & (lines < first_row + rows))
        return words

    def on_board(self, *, copies: bool = True) -> Array:
        """A new plane of the bits that stand for a cell, with or without those past a seam."""
        past = self.topology.reach if self.topology.wrap and copies else 0
        rows, cols = (side + 2 * past for side in self.shape)
        if not self.is_cut:
            return np.tile(
                self._rectangles(0, rows, 0, cols) if past else self.owned, (len(self), 1)
            )
        return self._rectangles(-self.top - past, rows, -self.left - past, cols)

    def own(self, words: Array, tiles: Ints | None = None) -> Array:
        """The cells of `words` that their `tiles` own. By default those are whole boards."""
        if not self.has_copies:
            return words
        owned = self.owned
        if self._each_owns is not None:
            owned = self._each_owns[
                (np.arange(len(words)) if tiles is None else tiles) % self.per_board
            ]
        kept: Array = words & owned
        return kept

    def tiles_of(self, boards: Ints) -> Ints:
        """All the tiles of some boards."""
        if self.per_board == 1:
            return boards
        return (boards[:, None] * self.per_board + np.arange(self.per_board)).reshape(-1)

    def count(self, words: Array) -> Ints:
        """The cells that are set on each board, given the words of all its tiles."""
        bits = np.bitwise_count(self.own(words)).reshape(-1, self.per_board * self.height)
        counts: Ints = np.einsum("ij->i", bits, dtype=np.int64)
        return counts

    # Between cells and bits

    def pack(self, masks: Bools) -> Array:
        """The plane of (boards, rows, cols) masks."""
        down, across = self.down, self.across
        padded = np.zeros((len(masks), down.padded, across.padded), dtype=bool)
        if past := self.topology.reach * self.topology.wrap:
            masks = np.pad(masks, [(0, 0), (past, past), (past, past)], "wrap")
        corner = padded[:, down.margin - past :, across.margin - past :]
        row = f"V{masks.shape[2]}"  # short rows are copied quicker as single items
        corner = corner[:, : masks.shape[1], : masks.shape[2]]
        corner.view(row)[:] = np.ascontiguousarray(masks).view(row)
        packed, line = np.packbits(padded, bitorder="little"), across.padded // 8
        tiles = as_strided(
            packed,
            (len(masks), down.tiles, across.tiles, self.height, self.word.itemsize),
            (down.padded * line, down.step * line, across.step // 8, line, 1),
        )
        return tiles.view(self.word).copy().reshape(-1, self.height)

    def unpack(self, words: Array, rows: slice = slice(None)) -> Bools:
        """The (boards, rows, cols) masks, given the words of all the tiles of those boards."""
        down, across = self.down, self.across
        top, bottom, _ = rows.indices(down.side)
        first, last = top // down.step, (bottom - 1) // down.step
        tiles = words.reshape(-1, down.tiles, across.tiles, self.height)[:, first : last + 1]
        owned = (tiles[..., down.margin : down.margin + down.step] >> across.margin).swapaxes(2, 3)
        lines = np.ascontiguousarray(owned).reshape(
            len(owned), owned.shape[1] * down.step, across.tiles
        )
        packed = lines[:, top - first * down.step : bottom - first * down.step].view(np.uint8)
        if across.tiles > 1:  # a tile owns only some bytes of each word
            packed = np.ascontiguousarray(packed.view("V8").getfield(f"V{across.step // 8}")).view(
                np.uint8
            )
        return np.unpackbits(packed, axis=2, count=across.side, bitorder="little").view(bool)

    def spots_in(self, tiles: Ints, words: Array) -> Ints:
        """The spots of the set bits in the `words` of `tiles`."""
        bits, area = set_bits(words), self.height * self.width
        spots: Ints = bits + ((tiles - np.arange(len(tiles))) * area).take(bits // area)
        return spots

    def boards_at(self, spots: Ints) -> Ints:
        """The board of each spot."""
        return spots // (self.per_board * self.height * self.width)

    def cells_at(self, spots: Ints) -> Ints:
        """The flat index in the stack of the cell at each spot."""
        rows, cols = self.shape
        lines = spots // self.width
        tiles = lines // self.height
        if self.topology.wrap:
            row = (self.top[tiles] + lines - tiles * self.height) % rows
            col = (self.left[tiles] + (spots & (self.width - 1))) % cols
            wrapped: Ints = (self.board[tiles] * rows + row) * cols + col
            return wrapped
        corners = (self.board[tiles] * rows + self.top[tiles]) * cols + self.left[tiles]
        cells: Ints = corners + (lines - tiles * self.height) * cols + (spots & (self.width - 1))
        return cells

    def spots_of(self, cells: Ints) -> Ints:
        """The spot of each flat cell of the stack, in the tile that owns it."""
        lines, cols = np.divmod(cells, self.shape[1])
        boards, rows = np.divmod(lines, self.shape[0])
        tiles = key_at(self.shape, rows, cols, self.topology.reach)
        tiles += boards * self.down.tiles * self.across.tiles
        if self.per_board != self.down.tiles * self.across.tiles:
            tiles = self._find(tiles)
        lines = tiles * self.height + rows - self.top[tiles]
        spots: Ints = lines * self.width + cols - self.left[tiles]
        return spots

    def read(self, plane: Array, spots: Ints) -> Bools:
        """The bit of `plane` at each spot."""
        bits = plane.reshape(-1).view(np.uint8).take(spots >> 3) >> (spots & 7).astype(np.uint8)
        is_set: Bools = (bits & 1).view(bool)
        return is_set

    def words_at(self, spots: Ints) -> tuple[Ints, Array]:
        """The tiles that hold `spots`, and their words with just those bits set."""
        area = self.height * self.width
        holders = spots // area
        is_holder = np.zeros(len(self), dtype=bool)
        is_holder[holders] = True
        tiles = is_holder.nonzero()[0]
        rank = np.empty(len(self), dtype=np.int64)
        rank[tiles] = np.arange(len(tiles))
        bits = spots + (rank[holders] - holders) * area
        words = np.zeros(len(tiles) * self.height, dtype=self.word)
        np.bitwise_or.at(words, bits // self.width, 1 << (bits % self.width).astype(self.word))
        return tiles, words.reshape(-1, self.height)

    # Overlaps

    def copies(self, tiles: Ints, words: Array) -> Iterator[tuple[Ints, slice, Array]]:
        """Where other tiles have the cells set in the `words` of `tiles`: tiles, rows and words."""
        for lower, further, is_rare, neighbour in self._neighbours:
            part = words[:, max(-lower, 0) : self.height - max(lower, 0)]
            others = neighbour[tiles]
            if is_rare:
                if not len(linked := (others >= 0).nonzero()[0]):
                    continue
                part, others = part[linked], others[linked]
            if further:
                part = part << further if further > 0 else part >> -further
            shared = (any_bits(part) & (others >= 0)).nonzero()[0]
            if len(shared):
                rows = slice(max(lower, 0), self.height + min(lower, 0))
                yield others[shared], rows, part[shared]


def key_at(shape: Shape, rows: Ints, cols: Ints, reach: int = 1) -> Ints:
    """The key of the tile that owns each cell of one board."""
    down, across = axes_of(shape, reach)
    keys: Ints = rows // down.step * across.tiles + cols // across.step
    return keys
