"""A large window zoomed out: each pixel is the mean colour of a block of cells.

The window is read a strip at a time across its longer side, so memory does not grow with it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.regions import cells_of, label
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.windows import Window, shape_of
from minesweeper_np.core.words import counted
from minesweeper_np.engine.game import BareGame
from minesweeper_np.render import look
from minesweeper_np.render.census import Blocks, census
from minesweeper_np.render.largest import largest_opening
from minesweeper_np.render.scales import Scale, count_colours, risk_colours
from minesweeper_np.render.scene import Reader, Scene

MOST_BLOCKS = 1024  # along the longer side
_FEWEST_BLOCKS = 256  # along the shorter side, which is stretched rather than lost
_STRIP_CELLS = 1 << 21
MOST_SPARSE_CELLS_READ = 8192 * 8192
_CENSUS_BLOCKS = 256  # a lone mine then gets a dot that can be seen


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

    def joined(self, parts: list[Array]) -> Array:
        whole = np.concatenate(parts)
        return whole.swapaxes(0, 1) if self.turned else whole


def _in_labels(zeros: Bools, wanted: Array) -> Bools:
    if not len(wanted):
        return np.zeros_like(zeros)
    labels, count = label(zeros)
    chosen = np.zeros(count + 1, dtype=bool)
    chosen[wanted] = True
    return cells_of(labels, chosen)


def openings_overview(read: Reader, window: Window) -> Overview:
    """The zero cells that the window shows, with the largest connected group of them set apart."""
    strips = _Strips(window)
    size, wanted = largest_opening(view == 0 for view in strips.read(read))
    key = {
        look.BLUE: f"largest opening ({counted(size, 'zero')})",
        look.ORANGE: "other openings",
        look.REVEALED_TILE: "numbers and mines",
        look.SLATE: "covered",
    }
    colours = np.array([look.channels(colour) for colour in key], np.float32)
    parts, present = [], np.zeros(len(key), dtype=bool)
    for view, labels in zip(strips.read(read), wanted, strict=True):
        zeros, covered = view == 0, is_covered(view)
        largest = _in_labels(zeros, labels)
        kinds = (largest, zeros ^ largest, ~(zeros | covered), covered)
        parts.append(
            np.stack([strips.means(kind) for kind in kinds], -1, dtype=np.float32) @ colours
        )
        present |= [kind.any() for kind in kinds]
    if present[-1]:
        key[look.REVEALED_TILE] = "numbers"
    shown = {colour: key[colour] for colour, seen in zip(key, present, strict=True) if seen}
    return Overview(strips.joined(parts), strips.block, shown)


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
    return Overview(strips.joined(parts), strips.block, {look.REVEALED_TILE: "revealed"})


def census_overview(sparse: BareGame | Ints, width: int, window: Window) -> Overview:
    """The mines, or in play the covered cells, of each block of a sparse board."""
    block = block_shape(shape_of(window), _CENSUS_BLOCKS)
    counts, in_play = census(sparse, Blocks(window, width, block))
    noun, clear = ("covered cells", "all revealed") if in_play else ("mines", "no mine")
    meaning = f"{noun} in a block of {block[0]:,} x {block[1]:,}"
    darkest = min(10 * int(counts.max()) + 1, math.prod(block))  # thin ground should not look full
    image, scale = count_colours(counts, darkest, meaning)
    return Overview(image, block, {look.LIGHT_BLUE: clear}, scale)


def zoom_out(scene: Scene, window: Window, risks: Floats | None) -> Overview:
    """The overview that suits the board."""
    if risks is not None:
        return risk_overview(scene.read, window, risks)
    if scene.sparse is not None and math.prod(shape_of(window)) > MOST_SPARSE_CELLS_READ:
        return census_overview(scene.sparse, scene.shape[1], window)
    return openings_overview(scene.read, window)
