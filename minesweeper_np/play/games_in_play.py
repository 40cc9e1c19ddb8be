"""A table of games in play: their boards, the scores so far, and each game's random stream.

A player is a generator over a table. It makes a move and yields it, until no game is left. A run
drains it, and a replay looks at the board after each move, so the two cannot differ.
"""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from minesweeper_np.boards.statistics import board_stats
from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, Words
from minesweeper_np.core.codes import COVERED, WON
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.core.streams import STRATEGY, game_keys, stream_words
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.engine.batch.games import Batch
from minesweeper_np.runs.scoreboard import SCORE

if TYPE_CHECKING:
    from minesweeper_np.solver.analysis import Analysis

_Known = TypeVar("_Known", bound=Knowledge)


class Turn(NamedTuple):
    """A move that was just made on every board of a table."""

    cells: Ints  # on a watched table: the covered cells that it named, flat in the whole stack
    guessed: Bools | bool | None  # None where the strategy does not say


class Guess(NamedTuple):
    """A move that is about to be made on some boards of a table, and is not proved safe."""

    boards: Ints
    move: Array  # a flat cell for each of `boards` (-1 to pass), or a mask
    analysis: "Analysis | None" = None  # of the positions, if the player has it
    risks: Floats | None = None  # the chance of a mine on each cell of `move`; NaN if estimated
    doubts: tuple[Floats, Ints, Ints] | None = None  # `Risks.doubts`, in place of an analysis
    least: Floats | None = None  # the least risk on each board, which goes with `doubts`


class Streams:
    """The random streams of some games, and how far each has been read."""

    def __init__(self, keys: Words, drawn: Ints) -> None:
        self.keys, self.drawn = keys, drawn

    def take(self, games: Ints) -> "Streams":
        """A copy of some of the streams."""
        return Streams(self.keys[games], self.drawn[games])

    def random(self, games: Ints | slice = slice(None)) -> Floats:
        """The next number in [0, 1) of each of `games`."""
        words = stream_words(self.keys[games], self.drawn[games])
        self.drawn[games] += 1
        return (words >> np.uint64(11)) * 2.0**-53


class Table:
    """Games with one number of mines. `batch`, `indices` and `streams` have an entry per board.

    A player that deduces plays on `knowledge`, and moves the batch only if the table is watched.
    """

    def __init__(self, batch: Batch, seed: int, indices: Words) -> None:
        self.batch, self.indices, self.mines = batch, indices, int(batch.mines[0])
        self.streams = Streams(game_keys(seed, indices, STRATEGY), np.zeros(len(batch), np.int64))
        self.scores = np.zeros(len(batch), SCORE)
        self.estimated = 0
        self.knowledge: Knowledge | None = None
        self._numbers: Bytes | None = None  # of the boards of `knowledge`, once a view is wanted
        self.is_watched = False  # by a replay, which wants a chain of deductions link by link
        self.judge: Callable[[Guess], None] | None = None  # of luck and of mistakes
        self.places = np.arange(len(batch))  # of each board's game in `scores`

    def __len__(self) -> int:
        return len(self.batch)

    def start(self, cell: tuple[int, int]) -> Turn:
        """Make the first click, which is no guess."""
        cells = np.full(len(self), cell[0] * self.batch.shape[1] + cell[1])
        turn, _ = self.reveal(cells, False)
        self.scores["bbbv"] = board_stats(self.batch.layouts).bbbv
        return turn

    def reveal(self, move: Array, guessed: bool | None) -> tuple[Turn, Ints]:
        """Make a `Guess.move` on every board. Also returns how many safe cells each one opened."""
        batch, is_mask, cells = self.batch, move.ndim > 1, np.empty(0, dtype=np.int64)
        if self.is_watched:
            firsts = np.arange(len(batch)) * batch.shape[0] * batch.shape[1]
            cells = np.flatnonzero(move) if is_mask else (firsts + move)[move >= 0]
            cells = cells[batch.view_at(cells) == COVERED]
        return Turn(cells, guessed), batch.reveal_mask(move) if is_mask else batch.reveal(move)

    def start_deducing(self, kind: type[_Known]) -> _Known:
        """Take the finished games off the table, and play the others on a new `kind`."""
        self.drop_finished()
        self.knowledge = known = kind.of(self.batch.layouts, self.batch.view() == COVERED)
        return known

    def layouts(self, boards: Ints) -> Bools:
        """The mines of some boards."""
        if self.knowledge is None:
            return self.batch.take(boards).layouts
        return self.knowledge.layouts(boards)

    def views(self, boards: Ints) -> Bytes:
        """What the player sees on some unfinished boards."""
        if self.knowledge is None:
            return self.batch.view(boards)
        if self._numbers is None:
            self._numbers = box_sum(self.knowledge.layouts())
        views = self.knowledge.covered_masks(boards).view(np.uint8)
        views *= np.uint8(COVERED)
        return np.maximum(views, self._numbers.take(boards, axis=0), out=views)

    def covered(self, boards: Ints) -> Bools:
        """The covered cells of some unfinished boards."""
        if self.knowledge is None:
            return np.equal(self.batch.view(boards), COVERED)
        return self.knowledge.covered_masks(boards)

    def opened(self, boards: Ints) -> Ints:
        """How many safe cells are open on each of some boards."""
        if self.knowledge is None:
            return self.batch.opened[boards]
        rows, cols = self.batch.shape
        return rows * cols - self.mines - self.knowledge.undecided_counts(boards)[0]

    def playing(self) -> Bools:
        """Which boards are unfinished."""
        return self.batch.status < WON

    def note(self, guess: Guess) -> None:
        """Count a guess and show it to the judge. A player calls this before it makes the move."""
        self.scores["guesses"][self.places[guess.boards]] += 1
        if self.judge:
            self.judge(guess)

    def drop_finished(self) -> Ints | slice:
        """Score the finished games and take them off the table. Returns the boards that stay."""
        playing = self.playing()
        if playing.all():
            return slice(None)
        self.scores["won"][self.places] = self.batch.status == WON
        self.scores["opened"][self.places] = self.batch.opened
        kept = np.flatnonzero(playing)
        self.batch, self.streams = self.batch.take(kept), self.streams.take(kept)
        self.indices, self.places = self.indices[kept], self.places[kept]
        return kept


Player = Callable[[Table], Iterator[Turn]]
