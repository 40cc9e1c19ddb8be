"""The rules in plain Python, one cell at a time: what every fast path is checked against.

It shares no code with the package.
"""

from collections import deque

COVERED, FLAG, MINE, EXPLODED = 9, 10, 11, 12
READY, PLAYING, WON, LOST = range(4)

_BOX = [(r, c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c]
_HEXAGON = [(0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)]
STEPS = {
    "square": _BOX,
    "torus": _BOX,
    "hex": _HEXAGON,
    "hex-torus": _HEXAGON,
    "cross": [(0, 1), (1, 0), (0, -1), (-1, 0)],
    "knight": [(r, c) for r in range(-2, 3) for c in range(-2, 3) if abs(r * c) == 2],
    "steps:0,3/1,1": [(0, 3), (1, 1), (0, -3), (-1, -1)],
    "wrapped:1,-1/2,9": [(1, -1), (2, 9), (-1, 1), (-2, -9)],
}


def neighbours(row, col, rows, cols, topology="square"):
    if topology != "square":
        cells = [(row + r, col + c) for r, c in STEPS[topology]]
        if "torus" in topology or "wrapped" in topology:
            return [(r % rows, c % cols) for r, c in cells]
        return [(r, c) for r, c in cells if 0 <= r < rows and 0 <= c < cols]
    return [
        (r, c)
        for r in range(max(row - 1, 0), min(row + 2, rows))
        for c in range(max(col - 1, 0), min(col + 2, cols))
        if r != row or c != col
    ]


class ReferenceGame:
    """A game on a given layout: rows of truth values."""

    def __init__(self, layout, topology="square"):
        self.topology = topology
        self.layout = layout.tolist() if hasattr(layout, "tolist") else layout
        self.rows, self.cols = len(self.layout), len(self.layout[0])
        self.mines = sum(map(sum, self.layout))
        self.reset()

    def reset(self):
        self.shown = [[COVERED] * self.cols for _ in range(self.rows)]
        self.status, self.opened, self.flags = READY, 0, 0

    @property
    def mines_left(self):
        return max(0, self.mines - self.flags)

    def count(self, row, col):
        return sum(
            self.layout[r][c] for r, c in neighbours(row, col, self.rows, self.cols, self.topology)
        )

    def flag(self, row, col):
        if self.status < WON and self.shown[row][col] in (COVERED, FLAG):
            lifting = self.shown[row][col] == FLAG
            self.shown[row][col] = COVERED if lifting else FLAG
            self.flags += -1 if lifting else 1
            return not lifting
        return False

    def reveal(self, row, col):
        return self.reveal_many([row], [col])

    def chord(self, row, col):
        around = neighbours(row, col, self.rows, self.cols, self.topology)
        if self.shown[row][col] != sum(self.shown[r][c] == FLAG for r, c in around):
            return 0
        return self.reveal_many([r for r, _ in around], [c for _, c in around])

    def reveal_many(self, rows, cols):
        cells = [(r, c) for r, c in zip(rows, cols, strict=True) if self.shown[r][c] == COVERED]
        if self.status >= WON or not cells:
            return 0
        opened = sum(self._flood(r, c) for r, c in cells if not self.layout[r][c])
        self.opened += opened
        self.status = PLAYING
        for row, col in cells:
            if self.layout[row][col]:
                self.shown[row][col] = EXPLODED
                self.status = LOST
        if self.status == PLAYING and self.opened == self.rows * self.cols - self.mines:
            self.status = WON
        return opened

    def _flood(self, row, col):
        layout, shown = self.layout, self.shown
        if shown[row][col] != COVERED:
            return 0
        queue, opened = deque([(row, col)]), 0
        shown[row][col] = 0  # marked when queued, so that no cell is queued twice
        while queue:
            row, col = queue.popleft()
            opened += 1
            around = neighbours(row, col, self.rows, self.cols, self.topology)
            shown[row][col] = sum(layout[r][c] for r, c in around)
            if shown[row][col] == 0:
                for r, c in around:
                    if shown[r][c] == COVERED:
                        shown[r][c] = 0
                        queue.append((r, c))
        return opened

    def view(self):
        if self.status < WON:
            return [list(row) for row in self.shown]
        return [[self._at_end(r, c) for c in range(self.cols)] for r in range(self.rows)]

    def _at_end(self, row, col):
        if self.shown[row][col] == EXPLODED:
            return EXPLODED
        return MINE if self.layout[row][col] else self.count(row, col)


def reference_update_board(board, click):
    """The click on lists of M, E, B, X and digits, by breadth-first search."""
    row, col = click
    if any("X" in line for line in board):
        return board
    if board[row][col] == "M":
        board[row][col] = "X"
    if board[row][col] != "E":
        return board
    rows, cols = len(board), len(board[0])
    queue = deque([(row, col)])
    board[row][col] = "B"
    while queue:
        row, col = queue.popleft()
        around = neighbours(row, col, rows, cols)
        if count := sum(board[r][c] == "M" for r, c in around):
            board[row][col] = str(count)
            continue
        for r, c in around:
            if board[r][c] == "E":
                board[r][c] = "B"
                queue.append((r, c))
    return board
