"""What is kept of a run: its settings, and its finished chunks in whatever order they come.

Scores are columns with one value per game. A column that is not known is left out.
"""

import bisect
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from minesweeper_np import __version__
from minesweeper_np.core.arrays import Array, Words
from minesweeper_np.core.checks import as_cell, as_int, check_dense_size, quote
from minesweeper_np.core.codes import MAX_SEED
from minesweeper_np.core.deal import MIXED, Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE

MAX_GAMES = 10**9  # of all the runs of one call together
# Checkpoints hold the bytes of these types, so a change here is a new checkpoint format.
COLUMNS = {
    "won": "?",
    "opened": "<i4",
    "bbbv": "<i4",
    "guesses": "<i4",
    "needless": "<i4",
    "loss": "u1",
    "left": "u1",  # only where some game was left
    "adjusted": "<f4",
}
ALWAYS_KNOWN = ("won", "opened", "bbbv")
KEPT_ERRORS = 5  # of each run
# Files of format 1 have no revision. A strategy of such a name played revision 1.
_FIRST_BUILT_IN = re.compile(r"(random|simple|greedy|best|best:.*=.*)( #\d+)*")


@dataclass(frozen=True, kw_only=True)
class Settings(Deal):
    """The settings of a run: games `index` to `index + games - 1` of `seed`, and who plays them."""

    mines: int | None  # type: ignore[assignment]  # None where given layouts differ in it
    strategy: str
    games: int
    layouts: str | None = None  # the digest of given layouts, with their views and starts
    version: str = __version__
    revision: int | None = None  # of a built-in strategy

    @classmethod
    def of(cls, deal: Deal, **more: Any) -> "Settings":
        """The settings of a run on `deal`."""
        mines: dict[str, Any] = {"mines": None if deal.mines == MIXED else deal.mines}
        return cls(**vars(deal) | mines | more)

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
            "topology": str(self.topology),
            "start_row": self.start and self.start[0],
            "start_col": self.start and self.start[1],
            "layouts": self.layouts,
            "version": self.version,
            "revision": self.revision,
        }

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Settings":
        """The reverse of `fields`, with every value checked."""
        is_given, mines = fields["layouts"] is not None, fields["mines"]
        games = as_int(fields["planned_games"], "games", 1, MAX_GAMES)
        deal = Deal.random(
            (fields["rows"], fields["cols"]),
            0 if is_given and mines is None else mines,
            seed=as_int(fields["seed"], "seed", 0, MAX_SEED),
            index=fields["first_index"],
            first_click="any" if is_given else fields["first_click"],
            topology=fields.get("topology") or SQUARE,  # formats 1 and 2 have none
            games=games,
        )
        check_dense_size(deal.shape)
        start = fields["start_row"], fields["start_col"]
        has_start = not is_given or start != (None, None)
        strategy = _as_text(fields["strategy"], "strategy")
        revision = fields.get("revision", 1 if _FIRST_BUILT_IN.fullmatch(strategy) else None)
        return cls.of(
            deal,
            mines=mines,
            first_click=None if is_given else deal.first_click,
            start=as_cell(start, deal.shape, "start") if has_start else None,
            strategy=strategy,
            games=games,
            layouts=_as_text(fields["layouts"], "layouts") if is_given else None,
            version=_as_text(fields["version"], "version"),
            revision=None if revision is None else as_int(revision, "revision", 1),
        )


def _as_text(value: object, name: str) -> str:
    if not isinstance(value, str) or not value:
        raise MinesweeperError(f"{name} must be text, got {quote(value)}")
    return value


def first_errors(errors: dict[int, str]) -> dict[int, str]:
    """The messages that are kept."""
    return dict(sorted(errors.items())[:KEPT_ERRORS])


class Chunk(NamedTuple):
    """Consecutive finished games of one run."""

    run: int  # the run's place among those of one call
    first: int  # the first game's place in the run
    columns: dict[str, Array]
    estimated: int
    errors: dict[int, str]  # of the first games that were forfeited, by their index
    busy: float  # the seconds that playing it took
    waited: float = 0.0  # the seconds on the clock since the chunk before it came in

    @property
    def games(self) -> range:
        """The places of its games in the run."""
        return range(self.first, self.first + len(self.columns["won"]))

    def head(self, count: int) -> "Chunk":
        """Its first `count` games."""
        heads = {name: cells[:count] for name, cells in self.columns.items()}
        return self._replace(columns={k: v for k, v in heads.items() if k != "left" or v.any()})


class Record(NamedTuple):
    """The finished games of a run, as files hold them. A `Result` is made from one."""

    settings: Settings
    columns: dict[str, Array]
    indices: Words | None  # only where games are missing
    estimated: int
    errors: dict[int, str]
    seconds: float | None = None
    resumed: int = 0


class Tally:
    """The games of one run that have finished so far. It takes memory only as they come."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.chunks: list[Chunk] = []  # in the order of their games
        self.games = self.wins = self.resumed = 0
        self.busy = 0.0

    def add(self, chunk: Chunk) -> None:
        """Count a chunk, unless any of its games is counted already."""
        place = bisect.bisect(self.chunks, chunk.first, key=lambda other: other.first)
        for other in self.chunks[max(place - 1, 0) : place + 1]:
            if other.first < chunk.games.stop and chunk.first < other.games.stop:
                return
        self.chunks.insert(place, chunk)
        self.busy += chunk.busy
        self.games += len(chunk.games)
        self.wins += int(np.count_nonzero(chunk.columns["won"]))

    def gaps(self) -> Iterator[range]:
        """The stretches of games that are still to play."""
        starts = [0, *(chunk.games.stop for chunk in self.chunks)]
        stops = [*(chunk.first for chunk in self.chunks), self.settings.games]
        return filter(None, map(range, starts, stops))

    def close(self, seconds: float) -> Record:
        """The finished games. The chunks give up each column as it is joined, to save memory."""
        indices = None
        if sum(len(chunk.games) for chunk in self.chunks) < self.settings.games:
            places = (np.arange(c.first, c.games.stop, dtype=np.uint64) for c in self.chunks)
            indices = np.concatenate([np.empty(0, np.uint64), *places])
            indices += np.uint64(self.settings.index)
        columns = {name: np.empty(0, COLUMNS[name]) for name in ALWAYS_KNOWN}
        if any("left" in chunk.columns for chunk in self.chunks):
            for chunk in self.chunks:
                chunk.columns.setdefault("left", np.zeros(len(chunk.games), COLUMNS["left"]))
        end = self.settings.index + self.settings.games  # a chunk may have been cut short
        errors = first_errors({i: e for c in self.chunks for i, e in c.errors.items() if i < end})
        for name in COLUMNS:
            if self.chunks and all(name in chunk.columns for chunk in self.chunks):
                columns[name] = np.concatenate([chunk.columns.pop(name) for chunk in self.chunks])
        estimated = sum(chunk.estimated for chunk in self.chunks)
        return Record(self.settings, columns, indices, estimated, errors, seconds, self.resumed)


def records_of(tallies: list[Tally]) -> list[Record]:
    """Close runs that were played together. They share the clock's time by their work."""
    work = [tally.busy for tally in tallies]
    waited = sum(chunk.waited for tally in tallies for chunk in tally.chunks)
    pace = waited / sum(work) if any(work) else 0.0
    return [tally.close(busy * pace) for tally, busy in zip(tallies, work, strict=True)]
