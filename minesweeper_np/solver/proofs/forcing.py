"""Which cells a few clues force when they are read together.

Cells that lie beside the same clues are alike, so only the count of mines in each such group
matters. The groups are filled in turn. A state is an integer with a field for what each clue still
misses, and it carries the set of mine counts that can reach it, as the bits of another integer.

This is the exact solver's sweep in small. A proof asks many tiny questions that each depend on the
last answer, so it cannot spread NumPy's cost per call over a stack.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_FIELD = 5  # bits: a count up to 8, and a top bit that shows an overflow
_TOP = 1 << _FIELD - 1
_CLUES_PER_UNIT = 64  # a state of so many clues costs one more unit of work
_MOST_REMEMBERED_CLUES = 3

# A group of cells: a 1 in the field of each clue beside it, and its size.
_Group = tuple[int, int]


class Clue(NamedTuple):
    """What a number still says: `missing` of these undecided `cells` are mines."""

    cells: frozenset[int]
    missing: int


class Rest(NamedTuple):
    """What the total still says: `mines` of all the undecided `cells` are mines."""

    cells: int
    mines: int


class Forced(NamedTuple):
    """The cells that some clues decide beside them, and their verdict on all the cells outside."""

    cells: dict[int, bool]  # true for a mine
    outside: bool | None = None

    def __bool__(self) -> bool:
        return bool(self.cells) or self.outside is not None


class Exhausted(Exception):
    """The search has used up its budget."""


class Work:
    """The budget of one search."""

    def __init__(self, units: float) -> None:
        self._left = units

    def spend(self, units: float) -> None:
        self._left -= units
        if self._left < 0:
            raise Exhausted


def forced(clues: Sequence[Clue], rest: Rest | None, work: Work) -> Forced:
    """What `clues` force, with the total if `rest` is given. It is quickest with them in order."""
    if rest is None and len(clues) == 1:
        cells, missing = clues[0]
        return Forced(dict.fromkeys(cells, missing > 0) if missing in (0, len(cells)) else {})
    beside: dict[int, int] = {}
    start, unit = 0, 1
    for cells, missing in clues:
        for cell in cells:
            beside[cell] = beside.get(cell, 0) + unit
        start += missing * unit
        unit <<= _FIELD
    sizes: dict[int, int] = {}
    for fields in beside.values():
        sizes[fields] = sizes.get(fields, 0) + 1
    work.spend(len(beside) * (1 + len(clues) // _CLUES_PER_UNIT))
    groups = tuple(sorted(sizes.items(), key=_first_field))
    if rest is None and len(clues) <= _MOST_REMEMBERED_CLUES:
        verdicts, outside = _remembered(groups, start, len(clues)), None
    else:
        verdicts, outside = _sweep(groups, start, len(clues), rest, work)
    if not verdicts:
        return Forced({}, outside)
    return Forced({c: verdicts[f] for c, f in beside.items() if f in verdicts}, outside)


def _first_field(group: _Group) -> tuple[int, int]:
    return group[0] & -group[0], group[0]


@lru_cache(maxsize=1 << 14)
def _remembered(groups: tuple[_Group, ...], start: int, clues: int) -> dict[int, bool]:
    return _sweep(groups, start, clues, None, Work(float("inf")))[0]


def _sweep(
    groups: tuple[_Group, ...], start: int, clues: int, rest: Rest | None, work: Work
) -> tuple[dict[int, bool], bool | None]:
    """The groups that are all mines or all safe, and the same for the cells beside no clue."""
    ones = ((1 << _FIELD * clues) - 1) // ((1 << _FIELD) - 1)
    overflow, weight = _TOP * ones, 1 + clues // _CLUES_PER_UNIT
    # Added to a state, this overflows a clue that misses more mines than it has cells left.
    headroom = (_TOP - 1) * ones - sum(fields * size for fields, size in groups)
    states, layers = {start: 1}, []
    for fields, size in groups:
        work.spend(len(states) * weight)
        headroom += fields * size
        branches, children = [], dict[int, int]()
        for state, counts in states.items():
            child = state
            for mines in range(size + 1):
                if child & overflow:
                    break
                if not child + headroom & overflow:
                    children[child] = children.get(child, 0) | counts << mines
                    branches.append((state, counts, mines, child))
                child -= fields
        layers.append(branches)
        states = children
    totals, outside = states.get(0, 0), None
    if rest is not None:
        totals, outside = _within_total(totals, rest, sum(size for _, size in groups))
    verdicts, ahead = {}, {0: totals}
    for (fields, size), branches in zip(reversed(groups), reversed(layers), strict=True):
        behind, held = dict[int, int](), 0
        for state, counts, mines, child in branches:
            if fitting := ahead.get(child, 0) >> mines & counts:
                behind[state] = behind.get(state, 0) | fitting
                held |= 1 << mines
        if held in (1, 1 << size):
            verdicts[fields] = held > 1
        ahead = behind
    return verdicts, outside


def _within_total(totals: int, rest: Rest, inside: int) -> tuple[int, bool | None]:
    """The clues' mine counts that the total allows, a bit each, and its verdict outside."""
    room = rest.cells - inside
    fewest, most = max(rest.mines - room, 0), min(rest.mines, inside)
    totals &= (2 << most) - (1 << fewest) if fewest <= most else 0
    left = rest.mines - (totals.bit_length() - 1)
    return totals, left > 0 if room and totals.bit_count() == 1 and left in (0, room) else None
