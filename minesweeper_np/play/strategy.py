"""What a run needs of a strategy, and the built-in ones. Each kind of strategy is a class."""

import inspect
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from minesweeper_np.core.arrays import Bools, Floats, Ints
from minesweeper_np.core.codes import COVERED
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import SINGLES
from minesweeper_np.play.table import Guess, Player, Table, Turn

if TYPE_CHECKING:
    from minesweeper_np.play.best import Guesser


@dataclass(frozen=True, eq=False)
class Strategy:
    """A way to play. `text` names it in Python and on the command line, if anything does."""

    name: str
    text: str | None = field(default=None, kw_only=True)

    counts_guesses: ClassVar[bool] = False  # it says which of its moves were proved safe
    solves: ClassVar[bool] = False  # it guesses only where no cell is safe, and knows its risks
    is_own_code: ClassVar[bool] = False  # it runs a researcher's Python, which is never forked
    holds_processes: ClassVar[bool] = False  # which its player must end
    makes_first_click: ClassVar[bool] = False  # and `wanted_start` says where
    is_replayed: ClassVar[bool] = True  # a checkpoint checks it by playing stored games again
    is_slow: ClassVar[bool] = False  # a game may take minutes, so none waits long for its chunk
    known_by: ClassVar[str] = "strategy"  # what its identity covers, in the words of a message
    chunk_cells: ClassVar[int] = 1 << 23  # the most in a chunk, which bounds its memory

    @property
    def chunk_games(self) -> int:
        """The most games in a chunk: enough to spread NumPy's overhead, and done in seconds."""
        return 1024

    @property
    def revision(self) -> int | None:
        """The revision of a built-in strategy."""
        return None

    def at_revision(self, revision: int) -> Self:
        """The strategy that goes on with games that were stored at `revision`."""
        return self

    def modules(self) -> dict[str, ModuleType]:
        """The researcher's modules, whose code and state go along to a worker."""
        return {}

    def identity(self) -> str:
        """What a checkpoint records of it."""
        raise NotImplementedError

    def has_changed(self, before: str, now: str) -> bool:
        """Whether two of its identities show a change."""
        return before != now

    def note_play(self, identity: str) -> None:
        """Hear that it has played since it had `identity`, which may have filled its caches."""

    def check_boards(self, deal: Deal) -> None:
        """Refuse boards that it cannot play."""

    def wanted_start(self, deal: Deal) -> tuple[int, int]:
        """Where it makes its own first click."""
        raise NotImplementedError

    def playing(self) -> AbstractContextManager[Player]:
        """A new player. It may hold a cache or a process, so a worker keeps it for a whole run."""
        return nullcontext(self.play)

    def play(self, table: Table) -> Iterator[Turn]:
        """The player of a strategy that holds nothing."""
        raise NotImplementedError


class _BuiltIn(Strategy):
    counts_guesses, is_replayed = True, False

    @property
    def chunk_games(self) -> int:
        return 8192

    @property
    def revision(self) -> int:
        return 1

    def identity(self) -> str:
        return type(self).__name__.lower()


def _random_cells(masks: Bools, draws: Floats) -> Ints:
    """One flat cell of each mask, uniformly by its draw in [0, 1)."""
    area = masks[0].size
    spots = np.flatnonzero(masks)
    edges = spots.searchsorted(np.arange(len(masks) + 1) * area)
    cells: Ints = spots[edges[:-1] + (draws * np.diff(edges)).astype(np.int64)] % area
    return cells


class Random(_BuiltIn):
    """Any covered cell."""

    def play(self, table: Table) -> Iterator[Turn]:
        table.drop_finished()
        while len(table):
            cells = _random_cells(table.batch.view() == COVERED, table.streams.random())
            table.note(Guess(np.arange(len(table)), cells))
            yield table.reveal(cells, True)[0]
            table.drop_finished()


class Simple(_BuiltIn):
    """What single numbers prove, and where they prove nothing, any undecided cell."""

    def play(self, table: Table) -> Iterator[Turn]:
        from minesweeper_np.play.deducing import play_rules  # loads SciPy

        def guess(stuck: Ints) -> list[Guess]:
            draws = table.streams.random(stuck)
            return [Guess(stuck, _random_cells(knowledge.undecided_masks(stuck), draws))]

        knowledge = table.start_deducing(Knowledge)
        return play_rules(table, knowledge, SINGLES, guess)


class Greedy(_BuiltIn):
    """Every certainly safe cell, and where there is none, the safest."""

    solves = True
    chunk_games = 32768  # the last few games of a chunk cost as much as a thousand others
    chunk_cells = 1 << 24

    def playing(self) -> AbstractContextManager[Player]:
        from minesweeper_np.play.deducing import play_solved  # loads SciPy

        return nullcontext(partial(play_solved, choose=None))


@dataclass(frozen=True, eq=False)
class Best(_BuiltIn):
    """Every certainly safe cell, and where there is none, the guess of a `Guesser`."""

    options: dict[str, Any]
    solves = True

    def __post_init__(self) -> None:
        self._guesser()  # refuses bad values before any worker starts

    def _guesser(self) -> "Guesser":
        from minesweeper_np.play.best import Guesser  # loads SciPy

        known = inspect.signature(Guesser).parameters
        if unknown := sorted(self.options.keys() - known.keys()):
            raise MinesweeperError(f"best has no option {unknown[0]!r}; it has {', '.join(known)}")
        return Guesser(**self.options)

    @property
    def chunk_games(self) -> int:
        return 8192 >> self._guesser().plan.effort

    @property
    def revision(self) -> int:
        return self._guesser().revision

    def at_revision(self, revision: int) -> Self:
        if "revision" in self.options or revision == self.revision:
            return self
        options = {"revision": revision, **self.options}
        text = f"best:{','.join(f'{name}={value!r}' for name, value in options.items())}"
        return replace(self, options=options, text=text)

    def identity(self) -> str:
        options = sorted(self.options.items() - {("revision", self.revision)})
        return " ".join(["best", *(f"{name}={value!r}" for name, value in options)])

    def playing(self) -> AbstractContextManager[Player]:
        from minesweeper_np.play.deducing import play_solved

        guesser = self._guesser()

        def play(table: Table) -> Iterator[Turn]:
            choose = partial(guesser, topology=table.topology)
            return play_solved(table, choose, guesser.from_excerpts)

        return nullcontext(play)
