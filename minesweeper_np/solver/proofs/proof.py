"""`explain`: the proof of one cell, from as little of the position as it needs.

The exact solver says which cells can be proved at all, and the search finds out how. A large board
is read in windows that grow round the cell, until nothing beyond the window could give an easier
proof. A position that is too tangled as a whole falls back on windows too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes, Ints
from minesweeper_np.core.checks import as_cell
from minesweeper_np.core.codes import COVERED, MINE
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.topology import SQUARE, Topology
from minesweeper_np.core.windows import Window, around, shape_of
from minesweeper_np.solver.counting.single_numbers import NO_NUMBER, Bordered, settle_singles
from minesweeper_np.solver.positions import GivenPositions, Solution, as_positions
from minesweeper_np.solver.proofs.clues import Findings
from minesweeper_np.solver.proofs.prover import Certain, Prover
from minesweeper_np.solver.proofs.search import EXHAUSTIVE
from minesweeper_np.solver.proofs.steps import Place, Proof

_MOST_WHOLE_CELLS = 10_000  # a larger board is read in windows
_FIRST_RADIUS, _TANGLED_RADIUS, _GROWTH = 16, 5, 3
_PATIENT_RADIUS = 144  # a proof that this window has is given, even if an easier one may lie beyond
_WINDOW_STATES_PER_CELL = 100
# Each frontier with no certain verdict keeps a mine and a safe cell undecided. With so many of
# them, the total and two numbers can force nothing.
_FRONTIERS_THAT_IDLE_THE_TOTAL = 6


def explain(
    view: object,
    mines: object,
    cell: object = None,
    *,
    density: float = 0.5,
    cut_edges: object = False,
    trust_flags: bool = False,
    max_states: int | None = None,
    topology: str = "square",
) -> Proof | None:
    """Prove that a covered `cell` is safe or a mine, or return None if it could be either.

    With `cell=None`, the easiest safe cell is proved, and the result is None if no cell is safe.
    The other arguments are those of `probabilities`; no proof depends on `density`.

    Raises `InconsistentPosition` if no layout fits the part of the position that was read, and
    `TooComplex` if the position is too tangled to tell whether there is a proof.

    >>> proof = explain([[1, 9, 1, 9]], None)
    >>> proof.cell, proof.difficulty, proof.steps[0].mines
    ((0, 3), 1, ((0, 1),))
    >>> print(proof.steps[1])
    The 1 at (0, 2) already has its mine, at (0, 1), so (0, 3) is safe.
    """
    given = as_positions(view, mines, trust_flags, max_states, (2,), density, cut_edges, topology)
    if cell is None:
        return prove(given, None)
    own = given.inside(given.views[0])
    place = as_cell(cell, (own.shape[0], own.shape[1]))
    if not COVERED <= own[place] < MINE:
        raise MinesweeperError(f"the cell {place} is already revealed, so it needs no proof")
    return prove(given, place)


def prove(given: GivenPositions, cell: Place | None) -> Proof | None:
    """`explain` for one checked position."""
    top, _, left, _ = given.margins
    goal = None if cell is None else (cell[0] + top, cell[1] + left)
    is_large = given.views.size > _MOST_WHOLE_CELLS
    is_settled, proof = _prove_nearby(given, goal, _FIRST_RADIUS) if is_large else (False, None)
    if not is_settled:
        try:
            (proof,) = (prover.proof() if prover else None for prover in _provers(given, [goal]))
        except TooComplex:
            if (proof := _prove_nearby(given, goal, _TANGLED_RADIUS, 0)[1]) is None:
                raise
        else:
            if proof and not proof.minimal:  # the search may do better with less to read
                nearby = _prove_nearby(given, goal, _TANGLED_RADIUS, 0)[1] or proof
                proof = min(proof, nearby, key=lambda each: each.difficulty)
    return proof.shifted(-top, -left) if proof and (top or left) else proof


def explain_stack(
    views: Bytes,
    mines: Ints | int | None,
    cells: Ints | Sequence[Place] | None = None,
    topology: Topology = SQUARE,
) -> list[Proof | None]:
    """`explain` for each position of a stack, with one cell per position or none."""
    given = as_positions(views, mines, False, None, (3,), topology=topology)
    goals = [None] * len(views) if cells is None else [(int(r), int(c)) for r, c in cells]
    return [prover.proof() if prover else None for prover in _provers(given, goals)]


def _provers(given: GivenPositions, goals: Sequence[Place | None]) -> Iterator[Prover | None]:
    """For each whole position, a prover that has found its proof, or None if there is none."""
    if alone := given.solve_alone():
        (known,) = _first_findings(given)
        prover = Prover(known, goals[0] and known.place(goals[0]), _wanted(given))
        yield prover if prover.is_done() or prover.search((alone[0] == 0, alone[0] == 1)) else None
        return
    for part, solution in given.solve(certainty_only=True):
        rows = np.arange(len(solution.consistent))
        yield from search_rows(given, part, solution, rows, goals[part])


def search_rows(
    given: GivenPositions,
    part: slice,
    solution: Solution,
    rows: Ints,
    goals: Iterable[Place | None],
) -> Iterator[Prover | None]:
    """The same for some `rows` of the `solution` of a `part` of the stack."""
    if not solution.consistent.all():
        raise given.failure(solution, part.start, int(solution.consistent.argmin()))
    if not len(rows):
        return
    wanted, exact = _wanted(given), solution.exact
    safe, mined = solution.mask_of(0), solution.mask_of(1)
    each = _first_findings(given.take(part.start + rows))
    for row, goal, known in zip(rows.tolist(), goals, each, strict=False):
        prover = Prover(known, goal and known.place(goal), wanted)
        if prover.is_done() or prover.search((safe[row], mined[row]) if exact[row] else None):
            yield prover
        elif exact[row]:
            yield None
        else:
            raise given.failure(solution, part.start, row)


def _first_findings(given: GivenPositions) -> Iterator[Findings]:
    """Each position of a stack, once the single-number rules give no more."""
    views, grid = given.views, Bordered(*given.views.shape)._replace(topology=given.topology)
    totals = repeat(None) if given.mines is None else given.mines.tolist()
    time = np.zeros(grid.positions * grid.stride, dtype=np.int32)
    cells = settle_singles(views, given.topology, trust_flags=given.trust_flags, rounds=time).cells
    rows = (flat.reshape(-1, grid.stride) for flat in (grid.pad(views, NO_NUMBER), cells, time))
    for arrays in zip(*rows, totals, strict=False):
        yield Findings(grid._replace(positions=1), *arrays)


def _wanted(given: GivenPositions) -> Bools:
    """The places of the caller's own cells."""
    grid = Bordered(1, *given.views.shape[1:])
    wanted = np.zeros(grid.stride, dtype=bool)
    given.inside(grid.unpad(wanted))[...] = True
    return wanted


def _prove_nearby(
    given: GivenPositions, goal: Place | None, radius: int, patient_radius: int = _PATIENT_RADIUS
) -> tuple[bool, Proof | None]:
    """Whether some window settles the matter by its numbers alone, and the proof if it has one."""
    shape = given.views.shape[1], given.views.shape[2]
    while True:
        window = around(*(goal or (0, 0)), radius, shape)
        if shape_of(window) == shape:
            return False, None
        top, left = window[0].start, window[1].start
        part, depth = _cut_out(given, window)
        ((_, solution),) = part.solve(certainty_only=True)
        if not solution.consistent[0]:
            shift = given.margins[0] - top, 0, given.margins[2] - left, 0
            raise part._replace(margins=shift).failure(solution, 0, 0)
        (known,) = _first_findings(part)
        place = goal and known.place((goal[0] - top, goal[1] - left))
        prover = Prover(known, place, _wanted(part))
        if prover.is_done():
            return True, prover.proof().shifted(top, left)
        if place is not None:
            is_enclosed, open_questions = _survey(solution, depth, place)
            certain: Certain = (solution.mask_of(0), solution.mask_of(1))
            if prover.search(certain if solution.exact[0] else None):
                proof = prover.proof().shifted(top, left)
                total_is_idle = given.mines is None or proof.difficulty < EXHAUSTIVE
                total_is_idle |= open_questions >= _FRONTIERS_THAT_IDLE_THE_TOTAL
                if is_enclosed and total_is_idle:
                    return True, proof
                if radius >= patient_radius:
                    return True, replace(proof, minimal=False)
            elif is_enclosed and solution.exact[0]:
                return given.mines is None, None
        radius *= _GROWTH


def _cut_out(given: GivenPositions, window: Window) -> tuple[GivenPositions, Ints]:
    """The window as a position, and how many steps each of its cells is from a cut, up to 2.

    The numbers on a cut edge count cells beyond it, so they are blanked. A seam is cut too.
    """
    views, topology = given.views[(slice(None), *window)].copy(), given.topology
    depth, reach = np.full(views.shape, 2), topology.reach
    for axis, span in enumerate(window, 1):
        lines = np.moveaxis(depth, axis, 0)
        for is_cut, inward in (
            (span.start, lines),
            (span.stop < given.views.shape[axis], lines[::-1]),
        ):
            if is_cut or topology.wrap:
                inward[: 2 * reach] = np.minimum(inward[: 2 * reach], 1)
                inward[:reach] = 0
    views[(depth == 0) & (views < COVERED)] = NO_NUMBER
    budget = min(given.max_states, _WINDOW_STATES_PER_CELL * views.size)
    flat = Topology(topology.offsets) if topology.wrap else topology
    return given._replace(views=views, mines=None, max_states=budget, topology=flat), depth


def _survey(solution: Solution, depth: Ints, place: int) -> tuple[bool, int]:
    """Whether the frontier of `place` is clear of the cut, and how many such are uncertain."""
    frontiers, chances = solution.counting.constraints.frontiers, solution.counting.chances.frontier
    near_cut = solution.settled.grid.pad(depth < 2, 0) > 0
    is_enclosed = ~np.isin(frontiers.frontier, frontiers.frontier[near_cut[frontiers.place]])
    is_open = is_enclosed & (chances > 0) & (chances < 1) & solution.exact[0]
    is_clear = not near_cut[place] and is_enclosed[frontiers.place == place].all()
    return bool(is_clear), len(set(frontiers.frontier[is_open]))
