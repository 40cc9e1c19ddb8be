"""Random layouts in bulk: the ones that `Game` and `Batch` would make."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Bools, Ints, Words, bands
from minesweeper_np.core.checks import (
    as_choice,
    as_int,
    as_switch,
    check_dense_size,
    check_sparse_size,
)
from minesweeper_np.core.codes import MAX_SEED, MAX_SPARSE_SIDE, Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import game_keys
from minesweeper_np.engine.batch.games import game_indices
from minesweeper_np.engine.placement import place_dense, place_sparse

METHODS = ("uniform", "repair")  # of making no-guess boards
MAX_REPAIRED_CELLS = 10**8
_LEAST_REPAIRED_SIDE = 3
_CELLS_AT_ONCE = 1 << 21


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


def as_method(method: object, no_guess: bool, deal: Deal) -> str:
    """One of `METHODS`, which must suit the board."""
    if (chosen := as_choice(method, "method", METHODS)) == "repair":
        if not no_guess:
            raise MinesweeperError(
                "the method 'repair' makes no-guess boards, so ask for those too "
                "(no_guess=True, or --no-guess)"
            )
        deal.topology.require_square("repair")
        _check_repairable(deal.shape, deal.mines)
    return chosen


def no_guess_layouts(deal: Deal, method: str, seeds: int | Words, indices: Words) -> Bools:
    """The no-guess board of each of `seeds` and `indices`, from the deal's start."""
    from minesweeper_np.boards.no_guess import uniform_layouts  # these import SciPy
    from minesweeper_np.boards.repair import repaired_layouts

    return (repaired_layouts if method == "repair" else uniform_layouts)(deal, seeds, indices)


@dataclass(frozen=True)
class Series:
    """The layouts of the first `count` games of a deal, checked and not yet made."""

    deal: Deal
    count: int
    no_guess: bool
    method: str

    @classmethod
    def of(cls, deal: Deal, count: object, start: object, no_guess: object, method: object) -> Self:
        """Check the arguments of `generate` that are no part of the deal."""
        count, no_guess = as_int(count, "count", 0, MAX_SEED), as_switch(no_guess, "no_guess")
        if max(deal.shape) > MAX_SPARSE_SIDE:
            check_dense_size(deal.shape)
        return cls(deal.starting_at(start), count, no_guess, as_method(method, no_guess, deal))

    def summary(self) -> dict[str, object]:
        """The arguments that make these layouts again."""
        fields = asdict(self)
        return {"count": self.count, **fields.pop("deal"), **fields}

    def first_mines(self) -> Ints:
        """The first layout as sorted flat cells, up to the sparse limits. Ignores `no_guess`."""
        check_sparse_size(self.deal.shape, self.deal.mines)
        return place_sparse(self.deal, self.deal.flat_start)

    def blocks(self) -> Iterator[Bools]:
        """The layouts in order, as stacks of about two million cells (or of one larger board)."""
        deal = self.deal
        check_dense_size(deal.shape)
        for part in bands(self.count, deal.cells, _CELLS_AT_ONCE):
            indices = game_indices((deal.index + part.start) & MAX_SEED, part.stop - part.start)
            if self.no_guess:
                yield no_guess_layouts(deal, self.method, deal.seed, indices)
            else:
                firsts = np.full(len(indices), deal.flat_start)
                yield place_dense(deal, game_keys(deal.seed, indices), firsts)

    def stack(self) -> Bools:
        """All the layouts in one array."""
        shape = (self.count, *self.deal.shape)
        check_dense_size(self.deal.shape)
        check_dense_size(shape, "make them in parts, each from its own index")
        layouts, done = np.empty(shape, dtype=bool), 0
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
    topology: str = "square",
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
    deal = Deal.random(
        shape, mines, seed=seed, index=index, first_click=first_click, topology=topology
    )
    return Series.of(deal, count, start, no_guess, method).stack()
