"""8-connected regions, found from horizontal runs rather than from cells.

Boards are laid out on one *line*, row after row, with a blank cell after each row and a blank row
after each board, so that no run or region goes on from one to the next. Each run points at the
first run that it touches in the row above, which makes a forest. The few runs that touch several
then join trees. The cost follows the number of runs: a small part of `scipy.ndimage.label`'s.
"""

from typing import NamedTuple

import numpy as np

from minesweeper_np.engine.arrays import Bools, Ints


class Runs(NamedTuple):
    """Ascending spans `start <= place < stop` on a line whose rows are `width` apart."""

    starts: Ints
    stops: Ints
    width: int


def find_runs(line: Bools, width: int) -> Runs:
    """The runs of set cells on a line that ends with a blank."""
    changes = np.empty_like(line)
    changes[:1] = line[:1]
    np.not_equal(line[1:], line[:-1], out=changes[1:])
    starts, stops = changes.nonzero()[0].reshape(-1, 2).T.copy()
    return Runs(starts, stops, width)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, joined."""
    places: Ints = np.repeat(starts + lengths - lengths.cumsum(), lengths)
    places += np.arange(len(places))
    return places


def _roots(parents: Ints) -> Ints:
    """The root of each node of a forest, by pointer jumping."""
    while not np.array_equal(grandparents := parents.take(parents), parents):
        parents = grandparents.take(grandparents)
    return parents


def _lowest_linked(nodes: int, lows: Ints, highs: Ints) -> Ints:
    """For each node, the lowest node that a chain of the given links leads to."""
    roots = np.arange(nodes)
    while (apart := lows != highs).any():
        lows, highs = lows.compress(apart), highs.compress(apart)
        lows, highs = np.minimum(lows, highs), np.maximum(lows, highs)
        np.minimum.at(roots, highs, lows)
        roots = _roots(roots)
        lows, highs = roots.take(lows), roots.take(highs)
    return roots


def region_heads(runs: Runs) -> Ints:
    """For each run, the first run of its region."""
    starts, stops, width = runs
    own = np.arange(len(starts))
    reach = stops - width  # the last place above that the run touches
    above = stops.searchsorted(starts - width)  # the first run that does not end too soon
    trees = _roots(np.where(starts.take(above) <= reach, above, own))

    forks = (starts.take(above + 1, mode="clip") <= reach).nonzero()[0]
    if not len(forks):
        return trees
    seconds = above[forks] + 1
    extra = starts.searchsorted(reach[forks], side="right") - seconds
    # The joins are made among the trees' roots alone, which are far fewer than the runs.
    tops = (trees == own).nonzero()[0]
    rank = np.empty_like(own)
    rank[tops] = np.arange(len(tops))
    trees = rank.take(trees)
    joined = _lowest_linked(len(tops), trees[spans(seconds, extra)], trees[forks].repeat(extra))
    heads: Ints = tops.take(joined).take(trees)
    return heads


def region_starts(runs: Runs) -> Ints:
    """The first place of each region, ascending."""
    return runs.starts.compress(region_heads(runs) == np.arange(len(runs.starts)))
