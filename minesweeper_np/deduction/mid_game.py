"""`Game.deduce`: every certain move from any state of play.

Flags are the player's opinions, so they prove nothing. One that stands on a cell which is proved
safe is lifted. The work is done on a copy, so an interruption leaves the game as it was.

On a sparse board the cost follows the mines. Only a *rim* cell, a covered safe cell beside a
revealed one, can be the next to open. A number with no rim cell beside it has only mines left, and
says nothing about any other cell. So a round lays tiles only round the rim, deduces on those, and
opens what that proves. The board's own flood then crosses the empty stretches.

A round looks only near what the one before opened. When that finds nothing, a round on the whole
rim follows, and that one also brings in the total of mines.
"""

from functools import reduce

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Array, Ints, bands, rows_and_cols, sorted_distinct
from minesweeper_np.core.codes import COVERED, FLAG, MINE, Shape
from minesweeper_np.core.progress import ShowProgress, progress_bar
from minesweeper_np.core.spans import Spans
from minesweeper_np.core.topology import Topology
from minesweeper_np.deduction.deducer import Deducer
from minesweeper_np.deduction.tiling import Tiling, bits_from, key_at
from minesweeper_np.engine.sparse.board import SparseBoard
from minesweeper_np.engine.storage import Storage

_REACH = 3  # from a rim cell to the furthest number that can decide a cell of one of its numbers
_TILES_AT_ONCE = 1 << 12


def deduced_board(
    board: Storage, topology: Topology, level: str, max_states: int | None, progress: bool
) -> tuple[Storage, bool]:
    """A copy of `board` with every certainly safe cell open, and whether all was within budget."""
    board = board.copy()
    with progress_bar(board.shape[0] * board.shape[1], "cells decided", progress) as show:
        if isinstance(board, SparseBoard):
            return board, _deduce_sparse(board, level, max_states, show)
        return board, _deduce_dense(board, topology, level, max_states, show if progress else None)


def _deduce_dense(
    board: Storage,
    topology: Topology,
    level: str,
    max_states: int | None,
    show: ShowProgress | None,
) -> bool:
    whole = (slice(0, board.shape[0]), slice(0, board.shape[1]))
    # No grid is kept, since each adds a byte per cell. `board.layout()` would keep one for good.
    deducer = Deducer.of(
        board.solution(whole)[None] == MINE, board.view(whole)[None] >= COVERED, topology
    )
    deducer.max_states = max_states
    if show:
        deducer.report_to(show, board.shape[0] * board.shape[1])
    deducer.run(level)
    covered, exact = deducer.covered_masks()[0], bool(deducer.exact()[0])
    del deducer
    flags = board.view(whole) == FLAG
    flags &= covered
    board.clear()
    board.resume(~covered, flags)
    return exact


def _grown(cells: Spans, shape: Shape) -> Spans:
    return spans.dilated(cells[::2], cells[1::2], shape)


class _RimDeducer(Deducer):
    """Tiles round some rim cells. Most of the interior lies outside them, and is kept as spans."""

    inside: Spans  # the cells that touch no revealed one
    inside_mines: int
    is_inside_safe = False

    def interior_counts(self, boards: Ints, safe: Ints, mines: Ints) -> tuple[Ints, Ints]:
        inside_safe = spans.size(self.inside) - self.inside_mines
        return np.full(len(boards), inside_safe), np.full(len(boards), self.inside_mines)

    def decide_interior(self, boards: Ints) -> None:
        self.is_inside_safe = len(boards) > 0 and not self.inside_mines


def _rim(board: SparseBoard, opened: Spans) -> Ints:
    """The rim cells beside `opened`, a set of revealed cells that holds no mine."""
    near = _grown(opened, board.shape)
    near = spans.without(near, board.revealed.within(near))
    cells = spans.ranges(near[::2], near[1::2])
    return cells[~board.are_mines(cells)]


def _tiling_round(cells: Ints, shape: Shape) -> Tiling:
    """The tiles that own a cell within reach of `cells`, and always at least one."""
    rows, cols = rows_and_cols(cells if len(cells) else np.zeros(1, np.int64), shape[1])
    keys = [
        key_at(shape, np.clip(rows + down, 0, shape[0] - 1), np.clip(cols + right, 0, shape[1] - 1))
        for down in (-_REACH, _REACH)
        for right in (-_REACH, _REACH)
    ]
    return Tiling(1, shape, sorted_distinct(np.concatenate(keys)))


def _planes(board: SparseBoard, tiling: Tiling) -> tuple[Array, Array]:
    """The mines and the covered cells of the tiles."""
    on_board = tiling.on_board()
    layout, revealed = np.zeros_like(on_board), np.zeros_like(on_board)
    for part in bands(len(tiling), 1, _TILES_AT_ONCE):
        rows = np.clip(tiling.top[part, None] + np.arange(tiling.height), 0, board.shape[0] - 1)
        firsts = (rows * board.shape[1] + tiling.left[part, None]).reshape(-1)  # of each word
        _, word, bit = _within_words(board.flat_mines, firsts, tiling.width)
        np.bitwise_or.at(layout[part].reshape(-1), word, 1 << bit.astype(tiling.word))
        for edges in board.revealed.levels():
            passed, word, bit = _within_words(edges, firsts, tiling.width)
            words = bits_from(64 - 64 * (passed & 1))
            np.bitwise_xor.at(words, word, bits_from(bit))
            revealed[part] ^= words.astype(tiling.word).reshape(-1, tiling.height)
    return layout & on_board, (layout | ~revealed) & on_board


def _within_words(cells: Ints, firsts: Ints, width: int) -> tuple[Ints, Ints, Ints]:
    """How many of the sorted `cells` come before each word; the word and bit of those in one."""
    lows, highs = cells.searchsorted(firsts), cells.searchsorted(firsts + width)
    word = np.arange(len(firsts)).repeat(highs - lows)
    return lows, word, cells[spans.ranges(lows, highs)] - firsts[word]


def _without_mines(board: SparseBoard, cells: Spans) -> Spans:
    mines = spans.cells_inside(board.flat_mines, cells[::2], cells[1::2])
    return spans.toggled(cells, spans.from_cells(mines))


def _round(
    board: SparseBoard, near: Spans, level: str, max_states: int | None, *, is_whole: bool
) -> tuple[Ints, bool]:
    """Cells that the numbers round `near` prove safe, and whether all was within the budget."""
    near = _without_mines(board, near)
    tiling = _tiling_round(_rim(board, near), board.shape)
    layout, covered = _planes(board, tiling)
    deducer = _RimDeducer(tiling, layout, covered.copy())
    deducer.max_states = max_states

    def proved() -> Ints:
        safe = covered & ~deducer.undecided & ~layout
        return sorted_distinct(tiling.cells_at(tiling.spots_in(np.arange(len(tiling)), safe)))

    deducer.run("single" if level == "single" else "numbers")
    if not len(cells := proved()) and is_whole and level == "total":
        inside = spans.complement(_grown(near, board.shape), board.shape[0] * board.shape[1])
        deducer.inside = inside
        deducer.inside_mines = spans.size(inside) - spans.size_without(inside, board.flat_mines)
        deducer.use_total()
        # One cell of each span is enough: floods and later rounds open the rest.
        cells = np.concatenate([proved(), inside[::2] if deducer.is_inside_safe else inside[:0]])
    return cells, bool(deducer.exact()[0])


def _open(board: SparseBoard, cells: Ints) -> tuple[int, Spans]:
    """Open safe cells, flagged or not. Returns how many cells that opened, and which."""
    board.flags.toggle(spans.from_cells(np.sort(cells[board.flags.holds(cells)])))
    before = board.revealed.levels()
    count, _ = board.open_cells(*rows_and_cols(cells, board.shape[1]))
    both = [*before, *board.revealed.levels()]  # the large levels are in both, and cancel out
    differing = [level for level in both if sum(level is other for other in both) == 1]
    return count, reduce(spans.toggled, differing, spans.EMPTY)


def _deduce_sparse(
    board: SparseBoard, level: str, max_states: int | None, show: ShowProgress
) -> bool:
    """Open every certainly safe cell of `board`. Returns whether all was within the budget."""
    opened, latest = board.tally()[0], None
    while opened + board.mines < board.shape[0] * board.shape[1]:
        near = board.revealed.whole() if latest is None else latest
        cells, exact = _round(board, near, level, max_states, is_whole=latest is None)
        if len(cells):
            count, latest = _open(board, cells)
            opened += count
            show(opened)
        elif latest is None:
            return exact
        else:
            latest = None
    return True
