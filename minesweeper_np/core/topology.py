"""The geometry of a board: the steps from a cell to its neighbours, and whether the edges wrap.

All that follows from the steps is here, for any topology: counts, dilation, regions, neighbours
and symmetries. The methods take a board or a stack, and trust it. Code that is faster because it
knows the square's 3x3 box, as `stencils.py` does, sits on top and is tested against these.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any, Self

import numpy as np

from minesweeper_np.core import regions, stencils
from minesweeper_np.core.arrays import Array, Bools, Bytes, Ints, bands, rows_and_cols
from minesweeper_np.core.checks import as_ints, as_layouts, as_switch, quote
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.errors import MinesweeperError

Step = tuple[int, int]

MAX_STEPS = 8  # so that a count fits the codes of a view
MAX_REACH = 16  # the rows or columns of one step
_CELLS_AT_ONCE, _FEWEST_BAND_ROWS = 1 << 18, 32
_FEW_CELLS = 1 << 12  # of a board that keeps a table of its cells

# Steps are named and stored by one of each opposite pair: the one that leads on in row-major order.
_BOX, _HEXAGON = ((0, 1), (1, -1), (1, 0), (1, 1)), ((0, 1), (1, -1), (1, 0))
_NAMES: dict[tuple[tuple[Step, ...], bool], str] = {
    (_BOX, False): "square",
    (_BOX, True): "torus",
    (_HEXAGON, False): "hex",
    (_HEXAGON, True): "hex-torus",
    (((1, -2), (1, 2), (2, -1), (2, 1)), False): "knight",
    (((0, 1), (1, 0)), False): "cross",
}
_STEP = r"-?\d{1,9},-?\d{1,9}"
_CUSTOM = rf"(steps|wrapped):{_STEP}(?:/{_STEP})*"
STORED_FORM = "|".join([_CUSTOM, *sorted(_NAMES.values(), reverse=True)])  # a regular expression


def _as_steps(offsets: object) -> tuple[Step, ...]:
    listed = list(offsets) if isinstance(offsets, set | frozenset) else offsets
    pairs = as_ints(listed, "offsets", -MAX_REACH, MAX_REACH)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise MinesweeperError(f"offsets must be a list of (rows, cols), got {quote(offsets)}")
    if len(pairs) > MAX_STEPS:
        raise MinesweeperError(f"a topology has at most {MAX_STEPS} steps, got {len(pairs)}")
    steps = sorted((down, right) for down, right in pairs.tolist())
    for step in steps:
        if step == (0, 0) or steps.count(step) > 1:
            raise MinesweeperError(f"the step {step} leads to no new neighbour: leave it out")
        if (opposite := (-step[0], -step[1])) not in steps:
            raise MinesweeperError(f"the step {step} needs its opposite, {opposite}")
    return tuple(steps)


class Topology(str):
    """Which cells are neighbours: up to eight `offsets` of `(rows, cols)`, each with its opposite.

    With `wrap`, a step off one edge comes back in at the opposite edge. A topology is also the
    string that names it, in files, after `topology=` and after `--topology`.

    >>> Topology([(0, 1), (0, -1), (1, 0), (-1, 0)])
    'cross'
    >>> ring = Topology([(0, 1), (0, -1)], wrap=True)
    >>> ring, ring.offsets, ring.wrap
    ('wrapped:0,1', ((0, -1), (0, 1)), True)
    """

    offsets: tuple[Step, ...]  # sorted
    wrap: bool
    onward: tuple[Step, ...]  # one of each opposite pair
    reach: int  # the most rows or columns of a step

    def __new__(cls, offsets: Any, *, wrap: bool = False) -> Self:
        steps, wrap = _as_steps(offsets), as_switch(wrap, "wrap")
        onward = steps[len(steps) // 2 :]
        listed = "/".join(f"{down},{right}" for down, right in onward)
        name = _NAMES.get((onward, wrap), f"{'wrapped' if wrap else 'steps'}:{listed}")
        topology = super().__new__(cls, name)
        reach = max(map(max, steps))
        vars(topology).update(offsets=steps, wrap=wrap, onward=onward, reach=reach)
        return topology

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a topology cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return as_topology, (str(self),)

    @property
    def is_hexagonal(self) -> bool:
        """Whether the cells are hexagons, with each row half a cell right of the one above."""
        return self.onward == _HEXAGON

    def sized(self, rows: object, cols: object) -> str:
        """A board in words, such as "9 x 9 hex". The square goes without saying."""
        return f"{rows} x {cols}" + ("" if self == SQUARE else f" {self}")

    def require_square(self, what: str) -> None:
        """Refuse `what`, which is square by nature, on any other board."""
        if self != SQUARE:
            raise MinesweeperError(f"{what} is only for the square topology, not for {self!r}")

    def count_neighbours(self, masks: Bools) -> Bytes:
        """How many of each cell's neighbours are set: the convolution with the steps."""
        return stencils.count_neighbours(masks) if self == SQUARE else self.fold(np.add, masks)

    def dilate(self, masks: Bools) -> Bools:
        """The set cells and all their neighbours."""
        if self == SQUARE:
            return stencils.dilate(masks)
        near = self.fold(np.bitwise_or, masks).view(np.bool_)
        near |= masks
        return near

    def fold(self, combine: np.ufunc, grids: Array) -> Array:
        """`combine` over each cell's neighbours, where those off the board are 0."""
        grids = grids.view(np.uint8) if grids.dtype == bool else grids
        out, rows = np.empty(grids.shape, grids.dtype), grids.shape[-2]
        row_cells = grids.size // rows
        for band in bands(rows, row_cells, max(_CELLS_AT_ONCE, _FEWEST_BAND_ROWS * row_cells)):
            out[..., band, :] = self.fold_rows(combine, grids, band)
        return out

    def fold_rows(self, combine: np.ufunc, grids: Array, band: slice) -> Array:
        """`fold` for some rows. With a margin round them, a step is one shift of a flat line."""
        (*stack, rows, cols), reach = grids.shape, self.reach
        lines = np.arange(band.start - reach, band.stop + reach)
        padded = np.zeros((*stack, len(lines), cols + 2 * reach), grids.dtype)
        inside = slice(max(band.start - reach, 0), min(band.stop + reach, rows))
        top = inside.start - lines[0]
        padded[..., top : top + inside.stop - inside.start, reach:-reach] = grids[..., inside, :]
        if self.wrap:
            if (beyond := (lines < 0) | (lines >= rows)).any():
                padded[..., beyond, reach:-reach] = grids[..., lines[beyond] % rows, :]
            for col in (*range(-reach, 0), *range(cols, cols + reach)):
                padded[..., reach + col] = padded[..., reach + col % cols]
        line, width, folded = padded.reshape(-1), padded.shape[-1], np.empty_like(padded)
        margin = reach * (width + 1)
        starts = (margin + down * width + right for down, right in self.offsets)
        first, second, *others = (line[start:][: len(line) - 2 * margin] for start in starts)
        total = combine(first, second, out=folded.reshape(-1)[margin:-margin])
        for shifted in others:
            combine(total, shifted, out=total)
        return folded[..., reach:-reach, reach:-reach]

    def label(self, masks: Bools) -> tuple[Array, int]:
        """The regions, numbered from 1 in row-major order through a stack, and how many they are.

        SciPy follows the steps within the 3x3 box. A graph of its labels then adds the longer steps
        and those that cross a seam.
        """
        *stack, rows, cols = masks.shape
        spaced = np.zeros((*stack, rows + 1, cols), dtype=bool)  # a blank row parts the boards
        spaced[..., :rows, :] = masks
        box = [step in (*self.offsets, (0, 0)) for step in product((-1, 0, 1), repeat=2)]
        labels, count = regions.label(spaced.reshape(-1, cols), structure=np.reshape(box, (3, 3)))
        labels = labels.reshape(spaced.shape)[..., :rows, :]
        if not self.wrap and self.reach == 1:
            return labels, count
        links = [np.zeros((2, 0), labels.dtype)]
        for down, right in self.onward:
            pieces = product(self._shifts(down, rows), self._shifts(right, cols))
            for (rise, from_rows, to_rows), (run, from_cols, to_cols) in pieces:
                if (rise, run) != (down, right) or max(down, abs(right)) > 1:
                    ends = labels[..., from_rows, from_cols], labels[..., to_rows, to_cols]
                    are_set = np.logical_and(*ends)
                    links.append(np.stack([end[are_set] for end in ends]))
        roots = regions.lowest_linked(count + 1, *np.hstack(links))
        numbers = (roots == np.arange(count + 1)).cumsum(dtype=np.int32) - 1
        return numbers.take(roots).take(labels), int(numbers[-1])

    def _shifts(self, step: int, side: int) -> Iterator[tuple[int, slice, slice]]:
        """How far a step moves the cells along one axis, which cells those are, and where to."""
        for shift in (step % side, step % side - side) if self.wrap else (step,):
            if abs(shift) < side:
                back, on = max(-shift, 0), max(shift, 0)
                yield shift, slice(back, side - on), slice(on, side - back)

    def connected(self, masks: Bools, spots: Ints) -> Bools:
        """The regions that hold any of `spots`, which are flat indices of set cells."""
        labels, count = self.label(masks)
        return regions.cells_of(labels, count, labels.flat[spots])

    def neighbours(self, spots: Ints, shape: Shape) -> Ints:
        """(spots, steps), for flat cells or flat indices into a stack of boards of `shape`.

        A spot itself stands in for the neighbours that are off its board.
        """
        around = self.moves(spots, shape, shape[1])
        around += spots[:, None]
        return around

    def moves(self, spots: Ints, shape: Shape, pitch: int) -> Ints:
        """How far each of the `neighbours` is from its spot, where rows lie `pitch` apart."""
        if (area := shape[0] * shape[1]) <= _FEW_CELLS:
            kinds = _all_kinds(shape, self.reach).take(spots - spots // area * area)  # beats %
        else:
            kinds = _kinds(spots, shape, self.reach)
        return _moves(self, shape, pitch).take(kinds, axis=0)

    def typical_cells(self, shape: Shape) -> Ints:
        """A flat cell of each kind. Cells differ only in how near they are to the edges."""
        reach = self.reach
        rows, cols = (
            np.array([*range(min(side, reach + 1)), *range(max(side - reach, reach + 1), side)])
            for side in shape
        )
        cells: Ints = (rows[:, None] * shape[1] + cols).reshape(-1)
        return cells

    def fewest_neighbours(self, shape: Shape) -> int:
        """Those of the cell that has the fewest."""
        most = 2 * self.reach + 1
        return _fewest_neighbours(self, (min(shape[0], most), min(shape[1], most)))

    def symmetries(self, shape: Shape) -> Iterator[tuple[bool, bool, bool]]:
        """Whether each reverses the rows, reverses the columns, and then transposes."""
        for transposes, rows, cols in product((False, True), repeat=3):
            turned = {(-r if rows else r, -c if cols else c) for r, c in self.offsets}
            turned = {step[::-1] for step in turned} if transposes else turned
            if turned == set(self.offsets) and (shape[0] == shape[1] or not transposes):
                yield rows, cols, transposes


def _kinds(spots: Ints, shape: Shape, reach: int) -> Ints:
    """Which of the `typical_cells` stands for each spot."""
    (height, width), most = shape, 2 * reach + 1
    lines, cols = rows_and_cols(spots, width)
    rows, cols = (
        np.maximum(places - max(side - most, 0), np.minimum(places, reach))
        for places, side in ((rows_and_cols(lines, height)[1], height), (cols, width))
    )
    kinds: Ints = rows * min(width, most) + cols
    return kinds


@lru_cache(maxsize=64)
def _all_kinds(shape: Shape, reach: int) -> Ints:
    return _kinds(np.arange(shape[0] * shape[1]), shape, reach)


@lru_cache(maxsize=64)
def _moves(topology: Topology, shape: Shape, pitch: int) -> Ints:
    """What each step adds to each of the typical flat cells: 0 if it leaves the board."""
    (height, width), (downs, rights) = shape, np.transpose(topology.offsets)
    row, col = np.divmod(topology.typical_cells(shape)[:, None], width)
    rows, cols = row + downs, col + rights
    stays = topology.wrap | (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
    return np.where(stays, (rows % height - row) * pitch + cols % width - col, 0)


@lru_cache(maxsize=64)
def _fewest_neighbours(topology: Topology, shape: Shape) -> int:
    return int(topology.count_neighbours(np.ones(shape, dtype=bool)).min())


def _both_ways(steps: Any, wrap: bool) -> Topology:
    return Topology({*steps, *((-down, -right) for down, right in steps)}, wrap=wrap)


TOPOLOGIES = {name: _both_ways(*definition) for definition, name in _NAMES.items()}
SQUARE = TOPOLOGIES["square"]


def as_topology(value: object, shape: tuple[int, ...] | None = None) -> Topology:
    """A `Topology` or its stored form. A board or a stack of `shape` must be able to have it."""
    if not isinstance(value, str) or not (value in TOPOLOGIES or re.fullmatch(_CUSTOM, value)):
        raise MinesweeperError(
            f"topology must be one of {', '.join(map(repr, TOPOLOGIES))}, a Topology, or steps "
            f"such as 'steps:0,1/1,1' or 'wrapped:0,1/1,1', got {quote(value)}"
        )
    topology = TOPOLOGIES.get(value, value)
    if not isinstance(topology, Topology):
        steps = [tuple(map(int, step.split(","))) for step in re.findall(_STEP, value)]
        topology = _both_ways(steps, value.startswith("wrapped"))
    if topology.wrap and shape is not None:
        rows, cols = shape[-2:]
        reached = {(down % rows, right % cols) for down, right in topology.offsets}
        if len(reached - {(0, 0)}) < len(topology.offsets):
            raise MinesweeperError(
                f"a {quote(rows)} x {quote(cols)} board is too small for the topology "
                f"{topology!r}: a cell would neighbour itself, or another cell twice"
            )
    return topology


def count_mines(layouts: object, *, topology: str = "square") -> Bytes:
    """Count the mines among each cell's neighbours, as uint8, for a layout or a stack.

    >>> count_mines([[1, 0, 0], [0, 0, 1]])
    array([[0, 2, 1],
           [1, 2, 0]], dtype=uint8)
    """
    masks = as_layouts(layouts, "layouts", ndims=None)
    return as_topology(topology, masks.shape).count_neighbours(masks)
