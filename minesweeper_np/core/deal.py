"""The one description of a game, or of a series of games: which board, and how it is dealt.

Make a `Deal` with `Deal.random` or `Deal.given`, which check a caller's arguments. All the code
that is handed one trusts it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.checks import (
    as_cell,
    as_choice,
    as_int,
    as_layouts,
    as_seed,
    as_shape,
    quote,
)
from minesweeper_np.core.codes import FIRST_CLICKS, MAX_SEED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology, as_topology

MIXED = -1  # the `mines` of given layouts that differ in their number of mines
USUAL = object()  # as the `start` of given layouts: the usual cell of the first-click rule


@dataclass(frozen=True)
class Deal:
    """Game `index` of `seed`, and the games that follow it."""

    shape: Shape
    mines: int
    first_click: str | None = None  # None where the layouts are given, and no rule made them
    seed: int = 0  # on given layouts it feeds only the players' random streams
    index: int = 0
    start: tuple[int, int] | None = None  # the first click, unless the player chooses it
    topology: Topology = SQUARE

    @classmethod
    def random(
        cls,
        shape: object,
        mines: object,
        *,
        seed: object = None,
        index: object = 0,
        first_click: object = "safe",
        topology: object = SQUARE,
        games: int = 1,
    ) -> Self:
        """So many `games` on random layouts, whose mines fit for at least one first click."""
        rows, cols = as_shape(shape)
        rule = as_choice(first_click, "first_click", FIRST_CLICKS)
        steps, kept_free = as_topology(topology, (rows, cols)), int(rule != "any")
        if rule == "opening":
            kept_free += steps.fewest_neighbours((rows, cols))
        name = f"mines on a {quote(rows)} x {quote(cols)} board with first_click={rule!r}"
        total = as_int(mines, name, 0, rows * cols - kept_free)
        return cls((rows, cols), total, rule, as_seed(seed), _as_index(index, games), None, steps)

    @classmethod
    def given(
        cls,
        layouts: object,
        shape: object = None,
        mines: object = None,
        *,
        seed: object = None,
        index: object = 0,
        first_click: object = "safe",
        start: object = None,
        topology: object = SQUARE,
        games: object = None,
    ) -> tuple[Self, Bools]:
        """The games on the first `games` of `layouts`, or on all, and those layouts as a stack.

        A `shape`, `mines` or an opening that the caller asks for must agree with the layouts.
        """
        stack = as_layouts(layouts, "layouts", ndims=(2, 3))
        stack = stack.reshape(-1, *stack.shape[-2:])
        if not len(stack):
            raise MinesweeperError(f"layouts holds no board: its shape is {stack.shape}")
        size = as_shape(stack.shape[1:])
        if shape is not None and as_shape(shape) != size:
            raise MinesweeperError(f"shape is {quote(shape)}, but the layouts are {size}")
        if games is not None:
            stack = stack[: as_int(games, f"games on {len(stack)} layouts", 1, len(stack))]
        rule = as_choice(first_click, "first_click", FIRST_CLICKS)
        steps = as_topology(topology, size)
        if start is USUAL:
            start = _usual_start(size, rule)
        cell = None if start is None else as_cell(start, size, "start")
        if rule == "opening":
            _check_openings(stack, cell, steps)
        total, first = _shared_mines(stack, mines), _as_index(index, len(stack))
        return cls(size, total, None, as_seed(seed), first, cell, steps), stack

    @property
    def cells(self) -> int:
        """The cells of one board."""
        return self.shape[0] * self.shape[1]

    @property
    def is_given(self) -> bool:
        """Whether the layouts are the caller's own."""
        return self.first_click is None

    @property
    def flat_start(self) -> int:
        """The start as a flat cell, or the usual start if none is fixed."""
        row, col = self.start or _usual_start(self.shape, self.first_click)
        return row * self.shape[1] + col

    def starting_at(self, start: object) -> Self:
        """The same games with the first click at `start`. `None` is the usual cell."""
        cell = _usual_start(self.shape, self.first_click) if start is None else start
        deal = replace(self, start=as_cell(cell, self.shape, "start"))
        deal.protected(np.array([deal.flat_start]))
        return deal

    def protected(self, firsts: Ints) -> tuple[Ints, Ints]:
        """For each flat first cell, the flat cells kept free and how many others there are.

        The cells have one row per board, in which places off the board hold `cells`. This raises
        where the mines do not fit on the others.
        """
        height, width = self.shape
        if self.first_click == "opening":
            around = self.topology.neighbours(firsts, self.shape)
            around[around == firsts[:, None]] = self.cells
            free = np.concatenate([firsts[:, None], around], axis=1)
        else:
            free = firsts[:, None][:, : self.first_click == "safe"]
        allowed: Ints = self.cells - (free < self.cells).sum(axis=1)
        if np.count_nonzero(allowed < self.mines):
            board = allowed.argmin()
            raise MinesweeperError(
                f"{self.mines} mines do not fit on a {height} x {width} board with an opening at "
                f"{divmod(int(firsts[board]), width)}, which leaves {allowed[board]} cells"
            )
        return free, allowed


def _usual_start(shape: Shape, first_click: str | None) -> tuple[int, int]:
    return (min(3, shape[0] // 2), min(3, shape[1] // 2)) if first_click == "opening" else (0, 0)


def _as_index(index: object, games: int) -> int:
    return as_int(index, "index", 0, MAX_SEED - max(games, 1) + 1)


def _shared_mines(layouts: Bools, mines: object) -> int:
    counts = layouts.sum(axis=(1, 2))
    if mines is not None and (wrong := counts != as_int(mines, "mines")).any():
        board = wrong.argmax()
        raise MinesweeperError(f"mines is {quote(mines)}, but layout {board} has {counts[board]}")
    return int(counts[0]) if (counts == counts[0]).all() else MIXED


def _check_openings(layouts: Bools, start: tuple[int, int] | None, topology: Topology) -> None:
    """Given layouts are played as they are, so they must already keep the rule."""
    problem = "no start is fixed"
    if start is not None:
        _, height, width = layouts.shape
        first = np.array([start[0] * width + start[1]])
        rows, cols = np.divmod(np.append(topology.neighbours(first, (height, width)), first), width)
        if not (is_mined := layouts[:, rows, cols].any(axis=1)).any():
            return
        problem = f"layout {is_mined.argmax()} has a mine at or beside {start}"
    raise MinesweeperError(
        f"first_click='opening' cannot hold on given layouts, whose mines are never moved: "
        f"{problem}. Leave first_click out, or make the layouts with it"
    )
