"""The files that a command reads and writes.

Every command gives its file arguments one of the names below. So patterns are expanded, and an
output that would destroy something is refused, in one place and before any work is done.
"""

import argparse
import logging
import os
import stat
import sys
from collections.abc import Callable, Iterator
from glob import glob
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from minesweeper_np.core.atomic import check_no_checkpoint, is_stream, named_descriptor
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.words import printable

if TYPE_CHECKING:
    from minesweeper_np.formats.document import Document, Source

INPUTS = ("file", "files", "source", "sources", "layout", "layouts", "moves")
OUTPUTS = ("output", "target", "plot", "draw", "save")
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1

_Found = TypeVar("_Found")


def expand_patterns(args: argparse.Namespace) -> None:
    """Expand `*.avf` and the like in each list of inputs, since not every shell does."""
    for argument in INPUTS:
        if isinstance(names := getattr(args, argument, None), list):
            setattr(args, argument, [match for name in names for match in _matches(name)])


def _matches(name: str) -> list[str]:
    if os.path.lexists(name):
        return [name]
    # Brackets may be a part of a folder's name. What matches nothing may be a link or a game ID.
    return sorted(glob(name.replace("[", "[[]")) or glob(name)) or [name]


def _given(args: argparse.Namespace, arguments: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for argument in arguments:
        value = getattr(args, argument, None)
        names = value if isinstance(value, list) else [value]
        yield from ((argument, name) for name in names if isinstance(name, str))


def _identity(path: str | int) -> object:
    """What all the names of one file share. A pipe or a device shares it with nothing."""
    try:
        status = os.stat(path)
    except OSError:  # it is yet to be made
        return os.path.normcase(os.path.realpath(path)) if isinstance(path, str) else object()
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else object()


def _is_saved_game(path: str) -> bool:
    from minesweeper_np.formats.saved_game import is_saved_game

    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return is_saved_game(file.read(8))


def _check_writable(path: str) -> None:
    folder = os.path.dirname(os.path.realpath(path))
    has_place = is_stream(path) or (os.path.isdir(folder) and os.access(folder, os.W_OK))
    if not has_place or os.path.isdir(path or os.curdir):
        raise MinesweeperError(f"{path} cannot be written: it must be a file in a writable folder")


def check_outputs(args: argparse.Namespace) -> None:
    """Refuse an output that cannot be written, or is an input, a checkpoint or another output."""
    read = {_identity(_STANDARD_INPUT if name == "-" else name) for _, name in _given(args, INPUTS)}
    written = {_identity(name): "the checkpoint" for _, name in _given(args, ("checkpoint",))}
    if read & written.keys():
        raise MinesweeperError(f"{args.checkpoint} is being read, so it cannot be the checkpoint")
    for argument, name in _given(args, OUTPUTS):
        if name == "-" and argument != "save":
            continue
        _check_writable(name)
        check_no_checkpoint(name)
        identity = _identity(name)
        if identity in read and not (argument == "save" and _is_saved_game(name)):
            raise MinesweeperError(f"{name} is being read, and is kept: write to another file")
        if identity == _identity(_STANDARD_OUTPUT) and named_descriptor(name) is None:
            written[identity] = "standard output"
        if identity in written:
            raise MinesweeperError(
                f"{name} is also {written[identity]}: each needs a file of its own"
            )
        written[identity] = f"the file of --{argument}"
    for _, name in _given(args, ("plot", "draw")):
        from minesweeper_np.render.figures import check_picture_path

        check_picture_path(name)


def source(text: str) -> "Source":
    """Standard input for `-`; otherwise `text`, which is a path, a link or a game ID."""
    if text != "-":
        return text
    if sys.stdin is None:
        raise MinesweeperError("standard input is closed")
    return getattr(sys.stdin, "buffer", sys.stdin)


def standard_output(format: str) -> BinaryIO:
    """Where a board goes in place of a file. A terminal gets no binary format."""
    from minesweeper_np.formats.writing import BINARY_FORMATS

    if format in BINARY_FORMATS and sys.stdout.isatty():
        raise MinesweeperError(f"the {format} format is binary: give a file, or redirect stdout")
    return sys.stdout.buffer


def add_legend_option(parser: argparse.ArgumentParser) -> None:
    """`--legend`, which `read_source` passes on to the reader."""
    parser.add_argument(
        "--legend",
        action="append",
        metavar="MEANING=MARK,...",
        help="what the characters of a written board mean, as in 'covered=.,mine=b'; the meanings "
        "are covered, zero, safe, mine and flag (default: the reading that fits the numbers)",
    )


class _NotePrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"note: {printable(record.getMessage())}", file=sys.stderr)


def read_source(
    read: Callable[..., _Found], name: "str | Document", args: argparse.Namespace, **options: Any
) -> _Found:
    """Call a reader on a source from the command line, and print its notes on standard error."""
    if args.legend:
        options["legend"] = ",".join(args.legend)
    logger, printer = logging.getLogger("minesweeper_np.formats"), _NotePrinter()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(printer)
    try:
        return read(source(name) if isinstance(name, str) else name, **options)
    finally:
        logger.removeHandler(printer)
        logger.setLevel(level)
