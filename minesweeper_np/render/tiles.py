"""Views as pixels, with NumPy alone: the frames of the environments.

The thirteen tiles are painted once for each size, and a frame is one look-up in their pixel rows.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from minesweeper_np.core.arrays import Bools, Bytes, Floats
from minesweeper_np.core.checks import as_int, as_views
from minesweeper_np.core.codes import EXPLODED
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.render import look
from minesweeper_np.render.look import arc

MAX_CELL_PIXELS = 64
MAX_FRAME_PIXELS = 10**9  # of all the frames of a stack
_USUAL_CELL_PIXELS = 24
_USUAL_LONGEST_SIDE = 2048
_SAMPLES = 4  # along each side of a pixel, for smooth edges
_PEN_RADIUS = 0.055

# Each digit is one stroke of a round pen, so that no font is needed.
_STROKES: dict[int, list[ArrayLike]] = {
    1: [[(-0.11, -0.14), (0.03, -0.24), (0.03, 0.24)]],
    2: [arc(0, -0.11, 0.14, 0.13, -170, 35), [(-0.14, 0.24), (0.15, 0.24)]],
    3: [arc(0, -0.13, 0.13, 0.11, -155, 100), arc(0, 0.11, 0.145, 0.13, -100, 155)],
    4: [[(0.08, 0.24), (0.08, -0.24), (-0.17, 0.11), (0.17, 0.11)]],
    5: [[(0.13, -0.24), (-0.1, -0.24)], arc(-0.01, 0.085, 0.155, 0.155, -135, 145)],
    6: [arc(0.09, 0.07, 0.24, 0.31, -90, -180), arc(0, 0.09, 0.15, 0.15, 180, -180)],
    7: [[(-0.15, -0.24), (0.15, -0.24), (-0.05, 0.24)]],
    8: [arc(0, -0.13, 0.125, 0.11, 90, 450), arc(0, 0.11, 0.15, 0.13, -90, 270)],
}


def _inside(polygon: Floats, x: Floats, y: Floats) -> Bools:
    """The points from which a ray to the right crosses the outline an odd number of times."""
    inside = np.zeros((y.size, x.size), dtype=bool)
    for (x0, y0), (x1, y1) in pairwise([*polygon, polygon[0]]):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside


def _under_pen(stroke: Floats, x: Floats, y: Floats) -> Bools:
    inked = np.zeros((y.size, x.size), dtype=bool)
    points = x + 1j * y
    for start, end in pairwise(stroke @ [1, 1j]):
        if start != end:
            along = ((points - start) / (end - start)).real.clip(0, 1)
            inked |= abs(points - start - along * (end - start)) < _PEN_RADIUS
    return inked


def _paint_tile(code: int, size: int) -> Floats:
    samples = max(_SAMPLES, 32 // size)
    x = (np.arange(size * samples) + 0.5) / (size * samples) - 0.5
    y = x[:, None]
    canvas = np.tile(look.channels(look.GRID), (len(x), len(x), 1))
    for colour, polygon in look.TILES.get(code, [(look.REVEALED_TILE, look.rounded_square())]):
        canvas[_inside(polygon, x, y)] = look.channels(colour)
    if code in _STROKES:
        inked = _under_pen(np.vstack(_STROKES[code]), x, y)
        canvas[inked] = look.channels(look.NUMBER_COLOURS[code])
    tile: Floats = canvas.reshape(size, samples, size, samples, 3).mean(axis=(1, 3))
    return tile


@cache
def _pixel_rows(size: int) -> Bytes:
    """Row `y` of the tile of `code`, at `code * size + y`."""
    tiles = np.stack([_paint_tile(code, size) for code in range(EXPLODED + 1)])
    return np.rint(tiles * 255).astype(np.uint8).reshape(-1, size * 3)


def rgb_array(view: object, *, cell_pixels: int | None = None, staggered: bool = False) -> Bytes:
    """A new (height, width, 3) uint8 image of a view, or a stack of images of a stack of views.

    `cell_pixels` is the width of a cell. By default that is 24 pixels, or less if a side of the
    image would otherwise pass 2048 pixels. `staggered` puts each row half a cell right of the one
    above, so that a tile touches the six that a hexagon would.

    >>> rgb_array([[1, 9, 10]]).shape
    (24, 72, 3)
    """
    views = as_views(view, ndims=(2, 3))
    *stack, rows, cols = views.shape
    if cell_pixels is None:
        cell_pixels = min(max(_USUAL_LONGEST_SIDE // max(rows, cols), 1), _USUAL_CELL_PIXELS)
    size = as_int(cell_pixels, "cell_pixels", 1, MAX_CELL_PIXELS)
    if views.size * size**2 > MAX_FRAME_PIXELS:
        raise MinesweeperError(
            f"{views.size:,} cells of {size} x {size} pixels are past the limit of "
            f"{MAX_FRAME_PIXELS:,} pixels"
        )
    picks = views[..., None, :] * np.uint16(size) + np.arange(size, dtype=np.uint16)[:, None]
    image = _pixel_rows(size).take(picks, axis=0).reshape(*stack, rows * size, cols * size, 3)
    if not staggered:
        return image
    slanted = np.full((*stack, rows * size, cols * size + (rows - 1) * size // 2, 3), 255, np.uint8)
    for row in range(rows):
        lines, left = slice(row * size, (row + 1) * size), row * size // 2
        slanted[..., lines, left : left + cols * size, :] = image[..., lines, :, :]
    return slanted
