"""What a game is made from: a given layout, or the options of a random one."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import minesweeper_np as ms
from minesweeper_np.boards.generation import as_method
from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.checks import as_int, as_seed, as_shape, is_sparse
from minesweeper_np.core.codes import MAX_SEED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.game import Game
from minesweeper_np.engine.timer import Clock
from minesweeper_np.web.fields import Fields, as_fields, as_switch

MAX_NO_GUESS_CELLS = 9_000_000
MAX_UNIFORM_CELLS = 10_000  # past this the uniform method is tried only when it is asked for

# A rough fit: the log of the attempts that the uniform method needs is the cells, times this, times
# the sixth power of the density. It is quick while its attempts hold so many cells in all.
_LOG_ATTEMPTS_PER_CELL = 50
_QUICK_CELLS = 100_000

# Bytes at the peak of a game, which is a flood or a deduction across the whole board.
_BYTES_PER_CELL = 8
_BYTES_PER_SPARSE_MINE = 80
_MORE_BYTES_PER_CROWDED_MINE = 420
_CROWDING_CELLS = 48  # a mine is crowded if another lies within three cells, in its 7x7 box


@dataclass(frozen=True, eq=False)
class Setup:
    """The choice of a board. A `seed` of `None` leaves each game to draw its own."""

    shape: Shape
    mines: int
    first_click: str = "safe"
    no_guess: bool = False
    seed: int | None = None
    index: int = 0
    layout: Any = field(default=None, repr=False)
    method: str | None = None  # of making no-guess boards; `None` chooses one for each board

    @classmethod
    def of_layout(cls, layout: Any, **options: Any) -> Self:
        """The setup whose every game is `layout`. `options` pass on to `with_board`."""
        game = Game.from_layout(layout)
        return cls(game.shape, game.mines, layout=game.layout, **options)

    def __post_init__(self) -> None:
        as_seed(self.seed)
        as_int(self.index, "index", 0, MAX_SEED)
        if self.layout is None:
            self.new_game()  # checks the options, and costs nothing before its first reveal
        if self.no_guess and self.cells > MAX_NO_GUESS_CELLS:
            raise MinesweeperError(
                f"a no-guess board may have up to {MAX_NO_GUESS_CELLS:,} cells, "
                f"got {self.shape[0]} x {self.shape[1]}"
            )
        if self.no_guess:
            as_method(self._methods()[0], True, self.shape, self.mines)

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def peak_bytes(self) -> int:
        """The most memory that a game takes. Any mine of a given layout may be crowded."""
        if self.layout is None and self.new_game().storage == "sparse":
            crowded = 1 - (1 - self.mines / self.cells) ** _CROWDING_CELLS
        elif is_sparse(self.layout):
            crowded = 1
        else:
            return self.cells * _BYTES_PER_CELL
        return round(self.mines * (_BYTES_PER_SPARSE_MINE + crowded * _MORE_BYTES_PER_CROWDED_MINE))

    def new_game(self, clock: Clock = time.monotonic) -> Game:
        """A game that is ready for its first move."""
        if self.layout is not None:
            return Game.from_layout(self.layout, clock=clock)
        return Game(
            self.shape,
            self.mines,
            seed=self.seed,
            index=self.index,
            first_click=self.first_click,
            clock=clock,
        )

    def with_board(self, board: object) -> "Setup":
        """The random board that a request describes. What it leaves out is as in this setup."""
        fields = board_fields(board, self)
        return Setup(
            as_shape((fields["rows"], fields["cols"])),
            as_int(fields["mines"], "mines"),
            first_click=fields["first_click"],
            no_guess=as_switch(fields["no_guess"], "no_guess"),
            seed=self.seed,
            index=self.index,
            method=self.method,
        )

    def _methods(self) -> list[str]:
        """The ways to make a no-guess board, in the order in which to try them."""
        if self.method is not None:
            return [self.method]
        if self.cells > MAX_UNIFORM_CELLS:
            return ["repair"]
        try:
            as_method("repair", True, self.shape, self.mines)
        except MinesweeperError:
            return ["uniform"]
        log_attempts = _LOG_ATTEMPTS_PER_CELL * self.cells * (self.mines / self.cells) ** 6
        is_quick = log_attempts < math.log(_QUICK_CELLS / self.cells)
        # A seed keeps its boards, so one that was given gets the uniform board wherever it has one.
        return ["uniform", "repair"] if is_quick or self.seed is not None else ["repair", "uniform"]

    def no_guess_layout(
        self, seed: int | None, index: int, start: tuple[int, int]
    ) -> tuple[Bools, str]:
        """A board that needs no guess from `start`, and the method that made it."""

        def made_by(method: str) -> tuple[Bools, str]:
            layouts = ms.generate(
                1,
                self.shape,
                self.mines,
                seed=seed,
                index=index,
                first_click=self.first_click,
                start=start,
                no_guess=True,
                method=method,
            )
            return layouts[0], method

        *first_choices, last_resort = self._methods()
        for method in first_choices:
            with suppress(MinesweeperError):
                return made_by(method)
        return made_by(last_resort)

    def to_json(self) -> Mapping[str, object]:
        """What the player may know from the start."""
        return {
            "rows": self.shape[0],
            "cols": self.shape[1],
            "mines": self.mines,
            "first_click": self.first_click,
            "no_guess": self.no_guess,
            "given": self.layout is not None,
        }


def board_fields(board: object, default: Setup) -> Fields:
    """The fields of the `board` in a request, with those that it leaves out as in `default`."""
    optional = {"first_click": default.first_click, "no_guess": default.no_guess}
    return optional | as_fields(board, "board", ("rows", "cols", "mines"), optional)
