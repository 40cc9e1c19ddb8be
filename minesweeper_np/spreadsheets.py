"""Keeping users' text as text in the tables that we write."""

import re

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")
# What a spreadsheet or pandas would take for a number, a date, a truth or a blank.
_NO_TEXT = re.compile(
    r"[\d\s.,:/%$()+-]+(e[+-]?\d+)?|true|false|none|null|n/?a|nan|inf|#.*", re.IGNORECASE
)


def kept_from_running(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.startswith(_STARTS_A_FORMULA) else text


def kept_as_text(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it or read it as something else.

    >>> kept_as_text("=1+1"), kept_as_text("1/2"), kept_as_text("greedy")
    ("'=1+1", "'1/2", 'greedy')
    """
    return f"'{text}" if _NO_TEXT.fullmatch(text) else kept_from_running(text)
