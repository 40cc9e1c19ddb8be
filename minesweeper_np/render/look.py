"""The colours and symbols that every picture shares.

A symbol is a list of coloured polygons in a cell one unit wide, centred on (0, 0), with y downward.
"""

import numpy as np

from minesweeper_np.core.arrays import Floats
from minesweeper_np.core.codes import COVERED, EXPLODED, FLAG, MINE

PAPER = "#ffffff"
INK = "#1f2733"
FAINT_INK = "#5d6877"
SLATE = "#364152"
GRID = "#dfe3e9"

REVEALED_TILE = "#f7f8fa"
COVERED_TILE = "#a9b6c8"
MINE_TILE = "#dde1e8"
EXPLODED_TILE = "#f0564a"

FLAG_RED = "#d1242f"
BLUE, LIGHT_BLUE, ORANGE = "#1767ad", "#8fcdf2", "#eda23b"  # apart under each colour blindness
NUMBER_COLOURS = dict(
    enumerate(("#1f5fd0", "#1c7c3c", "#d1242f", "#3b2a8c", "#8a3413", "#0b7f86", INK, FAINT_INK), 1)
)

Symbol = list[tuple[str, Floats]]


def channels(colour: str) -> Floats:
    """`#rrggbb` as red, green and blue from 0 to 1."""
    return np.array([byte / 255 for byte in bytes.fromhex(colour[1:])])


def arc(x: float, y: float, width: float, height: float, start: float, stop: float) -> Floats:
    """Points on an ellipse with these half-axes, between two angles in clockwise degrees."""
    angles = np.radians(np.linspace(start, stop, int(abs(stop - start)) // 15 + 1))
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


def rounded_square(width: float = 0.92, corner: float = 0.13) -> Floats:
    """The outline of a tile."""
    inner = width / 2 - corner
    centres = ((inner, inner), (-inner, inner), (-inner, -inner), (inner, -inner))
    return np.vstack(
        [arc(x, y, corner, corner, 90 * k, 90 * k + 90) for k, (x, y) in enumerate(centres)]
    )


def hexagon(width: float = 0.92) -> Floats:
    """The outline of a hexagonal tile, with a corner at the top."""
    radius = width / np.sqrt(3)
    return arc(0, 0, radius, radius, 30, 330)[::4]


def _spiked_ball() -> Floats:
    edge = ((0.22, -11), (0.32, -6), (0.32, 6), (0.22, 11), (0.22, 22.5))  # radius and angle
    return np.vstack(
        [arc(0, 0, r, r, turn + a, turn + a) for turn in range(0, 360, 45) for r, a in edge]
    )


MINE_SYMBOL: Symbol = [(INK, _spiked_ball()), (PAPER, arc(-0.07, -0.07, 0.05, 0.05, 0, 360))]

_POLE = [(-0.19, -0.3), (-0.12, -0.3), (-0.12, 0.22), (0.06, 0.22), (0.06, 0.3), (-0.28, 0.3)]
FLAG_SYMBOL: Symbol = [
    (FLAG_RED, np.array([(-0.13, -0.3), (0.31, -0.11), (-0.13, 0.08)])),
    (INK, np.array([*_POLE, (-0.28, 0.22), (-0.19, 0.22)])),
]

TILES: dict[int, Symbol] = {
    COVERED: [(COVERED_TILE, rounded_square())],
    FLAG: [(COVERED_TILE, rounded_square()), *FLAG_SYMBOL],
    MINE: [(MINE_TILE, rounded_square()), *MINE_SYMBOL],
    EXPLODED: [(EXPLODED_TILE, rounded_square()), *MINE_SYMBOL],
}
