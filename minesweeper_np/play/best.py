"""The guesses of the strategy "best". A position that recurs in a run is thought about once."""

import hashlib

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints
from minesweeper_np.core.checks import as_int, as_switch
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.deduction.risks import Risks
from minesweeper_np.solver.analysis import Analysis
from minesweeper_np.solver.guesses.choice import (
    LATEST_REVISION,
    MAX_EFFORT,
    Chooser,
    GuessRule,
    Plan,
    choose_guesses,
)

_REMEMBERED = 1 << 17  # positions, at about 130 bytes each


class Guesser:
    """Picks a flat cell for each of a stack of positions that have no certainly safe one.

    The switches turn off parts of the strategy, to measure what each adds.
    """

    def __init__(
        self,
        *,
        revision: int = LATEST_REVISION,
        effort: int = 1,
        lookahead: bool = True,
        fifty_fifties: bool = True,
        endgame: bool = True,
    ) -> None:
        self.revision = as_int(revision, "revision", 1, LATEST_REVISION)
        self.plan = Plan(
            as_int(effort, "effort", 0, MAX_EFFORT),
            as_switch(lookahead, "lookahead"),
            as_switch(fifty_fifties, "fifty_fifties"),
            as_switch(endgame, "endgame"),
            self.revision,
        )
        self._cells: dict[bytes, int] = {}  # the most recently met last

    def __call__(
        self, views: Bytes, mines: int, analysis: Analysis, topology: Topology = SQUARE
    ) -> Ints:
        """`views` is (positions, rows, cols), and `analysis` is what `analyze` says of them."""
        board = f"{views.shape[1:]} {mines} {topology}".encode()
        keys = [hashlib.blake2b(board + view.tobytes(), digest_size=16).digest() for view in views]
        unmet = {key: row for row, key in enumerate(keys) if key not in self._cells}
        if rows := list(unmet.values()):
            found = choose_guesses(views[rows], mines, analysis.take(rows), self.plan, 1, topology)
            self._cells.update(zip(unmet, found.cells[:, 0].tolist(), strict=True))
        for key in keys:
            self._cells[key] = self._cells.pop(key)
        chosen = np.array([self._cells[key] for key in keys], dtype=np.int64)
        if len(self._cells) > _REMEMBERED:
            self._cells = dict(list(self._cells.items())[-_REMEMBERED // 2 :])
        return chosen

    def from_excerpts(self, risks: Risks, unsure: Bools, mines: int) -> Ints:
        """The same cells for the `unsure` boards, from only the part of each that bears on them."""
        found = [
            Chooser(stack, self.plan).choose(logs) for stack, logs in risks.excerpts(unsure, mines)
        ]
        rules, cells, _ = map(np.concatenate, zip(*found, strict=True))
        if (rules == GuessRule.SAFEST).any():
            return np.where(rules == GuessRule.SAFEST, risks.safest(unsure), cells[:, 0])
        return cells[:, 0]
