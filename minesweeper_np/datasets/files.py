"""The six arrays of a data set, which are its columns, and its two file formats.

An `.npz` file has one array per column, and plain `np.load` opens it. A `.jsonl` file has one JSON
object per position, with its answers and a proof in words. Every line has the same keys and none is
a header, because pandas and Hugging Face's `datasets` take the whole file for one table. The latter
gives each column the type that it has early in the first file, where `[]` and `null` have none.
"""

import io
import json
import math
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy_format

from minesweeper_np.core.arrays import Array, Bytes
from minesweeper_np.core.atomic import replacing
from minesweeper_np.core.checks import as_cell, as_int, as_shape, check_dense_size, quote
from minesweeper_np.core.codes import COVERED, MAX_SEED, Shape
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.core.topology import SQUARE, Topology, as_topology
from minesweeper_np.formats.binary.npy import read_header
from minesweeper_np.render.text import SYMBOLS, view_text
from minesweeper_np.solver.proofs.proof import explain_stack

# From version 2 on, the settings may name a topology, and a line states the count of the set.
_NPZ_VERSION = _JSONL_VERSION = 2
Columns = dict[str, Array]
_LARGEST = "probabilities"
_MOST_SETTINGS_BYTES = 1 << 20
Sink = Callable[[Columns, list[bytes]], None]  # takes positions, and their lines if it needs them
_VIEW_SYMBOLS, _LAYOUT_SYMBOLS = SYMBOLS[: COVERED + 1], ".*"
_LAYOUT_CODES = np.array([SYMBOLS.index(symbol) for symbol in _LAYOUT_SYMBOLS], dtype=np.uint8)
_NO_PROOF = "No cell is certainly safe."
_LINES_AT_ONCE = 1024


class Column(NamedTuple):
    """The type of a column, and the shape of one entry. `None` stands for the board's shape."""

    dtype: type
    shape: tuple[int, ...] | None


COLUMNS = {
    "probabilities": Column(np.float64, None),
    "views": Column(np.uint8, None),
    "layouts": Column(np.bool_, None),
    "moves": Column(np.int64, (2,)),
    "difficulty": Column(np.int64, ()),
    "index": Column(np.uint64, ()),
}


def board_of(settings: Mapping[str, Any]) -> Shape:
    """The shape of the board that `settings` describe."""
    return as_shape(settings["shape"])


def topology_of(settings: Mapping[str, Any]) -> Topology:
    """The topology that `settings` describe."""
    return as_topology(settings.get("topology", SQUARE), board_of(settings))


def _column_shape(name: str, count: int, board: Shape) -> tuple[int, ...]:
    """The shape of a whole column."""
    entry = COLUMNS[name].shape
    return count, *(board if entry is None else entry)


def empty_columns(count: int, board: Shape) -> Columns:
    """Room for so many positions."""
    return {
        name: np.empty(_column_shape(name, count, board), column.dtype)
        for name, column in COLUMNS.items()
    }


def concatenated(parts: Sequence[Columns], board: Shape) -> Columns:
    """The positions of all `parts`, in order. There may be none."""
    parts = [empty_columns(0, board), *parts]
    return {name: np.concatenate([part[name] for part in parts]) for name in COLUMNS}


def taken(columns: Columns, rows: Any) -> Columns:
    """Some of the positions, indexed as in NumPy."""
    return {name: values[rows] for name, values in columns.items()}


def _stored_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings for JSON. The seed becomes text, because many readers round a large integer."""
    return {**settings, "seed": str(settings["seed"])}


def _read_settings(version: object, stored: Any, latest: int) -> dict[str, Any]:
    """The reverse of `_stored_settings`, for a file of the format `version`."""
    if version not in range(1, latest + 1):
        raise FormatError(
            f"its format version is {quote(version)}, and this release of minesweeper_np reads "
            f"versions up to {latest}"
        )
    settings = {**stored, "seed": as_int(int(stored["seed"]), "seed", 0, MAX_SEED)}
    if settings.get("per_game") == 0:
        settings["per_game"] = None
    check_dense_size(board_of(settings))
    as_int(settings["mines"], "mines")
    topology_of(settings)
    return settings


def _check_columns(columns: Columns, settings: Mapping[str, Any]) -> None:
    """Refuse columns of the right shapes and types whose values make no positions."""
    views, layouts, chances = columns["views"], columns["layouts"], columns["probabilities"]
    faults = {
        "a view with a code other than 0 to 9": views > COVERED,
        "a mine on a revealed cell": layouts & (views < COVERED),
        "another number of mines than the settings": layouts.sum((1, 2)) != settings["mines"],
        "a probability outside 0 to 1": ~((chances >= 0) & (chances <= 1)),
        "a move off the board": (columns["moves"] < 0) | (columns["moves"] >= board_of(settings)),
        "a negative difficulty": columns["difficulty"] < 0,
    }
    for fault, is_wrong in faults.items():
        if is_wrong.any():
            raise FormatError(f"position {is_wrong.nonzero()[0][0]} has {fault}")


@contextmanager
def _writing_npz(
    file: IO[bytes], count: int, settings: Mapping[str, Any], folder: Path
) -> Iterator[Sink]:
    """A zip file is written one member at a time, but positions arrive with all their columns.

    So the largest column goes straight in, and the others wait in temporary files in `folder`.
    """
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ExitStack() as temporary,
    ):

        @contextmanager
        def member(name: str) -> Iterator[IO[bytes]]:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                shape = _column_shape(name, count, board_of(settings))
                header = {"descr": np.dtype(COLUMNS[name].dtype).str, "fortran_order": False}
                npy_format.write_array_header_1_0(stream, header | {"shape": shape})
                yield stream

        def add(columns: Columns, _: list[bytes]) -> None:
            for name, stream in {_LARGEST: largest, **waiting}.items():
                stream.write(np.asarray(columns[name], COLUMNS[name].dtype).tobytes())

        text = json.dumps(_stored_settings(settings))
        version = 1 if topology_of(settings) == SQUARE else _NPZ_VERSION  # the least that will do
        for name, value in (("format_version", version), ("settings", text)):
            with archive.open(f"{name}.npy", "w") as stream:
                np.save(stream, value)
        waiting = {
            name: temporary.enter_context(tempfile.TemporaryFile(dir=folder))
            for name in COLUMNS
            if name != _LARGEST
        }
        with member(_LARGEST) as largest:
            yield add
        for name, spooled in waiting.items():
            spooled.seek(0)
            with member(name) as stream:
                shutil.copyfileobj(spooled, stream)


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """One array, whose header is checked before any memory is taken."""
    if f"{name}.npy" not in archive.namelist():
        raise FormatError(f"it has no array {name!r}, so it is no data set of positions")
    with archive.open(entry := archive.getinfo(f"{name}.npy")) as stream:
        shape, _, dtype = read_header(stream)
        size = math.prod(shape) * dtype.itemsize
        if size != entry.file_size - stream.tell() or dtype.itemsize > _MOST_SETTINGS_BYTES:
            raise FormatError(f"the array {name!r} is cut short or damaged")
        stream.seek(0)
        array: Array = npy_format.read_array(stream)
    return array


def _read_npz(file: IO[bytes]) -> tuple[Columns, dict[str, Any]]:
    with zipfile.ZipFile(file) as archive:
        version = _array(archive, "format_version").item()
        settings = _read_settings(
            version, json.loads(_array(archive, "settings").item()), _NPZ_VERSION
        )
        columns = {name: _array(archive, name) for name in COLUMNS}
    for name, values in columns.items():
        shape = _column_shape(name, len(columns["index"]), board_of(settings))
        if values.shape != shape or values.dtype.type != COLUMNS[name].dtype:
            raise FormatError(
                f"the array {name!r} must be {np.dtype(COLUMNS[name].dtype)} of shape {shape}, "
                f"got {values.dtype} of shape {values.shape}"
            )
    return columns, settings


def jsonl_lines(columns: Columns, settings: Mapping[str, Any], count: int) -> list[bytes]:
    """The line of each of some positions from a set of `count`."""
    views, chances, grades = columns["views"], columns["probabilities"], columns["difficulty"]
    safe, mined = (views == COVERED) & (chances == 0), chances == 1
    topology = topology_of(settings)
    proofs = iter(explain_stack(views[grades > 0], settings["mines"], topology=topology))
    layouts = _LAYOUT_CODES[columns["layouts"].view(np.uint8)]
    shared = {
        "format_version": _JSONL_VERSION,
        "count": count,
        "settings": _stored_settings(settings) | {"per_game": settings.get("per_game") or 0},
    }
    records = (
        {
            "board": view_text(views[row], topology),
            "mines": settings["mines"],
            "safe": np.argwhere(safe[row]).tolist(),
            "certain_mines": np.argwhere(mined[row]).tolist(),
            "move": columns["moves"][row].tolist(),
            "difficulty": grade,
            "proof": str(next(proofs)) if grade else _NO_PROOF,
            "probabilities": chances[row].tolist(),
            "layout": view_text(layouts[row], topology),
            "index": int(columns["index"][row]),
        }
        for row, grade in enumerate(grades.tolist())
    )
    return [f"{json.dumps(each | shared, separators=(',', ':'))}\n".encode() for each in records]


def _codes(text: str, name: str, symbols: str, shape: Shape, topology: Topology) -> Bytes:
    """A board of text as the place of each character in `symbols`."""
    rows = text.removesuffix(f"(topology: {topology})").replace(" ", "").splitlines()
    cells = "".join(rows)
    if len(rows) != shape[0] or {*map(len, rows)} != {shape[1]} or not {*cells} <= {*symbols}:
        raise FormatError(
            f"{name} must be {shape[0]} lines of {shape[1]} characters from {symbols!r}, "
            f"got {quote(text)}"
        )
    codes = cells.encode().translate(bytes.maketrans(symbols.encode(), bytes(range(len(symbols)))))
    return np.frombuffer(codes, dtype=np.uint8).reshape(shape)


def _entries(record: Mapping[str, Any], shape: Shape, topology: Topology) -> dict[str, Any]:
    """One position's entry in each column."""
    chances: Array = np.array(record["probabilities"], dtype=np.float64)
    if chances.shape != shape:
        raise FormatError(f"probabilities must have shape {shape}, got shape {chances.shape}")
    return {
        "probabilities": chances,
        "views": _codes(record["board"], "board", _VIEW_SYMBOLS, shape, topology),
        "layouts": _codes(record["layout"], "layout", _LAYOUT_SYMBOLS, shape, topology),
        "moves": as_cell(record["move"], shape, "move"),
        "difficulty": as_int(record["difficulty"], "difficulty", 0, shape[0] * shape[1] + 1),
        "index": as_int(record["index"], "index", 0, MAX_SEED),
    }


def _read_jsonl(file: IO[bytes]) -> tuple[Columns, dict[str, Any]]:
    """The answers that follow from the columns are not read."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    numbered = ((number, line) for number, line in enumerate(text, 1) if line.strip())
    settings: dict[str, Any] = {}
    parts: list[Columns] = []
    stated: Counter[int] = Counter()  # how many lines state each count
    while block := list(islice(numbered, _LINES_AT_ONCE)):
        rows = []
        for number, line in block:
            try:
                record = json.loads(line)
                own = _read_settings(record["format_version"], record["settings"], _JSONL_VERSION)
                if own != (settings := settings or own):
                    raise FormatError("its settings differ from those of the first line")
                rows.append(_entries(record, board_of(own), topology_of(own)))
                if record["format_version"] > 1:
                    stated[as_int(record["count"], "count", 1)] += 1
            except KeyError as error:
                raise FormatError(f"line {number} has no {error}") from None
            except (ValueError, TypeError, AttributeError) as error:
                raise FormatError(f"line {number} is no position: {error}") from None
        check_dense_size((len(parts) * _LINES_AT_ONCE, *board_of(settings)))
        parts.append(
            {name: np.array([row[name] for row in rows], c.dtype) for name, c in COLUMNS.items()}
        )
    if not parts:
        raise FormatError("it is empty")
    for count, found in stated.items():
        if found % count:  # whole files may have been joined
            raise FormatError(
                f"it is cut short, or lines were taken out or added: it has {found:,} positions "
                f"of a set of {count:,}"
            )
    return concatenated(parts, board_of(settings)), settings


def is_lines_path(path: str) -> bool:
    """Whether `path` names a `.jsonl` file, as against an `.npz` one. Any other is refused."""
    if (ending := Path(path).suffix.lower()) not in (".npz", ".jsonl"):
        raise MinesweeperError(f"a data set's file must end in .npz or .jsonl, got {quote(path)}")
    return ending == ".jsonl"


@contextmanager
def writing(path: str, count: int, settings: Mapping[str, Any]) -> Iterator[Sink]:
    """A sink for `count` positions. The file appears only if the block ends without an error."""
    is_lines = is_lines_path(path)
    with replacing(path) as file:
        if is_lines:
            yield lambda _, lines: file.writelines(lines)
            return
        # The system's temporary folder may be small, or held in memory.
        with _writing_npz(file, count, settings, Path(path).resolve().parent) as sink:
            yield sink


def read(path: str) -> tuple[Columns, dict[str, Any]]:
    """The columns and the settings of a file in either format."""
    with open(path, "rb") as file:
        try:
            reader = _read_npz if file.peek(2).startswith(b"PK") else _read_jsonl
            columns, settings = reader(file)
            _check_columns(columns, settings)
        except MemoryError:
            raise
        except Exception as error:  # zipfile, zlib, json and NumPy each raise their own
            cause = error if isinstance(error, FormatError) else f"it is damaged ({error})"
            raise FormatError(f"{path} cannot be read: {cause!s:.300}") from None
    return columns, settings
