"""`Game`: the rules, together with deduction, text, pictures and files.

Each of those is imported when it is first used, so a program that only plays starts quickly.
"""

import os
import time
import warnings
from collections.abc import Mapping
from typing import Any, BinaryIO, Self

import numpy as np

from minesweeper_np.core.arrays import Array
from minesweeper_np.core.codes import Status
from minesweeper_np.core.errors import MissingExtra
from minesweeper_np.engine.game import BareGame, Clock
from minesweeper_np.engine.state import decode_state, encode_state
from minesweeper_np.engine.storage import random_board


class Game(BareGame):
    """A game of Minesweeper. Its mines are placed at random, at the first reveal.

    `shape` is `(rows, cols)`, and `mines` is the number of mines. `seed` names a series of games,
    and `index` picks one of them; with no seed, a fresh one is drawn. `first_click` says what is
    kept free of mines: the first cell ("safe"), that cell and its neighbours ("opening"), or
    nothing ("any"). `topology` says which cells are neighbours: "square", "torus", "hex",
    "hex-torus", "knight", "cross" or a `Topology`. `storage` is "dense", "sparse" or "auto".
    `clock` is the function that the timer calls for the time in seconds.

    >>> game = Game((9, 9), 10, seed=1)
    >>> game.reveal(4, 4) > 0, game.status
    (True, <Status.PLAYING: 1>)
    """

    def deduce(
        self, level: str = "total", *, max_states: int | None = None, progress: bool = False
    ) -> int:
        """Open certainly safe cells until there is none, and return how many opened.

        The arguments are those of `deduce`. Flags are not trusted and none is added, but a flag on
        a cell that is proved safe is lifted. If a frontier is past `max_states`, the rest is still
        done, and a `RuntimeWarning` says so.

        >>> game = Game.from_layout([[0, 0, 1, 0, 0]])
        >>> game.reveal(0, 0), game.deduce("numbers"), game.deduce(), game.status
        (2, 0, 2, <Status.WON: 2>)
        """
        opened, exact = deduce_game(self, level, max_states, progress)
        if not exact:
            message = "part of the board is too tangled to solve, so more cells may be safe"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return opened

    def to_state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The whole game as JSON values and arrays, which is what `save` writes."""
        return encode_state(self)

    @classmethod
    def from_state(
        cls,
        header: Mapping[str, Any],
        arrays: Mapping[str, Array],
        *,
        clock: Clock = time.monotonic,
    ) -> Self:
        """Rebuild a game from the two values that `to_state` gave."""
        return decode_state(cls, header, arrays, clock)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game to one file. If that fails, the old file stays whole."""
        from minesweeper_np.formats.saved_game import save_game

        save_game(self, path)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str] | BinaryIO, *, clock: Clock = time.monotonic
    ) -> Self:
        """A game that `save` wrote. Its timer goes on from where it stood."""
        from minesweeper_np.formats.saved_game import load_game

        return load_game(cls, path, clock)

    def __str__(self) -> str:
        from minesweeper_np.render.text import game_text

        return game_text(self)

    def _repr_png_(self) -> bytes | None:
        try:
            from minesweeper_np.render.pictures import notebook_png

            return notebook_png(self)
        except MissingExtra:  # the notebook then shows text
            return None


def deduce_game(
    game: Game, level: str, max_states: int | None = None, progress: bool = False
) -> tuple[int, bool]:
    """`Game.deduce` with no warning: the cells opened, and whether all was within the budget."""
    from minesweeper_np.deduction.from_start import checked_options
    from minesweeper_np.deduction.mid_game import deduced_board

    options = checked_options(level, max_states, progress)
    if game._board is None and level == "total" and not game.mines:
        game._board, game._early_flags = random_board(game._deal, game.storage, 0), set()
    if game._board is None or game.status >= Status.WON:
        return 0, True
    game._board, exact = deduced_board(game._board, game.topology, *options)
    opened, game._flags = game._board.tally()
    return game._settle(opened - game.opened, np.empty(0, np.int64)), exact
