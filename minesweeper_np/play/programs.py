"""Solvers in any language, as programs that read positions and write moves.

docs/programs.md gives the two protocols. This module turns views into their text, and answers into
moves; `pipes` runs the processes.
"""

import errno
import functools
import hashlib
import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from numbers import Real
from pathlib import Path

import numpy as np

from minesweeper_np.core.arrays import Bools, Bytes
from minesweeper_np.core.checks import as_choice, as_path, quote
from minesweeper_np.core.codes import COVERED, PRESETS, Shape
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.play.custom import StrategyError, play_moves
from minesweeper_np.play.games_in_play import Table, Turn
from minesweeper_np.play.pipes import NoAnswer, Pipe
from minesweeper_np.runs.settings import Settings

PROTOCOLS = ("lines", "codingame")
USUAL_TIMEOUT, MAX_TIMEOUT = 10, 1_000_000
_SCRIPTS = (
    *(".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".wasm", ".jar", ".java", ".dll"),
    *(".rb", ".pl", ".php", ".lua", ".jl", ".r", ".sh"),
)
_SHOWN_ROWS, _SHOWN_COLS = 50, 100  # of the position in an error


@dataclass(frozen=True)
class Program:
    """A strategy that `program` made."""

    name: str
    command: tuple[str, ...]  # with the full path of the executable
    folder: str  # where it runs, so that paths among its arguments hold on any worker
    protocol: str
    timeout: float

    @property
    def chunk_games(self) -> int:
        """The most games in a chunk. Each game of a CodinGame bot holds a process."""
        return 256 if self.protocol == "lines" else 8

    def check_boards(self, settings: Settings) -> None:
        """Refuse boards that the protocol does not have."""
        is_opening = settings.first_click in ("opening", None)
        if self.protocol == "codingame" and (settings.shape, is_opening) != (
            PRESETS["expert"][0],
            True,
        ):
            raise MinesweeperError(
                'a CodinGame bot plays 16 rows by 30 columns with first_click="opening" (--preset '
                f"expert --first-click opening), got {settings.shape} and {settings.first_click!r}"
            )

    def digest(self) -> str:
        """A digest of the arguments, the scripts among them, and the executable."""
        arguments = self.command[1:]
        paths = (Path(self.folder, word) for word in arguments)
        scripts = [p for p in paths if p.suffix.lower() in _SCRIPTS and os.path.isfile(p)]
        executable = Path(self.command[0])
        is_installed = shutil.which(executable.name) and executable.suffix.lower() not in _SCRIPTS
        is_own = not (scripts and is_installed)
        digest = hashlib.sha256(ascii((self.protocol, arguments)).encode())
        for path in [executable] * is_own + scripts:  # a newer interpreter is no change
            with open(path, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return f"sha256:{digest.hexdigest()[:32]}"


def _executable(word: str) -> str:
    if found := shutil.which(word):
        return os.path.abspath(found)
    if os.path.isfile(word) and os.path.dirname(word):
        problem = "is not executable: run chmod +x on it, or put its interpreter first"
    elif os.path.isfile(word):
        problem = f"is not on the PATH: write ./{word} for the one in this folder"
    elif os.path.isdir(word):
        problem = "is a folder: name the executable in it"
    elif " " in word:
        problem = "was not found: give a program and its arguments as a list"
    else:
        problem = "was not found"
    raise MinesweeperError(f"the program {word!r} {problem}")


def program(
    command: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    protocol: str = "lines",
    timeout: float = USUAL_TIMEOUT,
) -> Program:
    """A strategy that asks another program for its moves, over standard input and output.

    `command` is the path of the program, or a list of it and its arguments, such as
    `["node", "solver.js"]`. No shell is involved. `protocol` is "lines" or "codingame". The program
    has `timeout` seconds for each answer, and its start counts toward the first.

    Nothing runs until a game is played. Each worker then starts a process of its own.
    """
    is_list = np.iterable(command) and not isinstance(command, str | bytes | set | dict)
    given: list[object] = list(command) if is_list else [command]  # type: ignore[arg-type]
    if not given:
        raise MinesweeperError("command must name a program, got an empty list")
    words = [
        w if isinstance(w, str) and not w else as_path(w, "each part of command") for w in given
    ]
    as_choice(protocol, "protocol", PROTOCOLS)
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not 0 < timeout <= MAX_TIMEOUT:
        raise MinesweeperError(
            f"timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds, got {quote(timeout)}"
        )
    if sys.platform == "win32":
        raise MinesweeperError("programs can be played on Linux and macOS, and not on Windows")
    full = (_executable(words[0]), *words[1:])
    return Program(shlex.join(words), full, os.getcwd(), protocol, float(timeout))


def is_command(text: str) -> bool:
    """Whether the name of a strategy is a command line. No other name has a slash or a blank."""
    is_best = text.startswith("best:") and "=" in text
    return not is_best and ("/" in text or len(text.split()) > 1)


def program_from_text(
    text: str, protocol: str = "lines", timeout: float = USUAL_TIMEOUT
) -> Program:
    """The program of a command line, which may start with a protocol as in `codingame:./bot`."""
    prefix, _, rest = text.partition(":")
    protocol, line = (prefix, rest) if prefix in PROTOCOLS else (protocol, text)
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise MinesweeperError(f"the command {text!r} cannot be split: {error}") from None
    words[:1] = map(os.path.expanduser, words[:1])
    return replace(program(words, protocol=protocol, timeout=timeout), name=text)


def _grid_text(views: Bytes) -> bytes:
    """A line of symbols for each row of each view."""
    lines = np.full((*views.shape[:-1], views.shape[-1] + 1), ord("\n"), dtype=np.uint8)
    np.add(views, ord("0"), out=lines[..., :-1])
    return lines.tobytes().replace(b"9", b"?")


def _lines_requests(table: Table) -> bytes:
    (rows, cols), grids = table.batch.shape, _grid_text(table.batch.view())
    heading, size = b"%d %d %d %%d\n%%s" % (rows, cols, table.mines), rows * (cols + 1)
    draws = (table.streams.random() * 2**32).astype(np.int64).tolist()
    return b"".join([heading % (d, grids[n * size : (n + 1) * size]) for n, d in enumerate(draws)])


def _codingame_request(view: Bytes) -> bytes:
    rows = _grid_text(view).replace(b"0", b".").decode().splitlines()
    return "".join([" ".join(row) + "\n" for row in rows]).encode()


def _flat_cells(answer: bytes, shape: Shape, protocol: str) -> list[int]:
    """The cells to reveal. A CodinGame bot gives the column first, and the rest is for show."""
    words = answer.split() if protocol == "lines" else answer.split()[:2][::-1]
    cells = []
    if words and len(words) % 2 == 0 and b"".join(words).isdigit():
        for row, col in zip(words[::2], words[1::2], strict=True):
            if len(row) + len(col) > 40 or int(row) >= shape[0] or int(col) >= shape[1]:
                break
            cells.append(int(row) * shape[1] + int(col))
        else:
            return cells
    form = "one or more pairs `row col`" if protocol == "lines" else "`col row`"
    raise NoAnswer(
        f"answered {quote(answer.decode(errors='replace'))}, which is no move: it must be {form}, "
        f"counted from 0, on a board of {shape[0]} rows and {shape[1]} columns"
    )


_remembered_cells = functools.lru_cache(1 << 12)(_flat_cells)  # for answers of one cell


def _not_run(error: OSError) -> str:
    """Why a program did not start. The system blames a script for its missing interpreter."""
    if error.errno in (errno.ENOEXEC, errno.ENOENT) and os.path.isfile(error.filename or ""):
        return (
            "could not be run: it is neither built for this machine nor a script whose first line "
            "names an installed interpreter, as `#!/bin/sh` does"
        )
    return f"could not be run: {error}"


def _details(view: Bytes, mines: int, errors: bytes) -> str:
    """The position and the program's last words, with nothing that a terminal would obey."""
    shown = view[:_SHOWN_ROWS, :_SHOWN_COLS]
    part = "The position" if shown.shape == view.shape else "The top left of the position"
    text = "".join(
        c if c.isprintable() or c in "\n\t" else "?" for c in errors.decode(errors="replace")
    )
    ending = f"Its standard error ended with:\n{text}" if text else "Its standard error was empty."
    return f"{part}, with {mines:,} mines:\n{_grid_text(shown).decode()}{ending.rstrip()}"


class ProgramPlayer:
    """Plays tables with a program. `close` ends its processes."""

    def __init__(self, solver: Program) -> None:
        self._solver, self._is_lines = solver, solver.protocol == "lines"
        self._pipes: dict[int | None, Pipe] = {}  # by the game's index, or None for all games

    def close(self) -> None:
        """End the processes. A bot is not waited for, since CodinGame never ends its input."""
        while self._pipes:
            self._pipes.popitem()[1].close(is_patient=self._is_lines)

    def _cells(
        self, table: Table, boards: range, key: int | None, requests: bytes
    ) -> list[list[int]]:
        """What process `key` answers for each of `boards`."""
        solver, shape = self._solver, table.batch.shape
        answers: list[bytes] = []
        cells: list[list[int]] = []
        try:
            if key not in self._pipes:
                folder = solver.folder if os.path.isdir(solver.folder) else None
                self._pipes[key] = Pipe(solver.command, folder)
            try:
                longest = (1 << 16) + 32 * shape[0] * shape[1]
                self._pipes[key].ask(requests, len(boards), answers, solver.timeout, longest)
            finally:  # a line that is no move came before whatever else went wrong
                for answer in answers[: len(boards)]:
                    read = _remembered_cells if len(answer) < 10 else _flat_cells
                    cells.append(read(answer, shape, solver.protocol))
            if len(answers) > len(boards):
                raise NoAnswer("wrote more lines than it was asked for: each answer is one line")
        except (NoAnswer, OSError) as error:
            problem = _not_run(error) if isinstance(error, OSError) else str(error)
            board = boards[min(len(cells), len(boards) - 1)]
            raise StrategyError(problem, int(table.indices[board])) from None
        return cells

    def _codingame_cells(self, table: Table) -> Iterator[list[int]]:
        indices = table.indices.tolist()
        for finished in self._pipes.keys() - set(indices):
            self._pipes.pop(finished).close()
        for board, (index, view) in enumerate(zip(indices, table.batch.view(), strict=True)):
            boards = range(board, board + 1)
            if index not in self._pipes:  # a bot expects to start, and counts on a safe first click
                self._cells(table, boards, index, _codingame_request(np.full_like(view, COVERED)))
            yield from self._cells(table, boards, index, _codingame_request(view))

    def _moves(self, table: Table) -> Bools:
        if self._is_lines:
            cells = self._cells(table, range(len(table)), None, _lines_requests(table))
        else:
            cells = list(self._codingame_cells(table))
        mask = np.zeros((len(table), *table.batch.shape), dtype=bool)
        boards = np.repeat(np.arange(len(table)), list(map(len, cells)))
        mask.reshape(len(table), -1)[boards, list(chain.from_iterable(cells))] = True
        return mask

    def __call__(self, table: Table) -> Iterator[Turn]:
        try:
            yield from play_moves(self._moves, table)
        except BaseException as error:
            pipes, self._pipes = self._pipes, {}
            for pipe in pipes.values():
                pipe.close()
            if not isinstance(error, StrategyError):
                raise
            culprit = pipes.get(None if self._is_lines else error.index)
            view = table.batch.view()[table.indices.tolist().index(error.index)]
            details = _details(view, table.mines, culprit.last_errors if culprit else b"")
            raise StrategyError(error.problem, error.index, details=details) from None
        if not self._is_lines:
            self.close()
