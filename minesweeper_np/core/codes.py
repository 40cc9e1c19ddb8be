"""The words of the game: cell codes, statuses, presets and limits."""

from enum import IntEnum
from typing import NamedTuple

Shape = tuple[int, int]


class Cell(IntEnum):
    """What a view holds where it shows no number."""

    COVERED = 9
    FLAG = 10
    MINE = 11
    EXPLODED = 12


class Status(IntEnum):
    """How far a game has come."""

    READY = 0
    PLAYING = 1
    WON = 2
    LOST = 3


# Plain ints for array code: NumPy takes an IntEnum for an int64, and widens uint8 to match.
COVERED, FLAG, MINE, EXPLODED = map(int, Cell)
READY, PLAYING, WON, LOST = map(int, Status)
HIT_MINE = -1  # in place of the number of cells that a click opened


class Preset(NamedTuple):
    """A standard board."""

    shape: Shape
    mines: int


PRESETS = {
    "beginner": Preset((9, 9), 10),
    "intermediate": Preset((16, 16), 40),
    "expert": Preset((16, 30), 99),
}

FIRST_CLICKS = ("safe", "opening", "any")
DEDUCTION_LEVELS = ("single", "numbers", "total")
STORAGES = ("auto", "dense", "sparse")

MAX_DENSE_CELLS = 10**9  # of a dense board, a view, or all the boards of a stack
MAX_SPARSE_SIDE = 2 * 10**9
MAX_SPARSE_MINES = 2 * 10**7
MAX_SEED = 2**64 - 1  # of an index too
