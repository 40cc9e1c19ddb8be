"""Which format a recording is in.

Only RMV, RAWVF and newer MVF can be told by how they begin. The rest go by the ending of the file's
name. A binary file with no telling name, such as a pipe, is tried in each format.
"""

from contextlib import suppress

from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats import saved_game
from minesweeper_np.formats.binary import mbf, npy
from minesweeper_np.formats.board import naming
from minesweeper_np.formats.document import MAX_RECORDING_BYTES, Document, Source, is_text, load
from minesweeper_np.formats.recordings.avf_mvf import MVF_MAGIC, read_avf, read_mvf
from minesweeper_np.formats.recordings.rawvf import is_rawvf, read_rawvf
from minesweeper_np.formats.recordings.recording import Recording, played
from minesweeper_np.formats.recordings.rmv_evf import RMV_MAGIC, read_evf, read_rmv

_READERS = {"avf": read_avf, "rmv": read_rmv, "evf": read_evf, "mvf": read_mvf, "rawvf": read_rawvf}


def _is_other_binary(document: Document) -> bool:
    _, ending, data = document
    is_array = data.startswith((npy.MAGIC, npy.NPZ_MAGIC))
    return is_array or ending == ".mbf" or mbf.is_whole(data) or saved_game.is_saved_game(data)


def recording_format(document: Document) -> str | None:
    """The format of a recording, or `None` for any other document."""
    data, named = document.data, document.ending[1:] if document.ending[1:] in _READERS else None
    if data.startswith(RMV_MAGIC) and (named or not mbf.is_whole(data)):
        return "rmv"
    if is_text(data):
        return "rawvf" if is_rawvf(data) else named
    if data.startswith(MVF_MAGIC) and (named or not _is_other_binary(document)):
        return "mvf"
    if named or len(data) > MAX_RECORDING_BYTES or _is_other_binary(document):
        return named
    for format in ("avf", "evf", "mvf"):
        with suppress(FormatError):
            if _READERS[format](data).events:
                return format
    return None


def recording_in(data: bytes, format: str, *, check_result: bool = False) -> Recording:
    """The game in `data`. A reader that wants only the mines need not `check_result`."""
    with naming(f"{format.upper()} recording"):
        if len(data) > MAX_RECORDING_BYTES:
            raise FormatError(f"it is past the limit of {MAX_RECORDING_BYTES:,} bytes")
        return played(_READERS[format](data), format, check_result=check_result)


def is_recording(source: Source) -> bool:
    """Whether `read_recording` is the reader for `source`. The file may still prove damaged.

    An open file is used up. To look at one and then read it, give both functions the result of
    `formats.document.load(source)`.
    """
    return recording_format(load(source)) is not None


def read_recording(source: Source) -> Recording:
    """Read a recorded game in AVF, RMV, EVF, MVF or RAWVF from a path or an open file.

    The events of the mouse are played again to find the moves, the time and the clicks. A file
    that is cut short, of an unknown version or of a game with other rules raises `FormatError`, and
    so does one whose events do not give the result that it states.
    """
    document = load(source)
    with naming(document.name):
        format = recording_format(document)
        if format is None:
            endings = ", ".join(f".{name}" for name in _READERS)
            raise FormatError(
                f"this is no recorded game. If it is a damaged one, give its name the right ending "
                f"({endings}) to see what is wrong with it"
            )
        return recording_in(document.data, format, check_result=True)
