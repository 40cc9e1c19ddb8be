"""A position as a formula for other solvers, in DIMACS CNF or in OPB.

Variables 1, 2, ... are the covered and flagged cells in reading order, and true is a mine. Each
number is an equation on its cells, and so is the total. CNF spells a short equation out. A long one
goes through adders, whose outputs follow from their inputs, so each layout is exactly one model.
"""

from collections import deque
from collections.abc import Iterator
from itertools import combinations, count, product

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.codes import COVERED, MINE
from minesweeper_np.core.errors import FormatError
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.views import is_covered

_MOST_SPELT_OUT = 8
_Equation = tuple[list[int], int]  # some variables, and how many of them are true
_Clause = tuple[int, ...]


def _equations(view: Bytes, mines: int | None, topology: Topology) -> list[_Equation]:
    covered, is_number, is_mine = is_covered(view), view < COVERED, view >= MINE
    if not covered.any():
        raise FormatError("a formula needs a variable, but the position has no covered cell")
    variables = covered.cumsum() * covered.ravel()
    around = topology.neighbours(np.flatnonzero(is_number), view.shape)
    boxes = variables[around].tolist()
    missing = (view[is_number] - is_mine.take(around).sum(axis=1)).tolist()
    equations = [(list(filter(None, box)), left) for box, left in zip(boxes, missing, strict=True)]
    if mines is not None:
        equations.append((list(range(1, covered.sum() + 1)), mines - int(is_mine.sum())))
    # Not every solver reads an empty constraint, so one that cannot be met is said of variable 1.
    return [
        (cells, left) if 0 <= left <= len(cells) else ([1], 2)
        for cells, left in equations
        if cells or left
    ]


def _legend(view: Bytes, mines: int | None, topology: Topology, mark: str) -> list[str]:
    total = "no total of mines" if mines is None else f"total of mines {mines}"
    total += "" if topology == SQUARE else f", topology: {topology}"
    cells = enumerate(np.argwhere(is_covered(view)).tolist(), 1)
    return [
        f"{mark} Minesweeper, {view.shape[0]} x {view.shape[1]}, {total}",
        f"{mark} 'cell V ROW COL' says that variable V is true for a mine there, counting from 0",
        *(f"{mark} cell {variable} {row} {col}" for variable, (row, col) in cells),
    ]


def _clauses(cells: list[int], mines: int, fresh: Iterator[int]) -> Iterator[_Clause]:
    """The clauses of one equation, with any further variables taken from `fresh`."""
    if mines > len(cells):
        yield from [(1,), (-1,)]
    elif len(cells) <= _MOST_SPELT_OUT:
        yield from combinations([-cell for cell in cells], mines + 1)
        yield from combinations(cells, len(cells) - mines + 1)
    else:
        # Add up the bits of one weight. The last is a digit of the sum, and the carries come next.
        bits, carries = deque(cells), []
        while len(bits) > 1:
            inputs = [bits.popleft() for _ in range(min(len(bits), 3))]
            bits.append(next(fresh))
            carries.append(next(fresh))
            for values in product((0, 1), repeat=len(inputs)):
                unless = [_literal(bit, 1 - on) for bit, on in zip(inputs, values, strict=True)]
                yield *unless, _literal(bits[-1], sum(values) % 2)
                yield *unless, _literal(carries[-1], sum(values) // 2)
        yield (_literal(bits[0], mines % 2),)
        yield from _clauses(carries, mines // 2, fresh)


def _literal(variable: int, value: int) -> int:
    return variable if value else -variable


def write_cnf(view: Bytes, mines: int | None, topology: Topology) -> bytes:
    """The position in DIMACS CNF."""
    fresh = count(int(np.count_nonzero(is_covered(view))) + 1)
    clauses = [
        f"{' '.join(map(str, clause))} 0"
        for equation in _equations(view, mines, topology)
        for clause in _clauses(*equation, fresh)
    ]
    header = f"p cnf {next(fresh) - 1} {len(clauses)}"
    return "\n".join([*_legend(view, mines, topology, "c"), header, *clauses, ""]).encode()


def write_opb(view: Bytes, mines: int | None, topology: Topology) -> bytes:
    """The position in the OPB format of the pseudo-Boolean competitions."""
    lines = [
        f"{''.join(f'+1 x{cell} ' for cell in cells)}= {left} ;"
        for cells, left in _equations(view, mines, topology)
    ]
    header = f"* #variable= {np.count_nonzero(is_covered(view))} #constraint= {len(lines)}"
    return "\n".join([header, *_legend(view, mines, topology, "*"), *lines, ""]).encode()
