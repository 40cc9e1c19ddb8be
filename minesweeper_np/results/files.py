"""Result files: one table with a row a game, as CSV or as JSON.

The settings are columns like the others, so pandas opens either file with no options, and the
results of a sweep or a comparison are just more rows. JSON holds the table by columns, and gives a
setting once where all rows share it.
"""

import csv
import io
import itertools
import json
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from minesweeper_np.atomic import replacing
from minesweeper_np.engine.arrays import Array
from minesweeper_np.engine.checks import as_int, as_ints, quote
from minesweeper_np.engine.errors import FormatError, MinesweeperError
from minesweeper_np.results.checkpoints import is_checkpoint, read_checkpoint
from minesweeper_np.results.result import FilePath, Result
from minesweeper_np.results.settings import Settings

FORMAT_VERSION = 1
_OF_GAME = ("index", "won", "opened", "bbbv", "guesses")
_OF_RUN = (
    *("strategy", "rows", "cols", "mines", "seed", "first_index", "planned_games", "first_click"),
    *("start_row", "start_col", "layouts", "version", "estimated_in_run", "format_version"),
)
_TEXTS = ("strategy", "first_click", "layouts", "version")
_ESCAPED = ("=", "+", "-", "@", "\t", "\r", "'")  # a spreadsheet runs text that starts so
# Names that a spreadsheet or pandas would take for a number, a date, a truth or a blank.
_NO_TEXT = re.compile(
    r"[\d\s.,:/%$()+-]+(e[+-]?\d+)?|true|false|none|null|n/?a|nan|inf|#.*", re.IGNORECASE
)
_TRUTHS = {"true": 1, "false": 0, "1": 1, "0": 0}
_ROWS_AT_ONCE = 1 << 14


def check_result_path(path: FilePath) -> None:
    """Refuse an ending that names no result format."""
    if Path(path).suffix.lower() not in (".csv", ".json"):
        raise FormatError(f"a result file must end in .csv or .json, got {str(path)!r}")


def _run_values(result: Result) -> dict[str, Any]:
    extra = {"estimated_in_run": result.estimated, "format_version": FORMAT_VERSION}
    return {**result.settings.fields(), **extra}


def _blocks(result: Result, name: str) -> Iterator[list[Any]]:
    """A column's values as short lists, so that writing takes little memory."""
    column, value = result.columns().get(name), _run_values(result).get(name)
    for low in range(0, result.games, _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, result.games - low)
        yield [value] * size if column is None else column[low : low + size].tolist()


def _csv_cell(name: str, value: Any) -> Any:
    """A value, behind an apostrophe where it is text that would not stay so."""
    if not isinstance(value, str):
        return value
    is_misread = value.startswith(_ESCAPED) or (name == "strategy" and _NO_TEXT.fullmatch(value))
    return f"'{value}" if is_misread else value


def _csv_line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _csv_text(results: list[Result]) -> Iterator[str]:
    yield _csv_line(_OF_GAME + _OF_RUN)
    for result in results:
        values = _run_values(result)
        ending = _csv_line(_csv_cell(name, values[name]) for name in _OF_RUN)
        for block in zip(*(_blocks(result, name) for name in _OF_GAME), strict=True):
            yield "".join(
                f"{index},{won},{opened},{bbbv},{'' if guesses is None else guesses},{ending}"
                for index, won, opened, bbbv, guesses in zip(*block, strict=True)
            )


def _json_text(results: list[Result]) -> Iterator[str]:
    for place, name in enumerate(_OF_RUN + _OF_GAME):
        yield f'{"," if place else "{"}\n"{name}": '
        values = {_run_values(result).get(name) for result in results}
        if name in _OF_RUN and len(values) == 1:
            yield json.dumps(values.pop())
            continue
        blocks = (block for result in results for block in _blocks(result, name))
        for number, block in enumerate(blocks):
            yield ("," if number else "[") + json.dumps(block, separators=(",", ":"))[1:-1]
        yield "]"
    yield "\n}\n"


def write_results(path: FilePath, results: list[Result]) -> None:
    """Write the table in the format that the path's ending names."""
    check_result_path(path)
    if not all(isinstance(result, Result) for result in results):
        raise MinesweeperError(f"only results can be saved, got {quote(results)}")
    results = [result for result in results if result.games]
    if not results:
        raise MinesweeperError(f"there is no finished game to write to {path}")
    if len({result.settings for result in results}) < len(results):
        raise MinesweeperError("results in one file must differ in their settings")
    pieces = _csv_text if Path(path).suffix.lower() == ".csv" else _json_text
    with replacing(path) as file:
        for piece in pieces(results):
            file.write(piece.encode())


def _check_columns(names: Iterable[str]) -> None:
    if missing := [name for name in _OF_GAME + _OF_RUN if name not in names]:
        raise FormatError(f"it has no column {missing[0]!r}")


def _check_version(version: object) -> None:
    if version != FORMAT_VERSION:
        raise FormatError(
            f"its format is {quote(version)}, and this version of minesweeper_np reads format "
            f"{FORMAT_VERSION}: upgrade it"
        )


def _json_rows(file: TextIO) -> Iterator[Sequence[Any]]:
    table = json.load(file)
    if not isinstance(table, dict):
        raise FormatError("it is not a JSON object")
    _check_columns(table)
    games = len(table["index"]) if isinstance(table["index"], list) else 1
    columns = [table[name] for name in _OF_GAME + _OF_RUN]
    if any(isinstance(column, list) and len(column) != games for column in columns):
        raise FormatError("its columns differ in length")
    filled = (c if isinstance(c, list) else itertools.repeat(c, games) for c in columns)
    return zip(*filled, strict=True)


def _csv_rows(file: TextIO) -> Iterator[Sequence[Any]]:
    heading = next((line for line in file if "format_version" in line.lower()), "")
    delimiter = max(",;\t", key=heading.count)
    rows = csv.reader(itertools.chain([heading], file), delimiter=delimiter, skipinitialspace=True)
    names = [name.strip().lower() for name in next(rows)]
    _check_columns(names)
    places = [names.index(name) for name in _OF_GAME + _OF_RUN]
    for row in rows:
        if any(map(str.strip, row)):
            if len(row) <= max(places):
                raise FormatError(f"a row has only {len(row)} cells: {quote(','.join(row))}")
            yield [row[place].strip() or None for place in places]


def _number(value: Any, name: str) -> int:
    """A whole number from a cell. pandas writes `3.0` in a column that has blanks."""
    if isinstance(value, str):
        text = value.removesuffix(".0")
        value = int(text) if text.isdecimal() and len(text) <= 20 else value
    return as_int(value, name, 0, 2**64 - 1)


def _run_fields(values: Sequence[Any], is_csv: bool) -> dict[str, Any]:
    fields = dict(zip(_OF_RUN, values, strict=True))
    _check_version(_number(fields["format_version"], "format_version"))
    for name, value in fields.items():
        if value is not None and name not in _TEXTS:
            fields[name] = _number(value, name)
        elif value is not None and is_csv:
            fields[name] = value.removeprefix("'")
    return fields


def _result(fields: dict[str, Any], games: Array) -> Result:
    """A run's result from its games: a row each, with guesses + 1 last, or 0 where blank."""
    settings = Settings.from_fields(fields)
    games = games[games[:, 0].argsort(kind="stable")]
    indices = games[:, 0].copy()
    for end in (indices[0], indices[-1]):
        as_int(end, "index", settings.index, settings.index + settings.games - 1)
    if (repeated := indices[1:] == indices[:-1]).any():
        raise FormatError(f"game {indices[repeated.argmax()]} is there twice")
    if games[:, 4].any() and not games[:, 4].all():
        raise FormatError(f"game {indices[games[:, 4].argmin()]} has no guesses")
    cells = settings.shape[0] * settings.shape[1]

    def counts(column: Array, name: str) -> Array:
        return as_ints(column, name, 0, cells).astype(np.int32)

    return Result(
        settings,
        games[:, 1].astype(bool),
        counts(games[:, 2], "opened"),
        counts(games[:, 3], "bbbv"),
        counts(games[:, 4] - 1, "guesses") if games[0, 4] else None,
        as_int(fields["estimated_in_run"], "estimated_in_run"),
        _indices=None if len(games) == settings.games else indices,
    )


def _results(rows: Iterable[Sequence[Any]], is_csv: bool) -> list[Result]:
    runs: dict[tuple[Any, ...], tuple[dict[str, Any], array[int]]] = {}
    for index, won, opened, bbbv, guesses, *values in rows:
        if (key := tuple(values)) not in runs:
            runs[key] = _run_fields(values, is_csv), array("Q")
        if (outcome := _TRUTHS.get(str(won).lower())) is None:
            raise FormatError(f"won must be true or false, got {quote(won)} in game {index}")
        numbers = _number(index, "index"), outcome, _number(opened, "opened"), _number(bbbv, "bbbv")
        runs[key][1].extend((*numbers, 0 if guesses is None else _number(guesses, "guesses") + 1))
    if not runs:
        raise FormatError("it holds no game")
    return [_result(f, np.array(games, np.uint64).reshape(-1, 5)) for f, games in runs.values()]


def read_results(path: FilePath) -> list[Result]:
    """The results in a CSV file, a JSON file or a checkpoint, told apart by their content."""
    if is_checkpoint(path):
        return read_checkpoint(path)
    with open(path, "rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    try:
        with open(path, encoding=encoding, newline="") as file:
            is_csv = not file.read(4096).lstrip().startswith(("{", "["))
            file.seek(0)
            return _results((_csv_rows if is_csv else _json_rows)(file), is_csv)
    except (ValueError, TypeError, OverflowError, RecursionError, csv.Error) as error:
        raise FormatError(f"{path} cannot be read as a result: {error}") from None
