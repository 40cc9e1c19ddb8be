"""The review of a whole game, and the few moves in it that mattered, in a player's words."""

from dataclasses import dataclass, field
from itertools import islice

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_int, as_layouts
from minesweeper_np.core.codes import Status
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import Topology
from minesweeper_np.core.words import percent
from minesweeper_np.formats import Recording
from minesweeper_np.game import Game
from minesweeper_np.reviews.moves import (
    CERTAIN_MINE,
    FIRST,
    GUESS,
    NEEDLESS,
    RISKIER,
    SAFE,
    Action,
    ReviewedMove,
    as_actions,
    play,
    reviewed,
)

MAX_CELLS_IN_ALL_POSITIONS = 10**9
MAX_MOVES = 10**6
FEW_MOVES = 5
_CELLS_AT_ONCE = 1 << 20
_PHRASES = {
    FIRST: "was the first click",
    SAFE: "was certainly safe",
    GUESS: "was a guess with a risk of {risk}, the least on offer",
    RISKIER: "was a guess with a risk of {risk}, where the least on offer was {least}",
    NEEDLESS: "was a needless guess with a risk of {risk}",
    CERTAIN_MINE: "was certain to hit a mine",
}


def name_move(move: ReviewedMove) -> str:
    """The move and its verdict, as one sentence."""
    if move.kind == "chord":
        what = f"the chord on {move.cell}"
    else:
        others = len(move.cells) - 1
        what = f"revealing {move.cells[0]}" + (f" and {others:,} more" if others else "")
    about = "" if move.exact else "about "
    verdict = _PHRASES[move.verdict].format(
        risk=about + percent(move.risk), least=about + percent(move.least_risk)
    )
    when = "" if move.seconds is None else f", at {move.seconds:.2f} s"
    return f"Move {move.number}{when}: {what} {verdict}."


def describe_move(move: ReviewedMove) -> str:
    """A paragraph on one move: its risk, what it cost, and what would have been better."""
    sentences = [name_move(move)]
    if move.chance_before is not None and move.chance_lost:
        before, after = move.chance_before, move.chance_before - move.chance_lost
        sentences.append(
            f"It cut the chance of winning from {percent(before)} to {percent(after)}."
        )
    if move.hit and move.verdict != CERTAIN_MINE:
        sentences.append("It hit a mine." if move.is_mistake else "It hit a mine by bad luck.")
    if move.proof:
        return f"{' '.join(sentences)} There was a safe cell to take:\n{move.proof}"
    if move.verdict not in (FIRST, SAFE):
        choice = "the same cell" if move.cells == (move.best,) else move.best
        sentences.append(f'The strategy "best" takes {choice}.')
    return " ".join(sentences)


def _describe_scores(recording: Recording) -> str:
    """The player, the time and the scores of a recorded game."""
    speed, efficiency = recording.bbbv_per_second, recording.efficiency
    parts = [
        f"Player: {recording.player}" if recording.player else "",
        f"Time: {recording.seconds:.2f} s",
        f"3BV cleared: {recording.bbbv_solved} of {recording.bbbv}",
        "" if speed is None else f"3BV/s: {speed:.2f}",
        f"Clicks: {recording.clicks} ({recording.left} left, {recording.right} right, "
        f"{recording.double} double)",
        "" if efficiency is None else f"Efficiency: {efficiency:.0%}",
    ]
    return ". ".join(filter(None, parts)) + "."


@dataclass(frozen=True, eq=False)
class Review:
    """What `review` found. Printing it gives the result and the few moves that mattered.

    Attributes:
        layout: The mines.
        moves: A `ReviewedMove` for each move that revealed a cell.
        status: How the game stood after the last move.
        recording: The recording that was reviewed, if it was one.
        topology: Which cells are neighbours.
    """

    layout: Bools = field(repr=False)
    moves: tuple[ReviewedMove, ...] = field(repr=False)
    status: Status
    recording: Recording | None = field(repr=False)
    topology: Topology = field(repr=False)
    _actions: tuple[Action, ...] = field(repr=False)

    @property
    def result(self) -> str:
        """One of "won", "lost" and "unfinished"."""
        return {Status.WON: "won", Status.LOST: "lost"}.get(self.status, "unfinished")

    @property
    def guesses(self) -> int:
        """How many moves had a risk, not counting the first click."""
        return sum(move.verdict not in (FIRST, SAFE) for move in self.moves)

    @property
    def needless(self) -> int:
        """How many of those were made while a cell was certainly safe."""
        return sum(move.risk > 0 == move.least_risk for move in self.moves)

    @property
    def mistakes(self) -> int:
        """How many moves were mistakes, as `ReviewedMove.is_mistake` defines them."""
        return sum(move.is_mistake for move in self.moves)

    def key_moves(self, count: int = FEW_MOVES) -> list[ReviewedMove]:
        """The move that lost and the costliest mistakes, at most `count`, in the order of play."""

        def weight(move: ReviewedMove) -> tuple[bool, float]:
            extra_risk = move.risk - move.least_risk
            return move.hit, extra_risk if move.chance_lost is None else move.chance_lost

        notable = [move for move in self.moves if move.hit or move.is_mistake]
        chosen = sorted(notable, key=weight, reverse=True)[: as_int(count, "count")]
        return sorted(chosen, key=lambda move: move.number)

    def view_before(self, number: int) -> Bytes:
        """What the player saw before move `number`, which is counted from 1."""
        number = as_int(number, "number", 1, len(self._actions))
        game = Game.from_layout(self.layout, topology=self.topology, storage="dense")
        for _ in play(game, self._actions[: number - 1]):
            pass
        return game.view()

    def summary(self) -> str:
        """The result of the game and the count of its guesses, in words."""
        size, mines = self.topology.sized(*self.layout.shape), self.layout.sum()
        return "\n".join(
            [
                f"The game was {self.result}. Board: {size}. Mines: {mines:,}.",
                *([_describe_scores(self.recording)] if self.recording else []),
                f"Moves that revealed cells: {len(self.moves):,}. Guesses: {self.guesses:,}. "
                f"Needless guesses: {self.needless:,}. Mistakes: {self.mistakes:,}.",
            ]
        )

    def __str__(self) -> str:
        return "\n\n".join([self.summary(), *map(describe_move, self.key_moves())])


def review(layout: object, moves: object = None, *, topology: str = "square") -> Review:
    """Go through one game, and judge each move by what the player could know when making it.

    `layout` is the mines, or a `Recording`, which brings its own moves. Each of `moves` is
    `(row, col)` for a reveal, or `(kind, row, col)` where `kind` is "reveal", "flag" or "chord".
    The moves that `replay` gives are accepted too.

    >>> found = review([[0, 1, 0, 0]], [(0, 0), (0, 3), (0, 1)])
    >>> [move.verdict for move in found.moves], found.status
    (['first click', 'safe'], <Status.WON: 2>)
    """
    recording = layout if isinstance(layout, Recording) else None
    if (recording is None) == (moves is None):
        raise MinesweeperError(
            "review takes a layout and its moves, or a recording alone, as in "
            "review(read_recording(path))"
        )
    if recording:
        layout, moves = recording.layout, recording.moves
    mined = as_layouts(layout)
    most = min(MAX_CELLS_IN_ALL_POSITIONS // mined.size, MAX_MOVES)
    actions = as_actions(moves, (mined.shape[0], mined.shape[1]), most)
    game = Game.from_layout(mined, topology=topology, storage="dense")
    if recording:
        game.topology.require_square("a recording")
    played, found = play(game, actions), list[ReviewedMove]()
    while part := list(islice(played, max(_CELLS_AT_ONCE // mined.size, 1))):
        found += reviewed(part, game.mines, game.topology)
    return Review(mined.copy(), tuple(found), game.status, recording, game.topology, actions)
