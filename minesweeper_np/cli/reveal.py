"""`minesweeper-np reveal`: clicks on a `Game` of any size, and what logic then opens."""

import argparse
import json
import sys
import time
from importlib import import_module
from typing import Any

import minesweeper_np as ms
from minesweeper_np.cli import options
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.core.checks import as_cell, check_dense_size
from minesweeper_np.core.codes import DEDUCTION_LEVELS, STORAGES
from minesweeper_np.core.errors import MinesweeperError
from minesweeper_np.core.windows import Window, as_window, shape_of
from minesweeper_np.game import Game, deduce_game
from minesweeper_np.render.text import view_text

_USUAL_WINDOW, _HEXAGON_WINDOW = (20, 60), (20, 30)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "clicks", metavar="ROW COL", type=options.integer, nargs="+", help="the cells to reveal"
    )
    options.add_board_options(parser)
    options.add_topology_option(parser)
    parser.add_argument(
        "--layout", metavar="FILE", help="play on the layout in this file; - reads standard input"
    )
    options.add_shape_option(parser)
    add_legend_option(parser)
    parser.add_argument(
        "--storage",
        choices=STORAGES,
        default="auto",
        help="keep the board as a dense array or as a list of its mines (default: auto, which "
        "chooses by the size and the mines)",
    )
    parser.add_argument(
        "--deduce", action="store_true", help="after the clicks, open every certainly safe cell"
    )
    parser.add_argument(
        "--level",
        choices=DEDUCTION_LEVELS,
        help="what --deduce may use: one number at a time, all the numbers together, or the total "
        "of mines too (default: total)",
    )
    options.add_window_option(parser, "the part to print (default: the area around the last click)")
    parser.add_argument(
        "--save",
        metavar="FILE",
        help="save the game to a file that Game.load and the render command can read",
    )
    options.add_json_option(parser)


def _new_game(args: argparse.Namespace) -> Game:
    if args.layout is None:
        if args.shape:
            raise MinesweeperError("--shape is for --layout; random boards take --rows and --cols")
        return Game(*options.chosen_board(args), storage=args.storage, **options.chosen_rule(args))
    has_rule = (args.seed, args.index, args.first_click) != (None, 0, "safe")
    if options.has_board_options(args) or has_rule:
        raise MinesweeperError("--layout gives the board: leave out the options of random boards")
    known = {"shape": args.shape, "topology": args.topology}
    layout = read_source(ms.read_layout, args.layout, args, **known)
    return Game.from_layout(layout, topology=args.topology, storage=args.storage)


def _window(asked: list[slice] | None, game: Game, centre: tuple[int, int]) -> Window:
    if asked is None:
        asked, usual = [], _HEXAGON_WINDOW if game.topology.is_hexagonal else _USUAL_WINDOW
        for middle, size, side in zip(centre, usual, game.shape, strict=True):
            start = max(min(middle - size // 2, side - size), 0)
            asked.append(slice(start, start + size))
    window = as_window(tuple(asked), game.shape)
    check_dense_size(shape_of(window), "ask for a smaller --window")
    return window


def _deduce(game: Game, level: str) -> dict[str, Any]:
    deduced, exact = deduce_game(game, level, progress=sys.stderr.isatty())
    return {"level": level, "deduced": deduced, "exact": exact}


def _print_summary(summary: dict[str, Any], board: str) -> None:
    rows, cols = summary["shape"]
    (top, bottom), (left, right) = summary["window"]
    seed = "" if summary["seed"] is None else f", seed {summary['seed']}"
    print(f"board   {rows:,} x {cols:,}, {summary['mines']:,} mines, {summary['storage']}{seed}")
    print(f"opened  {summary['opened']:,} cells")
    if "deduced" in summary:
        covered = rows * cols - summary["mines"] - summary["opened"]
        print(
            f"logic   opened {summary['deduced']:,} of them at level {summary['level']}, "
            f"and leaves {covered:,} safe cells covered"
        )
        if not summary["exact"]:
            print("        part of the board was too tangled to solve, so more may be certain")
    print(f"status  {summary['status']}")
    print(f"time    {summary['seconds']:.3f} s")
    print(f"window  {top}:{bottom} {left}:{right}")
    print(board)


def run(args: argparse.Namespace) -> None:
    pairs = options.paired(args.clicks)
    if args.level and not args.deduce:
        raise MinesweeperError("--level sets what --deduce may use, so it needs --deduce too")
    game = _new_game(args)
    clicks = [as_cell(pair, game.shape) for pair in pairs]
    window = _window(args.window, game, clicks[-1])
    for module in ("scipy.ndimage", "scipy.sparse.csgraph"):  # loading is no part of the time
        import_module(module)
    if args.deduce:
        import_module("minesweeper_np.deduction.mid_game")
    start = time.perf_counter()
    for row, col in clicks:
        game.reveal(row, col)
    logic = _deduce(game, args.level or "total") if args.deduce else {}
    seconds = time.perf_counter() - start
    if args.save:
        game.save(args.save)
    view = game.view(*window)
    summary = {
        "shape": game.shape,
        "mines": game.mines,
        "topology": game.topology,
        "storage": game.storage,
        "seed": game.seed,
        "index": game.index,
        "opened": game.opened,
        **logic,
        "status": game.status.name.lower(),
        "seconds": seconds,
        "window": [(span.start, span.stop) for span in window],
        "view": view_text(view).split(),
    }
    if args.json:
        print(json.dumps(summary))
    else:
        _print_summary(summary, view_text(view, game.topology))
