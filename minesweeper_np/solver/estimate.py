"""Estimated chances for a position that is too tangled to solve.

Belief propagation passes odds between numbers and cells, while a common prior is steered toward
the total of mines, if there is one. Small frontiers are then swept exactly under that prior,
which keeps their certain cells. Nothing else is called certain.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit, logit

from minesweeper_np.core.arrays import Bools, Floats, Ints, bands, fold, segment_members, sums
from minesweeper_np.solver.counting.constraints import EVEN, Constraints, mine_chances
from minesweeper_np.solver.counting.frontiers import Frontiers
from minesweeper_np.solver.counting.sweep import Budget, all_endings, cell_shares, sweep_frontiers
from minesweeper_np.solver.counting.totals import FLOOR

_ROUNDS, _DAMPING = 30, 0.4
_MOST_LOG_ODDS = 25.0
_MOST_SWEPT_CELLS, _STATES_A_SWEPT_CELL = 32, 200
_NUMBERS_AT_ONCE = 2048


class Estimate(NamedTuple):
    """The estimate for one position."""

    frontier_chances: Floats
    interior_chance: float
    log_layouts: float  # minus infinity if a small frontier proves that none fits


def estimate_position(constraints: Constraints) -> Estimate:
    """Estimate the one position of `constraints`, which must be consistent as far as is known."""
    frontiers, interior = constraints.frontiers, constraints.interior.item()
    mines = 0 if constraints.mines is None else constraints.mines.item()
    density = constraints.density if constraints.mines is None else None
    log_odds, prior, entropy = _propagate(frontiers, mines, interior, density)
    if density is not None and density != EVEN:  # the count of layouts gives each the same weight
        entropy = _propagate(frontiers, mines, interior, EVEN)[2]
    chances = expit(log_odds)
    is_small = frontiers.size <= _MOST_SWEPT_CELLS
    solvable = _sweep_small(frontiers, is_small, prior, chances)
    if (interior_chance := density) is None:
        chances, interior_chance = _meet_total(chances, prior, mines, interior)
    log_layouts = max(entropy, 0) if solvable else -np.inf
    return Estimate(chances, interior_chance, log_layouts)


def _bounded(log_odds: Floats) -> Floats:
    return np.clip(log_odds, -_MOST_LOG_ODDS, _MOST_LOG_ODDS)


def _entropy(chances: Floats | float) -> Floats:
    return np.asarray(entr(chances) + entr(1 - chances))


def _propagate(
    frontiers: Frontiers, mines: int, interior: int, density: float | None
) -> tuple[Floats, float, float]:
    """The log odds of each cell and of the interior, and the Bethe estimate of the log count."""
    cells, link_cell = len(frontiers.place), frontiers.link_cell
    number, column = segment_members(frontiers.degree)
    prior = float(logit(density or (mines + 0.5) / (cells + interior + 1)))
    advice = np.zeros(len(link_cell))  # from each number to each of its cells, as log odds
    odds = np.zeros((8, len(frontiers.degree)))
    log_odds = np.full(cells, prior)
    for _ in range(_ROUNDS):
        cavity = _bounded(log_odds[link_cell] - advice)
        odds[column, number] = np.exp(cavity)
        if_safe, if_mine = _ways_without_each(odds, frontiers.missing)[:, column, number]
        advice += (1 - _DAMPING) * (_bounded(np.log(if_mine / if_safe)) - advice)
        heard = sums(link_cell, advice, cells)
        if density is None:
            chances, inside = expit(heard + prior), expit(prior)
            spread = (chances * (1 - chances)).sum() + interior * inside * (1 - inside)
            prior += np.clip((mines - chances.sum() - interior * inside) / (spread + 1), -0.5, 0.5)
        log_odds = _bounded(heard + prior)
    ways = if_safe + if_mine * np.exp(cavity)
    of_numbers = np.log(ways[column == 0]).sum() - ((1 - if_safe / ways) * cavity).sum()
    counted_again = (np.bincount(link_cell, minlength=cells) - 1) * _entropy(expit(log_odds))
    return log_odds, prior, of_numbers - counted_again.sum() + interior * _entropy(expit(prior))


def _ways_without_each(odds: Floats, missing: Ints) -> Floats:
    """The weight with which a number's other cells meet it, if one is (safe, a mine): (2, 8, n)."""
    ways = np.empty((2, *odds.shape))
    for block in bands(len(missing), 1, _NUMBERS_AT_ONCE):
        own = odds[:, block]
        before = np.zeros((8, *own.shape))  # [i, k]: of k mines in the cells before i
        before[0, 0] = 1
        for i in range(7):
            before[i + 1, : i + 1] = before[i, : i + 1]
            before[i + 1, 1 : i + 2] += before[i, : i + 1] * own[i]
        after = (np.arange(9)[:, None] == missing[block]).astype(float)  # [k]: of going on from k
        for i in reversed(range(8)):
            ways[0, i, block] = (before[i, : i + 1] * after[: i + 1]).sum(axis=0)
            ways[1, i, block] = (before[i, : i + 1] * after[1 : i + 2]).sum(axis=0)
            after[: i + 1] += after[1 : i + 2] * own[i]
    return ways


def _sweep_small(frontiers: Frontiers, is_small: Bools, prior: float, chances: Floats) -> bool:
    """Put exact chances under `prior` on the small frontiers. False if one has no solution."""
    small = frontiers.select(is_small)
    budget = Budget(1, _STATES_A_SWEPT_CELL * len(small.place))
    sweeps = sweep_frontiers(small, np.ones(1, dtype=bool), budget)
    if budget.exceeded[0]:
        return True
    endings = all_endings(sweeps)
    logs = endings.log_count + prior * endings.mines
    logs -= fold(np.maximum, endings.frontier, logs, len(small.size), -np.inf)[endings.frontier]
    shares = cell_shares(sweeps, np.maximum(logs, np.log(FLOOR)), len(small.place))
    chances[is_small[frontiers.frontier]] = mine_chances(shares)
    return len(np.unique(endings.frontier)) == len(small.size)


def _meet_total(chances: Floats, prior: float, mines: int, interior: int) -> tuple[Floats, float]:
    """Shift the odds of all the uncertain cells alike, until the chances add up to `mines`."""
    is_certain, log_odds = (chances == 0) | (chances == 1), logit(chances)
    shift = 0.0
    for halving in range(40):
        expected = expit(log_odds + shift).sum() + interior * expit(prior + shift)
        shift += (_MOST_LOG_ODDS if expected < mines else -_MOST_LOG_ODDS) / 2**halving
    shifted = expit(_bounded(np.append(log_odds, prior) + shift))
    return np.where(is_certain, chances, shifted[:-1]), float(shifted[-1])
