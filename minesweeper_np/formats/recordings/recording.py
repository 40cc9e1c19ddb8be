"""A recorded game, with its moves and the scores that players compare."""

import math
from dataclasses import dataclass, field

import numpy as np

from minesweeper_np.boards.statistics import label_openings
from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.stencils import dilate
from minesweeper_np.formats.recordings.mouse import RecordedMove, Replay
from minesweeper_np.formats.recordings.tape import Tape

_STNB_WEIGHTS = {(8, 8, 10): 36, (16, 16, 40): 162, (16, 30, 99): 435}  # by rows, cols and mines


def _ratio(top: float, bottom: float) -> float | None:
    return top / bottom if bottom else None


@dataclass(frozen=True, eq=False)
class Recording:
    """A game that a person played. A score that would divide by zero is `None`.

    Attributes:
        layout: The mines, as a bool array of `(rows, cols)`.
        moves: The moves that changed the board, each with `kind`, `row`, `col` and `seconds`.
            Played on `Game.from_layout(layout)`, they give the recorded game.
        seconds: The time from the first reveal to the end of the game, or of the recording.
        won: Whether every safe cell was opened.
        lost: Whether a mine was hit. A game that was given up is neither won nor lost.
        left: The left clicks, whether or not they changed anything.
        right: The right clicks.
        double: The chords.
        left_effective: The left clicks that revealed a safe cell.
        right_effective: The mines that were flagged at some time.
        double_effective: The chords that revealed a cell.
        bbbv: The 3BV of the layout.
        bbbv_solved: The part of the 3BV that the player cleared.
        player: The name in the file, without control characters. It may be empty.
        format: "avf", "rmv", "evf", "mvf" or "rawvf".
    """

    layout: Bools = field(repr=False)
    moves: tuple[RecordedMove, ...] = field(repr=False)
    seconds: float
    won: bool
    lost: bool
    left: int
    right: int
    double: int
    left_effective: int
    right_effective: int
    double_effective: int
    bbbv: int
    bbbv_solved: int
    player: str
    format: str

    @property
    def clicks(self) -> int:
        """The left clicks, right clicks and chords together."""
        return self.left + self.right + self.double

    @property
    def effective_clicks(self) -> int:
        """The effective clicks of all three kinds."""
        return self.left_effective + self.right_effective + self.double_effective

    @property
    def bbbv_per_second(self) -> float | None:
        """3BV/s: the solved 3BV per second."""
        return _ratio(self.bbbv_solved, self.seconds)

    @property
    def efficiency(self) -> float | None:
        """The solved 3BV per click, which players also call IOE."""
        return _ratio(self.bbbv_solved, self.clicks)

    @property
    def throughput(self) -> float | None:
        """The solved 3BV per effective click."""
        return _ratio(self.bbbv_solved, self.effective_clicks)

    @property
    def correctness(self) -> float | None:
        """The share of the clicks that were effective."""
        return _ratio(self.effective_clicks, self.clicks)

    @property
    def stnb(self) -> float | None:
        """A score of speed that is comparable between the three classic boards, and 0 on others."""
        rows, cols = self.layout.shape
        weight = _STNB_WEIGHTS.get((rows, cols, int(self.layout.sum())), 0)
        progress = math.sqrt(self.bbbv_solved / max(self.bbbv, 1))
        return _ratio(weight * self.bbbv_solved * progress, self.seconds**1.7)


def _solved_bbbv(layout: Bools, opened: Bools) -> int:
    """The openings that are open up to their rims, and the open numbers that touch no opening."""
    labels, sizes = label_openings(layout)
    unfinished = np.unique(labels[dilate(~opened & ~layout)])
    return (
        len(sizes) - int(np.count_nonzero(unfinished)) + int((opened & ~dilate(labels > 0)).sum())
    )


def played(tape: Tape, format: str) -> Recording:
    """The game that the events of `tape` play."""
    if not tape.events:
        raise FormatError("it is cut short or empty: it holds no event of the mouse")
    replay = Replay(tape)
    if tape.cut_sign and not (replay.won or replay.lost):
        raise FormatError(f"it is cut short: {tape.cut_sign}")
    buttons = ("left", "right", "double")
    return Recording(
        tape.layout,
        replay.moves,
        replay.seconds,
        replay.won,
        replay.lost,
        **{button: replay.clicks[button] for button in buttons},
        **{f"{button}_effective": replay.effective_clicks[button] for button in buttons},
        bbbv=_solved_bbbv(tape.layout, ~tape.layout),
        bbbv_solved=_solved_bbbv(tape.layout, replay.opened),
        player=tape.player,
        format=format,
    )
