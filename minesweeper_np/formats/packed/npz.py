"""SciPy's `.npz`, as `scipy.sparse.save_npz` writes it."""

import io
import math
import zipfile
from typing import Any

from minesweeper_np.core.codes import MAX_SPARSE_MINES
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.formats.board import Board
from minesweeper_np.formats.packed import npy
from minesweeper_np.formats.sparse_layouts import as_sparse

MAGIC = b"PK"
_MOST_ENTRIES = 4 * MAX_SPARSE_MINES  # leaves room for repeats and stored zeros


def _check_members(archive: zipfile.ZipFile) -> None:
    """Refuse what is no sparse array, or claims more than it holds, before anything is loaded."""
    if "format.npy" not in archive.namelist():
        raise FormatError("this zip file was not written by scipy.sparse.save_npz")
    for member in archive.infolist():
        with archive.open(member) as file:
            shape, _, dtype = npy.read_header(file)
            entries = math.prod(shape)
            if entries > _MOST_ENTRIES or dtype.itemsize > 16:
                raise FormatError(
                    f"{member.filename} has {entries:,} entries of {dtype}, "
                    f"past the limit of {_MOST_ENTRIES:,} numbers"
                )
            if entries * dtype.itemsize != member.file_size - file.tell():
                raise FormatError(f"{member.filename} is cut short or damaged")


def read(data: bytes) -> Board:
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


def write(layout: Any) -> bytes:
    """The file for a layout from `as_sparse`."""
    from scipy.sparse import save_npz

    file = io.BytesIO()
    save_npz(file, layout)
    return file.getvalue()
