"""The entry point. Only the module of the command that was asked for is imported.

A command is a module here with `add_arguments(parser)` and `run(args)`, which may return an exit
status.
"""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from minesweeper_np import __version__
from minesweeper_np.core.errors import MinesweeperError

PROGRAM = "minesweeper-np"
COMMANDS = {
    "simulate": "play many games with a strategy and report its win rate",
    "compare": "play several strategies on the same boards",
    "solve": "give the mine probabilities and the best move of a position",
    "review": "go through a game, and show the moves that mattered",
    "play": "play in a browser",
    "generate": "make random layouts",
    "positions": "write a data set of positions, with their probabilities, moves and proofs",
    "stats": "give the 3BV, openings and islands of layouts",
    "reveal": "click on a board of any size and print a window of it",
    "click": "click on a board of M, E, B and digits, and print it",
    "convert": "turn a layout or a position into another format",
    "render": "draw a layout, a position or a saved game",
}
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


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
        command = import_module(f"{__package__}.{argv[0]}")
        parser = _Parser(prog=f"{PROGRAM} {argv[0]}", description=COMMANDS[argv[0]])
        command.add_arguments(parser)
        return command.run(_parsed(parser, argv[1:])) or 0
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
    print(f"{PROGRAM}: {line}\n{details}".rstrip("\n"), file=sys.stderr)
    return BAD_INPUT


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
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
