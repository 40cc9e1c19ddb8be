"""A source as bytes, with the name that messages give it, and those bytes as text."""

import gzip
import io
import json
import os
import re
import unicodedata
import zlib
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from minesweeper_np.core.checks import as_path, quote
from minesweeper_np.core.errors import FormatError
from minesweeper_np.formats import saved_game
from minesweeper_np.formats.binary import mbf, npy
from minesweeper_np.formats.board import naming

MAX_FILE_BYTES = 4 * 2**30
MAX_RECORDING_BYTES = 2**24
NOT_TEXT = "the file is damaged or cut short, or in no known format: it is not text"
_START_BYTES, _CHUNK_BYTES = 2**14, 2**22
_GZIP_MAGIC = b"\x1f\x8b\x08"
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x19\x1b-\x1f]")
_RETYPED = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\ufeff": "", "\u200b": ""}
_FENCE = re.compile(rb"^ *```[A-Za-z ]*$", re.MULTILINE)
_PASTED = re.compile(
    r"""  [a-z]+:// | (?:.*[?&])?[bm]=                # a link
        | \d+(?:x\d+)?(?:[nxy]\d+|a)*(?::|%3a|\#)     # a game ID
        | (?:(?:0x)?[0-9a-f]{2}[\s,]*){4,}$           # MBF as hex
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Document(NamedTuple):
    """The whole content of a source."""

    name: str
    ending: str  # in lower case, with its dot; empty if there is none
    data: bytes


Source = str | os.PathLike[str] | IO[Any] | Document


def load(source: Source) -> Document:
    """Read a path or an open file, or take a pasted link or ID as it is. Nothing is fetched."""
    if isinstance(source, Document):
        return source
    if isinstance(source, str) and _PASTED.match(source.strip()) and not os.path.exists(source):
        return Document(quote(source), "", source.encode(errors="replace"))
    if isinstance(source, str | os.PathLike):
        with open(as_path(source, "source"), "rb") as file:
            return _from_file(file, os.fsdecode(source))
    if not hasattr(source, "read"):
        raise FormatError(
            f"a source is a path, an open file, a link or a game ID, got {quote(source)}"
        )
    name = getattr(source, "name", None)
    return _from_file(source, name if isinstance(name, str) else "the input")


def _from_file(file: IO[Any], name: str) -> Document:
    with naming(name):
        data = _read_all(file)
        if data.startswith(_GZIP_MAGIC) and not mbf.is_whole(data):
            data = _gunzip(data)
        if not data:
            raise FormatError("the file is empty")
    return Document(name, PurePath(name.lower().removesuffix(".gz")).suffix, data)


def _check_size(size: int, start: bytes) -> None:
    """Refuse a file by its first bytes and its size so far, before the rest is read."""
    if size > MAX_FILE_BYTES:
        raise FormatError(f"the file is past the limit of {MAX_FILE_BYTES:,} bytes")
    if size > _most_bytes(start):
        raise FormatError(NOT_TEXT)
    if start.startswith(npy.MAGIC) and len(start) >= _START_BYTES:
        npy.read_header(io.BytesIO(start))


def _most_bytes(start: bytes) -> int:
    """A binary file that has no signature can only be MBF or a recording, and those are small."""
    is_signed = start.startswith((npy.MAGIC, npy.NPZ_MAGIC, _GZIP_MAGIC))
    is_known = is_signed or saved_game.is_saved_game(start) or is_text(start)
    return MAX_FILE_BYTES if is_known else MAX_RECORDING_BYTES


def _read_all(file: IO[Any]) -> bytes:
    if isinstance(file, io.BytesIO | io.BufferedReader) and file.seekable():
        here = file.tell()
        size = file.seek(0, os.SEEK_END) - here
        file.seek(here)
        if size:  # a device has none, and is read like a pipe
            _check_size(size, file.read(_START_BYTES))
            file.seek(here)
            return file.read(size)
    content, start = io.BytesIO(), b""
    while chunk := _read_chunk(file):
        start += chunk[: _START_BYTES - len(start)]
        content.write(chunk)
        _check_size(content.tell(), start)
    return content.getvalue()


def _read_chunk(file: IO[Any]) -> bytes:
    try:
        chunk = file.read(_CHUNK_BYTES)
    except UnicodeError as error:
        raise FormatError(f"open the file in binary mode, as it is not text: {error}") from None
    return chunk.encode(errors="replace") if isinstance(chunk, str) else bytes(chunk)


def _gunzip(data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            start = file.read(_START_BYTES)
            _check_size(len(start), start)
            _check_size(file.seek(_most_bytes(start) + 1), start)  # measures it without keeping it
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise FormatError(f"the gzip file is damaged or cut short: {error}") from None


def _as_string(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def is_text(data: bytes) -> bool:
    """Whether `data` begins as text does."""
    return not _CONTROL.search(_as_string(data[:4096]))


def decode(data: bytes) -> bytes:
    r"""Text in one form: UTF-8, with a line feed after every line. No line is added or removed.

    What word processors put in is undone, such as curly quotes and hard spaces, and the fences of a
    Markdown code block are blanked.

    >>> decode("*.\r\n..".encode("utf-16"))
    b'*.\n..\n'
    """
    if not data.isascii() or json.detect_encoding(data) != "utf-8":
        string = _as_string(data)
        for fancy, plain in _RETYPED.items():
            string = string.replace(fancy, plain)
        data = unicodedata.normalize("NFKC", string).encode()
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    if b"\r" in data:  # Python's csv module on Windows is known for the doubled one
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\f" in data or b"\v" in data:  # page breaks
        data = data.translate(None, b"\f\v")
    if b"`" in data:
        data = _FENCE.sub(b"", data)
    return data if data.endswith(b"\n") else data + b"\n"
