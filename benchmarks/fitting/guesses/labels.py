"""What each rival guess turned out to be worth, with most of the luck taken out.

The worth of a position is a rough estimate, plus the surprise of what followed if its guess was
safe. Whether the guess was safe then adds no noise, since its chance is known exactly. A surprise
fades a little with each guess that it passes back through. Fading it by much lets the errors of the
rough estimate into the labels, and those errors are as large as what the network has to learn.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import entr, expit

from benchmarks.fitting.guesses.perceptron import Adam, backward, forward, new_layers
from benchmarks.fitting.guesses.playouts import LOST
from minesweeper_np.solver.guesses.choice import GuessRule

_KEPT_SURPRISE = 0.9
_ROUGH_ROUNDS = (1, 0.7, 0.5)  # the surprise that is kept in each round of the rough estimate
_ROUGH_EXAMPLES = 1_500_000  # in a round
_BATCH = 1024
_LONGEST_LINE = 14  # of guesses that a surprise passes back through


class Labels(NamedTuple):
    """A row for each position at which rivals were tried."""

    scales: np.ndarray  # turns a score of the look-ahead into a chance of winning
    worths: np.ndarray  # (roots, rivals)
    hints: np.ndarray  # (roots, rivals, hints): facts of the next guess, which are less noisy


def _rough_inputs(games, areas):
    undecided, mines, doubt, *coin_tosses, log_layouts, scores = games.facts.T
    density, rules = mines / undecided, games.rules
    entropy = (entr(density) + entr(1 - density)) * undecided
    known = np.maximum([entropy - log_layouts, mines * (1 - density) - doubt], 0)
    columns = [
        *np.log([undecided, mines, doubt, areas - undecided]),
        *np.log1p([*coin_tosses, log_layouts, *known]),
        *(undecided, undecided / areas, density, np.minimum(density, 0.3)),
        *(log_layouts, log_layouts / undecided, games.chances),
        np.where(rules == GuessRule.LOOKAHEAD, scores / games.chances, 1),
        *(rules == rule for rule in (GuessRule.SAFEST, GuessRule.SEALED, GuessRule.FIFTY_FIFTY)),
    ]
    inputs = np.array(columns, dtype=np.float32)
    inputs -= inputs.mean(axis=1, keepdims=True)
    return np.ascontiguousarray((inputs / (inputs.std(axis=1, keepdims=True) + 1e-6)).T)


def _survived(games):
    return np.flatnonzero((games.leads_to != LOST) & (games.rules != GuessRule.ENDGAME))


def _worths(games, rough, kept):
    """The worth of each position, then of LOST and WON. `rough` is its worth after a safe guess."""
    rows = _survived(games)
    worths = np.append(games.chances * np.where(games.rules == GuessRule.ENDGAME, 1, rough), [0, 1])
    # A sealed region was handed over, so only here is the chance of surviving still to be paid.
    shares = kept * np.where(games.rules == GuessRule.SEALED, games.chances, 1)[rows]
    fixed, following = worths[rows] - shares * rough[rows], games.leads_to[rows]
    for _ in range(_LONGEST_LINE):
        worths[rows] = fixed + shares * worths[following]
    return worths


def _fit_rough(games, areas, rng):
    """The chance of winning each position if its guess is safe, by a network of a few facts."""
    inputs, rows, rough = _rough_inputs(games, areas), _survived(games), np.full(len(areas), 0.55)
    layers = new_layers([inputs.shape[1], 48, 24, 1], rng)
    batches = max(min(len(rows), _ROUGH_EXAMPLES) // _BATCH, 1)
    adam = Adam(layers, 0.005, batches * len(_ROUGH_ROUNDS))
    for kept in _ROUGH_ROUNDS:
        targets = _worths(games, rough, kept)[games.leads_to, None].astype(np.float32)
        for batch in np.array_split(rng.permutation(rows)[:_ROUGH_EXAMPLES], batches):
            values = forward(layers, inputs[batch])
            adam.step(backward(layers, values, expit(values[-1]) - targets[batch])[0])
        blocks = np.array_split(inputs, len(inputs) // 4096 + 1)
        rough = np.concatenate([expit(forward(layers, block)[-1][:, 0]) for block in blocks])
    return rough


def _hints(games, gains):
    """How soon each rival's line was stuck again, and how bad its next guess was."""
    after, (log_layouts, scores) = np.maximum(games.rival_leads_to, 0), games.facts.T[-2:]
    learned = log_layouts[games.roots, None] - log_layouts[after]
    learned[games.rival_leads_to < 0] = np.inf
    at_once, soon, later = (np.exp(-learned / span) for span in (3, 8, 30))
    risk, is_open = 1 - games.chances[after], games.rules[after] == GuessRule.LOOKAHEAD
    troubles = risk * is_open, (1 - np.minimum(scores[after], 1.1)) * is_open, risk * ~is_open
    columns = [at_once, soon, later, later * risk, *(soon * each for each in (*troubles, gains[0]))]
    hints = np.stack([*columns, gains[1]], axis=-1, dtype=np.float32)
    played = hints[games.rival_leads_to != LOST].astype(np.float64)
    return ((hints - played.mean(axis=0)) / played.std(axis=0)).astype(np.float32)


def label(games, areas, rng):
    """The labels of some `Playouts`. `areas` has the cells of the board of each position."""
    rough = _fit_rough(games, areas, rng)
    before = (games.chances * rough)[games.roots]
    worths = [_worths(games, rough, kept)[games.rival_leads_to] for kept in (0, _KEPT_SURPRISE)]
    scales = np.clip(before / games.facts[games.roots, -1], 0.02, 1.1)
    return Labels(scales, worths[1], _hints(games, np.array(worths) - before[:, None]))
