"""The arguments of `positions`, checked."""

from dataclasses import dataclass
from typing import Any

from minesweeper_np import __version__
from minesweeper_np.core.checks import as_choice, as_int, quote
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.choosing import started
from minesweeper_np.play.strategy import Strategy

KINDS = ("any", "safe", "guess")
USUAL_PER_GAME = 8
MAX_CELLS, MAX_POSITIONS = 10_000, 10**9
MAX_INDEX = 10**15  # of the first game, so that every index survives a reader that uses floats


def _as_grades(kind: str, difficulty: object) -> tuple[int, int | None]:
    """The least and the greatest difficulty that is wanted. `None` sets no upper bound."""
    if isinstance(difficulty, range) and difficulty.step == 1:
        difficulty = difficulty.start, difficulty.stop - 1
    if difficulty is None:
        low, high = 0, None
    elif isinstance(difficulty, tuple | list) and len(difficulty) == 2:
        low = as_int(difficulty[0], "the least difficulty")
        high = None if difficulty[1] is None else as_int(difficulty[1], "the greatest one", low)
    else:
        low = high = as_int(difficulty, "difficulty, unless it is a pair (least, greatest),")
    if (kind == "guess" and low > 0) or (kind == "safe" and high == 0):
        raise MinesweeperError(
            f"no position of kind {kind!r} has difficulty {quote(difficulty)}: "
            "difficulty 0 means that no cell is safe"
        )
    return max(low, int(kind == "safe")), 0 if kind == "guess" else high


@dataclass(frozen=True)
class Request:
    """Which positions are wanted, from which games, and how their moves are chosen."""

    count: int
    play: Deal
    strategy: str
    kind: str
    easiest: int
    hardest: int | None
    per_game: int | None
    max_games: int | None
    revision: int
    effort: int

    @property
    def cells(self) -> int:
        """The cells of one board."""
        return self.play.shape[0] * self.play.shape[1]

    def settings(self) -> dict[str, Any]:
        """What a data set records. But for `version`, these are arguments of `positions`."""
        play = self.play
        return {
            "shape": list(play.shape),
            "mines": play.mines,
            "seed": play.seed,
            "index": play.index,
            "first_click": play.first_click,
            "start": list(divmod(play.flat_start, play.shape[1])),
            "strategy": self.strategy,
            "kind": self.kind,
            "difficulty": [self.easiest, self.hardest],
            "per_game": self.per_game,
            "revision": self.revision,
            "effort": self.effort,
            "version": __version__,
        }


def checked_request(
    count: object,
    shape: object,
    mines: object,
    *,
    strategy: Strategy,
    seed: object,
    index: object,
    first_click: object,
    start: object,
    kind: object,
    difficulty: object,
    per_game: object,
    max_games: object,
    revision: Any,
    effort: Any,
) -> Request:
    """The request for the arguments of `positions`."""
    from minesweeper_np.play.best import Guesser  # it loads SciPy, which --help must not

    if shape is None or mines is None:
        raise MinesweeperError("give a shape and mines, such as (16, 30) and 99")
    first = as_int(index, "index", 0, MAX_INDEX)
    play = Deal.random(shape, mines, seed=seed, index=first, first_click=first_click)
    as_int(play.shape[0] * play.shape[1], "the cells of a data set's board", 1, MAX_CELLS)
    guesser = Guesser(effort=effort, **({} if revision is None else {"revision": revision}))
    return Request(
        as_int(count, "count", 1, MAX_POSITIONS),
        started(play, start, [strategy]),
        strategy.name,
        chosen := as_choice(kind, "kind", KINDS),
        *_as_grades(chosen, difficulty),
        None if per_game is None else as_int(per_game, "per_game", 1, MAX_CELLS),
        None if max_games is None else as_int(max_games, "max_games", 1, MAX_INDEX),
        guesser.revision,
        guesser.plan.effort,
    )
