"""Games in which each guess of revision 1 is also played on from rival guesses.

All the lines of one game share its layout, so they share most of their luck, and they often meet
again. A position that two lines reach is played once. Luck that can be counted is not played at
all: a line ends at the exact value of an endgame, and is handed a sealed region at its exact price.
"""

from typing import NamedTuple

import numpy as np

import minesweeper_np as ms
from minesweeper_np.core.codes import COVERED, FLAG
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.deduction.known_cells import Knowledge
from minesweeper_np.deduction.patterns import WITH_PAIRS
from minesweeper_np.solver.analysis import analyze_stack
from minesweeper_np.solver.guesses.choice import Chooser, GuessRule, Plan
from minesweeper_np.solver.guesses.endgame import has_few_layouts
from minesweeper_np.solver.guesses.safest import safest_cells
from minesweeper_np.solver.guesses.stack import stack_of_views

WON, LOST = -1, -2  # in place of the position that a guess leads to
RIVALS = 5  # the guesses that are played from one position, with revision 1's own
_SEARCHED_LAYOUTS = 400
_TEMPERATURE = 0.012  # a rival whose score is this share lower is e times less likely to be played
_LEADERS = 16
_STEPS_PER_GAME = 2000  # far more than a game needs on average
BLOCK = 256  # positions


class Playouts(NamedTuple):
    """Every position of some games that needed a guess, and the rivals that were tried."""

    rules: np.ndarray  # (positions,)
    chances: np.ndarray  # of surviving the guess, clearing the region or winning the endgame
    leads_to: np.ndarray  # the next position, WON or LOST
    facts: np.ndarray  # (positions, facts): enough for a rough chance of winning
    roots: np.ndarray  # the positions at which rivals were tried
    views: np.ndarray  # (roots, rows, cols), with flags on the certain mines
    rivals: np.ndarray  # (roots, RIVALS): flat cells, or -1
    rival_leads_to: np.ndarray
    rival_shows: np.ndarray  # the number on each rival's cell


class _QuickChooser(Chooser):
    """Revision 1 with a smaller exact search. It notes the cells of each sealed region."""

    def choose(self, log_layouts):
        positions, rows, cols = self.stack.places.grid[:3]
        self.regions = np.zeros((positions, rows * cols), dtype=bool)
        return super().choose(log_layouts)

    def _search(self, rule, position, cells, mined):
        found = self.found
        self.found = found._replace(cells=found.cells[:, :1])
        super()._search(rule, position, cells, mined)
        self.found = found
        self.regions[position, cells] = found.rules[position] == GuessRule.SEALED

    def _search_endgames(self, log_layouts):
        is_few = has_few_layouts(log_layouts, _SEARCHED_LAYOUTS)
        super()._search_endgames(np.where(is_few, log_layouts, np.inf))


def distinct_views(views):
    """The first place of each distinct view, and which of those each view is."""
    whole = views.reshape(len(views), -1).view(f"V{views[0].size}")[:, 0]
    return np.unique(whole, return_index=True, return_inverse=True)[1:]


def _decide(views, mines, analysis):
    """The rule, the leading cells, their scores and the sealed region of each position."""
    count = len(views)
    rules, regions = (
        np.full(count, int(GuessRule.SAFEST)),
        np.zeros((count, views[0].size), dtype=bool),
    )
    cells, scores = np.full((count, _LEADERS), -1), np.zeros((count, _LEADERS))
    exact = np.flatnonzero(analysis.exact)
    for block in np.split(exact, range(BLOCK, len(exact), BLOCK)) if len(exact) else []:
        stack = stack_of_views(views[block], mines, analysis.probabilities[block])
        chooser = _QuickChooser(stack, Plan(revision=1), _LEADERS)
        rules[block], cells[block], scores[block] = chooser.choose(analysis.log_layouts[block])
        regions[block] = chooser.regions
    if (rest := rules == GuessRule.SAFEST).any():
        cells[rest, 0] = safest_cells(views[rest], analysis.probabilities[rest])
    return rules, cells, scores, regions


def _facts(risks, log_layouts, scores):
    """A few sums over the chances of a mine, which are (positions, cells)."""
    risks = risks.astype(np.float32)
    undecided = (risks > 0) & (risks < 1)
    doubt = risks * (1 - risks)
    sums = [undecided, risks * undecided, doubt, abs(risks - 0.5) < 1e-6, doubt > 0.24, doubt > 0.2]
    return np.column_stack([*(each.sum(axis=1) for each in sums), log_layouts, scores])


class _Lines(NamedTuple):
    """Lines of play that are under way."""

    games: np.ndarray
    safe: np.ndarray  # (lines, rows, cols): the safe cells that are still covered
    unfound: np.ndarray  # the mines that are not proved yet
    steps: np.ndarray  # the step that each line is at

    def take(self, rows):
        return _Lines(*(each[rows] for each in self))


class _Tree:
    """The steps of all lines. A step is a position that needs a guess, or leads to another step."""

    def __init__(self, layouts, mines):
        self.layouts, self.mines, self.numbers = layouts, mines, box_sum(layouts)
        self.next_step = np.full(len(layouts) * _STEPS_PER_GAME, LOST)
        self.steps = 0
        self.met = {}
        self.guesses = []  # for each stack of positions, a tuple of arrays
        self.roots = []

    def new_steps(self, count):
        self.steps += count
        return np.arange(self.steps - count, self.steps)

    def play(self, lines, *, keep_roots):
        while len(lines.games):
            known = Knowledge.of(self.layouts[lines.games], lines.safe | lines.unfound)
            known.apply_patterns(WITH_PAIRS)
            left = known.undecided_masks()
            lines = self._unmet(
                lines._replace(safe=lines.safe & left, unfound=lines.unfound & left)
            )
            if len(lines.games):
                lines = self._solve(lines, keep_roots)

    def _unmet(self, lines):
        covered = np.packbits(lines.safe.reshape(len(lines.games), -1), axis=1)
        keys = zip(lines.games.tolist(), map(bytes, covered), strict=True)
        first = np.array(list(map(self.met.setdefault, keys, lines.steps.tolist())))
        first[~covered.any(axis=1)] = WON
        self.next_step[lines.steps] = first
        return lines.take(first == lines.steps)

    def _solve(self, lines, keep_roots):
        layouts = self.layouts[lines.games]
        views = np.where(lines.safe | layouts, np.uint8(COVERED), self.numbers[lines.games])
        flagged = views + (layouts ^ lines.unfound) * np.uint8(FLAG - COVERED)
        analysis = analyze_stack(flagged, self.mines, trust_flags=True)
        opened = (analysis.probabilities == 0) & lines.safe
        lines.unfound[...] &= analysis.probabilities < 1
        is_stuck = ~opened.any(axis=(1, 2))
        after, goes_on = self.new_steps(len(views)), ~is_stuck
        self.next_step[lines.steps[goes_on]] = after[goes_on]
        if len(stuck := np.flatnonzero(is_stuck)):
            stalled = lines.take(stuck), views[stuck], analysis.take(stuck)
            opened[stuck] = self._guess(*stalled, after[stuck], keep_roots)
            goes_on[stuck] = opened[stuck].any(axis=(1, 2))
        return lines._replace(safe=lines.safe & ~opened, steps=after).take(goes_on)

    def _guess(self, lines, views, analysis, after, keep_roots):
        """The cells that each line opens; none if it ends here."""
        count = len(views)
        first, same = distinct_views(views)
        decided = _decide(views[first], self.mines, analysis.take(first))
        rules, cells, scores, opened = (each[same] for each in decided)
        risks, rows = analysis.probabilities.reshape(count, -1), np.arange(count)
        is_searched = (rules == GuessRule.SEALED) | (rules == GuessRule.ENDGAME)
        chances = np.where(is_searched, scores[:, 0], 1 - risks[rows, cells[:, 0]])
        opened[rows, cells[:, 0]] = rules != GuessRule.ENDGAME
        self.next_step[after[rules == GuessRule.ENDGAME]] = WON
        facts = _facts(risks, analysis.log_layouts, scores[:, 0])
        self.guesses.append((lines.steps, rules, chances, after, facts))
        if keep_roots:
            kept = (rules == GuessRule.LOOKAHEAD) & (cells[:, 1] >= 0)
            self.roots.append((*lines.take(kept), views[kept], cells[kept], scores[kept]))
        return opened.reshape(views.shape) & lines.safe

    def positions_of(self, steps, guess_steps):
        """The position that needs a guess, or WON or LOST, that each of `steps` comes to."""
        ahead = np.append(self.next_step[: self.steps], [LOST, WON])
        while ((further := ahead[ahead]) != ahead).any():
            ahead = further
        names = np.append(np.zeros(self.steps, dtype=np.int64), [LOST, WON])
        names[guess_steps] = np.arange(len(guess_steps))
        return names[ahead[steps]]


def _choose_rivals(cells, scores, rng):
    keys = scores / scores[:, :1] / _TEMPERATURE + rng.gumbel(size=scores.shape)
    keys[:, 0] = np.inf
    order = np.where(cells >= 0, -keys, np.inf).argsort(axis=1, kind="stable")[:, :RIVALS]
    return np.take_along_axis(cells, order, axis=1)


def _joined(parts):
    return [np.concatenate(each) for each in zip(*parts, strict=True)]


def play_out(shape, mines, first_click, games, seed):
    """The playouts of `games` games from one `seed`."""
    start = (0, 0) if first_click == "safe" else (3, 3)
    batch = ms.Batch(games, shape, mines, seed=seed, first_click=first_click)
    batch.reveal(np.full(games, start[0] * shape[1] + start[1]))
    tree = _Tree(layouts := batch.layouts.copy(), mines)
    safe = (batch.view() == COVERED) ^ layouts
    tree.play(
        _Lines(np.arange(games), safe, layouts.copy(), tree.new_steps(games)), keep_roots=True
    )

    *roots, views, cells, scores = _joined(tree.roots)
    roots, rivals = _Lines(*roots), _choose_rivals(cells, scores, np.random.default_rng(seed))
    rival_steps = tree.new_steps(rivals.size).reshape(rivals.shape)
    flat = roots.games[:, None], rivals
    root, rank = np.nonzero((rivals >= 0) & ~layouts.reshape(games, -1)[flat])
    lines = roots.take(root)._replace(steps=rival_steps[root, rank])
    lines.safe.reshape(len(root), -1)[np.arange(len(root)), rivals[root, rank]] = False
    tree.play(lines, keep_roots=False)

    steps, rules, chances, after, facts = _joined(tree.guesses)
    views += (layouts[roots.games] ^ roots.unfound) * np.uint8(FLAG - COVERED)
    leads_to, root_names, rival_leads_to = (
        tree.positions_of(each, steps) for each in (after, roots.steps, rival_steps)
    )
    shows = tree.numbers.reshape(games, -1)[flat]
    return Playouts(
        rules, chances, leads_to, facts, root_names, views, rivals, rival_leads_to, shows
    )
