"""The features of the rival guesses of some playouts, from the very code that plays."""

from typing import NamedTuple

import numpy as np

from benchmarks.fitting.guesses.playouts import BLOCK, LOST, distinct_views
from minesweeper_np.core.codes import COVERED, FLAG
from minesweeper_np.core.stencils import box_sum
from minesweeper_np.solver.analysis import analyze_stack
from minesweeper_np.solver.guesses.choice import Chooser, Plan
from minesweeper_np.solver.guesses.stack import stack_of_views


class Examples(NamedTuple):
    """Guesses, their outcomes end to end, and which of them each rival was."""

    of_guesses: np.ndarray  # (guesses, features)
    safeties: np.ndarray  # of each guess
    allowed: np.ndarray  # its safety with allowance for 50/50s
    outcome_counts: np.ndarray
    of_outcomes: np.ndarray  # (outcomes, features)
    chances: np.ndarray  # of each outcome
    guesses: np.ndarray  # (roots, rivals), or -1
    outcomes: np.ndarray  # (roots, rivals): the one that came about, or -1 for a mine


def _describe(views, mines, wanted):
    """The position and cell of each `wanted` guess, its parts of `Examples`, and what it shows."""
    chances = analyze_stack(views, mines, trust_flags=True).probabilities
    chooser = Chooser(stack_of_views(np.minimum(views, COVERED), mines, chances), Plan(revision=1))
    table = chooser.plausible(allowed := chooser.safeties())
    features, places = chooser.describe(table), table[table >= 0]
    positions, cells = np.nonzero(table >= 0)[0], chooser.stack.places.cells(places)
    counts = np.bincount(features.guess, minlength=len(places))
    kept, rows = wanted[positions, cells] & (counts > 0), features.guess.argsort(kind="stable")
    rows, places = rows[kept[features.guess[rows]]], places[kept]
    return (
        *(positions[kept], cells[kept], features.of_guesses[kept].astype(np.float16)),
        *(1 - chooser.stack.risks[places], allowed[places], counts[kept]),
        *(features.of_outcomes[rows].astype(np.float16), features.chance[rows].astype(np.float32)),
        features.shown[rows],
    )


def describe_rivals(games, mines):
    """The examples of some `Playouts`. A position that recurs is described once."""
    first, same = distinct_views(games.views)
    rivals = same[:, None], games.rivals
    wanted = np.zeros((len(first), games.views[0].size + 1), dtype=bool)  # -1 takes the last column
    wanted[rivals] = True
    parts = []
    for low in range(0, len(first), BLOCK):
        positions, *rest = _describe(games.views[first[low : low + BLOCK]], mines, wanted[low:])
        parts.append((positions + low, *rest))
    positions, cells, *described, shown = map(np.concatenate, zip(*parts, strict=True))
    guess_at, outcome_of = np.full(wanted.shape, -1), np.full((len(cells), 10), -1)
    guess_at[positions, cells] = np.arange(len(cells))
    outcome_of[np.arange(len(cells)).repeat(described[3]), shown] = np.arange(len(shown))
    flags = box_sum(games.views == FLAG).reshape(len(same), -1)
    shows = games.rival_shows - np.take_along_axis(flags, games.rivals, axis=1)
    guesses = guess_at[rivals]
    is_seen = (guesses >= 0) & (games.rival_leads_to != LOST)
    return Examples(
        *described, guesses, np.where(is_seen, outcome_of[guesses, shows * is_seen], -1)
    )
