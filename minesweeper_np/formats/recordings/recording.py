"""A recorded game: from the events of the mouse to its moves, and to the scores of its player."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from minesweeper_np.boards.statistics import label_openings
from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.codes import COVERED, Status
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.stencils import dilate
from minesweeper_np.core.views import chord_cells
from minesweeper_np.engine.game import BareGame
from minesweeper_np.formats.recordings.tape import Event, Tape

MoveKind = Literal["reveal", "flag", "chord"]
_OFF_THE_BOARD = -1
_BUTTONS = ("left", "right", "double")
_STNB_WEIGHTS = {(8, 8, 10): 36, (16, 16, 40): 162, (16, 30, 99): 435}  # by rows, cols and mines


class RecordedMove(NamedTuple):
    """A move that changed the board. `kind` names the method of `Game` that makes it.

    `seconds` counts from the first reveal, so it is negative or zero for an earlier flag.
    """

    kind: MoveKind
    row: int
    col: int
    seconds: float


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
    numbers = opened & ~dilate(labels > 0)
    return len(sizes) - int(np.count_nonzero(unfinished)) + int(numbers.sum())


class _Replay:
    """A tape, played to the end of its game.

    A left release reveals, a right press marks, and a release with both buttons down chords. The
    cell is always the one under the pointer at that event.
    """

    def __init__(self, tape: Tape) -> None:
        self._clicks = {button + kind: 0 for button in _BUTTONS for kind in ("", "_effective")}
        self._lost = False
        # A lost game would show every cell, so mines are never revealed on this one.
        self._game = BareGame.from_layout(tape.layout, storage="dense")
        self._tape = tape
        self._uses_question_marks = tape.question_marks
        self._questioned: set[tuple[int, int]] = set()
        self._mines_ever_flagged: set[tuple[int, int]] = set()
        self._timed_moves: list[tuple[MoveKind, int, int, int]] = []
        self._now, self._cell = 0, (0, 0)
        self._left_held = self._right_held = self._shift_held = False
        self._may_click = False  # whether a left release would be a plain click
        self._idle_right = False  # a right press changed nothing, and is not counted yet
        for event in tape.events:
            self._now = event.milliseconds
            if event.kind != "mv":
                self._handle(event)
                if self.result:
                    break

    @property
    def result(self) -> str:
        return "lost" if self._lost else "won" if self._game.status == Status.WON else ""

    @property
    def fit(self) -> tuple[bool, bool]:
        """Whether the game ends as its file states, and whether it ends just when the tape does."""
        is_last = self._now == self._tape.events[-1].milliseconds
        return self._tape.stated_result in ("", self.result), bool(self.result) and is_last

    def recording(self, format: str) -> Recording:
        moves, layout = self._timed_moves, self._tape.layout
        start = next((time for kind, _, _, time in moves if kind == "reveal"), self._now)
        return Recording(
            layout,
            tuple(RecordedMove(*move[:3], (move[3] - start) / 1000) for move in moves),
            seconds=max(self._now - start, 0) / 1000,
            won=self.result == "won",
            lost=self._lost,
            **self._clicks,
            bbbv=_solved_bbbv(layout, ~layout),
            bbbv_solved=_solved_bbbv(layout, self._game.view() < COVERED),
            player=self._tape.player,
            format=format,
        )

    def _handle(self, event: Event) -> None:
        self._cell = event.y // self._tape.cell_pixels, event.x // self._tape.cell_pixels
        match event.kind:
            case "lc" | "sc":
                self._left_held = self._may_click = True
                self._shift_held = event.kind == "sc"
            case "rc":
                if not self._left_held:
                    self._idle_right = not self._mark()
                self._right_held = True
            case "cc":
                self._left_held = self._right_held = True
            case "lr":
                if self._right_held or self._shift_held:
                    self._chord()
                elif self._may_click:
                    self._click()
                self._left_held = self._may_click = self._idle_right = self._shift_held = False
            case "rr":
                if self._left_held:
                    self._chord()
                elif self._idle_right:
                    self._clicks["right"] += 1
                self._right_held = self._may_click = self._idle_right = self._shift_held = False
            case "mr":
                self._chord()
            case "pf":
                self._mark()
            case "mt":
                self._uses_question_marks = not self._uses_question_marks

    def _shown(self) -> int:
        """What the cell under the pointer shows."""
        (row, col), (rows, cols) = self._cell, self._game.shape
        if not (0 <= row < rows and 0 <= col < cols):
            return _OFF_THE_BOARD
        return int(self._game.view(slice(row, row + 1), slice(col, col + 1))[0, 0])

    def _note(self, kind: MoveKind) -> None:
        self._timed_moves.append((kind, *self._cell, self._now))

    def _click(self) -> None:
        self._clicks["left"] += 1
        if self._shown() == COVERED:
            self._note("reveal")
            self._lost = bool(self._tape.layout[self._cell])
            if not self._lost:
                self._game.reveal(*self._cell)
                self._clicks["left_effective"] += 1

    def _mark(self) -> bool:
        """Go from plain to flag, then to `?` if those are on, then to plain. False if it cannot."""
        if self._shown() < COVERED:
            return False
        cell = self._cell
        self._clicks["right"] += 1
        if cell in self._questioned:
            self._questioned.remove(cell)
            return True
        self._note("flag")
        if not self._game.flag(*cell):
            if self._uses_question_marks:
                self._questioned.add(cell)
        elif self._tape.layout[cell] and cell not in self._mines_ever_flagged:
            self._mines_ever_flagged.add(cell)
            self._clicks["right_effective"] += 1
        return True

    def _chord(self) -> None:
        self._clicks["double"] += 1
        if self._shown() == _OFF_THE_BOARD:
            return
        game = self._game
        rows, cols = chord_cells(lambda window: game.view(*window), *self._cell, game.shape)
        if len(rows):
            self._note("chord")
            self._clicks["double_effective"] += 1
            mined = self._tape.layout[rows, cols]
            self._lost = bool(mined.any())
            game.reveal_many(rows[~mined], cols[~mined])


def played(tape: Tape, format: str, *, check_result: bool) -> Recording:
    """The game that the events of `tape` play."""
    if not tape.events:
        raise FormatError("it is cut short or empty: it holds no event of the mouse")
    if tape.stated_mines not in (None, mines := tape.layout.sum()):
        raise FormatError(f"its header says {tape.stated_mines} mines, but its board has {mines}")
    if not tape.cell_pixels:
        raise FormatError("it is damaged: its cells are 0 pixels wide")
    replay = _Replay(tape)
    if tape.doubts_question_marks and not all(replay.fit):
        other = _Replay(tape._replace(question_marks=not tape.question_marks))
        replay = other if other.fit > replay.fit else replay
    if tape.cut_sign and not replay.result:
        raise FormatError(f"it is cut short: {tape.cut_sign}")
    if check_result and tape.stated_result not in ("", replay.result):
        raise FormatError(
            f"it says that the game was {tape.stated_result}, but its events play a game that is "
            f"{replay.result or 'unfinished'}: it is damaged, or was played by other rules"
        )
    return replay.recording(format)
