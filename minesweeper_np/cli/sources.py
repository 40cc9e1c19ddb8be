"""What the commands take where they ask for a board."""

import argparse
import logging
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.formats.document import Document, Source

_Found = TypeVar("_Found")


def source(text: str) -> Source:
    """Standard input for `-`; otherwise `text`, which is a path, a link or a game ID."""
    if text != "-":
        return text
    if sys.stdin is None:
        raise MinesweeperError("standard input is closed")
    return getattr(sys.stdin, "buffer", sys.stdin)


def add_legend_option(parser: argparse.ArgumentParser) -> None:
    """`--legend`, which `read_source` passes on to the reader."""
    parser.add_argument(
        "--legend",
        action="append",
        metavar="MEANING=MARK,...",
        help="what the characters of a written board mean, as in 'covered=.,mine=b'; the meanings "
        "are covered, zero, safe, mine and flag (default: the reading that fits the numbers)",
    )


def read_source(
    read: Callable[..., _Found], name: str | Document, args: argparse.Namespace, **options: Any
) -> _Found:
    """Call a reader on a source from the command line, and print its notes on standard error."""
    if args.legend:
        options["legend"] = ",".join(args.legend)
    logger, printer = logging.getLogger("minesweeper_np.formats"), logging.StreamHandler()
    printer.setFormatter(logging.Formatter("note: %(message)s"))
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(printer)
    try:
        return read(source(name) if isinstance(name, str) else name, **options)
    finally:
        logger.removeHandler(printer)
        logger.setLevel(level)
