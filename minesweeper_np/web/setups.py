"""What a game on the page is made from, and whether a board that a player made up will do."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np

from minesweeper_np.boards.generation import as_method, no_guess_layouts
from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.checks import as_int, json_switch
from minesweeper_np.core.codes import MAX_SPARSE_SIDE, Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.engine.game import Clock
from minesweeper_np.engine.storage import as_storage
from minesweeper_np.game import Game
from minesweeper_np.web.fields import Fields, as_fields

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

_TOO_LARGE = "That board is too large to play here. Give it fewer cells or fewer mines."
_TOO_CROWDED = (
    "That is too many mines for a board of this shape that needs no guess. "
    "Use fewer, or switch “No guessing” off."
)
_WHY_KEPT_FREE = {
    "any": "",
    "safe": ", so that the first click is safe",
    "opening": ", so that the first click can open an area",
}
_TRIAL_SIDE = 100
_MOST_UNTRIED_DENSITY = 0.25  # repair slows down past this, which a smaller trial would not show


class Setup:
    """The choice of a board. A `seed` of `None` leaves each game to draw its own.

    `method` is that of making no-guess boards, and `None` chooses one for each board.
    """

    def __init__(
        self,
        shape: object,
        mines: object,
        first_click: str = "safe",
        no_guess: bool = False,
        seed: int | None = None,
        index: int = 0,
        method: str | None = None,
    ) -> None:
        deal = self.deal = Deal.random(
            shape, mines, seed=seed, index=index, first_click=first_click
        )
        self.first_click, self.no_guess = first_click, no_guess
        self.seed, self.method = seed, method
        self.layout: Any = None
        self._storage = as_storage("auto", deal)
        if no_guess:
            if deal.cells > MAX_NO_GUESS_CELLS:
                raise MinesweeperError(
                    f"a no-guess board may have up to {MAX_NO_GUESS_CELLS:,} cells, "
                    f"got {deal.shape[0]} x {deal.shape[1]}"
                )
            as_method(self._methods()[0], True, deal)

    @classmethod
    def of_layout(cls, layout: Any, **options: Any) -> Self:
        """The setup whose every game is `layout`. `options` pass on to `with_board`."""
        game = Game.from_layout(layout)
        setup = cls(game.shape, 0, **options)
        setup.deal = replace(setup.deal, mines=game.mines, first_click=None)
        setup.layout, setup._storage = game.layout, game.storage
        return setup

    @property
    def peak_bytes(self) -> int:
        """The most memory that a game takes. Any mine of a given layout may be crowded."""
        cells, mines = self.deal.cells, self.deal.mines
        if self._storage == "dense":
            return cells * _BYTES_PER_CELL
        crowded = 1 if self.deal.is_given else 1 - (1 - mines / cells) ** _CROWDING_CELLS
        return round(mines * (_BYTES_PER_SPARSE_MINE + crowded * _MORE_BYTES_PER_CROWDED_MINE))

    def new_game(self, clock: Clock = time.monotonic, index: int | None = None) -> Game:
        """A game that is ready for its first move: game `index` of the seed, or the setup's own."""
        deal = self.deal
        if deal.is_given:
            return Game.from_layout(self.layout, clock=clock)
        rule: Fields = {"seed": self.seed, "index": deal.index if index is None else index}
        return Game(deal.shape, deal.mines, first_click=self.first_click, clock=clock, **rule)

    def with_board(self, board: object) -> "Setup":
        """The random board that a request describes. What it leaves out is as in this setup."""
        fields = board_fields(board, self)
        no_guess = json_switch(fields, "no_guess")
        rule = fields["first_click"], no_guess, self.seed, self.deal.index, self.method
        return Setup((fields["rows"], fields["cols"]), fields["mines"], *rule)

    def _methods(self) -> list[str]:
        """The ways to make a no-guess board, in the order in which to try them."""
        cells = self.deal.cells
        if self.method is not None:
            return [self.method]
        if cells > MAX_UNIFORM_CELLS:
            return ["repair"]
        try:
            as_method("repair", True, self.deal)
        except MinesweeperError:
            return ["uniform"]
        log_attempts = _LOG_ATTEMPTS_PER_CELL * cells * (self.deal.mines / cells) ** 6
        is_quick = log_attempts < math.log(_QUICK_CELLS / cells)
        # A seed keeps its boards, so one that was given gets the uniform board wherever it has one.
        return ["uniform", "repair"] if is_quick or self.seed is not None else ["repair", "uniform"]

    def no_guess_layout(self, seed: int, index: int, start: tuple[int, int]) -> tuple[Bools, str]:
        """A board that needs no guess from `start`, and the method that made it."""
        deal, indices = self.deal.starting_at(start), np.array([index], np.uint64)

        def made_by(method: str) -> tuple[Bools, str]:
            return no_guess_layouts(deal, method, seed, indices)[0], method

        *first_choices, last_resort = self._methods()
        for method in first_choices:
            with suppress(MinesweeperError):
                return made_by(method)
        return made_by(last_resort)

    def to_json(self) -> Mapping[str, object]:
        """What the player may know from the start."""
        return {
            "rows": self.deal.shape[0],
            "cols": self.deal.shape[1],
            "mines": self.deal.mines,
            "first_click": self.first_click,
            "no_guess": self.no_guess,
            "given": self.deal.is_given,
        }


def board_fields(board: object, default: Setup) -> Fields:
    """The fields of the `board` in a request, with those that it leaves out as in `default`."""
    optional = {"first_click": default.first_click, "no_guess": default.no_guess}
    return optional | as_fields(board, "board", ("rows", "cols", "mines"), optional)


def _problem_with_numbers(shape: Shape, mines: int, first_click: str, no_guess: bool) -> str | None:
    rows, cols = shape
    if not 1 <= min(shape) <= max(shape) <= MAX_SPARSE_SIDE:
        return f"A board can have from 1 to {MAX_SPARSE_SIDE:,} rows, and the same for columns."
    empty = Deal.random(shape, 0, first_click=first_click)
    most = empty.protected(np.array([rows // 2 * cols + cols // 2]))[1].item()  # at the centre
    if mines > most:
        reason = _WHY_KEPT_FREE[first_click]
        return f"A {rows:,} by {cols:,} board can have from 0 to {most:,} mines{reason}."
    if no_guess and rows * cols > MAX_NO_GUESS_CELLS:
        return f"With “No guessing”, a board can have up to {MAX_NO_GUESS_CELLS:,} cells."
    return None


def _can_avoid_guesses(setup: Setup) -> bool:
    """Try it from a corner, two sides and the middle; for a large board, on a piece of it."""
    rows, cols = setup.deal.shape
    if setup.deal.cells > MAX_UNIFORM_CELLS:
        if setup.deal.mines > _MOST_UNTRIED_DENSITY * setup.deal.cells:
            return False
        rows = min(rows, _TRIAL_SIDE) if cols > _TRIAL_SIDE else MAX_UNIFORM_CELLS // cols
        cols = min(cols, MAX_UNIFORM_CELLS // rows)
    mines = setup.deal.mines * rows * cols // setup.deal.cells
    try:
        trial = Setup((rows, cols), mines, setup.first_click, True, method=setup.method)
        for start in {(row, col) for row in (0, rows // 2) for col in (0, cols // 2)}:
            trial.no_guess_layout(0, 0, start)
    except MinesweeperError:
        return False
    return True


def problem_with(board: object, default: Setup, most_bytes: int) -> str | None:
    """What is wrong with the `board` of a request, in a player's words, or `None` if nothing is.

    It must be playable from any first click.
    """
    fields = board_fields(board, default)
    rows, cols, mines = (as_int(fields[name], name) for name in ("rows", "cols", "mines"))
    no_guess = json_switch(fields, "no_guess")
    if problem := _problem_with_numbers((rows, cols), mines, fields["first_click"], no_guess):
        return problem
    try:
        setup = default.with_board(board)
    except MinesweeperError:  # what is left to object is repair, or the limits of the storages
        return _TOO_CROWDED if no_guess else _TOO_LARGE
    if setup.peak_bytes > most_bytes:
        return _TOO_LARGE
    return _TOO_CROWDED if no_guess and not _can_avoid_guesses(setup) else None
