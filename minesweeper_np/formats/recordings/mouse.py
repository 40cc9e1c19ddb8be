"""From the presses and releases of the mouse to moves, and to the counts of clicks.

A left release reveals, a right press marks, and a release with both buttons down chords. The cell
is always the one under the pointer at that event.
"""

from collections import Counter
from typing import Literal, NamedTuple

from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.codes import COVERED, Status
from minesweeper_np.core.views import chord_cells
from minesweeper_np.engine.game import BareGame
from minesweeper_np.formats.recordings.tape import Event, Tape

MoveKind = Literal["reveal", "flag", "chord"]
_OFF_THE_BOARD = -1


class RecordedMove(NamedTuple):
    """A move that changed the board. `kind` names the method of `Game` that makes it.

    `seconds` counts from the first reveal, so it is negative or zero for an earlier flag.
    """

    kind: MoveKind
    row: int
    col: int
    seconds: float


class Replay:
    """A tape, played to the end of its game."""

    def __init__(self, tape: Tape) -> None:
        self.clicks: Counter[str] = Counter()  # "left", "right" and "double"
        self.effective_clicks: Counter[str] = Counter()
        self.lost = False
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
                if self.lost or self.won:
                    break

    @property
    def won(self) -> bool:
        return self._game.status == Status.WON and not self.lost

    @property
    def opened(self) -> Bools:
        """The safe cells that play opened."""
        return self._game.view() < COVERED

    @property
    def seconds(self) -> float:
        return max(self._now - self._start(), 0) / 1000

    @property
    def moves(self) -> tuple[RecordedMove, ...]:
        start = self._start()
        return tuple(
            RecordedMove(*move[:3], (move[3] - start) / 1000) for move in self._timed_moves
        )

    def _start(self) -> int:
        return next((time for kind, _, _, time in self._timed_moves if kind == "reveal"), self._now)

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
                    self.clicks["right"] += 1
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
        self.clicks["left"] += 1
        if self._shown() == COVERED:
            self._note("reveal")
            self.lost = bool(self._tape.layout[self._cell])
            if not self.lost:
                self._game.reveal(*self._cell)
                self.effective_clicks["left"] += 1

    def _mark(self) -> bool:
        """Go from plain to flag, then to `?` if those are on, then to plain. False if it cannot."""
        if self._shown() < COVERED:
            return False
        cell = self._cell
        self.clicks["right"] += 1
        if cell in self._questioned:
            self._questioned.remove(cell)
            return True
        self._note("flag")
        if not self._game.flag(*cell):
            if self._uses_question_marks:
                self._questioned.add(cell)
        elif self._tape.layout[cell] and cell not in self._mines_ever_flagged:
            self._mines_ever_flagged.add(cell)
            self.effective_clicks["right"] += 1
        return True

    def _chord(self) -> None:
        self.clicks["double"] += 1
        if self._shown() == _OFF_THE_BOARD:
            return
        game = self._game
        rows, cols = chord_cells(lambda window: game.view(*window), *self._cell, game.shape)
        if len(rows):
            self._note("chord")
            self.effective_clicks["double"] += 1
            mined = self._tape.layout[rows, cols]
            self.lost = bool(mined.any())
            game.reveal_many(rows[~mined], cols[~mined])
