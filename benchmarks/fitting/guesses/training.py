"""The training of the network, on the differences between the rivals of one position.

Only those differences decide a move, and most of a label's noise is common to the rivals, so each
error is measured from the mean error of its position. It is then spread over all the outcomes of
the guess by their chances. Laying it on the outcome that came about would be biased, because the
outcomes of rivals come from one layout. A faint pull on that outcome only keeps the values near
their true level. Extra outputs learn the hints, which shapes the hidden units, and are dropped.
"""

import numpy as np
from scipy.sparse import csr_array

from benchmarks.fitting.guesses.perceptron import Adam, backward, forward, new_layers
from minesweeper_np.core.arrays import segment_members, segment_starts
from minesweeper_np.solver.guesses.network import GRAIN, Network

_WIDTHS = 64, 32
_OUTPUT_SCALE = 0.1
_BATCH = 128  # positions
_RATE, _DECAY = 0.003, 0.07
_FIRST_PULL, _LAST_PULL = 0.02, 0.005
_HINT_WEIGHT = 3e-4
_SAMPLED = 37  # one row in this many gives the mean and the spread of each feature


def _standardize(features):
    """Standardize each column in place. Returns the mean, the spread and the range that it had."""
    sample = features[::_SAMPLED].astype(np.float64)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    extremes = np.array([features.min(axis=0), features.max(axis=0)], dtype=np.float64)
    features -= mean.astype(np.float32)
    features /= spread.astype(np.float32)
    return mean, spread, extremes


def _on_grain(values):
    return np.rint(np.asarray(values, dtype=np.float64) / GRAIN) * GRAIN


class Trainer:
    """`examples` and `labels` are of the same positions. The features are changed in place."""

    def __init__(self, examples, labels):
        self.examples, self.labels = examples, labels
        self.formula = 1 + examples.of_outcomes[:, -1]
        self.first_outcomes = segment_starts(examples.outcome_counts)
        self.standards = [_standardize(examples.of_guesses), _standardize(examples.of_outcomes)]
        self.batches = max(len(labels.scales) // _BATCH, 1)

    def start(self, epochs, rng):
        """An optimizer that holds a new network: two halves of a first layer, then the others."""
        split = self.examples.of_guesses.shape[1]
        inputs = split + self.examples.of_outcomes.shape[1]
        first, *layers = new_layers([inputs, *_WIDTHS, 1 + self.labels.hints.shape[2]], rng)
        layers[-2][:, 0] *= 0.2
        return Adam([*np.split(first, [split]), *layers], _RATE, epochs * self.batches, _DECAY)

    def run_epoch(self, adam, rng):
        """Take a step for each batch of positions."""
        for roots in np.array_split(rng.permutation(len(self.labels.scales)), self.batches):
            pull = _FIRST_PULL * (_LAST_PULL / _FIRST_PULL) ** (adam.taken / adam.steps)
            adam.step(self.gradients(adam.layers, roots, pull))

    def gradients(self, layers, roots, pull):
        """The gradient of each array of `layers`, on the positions `roots`."""
        examples, labels = self.examples, self.labels
        root, rank = np.nonzero(examples.guesses[roots] >= 0)
        rivals = roots[root], rank
        guesses, came = examples.guesses[rivals], examples.outcomes[rivals]
        counts, firsts = examples.outcome_counts[guesses], self.first_outcomes[guesses]
        rival, place = segment_members(counts)
        rows, starts = firsts[rival] + place, segment_starts(counts)
        of_guesses = examples.of_guesses.take(guesses, axis=0)
        of_outcomes = examples.of_outcomes.take(rows, axis=0)
        hidden = of_outcomes @ layers[1]
        hidden += (of_guesses @ layers[0] + layers[2]).repeat(counts, axis=0)
        values = forward(layers[3:], np.maximum(hidden, 0, out=hidden))

        is_safe = came >= 0
        seen = (starts + came - firsts)[is_safe]
        scales = labels.scales[rivals[0]] * examples.allowed[guesses]
        worths = self.formula[rows[seen]] + _OUTPUT_SCALE * values[-1][seen, 0]
        misses = np.zeros(len(guesses))
        misses[is_safe] = worths * (scales / examples.safeties[guesses])[is_safe]
        misses -= labels.worths[rivals] * is_safe
        relative = misses - np.bincount(root, misses)[root] / np.bincount(root)[root]
        errors = np.zeros_like(values[-1])
        errors[:, 0] = _OUTPUT_SCALE * (relative * scales)[rival] * examples.chances[rows]
        errors[seen, 0] += _OUTPUT_SCALE * pull * (misses * scales)[is_safe]
        errors[seen, 1:] = _HINT_WEIGHT * (values[-1][seen, 1:] - labels.hints[rivals][is_safe])

        gradients, errors = backward(layers[3:], values, errors)
        ones, bounds = np.ones(len(rows), np.float32), np.append(starts, len(rows))
        by_guess = csr_array((ones, np.arange(len(rows)), bounds)) @ errors
        return [of_guesses.T @ by_guess, of_outcomes.T @ errors, by_guess.sum(axis=0), *gradients]

    def network(self, layers):
        """The network as it plays: on plain features, with one output, and on the grain."""
        ranges, firsts = [], []
        for (mean, spread, extremes), weights, biases in zip(
            self.standards, layers[:2], (layers[2], 0), strict=True
        ):
            plain = _on_grain(weights / spread[:, None])
            ranges.append(extremes)
            firsts.append(np.vstack([plain, biases - mean @ plain]))
        last = np.vstack(layers[5:])[:, :1] * _OUTPUT_SCALE
        return Network(*map(_on_grain, [*ranges, *firsts, np.vstack(layers[3:5]), last]))
