"""Finding what is left to do on a board too large to see: its map, and the next cell to go to.

In play, a cell is left if it is covered and no single number shows it to be a mine. That follows
from the view alone, so it betrays nothing. Once the game is over, the numbers take its place.
A sparse board is too large to read, so its spans say where to look.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from minesweeper_np.core import spans
from minesweeper_np.core.arrays import Bools, Ints
from minesweeper_np.core.codes import COVERED, Shape, Status
from minesweeper_np.core.stencils import box_sum, dilate
from minesweeper_np.core.views import is_covered
from minesweeper_np.core.windows import Window, around, blocks, grown, within
from minesweeper_np.engine.game import sparse_cells
from minesweeper_np.game import Game
from minesweeper_np.render.census import Blocks

MAP_SIDE = 64
TILE = 16  # the search goes from one square of this side to the next, in reading order

_FULL = 9
_MOST_CELLS_READ = 10**8  # of a sparse board
_STRIP_CELLS = 1 << 18
_REACH = 2  # whether a cell is left depends on the cells this near to it


def cells_left(game: Game, window: Window, on_frontier: bool = False) -> Bools:
    """The cells of `window` that are left, or only those of them that touch a number."""
    context = grown(window, _REACH, game.shape)
    view = game.view(*context)
    if game.status >= Status.WON:
        left = (view > 0) & (view < COVERED)
    else:
        covered = is_covered(view)
        left = covered & ~dilate(~covered & (box_sum(covered) == view))
        if on_frontier:
            left &= dilate(~covered)
    return left[within(window, context)]


def _is_readable(game: Game) -> bool:
    return game.storage == "dense" or game.shape[0] * game.shape[1] <= _MOST_CELLS_READ


def _spans_to_search(game: Game) -> spans.Spans:
    """The places on a sparse board that may hold a cell that is left."""
    cells = game.shape[0] * game.shape[1]
    if game.status == Status.READY:
        return np.array([0, cells])
    mines, passed = sparse_cells(game)
    if game.status >= Status.WON:
        return spans.from_cells(mines)
    near = spans.complement(spans.union(passed, spans.from_cells(mines)), cells)
    for _ in range(_REACH):  # or the outline would tell the safe cells from the mines beside them
        near = spans.dilated(near[::2], near[1::2], game.shape)
    return near


def _count_left(game: Game, grid: Blocks) -> Ints:
    if game.status == Status.READY or not _is_readable(game):
        near = _spans_to_search(game)
        return grid.count(near[::2], near[1::2])
    counts = np.zeros((len(grid.heights), len(grid.widths)), np.int64)
    for window in blocks(game.shape):
        sums, place = cells_left(game, window), []
        for axis, (side, step) in enumerate(zip(window, grid.block, strict=True)):
            first, last = side.start // step, (side.stop - 1) // step
            starts = (np.arange(first, last + 1) * step - side.start).clip(0)
            sums = np.add.reduceat(sums, starts, axis, np.int32)
            place.append(slice(first, last + 1))
        counts[tuple(place)] += sums
    return counts


def _block_shape(shape: Shape) -> Shape:
    return -(-shape[0] // MAP_SIDE), -(-shape[1] // MAP_SIDE)


def board_map(game: Game) -> list[str]:
    """A digit per block of the board: 0 if no cell of it is left, and up to 9 if all are."""
    rows, cols = game.shape
    grid = Blocks((slice(0, rows), slice(0, cols)), cols, _block_shape(game.shape))
    counts, areas = _count_left(game, grid), np.outer(grid.heights, grid.widths)
    digits = np.ceil(counts / areas * (_FULL - 1)).astype(np.uint8) + (counts == areas)
    return [line.tobytes().decode() for line in digits + np.uint8(ord("0"))]


def _strips(shape: Shape, top: int, left: int) -> Iterator[Window]:
    """Windows of whole tiles that cover a board in reading order, from the tile at (top, left)."""
    width = _STRIP_CELLS // TILE
    while top < shape[0]:
        height = TILE if left else TILE * max(width // shape[1], 1)
        for start in range(left, shape[1], width):
            yield (
                slice(top, min(top + height, shape[0])),
                slice(start, min(start + width, shape[1])),
            )
        top, left = top + height, 0


def _tiles_meeting(near: spans.Spans, shape: Shape, top: int, left: int) -> Iterator[Window]:
    """The tiles that hold a cell of `near`, in reading order, from the tile at (top, left)."""
    height, width = shape
    edges = np.append(near, [height * width] * 2)

    def first_from(cells: Ints) -> Ints:
        firsts: Ints = np.maximum(cells, edges[near.searchsorted(cells, "right") & -2])
        return firsts

    while top < height:
        rows = slice(top, min(top + TILE, height))
        starts = np.arange(rows.start, rows.stop) * width
        col = int((first_from(starts + left) - starts).min())
        if col < width:
            left = col // TILE * TILE + TILE
            yield rows, slice(left - TILE, min(left, width))
        else:
            row = int(first_from(starts[-1:] + width)[0]) // width
            top, left = (row // TILE * TILE if row < height else height), 0


def _first_left(game: Game, windows: Iterable[Window], on_frontier: bool) -> tuple[int, int] | None:
    for window in windows:
        rows, cols = cells_left(game, window, on_frontier).nonzero()
        if len(rows):
            first = np.lexsort((cols // TILE, rows // TILE))[0]
            return window[0].start + int(rows[first]), window[1].start + int(cols[first])
    return None


def cell_in_block(game: Game, row: int, col: int) -> tuple[int, int] | None:
    """A cell that is left in the map's block of (row, col); on an unread board, in or beside it."""
    (height, width), (rows, cols) = _block_shape(game.shape), game.shape
    top, left = row - row % height, col - col % width
    bottom, right = min(top + height, rows), min(left + width, cols)
    if _is_readable(game):
        return _first_left(game, [(slice(top, bottom), slice(left, right))], False)
    near = _spans_to_search(game)
    ys, xs = np.divmod(near[::2].clip(top * cols), cols)  # then on to each span's first cell in it
    ys, xs = ys + (xs >= right), np.where(xs >= right, left, xs.clip(left))
    firsts = np.column_stack([ys, xs])[(ys < bottom) & (ys * cols + xs < near[1::2])]
    return _first_left(game, (around(y, x, TILE, game.shape) for y, x in firsts.tolist()), False)


def next_cell(game: Game, row: int, col: int) -> tuple[int, int] | None:
    """A cell that is left in the next tile after that of (row, col), going round the board."""
    starts = (row // TILE * TILE, col // TILE * TILE + TILE), (0, 0)
    if _is_readable(game):
        searches = [
            (_strips(game.shape, *start), on_frontier)
            for on_frontier in ((True, False) if game.status == Status.PLAYING else (False,))
            for start in starts
        ]
    else:
        near = _spans_to_search(game)
        searches = [(_tiles_meeting(near, game.shape, *start), False) for start in starts]
    return next(filter(None, (_first_left(game, *search) for search in searches)), None)
