"""Fit the weights of the luck adjustment: `python -m benchmarks.fitting.luck`.

It plays seeded games on several boards, and keeps the evidence on every guess. It then fits the
network of `minesweeper_np/play/luck.py` so that the adjusted values vary as little as they
can, and writes it beside that module. Any weights leave the mean alone, so a poor fit costs only
precision. One game in five is kept out of the fit, and the gains that are printed are on those.
Four times the games and three times the steps gain next to nothing.
"""

import json
from collections import deque

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from minesweeper_np.core.deal import Deal
from minesweeper_np.play import luck
from minesweeper_np.play.choosing import as_strategy
from minesweeper_np.play.judge import LuckMeter
from minesweeper_np.play.table import tables

SEED = 1606
BEST = "best:revision=1"
RUNS = [  # strategy, shape, mines, first click, start, games
    (BEST, (16, 30), 99, "safe", (0, 0), 3_000),
    (BEST, (16, 30), 99, "opening", (3, 3), 500),
    ("greedy", (16, 30), 99, "safe", (0, 0), 10_000),
    ("greedy", (16, 30), 99, "opening", (3, 3), 1_500),
    ("greedy", (16, 30), 99, "any", (8, 15), 500),
    ("greedy", (16, 30), 70, "safe", (0, 0), 500),
    ("greedy", (16, 30), 120, "safe", (0, 0), 500),
    ("greedy", (16, 30), 150, "safe", (0, 0), 500),
    ("greedy", (16, 16), 40, "safe", (0, 0), 1_500),
    ("greedy", (16, 16), 40, "opening", (2, 2), 750),
    ("greedy", (9, 9), 10, "safe", (0, 0), 1_500),
    ("greedy", (9, 9), 10, "opening", (2, 2), 750),
    ("greedy", (9, 9), 18, "safe", (0, 0), 750),
    ("greedy", (9, 9), 30, "safe", (0, 0), 500),
    ("greedy", (5, 5), 5, "safe", (0, 0), 500),
    ("greedy", (20, 30), 130, "safe", (0, 0), 500),
    ("greedy", (50, 50), 500, "safe", (0, 0), 250),
    ("greedy", (50, 50), 350, "opening", (3, 3), 250),
]
GAMES_AT_ONCE = 2000
HIDDEN = 12
STEPS = 100
RIDGE = 3e-5


class Witness(LuckMeter):
    """A meter that keeps the evidence instead of weighing it."""

    def __init__(self, table, deal):
        super().__init__(table, deal)
        self.seen, table.judge = [], self.add

    def weigh(self, places, evidence):
        self.seen.append((places, *evidence))


def play(runs):
    """Each game's run and whether it was won; and each guess's game, facts and surprises."""
    games, guesses, played = [], [], 0
    for number, (name, shape, mines, rule, start, count) in enumerate(runs):
        deal = Deal(shape, mines, rule, SEED + number, 0, start)
        player = as_strategy(name).playing().__enter__()  # a built-in one holds nothing to end
        for low in range(0, count, GAMES_AT_ONCE):
            _, table = next(tables(deal, range(low, min(low + GAMES_AT_ONCE, count)), None))
            table.start()
            witness = Witness(table, deal)
            deque(player(table), maxlen=0)
            witness.total()
            games.append((np.full(len(table.scores), number), table.scores["won"]))
            guesses += [(places + played, *evidence) for places, *evidence in witness.seen]
            played += len(table.scores)
    return [np.hstack(parts) for parts in (*zip(*games, strict=True), *zip(*guesses, strict=True))]


def with_bias(inputs):
    return np.vstack([inputs, np.ones(inputs.shape[1])], dtype=np.float32)


def fit(run, won, game, facts, surprises, is_fitted, steps=STEPS):
    """The two layers that make the adjusted values of the games `is_fitted` vary least."""
    centre, spread = facts.mean(axis=1), facts.std(axis=1) + 1e-6
    inputs = with_bias((facts - centre[:, None]) / spread[:, None])
    surprises, cut = surprises.astype(np.float32), HIDDEN * len(inputs)

    def layers(flat):
        return flat[:cut].reshape(HIDDEN, -1), flat[cut:].reshape(len(surprises), -1)

    def variance_and_slope(flat):
        first, second = layers(flat.astype(np.float32))
        softening = 1 / (1 + np.abs(sums := first @ inputs))
        hidden = with_bias(sums * softening)
        outputs = second @ hidden
        worth = expit(outputs[0])
        total = surprises[0] + (outputs[1:] * surprises[1:]).sum(axis=0)
        adjusted = won - np.bincount(game, worth * total, len(won))
        means = np.bincount(run, adjusted * is_fitted) / np.bincount(run, is_fitted)
        errors = (adjusted - means[run]) * is_fitted
        by_luck = (-2 * errors / is_fitted.sum()).astype(np.float32)[game] * worth
        by_output = by_luck * np.vstack([total * (1 - worth), surprises[1:]])
        by_hidden = second[:, :-1].T @ by_output * softening**2
        slope = np.append(by_hidden @ inputs.T, by_output @ hidden.T)
        return errors @ errors / is_fitted.sum() + RIDGE * flat @ flat, slope + 2 * RIDGE * flat

    start = np.random.default_rng(SEED).normal(0, 0.3, cut)
    start = np.append(start, np.zeros(len(surprises) * (HIDDEN + 1)))
    options = {"maxiter": steps, "ftol": 0, "gtol": 0}
    first, second = layers(
        minimize(variance_and_slope, start, jac=True, method="L-BFGS-B", options=options).x
    )
    first[:, :-1] /= spread  # the network then takes the facts as they are
    first[:, -1] -= first[:, :-1] @ centre
    return first.round(4), second.round(4)


def main():
    run, won, game, facts, surprises = play(RUNS)
    is_fitted = np.arange(len(won)) % 5 > 0
    layers = fit(run, won, game, facts, surprises, is_fitted)
    text = json.dumps({"format_version": 1, "layers": [layer.tolist() for layer in layers]})
    luck.WEIGHTS_PATH.write_text(text.replace("], ", "],\n") + "\n")
    adjusted = won - np.bincount(game, luck.luck_of(luck.Evidence(facts, surprises)), len(won))
    for number, deal in enumerate(RUNS):
        kept_out = (run == number) & ~is_fitted
        gain = won[kept_out].var() / adjusted[kept_out].var()
        print(*deal, f"the variance falls {gain:.1f} times")


if __name__ == "__main__":
    main()
