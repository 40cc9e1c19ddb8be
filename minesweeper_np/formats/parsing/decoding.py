"""Text as people save it, brought to one form: UTF-8, with a line feed after every line.

No step adds or removes a line, so messages can count lines in the result.
"""

import codecs
import re
import unicodedata

from minesweeper_np.core.errors import FormatError

_BYTE_ORDER_MARKS = (  # UTF-32's begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_RETYPED = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\ufeff": "", "\u200b": ""}
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x19\x1b-\x1f]")
_FENCE = re.compile(rb"^ *```[A-Za-z ]*$", re.MULTILINE)
_SAMPLE_BYTES = 4096


def _encoding(data: bytes) -> str | None:
    """The encoding that a byte-order mark or the zero bytes of UTF-16 give away."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:64:2], data[1:64:2]
    for encoding, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
        if len(high) > 1 and not any(high) and not _CONTROL.search(low):
            return encoding
    return None


def is_text(data: bytes) -> bool:
    """Whether `data` begins as text does."""
    return _encoding(data) is not None or not _CONTROL.search(data, 0, _SAMPLE_BYTES)


def _as_string(data: bytes, encoding: str | None, errors: str) -> str:
    try:
        return data.decode(encoding or "utf-8", errors)
    except UnicodeDecodeError as error:
        if encoding is None:  # an old code page; its own letters can only be in a title
            return data.decode("latin-1")
        raise FormatError(f"the text is cut short or damaged: {error}") from None


def _plainly_typed(string: str) -> str:
    """Without what word processors put in: curly quotes, hard spaces, an ellipsis for `...`."""
    if string.isascii():
        return string
    for fancy, plain in _RETYPED.items():
        string = string.replace(fancy, plain)
    return unicodedata.normalize("NFKC", string)


def decode(data: bytes, errors: str = "strict") -> bytes:
    r"""`data` in the one form, with the fences of a Markdown code block blanked.

    >>> decode("*.\r\n..".encode("utf-16"))
    b'*.\n..\n'
    """
    encoding = _encoding(data)
    if encoding or not data.isascii():
        data = _plainly_typed(_as_string(data, encoding, errors)).encode()
    data = data.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    if b"\r" in data:  # Python's csv module on Windows is known for the doubled one
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\f" in data or b"\v" in data:  # page breaks
        data = data.translate(None, b"\f\v")
    if b"`" in data:
        data = _FENCE.sub(b"", data)
    return data if data.endswith(b"\n") else data + b"\n"


def line_at(text: bytes, offset: int) -> int:
    """The number, from 1, of the line that holds `offset`."""
    return text.count(b"\n", 0, offset) + 1


def bytes_in(text: bytes) -> bytes:
    """The distinct bytes of `text`, sorted. A grid has few, so a pass or two deletes them all."""
    found: set[int] = set()
    while text:
        sample = set(text[:: len(text) // _SAMPLE_BYTES | 1])
        found |= sample
        text = text.translate(None, bytes(sample))
    return bytes(sorted(found))
