"""95% intervals for a win rate, and for the difference of two on the same boards."""

import math

import numpy as np

from minesweeper_np.core.arrays import Array

_Z = 1.959963984540054  # the normal distribution's 97.5th percentile


def wilson_interval(wins: int, games: int) -> tuple[float, float]:
    """Wilson's score interval.

    >>> [round(end, 4) for end in wilson_interval(40, 100)]
    [0.3094, 0.498]
    """
    if not games:
        return 0.0, 1.0
    centre = wins + _Z**2 / 2
    reach = _Z * math.sqrt(wins * (games - wins) / games + _Z**2 / 4)
    low, high = (centre - reach) / (games + _Z**2), (centre + reach) / (games + _Z**2)
    return (low if wins else 0.0), (high if wins < games else 1.0)


def paired_interval(gained: int, lost: int, games: int) -> tuple[float, float]:
    """Bonett and Price's interval for `(gained - lost) / games`.

    One game is added to each kind of disagreement, so that two strategies which have not yet
    disagreed are not declared equal.
    """
    up, down = (gained + 1) / (games + 2), (lost + 1) / (games + 2)
    reach = _Z * math.sqrt((up + down - (up - down) ** 2) / (games + 2))
    return max(up - down - reach, -1.0), min(up - down + reach, 1.0)


def mean_interval(values: Array) -> tuple[float, float]:
    """The normal interval for the mean of luck-adjusted values, or of their differences.

    The sum of squares is padded as in Wilson's interval, so that a few games which happen to
    agree do not claim to be exact.

    >>> [round(end, 4) for end in mean_interval(np.array([0.2, 0.6] * 50))]
    [0.3563, 0.4437]
    """
    mean = float(values.mean(dtype=np.float64))
    squares = float(values.var(dtype=np.float64)) * len(values)
    reach = _Z * math.sqrt(squares + _Z**2 / 4) / len(values)
    return mean - reach, mean + reach
