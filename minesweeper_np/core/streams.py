"""Random streams that depend on nothing but `(seed, index)`.

Word k of a stream is SplitMix64's output k from the stream's key. It is a hash of a counter, so any
words of any streams come from one array operation. docs/seeds.md gives it with test vectors.
"""

import numpy as np

from minesweeper_np.core.arrays import Array, Words

# As arrays of no dimension, which NumPy takes in half the time of its scalars.
_GAMMA = np.array(0x9E3779B97F4A7C15, np.uint64)
_FIRST_FACTOR = np.array(0xBF58476D1CE4E5B9, np.uint64)
_SECOND_FACTOR = np.array(0x94D049BB133111EB, np.uint64)
_SHIFTS = [np.array(bits, np.uint64) for bits in (30, 27, 31)]

# The streams of one game. Each is independent of the others.
LAYOUT, STRATEGY, ATTEMPTS, REPAIRS, SAMPLING = range(5)


def _as_words(values: int | Array) -> Words:
    # Never 0-d: NumPy warns when scalars wrap around, and not when arrays do.
    return np.array(values, dtype=np.uint64, ndmin=1, copy=None)


def stream_words(keys: int | Array, counters: int | Array) -> Words:
    """Word `counters` (from 0) of the streams `keys`, broadcast together; at least 1-D."""
    state: Words = (_as_words(keys) + _GAMMA) + _as_words(counters) * _GAMMA
    shifted = state >> _SHIFTS[0]
    state ^= shifted
    state *= _FIRST_FACTOR
    state ^= np.right_shift(state, _SHIFTS[1], out=shifted)
    state *= _SECOND_FACTOR
    state ^= np.right_shift(state, _SHIFTS[2], out=shifted)
    return state


def game_keys(seeds: int | Array, indices: int | Array, purpose: int = LAYOUT) -> Words:
    """The key of each game's stream for `purpose`."""
    return stream_words(stream_words(seeds, purpose), indices)
