"""`solve`: the advised move of a position and its reason, then the chances of a mine."""

import argparse
import json
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, cast

import numpy as np

import minesweeper_np as ms
from minesweeper_np.cli.options import add_json_option, add_topology_option, integer
from minesweeper_np.cli.sources import add_legend_option, read_source
from minesweeper_np.core.arrays import Bytes
from minesweeper_np.core.checks import as_int
from minesweeper_np.core.errors import MinesweeperError, TooComplex
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.words import counted, percent, wrapped
from minesweeper_np.formats.reading import read_position_board
from minesweeper_np.formats.text.plain import write_layouts
from minesweeper_np.render.text import chance_grid

if TYPE_CHECKING:
    from minesweeper_np.solver.positions import GivenPositions

_MOST_LISTED = 18
_LARGEST_SOLUTION = 100  # the rows or columns that are printed
_WINDOW_NOTE = (
    ". The cells just past a cut edge are taken as covered, and a proof may name them, as in row -1"
)
_NO_MOVE = "No safe cell is left."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="the position, as .mine, text or .npy; - reads standard input"
    )
    parser.add_argument(
        "--mines",
        type=integer,
        metavar="M",
        help="the total number of mines (default: the total that the file states)",
    )
    parser.add_argument(
        "--density",
        type=float,
        metavar="D",
        help="use no total, and give each covered cell this chance of being a mine (default if "
        "there is no total: 0.5, which makes all layouts equally likely)",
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
        help="the most states that the exact solver may use; past that, the probabilities are "
        "estimated",
    )
    parser.add_argument(
        "--plot",
        metavar="FILE",
        help="also draw the probabilities and the move, as .png, .svg or .pdf",
    )
    parser.add_argument(
        "--rollouts",
        type=integer,
        metavar="N",
        help="compare the leading guesses by playing each, and then greedy, on N fitting layouts",
    )
    parser.add_argument(
        "--seed", type=integer, help="the seed of the rollouts (default: a fresh one)"
    )
    add_topology_option(parser)
    add_legend_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    # Imported here so that --help does not load SciPy.
    from minesweeper_np.solver.advice import advice_from
    from minesweeper_np.solver.analysis import analyze_consistent
    from minesweeper_np.solver.positions import as_positions

    if args.mines is not None and args.density is not None:
        raise MinesweeperError("give either --mines or --density, not both")
    cut_edges = args.cut_edges == "all" or args.cut_edges or False
    board = read_source(
        read_position_board,
        args.file,
        args,
        cut_edges=cut_edges,
        mines=args.mines,
        topology=args.topology,
    )
    cut_edges = cut_edges or board.cut_edges
    view, mines = cast(Bytes, board.view), board.mines
    if args.mines is not None and cut_edges:
        raise MinesweeperError("a window has no total of its own, so --cut-edges takes no --mines")
    if (args.mines, args.density, args.cut_edges) != (None, None, None):
        mines = args.mines
    given = as_positions(
        view,
        mines,
        args.trust_flags or board.flags_are_mines,
        args.max_states,
        density=0.5 if args.density is None else args.density,
        cut_edges=cut_edges,
        topology=args.topology,
    )
    analysis = analyze_consistent(given)
    chances, covered = analysis.probabilities, is_covered(view)
    advice = advice_from(given, analysis)
    move, proof = (advice.move, advice.proof) if advice else (None, None)
    result = {
        "rows": view.shape[0],
        "cols": view.shape[1],
        "mines": mines,
        "topology": given.topology,
        "density": given.density if mines is None else None,
        "exact": bool(analysis.exact),
        "log_layouts": float(analysis.log_layouts),
        "safe": np.argwhere(covered & (chances == 0)).tolist(),
        "certain_mines": np.argwhere(covered & (chances == 1)).tolist(),
        "solution": _only_solution(analysis),
        **_advice_fields(advice),
    }
    played = None if args.rollouts is None else _rollouts(args, view, mines, analysis, advice)
    if args.rollouts is not None:
        result["rollouts"] = played and played.summary()
    if args.plot is not None:
        ms.save_picture(
            args.plot, view, probabilities=chances, move=move, proof=proof, topology=args.topology
        )
    if args.json:
        print(json.dumps(result | {"probabilities": chances.tolist()}))
        return
    paragraphs = [
        _move(advice),
        _easier_cell(given, proof),
        [] if args.rollouts is None else _rollout_lines(played),
        chance_grid(view, chances, move, given.topology),
        _summary(result, is_window=bool(cut_edges)),
        _shown_solution(result["solution"]),
    ]
    print("\n\n".join("\n".join(lines) for lines in paragraphs if lines))


def _rollouts(
    args: argparse.Namespace,
    view: Bytes,
    mines: int | None,
    known: "ms.Analysis",
    advice: "ms.Advice | None",
) -> "ms.Comparison | None":
    """The leading guesses, played out. There is none to compare if a cell is safe."""
    games = as_int(args.rollouts, "--rollouts", 1)
    if mines is None:
        raise MinesweeperError("--rollouts needs a whole board and its total of mines (--mines)")
    if not np.isclose(ms.log_layouts(view, mines, topology=args.topology), known.log_layouts):
        raise MinesweeperError(
            "--rollouts cannot take a flag as a mine unless the numbers prove it"
        )
    if advice is None or advice.risk == 0:
        return None
    moves = [candidate.cell for candidate in advice.candidates] or [advice.move]
    return ms.rollouts(
        "greedy", view, mines, moves, games=games, seed=args.seed, topology=args.topology
    )


def _rollout_lines(played: "ms.Comparison | None") -> list[str]:
    from minesweeper_np.cli.run_options import rates_table

    if played is None:
        return ["rollouts: none, since there is no guess to make"]
    heading = f"rollouts: each move and then greedy, on the same layouts of seed {played.seed}"
    return [heading, *rates_table("move", list(played), played.results), *played.difference_lines()]


def _only_solution(analysis: "ms.Analysis") -> list[str] | None:
    """The rows of the layout, if exactly one fits."""
    if not analysis.exact or analysis.log_layouts > np.log(1.5):
        return None
    return write_layouts(analysis.probabilities == 1).decode().split()


def _shown_solution(rows: list[str] | None) -> list[str]:
    if rows is None:
        return []
    if max(len(rows), len(rows[0])) > _LARGEST_SOLUTION:
        return ["exactly one solution, which --json gives"]
    return ["exactly one solution, with * for a mine:", *rows]


def _advice_fields(advice: "ms.Advice | None") -> dict[str, Any]:
    if advice is None:
        return {"move": None, "risk": None, "reason": _NO_MOVE, "proof": None, "candidates": []}
    return {
        "move": advice.move,
        "risk": advice.risk,
        "reason": advice.reason,
        "proof": advice.proof and advice.proof.as_dict(),
        "candidates": [asdict(candidate) for candidate in advice.candidates],
    }


def _told(proof: "ms.Proof") -> list[str]:
    return [line for step in proof.sentences()[1:] for line in wrapped(step, "- ")]


def _move(advice: "ms.Advice | None") -> list[str]:
    if advice is None:
        return ["move: none", _NO_MOVE]
    if advice.proof:
        verdict = f"which is certainly safe (difficulty {advice.proof.difficulty})"
        return [f"move: {advice.move}, {verdict}", *_told(advice.proof)]
    lines = [f"move: {advice.move}, risk {percent(advice.risk)}", *wrapped(advice.reason)]
    if rivals := [f"{rival.cell} at {percent(rival.risk)}" for rival in advice.candidates[1:]]:
        lines += wrapped(", ".join(rivals), "next best: ")
    return lines


def _easier_cell(given: "GivenPositions", proof: "ms.Proof | None") -> list[str]:
    """The move is the first safe cell, and another may be easier to see."""
    from minesweeper_np.solver.proofs.proof import prove

    if proof and proof.difficulty > 1:
        with suppress(TooComplex):
            if (easiest := prove(given, None)) and easiest.difficulty < proof.difficulty:
                heading = f"easier to see: {easiest.cell} (difficulty {easiest.difficulty})"
                return [heading, *_told(easiest)]
    return []


def _listed(name: str, cells: list[list[int]]) -> list[str]:
    words = [f"({row}, {col})" for row, col in cells[:_MOST_LISTED]]
    if len(cells) > _MOST_LISTED:
        words.append(f"and {len(cells) - _MOST_LISTED:,} more, which --json lists")
    return wrapped(" ".join(words) or "none", f"{name}: ")


def _summary(result: dict[str, Any], is_window: bool) -> list[str]:
    quality = "exact" if result["exact"] else "ESTIMATED, as it is too tangled for the budget"
    total = "no total of mines" if result["mines"] is None else counted(result["mines"], "mine")
    lines = [f"{result['topology'].sized(result['rows'], result['cols'])} with {total}: {quality}"]
    if result["mines"] is None:
        lines += wrapped(
            f"each covered cell is a mine by itself with chance {result['density']:g}; change that "
            f"with --density{_WINDOW_NOTE if is_window else ', or give a total with --mines'}",
            "assumed: ",
        )
    lines += _listed("safe cells", result["safe"])
    return lines + _listed("certain mines", result["certain_mines"])
