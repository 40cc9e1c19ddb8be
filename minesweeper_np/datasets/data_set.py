"""`Positions`: a data set in memory, and its way to and from files."""

import os
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Floats, Ints, Words, bands
from minesweeper_np.core.checks import as_int, as_path, quote
from minesweeper_np.core.codes import MAX_SEED, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.streams import stream_words
from minesweeper_np.core.topology import Topology
from minesweeper_np.datasets import files
from minesweeper_np.datasets.files import COLUMNS, Columns, board_of, taken

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Positions:
    """Labelled positions, from `positions` or `Positions.load`. Each array has one entry for each.

    Indexing with a slice, a mask or a list of numbers gives those positions as a new data set.

    Attributes:
        views: What the player sees: (positions, rows, cols) uint8, with 9 on the covered cells.
        layouts: Where the mines were in that game: (positions, rows, cols) bool.
        probabilities: The exact chance of a mine on each cell: (positions, rows, cols) float64.
        moves: The `(row, col)` that `best_move` gives: (positions, 2) int64.
        difficulty: That of the easiest safe cell, or 0 if none is safe: (positions,) int64.
        index: Which game of the seed the position came from: (positions,) uint64.
        settings: The arguments that drew the positions, and the `version` of the package.
    """

    views: Bytes
    layouts: Bools
    probabilities: Floats
    moves: Ints
    difficulty: Ints
    index: Words
    settings: dict[str, Any]

    @property
    def shape(self) -> Shape:
        """`(rows, cols)` of the board."""
        return board_of(self.settings)

    @property
    def topology(self) -> Topology:
        """Which cells are neighbours. Give it to any function that reads the views."""
        return files.topology_of(self.settings)

    @property
    def mines(self) -> int:
        """The number of mines on each board."""
        return int(self.settings["mines"])

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        games = len(np.unique(self.index))
        board = f"{self.topology.sized(*self.shape)} with {self.mines:,} mines"
        return f"<{len(self):,} positions from {games:,} games of {board}>"

    def __getitem__(self, which: Any) -> Self:
        rows = np.arange(len(self))[which].reshape(-1)
        return type(self)(**taken(self._columns(), rows), settings=dict(self.settings))

    def _columns(self) -> Columns:
        return {name: getattr(self, name) for name in COLUMNS}

    def split(self, share: float = 0.2, *, seed: int = 0) -> tuple[Self, Self]:
        """Part the positions into `(train, test)`, so that no game is on both sides.

        The games are shuffled by `seed`. The test side takes as many of them as bring it closest to
        `share` of the positions, and each side gets at least one.
        """
        if not (isinstance(share, Real) and 0 < float(share) < 1):
            raise MinesweeperError(f"share must be above 0 and below 1, got {quote(share)}")
        games, owners, sizes = np.unique(self.index, return_inverse=True, return_counts=True)
        order = stream_words(as_int(seed, "seed", 0, MAX_SEED), games).argsort()
        if len(games) < 2:
            raise MinesweeperError(f"a split needs at least 2 games, and there are {len(games)}")
        tested = 1 + np.abs(sizes[order[:-1]].cumsum() - float(share) * len(self)).argmin()
        is_test = np.isin(owners, order[:tested])
        return self[~is_test], self[is_test]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a `.npz` or a `.jsonl` file, by the ending of `path`. A failure changes no file."""
        is_lines = files.is_lines_path(name := as_path(path))
        if is_lines and not len(self):
            raise MinesweeperError("a .jsonl file cannot hold an empty data set: use .npz")
        with files.writing(name, len(self), self.settings) as sink:
            for band in bands(len(self), self.views[:1].size, _CELLS_AT_ONCE):
                part = taken(self._columns(), band)
                sink(part, files.jsonl_lines(part, self.settings, len(self)) if is_lines else [])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a file that `save` or the `positions` command wrote. Raises `FormatError`."""
        columns, settings = files.read(as_path(path))
        return cls(**columns, settings=settings)
