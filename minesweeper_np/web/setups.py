"""What a game is made from: a given layout, or the options of a random one."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from minesweeper_np.engine.checks import as_int, as_seed, as_shape, is_sparse
from minesweeper_np.engine.codes import MAX_SEED, Shape
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.engine.game import Game
from minesweeper_np.engine.timer import Clock
from minesweeper_np.web.fields import as_fields, as_switch

MAX_NO_GUESS_CELLS = 10_000
CELLS_A_SPARSE_MINE = 40  # about as much memory as this many dense cells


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

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def size(self) -> int:
        """The memory that a game takes, in dense cells."""
        if self.layout is None:
            sparse = self.new_game().storage == "sparse"
        else:
            sparse = is_sparse(self.layout)
        return self.mines * CELLS_A_SPARSE_MINE if sparse else self.cells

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
        fields = as_fields(board, "board", ("rows", "cols", "mines"), ("first_click", "no_guess"))
        return Setup(
            as_shape((fields["rows"], fields["cols"])),
            as_int(fields["mines"], "mines"),
            first_click=fields.get("first_click", self.first_click),
            no_guess=as_switch(fields.get("no_guess", self.no_guess), "no_guess"),
            seed=self.seed,
            index=self.index,
        )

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
