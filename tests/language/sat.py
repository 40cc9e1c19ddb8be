"""The certain cells of a prompt by python-sat, with no code of the package's solver."""

from itertools import combinations

import numpy as np
from pysat.card import CardEnc
from pysat.solvers import Solver

from tests.language.players import total_in, view_in


def certain_cells(prompt):
    """The safe cells and the certain mines, as lists of `[row, col]`."""
    view, total = view_in(prompt).tolist(), total_in(prompt)
    cells = [(r, c) for r, row in enumerate(view) for c, code in enumerate(row) if code == 9]
    names = {cell: name for name, cell in enumerate(cells, 1)}
    with Solver(name="minisat22") as solver:
        for row, col in np.argwhere(np.less(view, 9)).tolist():
            box = [(row + down, col + across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
            beside, number = [names[cell] for cell in box if cell in names], view[row][col]
            solver.append_formula(combinations([-name for name in beside], number + 1))
            solver.append_formula(combinations(beside, len(beside) - number + 1))
        if total is not None:
            solver.append_formula(CardEnc.equals([*names.values()], total).clauses)
        unseen, certain = {sign * name for name in names.values() for sign in (1, -1)}, set()
        while unseen:
            solver.set_phases(unseen)
            if solver.solve([literal := unseen.pop()]):
                unseen.difference_update(solver.get_model()[: len(cells)])
            else:
                certain.add(-literal)
    return [[[*cell] for cell in cells if sign * names[cell] in certain] for sign in (-1, 1)]


def wrong_keys(asked):
    return [q for q in asked if certain_cells(q["prompt"]) != [q["safe"], q["certain_mines"]]]
