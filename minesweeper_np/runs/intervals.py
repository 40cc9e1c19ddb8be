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


def mean_and_interval(values: Array, lowest: float = 0.0) -> tuple[float, tuple[float, float]]:
    """The mean of luck-adjusted values, or of their differences, and its normal interval.

    The sum of squares is padded as in Wilson's interval, so that a few games which happen to
    agree do not claim to be exact. All three are cut off at `lowest` and at 1.

    >>> [round(end, 4) for end in mean_and_interval(np.array([0.2, 0.6] * 50))[1]]
    [0.3563, 0.4437]
    """
    squares = float(values.var(dtype=np.float64)) * len(values)
    reach = _Z * math.sqrt(squares + _Z**2 / 4) / len(values)
    # The mean is cut off first, so that one which lies far outside keeps a wide interval.
    mean = min(max(float(values.mean(dtype=np.float64)), lowest), 1.0)
    return mean, (max(mean - reach, lowest), min(mean + reach, 1.0))


def if_narrower(
    mean: float | None, interval: tuple[float, float] | None, plain: tuple[float, float]
) -> tuple[float, tuple[float, float]] | None:
    """An adjusted mean and its interval, if they say more than the `plain` interval does."""
    if mean is None or interval is None:
        return None
    reach = max(mean - interval[0], interval[1] - mean)  # as it was before it was cut off
    return (mean, interval) if 2 * reach < plain[1] - plain[0] else None
