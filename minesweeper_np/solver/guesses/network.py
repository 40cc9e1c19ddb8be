"""A small network that corrects the formula's value of each outcome.

`python -m benchmarks.fitting.guesses` makes the weights. The first layer takes the features of an
outcome and those of its guess, and the last gives one number.

A move must not depend on the processor, or on the other positions of a stack, but the rounding of a
matrix product does. So every weight and every input is a multiple of one power of two, which makes
each product and each sum exact in float64, in whatever order BLAS takes them.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Floats, bands, sums
from minesweeper_np.solver.guesses.features import Features

GRAIN = 2.0**-16
_ROWS_AT_ONCE = 32  # BLAS starts threads for larger products, which slows a worker on every core
_ROWS_IN_CACHE = 512


class Network(NamedTuple):
    """Each layer has a row for each input, and then a row of biases."""

    guess_range: Floats  # (2, features): a feature is held to the range that was seen in training
    outcome_range: Floats
    guess_layer: Floats
    outcome_layer: Floats
    hidden_layer: Floats
    last_layer: Floats


@cache
def trained_network() -> Network:
    """The network of revision 2."""
    with (files(__package__) / "weights.npz").open("rb") as file, np.load(file) as stored:
        return Network(*(stored[name] * GRAIN for name in Network._fields))


def _in_grains(features: Array, held_to: Floats) -> Floats:
    """Features as inputs, with rows of padding that fill the last block."""
    inputs = np.zeros((len(features) + -len(features) % _ROWS_AT_ONCE, features.shape[1]))
    inputs[: len(features)] = features
    np.minimum(np.maximum(inputs, held_to[0], out=inputs), held_to[1], out=inputs)
    return np.multiply(inputs, 1 / GRAIN, out=inputs)


def _apply(layer: Floats, inputs: Floats) -> Floats:
    """A layer's outputs. They and its inputs, which are rounded in place, count grains."""
    blocks = np.rint(inputs, out=inputs).reshape(-1, _ROWS_AT_ONCE, inputs.shape[1])
    outputs: Floats = (blocks @ layer[:-1]).reshape(len(inputs), -1)
    outputs += layer[-1] / GRAIN
    return outputs


def learned_values(network: Network, features: Features) -> Floats:
    """The mean value of the outcomes of each guess, or 0 for one that was not weighed."""
    of_guesses = _apply(network.guess_layer, _in_grains(features.of_guesses, network.guess_range))
    values = (1 + features.of_outcomes[:, -1]).astype(np.float64)
    for band in bands(len(values), 1, _ROWS_IN_CACHE):
        count, inputs = len(values[band]), features.of_outcomes[band]
        signals = _apply(network.outcome_layer, _in_grains(inputs, network.outcome_range))
        signals[:count] += of_guesses.take(features.guess[band], axis=0)
        for layer in (network.hidden_layer, network.last_layer):
            signals = _apply(layer, np.maximum(signals, 0, out=signals))
        values[band] += signals[:count, 0] * GRAIN
    return sums(features.guess, features.chance * values, len(features.of_guesses))
