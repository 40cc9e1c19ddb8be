"""A checker of proofs that shares no code with the solver: it tries the cells one by one."""

from functools import cache
from itertools import combinations

from tests.reference import neighbours

TOTAL = "total"


class Board:
    """A view as plain sets. `known` maps each decided cell to whether it is a mine."""

    def __init__(self, view, mines, trust_flags=False, topology="square"):
        codes = {(r, c): code for r, row in enumerate(view.tolist()) for c, code in enumerate(row)}
        self.total = mines
        self.around = cache(lambda clue: frozenset(neighbours(*clue, *view.shape, topology)))
        self.shown = {cell for cell, code in codes.items() if code >= (10 if trust_flags else 11)}
        self.covered = {cell for cell, code in codes.items() if code >= 9} - self.shown
        self.numbers = {cell: code for cell, code in codes.items() if code < 9}

    def forced(self, clues, known):
        """The undecided cells that are the same in every way to meet `clues`."""

        def is_undecided(cell):
            return cell in self.covered and cell not in known

        def mines_among(cells):
            return sum(cell in self.shown or known.get(cell, False) for cell in cells)

        needs = [
            (
                set(filter(is_undecided, self.around(clue))),
                self.numbers[clue] - mines_among(self.around(clue)),
            )
            for clue in clues
            if clue != TOTAL
        ]
        ways, inside = [frozenset()], set()
        for cells, count in needs:
            fresh = sorted(cells - inside)
            ways = [
                way.union(more)
                for way in ways
                if len(way & cells) <= count
                for more in combinations(fresh, count - len(way & cells))
            ]
            inside |= cells
        found = {}
        if TOTAL in clues:
            outside = set(filter(is_undecided, self.covered)) - inside
            left = self.total - mines_among(self.shown | self.covered)
            ways = [way for way in ways if 0 <= left - len(way) <= len(outside)]
            for is_mine in (False, True):
                if all(left - len(way) == is_mine * len(outside) for way in ways):
                    found |= dict.fromkeys(outside, is_mine)
        assert ways
        found |= dict.fromkeys(inside - frozenset().union(*ways), False)
        return found | dict.fromkeys(frozenset.intersection(*ways), True)

    def follows(self, cell, steps, known):
        """Whether `cell` is decided when each step decides all that it can."""
        known = dict(known)
        for clues in steps:
            known |= self.forced(clues, known)
        return cell in known

    def least_difficulties(self, most=3):
        """The least difficulty of each cell that has one up to `most`, by trying every step."""
        known, least = {}, {}
        for size in range(1, most + 1):
            while True:
                undecided, before = self.covered - known.keys(), len(known)
                clues = [clue for clue in self.numbers if self.around(clue) & undecided]
                clues += [TOTAL] * (self.total is not None)
                for step in combinations(clues, min(size, len(clues))):
                    known |= self.forced(step, known)
                if len(known) == before:
                    break
            least = dict.fromkeys(known, size) | least
        return least, known


def check(proof, view, mines, trust_flags=False, topology="square"):
    """Assert that each step is sound and, in a minimal proof, that no clue or step is spare."""
    board, known = Board(view, mines, trust_flags, topology), {}
    steps = [[*step.clues, *[TOTAL] * step.uses_total] for step in proof.steps]
    for index, (step, clues) in enumerate(zip(proof.steps, steps, strict=True)):
        claimed = dict.fromkeys(step.safe, False) | dict.fromkeys(step.mines, True)
        assert claimed
        assert claimed.items() <= board.forced(clues, known).items()
        if proof.minimal:
            for fewer in {(), *combinations(clues, len(clues) - 1)}:
                assert not board.follows(proof.cell, [fewer, *steps[index + 1 :]], known)
        known |= claimed
    assert known[proof.cell] == proof.is_mine
    assert proof.difficulty == max(map(len, steps))
