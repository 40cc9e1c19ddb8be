"""Solvers in any language, as programs that read positions and write moves.

docs/programs.md gives the two protocols. This module turns views into their text, and answers into
moves. `processes` does the asking.
"""

import functools
import hashlib
import json
import logging
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path

import numpy as np

from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import as_choice, as_path, quote
from minesweeper_np.core.codes import COVERED, PRESETS, Shape
from minesweeper_np.core.deal import Deal
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import printable
from minesweeper_np.engine.batch.games import PASS
from minesweeper_np.play.pipes import NoAnswer
from minesweeper_np.play.processes import Fail, Processes, grid_text
from minesweeper_np.play.strategy import Strategy
from minesweeper_np.play.table import GIVE_UP, Player, Table

USUAL_TIMEOUT, MAX_TIMEOUT = 10, 1_000_000
_SCRIPTS = (
    *(".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".wasm", ".jar", ".java", ".dll"),
    *(".rb", ".pl", ".php", ".lua", ".jl", ".r", ".sh"),
)
_FIRST_TURNS = 2  # that a bot is asked for before a run, to see where it starts
_LOG = logging.getLogger("minesweeper_np.simulation")


@dataclass(frozen=True, eq=False)
class Program(Strategy):
    """A program of the line protocol. One process serves all the games of a worker."""

    command: tuple[str, ...]  # with the full path of the executable
    folder: str  # where it runs, so that paths among its arguments hold on any worker
    timeout: float

    holds_processes, known_by = True, "program, or its arguments,"
    protocol = "lines"
    answer_form = "one or more pairs `row col`"
    chunk_games = 256

    def playing(self) -> AbstractContextManager[Player]:
        return closing(Processes(self))

    def identity(self) -> str:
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

    def variables(self) -> dict[str, str]:
        """What is added to its environment."""
        return {}

    @staticmethod
    def pairs_in(answer: bytes) -> list[bytes]:
        """The words of an answer that name cells to reveal, with each row before its column."""
        return answer.split()

    def read(self, answer: bytes, shape: Shape) -> list[int]:
        """The flat cells that an answer reveals."""
        return (_remembered_cells if len(answer) < 10 else _flat_cells)(answer, shape, self)

    def cells(self, processes: Processes, table: Table) -> list[list[int]]:
        """The flat cells that it reveals on each board."""
        (rows, cols), grids = table.shape, grid_text(views := table.batch.view())
        heading, size = b"%d %d %d %%d\n%%s" % (rows, cols, table.mines), rows * (cols + 1)
        draws = (table.streams.random() * 2**32).astype(np.int64).tolist()
        requests = [heading % (d, grids[n * size : (n + 1) * size]) for n, d in enumerate(draws)]
        cells: list[list[int]] = []
        while (done := len(cells)) < len(table):  # after a forfeit, a new process takes the rest
            rest = requests[done:], views[done:], table.mines, table.indices[done:]
            cells += processes.ask(None, *rest, fail=table.fail)
        return cells


class CodinGameBot(Program):
    """A bot for CodinGame's Minesweeper. Each game has a process of its own."""

    protocol = "codingame"
    answer_form = "`col row`"
    makes_first_click = True
    chunk_games = 8

    def check_boards(self, deal: Deal) -> None:
        deal.topology.require_square("the CodinGame protocol")
        if deal.shape != PRESETS["expert"].shape or deal.first_click not in ("opening", None):
            raise MinesweeperError(
                'a CodinGame bot plays 16 rows by 30 columns with first_click="opening" (--preset '
                f"expert --first-click opening), got {deal.shape} and {deal.first_click!r}"
            )

    def variables(self) -> dict[str, str]:
        preload = json.dumps(str(Path(__file__).with_name("codingame.cjs")), ensure_ascii=False)
        return {"NODE_OPTIONS": f"{os.environ.get('NODE_OPTIONS', '')} --require {preload}"}

    @staticmethod
    def pairs_in(answer: bytes) -> list[bytes]:
        return answer.split()[:2][::-1]  # any further pairs are flags

    def _cell(
        self, processes: Processes, view: Bytes, mines: int, index: int, fail: Fail | None = None
    ) -> int:
        rows = grid_text(view).replace(b"0", b".").decode().splitlines()
        request = "".join([" ".join(row) + "\n" for row in rows]).encode()
        return processes.ask(index, [request], view[None], mines, np.array([index]), fail)[0][0]

    def wanted_start(self, deal: Deal) -> tuple[int, int]:
        covered, answers = np.full(deal.shape, COVERED, np.uint8), set()
        for _ in range(_FIRST_TURNS):
            with closing(Processes(self)) as processes:
                cell = self._cell(processes, covered, deal.mines, deal.index)
            answers.add(start := divmod(cell, deal.shape[1]))
        if len(answers) > 1:
            raise MinesweeperError(
                f"the first click of {printable(self.name)} varies, and a run has one for all its "
                f"games: choose it, as in --start {start[0]} {start[1]}"
            )
        return start

    def cells(self, processes: Processes, table: Table) -> list[list[int]]:
        indices, cells = table.indices.tolist(), []
        processes.close(but=indices)
        for index, view, first in zip(
            indices, table.batch.view(), table.firsts[table.places], strict=True
        ):
            game = table.mines, index, table.fail
            if index not in processes.pipes:  # a bot expects to make the first click
                if (asked := self._cell(processes, np.full_like(view, COVERED), *game)) < 0:
                    cells.append([asked])
                    continue
                if first not in (asked, PASS) and not processes.has_warned:
                    processes.has_warned = True
                    _LOG.warning(
                        "%s asks for its first click elsewhere than the run makes it, which may "
                        "cost it games. To start where it asks, give --start %d %d.",
                        *(printable(self.name), *divmod(asked, table.shape[1])),
                    )
            cells.append([self._cell(processes, view, *game)])
        return cells


PROTOCOLS = {kind.protocol: kind for kind in (Program, CodinGameBot)}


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
    return PROTOCOLS[protocol](shlex.join(words), full, os.getcwd(), float(timeout))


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
    return replace(program(words, protocol=protocol, timeout=timeout), name=text, text=text)


def _flat_cells(answer: bytes, shape: Shape, solver: Program) -> list[int]:
    if answer.strip().lower() == b"giveup":
        return [GIVE_UP]
    words, cells = solver.pairs_in(answer), []
    if words and len(words) % 2 == 0 and b"".join(words).isdigit():
        for row, col in zip(words[::2], words[1::2], strict=True):
            if len(row) + len(col) > 40 or int(row) >= shape[0] or int(col) >= shape[1]:
                break
            cells.append(int(row) * shape[1] + int(col))
        else:
            return cells
    raise NoAnswer(
        f"answered {quote(answer.decode(errors='replace'))}, which is no move: it must be "
        f"{solver.answer_form}, counted from 0, on a board of {shape[0]} rows and {shape[1]} "
        "columns"
    )


_remembered_cells = functools.lru_cache(1 << 12)(_flat_cells)  # for answers of one cell
