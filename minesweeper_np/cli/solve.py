"""`solve`: the certain cells, the probabilities and the advised move of a position."""

import argparse
import json
from typing import TYPE_CHECKING, Any

import numpy as np

from minesweeper_np.cli.options import add_json_option, integer
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.engine.arrays import Bytes, Floats
from minesweeper_np.engine.codes import COVERED, FLAG, MINE
from minesweeper_np.engine.errors import MinesweeperError
from minesweeper_np.engine.views import is_covered
from minesweeper_np.formats import read_position
from minesweeper_np.solver.percents import percent

if TYPE_CHECKING:
    from minesweeper_np.solver.advice import Advice

_CERTAIN_WORDS = {0: "safe", 1: "mine"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a position: .mine, text or .npy; - is stdin")
    parser.add_argument(
        "--mines", type=integer, metavar="M", help="the total of mines (default: the file's)"
    )
    parser.add_argument(
        "--density",
        type=float,
        metavar="D",
        help="use no total, and take each covered cell for a mine with this chance "
        "(default where there is no total: 0.5, which counts all layouts alike)",
    )
    parser.add_argument(
        "--cut-edges",
        metavar="EDGES",
        help="the file is a window, and the board goes on past these edges: "
        "'all', or some of top,bottom,left,right",
    )
    parser.add_argument(
        "--trust-flags", action="store_true", help="take flags as mines, not as covered cells"
    )
    parser.add_argument(
        "--max-states",
        type=integer,
        metavar="N",
        help="the budget past which the probabilities are estimated",
    )
    parser.add_argument("--plot", metavar="FILE", help="also draw them, as .png, .svg or .pdf")
    add_legend_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    # Imported here so that --help does not load SciPy.
    from minesweeper_np.solver.advice import advice_from
    from minesweeper_np.solver.analysis import analyze_consistent
    from minesweeper_np.solver.positions import as_positions

    if args.plot is not None:
        from minesweeper_np.render.figures import check_picture_path

        check_picture_path(args.plot)
    view, mines = read_source(read_position, args.file, args)
    if args.mines is not None and args.density is not None:
        raise MinesweeperError("give either --mines or --density, not both")
    if (args.mines, args.density, args.cut_edges) != (None, None, None):
        mines = args.mines
    given = as_positions(
        view,
        mines,
        args.trust_flags,
        args.max_states,
        density=0.5 if args.density is None else args.density,
        cut_edges=args.cut_edges == "all" or args.cut_edges or False,
    )
    analysis = analyze_consistent(given)
    chances, covered = analysis.probabilities, is_covered(view)
    believed = np.where(view == FLAG, np.uint8(MINE), view) if args.trust_flags else view
    advice = advice_from(believed, mines, analysis)
    result = {
        "rows": view.shape[0],
        "cols": view.shape[1],
        "mines": mines,
        "density": given.density if mines is None else None,
        "exact": bool(analysis.exact),
        "log_layouts": float(analysis.log_layouts),
        "safe": np.argwhere(covered & (chances == 0)).tolist(),
        "certain_mines": np.argwhere(covered & (chances == 1)).tolist(),
        **_advice_fields(advice),
    }
    if args.plot is not None:
        from minesweeper_np.render.pictures import save_picture

        save_picture(args.plot, view, probabilities=chances, move=advice.move if advice else None)
    if args.json:
        print(json.dumps(result | {"probabilities": chances.tolist()}))
    else:
        print("\n".join([*_summary(result), "", *_grid(view, chances), "", *_move(result)]))


def _advice_fields(advice: "Advice | None") -> dict[str, Any]:
    if advice is None:
        return {"move": None, "risk": None, "reason": "No safe cell is left.", "candidates": []}
    candidates = [{"cell": c.cell, "risk": c.risk, "score": c.score} for c in advice.candidates]
    return {
        "move": advice.move,
        "risk": advice.risk,
        "reason": advice.reason,
        "candidates": candidates,
    }


def _cells(cells: list[Any]) -> str:
    return " ".join(f"({row}, {col})" for row, col in cells) or "none"


def _summary(result: dict[str, Any]) -> list[str]:
    quality = "exact" if result["exact"] else "ESTIMATED, as it is too tangled for the budget"
    mines = "1 mine" if result["mines"] == 1 else f"{result['mines']} mines"
    if result["mines"] is None:
        mines = f"no total, so each covered cell is a mine with chance {result['density']:g}"
    return [
        f"{result['rows']} x {result['cols']} with {mines}: {quality}",
        f"safe cells: {_cells(result['safe'])}",
        f"certain mines: {_cells(result['certain_mines'])}",
    ]


def _grid(view: Bytes, chances: Floats) -> list[str]:
    """The numbers and the chance of a mine on each other cell, under row and column labels."""
    distinct, which = np.unique(chances, return_inverse=True)
    words = [_CERTAIN_WORDS.get(chance) or percent(chance) for chance in distinct.tolist()]
    marks = np.array([*".12345678", *words])
    rows = marks[np.where(view < COVERED, view, which.reshape(view.shape) + COVERED)].tolist()
    table = [list(map(str, range(view.shape[1]))), *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    margin = len(str(len(view) - 1))
    return [
        " ".join([f"{label:>{margin}} |", *map(str.rjust, row, widths)])
        for label, row in zip(["", *range(len(view))], table, strict=True)
    ]


def _move(result: dict[str, Any]) -> list[str]:
    if result["move"] is None:
        return ["move: none", result["reason"]]
    lines = [f"move: {_cells([result['move']])}, risk {percent(result['risk'])}", result["reason"]]
    for candidate in result["candidates"]:
        cell, risk = _cells([candidate["cell"]]), percent(candidate["risk"])
        lines.append(f"  {cell:<10} risk {risk:>6}  score {candidate['score']:.4f}")
    return lines
