"""A whole game in words, with no luck in its rewards.

A move costs the risk that it took beyond the least on offer, whatever then happens. Nothing earns
more than 0, so nothing is gained by making a game longer. Leaving a game costs as much as a certain
mine, so nothing is gained by making it shorter either.
"""

import numpy as np

from minesweeper_np.boards.generation import Series
from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import as_choice, as_int
from minesweeper_np.core.codes import COVERED, Shape, Status
from minesweeper_np.core.deal import Deal
from minesweeper_np.datasets.request import MAX_CELLS
from minesweeper_np.game import Game
from minesweeper_np.language import messages
from minesweeper_np.play.grades import Verdict, grade_solved
from minesweeper_np.render.text import view_text
from minesweeper_np.solver.analysis import analyze_stack

NONSENSE_REWARD, LEAVING_REWARD = -0.05, -1.0
_REQUEST = f"Choose a covered cell to open. {messages.ONE_CELL}"


class TextGame:
    """Game `index` of `seed`, as `simulate` deals it, with the first click made at `start`.

    Send `prompt` to a model, give its reply to `step`, and send it the message that comes back. So
    many `tries` in a row that are no move forfeit the game. `form` is "grid" or "json", and the
    other arguments are those of `generate`.

    Attributes:
        prompt: The rules, the board after the first click, and the form of a reply.
        moves: The cells that were opened, beginning with the first click.
        nonsense: How many replies were no move.
        forfeited: Whether the tries ran out.
        seed: The seed that repeats the game.

    >>> game = TextGame((5, 5), 4, seed=1)
    >>> game.step("<answer>(0, 0)</answer>")
    ('(0, 0) is already open. ...', -0.05, False)
    """

    def __init__(
        self,
        shape: Shape,
        mines: int,
        *,
        seed: int | None = None,
        index: int = 0,
        no_guess: bool = False,
        first_click: str = "safe",
        start: tuple[int, int] | None = None,
        form: str = "grid",
        tries: int = 3,
    ) -> None:
        deal = Deal.random(shape, mines, seed=seed, index=index, first_click=first_click)
        as_int(deal.cells, "the cells of a board in words", 1, MAX_CELLS)
        self._form = as_choice(form, "form", messages.FORMS)
        self._tries = self._tries_left = as_int(tries, "tries", 1)
        series = Series.of(deal, 1, start, no_guess, "uniform")
        self._game = Game.from_layout(series.stack()[0])
        self.moves = [divmod(series.deal.flat_start, deal.shape[1])]
        self.seed, self.nonsense, self.forfeited = deal.seed, 0, False
        self.prompt = (
            f"{messages.rules(deal.shape, deal.mines)}\n"
            "You open one cell in each turn, and there are no flags. A cell with no mine beside it "
            "opens its neighbours too. You win when every safe cell is open, and lose if you open "
            "a mine. Open a cell that is certainly safe if there is one, and otherwise one with "
            f"the least chance of a mine. If {tries} of your replies in a row are no move, you "
            f"lose.\n\n{self._open(self.moves[0])}"
        )

    @property
    def won(self) -> bool:
        """Whether every safe cell is open."""
        return self._game.status == Status.WON

    @property
    def done(self) -> bool:
        """Whether the game has ended. The first click alone can end it."""
        return self.forfeited or self._game.status != Status.PLAYING

    def view(self) -> Bytes:
        """What the player sees, as `Game.view` gives it."""
        return self._game.view()

    def step(self, reply: object) -> tuple[str, float, bool]:
        """Play a reply, and return the message for the model, the reward, and whether it is over.

        The reward is 0 for a safe cell or a safest guess, and otherwise minus the needless risk.
        It is -0.05 for a reply that is no move, and -1 for the one that forfeits.
        """
        if self.done:
            return "The game is over.", 0.0, True
        view, answer = self.view(), messages.answer_in(reply)
        cells = messages.cells_in(answer)
        if "flag" in answer:
            return self._refuse("There are no flags in this game.")
        if len(cells) != 1:
            return self._refuse(f"Your answer names {len(cells) or 'no'} cells, and must name one.")
        (cell,), (rows, cols) = cells, view.shape
        if not (0 <= cell[0] < rows and 0 <= cell[1] < cols):
            return self._refuse(f"{cell} is off the board, which ends at {rows - 1, cols - 1}.")
        if view[cell] != COVERED:
            return self._refuse(f"{cell} is already open.")
        views, flat = view[None], np.array([cell[0] * cols + cell[1]])
        grades, _ = grade_solved(views, None, analyze_stack(views, self._game.mines), flat)
        is_sound = grades.verdict[0] in (Verdict.SAFE, Verdict.SAFEST_GUESS)
        reward = 0.0 if is_sound else float(grades.least_risk[0] - grades.risk[0])
        self.moves.append(cell)
        self._tries_left = self._tries
        return self._open(cell), reward, self.done

    def _turn(self) -> str:
        return f"\n\n{messages.shown(view_text(self.view()), self._form)}\n\n{_REQUEST}"

    def _open(self, cell: tuple[int, int]) -> str:
        self._game.reveal(*cell)
        if self._game.status == Status.LOST:
            return f"{cell} was a mine. You have lost."
        return f"{cell} is now open.{' You have won.' if self.won else self._turn()}"

    def _refuse(self, problem: str) -> tuple[str, float, bool]:
        self.nonsense += 1
        self._tries_left -= 1
        self.forfeited = not self._tries_left
        if self.forfeited:
            return f"{problem} You have no tries left, and have lost.", LEAVING_REWARD, True
        return f"{problem} Tries left: {self._tries_left}.{self._turn()}", NONSENSE_REWARD, False
