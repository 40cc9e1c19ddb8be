"""A proof as users get it: a chain of steps, each with its cells and its sentences.

Most steps of several clues are one argument. The clues fall into two sides, and no two on a side
share a cell. One side needs more mines than the other by just the cells that it has to itself, so
those are mines, and the cells that the other side has to itself are safe. Any other step lists
what each clue needs, and then follows the opposite of its verdict to a contradiction.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

from minesweeper_np.core.checks import as_int
from minesweeper_np.core.words import counted
from minesweeper_np.solver.proofs.clues import Clue, Findings, Place as Place, Rest

_MOST_TOLD_ALIKE = 6  # more one-number steps in a row, on the way to the total, are summed up
_FARTHEST = 2**62
_MOST_LISTED = 12  # cells or numbers in one list; the step's fields have them all
_MOST_ARGUED = 60  # clues; a larger step is only stated


@dataclass(frozen=True)
class Step:
    """One step of a proof. `str(step)` gives it in sentences.

    The numbers at `clues`, and the total of mines if `uses_total`, force the cells in `safe` and
    `mines`, given what the earlier steps decided. All cells are `(row, col)`.
    """

    clues: tuple[Place, ...]
    uses_total: bool
    safe: tuple[Place, ...]
    mines: tuple[Place, ...]
    _words: str = field(repr=False)  # with a numbered gap wherever a cell is named
    _named: tuple[Place, ...] = field(repr=False)

    @property
    def text(self) -> str:
        """The step in sentences."""
        return self._words.format(*self._named)

    def __str__(self) -> str:
        return self.text

    @property
    def difficulty(self) -> int:
        """How many clues the step needs at once. The total counts as one."""
        return len(self.clues) + self.uses_total


@dataclass(frozen=True)
class Proof:
    """Why `cell` is certainly safe, or certainly a mine. `str(proof)` gives it in sentences.

    `minimal` is false if the search was cut short by its budget. The proof is then still sound,
    but an easier or shorter one may exist.
    """

    cell: Place
    is_mine: bool
    steps: tuple[Step, ...]
    minimal: bool

    @property
    def difficulty(self) -> int:
        """The most clues in any one step. The total counts as one."""
        return max((step.difficulty for step in self.steps), default=0)

    @property
    def uses_total(self) -> bool:
        """Whether any step needs the total of mines."""
        return any(step.uses_total for step in self.steps)

    @property
    def clues(self) -> tuple[Place, ...]:
        """The numbers that the proof uses, in the order of their first use."""
        return tuple(dict.fromkeys(clue for step in self.steps for clue in step.clues))

    def sentences(self) -> list[str]:
        """The verdict and then the steps, as the paragraphs that `str(proof)` joins."""
        verdict = f"{self.cell} is certainly {'a mine' if self.is_mine else 'safe'}"
        lines = [f"{verdict}." if self.steps else f"{verdict}, because its flag is trusted."]
        lines += map(str, told_steps(self))
        return lines + ([] if self.minimal else ["A shorter proof may exist."])

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def as_dict(self) -> dict[str, Any]:
        """The proof as plain values, ready for `json.dumps`."""
        steps = tuple(
            _values(step, "clues", "uses_total", "safe", "mines", "text") for step in self.steps
        )
        own = _values(self, "cell", "is_mine", "steps", "minimal", "difficulty", "uses_total")
        return own | {"steps": steps, "text": str(self)}

    def shifted(self, top: int, left: int) -> "Proof":
        """The proof of a window, in the coordinates of a board where it starts at (top, left)."""
        top, left = as_int(top, "top", -_FARTHEST), as_int(left, "left", -_FARTHEST)

        def moved(cells: tuple[Place, ...]) -> tuple[Place, ...]:
            return tuple((row + top, col + left) for row, col in cells)

        steps = tuple(
            Step(
                moved(s.clues),
                s.uses_total,
                moved(s.safe),
                moved(s.mines),
                s._words,
                moved(s._named),
            )
            for s in self.steps
        )
        return replace(self, cell=moved((self.cell,))[0], steps=steps)


def _values(of: object, *names: str) -> dict[str, Any]:
    return {name: getattr(of, name) for name in names}


def told_steps(proof: Proof) -> Iterator[Step]:
    """The steps as they are told: on the way to the total, a long run of easy ones is one."""
    uses_total = proof.uses_total
    for is_plain, group in groupby(proof.steps, lambda s: s.difficulty == len(s.clues) == 1):
        run = list(group)
        is_summed_up = is_plain and uses_total and len(run) > _MOST_TOLD_ALIKE
        yield from [_summed_up(run)] if is_summed_up else run


def _summed_up(steps: list[Step]) -> Step:
    clues, safe, mines = (
        tuple(cell for step in steps for cell in getattr(step, name))
        for name in ("clues", "safe", "mines")
    )
    found = [counted(len(mines), "mine")] * bool(mines)
    found += [counted(len(safe), "safe cell")] * bool(safe)
    words = (
        "Mark what each number shows by itself, starting with the one at {0}: "
        f"{len(steps):,} such steps find {' and '.join(found)}."
    )
    return Step(clues, False, safe, mines, words, clues[:1])


class _Side(NamedTuple):
    """Clues that share no cell, as one."""

    numbers: list[int]
    cells: frozenset[int]
    missing: int


def _joined(words: list[str], count: int) -> str:
    if count > len(words):
        words = [*words, f"{count - len(words):,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


class Wording:
    """The sentences of one step, in which `numbers` say `clues` and so decide `cells`."""

    def __init__(
        self, known: Findings, numbers: Iterable[int], clues: list[Clue], cells: Collection[int]
    ) -> None:
        self.known, self.decided = known, cells
        self.clues = dict(zip(numbers, clues, strict=True))
        self._touch = known.grid.topology in ("square", "hex", "cross")  # all their neighbours do
        self._gaps: dict[int, int] = {}  # by place, so that a proof can be moved with its words

    def step(self, rest: Rest | None) -> Step:
        """The step, which uses the total if `rest` is given."""
        if rest is not None:
            parts = self._with_total(rest)
        elif len(self.clues) == 1:
            parts = [self._alone()]
        else:
            parts = self._by_sides() or self._by_trial()
        cell, is_mine = self.known.cell, self.known.is_mine
        return Step(
            tuple(map(cell, sorted(self.clues))),
            rest is not None,
            tuple(cell(place) for place in self.decided if not is_mine(place)),
            tuple(cell(place) for place in self.decided if is_mine(place)),
            " ".join(map(_sentence, parts)),
            tuple(map(cell, self._gaps)),
        )

    def _gap(self, place: int) -> str:
        return f"{{{self._gaps.setdefault(place, len(self._gaps))}}}"

    def _cells(self, places: Collection[int]) -> str:
        shown = sorted(places)[:_MOST_LISTED]
        return _joined(list(map(self._gap, shown)), len(places))

    def _names(self, *numbers: int) -> str:
        shown = sorted(numbers)[:_MOST_LISTED]
        names = [f"the {self.known.codes[n]} at {self._gap(n)}" for n in shown]
        return _joined(names, len(numbers))

    def _are(self, places: Collection[int], are_mines: bool) -> str:
        forms = ("is a mine", "are mines") if are_mines else ("is safe", "are safe")
        return f"{self._cells(places)} {forms[len(places) > 1]}"

    def _verdict(self) -> str:
        mines = set(filter(self.known.is_mine, self.decided))
        kinds = (mines, True), (set(self.decided) - mines, False)
        return ", and ".join(self._are(*kind) for kind in kinds if kind[0])

    def _side(self, numbers: list[int]) -> _Side:
        clues = [self.clues[number] for number in numbers]
        cells = frozenset[int]().union(*(clue.cells for clue in clues))
        return _Side(numbers, cells, sum(clue.missing for clue in clues))

    def _needs(self, side: _Side) -> str:
        """Such as "the 2 at (0, 1) needs 1 more mine"."""
        has_some = sum(self.known.codes[number] for number in side.numbers) > side.missing
        mines = counted(side.missing, "more mine" if has_some else "mine")
        if len(side.numbers) == 1:
            return f"{self._names(*side.numbers)} needs {mines}"
        return f"{self._names(*side.numbers)} need {mines} in separate cells"

    def _alone(self) -> str:
        ((number, (cells, missing)),) = self.clues.items()
        name, shown, verdict = self._names(number), self.known.codes[number], self._verdict()
        around = [number + step for step in self.known.steps(number) if number + step not in cells]
        mines = list(filter(self.known.is_mine, around))
        if not shown:
            near = "beside it" if self._touch else "among its neighbours"
            return f"{name} has no mine {near}, so {verdict}"
        if not missing:
            has = "its mine" if shown == 1 else "both its mines" if shown == 2 else "all its mines"
            return f"{name} already has {has}, at {self._cells(mines)}, so {verdict}"
        if mines or any(self.known.time[cell] for cell in around):
            needs, room = self._needs(self._side([number])), counted(missing, "cell")
            return f"{needs} and has only {room} left, so {verdict}"
        verb, noun = ("touches", "cell") if self._touch else ("has", "neighbour")
        return f"{name} {verb} only {counted(missing, f'covered {noun}')}, so {verdict}"

    def two_sides(self) -> tuple[_Side, _Side] | None:
        """The clues in two sides, with the one that needs more mines first, if they allow it."""
        order = [next(iter(self.clues))]
        side_of = {order[0]: False}
        for number in order:
            for other in sorted(self.known.numbers_beside(self.clues[number].cells)):
                if other == number or other not in self.clues:
                    continue
                if other not in side_of:
                    side_of[other] = not side_of[number]
                    order.append(other)
                elif side_of[other] == side_of[number]:
                    return None
        one, two = (self._side([n for n in order if side_of[n] == side]) for side in (False, True))
        for more, fewer in ((one, two), (two, one)):
            is_tight = more.missing - fewer.missing == len(more.cells - fewer.cells)
            if is_tight and (more.cells ^ fewer.cells).issuperset(self.decided):
                return more, fewer
        return None

    def _by_sides(self) -> list[str] | None:
        if (sides := self.two_sides()) is None:
            return None
        more, fewer = sides
        own, theirs = more.cells - fewer.cells, fewer.cells - more.cells
        other = "its other" if len(fewer.numbers) == 1 else "their other"
        other += " cells" if len(theirs) > 1 else " cell"
        cleared = f"{other} {self._are(theirs, False)}" if theirs else ""
        those = "that mine" if fewer.missing == 1 else "those mines"
        if not own:
            verbs = ("it touches", "they touch") if self._touch else ("it counts", "they count")
            touches = verbs[len(fewer.numbers) > 1]
            return [
                f"{self._needs(more)} among {self._cells(more.cells)}",
                f"{self._needs(fewer)}, and {touches} all of those cells",
                f"so {those} must be there, and {cleared}",
            ]
        parts = [
            f"{self._needs(more)}, but {self._needs(fewer)}",
            f"so the cells that they share, {self._cells(more.cells & fewer.cells)}, "
            f"hold at most {fewer.missing}",
            f"that leaves {len(own)} for {self._names(*more.numbers)} with only "
            f"{counted(len(own), 'other cell')}, so {self._are(own, True)}",
        ]
        if theirs:
            holds = f"the shared cells then hold exactly {fewer.missing}"
            parts.append(f"{holds}, which satisfies {self._names(*fewer.numbers)}, so {cleared}")
        return parts

    def _with_total(self, rest: Rest) -> list[str]:
        total, verdict = self.known.total or 0, self._verdict()
        if not rest.mines:
            found = f"all {total:,} mines of the board are found"
            few = {0: "the board has no mine", 1: "the board's only mine is found"}
            return [f"{few.get(total, found)}, so {verdict}"]
        left = f"the board has {counted(total, 'mine')}"
        if rest.mines < total:
            left += f", and with {total - rest.mines:,} found that leaves {rest.mines:,}"
        if not self.clues:
            return [left, f"there is just one undecided cell for each, so {verdict}"]
        side = self._side(list(self.clues))
        is_apart = len(side.cells) == sum(len(clue.cells) for clue in self.clues.values())
        room = rest.cells - len(side.cells)
        if not is_apart or not side.cells.isdisjoint(self.decided):
            return [left, *self._by_trial(room)]
        needs = f"{self._needs(side)} among {self._cells(side.cells)}"
        if side.missing == rest.mines:
            return [left, needs, f"no mine is left for any other cell, so {verdict}"]
        others = f"{counted(room, 'mine')} for the {counted(room, 'other undecided cell')}"
        return [left, needs, f"that leaves {others}, so {verdict}"]

    def _by_trial(self, room: int | None = None) -> list[str]:
        """What each clue needs, and why that settles it. `room` counts the cells beside none."""
        if len(self.clues) > _MOST_ARGUED:
            names = self._names(*self.clues)
            return [f"in every way to satisfy the numbers, which are {names}, {self._verdict()}"]
        parts = [
            f"{self._needs(self._side([number]))} among {self._cells(clue.cells)}"
            for number, clue in self.clues.items()
        ]
        if room is not None:
            if room:
                parts.append(f"the rest must fit in the {counted(room, 'other undecided cell')}")
            return [*parts, f"in every way to meet these needs and that total, {self._verdict()}"]
        trials = [trial for cell in sorted(self.decided) if (trial := self._suppose(cell))]
        if not trials:
            return [*parts, f"in every way to meet all these needs, {self._verdict()}"]
        if len(self.decided) == 1:
            return [*parts, *trials[0], f"so {self._verdict()}"]
        trial = min(trials, key=len)
        return [*parts, *trial, f"trying each cell in turn shows that {self._verdict()}"]

    def _suppose(self, cell: int) -> list[str] | None:
        """How single numbers lead from the opposite of the verdict on `cell` to a contradiction."""
        supposed = {cell: not self.known.is_mine(cell)}
        parts = [f"suppose that {self._are([cell], supposed[cell])}"]
        while True:
            moves = []
            for number, (cells, missing) in self.clues.items():
                free = cells.difference(supposed)
                missing -= sum(supposed.get(other, False) for other in cells)
                if not 0 <= missing <= len(free):
                    fault = "too many mines" if missing < 0 else "too few mines"
                    return [*parts, f"but now {self._names(number)} has {fault}"]
                if free and missing in (0, len(free)):
                    moves.append((number, free, missing > 0))
            if not moves:
                return None
            number, free, are_mines = moves[0]
            supposed |= dict.fromkeys(free, are_mines)
            parts.append(f"{self._names(number)} then shows that {self._are(free, are_mines)}")
