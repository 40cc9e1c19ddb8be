"""A data set as `.npz`: a zip file with one array per column, which plain `np.load` opens.

A zip file is written one member at a time, but positions arrive with all their columns at once. So
the largest column goes straight in, and the others wait in temporary files.
"""

import json
import math
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from minesweeper_np.core.arrays import Array
from minesweeper_np.core.errors import FormatError
from minesweeper_np.datasets.columns import (
    COLUMNS,
    FORMAT_VERSION,
    Columns,
    board_of,
    column_shape,
    read_settings,
    stored_settings,
)
from minesweeper_np.formats.binary.npy import read_header

_LARGEST = "probabilities"
_MOST_SETTINGS_BYTES = 1 << 20


@contextmanager
def writing(
    file: IO[bytes], count: int, settings: Mapping[str, Any], folder: str | None
) -> Iterator[Callable[[Columns], None]]:
    """A function that adds positions, `count` in all. The temporary files go in `folder`."""
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ExitStack() as temporary,
    ):

        @contextmanager
        def member(name: str) -> Iterator[IO[bytes]]:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                shape = column_shape(name, count, board_of(settings))
                header = {"descr": np.dtype(COLUMNS[name].dtype).str, "fortran_order": False}
                npy_format.write_array_header_1_0(stream, header | {"shape": shape})
                yield stream

        def add(columns: Columns) -> None:
            for name, stream in {_LARGEST: largest, **waiting}.items():
                stream.write(np.asarray(columns[name], COLUMNS[name].dtype).tobytes())

        text = json.dumps(stored_settings(settings))
        for name, value in (("format_version", FORMAT_VERSION), ("settings", text)):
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


def read(file: IO[bytes]) -> tuple[Columns, dict[str, Any]]:
    """The columns and the settings."""
    with zipfile.ZipFile(file) as archive:
        version = _array(archive, "format_version").item()
        settings = read_settings(version, json.loads(_array(archive, "settings").item()))
        columns = {name: _array(archive, name) for name in COLUMNS}
    for name, values in columns.items():
        shape = column_shape(name, len(columns["index"]), board_of(settings))
        if values.shape != shape or values.dtype.type != COLUMNS[name].dtype:
            raise FormatError(
                f"the array {name!r} must be {np.dtype(COLUMNS[name].dtype)} of shape {shape}, "
                f"got {values.dtype} of shape {values.shape}"
            )
    return columns, settings
