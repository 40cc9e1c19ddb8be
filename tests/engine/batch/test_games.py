import copy
import pickle

import numpy as np
import pytest

import minesweeper_np as ms
from tests.reference import COVERED, FLAG, LOST, PLAYING, READY, WON, ReferenceGame

# A side past 32 is flooded by rings and then by labels, and the others as bits.
SHAPES = [(1, 1), (1, 7), (7, 1), (2, 2), (3, 2), (6, 9), (12, 12), (1, 40), (40, 2), (7, 34)]


def state(batch):
    arrays = batch.view(), batch.status, batch.opened, batch.mines_left, batch.layouts
    return [np.asarray(array).tolist() for array in (*arrays, batch.seeds, batch.indices)]


def assert_same(batch, games):
    assert batch.view().tolist() == [np.asarray(game.view()).tolist() for game in games]
    assert batch.status.tolist() == [game.status for game in games]
    assert batch.opened.tolist() == [game.opened for game in games]
    assert batch.mines_left.tolist() == [game.mines_left for game in games]


def play_a_move(batch, games, rng, resets=True):
    """One random move on the batch and on each game, which must return the same."""
    kind = rng.choice(["reveal", "flag", "chord", "mask", "reset"], p=[0.3, 0.3, 0.25, 0.1, 0.05])
    rows, cols = batch.shape
    if kind == "reset":
        which = (rng.random(len(batch)) < 0.5) & resets
        batch.reset(which)
        for board in np.flatnonzero(which):
            games[board].reset()
    elif kind == "mask":
        masks = rng.random((len(batch), rows, cols)) < 0.1
        masks &= ~batch.layouts | (rng.random((len(batch), 1, 1)) < 0.2)
        expected = [g.reveal_many(*mask.nonzero()) for g, mask in zip(games, masks, strict=True)]
        assert batch.reveal_mask(masks).tolist() == expected
    else:
        cells = rng.integers(-1, rows * cols, len(batch))
        expected = [
            cell >= 0 and getattr(game, kind)(*divmod(cell, cols))
            for game, cell in zip(games, cells.tolist(), strict=True)
        ]
        assert getattr(batch, kind)(cells).tolist() == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_random_play_agrees_with_the_reference(shape):
    rng = np.random.default_rng(shape)
    layouts = rng.random((24, *shape)) < np.linspace(0, 1, 24)[:, None, None] ** 4
    batch, games = ms.Batch.from_layouts(layouts), [ReferenceGame(each) for each in layouts]
    for _ in range(70):
        play_a_move(batch, games, rng)
        assert_same(batch, games)
    assert np.array_equal(batch.layouts, layouts)


@pytest.mark.parametrize("shape", [(32, 16), (17, 17), (32, 32), (5, 33)])
def test_winding_floods_at_the_widths_of_a_word_agree_with_a_game(shape):
    layouts = np.random.default_rng(shape).random((12, *shape)) < 0.07
    layouts[0] = False
    layouts[0, 2::8, :-2] = layouts[0, 6::8, 2:] = True  # a corridor that winds over the board
    games, batch = list(map(ms.Game.from_layout, layouts)), ms.Batch.from_layouts(layouts)
    assert batch.reveal([0] * 12).tolist() == [game.reveal(0, 0) for game in games]
    assert np.array_equal(batch.view(), [game.view() for game in games])


def test_a_stack_that_is_flooded_in_parts_agrees_with_its_halves():
    layouts = ms.generate(3000, (32, 32), 90, seed=1)
    whole, *halves = map(ms.Batch.from_layouts, (layouts, layouts[:1500], layouts[1500:]))
    opened = [half.reveal([0] * 1500) for half in halves]
    assert np.array_equal(whole.reveal([0] * 3000), np.concatenate(opened))
    assert np.array_equal(whole.view(), np.concatenate([half.view() for half in halves]))


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize(
    ("mines", "first_click"), [(5, "safe"), (5, "opening"), (5, "any"), (30, "opening")]
)
def test_each_board_is_the_game_of_its_index(size, mines, first_click):
    rng, options = np.random.default_rng(size), {"seed": 9, "first_click": first_click}
    batch = ms.Batch(size, (6, 7), mines, index=3, **options)
    for _ in range(8):
        games = [ms.Game((6, 7), mines, index=index, **options) for index in batch.indices]
        for _ in range(12):
            play_a_move(batch, games, rng, resets=False)
            assert_same(batch, games)
        batch.reset()


def test_a_start_in_mid_game_agrees_with_game():
    rng = np.random.default_rng(0)
    layouts = rng.random((40, 4, 5)) < 0.15
    source, games = ms.Batch.from_layouts(layouts), [ReferenceGame(each) for each in layouts]
    for _ in range(6):
        play_a_move(source, games, rng, resets=False)
    views = source.view()
    assert set(source.status.tolist()) >= {PLAYING, WON, LOST}
    batch = ms.Batch.from_layouts(layouts, views=views)
    assert np.array_equal(batch.status, source.status)
    games = [ms.Game.from_layout(layouts[i], view=views[i]) for i in range(len(batch))]
    for _ in range(20):
        assert_same(batch, games)
        play_a_move(batch, games, rng)


def test_a_flood_stops_at_cells_that_a_given_view_shows():
    batch = ms.Batch.from_layouts([[[0] * 5]], views=[[[COVERED, COVERED, 0, COVERED, COVERED]]])
    batch.reveal([0])
    assert batch.view().tolist() == [[[0, 0, 0, COVERED, COVERED]]]


def test_views_must_agree_with_the_layouts():
    with pytest.raises(ms.MinesweeperError, match="shows 2"):
        ms.Batch.from_layouts([[[0, 1]]], views=[[[2, COVERED]]])


def test_winding_openings_on_large_boards():
    layouts = np.zeros((3, 120, 90), dtype=bool)
    layouts[0, 3::8, :-4] = layouts[0, 7::8, 4:] = True
    layouts[1:] = ms.generate(2, (120, 90), 800, seed=1, first_click="opening", start=(0, 0))
    batch, games = ms.Batch.from_layouts(layouts), [ReferenceGame(each) for each in layouts]
    assert batch.reveal([0, 0, 0]).tolist() == [game.reveal(0, 0) for game in games]
    assert_same(batch, games)


def test_finished_boards_freeze():
    batch = ms.Batch.from_layouts([[[0, 0, 1]], [[1, 0, 1]]])
    batch.flag([2, 2])
    batch.reveal([0, 0])
    assert batch.status.tolist() == [WON, LOST]
    before = state(batch)
    for cell in range(3):
        for move in (batch.reveal, batch.chord, batch.flag):
            assert not move([cell, cell]).any()
    assert not batch.reveal_mask(np.ones((2, 1, 3), dtype=bool)).any()
    assert state(batch) == before


def test_reset_moves_on_by_the_size_and_wraps():
    batch = ms.Batch(3, (4, 4), 3, seed=1, index=2**64 - 2)
    assert batch.indices.tolist() == [2**64 - 2, 2**64 - 1, 0]
    batch.reveal([0, 0, 0])
    batch.reset([0, 2, 2])
    assert batch.indices.tolist() == [1, 2**64 - 1, 3]
    assert batch.status.tolist() == [READY, PLAYING, READY]
    assert batch.layouts.sum(axis=(1, 2)).tolist() == [0, 3, 0]
    batch.reset([])
    batch.reset()
    assert batch.indices.tolist() == [4, 2, 6]


def test_reset_to_chosen_games():
    batch = ms.Batch(3, (9, 9), 10, seed=1)
    batch.reset([2, 0], seed=[7, 2**64 - 1], index=5)
    assert (batch.seeds.tolist(), batch.indices.tolist()) == ([2**64 - 1, 1, 7], [5, 1, 5])
    batch.reveal([0, 0, 0])
    assert np.array_equal(batch.layouts[2:], ms.generate(1, (9, 9), 10, seed=7, index=5))


def test_a_seed_for_each_board():
    seeds = [5, 2**63 + 1, 0]
    batch = ms.Batch(3, (9, 9), 10, seed=seeds, index=4)
    batch.reveal([0, 0, 0])
    assert batch.seeds.tolist() == seeds
    for board, seed in enumerate(seeds):
        expected = ms.generate(1, (9, 9), 10, seed=seed, index=4 + board)[0]
        assert np.array_equal(batch.layouts[board], expected)


def test_no_seed_draws_a_fresh_one():
    first, second = (set(ms.Batch(4, (3, 3), 1).seeds.tolist()) for _ in range(2))
    assert len(first) == 1
    assert first != second


def mid_game():
    batch = ms.Batch(4, (9, 9), 10, seed=3)
    batch.flag([80, 80, -1, 80])
    batch.reveal([0, -1, 40, 8])
    return batch


@pytest.mark.parametrize(
    "clone",
    [ms.Batch.copy, copy.copy, copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))],
)
def test_copies_are_independent_and_play_on_alike(clone):
    batch = mid_game()
    twin, before = clone(batch), state(batch)
    for each in (twin, batch):
        assert state(each) == before
        each.reset([0])
        each.flag([3, 3, 3, 3])
        each.reveal([70, 70, 70, 70])
    assert state(twin) == state(batch) != before


def test_taken_boards_go_on_as_they_would_have():
    batch, boards = mid_game(), [1, 3, 1, 0, 0]
    taken = batch.take(boards)
    for each in (taken, batch):
        each.reveal(np.full(len(each), 44))
        each.reset(each.indices == 3)
    assert state(taken) == [[part[board] for board in boards] for part in state(batch)]
    assert np.array_equal(batch.view(boards), taken.view())


def test_an_empty_batch_plays():
    batch = mid_game().take([])
    assert batch.reveal([]).shape == batch.chord([]).shape == batch.flag([]).shape == (0,)
    assert batch.reveal_mask(batch.layouts).shape == (0,)
    assert ms.Batch.from_layouts(batch.layouts).view().shape == (0, 9, 9)


def test_arrays_are_never_shared_with_the_caller():
    layouts, seeds = np.eye(3, dtype=bool)[None].copy(), np.array([1], dtype=np.uint64)
    batches = ms.Batch.from_layouts(layouts), ms.Batch(1, (3, 3), 3, seed=seeds)
    before = [state(batch) for batch in batches]
    layouts[:], seeds[:] = False, 9
    for name in ("status", "opened", "mines", "mines_left", "layouts", "seeds", "indices"):
        getattr(batches[1], name)[:] = 2
    batches[0].view()[:] = 0
    assert [state(batch) for batch in batches] == before


def test_strided_layouts_and_masks():
    layouts = np.asfortranarray(ms.generate(5, (6, 8), 9, seed=1))[:, ::-1]
    batch = ms.Batch.from_layouts(layouts)
    batch.reveal_mask(~layouts)
    assert (batch.status == WON).all()


@pytest.mark.parametrize(
    ("move", "argument", "message"),
    [
        ("reveal", [0, 0, 0, 81], "from -1 to 80, got 81"),
        ("reveal", [0, 0, 0, -2], "got -2"),
        ("reveal", np.full(4, 2**64 - 1, dtype=np.uint64), "got 18446744073709551615"),
        ("reveal", [0.0, 1, 2, 3], "must be integers"),
        ("reveal", 3, r"shape \(4,\)"),
        ("flag", [0, 0], r"got shape \(2,\)"),
        ("chord", [True] * 4, "must be integers"),
        ("reveal_mask", np.ones((4, 9, 8), dtype=bool), r"shape \(4, 9, 9\)"),
        ("reveal_mask", np.full((4, 9, 9), 2), "only 0 and 1"),
        ("reset", [0, 4], "from 0 to 3, got 4"),
        ("reset", [True, False], r"shape \(4,\)"),
        ("take", [-1], "got -1"),
        ("take", [[0]], "1-D"),
    ],
)
def test_bad_moves_change_nothing(move, argument, message):
    batch = mid_game()
    before = state(batch)
    with pytest.raises(ms.MinesweeperError, match=message):
        getattr(batch, move)(argument)
    assert state(batch) == before


def test_a_bad_reset_changes_nothing():
    batch = mid_game()
    before = state(batch)
    with pytest.raises(ms.MinesweeperError, match="index"):
        batch.reset(seed=1, index=-1)
    assert state(batch) == before
    with pytest.raises(ms.MinesweeperError, match="given layouts"):
        ms.Batch.from_layouts(batch.layouts).reset(seed=1)


def test_mines_that_do_not_fit_one_first_cell_change_no_board():
    batch = ms.Batch(2, (3, 3), 5, seed=1, first_click="opening")
    batch.flag([8, 8])
    before = state(batch)
    with pytest.raises(ms.MinesweeperError, match=r"\(1, 1\)"):
        batch.reveal([0, 4])
    assert state(batch) == before
    assert batch.view()[0].ravel().tolist() == [COVERED] * 8 + [FLAG]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": -1}, "size"),
        ({"size": 10**12}, "dense limit"),
        ({"shape": (0, 3)}, "rows"),
        ({"mines": 9}, "from 0 to 8, got 9"),
        ({"seed": [1, 2, 3]}, "each of 2 boards"),
        ({"seed": [1, -1]}, "got -1"),
        ({"seed": [1, 2.5]}, "got 2.5"),
        ({"seed": True}, "got True"),
        ({"seed": 2**64}, "seed"),
        ({"index": -1}, "index"),
        ({"first_click": "zero"}, "'zero'"),
    ],
)
def test_bad_construction(changes, message):
    with pytest.raises(ms.MinesweeperError, match=message):
        ms.Batch(**{"size": 2, "shape": (3, 3), "mines": 1, **changes})


@pytest.mark.parametrize("receive", [bytes, memoryview])
def test_out_of_band_pickles_give_a_batch_of_its_own(receive):
    batch, buffers = ms.Batch(2, (9, 9), 10, seed=1), []
    data = pickle.dumps(batch, protocol=5, buffer_callback=buffers.append)
    twin = pickle.loads(data, buffers=map(receive, buffers))
    assert twin.reveal([0, 0]).all()
    assert (batch.view() == COVERED).all()
    assert not batch.opened.any()


def test_a_reset_puts_new_layouts_under_the_boards_that_it_names():
    batch = ms.Batch.from_layouts([[[1, 0, 0]], [[0, 1, 0]]])
    batch.reset([1], layouts=[[[1, 0, 1]]])
    assert (batch.mines.tolist(), batch.reveal([1, 1]).tolist()) == ([1, 2], [1, 1])
    assert batch.status.tolist() == [ms.Status.PLAYING, ms.Status.WON]
    with pytest.raises(ms.MinesweeperError, match=r"shape \(2, 1, 3\)"):
        batch.reset(layouts=[[[1, 0, 1]]])
    with pytest.raises(ms.MinesweeperError, match="takes no layouts"):
        ms.Batch(1, (1, 3), 1).reset(layouts=[[[1, 0, 0]]])


def test_a_batch_reveals_any_cells_of_its_stack():
    batch = ms.Batch.from_layouts([[[0, 0, 1, 0]], [[0, 1, 0, 0]]])
    assert batch.reveal_many([6, 0, 6, 4]).tolist() == [2, 2]
    assert batch.view().tolist() == [[[0, 1, 9, 9]], [[1, 9, 1, 9]]]
    with pytest.raises(ms.MinesweeperError, match="spots must be from 0 to 7"):
        batch.reveal_many([8])


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_a_masked_seed_is_refused(dtype):
    seeds = np.ma.array([1, 2], mask=[False, True], dtype=dtype)
    with pytest.raises(ms.MinesweeperError, match="seed has masked entries"):
        ms.Batch(2, (3, 4), 2, seed=seeds)


def test_view_at_reads_the_view():
    batch = ms.Batch(3, (4, 5), 3, seed=1)
    batch.reveal([0, -1, 7])
    spots = np.random.default_rng(0).permutation(60)
    assert np.array_equal(batch.view_at(spots), batch.view().reshape(-1)[spots])
    with pytest.raises(ms.MinesweeperError, match="spots"):
        batch.view_at([60])
