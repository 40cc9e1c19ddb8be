"""Layouts as programming contests list them: each is a size, `N` or `ROWS COLS`, then its rows.

The number of boards may come first, and a size of `0 0` may come last.
"""

import re

from minesweeper_np.formats.board import Board, at_line
from minesweeper_np.formats.text.body import Body
from minesweeper_np.formats.text.grids import read_grid
from minesweeper_np.formats.text.marks import Legend
from minesweeper_np.formats.text.readings import interpret

_OPENING = re.compile(rb"\s*(?:\d+ *\n\s*)?\d+(?: +\d+)? *\n\s*[.*]+ *\n")
_SIZE = re.compile(rb"\n *(\d{1,30})(?: +(\d{1,30}))? *(?=\n)")


def recognizes(text: bytes) -> bool:
    """Whether `text` is sizes and rows of `.` and `*`, and more than one grid under `ROWS COLS`."""
    if not _OPENING.match(text) or text.translate(None, b".*0123456789 \n"):
        return False
    sizes = _SIZE.findall(b"\n" + text)
    if re.search(rb"\d", _SIZE.sub(b"", b"\n" + text)):
        return False
    # One column, or rows of digits as wide as the rest, are a grid with counts in it.
    widths = {len(line) for line in text.split()}
    return len(widths) > 1 and (len(sizes) > 1 or not sizes[0][1])


def read(text: bytes, legend: Legend) -> list[Board]:
    """Each layout. They may differ in shape."""
    text = b"\n" + text
    sizes = list(_SIZE.finditer(text))
    ends = [size.start() + 1 for size in sizes[1:]] + [len(text)]
    boards, count, line, counted = [], None, 0, 0
    for size, end in zip(sizes, ends, strict=True):
        line += text.count(b"\n", counted, size.end())
        counted = size.end()
        shape, rows = (int(size[1]), int(size[2] or size[1])), text[size.end() + 1 : end]
        if rows.strip():
            grid = read_grid(Body(rows, line + 1, b" ", shape))
            boards.append(interpret(grid, "layout", legend))
        elif size is sizes[0] and not size[2]:
            count = line, shape[0]
        elif shape != (0, 0) or size is not sizes[-1]:
            raise at_line(line, "the file is cut short: no rows follow this size")
    if count and count[1] != len(boards):
        raise at_line(count[0], f"the header says {count[1]} boards, but there are {len(boards)}")
    return boards
