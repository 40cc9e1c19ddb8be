"""The arguments of `positions`, checked."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from minesweeper_np import __version__
from minesweeper_np.core.checks import as_choice, as_int, quote
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.choosing import started
from minesweeper_np.play.strategy import Strategy

if TYPE_CHECKING:
    from minesweeper_np.solver.guesses.choice import Plan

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
    deal: Deal
    strategy: str  # its name
    kind: str
    easiest: int
    hardest: int | None
    per_game: int | None
    max_games: int | None
    plan: "Plan"

    @classmethod
    def checked(
        cls,
        count: object,
        deal: Deal,
        strategy: Strategy,
        *,
        start: object,
        kind: object,
        difficulty: object,
        per_game: object,
        max_games: object,
        revision: Any,
        effort: Any,
    ) -> Self:
        """The request for the arguments of `positions`."""
        from minesweeper_np.play.best import Guesser  # it loads SciPy, which --help must not

        as_int(deal.index, "index", 0, MAX_INDEX)
        as_int(deal.cells, "the cells of a data set's board", 1, MAX_CELLS)
        return cls(
            as_int(count, "count", 1, MAX_POSITIONS),
            started(deal, start, [strategy]),
            strategy.name,
            chosen := as_choice(kind, "kind", KINDS),
            *_as_grades(chosen, difficulty),
            None if per_game is None else as_int(per_game, "per_game", 1, MAX_CELLS),
            None if max_games is None else as_int(max_games, "max_games", 1, MAX_INDEX),
            Guesser(effort=effort, **({} if revision is None else {"revision": revision})).plan,
        )

    def settings(self) -> dict[str, Any]:
        """What a data set records. But for `version`, these are arguments of `positions`."""
        deal = self.deal
        return {
            "shape": list(deal.shape),
            "mines": deal.mines,
            "seed": deal.seed,
            "index": deal.index,
            "first_click": deal.first_click,
            "topology": str(deal.topology),
            "start": list(divmod(deal.flat_start, deal.shape[1])),
            "strategy": self.strategy,
            "kind": self.kind,
            "difficulty": [self.easiest, self.hardest],
            "per_game": self.per_game,
            "revision": self.plan.revision,
            "effort": self.plan.effort,
            "version": __version__,
        }
