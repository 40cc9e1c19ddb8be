"""Chances, counts and users' own text, in a form fit for a terminal or a spreadsheet."""

import re
import textwrap
from collections.abc import Container, Sequence

import numpy as np

from minesweeper_np.core.arrays import Floats, Ints

_WIDTH = 100  # of prose in a terminal
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")
# What a spreadsheet or pandas would take for a number, a date, a truth or a blank.
_NO_TEXT = re.compile(
    r"[\d\s.,:/%$()+-]+(e[+-]?\d+)?|true|false|none|null|n/?a|nan|inf|#.*", re.IGNORECASE
)


def percent(chance: float) -> str:
    """A chance, which is never rounded to look certain.

    >>> [percent(chance) for chance in (0, 1e-5, 0.25, 0.99999, 1)]
    ['0%', '<0.1%', '25.0%', '>99.9%', '100%']
    """
    if chance in (0, 1):
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def whole_percents(chances: Floats) -> Ints:
    """Whole percents, where only certainty rounds to 0 or 100.

    >>> whole_percents(np.array([0.0, 0.001, 0.5, 0.999, 1.0])).tolist()
    [0, 1, 50, 99, 100]
    """
    percents: Ints = np.rint(100 * chances).astype(np.int64).clip(chances > 0, 99 + (chances == 1))
    return percents


def counted(number: int, noun: str) -> str:
    """`number` of `noun`, as in "1 mine" or "1,000 mines"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    r"""`text` with its control characters spelt out, so that a terminal does not obey them.

    >>> print(printable("a\x1b[2J.avf"))
    a\x1b[2J.avf
    """
    return "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)


def aligned(rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> list[str]:
    """The lines of a table. The columns in `left` are set to the left, and the rest to the right.

    >>> aligned([["name", "wins"], ["greedy", "7"]])
    ['name    wins', 'greedy     7']
    """
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        cells, pad = list(map(printable, column)), str.ljust if place in left else str.rjust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def wrapped(text: str, first: str = "") -> list[str]:
    """`text` in lines that fit a terminal, with no break inside a cell's coordinates."""
    tied = re.sub(r"(?<=\d), (?=-?\d+\))", ",~", text)
    lines = textwrap.wrap(tied, _WIDTH, initial_indent=first, subsequent_indent=" " * len(first))
    return [line.replace("~", " ") for line in lines]


def kept_from_running(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.startswith(_STARTS_A_FORMULA) else text


def kept_as_text(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it or read it as something else.

    >>> kept_as_text("=1+1"), kept_as_text("1/2"), kept_as_text("greedy")
    ("'=1+1", "'1/2", 'greedy')
    """
    return f"'{text}" if _NO_TEXT.fullmatch(text) else kept_from_running(text)
