"""The luck of a guess: a sum of surprises, each times a weight.

A surprise is what happened less its exact expectation, so its mean is zero whatever the strategy.
A weight depends only on the position and the move, so the mean of the luck is zero too, and taking
it from the wins changes their variance alone. Good weights say how much each surprise moves the
chance of winning. They come from a small network, which `python -m benchmarks.fitting.luck` fits.

The first surprise is surviving the guess. The others concern the *unseen* cells: the covered ones
that touch no number, less the guess itself. Whatever lies elsewhere, their mines are spread evenly
among them, so the chance of any pattern there is a product of a few fractions.
That holds on any topology, but the shapes of the 50/50s are the square's, and count only there.

Boards are planes of bits here, as in `deduction.tiling`, but turned to (rows, guesses).
"""

import functools
import json
from itertools import product
from operator import and_
from pathlib import Path
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Floats, Ints
from minesweeper_np.core.codes import Shape
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.deduction.patterns import spread
from minesweeper_np.deduction.tiling import Tiling
from minesweeper_np.play.table import as_mask
from minesweeper_np.solver.guesses.safest import TIE

WEIGHTS_PATH = Path(__file__).with_name("luck_weights.json")

Offsets = tuple[tuple[int, ...], tuple[int, ...]]  # each of some rows with each of some columns
# The cells of a 50/50, in which mines and safe cells alternate, and its witnesses: the cells that
# could tell which are which. It is a 50/50 if those are all mines or off the board.
_FIFTY_FIFTIES: list[tuple[Offsets, Offsets]] = [
    (((0,), (0, 1)), ((-1, 0, 1), (-1, 2))),
    (((0, 1), (0,)), ((-1, 2), (-1, 0, 1))),
    (((0, 1), (0, 1)), ((-1, 2), (-1, 2))),
]


class Guesses(NamedTuple):
    """Guesses in exactly solved positions. The planes are (guesses, rows + 2) words."""

    undecided: Array
    layout: Array
    cells: Ints
    risks: Floats
    log_layouts: Floats
    halves: Ints  # how many cells have an even chance
    is_first: Bools  # the first click of a game


class Evidence(NamedTuple):
    """What the luck of some guesses is made of. Each array has one column per guess."""

    facts: Floats  # what was known before the guess
    surprises: Floats


def _count(plane: Array) -> Ints:
    counts: Ints = np.bitwise_count(plane).sum(axis=0, dtype=np.uint16).astype(np.int64)
    return counts


def _all_of(plane: Array, offsets: Offsets) -> Array:
    """The cells from which all of `offsets` are set. The result lacks the rows of the border."""
    downs, rights = offsets
    rows = functools.reduce(and_, (plane[1 + down : len(plane) - 2 + down] for down in downs))
    shifted = (
        rows >> right if right > 0 else rows << -right if right else rows for right in rights
    )
    return functools.reduce(and_, shifted)


def _turned(plane: Array) -> Array:
    """As (rows, guesses), with a second blank row below for the offsets that reach that far."""
    turned = np.zeros((plane.shape[1] + 1, len(plane)), plane.dtype)
    turned[:-1] = plane.T
    return turned


@functools.lru_cache(maxsize=32)
def _places_by_witnesses(shape: Shape, kind: int) -> dict[int, Array]:
    """Where a kind of 50/50 fits, by how many of its witnesses are then on the board."""
    (cells, witnesses), on_board = _FIFTY_FIFTIES[kind], _turned(Tiling(1, shape).on_board())
    places = [_all_of(on_board, cells)]
    for down, right in product(*witnesses):
        there = _all_of(on_board, ((down,), (right,)))
        without, with_it = [*places, there & 0], [there & 0, *places]
        places = [a & ~there | b & there for a, b in zip(without, with_it, strict=True)]
    return {count: plane for count, plane in enumerate(places) if plane.any()}


def _extra_fifty_fifties(shape: Shape, unseen: Array, layout: Array, off_board: Array) -> Floats:
    """How many more 50/50s lie wholly in the unseen cells than were to be expected."""
    mines, room = _count(unseen & layout).astype(float), _count(unseen).astype(float)

    @functools.cache
    def chance(mined: int, free: int) -> Floats | float:
        """That so many given cells are mines, and so many others are not."""
        if not mined + free:
            return 1.0
        before = chance(mined - 1, free) if mined else chance(0, free - 1)
        fitting = mines - (mined - 1) if mined else room - mines - (free - 1)
        after: Floats = before * fitting / np.maximum(room - (mined + free - 1), 1)
        return after

    unseen_or_off, mined_or_off, extra = unseen | off_board, layout | off_board, np.zeros(len(room))
    across, down = layout ^ layout >> 1, layout[1:-2] ^ layout[2:-1]
    alternating = across[1:-2], down, across[1:-2] & across[2:-1] & down
    for kind, (cells, witnesses) in enumerate(_FIFTY_FIFTIES):
        possible = _all_of(unseen, cells) & _all_of(unseen_or_off, witnesses)
        extra += _count(possible & alternating[kind] & _all_of(mined_or_off, witnesses))
        half = len(cells[0]) * len(cells[1]) // 2
        for count, places in _places_by_witnesses(shape, kind).items():
            rows = np.flatnonzero(places)
            extra -= 2 * _count(possible[rows] & places[rows]) * chance(half + count, half)
    return extra


def _chance_of_no_mine(looked_at: Ints, mines: Ints, cells: Ints) -> Floats:
    """That `looked_at` given cells, at most eight, are free, with `mines` among `cells`."""
    chance = np.ones(len(mines))
    for taken in range(int(looked_at.max())):
        each = np.maximum(cells - mines - taken, 0) / np.maximum(cells - taken, 1)
        np.multiply(chance, each, out=chance, where=taken < looked_at)
    return chance


def evidence(shape: Shape, guesses: Guesses, topology: Topology = SQUARE) -> Evidence:
    """The evidence on guesses on boards of one tile."""
    tiling, guessed = Tiling(1, shape, None, topology), np.zeros_like(guesses.layout)
    on_board, (rows, cols) = tiling.on_board(), np.divmod(guesses.cells, shape[1])
    if topology == SQUARE:
        guessed[np.arange(len(rows)), rows + 1] = 2 << cols.astype(guessed.dtype)
    else:
        guessed = tiling.pack(as_mask(guesses.cells, shape))
    seen = spread(on_board & ~(guesses.undecided | guesses.layout | guessed), topology) | guessed
    around = spread(guessed, topology) ^ guessed
    planes = on_board, guesses.undecided, guesses.layout, guessed, seen, around
    on_board, undecided, layout, guessed, seen, around = map(_turned, map(tiling.own, planes))
    unseen = undecided & ~seen
    room, near_unseen = _count(unseen), _count(around & unseen)

    # The surprises: surviving, the 50/50s that a survivor will meet, no unseen mine next door,
    # and a zero. The first click takes on the luck of the 50/50s, and a death gives its share back.
    survived = _count(layout & guessed) == 0
    swing = survived - (1 - guesses.risks)
    exposure = np.where(guesses.is_first, survived, swing)
    expected = _chance_of_no_mine(near_unseen, _count(unseen & layout), room)
    near_mines = around & layout
    clear = survived * ((_count(near_mines & unseen) == 0) - expected)
    extra, roomy = np.zeros(len(room)), np.flatnonzero(room > 1)
    if topology == SQUARE:
        extra[roomy] = _extra_fifty_fifties(
            shape, unseen.take(roomy, 1), layout.take(roomy, 1), ~on_board
        )
    surprises = [swing, exposure * extra, clear, clear * (_count(near_mines & ~unseen) == 0)]

    # The facts, in terms that suit boards of any size. A player knows how many mines are undecided.
    left = _count(undecided)
    density = _count(undecided & layout) / np.maximum(left, 1)
    doubt = np.maximum(guesses.log_layouts + np.log(np.maximum(1 - guesses.risks, 1e-9)), 0)
    frontier = np.maximum(left - room - guesses.halves, 0)
    crowding = 10 * left * np.square(np.square(np.minimum(density, 0.5)))  # as 50/50s to come
    facts = [
        *(guesses.is_first, guesses.risks, np.abs(guesses.risks - 0.5) < TIE, density),
        *(left / (shape[0] * shape[1]), np.exp(-doubt), near_unseen, _count(around & undecided)),
        *np.log(np.add([left, room, frontier, guesses.halves, doubt, crowding], 1)),
    ]
    return Evidence(np.array(facts), np.array(surprises))


@functools.cache
def _fitted_layers() -> list[Floats]:
    return [np.array(layer) for layer in json.loads(WEIGHTS_PATH.read_text())["layers"]]


def _through(layer: Floats, inputs: Floats) -> Floats:
    """A layer's outputs. Its last column is the bias. `@` would start threads in every worker."""
    outputs: Floats = np.einsum("oi,ig->og", layer[:, :-1], inputs) + layer[:, -1:]
    return outputs


def luck_of(found: Evidence) -> Floats:
    """The luck of each guess.

    The network's first output is the log odds of winning after surviving. The others weigh the
    other surprises, as shares of that chance.
    """
    first, second = _fitted_layers()
    hidden = _through(first, found.facts)
    outputs = _through(second, hidden / (1 + np.abs(hidden)))
    worth = (1 + np.tanh(outputs[0] / 2)) / 2
    luck: Floats = worth * (found.surprises[0] + (outputs[1:] * found.surprises[1:]).sum(axis=0))
    return luck


def luck_on_large_boards(survived: Bools, risks: Floats, safe_left: Ints) -> Floats:
    """The luck of surviving alone, which needs no look at the board.

    Deduction leaves small pockets, with about one 50/50 for every two safe cells. Until it has
    got that far, the weight is next to nothing and the adjustment does no harm.
    """
    luck: Floats = (survived - (1 - risks)) * np.exp2(np.maximum((1 - safe_left) / 2, -100))
    return luck
