"""Result files: one table with a row per game, as CSV or as JSON.

The settings are columns like the others, so pandas opens either file with no options, and the
results of a sweep or a comparison are just more rows. JSON holds the table by columns, and gives a
setting once where all rows share it. A value that is not known is blank, or null.
"""

import csv
import io
import itertools
import json
import math
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from minesweeper_np.core.atomic import is_checkpoint, replacing
from minesweeper_np.core.checks import as_int, quote
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.core.words import kept_as_text, kept_from_running
from minesweeper_np.play.table import ADJUSTED_DECIMALS, LEAVINGS, LOSSES
from minesweeper_np.runs.checkpoints import read_checkpoint
from minesweeper_np.runs.records import ALWAYS_KNOWN, COLUMNS, Record, Settings, records_of

FORMAT_VERSION = 3
_OF_GAME = ("index", *COLUMNS, "error")
_OF_RUN = (
    *("strategy", "rows", "cols", "mines", "seed", "first_index", "planned_games", "first_click"),
    *("start_row", "start_col", "layouts", "version", "revision", "estimated_in_run"),
    *("topology", "games_in_file", "format_version"),
)
_OPTIONAL = (  # the columns that a file of an earlier format may lack
    *("needless", "loss", "adjusted", "revision"),  # since format 2
    *("left", "error", "games_in_file", "topology"),  # since format 3
)
_TEXTS = ("strategy", "first_click", "layouts", "version", "topology")
_TRUTHS = {"true": 1, "false": 0, "1": 1, "0": 0}
_ROWS_AT_ONCE = 1 << 14


def check_result_path(path: str) -> None:
    """Refuse an ending that names no result format."""
    if Path(path).suffix.lower() not in (".csv", ".json"):
        raise FormatError(f"a result file must end in .csv or .json, got {path!r}")


def _run_values(records: list[Record]) -> list[dict[str, Any]]:
    games = sum(len(record.columns["won"]) for record in records)
    shared = {"games_in_file": games, "format_version": FORMAT_VERSION}
    return [{**r.settings.fields(), "estimated_in_run": r.estimated, **shared} for r in records]


def _indices(record: Record, low: int, high: int) -> list[int]:
    first, listed = record.settings.index, record.indices
    return [*range(first + low, first + high)] if listed is None else listed[low:high].tolist()


def _known(record: Record) -> list[str]:
    return ["index", *record.columns, *["error"] * bool(record.errors)]


def _blocks(record: Record, name: str, value: Any = None) -> Iterator[Sequence[Any]]:
    """A column as short lists, so that writing takes little memory. `value` fills gaps."""
    column = record.columns.get(name)
    games = len(record.columns["won"])
    for low in range(0, games, _ROWS_AT_ONCE):
        high = min(low + _ROWS_AT_ONCE, games)
        if name == "error":
            yield [record.errors.get(index, value) for index in _indices(record, low, high)]
        elif name == "index":
            yield _indices(record, low, high)
        elif column is None:
            yield [value] * (high - low)
        elif name == "adjusted":
            yield column[low:high].astype(np.float64).round(ADJUSTED_DECIMALS).tolist()
        else:
            yield column[low:high].tolist()


def _csv_cell(name: str, value: Any) -> Any:
    """A value, behind an apostrophe where it is text that would not stay so."""
    if not isinstance(value, str):
        return value
    return kept_as_text(value) if name == "strategy" else kept_from_running(value)


def _csv_line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _csv_text(records: list[Record]) -> Iterator[str]:
    yield _csv_line(_OF_GAME + _OF_RUN)
    for record, values in zip(records, _run_values(records), strict=True):
        ending = _csv_line(_csv_cell(name, values[name]) for name in _OF_RUN)
        known = [name for name in _OF_GAME if name in _known(record)]
        row = "".join("%s," if name in known else "," for name in _OF_GAME)
        if record.errors:
            cells = {i: _csv_line([_csv_cell("error", e)])[:-1] for i, e in record.errors.items()}
            record = record._replace(errors=cells)
        for block in zip(*(_blocks(record, name, "") for name in known), strict=True):
            yield "".join([row % game + ending for game in zip(*block, strict=True)])


def _json_text(records: list[Record]) -> Iterator[str]:
    of_runs = _run_values(records)
    for place, name in enumerate(_OF_RUN + _OF_GAME):
        yield f'{"," if place else "{"}\n"{name}": '
        values = [run.get(name) for run in of_runs]
        is_unknown = name in _OPTIONAL and all(name not in _known(r) for r in records)
        if (name in _OF_RUN or is_unknown) and len(set(values)) == 1:
            yield json.dumps(values.pop())
            continue
        blocks = itertools.chain(*map(_blocks, records, itertools.repeat(name), values))
        for number, block in enumerate(blocks):
            yield ("," if number else "[") + json.dumps(block, separators=(",", ":"))[1:-1]
        yield "]"
    yield "\n}\n"


def write_records(path: str, records: list[Record]) -> None:
    """Write the table in the format that the path's ending names."""
    check_result_path(path)
    records = [record for record in records if len(record.columns["won"])]
    if not records:
        raise MinesweeperError(f"there is no finished game to write to {path}")
    if len({record.settings for record in records}) < len(records):
        raise MinesweeperError("results in one file must differ in their settings")
    pieces = _csv_text if Path(path).suffix.lower() == ".csv" else _json_text
    with replacing(path) as file:
        for piece in pieces(records):
            file.write(piece.encode())


def _check_columns(names: Iterable[str]) -> None:
    if missing := [name for name in _OF_GAME + _OF_RUN if name not in (*names, *_OPTIONAL)]:
        raise FormatError(f"it has no column {', '.join(map(repr, missing))}")


def _check_version(version: object) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise FormatError(
            f"its format is {quote(version)}, and this version of minesweeper_np reads formats "
            f"up to {FORMAT_VERSION}: upgrade it"
        )


def _json_rows(file: TextIO) -> Iterator[Sequence[Any]]:
    table = json.load(file)
    if not isinstance(table, dict):
        raise FormatError("it is not a JSON object")
    _check_columns(table)
    games = len(table["index"]) if isinstance(table["index"], list) else 1
    columns = [table.get(name) for name in _OF_GAME + _OF_RUN]
    if any(isinstance(column, list) and len(column) != games for column in columns):
        raise FormatError("its columns differ in length")
    filled = (c if isinstance(c, list) else itertools.repeat(c, games) for c in columns)
    return zip(*filled, strict=True)


def _csv_rows(file: TextIO) -> Iterator[Sequence[Any]]:
    def is_heading(line: str) -> bool:  # and not a title above it
        return len({*_OF_GAME, *_OF_RUN} & set(re.findall(r"\w+", line.lower()))) > 2

    if not (heading := next(filter(is_heading, file), "")):
        raise FormatError(f"no line names its columns, which begin {', '.join(_OF_GAME[:4])}")
    delimiter = max(",;\t", key=heading.count)
    rows = csv.reader(itertools.chain([heading], file), delimiter=delimiter, skipinitialspace=True)
    names = [name.strip().lower() for name in next(rows)]
    _check_columns(names)
    places = [names.index(name) if name in names else -1 for name in _OF_GAME + _OF_RUN]
    for row in rows:
        if any(map(str.strip, row)):
            if len(row) <= max(places):
                raise FormatError(f"a row has only {len(row)} cells: {quote(','.join(row))}")
            row.append("")  # stands for the columns that an older format lacks
            yield [row[place].strip() or None for place in places]


def _number(value: Any, name: str) -> int:
    """A whole number from a cell. pandas writes `3.0` in a column that has blanks."""
    if isinstance(value, str):
        text = value.removesuffix(".0")
        value = int(text) if text.isdecimal() and len(text) <= 20 else value
    elif isinstance(value, float) and value.is_integer() and value < 2**53:
        value = int(value)
    return as_int(value, name, 0, 2**64 - 1)


def _run_fields(values: Sequence[Any], is_csv: bool) -> dict[str, Any]:
    fields = dict(zip(_OF_RUN, values, strict=True))
    _check_version(_number(fields["format_version"], "format_version"))
    for name, value in fields.items():
        if value is not None and name not in _TEXTS:
            fields[name] = _number(value, name)
        elif value is not None and is_csv:
            fields[name] = value.removeprefix("'")
    if fields["format_version"] == 1:
        del fields["revision"]
    elif fields["format_version"] > 2 and fields["topology"] is None:
        raise FormatError("it states no topology: put that column back")
    return fields


def _adjusted(value: Any) -> float:
    try:
        # A spreadsheet may write a decimal comma. No value is large enough to group its digits.
        if abs(number := float(str(value).replace(",", "."))) < 1e30:
            return number
    except ValueError:
        pass
    raise FormatError(f"adjusted must be a number, got {quote(value)}")


class _Rows(NamedTuple):
    """What has been read of one run."""

    fields: dict[str, Any]
    indices: "array[int]"
    scores: "array[float]"  # game by game, with NaN for a blank
    errors: dict[int, str]


def _record(rows: _Rows) -> Record:
    fields, listed, scores, errors = rows
    settings = Settings.from_fields(fields)
    order = np.argsort(np.asarray(listed), kind="stable")
    indices = np.asarray(listed).astype(np.uint64)[order]
    for end in (indices[0], indices[-1]):
        as_int(end, "index", settings.index, settings.index + settings.games - 1)
    if (repeated := indices[1:] == indices[:-1]).any():
        raise FormatError(f"game {indices[repeated.argmax()]} is there twice")
    columns = {}
    for name, column in zip(COLUMNS, np.reshape(scores, (-1, len(COLUMNS))).T, strict=True):
        blank = np.isnan(column)
        if blank.all() and name not in ALWAYS_KNOWN:
            continue
        if blank.any():
            raise FormatError(f"game {listed[int(blank.argmax())]} has no {name}")
        if name != "adjusted":
            most = {"loss": len(LOSSES + LEAVINGS), "left": len(LEAVINGS)}.get(name, settings.cells)
            as_int(int(column.max()), name, 0, most)
        columns[name] = column[order].astype(COLUMNS[name])
    estimated = as_int(fields["estimated_in_run"], "estimated_in_run")
    return Record(
        settings, columns, None if len(order) == settings.games else indices, estimated, errors
    )


def _records(rows: Iterable[Sequence[Any]], is_csv: bool) -> list[Record]:
    runs: dict[tuple[Any, ...], _Rows] = {}
    for row in rows:
        index, won, *counts, adjusted, error = row[: len(_OF_GAME)]
        if (key := tuple(row[len(_OF_GAME) :])) not in runs:
            runs[key] = _Rows(_run_fields(key, is_csv), array("Q"), array("d"), {})
        if (outcome := _TRUTHS.get(str(won).lower())) is None:
            raise FormatError(f"won must be true or false, got {quote(won)} in game {index}")
        _, indices, scores, errors = runs[key]
        indices.append(_number(index, "index"))
        if error is not None:
            errors[indices[-1]] = str(error).removeprefix("'" * is_csv)
        scores.append(outcome)
        for name, count in zip(_OF_GAME[2:], counts, strict=False):
            scores.append(math.nan if count is None else _number(count, name))
        scores.append(math.nan if adjusted is None else _adjusted(adjusted))
    if not runs:
        raise FormatError("it holds no game")
    found = sum(len(run.indices) for run in runs.values())
    if found < (stated := max(run.fields["games_in_file"] or 0 for run in runs.values())):
        raise FormatError(
            f"it is cut short, and has {found:,} of its {stated:,} games. If you took rows out "
            "yourself, delete the column games_in_file too"
        )
    return list(map(_record, runs.values()))


def read_records(path: str) -> list[Record]:
    """The runs in a CSV file, a JSON file or a checkpoint, told apart by their content."""
    if is_checkpoint(path):
        return records_of(read_checkpoint(path)[1])
    with open(path, "rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    try:
        with open(path, encoding=encoding, newline="") as file:
            is_csv = not file.read(4096).lstrip().startswith(("{", "["))
            file.seek(0)
            return _records((_csv_rows if is_csv else _json_rows)(file), is_csv)
    except (ValueError, TypeError, OverflowError, RecursionError, csv.Error) as error:
        raise FormatError(f"{path} cannot be read as a result: {error}") from None
