"""`stats`: the 3BV, openings, islands and ZiNi of the layouts in files, or of random ones."""

import argparse
import json
import math
from collections.abc import Iterator
from typing import Any

from minesweeper_np.boards.statistics import Distribution, board_stats
from minesweeper_np.cli import options
from minesweeper_np.cli.generate import add_deal_options, blocks_with_progress, chosen_series
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.core.checks import is_sparse
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.topology import SQUARE, as_topology
from minesweeper_np.core.words import aligned, counted
from minesweeper_np.formats import read_stacks
from minesweeper_np.render.figures import histogram, save_figure

_USUAL_COUNT = 10_000
_TITLES = {"bbbv": "3BV", "openings": "openings", "islands": "islands"}
_ZINI_TITLES = {"zini": "ZiNi", "human_zini": "hZiNi"}
_QUICK_BOARD, _QUICK_TOTAL = 10**4, 10**7  # the cells up to which ZiNi takes a second or two

Totals = dict[str, Distribution]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="FILE",
        help="the files, links or game IDs to read; - reads standard input",
    )
    options.add_shape_option(parser)
    add_legend_option(parser)
    add_deal_options(parser, _USUAL_COUNT, "any")
    parser.add_argument(
        "--zini",
        action=argparse.BooleanOptionalAction,
        help="count ZiNi and human ZiNi, which is slow (default: only for square boards of up to "
        f"{_QUICK_BOARD:,} cells, and {_QUICK_TOTAL:,} cells in all)",
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="draw the histogram of 3BV (needs the plot extra)"
    )
    options.add_json_option(parser)


def _check_choice(args: argparse.Namespace) -> None:
    is_random = (
        options.has_board_options(args)
        or any(value is not None for value in (args.count, args.seed, args.start))
        or (args.index, args.first_click, args.no_guess) != (0, "any", False)
    )
    if args.sources and is_random:
        raise MinesweeperError("give either files or the options of random boards, not both")
    if not args.sources and not options.has_board_options(args):
        raise MinesweeperError("give files, or --preset NAME, or --rows R --cols C --mines M")
    if not args.sources and args.shape:
        raise MinesweeperError("--shape is for files; random boards take --rows and --cols")


def _new_totals(args: argparse.Namespace, shapes: list[tuple[int, ...]]) -> Totals:
    """An empty distribution for each figure that is wanted of stacks with these shapes."""
    is_quick = sum(map(math.prod, shapes)) <= _QUICK_TOTAL and all(
        math.prod(shape[-2:]) <= _QUICK_BOARD for shape in shapes
    )
    has_zini = is_quick and as_topology(args.topology) == SQUARE if args.zini is None else args.zini
    return {name: Distribution() for name in (*_TITLES, *(_ZINI_TITLES if has_zini else ()))}


def _title(name: str) -> str:
    return (_TITLES | _ZINI_TITLES).get(name, name)


def _measure(layouts: Any, totals: Totals, topology: str) -> dict[str, Any]:
    stats = board_stats(layouts, topology=topology)
    for name, distribution in totals.items():
        distribution.add(getattr(stats, name))
    return {name: getattr(stats, name) for name in totals}


def _records(
    name: str, stacks: list[Any], totals: Totals, topology: str
) -> Iterator[dict[str, Any]]:
    """One for each layout of a source."""
    number = 0
    for layouts in stacks:
        measures = _measure(layouts, totals, topology)
        if is_sparse(layouts):
            columns = [[layouts.nnz], *([value] for value in measures.values())]
        else:
            columns = [each.tolist() for each in (layouts.sum(axis=(1, 2)), *measures.values())]
        rows, cols = layouts.shape[-2:]
        for values in zip(*columns, strict=True):
            place = {"source": name, "layout": number, "rows": rows, "cols": cols}
            yield place | dict(zip(("mines", *measures), values, strict=True))
            number += 1


def _print_summary(totals: Totals) -> None:
    rows = [["", "mean", "std", "min", "median", "max"]]
    for name, distribution in totals.items():
        summary = distribution.summary()
        moments = [f"{summary[key]:.2f}" for key in ("mean", "std")]
        ranks = [f"{summary[key]:.15g}" for key in ("min", "median", "max")]
        rows.append([_title(name), *moments, *ranks])
    print(*aligned(rows), sep="\n")


def _print_json(head: dict[str, Any], totals: Totals) -> None:
    print(json.dumps(head | {name: each.summary() for name, each in totals.items()}))


def _plot(path: str | None, totals: Totals, title: str) -> None:
    """Called before anything is printed, since a reader such as `head` may end the run there."""
    if path is not None:
        save_figure(path, histogram(totals["bbbv"].histogram(), title=f"3BV of {title}"))


def _report_files(args: argparse.Namespace) -> None:
    known = {"shape": args.shape, "topology": args.topology}
    read = [(name, read_source(read_stacks, name, args, **known)) for name in args.sources]
    totals = _new_totals(args, [layouts.shape for _, stacks in read for layouts in stacks])
    records = [
        record for name, stacks in read for record in _records(name, stacks, totals, args.topology)
    ]
    if not records:
        raise MinesweeperError(f"there is no layout in {', '.join(args.sources)}")
    title = counted(len(records), "layout")
    _plot(args.plot, totals, title)
    if args.json:
        _print_json({"count": len(records), "layouts": records}, totals)
        return
    head = list(map(_title, records[0]))
    rows = [head, *(list(map(str, record.values())) for record in records)]
    print(*aligned(rows), sep="\n")
    if len(records) > 1:
        print(f"\n{title}")
        _print_summary(totals)


def _report_random(args: argparse.Namespace) -> None:
    series = chosen_series(args, _USUAL_COUNT)
    totals = _new_totals(args, [(series.count, *series.deal.shape)])
    for block in blocks_with_progress(series):
        _measure(block, totals, args.topology)
    kind = "no-guess layout" if series.no_guess else "random layout"
    size, mines = series.deal.topology.sized(*series.deal.shape), series.deal.mines
    title = f"{counted(series.count, kind)} of {size} with {mines:,} mines"
    _plot(args.plot, totals, title)
    if args.json:
        _print_json(series.summary(), totals)
    else:
        print(f"{title} (seed {series.deal.seed}, first click {series.deal.first_click})")
        _print_summary(totals)


def run(args: argparse.Namespace) -> None:
    _check_choice(args)
    report = _report_files if args.sources else _report_random
    report(args)
