"""A large window zoomed out: each pixel is the mean colour of a block of cells.

The window is read a strip at a time across its longer side, so memory does not grow with it.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, ListedColormap

from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.regions import cells_of, label, lowest_linked
from minesweeper_np.core.topology import Topology
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.windows import Window, shape_of, within
from minesweeper_np.core.words import counted
from minesweeper_np.engine.game import BareGame
from minesweeper_np.render import look
from minesweeper_np.render.census import Blocks, census

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FAINTEST = 0.3  # of the way from a clear block to a full one, for a count of 1
_TOUCHING = ((slice(None),) * 2, (slice(1, None), slice(-1)), (slice(-1), slice(1, None)))
Reader = Callable[[Window], Bytes]

MOST_BLOCKS = 1024  # along the longer side
_FEWEST_BLOCKS = 256  # along the shorter side, which is stretched rather than lost
_STRIP_CELLS = 1 << 21
_CENSUS_BLOCKS = 256  # a lone mine then gets a dot that can be seen


@dataclass(frozen=True)
class Scale:
    """Colours from 0 to 1, the labels at some places among them, and what they stand for.

    The colours change steadily in lightness, so they read with no colour vision at all.
    """

    colours: Colormap
    ticks: dict[float, str]
    meaning: str


RISK_SCALE = Scale(
    ListedColormap(colormaps["YlOrBr"](np.linspace(0.12, 1, 256))),
    {percent / 100: str(percent) for percent in range(0, 101, 25)},
    "chance of a mine, %",
)


def risk_colours(risks: Floats) -> Floats:
    """The RGB of each chance of a mine; a cell that is certainly safe stands apart in blue."""
    safe = (risks == 0)[..., None]
    return np.where(safe, look.channels(look.LIGHT_BLUE), RISK_SCALE.colours(risks)[..., :3])


def count_colours(counts: Ints, most: int, meaning: str) -> tuple[Floats, Scale]:
    """The RGB of each count, and their scale: light for 0, then darker by logarithm to `most`."""
    clear = look.channels(look.LIGHT_BLUE)
    steps = np.linspace(_FAINTEST, 1, 256)[:, None]
    colours = ListedColormap(clear + steps * (look.channels(look.SLATE) - clear))
    decades = max(math.log10(most), 1)
    ticks = {
        power / decades: f"{10**power:,}" if power < 4 else "10" + str(power).translate(_RAISED)
        for power in range(0, int(decades) + 1, math.ceil(decades / 5))
    }
    shades = colours(np.log10(np.maximum(counts, 1)) / decades)[..., :3]
    return np.where((counts == 0)[..., None], clear, shades), Scale(colours, ticks, meaning)


def _links(above: Ints, below: Ints) -> Ints:
    """The pairs of nodes, (2, links), that touch across a seam. A cell with no node holds -1."""
    pairs = np.hstack([np.stack([above[upper], below[lower]]) for upper, lower in _TOUCHING])
    wanted = pairs.min(axis=0) >= 0
    wanted[1:] &= (pairs[:, 1:] != pairs[:, :-1]).any(axis=0)  # a wide seam repeats its pair
    return pairs.compress(wanted, axis=1)


def largest_opening(strips: Iterable[Bools]) -> tuple[int, list[Array]]:
    """The cells in the largest region of the stacked masks, and its labels in each of them.

    Each strip is labelled alone. Only the regions that touch a seam, and the largest of each strip,
    are remembered; those that meet across a seam are then joined as a graph.
    """
    remembered, sizes, links = [], [], [np.empty((2, 0), np.int64)]
    nodes, above = 0, None
    for zeros in strips:
        labels, count = label(zeros)
        cells = np.bincount(labels[zeros], minlength=count + 1)
        kept = np.setdiff1d(np.r_[labels[0], labels[-1], cells.argmax()], 0)
        node_of = np.full(count + 1, -1)
        node_of[kept] = nodes + np.arange(len(kept))
        if above is not None:
            links.append(_links(above, node_of[labels[0]]))
        nodes, above = nodes + len(kept), node_of[labels[-1]]
        remembered.append(kept)
        sizes.append(cells[kept])
    if not nodes:
        return 0, remembered
    uppers, lowers = np.hstack(links)
    openings = lowest_linked(nodes, uppers, lowers)
    totals = np.bincount(openings, weights=np.concatenate(sizes))
    chosen = np.split(openings == totals.argmax(), np.cumsum([len(kept) for kept in remembered]))
    return int(totals.max()), [kept[mask] for kept, mask in zip(remembered, chosen, strict=False)]


@dataclass(frozen=True)
class Overview:
    """The RGB of each block, the rows and columns of a block, and what each colour stands for."""

    image: Floats
    block: Shape
    key: dict[str, str]
    scale: Scale | None = None


def block_shape(shape: Shape, most: int = MOST_BLOCKS) -> Shape:
    """The cells that share a pixel."""
    side = -(-max(shape) // most)
    return min(side, -(-shape[0] // _FEWEST_BLOCKS)), min(side, -(-shape[1] // _FEWEST_BLOCKS))


class _Strips:
    """A window cut into strips of whole blocks. A wide one is turned, so that seams are short."""

    def __init__(self, window: Window) -> None:
        self.turned = shape_of(window)[1] > shape_of(window)[0]
        self.block = block_shape(shape_of(window))
        self._window = window[::-1] if self.turned else window
        self._block = self.block[::-1] if self.turned else self.block

    def read(self, read: Reader) -> Iterator[Array]:
        along, across = self._window
        height = self._block[0]
        step = height * max(_STRIP_CELLS // (height * (across.stop - across.start)), 1)
        for top in range(along.start, along.stop, step):
            span = slice(top, min(top + step, along.stop))
            yield read((across, span)).T if self.turned else read((span, across))

    def means(self, strip: Array) -> Floats:
        """The mean of each block of a strip."""
        height, width = self._block
        tops, lefts = np.arange(0, len(strip), height), np.arange(0, strip.shape[1], width)
        whole = len(strip) // height * height
        kind = np.int32 if strip.dtype == bool else np.float64
        lines = strip[:whole].reshape(-1, height, strip.shape[1]).sum(axis=1, dtype=kind)
        if whole < len(strip):
            lines = np.vstack([lines, strip[whole:].sum(axis=0, dtype=kind)])
        cells = np.outer(np.diff(tops, append=len(strip)), np.diff(lefts, append=strip.shape[1]))
        means: Floats = np.add.reduceat(lines, lefts, axis=1) / cells
        return means

    def put_together(self, parts: list[Array]) -> Array:
        whole = np.concatenate(parts)
        return whole.swapaxes(0, 1) if self.turned else whole


def _in_labels(zeros: Bools, wanted: Array) -> Bools:
    return cells_of(*label(zeros), wanted) if len(wanted) else np.zeros_like(zeros)


def openings_overview(read: Reader, window: Window) -> Overview:
    """The zero cells that the window shows, with the largest connected group of them set apart."""
    strips = _Strips(window)
    size, wanted = largest_opening(view == 0 for view in strips.read(read))
    labels = iter(wanted)
    return _paint_openings(strips, read, size, lambda zeros: _in_labels(zeros, next(labels)))


def labelled_overview(read: Reader, window: Window, topology: Topology) -> Overview:
    """`openings_overview` for any topology, which labels the whole window at once."""
    strips, view = _Strips(window), read(window)
    labels, _ = topology.label(view == 0)
    sizes = np.bincount(labels[view == 0], minlength=1)
    largest = (labels == sizes.argmax()) & (view == 0)
    parts = strips.read(lambda part: largest[within(part, window)])
    return _paint_openings(
        strips, lambda part: view[within(part, window)], int(sizes.max()), lambda _: next(parts)
    )


def _paint_openings(
    strips: _Strips, read: Reader, size: int, largest_of: Callable[[Bools], Bools]
) -> Overview:
    """`largest_of` takes the zeros of each strip in turn, and keeps the largest opening's."""
    key = {
        look.BLUE: f"largest opening ({counted(size, 'zero')})",
        look.ORANGE: "other openings",
        look.REVEALED_TILE: "numbers and mines",
        look.SLATE: "covered",
    }
    colours = np.array([look.channels(colour) for colour in key], np.float32)
    parts, present = [], np.zeros(len(key), dtype=bool)
    for view in strips.read(read):
        zeros, covered = view == 0, is_covered(view)
        largest = largest_of(zeros)
        kinds = (largest, zeros ^ largest, ~(zeros | covered), covered)
        parts.append(
            np.stack([strips.means(kind) for kind in kinds], -1, dtype=np.float32) @ colours
        )
        present |= [kind.any() for kind in kinds]
    if present[-1]:
        key[look.REVEALED_TILE] = "numbers"
    shown = {colour: key[colour] for colour, seen in zip(key, present, strict=True) if seen}
    return Overview(strips.put_together(parts), strips.block, shown)


def risk_overview(read: Reader, window: Window, risks: Floats) -> Overview:
    """The mean chance of a mine over the covered cells. `risks` has the shape of the window."""
    strips = _Strips(window)
    risks, parts = risks.T if strips.turned else risks, []
    for view in strips.read(read):
        covered = is_covered(view)
        share, risk = strips.means(covered), strips.means(risks[: len(view)] * covered)
        risks = risks[len(view) :]
        colours = risk_colours(np.divide(risk, share, out=risk, where=share > 0))
        ground = look.channels(look.REVEALED_TILE)
        parts.append(ground + share[..., None] * (colours - ground))
    return Overview(strips.put_together(parts), strips.block, {look.REVEALED_TILE: "revealed"})


def census_overview(sparse: BareGame | Ints, width: int, window: Window) -> Overview:
    """The mines, or in play the covered cells, of each block of a sparse board."""
    block = block_shape(shape_of(window), _CENSUS_BLOCKS)
    counts, in_play = census(sparse, Blocks(window, width, block))
    noun, clear = ("covered cells", "all revealed") if in_play else ("mines", "no mine")
    meaning = f"{noun} in a block of {block[0]:,} x {block[1]:,}"
    darkest = min(10 * int(counts.max()) + 1, math.prod(block))  # thin ground should not look full
    image, scale = count_colours(counts, darkest, meaning)
    return Overview(image, block, {look.LIGHT_BLUE: clear}, scale)
