"""50/50s, certain or possible.

Two cells side by side with one mine, or a 2x2 box with two on a diagonal, are a 50/50 if every cell
that could tell the two arrangements apart is a mine. A layout that holds one is lost half the time
whatever the player does, so it counts half. A guess on the 50/50 uses up that toss, so for such a
guess the layout counts in full. Cells outside a 50/50's cluster are taken as independent.

A chain is a set of cells that has just two arrangements, each the opposite of the other and with as
many mines. A cell outside it can tell them apart only if it touches more mines in one of them. If
every such cell is a mine, the chain is a 50/50, and its layouts count half too. They count in full
for a guess on the chain, and a safe guess on a cell that can tell rules them out, so both guesses
gain on all others.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from minesweeper_np.core.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    Words,
    fold,
    segment_members,
    sums,
)
from minesweeper_np.solver.guesses.clusters import Clusters, unpack
from minesweeper_np.solver.guesses.stack import Stack

_NEGLIGIBLE = 0.002  # the chance of an arrangement, were all its cells independent

# Mines of one arrangement and of the other, and the walls: the mines that hide which it is.
_ONE, _OTHER, _WALL = "a", "b", "*"
_PICTURES = (
    ("*..*", "*ab*", "*..*"),
    ("***", ".a.", ".b.", "***"),
    ("*..*", ".ab.", ".ba.", "*..*"),
)
_CELLS = [
    [
        (role, i - 1, j - 1)
        for i, line in enumerate(lines)
        for j, role in enumerate(line)
        if role != "."
    ]
    for lines in _PICTURES
]
_ROLES = np.array([[role for role, _, _ in cells] for cells in _CELLS])
_STEPS = np.array([[step for _, *step in cells] for cells in _CELLS])
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Allowance(NamedTuple):
    """What 50/50s do for a guess. `own` and `boost` are by place."""

    own: Floats  # added to its safety by those of its own cluster
    boost: Floats  # the factor that it gains from the others
    forced: Ints  # a place of each 50/50 that every layout holds


def _likely_patterns(stack: Stack) -> tuple[Ints, Ints]:
    """The shape of each 50/50 that is likely enough to matter, and its places: (patterns, 8)."""
    places, mined = stack.places, stack.risks.astype(np.float32)
    walls = {down: places.moved_up(mined, down) for down in range(-1, 3)}
    # This gives the geometric mean of the two arrangements.
    either = {down: np.sqrt(walls[down] * (1 - walls[down])) for down in (0, 1)}
    chances = np.ones((len(_CELLS), len(mined) - 3), dtype=np.float32)
    for chance, cells in zip(chances, _CELLS, strict=True):
        for role, down, right in cells:
            chance *= (walls if role == _WALL else either)[down][1 + right :][: len(chance)]
    shape, before = np.divmod(np.flatnonzero(chances > _NEGLIGIBLE), chances.shape[1])
    lines = np.array([places.below(before + 1, down) for down in walls])
    pattern = np.arange(len(shape))[:, None]
    return shape, lines[_STEPS[shape, :, 0] + 1, pattern] + _STEPS[shape, :, 1]


def _arrangement(mines: Bools, bits: Words, risks: Floats) -> tuple[Words, Floats]:
    """The bits that are `mines`, and the chance that the cells with no bit are as it says."""
    outside = np.where(bits > 0, 1, np.where(mines, risks, 1 - risks))
    return (bits * mines).sum(axis=1), outside.prod(axis=1)


def _safe_sums(bits: Words, rows: Ints, weights: Floats, count: int, width: int) -> Floats:
    """(count, width): for each row, the sum of its `weights` in which each bit is clear."""
    matrix = csc_array((weights, rows, np.arange(len(rows) + 1)), shape=(count, len(rows)))
    totals: Floats = matrix @ unpack(~bits, width).astype(np.float64)
    return totals


class _Hits(NamedTuple):
    """Each pair of a pattern and a solution of its cluster that may hold it."""

    pattern: Ints
    solution: Ints
    holding: Floats  # the chance that the cells outside the cluster complete the pattern


def _find_hits(clusters: Clusters, owner: Ints, roles: Array, bits: Words, risks: Floats) -> _Hits:
    pattern, solution = clusters.solutions_of(owner)
    seen = clusters.bits[solution] & bits.sum(axis=1)[pattern]
    holding = np.zeros(len(pattern))
    for safe in (_ONE, _OTHER):
        mines, outside = _arrangement(roles != safe, bits, risks)
        holding += (seen == mines[pattern]) * outside[pattern]
    hits = holding.nonzero()[0]
    return _Hits(pattern[hits], solution[hits], holding[hits])


def _own_allowance(
    clusters: Clusters, chances: Floats, hits: _Hits, places: Ints, bits: Words
) -> Floats:
    """By place: what halving the solutions with a 50/50, but for its own, adds to its safety."""
    pattern, solution, holding = hits
    of_solution = segment_members(clusters.solutions)[0]
    worth = fold(np.multiply, solution, 1 - holding / 2, len(chances), 1) * chances
    worth /= np.maximum(np.bincount(of_solution, worth), np.finfo(float).tiny)[of_solution]
    own = _reweighed(clusters, of_solution, worth - chances, of_solution[solution])
    regained = worth[solution] * holding / (2 - holding)
    is_safe = clusters.bits[solution, None] & bits.take(pattern, axis=0) == 0
    matrix = csc_array((regained, pattern, np.arange(len(pattern) + 1)), (len(bits), len(pattern)))
    np.add.at(own, places.T[bits.T > 0], (matrix @ is_safe).T[bits.T > 0])
    return own


def _reweighed(clusters: Clusters, of_solution: Ints, changes: Floats, affected: Ints) -> Floats:
    """By place, what the `changes` to the chances of the `affected` clusters do to its safety."""
    is_affected = np.bincount(affected, minlength=len(clusters.solutions)) > 0
    chosen = is_affected[of_solution]
    width = int(clusters.size.max())
    totals = _safe_sums(
        clusters.bits[chosen], of_solution[chosen], changes[chosen], len(is_affected), width
    )
    by_place = np.zeros(len(clusters.bit_at))
    by_place[clusters.place] = totals[segment_members(clusters.size)]
    return by_place


def allow_for_fifty_fifties(stack: Stack, clusters: Clusters, chances: Floats) -> Allowance:
    """`chances` are those of the clusters' solutions. A 50/50 in the interior is the blank's."""
    shape, places = _likely_patterns(stack)
    roles, owners = _ROLES[shape], clusters.cluster_at[places]
    owner = np.where(roles == _WALL, clusters.blank, owners).min(axis=1).astype(np.int64)
    bits = clusters.bit_at[places] * (owners == owner[:, None])
    pattern, solution, holding = hits = _find_hits(
        clusters, owner, roles, bits, stack.risks[places]
    )

    likelihood = sums(pattern, chances[solution] * holding, len(owner))
    outer, slot = (bits == 0).nonzero()
    kept = fold(np.multiply, places[outer, slot], 1 - likelihood[outer] / 2, len(stack.risks), 1)
    certain = np.bincount(pattern[holding == 1], minlength=len(owner))
    is_forced = certain == clusters.solutions[owner]
    forced = places[is_forced, (roles[is_forced] == _ONE).argmax(axis=1)]
    return Allowance(_own_allowance(clusters, chances, hits, places, bits), 1 / kept, forced)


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
