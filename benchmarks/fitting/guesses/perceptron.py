"""Small networks of rectified units, and Adam to train them. A network is a list of arrays."""

from itertools import pairwise

import numpy as np


def new_layers(sizes, rng):
    """The weights and then the biases of each layer."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        layers += [rng.normal(size=(inputs, outputs)) / inputs**0.5, np.zeros(outputs)]
    layers[-2] *= 0.1
    return [each.astype(np.float32) for each in layers]


def forward(layers, inputs):
    """The inputs of each layer, and then the outputs of the last."""
    values = [inputs]
    for weights, biases in zip(layers[::2], layers[1::2], strict=True):
        if len(values) > 1:
            np.maximum(values[-1], 0, out=values[-1])
        values.append(values[-1] @ weights)
        values[-1] += biases
    return values


def backward(layers, values, errors):
    """The gradient of each array, and the errors of the inputs, taken as rectified units."""
    gradients = []
    for weights, inputs in zip(layers[-2::-2], values[-2::-1], strict=True):
        gradients = [inputs.T @ errors, np.ones(len(errors), np.float32) @ errors, *gradients]
        errors = errors @ weights.T
        errors *= inputs > 0
    return gradients, errors


class Adam:
    """Adam with weight decay. Its rate falls in a straight line to 0 over `steps` steps."""

    def __init__(self, layers, rate, steps, decay=0.0):
        self.layers, self.rate, self.steps, self.decay = layers, rate, steps, decay
        self.means = [np.zeros_like(each) for each in layers]
        self.squares = [np.zeros_like(each) for each in layers]
        self.taken = 0

    def step(self, gradients):
        """Change the layers in place."""
        rate = self.rate * (1 - self.taken / self.steps) * min(1, (self.taken + 1) / 50)
        self.taken += 1
        states = zip(self.layers, gradients, self.means, self.squares, strict=True)
        for values, gradient, mean, square in states:
            mean += 0.1 * (gradient - mean)
            square += max(0.005, 1 / self.taken) * (gradient * gradient - square)
            decay = self.decay if values.ndim > 1 else 0.0
            values -= rate * (mean / (np.sqrt(square) + 1e-10) + decay * values)
