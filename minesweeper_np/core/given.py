"""Given layouts, with where play begins on each: at a first click, in a position, or both."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints, bands
from minesweeper_np.core.checks import as_array, as_cell, as_ints, as_views
from minesweeper_np.core.codes import COVERED, FLAG
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import Topology
from minesweeper_np.core.views import check_views

_CELLS_AT_ONCE = 1 << 22


@dataclass(frozen=True, eq=False)
class GivenBoards:
    """A stack of layouts. `views` and `starts` have an entry for each, or are None."""

    layouts: Bools
    views: Bytes | None = None  # with no flags
    starts: Ints | None = None  # flat cells, where the boards do not share one
    are_samples: bool = False  # drawn uniformly from the layouts that fit their one view

    @classmethod
    def checked(
        cls, layouts: Bools, views: object, start: object, topology: Topology
    ) -> tuple[Self, object]:
        """The boards of a caller's arguments, and `start` if it is one cell for all of them."""
        (count, rows, cols), shown, starts = layouts.shape, None, None
        if views is not None:
            shown = as_views(views, "views", (2, 3))
            if shown.shape not in (layouts.shape, (rows, cols)):
                raise MinesweeperError(
                    f"views has shape {shown.shape}, and layouts {layouts.shape}"
                )
            unflagged = shown - (shown == FLAG) * np.uint8(FLAG - COVERED)
            shown = np.broadcast_to(unflagged, layouts.shape)
            check_views(layouts, shown, topology)
        if start is not None and as_array(start, "start").ndim == 2:
            if (cells := as_ints(start, "start", 0, max(rows, cols))).shape != (count, 2):
                raise MinesweeperError(
                    f"start must be (row, col), or one such pair for each of the {count:,} "
                    f"layouts, got shape {cells.shape}"
                )
            as_cell(cells.max(axis=0, initial=0), (rows, cols), "start")
            starts, start = cells[:, 0] * cols + cells[:, 1], None
        elif start is None and views is None:
            raise MinesweeperError(
                "given layouts need a start, the (row, col) of the first click, or views"
            )
        return cls(layouts, shown, starts), start

    def __len__(self) -> int:
        return len(self.layouts)

    def __getitem__(self, boards: slice | Ints) -> Self:
        views = None if self.views is None else self.views[boards]
        starts = None if self.starts is None else self.starts[boards]
        return type(self)(self.layouts[boards], views, starts, self.are_samples)

    def digest(self) -> str:
        """What stands for them in the settings of a run."""
        digest = hashlib.sha256(repr(self.layouts.shape).encode())
        for band in bands(len(self), self.layouts[0].size, _CELLS_AT_ONCE):
            digest.update(np.packbits(self.layouts[band], axis=-1).tobytes())
        if self.views is not None:
            for band in bands(len(self), self.layouts[0].size, _CELLS_AT_ONCE):
                digest.update(self.views[band].tobytes())
        if self.starts is not None:
            digest.update(self.starts.astype("<i8").tobytes())
        return f"sha256:{digest.hexdigest()[:16]}"
