"""A table of games in play: their boards, the scores so far, and each game's random stream.

A player is a generator over a table. It makes a move and yields it, until no game is left. A run
drains it, and a replay looks at the board after each move, so the two cannot differ.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from minesweeper_np.boards.statistics import board_stats
from minesweeper_np.core.arrays import Array, Bools, Bytes, Floats, Ints, Words, count_cells
from minesweeper_np.core.codes import COVERED, WON
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.given import GivenBoards
from minesweeper_np.core.streams import STRATEGY, game_keys, stream_words
from minesweeper_np.core.words import printable
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.engine.batch.games import PASS, Batch, show_views

if TYPE_CHECKING:
    from minesweeper_np.solver.analysis import Analysis

_Known = TypeVar("_Known", bound=Knowledge)

SCORE = np.dtype([("won", "?"), ("opened", "<i4"), ("bbbv", "<i4"), ("guesses", "<i4")])
# Why a game was lost. Its `loss` is the place here counted from 1, or 0 if it was won.
LOSSES = ("certain_mine", "needless_guess", "riskier_guess", "bad_luck")
LEAVINGS = ("gave_up", "forfeited")  # in the same way for `left`, and as further kinds of `loss`
GIVE_UP = -2
"""What a strategy returns in place of a move, to leave its game as lost."""
FORFEIT = -3  # leaves it in the same way, after an error
LEFT_BY_GIVING_UP, LEFT_BY_FORFEIT = PASS - GIVE_UP, PASS - FORFEIT  # the codes of `left`
_LONGEST_MESSAGE = 300
ADJUSTED_DECIMALS = 5  # float32 holds these, and the order of the sums does not show in them


@dataclass(eq=False)
class StrategyError(MinesweeperError):
    """A strategy raised an error, gave an answer that is no move, or stopped making progress.

    `index` is the index of the game in which that happened. For a program, `details` has the
    position and the end of the program's standard error.
    """

    problem: str
    index: int
    details: str = ""
    strategy: str = ""  # this and what follows are filled in by the run
    deal: Deal | None = None
    advice: str = ""

    def __post_init__(self) -> None:
        self.args = self.problem, self.index  # what pickle makes it again from

    def __str__(self) -> str:
        strategy = f"strategy {printable(self.strategy)}" if self.strategy else "the strategy"
        line = f"in game {self.index}, {strategy} {self.problem}{self.advice and '. '}{self.advice}"
        return f"{line}\n{self.details}" if self.details else line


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

    A player that deduces plays on `knowledge`. Only a watched table then keeps its batch.
    """

    def __init__(self, batch: Batch, seed: int, indices: Words, firsts: Ints) -> None:
        self.firsts = firsts  # the flat cell of each game's first click, or -1 if it has none
        self.batch, self.indices, self.mines = batch, indices, int(batch.mines[0])
        self.shape, self.topology = batch.shape, batch.topology
        self.streams = Streams(game_keys(seed, indices, STRATEGY), np.zeros(len(batch), np.int64))
        self.scores = np.zeros(len(batch), SCORE)
        self.left = np.zeros(len(batch), np.uint8)  # of each game, as in LEAVINGS
        self.forfeits = False  # whether a strategy's error loses its game, or stops the run
        self.errors: dict[int, str] = {}  # of the forfeited games, by their index
        self.estimated = 0
        self.knowledge: Knowledge | None = None
        self._numbers: Bytes | None = None  # of the boards of `knowledge`, once a view is wanted
        self.is_watched = False  # by a replay, which wants a chain of deductions link by link
        self.judge: Callable[[Guess], None] | None = None  # of luck and of mistakes
        self.places = np.arange(len(batch))  # of each board's game in `scores`

    def __len__(self) -> int:
        return len(self.indices)

    def start(self) -> Turn:
        """Make the first click, which is no guess."""
        turn, _ = self.reveal(self.firsts, False)
        self.scores["bbbv"] = board_stats(self.batch.layouts, topology=self.topology).bbbv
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
        self.knowledge = known = kind.of(
            self.batch.layouts, self.batch.view() == COVERED, self.topology
        )
        if not self.is_watched:
            del self.batch
        return known

    def views(self, boards: Ints) -> Bytes:
        """What the player sees on some unfinished boards."""
        if self.knowledge is None:
            return self.batch.view(boards)
        if self._numbers is None:
            self._numbers = self.topology.count_neighbours(self.knowledge.layouts())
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
        rows, cols = self.shape
        return rows * cols - self.mines - self.knowledge.undecided_counts(boards)[0]

    def playing(self) -> Bools:
        """Which boards are unfinished."""
        playing: Bools = (self.batch.status < WON) & (self.left[self.places] == 0)
        return playing

    def fail(self, error: StrategyError) -> int:
        """Raise the error or, if errors forfeit, keep its message and return that move."""
        if not self.forfeits:
            raise error
        self.errors[error.index] = printable(error.problem)[:_LONGEST_MESSAGE].strip()
        return FORFEIT

    def leave(self, boards: Ints, moves: Ints) -> Ints:
        """End the games whose move leaves them. Returns the moves, with a pass for those."""
        if (leaves := moves <= GIVE_UP).any():
            self.left[self.places[boards[leaves]]] = PASS - moves[leaves]
        return np.maximum(moves, PASS)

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


def tables(
    deal: Deal, games: range, given: GivenBoards | None = None
) -> Iterator[tuple[Ints, Table]]:
    """Some games of `deal` on tables, each with the places of its games among them.

    Given layouts get a table for each number of mines, so that a strategy is always told one.
    """
    first = deal.index + games.start
    indices = np.arange(len(games), dtype=np.uint64) + np.uint64(first)
    firsts = np.full(len(games), PASS if deal.start is None else deal.flat_start)
    if given is None:
        dealt: Any = {"seed": deal.seed, "index": first, "first_click": deal.first_click}
        batch = Batch(len(games), deal.shape, deal.mines, topology=deal.topology, **dealt)
        table = Table(batch, deal.seed, indices, firsts)
        del batch  # so that its memory is freed when the table lets it go
        yield np.arange(len(games)), table
        return
    firsts, counts = firsts if given.starts is None else given.starts, count_cells(given.layouts)
    for count in np.unique(counts):
        boards = given[places := np.flatnonzero(counts == count)]
        batch = Batch.from_layouts(boards.layouts, topology=deal.topology)
        if boards.views is not None:
            show_views(batch, boards.views)
        yield places, Table(batch, deal.seed, indices[places], firsts[places])


def as_mask(move: Array, shape: tuple[int, ...]) -> Bools:
    """A `Guess.move` as a mask."""
    if move.ndim > 1:
        return move
    mask = np.zeros((len(move), *shape), dtype=bool)
    mask.reshape(len(move), -1)[np.arange(len(move)), move] = move >= 0
    return mask
