"""The certain cells of a view with no total, by a SAT solver that shares nothing with ours."""

from functools import cache
from itertools import combinations

import numpy as np
from pysat.solvers import Solver

from tests.reference import COVERED


@cache
def exactly(mines, cells):
    """Clauses over the variables from 1 to `cells`, which need no others."""
    variables = range(1, cells + 1)
    at_most = combinations([-variable for variable in variables], mines + 1)
    return [*at_most, *combinations(variables, cells - mines + 1)]


def clauses_of(view):
    """The cells that touch a number, which are the variables from 1 on, and the clauses."""
    names, clauses, rows = {}, [], np.pad(view, 1).tolist()
    for row, col in np.argwhere(view < COVERED).tolist():
        around = [(r, c) for r in range(row, row + 3) for c in range(col, col + 3)]
        own = [names.setdefault(x, len(names) + 1) for x in around if rows[x[0]][x[1]] == COVERED]
        literals = [0, *own, *(-name for name in reversed(own))]
        clauses += [[literals[i] for i in c] for c in exactly(rows[row + 1][col + 1], len(own))]
    return np.array(list(names)) - 1, clauses


def backbone(cells, clauses, shape):
    """The masks (safe, mines). Each model is steered to differ from the first in all it can."""
    with Solver(name="minisat22", bootstrap_with=clauses) as sat:
        assert sat.solve()
        first = np.array(sat.get_model())
        is_certain = np.ones(len(first), dtype=bool)
        sat.set_phases((-first).tolist())
        for index, literal in enumerate(first.tolist()):
            if not is_certain[index]:
                continue
            if sat.solve([-literal]):
                is_certain &= np.array(sat.get_model()) == first
                sat.set_phases((-first[is_certain]).tolist())
            else:
                sat.add_clause([literal])
    masks = np.zeros((2, *shape), dtype=bool)
    masks[(first[is_certain] > 0).astype(int), *cells[is_certain].T] = True
    return masks
