"""The plain-Python baseline, on lists of M, E, B and digits.

It is written for speed, and is a few times faster than the tests' reference game.
"""

from collections import deque

STEPS = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]


def count_around(board, row, col):
    rows, cols, mines = len(board), len(board[0]), 0
    for down, across in STEPS:
        r, c = row + down, col + across
        if 0 <= r < rows and 0 <= c < cols and board[r][c] == "M":
            mines += 1
    return mines


def search(board, row, col):
    """Open a safe cell by breadth-first search, and return how many cells opened."""
    if board[row][col] != "E":
        return 0
    rows, cols, opened = len(board), len(board[0]), 0
    board[row][col] = "B"
    queue = deque([(row, col)])
    while queue:
        row, col = queue.popleft()
        opened += 1
        if mines := count_around(board, row, col):
            board[row][col] = str(mines)
            continue
        for down, across in STEPS:
            r, c = row + down, col + across
            if 0 <= r < rows and 0 <= c < cols and board[r][c] == "E":
                board[r][c] = "B"
                queue.append((r, c))
    return opened
