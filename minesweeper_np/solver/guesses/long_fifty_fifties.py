"""50/50s that run through any number of cells, in any shape.

A chain is a set of cells that has just two arrangements, each the opposite of the other and with as
many mines. A cell outside it can tell them apart only if it touches more mines in one of them. If
every such cell is a mine, the chain is a 50/50, and its layouts count half, as in
`fifty_fifties.py`. They count in full for a guess on the chain, and a safe guess on a cell that can
tell rules them out, so both guesses gain on all others.
"""

import numpy as np

from minesweeper_np.core.arrays import Floats, Ints, fold, sums
from minesweeper_np.solver.guesses.clusters import Clusters
from minesweeper_np.solver.guesses.stack import Stack

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _linked_cells(stack: Stack, clusters: Clusters) -> tuple[Ints, Ints, Ints]:
    """The places with a risk of one half, the set that each flips with, and its side: 1 or -1."""
    places = clusters.place[abs(stack.risks[clusters.place] - 0.5) < 1e-6]
    owner, bit = clusters.cluster_at[places].astype(np.int64), clusters.bit_at[places]
    first = clusters.bits[clusters.first_solution[owner]]
    cell, solution = clusters.solutions_of(owner)
    # Cells flip together if they differ from the first solution in the same solutions.
    marks = clusters.bits[solution] * _MIXER
    marks = (marks ^ marks >> np.uint64(29)) * _MIXER
    differs = (clusters.bits[solution] ^ first[cell]) & bit[cell] > 0
    digests = sums(cell, (marks ^ marks >> np.uint64(32)) * differs, len(places))
    sets = np.unique(digests + owner.astype(np.uint64), return_inverse=True)[1]
    return places, sets, np.where(first & bit, 1, -1)


def _are_chains(stack: Stack, places: Ints, sets: Ints, sides: Ints) -> Ints:
    """The members of the sets that have as many cells on each side, but for pairs and 2x2 boxes."""
    count, down, flat = sets.max(initial=0) + 1, stack.places.width, stack.places.flat(places)
    first = fold(np.minimum, sets, flat, count, flat.max(initial=0))
    extent, size = fold(np.maximum, sets, flat, count, 0) - first, np.bincount(sets, None, count)
    is_pair = (size == 2) & ((extent == 1) | (extent == down))
    is_box = (size == 4) & (extent == down + 1)
    return np.flatnonzero(((sums(sets, sides, count) == 0) & ~is_pair & ~is_box)[sets])


def chain_boosts(stack: Stack, clusters: Clusters) -> Floats:
    """By place: the factor by which chains raise the worth of a guess."""
    linked, length = _linked_cells(stack, clusters), len(stack.risks)
    members = _are_chains(stack, *linked)
    places, chains, sides = (each[members] for each in linked)
    own = chains * length + places
    beside = chains * length + stack.places.around(places)
    pairs, pair = np.unique(beside.T.ravel(), return_inverse=True)
    telling = pairs[(sums(pair, sides.repeat(8), len(pairs)) != 0) & ~np.isin(pairs, own)]
    count = chains.max(initial=0) + 1
    hidden = fold(np.multiply, telling // length, stack.risks[telling % length], count, 1)
    chain, place = np.divmod(np.append(own, telling), length)
    return 1 / fold(np.multiply, place, 1 - hidden[chain] / 2, length, 1)
