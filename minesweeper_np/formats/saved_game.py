"""Saved games: one versioned file of JSON and plain arrays. docs/saving.md gives the bytes.

Nothing is allocated on a file's say-so. Arrays are stored as they are, and so take no more memory
than the file does. Only a dense board's bitmaps are deflated, and the dense limit bounds those.
"""

import json
import os
import struct
import time
import zlib
from typing import Any, BinaryIO, TypeVar

import numpy as np

from minesweeper_np.core.arrays import Array
from minesweeper_np.core.atomic import replacing
from minesweeper_np.core.checks import as_choice, as_int, quote
from minesweeper_np.core.errors import FormatError, MinesweeperError
from minesweeper_np.engine.game import BareGame, Clock
from minesweeper_np.engine.state import decode_deal, decode_state, encode_state

VERSION = 2  # adds the topology; a square game needs none, and is written as version 1

_SIGNATURE = b"\x89MSG\r\n\x1a\n"  # like PNG's, it does not survive a transfer as text
_PREAMBLE = struct.Struct("<8sIIQ")  # signature, version, the header's bytes, the file's bytes
_CHECKSUM = struct.Struct("<I")
_TYPES = {"uint8": "u1", "int64": "<i8"}
_MOST_HEADER_BYTES = 1 << 16
_BITMAPS = 3  # of a dense board
_Game = TypeVar("_Game", bound=BareGame)


def is_saved_game(data: bytes) -> bool:
    """Whether a file that starts with `data` is meant as a saved game. Four bytes are enough."""
    return data[:4] == _SIGNATURE[:4]


def _stored(name: str, array: Array, is_dense: bool) -> tuple[dict[str, Any], bytes | memoryview]:
    """An array's entry in the header, and its bytes."""
    kind = array.dtype.name
    data: bytes | memoryview = np.ascontiguousarray(array, _TYPES[kind]).view(np.uint8).data
    if deflated := is_dense and kind == "uint8":
        packer = zlib.compressobj(strategy=zlib.Z_RLE)  # bitmaps repeat little but single bytes
        data = packer.compress(data) + packer.flush()
    entry = {"name": name, "type": kind, "length": len(array)}
    return entry | {"deflated": deflated, "bytes": len(data)}, data


def save_game(game: BareGame, path: str | os.PathLike[str]) -> None:
    """Write `game` to `path`. If that fails, the file that was there stays whole."""
    if not isinstance(path, str | os.PathLike):
        raise MinesweeperError(f"a game is saved to a path, got {quote(path)}")
    state, arrays = encode_state(game)
    stored = [_stored(name, array, game.storage == "dense") for name, array in arrays.items()]
    header = json.dumps({"game": state, "arrays": [entry for entry, _ in stored]}).encode()
    body = [header, *(data for _, data in stored)]
    size = _PREAMBLE.size + sum(map(len, body)) + _CHECKSUM.size
    version = VERSION if "topology" in state else 1
    with replacing(path) as file:
        checksum = 0
        for part in (_PREAMBLE.pack(_SIGNATURE, version, len(header), size), *body):
            file.write(part)
            checksum = zlib.crc32(part, checksum)
        file.write(_CHECKSUM.pack(checksum))


def _read_preamble(file: BinaryIO) -> bytes:
    preamble = b""
    while more := file.read(_PREAMBLE.size - len(preamble)):  # a pipe may give less than asked
        preamble += more
    if not _SIGNATURE.startswith(preamble[:4]) or not preamble:
        raise FormatError("this is not a saved game" if preamble else "the file is empty")
    if len(preamble) < _PREAMBLE.size:
        raise FormatError(f"the saved game is cut short, at {len(preamble)} bytes")
    if not preamble.startswith(_SIGNATURE):
        raise FormatError("the saved game is damaged: it may have been copied as text")
    return preamble


def _read_parts(file: BinaryIO) -> tuple[memoryview, memoryview]:
    """The header and the arrays' bytes, of a file that is whole."""
    preamble = _read_preamble(file)
    _, version, header_size, size = _PREAMBLE.unpack(preamble)
    if version > VERSION:
        raise FormatError(
            f"the saved game has format version {version}, which is newer than this release "
            f"reads ({VERSION}): upgrade minesweeper_np"
        )
    rest = memoryview(file.read())
    if (found := len(preamble) + len(rest)) != size or len(rest) < _CHECKSUM.size:
        fault = "cut short" if found < size else "damaged"
        raise FormatError(f"the saved game is {fault}: it has {found:,} bytes, not {size:,}")
    body, (checksum,) = rest[: -_CHECKSUM.size], _CHECKSUM.unpack(rest[-_CHECKSUM.size :])
    if zlib.crc32(body, zlib.crc32(preamble)) != checksum:
        raise FormatError("the saved game is damaged: its checksum does not match")
    if version < 1 or header_size > min(len(body), _MOST_HEADER_BYTES):
        raise FormatError("the saved game is damaged: its version or header size is impossible")
    return body[:header_size], body[header_size:]


def _parse_header(text: memoryview) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    try:
        header = json.loads(bytes(text))
    except (ValueError, RecursionError):
        raise MinesweeperError("its header is not JSON") from None
    match header:
        case {"game": dict(state), "arrays": list(entries)}:
            if all(isinstance(entry, dict) for entry in entries):
                return state, entries
    raise MinesweeperError("its header does not describe a game and its arrays")


def _room_to_inflate(state: dict[str, Any]) -> int:
    """The bytes that deflated arrays may grow to. Raises if the board is past the limits."""
    deal, storage = decode_deal(state)
    return 0 if storage == "sparse" else _BITMAPS * -(-deal.cells // 8)


def _inflated(data: memoryview, size: int) -> bytes:
    unpacker = zlib.decompressobj()
    try:
        inflated = unpacker.decompress(data, size + 1)
    except zlib.error:
        raise MinesweeperError("an array cannot be inflated") from None
    if not unpacker.eof or unpacker.unused_data:
        raise MinesweeperError("a deflated array does not end where it should")
    return inflated


def _parse_arrays(entries: list[dict[str, Any]], data: memoryview, room: int) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for entry in entries:
        name = entry.get("name")
        if not isinstance(name, str) or name in arrays:
            raise MinesweeperError(f"an array needs a name of its own, got {quote(name)}")
        subject = f"of the array {quote(name)}"
        kind = np.dtype(_TYPES[as_choice(entry.get("type"), f"the type {subject}", _TYPES)])
        size = as_int(entry.get("length"), f"the length {subject}") * kind.itemsize
        stored = as_int(entry.get("bytes"), f"the bytes {subject}", 0, len(data))
        content: bytes | memoryview = data[:stored]
        if not isinstance(deflated := entry.get("deflated"), bool):
            raise MinesweeperError(f"'deflated' {subject} is {quote(deflated)}, not true or false")
        if deflated:
            if (room := room - size) < 0:
                raise MinesweeperError(
                    f"the {quote(size)} bytes {subject} are too many for the board"
                )
            content = _inflated(data[:stored], size)
        if len(content) != size:
            raise MinesweeperError(f"the bytes {subject} are {len(content)}, not {quote(size)}")
        arrays[name], data = np.frombuffer(content, kind), data[stored:]
    if len(data):
        raise MinesweeperError(f"{len(data):,} of its bytes belong to no array")
    return arrays


def _read_game(kind: type[_Game], file: BinaryIO, clock: Clock) -> _Game:
    header, data = _read_parts(file)
    try:
        state, entries = _parse_header(header)
        arrays = _parse_arrays(entries, data, _room_to_inflate(state))
        return decode_state(kind, state, arrays, clock)
    except MinesweeperError as error:
        raise FormatError(f"the saved game cannot be loaded: {error}") from None


def load_game(
    kind: type[_Game], path: str | os.PathLike[str] | BinaryIO, clock: Clock = time.monotonic
) -> _Game:
    """The game that `save_game` wrote, from a path or an open binary file."""
    if not callable(clock):
        raise MinesweeperError(f"clock must be a function, got {quote(clock)}")
    if isinstance(path, str | os.PathLike):
        with open(path, "rb") as file:
            return load_game(kind, file, clock)
    if not hasattr(path, "read") or not isinstance(path.read(0), bytes):
        raise MinesweeperError(f"a game is loaded from a path or a binary file, got {quote(path)}")
    try:
        return _read_game(kind, path, clock)
    except FormatError as error:
        name = getattr(path, "name", None)
        raise FormatError(f"{name}: {error}" if isinstance(name, str) else str(error)) from None
