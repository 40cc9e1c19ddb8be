"""What decides the games of a run, checked once for callers and for files alike."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from minesweeper_np import __version__
from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.checks import (
    as_cell,
    as_choice,
    as_int,
    as_layouts,
    as_seed,
    as_shape,
    check_dense_size,
    quote,
)
from minesweeper_np.core.codes import FIRST_CLICKS, MAX_SEED, Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError

MAX_GAMES = 10**9  # of all the runs of one call together
_CELLS_AT_ONCE = 1 << 22
# Files of format 1 have no revision. A strategy of such a name played revision 1.
_FIRST_BUILT_IN = re.compile(r"(random|simple|greedy|best|best:.*=.*)( #\d+)*")


@dataclass(frozen=True)
class Settings:
    """The settings of a run: games `index` to `index + games - 1` of `seed`."""

    strategy: str
    shape: Shape
    mines: int | None  # None where given layouts differ in their number of mines
    games: int
    seed: int
    index: int
    first_click: str | None  # None for given layouts
    start: tuple[int, int]
    layouts: str | None = None  # the digest of given layouts
    version: str = __version__
    revision: int | None = None  # of a built-in strategy

    def fields(self) -> dict[str, Any]:
        """The settings as plain values, under the names that files give them."""
        return {
            "strategy": self.strategy,
            "rows": self.shape[0],
            "cols": self.shape[1],
            "mines": self.mines,
            "seed": self.seed,
            "first_index": self.index,
            "planned_games": self.games,
            "first_click": self.first_click,
            "start_row": self.start[0],
            "start_col": self.start[1],
            "layouts": self.layouts,
            "version": self.version,
            "revision": self.revision,
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Settings":
        """The reverse of `fields`, with every value checked."""
        shape = as_shape((fields["rows"], fields["cols"]))
        check_dense_size(shape)
        is_given = fields["layouts"] is not None
        mines, rule = fields["mines"], fields["first_click"]
        games, index = _as_range(fields["planned_games"], fields["first_index"])
        strategy = _as_text(fields["strategy"], "strategy")
        revision = fields.get("revision", 1 if _FIRST_BUILT_IN.fullmatch(strategy) else None)
        return cls(
            strategy=strategy,
            shape=shape,
            mines=None
            if is_given and mines is None
            else Deal.random(shape, mines, first_click="any").mines,
            games=games,
            seed=as_int(fields["seed"], "seed", 0, MAX_SEED),
            index=index,
            first_click=None if is_given else as_choice(rule, "first_click", FIRST_CLICKS),
            start=as_cell((fields["start_row"], fields["start_col"]), shape, "start"),
            layouts=_as_text(fields["layouts"], "layouts") if is_given else None,
            version=_as_text(fields["version"], "version"),
            revision=None if revision is None else as_int(revision, "revision", 1),
        )


def _as_text(value: object, name: str) -> str:
    if not isinstance(value, str) or not value:
        raise MinesweeperError(f"{name} must be text, got {quote(value)}")
    return value


def _as_range(games: object, index: object) -> tuple[int, int]:
    count = as_int(games, "games", 1, MAX_GAMES)
    return count, as_int(index, "index", 0, MAX_SEED - count + 1)


def layouts_digest(layouts: Bools) -> str:
    """What stands for a stack of given layouts in the settings."""
    digest = hashlib.sha256(repr(layouts.shape).encode())
    step = max(_CELLS_AT_ONCE // layouts[0].size, 1)
    for low in range(0, len(layouts), step):
        digest.update(np.packbits(layouts[low : low + step], axis=-1).tobytes())
    return f"sha256:{digest.hexdigest()[:16]}"


def given_layouts(layouts: object, shape: object, games: object) -> Bools:
    """The first `games` of `layouts`, or all, as a stack. A `shape` must agree with them."""
    stack = as_layouts(layouts, "layouts", ndims=(2, 3))
    stack = stack.reshape(-1, *stack.shape[-2:])
    if not len(stack):
        raise MinesweeperError(f"layouts holds no board: its shape is {stack.shape}")
    if shape is not None and as_shape(shape) != stack.shape[1:]:
        raise MinesweeperError(f"shape is {quote(shape)}, but the layouts are {stack.shape[1:]}")
    if games is None:
        return stack
    return stack[: as_int(games, f"games on {len(stack)} layouts", 1, len(stack))]


def shared_mines(layouts: Bools, mines: object) -> int | None:
    """The number of mines, if all the layouts have the same. `mines` must agree with them."""
    counts = layouts.sum(axis=(1, 2))
    if mines is not None and (wrong := counts != as_int(mines, "mines")).any():
        board = wrong.argmax()
        raise MinesweeperError(f"mines is {quote(mines)}, but layout {board} has {counts[board]}")
    return int(counts[0]) if (counts == counts[0]).all() else None


def checked_settings(
    strategy: str,
    shape: object,
    mines: object,
    *,
    games: object,
    seed: object,
    index: object,
    first_click: object,
    start: object,
    layouts: object,
) -> tuple[Settings, Bools | None]:
    """The settings for the arguments of `simulate`, and the given layouts that it will play."""
    rule = as_choice(first_click, "first_click", FIRST_CLICKS)
    if layouts is not None:
        stack = given_layouts(layouts, shape, games)
        if start is None:
            raise MinesweeperError("given layouts need a start: the (row, col) of the first click")
        size = as_shape(stack.shape[1:])
        count, first = _as_range(len(stack), index)
        cell, total = as_cell(start, size, "start"), shared_mines(stack, mines)
        digest = layouts_digest(stack)
        return Settings(
            strategy, size, total, count, as_seed(seed), first, None, cell, digest
        ), stack
    if shape is None or mines is None:
        raise MinesweeperError("give a shape and mines, such as (16, 30) and 99, or layouts")
    if games is None:
        raise MinesweeperError("give the number of games, such as games=10_000")
    size = as_shape(shape)
    check_dense_size(size)
    deal = Deal.random(size, mines, first_click=rule).starting_at(start)
    total, cell = deal.mines, divmod(deal.flat_start, size[1])
    count, first = _as_range(games, index)
    return Settings(strategy, size, total, count, as_seed(seed), first, rule, cell), None
