"""The largest opening of a board that is seen a strip at a time.

Each strip is labelled alone. Only the regions that touch a seam, and the largest of each strip, are
remembered; those that meet across a seam are then joined as a graph.
"""

from collections.abc import Iterable

import numpy as np

from minesweeper_np.core.arrays import Array, Bools, Ints
from minesweeper_np.core.regions import label, lowest_linked

_TOUCHING = ((slice(None),) * 2, (slice(1, None), slice(-1)), (slice(-1), slice(1, None)))


def _links(above: Ints, below: Ints) -> Ints:
    """The pairs of nodes, (2, links), that touch across a seam. A cell with no node holds -1."""
    pairs = np.hstack([np.stack([above[upper], below[lower]]) for upper, lower in _TOUCHING])
    wanted = pairs.min(axis=0) >= 0
    wanted[1:] &= (pairs[:, 1:] != pairs[:, :-1]).any(axis=0)  # a wide seam repeats its pair
    return pairs.compress(wanted, axis=1)


def largest_opening(strips: Iterable[Bools]) -> tuple[int, list[Array]]:
    """The cells in the largest region of the stacked masks, and its labels in each of them."""
    remembered, sizes, links = [], [], [np.empty((2, 0), np.int64)]
    nodes, above = 0, None
    for zeros in strips:
        labels, count = label(zeros)
        cells = np.bincount(labels[zeros], minlength=count + 1)
        kept = np.setdiff1d(np.r_[labels[0], labels[-1], cells.argmax()], 0)
        node_of = np.full(count + 1, -1)
        node_of[kept] = nodes + np.arange(len(kept))
        if above is not None:
            links.append(_links(above, node_of[labels[0]]))
        nodes, above = nodes + len(kept), node_of[labels[-1]]
        remembered.append(kept)
        sizes.append(cells[kept])
    if not nodes:
        return 0, remembered
    uppers, lowers = np.hstack(links)
    openings = lowest_linked(nodes, uppers, lowers)
    totals = np.bincount(openings, weights=np.concatenate(sizes))
    chosen = np.split(openings == totals.argmax(), np.cumsum([len(kept) for kept in remembered]))
    return int(totals.max()), [kept[mask] for kept, mask in zip(remembered, chosen, strict=False)]
