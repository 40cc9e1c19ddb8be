"""A proof as users get it: a chain of steps, each with its cells and its sentences."""

import re
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any

from minesweeper_np.core.checks import as_int
from minesweeper_np.core.words import counted

Place = tuple[int, int]  # (row, col)

_MOST_TOLD_ALIKE = 6  # more one-number steps in a row, on the way to the total, are summed up
_WRITTEN_CELL = re.compile(r"\((-?\d+), (-?\d+)\)")
_FARTHEST = 2**62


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
    text: str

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
    minimal: bool = True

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
        uses_total = self.uses_total
        for is_plain, group in groupby(self.steps, lambda s: s.difficulty == len(s.clues) == 1):
            steps = list(group)
            if is_plain and uses_total and len(steps) > _MOST_TOLD_ALIKE:
                lines.append(_summed_up(steps))
            else:
                lines += map(str, steps)
        return lines + ([] if self.minimal else ["A shorter proof may exist."])

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def as_dict(self) -> dict[str, Any]:
        """The proof as plain values, ready for `json.dumps`."""
        derived = {"difficulty": self.difficulty, "uses_total": self.uses_total, "text": str(self)}
        return asdict(self) | derived

    def shifted(self, top: int, left: int) -> "Proof":
        """The proof of a window, in the coordinates of a board where it starts at (top, left)."""
        top, left = as_int(top, "top", -_FARTHEST), as_int(left, "left", -_FARTHEST)

        def moved(cells: tuple[Place, ...]) -> tuple[Place, ...]:
            return tuple((row + top, col + left) for row, col in cells)

        def rewritten(text: str) -> str:
            return _WRITTEN_CELL.sub(
                lambda cell: str(*moved(((int(cell[1]), int(cell[2])),))), text
            )

        steps = tuple(
            Step(moved(s.clues), s.uses_total, moved(s.safe), moved(s.mines), rewritten(s.text))
            for s in self.steps
        )
        return replace(self, cell=moved((self.cell,))[0], steps=steps)


def _summed_up(steps: list[Step]) -> str:
    mines, safe = sum(len(s.mines) for s in steps), sum(len(s.safe) for s in steps)
    found = [counted(mines, "mine")] * (mines > 0)
    found += [counted(safe, "safe cell")] * (safe > 0)
    return (
        f"Mark what each number shows by itself, starting with the one at {steps[0].clues[0]}: "
        f"{len(steps):,} such steps find {' and '.join(found)}."
    )
