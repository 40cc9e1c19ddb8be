"""A small network that corrects the formula's value of each outcome of a guess.

`python -m benchmarks.fitting.guesses` makes its weights. Its first layer takes the features of
an outcome and those of its guess, and the last gives one number.

A move must not depend on the processor, or on the other positions of a stack, but the rounding of
a matrix product does. So every weight and every input is a multiple of one power of two, which
makes each product and each sum exact in float64, in whatever order BLAS takes them.
"""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Floats, sums
from minesweeper_np.solver.guesses.features import Features

GRAIN = 2.0**-16
_ROWS_AT_ONCE = 32  # BLAS starts threads for larger products, which slows a worker on every core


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


def _apply(layer: Floats, inputs: Array, low: Array | float, high: Array | None) -> Floats:
    """A layer's outputs, for inputs that are held between `low` and `high`."""
    blocks = np.zeros((-(-len(inputs) // _ROWS_AT_ONCE), _ROWS_AT_ONCE, inputs.shape[1]))
    np.clip(inputs, low, high, out=blocks.reshape(-1, inputs.shape[1])[: len(inputs)])
    blocks *= 1 / GRAIN
    outputs: Floats = np.rint(blocks, out=blocks) @ (layer[:-1] * GRAIN)
    outputs += layer[-1]
    return outputs.reshape(-1, layer.shape[1])[: len(inputs)]


def learned_values(network: Network, features: Features) -> Floats:
    """The mean value of the outcomes of each guess, or 0 for one that was not weighed."""
    first = _apply(network.outcome_layer, features.of_outcomes, *network.outcome_range)
    first += _apply(network.guess_layer, features.of_guesses, *network.guess_range)[features.guess]
    second = _apply(network.hidden_layer, first, 0, None)
    values = 1 + features.of_outcomes[:, -1] + _apply(network.last_layer, second, 0, None)[:, 0]
    return sums(features.guess, features.chance * values, len(features.of_guesses))
