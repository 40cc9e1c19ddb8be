"""The entry point. Only the module of the command that was asked for is imported.

A command is a module here with `add_arguments(parser)` and `run(args)`, which may return an exit
status.
"""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from importlib import import_module
from typing import Any, NoReturn, TextIO

from minesweeper_np import __version__
from minesweeper_np.core.atomic import stops_as_interrupts
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import printable

PROGRAM = "minesweeper-np"
COMMANDS = {
    "simulate": "play many games with a strategy and report its win rate",
    "compare": "play several strategies on the same boards",
    "solve": "give the mine probabilities and the best move of a position",
    "review": "go through a game, and show the moves that mattered",
    "play": "play in a browser",
    "generate": "make random layouts",
    "positions": "write a data set of positions, with their probabilities, moves and proofs",
    "leaderboard": "rank language models by the logs of their Inspect runs",
    "stats": "give the 3BV, openings and islands of layouts",
    "reveal": "click on a board of any size and print a window of it",
    "click": "click on a board of M, E, B and digits, and print it",
    "convert": "turn a layout or a position into another format",
    "render": "draw a layout, a position or a saved game",
}
BAD_INPUT, SIGNALLED, INTERRUPTED, PIPE_CLOSED = 2, 128, 130, 141
_UNUSUAL = re.compile(r"[^\n\t -~]+")


def _shown(text: str) -> str:
    """Lines of text, with nothing in them that a terminal would obey."""
    return _UNUSUAL.sub(lambda found: printable(found[0]), text)


class _PlainOutput:
    """Standard output, on which no name can steer the terminal or fail to be encoded."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")

    def write(self, text: str) -> int:
        return self._stream.write(_shown(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        message = message.replace("' -", "'-")  # without the blank of `_parsed`
        raise MinesweeperError(f"{message} (see {self.prog} --help)")


def _unguarded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unguarded, value))
    return re.sub(r"^ (?=-\d)", "", value) if isinstance(value, str) else value


def _parsed(parser: _Parser, words: Sequence[str]) -> argparse.Namespace:
    """A blank goes before each word like the slice `-3:`, which would be taken for an option."""
    args = parser.parse_intermixed_args([re.sub(r"^(?=-\d)", " ", word) for word in words])
    return argparse.Namespace(**{name: _unguarded(value) for name, value in vars(args).items()})


def _run(argv: Sequence[str]) -> int:
    if argv and argv[0] in COMMANDS:
        from minesweeper_np.cli import sources

        command = import_module(f"{__package__}.{argv[0]}")
        parser = _Parser(prog=f"{PROGRAM} {argv[0]}", description=COMMANDS[argv[0]])
        command.add_arguments(parser)
        args = _parsed(parser, argv[1:])
        sources.expand_patterns(args)
        sources.check_outputs(args)
        return command.run(args) or 0
    parser = _Parser(prog=PROGRAM, description="A fast Minesweeper engine, solver and simulator.")
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv)
    parser.error("give a command")


def _refuse(message: str, details: str = "") -> int:
    """Print one line, and then the `details` that end the message, such as a board, as they are."""
    line = " ".join(message.removesuffix(details).splitlines())
    with suppress(OSError):  # the terminal may be gone
        print(_shown(f"{PROGRAM}: {line}\n{details}").rstrip("\n"), file=sys.stderr)
    return BAD_INPUT


def _warn(message: Warning | str, kind: type[Warning], file: str, line: int, *_: object) -> None:
    print(_shown(warnings.formatwarning(message, kind, file, line)), end="", file=sys.stderr)


def _status(argv: Sequence[str]) -> int:
    try:
        status = _run(argv)
        sys.stdout.flush()
    except MinesweeperError as error:
        return _refuse(str(error), getattr(error, "details", ""))
    except BrokenPipeError:
        # Python flushes again on its way out, and would complain of the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _refuse("there is not enough memory for this")
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    output: Any = _PlainOutput(sys.stdout or io.TextIOWrapper(io.BytesIO()))  # it may be closed
    with stops_as_interrupts() as stops, redirect_stdout(output), warnings.catch_warnings():
        warnings.showwarning = _warn  # type: ignore[assignment]
        status = _status(sys.argv[1:] if argv is None else argv)
    return SIGNALLED + stops[0] if stops else status
