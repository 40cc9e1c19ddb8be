"""Sentences about cells, fitted to a terminal."""

import re
import textwrap

from minesweeper_np.render.chance_grid import WIDTH


def wrapped(text: str, first: str = "") -> list[str]:
    """`text` in lines that fit the width, with no break inside a cell's coordinates."""
    tied = re.sub(r"(?<=\d), (?=-?\d+\))", ",~", text)
    lines = textwrap.wrap(tied, WIDTH, initial_indent=first, subsequent_indent=" " * len(first))
    return [line.replace("~", " ") for line in lines]
