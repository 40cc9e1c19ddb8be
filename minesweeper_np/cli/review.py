"""`review`: the moves that mattered in one game, or a row for each of many recordings."""

import argparse
import re
import sys
from collections.abc import Iterator
from typing import Any

import minesweeper_np as ms
from minesweeper_np.cli import options, run_options
from minesweeper_np.cli.sources import add_legend_option, read_source, source
from minesweeper_np.core.atomic import replacing
from minesweeper_np.core.checks import quote
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.core.progress import progress_bar
from minesweeper_np.core.words import aligned, printable, wrapped
from minesweeper_np.formats import is_recording, read_layout, read_recording
from minesweeper_np.formats.document import decode, load
from minesweeper_np.render.figures import save_figure
from minesweeper_np.runs.files import check_result_path

_MOVE = re.compile(r"(?:(reveal|flag|chord)\s+)?(\d{1,18})(?:\.0+)?\s+(\d{1,18})(?:\.0+)?")
_COMMENT = re.compile(r"#(\s.*)?$")  # with the blank, so that a spreadsheet's #REF! is no comment
_PUNCTUATION = re.compile(r"""[\s,;()"']+""")
_COLUMNS = {  # of the table of many games: the heading and the format of each
    "source": ("file", "s"),
    "player": ("player", ".24s"),
    "result": ("result", "s"),
    "seconds": ("time", ".2f"),
    "bbbv": ("3BV", "d"),
    "bbbv_per_second": ("3BV/s", ".2f"),
    "clicks": ("clicks", "d"),
    "efficiency": ("efficiency", ".0%"),
    "guesses": ("guesses", "d"),
    "needless": ("needless", "d"),
    "lost_by": ("lost by", "s"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="one or more recordings, or one layout; - reads standard input",
    )
    parser.add_argument(
        "--moves",
        metavar="FILE",
        help="the moves made on the layout, one per line: ROW COL, flag ROW COL or chord ROW COL",
    )
    parser.add_argument(
        "--strategy", help="review the game that this strategy plays for --seed and --index"
    )
    run_options.add_program_options(parser)
    options.add_board_options(parser)
    options.add_start_option(parser)
    options.add_shape_option(parser)
    options.add_topology_option(parser)
    add_legend_option(parser)
    parser.add_argument("--all", action="store_true", help="print every move that had a risk")
    parser.add_argument(
        "--draw", metavar="PICTURE", help="draw the moves that mattered, as .png, .svg or .pdf"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write the review to a .csv or .json file"
    )
    options.add_json_option(parser)


def _read_moves(name: str) -> Iterator[tuple[str, int, int]]:
    document = load(source(name))
    for number, line in enumerate(decode(document.data).decode().splitlines(), 1):
        words = _PUNCTUATION.sub(" ", _COMMENT.sub("", line)).strip().lower()
        if move := _MOVE.fullmatch(words):
            yield move[1] or "reveal", int(move[2]), int(move[3])
        elif words not in ("", "row col", "kind row col"):
            raise FormatError(
                f"{document.name}: line {number}: a move is ROW COL, flag ROW COL or "
                f"chord ROW COL, got {quote(line)}"
            )


def _strategy_game(args: argparse.Namespace, layout: Any) -> tuple[Any, Any]:
    if args.seed is None:
        raise MinesweeperError("--strategy needs the --seed of the run")
    strategy = run_options.chosen_strategy(args, args.strategy)
    game = options.chosen_rule(args) | {"start": args.start}
    if layout is not None:
        return layout, ms.replay(strategy, layout=layout, **game)
    board = options.chosen_board(args)
    return ms.generate(1, *board, **game)[0], ms.replay(strategy, *board, **game)


def _reviewed(args: argparse.Namespace, name: str | None) -> "ms.Review":
    if name is None:
        return ms.review(*_strategy_game(args, None), topology=args.topology)
    document = load(source(name))
    if args.moves is None and args.strategy is None:
        if not is_recording(document):
            raise FormatError(
                f"{document.name} is not a recording, or it is a damaged one; if it is a layout, "
                "give its moves with --moves FILE"
            )
        return ms.review(read_recording(document), topology=args.topology)
    layout = read_source(read_layout, document, args, shape=args.shape, topology=args.topology)
    if args.strategy is not None:
        return ms.review(*_strategy_game(args, layout), topology=args.topology)
    return ms.review(layout, _read_moves(args.moves), topology=args.topology)


def _check(args: argparse.Namespace) -> None:
    if args.moves is not None and args.strategy is not None:
        raise MinesweeperError("give either --moves or --strategy, not both")
    if not args.files and args.strategy is None:
        raise MinesweeperError("give a recording, a layout with --moves, or a --strategy")
    if args.files and options.has_board_options(args):
        raise MinesweeperError("give either a file or the size of a random board, not both")
    if args.strategy is None and (args.seed is not None or args.start is not None):
        raise MinesweeperError("--seed and --start choose the game of a --strategy: leave them out")
    if args.moves == "-" and args.files == ["-"]:
        raise MinesweeperError("the layout and --moves cannot both come from standard input")
    if len(args.files) > 1 and (args.moves or args.strategy or args.draw or args.all):
        raise MinesweeperError("--moves, --strategy, --draw and --all are for one game at a time")
    if args.output is not None:
        check_result_path(args.output)


def _table(rows: list[dict[str, Any]]) -> str:
    headings, forms = zip(*_COLUMNS.values(), strict=True)
    cells = [
        ["" if row[name] is None else format(row[name], _COLUMNS[name][1]) for name in _COLUMNS]
        for row in rows
    ]
    texts = [place for place, form in enumerate(forms) if form.endswith("s")]
    return "\n".join(aligned([headings, *cells], left=texts))


def _print_one(args: argparse.Namespace, review: "ms.Review") -> None:
    from minesweeper_np.reviews.game_review import describe_move

    moves = [move for move in review.moves if move.risk] if args.all else review.key_moves()
    text = "\n\n".join([review.summary(), *map(describe_move, moves)])
    print(*("\n".join(wrapped(line)) for line in text.splitlines()), sep="\n")


def _games(args: argparse.Namespace) -> Iterator[tuple[str, "ms.Review"]]:
    """Each game with its name. Among many, a bad file is reported and costs only its own row."""
    if len(args.files) < 2:
        yield (args.files or [args.strategy])[0], _reviewed(args, (args.files or [None])[0])
        return
    problems = []
    with progress_bar(len(args.files), "games", None) as show:
        for done, name in enumerate(args.files, 1):
            try:
                yield name, _reviewed(args, name)
            except MinesweeperError as error:
                problems.append(str(error))
            except OSError as error:
                problems.append(f"{name}: {error.strerror}")
            show(done)
    for problem in problems:
        print(f"skipped: {printable(problem)}", file=sys.stderr)


def run(args: argparse.Namespace) -> None:
    from minesweeper_np.reviews import exports

    _check(args)
    games = list(_games(args))
    if not games:
        raise MinesweeperError("none of the files could be reviewed")
    rows = [exports.game_row(name, review) for name, review in games]
    if args.output is not None:  # first, so that a closed pipe cannot cost the file
        is_csv = args.output.lower().endswith(".csv")
        text = exports.csv_text(rows) if is_csv else exports.json_text(games, len(args.files) > 1)
        with replacing(args.output) as file:
            file.write(text.encode(errors="backslashreplace"))
    if args.json:
        print(exports.json_text(games, as_list=len(args.files) > 1))
    elif len(args.files) > 1:
        print(_table(rows))
    else:
        _print_one(args, games[0][1])
    if args.draw is not None:
        if not games[0][1].moves:
            raise MinesweeperError("there is nothing to draw, because no move revealed a cell")
        save_figure(args.draw, exports.draw_key_moves(games[0][1]))
    if skipped := max(len(args.files) - len(games), 0):
        raise MinesweeperError(f"{skipped} of {len(args.files)} files could not be reviewed")
