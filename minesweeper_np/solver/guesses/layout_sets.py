"""Sets of layouts as Python integers, with a bit for each layout of a `Universe`.

Two layouts are twins if every cell that is safe in both shows the same number in both: no play wins
both. The layouts are sorted into families of mutual twins, each a span of bits, so a set can win at
most one layout for each family that it meets.
"""

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints, bands

MOST_PAIRED = 6_000  # layouts that are all compared with each other; any more go in such blocks
_BYTES_AT_ONCE, _BYTES_IN_CACHE = 1 << 24, 1 << 18
_MINE = 9  # what a cell shows in place of a number
_VARIES = 10
_SHOWN = np.arange(_MINE + 1, dtype=np.uint8)[:, None]

# A cell: the layouts in which it is safe, those split by the number it shows, and its column.
Column = tuple[int, list[int], int]


class Universe:
    """Some layouts, in the order of their bits.

    `shown` is what each cell shows in each, (cells, layouts), and `family` labels their families.
    """

    def __init__(self, shown: Bytes, family: Ints) -> None:
        self.shown, self.family = shown, family
        self.all = (1 << len(family)) - 1
        ends = np.packbits(family[:-1] != family[1:], bitorder="little")
        self.last_bits = int.from_bytes(ends.tobytes(), "little") | 1 << len(family) - 1
        self.other_bits = self.all ^ self.last_bits
        showing: list[int] = []
        for band in bands(len(shown), len(family) * _MINE, _BYTES_AT_ONCE):
            showing += _bit_sets(_showing(shown[band], _MINE))
        splits = [list(filter(None, showing[low : low + 9])) for low in range(0, len(showing), 9)]
        self.columns = [(sum(parts), parts, column) for column, parts in enumerate(splits)]
        self.live = [cell for cell in self.columns if len(cell[1]) > 1]

    def families(self, layouts: int) -> int:
        """How many families the set meets: a carry runs from any member to the last bit."""
        others = self.other_bits
        return (((layouts & others) + others | layouts) & self.last_bits).bit_count()

    def members(self, layouts: int) -> tuple[Bytes, Ints]:
        """The `shown` and `family` of a set."""
        packed = np.frombuffer(layouts.to_bytes(len(self.family) // 8 + 1, "little"), np.uint8)
        (which,) = np.unpackbits(packed, bitorder="little").view(bool).nonzero()
        return self.shown.take(which, axis=1), self.family[which]


def common_view(shown: Bytes) -> Bytes:
    """What each cell shows, where that is the same in all the layouts."""
    least = shown.min(axis=1)
    return np.where(least == shown.max(axis=1), least, np.uint8(_VARIES))


def universe_of(mined: Bools, adjacent: Bools) -> Universe:
    """The universe of `mined`, (layouts, cells). In `adjacent`, each cell touches itself."""
    if len(mined) <= MOST_PAIRED:
        family = _families(shown := _shown(mined, adjacent))
    else:
        blocks = list(bands(len(mined), 1, MOST_PAIRED))
        shown = np.hstack([_shown(mined[block], adjacent) for block in blocks])
        # Twins seldom differ in the middle of the board, so this order keeps most in one block.
        shown = shown.take(np.lexsort(shown[_from_the_rim(adjacent)]), axis=1)
        family = np.concatenate([block.start + _families(shown[:, block]) for block in blocks])
    order = family.argsort()
    return Universe(shown.take(order, axis=1), family[order])


def _from_the_rim(adjacent: Bools) -> Ints:
    """The cells in order of how many walks of a few steps begin at each."""
    walks = np.ones(len(adjacent), dtype=np.int64)
    for _ in range(4):
        walks = adjacent @ walks
    return walks.argsort(kind="stable")


def _bit_sets(packed: Bytes) -> list[int]:
    """An integer for each row of packed bits."""
    rows = np.frombuffer(packed.tobytes(), f"V{packed.shape[-1]}").tolist()
    return [int.from_bytes(row, "little") for row in rows]


def _shown(mined: Bools, adjacent: Bools) -> Bytes:
    """What each cell shows in each layout, (cells, layouts): a number, or `_MINE`.

    A matrix product would start the threads of BLAS, which slow a run with a worker on every core.
    """
    by_cell = np.zeros((mined.shape[1], len(mined) + -len(mined) % 8), dtype=np.uint8)
    by_cell[:, : len(mined)] = mined.T
    cell, neighbour = adjacent.nonzero()
    starts = cell.searchsorted(np.arange(len(by_cell)))
    numbers = np.add.reduceat(by_cell.view(np.uint64)[neighbour], starts)  # eight layouts a word
    shown: Bytes = np.maximum(numbers.view(np.uint8), by_cell * np.uint8(_MINE))
    return shown[:, : len(mined)]


def _showing(shown: Bytes, values: int) -> Bytes:
    """For each cell and each of the first `values`, the layouts in which it shows that, packed."""
    return np.packbits(shown[:, None] == _SHOWN[:values], axis=-1, bitorder="little")


def _twins(shown: Bytes) -> list[int]:
    """The set of each layout's twins, with itself."""
    alike = _showing(shown, _MINE + 1)
    alike |= alike[:, _MINE:]  # a cell with a mine in either layout tells nothing
    alike[:, _MINE] = np.bitwise_or.reduce(alike, axis=1)
    sets, rows = (
        alike.reshape(-1, alike.shape[2]),
        shown + len(_SHOWN) * np.arange(len(shown))[:, None],
    )
    twins = []
    for band in bands(shown.shape[1], alike[:, 0].size, _BYTES_IN_CACHE):
        twins += _bit_sets(np.bitwise_and.reduce(sets.take(rows[:, band], axis=0)))
    return twins


def _families(shown: Bytes) -> Ints:
    """The founder of each layout's family. The layouts with the fewest twins found theirs first."""
    twins = _twins(shown)
    counts = list(map(int.bit_count, twins))
    founders, unplaced = list(range(len(twins))), (1 << len(twins)) - 1
    for founder in sorted(founders, key=counts.__getitem__):
        if counts[founder] > 1 and founders[founder] == founder:
            layout, fitting = founder, unplaced
            while fitting:
                founders[layout] = founder
                unplaced ^= 1 << layout
                fitting &= twins[layout] & unplaced
                layout = fitting.bit_length() - 1
    return np.array(founders)
