"""NumPy's `.npy` and SciPy's `.npz`: a layout, a stack or a view. Pickles are never loaded."""

import io
import math
import warnings
import zipfile
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from minesweeper_np.core.arrays import Array
from minesweeper_np.core.checks import as_layouts, as_views, check_dense_size
from minesweeper_np.core.codes import COVERED, MAX_SPARSE_MINES
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.formats.board import Board, Wanted, as_sparse

MAGIC, NPZ_MAGIC = b"\x93NUMPY", b"PK"
_MOST_ENTRIES = 4 * MAX_SPARSE_MINES  # of an .npz file; leaves room for repeats and stored zeros


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the order is Fortran's, and the type, all checked."""
    try:
        with warnings.catch_warnings(action="ignore"):
            is_old = npy_format.read_magic(file) == (1, 0)
            parse = npy_format.read_array_header_1_0 if is_old else npy_format.read_array_header_2_0
            shape, fortran, dtype = parse(file)
    except Exception as error:  # the header is parsed as Python, which can fail in many ways
        raise FormatError(f"the .npy header is damaged or cut short: {error!s:.80}") from None
    if dtype.hasobject:
        raise FormatError("the array holds pickled objects, which are never loaded")
    if min(shape, default=0) < 0:
        raise FormatError(f"the .npy header is damaged: its shape is {shape}")
    check_dense_size(tuple(max(side, 1) for side in shape))
    return shape, fortran, dtype


def _array(data: bytes) -> Array:
    file = io.BytesIO(data)
    shape, fortran, dtype = read_header(file)
    if dtype.kind not in "biuf":
        raise FormatError(f"the array must hold booleans or numbers, got {dtype}")
    if len(shape) not in (2, 3):
        raise FormatError(f"the array must be 2-D or 3-D, got shape {shape}")
    expected, found = math.prod(shape) * dtype.itemsize, len(data) - file.tell()
    if found != expected:
        fault = "cut short" if found < expected else "longer than its header says"
        raise FormatError(f"the file is {fault}: {found:,} bytes of data, not {expected:,}")
    array = np.frombuffer(data, dtype, offset=file.tell())
    if dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
        raise FormatError("the file is damaged: it holds booleans that are neither 0 nor 1")
    return array.reshape(shape, order="F" if fortran else "C")


def read(data: bytes, wanted: Wanted) -> Board:
    """A view if it holds a `Cell` code, or nothing but zeros and one is wanted; else layouts."""
    array = _array(data)
    highest = array.max(initial=0)
    could_be_view = wanted == "position" and array.dtype.kind != "b" and highest != 1
    if not (highest >= COVERED or could_be_view):
        return Board(np.array(as_layouts(array, "a layout", (2, 3)), order="C"))
    if array.ndim == 3 and len(array) == 1:
        array = array[0]
    name = "a view" if wanted == "position" else "an array that is no layout of 0 and 1"
    return Board(view=np.array(as_views(array, name), order="C"))


def _check_members(archive: zipfile.ZipFile) -> None:
    """Refuse what is no sparse array, or claims more than it holds, before anything is loaded."""
    if "format.npy" not in archive.namelist():
        raise FormatError("this zip file was not written by scipy.sparse.save_npz")
    for member in archive.infolist():
        with archive.open(member) as file:
            shape, _, dtype = read_header(file)
            entries = math.prod(shape)
            if entries > _MOST_ENTRIES or dtype.itemsize > 16:
                raise FormatError(
                    f"{member.filename} has {entries:,} entries of {dtype}, "
                    f"past the limit of {_MOST_ENTRIES:,} numbers"
                )
            if entries * dtype.itemsize != member.file_size - file.tell():
                raise FormatError(f"{member.filename} is cut short or damaged")


def read_npz(data: bytes) -> Board:
    """The sparse layout."""
    from scipy.sparse import load_npz

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_members(archive)
        layout: Any = load_npz(io.BytesIO(data))
        if hasattr(layout, "check_format"):  # SciPy's compiled code trusts the indices
            layout.check_format(full_check=True)
        return Board(as_sparse(layout))
    except (MinesweeperError, MemoryError):
        raise
    except Exception as error:  # zipfile, zlib, NumPy and SciPy each raise their own
        raise FormatError(f"the .npz file is damaged or cut short: {error!s:.80}") from None


def write(board: Any) -> bytes:
    """What `np.save` writes, or `save_npz` for a layout from `as_sparse`."""
    file = io.BytesIO()
    if isinstance(board, np.ndarray):
        np.save(file, board, allow_pickle=False)
    else:
        from scipy.sparse import save_npz

        save_npz(file, board)
    return file.getvalue()
