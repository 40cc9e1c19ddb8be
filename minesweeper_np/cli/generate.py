"""`generate`: random layouts, to standard output or a file.

Text, tables and `.npy` are written block by block, so their number is bounded by the disk alone.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO, Any

import numpy as np

from minesweeper_np.boards.generation import METHODS, Series
from minesweeper_np.cli import options
from minesweeper_np.cli.sources import standard_output
from minesweeper_np.core.arrays import Bools
from minesweeper_np.core.atomic import replacing
from minesweeper_np.core.checks import as_int, check_dense_size
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.progress import progress_bar
from minesweeper_np.formats import write_layout
from minesweeper_np.formats.board import sparse_layout
from minesweeper_np.formats.text.plain import write_layouts
from minesweeper_np.formats.writing import LAYOUT_FORMATS, format_of, topology_line

_STREAMED_FORMATS = ("txt", "csv", "tsv", "npy")
_SPARSE_FORMATS = ("npz", "coordinates")


def add_deal_options(parser: argparse.ArgumentParser, count: int, first_click: str) -> None:
    """The options that `chosen_series` reads."""
    options.add_board_options(parser, first_click=first_click)
    options.add_topology_option(parser)
    options.add_start_option(parser)
    parser.add_argument(
        "-n",
        "--count",
        type=options.integer,
        metavar="N",
        help=f"how many layouts to make (default: {count:,})",
    )
    parser.add_argument(
        "--no-guess",
        action="store_true",
        help="make only layouts that can be cleared from --start without a guess",
    )
    parser.add_argument(
        "--method",
        choices=METHODS,
        default="uniform",
        help="how --no-guess makes its layouts; repair also reaches dense and huge boards "
        "(default: uniform)",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_deal_options(parser, 1, "safe")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help="the file to write (default: standard output)",
    )
    parser.add_argument(
        "--to",
        choices=LAYOUT_FORMATS,
        help="the format to write (default: chosen by the ending of FILE, or txt for standard "
        "output)",
    )
    options.add_json_option(parser)


def chosen_series(args: argparse.Namespace, count: int) -> Series:
    """The layouts that the options ask for: `count` of them, unless they say."""
    count = count if args.count is None else as_int(args.count, "--count", 1)
    return Series.of(options.chosen_deal(args), count, args.start, args.no_guess, args.method)


def blocks_with_progress(series: Series, *, shown: bool = True) -> Iterator[Bools]:
    """`series.blocks()`, with a bar on standard error if that is a terminal."""
    with progress_bar(series.count, "boards", None if shown else False) as show:
        done = 0
        for block in series.blocks():
            yield block
            show(done := done + len(block))


def _stream(file: IO[bytes], series: Series, format: str) -> None:
    file.write(topology_line(series.deal.topology, format))
    if format == "npy":
        shape = series.count, *series.deal.shape
        header = {"descr": "|b1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
    for number, block in enumerate(blocks_with_progress(series, shown=not file.isatty())):
        if format == "npy":
            file.write(block.tobytes())
        else:
            file.write(b"\n" if number else b"")
            write_layout(file, block, format=format)


def _whole(series: Series, format: str) -> Any:
    """What goes to a format that is written in one piece."""
    if format != "json" and series.count > 1:
        raise MinesweeperError(
            f"the {format} format holds one layout, not {series.count:,}; these hold many: "
            f"{', '.join(_STREAMED_FORMATS)}, json"
        )
    if format in _SPARSE_FORMATS and not series.no_guess:
        return sparse_layout(series.deal.shape, series.first_mines())
    return series.stack()


def _write(series: Series, output: str, format: str) -> None:
    stdout = standard_output(format) if output == "-" else None
    topology_line(series.deal.topology, format)  # refused before any work
    if format not in _SPARSE_FORMATS:
        check_dense_size(series.deal.shape, "a larger board goes to .npz, or --to coordinates")
    if format not in _STREAMED_FORMATS:
        write_layout(
            stdout or output, _whole(series, format), format=format, topology=series.deal.topology
        )
        return
    with nullcontext(stdout) if stdout else replacing(output) as file:
        _stream(file, series, format)


def _as_lines(layouts: Bools) -> list[list[str]]:
    return [text.split() for text in write_layouts(layouts).decode().split("\n\n")]


def run(args: argparse.Namespace) -> None:
    series, to_stdout = chosen_series(args, 1), args.output == "-"
    summary = series.summary()
    if not (args.json and to_stdout):
        _write(series, args.output, args.to or ("txt" if to_stdout else format_of(args.output)))
    elif args.to:
        raise MinesweeperError("--json and --to cannot share stdout: give -o FILE")
    else:
        summary["layouts"] = _as_lines(series.stack())
    if args.json:
        print(json.dumps(summary))
    elif args.seed is None:
        print(f"seed {series.deal.seed}", file=sys.stderr)
