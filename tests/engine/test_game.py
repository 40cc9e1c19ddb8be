"""What the reference game does not cover: random games, the timer, copies and bad input."""

import copy
import pickle

import numpy as np
import pytest
from scipy import sparse

import minesweeper_np as ms
from minesweeper_np import Cell, Status
from tests.sample_boards import picture

LAYOUT = picture("....* ..... *.... ...*.")
either_storage = pytest.mark.parametrize("storage", ["dense", "sparse"])


class Clock:
    now = 100.0

    def __call__(self):
        return self.now


def snapshot(game):
    return game.view().tolist(), game.status, game.opened, game.mines_left, game.index


@either_storage
class TestRandomGames:
    def test_no_layout_until_a_reveal_takes_effect(self, storage):
        game = ms.Game((9, 9), 10, seed=1, storage=storage)
        assert game.flag(0, 0)
        assert game.reveal(0, 0) == game.chord(1, 1) == game.reveal_many([], []) == 0
        assert (game.layout, game.status, game.mines_left) == (None, Status.READY, 9)
        assert game.reveal(8, 8) > 0
        assert game.layout.sum() == 10
        assert game.view()[0, 0] == Cell.FLAG

    def test_the_first_unflagged_cell_in_row_major_order_is_protected(self, storage):
        game = ms.Game((3, 3), 8, storage=storage)
        game.flag(0, 1)
        assert game.reveal_many([2, 1, 0], [0, 2, 1]) == 1
        assert game.status == Status.LOST
        assert game.view().tolist() == [[11, 11, 11], [11, 11, 5], [12, 11, 11]]

    def test_an_opening_that_does_not_fit_changes_nothing(self, storage):
        game = ms.Game((4, 4), 12, first_click="opening", storage=storage)
        with pytest.raises(ms.MinesweeperError, match=r"12 mines .* \(1, 1\)"):
            game.reveal(1, 1)
        assert (game.layout, game.status) == (None, Status.READY)
        assert game.reveal(0, 0) == 4
        assert game.status == Status.WON

    def test_reset_goes_to_the_next_index_played_or_not(self, storage):
        game = ms.Game((9, 9), 10, index=2**64 - 1, storage=storage)
        game.reveal(0, 0)
        game.reset()
        game.flag(3, 3)
        game.reset()
        twin = ms.Game((9, 9), 10, seed=game.seed, index=1)
        assert game.reveal(4, 4) == twin.reveal(4, 4)
        assert snapshot(game) == snapshot(twin)


@pytest.mark.parametrize(
    ("shape", "mines", "storage"),
    [
        ((10**4, 10**4), 5, "dense"),
        ((10**4, 10**4 + 1), 5, "sparse"),
        ((20_000, 10**4), 2 * 10**6, "dense"),
        ((10**9, 10**9), 10**6, "sparse"),
    ],
)
def test_automatic_storage(shape, mines, storage):
    assert ms.Game(shape, mines).storage == storage


def test_storage_follows_a_given_layout():
    assert ms.Game.from_layout(LAYOUT).storage == "dense"
    assert ms.Game.from_layout(sparse.csr_matrix(LAYOUT)).storage == "sparse"
    assert (ms.Game.from_layout(sparse.coo_array(LAYOUT), storage="dense").layout == LAYOUT).all()


class TestTimer:
    def started(self, *cell):
        clock = Clock()
        game = ms.Game.from_layout(LAYOUT, clock=clock)
        game.flag(1, 1)
        clock.now += 5
        assert game.elapsed == 0
        game.reveal(*cell)
        clock.now += 2
        return game, clock

    def test_a_first_click_on_a_mine_leaves_it_at_zero(self):
        assert self.started(0, 4)[0].elapsed == 0

    def test_it_stops_at_a_loss(self):
        game, clock = self.started(0, 3)
        game.reveal(0, 4)
        clock.now += 9
        assert game.elapsed == 2

    def test_it_stops_at_a_win_and_reset_clears_it(self):
        game, clock = self.started(0, 3)
        game.flag(1, 1)
        game.reveal_many(*np.nonzero(~LAYOUT))
        clock.now += 9
        assert (game.status, game.elapsed) == (Status.WON, 2)
        game.reset()
        clock.now += 1
        assert game.elapsed == 0

    def test_it_goes_on_from_where_a_stored_game_stood(self):
        other = Clock()
        restored = ms.Game.from_state(*self.started(0, 3)[0].to_state(), clock=other)
        other.now += 1
        assert restored.elapsed == 3


@either_storage
@pytest.mark.parametrize(
    "duplicate",
    [
        ms.Game.copy,
        copy.copy,
        copy.deepcopy,
        lambda game: pickle.loads(pickle.dumps(game)),
        lambda game: ms.Game.from_state(*game.to_state()),
    ],
)
@pytest.mark.parametrize("moves", range(4))
def test_a_duplicate_plays_on_alike_and_apart(storage, duplicate, moves):
    script = [
        lambda game: game.flag(0, 0),
        lambda game: game.reveal(4, 4),
        lambda game: game.reveal_many(*np.indices((9, 9))),
        ms.Game.reset,
        lambda game: game.reveal(1, 1),
    ]
    game = ms.Game((9, 9), 10, seed=3, storage=storage)
    for move in script[:moves]:
        move(game)
    twin = duplicate(game)
    for move in script[moves:]:
        before = snapshot(game)
        assert snapshot(twin) == before
        result = move(twin)
        assert snapshot(game) == before
        assert move(game) == result


@either_storage
def test_starting_in_mid_game(storage):
    game = ms.Game.from_layout(LAYOUT)
    game.flag(0, 1)
    game.reveal(0, 0)
    resumed = ms.Game.from_layout(LAYOUT, view=game.view(), storage=storage)
    assert snapshot(resumed) == snapshot(game)
    for each in (game, resumed):
        each.reveal(0, 2)
        each.reveal_many(*np.nonzero(~LAYOUT))
        each.flag(0, 1)
        each.reveal(0, 1)
    assert snapshot(resumed) == snapshot(game)
    assert ms.Game.from_layout(LAYOUT, view=game.view(), storage=storage).status == Status.WON


def test_from_board():
    game = ms.Game.from_board([list("B1E"), list("B1M")])
    assert (game.opened, game.status, game.mines) == (4, Status.PLAYING, 1)
    assert (game.reveal(0, 2), game.status) == (1, Status.WON)
    assert ms.Game.from_board(["EEX"]).status == Status.LOST


@either_storage
def test_windows_are_sliced_as_in_numpy(storage):
    game = ms.Game.from_layout(LAYOUT, storage=storage)
    spans = [slice(1, 3), slice(-2, None), slice(3, 1), slice(np.int8(2), 99), slice(None, -9)]
    for cell in [(0, 0), (2, 0)]:
        game.reveal(*cell)
        for rows in spans:
            for cols in spans:
                assert np.array_equal(game.view(rows, cols), game.view()[rows, cols])


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda layout: layout.astype(float),
        lambda layout: np.repeat(layout.astype(np.int8), 2, axis=1)[:, ::2],
    ],
)
def test_forms_of_a_layout(form):
    game = ms.Game.from_layout(form(LAYOUT))
    assert game.reveal(np.uint8(0), np.int64(0)) == 11
    assert np.array_equal(game.layout, LAYOUT)


def test_arrays_that_go_in_or_come_out_are_not_the_games():
    layout = LAYOUT.copy()
    game = ms.Game.from_layout(layout)
    layout[:] = True
    game.view()[:] = 0
    with pytest.raises(ValueError, match="WRITEABLE"):
        game.layout.setflags(write=True)
    assert game.reveal(0, 0) == 11
    assert np.array_equal(game.layout, LAYOUT)


def test_printing():
    game = ms.Game.from_layout(LAYOUT)
    game.reveal(0, 0)
    game.flag(2, 0)
    assert str(game).split() == ["...1#", "11.1#", "F111#", "#####"]
    huge = str(ms.Game((10**9, 10**9), 5)).splitlines()
    assert len(huge) == 41
    assert "1000000000 x 1000000000" in huge[-1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ms.Game((0, 5), 0), "rows .* got 0"),
        (lambda: ms.Game(9, 1), "got 9"),
        (lambda: ms.Game((3, 3), 9), "0 to 8, got 9"),
        (lambda: ms.Game((3, 3), 6, first_click="opening"), "0 to 5, got 6"),
        (lambda: ms.Game((3, 3), 1.5), "got 1.5"),
        (lambda: ms.Game((3, 3), 1, seed=-1), "seed .* got -1"),
        (lambda: ms.Game((3, 3), 1, seed=2**64), str(2**64)),
        (lambda: ms.Game((3, 3), 1, first_click="kind"), "'kind'"),
        (lambda: ms.Game((3, 3), 1, storage="disk"), "'disk'"),
        (lambda: ms.Game((10**5, 10**5), 1, storage="dense"), "dense limit"),
        (lambda: ms.Game((10**6, 10**6), 15 * 10**10), "limit"),
        (lambda: ms.Game((10**10, 5), 1), "side of 10000000000"),
        (lambda: ms.Game((10**9, 10**9), 10**8), "100000000 mines"),
        (lambda: ms.Game((10**9, 10**9), 1).view(), "take a window"),
        (lambda: ms.Game.from_layout([[0, 1], [0]]), "unequal"),
        (lambda: ms.Game.from_layout([[]]), "empty"),
        (lambda: ms.Game.from_layout([[0, 2]]), r"got 2 at \(0, 1\)"),
        (lambda: ms.Game.from_layout([[0, np.nan]]), "nan"),
        (lambda: ms.Game.from_layout(np.broadcast_to(False, (10**5, 10**5))), "dense limit"),
        (lambda: ms.Game.from_layout([[0, 1]], view=[[2, 9]]), r"shows 2 at \(0, 0\)"),
        (lambda: ms.Game.from_layout([[0, 1]], view=[[9, 0]]), "has a mine"),
        (lambda: ms.Game.from_layout([[0, 1]], view=[[9, 11]]), "only at the end"),
        (lambda: ms.Game.from_layout([[0, 1]], view=[[9]]), "shape"),
    ],
)
def test_bad_games(make, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        make()


@pytest.mark.parametrize(
    ("move", "arguments", "message"),
    [
        ("reveal", (-1, 0), "got -1"),
        ("reveal", (0, 5), "got 5"),
        ("reveal", (True, 0), "got True"),
        ("flag", (0.5, 0), "got 0.5"),
        ("chord", ("1", 0), "got '1'"),
        ("reveal_many", ([0, 4], [0, 0]), "got 4"),
        ("reveal_many", ([0, 1], [0]), "same shape"),
        ("reveal_many", ([0.5], [0]), "0.5"),
        ("view", (slice(0, 4, 2),), "step 1"),
        ("view", (3,), "got 3"),
    ],
)
def test_bad_moves_change_nothing(move, arguments, message):
    game = ms.Game.from_layout(LAYOUT)
    before = snapshot(game)
    with pytest.raises(ms.MinesweeperError, match=message):
        getattr(game, move)(*arguments)
    assert snapshot(game) == before


def test_a_layout_of_python_objects():
    assert np.array_equal(ms.Game.from_layout(LAYOUT.astype(object)).layout, LAYOUT)
    with pytest.raises(ms.MinesweeperError, match="got None"):
        ms.Game.from_layout([[0, None]])


@either_storage
def test_windows_show_their_own_exploded_mines_however_these_were_stored(storage):
    game = ms.Game.from_layout(LAYOUT, storage=storage)
    game.reveal_many(*LAYOUT.nonzero())
    header, arrays = game.to_state()
    game = ms.Game.from_state(header, arrays | {"exploded": arrays["exploded"][::-1]})
    for row, mines in enumerate(LAYOUT):
        assert np.array_equal(game.view(slice(row, row + 1))[0] == Cell.EXPLODED, mines)
