"""The running processes of a program: asking them for moves, and saying what went wrong."""

import errno
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from minesweeper_np.core.arrays import Array, Bytes
from minesweeper_np.core.words import printable
from minesweeper_np.play.answers import listed_moves, play_moves
from minesweeper_np.play.pipes import NoAnswer, Pipe
from minesweeper_np.play.table import StrategyError, Table, Turn

if TYPE_CHECKING:
    from minesweeper_np.play.programs import Program

_SHOWN_ROWS, _SHOWN_COLS, _SHOWN_BYTES = 50, 100, 500  # of the position and the output in an error
_EXTRA_LINES = "wrote more lines than it was asked for: each answer is one line"
Fail = Callable[[StrategyError], int]


def grid_text(views: Bytes) -> bytes:
    """A line of symbols for each row of each view."""
    lines = np.full((*views.shape[:-1], views.shape[-1] + 1), ord("\n"), dtype=np.uint8)
    np.add(views, ord("0"), out=lines[..., :-1])
    return lines.tobytes().replace(b"9", b"?")


def _not_run(error: OSError) -> str:
    """Why a program did not start. The system blames a script for its missing interpreter."""
    if error.errno in (errno.ENOEXEC, errno.ENOENT) and os.path.isfile(error.filename or ""):
        return (
            "could not be run: it is neither built for this machine nor a script whose first line "
            "names an installed interpreter, as `#!/bin/sh` does"
        )
    return f"could not be run: {error}"


def _shown(output: bytes) -> str:
    """What a program wrote, with nothing that a terminal would obey."""
    lines = output.decode(errors="replace").expandtabs().rstrip().splitlines()
    return "\n".join(map(printable, lines))


def _details(view: Bytes, mines: int, errors: bytes, output: bytes = b"") -> str:
    """The position, the end of a program's standard error, and what followed its bad answer."""
    shown = view[:_SHOWN_ROWS, :_SHOWN_COLS]
    part = "The position" if shown.shape == view.shape else "The top left of the position"
    ending = f"ended with:\n{_shown(errors)}" if errors else "was empty."
    more = f"\nIts standard output went on with:\n{_shown(output[:_SHOWN_BYTES])}"
    position = f"{part}, with {mines:,} mines:\n{grid_text(shown).decode()}"
    return f"{position}Its standard error {ending}{more if output.strip() else ''}"


class _Asked(NamedTuple):
    """A request, and the game that it is about."""

    request: bytes
    view: Bytes
    mines: int
    game: int

    def extra_lines(self) -> StrategyError:
        """They shift the answers to other games, so no forfeit would put them right."""
        return StrategyError(_EXTRA_LINES, self.game, _details(self.view, self.mines, b""))


class Processes:
    """The running processes of a program, which play the tables that they are called with."""

    def __init__(self, solver: "Program") -> None:
        self._solver, self.has_warned = solver, False
        self.pipes: dict[int | None, Pipe] = {}  # by the game's index, or None for all games
        self._latest: _Asked | None = None  # the last request that was answered

    def close(self, but: Collection[int | None] = ()) -> None:
        """End them. A bot is not waited for, since CodinGame never ends its input."""
        for key in self.pipes.keys() - set(but):
            self.pipes.pop(key).close(is_patient=key is None)

    def _start(self) -> Pipe:
        return Pipe(self._solver.command, self._solver.folder, self._solver.variables())

    def _answers_twice(self, request: bytes, longest: int) -> bool:
        """Whether a new process gives more than a line for `request`."""
        lines: list[bytes] = []
        with closing(self._start()) as pipe, suppress(NoAnswer):
            pipe.ask(request, 1, lines, self._solver.timeout, longest)
            return len(lines) > 1 or pipe.says_more()
        return False

    def ask(
        self,
        key: int | None,
        requests: list[bytes],
        views: Bytes,
        mines: int,
        indices: Array,
        fail: Fail | None,
    ) -> list[list[int]]:
        """What process `key` answers to the requests about `views`, up to the first failure."""
        solver, count, shape = self._solver, len(views), views.shape[1:]
        answers: list[bytes] = []
        cells: list[list[int]] = []
        longest = (1 << 16) + 32 * views[0].size

        def asked(board: int) -> _Asked:
            return _Asked(requests[board], views[board], mines, int(indices[board]))

        try:
            if key not in self.pipes:
                self.pipes[key], self._latest = self._start(), None
            try:
                self.pipes[key].ask(b"".join(requests), count, answers, solver.timeout, longest)
            finally:  # a line that is no move came before whatever else went wrong
                for answer in answers[:count]:
                    cells.append(solver.read(answer, shape))
            if len(answers) > count:
                raise NoAnswer(_EXTRA_LINES)
        except (NoAnswer, OSError) as error:
            problem = _not_run(error) if isinstance(error, OSError) else str(error)
            board, errors, output = min(len(cells), count - 1), b"", b""
            if pipe := self.pipes.pop(key, None):
                output = b"\n".join([*answers[board + 1 :], pipe.last_words()])
                pipe.close()
                errors = pipe.last_errors
            details = _details(views[board], mines, errors, output)
            failure = StrategyError(problem, int(indices[board]), details)
            if key is None and len(cells) < len(answers[:count]):  # is that line this game's?
                before = asked(board - 1) if board else self._latest
                if before and self._answers_twice(before.request, longest):
                    raise before.extra_lines() from None
            is_shared = isinstance(error, OSError) or (key is None and problem == _EXTRA_LINES)
            if fail is None or is_shared:  # no one game is to blame for that
                raise failure from None
            failure.__suppress_context__ = True
            return [*cells[:board], [fail(failure)]]
        self._latest = asked(count - 1)
        return cells

    def __call__(self, table: Table) -> Iterator[Turn]:
        try:
            yield from play_moves(
                lambda _: listed_moves(table, self._solver.cells(self, table)), table
            )
            if None in self.pipes and self._latest and self.pipes[None].says_more():
                raise self._latest.extra_lines()
        except BaseException as error:
            pipes, self.pipes = self.pipes, {}
            for pipe in pipes.values():
                pipe.close()
            if isinstance(error, StrategyError) and not error.details:  # it made no progress
                view = table.batch.view()[table.indices.tolist().index(error.index)]
                culprit = pipes.get(error.index) or pipes[None]
                error.details = _details(view, table.mines, culprit.last_errors)
            raise
        self.close(but=[None])
