"""The judge of a table: it adds up each game's luck and, under review, its mistakes.

A player shows the judge each move that it has not proved safe. One that has solved the position
shows what it found. For the others the judge solves the whole stack, and remembers the safe cells,
so that a later move among them needs no solving.
"""

import math

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes, Floats, Ints, count_cells
from minesweeper_np.core.deal import Deal
from minesweeper_np.deduction.tiling import Tiling
from minesweeper_np.play import luck
from minesweeper_np.play.table import ADJUSTED_DECIMALS, LOSSES, Guess, Table, as_mask
from minesweeper_np.solver.guesses.safest import TIE

_GUESSES_AT_ONCE = 8192  # enough to spread NumPy's overhead, and few enough for the cache


class LuckMeter:
    """Adds up the luck of the games of a table, from their first click on."""

    def __init__(self, table: Table, deal: Deal, view: Bytes | None = None) -> None:
        self._table, self._tiling = table, Tiling(len(table), deal.shape, None, deal.topology)
        self._layout = self._tiling.pack(table.batch.layouts)
        self._luck = np.zeros(len(table))
        self._waiting: list[tuple[Array, ...]] = []  # places, and then the fields of `Guesses`
        if not self._tiling.is_cut:
            self._add_first_click(deal, view)

    def _add_first_click(self, deal: Deal, view: Bytes | None) -> None:
        """It is made on an untouched board, or else in `view`."""
        mines, games, first = self._table.mines, len(self._table), deal.flat_start
        if view is None:
            free, (room,) = deal.protected(np.array([first]))
            unsure = ~np.isin(np.arange(deal.cells), free)
            ways = math.lgamma(room + 1) - math.lgamma(mines + 1) - math.lgamma(room - mines + 1)
            facts = mines / room if unsure[first] else 0.0, ways, 0
        else:
            from minesweeper_np.solver.analysis import analyze

            chances = (found := analyze(view, mines, topology=deal.topology)).probabilities
            unsure = (chances > 0) & (chances < 1)
            facts = chances.flat[first], found.log_layouts, int((np.abs(chances - 0.5) < TIE).sum())
        same = (np.full(games, value) for value in (first, *facts, True))
        undecided = self._tiling.pack(unsure.reshape(1, *deal.shape)).repeat(games, axis=0)
        self._waiting.append((self._table.places, undecided, self._layout, *same))

    def add(self, guess: Guess) -> None:
        """Take a guess of one cell per board, with its risks."""
        table, tiling = self._table, self._tiling
        boards, cells, analysis, risks, doubts, _ = guess
        if risks is None or not (known := ~np.isnan(risks)).any():  # an estimate adds no luck
            return
        boards, cells, risks = boards[known], cells[known], risks[known]
        places = table.places[boards]
        if tiling.is_cut:
            area = math.prod(tiling.shape)
            survived = ~tiling.read(self._layout, tiling.spots_of(places * area + cells))
            safe_left = doubts[2][known] if doubts else area - table.mines - table.opened(boards)
            self._luck[places] += luck.luck_on_large_boards(survived, risks, safe_left)
            return
        if analysis is not None:
            chances, logs = analysis.probabilities[known], analysis.log_layouts[known]
            undecided = tiling.pack((chances > 0) & (chances < 1))
            halves = count_cells(np.abs(chances - 0.5) < TIE)
        elif doubts and table.knowledge:
            undecided = table.knowledge.undecided.take(boards, 0)
            logs, halves = doubts[0][known], doubts[1][known]
        layout, is_first = self._layout.take(places, 0), np.zeros(len(places), dtype=bool)
        self._waiting.append((places, undecided, layout, cells, risks, logs, halves, is_first))

    def weigh(self, places: Ints, evidence: luck.Evidence) -> None:
        """Add the luck of some guesses to their games."""
        self._luck += np.bincount(places, luck.luck_of(evidence), len(self._luck))

    def total(self) -> Floats:
        """The luck of each game, once all have ended."""
        waiting = [np.concatenate(field) for field in zip(*self._waiting, strict=True)]
        for low in range(0, len(waiting[0]) if waiting else 0, _GUESSES_AT_ONCE):
            places, *fields = (field[low : low + _GUESSES_AT_ONCE] for field in waiting)
            self.weigh(
                places,
                luck.evidence(self._tiling.shape, luck.Guesses(*fields), self._tiling.topology),
            )
        return self._luck


class Reviewer:
    """Counts the guesses in the games of a table, and notes what kind the last of each was."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._safe = np.zeros((len(table), *table.shape), dtype=bool)  # as proved here
        self.guesses, self.needless = np.zeros((2, len(table)), dtype=np.int32)
        self.last = np.full(len(table), len(LOSSES), np.uint8)  # a mined first click is bad luck

    def _count(self, boards: Ints, verdicts: Bytes, least_risks: Floats) -> None:
        places = self._table.places[boards]
        self.guesses[places] += 1
        self.needless[places] += least_risks == 0
        self.last[places] = len(LOSSES) + 1 - verdicts  # they are the risky verdicts, backwards

    def add(self, guess: Guess) -> Guess | None:
        """Count the moves that have a risk, and return them, each as its riskiest cell."""
        # A run that is not reviewed may never need the solver, which is slow to import.
        from minesweeper_np.play.grades import grade_solved, verdicts
        from minesweeper_np.solver.analysis import analyze

        table, boards, analysis = self._table, guess.boards, guess.analysis
        if guess.risks is not None and guess.least is not None:
            self._count(boards, verdicts(guess.risks, guess.least), guess.least)
            return guess
        covered = table.covered(boards)
        chosen = as_mask(guess.move, table.shape) & covered
        if not (unsure := count_cells(chosen > self._safe[table.places[boards]]) > 0).any():
            return None
        boards, chosen = boards[unsure], chosen[unsure]
        views = table.views(boards)
        if analysis is None:
            analysis = analyze(views, table.mines, topology=table.topology)
            self._safe[table.places[boards]] = analysis.probabilities == 0
            table.estimated += int(np.count_nonzero(~analysis.exact))
        else:
            analysis = analysis.take(unsure)
        risks = (analysis.probabilities * chosen).reshape(len(boards), -1)
        if not (risky := risks.any(axis=1)).any():
            return None
        boards, risks, analysis = boards[risky], risks[risky], analysis.take(risky)
        cells = np.flatnonzero(chosen[risky])
        grades, _ = grade_solved(views[risky], table.mines, analysis, cells, table.topology)
        self._count(boards, grades.verdict, grades.least_risk)
        worst = np.where(analysis.exact, risks.max(axis=1), np.nan)
        return Guess(boards, risks.argmax(axis=1), analysis, worst)


class Judge:
    """Watches a table from just after its first click. `columns` gives the verdict.

    Luck is known only where all layouts are equally likely: on random ones, and on given ones that
    were sampled from a `view`.
    """

    def __init__(self, table: Table, deal: Deal, review: bool, view: Bytes | None = None) -> None:
        self._table, table.judge = table, self
        self._reviewer = Reviewer(table) if review else None
        self._meter = None if deal.is_given and view is None else LuckMeter(table, deal, view)

    def __call__(self, guess: Guess) -> None:
        risky = self._reviewer.add(guess) if self._reviewer else guess
        if risky and self._meter:
            self._meter.add(risky)

    def columns(self) -> dict[str, Array]:
        """What the judge adds to the scores, once every game has ended."""
        self._table.judge = None  # so that both are freed at once, with no cycle to collect
        won, columns = self._table.scores["won"], dict[str, Array]()
        if reviewer := self._reviewer:
            columns |= {"guesses": reviewer.guesses, "needless": reviewer.needless}
            left = self._table.left
            columns["loss"] = np.where(left, left + len(LOSSES), reviewer.last * ~won)
        if self._meter:
            adjusted = (won - self._meter.total()).round(ADJUSTED_DECIMALS)
            columns["adjusted"] = adjusted + 0.0  # never -0.0
        return columns
