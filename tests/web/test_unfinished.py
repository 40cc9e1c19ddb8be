"""The map and the search for the next cell, against a plain reading of the view."""

import numpy as np
import pytest
from scipy.sparse import coo_array

import minesweeper_np as ms
from minesweeper_np.web.unfinished import MAP_SIDE, TILE, board_map, cell_in_block, next_cell


def plain_cells_left(game):
    view = game.view()
    cells = set(np.ndindex(view.shape))
    if game.status >= ms.Status.WON:
        return {cell for cell in cells if 0 < view[cell] < 9}
    covered = {cell for cell in cells if view[cell] >= 9}
    left = set(covered)
    for row, col in cells - covered:
        beside = {(row + down, col + right) for down in (-1, 0, 1) for right in (-1, 0, 1)}
        if len(beside & covered) == view[row, col]:
            left -= beside
    return left


def tour(game):
    cells = [next_cell(game, 0, 0)]
    while (cell := next_cell(game, *cells[-1])) not in cells:
        cells.append(cell)
    return cells


def tiles_of(cells):
    return sorted({(row // TILE, col // TILE) for row, col in cells})


@pytest.mark.parametrize("shape", [(70, 131), (2, 16_500), (500, 5)])
@pytest.mark.parametrize("is_over", [False, True])
@pytest.mark.parametrize("storage", ["dense", "sparse"])
def test_the_map_and_a_tour_find_what_is_left(shape, is_over, storage):
    game = ms.Game(shape, shape[0] * shape[1] // 40, seed=2, storage=storage)
    game.reveal(0, 0)
    layout = coo_array(game.layout).toarray()
    safe = np.argwhere(~layout)[::50]
    game.reveal_many(*safe.T)
    if is_over:
        game.reveal(*np.argwhere(layout)[0])
    left = plain_cells_left(game)
    cells = tour(game)
    assert len(cells) > 1
    assert set(cells) <= left
    assert len(tiles_of(cells)) == len(cells)
    block = -(-np.array(shape) // MAP_SIDE)
    lit = np.array([list(line) for line in board_map(game)]) != "0"
    expected = np.zeros_like(lit)
    expected[tuple((np.array(list(left)) // block).T)] = True
    assert np.array_equal(lit, expected)
    for place in np.argwhere(np.ones_like(lit))[::7]:
        cell = cell_in_block(game, *(place * block).tolist())
        assert (cell in left and all(cell // block == place)) if lit[tuple(place)] else cell is None
    if not is_over:
        touching = [(row, col) for row, col in left if touches_a_number(game, row, col)]
        assert set(tiles_of(touching)) <= set(tiles_of(cells))


def touches_a_number(game, row, col):
    return (game.view(slice(max(row - 1, 0), row + 2), slice(max(col - 1, 0), col + 2)) < 9).any()


def test_a_tour_of_a_board_too_large_to_read_finds_what_is_left():
    corner = np.pad(np.random.default_rng(1).random((70, 131)) < 0.1, [(0, 9), (0, 9)])
    small = ms.Game.from_layout(corner)
    huge = ms.Game.from_layout(coo_array((corner[corner], corner.nonzero()), shape=(10**9,) * 2))
    for game in (small, huge):
        game.reveal(78, 139)
    left, cells = plain_cells_left(small), tour(huge)
    assert len(cells) > 10
    assert set(cells) <= left
    assert tiles_of(cells) == tiles_of(left)


def test_a_pocket_and_then_a_number_are_found_among_10_to_the_18_cells():
    last, far = 10**9 - 1, 123_456_789
    places = [last - 1, last - 1, last, far], [last - 1, last, last - 1, far]
    game = ms.Game.from_layout(coo_array(([True] * 4, places), shape=(last + 1, last + 1)))
    assert set("".join(board_map(game))) == {"9"}
    game.reveal(0, 0)
    assert "".join(board_map(game)) == "0" * (MAP_SIDE**2 - 1) + "1"
    assert tour(game) == [(last, last)]
    assert cell_in_block(game, last - 10**7, last - 10**7) == (last, last)
    assert cell_in_block(game, last, 0) is cell_in_block(game, 0, last) is None
    game.reveal(last, last)
    assert next_cell(game, 0, 0) == cell_in_block(game, far, far) == (far - 1, far - 1)


def test_a_board_with_no_number_has_no_next_cell():
    game = ms.Game((100, 100), 0)
    game.reveal(0, 0)
    assert next_cell(game, 50, 50) is None
