"""Random layouts in bulk: the ones that `Game` and `Batch` would make."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.checks import (
    as_choice,
    as_int,
    as_seed,
    as_shape,
    as_switch,
    check_dense_size,
    check_sparse_size,
)
from minesweeper_np.core.codes import FIRST_CLICKS, MAX_SEED, MAX_SPARSE_SIDE, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import game_keys
from minesweeper_np.engine.batch.arguments import game_indices
from minesweeper_np.engine.placement import (
    as_mines,
    as_start,
    check_first_cells,
    place_dense,
    place_sparse,
)

METHODS = ("uniform", "repair")  # of making no-guess boards
MAX_REPAIRED_CELLS = 10**8
_LEAST_REPAIRED_SIDE = 3
_CELLS_AT_ONCE = 1 << 20


def _check_repairable(shape: Shape, mines: int) -> None:
    """Refuse the boards that repair would not make well."""
    (rows, cols), board = shape, f"a {shape[0]} x {shape[1]} board"
    if rows * cols > MAX_REPAIRED_CELLS:
        raise MinesweeperError(
            f"repair takes up to {MAX_REPAIRED_CELLS:,} cells, and {board} has more"
        )
    if min(shape) < _LEAST_REPAIRED_SIDE:
        raise MinesweeperError(
            f"repair needs at least {_LEAST_REPAIRED_SIDE} rows and columns, because on {board} "
            "the mines would wall off the cells behind them"
        )
    if 2 * mines > rows * cols:
        raise MinesweeperError(
            f"repair fills at most half of a board, because more mines would pack together: "
            f"{board} takes up to {rows * cols // 2:,} mines, got {mines:,}"
        )


def as_method(method: object, no_guess: bool, shape: Shape, mines: int) -> str:
    """One of `METHODS`, which must suit the board."""
    if (chosen := as_choice(method, "method", METHODS)) == "repair":
        if not no_guess:
            raise MinesweeperError(
                "the method 'repair' makes no-guess boards, so ask for those too "
                "(no_guess=True, or --no-guess)"
            )
        _check_repairable(shape, mines)
    return chosen


def no_guess_maker(method: str) -> Callable[..., Bools]:
    """A function of `(shape, mines, first_click, start, seed, indices)`. This imports SciPy."""
    from minesweeper_np.boards.no_guess import no_guess_layouts
    from minesweeper_np.boards.repair import repaired_layouts

    return repaired_layouts if method == "repair" else no_guess_layouts


@dataclass(frozen=True)
class Deal:
    """A range of random layouts, checked and not yet made."""

    count: int
    shape: Shape
    mines: int
    seed: int
    index: int
    first_click: str
    start: tuple[int, int]
    no_guess: bool
    method: str

    @classmethod
    def checked(
        cls,
        count: object,
        shape: object,
        mines: object,
        *,
        seed: object,
        index: object,
        first_click: object,
        start: object,
        no_guess: object = False,
        method: object = "uniform",
    ) -> Self:
        """The arguments of `generate`, with a fresh seed and the usual start filled in."""
        count, shape = as_int(count, "count", 0, MAX_SEED), as_shape(shape)
        if max(shape) > MAX_SPARSE_SIDE:
            check_dense_size(shape)
        first_click = as_choice(first_click, "first_click", FIRST_CLICKS)
        mines, start = as_mines(mines, shape, first_click), as_start(start, shape, first_click)
        check_first_cells(shape, mines, first_click, np.array([start[0] * shape[1] + start[1]]))
        index = as_int(index, "index", 0, MAX_SEED)
        no_guess = as_switch(no_guess, "no_guess")
        method = as_method(method, no_guess, shape, mines)
        return cls(count, shape, mines, as_seed(seed), index, first_click, start, no_guess, method)

    def first_mines(self) -> Ints:
        """The first layout as sorted flat cells, up to the sparse limits. Ignores `no_guess`."""
        check_sparse_size(self.shape, self.mines)
        key, first = game_keys(self.seed, self.index), self.start[0] * self.shape[1] + self.start[1]
        return place_sparse(self.shape, self.mines, self.first_click, key, first)

    def blocks(self) -> Iterator[Bools]:
        """The layouts in order, as stacks of about a million cells (or of one larger board)."""
        check_dense_size(self.shape)
        step = max(_CELLS_AT_ONCE // (self.shape[0] * self.shape[1]), 1)
        for done in range(0, self.count, step):
            yield self._layouts((self.index + done) & MAX_SEED, min(step, self.count - done))

    def _layouts(self, index: int, count: int) -> Bools:
        indices = game_indices(index, count)
        if self.no_guess:
            return no_guess_maker(self.method)(
                self.shape, self.mines, self.first_click, self.start, self.seed, indices
            )
        firsts = np.full(count, self.start[0] * self.shape[1] + self.start[1])
        keys = game_keys(self.seed, indices)
        return place_dense(self.shape, self.mines, self.first_click, keys, firsts)

    def stack(self) -> Bools:
        """All the layouts in one array."""
        check_dense_size(self.shape)
        check_dense_size((self.count, *self.shape), "make them in parts, each from its own index")
        layouts, done = np.empty((self.count, *self.shape), dtype=bool), 0
        for block in self.blocks():
            layouts[done : done + len(block)] = block
            done += len(block)
        return layouts


def generate(
    count: int,
    shape: Shape,
    mines: int,
    *,
    seed: int | None = None,
    index: int = 0,
    first_click: str = "safe",
    start: tuple[int, int] | None = None,
    no_guess: bool = False,
    method: str = "uniform",
) -> Bools:
    """Random layouts, as a bool array of (count, rows, cols).

    Layout i is that of `Game(shape, mines, seed=seed, index=index + i)` first clicked at `start`,
    which defaults to (0, 0), or to (3, 3) under `first_click="opening"`.

    With `no_guess`, each is instead a layout that logic alone clears from `start`. The `method`
    "uniform" makes all such layouts equally likely. The method "repair" does not, but it also
    reaches dense boards and huge ones.

    >>> layouts = generate(100, (9, 9), 10, seed=1)
    >>> layouts.shape, int(layouts.sum()), bool(layouts[:, 0, 0].any())
    ((100, 9, 9), 1000, False)
    """
    return Deal.checked(
        count,
        shape,
        mines,
        seed=seed,
        index=index,
        first_click=first_click,
        start=start,
        no_guess=no_guess,
        method=method,
    ).stack()
